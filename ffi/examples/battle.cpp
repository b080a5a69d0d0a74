// 3,000 EnTT entities fight four targets from parallel jobs, with retargeting, staggers and deaths.
// It counts attackers itself to check each budget, and fights twice to check that the thread count changes nothing.

#include <combat_tokens.hpp>
#include <entt/entity/registry.hpp>

#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

namespace {

namespace ct = combat_tokens;
using namespace std::chrono_literals;

constexpr std::size_t kEnemies = 3000, kTargets = 4;
constexpr std::uint16_t kBudget = 60, kLevelBudget = 200;
constexpr int kFrames = 600;

void ensure(bool holds, const char *otherwise) {
    if (!holds) {
        std::fprintf(stderr, "%s\n", otherwise);
        std::abort();
    }
}

// EnTT's own index and version name the agent, so there is no table between the two.
ct::Agent agent_of(entt::entity entity) { return {entt::to_entity(entity), entt::to_version(entity)}; }

struct Enemy {
    std::minstd_rand dice;
    std::size_t target = 0;
    std::uint16_t cost = 1;
    ct::ScopedTicket turn;   // goes back when the enemy is destroyed, if not before
    int swing = 0, rest = 0; // frames left
    int attacks = 0, retargets = 0, staggers = 0;

    bool one_in(unsigned odds) { return dice() % odds == 0; }
};

class Battle {
public:
    Battle() {
        for (ct::Pool &target : targets) target = arbiter.add_child(level, ct::Rules::budget(kBudget)).or_abort();
        for (std::size_t count = 0; count < kEnemies; count++) spawn();
    }

    // Returns the hash of the fight's last frame.
    std::uint64_t fight(std::size_t threads) {
        for (int frame = 0; frame < kFrames; frame++) {
            run_jobs(threads);
            check_budgets();
            kill_one();
            arbiter.tick(1.0s / 60).or_abort();
            for (const ct::Event event : arbiter.events()) interrupted += event.ended() == CT_END_REVOKED;
        }
        arbiter.audit().or_abort();
        const std::uint64_t hash = arbiter.state_hash().or_abort();
        while (!registry.storage<Enemy>().empty()) bury(registry.storage<Enemy>().data()[0]);
        arbiter.tick(0s).or_abort();

        const ct_pool_stats stats = arbiter.pool_stats(level).or_abort();
        ensure(stats.in_use == 0 && stats.expiries == 0, "a ticket leaked");
        ensure(attacks > 0 && retargets > 0 && interrupted > 0, "the fight was too quiet to show anything");
        std::printf("%zu thread(s): %d attacks, %d retargets, %d staggers (%d ended a claim), %d deaths, "
                    "peak %d of %d units, hash %016" PRIx64 "\n",
                    threads, attacks, retargets, staggers, interrupted, kFrames, stats.peak, kLevelBudget, hash);
        return hash;
    }

private:
    void spawn() {
        const entt::entity entity = registry.create();
        Enemy &enemy = registry.emplace<Enemy>(entity);
        enemy.dice.seed(dice());
        enemy.target = dice() % kTargets;
        enemy.cost = dice() % 5 == 0 ? 3 : 1;
        arbiter.add_agent(agent_of(entity)).or_abort();
    }

    void bury(entt::entity entity) {
        const Enemy &enemy = registry.get<Enemy>(entity);
        attacks += enemy.attacks;
        retargets += enemy.retargets;
        staggers += enemy.staggers;
        arbiter.remove_agent(agent_of(entity)).or_abort();
        registry.destroy(entity);
    }

    // The reinforcement reuses the dead enemy's index, with the next version.
    void kill_one() {
        const entt::entity victim = registry.storage<Enemy>().data()[dice() % kEnemies];
        bury(victim);
        spawn();
        const ct::Status late = arbiter.request(agent_of(victim), ct::Ask(targets[0]));
        ensure(late.code() == CT_ERROR_UNKNOWN_AGENT, "a dead enemy was heard");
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

    // The arbiter is const here, so only the calls that jobs may make compile. They need no lock.
    void think(ct::Agent agent, Enemy &enemy) const {
        if (enemy.one_in(900)) {
            arbiter.revoke(agent).or_abort();
            enemy.staggers++;
        }
        if (enemy.swing > 0) {
            if (!enemy.turn.is_held()) {
                enemy.swing = 0;
            } else if (--enemy.swing == 0) {
                enemy.turn.release();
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
            const ct::Status status = arbiter.switch_to(agent, ct::Ask(targets[enemy.target], enemy.cost));
            ensure(!status.code().is_error(), status.code().name());
            if (status.is_held()) {
                enemy.turn = arbiter.scoped(status);
                enemy.turn.lock().or_abort();
                enemy.swing = 10 + static_cast<int>(enemy.dice() % 20);
            }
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

    // Before the registry, so that it outlasts the enemies' tickets.
    ct::Arbiter arbiter = ct::Arbiter::create({kEnemies, kTargets + 1, 1}).or_abort();
    ct::Pool level = arbiter.add_pool(ct::Rules::budget(kLevelBudget)).or_abort();
    std::array<ct::Pool, kTargets> targets;
    entt::registry registry;
    std::mt19937 dice{1};
    int attacks = 0, retargets = 0, staggers = 0, interrupted = 0;
};

} // namespace

int main() {
    const std::uint64_t parallel = Battle().fight(4), serial = Battle().fight(1);
    ensure(parallel == serial, "the thread count changed the fight");
}
