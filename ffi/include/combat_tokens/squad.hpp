// Half-Life's squads.
#pragma once

#include "arbiter.hpp"

#include <cstdint>
#include <optional>

namespace combat_tokens {

// A leader and its followers, who share slots: see `ct_squad`. Use each with one arbiter. Jobs may make its `const` calls.
class Squad {
public:
    // One who claims in a batch.
    struct Member {
        const Squad *squad;
        Agent agent;
    };

    static Result<Squad> create(const ct_squad_rules &rules = ct_default_squad_rules()) {
        return detail::get<Squad, ct_squad>([&](auto out) { return ct_squad_init(out, &rules); });
    }
    explicit Squad(const ct_squad &squad) : c_(squad) {}

    [[nodiscard]] Code join(Arbiter &arbiter, Agent agent) { return ct_squad_join(arbiter.c(), &c_, agent.c()); }
    Code leave(Arbiter &arbiter, Agent member) { return ct_squad_leave(arbiter.c(), &c_, member.c()); }
    // Takes in `other`'s members with their tickets, and leaves it empty.
    [[nodiscard]] Code merge(Arbiter &arbiter, Squad &other) { return ct_squad_merge(arbiter.c(), &c_, &other.c_); }
    // Limits the whole squad, beside each enemy's cap. `Pool()` is no limit.
    [[nodiscard]] Code set_cap(Arbiter &arbiter, Pool cap) { return ct_squad_set_cap(arbiter.c(), &c_, cap.c()); }
    Code disband(Arbiter &arbiter) { return ct_squad_disband(arbiter.c(), &c_); }
    Code update(Arbiter &arbiter) { return ct_squad_update(arbiter.c(), &c_); }
    // `id` is any number that tells the game's targets apart, or none. `cap` limits all who attack that target.
    [[nodiscard]] Code set_enemy(Arbiter &arbiter, std::optional<std::uint64_t> id, Pool cap = {}) {
        const ct_enemy enemy{id.value_or(0), cap.c()};
        return ct_squad_set_enemy(arbiter.c(), &c_, id ? &enemy : nullptr);
    }

    // The squad knows its pool, so give `ask` the default `Pool()`.
    Status claim(View arbiter, Agent member, const Ask &ask) const {
        const ct_ask whole = ask.c(member);
        return Status::of([&](auto out) { return ct_squad_claim(arbiter.c(), &c_, &whole, out); });
    }
    // `View::request_each`, for members of any squads.
    [[nodiscard]] static Code claim_each(View arbiter, const Prepared &terms, Span<const Member> members,
                                         Span<Code> codes,
                                         std::optional<Span<const std::int32_t>> priorities = std::nullopt) {
        return detail::ask_each(ct_squad_claim_each, arbiter.c(), terms, members, codes, priorities);
    }
    Code release(View arbiter, Agent member) const { return ct_squad_release(arbiter.c(), &c_, member.c()); }

    const ct_squad *c() const { return &c_; }
    ct_squad *c() { return &c_; }

private:
    ct_squad c_;
};

} // namespace combat_tokens
