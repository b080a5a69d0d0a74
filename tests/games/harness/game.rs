//! What a designer writes down: the rules, the cast, and what befalls them.

use std::time::Duration;

use combat_tokens::kit::{self, Flanks, Launch, Ring, Squad, SquadRules};
use combat_tokens::{Agent, Arbiter, Ask, Cooldown, Delay, Pool, Scope, Slots};

pub type World = Arbiter<64, 24>;

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The agent of the enemy at this index of the cast, unless the arbiter hands them out.
pub fn agent(enemy: usize) -> Agent {
    Agent::new(enemy as u32, 0)
}

/// Adds the agent of the enemy at this index of the cast.
pub(super) fn admit(arbiter: &mut World, enemy: usize, spawns: bool) -> Agent {
    if spawns {
        return arbiter.spawn_agent(enemy as u64).unwrap();
    }
    arbiter.add_agent(agent(enemy)).unwrap();
    agent(enemy)
}

/// Adds an agent that is no enemy, to own pools. The cast must be complete.
pub fn add_target(arbiter: &mut World) -> Agent {
    arbiter.spawn_agent(u64::MAX).unwrap()
}

/// Saves a sound arbiter, and puts a new one that has loaded the save in its place.
#[track_caller]
pub fn reload(arbiter: &mut Box<World>) {
    assert_eq!(arbiter.audit(), Ok(()));
    let mut save = vec![0; arbiter.snapshot_size()];
    let length = arbiter.save(&mut save).unwrap();
    *arbiter = World::boxed();
    arbiter.restore(&save[..length]).unwrap();
}

pub struct Game {
    /// Add pools, rings and flanks to it. Cooldowns, squads and enemies go through the methods below.
    pub arbiter: Box<World>,
    /// Frames in a second.
    pub rate: u32,
    /// Play goes on past this until each enemy has finished one more attack, or has starved.
    pub length: Duration,
    pub updates: Updates,
    pub releases: Releases,
    /// What happens when. All of it must come within `length`.
    pub cues: Vec<(Duration, Cue)>,
    /// Whether the arbiter hands out the agents, with their indices in the cast as keys. Set it before adding any.
    pub spawns_agents: bool,
    pub(super) cast: Vec<Enemy>,
    pub(super) agents: Vec<Agent>,
    pub(super) cooldowns: Vec<(Cooldown, Scope, Delay)>,
    pub(super) from_end: Vec<Cooldown>,
    pub(super) squads: Vec<Squad>,
}

impl Game {
    pub fn new(rate: u32) -> Self {
        Self {
            arbiter: Arbiter::boxed(),
            rate,
            length: ms(20_000),
            updates: Updates::Forward,
            releases: Releases::InUpdate,
            cues: Vec::new(),
            spawns_agents: false,
            cast: Vec::new(),
            agents: Vec::new(),
            cooldowns: Vec::new(),
            from_end: Vec::new(),
            squads: Vec::new(),
        }
    }

    pub fn add_cooldown(&mut self, scope: Scope, time: impl Into<Delay>) -> Cooldown {
        let time = time.into();
        let cooldown = self.arbiter.add_cooldown(scope, time).unwrap();
        self.cooldowns.push((cooldown, scope, time));
        cooldown
    }

    pub fn add_cooldown_from_end(&mut self, scope: Scope, time: impl Into<Delay>) -> Cooldown {
        let time = time.into();
        let cooldown = self.arbiter.add_cooldown_from_end(scope, time).unwrap();
        self.cooldowns.push((cooldown, scope, time));
        self.from_end.push(cooldown);
        cooldown
    }

    pub fn add_enemy(&mut self, enemy: Enemy) {
        self.add_agent();
        self.cast.push(enemy);
    }

    fn add_agent(&mut self) -> Agent {
        let agent = admit(&mut self.arbiter, self.agents.len(), self.spawns_agents);
        self.agents.push(agent);
        agent
    }

    /// Adds a squad of two or more. `member` is given the squad's pool, once for each.
    pub fn add_squad(&mut self, rules: SquadRules, cap: Option<Pool>, mut member: impl FnMut(Pool) -> Enemy) {
        let mut squad = Squad::new(rules).unwrap();
        let members: Vec<_> = (0..rules.size).map(|_| self.add_agent()).collect();
        for &member in &members {
            squad.join(&mut *self.arbiter, member).unwrap();
        }
        squad.set_enemy(&mut *self.arbiter, Some(kit::Enemy { id: 1, cap })).unwrap();
        let via = Via::Squad(self.squads.len());
        self.cast.extend(members.into_iter().map(|agent| Enemy { via, ..member(squad.pool_of(agent).unwrap()) }));
        self.squads.push(squad);
    }
}

/// The order in which enemies think within a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Updates {
    Forward,
    Backward,
    Shuffled,
}

