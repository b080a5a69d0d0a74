// An arbiter's memory, and the calls that must run alone.
#pragma once

#include "view.hpp"

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace combat_tokens {

// How much an arbiter can hold: see `ct_sizes`.
struct Sizes {
    std::size_t agents;
    std::size_t pools;
    std::size_t lanes = 3;

    constexpr ct_sizes c() const { return {agents, pools, lanes}; }
};

// A `View` with the exclusive calls too, none of which is `const`. It moves, and cannot be copied.
//
// Its memory stays where it is, so views and scoped tickets outlast a move. One that was moved from answers with errors.
class Arbiter : public View {
public:
    // Owns its memory, from one `operator new`. If that fails, the code is `CT_ERROR_MEMORY_TOO_SHORT`.
    static Result<Arbiter> create(Sizes sizes) {
        const auto [code, needs] = layout(sizes);
        if (!needs) return {code, std::nullopt};
        const std::align_val_t align{needs->align};
        Block block(::operator new(needs->size, align, std::nothrow), Free{align});
        if (!block) return {CT_ERROR_MEMORY_TOO_SHORT, std::nullopt};
        Result<Arbiter> placed = place(block.get(), needs->size, sizes);
        if (placed.value) placed.value->block_ = std::move(block);
        return placed;
    }
    // Borrows memory that is as `layout` says. There is nothing to destroy in it.
    static Result<Arbiter> place(void *block, std::size_t size, Sizes sizes) {
        return detail::get<Arbiter, ct_arbiter *>([&](auto out) { return ct_init(block, size, sizes.c(), out); });
    }
    static Result<ct_layout> layout(Sizes sizes) {
        return detail::get<ct_layout>([&](auto out) { return ct_get_layout(sizes.c(), out); });
    }
    // Borrows one that C has made.
    explicit Arbiter(ct_arbiter *arbiter) : View(arbiter) {}

    Arbiter(Arbiter &&other) noexcept : View(std::exchange(other.arbiter_, nullptr)), block_(std::move(other.block_)) {}
    Arbiter &operator=(Arbiter &&other) noexcept {
        arbiter_ = std::exchange(other.arbiter_, nullptr);
        block_ = std::move(other.block_);
        return *this;
    }

    [[nodiscard]] Code tick(Seconds dt) { return ct_tick(c(), dt.count()); }

    [[nodiscard]] Code add_agent(Agent agent) { return ct_add_agent(c(), agent.c()); }
    Result<Agent> spawn_agent(std::uint64_t key) {
        return detail::get<Agent, ct_agent>([&](auto out) { return ct_spawn_agent(c(), key, out); });
    }
    [[nodiscard]] Code set_key(Agent agent, std::uint64_t key) { return ct_set_key(c(), agent.c(), key); }
    Code remove_agent(Agent agent) { return ct_remove_agent(c(), agent.c()); }
    // `is_alive` takes an `Agent`, or for `sweep_keys` a key. It must not use this arbiter.
    template <class Test> Code sweep(Test is_alive) { return ct_sweep(c(), call<Test, Agent, ct_agent>, &is_alive); }
    template <class Test> Code sweep_keys(Test is_alive) {
        return ct_sweep_keys(c(), call<Test, std::uint64_t, std::uint64_t>, &is_alive);
    }

    Result<Pool> add_pool(const Rules &own) {
        return detail::get<Pool, ct_pool>([&](auto out) { return ct_add_pool(c(), &own.c(), out); });
    }
    Result<Pool> add_child(Pool parent, const Rules &own) {
        return detail::get<Pool, ct_pool>([&](auto out) { return ct_add_child(c(), parent.c(), &own.c(), out); });
    }
    Result<Pool> add_crossing(Pool first, Pool second, const Rules &own) {
        return detail::get<Pool, ct_pool>(
            [&](auto out) { return ct_add_crossing(c(), first.c(), second.c(), &own.c(), out); });
    }
    // `Pool()` is no parent.
    [[nodiscard]] Code move_pool(Pool pool, Pool under) { return ct_move_pool(c(), pool.c(), under.c()); }
    [[nodiscard]] Code merge_pools(Pool from, Pool into) { return ct_merge_pools(c(), from.c(), into.c()); }
    Code remove_pool(Pool pool) { return ct_remove_pool(c(), pool.c()); }
    // `Agent()` is no owner.
    [[nodiscard]] Code set_owner(Pool pool, Agent owner) { return ct_set_owner(c(), pool.c(), owner.c()); }

    Result<Cooldown> add_cooldown(ct_scope scope, Delay time) {
        return detail::get<Cooldown, ct_cooldown>([&](auto out) { return ct_add_cooldown(c(), scope, time.c(), out); });
    }
    Result<Cooldown> add_cooldown_from_end(ct_scope scope, Delay time) {
        return detail::get<Cooldown, ct_cooldown>(
            [&](auto out) { return ct_add_cooldown_from_end(c(), scope, time.c(), out); });
    }
    [[nodiscard]] Code set_cooldown_left(Agent agent, Cooldown cooldown, Seconds time) {
        return ct_set_cooldown_left(c(), agent.c(), cooldown.c(), time.count());
    }
    Code remove_cooldown(Cooldown cooldown) { return ct_remove_cooldown(c(), cooldown.c()); }

    [[nodiscard]] Code set_rules(Pool pool, const Rules &own) { return ct_set_rules(c(), pool.c(), &own.c()); }
    [[nodiscard]] Code set_capacity(Pool pool, std::uint16_t units) { return ct_set_capacity(c(), pool.c(), units); }
    [[nodiscard]] Code shut(Pool pool, Seconds time = endless) { return ct_shut(c(), pool.c(), time.count()); }
    [[nodiscard]] Code reopen(Pool pool) { return ct_reopen(c(), pool.c()); }
    [[nodiscard]] Code clear_line(Pool pool) { return ct_clear_line(c(), pool.c()); }
    [[nodiscard]] Code set_seed(std::uint64_t seed) { return ct_set_seed(c(), seed); }

    [[nodiscard]] Code audit() { return ct_audit(c()); }
    Result<std::uint64_t> state_hash() {
        return detail::get<std::uint64_t>([&](auto out) { return ct_get_state_hash(c(), out); });
    }

    using View::c;
    ct_arbiter *c() { return const_cast<ct_arbiter *>(arbiter_); }

private:
    template <class Test, class Own, class C> static int call(void *test, C argument) noexcept {
        return (*static_cast<Test *>(test))(Own(argument)) ? 1 : 0;
    }

    struct Free {
        std::align_val_t align;

        void operator()(void *block) const { ::operator delete(block, align); }
    };
    using Block = std::unique_ptr<void, Free>;

    Block block_{nullptr, Free{}};
};

} // namespace combat_tokens
