//! A fight in which attackers ask every frame too, since their turn can be taken away. Its timings are the plain fight's.

/// Whatever decides who attacks: the arbiter, or a baseline.
pub trait Referee {
    /// Whether a waiter may start an attack.
    fn may_start(&mut self, agent: u32, frame: u32) -> bool;
    /// Whether an attacker may go on. One that may not has left the pool.
    fn may_go_on(&mut self, agent: u32, frame: u32) -> bool;
    fn release(&mut self, agent: u32);
    fn tick(&mut self, frame: u32);
}

/// How many frames ahead the fight schedules.
const HORIZON: u32 = 128;

pub struct WatchedFight<R> {
    referee: R,
    waiters: Vec<u32>,
    /// Each attacker, and the frame in which it is done.
    attackers: Vec<(u32, u32)>,
    recovery_ends: [Vec<u32>; HORIZON as usize],
    random: fastrand::Rng,
    frame: u32,
    pub turns: u64,
}

impl<R: Referee> WatchedFight<R> {
    /// A fight that has run for twenty seconds, and so has been through each cooldown and score a few times.
    pub fn new(referee: R, agents: u32) -> Self {
        let (mut recovery_ends, mut random) = ([const { Vec::new() }; HORIZON as usize], fastrand::Rng::with_seed(1));
        (0..agents).for_each(|agent| recovery_ends[random.usize(..120)].push(agent));
        let (waiters, attackers) = (Vec::new(), Vec::new());
        let mut fight = Self { referee, waiters, attackers, recovery_ends, random, frame: 0, turns: 0 };
        (0..1_200).for_each(|_| fight.step());
        fight
    }

    pub fn step(&mut self) {
        let (frame, Self { referee, waiters, attackers, recovery_ends, random, turns, .. }) = (self.frame, &mut *self);
        keep_if(attackers, |(agent, done_at)| {
            if frame == done_at {
                referee.release(agent);
            } else if referee.may_go_on(agent, frame) {
                return true;
            }
            recovery_ends[((frame + random.u32(10..40)) % HORIZON) as usize].push(agent);
            false
        });
        waiters.append(&mut recovery_ends[(frame % HORIZON) as usize]);
        keep_if(waiters, |agent| {
            let starts = referee.may_start(agent, frame);
            if starts {
                *turns += 1;
                attackers.push((agent, frame + random.u32(30..90)));
            }
            !starts
        });
        referee.tick(frame);
        self.frame += 1;
    }
}

/// Not `retain`, whose bookkeeping costs as much as a poll.
#[inline(never)]
fn keep_if<T: Copy>(items: &mut Vec<T>, mut keeps: impl FnMut(T) -> bool) {
    let (slice, mut kept) = (&mut items[..], 0);
    for at in 0..slice.len() {
        let item = slice[at];
        if keeps(item) {
            slice[kept] = item;
            kept += 1;
        }
    }
    items.truncate(kept);
}
