//! Faults that games and published schedulers have had, each with its right outcome.

use crate::fight::*;

#[test]
fn a_release_by_a_non_holder_frees_nothing() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.take(A, ask(pool));
        assert_eq!(fight.try_take(B, ask(pool)), None);
        fight.release(B, pool);
        assert_eq!(fight.try_take(C, ask(pool)), None);
        assert_eq!(fight.holding(pool), [A]);
    }
}

#[test]
fn a_vanished_holder_is_freed_and_reported_once() {
    for (sweeps, reason) in [(false, End::Expired), (true, End::Swept)] {
        for (mut fight, pool) in fights(WAYS, budget(1)) {
            fight.take(A, ask(pool));
            let mut ends = Vec::new();
            for _ in 0..40 {
                fight.sweep(|agent| !sweeps || agent != A);
                fight.step(ms(1_000));
                ends.extend(fight.ended());
            }
            assert_eq!((ends, fight.used(pool)), (vec![(A, reason)], 0));
        }
    }
}

#[test]
fn abandoned_waiters_hold_the_line_up_for_only_the_pickup_time() {
    let (mut fight, pool) = fight(budget(2));
    fight.join(&[A, B, C, D], ask(pool));
    fight.settle();
    fight.take_at(ms(500), C, ask(pool));
    assert_eq!((fight.ended(), fight.holding(pool)), (vec![(A, End::Unclaimed), (B, End::Unclaimed)], vec![C, D]));
}

#[test]
fn a_well_placed_agent_takes_one_ticket_from_those_still_walking() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(3).steal(1_000, NO_TIME)) {
        for far in [A, B, C] {
            fight.take(far, ask(pool));
        }
        fight.lock(A, pool).unwrap();
        fight.join_in_turn(&[D], ask(pool).priority(5_000));
        assert_eq!((fight.ended(), fight.holding(pool)), (vec![(B, End::Stolen)], vec![A, C, D]));
    }
}

#[test]
fn a_lock_does_not_outlast_a_stagger_or_a_death() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        for agent in [A, B] {
            fight.take(agent, ask(pool));
            fight.lock(agent, pool).unwrap();
        }
        fight.revoke(A);
        fight.remove_agent(B).unwrap();
        fight.take(C, ask(pool).cost(2));
    }
}

#[test]
fn retargeting_to_a_full_pool_keeps_the_old_ticket() {
    for (mut fight, full) in fights(WAYS_ON_THE_SPOT, budget(1)) {
        fight.take(B, ask(full));
        for (way, agent) in WAYS.into_iter().zip([A, C, D]) {
            let target = fight.pool(budget(1).grant(way));
            let ticket = fight.take(agent, ask(target));
            fight.unchanged_by(|fight| assert_eq!(fight.switch(agent, ask(full)), Status::Refused(Refusal::Full)));
            assert!(fight.holds(agent, ticket));
        }
    }
}

#[test]
fn removing_a_target_tells_each_claimant_once_and_refunds_the_level() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(3)) {
        let (target, other) = (fight.child(level, budget(2)), fight.child(level, budget(3)));
        let squad = fight.child(target, budget(1));
        fight.take(A, ask(target));
        let ticket = fight.take(B, ask(squad));
        fight.join_in_turn(&[C], ask(squad).ready(false));
        fight.join_in_turn(&[E], ask(other).cost(3));
        fight.join(&[D], ask(target));
        fight.remove_pool(target).unwrap();
        fight.settle();
        assert_eq!(fight.ended(), [A, B, C, D].map(|agent| (agent, End::PoolRemoved)));
        assert_eq!((fight.holding(level), fight.pools().collect::<Vec<_>>()), (vec![E], vec![level, other]));
        fight.unchanged_by(|fight| {
            assert_eq!(fight.release(B, ticket), Outcome::Refused(Error::UnknownPool.into()));
            assert_eq!(fight.request(C, ask(squad)), Status::Refused(Error::UnknownPool.into()));
        });
        assert_eq!(fight.ended(), []);
    }
}

#[test]
fn nested_caps_waste_no_place() {
    let (mut fight, total) = fight(budget(14));
    // Far more of each type than the look-ahead would skip.
    for of_one_type in fight.crowd(300).chunks(50) {
        let kind = fight.child(total, budget(3));
        fight.join(of_one_type, ask(kind));
    }
    fight.settle();
    let by_type: Vec<_> = fight.pools().skip(1).map(|kind| fight.used(kind)).collect();
    assert_eq!((fight.granted().len(), by_type), (14, vec![3, 3, 3, 3, 2, 0]));
}

