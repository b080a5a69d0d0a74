//! From an attack's settings to an [`Ask`]. Each attack is one choice, and its fallbacks are other attacks.

use heapless::Vec;

use super::design::{Item, unknown};
use super::error::{Problem, Result};
use super::tree::owner_of_both;
use super::tuning::{ASKED, Tuning};
use crate::api::terms::{CHOICES, COOLDOWNS};
use crate::kit::{Bearing, Scoring};
use crate::rules_file::{Key, Value, same};
use crate::{Ask, Cooldown, Error, Pool, Slots, Span};

/// A choice that is not ready costs this, which is above every ask's `max_cost`. So the others keep their numbers.
const PASSED_OVER: u16 = u16::MAX;

pub(super) struct Choice {
    pub attack: Item,
    pub pool: Item,
    pub is_ready: bool,
    pub cost: u16,
    pub slots: Slots,
    pub cooldowns: Vec<Item, COOLDOWNS>,
}

impl Tuning<'_> {
    /// The pool, ring or squad that an attack asks.
    pub fn asked(self, attack: Item) -> Result<Item> {
        let missing = || Err(self.fault(attack, attack.kind, Problem::BadSetting, "an attack needs a `pool`"));
        self.named(attack, Key::Pool, ASKED).next().unwrap_or_else(missing)
    }

    /// Of the pools that its tickets draw on, the one that has slots.
    pub fn slot_owner(self, pool: Item) -> Result<Option<Item>> {
        Ok(self.reach(pool)?.into_iter().find(|&pool| !self.supply(pool).is_empty()))
    }

    /// All the slots of this name on a pool's path, at any difficulty.
    pub fn slots_called(self, pool: Item, text: &str) -> Result<Slots> {
        let (design, owner) = (self.design, self.slot_owner(pool)?.unwrap_or(pool));
        match design.slot_names(owner).find(|&name| same(design.text(name), text)) {
            Some(name) => Ok(design.slots_named(owner, name).collect()),
            None => Err(unknown("slot", text, design.slot_names(owner).map(|name| design.text(name)))),
        }
    }

    /// The slots that a key of an attack lists, if it is given.
    fn selection(self, attack: Item, key: Key) -> Result<Option<Slots>> {
        let (pool, mut listed) = (self.asked(attack)?, None);
        let owner = self.slot_owner(pool)?;
        for value in self.values(attack, key) {
            let Some(owner) = owner else {
                let text = format_args!("`{}` has no slots, and nor has any pool above it", self.text(pool));
                return Err(self.fault(attack, key, Problem::NeverGranted, text));
            };
            let exists =
                |slot| self.design.difficulty_names().any(|name| self.design.at(name).supply(owner).contains(slot));
            *listed.get_or_insert(Slots::empty()) |= match value {
                Value::Name(name) => {
                    self.slots_called(pool, self.design.text(name)).map_err(|error| self.blame(attack, key, error))?
                }
                Value::Number(_) if self.design.slot_names(owner).next().is_some() => {
                    let text = format_args!("the slots of `{}` have names, so give names", self.text(owner));
                    return Err(self.fault(attack, key, Problem::UnknownName, text));
                }
                Value::Number(bit) if exists(Slots::from_bits_retain(bit as u32)) => {
                    Slots::from_bits_retain(bit as u32)
                }
                Value::Number(bit) => {
                    let text =
                        format_args!("`{}` has no slot {}; they count from 0", self.text(owner), bit.trailing_zeros());
                    return Err(self.fault(attack, key, Problem::UnknownName, text));
                }
                _ => Slots::empty(),
            };
        }
        Ok(listed)
    }

    pub fn choice(self, attack: Item) -> Result<Choice> {
        let mut cooldowns = Vec::new();
        for cooldown in self.named(attack, Key::Cooldown, &[Key::Cooldowns]) {
            cooldowns.push(cooldown?).map_err(|_| self.blame(attack, Key::Cooldown, Error::TooManyCooldowns))?;
        }
        Ok(Choice {
            attack,
            pool: self.asked(attack)?,
            is_ready: self.number(attack, Key::Ready) != Some(0),
            cost: self.number(attack, Key::Cost).map_or(1, |cost| (cost as u16).clamp(1, PASSED_OVER - 1)),
            slots: self.selection(attack, Key::Accepts)?.unwrap_or(Slots::all()),
            cooldowns,
        })
    }

    /// The attack, its fallback, that one's fallback, and so on.
    pub fn choices(self, attack: Item) -> Result<Vec<Choice, CHOICES>> {
        let (mut choices, mut next) = (Vec::<Choice, CHOICES>::new(), Some(attack));
        while let Some(item) = next {
            let last = choices.last().map_or(attack, |choice| choice.attack);
            let refuse = |why| {
                let text = format_args!("`{}` {why}", self.text(item));
                Err(self.fault(last, Key::Fallback, Problem::BadSetting, text))
            };
            if choices.iter().any(|choice| choice.attack == item) {
                refuse("falls back on itself")?;
            }
            for earlier in &choices {
                self.why_apart(earlier.pool, self.asked(item)?)?.map_or(Ok(()), refuse)?;
            }
            choices.push(self.choice(item)?).map_err(|_| self.blame(attack, Key::Fallback, Error::TooManyFallbacks))?;
            next = self.named(item, Key::Fallback, &[Key::Attacks]).next().transpose()?;
        }
        Ok(choices)
    }

    /// What keeps a fallback's pool from being in one ask with an earlier choice's.
    fn why_apart(self, earlier: Item, pool: Item) -> Result<Option<&'static str>> {
        Ok(Some(if earlier == pool {
            return Ok(None);
        } else if earlier.kind != Key::Pools || pool.kind != Key::Pools {
            "asks another pool, and no fallback leads into or out of a ring or a squad"
        } else if !self.in_one_tree(earlier, pool)? {
            "asks a pool in another tree; put both pools below one `parent`"
        } else if owner_of_both(self.per(earlier)?, self.per(pool)?).is_none() {
            "asks a pool with another `per`, and an attack is asked of a target or of a squad, not both"
        } else if self.ever_grants_to_groups(earlier) || self.ever_grants_to_groups(pool) {
            "asks another pool, and no fallback leads into or out of one that grants to several `together`"
        } else {
            return Ok(None);
        }))
    }

    pub fn max_cost(self, attack: Item) -> u16 {
        self.number(attack, Key::MaxCost).map_or(u16::MAX, |cost| cost as u16)
    }

    /// An ask for these choices that names no pool, on the attack's terms. `cooldowns` has the design's, in order.
    pub fn ask(self, attack: Item, choices: &[Choice], cooldowns: &[Cooldown]) -> Result<Ask> {
        let mut ask = Ask::new(Pool::from_bits(0)).max_cost(self.max_cost(attack));
        for (at, choice) in choices.iter().enumerate() {
            ask = if at == 0 { ask } else { ask.fallback() };
            ask = if choice.is_ready {
                let named = choice.cooldowns.iter().filter_map(|&item| cooldowns.get(self.design.index_of(item)));
                named.copied().fold(ask.cost(choice.cost).slots(choice.slots), Ask::cooldown)
            } else {
                ask.cost(PASSED_OVER).max_cost(PASSED_OVER - 1)
            };
        }
        let number = |key| self.number(attack, key);
        let bearing = self.real(attack, Key::Near).and_then(|degrees| Bearing::from_radians(degrees.to_radians()));
        ask = bearing.map_or(ask, |bearing| ask.near(bearing.0));
        ask = self.selection(attack, Key::Prefer)?.map_or(ask, |slots| ask.prefer(slots));
        ask = number(Key::Priority).map_or(ask, |bits| ask.priority(bits as i32));
        ask = number(Key::OwnLease).map_or(ask, |time| ask.lease(Span(time).into()));
        ask = number(Key::GiveUpAfter).map_or(ask, |time| ask.give_up_after(Span(time).into()));
        Ok(ask.renew(self.is_on(attack, Key::Renew)).urgent(self.is_on(attack, Key::Urgent)))
    }

    pub fn scoring_of(self, attack: Item) -> Result<Option<Scoring>> {
        Ok(self.named(attack, Key::Scoring, &[Key::Scorings]).next().transpose()?.map(|item| self.scoring(item)))
    }
}
