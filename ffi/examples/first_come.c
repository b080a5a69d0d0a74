// The published ticket-scheduler experiment: five agents attack for 5 frames and recover for 3, over 1,000 frames.
// It prints each agent's turns under a first-come queue, and fails if they are not the published figures.

#include <combat_tokens.h>

#include <stdio.h>
#include <stdlib.h>

enum { AGENTS = 5, FRAMES = 1000, ATTACK_FRAMES = 5, RECOVERY_FRAMES = 3 };

typedef struct {
    const char *name;
    uint16_t capacity;
    uint16_t costs[AGENTS];
    uint32_t published[AGENTS];
} Experiment;

typedef struct {
    ct_ask ask;
    bool attacking;
    int next_think;
} Enemy;

static void must(ct_code code) {
    if (code != CT_OK) {
        fprintf(stderr, "%s\n", ct_code_name(code));
        exit(EXIT_FAILURE);
    }
}

static void think(const ct_arbiter *arbiter, Enemy *enemy, int frame) {
    if (frame < enemy->next_think) {
        return;
    }
    if (enemy->attacking) {
        must(ct_release(arbiter, ct_on_pool(enemy->ask.agent, enemy->ask.pool)));
        enemy->attacking = false;
        enemy->next_think = frame + RECOVERY_FRAMES + 1;
    } else if (ct_request(arbiter, &enemy->ask, NULL) == CT_OK) {
        enemy->attacking = true;
        enemy->next_think = frame + ATTACK_FRAMES;
    }
}

static bool run(const Experiment *experiment) {
    const ct_sizes sizes = {.agents = AGENTS, .pools = 1, .lanes = 1};
    ct_layout layout;
    must(ct_get_layout(sizes, &layout));
    // Windows has no `aligned_alloc`, so this takes more than it needs and starts at the first aligned byte.
    char *block = malloc(layout.size + layout.align);
    ct_arbiter *arbiter;
    must(block == NULL ? CT_ERROR_MEMORY_TOO_SHORT : CT_OK);
    must(ct_init(block + (layout.align - (uintptr_t)block % layout.align), layout.size, sizes, &arbiter));

    ct_rules rules = ct_default_rules(experiment->capacity);
    rules.order = CT_ORDER_FIRST_COME;
    rules.look_ahead_waiters = 0;
    ct_pool player;
    must(ct_add_pool(arbiter, &rules, &player));

    Enemy enemies[AGENTS];
    for (uint32_t at = 0; at < AGENTS; at++) {
        enemies[at] = (Enemy){.ask = {.agent = {.index = at}, .pool = player, .cost = experiment->costs[at]}};
        must(ct_add_agent(arbiter, enemies[at].ask.agent));
    }

    uint32_t turns[AGENTS] = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int at = 0; at < AGENTS; at++) {
            const bool was_attacking = enemies[at].attacking;
            think(arbiter, &enemies[at], frame);
            turns[at] += enemies[at].attacking && !was_attacking;
        }
        must(ct_tick(arbiter, 1.0 / 60));
    }

    bool as_published = true;
    printf("%-30s", experiment->name);
    for (int at = 0; at < AGENTS; at++) {
        printf(" %3u", (unsigned)turns[at]);
        as_published &= turns[at] == experiment->published[at];
    }
    ct_pool_stats stats;
    must(ct_get_pool_stats(arbiter, player, &stats));
    printf("   peak %u units%s\n", (unsigned)stats.peak, as_published ? "" : "   NOT AS PUBLISHED");
    free(block);
    return as_published;
}

int main(void) {
    static const Experiment experiments[] = {
        {"capacity 2", 2, {1, 1, 1, 1, 1}, {84, 83, 56, 56, 55}},
        {"capacity 1", 1, {1, 1, 1, 1, 1}, {34, 34, 33, 33, 33}},
        {"budget 4, costs 1, 1, 1, 3, 3", 4, {1, 1, 1, 3, 3}, {84, 83, 56, 56, 55}},
    };
    bool as_published = true;
    for (size_t at = 0; at < sizeof experiments / sizeof *experiments; at++) {
        as_published &= run(&experiments[at]);
    }
    return as_published ? EXIT_SUCCESS : EXIT_FAILURE;
}
