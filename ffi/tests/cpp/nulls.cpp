// Calls every function that returns a code with nothing but zeros and nulls, and then with a live arbiter as well.
// CMakeLists.txt lists them from the header, so that a new function cannot be left out.

#include <combat_tokens.hpp>

#include <cstdio>
#include <cstdlib>
#include <type_traits>

template <class T> T argument(ct_arbiter *arbiter) {
    if constexpr (std::is_same_v<T, ct_arbiter *> || std::is_same_v<T, const ct_arbiter *>) {
        return arbiter;
    } else {
        return T{};
    }
}

template <class... Arguments> bool check(const char *name, ct_code (*function)(Arguments...), ct_arbiter *live) {
    const ct_code with_null = function(argument<Arguments>(nullptr)...);
    const ct_code with_live = function(argument<Arguments>(live)...);
    const bool passed = with_null >= CT_ERROR_NULL_POINTER && ct_audit(live) == CT_OK;
    if (!passed) std::fprintf(stderr, "%s: %s, then %s\n", name, ct_code_name(with_null), ct_code_name(with_live));
    return passed;
}

int main() {
    combat_tokens::Arbiter live = combat_tokens::Arbiter::create({4, 4}).or_abort();
    int functions = 0, passed = 0;
#define CHECK(function) functions++, passed += check(#function, function, live.c());
#include "each_function.inc"
    std::printf("%d of %d functions refuse nulls\n", passed, functions);
    return functions > 0 && passed == functions ? EXIT_SUCCESS : EXIT_FAILURE;
}
