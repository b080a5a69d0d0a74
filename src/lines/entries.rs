//! Each row's place, and the key that orders it.

use core::ops::{Index, IndexMut};

use crate::api::time::Instant;
use crate::shape::{VARIED, unless_left_out};
use crate::store::extent::PerRow;
use crate::store::heap::{Key, Keyed, Node, Nodes};
use crate::store::list::{Links, Listed};
use crate::store::storage::{Storage, StorageMut};
use crate::store::table::{Table, tables};

/// Added to every arrival, so that the largest head start cannot take it below zero.
const HEAD_START_ROOM: u64 = 1 << 52;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Entry {
    pub(super) node: Node,
    /// A waiter's priority when it was last looked at. For an offer: its number, less the time at which it was made.
    pub(super) weight: i32,
    /// When its wait began, or the wait before if it has kept its seniority.
    pub arrival: Instant,
    /// The number of its last turn, which breaks ties.
    pub last_turn: u64,
}

impl Listed for Entry {
    #[inline(always)]
    fn links(&self) -> &Links {
        &self.node.links
    }

    #[inline(always)]
    fn links_mut(&mut self) -> &mut Links {
        &mut self.node.links
    }
}

/// Where a row is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Nowhere,
    /// In a heap, in order. The tick hears of any change to its priority.
    Sorted,
    /// In a list, since its priority keeps changing.
    Loose,
    /// Out of the line until a time.
    Parked,
    /// Among the pool's offers and tickets.
    Holding,
    /// Turned away by a pool with no line, and in the heap of what it lacks.
    Hungry,
}

/// A [`Place`], and how the row is ordered there.
#[derive(Clone, Copy, Default)]
pub(super) struct Filing(u8);

impl Filing {
    /// Its priority comes before its arrival.
    const STRICT: u8 = 1 << 3;
    /// It is parked, and sorted or loose in a shared cooldown's queue and not in its pool's.
    const ON_COOLDOWN: u8 = 1 << 4;

    #[inline(always)]
    pub fn new(place: Place, strict: bool, on_cooldown: bool) -> Self {
        Self(place as u8 | if strict { Self::STRICT } else { 0 } | if on_cooldown { Self::ON_COOLDOWN } else { 0 })
    }

    #[inline(always)]
    pub fn place(self) -> Place {
        match self.0 & 7 {
            0 => Place::Nowhere,
            1 => Place::Sorted,
            2 => Place::Loose,
            3 => Place::Parked,
            4 => Place::Holding,
            _ => Place::Hungry,
        }
    }

    #[inline(always)]
    pub fn moved_to(self, place: Place) -> Self {
        Self(self.0 & !7 | place as u8)
    }

    #[inline(always)]
    pub fn is_strict(self) -> bool {
        self.0 & Self::STRICT != 0
    }

    #[inline(always)]
    pub fn is_on_cooldown(self) -> bool {
        self.0 & Self::ON_COOLDOWN != 0
    }
}

/// Lower goes first. A line that is not strict ranks as strict priority 0, for where two meet at a shared cooldown.
#[inline(always)]
pub(crate) fn key(row: usize, arrival: Instant, last_turn: u64, priority: i32, strict: bool) -> Key {
    let (rank, head_start) = if strict { (priority, 0) } else { (0, priority) };
    let time = (arrival + HEAD_START_ROOM).wrapping_add_signed(-i64::from(head_start) * 1_000_000);
    Key { tier: i32::MAX.abs_diff(rank), time, turn: last_turn, id: row as u32 }
}

tables! {
    struct Entries {
        entries: Table<S, Entry, PerRow>,
        pub(super) filings: Table<S, Filing, PerRow>,
    }
}

impl<S: Storage> Entries<S> {
    #[inline(always)]
    pub fn key_with(&self, row: usize, priority: i32) -> Key {
        let entry = &self.entries[row];
        key(row, entry.arrival, entry.last_turn, priority, self.filings[row].is_strict())
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        self.entries.prefetch(row);
    }
}

impl<S: Storage> Index<usize> for Entries<S> {
    type Output = Entry;

    #[inline(always)]
    fn index(&self, row: usize) -> &Entry {
        &self.entries[row]
    }
}

impl<S: StorageMut> IndexMut<usize> for Entries<S> {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut Entry {
        &mut self.entries[row]
    }
}

impl<S: Storage> Nodes for Entries<S> {
    #[inline(always)]
    fn node(&self, row: usize) -> &Node {
        &self.entries[row].node
    }
}

impl<S: StorageMut> Keyed for Entries<S> {
    #[inline(always)]
    fn node_mut(&mut self, row: usize) -> &mut Node {
        &mut self.entries[row].node
    }

    #[inline(always)]
    fn key(&self, row: usize) -> Key {
        let (entry, filing) = (&self.entries[row], self.filings[row]);
        let (priority, strict) = unless_left_out::<S, _>(VARIED, (0, false), || (entry.weight, filing.is_strict()));
        key(row, entry.arrival, entry.last_turn, priority, strict)
    }
}

/// The entries in some other order than a line's.
pub(super) struct ByKey<'a, S: Storage, F>(pub &'a mut Entries<S>, pub F);

impl<S: Storage, F> Nodes for ByKey<'_, S, F> {
    fn node(&self, row: usize) -> &Node {
        self.0.node(row)
    }
}

impl<S: StorageMut, F: Fn(usize, &Entry) -> Key> Keyed for ByKey<'_, S, F> {
    fn node_mut(&mut self, row: usize) -> &mut Node {
        self.0.node_mut(row)
    }

    fn key(&self, row: usize) -> Key {
        self.1(row, &self.0[row])
    }
}
