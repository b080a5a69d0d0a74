//! Words as people type them: in any case, with any separator, and with typos.

use core::fmt;

use crate::api::rules::{Grant, Order, Scope};
use crate::kit::Split;

/// What counts of a word: `at_tick` may also be typed as `AtTick`, `at-tick` or `At tick`.
pub(crate) fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').flat_map(char::to_lowercase)
}

pub(crate) fn same(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// How many letters must be added, dropped, changed or swapped to make one word the other. Long words are cut short.
fn typos(a: &str, b: &str) -> usize {
    const LONGEST: usize = 32;
    let [a, b] = [a, b].map(|word| letters(word).take(LONGEST).collect::<heapless::Vec<char, LONGEST>>());
    let mut edits = [[0; LONGEST + 1]; LONGEST + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            edits[i][j] = if i == 0 || j == 0 {
                i + j
            } else if i > 1 && j > 1 && a[i - 1] != b[j - 1] && (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1]) {
                edits[i - 2][j - 2].min(edits[i - 1][j]).min(edits[i][j - 1]) + 1
            } else {
                (edits[i - 1][j].min(edits[i][j - 1]) + 1).min(edits[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]))
            };
        }
    }
    edits[a.len()][b.len()]
}

/// The known word that `typed` is most likely a typo for, if any is close.
pub(super) fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (typos, word) = known.map(|word| (typos(typed, word), word)).min()?;
    (typos <= letters(word).count().div_ceil(3)).then_some(word)
}

/// Ends a message about an unknown word with the nearest that is known, or else with all of them.
pub(crate) fn suggest<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> impl fmt::Display {
    fmt::from_fn(move |f| match nearest(typed, known.clone()) {
        Some(near) => write!(f, "; did you mean `{near}`?"),
        None => {
            let is_new = |&(at, word): &(usize, &str)| !known.clone().take(at).any(|earlier| earlier == word);
            let mut words = known.clone().enumerate().filter(is_new);
            words.try_for_each(|(at, word)| write!(f, "{}`{word}`", if at == 0 { "; choose from " } else { ", " }))
        }
    })
}

/// A type whose values are written as words, and read as their places in this list.
pub(crate) trait Word: Copy + 'static {
    const WORDS: &[&str];

    /// The first value, if the place is past the end.
    fn at(place: u64) -> Self;

    fn word(self) -> &'static str;
}

/// Who has a pool of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Per {
    Encounter,
    Target,
    Squad,
}

macro_rules! words {
    ($type:ident: $($variant:ident $word:literal),*) => {
        impl Word for $type {
            const WORDS: &[&str] = &[$($word),*];

            fn at(place: u64) -> Self {
                let all = [$(Self::$variant),*];
                all.get(place as usize).copied().unwrap_or(all[0])
            }

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }
    };
}

words!(Grant: AtTick "at_tick", SpotOrQueue "spot_or_queue", SpotOrRefuse "spot_or_refuse");
words!(Order: Fair "fair", FirstCome "first_come", StrictPriority "strict_priority");
words!(Scope: Personal "personal", Shared "shared");
words!(Split: BypassSlots "bypass_slots", SlotsPerEnemy "slots_per_enemy");
words!(Per: Encounter "encounter", Target "target", Squad "squad");

/// By number.
pub(super) const LANES: &[&str] = &["attack", "position", "voice"];
