//! Snapshots that no arbiter wrote: taken apart into records, changed, and given a checksum that holds.

use xxhash_rust::xxh64::xxh64;

use super::call::{Answer, Call};
use super::compare::{Audited, audit, same, save};
use super::director::{Checked, Player, Subject};
use super::guarantees::remove_everyone;
use super::script::Edit;

pub fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

/// Frames a body under a snapshot's first word, which is its tag and version.
pub fn seal(first: u64, body: &[u64]) -> Vec<u8> {
    let absorb =
        |hash, block: &[u64]| xxh64(&block.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), hash);
    let checksum = body.chunks(64).fold(absorb(0, &[first]), absorb);
    let length = (body.len() as u64 + 3) * 8;
    [&[first, length], body, &[checksum]].concat().into_iter().flat_map(u64::to_le_bytes).collect()
}

impl Edit {
    pub fn apply(self, word: u64) -> u64 {
        let (bit, amount) = (1 << self.amount.below(64), u64::from(self.amount.0));
        let nudges = [word ^ bit, word ^ bit, word.wrapping_add(bit), word.wrapping_sub(bit), word ^ 1 << (amount % 8)];
        let values = [0, amount % 16, bit - 1, u64::MAX - amount % 4, amount * 1_000_000];
        if self.how.is_high() { self.how.of(&values) } else { self.how.of(&nudges) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: u8,
    pub fields: [u64; 56],
}

#[derive(Clone)]
pub struct Forgery {
    first: u64,
    pub records: Vec<Record>,
}

impl Forgery {
    pub fn of(arbiter: &mut Subject) -> Self {
        Self::read(&save(arbiter))
    }

    pub fn read(bytes: &[u8]) -> Self {
        let words = words(bytes);
        let (mut body, mut records) = (words[2..words.len() - 1].iter().copied(), Vec::new());
        while let Some(head) = body.next() {
            let field = |at| if head >> 8 >> at & 1 == 1 { body.next().expect("the field is present") } else { 0 };
            records.push(Record { kind: head as u8, fields: std::array::from_fn(field) });
        }
        Self { first: words[0], records }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let body = self.records.iter().flat_map(|Record { kind, fields }| {
            let present = fields.iter().rev().fold(0, |bits, &field| bits << 1 | u64::from(field != 0));
            [present << 8 | u64::from(*kind)].into_iter().chain(fields.iter().copied().filter(|&field| field != 0))
        });
        seal(self.first, &body.collect::<Vec<_>>())
    }

    /// Returns what it did, in words.
    fn edit(&mut self, at: usize, edit: Edit) -> String {
        let at = at % self.records.len();
        let width = [6, 56, 19, 44, 6, 3, 2, 13, 31, 2, 3][usize::from(self.records[at].kind - 1)];
        let field = edit.field.below(width);
        let Record { kind, fields: before } = self.records[at];
        match edit.how.0 {
            255 if at > 0 => drop(self.records.remove(at)),
            254 => self.records.insert(at, self.records[at].clone()),
            224.. => self.records[at].fields[field] = self.records[edit.amount.below(self.records.len())].fields[field],
            _ => self.records[at].fields[field] = edit.apply(before[field]),
        }
        let after = self.records.get(at).map(|record| record.fields[field]);
        format!("record {at}, of kind {kind}: field {field} from {:x} to {after:x?}", before[field])
    }
}

/// An empty arbiter whose counters have already run.
pub fn aged(nanoseconds: u64, pools_added: u32) -> Box<Subject> {
    let mut arbiter = Subject::boxed();
    let mut forgery = Forgery::of(&mut arbiter);
    forgery.records[0].fields[..3].copy_from_slice(&[nanoseconds, 0, pools_added.into()]);
    arbiter.restore(&forgery.bytes()).expect("an empty arbiter may have any counts");
    arbiter
}

/// Restores bytes from anywhere. A refusal must change nothing, and anything else must be a sound fight.
pub fn try_restore(arbiter: &mut Subject, bytes: &[u8]) -> Checked<bool> {
    let before = arbiter.state_hash();
    if arbiter.restore(bytes).is_err() {
        return same("the hash after a refused restore", &arbiter.state_hash(), &before).map(|()| false);
    }
    audit(arbiter)?;
    let again = save(arbiter);
    same("restoring what was restored", &arbiter.restore(&again), &Ok(())).map(|()| true)
}

/// At each reload, restores forged snapshots of the fight, and goes on from the last.
pub struct Forged {
    fight: Audited,
    scratch: Box<Subject>,
    pub accepted: u32,
    pub refused: u32,
}

impl Default for Forged {
    fn default() -> Self {
        Self { fight: Audited(Subject::boxed()), scratch: Subject::boxed(), accepted: 0, refused: 0 }
    }
}

impl Forged {
    fn reload(&mut self, edits: [Edit; 2]) -> Checked {
        let mut forgery = Forgery::of(&mut self.fight.0);
        // The same edit in a run of records, so that one script tries many.
        for at in (0..8).map(|offset| usize::from(edits[0].record.0) + offset) {
            let mut forgery = forgery.clone();
            let change = forgery.edit(at, edits[0]);
            self.try_out(&forgery).map_err(|fault| format!("{change}\n{fault}"))?;
        }
        let changes = edits.map(|edit| forgery.edit(edit.record.0.into(), edit));
        try_restore(&mut self.fight.0, &forgery.bytes()).map(drop).map_err(|fault| format!("{changes:?}\n{fault}"))
    }

    fn try_out(&mut self, forgery: &Forgery) -> Checked {
        if !try_restore(&mut self.scratch, &forgery.bytes())? {
            self.refused += 1;
            return Ok(());
        }
        self.accepted += 1;
        for millis in [0, 10, 60_000] {
            self.scratch.tick(core::time::Duration::from_millis(millis));
            audit(&self.scratch)?;
        }
        remove_everyone(&mut self.scratch)
    }
}

impl Player for Forged {
    fn arbiter(&self) -> &Subject {
        self.fight.arbiter()
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        if let Call::Reload(edits) = *call {
            self.reload(edits)?;
        }
        self.fight.play(call)
    }

    fn finish(&mut self) -> Checked {
        remove_everyone(&mut self.fight.0)
    }
}
