//! Encounters from text.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use combat_tokens_ffi::ct_code::*;
use combat_tokens_ffi::ct_format::*;
use combat_tokens_ffi::*;

use crate::{Fight, agent, answer, get, saved};

const SIEGE: &str = include_str!("../../../tests/encounter/fixtures/siege.toml");

struct Game {
    fight: Fight,
    encounter: Box<MaybeUninit<ct_encounter>>,
}

impl Game {
    fn empty() -> Self {
        let fight = Fight::sized(ct_sizes { agents: 8, pools: 16, lanes: 3 });
        let mut game = Self { fight, encounter: Box::new_zeroed() };
        assert_eq!(game.load(SIEGE, CT_FORMAT_TOML as u32).unwrap_err().0, CT_ERROR_NOT_INITIALISED);
        assert_eq!(unsafe { ct_encounter_init(game.it()) }, CT_OK);
        game
    }

    /// The siege, and its one player.
    fn siege() -> (Self, ct_owner) {
        let mut game = Self::empty();
        game.load(SIEGE, CT_FORMAT_TOML as u32).unwrap();
        let player = get(|out| unsafe { ct_encounter_add_target(game.fight.0, game.it(), out) });
        (game, player)
    }

    fn it(&mut self) -> *mut ct_encounter {
        self.encounter.as_mut_ptr()
    }

    fn load(&mut self, text: impl AsRef<[u8]>, format: u32) -> Result<(), (ct_code, u32, String)> {
        let (arbiter, text) = (self.fight.0, text.as_ref());
        why(|why| unsafe { ct_encounter_load(arbiter, self.it(), text.as_ptr().cast(), text.len(), format, why) })
    }

    fn attack(&mut self, name: &CStr) -> ct_attack {
        get(|out| unsafe { ct_encounter_find_attack(self.it(), name.as_ptr(), out, null_mut()) })
    }

    fn request(&mut self, index: u32, attack: ct_attack, owner: ct_owner) -> ct_status {
        answer(|out| unsafe { ct_encounter_request(self.fight.0, self.it(), agent(index), attack, owner, 0, out) })
    }
}

fn why(call: impl FnOnce(*mut ct_message) -> ct_code) -> Result<(), (ct_code, u32, String)> {
    let mut why = ct_message { line: 0, text: [1; 512] };
    let code = call(&mut why);
    let text = || unsafe { CStr::from_ptr(why.text.as_ptr()) }.to_str().unwrap().into();
    if code == CT_OK { Ok(()) } else { Err((code, why.line, text())) }
}

fn text(write: impl FnOnce(*mut c_char, usize, *mut usize) -> ct_code) -> String {
    let mut text = [0; 1_024];
    get(|size| write(text.as_mut_ptr(), text.len(), size));
    unsafe { CStr::from_ptr(text.as_ptr()) }.to_str().unwrap().into()
}

#[test]
fn toml_and_json_give_the_same_fight_with_or_without_a_byte_order_mark() {
    let toml = "pools.a.capacity = 2\ncooldowns.b.time = '1-2s'";
    let json = r#"{"pools": {"a": {"capacity": 2.0}}, "cooldowns": {"b": {"time": ["1s", "2s"]}}}"#;
    let mut hashes = vec![];
    for (text, format) in [(toml, CT_FORMAT_TOML), (json, CT_FORMAT_JSON)] {
        for mark in ["", "\u{feff}"] {
            let mut game = Game::empty();
            game.load(format!("{mark}{text}"), format as u32).unwrap();
            hashes.push(game.fight.hash());
        }
    }
    assert!(hashes.iter().all(|&hash| hash == hashes[0] && hash != Game::empty().fight.hash()));
}

