// What an agent asks for.
#pragma once

#include "answers.hpp"
#include "rules.hpp"

#include <cstdint>

namespace combat_tokens {

// One way to satisfy an ask. By default it draws one unit, and accepts any slot.
class [[nodiscard]] Choice {
public:
    constexpr explicit Choice(std::uint16_t cost = 1) : c_{cost, {}, UINT32_MAX, 0} {}

    constexpr Choice among(ct_slots set) const {
        Choice choice = *this;
        slots_of(choice.c_) = set;
        return choice;
    }
    // These must have run out, and the turn starts them.
    constexpr Choice cooldowns(Cooldown first, Cooldown second = {}, Cooldown third = {}) const {
        Choice choice = *this;
        choice.c_ = {c_.cost, {first.c(), second.c(), third.c()}, slots_of(c_), 0};
        return choice;
    }

    constexpr const ct_fallback &c() const { return c_; }

private:
    ct_fallback c_;
};

// A choice in another pool of the ask's tree. It cannot come first, since that choice is in the ask's own pool.
struct FallbackTo {
    constexpr explicit FallbackTo(Pool other, Choice there = Choice()) : pool(other), choice(there) {}

    Pool pool;
    Choice choice;
};

// Terms that are ready to be asked. One can serve every enemy of a kind.
class Prepared {
public:
    explicit Prepared(const ct_prepared &prepared) : c_(prepared) {}

    const ct_prepared *c() const { return &c_; }

private:
    ct_prepared c_;
};

// Up to four choices, of which a grant takes the first that fits: see `ct_terms`. Each method returns a changed copy.
class [[nodiscard]] Terms {
public:
    template <class... Fallbacks>
    explicit Terms(Choice first = Choice(), Fallbacks... fallbacks) : cost_(first.c().cost), c_(ct_default_terms()) {
        static_assert(sizeof...(fallbacks) <= 3, "an ask has at most three fallbacks");
        slots_of(c_) = slots_of(first.c());
        for (int at = 0; at < 3; at++) c_.cooldowns[at] = first.c().cooldowns[at];
        (add_fallback(fallbacks), ...);
    }

    Terms prefer(ct_slots set) const { return with(&ct_terms::prefer, set); }
    Terms bearing(ct_bearing nearest_to) const { return with(&ct_terms::bearing, nearest_to); }
    Terms max_cost(std::uint16_t cost) const { return with(&ct_terms::max_cost, cost); }
    Terms lease(Seconds time) const { return with(&ct_terms::lease, time.count()); }
    Terms give_up_after(Seconds time) const { return with(&ct_terms::give_up_after, time.count()); }
    Terms renew(bool with_each_answer) const { return with(&ct_terms::renew, with_each_answer); }
    Terms urgent(bool passes_the_line) const { return with(&ct_terms::urgent, passes_the_line); }

    Result<Prepared> prepare() const {
        return detail::get<Prepared, ct_prepared>([&](auto out) { return ct_prepare(cost_, &c_, out); });
    }

private:
    void add_fallback(const FallbackTo &next) { add_fallback(next.choice, next.pool); }
    void add_fallback(const Choice &choice, Pool pool = {}) {
        ct_fallback &next = c_.fallbacks[c_.fallback_count++];
        next = choice.c();
        next.pool = pool.c();
    }

    template <class Field, class Value> Terms with(Field ct_terms::*field, Value value) const {
        Terms terms = *this;
        terms.c_.*field = value;
        return terms;
    }

    std::uint16_t cost_;
    ct_terms c_;
};

// A pool, and a cost or terms. Build one each frame or keep it. Each method returns a changed copy.
class [[nodiscard]] Ask {
public:
    constexpr explicit Ask(Pool pool, std::uint16_t cost = 1) : pool_(pool), cost_(cost) {}
    // It points to `terms`, which must outlast it.
    Ask(Pool pool, const Prepared &terms) : pool_(pool), terms_(terms.c()) {}
    Ask(Pool, const Prepared &&) = delete;

    // A head start in line, in milliseconds of waiting. It may change every frame.
    constexpr Ask priority(std::int32_t millis) const {
        Ask ask = *this;
        ask.priority_ = millis;
        return ask;
    }
    // With false, the agent steps aside and keeps its place.
    constexpr Ask ready(bool is_ready) const {
        Ask ask = *this;
        ask.ready_ = is_ready;
        return ask;
    }

    constexpr ct_ask c(Agent agent) const { return {agent.c(), pool_.c(), cost_, priority_, nullptr, terms_, !ready_}; }

private:
    Pool pool_;
    const ct_prepared *terms_ = nullptr;
    std::int32_t priority_ = 0;
    std::uint16_t cost_ = 1;
    bool ready_ = true;
};

} // namespace combat_tokens
