//! Turns a script's dice into calls, with the handles that earlier calls gave out.

mod further;
mod habits;

use core::time::Duration;

use combat_tokens::{Agent, Arbiter, Cooldown, Event, Lane, Pool, PoolRules, Slots, Status, Ticket, Which};

use super::call::{Answer, Call, Terms};
use super::palette::{Palette, Style, lane};
use super::script::{
    Asking, ClaimStep, Die, DirectStep, Feature, Further, LifeStep, Naming, RebuildStep, RuleDice, Script, Stage, Step,
};

pub const AGENTS: usize = 70;
pub const POOLS: usize = 12;
pub const LANES: usize = 3;

/// The arbiter that scripts run on.
pub type Subject = Arbiter<AGENTS, POOLS, LANES>;

/// A check, as a message if it fails.
pub type Checked<T = ()> = Result<T, String>;

/// Makes a script's calls, and checks what it likes around them.
pub trait Player {
    fn arbiter(&self) -> &Subject;
    fn play(&mut self, call: &Call) -> Checked<Answer>;

    /// After the last call.
    fn finish(&mut self) -> Checked {
        Ok(())
    }
}

/// The agents that a script starts with. The odd ones' generations wrap when they are replaced.
pub fn cast(count: usize) -> Vec<Agent> {
    (0..count as u32).map(|index| Agent::new(index, (index % 2).wrapping_neg())).collect()
}

/// A pool and all above it, through either parent.
pub fn path(arbiter: &Subject, pool: Pool) -> impl Iterator<Item = Pool> {
    let from = |start| std::iter::successors(start, |&pool| arbiter.parent(pool).ok()?);
    let first: Vec<_> = from(Some(pool)).collect();
    let second: Vec<_> = from(arbiter.second_parent(pool).ok().flatten()).filter(|it| !first.contains(it)).collect();
    first.into_iter().chain(second)
}

/// Plays a script to its end, or to the first check that fails.
pub fn run(script: &Script, palette: Palette, player: &mut dyn Player) -> Checked {
    let stage = &script.stage;
    let count = if stage.agents.is_rare() { AGENTS } else { stage.agents.of(&[3, 2, 4, 5, 6, 8]) };
    let mut director = Director {
        player,
        stage,
        style: Style::new(palette, stage.features, stage.further),
        agents: cast(count),
        last_asks: vec![None; count],
        tickets: Vec::new(),
        pools_ever: vec![Pool::from_bits(0)],
        cooldowns: Vec::new(),
    };
    director.set_stage()?;
    script.steps.iter().try_for_each(|&step| director.step(step))?;
    director.look()?;
    player.finish()
}

struct Director<'a> {
    player: &'a mut dyn Player,
    stage: &'a Stage,
    style: Style,
    agents: Vec<Agent>,
    last_asks: Vec<Option<Terms>>,
    tickets: Vec<Ticket>,
    pools_ever: Vec<Pool>,
    cooldowns: Vec<Cooldown>,
}

