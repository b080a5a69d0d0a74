//! Two ways to stage a fight: call by call in a [`Room`], or with a cast that [`watch`] plays and judges.

use std::ops::{Deref, DerefMut};
pub use std::time::Duration;

pub use combat_tokens::*;

pub use crate::harness::game::{Cue, Enemy, Game, Mishap, Move, Via, agent, ms};
use crate::harness::game::{Releases, Updates, World, reload};
use crate::harness::record::{Deed, Ending, Fact, Record};

pub const WAYS: [Grant; 3] = [Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse];
pub const LINES: [Grant; 2] = [Grant::AtTick, Grant::SpotOrQueue];

pub const A: Agent = Agent::new(0, 0);
pub const B: Agent = Agent::new(1, 0);
pub const C: Agent = Agent::new(2, 0);
pub const D: Agent = Agent::new(3, 0);

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub const fn budget(capacity: u16) -> PoolRules {
    PoolRules::budget(capacity)
}

/// An arbiter with 64 agents, and a frame rate.
pub struct Room {
    arbiter: Box<World>,
    pub frame: Duration,
}

impl Deref for Room {
    type Target = World;

    fn deref(&self) -> &World {
        &self.arbiter
    }
}

impl DerefMut for Room {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.arbiter
    }
}

impl Room {
    pub fn new(rate: u32) -> Self {
        let mut arbiter = World::boxed();
        (0..64).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
        Self { arbiter, frame: secs(1) / rate }
    }

    pub fn step(&mut self) {
        self.arbiter.tick(self.frame);
    }

    pub fn pass(&mut self, time: Duration) {
        (0..time.as_nanos() / self.frame.as_nanos()).for_each(|_| self.step());
    }

    /// Saves the game, and goes on from the save.
    #[track_caller]
    pub fn reload(&mut self) {
        reload(&mut self.arbiter);
    }

    pub fn in_use(&self, pool: Pool) -> u16 {
        self.pool_stats(pool).unwrap().in_use
    }

    /// Why the last tick says that an agent's claim ended.
    pub fn told(&self, who: Agent) -> Option<End> {
        self.events().find_map(|event| match event {
            Event::Ended { agent, reason, .. } if agent == who => Some(reason),
            _ => None,
        })
    }

    /// Asks every frame for `time`, and asserts that it is never held.
    #[track_caller]
    pub fn kept_out(&mut self, time: Duration, agent: Agent, ask: Ask) {
        for _ in 0..time.as_nanos() / self.frame.as_nanos() {
            let status = self.request(agent, ask);
            assert!(!matches!(status, Status::Held(_) | Status::Refused(Refusal::Invalid(_))), "{status:?}");
            self.step();
        }
    }

    /// Runs frames until `done`, and returns the time that took.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&World) -> bool) -> Duration {
        let began = self.now();
        while !done(self) {
            assert!(self.now() - began < secs(90), "it never happened");
            self.step();
        }
        self.now() - began
    }

    /// Asks every frame until it is held, and returns the time that took.
    #[track_caller]
    pub fn win(&mut self, agent: Agent, ask: Ask) -> Duration {
        self.until(|arbiter| arbiter.request(agent, ask).is_held())
    }

    #[track_caller]
    pub fn wins_at_once(&mut self, agent: Agent, ask: Ask) {
        let waited = self.win(agent, ask);
        assert!(waited <= self.frame * 2, "{agent:?} waited {waited:?}");
    }

    /// The same, and returns the ticket.
    #[track_caller]
    pub fn ticket(&mut self, agent: Agent, ask: Ask) -> Ticket {
        self.wins_at_once(agent, ask);
        self.request(agent, ask).ticket().unwrap()
    }

    /// Asserts that it is held no sooner than `time` from now, and within two frames more.
    #[track_caller]
    pub fn wins_after(&mut self, time: Duration, agent: Agent, ask: Ask) {
        let waited = self.win(agent, ask);
        assert!(waited + ms(1) > time && waited <= time + self.frame * 2, "{agent:?} waited {waited:?}, not {time:?}");
    }

    /// Leaves `agent` with an offer that it has not heard of, in a pool that has a line and is empty.
    #[track_caller]
    pub fn offer(&mut self, agent: Agent, ask: Ask) {
        self.shut(ask.pool(), Duration::MAX).unwrap();
        assert!(self.request(agent, ask).is_waiting());
        self.reopen(ask.pool()).unwrap();
        self.step();
        assert!(self.events().any(|event| event == Event::Granted { agent, pool: ask.pool() }));
    }
}

/// A room with one pool, for each way to grant and each of three rates.
/// A failing test's output ends with the one that failed.
pub fn roots(ways: impl IntoIterator<Item = Grant>, rules: PoolRules) -> impl Iterator<Item = (Room, Pool)> {
    ways.into_iter().flat_map(|way| [30, 60, 144].map(|rate| (way, rate))).map(move |(way, rate)| {
        println!("{way:?} at {rate} Hz");
        let mut room = Room::new(rate);
        let root = room.add_pool(rules.grant(way)).unwrap();
        (room, root)
    })
}

