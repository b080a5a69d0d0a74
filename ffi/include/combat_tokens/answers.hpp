// What calls answer. None of these converts to `bool` or to a number, since C's zero for success reads backwards.
#pragma once

#include "handles.hpp"

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

namespace combat_tokens {

// What a call did, or why it did not. Compare it with any `CT_*` code.
class Code {
public:
    // Not a success, for an array that a batch has yet to fill.
    constexpr Code() = default;
    constexpr Code(ct_code code) : c_(code) {}

    // It did what was asked. For a request: the ticket is held.
    [[nodiscard]] constexpr bool is_ok() const { return c_ == CT_OK; }
    // The input was bad, and nothing changed. A refusal is no error.
    [[nodiscard]] constexpr bool is_error() const { return c_ >= CT_ERROR_NULL_POINTER; }
    [[nodiscard]] const char *name() const { return ct_code_name(c_); }

    // For a call that can fail only by a bug in the game: unless it is `CT_OK`, prints the name and aborts.
    void or_abort() const {
        if (!is_ok()) {
            std::fprintf(stderr, "combat_tokens: %s\n", name());
            std::abort();
        }
    }

    friend constexpr bool operator==(Code a, Code b) { return a.c_ == b.c_; }
    friend constexpr bool operator!=(Code a, Code b) { return a.c_ != b.c_; }

private:
    ct_code c_ = CT_ERROR_NOT_INITIALISED;
};

// A value, or the code that says why there is none.
template <class T> struct [[nodiscard]] Result {
    Code code;
    std::optional<T> value;

    [[nodiscard]] T or_abort() && {
        code.or_abort();
        return *std::move(value);
    }
};

// The answer to a request. The agent may act only if it `is_held`.
class [[nodiscard]] Status {
public:
    // Takes the answer that `call` writes to its `ct_status *`, as for a C function that has no method here.
    template <class Call> static Status of(Call call) {
        ct_status whole;
        const Code code = call(&whole);
        return {whole, code};
    }

    [[nodiscard]] bool is_held() const { return code_.is_ok(); }
    [[nodiscard]] bool is_waiting() const { return code_ == CT_WAITING; }
    [[nodiscard]] Code code() const { return code_; }
    [[nodiscard]] std::optional<Ticket> ticket() const {
        return is_held() ? std::optional(Ticket(c_.ticket)) : std::nullopt;
    }
    // Why the agent's last claim was taken away. A request tells it once.
    [[nodiscard]] std::optional<ct_end> lost() const {
        return c_.lost == CT_END_NONE ? std::nullopt : std::optional(c_.lost);
    }

private:
    Status(const ct_status &whole, Code code) : c_(whole), code_(code) {}

    ct_status c_;
    // A copy that can stay in a register.
    Code code_;
};

// The news for one asker of a batch.
class Answer {
public:
    // The asker's position.
    [[nodiscard]] std::size_t at() const { return c_.at; }
    Status status() const {
        return Status::of([&](ct_status *out) { return (*out = c_.status).code; });
    }

private:
    ct_answer c_{0, {{}, CT_ERROR_NOT_INITIALISED, CT_END_NONE}};
};

namespace detail {

// The `T` made from the `C` that `call` writes.
template <class T, class C = T, class Call> Result<T> get(Call call) {
    C out;
    const Code code = call(&out);
    return {code, code.is_ok() ? std::optional<T>(T(out)) : std::nullopt};
}

} // namespace detail

} // namespace combat_tokens