#[test]
fn a_bad_file_gets_its_line_and_a_reason_and_changes_nothing() {
    let ((mut game, _), [toml, json]) = (Game::siege(), [CT_FORMAT_TOML, CT_FORMAT_JSON].map(|format| format as u32));
    let before = game.fight.hash();
    let (long_key, huge) = (format!("'{}' = 1", "é".repeat(600)), vec![b' '; CT_ENCOUNTER_TEXT_SIZE + 1]);
    let cases: [(&[u8], u32, ct_code, u32, &str); 10] = [
        (b"pools.a.slots = 1\nattacks.b.pool = 'aa'", toml, CT_ERROR_BAD_FILE, 2, "did you mean `a`?"),
        (
            b"{\"pools\": {\"a\": {\"slots\": 1}},\n\"attacks\": {\"b\": {\"pool\": \"aa\"}}}",
            json,
            CT_ERROR_BAD_FILE,
            2,
            "`a`?",
        ),
        (b"{\"pools\": {\"a\": {\"slots\": 1}}}\n\n{", json, CT_ERROR_BAD_FILE, 3, "trailing characters"),
        (b"\n# caf\xE9", toml, CT_ERROR_BAD_FILE, 2, "not UTF-8"),
        (b"", toml, CT_ERROR_BAD_FILE, 0, "names no pool"),
        (long_key.as_bytes(), toml, CT_ERROR_BAD_FILE, 1, "unknown field `éé"),
        (&huge, toml, CT_ERROR_BAD_FILE, 0, "at most 1048576 bytes"),
        (&[b'['; 10_000], json, CT_ERROR_BAD_FILE, 1, "found a list"),
        (b"pools.level.slots = 1", toml, CT_ERROR_NEEDS_RESTART, 0, "gone from the file"),
        (SIEGE.as_bytes(), 2, CT_ERROR_OUT_OF_RANGE, 0, "CT_ERROR_OUT_OF_RANGE"),
    ];
    for (text, format, code, line, reason) in cases {
        let refusal = game.load(text, format).unwrap_err();
        assert!((refusal.0, refusal.1) == (code, line) && refusal.2.contains(reason), "{refusal:?}");
        assert_eq!(game.fight.hash(), before);
    }
}

#[test]
fn attacks_are_asked_for_by_handle_through_a_reload_a_difficulty_and_a_save() {
    let (mut game, player) = Game::siege();
    let (arbiter, [slam, jab]) = (game.fight.0, [c"SLAM", c"jab"].map(|name| game.attack(name)));
    unsafe {
        game.load(format!("{SIEGE}\n[attacks.aaa]\npool = 'level'"), CT_FORMAT_TOML as u32).unwrap();
        assert_eq!(ct_encounter_set_difficulty(arbiter, game.it(), c"easy".as_ptr(), null_mut()), CT_OK);
        let bytes = saved(|bytes, capacity, size| ct_encounter_save(game.encounter.as_ptr(), bytes, capacity, size));
        game.encounter = Box::new_zeroed();
        assert_eq!(ct_encounter_restore(game.it(), bytes.as_ptr().cast(), bytes.len()), CT_OK);

        assert_eq!([0, 1].map(|index| game.request(index, slam, player).code), [CT_WAITING; 2]);
        game.fight.tick(0.02);
        let ticket = game.request(0, slam, player).ticket;
        assert_eq!(get(|out| ct_encounter_get_chosen(game.it(), slam, ticket.choice, out)), jab);
        assert_eq!(text(|out, room, size| ct_encounter_write_name(game.it(), jab, out, room, size)), "jab");
        let table = text(|out, room, size| ct_encounter_write_table(arbiter, game.it(), ticket.pool, out, room, size));
        let reason =
            text(|out, room, size| ct_encounter_write_explanation(arbiter, game.it(), agent(1), 0, out, room, size));
        assert!(table.starts_with("pool player #0: 1/3") && reason.contains("(pool player #0)"), "{table}{reason}");

        let typo = why(|why| ct_encounter_set_difficulty(arbiter, game.it(), c"hadr".as_ptr(), why)).unwrap_err();
        assert_eq!(typo, (CT_ERROR_UNKNOWN_NAME, 0, "there is no difficulty `hadr`; did you mean `hard`?".into()));
        assert_eq!(ct_encounter_find_attack(game.it(), null(), &mut 0, null_mut()), CT_ERROR_NULL_POINTER);
        assert_eq!(ct_encounter_remove(arbiter, game.it(), player), CT_OK);
        assert_eq!(ct_encounter_remove(arbiter, game.it(), player), CT_ERROR_UNKNOWN_OWNER);
        assert_eq!(game.request(2, slam, player).code, CT_ERROR_UNKNOWN_POOL);
    }
}

#[test]
fn a_squad_claims_its_named_slots_against_its_target() {
    let (mut game, player) = Game::siege();
    let (arbiter, [grenade, taunt]) = (game.fight.0, [c"grenade", c"taunt"].map(|name| game.attack(name)));
    unsafe {
        let squad = get(|out| ct_encounter_add_squad(arbiter, game.it(), c"grunts".as_ptr(), out, null_mut()));
        (0..3).for_each(|index| assert_eq!(ct_encounter_join(arbiter, game.it(), squad, agent(index)), CT_OK));
        assert_eq!(ct_encounter_set_enemy(arbiter, game.it(), squad, null(), player), CT_OK);
        assert_eq!(ct_encounter_set_enemy(arbiter, game.it(), squad, &agent(1), 0), CT_OK);
        assert_eq!(ct_encounter_leave(arbiter, game.it(), squad, agent(2)), CT_OK);
        let codes = [0, 1, 2].map(|index| game.request(index, grenade, squad).code);
        assert_eq!(codes, [CT_WAITING, CT_REFUSED_NOT_READY, CT_ERROR_UNKNOWN_AGENT]);
        assert_eq!(game.request(1, taunt, squad).code, CT_WAITING);
        game.fight.tick(0.02);
        let ticket = game.request(0, grenade, squad).ticket;
        let slots =
            get(|out| ct_encounter_find_slots(game.it(), c"grunts".as_ptr(), c"grenade".as_ptr(), out, null_mut()));
        assert_eq!((1 << ticket.slot, slots), (4, 4));

        assert_eq!(ct_remove_agent(arbiter, agent(0)), CT_OK);
        assert_eq!(ct_encounter_update_squad(arbiter, game.it(), squad), CT_OK);
        assert_eq!(game.fight.request(3, ticket.pool).code, CT_ERROR_UNKNOWN_POOL);
    }
}

