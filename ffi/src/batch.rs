//! Many calls for the price of one crossing.

use core::mem::MaybeUninit;
use core::ptr;

use combat_tokens::{Ask, Pool, Status};

use crate::arbiter::{Core, ct_arbiter, shared};
use crate::ask::{ct_ask, ct_default_ask, ct_prepared, ct_status};
use crate::claims::NO_NEWS;
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_claim, ct_pool, on_claim};
use crate::opaque::kit;
use crate::pointer::{give, inputs, outputs, run};

/// The answer to one ask of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_answer {
    /// The ask's position in the batch.
    pub at: usize,
    /// What `ct_request` would have said.
    pub status: ct_status,
}

/// The answers to a batch of `T`, so far.
struct Answers<'a, T> {
    batch: &'a [T],
    places: &'a mut [MaybeUninit<ct_answer>],
    written: usize,
}

// All but a waiter's poll is out of line, so that the loops keep what they need in registers.
impl<T> Answers<'_, T> {
    #[cold]
    #[inline(never)]
    unsafe fn request(&mut self, arbiter: &Core, item: &T, ask_of: &impl Fn(&T) -> ct_ask) {
        let ask = ask_of(item);
        let answer = ask.whole().map(|whole| arbiter.request(ask.agent.into(), whole));
        if answer != Ok(NO_NEWS)
            && let Some(place) = self.places.get_mut(self.written)
        {
            let at = (ptr::from_ref(item).addr() - self.batch.as_ptr().addr()) / size_of::<T>();
            place.write(ct_answer { at, status: answer.into() });
            self.written += 1;
        }
    }
}

/// Returns the number of answers. Taking references tells the optimiser that it can load the tables' bounds once.
#[inline(never)]
unsafe fn request_all<T>(
    arbiter: &Core,
    batch: &[T],
    places: &mut [MaybeUninit<ct_answer>],
    ask_of: impl Fn(&T) -> ct_ask,
) -> usize {
    let mut answers = Answers { batch, places, written: 0 };
    for item in batch {
        let ask = ask_of(item);
        let just_waits = ask.if_quick(
            #[inline(always)]
            |whole| matches!(arbiter.poll(ask.agent.into(), whole), Some(NO_NEWS)).then_some(()),
        );
        if just_waits.is_none() {
            answers.request(arbiter, item, &ask_of);
        }
    }
    answers.written
}

/// Makes `count` requests in order, and reports all but those that are just waiting, with no loss to hear of.
///
/// `answers` needs room for `count`, and `*answered` gets the number written. A bad ask gets its error as an answer,
/// and the rest go on. Keep the array of asks from frame to frame, and take out the ones that are granted.
/// Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request_many(
    arbiter: *const ct_arbiter,
    asks: *const ct_ask,
    count: usize,
    answers: *mut ct_answer,
    answered: *mut usize,
) -> ct_code {
    give(answered, || Ok(request_all(shared(arbiter)?, inputs(asks, count)?, outputs(answers, count)?, |&ask| ask)))
}

/// The part of a `ct_ask` that differs among the askers of `ct_request_many_plain` or `ct_request_each`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_plain_ask {
    /// Who asks.
    pub agent: ct_agent,
    /// The pool that it asks.
    pub pool: ct_pool,
}

/// `ct_request_many` for asks that all have one cost, no priority and no terms. It is faster. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request_many_plain(
    arbiter: *const ct_arbiter,
    asks: *const ct_plain_ask,
    count: usize,
    cost: u16,
    answers: *mut ct_answer,
    answered: *mut usize,
) -> ct_code {
    let whole = move |ask: &ct_plain_ask| ct_ask { cost, ..ct_default_ask(ask.agent, ask.pool) };
    give(answered, || Ok(request_all(shared(arbiter)?, inputs(asks, count)?, outputs(answers, count)?, whole)))
}

/// One who asks in a batch on one set of terms.
pub(crate) trait Asker {
    /// The answer, if the ask is good and repeats its last.
    unsafe fn poll(&self, arbiter: &Core, ask: Ask) -> Option<Status>;
    unsafe fn request(&self, arbiter: &Core, ask: Ask) -> Result<Status, ct_code>;
}

