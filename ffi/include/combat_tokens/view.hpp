// The calls that jobs make, from any number of threads at once.
#pragma once

#include "ask.hpp"
#include "events.hpp"

#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>

namespace combat_tokens {

class Arbiter;
class ScopedTicket;

// Part of an array: any container with `data` and `size`, or `{first, count}`.
template <class T> struct Span {
    constexpr Span(T *first, std::size_t count) : data(first), size(count) {}
    template <class Container, class = decltype(static_cast<T *>(std::data(std::declval<Container &>())))>
    constexpr Span(Container &all) : Span(std::data(all), std::size(all)) {}

    constexpr T *begin() const { return data; }
    constexpr T *end() const { return data + size; }

    T *data;
    std::size_t size;
};

// One who asks in a batch.
struct Asker {
    Agent agent;
    Pool pool;
};

namespace detail {

// Calls one of the `ct_*_each` functions, whose askers have the layout of ours.
template <class C, class Own>
Code ask_each(ct_code (*call)(const ct_arbiter *, const ct_prepared *, const C *, const std::int32_t *, std::size_t,
                              ct_code *),
              const ct_arbiter *arbiter, const Prepared &terms, Span<const Own> askers, Span<Code> codes,
              std::optional<Span<const std::int32_t>> priorities) {
    static_assert(sizeof(Own) == sizeof(C) && alignof(Own) == alignof(C) && sizeof(Code) == sizeof(ct_code));
    if (codes.size < askers.size || (priorities && priorities->size < askers.size)) return CT_ERROR_OUT_OF_RANGE;
    return call(arbiter, terms.c(), reinterpret_cast<const C *>(askers.data), priorities ? priorities->data : nullptr,
                askers.size, reinterpret_cast<ct_code *>(codes.data));
}

} // namespace detail

// An arbiter as jobs see it: one pointer, to pass by value. It has no call that must run alone.
class View {
public:
    explicit View(const ct_arbiter *arbiter) : arbiter_(arbiter) {}
    // It would outlast the arbiter.
    View(const Arbiter &&) = delete;
    View &operator=(const Arbiter &&) = delete;

    Status request(Agent agent, const Ask &ask) const {
        const ct_ask c = ask.c(agent);
        if (c.prepared || c.not_ready) return send(ct_request, c);
        return Status::of([&](auto out) { return ct_request_plain(arbiter_, c.agent, c.pool, c.cost, c.priority, out); });
    }
    Status switch_to(Agent agent, const Ask &ask) const { return send(ct_switch, ask.c(agent)); }
    Status status(const Claim &claim) const {
        return Status::of([&](auto out) { return ct_get_status(arbiter_, claim.c(), out); });
    }
    // `ct_request_many_plain`: gives the part of `room` that has news. It needs as much room as there are askers.
    Result<Span<const Answer>> request_many(Span<const Asker> askers, Span<Answer> room, std::uint16_t cost = 1) const {
        static_assert(sizeof(Answer) == sizeof(ct_answer));
        if (room.size < askers.size) return {CT_ERROR_OUT_OF_RANGE, std::nullopt};
        std::size_t count = 0;
        const Code code = ct_request_many_plain(arbiter_, reinterpret_cast<const ct_plain_ask *>(askers.data),
                                                askers.size, cost, reinterpret_cast<ct_answer *>(room.data), &count);
        return {code, code.is_ok() ? std::optional(Span<const Answer>(room.data, count)) : std::nullopt};
    }
    // A code `is_ok` if its asker holds a ticket. Too few codes or priorities are `CT_ERROR_OUT_OF_RANGE`.
    [[nodiscard]] Code request_each(const Prepared &terms, Span<const Asker> askers, Span<Code> codes,
                                    std::optional<Span<const std::int32_t>> priorities = std::nullopt) const {
        return detail::ask_each(ct_request_each, arbiter_, terms, askers, codes, priorities);
    }

    [[nodiscard]] bool holds(const Claim &claim) const { return ct_holds(arbiter_, claim.c()); }
    [[nodiscard]] Code lock(const Claim &claim) const { return ct_lock(arbiter_, claim.c()); }
    Code unlock(const Claim &claim) const { return ct_unlock(arbiter_, claim.c()); }
    Code refresh(const Claim &claim) const { return ct_refresh(arbiter_, claim.c()); }

