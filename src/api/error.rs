//! Bad input.

/// What was wrong with a call's input. The call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The agent's index is not below the arbiter's number of agents.
    #[error("the agent's index is beyond the arbiter's number of agents")]
    IndexOutOfRange,
    /// The agent was never added, or was removed or replaced.
    #[error("the agent was never added, or was removed or replaced")]
    UnknownAgent,
    /// There is no such pool, or it was removed.
    #[error("there is no such pool, or it was removed")]
    UnknownPool,
    /// There is no such cooldown.
    #[error("there is no such cooldown")]
    UnknownCooldown,
    /// The lane is not below the arbiter's number of lanes.
    #[error("the lane is beyond the arbiter's number of lanes")]
    UnknownLane,
    /// A choice costs nothing.
    #[error("a cost must be at least 1")]
    ZeroCost,
    /// A choice accepts none of the pool's slots.
    #[error("the ask accepts none of the pool's slots")]
    NoSuchSlot,
    /// An ask has more than three fallbacks.
    #[error("an ask has at most three fallbacks")]
    TooManyFallbacks,
    /// A choice names more than three cooldowns, or an agent would have more than four running.
    #[error("a choice names at most three cooldowns, and an agent runs at most four")]
    TooManyCooldowns,
    /// The arbiter has no room for another pool or cooldown.
    #[error("the pool table is full")]
    PoolTableFull,
    /// Pools would nest more than eight deep.
    #[error("pools nest at most eight deep")]
    TooDeep,
    /// A child sets a `lane`, `grant` or `order` that is not its parent's.
    #[error("a child pool's lane, grant and order must be its parent's")]
    DiffersFromParent,
    /// Two pools on one path would have slots. A ticket holds one slot.
    #[error("only one pool on a path may have slots")]
    SlotsTwice,
    /// `order`, `look_ahead`, `pickup`, `steal`, `together` or `interrupt` is set on a pool with no line.
    #[error("order, look_ahead, pickup, steal, together and interrupt need a pool with a line")]
    NeedsLine,
    /// A delay's `min` is above its `max`.
    #[error("a delay's min is above its max")]
    ReversedRange,
    /// A pressure meter's `low` is not below its `high`, or its `decay` is zero or over an hour.
    #[error("pressure needs low below high, and a decay above zero and at most an hour")]
    BadPressure,
    /// `refill` is set on a pool of slots that has no budget to withhold.
    #[error("refill withholds units, so it needs a capacity")]
    NeedsBudget,
    /// A pool `supports` its own lane.
    #[error("a pool cannot support its own lane")]
    SupportsItself,
    /// New rules, a move or a merge would put a pool's claims in another lane.
    #[error("a live pool cannot change lanes")]
    LaneChanged,
    /// A bypassed pool would have children.
    #[error("a bypassed pool cannot have children")]
    BypassedParent,
    /// Sizes are outside 1 to 16,777,216 agents, 1 to 65,535 pools and 1 to 8 lanes, or two arbiters' sizes differ.
    #[error("sizes must match, within 1 to 16,777,216 agents, 1 to 65,535 pools and 1 to 8 lanes")]
    BadSizes,
    /// The memory is shorter than the layout needs.
    #[error("the memory is shorter than the layout needs")]
    MemoryTooShort,
    /// The memory is not aligned as the layout needs.
    #[error("the memory is not aligned as the layout needs")]
    MemoryMisaligned,
    /// No index is free. A removed agent keeps its index while an event names it: two ticks at most.
    #[error("the arbiter has no index left for another agent")]
    AgentTableFull,
    /// The index is that of an agent from `spawn_agent`, which is live or is named by an event.
    #[error("the index belongs to an agent that the arbiter handed out")]
    IndexTaken,
    /// An ask's choices, or a crossing's two parents, would be in different trees of pools.
    #[error("the pools must be in one tree")]
    OtherTree,
    /// A crossing or a pool with `together` would get a child, or a pool with children would be merged.
    #[error("a crossing, a pool that grants to groups or a pool that merges can have none below it")]
    NotALeaf,
    /// `together` is zero, or is above 8, the capacity or the number of slots. Or such a pool is one of several in an ask.
    #[error("together must be 1 to 8, within the capacity and slots, in an ask of that pool alone")]
    BadGroup,
    /// A pool would move below itself.
    #[error("a pool cannot move below itself")]
    OwnAncestor,
    /// A pool would have more than 65,535 units out.
    #[error("a pool can have at most 65,535 units out")]
    TooManyUnits,
}
