//! Many calls for the price of one crossing.

use core::mem::{self, MaybeUninit};
use core::{array, ptr};

use combat_tokens::{Ask, Pool};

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

/// A copy that the optimiser sees as separate words. One that it saw as a block, it would copy again for every asker.
#[inline(always)]
fn word_by_word(ask: &Ask) -> Ask {
    type Word = MaybeUninit<usize>;
    const { assert!(align_of::<Ask>() >= align_of::<Word>()) };
    let first = ptr::from_ref(ask).cast::<Word>();
    // SAFETY: these are all the words of `ask`, which is `Copy`. `transmute` checks that none is left over.
    unsafe {
        let words: [Word; size_of::<Ask>() / size_of::<Word>()] = array::from_fn(|at| first.add(at).read_volatile());
        mem::transmute(words)
    }
}

/// Checks the arguments of a batch on one set of terms, and stores the code of `call` for each asker.
#[inline(always)]
pub(crate) unsafe fn ask_each<T>(
    arbiter: *const ct_arbiter,
    prepared: *const ct_prepared,
    askers: *const T,
    priorities: *const i32,
    count: usize,
    codes: *mut ct_code,
    call: impl Fn(&Core, &T, Ask) -> ct_code,
) -> ct_code {
    /// Taking references tells the optimiser that it can load the terms and the tables' bounds once.
    #[inline(never)]
    fn each<T>(
        arbiter: &Core,
        ask: &Ask,
        askers: &[T],
        priorities: Option<&[i32]>,
        codes: &mut [MaybeUninit<ct_code>],
        call: impl Fn(&Core, &T, Ask) -> ct_code,
    ) {
        let (each, ask) = (askers.iter().zip(codes), word_by_word(ask));
        if let Some(priorities) = priorities {
            for ((asker, code), &priority) in each.zip(priorities) {
                code.write(call(arbiter, asker, ask.priority(priority)));
            }
        } else {
            for (asker, code) in each {
                code.write(call(arbiter, asker, ask));
            }
        }
    }
    run(|| {
        let priorities = if priorities.is_null() { None } else { Some(inputs(priorities, count)?) };
        each(shared(arbiter)?, kit(prepared)?, inputs(askers, count)?, priorities, outputs(codes, count)?, call);
        Ok(ct_code::CT_OK)
    })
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
    ask_each(
        arbiter,
        prepared,
        askers,
        priorities,
        count,
        codes,
        #[inline(always)]
        |arbiter, asker, ask| arbiter.request(asker.agent.into(), ask.of(Pool::from_bits(asker.pool))).into(),
    )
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
