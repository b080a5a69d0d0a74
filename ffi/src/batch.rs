//! Many calls for the price of one crossing.

use core::mem::MaybeUninit;
use core::ptr;

use combat_tokens::Status;

use crate::arbiter::{Core, ct_arbiter, shared};
use crate::ask::{ct_ask, ct_default_ask, ct_status};
use crate::claims::{NO_NEWS, request_whole};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_claim, ct_pool, on_claim};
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
    fn add(&mut self, item: &T, answer: Result<&Status, ct_code>) {
        if let Some(place) = self.places.get_mut(self.written) {
            let at = (ptr::from_ref(item).addr() - self.batch.as_ptr().addr()) / size_of::<T>();
            place.write(ct_answer { at, status: answer.copied().into() });
            self.written += 1;
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn request_whole(&mut self, arbiter: &Core, item: &T, ask: ct_ask) {
        let answer = request_whole(arbiter, &ask);
        if answer != Ok(NO_NEWS) {
            self.add(item, answer.as_ref().map_err(|&code| code));
        }
    }
}

/// Returns the number of answers. Taking references tells the optimiser that it can load the tables' bounds once.
#[inline(never)]
unsafe fn request_each<T>(
    arbiter: &Core,
    batch: &[T],
    places: &mut [MaybeUninit<ct_answer>],
    ask_of: impl Fn(&T) -> ct_ask,
) -> usize {
    let mut answers = Answers { batch, places, written: 0 };
    for item in batch {
        let ask = ask_of(item);
        if !ask.is_plain() {
            answers.request_whole(arbiter, item, ask_of(item));
            continue;
        }
        match arbiter.request(ask.agent.into(), ask.units()) {
            NO_NEWS => {}
            ref news => answers.add(item, Ok(news)),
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
    give(answered, || Ok(request_each(shared(arbiter)?, inputs(asks, count)?, outputs(answers, count)?, |&ask| ask)))
}

/// Half of a `ct_ask`, for `ct_request_many_plain`.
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
    give(answered, || Ok(request_each(shared(arbiter)?, inputs(asks, count)?, outputs(answers, count)?, whole)))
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
