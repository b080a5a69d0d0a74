//! Seeing why an enemy is not attacking.

use crate::fight::*;

fn why(fight: &Fight, agent: Agent) -> Obstacle {
    fight.explain(agent, Lane::ATTACK).unwrap_err()
}

fn at(reason: Refusal, pool: Pool, remaining: Option<u64>) -> Obstacle {
    Obstacle { pool: Some(pool), remaining: remaining.map(ms), ..reason.into() }
}

#[test]
fn explain_gives_a_holder_its_ticket_and_the_others_what_became_of_theirs() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        let ticket = fight.take(A, ask(pool));
        fight.take(B, ask(pool).lease(ms(100)));
        fight.take(C, ask(pool));
        fight.revoke_for(C, &[Lane::ATTACK], ms(400));
        fight.revoke_for(D, &[Lane::ATTACK], FOREVER);
        fight.step(ms(100));
        assert_eq!(fight.explain(A, Lane::ATTACK), Ok(ticket));
        assert_eq!(why(&fight, B), Refusal::Lost(End::Expired).into());
        assert_eq!(why(&fight, C), Obstacle { remaining: Some(ms(300)), ..Refusal::Lost(End::Revoked).into() });
        assert_eq!([D, E].map(|agent| why(&fight, agent)), [Refusal::Barred.into(), Refusal::NoClaim.into()]);
    }
}

#[test]
fn explain_names_the_full_ancestor_the_lease_that_ends_first_and_who_is_ahead() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(2)) {
        let [first, second] = [(); 2].map(|()| fight.child(level, budget(3)));
        fight.take(A, ask(first));
        fight.take(B, ask(second).lease(ms(4_000)));
        fight.join_in_turn(&[E, D], ask(second));
        fight.join_in_turn(&[C], ask(first));
        let full = Obstacle { holder: Some(B), ..at(Refusal::Full, level, Some(3_997)) };
        assert_eq!(why(&fight, E), full);
        assert_eq!(why(&fight, C), Obstacle { ahead: 2, first_in_line: Some(E), ..full });
        let text = "the budget has no room (pool 0), held by agent 1, for up to 3997 ms; 2 ahead, led by agent 4";
        assert_eq!(why(&fight, C).to_string(), text);
        fight.lock(B, second).unwrap();
        fight.refresh(A, first).unwrap();
        assert_eq!(why(&fight, E), Obstacle { holder: Some(A), remaining: Some(ms(10_000)), ..full });
    }
}

#[test]
fn explain_and_would_grant_name_each_kind_of_obstacle_and_how_long_it_lasts() {
    type Case = fn(&mut Fight, Pool) -> (Ask, Obstacle);
    let cases: [(PoolRules, Case); 8] = [
        (budget(2).gap_after_grant(ms(300)), |_, pool| (ask(pool), at(Refusal::Gap, pool, Some(200)))),
        (budget(2).pressure(1, 0, ms(400)), |_, pool| (ask(pool), at(Refusal::Gap, pool, Some(300)))),
        (budget(2), |_, pool| (ask(pool).ready(false), at(Refusal::NotReady, pool, None))),
        (budget(2), |fight, pool| {
            fight.shut(pool, ms(500)).unwrap();
            (ask(fight.child(pool, budget(1))), at(Refusal::Shut, pool, Some(400)))
        }),
        (budget(1).refill(ms(600)), |fight, pool| {
            fight.release(B, pool);
            (ask(pool), at(Refusal::Full, pool, Some(500)))
        }),
        (budget(2).reissue(ms(700)), |fight, pool| {
            fight.attack(A, ask(pool));
            (ask(pool), at(Refusal::Reissue, pool, Some(600)))
        }),
        (slots(3), |fight, pool| {
            let flank = ask(pool).slots(Slots::only(1));
            fight.take(C, flank.lease(ms(20_000)));
            (flank, Obstacle { holder: Some(C), ..at(Refusal::SlotsTaken, pool, Some(19_900)) })
        }),
        (budget(3), |fight, pool| {
            let [short, long] = [200, 800].map(|time| fight.add_cooldown(Scope::Shared, ms(time)).unwrap());
            let slam = ask(pool).cooldown(long).cooldown(short);
            fight.take(C, slam);
            (slam, Obstacle { cooldown: Some(long), remaining: Some(ms(700)), ..Refusal::Cooling.into() })
        }),
    ];
    for (rules, case) in cases {
        for (mut fight, pool) in fights(WAYS, rules) {
            fight.take(B, ask(pool));
            let (ask, obstacle) = case(&mut fight, pool);
            fight.step(ms(100));
            // A lease's end moves with its holder's calls, which an answer that is free of call order cannot follow.
            let untimed = fight.way(pool) == Grant::AtTick && obstacle.holder.is_some();
            let remaining = obstacle.remaining.filter(|_| !untimed);
            assert_eq!(fight.would_grant(A, ask), Err(Obstacle { remaining, ..obstacle }));
            if fight.way(pool) == Grant::SpotOrRefuse {
                assert_eq!(fight.request(A, ask), Status::Refused(obstacle.reason));
            } else {
                assert_eq!((fight.try_take(A, ask), why(&fight, A)), (None, obstacle));
            }
        }
    }
}

