//! Directions around a target. `core` has no trigonometry, and plain arithmetic is the same on every platform.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

const TURN: f32 = 65_536.0;
const QUARTER_TURN: u16 = 0x4000;

/// A direction on the ground, in 65,536ths of a turn from the x axis towards the y axis. [`Ask::near`] takes the number.
///
/// [`Ask::near`]: crate::Ask::near
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bearing(pub u16);

impl Bearing {
    /// Any finite angle, wrapped to one turn.
    #[inline]
    pub fn from_radians(angle: f32) -> Option<Self> {
        let steps = angle * (TURN / TAU);
        angle.is_finite().then(|| Self((steps + 0.5_f32.copysign(steps)) as i64 as u16))
    }

    /// The direction of a finite offset from the target, to within one step. No offset at all is bearing 0.
    #[inline]
    pub fn from_offset(x: f32, y: f32) -> Option<Self> {
        if !(x.is_finite() && y.is_finite()) {
            return None;
        }
        let (across, up) = (x.abs(), y.abs());
        let in_quadrant = match up > across {
            true => FRAC_PI_2 - arctangent(across / up),
            false if across == 0.0 => 0.0,
            false => arctangent(up / across),
        };
        Self::from_radians(if x < 0.0 { PI - in_quadrant } else { in_quadrant }.copysign(y))
    }

    /// The angle, from 0 up to 2π.
    #[inline]
    pub fn radians(self) -> f32 {
        f32::from(self.0) * (TAU / TURN)
    }

    /// The unit offset `[x, y]`, to within 0.00001.
    #[inline]
    pub fn offset(self) -> [f32; 2] {
        [sine(self.0.wrapping_add(QUARTER_TURN)), sine(self.0)]
    }
}

/// For slopes from 0 to 1. Steep ones are measured from the diagonal, which keeps the Taylor series short.
fn arctangent(slope: f32) -> f32 {
    let (base, t) = if slope > SQRT_2 - 1.0 { (FRAC_PI_4, (slope - 1.0) / (slope + 1.0)) } else { (0.0, slope) };
    base + odd_series(t, [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0])
}

fn sine(bearing: u16) -> f32 {
    let signed = bearing.cast_signed();
    // Mirrored into the half turn around zero, where the Taylor series is good.
    let near_zero = if signed.unsigned_abs() > QUARTER_TURN { i16::MIN.wrapping_sub(signed) } else { signed };
    odd_series(f32::from(near_zero) * (TAU / TURN), [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5_040.0, 1.0 / 362_880.0])
}

/// The sum of each factor times x, x³, x⁵ and so on.
fn odd_series(x: f32, factors: [f32; 5]) -> f32 {
    x * factors.iter().rfold(0.0, |sum, factor| sum * x * x + factor)
}