    Code release(const Claim &claim) const { return ct_release(arbiter_, claim.c()); }
    Code release_with_gap(const Claim &claim, Seconds gap) const {
        return ct_release_with_gap(arbiter_, claim.c(), gap.count());
    }
    Code release_all(Agent agent) const { return ct_release_all(arbiter_, agent.c()); }
    Code revoke(Agent agent) const { return ct_revoke(arbiter_, agent.c()); }
    // The ticket of `status`, if it has one, to be released at the end of a scope.
    ScopedTicket scoped(const Status &status) const;

    [[nodiscard]] Events events() const { return Events(arbiter_); }
    [[nodiscard]] bool has_agent(Agent agent) const { return ct_has_agent(arbiter_, agent.c()); }
    Result<std::uint64_t> key_of(Agent agent) const {
        return detail::get<std::uint64_t>([&](auto out) { return ct_get_key(arbiter_, agent.c(), out); });
    }
    Result<Seconds> now() const {
        return detail::get<Seconds, double>([&](auto out) { return ct_get_now(arbiter_, out); });
    }
    Result<Rules> rules(Pool pool) const {
        return detail::get<Rules, ct_rules>([&](auto out) { return ct_get_rules(arbiter_, pool.c(), out); });
    }
    Result<ct_pool_stats> pool_stats(Pool pool) const {
        return detail::get<ct_pool_stats>([&](auto out) { return ct_get_pool_stats(arbiter_, pool.c(), out); });
    }
    Result<bool> is_short(Pool pool) const {
        return detail::get<bool>([&](auto out) { return ct_is_short(arbiter_, pool.c(), out); });
    }
    // Each is `Pool()` if there is none.
    Result<Pool> parent(Pool pool) const {
        return detail::get<Pool, ct_pool>([&](auto out) { return ct_get_parent(arbiter_, pool.c(), out); });
    }
    Result<Pool> second_parent(Pool pool) const {
        return detail::get<Pool, ct_pool>([&](auto out) { return ct_get_second_parent(arbiter_, pool.c(), out); });
    }
    // It is `endless` while the cooldown waits for its ticket to end.
    Result<Seconds> cooldown_left(Agent agent, Cooldown cooldown) const {
        return detail::get<Seconds, double>(
            [&](auto out) { return ct_get_cooldown_left(arbiter_, agent.c(), cooldown.c(), out); });
    }

    const ct_arbiter *c() const { return arbiter_; }

private:
    friend Arbiter;

    template <class Call> Status send(Call &call, ct_ask ask) const {
        return Status::of([&](auto out) { return call(arbiter_, &ask, out); });
    }

    const ct_arbiter *arbiter_;
};

// Releases its ticket when it is destroyed or assigned to. If the ticket has ended by then, no later one is touched.
//
// That release is a shared call, so it must not overlap a tick, or come after the arbiter's memory is gone.
class [[nodiscard]] ScopedTicket {
public:
    ScopedTicket() = default;
    ScopedTicket(ScopedTicket &&other) noexcept : arbiter_(other.arbiter_), ticket_(other.detach()) {}
    ScopedTicket &operator=(ScopedTicket &&other) noexcept {
        const std::optional<Ticket> next = other.detach();
        // Polling gives the same ticket again, and that must not end it.
        if (next != ticket_ || other.arbiter_.c() != arbiter_.c()) release();
        arbiter_ = other.arbiter_;
        ticket_ = next;
        return *this;
    }
    ~ScopedTicket() { release(); }

    // Whether the agent may act now. It asks the arbiter, since a ticket can be stolen, revoked or run out.
    [[nodiscard]] bool is_held() const { return ticket_ && arbiter_.holds(*ticket_); }
    [[nodiscard]] Code lock() const { return ticket_ ? arbiter_.lock(*ticket_) : CT_REFUSED_NO_CLAIM; }
    [[nodiscard]] std::optional<Ticket> ticket() const { return ticket_; }

    void release() {
        if (const std::optional<Ticket> own = detach()) arbiter_.release(*own);
    }
    // Leaves the release to the caller.
    [[nodiscard]] std::optional<Ticket> detach() { return std::exchange(ticket_, std::nullopt); }

private:
    friend View;

    ScopedTicket(View arbiter, std::optional<Ticket> ticket) : arbiter_(arbiter), ticket_(ticket) {}

    View arbiter_{nullptr};
    std::optional<Ticket> ticket_;
};

inline ScopedTicket View::scoped(const Status &status) const { return {*this, status.ticket()}; }

} // namespace combat_tokens
