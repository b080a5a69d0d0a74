//! Runs seeded scripts, and shrinks one that fails to a short list of calls.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::harness::call::{Answer, Call};
use crate::harness::director::{Checked, Player, Subject, run};
use crate::harness::palette::Palette;
use crate::harness::script::Script;

/// `count` scripts of about 150 steps, or `MODEL_SCALE` times as many. `MODEL_SEED` picks one.
pub fn scripts(count: u64) -> impl Iterator<Item = (u64, Script)> {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("it is a whole number"));
    let all = 0..count * number("MODEL_SCALE").unwrap_or(1);
    number("MODEL_SEED").map_or(all, |seed| seed..seed + 1).map(|seed| {
        let mut bytes = [0; 1_650];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        (seed, Script::from_bytes(&bytes))
    })
}

/// A player, and each call that it was given. The last has no answer if it failed.
pub struct Recorded<P> {
    pub player: P,
    pub log: Vec<(Call, Option<Answer>)>,
}

impl<P: Player> Recorded<P> {
    pub fn of(script: &Script, palette: Palette, player: P) -> (Self, Checked) {
        Self::during(player, |recorded| run(script, palette, recorded))
    }

    fn replay(calls: &[Call], player: P) -> (Self, Checked) {
        Self::during(player, |recorded| {
            calls.iter().try_for_each(|call| recorded.play(call).map(drop)).and_then(|()| recorded.finish())
        })
    }

    fn during(player: P, play: impl FnOnce(&mut Self) -> Checked) -> (Self, Checked) {
        let mut recorded = Self { player, log: Vec::new() };
        let result = catch_unwind(AssertUnwindSafe(|| play(&mut recorded)));
        (recorded, result.unwrap_or_else(|_| Err("a panic".into())))
    }
}

impl<P: Player> Player for Recorded<P> {
    fn arbiter(&self) -> &Subject {
        self.player.arbiter()
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        let at = self.log.len();
        self.log.push((call.clone(), None));
        let answer = self.player.play(call)?;
        self.log[at].1 = Some(answer.clone());
        Ok(answer)
    }

    fn finish(&mut self) -> Checked {
        self.player.finish()
    }
}

/// Runs `count` scripts, each on a new player, and shows each finished run to `watch`.
pub fn check<P: Player>(count: u64, palette: Palette, player: impl Fn() -> P, watch: impl FnMut(&Recorded<P>)) {
    check_in_turn(count, &[palette], player, watch);
}

/// The same, with palettes that take turns.
pub fn check_in_turn<P: Player>(
    count: u64,
    palettes: &[Palette],
    player: impl Fn() -> P,
    mut watch: impl FnMut(&Recorded<P>),
) {
    for (seed, script) in scripts(count) {
        watch(&check_script(&format!("seed {seed}"), script, palettes[seed as usize % palettes.len()], &player));
    }
}

/// Runs one script. If it fails, the panic has the fewest calls that still do.
pub fn check_script<P: Player>(name: &str, script: Script, palette: Palette, player: impl Fn() -> P) -> Recorded<P> {
    let (recorded, result) = Recorded::of(&script, palette, player());
    if result.is_err() {
        let script = shrink(script, |script| Recorded::of(script, palette, player()).1.is_err());
        let calls = Recorded::of(&script, palette, player()).0.log.into_iter().map(|(call, _)| call).collect();
        let calls = thin_out(calls, |calls| Recorded::replay(calls, player()).1.is_err());
        let (recorded, result) = Recorded::replay(&calls, player());
        panic!("{name}, shrunk:\n{}{}", transcript(&recorded.log), result.unwrap_err());
    }
    recorded
}

/// Takes away steps and features for as long as the script still fails.
fn shrink(mut script: Script, fails: impl Fn(&Script) -> bool) -> Script {
    let attempt = |script: &mut Script, change: &dyn Fn(&mut Script)| {
        let mut smaller = script.clone();
        change(&mut smaller);
        if fails(&smaller) {
            *script = smaller;
        }
    };
    for run in [32, 8, 2, 1] {
        for end in (1..=script.steps.len()).rev().step_by(run) {
            attempt(&mut script, &|script| _ = script.steps.drain(end.saturating_sub(run)..end));
        }
        (0..32).for_each(|bit| attempt(&mut script, &|script| script.stage.features &= !(1 << bit)));
        (0..8).for_each(|bit| attempt(&mut script, &|script| script.stage.further &= !(1 << bit)));
        attempt(&mut script, &|script| script.stage.agents.0 = 0);
        attempt(&mut script, &|script| script.stage.agents.0 = 1);
        attempt(&mut script, &|script| script.stage.pool_count.0 = 0);
    }
    script
}

/// Takes away calls for as long as the rest still fail.
fn thin_out(mut calls: Vec<Call>, fails: impl Fn(&[Call]) -> bool) -> Vec<Call> {
    for run in [16, 4, 2, 1, 2, 1] {
        for end in (1..=calls.len()).rev().step_by(run) {
            let fewer = [&calls[..end.saturating_sub(run)], &calls[end..]].concat();
            if fails(&fewer) {
                calls = fewer;
            }
        }
    }
    calls
}

fn transcript(log: &[(Call, Option<Answer>)]) -> String {
    let lines = log.iter().filter_map(|(call, answer)| match (call, answer) {
        (_, None) => Some(format!("{call:?}\n")),
        _ if call.is_look() => None,
        (_, Some(answer)) => Some(format!("{call:?} -> {answer:?}\n")),
    });
    lines.collect()
}
