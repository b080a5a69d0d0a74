//! A whole fight's rules in one file of a designer's: pools, cooldowns, attacks, rings, squads and difficulties.
//!
//! A [`Design`] is the file, read and checked. An [`Encounter`] puts one to work in an arbiter, and retunes it in
//! mid-fight. This needs the `serde` feature, and still no `std` or allocator.
//!
//! ```
//! use combat_tokens::encounter::Encounter;
//! use combat_tokens::{Agent, Arbiter};
//! use core::time::Duration;
//!
//! let file = r#"
//!     pools.player = { per = "target", capacity = 3 }
//!     attacks.slam = { pool = "player", cost = 3, fallback = "jab" }
//!     attacks.jab = { pool = "player" }
//!     difficulty.easy.attacks.slam.ready = false
//! "#;
//! let mut arbiter = Arbiter::<64, 8>::new();
//! let mut encounter: Encounter = Encounter::new();
//! encounter.load(&mut arbiter, &toml::from_str(file)?)?;
//! let (player, slam) = (encounter.add_target(&mut arbiter)?, encounter.attack("slam")?);
//! encounter.set_difficulty(&mut arbiter, Some("easy"))?;
//!
//! let troll = Agent::new(0, 0);
//! arbiter.add_agent(troll)?;
//! assert!(arbiter.request(troll, encounter.ask(slam, player)).is_waiting());
//! arbiter.tick(Duration::from_millis(16));
//! let ticket = arbiter.request(troll, encounter.ask(slam, player)).ticket().unwrap();
//! assert_eq!(encounter.name(encounter.chosen(slam, ticket)), "jab");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(clippy::result_large_err, reason = "with no allocator, an error carries its message")]

mod attack;
mod check;
mod design;
mod error;
mod grantable;
mod holdings;
mod load;
mod names;
mod reading;
mod save;
mod tree;
mod tuning;

use heapless::Vec;

pub use self::design::Design;
use self::design::{Item, Name};
use self::error::Result;
pub use self::error::{EncounterError, Problem};
use self::holdings::{Holdings, NO_POOL};
use self::load::{Live, Place, Ready};
use self::tuning::{ASKED, Tuning};
use crate::kit::{Enemy, Ring, Scoring, Squad};
use crate::rules_file::{Key, Per};
use crate::{Ask, Cooldown, Pool, Slots, Ticket};

/// One of an encounter's attacks. It stays good through reloads, changes of difficulty, saves and loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attack(pub u16);

/// A target or a squad, which has pools of its own. It stays good until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    index: u32,
    generation: u32,
}

impl Owner {
    /// For pools that the whole encounter shares. Any other owner will do for those too.
    pub const NONE: Self = Self::from_bits(0);

    /// Its row in the encounter's table, which is printed after the names of its pools.
    pub const fn index(self) -> u32 {
        self.index
    }

    /// The handle as a number, for a saved game or another language.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// Undoes [`to_bits`](Self::to_bits). Any number is safe.
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// A [`Design`] at work in one arbiter, with room for `OWNERS` targets and squads.
///
/// Like a kit, it is a fixed-size value with no pointers, kept beside its arbiter and saved at the same moment. It takes
/// about 110 KB and 2 KB for each owner, so keep it in a `static` or a `Box`. Jobs may share it by `&`.
#[derive(Clone, Debug)]
pub struct Encounter<const OWNERS: usize = 16> {
    design: Design,
    difficulty: Option<Name>,
    live: Live<OWNERS>,
}

impl<const OWNERS: usize> Default for Encounter<OWNERS> {
    fn default() -> Self {
        Self::new()
    }
}

/// What jobs call in each frame. None looks up a name.
impl<const OWNERS: usize> Encounter<OWNERS> {
    /// The ask for an attack, of the owner's pool. Build it each frame, so that a reload reaches it.
    ///
    /// If the owner has no such pool, a request is refused as [`UnknownPool`](crate::Error::UnknownPool). The ask for a
    /// squad's attack has none, and is for [`Squad::claim`].
    #[inline(always)]
    pub fn ask(&self, attack: Attack, owner: Owner) -> Ask {
        let Some(ready) = self.ready(attack) else { return Ask::new(NO_POOL) };
        let mut ask = ready.ask.of(self.pool_at(ready.place, owner));
        if let Some(places) = ready.elsewhere {
            for (at, place) in (1..).zip(places) {
                place.inspect(|&place| ask.terms.set_pool(at, self.pool_at(place, owner)));
            }
        }
        ask
    }

    /// The attack that a ticket is for: the one that was asked for, or one of its fallbacks. Look when the turn starts.
    #[inline]
    pub fn chosen(&self, attack: Attack, ticket: Ticket) -> Attack {
        self.choices(attack).get(usize::from(ticket.choice)).copied().unwrap_or(attack)
    }

    /// An attack and then its fallbacks, in order.
    #[inline]
    pub fn choices(&self, attack: Attack) -> &[Attack] {
        self.ready(attack).map_or(&[], |ready| &ready.choices)
    }

    /// Whether an attack asks a kind of squad, so that its ask is for [`Squad::claim`].
    #[inline]
    pub fn is_for_squads(&self, attack: Attack) -> bool {
        self.ready(attack).is_some_and(|ready| ready.is_for_squads)
    }

    /// The units that an attack asks for.
    #[inline]
    pub fn cost(&self, attack: Attack) -> u16 {
        self.ready(attack).map_or(0, |ready| ready.cost)
    }

    /// The weights that the file gives an attack, to [`apply`](Scoring::apply) to its ask.
    #[inline]
    pub fn scoring(&self, attack: Attack) -> Option<&Scoring> {
        self.ready(attack)?.scoring.as_ref()
    }

