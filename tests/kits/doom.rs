//! DOOM's tokens need no kit: a pool for each attack type, counts by difficulty, and stealing.

use combat_tokens::{End, Pool, PoolRules};

use crate::*;

fn tokens(arbiter: &mut Fight, count: u16) -> Pool {
    arbiter.add_pool(PoolRules::budget(count).steal(1_000, Duration::from_millis(500))).unwrap()
}

fn holders(arbiter: &mut Fight, demons: &[Agent], pool: Pool) -> usize {
    let ask =
        |arbiter: &Fight| demons.iter().filter(|&&demon| arbiter.request(demon, Ask::new(pool)).is_held()).count();
    ask(arbiter);
    step(arbiter, FRAME);
    ask(arbiter)
}

#[test]
fn each_attack_type_has_its_own_count_for_the_difficulty() {
    let (mut arbiter, demons) = fight::<10>();
    let (melee, fireball) = (tokens(&mut arbiter, 0), tokens(&mut arbiter, 0));
    for (melee_count, fireball_count) in [(1, 2), (2, 4)] {
        arbiter.set_capacity(melee, melee_count).unwrap();
        arbiter.set_capacity(fireball, fireball_count).unwrap();
        assert_eq!(holders(&mut arbiter, &demons[..5], melee), melee_count.into());
        assert_eq!(holders(&mut arbiter, &demons[5..], fireball), fireball_count.into());
    }
}

#[test]
fn a_better_placed_demon_steals_a_token_that_is_not_mid_attack() {
    let (mut arbiter, [throwing, walking, close]) = fight();
    let fireball = tokens(&mut arbiter, 2);
    assert_eq!(holders(&mut arbiter, &[throwing, walking], fireball), 2);
    arbiter.lock(throwing, fireball).unwrap();
    assert!(arbiter.request(close, Ask::new(fireball).priority(5_000)).is_waiting());
    step(&mut arbiter, secs(1));
    assert!(arbiter.holds(close, fireball) && arbiter.holds(throwing, fireball));
    assert_eq!(arbiter.request(walking, Ask::new(fireball)).lost(), Some(End::Stolen));
}
