//! With no `std`, the parsers take their memory from the C library.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::null_mut;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn free(memory: *mut u8);
}

struct Malloc;

// SAFETY: `malloc` aligns for any plain type that fits the size, and a request for more gets null.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= 2 * size_of::<usize>() { malloc(layout.size().max(layout.align())) } else { null_mut() }
    }

    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        free(memory);
    }
}

#[global_allocator]
static HEAP: Malloc = Malloc;