#[test]
fn explain_tells_waiting_for_the_tick_from_room_that_is_held_for_another() {
    let (mut fight, pool) = fight(budget(2).first_come());
    fight.join(&[A], ask(pool));
    assert_eq!(why(&fight, A).to_string(), "waiting for the next tick (pool 0)");
    fight.join_in_turn(&[B], ask(pool).cost(2));
    fight.join_in_turn(&[C], ask(pool));
    assert_eq!(why(&fight, C), Obstacle { ahead: 1, first_in_line: Some(B), ..at(Refusal::Line, pool, None) });
    assert_eq!(fight.would_grant(D, ask(pool).priority(100)), Ok(()));
}

#[test]
fn would_grant_does_not_count_the_agents_own_ticket_and_does_not_move_a_locked_one() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        let other = fight.beside(pool, budget(2));
        assert_eq!(fight.would_grant(A, ask(pool)), Ok(()));
        fight.take(A, ask(pool));
        assert_eq!([A, B].map(|agent| fight.would_grant(agent, ask(pool).cost(2)).is_ok()), [true, false]);
        fight.lock(A, pool).unwrap();
        assert_eq!(
            [ask(pool), ask(pool).cost(2), ask(other)].map(|next| fight.would_grant(A, next)),
            [Ok(()), Ok(()), Err(Refusal::Locked.into())]
        );
    }
}

#[test]
fn holders_and_waiters_list_a_whole_tree_with_their_times() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(2)) {
        let target = fight.child(level, budget(2));
        let older = fight.take(B, ask(level));
        fight.step(ms(10));
        let newer = fight.take(A, ask(target));
        fight.lock(A, target).unwrap();
        fight.join_in_turn(&[C], ask(level).ready(false));
        fight.join_in_turn(&[E, D], ask(target));
        let holders = [(newer, true, 3), (older, false, 13)];
        let holders =
            holders.map(|(ticket, locked, time)| Holder { ticket, locked, offered: false, held_for: ms(time) });
        let waiters = [(E, target, 2, false), (D, target, 1, false), (C, level, 3, true)];
        let waiters = waiters.map(|(agent, pool, time, aside)| Waiter { agent, pool, waited: ms(time), aside });
        assert_eq!(fight.holders(level).collect::<Vec<_>>(), holders);
        assert_eq!(fight.waiters(level).collect::<Vec<_>>(), waiters);
        assert_eq!((fight.holding(target), fight.line(target)), (vec![A], vec![E, D]));
    }
}

#[test]
fn holders_are_up_to_date_on_the_spot_and_otherwise_as_of_the_last_tick() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        fight.take(A, ask(pool));
        fight.settle();
        fight.release(A, pool);
        let _ = fight.request(B, ask(pool));
        assert_eq!(fight.holding(pool), if fight.way(pool) == Grant::AtTick { [A] } else { [B] });
    }
}

#[test]
fn long_lists_are_whole_and_in_order_and_the_table_cuts_them_short() {
    let (mut fight, pool) = fight(budget(64));
    let mut crowd = fight.crowd(129);
    fastrand::Rng::with_seed(5).shuffle(&mut crowd);
    for (place, &agent) in crowd.iter().enumerate() {
        fight.join(&[agent], ask(pool).priority(-(place as i32)));
    }
    fight.settle();
    crowd[..64].sort();
    assert_eq!([fight.holding(pool), fight.line(pool)].concat(), crowd);
    let table = fight.table(pool).to_string();
    let lines: Vec<_> = table.lines().map(str::trim).collect();
    assert_eq!((lines.len(), lines[18], lines[35]), (36, "and 48 more holding", "and 49 more waiting"));
}

