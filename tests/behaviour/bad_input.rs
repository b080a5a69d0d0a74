//! Bad input gets a typed reason, and leaves the state as it was.

use crate::fight::*;

/// Fights under way: A holds the pool's one ticket, and B has asked for it since the last tick.
fn fights_under_way() -> impl Iterator<Item = (Fight, Pool)> {
    fights(WAYS, slots(2).capacity(1)).map(|(mut fight, pool)| {
        fight.take(A, ask(pool));
        fight.step(ms(16));
        assert!(!fight.request(B, ask(pool)).is_held());
        (fight, pool)
    })
}

#[track_caller]
fn assert_ask_is_refused(fight: &Fight, agent: Agent, ask: Ask, error: Error) {
    assert_eq!([fight.request(agent, ask), fight.switch(agent, ask)], [Status::Refused(error.into()); 2]);
    assert_eq!((fight.would_grant(agent, ask), fight.poll(agent, ask)), (Err(error.into()), None));
}

#[track_caller]
fn assert_claim_is_refused(fight: &Fight, agent: Agent, which: Which, error: Error) {
    let ends = [fight.release(agent, which), fight.release_with_gap(agent, which, ms(5))];
    assert_eq!(ends, [Outcome::Refused(error.into()); 2]);
    assert_eq!(
        [fight.lock(agent, which), fight.unlock(agent, which), fight.refresh(agent, which)],
        [Err(error.into()); 3]
    );
    assert!(!fight.is_locked(agent, which));
    assert_eq!((fight.holds(agent, which), fight.status(agent, which)), (false, Status::Refused(error.into())));
}

#[test]
fn every_call_refuses_an_unknown_stale_or_out_of_range_agent() {
    for (mut fight, pool) in fights_under_way() {
        fight.remove_agent(C).unwrap();
        for (bad, error) in [
            (C, Error::UnknownAgent),
            (agent(CAST), Error::UnknownAgent),
            (Agent::new(0, 1), Error::UnknownAgent),
            (Agent::new(1, 1), Error::UnknownAgent),
            (agent(AGENTS as u32), Error::IndexOutOfRange),
            (agent(u32::MAX), Error::IndexOutOfRange),
        ] {
            fight.unchanged_by(|fight| {
                assert_ask_is_refused(fight, bad, ask(pool), error);
                assert_claim_is_refused(fight, bad, pool.into(), error);
                let ends = [fight.revoke(bad), fight.revoke_for(bad, &[], ms(5)), fight.release_all(bad)];
                assert_eq!(ends, [Outcome::Refused(error.into()); 3]);
                assert_eq!(fight.shove(bad, pool, 0), Err(error.into()));
                assert_eq!(fight.explain(bad, Lane::ATTACK), Err(error.into()));
                assert_eq!(fight.agent_stats(bad, Lane::ATTACK), Err(error));
                assert_eq!([fight.tie(bad, Some(pool)), fight.tie(bad, None)], [Err(error); 2]);
                assert_eq!((fight.remove_agent(bad), fight.has_agent(bad)), (Err(error), false));
            });
        }
        fight.unchanged_by(|fight| assert_eq!(fight.add_agent(agent(AGENTS as u32)), Err(Error::IndexOutOfRange)));
    }
}

#[test]
fn every_call_refuses_a_dead_or_made_up_pool() {
    let error = Error::UnknownPool;
    for (mut fight, pool) in fights_under_way() {
        let [replaced, removed] = [(); 2].map(|()| fight.pool(budget(1)));
        fight.remove_pool(replaced).unwrap();
        fight.pool(budget(1));
        fight.remove_pool(removed).unwrap();
        let made_up = [
            0,
            pool.to_bits() + 1,
            pool.to_bits() | 0xFFFF << 32,
            pool.to_bits() | 1 << 56,
            pool.to_bits() | 1 << 62,
            u64::MAX,
        ];
        for bad in made_up.map(Pool::from_bits).into_iter().chain([replaced, removed]) {
            fight.unchanged_by(|fight| {
                for agent in [A, B, C] {
                    assert_ask_is_refused(fight, agent, ask(bad), error);
                    assert_claim_is_refused(fight, agent, bad.into(), error);
                    assert_eq!(fight.shove(agent, bad, 0), Err(error.into()));
                }
                let answers = [
                    fight.set_capacity(bad, 9),
                    fight.set_rules(bad, budget(9)),
                    fight.set_blocked(bad, Slots::only(0)),
                    fight.set_bypass(bad, true),
                    fight.shut(bad, FOREVER),
                    fight.reopen(bad),
                    fight.revoke_pool(bad),
                    fight.revoke_excess(bad),
                    fight.remove_pool(bad),
                    fight.add_child(bad, budget(1)).map(drop),
                    fight.rules(bad).map(drop),
                    fight.parent(bad).map(drop),
                    fight.pool_stats(bad).map(drop),
                    fight.availability(bad).map(drop),
                    fight.line_length(bad).map(drop),
                    fight.tie(A, Some(bad)),
                ];
                assert_eq!(answers, [Err(error); 16]);
                assert_eq!((fight.holding(bad), fight.line(bad)), (vec![], vec![]));
                assert_eq!(fight.table(bad).to_string(), format!("{error}\n"));
            });
        }
    }
}

