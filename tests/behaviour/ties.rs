//! Pools that go when the last agent tied to them does.

use crate::fight::*;

/// Ticks, and says whether the pool is still there.
#[track_caller]
fn outlasts_a_tick(fight: &mut Fight, pool: Pool) -> bool {
    fight.step(ms(16));
    fight.rules(pool).is_ok()
}

#[test]
fn a_tick_removes_a_pool_once_its_last_tie_is_gone() {
    let unties: [Deed; 5] = [
        |fight, _| fight.tie(A, None).unwrap(),
        |fight, other| fight.tie(A, Some(other)).unwrap(),
        |fight, _| fight.remove_agent(A).unwrap(),
        |fight, _| fight.add_agent(Agent::new(0, 1)).unwrap(),
        |fight, _| fight.sweep(|agent| agent != A),
    ];
    for untie in unties {
        let (mut fight, pool) = fight(budget(1));
        let other = fight.pool(budget(1));
        for agent in [A, A, B] {
            fight.tie(agent, Some(pool)).unwrap();
        }
        fight.remove_agent(B).unwrap();
        assert!(outlasts_a_tick(&mut fight, pool));
        untie(&mut fight, other);
        assert!(fight.rules(pool).is_ok());
        assert!(!outlasts_a_tick(&mut fight, pool) && outlasts_a_tick(&mut fight, other));
    }
}

#[test]
fn a_tie_that_is_made_before_the_tick_saves_the_pool() {
    let (mut fight, pool) = fight(budget(1));
    fight.tie(A, Some(pool)).unwrap();
    fight.remove_agent(A).unwrap();
    fight.tie(B, Some(pool)).unwrap();
    assert!(outlasts_a_tick(&mut fight, pool));
}

#[test]
fn a_target_takes_the_pools_below_it_along_and_each_attacker_is_told_once() {
    for (mut fight, level) in fights(WAYS, budget(3)) {
        let target = fight.child(level, budget(2));
        let squad = fight.child(target, budget(1));
        fight.tie(E, Some(target)).unwrap();
        fight.take(A, ask(target));
        fight.take(B, ask(squad));
        fight.remove_agent(E).unwrap();
        let ends = [(); 3].map(|()| (fight.settle(), fight.ended()).1).concat();
        assert_eq!(ends, [(A, End::PoolRemoved), (B, End::PoolRemoved)]);
        assert_eq!((fight.pools().collect::<Vec<_>>(), fight.used(level)), (vec![level], 0));
    }
}

#[test]
fn a_locked_ticket_keeps_the_pool_until_the_swing_is_over() {
    let ends: [Deed; 3] = [
        |fight, pool| _ = fight.release(A, pool),
        |fight, pool| fight.unlock(A, pool).unwrap(),
        |fight, _| fight.step(ms(30_000)),
    ];
    for end in ends {
        for (mut fight, pool) in fights(WAYS, budget(1)) {
            fight.tie(A, Some(pool)).unwrap();
            fight.take(A, ask(pool));
            fight.lock(A, pool).unwrap();
            fight.tie(A, None).unwrap();
            assert!((0..3).all(|_| outlasts_a_tick(&mut fight, pool)) && fight.is_locked(A, pool));
            end(&mut fight, pool);
            assert!(!outlasts_a_tick(&mut fight, pool));
        }
    }
}

#[test]
fn a_tie_to_a_removed_pool_does_not_pass_to_the_next_in_its_row() {
    let (mut fight, old) = fight(budget(1));
    fight.tie(A, Some(old)).unwrap();
    fight.remove_pool(old).unwrap();
    let new = fight.pool(budget(1));
    fight.remove_agent(A).unwrap();
    assert_eq!((new.index(), outlasts_a_tick(&mut fight, new)), (old.index(), true));
}

#[test]
fn ties_and_the_loss_of_the_last_survive_a_load() {
    let (mut fight, pool) = fight(budget(1));
    fight.tie(A, Some(pool)).unwrap();
    let mut loaded = fight.reloaded();
    assert!(outlasts_a_tick(&mut loaded, pool));
    loaded.remove_agent(A).unwrap();
    assert!(!outlasts_a_tick(&mut loaded.reloaded(), pool));
}
