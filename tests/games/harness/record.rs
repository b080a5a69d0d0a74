//! All that the judge may read: the rules as set, the cast, and what each enemy did and was told.

use std::time::Duration;

use combat_tokens::{Cooldown, Delay, End, Grant, Order, Pool, PoolRules, Scope};

use super::game::{Enemy, Game, Mishap, Move, Releases, Updates, Via, World};

pub struct Record {
    pub rate: u32,
    pub updates: Updates,
    pub releases: Releases,
    pub limits: Vec<Limit>,
    pub cooldowns: Vec<(Cooldown, Scope, Delay)>,
    /// The cooldowns that run from the end of an attack.
    pub from_end: Vec<Cooldown>,
    /// The cast in order, then each creature of a ring again, as a seeker of a position.
    pub roles: Vec<Role>,
    /// In the order of the calls.
    pub log: Vec<Entry>,
    pub end: Duration,
}

/// A pool, and what the designer set on it.
pub struct Limit {
    pub pool: Pool,
    pub parent: Option<Pool>,
    pub second_parent: Option<Pool>,
    /// Indices of `limits`: each pool that its tickets draw on.
    pub path: Vec<usize>,
    pub rules: PoolRules,
    pub grant: Grant,
    pub order: Order,
    pub lease: Duration,
    pub pickup: Duration,
    pub reissue: Option<Duration>,
}

impl Limit {
    pub fn read(arbiter: &World, pool: Pool) -> Self {
        let rules = arbiter.rules(pool).unwrap();
        Self {
            pool,
            parent: arbiter.parent(pool).unwrap(),
            second_parent: arbiter.second_parent(pool).unwrap(),
            path: drawn_on(arbiter, pool)
                .iter()
                .map(|&above| arbiter.pools().position(|it| it == above).unwrap())
                .collect(),
            rules,
            grant: rules.grant,
            order: rules.order,
            lease: rules.lease.into(),
            pickup: rules.pickup.into(),
            reissue: rules.reissue.map(Into::into),
        }
    }

    pub fn has_line(&self) -> bool {
        self.grant != Grant::SpotOrRefuse
    }
}

/// A pool and all above it by either parent. The root is last.
pub fn drawn_on(arbiter: &World, pool: Pool) -> Vec<Pool> {
    let upwards = |from| std::iter::successors(from, |&pool| arbiter.parent(pool).unwrap());
    last_of_each(upwards(Some(pool)).chain(upwards(arbiter.second_parent(pool).unwrap())).collect())
}

fn last_of_each<T: Copy + PartialEq>(all: Vec<T>) -> Vec<T> {
    all.iter().enumerate().filter(|&(at, it)| !all[at + 1..].contains(it)).map(|(_, &it)| it).collect()
}

/// One enemy's claims in one lane.
pub struct Role {
    /// Its index in the cast.
    pub who: usize,
    pub enemy: Enemy,
    pub is_position: bool,
    /// Indices of `limits`: each pool that any of its moves draws on. The root is last.
    pub path: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub at: Duration,
    pub fact: Fact,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    /// By the role at this index.
    Deed(usize, Deed),
    Shut(Pool, Duration),
    /// Waiters there may have been sent away, or had their offers taken back.
    Disturbed(Pool),
    /// A new pool has taken this one's place, and knows nothing of its pauses. It goes by the same name here.
    Replaced(Pool),
    Retired(Cooldown),
}

