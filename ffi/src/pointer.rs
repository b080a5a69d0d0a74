//! C's pointers as checked references, and the three ways to hand something back: a value, a list or a text.
//!
//! Every `unsafe` function here relies on the crate's contract: a pointer that is aligned and not null is good.

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::slice;

use crate::code::ct_code;

/// An `Err` that the compiler takes to be rare, so that each check is one branch off the usual path.
#[cold]
#[inline(always)]
pub(crate) fn rarely<T>(code: ct_code) -> Result<T, ct_code> {
    Err(code)
}

#[inline(always)]
pub(crate) fn check<T>(pointer: *const T) -> Result<(), ct_code> {
    if pointer.is_null() {
        rarely(ct_code::CT_ERROR_NULL_POINTER)
    } else if !pointer.is_aligned() {
        rarely(ct_code::CT_ERROR_MISALIGNED_POINTER)
    } else {
        Ok(())
    }
}

/// No array is longer than `isize::MAX` bytes, so this catches a count that was negative.
#[inline(always)]
fn check_array<T>(first: *const T, count: usize) -> Result<(), ct_code> {
    check(first)?;
    if count > isize::MAX as usize / size_of::<T>() { Err(ct_code::CT_ERROR_OUT_OF_RANGE) } else { Ok(()) }
}

/// `T` must be valid for all bits, so it has no enum and no `bool`.
#[inline(always)]
pub(crate) unsafe fn input<'a, T>(pointer: *const T) -> Result<&'a T, ct_code> {
    check(pointer).map(|()| &*pointer)
}

#[inline(always)]
pub(crate) unsafe fn inputs<'a, T>(first: *const T, count: usize) -> Result<&'a [T], ct_code> {
    if count == 0 { Ok(&[]) } else { check_array(first, count).map(|()| slice::from_raw_parts(first, count)) }
}

#[inline(always)]
pub(crate) unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, ct_code> {
    check(pointer).map(|()| &mut *pointer.cast())
}

#[inline(always)]
pub(crate) unsafe fn outputs<'a, T>(first: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>], ct_code> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(first, count).map(|()| slice::from_raw_parts_mut(first.cast(), count))
}

/// An output that C may leave null.
pub(crate) struct Optional<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Optional<'_, T> {
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T) -> Result<Self, ct_code> {
        Ok(Self(if pointer.is_null() { None } else { Some(output(pointer)?) }))
    }

    #[inline(always)]
    pub fn write(self, value: T) {
        if let Some(out) = self.0 {
            out.write(value);
        }
    }
}

/// Lets an export use `?` on its arguments.
#[inline(always)]
pub(crate) fn run<T: Into<ct_code>>(call: impl FnOnce() -> Result<T, ct_code>) -> ct_code {
    call().map_or_else(|code| code, T::into)
}

/// Stores the call's value. `out` is checked first, so that a bad one changes nothing.
#[inline(always)]
pub(crate) unsafe fn give<T>(out: *mut T, call: impl FnOnce() -> Result<T, ct_code>) -> ct_code {
    run(|| {
        output(out)?.write(call()?);
        Ok(ct_code::CT_OK)
    })
}

/// Stores one page of a list.
pub(crate) unsafe fn give_list<T>(
    items: impl Iterator<Item: Into<T>>,
    skip: usize,
    out: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result<ct_code, ct_code> {
    let (out, count, mut items) = (outputs(out, capacity)?, output(count)?.write(0), items.skip(skip).fuse());
    for (place, item) in out.iter_mut().zip(&mut items) {
        place.write(item.into());
        *count += 1;
    }
    Ok(if items.next().is_some() { ct_code::CT_MORE } else { ct_code::CT_OK })
}

/// Counts all that is written, and stores what fits.
struct Text<'a> {
    out: &'a mut [MaybeUninit<c_char>],
    size: usize,
}

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (place, byte) in self.out.iter_mut().skip(self.size).zip(text.bytes()) {
            place.write(byte as c_char);
        }
        self.size += text.len();
        Ok(())
    }
}

/// Stores a terminated string.
pub(crate) unsafe fn give_text(
    text: impl fmt::Display,
    out: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> Result<ct_code, ct_code> {
    let (mut written, size) = (Text { out: outputs(out, capacity)?, size: 0 }, output(size)?);
    // `Text` never fails.
    let _ = write!(written, "{text}\0");
    if *size.write(written.size) <= capacity {
        return Ok(ct_code::CT_OK);
    }
    if let Some(last) = written.out.last_mut() {
        last.write(0);
    }
    Ok(ct_code::CT_MORE)
}

/// What a `ct_default_*` function puts in a settings struct. It includes the size, to catch a header of another release.
pub(crate) const fn stamp<T>() -> u32 {
    0xC7C7_0000 | size_of::<T>() as u32
}

#[inline]
pub(crate) fn check_stamp<T>(found: u32) -> Result<(), ct_code> {
    if found == stamp::<T>() { Ok(()) } else { rarely(ct_code::CT_ERROR_NOT_INITIALISED) }
}