/// Where in the frame attacks end: in each enemy's update, or in an animation system before or after them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Releases {
    InUpdate,
    BeforeClaims,
    AfterClaims,
}

#[derive(Clone, Copy, Debug)]
pub enum Cue {
    /// Something befalls the enemy at this index of the cast.
    Enemy(usize, Mishap),
    /// Grace after a hit.
    Shut(Pool, Duration),
    /// A cutscene empties the line.
    Clear(Pool),
    /// The pool leaves its parent and comes straight back, if it may. No pool above it has slots.
    Detour(Pool),
    /// Each of this enemy's cooldowns is set to what is left of it.
    Rewind(usize),
    /// The pool, which has none below it, is merged into a new one just like it.
    Merge(Pool),
    /// The pool's owner dies. As each of its pools goes, a new target gets one just like it. None has a pool below it.
    Orphan(Pool),
    /// The cooldown is removed, and the moves that named it go on without.
    Retire(Cooldown),
    /// The game is saved, and goes on in a new arbiter.
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// It is revoked, and stunned for this long.
    Flinch(Duration),
    /// Unless it is attacking, it stops thinking without leaving the line.
    Sleep(Duration),
    /// Unless it is attacking, it asks as not ready.
    OutOfRange(Duration),
    /// If it is waiting, it leaves the line.
    ChangeOfMind,
    /// If it is attacking, it never finishes or releases.
    Freeze,
    /// It dies, and comes back: under the same id, unless the arbiter hands them out. Members of squads are spared.
    Respawn,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enemy {
    pub pool: Pool,
    pub via: Via,
    /// Its first choice, then its fallbacks. A creature in a ring may have none, and only stand there.
    pub moves: Vec<Move>,
    /// What it switches to when a move is over.
    pub follow_up: Option<Move>,
    /// The time between its asks. Zero is every frame.
    pub thinks_every: Duration,
    pub arrives: Duration,
    /// The time from the end of an attack until it wants another.
    pub rests: Duration,
    pub locks_after: Option<Duration>,
    /// How long after the blow its release comes. The release names the ticket, and comes even if that was lost.
    pub releases_late: Duration,
    pub priority: i32,
    /// Each ask adds up to this much to its priority.
    pub sway: u16,
    pub gives_up_after: Option<Duration>,
    pub urgent: bool,
}

impl Enemy {
    /// An enemy that asks every frame, and always wants to attack.
    pub fn new(pool: Pool, moves: impl Into<Vec<Move>>) -> Self {
        Self {
            pool,
            via: Via::Requests,
            moves: moves.into(),
            follow_up: None,
            thinks_every: Duration::ZERO,
            arrives: Duration::ZERO,
            rests: Duration::ZERO,
            locks_after: None,
            releases_late: Duration::ZERO,
            priority: 0,
            sway: 0,
            gives_up_after: None,
            urgent: false,
        }
    }

    pub fn pool_of(&self, choice: &Move) -> Pool {
        choice.pool.unwrap_or(self.pool)
    }

    /// An ask for `moves`, best first.
    pub(super) fn ask(&self, moves: &[Move]) -> Ask {
        let mut ask = Ask::new(self.pool).priority(self.priority).urgent(self.urgent);
        for (index, choice) in moves.iter().enumerate() {
            let pool = self.pool_of(choice);
            ask = if index == 0 { ask.of(pool) } else { ask.fallback_to(pool) }.cost(choice.cost);
            ask = choice.slots.map_or(ask, |slots| ask.slots(slots));
            ask = choice.cooldown.map_or(ask, |cooldown| ask.cooldown(cooldown));
        }
        self.gives_up_after.map_or(ask, |time| ask.give_up_after(time))
    }
}

/// The calls through which an enemy asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    Requests,
    /// It asks once, and calls `holds` when an event names it. Its pool needs a line.
    Events,
    TreeNodes,
    /// Set by [`Game::add_squad`].
    Squad(usize),
    /// Its one move names the flanks that it accepts.
    Flanks(Flanks),
    Ring(Creature),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Creature {
    pub ring: Ring,
    pub weight: u16,
    pub launch: Launch,
    /// How far off it waits, if the default `Scoring` gives its priority for a position.
    pub waits_at: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub cost: u16,
    /// Shorter than the pool's lease, with any follow-up and late release.
    pub lasts: Duration,
    /// `None` accepts any.
    pub slots: Option<Slots>,
    pub cooldown: Option<Cooldown>,
    /// For a fallback or a follow-up. `None` is the enemy's own.
    pub pool: Option<Pool>,
}

impl Move {
    pub fn new(cost: u16, lasts: Duration) -> Self {
        Self { cost, lasts, slots: None, cooldown: None, pool: None }
    }

    /// The slots that it accepts, as bits.
    pub fn accepts(&self) -> u32 {
        self.slots.map_or(!0, |slots| slots.bits())
    }
}