#[test]
fn every_call_refuses_a_lane_that_the_arbiter_lacks() {
    let error = Error::UnknownLane;
    for (mut fight, _) in fights_under_way() {
        for bad in [Lane(3), Lane(u8::MAX)] {
            fight.unchanged_by(|fight| {
                assert_claim_is_refused(fight, A, bad.into(), error);
                assert_eq!(fight.revoke_for(A, &[Lane::ATTACK, bad], ms(5)), Outcome::Refused(error.into()));
                assert_eq!((fight.explain(A, bad), fight.agent_stats(A, bad)), (Err(error.into()), Err(error)));
            });
        }
    }
}

#[test]
fn a_bad_ask_is_refused_to_holders_waiters_and_idle_agents_alike() {
    for (mut fight, pool) in fights_under_way() {
        let [one, two, three, four] = [(); 4].map(|()| fight.add_cooldown(Scope::Personal, ms(5)).unwrap());
        let [a_pools_row, beyond] = [pool.index() + 1, u16::MAX].map(|bits| Cooldown::from_bits(bits).unwrap());
        let (no_slots, heavy) = (fight.beside(pool, budget(1)), ask(pool).cost(2));
        for (bad, error) in [
            (ask(pool).cost(0), Error::ZeroCost),
            (heavy.fallback().cost(0), Error::ZeroCost),
            (ask(pool).slots(Slots::empty()), Error::NoSuchSlot),
            (ask(pool).slots(Slots::only(2)), Error::NoSuchSlot),
            (heavy.fallback().slots(Slots::only(32)), Error::NoSuchSlot),
            (ask(no_slots).slots(Slots::only(0)), Error::NoSuchSlot),
            (ask(pool).fallback().fallback().fallback().fallback(), Error::TooManyFallbacks),
            (ask(pool).cooldown(one).cooldown(two).cooldown(three).cooldown(four), Error::TooManyCooldowns),
            (ask(pool).cooldown(a_pools_row), Error::UnknownCooldown),
            (ask(pool).cooldown(beyond).cooldown(one), Error::UnknownCooldown),
        ] {
            fight.unchanged_by(|fight| {
                [A, B, C].into_iter().for_each(|by| assert_ask_is_refused(fight, by, bad, error))
            });
        }
        fight.unchanged_by(|fight| assert_eq!(fight.set_cooldown(a_pools_row, ms(5)), Err(Error::UnknownCooldown)));
    }
}

#[test]
fn rules_that_cannot_mean_anything_are_refused_for_new_and_live_pools() {
    let (no_line, reversed) = (budget(1).grant(Grant::SpotOrRefuse), || ms(2)..=ms(1));
    let (mut fight, pool) = fight(budget(1));
    fight.take(A, ask(pool));
    for (rules, error) in [
        (no_line.order(Order::FirstCome), Error::NeedsLine),
        (no_line.look_ahead(0, 0), Error::NeedsLine),
        (no_line.pickup(ms(1)), Error::NeedsLine),
        (no_line.steal(0, NO_TIME), Error::NeedsLine),
        (budget(1).gap_after_grant(reversed()), Error::ReversedRange),
        (budget(1).gap_after_release(reversed()), Error::ReversedRange),
        (budget(1).gap_after_revoke(reversed()), Error::ReversedRange),
        (budget(1).gap_after_removal(reversed()), Error::ReversedRange),
        (budget(1).gap_after_expiry(reversed()), Error::ReversedRange),
        (budget(1).pressure(3, 3, ms(1)), Error::BadPressure),
        (budget(1).pressure(3, 1, NO_TIME), Error::BadPressure),
        (budget(1).supports(Lane::ATTACK), Error::SupportsItself),
        (budget(1).supports(Lane(3)), Error::UnknownLane),
        (budget(1).lane(Lane(3)), Error::UnknownLane),
    ] {
        fight.unchanged_by(|fight| {
            assert_eq!([fight.add_pool(rules), fight.add_child(pool, rules)], [Err(error); 2]);
            assert_eq!([fight.set_rules(pool, rules), rules.check(fight.sizes().lanes)], [Err(error); 2]);
        });
    }
    let cooldown = fight.add_cooldown(Scope::Shared, ms(1)).unwrap();
    fight.unchanged_by(|fight| {
        assert_eq!(fight.add_cooldown(Scope::Shared, reversed()), Err(Error::ReversedRange));
        assert_eq!(fight.set_cooldown(cooldown, reversed()), Err(Error::ReversedRange));
        assert_eq!(fight.set_rules(pool, budget(1).lane(Lane::VOICE)), Err(Error::LaneChanged));
    });
}