impl Fact {
    /// Whether the game may have sent waiters away, or taken their offers back.
    pub fn is_disturbance(self) -> bool {
        matches!(self, Self::Disturbed(_) | Self::Replaced(_) | Self::Retired(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    /// It wants an attack from now on.
    Wants,
    Is(Stance),
    /// It is told that it holds a ticket for this one of its moves.
    Starts {
        choice: usize,
        slot: Option<u8>,
    },
    Locks,
    /// It asked for its follow-up, and was not held at once.
    Reaches,
    FollowsUp {
        slot: Option<u8>,
    },
    Ends(Ending),
    Suffers(Mishap),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    /// It has asked, is ready, and will ask again or hear an event.
    Asking,
    /// It has asked, and would not take a ticket now, but has not said so.
    Absent,
    /// It has not asked, has given up, or has said that it is not ready.
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Released,
    Flinched,
    Died,
    /// It found its ticket gone, with the reason that an event gave.
    Lost(Option<End>),
}

impl Record {
    /// A record of `game` in which nothing has happened yet.
    pub fn new(game: &Game) -> Self {
        let limits: Vec<_> = game.arbiter.pools().map(|pool| Limit::read(&game.arbiter, pool)).collect();
        let index = |pool| limits.iter().position(|limit| limit.pool == pool);
        let role = |who, enemy: Enemy, is_position| {
            let others = enemy.moves.iter().chain(&enemy.follow_up).filter_map(|it| it.pool);
            let paths = others.chain([enemy.pool]).flat_map(|pool| limits[index(pool).unwrap()].path.clone());
            let path = last_of_each(paths.collect());
            Role { who, enemy, is_position, path }
        };
        let mut roles: Vec<_> = (0..).zip(&game.cast).map(|(who, enemy)| role(who, enemy.clone(), false)).collect();
        for (who, enemy) in game.cast.iter().enumerate() {
            if let Via::Ring(creature) = enemy.via {
                let pool = creature.ring.grid();
                let stand = Move::new(creature.weight, limits[index(pool).unwrap()].lease);
                roles.push(role(who, Enemy { pool, moves: vec![stand], ..enemy.clone() }, true));
            }
        }
        let Game { rate, updates, releases, .. } = *game;
        let (cooldowns, from_end) = (game.cooldowns.clone(), game.from_end.clone());
        Self { rate, updates, releases, limits, cooldowns, from_end, roles, log: Vec::new(), end: Duration::ZERO }
    }

    pub fn frame(&self) -> Duration {
        Duration::from_secs(1) / self.rate
    }

    /// The whole frames in `time`, and at least one.
    pub fn frames(&self, time: Duration) -> u32 {
        u32::try_from(time.as_nanos() / self.frame().as_nanos()).unwrap_or(u32::MAX / 2).max(1)
    }

    /// The real time between a role's asks.
    pub fn think(&self, role: &Role) -> Duration {
        self.frame() * self.frames(role.enemy.thinks_every)
    }

    /// The pool that a role asks.
    pub fn asked(&self, role: &Role) -> &Limit {
        self.limit(role.enemy.pool)
    }

    pub fn index(&self, pool: Pool) -> usize {
        self.limits.iter().position(|limit| limit.pool == pool).unwrap()
    }

    pub fn limit(&self, pool: Pool) -> &Limit {
        &self.limits[self.index(pool)]
    }

    /// The pool that a move's ticket is from.
    pub fn source(&self, role: &Role, choice: &Move) -> &Limit {
        self.limit(role.enemy.pool_of(choice))
    }

    /// How many must start at once in a role's pool.
    pub fn together(&self, role: &Role) -> usize {
        self.asked(role).rules.together.into()
    }

    /// The roles that ask the same pool, this one included.
    pub fn partners(&self, role: &Role) -> impl Iterator<Item = usize> + Clone {
        let pool = role.enemy.pool;
        (0..self.roles.len()).filter(move |&other| self.roles[other].enemy.pool == pool)
    }

    pub fn path<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a Limit> + Clone {
        role.path.iter().map(|&at| &self.limits[at])
    }

    /// The index, scope and length of a move's cooldown.
    pub fn cooldown(&self, choice: &Move) -> Option<(usize, Scope, Delay)> {
        let at = self.cooldowns.iter().position(|known| Some(known.0) == choice.cooldown)?;
        Some((at, self.cooldowns[at].1, self.cooldowns[at].2))
    }

    /// What a move draws. As the manual says, the last choice is clamped to its share of the smallest capacity.
    pub fn cost(&self, role: &Role, choice: &Move) -> u16 {
        let has_fallback = role.enemy.moves.iter().rev().skip(1).any(|other| std::ptr::eq(other, choice));
        let source = self.source(role, choice);
        let shares = source.path.iter().map(|&at| self.limits[at].rules.capacity / u16::from(source.rules.together));
        let smallest = shares.min().filter(|_| !has_fallback);
        choice.cost.min(smallest.unwrap_or(u16::MAX)).max(1)
    }
}

impl Role {
    /// Its moves and its follow-up.
    pub fn repertoire(&self) -> impl Iterator<Item = &Move> + Clone {
        self.enemy.moves.iter().chain(&self.enemy.follow_up)
    }

    pub fn shares_tree(&self, other: &Self) -> bool {
        self.path.last() == other.path.last()
    }
}
