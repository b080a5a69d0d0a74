// The library's code is an object from cargo. Xcode wants a source file beside it, and MSVC learns from one which C
// runtime to link.
#include <combat_tokens.h>
