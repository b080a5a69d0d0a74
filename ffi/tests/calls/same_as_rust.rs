//! Each field and each call means what its Rust namesake means: two arbiters, driven alike, keep one hash.

use std::ffi::{c_int, c_void};
use std::time::Duration;

use combat_tokens::*;

use super::*;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn twins() -> (Fight, Box<Arbiter<8, 8>>) {
    let mut rust = Box::new(Arbiter::new());
    (0..8).for_each(|index| rust.add_agent(agent(index).into()).unwrap());
    (Fight::new(), rust)
}

/// The same rules both ways, with no two numbers alike.
fn every_rule() -> (ct_rules, PoolRules) {
    let delay = |min, max| ct_delay { min, max };
    let c = ct_rules {
        lane: CT_LANE_POSITION,
        supports: CT_LANE_VOICE,
        slots: 0b1110,
        grant: ct_grant::CT_GRANT_SPOT_OR_QUEUE as u32,
        order: ct_order::CT_ORDER_STRICT_PRIORITY as u32,
        look_ahead_waiters: 6,
        look_ahead_passes: 3,
        lease: 0.9,
        locked_lease: CT_FOREVER,
        pickup: 0.3,
        reissue: 0.04,
        gap_after_grant: delay(0.001, 0.002),
        gap_after_release: delay(0.003, 0.004),
        gap_after_revoke: delay(0.005, 0.006),
        gap_after_removal: delay(0.007, 0.008),
        gap_after_expiry: delay(0.009, 0.01),
        refill: 0.011,
        pressure_high: 20,
        pressure_low: 10,
        pressure_decay: 0.012,
        steal_margin: 50,
        steal_after: 0.013,
        shove_within: 700,
        shove_after: 0.014,
        shove_rest: 0.015,
        minimum: 1,
        headroom: 2,
        interrupt: 1,
        shuffle: 0.016,
        lease_spread: 0.017,
        reissue_spread: 0.018,
        refill_spread: 0.019,
        ..ct_default_rules(4)
    };
    let rust = PoolRules::slots(Slots::from_bits_retain(0b1110))
        .capacity(4)
        .lane(Lane::POSITION)
        .supports(Lane::VOICE)
        .grant(Grant::SpotOrQueue)
        .order(Order::StrictPriority)
        .look_ahead(6, 3)
        .lease(ms(900))
        .locked_lease(Duration::MAX)
        .pickup(ms(300))
        .reissue(ms(40))
        .gap_after_grant(ms(1)..=ms(2))
        .gap_after_release(ms(3)..=ms(4))
        .gap_after_revoke(ms(5)..=ms(6))
        .gap_after_removal(ms(7)..=ms(8))
        .gap_after_expiry(ms(9)..=ms(10))
        .refill(ms(11))
        .pressure(20, 10, ms(12))
        .steal(50, ms(13))
        .shove(700, ms(14), ms(15))
        .minimum(1)
        .headroom(2)
        .interrupt(true)
        .shuffle(ms(16))
        .lease_spread(ms(17))
        .reissue_spread(ms(18))
        .refill_spread(ms(19));
    (c, rust)
}

#[test]
fn rules_go_in_and_come_back() {
    let refusing = ct_rules { grant: ct_grant::CT_GRANT_SPOT_OR_REFUSE as u32, ..ct_default_rules(1) };
    let first_come = ct_rules { order: ct_order::CT_ORDER_FIRST_COME as u32, ..ct_default_rules(3) };
    let (fight, mut rust) = twins();
    for (in_c, in_rust) in [
        every_rule(),
        (ct_default_rules(2), PoolRules::budget(2)),
        (refusing, PoolRules::budget(1).grant(Grant::SpotOrRefuse)),
        (first_come, PoolRules::budget(3).order(Order::FirstCome)),
        (ct_rules { together: 3, ..ct_default_rules(5) }, PoolRules::budget(5).together(3)),
        (ct_default_talk_gate(), kit::talk_gate()),
    ] {
        let pool = fight.pool(in_c);
        assert_eq!(pool, rust.add_pool(in_rust).unwrap().to_bits());
        assert_eq!(fight.hash(), rust.state_hash());
        let back = fight.rules(pool);
        // An unset time comes back as the default itself.
        let exact = |time: f64| Duration::from_secs_f64(time).as_secs_f64();
        let [lease, pickup, shove_after, shove_rest] =
            [in_c.lease, in_c.pickup, in_c.shove_after, in_c.shove_rest].map(exact);
        assert_eq!(
            back,
            ct_rules { lease, pickup, shove_after, shove_rest, set: back.set, inherited: back.inherited, ..in_c }
        );
        assert_eq!(unsafe { ct_set_rules(fight.0, pool, &back) }, CT_OK);
        assert_eq!(fight.hash(), rust.state_hash());
        assert_eq!(ct_pool_lane(pool), in_c.lane);
    }
}

