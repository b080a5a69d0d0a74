//! Many calls for the price of one crossing.

use core::mem::MaybeUninit;
use core::ptr;

use combat_tokens::{Agent, Status, Which};

use crate::arbiter::{Core, ct_arbiter, shared};
use crate::ask::{ct_ask, ct_status};
use crate::claims::{NO_NEWS, request_whole};
use crate::code::ct_code;
use crate::handles::ct_claim;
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
    give(answered, || Ok(request_each(shared(arbiter)?, inputs(asks, count)?, outputs(answers, count)?)))
}

/// The room for a batch's answers.
struct Answers<'a> {
    asks: &'a [ct_ask],
    places: &'a mut [MaybeUninit<ct_answer>],
    written: usize,
}

impl Answers<'_> {
    /// Out of line, so that the loop over waiters keeps all that it needs in registers.
    #[cold]
    #[inline(never)]
    fn add(&mut self, ask: &ct_ask, answer: Result<&Status, ct_code>) {
        if let Some(place) = self.places.get_mut(self.written) {
            let at = (ptr::from_ref(ask).addr() - self.asks.as_ptr().addr()) / size_of::<ct_ask>();
            place.write(ct_answer { at, status: answer.copied().into() });
            self.written += 1;
        }
    }

    #[inline(always)]
    fn add_if_news(&mut self, ask: &ct_ask, status: &Status) {
        if !matches!(status, &NO_NEWS) {
            self.add(ask, Ok(status));
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn request_whole(&mut self, arbiter: &Core, ask: &ct_ask) {
        match request_whole(arbiter, ask) {
            Ok(status) => self.add_if_news(ask, &status),
            Err(code) => self.add(ask, Err(code)),
        }
    }
}

// Taking references tells the optimiser that the tables stay put, so that their bounds are loaded once.
unsafe fn request_each(arbiter: &Core, asks: &[ct_ask], places: &mut [MaybeUninit<ct_answer>]) -> usize {
    let mut answers = Answers { asks, places, written: 0 };
    for ask in asks {
        match ask.plain() {
            Some(plain) => answers.add_if_news(ask, &arbiter.request(ask.agent.into(), plain)),
            None => answers.request_whole(arbiter, ask),
        }
    }
    answers.written
}

#[inline(always)]
unsafe fn for_each_claim<T: Into<ct_code>>(
    arbiter: *const ct_arbiter,
    claims: *const ct_claim,
    count: usize,
    codes: *mut ct_code,
    call: impl Fn(&Core, Agent, Which) -> T,
) -> ct_code {
    run(|| {
        let arbiter = shared(arbiter)?;
        for (claim, code) in inputs(claims, count)?.iter().zip(outputs(codes, count)?) {
            code.write(run(|| Ok(call(arbiter, claim.agent.into(), claim.which()?))));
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
    for_each_claim(arbiter, claims, count, codes, Core::status)
}

/// Releases `count` claims in order, and sets each code to what `ct_release` returns. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_release_many(
    arbiter: *const ct_arbiter,
    claims: *const ct_claim,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    for_each_claim(arbiter, claims, count, codes, Core::release)
}