/// The same, but at 60 Hz the pool given is a child of the one with `rules`.
pub fn rooms(ways: impl IntoIterator<Item = Grant>, rules: PoolRules) -> impl Iterator<Item = (Room, Pool)> {
    roots(ways, rules).map(move |(mut room, top)| {
        let child = budget(rules.capacity).grant(room.rules(top).unwrap().grant);
        let pool = if room.frame == secs(1) / 60 { room.add_child(top, child).unwrap() } else { top };
        (room, pool)
    })
}

pub fn invalid(error: Error) -> Status {
    Status::Refused(Refusal::Invalid(error))
}

/// An empty game of this length, for each way to grant and each of five game loops. Halfway, it is reloaded.
pub fn games(ways: impl IntoIterator<Item = Grant>, length: Duration) -> impl Iterator<Item = (Game, Grant)> {
    let loops = [
        (10, Updates::Forward, Releases::AfterClaims),
        (20, Updates::Backward, Releases::AfterClaims),
        (30, Updates::Shuffled, Releases::BeforeClaims),
        (60, Updates::Forward, Releases::InUpdate),
        (144, Updates::Backward, Releases::InUpdate),
    ];
    ways.into_iter().flat_map(move |way| {
        loops.into_iter().map(move |(rate, updates, releases)| {
            println!("{way:?} at {rate} Hz, updates {updates:?}, releases {releases:?}");
            let mut game = Game::new(rate);
            (game.length, game.updates, game.releases) = (length, updates, releases);
            game.cues.push((length / 2, Cue::Reload));
            (game, way)
        })
    })
}

/// An enemy with one move.
pub fn fighter(pool: Pool, cost: u16, millis: u64) -> Enemy {
    Enemy::new(pool, [Move::new(cost, ms(millis))])
}

impl Enemy {
    pub fn on(mut self, slots: Slots) -> Self {
        self.moves[0].slots = Some(slots);
        self
    }

    pub fn cooling(mut self, cooldown: Cooldown) -> Self {
        self.moves[0].cooldown = Some(cooldown);
        self
    }
}

/// Plays a game, which must satisfy the judge of the random games too.
#[track_caller]
pub fn watch(mut game: Game, cast: impl IntoIterator<Item = Enemy>) -> Record {
    cast.into_iter().for_each(|enemy| game.add_enemy(enemy));
    let record = game.play();
    if let Err(failure) = crate::harness::explain(&record) {
        panic!("{failure}");
    }
    record
}

impl Record {
    fn deeds(&self, who: usize) -> impl Iterator<Item = (Duration, Deed)> {
        self.log.iter().filter_map(move |entry| match entry.fact {
            Fact::Deed(role, deed) if role == who => Some((entry.at, deed)),
            _ => None,
        })
    }

    /// How many attacks each of the cast finished.
    pub fn finished(&self) -> Vec<usize> {
        let cast = self.roles.iter().filter(|role| !role.is_position);
        cast.map(|role| self.count(role.who, |deed| deed == Deed::Ends(Ending::Released))).collect()
    }

    pub fn count(&self, who: usize, is_counted: impl Fn(Deed) -> bool) -> usize {
        self.deeds(who).filter(|&(_, deed)| is_counted(deed)).count()
    }

    /// When these enemies began their attacks, in order.
    pub fn starts(&self, cast: impl IntoIterator<Item = usize>) -> Vec<Duration> {
        let deeds = cast.into_iter().flat_map(|who| self.deeds(who));
        let mut starts: Vec<_> =
            deeds.filter(|(_, deed)| matches!(deed, Deed::Starts { .. })).map(|(at, _)| at).collect();
        starts.sort();
        starts
    }

    /// The time after the first attack began, and within `length`, in which nobody was attacking.
    pub fn silence(&self, length: Duration) -> Duration {
        let (mut attackers, mut silent_since, mut silence) = (0, None, Duration::ZERO);
        for entry in self.log.iter().take_while(|entry| entry.at < length) {
            match entry.fact {
                Fact::Deed(_, Deed::Starts { .. }) => attackers += 1,
                Fact::Deed(_, Deed::Ends(_)) => attackers -= 1,
                _ => continue,
            }
            silence += silent_since.map_or(Duration::ZERO, |since| entry.at - since);
            silent_since = (attackers == 0).then_some(entry.at);
        }
        silence
    }

    /// Who began each attack, in order.
    pub fn order(&self) -> Vec<usize> {
        let starter = |fact| if let Fact::Deed(who, Deed::Starts { .. }) = fact { Some(who) } else { None };
        self.log.iter().filter_map(|entry| starter(entry.fact)).collect()
    }

    /// Asserts that nobody finished under half as many attacks as anyone else.
    #[track_caller]
    pub fn assert_shared(&self) {
        let finished = self.finished();
        let most = *finished.iter().max().unwrap();
        assert!(most > 1 && finished.iter().all(|count| count * 2 >= most), "finished: {finished:?}");
    }
}