    /// An owner's squad, for its members' calls.
    #[inline]
    pub fn squad(&self, squad: Owner) -> Option<&Squad> {
        Some(&self.holdings(squad)?.squad.as_ref()?.1)
    }

    #[inline(always)]
    fn pool_at(&self, place: Place, owner: Owner) -> Pool {
        let holdings = if place.is_shared { Some(&self.live.shared) } else { self.holdings(owner) };
        holdings.and_then(|it| it.pools.get(usize::from(place.row)).copied()).unwrap_or(NO_POOL)
    }

    #[inline(always)]
    fn ready(&self, attack: Attack) -> Option<&Ready> {
        self.live.attacks.get(usize::from(attack.0))
    }

    #[inline(always)]
    fn holdings(&self, owner: Owner) -> Option<&Holdings> {
        self.live.owners.get(owner.index as usize).filter(|it| it.generation == owner.generation)
    }
}

/// Setting up, and looking things up by name. Do that once, and keep the handle.
impl<const OWNERS: usize> Encounter<OWNERS> {
    /// An encounter with nothing in it. [`load`](Self::load) comes next.
    pub const fn new() -> Self {
        let shared = Holdings::new(Per::Encounter, 0);
        let live = Live { attacks: Vec::new(), cooldowns: Vec::new(), shared, owners: Vec::new(), generation: 0 };
        Self { design: Design::empty(), difficulty: None, live }
    }

    /// An attack, by a name in any case and with any separator.
    pub fn attack(&self, name: &str) -> Result<Attack> {
        self.design.find(&[Key::Attacks], name).map(|item| Attack(self.design.index_of(item) as u16))
    }

    /// Every attack.
    pub fn attacks(&self) -> impl Iterator<Item = Attack> + Clone + use<OWNERS> {
        (0..self.live.attacks.len() as u16).map(Attack)
    }

    /// The ask for an attack without its fallbacks, to ask [`would_grant`](crate::ArbiterIn::would_grant) about it alone.
    pub fn ask_alone(&self, attack: Attack, owner: Owner) -> Ask {
        let alone = |item| {
            let choices = self.tuning().choices(item).ok()?;
            self.tuning().ask(item, choices.get(..1)?, &self.live.cooldowns).ok()
        };
        let whole = self.ask(attack, owner);
        self.item_of(attack).and_then(alone).map_or(whole, |ask| ask.of(whole.pool()))
    }

    /// A pool, or a ring's attacks, for the arbiter's own calls. A reload replaces any rules that the game gives it.
    pub fn pool(&self, name: &str, owner: Owner) -> Result<Pool> {
        let item = self.design.find(&[Key::Pools, Key::Rings], name)?;
        let of = |holdings: &Holdings| holdings.pool(&self.design, item);
        of(&self.live.shared).or_else(|| of(self.holdings(owner)?)).ok_or_else(|| lacks("pool"))
    }

    /// A target's ring.
    pub fn ring(&self, name: &str, target: Owner) -> Result<Ring> {
        let item = self.design.find(&[Key::Rings], name)?;
        self.holdings(target).and_then(|it| it.ring(&self.design, item)).ok_or_else(|| lacks("ring"))
    }

    /// A cooldown, for asks that the game builds itself.
    pub fn cooldown(&self, name: &str) -> Result<Cooldown> {
        let index = self.design.index_of(self.design.find(&[Key::Cooldowns], name)?);
        self.live.cooldowns.get(index).copied().ok_or_else(|| crate::Error::UnknownCooldown.into())
    }

    /// The slots of one name in a pool, ring or squad, at any difficulty. A slot keeps its number through reloads.
    pub fn slots(&self, pool: &str, name: &str) -> Result<Slots> {
        self.tuning().slots_called(self.design.find(ASKED, pool)?, name)
    }

    /// An owner's squad, to change its members or their enemy.
    pub fn squad_mut(&mut self, squad: Owner) -> Result<&mut Squad> {
        self.holdings_mut(squad)?.squad.as_mut().map(|(_, squad)| squad).ok_or_else(|| lacks("squad"))
    }

    /// A target as a squad's enemy, for [`Squad::set_enemy`]. Its id is the target's bits, and its cap the squad's parent.
    pub fn enemy(&self, squad: Owner, target: Owner) -> Result<Enemy> {
        let &(kind, _) = self.squad_of(squad)?;
        let holdings = self.holdings(target).filter(|it| it.per == Per::Target).ok_or_else(|| lacks("target"))?;
        Ok(Enemy {
            id: target.to_bits(),
            cap: holdings.above(Some(&self.live.shared), self.tuning(), kind, Key::Parent)?,
        })
    }

    fn tuning(&self) -> Tuning<'_> {
        self.design.at(self.difficulty)
    }

    /// With its kind.
    fn squad_of(&self, owner: Owner) -> Result<&(Item, Squad)> {
        self.holdings(owner).and_then(|it| it.squad.as_ref()).ok_or_else(|| lacks("squad"))
    }

    fn item_of(&self, attack: Attack) -> Option<Item> {
        self.design.all(Key::Attacks).nth(attack.0.into())
    }

    fn holdings_mut(&mut self, owner: Owner) -> Result<&mut Holdings> {
        let holdings = self.live.owners.get_mut(owner.index as usize);
        holdings.filter(|it| it.generation == owner.generation && it.generation != 0).ok_or_else(|| lacks("owner"))
    }
}

fn lacks(thing: &str) -> EncounterError {
    let text = format_args!("there is no such {thing}: the owner was removed, or is not the kind that has one");
    EncounterError::new(Problem::UnknownOwner, text)
}
