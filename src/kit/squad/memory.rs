//! What a squad knows of its enemy. Parallel jobs read and write it without a lock.

use core::fmt;
use core::time::Duration;

use crate::Span;
use crate::kit::save::{halves, join_halves};
use crate::store::sync::{Atomic32, Atomic64, PARALLEL};

/// Where and when a squad last saw its enemy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Where the enemy was.
    pub position: [f32; 3],
    /// The arbiter's [time](crate::ArbiterIn::now) then.
    pub at: Duration,
}

/// A sighting as words: its time plus one, x and y, then z. All zero is none.
type Page = [u64; 3];

#[derive(Default)]
pub(super) struct Memory {
    /// The time of the last contact, shifted left, over a bit for having been eluded since the last pause.
    contact: Atomic64,
    /// Twice the number of finished sightings, plus one while another is being written.
    version: Atomic32,
    /// Sightings go to each in turn, so that a reader never waits for a writer.
    pages: [[Atomic64; 3]; 2],
}

impl Memory {
    /// Of an enemy that is new at `now`.
    pub fn starting(now: Span) -> Self {
        Self::holding([now.0 << 1, 0, 0, 0])
    }

    pub fn is_eluded(&self, now: Span, after: Span) -> bool {
        eluded(self.contact.get(), now, after)
    }

    /// Notes that the enemy is seen. With `pausing`, returns whether this call used up its having eluded the squad.
    pub fn make_contact(&self, now: Span, after: Span, pausing: bool) -> bool {
        let old = self.contact.update::<PARALLEL>(|old| now.0 << 1 | u64::from(!pausing && eluded(old, now, after)));
        pausing && eluded(old, now, after)
    }

    /// Does nothing if another job is in the middle of this, since that sighting is just as fresh.
    pub fn record(&self, now: Span, position: [f32; 3]) {
        let idle = self.version.get() & !1;
        if self.version.replace::<PARALLEL>(idle, idle + 1) {
            let [x, y, z] = position.map(f32::to_bits);
            self.write_page(idle.wrapping_add(2), [now.0 + 1, join_halves(x, y), z.into()]);
            self.version.update::<PARALLEL>(|writing| writing.wrapping_add(1));
        }
    }

    pub fn sighting(&self) -> Option<Sighting> {
        sighting_on(self.read_page())
    }

    pub fn words(&self) -> [u64; 4] {
        let [at, xy, z] = self.read_page();
        [self.contact.get(), at, xy, z]
    }

    /// Undoes [`words`](Self::words), unless no memory could have given them.
    pub fn from_words(words: [u64; 4]) -> Option<Self> {
        let [contact, page @ ..] = words;
        let [at, _, z] = page;
        let possible = sighting_on(page).map_or(page == [0; 3], |sighting| {
            at - 1 <= contact >> 1 && z <= u32::MAX.into() && is_finite(sighting.position)
        });
        possible.then(|| Self::holding(words))
    }

    fn holding([contact, page @ ..]: [u64; 4]) -> Self {
        let memory = Self::default();
        memory.contact.set(contact);
        memory.write_page(0, page);
        memory
    }

    fn page(&self, version: u32) -> &[Atomic64; 3] {
        let [even, odd] = &self.pages;
        if version & 2 == 0 { even } else { odd }
    }

    fn write_page(&self, version: u32, page: Page) {
        self.page(version).iter().zip(page).for_each(|(word, value)| word.set(value));
    }

    fn read_page(&self) -> Page {
        loop {
            let version = self.version.get() & !1;
            let page = self.page(version).each_ref().map(Atomic64::get);
            // The next writer but one is the first to touch this page, so a retry means that another job got through.
            if self.version.get().wrapping_sub(version) <= 2 {
                return page;
            }
        }
    }
}

pub(super) fn is_finite(position: [f32; 3]) -> bool {
    position.iter().all(|part| part.is_finite())
}

fn eluded(contact: u64, now: Span, after: Span) -> bool {
    contact & 1 != 0 || now.0.saturating_sub(contact >> 1) > after.0
}

fn sighting_on([at, xy, z]: Page) -> Option<Sighting> {
    let (x, y) = halves(xy);
    Some(Sighting { position: [x, y, z as u32].map(f32::from_bits), at: Duration::from_nanos(at.checked_sub(1)?) })
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self::holding(self.words())
    }
}

impl PartialEq for Memory {
    fn eq(&self, other: &Self) -> bool {
        self.words() == other.words()
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").field("contact", &self.contact.get()).field("sighting", &self.sighting()).finish()
    }
}
