//! An encounter survives a save and a load.

use combat_tokens::encounter::Encounter;
use combat_tokens::{Arbiter, SnapshotError};

use crate::siege::Siege;
use crate::{Game, SIEGE, design, edited};

/// With a reload behind it, a vacant row among its owners, and a squad that is over its size.
fn worn_siege() -> Siege {
    let mut siege = Siege::new();
    let Siege { game, .. } = &mut siege;
    let gone = game.encounter.add_target(&mut game.arbiter).unwrap();
    game.add_grunts([15]);
    game.encounter.remove(&mut game.arbiter, gone).unwrap();
    let text = edited("[\"wall\", \"wall\", \"tower\"]", "['tower', 'wall']") + "\n[attacks.aaa]\npool = 'level'";
    game.encounter.load(&mut game.arbiter, &design(&text)).unwrap();
    game.set_difficulty(Some("easy"));
    siege.play(50);
    siege
}

#[test]
fn a_restored_fight_goes_on_as_the_original_does_with_the_old_handles() {
    let [mut original, mut restored] = [worn_siege(), worn_siege()];
    let mut bytes = vec![0; original.game.arbiter.snapshot_size()];
    original.game.arbiter.save(&mut bytes).unwrap();
    restored.game.arbiter = Arbiter::boxed();
    restored.game.arbiter.restore(&bytes).unwrap();
    *restored.game.encounter = Encounter::restore(&original.game.snapshot()).unwrap();

    let ends = [original, restored].map(|mut siege| {
        siege.play(100);
        siege.game.set_difficulty(Some("hard"));
        let third = siege.game.encounter.add_target(&mut siege.game.arbiter).unwrap();
        siege.play(100);
        (siege.game.state(), third, siege.enemies.iter().map(|enemy| enemy.turns).collect::<Vec<_>>())
    });
    assert!(ends[0] == ends[1]);
}

#[test]
fn a_siege_saved_in_format_2_still_means_the_same() {
    let mut game = Game::new(&design(SIEGE));
    let grunts = game.add_grunts(0..3);
    game.set_difficulty(Some("hard"));
    let mut saved = Encounter::<16>::restore(include_bytes!("fixtures/siege.bin")).unwrap();
    assert_eq!((saved.difficulty(), saved.squad(grunts)), (Some("hard"), game.encounter.squad(grunts)));
    for (attack, player) in game.encounter.attacks().zip(game.players.into_iter().cycle()) {
        assert_eq!(saved.ask(attack, player), game.encounter.ask(attack, player));
        assert_eq!(
            (saved.name(attack), saved.scoring(attack)),
            (game.encounter.name(attack), game.encounter.scoring(attack))
        );
    }
    let before = game.arbiter.state_hash();
    saved.set_difficulty(&mut game.arbiter, Some("hard")).unwrap();
    assert_eq!(game.arbiter.state_hash(), before);
}

#[test]
fn bytes_that_are_cut_changed_or_too_large_are_refused() {
    let game = worn_siege().game;
    let bytes = game.snapshot();
    let restore = |bytes: &[u8]| Encounter::<6>::restore(bytes).map(drop);
    assert_eq!(restore(&bytes[..bytes.len() - 8]), Err(SnapshotError::Truncated));
    let mut changed = bytes.clone();
    changed[100] ^= 1;
    assert_eq!(restore(&changed), Err(SnapshotError::BadChecksum));
    assert_eq!(restore(include_bytes!("../kits/fixtures/ring-v1.bin")), Err(SnapshotError::WrongKind));
    assert_eq!(Encounter::<4>::restore(&bytes).map(drop), Err(SnapshotError::Inconsistent));
    assert_eq!(game.encounter.save(&mut [0; 64]), Err(SnapshotError::BufferTooShort { needed: bytes.len() }));
}
