//! A fight as plain dice. Any bytes make a script, and it still means something with any of its steps removed.

use arbitrary::{Arbitrary, Unstructured};

/// One throw, which selects from a short list so that values collide.
#[derive(Arbitrary, Clone, Copy, Debug, Default, PartialEq)]
pub struct Die(pub u8);

impl Die {
    pub fn below(self, count: usize) -> usize {
        usize::from(self.0) % count
    }

    pub fn of<T: Copy>(self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    pub fn of_any<T: Copy>(self, values: &[T]) -> Option<T> {
        (!values.is_empty()).then(|| self.of(values))
    }

    /// Another throw that follows from this one, so that one die serves many agents or frames.
    pub fn mixed(self, salt: u32) -> Self {
        let mixed = (salt << 8 | u32::from(self.0)).wrapping_mul(0x9E37_79B9);
        Self(((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 24) as u8)
    }

    /// True once in 64 throws: time for bad input.
    pub fn is_rare(self) -> bool {
        self.0 >= 252
    }

    /// True for half of the throws, whatever they select.
    pub fn is_high(self) -> bool {
        self.0 >= 128
    }
}

#[derive(Clone, Debug)]
pub struct Script {
    pub stage: Stage,
    pub steps: Vec<Step>,
}

impl Script {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut dice = Unstructured::new(bytes);
        let stage = dice.arbitrary().expect("missing dice are zero");
        let steps = std::iter::from_fn(|| if dice.is_empty() { None } else { dice.arbitrary().ok() }).collect();
        Self { stage, steps }
    }
}

/// What is there before the first step.
#[derive(Arbitrary, Clone, Debug)]
pub struct Stage {
    /// A bit for each [`Feature`]. With all of them on at once, hardly anything would be granted.
    #[arbitrary(with = features)]
    pub features: u32,
    /// A bit for each [`Further`] rule.
    #[arbitrary(with = further)]
    pub further: u8,
    pub agents: Die,
    pub pool_count: Die,
    pub pools: [(Die, RuleDice); 4],
    /// More children, for the rules that need a tree. The last two may be crossings.
    pub branches: [(Die, Die, RuleDice); 4],
    pub cooldown_count: Die,
    pub cooldowns: [(Die, Die); 6],
    pub asks: [AskDice; 4],
}

/// The features that make a line hard to serve are on in three scripts out of four, and the rest in half.
/// But one script in four has few rules at all, since the library has short cuts for plain asks on plain pools.
fn features(dice: &mut Unstructured<'_>) -> arbitrary::Result<u32> {
    let hard = [Feature::Nesting, Feature::Costs, Feature::LookAhead, Feature::Priorities, Feature::Steal];
    let plain = [
        Feature::Lanes,
        Feature::Spot,
        Feature::Costs,
        Feature::Staggers,
        Feature::Deaths,
        Feature::Dials,
        Feature::Rebuilds,
    ];
    let (kind, [first, second, third]): (Die, [u32; 3]) = dice.arbitrary()?;
    Ok(if kind.below(4) == 0 { first & (bits(&plain) | second & third) } else { first | second & bits(&hard) })
}

/// None, a few, or half of them.
fn further(dice: &mut Unstructured<'_>) -> arbitrary::Result<u8> {
    let (kind, [first, second]): (Die, [u8; 2]) = dice.arbitrary()?;
    Ok(kind.of(&[0, first & second, first, first]))
}

pub fn bits(features: &[Feature]) -> u32 {
    features.iter().fold(0, |bits, &feature| bits | 1 << feature as u32)
}

#[derive(Clone, Copy)]
pub enum Feature {
    Nesting,
    Lanes,
    Spot,
    Slots,
    Orders,
    LookAhead,
    Leases,
    Reissue,
    Gaps,
    Refill,
    Pressure,
    Steal,
    Supports,
    Costs,
    Fallbacks,
    Cooldowns,
    Priorities,
    Limits,
    Readiness,
    Staggers,
    Deaths,
    Dials,
    Rebuilds,
    Ties,
    Pauses,
}

/// The rules of `docs/semantics-further.md`.
#[derive(Clone, Copy)]
pub enum Further {
    Crossings,
    SeveralPools,
    Groups,
    Minimum,
    Urgency,
    Shuffle,
    Timers,
    Moves,
}

impl Further {
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct RuleDice {
    pub capacity: Die,
    pub slots: Die,
    pub lane: Die,
    pub grant: Die,
    pub order: Die,
    pub look_ahead: [Die; 2],
    pub lease: Die,
    pub locked_lease: Die,
    pub pickup: Die,
    pub reissue: Die,
    pub gaps: [Die; 5],
    pub refill: Die,
    pub pressure: [Die; 3],
    pub steal: [Die; 2],
    pub shove: [Die; 2],
    pub supports: Die,
    /// One throw, from which those for the further rules follow.
    pub further: Die,
    /// Which settings a child repeats or leaves to its parent, and whether they go through the builder.
    pub manner: Die,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct AskDice {
    pub fallbacks: Die,
    pub choices: [ChoiceDice; 4],
    pub prefer: Die,
    pub near: Die,
    pub lease: Die,
    pub give_up_after: Die,
    pub max_cost: Die,
    pub urgent: Die,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct ChoiceDice {
    pub pool: Die,
    pub cost: Die,
    pub slots: Die,
    pub cooldown_count: Die,
    pub first_cooldown: Die,
}

/// Variants are equally likely, so the rarer steps are nested.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Step {
    /// One tick, or a few with no calls between them, in which pools may sleep.
    Ticks(Die, Die),
    /// A tick, after which each agent that it made an offer answers, and may be done at once.
    Frame(Die, Die),
    /// Frames of a game in which agents keep to their asks. Starvation, and what prevents it, takes many turns to show.
    Bout {
        frames: Die,
        dt: Die,
        habits: Die,
    },
    Request(Asking),
    Switch(Asking),
    /// Every agent asks, each with other terms.
    Rush(Asking),
    /// The agent repeats its last ask, perhaps with another priority or bearing.
    Again(Die, Die),
    /// Some of a pool's holders, and of those that it has made offers, switch within the pools that they asked.
    FollowUp(Asking),
    Release(Naming),
    /// One of a pool's holders releases, and may ask again at once.
    Finish {
        pool: Die,
        holder: Die,
    },
    Claim(Naming, ClaimStep),
    Direct(Die, DirectStep),
    Further(Die, FurtherStep),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Asking {
    pub agent: Die,
    pub pool: Die,
    pub ask: Die,
    pub priority: Die,
}

/// An agent, and one of its claims by pool, lane or ticket.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Naming {
    pub agent: Die,
    pub by: Die,
    pub which: Die,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum ClaimStep {
    Status,
    Lock,
    Unlock,
    Refresh,
    ReleaseWithGap(Die),
    ReleaseAll,
    Revoke,
    RevokeFor { lanes: Die, time: Die },
    Shove(Die),
    Life(LifeStep),
    Tie(Die),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum LifeStep {
    Add,
    Replace,
    Remove,
    Sweep,
    /// The arbiter hands out an agent, perhaps just after this one is removed.
    Spawn,
}

/// A step for one pool.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum DirectStep {
    Look,
    /// A tick so long that offers lapse, news goes stale or seniority is forgotten.
    Pause(Die),
    Reload([Edit; 2]),
    SetCapacity(Die),
    SetBlocked(Die),
    SetBypass(bool),
    Shut(Die),
    Reopen,
    Revoke {
        excess: bool,
    },
    SetRules(RuleDice),
    Rebuild(RebuildStep),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum RebuildStep {
    Add(RuleDice),
    /// Children, each below the last.
    Nest(Die, RuleDice),
    Remove,
    /// The pool's rules as they are read back, perhaps with another lease.
    Retune(Die),
    /// A child of another pool takes its row, and everyone asks at once.
    Replace(RuleDice, Asking),
    AddCooldown(Die, Die),
    SetCooldown(Die),
    SetSeed(u8),
}

/// A step for one pool, that needs a further rule.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum FurtherStep {
    Cross(Die, RuleDice),
    Move(Die),
    Merge(Die),
    ClearLine,
    /// A pool with the same rules is added, used, and merged with this one, so that their slots clash.
    Twin(Asking),
    /// Everyone asks the pool or its parent, and a bout follows.
    Gather(Asking),
    /// The pool of some agent's last choice is removed.
    RemoveFallback(Die),
    /// The pool's rules as they are read back, with other further ones.
    Retune(Die),
    SetCooldownLeft {
        agent: Die,
        cooldown: Die,
        left: Die,
    },
    /// A new one may take its row.
    RemoveCooldown(Die, Die),
    Reload([Edit; 2]),
}

/// A change to one word of a snapshot.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Edit {
    pub record: Die,
    pub field: Die,
    pub how: Die,
    pub amount: Die,
}
