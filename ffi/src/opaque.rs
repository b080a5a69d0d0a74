//! Rust values that C keeps in structs of its own, behind a stamp that a zeroed struct lacks.

use crate::code::ct_code;
use crate::pointer::{check, check_stamp, give, stamp};

/// A C struct that is only room for a `Stamped<Self::Kit>`.
pub(crate) trait Opaque: Sized {
    type Kit;
}

#[repr(C)]
struct Stamped<K> {
    stamp: u32,
    kit: K,
}

fn room<C: Opaque>(pointer: *const C) -> *const Stamped<C::Kit> {
    const { assert!(size_of::<Stamped<C::Kit>>() <= size_of::<C>() && align_of::<Stamped<C::Kit>>() <= align_of::<C>()) };
    pointer.cast()
}

/// Stores the kit that `make` makes.
pub(crate) unsafe fn give_kit<C: Opaque>(out: *mut C, make: impl FnOnce() -> Result<C::Kit, ct_code>) -> ct_code {
    give(room(out).cast_mut(), || Ok(Stamped { stamp: stamp::<C>(), kit: make()? }))
}

/// Stores a copy of a kit that is too large to pass by value. It must own nothing outside itself.
#[cfg(feature = "encounter")]
pub(crate) unsafe fn copy_kit<C: Opaque>(out: *mut C, kit: &C::Kit) -> Result<ct_code, ct_code> {
    let stamped = room(out).cast_mut();
    check(stamped)?;
    (&raw mut (*stamped).stamp).write(stamp::<C>());
    (&raw mut (*stamped).kit).copy_from_nonoverlapping(kit, 1);
    Ok(ct_code::CT_OK)
}

#[inline(always)]
pub(crate) unsafe fn kit<'a, C: Opaque>(pointer: *const C) -> Result<&'a C::Kit, ct_code> {
    let stamped = room(pointer);
    check(stamped)?;
    check_stamp::<C>((*stamped).stamp)?;
    Ok(&(*stamped).kit)
}

pub(crate) unsafe fn kit_mut<'a, C: Opaque>(pointer: *mut C) -> Result<&'a mut C::Kit, ct_code> {
    kit(pointer)?;
    Ok(&mut (*room(pointer).cast_mut()).kit)
}