#[test]
fn a_tree_that_contradicts_itself_is_refused() {
    let (mut fight, root) = fight(budget(1));
    let middle = fight.child(root, slots(2).steal(0, NO_TIME));
    let leaf = fight.child(middle, budget(1));
    fight.set_bypass(leaf, true).unwrap();
    fight.unchanged_by(|fight| {
        for differs in [budget(1).grant(Grant::SpotOrQueue), budget(1).first_come(), budget(1).lane(Lane::VOICE)] {
            assert_eq!(fight.add_child(root, differs), Err(Error::DiffersFromParent));
            assert_eq!(fight.set_rules(leaf, differs), Err(Error::DiffersFromParent));
        }
        assert_eq!(fight.add_child(middle, slots(2)), Err(Error::SlotsTwice));
        assert_eq!([root, leaf].map(|pool| fight.set_rules(pool, slots(2))), [Err(Error::SlotsTwice); 2]);
        assert_eq!(fight.set_rules(root, budget(1).grant(Grant::SpotOrRefuse)), Err(Error::NeedsLine));
        assert_eq!(fight.add_child(leaf, budget(1)), Err(Error::BypassedParent));
        assert_eq!(fight.set_bypass(middle, true), Err(Error::BypassedParent));
    });
}

#[test]
fn pools_nest_eight_deep_and_no_deeper() {
    for (mut fight, root) in fights(WAYS, budget(1)) {
        let leaf = (1..8).fold(root, |parent, _| fight.child(parent, budget(1)));
        fight.take(A, ask(leaf));
        let rules = fight.rules(leaf).unwrap();
        fight.unchanged_by(|fight| assert_eq!(fight.add_child(leaf, rules), Err(Error::TooDeep)));
        assert_eq!(fight.used(root), 1);
    }
}

#[test]
fn a_full_pool_table_refuses_until_a_pool_is_removed() {
    let (mut fight, pool) = fight(budget(1));
    for spare in (1..POOLS).rev() {
        assert_eq!(fight.spare_pools(), spare);
        fight.pool(budget(1));
    }
    fight.unchanged_by(|fight| {
        assert_eq!([fight.add_pool(budget(1)), fight.add_child(pool, budget(1))], [Err(Error::PoolTableFull); 2]);
        assert_eq!(fight.add_cooldown(Scope::Shared, ms(1)), Err(Error::PoolTableFull));
    });
    fight.remove_pool(pool).unwrap();
    assert_eq!(fight.spare_pools(), 1);
    assert!(fight.add_pool(budget(1)).is_ok());
    assert_eq!(fight.spare_pools(), 0);
}

#[test]
fn a_huge_dt_counts_as_thirty_days_and_the_fight_goes_on() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.take(A, ask(pool));
        fight.step(FOREVER);
        assert_eq!((fight.now(), fight.ended()), (Duration::from_hours(30 * 24), vec![(A, End::Expired)]));
        fight.take(B, ask(pool));
        let expiry = fight.now() + ms(10_000);
        fight.ends_at(expiry, B, End::Expired);
    }
}

#[test]
fn the_clock_stops_at_its_end_and_tickets_are_still_granted() {
    let (mut fight, pool) = fight(budget(1));
    (0..3_600).for_each(|_| fight.tick(FOREVER));
    assert_eq!(fight.now(), Duration::from_nanos(i64::MAX as u64));
    fight.join(&[A], ask(pool).priority(i32::MIN));
    fight.join(&[B], ask(pool).priority(i32::MAX));
    assert_eq!(fight.drain(pool), [B, A]);
}

#[test]
fn the_longest_times_saturate() {
    let rules = budget(u16::MAX).refill(FOREVER).reissue(FOREVER).pressure(u16::MAX, 0, ms(3_600_000));
    for (mut fight, pool) in fights(WAYS, rules.gap_after_release(NO_TIME..=FOREVER)) {
        let once = fight.add_cooldown(Scope::Personal, FOREVER).unwrap();
        fight.step(ms(16));
        fight.take(A, ask(pool).cost(u16::MAX).cooldown(once).lease(FOREVER).give_up_after(FOREVER));
        fight.release_with_gap(A, pool, FOREVER);
        fight.step(FOREVER);
        let why = fight.would_grant(A, ask(pool)).unwrap_err();
        assert_eq!((why.reason, why.remaining), (Refusal::Reissue, None));
        assert_eq!(fight.try_take(B, ask(pool)), None);
    }
}
