//! The records of an arbiter's snapshot, format version 2. `docs/snapshot-format.md` specifies them.
//!
//! A record is a head word, then its fields that are not zero. Each field below is one word, in this order.

use super::rules::RULE_WORDS;
use crate::envelope::{Reader, Writer};

/// The low byte of a head word is the kind. Each bit above it says that a field is present.
const KIND_BITS: u32 = 8;

/// A value that is saved as a fixed number of words.
pub(super) trait Field: Copy {
    fn each(self, put: &mut impl FnMut(u64));
    /// `None` if a word is too large for it.
    fn take(next: &mut impl FnMut() -> Option<u64>) -> Option<Self>;
}

macro_rules! word_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            #[inline(always)]
            fn each(self, put: &mut impl FnMut(u64)) {
                put(self.into());
            }

            #[inline(always)]
            fn take(next: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
                next()?.try_into().ok()
            }
        }
    )*};
}

word_fields!(u8, u16, u32, u64);

impl Field for bool {
    #[inline(always)]
    fn each(self, put: &mut impl FnMut(u64)) {
        put(self.into());
    }

    #[inline(always)]
    fn take(next: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
        next().filter(|&word| word <= 1).map(|word| word == 1)
    }
}

impl<T: Field + Default, const N: usize> Field for [T; N] {
    #[inline(always)]
    fn each(self, put: &mut impl FnMut(u64)) {
        self.into_iter().for_each(|field| field.each(put));
    }

    #[inline(always)]
    fn take(next: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
        let mut fields = [T::default(); N];
        for field in &mut fields {
            *field = T::take(next)?;
        }
        Some(fields)
    }
}

