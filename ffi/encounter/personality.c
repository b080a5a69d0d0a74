// Rust ships its `alloc` built to unwind, so the loader names this routine although nothing ever unwinds through it.
// It is weak, so that another Rust library in the same program keeps the real one.

#include <stdlib.h>

#ifndef _MSC_VER
void rust_eh_personality(void);

__attribute__((weak, visibility("hidden"))) void rust_eh_personality(void) { abort(); }
#endif
