//! A slow, obvious arbiter, written from `docs/semantics*.md` and the API's documentation.
//!
//! It keeps no totals, queues or timers: it adds up tickets when it needs a pool's use, and looks at every row in every
//! tick. Of the library it uses only the plain types in which answers are given.

mod agents;
mod ask;
mod calls;
mod cooldowns;
mod cooling;
mod dials;
mod ends;
mod fit;
mod follow_ups;
mod forecast;
mod groups;
mod holds;
mod hunger;
mod lines;
mod moves;
mod offers;
mod paths;
mod pool;
mod queries;
mod reach;
mod row;
mod rules;
mod setup;
mod shuffle;
mod state;
mod steal;
mod take_in;
mod tick;
mod time;
mod timers;
mod turns;
mod urgent;

use core::time::Duration;

use combat_tokens::{Lane, Status};

use super::call::{Answer, Call};
#[allow(unused_imports, reason = "the fuzz targets do not ask what their scripts reached")]
pub use reach::Reach;
pub use state::Model;
use time::time;

impl Model {
    /// What the manual says of `call`. `theirs` is read only where the manual leaves a choice, as of a new handle.
    pub fn answer(&mut self, call: &Call, theirs: &Answer) -> Answer {
        let status = |result: Result<Status, _>| Answer::Status(result.unwrap_or_else(Status::Refused));
        let outcome = |result: Result<(), _>| Answer::Outcome(result.into());
        match *call {
            Call::Tick(dt) => Answer::Events(self.tick(time(dt))),
            Call::Request(agent, ref terms) | Call::Poll(agent, ref terms) => status(self.ask(agent, terms, false)),
            Call::Switch(agent, ref terms) => status(self.ask(agent, terms, true)),
            Call::Status(agent, which) => Answer::Status(self.status(agent, which)),
            Call::Holds(agent, which) => Answer::Holds(self.lease_named(agent, which).is_ok()),
            Call::Lock(agent, which) => outcome(self.lease_named(agent, which).map(|lease| lease.locked = true)),
            Call::Unlock(agent, which) => outcome(self.lease_named(agent, which).map(|lease| lease.locked = false)),
            Call::Refresh(agent, which) => {
                let now = self.now;
                outcome(self.lease_named(agent, which).map(|lease| lease.renewed = now))
            }
            Call::Release(agent, which) => outcome(self.release(agent, which, None)),
            Call::ReleaseWithGap(agent, which, gap) => outcome(self.release(agent, which, Some(time(gap)))),
            Call::ReleaseAll(agent) => outcome(self.release_all(agent)),
            Call::Revoke(agent) => outcome(self.revoke(agent, &[Lane::ATTACK], time(Duration::ZERO))),
            Call::RevokeFor(agent, ref lanes, span) => outcome(self.revoke(agent, lanes, time(span))),
            Call::Shove(agent, pool, distance) => outcome(self.shove(agent, pool, distance)),
            Call::AddAgent(agent) => Answer::Set(self.add_agent(agent)),
            Call::RemoveAgent(agent) => Answer::Set(self.remove_agent(agent)),
            Call::SpawnAgent(key) => Answer::NewAgent(self.spawn_agent(key)),
            Call::SetKey(agent, key) => Answer::Set(self.set_key(agent, key)),
            Call::KeyOf(agent) => Answer::Key(self.key_of(agent)),
            Call::SetOwner(pool, owner) => Answer::Set(self.set_owner(pool, owner)),
            Call::SweepKeys(gone) => {
                self.sweep_key(gone);
                Answer::Nothing
            }
            Call::Sweep(ref gone) => {
                self.sweep(gone);
                Answer::Nothing
            }
            Call::AddPool(parent, rules) => Answer::NewPool(self.add_pool(parent, None, rules, theirs)),
            Call::AddCrossing(parent, second, rules) => {
                Answer::NewPool(self.add_pool(Some(parent), Some(second), rules, theirs))
            }
            Call::MovePool(pool, parent) => Answer::Set(self.move_pool(pool, parent, theirs)),
            Call::MergePools(from, into) => Answer::Set(self.merge_pools(from, into, theirs)),
            Call::ClearLine(pool) => Answer::Set(self.clear_line(pool)),
            Call::SetRules(pool, rules) => Answer::Set(self.set_rules(pool, rules, theirs)),
            Call::RemovePool(pool) => Answer::Set(self.remove_pool(pool)),
            Call::AddCooldown(scope, length) => Answer::NewCooldown(self.add_cooldown(scope, length, false, theirs)),
            Call::AddCooldownFromEnd(scope, length) => {
                Answer::NewCooldown(self.add_cooldown(scope, length, true, theirs))
            }
            Call::RemoveCooldown(cooldown) => Answer::Set(self.remove_cooldown(cooldown)),
            Call::CooldownLeft(agent, cooldown) => Answer::Left(self.cooldown_left(agent, cooldown)),
            Call::SetCooldownLeft(agent, cooldown, left) => {
                Answer::Set(self.set_cooldown_left(agent, cooldown, time(left)))
            }
            Call::SetCooldown(cooldown, length) => Answer::Set(self.set_cooldown(cooldown, length)),
            Call::SetCapacity(pool, capacity) => Answer::Set(self.set_capacity(pool, capacity)),
            Call::SetBlocked(pool, slots) => Answer::Set(self.set_blocked(pool, slots.bits())),
            Call::SetBypass(pool, bypassed) => Answer::Set(self.set_bypass(pool, bypassed)),
            Call::Shut(pool, span) => Answer::Set(self.shut(pool, time(span))),
            Call::Reopen(pool) => Answer::Set(self.reopen(pool)),
            Call::Tie(agent, pool) => Answer::Set(self.tie(agent, pool)),
            Call::WouldGrant(agent, ref terms) => {
                let theirs = if let Answer::Forecast(forecast) = *theirs { forecast } else { Ok(()) };
                Answer::Forecast(self.would_grant(agent, terms, theirs))
            }
            Call::RevokePool(pool) => Answer::Set(self.revoke_pool(pool)),
            Call::RevokeExcess(pool) => Answer::Set(self.revoke_excess(pool)),
            Call::LookAtPool(pool) => Answer::Pool(self.look_at(pool)),
            Call::LookAtAgent(agent, lane) => {
                Answer::Agent(self.status(agent, lane.into()), self.agent_stats(agent, lane))
            }
            Call::SetSeed(seed) => {
                self.seed = seed;
                Answer::Nothing
            }
            Call::Reload(_) => Answer::Nothing,
        }
    }
}