unsafe extern "C" fn is_not(context: *mut c_void, agent: ct_agent) -> c_int {
    c_int::from(agent != unsafe { *context.cast() })
}

#[test]
fn random_calls_give_the_same_answers_and_state() {
    let (fight, mut rust) = twins();
    let (arbiter, (c_rules, rust_rules)) = (fight.0, every_rule());
    let level = rust.add_pool(PoolRules::budget(3)).unwrap();
    let pools = [level, rust.add_child(level, PoolRules::budget(2)).unwrap(), rust.add_pool(rust_rules).unwrap()];
    let cooldowns = [Scope::Personal, Scope::Shared].map(|scope| rust.add_cooldown(scope, ms(20)..=ms(90)).unwrap());
    rust.set_seed(5);
    let [personal, common] = unsafe {
        let level = fight.pool(ct_default_rules(3));
        get(|out| ct_add_child(arbiter, level, &ct_default_rules(2), out));
        fight.pool(c_rules);
        ct_set_seed(arbiter, 5);
        [ct_scope::CT_SCOPE_PERSONAL, ct_scope::CT_SCOPE_SHARED]
            .map(|scope| get(|out| ct_add_cooldown(arbiter, scope as u32, ct_delay { min: 0.02, max: 0.09 }, out)))
    };
    let mut terms = ct_terms { slots: 0b0110, cooldowns: [personal, 0, common], max_cost: 9, ..ct_default_terms() };
    (terms.prefer, terms.bearing, terms.lease, terms.give_up_after) = (0b0100, 40_000, 0.2, 0.7);
    (terms.renew, terms.urgent) = (256, 256);
    terms.fallback_count = 2;
    terms.fallbacks[0] = ct_fallback { cost: 2, cooldowns: [0, common, 0], slots: 0b1000, pool: 0 };
    let with_terms = |ask: Ask| {
        let first = ask.slots(Slots::from_bits_retain(0b0110)).cooldown(cooldowns[0]).cooldown(cooldowns[1]);
        let all = first.fallback().cost(2).slots(Slots::only(3)).cooldown(cooldowns[1]).fallback();
        all.max_cost(9)
            .prefer(Slots::only(2))
            .near(40_000)
            .lease(ms(200))
            .give_up_after(ms(700))
            .renew(true)
            .urgent(true)
    };

    let (mut dice, mut seen) = (fastrand::Rng::with_seed(1), Vec::new());
    for step in 0..6_000 {
        let (mut who, pool, small) = (agent(dice.u32(..8)), pools[dice.usize(..3)], dice.u16(1..4));
        let (it, bits, priority) = (Agent::from(who), pool.to_bits(), dice.i32(-2..4).max(0) * 100);
        let mut asks = (
            ct_ask { cost: small, priority, ..ct_default_ask(who, bits) },
            Ask::new(pool).cost(small).priority(priority),
        );
        if pool == pools[2] && dice.bool() {
            asks = (ct_ask { terms: &terms, ..asks.0 }, with_terms(asks.1));
        }
        let prepared = get(|out| unsafe { ct_prepare(small, asks.0.terms, out) });
        if dice.bool() {
            asks.0 = ct_ask { prepared: &prepared, cost: 0, ..asks.0 };
        }
        if dice.u8(..5) == 0 {
            asks = (ct_ask { not_ready: 256, ..asks.0 }, asks.1.ready(false));
        }
        let (claim, which) = match (dice.u8(..3), rust.status(it, pool).ticket()) {
            (0, Some(ticket)) => (ct_of_ticket(Some(ticket).into()), Which::from(ticket)),
            (1, _) => (ct_in_lane(who, pool.lane().0), pool.lane().into()),
            _ => (ct_on_pool(who, bits), pool.into()),
        };
        let same = |in_c: ct_status, in_rust: Status| {
            assert_eq!(in_c, Ok(in_rust).into(), "step {step}");
            (in_c.code, in_rust.into())
        };
        let (time, seconds) = (ms(small.into()) * 20, f64::from(small) * 0.02);
        let (in_c, in_rust): (ct_code, ct_code) = unsafe {
            // Not at every step, since it takes an offer.
            if dice.bool() {
                assert_eq!(ct_holds(arbiter, claim), rust.holds(it, which));
            }
            assert_eq!(ct_is_locked(arbiter, claim), rust.is_locked(it, which));
            assert_eq!(Ok(get(|out| ct_get_line_length(arbiter, bits, out))), rust.line_length(pool));
            assert_eq!(Ok(get(|out| ct_is_short(arbiter, bits, out))), rust.is_short(pool));
            match dice.u8(..62) {
                0 => (ct_lock(arbiter, claim), rust.lock(it, which).into()),
                1 => (ct_unlock(arbiter, claim), rust.unlock(it, which).into()),
                2 => (ct_refresh(arbiter, claim), rust.refresh(it, which).into()),
                3 => (ct_release_with_gap(arbiter, claim, seconds), rust.release_with_gap(it, which, time).into()),
                4 => (ct_release_all(arbiter, who), rust.release_all(it).into()),
                5 => (ct_revoke(arbiter, who), rust.revoke(it).into()),
                6 => (ct_revoke_for(arbiter, who, &1, 1, seconds), rust.revoke_for(it, &[Lane(1)], time).into()),
                7 => (ct_shove(arbiter, who, bits, 800), rust.shove(it, pool, 800).into()),
                8 => (ct_set_capacity(arbiter, bits, small), rust.set_capacity(pool, small).into()),
                9 => {
                    (ct_set_blocked(arbiter, bits, 1 << small), rust.set_blocked(pool, Slots::only(small as u8)).into())
                }
                10 => {
                    (ct_set_bypass(arbiter, bits, u32::from(small & 2) << 8), rust.set_bypass(pool, small > 1).into())
                }
                11 => (ct_shut(arbiter, bits, seconds), rust.shut(pool, time).into()),
                12 => (ct_reopen(arbiter, bits), rust.reopen(pool).into()),
                13 => (ct_revoke_pool(arbiter, bits), rust.revoke_pool(pool).into()),
                14 => (ct_revoke_excess(arbiter, bits), rust.revoke_excess(pool).into()),
                15 => (ct_set_rules(arbiter, bits, &c_rules), rust.set_rules(pool, rust_rules).into()),
                16 => (ct_remove_agent(arbiter, who), rust.remove_agent(it).into()),
                17 => {
                    rust.sweep(|agent| agent != it);
                    (ct_sweep(arbiter, Some(is_not), (&raw mut who).cast()), CT_OK)
                }
                18 => {
                    let delay = ct_delay { min: seconds, max: seconds };
                    (ct_set_cooldown(arbiter, common, delay), rust.set_cooldown(cooldowns[1], time).into())
                }
                19..27 if !rust.has_agent(it) => (ct_add_agent(arbiter, who), rust.add_agent(it).into()),
                19..27 => (ct_release(arbiter, claim), rust.release(it, which).into()),
                27..33 => {
                    rust.tick(time);
                    fight.tick(seconds);
                    let events = list(|skip, out, room, count| ct_list_events(arbiter, skip, out, room, count));
                    assert_eq!(events, Vec::from_iter(rust.events().map(ct_event::from)));
                    (ct_audit(arbiter), CT_OK)
                }
                33..36 => same(answer(|out| ct_get_status(arbiter, claim, out)), rust.status(it, which)),
                36..42 => same(answer(|out| ct_switch(arbiter, &asks.0, out)), rust.switch(it, asks.1)),
                42..50 if asks.0.terms.is_null() && asks.0.not_ready == 0 => {
                    let in_c = answer(|out| ct_request_plain(arbiter, who, bits, small, priority, out));
                    same(in_c, rust.request(it, asks.1))
                }
                60 => (ct_clear_line(arbiter, bits), rust.clear_line(pool).into()),
                61 => (
                    ct_set_cooldown_left(arbiter, who, personal, seconds),
                    rust.set_cooldown_left(it, cooldowns[0], time).into(),
                ),
                _ => same(answer(|out| ct_request(arbiter, &asks.0, out)), rust.request(it, asks.1)),
            }
        };
        assert_eq!((in_c, fight.hash()), (in_rust, rust.state_hash()), "step {step}");
        seen.push(in_c);
    }
    for code in [CT_WAITING, CT_REFUSED_LOST, CT_REFUSED_BUSY, CT_REFUSED_BARRED, CT_ERROR_UNKNOWN_AGENT] {
        assert!(seen.contains(&code), "{code:?} never came up");
    }
}

#[test]
fn a_snapshot_passes_between_the_languages_and_a_copy_rolls_back() {
    let ((fight, mut rust), kept, restored) = (twins(), Fight::new(), Fight::new());
    let pool = fight.pool(ct_default_rules(1));
    fight.request(0, pool);
    let hash = fight.hash();
    unsafe {
        let bytes = saved(|bytes, capacity, size| ct_save(fight.0, bytes, capacity, size));
        rust.restore(&bytes).unwrap();
        assert_eq!(ct_restore(restored.0, bytes.as_ptr().cast(), bytes.len(), null_mut()), CT_OK);
        assert_eq!(ct_copy(kept.0, fight.0), CT_OK);
        fight.tick(1.0);
        assert_ne!(fight.hash(), hash);
        assert_eq!(ct_copy(fight.0, kept.0), CT_OK);
    }
    assert_eq!([rust.state_hash(), restored.hash(), fight.hash()], [hash; 3]);
}
