//! A table, and the macro that makes a struct of tables. All zeros is the empty state of each.

use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut, Index, IndexMut};
use core::{ptr, slice};

use super::extent::{Extent, One, Portion, Sizes};
use super::storage::{Borrowed, Placed, Storage, StorageMut};
use crate::api::error::Error;

/// Declares a struct whose fields are tables, or other such structs, and gives it what every storage needs.
macro_rules! tables {
    ($(#[$doc:meta])* struct $name:ident $(<$($extent:ident),+>)? { $($(#[$note:meta])* $vis:vis $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[repr(C)]
        pub(crate) struct $name<S: crate::Storage $($(, $extent: crate::store::extent::Extent)+)?> {
            $($(#[$note])* $vis $field: $type,)*
        }

        impl<S: crate::Storage $($(, $extent: crate::store::extent::Extent)+)?> $name<S $($(, $extent)+)?> {
            #[inline(always)]
            pub fn view(&self) -> $name<crate::Borrowed<'_> $($(, $extent)+)?> {
                $name { $($field: self.$field.view(),)* }
            }
        }

        impl<S: crate::StorageMut $($(, $extent: crate::store::extent::Extent)+)?> $name<S $($(, $extent)+)?> {
            #[inline(always)]
            pub fn copy_portion(
                &mut self,
                source: &$name<impl crate::Storage $($(, $extent)+)?>,
                portion: &crate::store::extent::Portion,
            ) {
                $(self.$field.copy_portion(&source.$field, portion);)*
            }

            pub fn clear_portion(&mut self, portion: &crate::store::extent::Portion) {
                $(self.$field.clear_portion(portion);)*
            }
        }

        impl<'a $($(, $extent: crate::store::extent::Extent)+)?> crate::store::table::Carve<'a>
            for $name<crate::Placed<'a> $($(, $extent)+)?>
        {
            fn carve(carver: &mut crate::store::table::Carver<'a>) -> Result<Self, crate::Error> {
                Ok(Self { $($field: crate::store::table::Carve::carve(carver)?,)* })
            }
        }

        impl<$($($extent: crate::store::extent::Extent),+)?> Copy for $name<crate::Borrowed<'_> $($(, $extent)+)?> {}

        impl<$($($extent: crate::store::extent::Extent),+)?> Clone for $name<crate::Borrowed<'_> $($(, $extent)+)?> {
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}

pub(crate) use tables;

/// Lays tables out one after another in the caller's memory.
pub(crate) struct Carver<'a> {
    sizes: Sizes,
    /// Of the tables so far.
    pub layout: Layout,
    /// What is left. With none, it only measures, and the tables that it gives are empty and must not be used.
    memory: Option<&'a mut [MaybeUninit<u8>]>,
}

impl<'a> Carver<'a> {
    pub fn new(sizes: Sizes, memory: Option<&'a mut [MaybeUninit<u8>]>) -> Self {
        Self { sizes, layout: Layout::new::<()>(), memory }
    }
}

pub(crate) trait Carve<'a>: Sized {
    fn carve(carver: &mut Carver<'a>) -> Result<Self, Error>;
}

impl<'a, T, E: Extent> Carve<'a> for Table<Placed<'a>, T, E> {
    fn carve(carver: &mut Carver<'a>) -> Result<Self, Error> {
        // The compiler refuses a constant that is not a valid value, which proves that zeroed rows are.
        #[cfg(not(loom))]
        // SAFETY: checked at compile time.
        let _valid = const { unsafe { core::mem::zeroed::<T>() } };
        let (len, start) = (E::len(carver.sizes), carver.layout.size());
        let grown = Layout::array::<T>(len).and_then(|table| carver.layout.extend(table));
        let (layout, offset) = grown.map_err(|_| Error::BadSizes)?;
        carver.layout = layout;
        let Some(memory) = &mut carver.memory else { return Ok(Self(Default::default())) };
        let own = memory.split_off_mut(..layout.size() - start).ok_or(Error::MemoryTooShort)?;
        own.fill(MaybeUninit::new(0));
        let first = own.as_mut_ptr().wrapping_add(offset - start).cast::<T>();
        if !first.is_aligned() {
            return Err(Error::MemoryMisaligned);
        }
        // SAFETY: `own` ends with `len` aligned rows, all zeroed, and nothing else borrows it.
        Ok(Self(unsafe { slice::from_raw_parts_mut(first, len) }))
    }
}

/// A table of at least one row, which `Sizes::check` ensures. A table of [`One`] derefs to its row.
///
/// Indexing cannot panic. Handles are checked where they come in, so an index out of range would be our own fault:
/// debug builds catch it, and release builds stay in bounds.
#[repr(transparent)]
pub(crate) struct Table<S: Storage, T: 'static, E: Extent>(S::Rows<T, E>);

impl<T, E: Extent> Copy for Table<Borrowed<'_>, T, E> {}

impl<T, E: Extent> Clone for Table<Borrowed<'_>, T, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Storage, T, E: Extent> Table<S, T, E> {
    #[inline(always)]
    pub fn all(&self) -> &[T] {
        S::rows(&self.0)
    }

    /// A row that is out of range does no harm.
    #[inline(always)]
    pub fn prefetch(&self, id: usize) {
        super::prefetch(self.all().as_ptr().wrapping_add(id));
    }

    #[inline(always)]
    pub fn view(&self) -> Table<Borrowed<'_>, T, E> {
        Table(self.all())
    }

    #[inline(always)]
    pub fn in_bounds(&self, id: usize) -> usize {
        debug_assert!(id < self.all().len());
        if id < self.all().len() { id } else { 0 }
    }
}

impl<S: StorageMut, T, E: Extent> Table<S, T, E> {
    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [T] {
        S::rows_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn copy_portion(&mut self, source: &Table<impl Storage, T, E>, portion: &Portion) {
        let range = E::range(portion);
        if let (Some(to), Some(from)) = (self.all_mut().get_mut(range.clone()), source.all().get(range))
            && !to.is_empty()
        {
            // SAFETY: the two have one length and are borrowed apart, and rows own nothing.
            unsafe { ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr(), to.len()) };
        }
    }

    #[inline(always)]
    pub fn clear_portion(&mut self, portion: &Portion)
    where
        T: Default,
    {
        self.all_mut().get_mut(E::range(portion)).unwrap_or_default().fill_with(T::default);
    }
}

impl<S: Storage, T, E: Extent> Index<usize> for Table<S, T, E> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: usize) -> &T {
        // SAFETY: the index is below the length or is zero, and no table is empty.
        unsafe { self.all().get_unchecked(self.in_bounds(id)) }
    }
}

impl<S: StorageMut, T, E: Extent> IndexMut<usize> for Table<S, T, E> {
    #[inline(always)]
    fn index_mut(&mut self, id: usize) -> &mut T {
        let id = self.in_bounds(id);
        // SAFETY: as in `index`.
        unsafe { self.all_mut().get_unchecked_mut(id) }
    }
}

impl<S: Storage, T> Deref for Table<S, T, One> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self[0]
    }
}

impl<S: StorageMut, T> DerefMut for Table<S, T, One> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self[0]
    }
}
