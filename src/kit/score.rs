//! From the game's floats to a priority.

use core::time::Duration;

use crate::{Agent, ArbiterIn, Ask, Storage};

/// Weights that turn view, range and rest into a head start in line, in milliseconds.
///
/// Each term is bounded, so a badly placed agent waits longer and still gets its turn. Any float is safe: a NaN
/// `view_dot` is off screen, and a NaN distance is as far as counts.
///
/// ```
/// use combat_tokens::kit::Scoring;
///
/// let sword = Scoring::default();
/// assert_eq!(sword.priority(0.9, 1.5, None), 7_000);
/// assert_eq!(sword.priority(0.9, 6.0, None), 2_500);
/// assert_eq!(sword.priority(-1.0, 1.5, None), 5_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scoring {
    /// An agent is in view if the dot product of the camera's forward and the way to it is above this. Default 0.5.
    pub view_above: f32,
    /// Milliseconds gained by being in view. Default 2,000.
    pub view_bonus: u32,
    /// The weapon's best range, in the game's unit of length. Default 1.5.
    pub best_range: f32,
    /// Milliseconds lost for each unit of length from the best range. Default 1,000.
    pub range_penalty: u32,
    /// The most milliseconds that range can lose. Default 30,000.
    pub max_range_penalty: u32,
    /// Milliseconds gained for each whole second since the agent's last completed attack. Default 500.
    pub rest_bonus: u32,
    /// The most milliseconds that rest can gain, and what an agent that has never attacked gets. Default 5,000.
    pub max_rest_bonus: u32,
    /// Off screen, choices that cost more are passed over. Default `u16::MAX`: none is.
    pub off_screen_cost: u16,
}

impl Default for Scoring {
    fn default() -> Self {
        Self {
            view_above: 0.5,
            view_bonus: 2_000,
            best_range: 1.5,
            range_penalty: 1_000,
            max_range_penalty: 30_000,
            rest_bonus: 500,
            max_rest_bonus: 5_000,
            off_screen_cost: u16::MAX,
        }
    }
}

impl Scoring {
    /// The priority of an agent at `distance` from its target. It saturates at the ends of `i32`.
    #[inline]
    pub fn priority(&self, view_dot: f32, distance: f32, since_last_attack: Option<Duration>) -> i32 {
        let view = if self.in_view(view_dot) { self.view_bonus } else { 0 };
        // `min` takes the number over a NaN, and the cast saturates.
        let off_range = (distance - self.best_range).abs().min(f32::MAX);
        let range = ((off_range * self.range_penalty as f32) as u32).min(self.max_range_penalty);
        // Whole seconds, so that an agent that stands still does not change its place in line every frame.
        let rest = since_last_attack.map_or(u64::MAX, |time| time.as_secs().saturating_mul(self.rest_bonus.into()));
        let total = i64::from(view) - i64::from(range) + rest.min(self.max_rest_bonus.into()) as i64;
        total.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// `ask` with the agent's [`priority`](Self::priority) in place of its own, and kept to cheap choices off screen.
    ///
    /// Give it the unscored ask each frame, since a limit on cost is never lifted.
    #[inline]
    pub fn apply(
        &self,
        arbiter: &ArbiterIn<impl Storage>,
        agent: Agent,
        ask: Ask,
        view_dot: f32,
        distance: f32,
    ) -> Ask {
        let rested = arbiter.agent_stats(agent, ask.pool().lane()).ok().and_then(|stats| stats.since_last_attack);
        let max_cost = if self.in_view(view_dot) { u16::MAX } else { self.off_screen_cost };
        ask.priority(self.priority(view_dot, distance, rested)).max_cost(max_cost)
    }

    #[inline]
    fn in_view(&self, view_dot: f32) -> bool {
        view_dot > self.view_above
    }
}