#[test]
fn grace_after_a_hit_stops_a_stun_lock_and_keeps_the_line() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1)) {
        fight.take(D, ask(pool));
        fight.join_in_turn(&[C, A, B], ask(pool));
        fight.shut(pool, 8 * ms(16)).unwrap();
        fight.release(D, pool);
        for _ in 0..7 {
            fight.step(ms(16));
            assert_eq!((fight.granted(), fight.line(pool)), (vec![], vec![C, A, B]));
        }
        fight.step(ms(16));
        assert_eq!((fight.granted(), fight.line(pool)), (vec![C], vec![A, B]));
    }
}

#[test]
fn a_load_does_not_revive_a_dead_handle() {
    let (mut fight, dead) = fight(budget(1));
    fight.remove_pool(dead).unwrap();
    let mut loaded = fight.reloaded();
    assert_eq!(loaded.pool(budget(1)).index(), dead.index());
    assert_eq!(loaded.request(A, ask(dead)), Status::Refused(Error::UnknownPool.into()));
}

#[test]
fn a_loaded_fight_still_has_its_slots_taken() {
    for (mut fight, squad) in fights(WAYS, slots(2)) {
        let tickets = [A, B].map(|agent| fight.take(agent, ask(squad)));
        let mut loaded = fight.reloaded();
        assert_eq!(loaded.try_take(C, ask(squad)), None);
        assert_eq!(loaded.release(B, tickets[1]), Outcome::Done);
        assert_eq!(loaded.take(C, ask(squad)).slot, Some(1));
    }
}

#[test]
fn ties_do_not_depend_on_call_order_or_on_queries() {
    let [(mut one, pool), (mut other, _)] = [(); 2].map(|()| fight(budget(2).gap_after_release(ms(1)..=ms(40))));
    let (mut order, mut random, mut grants) = (one.crowd(CAST), fastrand::Rng::with_seed(1), 0);
    let play =
        |fight: &Fight, agent| fight.request(agent, ask(pool)).ticket().map(|ticket| fight.release(agent, ticket));
    for _ in 0..60 {
        for index in 0..CAST {
            play(&one, agent(index));
        }
        random.shuffle(&mut order);
        for &agent in &order {
            let _ = (other.would_grant(agent, ask(pool)), other.explain(agent, Lane::ATTACK), other.availability(pool));
            play(&other, agent);
        }
        one.step(ms(16));
        other.step(ms(16));
        assert_eq!((one.granted(), one.state_hash()), (other.granted(), other.state_hash()));
        grants += one.granted().len();
    }
    assert!(grants > 30, "{grants} grants");
}

#[test]
fn heavy_and_light_melee_share_a_budget_and_cool_apart_beside_a_ranged_pool() {
    for (mut fight, melee) in fights(WAYS, budget(3)) {
        let [heavy, light] = [(); 2].map(|()| fight.child(melee, budget(3)));
        let ranged = fight.beside(melee, budget(2));
        fight.take(A, ask(heavy).cost(2));
        fight.take(B, ask(light));
        assert_eq!(fight.try_take(C, ask(light)), None);
        fight.take(E, ask(ranged).cost(2));

        fight.release_with_gap(A, heavy, ms(2_000));
        fight.take(C, ask(light));
        fight.release_with_gap(B, light, ms(300));
        fight.take_at(ms(300), D, ask(light));
        fight.release(C, light);
        fight.take_at(ms(2_000), A, ask(heavy).cost(2));
    }
}

#[test]
fn a_release_with_no_gap_does_not_wipe_a_running_one() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        for agent in [A, B, C] {
            fight.take(agent, ask(pool));
        }
        fight.release_with_gap(A, pool, ms(1_000));
        fight.step(ms(100));
        fight.release_with_gap(B, pool, NO_TIME);
        fight.release_with_gap(C, pool, ms(100));
        fight.take_at(ms(1_000), D, ask(pool));
    }
}

#[test]
fn a_holder_that_asks_again_is_held_and_takes_no_second_slot() {
    for (mut fight, squad) in fights(WAYS, slots(2)) {
        let ticket = fight.take(A, ask(squad));
        fight.unchanged_by(|fight| assert_eq!(fight.request(A, ask(squad)), Status::Held(ticket)));
        assert_eq!((fight.used(squad), fight.availability(squad).unwrap().slots), (1, Slots::only(1)));
    }
}
