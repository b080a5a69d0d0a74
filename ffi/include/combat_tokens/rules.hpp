// Times, and a pool's rules.
#pragma once

#include "handles.hpp"

#include <chrono>
#include <cstdint>

namespace combat_tokens {

// Any `std::chrono::duration` converts to this, and no bare number does.
using Seconds = std::chrono::duration<double>;

// A time that never runs out.
inline constexpr Seconds endless{CT_FOREVER};

// A fixed time, or `{shortest, longest}`, from which each use draws evenly.
class Delay {
public:
    template <class Count, class Unit> constexpr Delay(std::chrono::duration<Count, Unit> time) : Delay(time, time) {}
    constexpr Delay(Seconds shortest, Seconds longest) : c_{shortest.count(), longest.count()} {}

    constexpr ct_delay c() const { return c_; }

private:
    ct_delay c_;
};

// The `slots` field of a C struct, which cannot be named beside Qt's macro.
#pragma push_macro("slots")
#undef slots
template <class Struct> constexpr auto &slots_of(Struct &any) { return any.slots; }
#pragma pop_macro("slots")

// A pool's supply and policy: see `ct_rules`. Each method returns a changed copy. A child inherits what it does not set.
class [[nodiscard]] Rules {
public:
    static Rules budget(std::uint16_t capacity) { return Rules(ct_default_rules(capacity)); }
    // Each ticket holds one of these slots. With none, it grants nothing.
    static Rules of_slots(ct_slots set) {
        Rules rules = budget(set == 0 ? 0 : UINT16_MAX);
        slots_of(rules.c_) = set;
        return rules;
    }
    static Rules talk_gate() { return Rules(ct_default_talk_gate()); }
    explicit Rules(const ct_rules &rules) : c_(rules) {}

    Rules capacity(std::uint16_t units) const { return with(&ct_rules::capacity, units); }
    Rules lane(Lane own) const { return with(&ct_rules::lane, own.c(), CT_SETTING_LANE); }
    Rules supports(Lane other) const { return with(&ct_rules::supports, other.c(), CT_SETTING_SUPPORTS); }
    Rules grant(ct_grant when) const { return with(&ct_rules::grant, when, CT_SETTING_GRANT); }
    Rules order(ct_order by) const { return with(&ct_rules::order, by, CT_SETTING_ORDER); }
    Rules look_ahead(std::uint16_t waiters, std::uint8_t passes) const {
        return with(&ct_rules::look_ahead_waiters, waiters, CT_SETTING_LOOK_AHEAD)
            .with(&ct_rules::look_ahead_passes, passes);
    }

    Rules lease(Seconds time) const { return with(&ct_rules::lease, time.count(), CT_SETTING_LEASE); }
    Rules locked_lease(Seconds time) const {
        return with(&ct_rules::locked_lease, time.count(), CT_SETTING_LOCKED_LEASE);
    }
    Rules pickup(Seconds time) const { return with(&ct_rules::pickup, time.count(), CT_SETTING_PICKUP); }
    Rules reissue(Seconds time) const { return with(&ct_rules::reissue, time.count(), CT_SETTING_REISSUE); }
    Rules refill(Seconds time) const { return with(&ct_rules::refill, time.count()); }

    Rules minimum(std::uint16_t units) const { return with(&ct_rules::minimum, units); }
    Rules headroom(std::uint16_t units) const { return with(&ct_rules::headroom, units); }
    Rules interrupt(bool for_urgent_asks) const { return with(&ct_rules::interrupt, for_urgent_asks); }
    Rules together(std::uint8_t agents) const { return with(&ct_rules::together, agents); }
    Rules shuffle(Seconds up_to) const { return with(&ct_rules::shuffle, up_to.count()); }

    Rules gap_after_grant(Delay gap) const { return with(&ct_rules::gap_after_grant, gap.c()); }
    Rules gap_after_release(Delay gap) const { return with(&ct_rules::gap_after_release, gap.c()); }
    Rules gap_after_revoke(Delay gap) const { return with(&ct_rules::gap_after_revoke, gap.c()); }
    Rules gap_after_removal(Delay gap) const { return with(&ct_rules::gap_after_removal, gap.c()); }
    Rules gap_after_expiry(Delay gap) const { return with(&ct_rules::gap_after_expiry, gap.c()); }

    Rules pressure(std::uint16_t high, std::uint16_t low, Seconds decay) const {
        return with(&ct_rules::pressure_high, high)
            .with(&ct_rules::pressure_low, low)
            .with(&ct_rules::pressure_decay, decay.count());
    }
    Rules steal(std::uint32_t margin, Seconds after) const {
        return with(&ct_rules::steal_margin, margin).with(&ct_rules::steal_after, after.count());
    }
    Rules shove(std::uint32_t within_millimetres, Seconds after, Seconds rest) const {
        return with(&ct_rules::shove_within, within_millimetres, CT_SETTING_SHOVE)
            .with(&ct_rules::shove_after, after.count())
            .with(&ct_rules::shove_rest, rest.count());
    }

    const ct_rules &c() const { return c_; }

private:
    template <class Field, class Value> Rules with(Field ct_rules::*field, Value value, ct_settings own = 0) const {
        Rules rules = *this;
        rules.c_.*field = value;
        rules.c_.set |= own;
        return rules;
    }

    ct_rules c_;
};

} // namespace combat_tokens
