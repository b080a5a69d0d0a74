//! From the game's floats to priorities and bearings, and the talk gate's rules.

use combat_tokens::kit::{Bearing, KitError, Scoring, talk_gate};

use crate::arbiter::{ct_arbiter, shared};
use crate::ask::{ct_ask, ct_status};
use crate::claims::give_status;
use crate::code::ct_code;
use crate::pointer::{check_stamp, give, input, stamp};
use crate::rules::ct_rules;
use crate::time::optional;

/// Rules for a talk gate: one speaker, the most urgent first, and 1.5 to 2 s from each line to the next. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_talk_gate() -> ct_rules {
    talk_gate().into()
}

/// Weights that turn view, range and rest into a priority, in milliseconds. Start from `ct_default_scoring`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_scoring {
    /// Leave it as it is.
    pub stamp: u32,
    /// An agent is in view if the dot product of the camera's forward and the way to it is above this. Default 0.5.
    pub view_above: f32,
    /// Gained by being in view. Default 2,000.
    pub view_bonus: u32,
    /// The weapon's best range, in the game's unit of length. Default 1.5.
    pub best_range: f32,
    /// Lost for each unit of length from the best range. Default 1,000.
    pub range_penalty: u32,
    /// The most that range can lose. Default 30,000.
    pub max_range_penalty: u32,
    /// Gained for each whole second since the agent's last completed attack. Default 500.
    pub rest_bonus: u32,
    /// The most that rest can gain, and what an agent that has never attacked gets. Default 5,000.
    pub max_rest_bonus: u32,
    /// Off screen, `ct_request_scored` passes over choices that cost more. Default `UINT16_MAX`.
    pub off_screen_cost: u16,
}

/// A struct with the listed fields of `$from`, after any others.
macro_rules! same_weights {
    ($from:ident as $to:ident { $($others:tt)* }) => {
        $to {
            $($others)*
            view_above: $from.view_above,
            view_bonus: $from.view_bonus,
            best_range: $from.best_range,
            range_penalty: $from.range_penalty,
            max_range_penalty: $from.max_range_penalty,
            rest_bonus: $from.rest_bonus,
            max_rest_bonus: $from.max_rest_bonus,
            off_screen_cost: $from.off_screen_cost,
        }
    };
}

impl TryFrom<&ct_scoring> for Scoring {
    type Error = ct_code;

    fn try_from(scoring: &ct_scoring) -> Result<Self, ct_code> {
        check_stamp::<ct_scoring>(scoring.stamp)?;
        Ok(same_weights!(scoring as Self {}))
    }
}

impl From<Scoring> for ct_scoring {
    fn from(scoring: Scoring) -> Self {
        same_weights!(scoring as Self { stamp: stamp::<Self>(), })
    }
}

/// The default weights, which suit a sword in a game measured in metres. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_scoring() -> ct_scoring {
    Scoring::default().into()
}

/// The priority of an agent at `distance` from its target. `since_last_attack` is as in `ct_agent_stats`.
///
/// A NaN `view_dot` is off screen, and a NaN distance is as far as counts. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_score(
    scoring: *const ct_scoring,
    view_dot: f32,
    distance: f32,
    since_last_attack: f64,
    priority: *mut i32,
) -> ct_code {
    give(priority, || {
        Ok(Scoring::try_from(input(scoring)?)?.priority(view_dot, distance, optional(since_last_attack)?))
    })
}

/// A `ct_request` with the agent's score as its priority, and kept to cheap choices off screen. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request_scored(
    arbiter: *const ct_arbiter,
    ask: *const ct_ask,
    scoring: *const ct_scoring,
    view_dot: f32,
    distance: f32,
    status: *mut ct_status,
) -> ct_code {
    give_status(status, || {
        let (arbiter, ask, scoring) = (shared(arbiter)?, input(ask)?, Scoring::try_from(input(scoring)?)?);
        let agent = ask.agent.into();
        Ok(arbiter.request(agent, scoring.apply(arbiter, agent, ask.whole()?, view_dot, distance)))
    })
}

/// A direction on the ground, in 65,536ths of a turn from the x axis towards the y axis.
pub type ct_bearing = u16;

/// The bearing of an angle. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_bearing_from_radians(angle: f32, bearing: *mut ct_bearing) -> ct_code {
    give(bearing, || Ok(Bearing::from_radians(angle).ok_or(KitError::NotFinite)?.0))
}

/// The bearing of an offset from the target, the same on every platform. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_bearing_from_offset(x: f32, y: f32, bearing: *mut ct_bearing) -> ct_code {
    give(bearing, || Ok(Bearing::from_offset(x, y).ok_or(KitError::NotFinite)?.0))
}

/// A bearing as an angle and as a unit offset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_direction {
    /// From 0 up to a whole turn.
    pub radians: f32,
    /// Its cosine.
    pub x: f32,
    /// Its sine.
    pub y: f32,
}

/// Where a bearing points, the same on every platform. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_direction_of(bearing: ct_bearing) -> ct_direction {
    let [x, y] = Bearing(bearing).offset();
    ct_direction { radians: Bearing(bearing).radians(), x, y }
}
