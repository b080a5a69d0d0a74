//! Text that is put together only as it is printed, since there is no allocator.

use core::fmt::{Display, Formatter, Result};

/// Prints by calling `write`. It stands in for `fmt::from_fn`, which needs Rust 1.93.
pub fn from_fn(write: impl Fn(&mut Formatter<'_>) -> Result) -> impl Display {
    struct FromFn<F>(F);

    impl<F: Fn(&mut Formatter<'_>) -> Result> Display for FromFn<F> {
        fn fmt(&self, out: &mut Formatter<'_>) -> Result {
            self.0(out)
        }
    }

    FromFn(write)
}

/// A `format_args!` that can be kept in a variable, which that allows only from Rust 1.89.
#[cfg(feature = "serde")]
macro_rules! message {
    ($($arguments:tt)*) => { $crate::text::from_fn(|out| write!(out, $($arguments)*)) };
}
#[cfg(feature = "serde")]
pub(crate) use message;