macro_rules! records {
    ($($(#[$doc:meta])* $kind:literal $name:ident { $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq)]
        pub(crate) struct $name {
            $($(#[$note])* pub $field: $type,)*
        }

        impl $crate::snapshot::record::Field for $name {
            #[inline(always)]
            fn each(self, put: &mut impl FnMut(u64)) {
                $(self.$field.each(put);)*
            }

            #[inline(always)]
            fn take(next: &mut impl FnMut() -> Option<u64>) -> Option<Self> {
                Some(Self { $($field: $crate::snapshot::record::Field::take(next)?,)* })
            }
        }

        impl $crate::snapshot::record::Kind for $name {
            const KIND: u8 = $kind;
        }
    )*};
}

pub(super) use records;

pub(super) trait Kind: Field {
    const KIND: u8;

    #[inline(always)]
    fn write(self, writer: &mut Writer<'_>) {
        let (mut words, mut len, mut head, mut at) = ([0; 64], 0, u64::from(Self::KIND), KIND_BITS);
        self.each(&mut |word| {
            words[len % 64] = word;
            (len, head, at) = (len + usize::from(word != 0), head | u64::from(word != 0) << at, at + 1);
        });
        writer.put(head);
        words.into_iter().take(len).for_each(|word| writer.put(word));
    }

    #[inline(always)]
    fn read(head: u64, reader: &mut Reader<'_>) -> Option<Self> {
        let mut present = head >> KIND_BITS;
        let record = Self::take(&mut || {
            let word = if present & 1 == 0 { Some(0) } else { reader.next() };
            present >>= 1;
            word
        });
        record.filter(|_| present == 0 && head as u8 == Self::KIND)
    }
}

records! {
    /// Once, first.
    1 ClockRecord { now: u64, seed: u64, generation: u32, retired_turns: u16, first_serial: u16, spawned: u32 }
    /// Each pool and cooldown, by row.
    2 PoolRecord {
        id: u16,
        /// 0 for a pool, 1 for a shared cooldown and 2 for a personal one, or 3 and 4 for those that start at the end.
        kind: u8,
        generation: u32,
        /// Its row plus one.
        parent: u16,
        owns_slots: bool, bypassed: bool, has_line: bool, abandoned: bool, blocked: u32,
        opens_at: u64, named_until: u64, shut_until: u64, calm_at: u64, refilling: u16, refill_at: u64,
        last_turn: u64, peak: u16, idle: u64, expiries: u32, steals: u32, lapsed: u32, lapse_run: u8, last_lapse: u64,
        own_settings: u16, rules: [u64; RULE_WORDS],
        minimum: u16, headroom: u16, interrupt: bool,
        /// One less than `together`.
        partners: u8,
        shuffle: u64,
        /// Its row plus one.
        second_parent: u16,
        jumps: u8,
        /// Of `lease`, `reissue` and `refill`.
        spreads: [u64; 3],
    }
    /// Each agent, by index, followed by its rows.
    3 AgentRecord {
        index: u32, generation: u32,
        /// Its pool's row plus one.
        tie: u16,
        close_to: u32, close_since: u64, next_shove: u64, cooldown_lanes: u8, cooldowns: [u16; 4], ready_at: [u64; 4],
        /// For a cooldown that is held: its ticket's lane times 65,536, plus its serial, plus one.
        held_by: [u32; 4],
    }
    /// Each row that has anything in it, by index and then lane, followed by its two claims and its ask.
    4 RowRecord {
        index: u32, lane: u8,
        turns: u32, fallbacks: [u16; 3], lapsed: u16, longest_wait: u64,
        /// Plus one.
        finished_at: u64,
        last_turn: u64, since: u64, arrival: u64, passed: u8, missed: u8, robbed: u8, fell_back: u8, patience: u16,
        senior: bool, offer_lapsed: bool, reissue_at: u64, barred: bool, barred_until: u64,
        /// A ticket's last renewal, when a parked waiter wakes, or a hungry row's last refusal.
        time: u64,
        parked: bool, parked_on: u16, refile: bool, followed_up: bool,
        offer_number: u64, offer_timed: bool, offered_at: u64, offer_ends: u64,
        offer_fell_back: bool, offer_exclusive: bool, offer_names_personal: bool, offer_cooldowns: [u16; 3],
        /// How the known claim ended, if any claim has since calls were last taken in.
        ending: u8, ending_of_ticket: bool, ending_names_gap: bool,
        report: u8, report_of_ticket: bool, report_agent: u32, report_pool: u32,
    }
    /// Each event of the last tick, in order.
    5 EventRecord { index: u32, generation: u32, lane: u8, pool: u16, pool_generation: u32, end: u8 }
    /// Each row that is next for a shared cooldown, by the cooldown's row.
    6 NextRecord { cooldown: u16, index: u32, lane: u8 }
    /// Each follow-up that waits, in order.
    7 FollowUpRecord { index: u32, lane: u8 }
    8 ClaimRecord {
        /// From 0: none, waiting, an offer, held, locked.
        state: u8,
        serial: u16, pool: u16, cost: u16, choice: u8,
        /// Plus one.
        slot: u8,
        bypassed: bool,
        /// From 0: none, waiting, turned down, turned down and heard of.
        follow_up: u8,
        lost: u8, refusal: u8, refused_by: u16,
        grouped: bool, accepted: bool,
    }
    9 AskRecord {
        priority: u32,
        /// Plus one.
        near: u32,
        /// How far it is below 65,535.
        max_cost: u16,
        preferred: u32, lease: u64, give_up_after: u64, costs: [u16; 4],
        /// Inverted.
        slots: [u32; 4],
        cooldowns: [[u16; 3]; 4],
        urgent: bool,
        /// Each choice's row plus one. Zero is the claim's for the first, and the first's for the others.
        pools: [u16; 4],
    }
    /// Each pool that has an owner, after that agent and by row.
    10 OwnerRecord { index: u32, pool: u16 }
    /// Each key, by index. The generation is zero unless its agent has been removed.
    11 KeyRecord { index: u32, generation: u32, key: u64 }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SavedRow {
    pub row: RowRecord,
    /// As calls have left it.
    pub claim: ClaimRecord,
    /// As it was last taken in.
    pub known: ClaimRecord,
    pub ask: AskRecord,
    /// Format 1 keeps the gap that a release named with the row, and not with the pool.
    pub named_gap: u64,
}

impl SavedRow {
    #[inline(always)]
    pub(super) fn write(&self, writer: &mut Writer<'_>) {
        self.row.write(writer);
        self.claim.write(writer);
        self.known.write(writer);
        self.ask.write(writer);
    }
}

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "they are read one at a time")]
pub(crate) enum Record {
    Clock(ClockRecord),
    Pool(PoolRecord),
    Agent(AgentRecord),
    Row(SavedRow),
    Event(EventRecord),
    Next(NextRecord),
    FollowUp(FollowUpRecord),
    Owner(OwnerRecord),
    Key(KeyRecord),
}

impl Record {
    #[inline(always)]
    pub(super) fn read(head: u64, reader: &mut Reader<'_>) -> Option<Self> {
        Some(match head as u8 {
            ClockRecord::KIND => Self::Clock(Kind::read(head, reader)?),
            PoolRecord::KIND => Self::Pool(Kind::read(head, reader)?),
            AgentRecord::KIND => Self::Agent(Kind::read(head, reader)?),
            RowRecord::KIND => Self::Row(SavedRow {
                row: Kind::read(head, reader)?,
                claim: Kind::read(reader.next()?, reader)?,
                known: Kind::read(reader.next()?, reader)?,
                ask: Kind::read(reader.next()?, reader)?,
                named_gap: 0,
            }),
            EventRecord::KIND => Self::Event(Kind::read(head, reader)?),
            NextRecord::KIND => Self::Next(Kind::read(head, reader)?),
            OwnerRecord::KIND => Self::Owner(Kind::read(head, reader)?),
            KeyRecord::KIND => Self::Key(Kind::read(head, reader)?),
            _ => Self::FollowUp(Kind::read(head, reader)?),
        })
    }
}
