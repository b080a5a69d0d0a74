//! Lines: pairing heaps, linked through the rows of a table.
//!
//! Joining is O(1), and leaving is O(log n) amortised. A row that joins behind the last to join hangs from it, so a
//! line that fills in order is a chain, and its front leaves in O(1). Keys are unique, so the order in which rows come
//! out never depends on the heap's shape.

use core::iter;
use core::ops::{Index, IndexMut};

use super::list::{Link, Links};

/// Lower goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(crate) struct Key {
    pub tier: u32,
    pub time: u64,
    pub serial: u64,
    pub id: u32,
}

impl Key {
    /// `<` as one wide subtraction, with no branch to mispredict.
    #[inline(always)]
    fn is_before(self, other: Self) -> bool {
        let wide = |high: u64, low: u64| u128::from(high) << 64 | u128::from(low);
        let behind = wide(self.serial, self.id.into()) < wide(other.serial, other.id.into());
        wide(self.tier.into(), self.time) < wide(other.tier.into(), other.time) + u128::from(behind)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub key: Key,
    /// Siblings. A first child's `prev` is its parent.
    pub links: Links,
    pub child: Link,
}

/// A row that can be in one heap.
pub(crate) trait Heaped {
    fn node(&self) -> &Node;
    fn node_mut(&mut self) -> &mut Node;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Heap {
    top: Link,
    last: Link,
}

impl Heap {
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        self.top.get()
    }

    /// The row that the next to join is compared with.
    #[inline(always)]
    pub fn last(self) -> Link {
        self.last
    }

    #[inline(always)]
    pub fn push(&mut self, rows: &mut impl IndexMut<usize, Output: Heaped>, id: usize, key: Key) {
        *rows[id].node_mut() = Node { key, ..Node::default() };
        match (self.top.get(), self.last.get()) {
            (None, _) => self.top = Link::to(id),
            (_, Some(last)) if rows[last].node().key.is_before(key) => adopt(rows, last, id),
            (Some(top), last) => {
                self.top = Link::to(meld(rows, top, id));
                if last.is_some() {
                    return;
                }
            }
        }
        self.last = Link::to(id);
    }

    #[inline(always)]
    pub fn remove(&mut self, rows: &mut impl IndexMut<usize, Output: Heaped>, id: usize) {
        if self.last == Link::to(id) {
            self.last = Link::NONE;
        }
        let Node { links, child, .. } = *rows[id].node();
        let heir = match child.get() {
            Some(first) if rows[first].node().links.next != Link::NONE => Link::to(meld_siblings(rows, first)),
            _ => child,
        };
        if self.top == Link::to(id) {
            self.top = heir;
            return;
        }
        // The heir is no earlier than the row that leaves, so it can take that row's place.
        let (forward, back) = heir.get().map_or((links.next, links.prev), |at| {
            rows[at].node_mut().links = links;
            (heir, heir)
        });
        if let Some(prev) = links.prev.get() {
            let prev = rows[prev].node_mut();
            *(if prev.child == Link::to(id) { &mut prev.child } else { &mut prev.links.next }) = forward;
        }
        if let Some(next) = links.next.get() {
            rows[next].node_mut().links.prev = back;
        }
    }

    pub fn pop(&mut self, rows: &mut impl IndexMut<usize, Output: Heaped>) -> Option<usize> {
        self.first().inspect(|&id| self.remove(rows, id))
    }

    /// Every row, in no set order.
    pub fn iter(self, rows: &impl Index<usize, Output: Heaped>) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.first(), move |&from| {
            let mut id = from;
            let mut next = rows[id].node().child;
            while next == Link::NONE && self.top != Link::to(id) {
                next = rows[id].node().links.next;
                if next == Link::NONE {
                    id = parent(rows, id)?;
                }
            }
            next.get()
        })
    }
}

fn parent(rows: &impl Index<usize, Output: Heaped>, mut id: usize) -> Option<usize> {
    loop {
        let prev = rows[id].node().links.prev.get()?;
        if rows[prev].node().child == Link::to(id) {
            return Some(prev);
        }
        id = prev;
    }
}

#[inline(always)]
fn adopt(rows: &mut impl IndexMut<usize, Output: Heaped>, parent: usize, child: usize) {
    let next = core::mem::replace(&mut rows[parent].node_mut().child, Link::to(child));
    rows[child].node_mut().links = Links { next, prev: Link::to(parent) };
    if let Some(next) = next.get() {
        rows[next].node_mut().links.prev = Link::to(child);
    }
}

/// Returns the top of the two, whose own sibling links are left as they were.
#[inline(always)]
fn meld(rows: &mut impl IndexMut<usize, Output: Heaped>, a: usize, b: usize) -> usize {
    let (top, other) = if rows[a].node().key.is_before(rows[b].node().key) { (a, b) } else { (b, a) };
    adopt(rows, top, other);
    top
}

/// Pairs siblings off from the left, then melds the pairs from the right.
#[inline(never)]
fn meld_siblings(rows: &mut impl IndexMut<usize, Output: Heaped>, first: usize) -> usize {
    let (mut top, mut pairs) = (first, Link::NONE);
    loop {
        let mut rest = Link::NONE;
        if let Some(second) = rows[top].node().links.next.get() {
            rest = rows[second].node().links.next;
            top = meld(rows, top, second);
        }
        let Some(rest) = rest.get() else { break };
        rows[top].node_mut().links.next = pairs;
        (top, pairs) = (rest, Link::to(top));
    }
    while let Some(pair) = pairs.get() {
        pairs = rows[pair].node().links.next;
        top = meld(rows, top, pair);
    }
    top
}
