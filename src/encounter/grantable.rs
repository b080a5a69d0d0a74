//! Finds the attacks and fallbacks that could never be granted.

use super::attack::Choice;
use super::design::Item;
use super::error::{Problem, Result};
use super::tuning::Tuning;
use crate::rules_file::Key;
use crate::{Grant, PoolRules, Slots};

impl Tuning<'_> {
    pub fn check_attack(self, attack: Item) -> Result<()> {
        let (pool, choices) = (self.asked(attack)?, self.choices(attack)?);
        let _ = (self.ask(attack, &choices, &[])?, self.scoring_of(attack)?);
        let allowed = choices.iter().filter(|choice| choice.is_ready && choice.cost <= self.max_cost(attack));
        for (at, choice) in allowed.clone().enumerate() {
            self.check_room(choice, allowed.clone().nth(at + 1).is_some())?;
            for earlier in allowed.clone().take(at) {
                if self.always_wins(earlier, choice)? {
                    let (first, fallback) = (self.text(earlier.attack), self.text(choice.attack));
                    let text = format_args!(
                        "`{fallback}` is never reached, as `{first}` fits whenever it does; give `{first}` a cooldown, \
                         a higher cost or other slots"
                    );
                    return Err(self.fault(earlier.attack, Key::Fallback, Problem::NeverGranted, text));
                }
            }
        }
        let waits_for_tick = self.resolved(pool)?.grant == Grant::AtTick || self.together(pool) > 1;
        if choices.first().is_some_and(|own| own.is_ready && own.cost > self.max_cost(attack)) {
            let text = "the attack costs more than this, so it is never granted; to turn it off, set `ready = false`";
            Err(self.fault(attack, Key::MaxCost, Problem::NeverGranted, text))
        } else if self.number(attack, Key::GiveUpAfter) == Some(0) && waits_for_tick {
            let text = "with no time to wait for the tick, the attack is never granted";
            Err(self.fault(attack, Key::GiveUpAfter, Problem::NeverGranted, text))
        } else {
            Ok(())
        }
    }

    /// Whether a choice fits while only its partners attack. With no fallback, its cost is clamped to fit.
    fn check_room(self, choice: &Choice, has_fallback: bool) -> Result<()> {
        let never = |key, why: core::fmt::Arguments<'_>| {
            let text = format_args!("{why}, so the attack is never granted; to turn it off, set `ready = false`");
            Err(self.fault(choice.attack, key, Problem::NeverGranted, text))
        };
        let (asked, group) = (choice.pool, self.together(choice.pool));
        if asked.kind == Key::Rings && self.own_rules(asked.grid())?.capacity == 0 {
            return never(Key::Pool, format_args!("the grid of `{}` has a capacity of 0", self.text(asked)));
        }
        let among = core::fmt::from_fn(|f| if group > 1 { write!(f, " for {group} together") } else { Ok(()) });
        for pool in self.reach(asked)? {
            let (PoolRules { capacity, slots, .. }, name) = (self.own_rules(pool)?, self.text(pool));
            if capacity < group {
                return never(Key::Pool, format_args!("`{name}` has a capacity of {capacity}{among}"));
            } else if has_fallback && choice.cost > capacity / group {
                let cost = choice.cost;
                return never(
                    Key::Cost,
                    format_args!("it costs {cost} and `{name}` has a capacity of {capacity}{among}"),
                );
            } else if slots.is_empty() {
                continue;
            } else if !slots.intersects(choice.slots) {
                return never(Key::Accepts, format_args!("`{name}` has none of these slots"));
            } else if group > 1 && (slots & self.slots_asked_of(asked)?).bits().count_ones() < group.into() {
                return never(Key::Accepts, format_args!("the ready attacks accept too few slots of `{name}`{among}"));
            }
        }
        Ok(())
    }

    /// Those that a pool's ready attacks accept between them.
    fn slots_asked_of(self, pool: Item) -> Result<Slots> {
        self.design.all(Key::Attacks).try_fold(Slots::empty(), |slots, attack| {
            let choice = self.choice(attack)?;
            Ok(if choice.pool == pool && choice.is_ready { slots | choice.slots } else { slots })
        })
    }

    /// Whether `earlier` needs nothing that `later` does not.
    fn always_wins(self, earlier: &Choice, later: &Choice) -> Result<bool> {
        let supply = self.slot_owner(earlier.pool)?.map(|owner| self.supply(owner)).unwrap_or_default();
        let needed = self.reach(later.pool)?;
        let clamp = |cost: u16, &pool| self.own_rules(pool).map(|rules| cost.min(rules.capacity));
        Ok(self.reach(earlier.pool)?.iter().all(|pool| needed.contains(pool))
            && earlier.cost <= needed.iter().try_fold(later.cost, clamp)?
            && earlier.slots.contains(later.slots & supply)
            && earlier.cooldowns.iter().all(|cooldown| later.cooldowns.contains(cooldown)))
    }
}
