//! One fight that uses every rule. It needs only `core`, so that `checks/platforms` can play it anywhere.
//!
//! Agents keep nothing between frames: each acts on the frame number and the arbiter's answers. So an arbiter and a
//! copy of the [`Scene`] are the whole fight.

use core::hash::{Hash, Hasher};
use core::time::Duration;

use combat_tokens::{
    Agent, ArbiterIn, Ask, Cooldown, Grant, Lane, Order, Pool, PoolRules, Scope, Slots, StorageMut, Ticket, View,
};

use super::rule::Rule::{self, *};

pub const AGENTS: usize = 40;
pub const POOLS: usize = 16;
pub const FRAMES: u32 = 300;

/// [`play`]'s result at the tick, on every platform. It changes only with the rules of granting or the snapshot format,
/// and `the_golden_hash_on_one_thread` then prints the new one.
pub const GOLDEN_HASH: u64 = 0x9510_56B9_111A_29C3;

type Tuning = (Rule, fn(PoolRules) -> PoolRules);

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Plays the scene in an empty arbiter, and folds each frame's state hash into one. `jobs` makes every agent act.
pub fn play<S: StorageMut>(arbiter: &mut ArbiterIn<S>, grant: Grant, mut jobs: impl FnMut(&Scene, View<'_>)) -> u64 {
    let mut scene = Scene::new(arbiter, grant, None);
    (0..FRAMES).fold(0, |hash, _| {
        jobs(&scene, arbiter.view());
        scene.end_frame(arbiter);
        scramble(hash ^ arbiter.state_hash())
    })
}

fn scramble(bits: u64) -> u64 {
    (0..2).fold(bits, |bits, _| (bits ^ bits >> 31).wrapping_add(1).wrapping_mul(0xD6E8_FEB8_6659_FD93))
}

/// The handles and the frame number.
#[derive(Clone, Copy)]
pub struct Scene {
    pub frame: u32,
    grant: Grant,
    left_out: Option<Rule>,
    level: Pool,
    players: [Pool; 2],
    squad: Pool,
    boss: Pool,
    ring: Pool,
    voice: Pool,
    grenade: Cooldown,
    slam: Cooldown,
}

impl Scene {
    /// `grant` is the way of every pool but the voice's, which has no line unless `grant` is at the tick.
    pub fn new(arbiter: &mut ArbiterIn<impl StorageMut>, grant: Grant, left_out: Option<Rule>) -> Self {
        let tuned = |base: PoolRules, changes: &[Tuning]| {
            let used = changes.iter().filter(|&&(rule, _)| Some(rule) != left_out);
            used.fold(base.grant(grant), |rules, (_, change)| change(rules))
        };
        let level = tuned(PoolRules::budget(9), &[(Pressure, |rules| rules.pressure(12, 9, ms(18)))]);
        let level = arbiter.add_pool(level).unwrap();
        let brawl = tuned(
            PoolRules::budget(4).supports(Lane::VOICE),
            &[
                (Steal, |rules| rules.steal(100, ms(10))),
                (Lease, |rules| rules.lease(ms(130))),
                (LockedLease, |rules| rules.locked_lease(ms(170))),
                (Pickup, |rules| rules.pickup(ms(35))),
                (GapAfterRevoke, |rules| rules.gap_after_revoke(ms(70))),
                (GapAfterExpiry, |rules| rules.gap_after_expiry(ms(20)..=ms(90))),
                (GapAfterRemoval, |rules| rules.gap_after_removal(ms(110))),
                (Shove, |rules| rules.shove(1_500, ms(30), ms(900))),
            ],
        );
        let duel = tuned(
            PoolRules::budget(4).lease(ms(300)),
            &[
                (LookAhead, |rules| rules.look_ahead(2, 2)),
                (GapAfterRelease, |rules| rules.gap_after_release(ms(10)..=ms(60))),
                (Refill, |rules| rules.refill(ms(35))),
                (Supports, |rules| rules.supports(Lane::POSITION)),
            ],
        );
        let players = [brawl, duel].map(|rules| arbiter.add_child(level, rules).unwrap());
        let squad = arbiter.add_child(players[0], Self::squad_rules(grant)).unwrap();
        let boss =
            tuned(PoolRules::budget(1).lease(ms(200)), &[(StrictPriority, |rules| rules.order(Order::StrictPriority))]);
        let ring = PoolRules::slots(Slots::first(8)).lane(Lane::POSITION).lease(ms(600));
        let ring = tuned(
            ring,
            &[(FirstCome, |rules| rules.order(Order::FirstCome)), (Reissue, |rules| rules.reissue(ms(700)))],
        );
        let voice = PoolRules::budget(2).lane(Lane::VOICE).lease(ms(300));
        let voice = tuned(voice, &[(GapAfterGrant, |rules| rules.gap_after_grant(ms(30)..=ms(80)))]);
        let voice = if grant == Grant::AtTick { voice } else { voice.grant(Grant::SpotOrRefuse) };
        let [boss, ring, voice] = [boss, ring, voice].map(|rules| arbiter.add_pool(rules).unwrap());
        let grenade = arbiter.add_cooldown(Scope::Personal, ms(900)..=ms(2_500)).unwrap();
        let slam = arbiter.add_cooldown(Scope::Shared, ms(200)..=ms(500)).unwrap();
        arbiter.set_seed(if left_out == Some(Seed) { 0 } else { 0x5EED });
        (0..AGENTS as u32).for_each(|index| arbiter.add_agent(Agent::new(index, index % 3)).unwrap());
        Self { frame: 0, grant, left_out, level, players, squad, boss, ring, voice, grenade, slam }
    }

    fn squad_rules(grant: Grant) -> PoolRules {
        PoolRules::slots(Slots::first(3)).grant(grant).lease(ms(250))
    }

    fn uses(&self, rule: Rule) -> bool {
        self.left_out != Some(rule)
    }

    /// A number below `sides` that is the agent's own, and that stays the same for `frames` frames.
    fn roll(&self, agent: Agent, rule: Rule, frames: u32, sides: u64) -> u64 {
        let spell = (self.frame + agent.index() * 7) / frames;
        (scramble(u64::from(spell) << 32 | u64::from(agent.index()) << 8 | rule as u64) >> 32) % sides
    }

    /// Whether the agent uses `rule` in this spell of `frames`, which it does in one of `odds`.
    fn chance(&self, agent: Agent, rule: Rule, frames: u32, odds: u64) -> bool {
        self.uses(rule) && self.roll(agent, rule, frames, odds) == 0
    }

    /// The agent's attack in this frame.
    pub fn attack(&self, agent: Agent) -> Ask {
        let retargets = u32::from(self.chance(agent, Switch, 30, 6));
        let pools = [self.players[0], self.players[1], self.squad, self.players[1], self.boss];
        let mut ask = Ask::new(pools[(agent.index() + retargets) as usize % pools.len()]);
        let mut change = |rule, frames, odds, change: &dyn Fn(Ask) -> Ask| {
            if self.chance(agent, rule, frames, odds) {
                ask = change(ask);
            }
        };
        change(Cost, 90, 3, &|ask| ask.cost(3));
        change(Clamp, 90, 12, &|ask| ask.cost(50));
        change(PersonalCooldown, 200, 3, &|ask| ask.cooldown(self.grenade));
        change(SharedCooldown, 90, 5, &|ask| ask.cooldown(self.slam));
        change(Fallback, 90, 4, &|ask| ask.fallback().cost(2).fallback().cost(2).fallback());
        change(Priority, 40, 3, &|ask| ask.priority(self.roll(agent, Seed, 5, 2_000) as i32 - 400));
        change(HoldFor, 90, 8, &|ask| ask.lease(ms(60)));
        change(Renew, 30, 3, &|ask| ask.renew(true));
        change(MaxCost, 20, 8, &|ask| ask.max_cost(2));
        change(NotReady, 10, 10, &|ask| ask.ready(false));
        ask
    }

    fn place(&self, agent: Agent) -> Ask {
        let mut ask = Ask::new(self.ring);
        let side = Slots::from_bits_retain(0b11 << self.roll(agent, Seed, 100, 7));
        if self.chance(agent, AcceptedSlots, 100, 4) {
            ask = ask.slots(side).fallback().slots(Slots::only(0)).fallback().slots(Slots::only(1));
        }
        if self.chance(agent, PreferredSlots, 100, 3) {
            ask = ask.prefer(side);
        }
        if self.chance(agent, Near, 100, 2) { ask.near(agent.index() as u16 * 1_600) } else { ask }
    }

    /// One agent's calls for this frame. Every answer goes into `answers`.
    pub fn act(&self, arbiter: View<'_>, agent: Agent, answers: &mut impl Hasher) {
        // A distracted agent takes no offer and releases nothing.
        if self.roll(agent, Lease, 30, 7) == 0 {
            return;
        }
        if self.chance(agent, Revoke, 1, 120) {
            arbiter.revoke(agent).hash(answers);
        }
        if self.chance(agent, RevokeFor, 1, 400) {
            arbiter.revoke_for(agent, &[Lane::ATTACK, Lane::POSITION], ms(200)).hash(answers);
        }
        if self.chance(agent, Holds, 20, 4) {
            arbiter.holds(agent, Lane::ATTACK).hash(answers);
        }
        let status = arbiter.switch(agent, self.attack(agent));
        status.hash(answers);
        let close = self.roll(agent, Shove, 6, 10) == 0;
        let shoved = arbiter.shove(agent, self.players[0], if close { 1_200 } else { 5_000 });
        shoved.hash(answers);
        if let Some(ticket) = status.ticket() {
            self.swing(arbiter, ticket, answers);
        } else if shoved.is_ok() || self.chance(agent, ReleaseAll, 1, 300) {
            arbiter.release_all(agent).hash(answers);
        }
        let bark = Ask::new(self.voice);
        let bark = if self.chance(agent, GiveUp, 50, 2) { bark.give_up_after(ms(150)) } else { bark };
        for (ask, wanted) in [(self.place(agent), agent.index() % 5 % 2 == 1), (bark, agent.index().is_multiple_of(5))]
        {
            if wanted {
                let status = arbiter.request(agent, ask);
                status.hash(answers);
                if status.is_held() && self.roll(agent, Reissue, 1, 8) == 0 {
                    arbiter.release(agent, ask.pool()).hash(answers);
                }
            }
        }
    }

    fn swing(&self, arbiter: View<'_>, ticket: Ticket, answers: &mut impl Hasher) {
        let agent = ticket.agent;
        if self.chance(agent, Lock, 1, 6) {
            arbiter.lock(agent, ticket).hash(answers);
        } else if self.chance(agent, Unlock, 1, 4) {
            arbiter.unlock(agent, ticket).hash(answers);
        }
        if self.chance(agent, Refresh, 1, 8) {
            arbiter.refresh(agent, ticket).hash(answers);
        }
        if self.chance(agent, NamedGap, 1, 30) {
            arbiter.release_with_gap(agent, ticket, ms(45)).hash(answers);
        } else if self.roll(agent, Pickup, 1, 5) == 0 {
            arbiter.release(agent, ticket).hash(answers);
        }
    }

    /// The director's calls, which need the arbiter to themselves.
    pub fn direct(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        let (frame, scene) = (self.frame, *self);
        let every = |rule, frames: u32| scene.uses(rule) && frame % frames == frames - 1;
        let (odd_round, [brawl, duel]) = (|frames: u32| (frame / frames).is_multiple_of(2), self.players);
        let holder = arbiter.holders(brawl).next().map(|holder| holder.ticket.agent);
        if let Some(agent) = holder {
            if every(Removal, 27) {
                arbiter.remove_agent(agent).unwrap_or_default();
            } else if every(Sweep, 34) {
                arbiter.sweep(|alive| alive != agent);
            }
        }
        if every(Respawn, 50) {
            let vacant = |arbiter: &ArbiterIn<_>| {
                (0..AGENTS as u32).find(|&at| arbiter.agents().all(|agent| agent.index() != at))
            };
            while let Some(index) = vacant(arbiter) {
                arbiter.add_agent(Agent::new(index, frame)).unwrap();
            }
        }
        if every(Capacity, 41) {
            arbiter.set_capacity(self.level, if (frame / 41) % 4 == 1 { 2 } else { 9 }).unwrap();
        }
        if every(RevokeExcess, 41) {
            arbiter.revoke_excess(self.level).unwrap();
        }
        if every(Blocked, 29) {
            arbiter.set_blocked(self.ring, Slots::only((frame % 8) as u8)).unwrap();
        }
        if every(Bypass, 31) {
            arbiter.set_bypass(self.squad, odd_round(31)).unwrap();
        }
        if every(Shut, 47) {
            arbiter.shut(duel, ms(150)).unwrap();
        }
        if every(Reopen, 48) {
            arbiter.reopen(duel).unwrap();
        }
        if every(RevokePool, 59) {
            [brawl, self.ring].into_iter().for_each(|pool| arbiter.revoke_pool(pool).unwrap());
        }
        if every(NewRules, 61) {
            let rules = arbiter.rules(self.boss).unwrap();
            arbiter.set_rules(self.boss, rules.capacity(if odd_round(61) { 2 } else { 1 }).lease(ms(150))).unwrap();
        }
        if every(NewCooldown, 150) {
            arbiter.set_cooldown(self.slam, ms(80)).unwrap();
        }
        if every(PoolRemoval, 131) {
            arbiter.remove_pool(self.squad).unwrap();
            self.squad = arbiter.add_child(brawl, Self::squad_rules(self.grant)).unwrap();
        }
    }

    /// A tick of uneven length, now and then of none.
    pub fn tick(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        let paused = self.uses(Pause) && self.frame % 23 == 22;
        arbiter.tick(if paused {
            Duration::ZERO
        } else {
            Duration::from_micros(16_667 + u64::from(self.frame % 5) * 900)
        });
        self.frame += 1;
    }

    pub fn end_frame(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        self.direct(arbiter);
        self.tick(arbiter);
    }

    /// Every agent's calls, by index.
    pub fn act_in_order(&self, arbiter: View<'_>, answers: &mut impl Hasher) {
        arbiter.agents().for_each(|agent| self.act(arbiter, agent, answers));
    }

    /// Every query but the history, about one agent and the pool that it attacks.
    pub fn query(&self, arbiter: View<'_>, agent: Agent, answers: &mut impl Hasher) {
        let (ask, lane) = (self.attack(agent), Lane::ATTACK);
        let pool = ask.pool();
        (arbiter.is_locked(agent, pool), arbiter.status(agent, lane), arbiter.agent_stats(agent, lane)).hash(answers);
        (arbiter.explain(agent, lane), arbiter.would_grant(agent, ask), arbiter.line_length(pool)).hash(answers);
        (arbiter.availability(pool), arbiter.pool_stats(pool), arbiter.rules(pool), arbiter.parent(pool)).hash(answers);
        arbiter.holders(pool).for_each(|holder| holder.hash(answers));
        arbiter.waiters(pool).for_each(|waiter| waiter.hash(answers));
        arbiter.events().for_each(|event| event.hash(answers));
    }
}
