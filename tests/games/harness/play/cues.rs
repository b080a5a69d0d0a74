//! What the game does to its pools and cooldowns in the middle of a fight.

use combat_tokens::{End, Pool};

use super::Stage;
use super::actor::Actor;
use crate::harness::game::{Cue, add_target, reload};
use crate::harness::record::{Fact, Stance};

pub fn direct(stage: &mut Stage, actors: &mut [Actor], cue: Cue) {
    match cue {
        Cue::Enemy(who, mishap) => actors[who].suffer(stage, mishap),
        Cue::Shut(name, time) => {
            stage.arbiter.shut(stage.names.pool(name), time).unwrap();
            stage.write(Fact::Shut(name, time));
        }
        Cue::Clear(name) => {
            stage.arbiter.clear_line(stage.names.pool(name)).unwrap();
            announce(stage, actors, Fact::Disturbed(name));
        }
        Cue::Detour(name) => {
            let (pool, parent) = (stage.names.pool(name), stage.record.limit(name).parent);
            if stage.arbiter.move_pool(pool, None).is_ok() {
                stage.arbiter.move_pool(pool, parent).unwrap();
                announce(stage, actors, Fact::Disturbed(name));
            }
        }
        Cue::Rewind(who) => {
            for &cooldown in &stage.names.cooldowns {
                let left = stage.arbiter.cooldown_left(actors[who].calls.agent, cooldown).unwrap();
                stage.arbiter.set_cooldown_left(actors[who].calls.agent, cooldown, left).unwrap();
            }
            stage.write(Fact::Disturbed(actors[who].enemy.pool));
        }
        Cue::Merge(name) => {
            let old = stage.names.pool(name);
            let (owner, new) = (stage.arbiter.owner(old).unwrap(), add_successor(stage, name));
            stage.arbiter.merge_pools(old, new).unwrap();
            stage.arbiter.set_owner(new, owner).unwrap();
            announce(stage, actors, Fact::Replaced(name));
        }
        Cue::Orphan(name) => {
            let Some(owner) = stage.arbiter.owner(stage.names.pool(name)).unwrap() else { return };
            stage.names.orphans.extend(stage.arbiter.pools().filter(|&it| stage.arbiter.owner(it) == Ok(Some(owner))));
            stage.arbiter.remove_agent(owner).unwrap();
        }
        Cue::Retire(cooldown) if stage.names.cooldowns.contains(&cooldown) => {
            stage.arbiter.remove_cooldown(cooldown).unwrap();
            stage.names.cooldowns.retain(|&it| it != cooldown);
            announce(stage, actors, Fact::Retired(cooldown));
        }
        Cue::Retire(_) => {}
        Cue::Reload => reload(&mut stage.arbiter),
    }
}

/// After a tick. A pool outlasts its owner only for the sake of a locked ticket, and is shut meanwhile.
pub fn replace_lost_pools(stage: &mut Stage, actors: &mut [Actor]) {
    for pool in stage.names.orphans.clone() {
        let (name, _) = *stage.names.pools.iter().find(|&&(_, now)| now == pool).unwrap();
        if stage.arbiter.rules(pool).is_ok() {
            assert!(stage.arbiter.holders(pool).any(|holder| holder.locked), "{pool:?} has outlasted its owner");
            stage.write(Fact::Shut(name, stage.record.frame()));
            continue;
        }
        let (new, target) = (add_successor(stage, name), add_target(&mut stage.arbiter));
        stage.arbiter.set_owner(new, Some(target)).unwrap();
        announce(stage, actors, Fact::Replaced(name));
    }
}

/// Adds a pool with the same rules and parents, which goes by `name` from now on.
fn add_successor(stage: &mut Stage, name: Pool) -> Pool {
    let (at, limit) = (stage.record.index(name), stage.record.limit(name));
    let new = match (limit.parent, limit.second_parent) {
        (Some(parent), Some(second)) => stage.arbiter.add_crossing(parent, second, limit.rules),
        (Some(parent), None) => stage.arbiter.add_child(parent, limit.rules),
        (None, _) => stage.arbiter.add_pool(limit.rules),
    };
    let old = std::mem::replace(&mut stage.names.pools[at].1, new.unwrap());
    stage.names.orphans.retain(|&it| it != old);
    stage.names.pool(name)
}

/// Enemies use the present handles from now on, and those who were sent out of a line must ask again.
fn announce(stage: &mut Stage, actors: &mut [Actor], fact: Fact) {
    stage.write(fact);
    for actor in actors {
        actor.calls.rename(&stage.names.as_now(&actor.enemy));
        let lost = stage.arbiter.status(actor.calls.agent, actor.enemy.pool.lane()).lost();
        if matches!(lost, Some(End::Revoked | End::PoolRemoved)) {
            actor.barred_in = Some(stage.frame);
            actor.stand(stage, Stance::Aside);
        }
    }
}