impl Director<'_> {
    fn set_stage(&mut self) -> Checked {
        let stage = self.stage;
        let missing: Vec<_> =
            self.agents.iter().copied().filter(|&agent| !self.player.arbiter().has_agent(agent)).collect();
        // Where agents die, half of the scripts start with agents that were handed out.
        let hands_out = self.style.has(Feature::Deaths) && stage.pool_count.is_high();
        let arrive =
            |agent: Agent| if hands_out { Call::SpawnAgent(agent.index().into()) } else { Call::AddAgent(agent) };
        missing.into_iter().try_for_each(|agent| self.call(arrive(agent)))?;
        for &(parent, rules) in &stage.pools[..=stage.pool_count.below(4)] {
            self.add_pool((self.style.has(Feature::Nesting) && parent.0 >= 64).then(|| self.pool(parent)), rules)?;
        }
        self.branch_out()?;
        let cooldowns = if self.style.has(Feature::Cooldowns) { stage.cooldown_count.of(&[1, 2, 6]) } else { 0 };
        stage.cooldowns[..cooldowns].iter().try_for_each(|&(scope, time)| self.add_cooldown(scope, time))
    }

    fn step(&mut self, step: Step) -> Checked {
        match step {
            Step::Ticks(dt, count) => (0..count.of(&[1, 1, 2, 3])).try_for_each(|_| self.tick(dt)),
            Step::Frame(dt, haste) => {
                self.tick(dt)?;
                let events: Vec<_> = self.player.arbiter().events().collect();
                events.into_iter().try_for_each(|event| match event {
                    Event::Granted { agent, pool } => self.answer_offer(agent, pool, haste),
                    Event::Ended { .. } => Ok(()),
                })
            }
            Step::Bout { frames, dt, habits } => self.bout(frames.of(self.style.palette.bouts), dt, habits),
            Step::FollowUp(asking) => self.follow_up(asking),
            Step::Request(asking) => self.ask(self.agent(asking.agent), asking, Call::Request),
            Step::Switch(asking) => self.ask(self.agent(asking.agent), asking, Call::Switch),
            Step::Rush(asking) => self.agents.clone().into_iter().try_for_each(|agent| {
                let vary = |die: Die| if die.0 >= 64 { die.mixed(agent.index()) } else { die };
                let [pool, ask, priority] = [asking.pool, asking.ask, asking.priority].map(vary);
                self.ask(agent, Asking { pool, ask, priority, ..asking }, Call::Request)
            }),
            Step::Again(agent, how) => self.again_with(self.agent(agent), how),
            Step::Release(naming) => self.call(Call::Release(self.agent(naming.agent), self.which(naming))),
            Step::Finish { pool, holder } => {
                let holders: Vec<_> = self.player.arbiter().holders(self.pool(pool)).collect();
                let Some(ticket) = holder.of_any(&holders).map(|holder| holder.ticket) else { return Ok(()) };
                self.call(Call::Release(ticket.agent, ticket.into()))?;
                if holder.is_high() { self.again(ticket.agent) } else { Ok(()) }
            }
            Step::Claim(naming, step) => self.claim_step(naming, step),
            Step::Further(pool, step) => self.further_step(pool, step),
            Step::Direct(pool, step) => self.direct_step(self.pool(pool), step),
        }
    }

    fn claim_step(&mut self, naming: Naming, step: ClaimStep) -> Checked {
        let (agent, which, style) = (self.agent(naming.agent), self.which(naming), self.style);
        let call = match step {
            ClaimStep::Lock => Call::Lock(agent, which),
            ClaimStep::Unlock => Call::Unlock(agent, which),
            ClaimStep::Refresh => Call::Refresh(agent, which),
            ClaimStep::ReleaseWithGap(gap) => Call::ReleaseWithGap(agent, which, style.time(gap)),
            ClaimStep::ReleaseAll => Call::ReleaseAll(agent),
            ClaimStep::Revoke if style.has(Feature::Staggers) => Call::Revoke(agent),
            ClaimStep::RevokeFor { lanes, time } if style.has(Feature::Staggers) => {
                let all = [lane(lanes), lane(naming.by), lane(naming.which)];
                Call::RevokeFor(agent, all[..usize::from(lanes.0 / 64)].to_vec(), style.time(time))
            }
            ClaimStep::Shove(distance) => {
                Call::Shove(agent, self.pool(naming.which), distance.of(&[0, 999, 500, 1_000, u32::MAX]))
            }
            ClaimStep::Tie(die) if style.has(Feature::Ties) && naming.by.is_high() => {
                Call::SetOwner(self.pool(die), (die.0 >= 32).then_some(agent))
            }
            ClaimStep::Tie(die) if style.has(Feature::Ties) => Call::Tie(agent, die.is_high().then(|| self.pool(die))),
            ClaimStep::Life(step) if style.has(Feature::Deaths) => self.life_call(agent, step, naming.which)?,
            _ => {
                self.call(Call::Holds(agent, which))?;
                Call::Status(agent, which)
            }
        };
        self.call(call)
    }

    fn life_call(&mut self, agent: Agent, step: LifeStep, other: Die) -> Checked<Call> {
        let key = self.player.arbiter().key_of(agent);
        Ok(match step {
            LifeStep::Spawn => {
                if other.0 >= 64 {
                    self.call(Call::RemoveAgent(agent))?;
                }
                self.call(Call::SpawnAgent(other.of(&[0, 1, u64::MAX])))?;
                if other.below(4) == 0 { Call::AddAgent(agent) } else { Call::SetKey(self.agent(other), 1) }
            }
            LifeStep::Sweep if other.is_high() && key.is_some() => Call::SweepKeys(key.unwrap_or_default()),
            LifeStep::Remove => Call::RemoveAgent(agent),
            LifeStep::Sweep => Call::Sweep(vec![agent, self.agent(other)]),
            LifeStep::Add => {
                let missing = self.agents.iter().copied().find(|&agent| !self.player.arbiter().has_agent(agent));
                Call::AddAgent(missing.unwrap_or(agent))
            }
            LifeStep::Replace => {
                let heir = Agent::new(agent.index(), agent.generation().wrapping_add(1));
                if let Some(known) = self.agents.get_mut(agent.index() as usize).filter(|_| key.is_none()) {
                    *known = heir;
                }
                Call::AddAgent(heir)
            }
        })
    }

    fn direct_step(&mut self, pool: Pool, step: DirectStep) -> Checked {
        let (style, palette) = (self.style, self.style.palette);
        let call = match step {
            DirectStep::Look => return self.look(),
            DirectStep::Pause(die) if style.has(Feature::Pauses) => {
                Call::Tick(Duration::from_millis(die.of(&[500, 250, 1_000, 490, 260, 10_000, 990])))
            }
            DirectStep::Rebuild(step) if style.has(Feature::Rebuilds) => return self.rebuild_step(pool, step),
            DirectStep::SetRules(dice) if style.has(Feature::Rebuilds) => {
                Call::SetRules(pool, self.new_rules(pool, dice))
            }
            DirectStep::Reload(edits) => Call::Reload(edits),
            DirectStep::SetRules(_) | DirectStep::Rebuild(_) | DirectStep::Pause(_) => Call::LookAtPool(pool),
            _ if !style.has(Feature::Dials) => Call::LookAtPool(pool),
            DirectStep::SetCapacity(capacity) => Call::SetCapacity(pool, capacity.of(palette.capacities)),
            DirectStep::SetBlocked(die) => {
                Call::SetBlocked(pool, Slots::from_bits_retain(if die.is_high() { die.of(palette.slots) } else { 0 }))
            }
            DirectStep::SetBypass(bypassed) => Call::SetBypass(pool, bypassed),
            DirectStep::Shut(time) => Call::Shut(pool, style.time(time)),
            DirectStep::Reopen => Call::Reopen(pool),
            DirectStep::Revoke { excess: true } => Call::RevokeExcess(pool),
            DirectStep::Revoke { excess: false } => Call::RevokePool(pool),
        };
        self.call(call)
    }

    fn new_rules(&self, pool: Pool, dice: RuleDice) -> PoolRules {
        let arbiter = self.player.arbiter();
        let parent = arbiter.parent(pool).ok().flatten().and_then(|parent| arbiter.rules(parent).ok());
        let lane = if dice.lane.0 >= 240 { lane(dice.lane) } else { pool.lane() };
        let rules = self.style.rules(dice, parent);
        if parent.is_some() && lane == pool.lane() && !dice.order.is_rare() { rules } else { rules.lane(lane) }
    }

    fn rebuild_step(&mut self, pool: Pool, step: RebuildStep) -> Checked {
        match step {
            RebuildStep::Add(rules) => {
                (0..rules.manner.of(&[1, 1, 1, 1, 6])).try_for_each(|_| self.add_pool(None, rules))
            }
            RebuildStep::Nest(depth, rules) => {
                self.add_pool(Some(pool), rules)?;
                let rules = RuleDice { slots: Die(0), ..rules };
                (1..depth.of(&[1, 1, 2, 8])).try_for_each(|_| self.add_pool(self.pools_ever.last().copied(), rules))
            }
            RebuildStep::Remove => self.call(Call::RemovePool(pool)),
            RebuildStep::Retune(die) => {
                let rules = self.player.arbiter().rules(pool).unwrap_or_default();
                self.call(Call::SetRules(pool, if die.is_high() { rules.lease(self.style.time(die)) } else { rules }))
            }
            RebuildStep::Replace(rules, asking) => {
                self.call(Call::RemovePool(pool))?;
                self.add_pool(Some(self.pool(asking.agent)), rules)?;
                self.step(Step::Rush(asking))
            }
            RebuildStep::AddCooldown(scope, time) => self.add_cooldown(scope, time),
            RebuildStep::SetCooldown(die) => {
                let cooldown = die.of_any(&self.cooldowns).or(Cooldown::from_bits(1)).expect("one is not zero");
                self.call(Call::SetCooldown(cooldown, self.style.delay(die)))
            }
            RebuildStep::SetSeed(seed) => self.call(Call::SetSeed(seed.into())),
        }
    }

    fn call(&mut self, call: Call) -> Checked {
        match self.player.play(&call)? {
            Answer::Status(Status::Held(ticket)) if !self.tickets.contains(&ticket) => self.tickets.push(ticket),
            Answer::NewAgent(Ok(agent)) => self.enlist(agent),
            Answer::NewPool(Ok(pool)) => self.pools_ever.push(pool),
            Answer::NewCooldown(Ok(cooldown)) if !self.cooldowns.contains(&cooldown) => self.cooldowns.push(cooldown),
            _ => {}
        }
        Ok(())
    }

    /// Puts an agent that was handed out in the cast, which is kept by index.
    fn enlist(&mut self, agent: Agent) {
        let count = self.agents.len().max(agent.index() as usize + 1);
        self.agents.resize(count, agent);
        self.last_asks.resize(count, None);
        self.agents[agent.index() as usize] = agent;
    }

    fn tick(&mut self, dt: Die) -> Checked {
        self.call(Call::Tick(dt.of(self.style.palette.frames)))?;
        if dt.is_high() { self.look() } else { Ok(()) }
    }

    fn look(&mut self) -> Checked {
        self.agents.clone().into_iter().try_for_each(|agent| self.call(Call::KeyOf(agent)))?;
        for lane in (0..LANES as u8).map(Lane) {
            self.agents.clone().into_iter().try_for_each(|agent| self.call(Call::LookAtAgent(agent, lane)))?;
        }
        self.look_at_timers()?;
        self.pools().into_iter().try_for_each(|pool| self.call(Call::LookAtPool(pool)))
    }

    fn ask(&mut self, agent: Agent, asking: Asking, call: fn(Agent, Terms) -> Call) -> Checked {
        self.ask_of(agent, self.pool_to_ask(asking.pool), asking, call)
    }

    fn ask_of(&mut self, agent: Agent, pool: Pool, asking: Asking, call: fn(Agent, Terms) -> Call) -> Checked {
        let dice = asking.ask.of(&self.stage.asks);
        let mut terms = self.style.terms(pool, dice, asking.priority, &self.cooldowns);
        for (choice, dice) in terms.choices.iter_mut().zip(dice.choices).skip(1) {
            choice.pool = self.fallback_pool(pool, dice.pool);
        }
        let arbiter = self.player.arbiter();
        // Most asks should be valid.
        for choice in terms.choices.iter_mut().filter(|_| !asking.ask.is_rare()) {
            let mut rules = path(arbiter, choice.pool).filter_map(|pool| arbiter.rules(pool).ok());
            if rules.all(|rules| rules.slots.bits() & choice.slots == 0) {
                choice.slots = u32::MAX;
            }
        }
        if let Some(last) = self.last_asks.get_mut(agent.index() as usize) {
            *last = Some(terms.clone());
        }
        if asking.priority.below(3) == 0 {
            self.call(Call::WouldGrant(agent, terms.clone()))?;
        }
        self.call(call(agent, terms))
    }

    fn again(&mut self, agent: Agent) -> Checked {
        let last = self.last_asks.get(agent.index() as usize).cloned().flatten();
        last.map_or(Ok(()), |terms| self.call(Call::Request(agent, terms)))
    }

    fn again_with(&mut self, agent: Agent, how: Die) -> Checked {
        let Some(Some(terms)) = self.last_asks.get_mut(agent.index() as usize) else { return Ok(()) };
        if how.is_high() {
            let other = self.style.terms(terms.pool(), how.of(&self.stage.asks), how.mixed(0), &self.cooldowns);
            (terms.priority, terms.near, terms.renew) = (other.priority, other.near, other.renew);
        }
        let call = how.of(&[Call::Request, Call::Switch, Call::Poll])(agent, terms.clone());
        self.call(call)
    }

    fn add_pool(&mut self, parent: Option<Pool>, dice: RuleDice) -> Checked {
        let parent = parent.filter(|_| self.pools_ever.len() > 1);
        let kin = parent.and_then(|parent| self.player.arbiter().rules(parent).ok());
        self.call(Call::AddPool(parent, self.style.rules(dice, kin)))
    }

    fn add_cooldown(&mut self, scope: Die, time: Die) -> Checked {
        let from_end = self.style.uses(Further::Timers) && scope.0 >= 96;
        let add = if from_end { Call::AddCooldownFromEnd } else { Call::AddCooldown };
        self.call(add(scope.of(self.style.palette.scopes), self.style.delay(time)))
    }

    fn pools(&self) -> Vec<Pool> {
        self.player.arbiter().pools().collect()
    }

    /// A live pool, or now and then any that there ever was.
    fn pool(&self, die: Die) -> Pool {
        die.of_any(&self.pools()).filter(|_| !die.is_rare()).unwrap_or(die.of(&self.pools_ever))
    }

    /// One of the cast, or now and then a stale or impossible agent.
    fn agent(&self, die: Die) -> Agent {
        let agent = die.of(&self.agents);
        match die.0 {
            255 => Agent::new(u32::MAX, 0),
            _ if die.is_rare() => Agent::new(agent.index(), agent.generation().wrapping_sub(1)),
            _ => agent,
        }
    }

    fn which(&self, Naming { agent, by, which }: Naming) -> Which {
        let index = self.agent(agent).index();
        let own = self.tickets.iter().rev().filter(|ticket| ticket.agent.index() == index || which.is_rare());
        match (by.below(3), own.copied().nth(which.of(&[0, 0, 1]))) {
            (0, Some(ticket)) => ticket.into(),
            (1, _) => self.pool(which).into(),
            _ => if which.is_high() { lane(which) } else { Lane::ATTACK }.into(),
        }
    }
}
