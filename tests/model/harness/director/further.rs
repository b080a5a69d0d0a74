//! The pools and steps that the further rules need.

use combat_tokens::{Cooldown, Pool, Slots};

use super::super::call::Call;
use super::super::script::{Asking, Die, Further, FurtherStep, RuleDice};
use super::{Checked, Director, path};

impl Director<'_> {
    /// Gives the first tree branches, and crossings between them.
    pub(super) fn branch_out(&mut self) -> Checked {
        let (style, first) = (self.style, self.pool(Die(0)));
        if ![Further::Crossings, Further::SeveralPools, Further::Groups, Further::Moves]
            .iter()
            .any(|&it| style.uses(it))
        {
            return Ok(());
        }
        for (at, &(parent, second, rules)) in self.stage.branches.iter().enumerate() {
            let parent = self.parent_near(first, parent);
            match at {
                0 | 1 => self.add_pool(Some(parent), rules)?,
                _ if style.uses(Further::Crossings) => self.cross(parent, second, rules)?,
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn further_step(&mut self, die: Die, step: FurtherStep) -> Checked {
        let (style, pool) = (self.style, self.pool_to_ask(die));
        match step {
            FurtherStep::Cross(second, rules) if style.uses(Further::Crossings) => {
                self.cross(self.parent_near(pool, die), second, rules)
            }
            FurtherStep::Move(to) if style.uses(Further::Moves) => {
                let parent = if to.is_high() { self.parent_near(pool, to) } else { self.pool(to) };
                self.call(Call::MovePool(pool, (to.0 >= 32).then_some(parent)))
            }
            FurtherStep::Merge(into) if style.uses(Further::Moves) => self.merge(self.leaf(die), self.leaf(into)),
            FurtherStep::ClearLine if style.uses(Further::Moves) => self.call(Call::ClearLine(pool)),
            FurtherStep::Gather(asking) if style.further != 0 => {
                let above = self.player.arbiter().parent(pool).ok().flatten().filter(|_| die.is_high());
                self.gather([pool, pool, above.unwrap_or(pool)], asking)
            }
            FurtherStep::Twin(asking) if style.uses(Further::Moves) => self.merge_a_twin(self.leaf(die), asking),
            FurtherStep::RemoveFallback(agent) if style.uses(Further::SeveralPools) => {
                let last = agent.of_any(&self.last_asks.iter().flatten().collect::<Vec<_>>());
                let named = last.and_then(|terms| terms.pools().last()).filter(|&named| named != self.pool(Die(0)));
                named.map_or(Ok(()), |named| self.call(Call::RemovePool(named)))
            }
            FurtherStep::Retune(die) if style.further != 0 => {
                let rules = self.player.arbiter().rules(pool).unwrap_or_default();
                self.call(Call::SetRules(pool, style.further_rules(rules, rules.grant, die)))
            }
            FurtherStep::SetCooldownLeft { agent, cooldown, left } if style.uses(Further::Timers) => {
                let named: Vec<_> = (0..left.of(&[1, 1, 6])).map(|at| self.cooldown(cooldown.mixed(at))).collect();
                let agent = self.agent(agent);
                named.into_iter().try_for_each(|name| self.call(Call::SetCooldownLeft(agent, name, style.time(left))))
            }
            FurtherStep::RemoveCooldown(cooldown, next) if style.uses(Further::Timers) => {
                let name = self.cooldown(cooldown);
                self.call(Call::RemoveCooldown(name))?;
                if cooldown.0 >= 32 {
                    // The agents forget it too.
                    self.cooldowns.retain(|&other| other != name);
                    let choices = self.last_asks.iter_mut().flatten().flat_map(|terms| &mut terms.choices);
                    choices.for_each(|choice| choice.cooldowns.retain(|&other| other != name));
                }
                if next.0 >= 48 { self.add_cooldown(next, next.mixed(0)) } else { Ok(()) }
            }
            FurtherStep::Reload(edits) => self.call(Call::Reload(edits)),
            _ => Ok(()),
        }
    }

    pub(super) fn look_at_timers(&mut self) -> Checked {
        let names = if self.style.uses(Further::Timers) { self.cooldowns.clone() } else { Vec::new() };
        for name in names {
            self.agents.clone().into_iter().try_for_each(|agent| self.call(Call::CooldownLeft(agent, name)))?;
        }
        Ok(())
    }

    fn cross(&mut self, parent: Pool, second: Die, dice: RuleDice) -> Checked {
        let arbiter = self.player.arbiter();
        let aside = self.pick(second, |pool| {
            self.is_kin(pool, parent) && !self.is_special(pool) && path(arbiter, parent).all(|above| above != pool)
        });
        let second = aside.filter(|_| second.0 >= 16).unwrap_or(self.parent_near(parent, second));
        let mut rules = self.style.rules(dice, arbiter.rules(parent).ok());
        let above: Vec<_> = [parent, second].into_iter().flat_map(|pool| path(arbiter, pool)).collect();
        if !dice.slots.is_rare()
            && above.iter().any(|&pool| arbiter.rules(pool).is_ok_and(|rules| !rules.slots.is_empty()))
        {
            rules.slots = Slots::empty();
        }
        self.call(Call::AddCrossing(parent, second, rules))
    }

    /// Everyone asks one of the pools, and a bout follows.
    fn gather(&mut self, pools: [Pool; 3], asking: Asking) -> Checked {
        for (agent, pool) in self.agents.clone().into_iter().zip(pools.into_iter().cycle()) {
            let ask = if asking.agent.is_high() { asking.ask.mixed(agent.index()) } else { asking.ask };
            self.ask_of(agent, pool, Asking { ask, ..asking }, Call::Switch)?;
        }
        self.bout(asking.pool.of(&[1, 2, 3, 8]), Die(0), asking.priority)
    }

    fn merge_a_twin(&mut self, pool: Pool, asking: Asking) -> Checked {
        let (arbiter, known) = (self.player.arbiter(), self.pools_ever.len());
        self.call(Call::AddPool(arbiter.parent(pool).ok().flatten(), arbiter.rules(pool).unwrap_or_default()))?;
        let Some(&twin) = self.pools_ever.get(known) else { return Ok(()) };
        self.gather([pool, twin, twin], asking)?;
        self.merge(twin, pool)
    }

    fn merge(&mut self, from: Pool, into: Pool) -> Checked {
        self.call(Call::MergePools(from, into))?;
        if self.player.arbiter().rules(from).is_err() {
            self.last_asks.iter_mut().flatten().for_each(|terms| terms.replace_pool(from, into));
        }
        Ok(())
    }

    /// Any pool, but often a crossing or one that grants to groups.
    pub(super) fn pool_to_ask(&self, die: Die) -> Pool {
        let special = die.mixed(0).is_high().then(|| self.pick(die, |pool| self.is_special(pool)));
        special.flatten().unwrap_or(self.pool(die))
    }

    /// The pool for a later choice in an ask of `own`.
    pub(super) fn fallback_pool(&self, own: Pool, die: Die) -> Pool {
        match die.0 {
            _ if !self.style.uses(Further::SeveralPools) => own,
            250.. => self.pool(die),
            64.. if !self.is_group(own) => {
                self.pick(die, |pool| self.is_kin(pool, own) && !self.is_group(pool)).unwrap_or(own)
            }
            _ => own,
        }
    }

    /// The pool that a holder switches to: its own, or now and then one across a crossing.
    pub(super) fn follow_up_pool(&self, held: Pool, die: Die) -> Pool {
        let arbiter = self.player.arbiter();
        let crosses = |crossing, parent| {
            let second = arbiter.second_parent(crossing).ok().flatten();
            second.is_some() && (second == Some(parent) || arbiter.parent(crossing) == Ok(Some(parent)))
        };
        self.pick(die, |pool| die.is_high() && (crosses(pool, held) || crosses(held, pool))).unwrap_or(held)
    }

    /// Mostly, a pool in the tree of `kin` that may have children.
    fn parent_near(&self, kin: Pool, die: Die) -> Pool {
        self.pick(die, |pool| self.is_kin(pool, kin) && !self.is_special(pool)).unwrap_or(self.pool(die))
    }

    /// Mostly, a pool with no children.
    fn leaf(&self, die: Die) -> Pool {
        let is_leaf =
            |pool| self.pools().into_iter().all(|other| self.player.arbiter().parent(other) != Ok(Some(pool)));
        self.pick(die, is_leaf).unwrap_or(self.pool(die))
    }

    /// A live pool that passes a test, unless the throw is rare.
    fn pick(&self, die: Die, test: impl Fn(Pool) -> bool) -> Option<Pool> {
        die.of_any(&self.pools().into_iter().filter(|&pool| !die.is_rare() && test(pool)).collect::<Vec<_>>())
    }

    fn cooldown(&self, die: Die) -> Cooldown {
        die.of_any(&self.cooldowns).filter(|_| !die.is_rare()).or(Cooldown::from_bits(1)).expect("one is not zero")
    }

    fn is_kin(&self, one: Pool, other: Pool) -> bool {
        let arbiter = self.player.arbiter();
        path(arbiter, one).any(|above| path(arbiter, other).any(|it| it == above))
    }

    fn is_group(&self, pool: Pool) -> bool {
        self.player.arbiter().rules(pool).is_ok_and(|rules| rules.together > 1)
    }

    fn is_special(&self, pool: Pool) -> bool {
        self.is_group(pool) || self.player.arbiter().second_parent(pool).is_ok_and(|second| second.is_some())
    }
}