#[test]
fn the_table_shows_who_holds_who_waits_and_why() {
    let (mut fight, pool) = fight(slots(2).capacity(3));
    fight.step(ms(5));
    fight.take(A, ask(pool).cost(2));
    fight.take(B, ask(pool));
    fight.lock(B, pool).unwrap();
    fight.join(&[C], ask(pool));
    fight.join(&[D], ask(pool).ready(false));
    fight.step(ms(20));
    let expected = "\
pool 0: 3/3 in use, peak 3, 1 waiting, idle 5 ms, 0 expired, 0 stolen, 0 lapsed
   agent   pool  state         ms  detail
       0      0  held          20  cost 2, slot 0
       1      0  locked        20  cost 1, slot 1
       2      0  waiting       20  every acceptable slot is taken (pool 0), held by agent 0, for up to 9980 ms
       3      0  aside         20  the agent is not ready (pool 0); 1 ahead, led by agent 2
";
    assert_eq!(fight.table(pool).to_string(), expected);
}

#[test]
fn an_agents_record_has_its_turns_its_longest_wait_and_its_last_completed_attack() {
    let (mut fight, pool) = fight(budget(1));
    let assert_record = |fight: &Fight, turns, wait, since: Option<u64>| {
        let expected = AgentStats {
            turns,
            choices: [turns as u16, 0, 0, 0],
            lapsed: 0,
            longest_wait: ms(wait),
            since_last_attack: since.map(ms),
        };
        assert_eq!(fight.agent_stats(A, Lane::ATTACK), Ok(expected));
    };
    fight.take(B, ask(pool));
    fight.join(&[A], ask(pool));
    fight.step(ms(70));
    assert_record(&fight, 0, 70, None);
    fight.release(B, pool);
    fight.step(ms(30));
    fight.attack(A, ask(pool));
    assert_record(&fight, 1, 100, Some(0));
    fight.step(ms(500));
    fight.take(A, ask(pool));
    fight.revoke(A);
    fight.step(ms(40));
    assert_record(&fight, 2, 100, Some(540));
    assert!(fight.request(A, ask(pool).ready(false)).is_waiting());
    fight.step(ms(200));
    fight.release(A, pool);
    fight.step(ms(900));
    assert_record(&fight, 2, 200, Some(1_640));
}

#[test]
fn a_pools_record_has_its_peak_its_idle_time_and_its_losses() {
    for (mut fight, level) in fights(WAYS, budget(5)) {
        fight.step(ms(100));
        let target = fight.child(level, budget(4).lease(ms(1_000)));
        fight.step(ms(20));
        fight.take(A, ask(target));
        fight.take(B, ask(target).cost(2));
        fight.step(ms(300));
        fight.release(B, target);
        fight.step_to(ms(1_120));
        fight.step(ms(7));
        let stats = PoolStats {
            capacity: 4,
            in_use: 0,
            refilling: 0,
            pressure: 0,
            peak: 3,
            idle: ms(27),
            expiries: 1,
            steals: 0,
            lapsed: 0,
            waiters: 0,
        };
        assert_eq!(
            [target, level].map(|pool| fight.stats(pool)),
            [stats, PoolStats { capacity: 5, idle: ms(127), ..stats }]
        );
    }
}

#[test]
fn availability_is_the_least_on_the_path() {
    for (mut fight, level) in fights(WAYS, budget(4)) {
        let ring = fight.child(level, slots(3).capacity(3));
        fight.set_blocked(ring, Slots::only(1)).unwrap();
        fight.take(A, ask(ring));
        let free = Availability { units: 2, slots: Slots::only(2), open: true };
        assert_eq!(fight.availability(ring), Ok(free));
        fight.take(B, ask(level).cost(2));
        fight.shut(level, ms(1)).unwrap();
        assert_eq!(fight.availability(ring), Ok(Availability { units: 1, open: false, ..free }));
    }
}

fn history(fight: &Fight) -> Vec<(u128, Agent, Change)> {
    fight.history().map(|entry| (entry.at().as_millis(), entry.agent, entry.change)).collect()
}

