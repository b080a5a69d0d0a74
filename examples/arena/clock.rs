//! Game time, which the game counts in frames.

use std::time::Duration;

pub const FRAMES_A_SECOND: u32 = 50;
pub const FRAME: Duration = millis(1_000 / FRAMES_A_SECOND as u64);

pub const fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub const fn frames(time: Duration) -> u32 {
    let frames = time.as_millis() / FRAME.as_millis();
    if frames > u32::MAX as u128 { u32::MAX } else { frames as u32 }
}

pub fn seconds(frames: u32) -> f32 {
    frames as f32 / FRAMES_A_SECOND as f32
}
