// C++'s two sides, and the program that races them and C's against Rust.

#include "race.h"

#include <combat_tokens.hpp>

#include <cstdlib>
#include <iterator>
#include <memory>
#include <vector>

namespace {

using namespace combat_tokens;
using namespace std::chrono_literals;

struct Fight {
    Fight(std::uint32_t kind, std::uint32_t agents)
        : game(kind), arbiter(Arbiter::create({agents, agents / GROUP + 1, 1}).or_abort()),
          scores(agents), codes(agents), answers(agents) {
        for (std::uint32_t index = 0; index < agents; index++) arbiter.add_agent({index, 1}).or_abort();
    }

    void add_pools(Span<Asker> askers) {
        const Rules rules = game == SCORED ? Rules::budget(2).steal(1500, 500ms) : Rules::budget(2);
        Pool pool;
        for (std::uint32_t index = 0; index < askers.size; index++) {
            if (index % GROUP == 0) pool = arbiter.add_pool(rules).or_abort();
            askers.data[index] = {{index, 1}, pool};
        }
    }

    void add_squads(Span<Squad::Member> members) {
        squads.assign(members.size / GROUP, Squad::create().or_abort());
        for (std::uint32_t index = 0; index < members.size; index++) {
            Squad &squad = squads[index / GROUP];
            members.data[index] = {&squad, {index, 1}};
            squad.join(arbiter, {index, 1}).or_abort();
            if (index % GROUP == GROUP - 1) squad.set_enemy(arbiter, 1).or_abort();
        }
        const Cooldown reload = arbiter.add_cooldown(CT_SCOPE_PERSONAL, 6s).or_abort();
        const Choice grenade = Choice().among(CT_SLOTS_GRUNT_GRENADE).cooldowns(reload);
        terms = Terms(Choice().among(CT_SLOTS_GRUNT_ENGAGE), grenade).prepare().or_abort();
    }

    std::uint32_t game;
    Arbiter arbiter;
    Prepared terms = Terms().prepare().or_abort();
    std::vector<Squad> squads;
    std::vector<std::int32_t> scores;
    std::vector<Code> codes;
    std::vector<Answer> answers;
};

// Both kinds of asker have one size, and the game says which these are.
struct Askers {
    explicit Askers(const void *first)
        : of_pools(static_cast<const Asker *>(first)), of_squads(static_cast<const Squad::Member *>(first)) {}

    const Asker *of_pools;
    const Squad::Member *of_squads;
};

template <class Holds> std::size_t find(std::size_t count, bool held, std::uint32_t *positions, Holds holds) {
    std::size_t found = 0;
    for (std::uint32_t at = 0; at < count; at++) {
        if (holds(at) == held) positions[found++] = at;
    }
    return found;
}

void *start(std::uint32_t game, std::uint32_t agents, void *askers) {
    auto fight = std::make_unique<Fight>(game, agents);
    if (game == SQUAD) {
        fight->add_squads({static_cast<Squad::Member *>(askers), agents});
    } else {
        fight->add_pools({static_cast<Asker *>(askers), agents});
    }
    return fight.release();
}

std::size_t ask_batched(void *state, const void *first, std::size_t count, std::uint32_t frame, bool held,
                        std::uint32_t *positions) {
    auto &[game, arbiter, terms, squads, scores, codes, answers] = *static_cast<Fight *>(state);
    const Askers askers(first);
    std::size_t found = 0;
    if (game == PLAIN) { // only its waiters ask
        for (const Answer &answer : arbiter.request_many({askers.of_pools, count}, answers).or_abort()) {
            if (answer.status().is_held()) positions[found++] = static_cast<std::uint32_t>(answer.at());
        }
        return found;
    }
    if (game == SQUAD) {
        Squad::claim_each(arbiter, terms, {askers.of_squads, count}, codes).or_abort();
    } else {
        for (std::size_t at = 0; at < count; at++) scores[at] = score(askers.of_pools[at].agent.index(), frame);
        arbiter.request_each(terms, {askers.of_pools, count}, codes, scores).or_abort();
    }
    return find_codes(reinterpret_cast<const ct_code *>(codes.data()), count, held, positions);
}

std::size_t ask_singly(void *state, const void *first, std::size_t count, std::uint32_t frame, bool held,
                       std::uint32_t *positions) {
    const Fight &fight = *static_cast<Fight *>(state);
    const View arbiter = fight.arbiter;
    const Askers askers(first);
    if (fight.game == SQUAD) {
        return find(count, held, positions, [&](std::uint32_t at) {
            const auto &[squad, agent] = askers.of_squads[at];
            return squad->claim(arbiter, agent, Ask({}, fight.terms)).is_held();
        });
    }
    return find(count, held, positions, [&, scored = fight.game == SCORED](std::uint32_t at) {
        const auto &[agent, pool] = askers.of_pools[at];
        return arbiter.request(agent, Ask(pool).priority(scored ? score(agent.index(), frame) : 0)).is_held();
    });
}

void release(void *state, const void *first, std::size_t count) {
    const Fight &fight = *static_cast<Fight *>(state);
    const Askers askers(first);
    for (std::size_t at = 0; at < count; at++) {
        if (fight.game == SQUAD) {
            askers.of_squads[at].squad->release(fight.arbiter, askers.of_squads[at].agent);
        } else {
            fight.arbiter.release({askers.of_pools[at].agent, askers.of_pools[at].pool});
        }
    }
}

void tick(void *state) { static_cast<Fight *>(state)->arbiter.tick(1.0s / 60).or_abort(); }

std::uint64_t end(void *state) {
    return std::unique_ptr<Fight>(static_cast<Fight *>(state))->arbiter.state_hash().or_abort();
}

} // namespace

int main(int count, char **arguments) {
    const int rounds = count > 1 ? std::atoi(arguments[1]) : 101;
    if (rounds < 1) {
        std::fprintf(stderr, "usage: %s [ROUNDS]\n", arguments[0]);
        return EXIT_FAILURE;
    }
    const Side sides[] = {
        c_batched,
        {"C++, batched", start, ask_batched, release, tick, end},
        c_single,
        {"C++, single", start, ask_singly, release, tick, end},
    };
    return race(sides, std::size(sides), static_cast<std::uint32_t>(rounds)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
