//! One bark at a time.

use core::time::Duration;

use crate::{Lane, Order, PoolRules};

/// Rules for Half-Life's talk gate: one speaker, and nobody else for 1.5 to 2.0 s from the start of each line.
///
/// The highest priority always goes first, and an [`urgent`](crate::Ask::urgent) line cuts off one that is not. Give each ask a [`priority`](crate::Ask::priority) and a
/// [`give_up_after`](crate::Ask::give_up_after), so that no line plays late, and release when the line ends.
///
/// ```
/// # use combat_tokens::{Agent, Arbiter, Ask, kit::talk_gate};
/// # use core::time::Duration;
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let grunt = Agent::new(0, 0);
/// # arbiter.add_agent(grunt)?;
/// let gate = arbiter.add_pool(talk_gate())?;
/// let warning = Ask::new(gate).priority(1).give_up_after(Duration::from_secs(2));
/// assert!(arbiter.request(grunt, warning).is_waiting());
/// arbiter.tick(Duration::from_millis(16));
/// assert!(arbiter.request(grunt, warning).is_held());
/// # Ok::<(), combat_tokens::Error>(())
/// ```
pub fn talk_gate() -> PoolRules {
    let quiet = Duration::from_millis(1_500)..=Duration::from_millis(2_000);
    PoolRules::budget(1).lane(Lane::VOICE).order(Order::StrictPriority).gap_after_grant(quiet).interrupt(true)
}