#[test]
fn the_history_follows_a_claim_from_the_line_to_its_end() {
    let (mut fight, pool) = fight(budget(1).lease(ms(30)));
    fight.join(&[A, B], ask(pool));
    assert_eq!(history(&fight), []);
    fight.step(ms(10));
    fight.lock(A, pool).unwrap();
    fight.join(&[B], ask(pool).priority(1));
    fight.step(ms(10));
    fight.unlock(A, pool).unwrap();
    fight.release(B, pool);
    fight.step(ms(20));
    let expected = [
        (0, A, Change::Joined),
        (0, B, Change::Joined),
        (10, A, Change::Offered),
        (10, A, Change::Granted),
        (10, A, Change::Locked),
        (20, A, Change::Unlocked),
        (20, B, Change::Ended(End::Withdrawn)),
        (40, A, Change::Ended(End::Expired)),
    ];
    assert_eq!(history(&fight), expected);
    assert!(fight.history().all(|entry| entry.pool == pool));
}

#[test]
fn the_history_names_agents_and_pools_that_have_been_replaced() {
    let (mut fight, pool) = fight(budget(0));
    let names = |fight: &Fight| fight.history().map(|entry| (entry.agent, entry.pool)).collect::<Vec<_>>();
    fight.join(&[A], ask(pool));
    fight.step(ms(10));
    let successor = Agent::new(A.index(), A.generation() + 1);
    fight.add_agent(successor).unwrap();
    fight.join(&[successor], ask(pool));
    fight.step(ms(10));
    fight.remove_pool(pool).unwrap();
    fight.add_pool(budget(0)).unwrap();
    assert_eq!(names(&fight), [A, A, successor, successor].map(|agent| (agent, pool)));
}

#[test]
fn turns_taken_and_ended_between_two_ticks_still_count() {
    for (mut fight, pool) in fights(WAYS_ON_THE_SPOT, budget(5).reissue(NO_TIME)) {
        for cost in [1, 4, 2] {
            fight.attack(A, ask(pool).cost(cost));
        }
        fight.take(A, ask(pool));
        fight.step(ms(10));
        assert_eq!(history(&fight), [(0, A, Change::BriefTurns(3)), (0, A, Change::Granted)]);
        assert_eq!((fight.agent_stats(A, Lane::ATTACK).unwrap().turns, fight.stats(pool).peak), (4, 4));
    }
}

#[test]
fn turns_are_counted_past_the_wrap_of_a_tickets_serial() {
    let (mut fight, pool) = fight(budget(1).grant(Grant::SpotOrQueue));
    for _ in 0..65_540 {
        fight.attack(A, ask(pool));
    }
    fight.settle();
    assert_eq!(fight.agent_stats(A, Lane::ATTACK).unwrap().turns, 65_540);
}

#[test]
fn the_history_keeps_the_last_128() {
    let (mut fight, pool) = fight(budget(0));
    let crowd = fight.crowd(200);
    fight.join(&crowd, ask(pool));
    fight.settle();
    assert_eq!(fight.history().map(|entry| entry.agent).collect::<Vec<_>>(), crowd[72..]);
}

#[test]
fn queries_change_nothing() {
    for (mut fight, pool) in fights(WAYS, slots(2).pressure(9, 1, ms(100))) {
        let slam = ask(pool).cooldown(fight.add_cooldown(Scope::Personal, ms(1)..=ms(900)).unwrap());
        fight.take(E, slam);
        fight.revoke(E);
        let _ = [A, B, C].map(|agent| fight.request(agent, slam));
        fight.step(ms(16));
        let _ = fight.request(D, slam);
        fight.unchanged_by(|fight| {
            for agent in [A, B, C, D, E] {
                let _ = (fight.explain(agent, Lane::ATTACK), fight.would_grant(agent, slam), fight.status(agent, pool));
                let _ = (fight.is_locked(agent, pool), fight.line_length(pool), fight.agent_stats(agent, Lane::ATTACK));
            }
            let _ = (fight.table(pool).to_string(), fight.availability(pool), history(fight), fight.audit());
        });
    }
}

#[test]
fn a_planners_answer_does_not_depend_on_what_other_jobs_have_done_this_frame() {
    let (mut fight, pool) = fight(budget(3).look_ahead(32, 0));
    fight.take(A, ask(pool).cost(2));
    fight.join(&[B], ask(pool).cost(3));
    fight.step(ms(100));
    let answers = |fight: &Fight| [1, 2].map(|cost| fight.would_grant(C, ask(pool).cost(cost)));
    let before = answers(&fight);
    assert_eq!(before.map(|answer| answer.unwrap_err().reason), [Refusal::Line, Refusal::Full]);
    assert_eq!(fight.refresh(A, pool), Ok(()));
    assert!(fight.request(B, ask(pool)).is_waiting());
    assert_eq!(answers(&fight), before);
    fight.release(A, pool);
    fight.release(B, pool);
    assert_eq!(answers(&fight), before);
}