impl Asker for ct_plain_ask {
    #[inline(always)]
    unsafe fn poll(&self, arbiter: &Core, ask: Ask) -> Option<Status> {
        arbiter.poll(self.agent.into(), ask.of(Pool::from_bits(self.pool)))
    }

    #[inline(always)]
    unsafe fn request(&self, arbiter: &Core, ask: Ask) -> Result<Status, ct_code> {
        Ok(arbiter.request(self.agent.into(), ask.of(Pool::from_bits(self.pool))))
    }
}

/// Checks the arguments of a batch on one set of terms, and stores the code for each asker.
#[inline(always)]
pub(crate) unsafe fn ask_each<T: Asker>(
    arbiter: *const ct_arbiter,
    prepared: *const ct_prepared,
    askers: *const T,
    priorities: *const i32,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    run(|| {
        let priorities = if priorities.is_null() { None } else { Some(inputs(priorities, count)?) };
        let (arbiter, ask, askers, codes) =
            (shared(arbiter)?, kit(prepared)?, inputs(askers, count)?, outputs(codes, count)?);
        match priorities {
            Some(priorities) => each(arbiter, ask, askers, codes, priorities.iter().map(|&priority| Some(priority))),
            None => each(arbiter, ask, askers, codes, (0..count).map(|_| None)),
        }
        Ok(ct_code::CT_OK)
    })
}

/// Taking references tells the optimiser that it can load the terms and the tables' bounds once.
#[inline(never)]
unsafe fn each<T: Asker>(
    arbiter: &Core,
    ask: &Ask,
    askers: &[T],
    codes: &mut [MaybeUninit<ct_code>],
    priorities: impl Iterator<Item = Option<i32>>,
) {
    #[inline(always)]
    fn scored(ask: &Ask, priority: Option<i32>) -> Ask {
        priority.map_or(*ask, |priority| ask.priority(priority))
    }
    #[cold]
    #[inline(never)]
    unsafe fn request(arbiter: &Core, ask: &Ask, asker: &impl Asker, priority: Option<i32>) -> ct_code {
        run(|| asker.request(arbiter, scored(ask, priority)))
    }
    for ((asker, code), priority) in askers.iter().zip(codes).zip(priorities) {
        let repeat = asker.poll(arbiter, scored(ask, priority));
        code.write(repeat.map_or_else(|| request(arbiter, ask, asker, priority), ct_code::from));
    }
}

/// Makes `count` requests in order, all on the `prepared` terms, and sets each code to what `ct_request` returns.
///
/// `priorities`, or null, has one for each asker. This suits a list in which holders ask too, as to give a new score.
/// For a ticket, call `ct_get_status`. For why a claim was lost, read the events. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request_each(
    arbiter: *const ct_arbiter,
    prepared: *const ct_prepared,
    askers: *const ct_plain_ask,
    priorities: *const i32,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    ask_each(arbiter, prepared, askers, priorities, count, codes)
}

#[inline(always)]
unsafe fn for_each_claim<T: Into<ct_code>>(
    arbiter: *const ct_arbiter,
    claims: *const ct_claim,
    count: usize,
    codes: *mut ct_code,
    call: impl Fn(&Core, ct_claim) -> Result<T, ct_code>,
) -> ct_code {
    run(|| {
        let arbiter = shared(arbiter)?;
        for (claim, code) in inputs(claims, count)?.iter().zip(outputs(codes, count)?) {
            code.write(run(|| call(arbiter, *claim)));
        }
        Ok(ct_code::CT_OK)
    })
}

/// Sets each of `count` codes to what `ct_get_status` returns for that claim. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_status_many(
    arbiter: *const ct_arbiter,
    claims: *const ct_claim,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    for_each_claim(arbiter, claims, count, codes, |arbiter, claim| on_claim!(claim, arbiter.status()))
}

/// Releases `count` claims in order, and sets each code to what `ct_release` returns. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_release_many(
    arbiter: *const ct_arbiter,
    claims: *const ct_claim,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    for_each_claim(arbiter, claims, count, codes, |arbiter, claim| on_claim!(claim, arbiter.release()))
}