#[test]
fn a_merged_squad_goes_and_its_member_claims_from_the_other() {
    let (mut game, player) = Game::siege();
    let (arbiter, grenade) = (game.fight.0, game.attack(c"grenade"));
    unsafe {
        let [from, into] = [(); 2]
            .map(|()| get(|out| ct_encounter_add_squad(arbiter, game.it(), c"grunts".as_ptr(), out, null_mut())));
        assert_eq!(ct_encounter_join(arbiter, game.it(), from, agent(0)), CT_OK);
        assert_eq!(ct_encounter_set_enemy(arbiter, game.it(), from, null(), player), CT_OK);
        assert_eq!(game.request(0, grenade, from).code, CT_WAITING);
        let codes = [(); 2].map(|()| ct_encounter_merge_squads(arbiter, game.it(), from, into));
        assert_eq!(codes, [CT_OK, CT_ERROR_UNKNOWN_OWNER]);
        game.fight.tick(0.02);
        assert_eq!(game.request(0, grenade, into).code, CT_OK);
    }
}

#[test]
fn prepared_terms_scoring_and_handles_serve_the_other_calls() {
    let (mut game, player) = Game::siege();
    let (arbiter, [cut, burst]) = (game.fight.0, [c"cut", c"burst"].map(|name| game.attack(name)));
    unsafe {
        let (ring, mut pool) =
            (get(|out| ct_encounter_find_ring(game.it(), c"melee".as_ptr(), player, out, null_mut())), 0);
        let prepared = get(|out| ct_encounter_prepare(game.it(), cut, player, out, &mut pool));
        assert_eq!(pool, get(|out| ct_encounter_find_pool(game.it(), c"melee".as_ptr(), player, out, null_mut())));
        let ask = ct_ask { prepared: &prepared, ..ct_default_ask(agent(0), pool) };
        let tries = [(); 3].map(|()| {
            game.fight.tick(0.02);
            ct_ring_approach(arbiter, &ring, agent(0), 4, 0, 0, null_mut());
            answer(|out| ct_ring_attack(arbiter, &ring, &ask, out))
        });
        assert_eq!((tries[2].code, tries[2].ticket.cost), (CT_OK, 2));
        assert_eq!(get(|out| ct_encounter_get_scoring(game.it(), cut, out)).view_bonus, 3_000);
        assert_ne!(get(|out| ct_encounter_find_cooldown(game.it(), c"slam".as_ptr(), out, null_mut())), 0);
        assert_eq!(ct_encounter_prepare(game.it(), burst, player, &mut { prepared }, &mut pool), CT_ERROR_UNKNOWN_POOL);
    }
}

#[test]
fn rings_and_squads_take_new_rules_without_a_file() {
    let fight = Fight::new();
    unsafe {
        let mut rules = ct_default_ring_rules();
        let ring = get(|out| ct_ring_init(fight.0, out, &rules));
        rules.grid.capacity = 5;
        assert_eq!(ct_ring_set_rules(fight.0, &ring, &rules.grid, &rules.attacks), CT_OK);
        let grid = fight.rules(get(|out| ct_ring_get_parts(&ring, out)).grid);
        assert_eq!((grid.capacity, grid.slots), (5, 0xFF));

        let mut squad = get(|out| ct_squad_init(out, &ct_default_squad_rules()));
        let [small, bad] = [2, 0].map(|size| ct_squad_rules { size, ..ct_default_squad_rules() });
        assert_eq!(ct_squad_set_rules(fight.0, &mut squad, &small), CT_OK);
        assert_eq!(ct_squad_set_rules(fight.0, &mut squad, &bad), CT_ERROR_BAD_SQUAD_SIZE);
        assert_eq!(get(|out| ct_squad_get_rules(&squad, out)).size, 2);
    }
}
