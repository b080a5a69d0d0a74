//! Frames whose length cannot be written in nanoseconds.

use crate::fight::*;

const SECOND: Duration = ms(1_000);

/// The ways in which games work out the length of a frame.
fn frames_at(rate: u32) -> [Duration; 4] {
    let (single, double) = (Duration::from_secs_f32(1.0 / rate as f32), Duration::from_secs_f64(1.0 / f64::from(rate)));
    [SECOND / rate, single, double, Duration::from_micros((1_000_000 / rate).into())]
}

#[test]
fn a_delay_of_a_whole_number_of_frames_ends_on_that_frame() {
    for rate in [30, 60, 90, 120, 144, 240] {
        for frame in frames_at(rate) {
            let (mut fight, pool) = fight(budget(2).gap_after_grant(ms(500)).lease(SECOND));
            fight.take(A, ask(pool));
            fight.join(&[B], ask(pool));
            for number in 1..=rate {
                fight.tick(frame);
                let seen = (fight.holds(A, pool), fight.holds(B, pool));
                assert_eq!(seen, (number < rate, number >= rate / 2), "frame {number} of {frame:?}");
            }
        }
    }
}

#[test]
fn only_a_step_that_is_less_than_a_microsecond_short_of_such_a_frame_is_rounded() {
    let (mut fight, _) = fight(budget(1));
    for (given, counted) in [
        (33_333_333, 33_333_334),
        (33_332_334, 33_333_334),
        (33_332_333, 33_332_333),
        (33_333_335, 33_333_335),
        // 11 Hz and 999 Hz are the ends of the range.
        (90_909_090, 90_909_091),
        (1_001_001, 1_001_002),
        (111_111_111, 111_111_111),
        (999_000, 999_000),
        // A frame at 50 Hz can be written exactly.
        (19_999_999, 19_999_999),
        (20_000_000, 20_000_000),
        (0, 0),
    ] {
        let before = fight.now();
        fight.step(Duration::from_nanos(given));
        assert_eq!(fight.now() - before, Duration::from_nanos(counted), "{given} ns");
    }
}
