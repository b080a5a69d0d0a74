// 3,000 EnTT entities fight four targets from parallel jobs, with retargeting, staggers and deaths.
// It counts attackers itself to check each budget, and fights twice to check that the thread count changes nothing.

#include <combat_tokens.h>
#include <entt/entity/registry.hpp>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t kEnemies = 3000, kTargets = 4;
constexpr std::uint16_t kBudget = 60, kLevelBudget = 200;
constexpr int kFrames = 600;

void ensure(bool holds, const char *otherwise) {
    if (!holds) {
        std::fprintf(stderr, "%s\n", otherwise);
        std::abort();
    }
}

void must(ct_code code) { ensure(code == CT_OK, ct_code_name(code)); }

// EnTT's own index and version name the agent, so there is no table between the two.
ct_agent agent_of(entt::entity entity) { return {entt::to_entity(entity), entt::to_version(entity)}; }

struct Enemy {
    std::minstd_rand dice;
    std::size_t target = 0;
    std::uint16_t cost = 1;
    int swing = 0, rest = 0; // frames left
    int attacks = 0, retargets = 0, staggers = 0;

    bool one_in(unsigned odds) { return dice() % odds == 0; }
};

class Battle {
public:
    Battle() {
        const ct_sizes sizes{kEnemies, kTargets + 1, 1};
        ct_layout layout;
        must(ct_get_layout(sizes, &layout));
        block.reset(std::aligned_alloc(layout.align, layout.size));
        must(ct_init(block.get(), layout.size, sizes, &arbiter));

        const ct_rules level_rules = ct_default_rules(kLevelBudget), target_rules = ct_default_rules(kBudget);
        must(ct_add_pool(arbiter, &level_rules, &level));
        for (ct_pool &target : targets) must(ct_add_child(arbiter, level, &target_rules, &target));
        for (std::size_t count = 0; count < kEnemies; count++) spawn();
    }

    // Returns the hash of the fight's last frame.
    std::uint64_t fight(std::size_t threads) {
        for (int frame = 0; frame < kFrames; frame++) {
            run_jobs(threads);
            check_budgets();
            kill_one();
            must(ct_tick(arbiter, 1.0 / 60));
            count_events();
        }
        must(ct_audit(arbiter));
        std::uint64_t hash;
        must(ct_get_state_hash(arbiter, &hash));
        while (!registry.storage<Enemy>().empty()) bury(registry.storage<Enemy>().data()[0]);
        must(ct_tick(arbiter, 0));

        ct_pool_stats stats;
        must(ct_get_pool_stats(arbiter, level, &stats));
        ensure(stats.in_use == 0 && stats.expiries == 0, "a ticket leaked");
        ensure(attacks > 0 && retargets > 0 && interrupted > 0, "the fight was too quiet to show anything");
        std::printf("%zu thread(s): %d attacks, %d retargets, %d staggers (%d ended a claim), %d deaths, "
                    "peak %d of %d units, hash %016" PRIx64 "\n",
                    threads, attacks, retargets, staggers, interrupted, kFrames, stats.peak, kLevelBudget, hash);
        return hash;
    }

private:
    void spawn() {
        Enemy enemy;
        enemy.dice.seed(dice());
        enemy.target = dice() % kTargets;
        enemy.cost = dice() % 5 == 0 ? 3 : 1;
        const entt::entity entity = registry.create();
        registry.emplace<Enemy>(entity, enemy);
        must(ct_add_agent(arbiter, agent_of(entity)));
    }

    void bury(entt::entity entity) {
        const Enemy &enemy = registry.get<Enemy>(entity);
        attacks += enemy.attacks;
        retargets += enemy.retargets;
        staggers += enemy.staggers;
        must(ct_remove_agent(arbiter, agent_of(entity)));
        registry.destroy(entity);
    }

    // The reinforcement reuses the dead enemy's index, with the next version.
    void kill_one() {
        const entt::entity victim = registry.storage<Enemy>().data()[dice() % kEnemies];
        bury(victim);
        spawn();
        const ct_ask late = ct_default_ask(agent_of(victim), targets[0]);
        ensure(ct_request(arbiter, &late, nullptr) == CT_ERROR_UNKNOWN_AGENT, "a dead enemy was heard");
    }

    void run_jobs(std::size_t threads) {
        auto &enemies = registry.storage<Enemy>();
        std::vector<std::thread> jobs;
        for (std::size_t job = 0; job < threads; job++) {
            jobs.emplace_back([&, job] {
                for (std::size_t at = job * kEnemies / threads; at < (job + 1) * kEnemies / threads; at++) {
                    const entt::entity entity = enemies.data()[at];
                    think(agent_of(entity), enemies.get(entity));
                }
            });
        }
        for (std::thread &job : jobs) job.join();
    }

    // Jobs make only the calls that take a const arbiter, and need no lock.
    void think(ct_agent agent, Enemy &enemy) const {
        const ct_claim claim = ct_on_pool(agent, targets[enemy.target]);
        if (enemy.one_in(900)) {
            must(ct_revoke(arbiter, agent));
            enemy.staggers++;
        }
        if (enemy.swing > 0) {
            if (!ct_holds(arbiter, claim)) {
                enemy.swing = 0;
            } else if (--enemy.swing == 0) {
                must(ct_release(arbiter, claim));
                enemy.attacks++;
                enemy.rest = 30;
            }
        } else if (enemy.rest > 0) {
            enemy.rest--;
        } else {
            if (enemy.one_in(300)) {
                enemy.target = (enemy.target + 1) % kTargets;
                enemy.retargets++;
            }
            // A switch is a request that may name a new target. It keeps the time already waited.
            const ct_ask ask{agent, targets[enemy.target], enemy.cost, 0, nullptr};
            ct_status status;
            if (ct_switch(arbiter, &ask, &status) == CT_OK) {
                must(ct_lock(arbiter, ct_of_ticket(status.ticket)));
                enemy.swing = 10 + static_cast<int>(enemy.dice() % 20);
            }
            ensure(status.code < CT_ERROR_NULL_POINTER, ct_code_name(status.code));
        }
    }

    void check_budgets() {
        std::array<int, kTargets> in_use{};
        int total = 0;
        for (const Enemy &enemy : registry.storage<Enemy>()) {
            const int units = enemy.swing > 0 ? enemy.cost : 0;
            in_use[enemy.target] += units;
            total += units;
            ensure(in_use[enemy.target] <= kBudget && total <= kLevelBudget, "a budget was exceeded");
        }
    }

    void count_events() {
        std::array<ct_event, 64> page;
        ct_code code = CT_MORE;
        for (std::size_t read = 0, count = 0; code == CT_MORE; read += count) {
            code = ct_list_events(arbiter, read, page.data(), page.size(), &count);
            for (std::size_t at = 0; at < count; at++) interrupted += page[at].end == CT_END_REVOKED;
        }
        must(code);
    }

    std::unique_ptr<void, void (*)(void *)> block{nullptr, std::free};
    ct_arbiter *arbiter = nullptr;
    ct_pool level = 0;
    std::array<ct_pool, kTargets> targets{};
    entt::registry registry;
    std::mt19937 dice{1};
    int attacks = 0, retargets = 0, staggers = 0, interrupted = 0;
};

} // namespace

int main() {
    const std::uint64_t parallel = Battle().fight(4), serial = Battle().fight(1);
    ensure(parallel == serial, "the thread count changed the fight");
}
