//! Unordered lists, linked through the rows of a table.

use core::hint::select_unpredictable;
use core::iter;
use core::ops::{Index, IndexMut};

/// A row's index plus one, so that zero is none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Link(u32);

impl Link {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn to(id: usize) -> Self {
        Self(id as u32 + 1)
    }

    /// For a prefetch, which a wrong row does no harm.
    #[inline(always)]
    pub fn or_any(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }

    /// The row, or `id` if there is none. Writing to one's own row in vain costs less than a branch.
    #[inline(always)]
    pub fn or(self, id: usize) -> usize {
        select_unpredictable(self == Self::NONE, id, self.or_any())
    }

    #[inline(always)]
    pub fn get(self) -> Option<usize> {
        self.0.checked_sub(1).map(|id| id as usize)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub next: Link,
    pub prev: Link,
}

/// A row that can be in one list.
pub(crate) trait Listed {
    fn links(&self) -> &Links;
    fn links_mut(&mut self) -> &mut Links;
}

impl Links {
    /// For a row that is in no list, and has a number to keep.
    #[inline(always)]
    pub fn holding(number: u64) -> Self {
        Self { next: Link(number as u32), prev: Link((number >> 32) as u32) }
    }

    #[inline(always)]
    pub fn number(self) -> u64 {
        u64::from(self.prev.0) << 32 | u64::from(self.next.0)
    }
}

impl Listed for Links {
    #[inline(always)]
    fn links(&self) -> &Links {
        self
    }

    #[inline(always)]
    fn links_mut(&mut self) -> &mut Links {
        self
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct List(Link);

impl List {
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        self.0.get()
    }

    #[inline(always)]
    pub fn push(&mut self, rows: &mut impl IndexMut<usize, Output: Listed>, id: usize) {
        rows[self.0.or(id)].links_mut().prev = Link::to(id);
        *rows[id].links_mut() = Links { next: self.0, prev: Link::NONE };
        self.0 = Link::to(id);
    }

    #[inline(always)]
    pub fn remove(&mut self, rows: &mut impl IndexMut<usize, Output: Listed>, id: usize) {
        let Links { next, prev } = *rows[id].links();
        rows[prev.or(id)].links_mut().next = next;
        rows[next.or(id)].links_mut().prev = prev;
        self.0 = select_unpredictable(prev == Link::NONE, next, self.0);
    }

    pub fn pop(&mut self, rows: &mut impl IndexMut<usize, Output: Listed>) -> Option<usize> {
        self.first().inspect(|&id| self.remove(rows, id))
    }

    pub fn iter(self, rows: &impl Index<usize, Output: Listed>) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.first(), |&id| rows[id].links().next.get())
    }
}
