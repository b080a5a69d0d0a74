// Names for agents, pools, lanes, cooldowns, tickets and claims. No two of them convert by accident.
#pragma once

#include "../combat_tokens.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace combat_tokens {

namespace detail {

// Compares two of one type by their `key()`.
template <class T> struct Ordered {
    friend constexpr bool operator==(const T &a, const T &b) { return a.key() == b.key(); }
    friend constexpr bool operator!=(const T &a, const T &b) { return a.key() != b.key(); }
    friend constexpr bool operator<(const T &a, const T &b) { return a.key() < b.key(); }
    friend constexpr bool operator>(const T &a, const T &b) { return a.key() > b.key(); }
    friend constexpr bool operator<=(const T &a, const T &b) { return a.key() <= b.key(); }
    friend constexpr bool operator>=(const T &a, const T &b) { return a.key() >= b.key(); }
};

// The multiplication spreads a key over all bits, for tables that use only some of them.
constexpr std::uint64_t mix(std::uint64_t key) {
    key *= 0x9E3779B97F4A7C15u;
    return key ^ key >> 32;
}

template <class A, class B> constexpr std::uint64_t mix(const std::pair<A, B> &key) {
    return mix(mix(key.first) ^ key.second);
}

struct Hash {
    template <class T> std::size_t operator()(const T &value) const noexcept {
        return static_cast<std::size_t>(mix(value.key()));
    }
};

template <class Tag, class Bits> class Handle : Ordered<Handle<Tag, Bits>> {
public:
    constexpr Handle() = default;
    constexpr explicit Handle(Bits bits) : bits_(bits) {}

    constexpr Bits c() const { return bits_; }
    constexpr Bits key() const { return bits_; }

private:
    Bits bits_ = 0;
};

} // namespace detail

// A supply of tickets. The default names no pool.
using Pool = detail::Handle<struct PoolTag, ct_pool>;

// A timer that a grant starts. The default names none.
using Cooldown = detail::Handle<struct CooldownTag, ct_cooldown>;

// What a claim is for. An agent has at most one claim in each lane.
using Lane = detail::Handle<struct LaneTag, ct_lane>;

inline constexpr Lane attack_lane{CT_LANE_ATTACK}, position_lane{CT_LANE_POSITION}, voice_lane{CT_LANE_VOICE};

// An enemy, named by the engine's own entity index and generation. The default names nobody.
class Agent : detail::Ordered<Agent> {
public:
    constexpr Agent() = default;
    constexpr Agent(std::uint32_t index, std::uint32_t generation) : c_{index, generation} {}
    constexpr explicit Agent(ct_agent agent) : c_(agent) {}

    constexpr std::uint32_t index() const { return c_.index; }
    constexpr std::uint32_t generation() const { return c_.generation; }

    constexpr ct_agent c() const { return c_; }
    constexpr std::uint64_t key() const { return std::uint64_t{c_.index} << 32 | c_.generation; }

private:
    ct_agent c_{CT_NOBODY, 0};
};

// One grant to one agent.
class Ticket : detail::Ordered<Ticket> {
public:
    constexpr explicit Ticket(const ct_ticket &ticket) : c_(ticket) {}

    constexpr Agent agent() const { return Agent(c_.agent); }
    constexpr Pool pool() const { return Pool(c_.pool); }
    // The units that it draws.
    constexpr std::uint16_t cost() const { return c_.cost; }
    // 0 for the first choice, 1 for the first fallback, and so on.
    constexpr std::uint8_t choice() const { return c_.choice; }
    constexpr std::optional<std::uint8_t> slot() const {
        return c_.slot == CT_NO_SLOT ? std::nullopt : std::optional(c_.slot);
    }

    constexpr const ct_ticket &c() const { return c_; }
    constexpr auto key() const { return std::pair(std::pair(agent().key(), c_.pool), c_.serial); }

private:
    ct_ticket c_;
};

// Names a ticket or a place in line: `{agent, pool}`, `{agent, lane}`, or a ticket, which names no later grant.
class Claim {
public:
    constexpr Claim(Agent agent, Pool pool) : c_{agent.c(), pool.c(), CT_BY_POOL, 0, 0} {}
    constexpr Claim(Agent agent, Lane lane) : c_{agent.c(), 0, CT_BY_LANE, 0, lane.c()} {}
    constexpr Claim(const Ticket &ticket) : c_{ticket.c().agent, ticket.c().pool, CT_BY_TICKET, ticket.c().serial, 0} {}

    constexpr const ct_claim &c() const { return c_; }

private:
    ct_claim c_;
};

} // namespace combat_tokens

template <class Tag, class Bits>
struct std::hash<combat_tokens::detail::Handle<Tag, Bits>> : combat_tokens::detail::Hash {};
template <> struct std::hash<combat_tokens::Agent> : combat_tokens::detail::Hash {};
template <> struct std::hash<combat_tokens::Ticket> : combat_tokens::detail::Hash {};
