//! Pairing heaps, linked through the rows of a table.
//!
//! Joining is O(1), and leaving is O(log n) amortised. A row that joins behind the last to join hangs from it, so a
//! line that fills in order is a chain, and its front leaves in O(1). Keys are unique, so the order in which rows come
//! out never depends on the heap's shape.

use core::hint::select_unpredictable;
use core::iter;

use super::list::{Link, Links};

/// Lower goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(crate) struct Key {
    pub tier: u32,
    pub time: u64,
    pub turn: u64,
    pub id: u32,
}

impl Key {
    #[inline(always)]
    pub fn first_of(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.filter(|a| b.is_none_or(|b| a.is_before(b))).or(b)
    }

    /// `<` as one wide subtraction, with no branch to mispredict.
    #[inline(always)]
    pub fn is_before(self, other: Self) -> bool {
        let wide = |high: u64, low: u64| u128::from(high) << 64 | u128::from(low);
        let behind = wide(self.turn, self.id.into()) < wide(other.turn, other.id.into());
        wide(self.tier.into(), self.time) < wide(other.tier.into(), other.time) + u128::from(behind)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// Siblings. A first child's `prev` is its parent.
    pub links: Links,
    pub child: Link,
}

/// A table whose rows can each be in one heap.
pub(crate) trait Nodes {
    fn node(&self, id: usize) -> &Node;
}

pub(crate) trait Keyed: Nodes {
    fn node_mut(&mut self, id: usize) -> &mut Node;
    /// It must not change while the row is in a heap.
    fn key(&self, id: usize) -> Key;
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
    pub fn push(&mut self, rows: &mut impl Keyed, id: usize) {
        *rows.node_mut(id) = Node::default();
        match (self.top.get(), self.last.get()) {
            (None, _) => self.top = Link::to(id),
            (_, Some(last)) if rows.key(last).is_before(rows.key(id)) => adopt(rows, last, id),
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
    pub fn remove(&mut self, rows: &mut impl Keyed, id: usize) {
        if self.last == Link::to(id) {
            self.last = Link::NONE;
        }
        let Node { links, child, .. } = *rows.node(id);
        let heir = match child.get() {
            Some(first) if rows.node(first).links.next != Link::NONE => Link::to(meld_siblings(rows, first)),
            _ => child,
        };
        if self.top == Link::to(id) {
            self.top = heir;
            return;
        }
        // The heir is no earlier than the row that leaves, so it can take that row's place.
        let (forward, back) = heir.get().map_or((links.next, links.prev), |at| {
            rows.node_mut(at).links = links;
            (heir, heir)
        });
        if let Some(prev) = links.prev.get() {
            let prev = rows.node_mut(prev);
            *(if prev.child == Link::to(id) { &mut prev.child } else { &mut prev.links.next }) = forward;
        }
        if let Some(next) = links.next.get() {
            rows.node_mut(next).links.prev = back;
        }
    }

    pub fn pop(&mut self, rows: &mut impl Keyed) -> Option<usize> {
        self.first().inspect(|&id| self.remove(rows, id))
    }

    /// The row after `id` in a walk over all of them, in no set order.
    #[inline(always)]
    pub fn after(self, rows: &impl Nodes, mut id: usize) -> Option<usize> {
        let mut next = rows.node(id).child;
        while next == Link::NONE && self.top != Link::to(id) {
            next = rows.node(id).links.next;
            if next == Link::NONE {
                id = parent(rows, id)?;
            }
        }
        next.get()
    }

    pub fn iter(self, rows: &impl Nodes) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.first(), move |&id| self.after(rows, id))
    }
}

fn parent(rows: &impl Nodes, mut id: usize) -> Option<usize> {
    loop {
        let prev = rows.node(id).links.prev.get()?;
        if rows.node(prev).child == Link::to(id) {
            return Some(prev);
        }
        id = prev;
    }
}

#[inline(always)]
fn adopt(rows: &mut impl Keyed, parent: usize, child: usize) {
    let next = core::mem::replace(&mut rows.node_mut(parent).child, Link::to(child));
    rows.node_mut(next.or(child)).links.prev = Link::to(child);
    rows.node_mut(child).links = Links { next, prev: Link::to(parent) };
}

/// Returns the top of the two, whose own sibling links are left as they were.
#[inline(always)]
fn meld(rows: &mut impl Keyed, a: usize, b: usize) -> usize {
    let (top, other) = select_unpredictable(rows.key(a).is_before(rows.key(b)), (a, b), (b, a));
    adopt(rows, top, other);
    top
}

/// Pairs siblings off from the left, then melds the pairs from the right.
#[inline(never)]
fn meld_siblings(rows: &mut impl Keyed, first: usize) -> usize {
    let (mut top, mut pairs) = (first, Link::NONE);
    loop {
        let mut rest = Link::NONE;
        if let Some(second) = rows.node(top).links.next.get() {
            rest = rows.node(second).links.next;
            top = meld(rows, top, second);
        }
        let Some(rest) = rest.get() else { break };
        rows.node_mut(top).links.next = pairs;
        (top, pairs) = (rest, Link::to(top));
    }
    while let Some(pair) = pairs.get() {
        pairs = rows.node(pair).links.next;
        top = meld(rows, top, pair);
    }
    top
}
