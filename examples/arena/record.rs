//! What happened in a room. Turns, waits and peaks are counted from the enemies' own states, not by the arbiter.

use std::collections::BTreeMap;

use crate::director::{Limit, Role};
use crate::enemy::{Deed, Enemy, State};

/// How an enemy spent a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Other,
    Waiting,
    Attacking,
    Locked,
}

/// A deed that the timeline shows. Where two meet, the earlier in this list is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Killed,
    Stolen,
    Expired,
    Shoved,
    Staggered,
    Barked,
}

impl Activity {
    pub const SHOWN: [Self; 3] = [Self::Waiting, Self::Attacking, Self::Locked];

    fn of(enemy: &Enemy) -> Self {
        match enemy.state {
            State::Waiting => Self::Waiting,
            State::Closing(_) => Self::Attacking,
            State::Swinging(..) | State::Linking(..) => Self::Locked,
            State::Approaching | State::Recovering | State::Dead => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Other => "",
            Self::Waiting => "waiting",
            Self::Attacking => "attacking",
            Self::Locked => "locked",
        }
    }
}

impl Mark {
    pub fn of(deed: Deed) -> Option<Self> {
        match deed {
            Deed::Killed => Some(Self::Killed),
            Deed::Stolen => Some(Self::Stolen),
            Deed::Expired => Some(Self::Expired),
            Deed::Shoved => Some(Self::Shoved),
            Deed::Staggered => Some(Self::Staggered),
            Deed::Barked => Some(Self::Barked),
            Deed::Spawned
            | Deed::Turned
            | Deed::Began(_)
            | Deed::Chained(_)
            | Deed::Swung
            | Deed::Hit
            | Deed::Missed => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::Stolen => "stolen",
            Self::Expired => "expired",
            Self::Shoved => "shove",
            Self::Staggered => "staggered",
            Self::Barked => "bark",
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Record {
    /// One for each seat. An enemy that respawns carries on its row.
    pub rows: Vec<Row>,
    /// One for each of the room's limits.
    pub gauges: Vec<Gauge>,
    pub attacks: BTreeMap<&'static str, u64>,
    pub marks: BTreeMap<Mark, u64>,
    /// The frames that enemies spent waiting at each kind of post.
    pub posts: BTreeMap<&'static str, u64>,
    /// Blows that landed on a player.
    pub hits: u32,
    /// Only one room keeps this.
    pub timeline: Option<Timeline>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Row {
    pub kind: &'static str,
    /// The kind, cut short, and the seat.
    pub name: String,
    pub turns: u32,
    /// The most frames that one enemy waited for one turn. A stagger does not restart the count.
    pub longest_wait: u32,
    waited: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct Gauge {
    pub name: String,
    pub peak: u16,
    /// The highest that the cap has been.
    pub cap: Option<u16>,
    pub frames_over_cap: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct Timeline {
    /// By seat, then by frame.
    pub activities: Vec<Vec<Activity>>,
    pub moments: Vec<Moment>,
    /// The first limit's use and cap in each frame.
    pub usage: Vec<(u16, Option<u16>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub frame: u32,
    pub seat: usize,
    pub target: usize,
    pub deed: Deed,
}

impl Timeline {
    pub fn marks(&self, seat: usize) -> impl Iterator<Item = (u32, Mark)> {
        let own = self.moments.iter().filter(move |moment| moment.seat == seat);
        own.filter_map(|moment| Some((moment.frame, Mark::of(moment.deed)?)))
    }
}

impl Record {
    pub fn new(cast: &[Role], limits: &[Limit], with_timeline: bool) -> Self {
        let row = |(seat, role): (usize, &Role)| Row {
            kind: role.creature.name,
            name: format!("{:.7} {seat}", role.creature.name),
            ..Row::default()
        };
        Self {
            rows: cast.iter().enumerate().map(row).collect(),
            gauges: limits.iter().map(|limit| Gauge { name: limit.name.clone(), ..Gauge::default() }).collect(),
            timeline: with_timeline
                .then(|| Timeline { activities: vec![Vec::new(); cast.len()], ..Timeline::default() }),
            ..Self::default()
        }
    }

    /// Takes in one frame.
    pub fn observe(&mut self, enemies: &[&mut Enemy], limits: &[Limit]) {
        for (row, enemy) in self.rows.iter_mut().zip(enemies).filter(|(_, enemy)| enemy.state == State::Waiting) {
            *self.posts.entry(enemy.post.map_or("circling", |post| post.name)).or_default() += 1;
            row.waited += 1;
            row.longest_wait = row.longest_wait.max(row.waited);
        }
        let load = |limit: &Limit| enemies.iter().map(|enemy| (limit.load)(enemy)).fold(0, u16::saturating_add);
        for (gauge, limit) in self.gauges.iter_mut().zip(limits) {
            let load = load(limit);
            (gauge.peak, gauge.cap) = (gauge.peak.max(load), gauge.cap.max(limit.cap));
            gauge.frames_over_cap += u32::from(limit.cap.is_some_and(|cap| load > cap));
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.usage.push((load(&limits[0]), limits[0].cap));
            timeline.activities.iter_mut().zip(enemies).for_each(|(row, enemy)| row.push(Activity::of(enemy)));
        }
    }

    pub fn note(&mut self, frame: u32, enemy: &Enemy, deed: Deed) {
        let row = &mut self.rows[enemy.seat];
        match deed {
            Deed::Spawned => row.waited = 0,
            Deed::Began(attack) => {
                (row.turns, row.waited) = (row.turns + 1, 0);
                *self.attacks.entry(attack.name).or_default() += 1;
            }
            Deed::Chained(attack) => *self.attacks.entry(attack.name).or_default() += 1,
            Deed::Hit => self.hits += 1,
            _ => {}
        }
        if let Some(mark) = Mark::of(deed) {
            *self.marks.entry(mark).or_default() += 1;
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.moments.push(Moment { frame, seat: enemy.seat, target: enemy.target, deed });
        }
    }
}
