// Times one frame of 10,000 agents in Rust, in C with batches, and in C with single calls. `run` builds and runs it.
//
// Each five agents share a pool of two. An attack lasts 30 to 89 frames and recovery 10 to 39, and every waiter asks
// every frame. The three take turns in one process, and must end with the same state hash.

#define _POSIX_C_SOURCE 200809L

#include <combat_tokens.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { AGENTS = 10000, GROUP = 5, WHEEL = 128, FRAMES_A_TURN = 200, WARM_UP_FRAMES = 600, MAX_ROUNDS = 1001 };
#define NOBODY UINT32_MAX

void *rust_fight_new(void);
void rust_fight_frame(void *fight);
uint64_t rust_fight_end(void *fight);

typedef struct {
    ct_arbiter *arbiter;
    ct_pool pools[AGENTS / GROUP];
    // For each coming frame, the first agent of a list that `next` links.
    uint32_t done[WHEEL], ready[WHEEL], next[AGENTS];
    uint64_t dice;
    uint32_t frame;
    size_t waiters;
    ct_plain_ask waiting[AGENTS];
    ct_answer answers[AGENTS];
    ct_claim claims[AGENTS];
    ct_code codes[AGENTS];
} Fight;

static void must(ct_code code) {
    if (code != CT_OK) {
        fprintf(stderr, "%s\n", ct_code_name(code));
        exit(EXIT_FAILURE);
    }
}

static void schedule(Fight *fight, uint32_t *wheel, uint32_t index, uint32_t least, uint32_t spread) {
    fight->dice ^= fight->dice << 13;
    fight->dice ^= fight->dice >> 7;
    fight->dice ^= fight->dice << 17;
    uint32_t *first = &wheel[(fight->frame + least + (uint32_t)(fight->dice >> 32) % spread) % WHEEL];
    fight->next[index] = *first;
    *first = index;
}

static void *c_fight_new(void) {
    Fight *fight = calloc(1, sizeof *fight);
    const ct_sizes sizes = {AGENTS, AGENTS / GROUP, 1};
    ct_layout layout;
    must(ct_get_layout(sizes, &layout));
    must(ct_init(aligned_alloc(layout.align, layout.size), layout.size, sizes, &fight->arbiter));
    const ct_rules rules = ct_default_rules(2);
    for (size_t at = 0; at < AGENTS / GROUP; at++) must(ct_add_pool(fight->arbiter, &rules, &fight->pools[at]));
    for (size_t at = 0; at < WHEEL; at++) fight->done[at] = fight->ready[at] = NOBODY;
    fight->dice = 1;
    for (uint32_t index = 0; index < AGENTS; index++) {
        must(ct_add_agent(fight->arbiter, (ct_agent){index, 1}));
        schedule(fight, fight->ready, index, 0, 120);
    }
    return fight;
}

static inline void c_fight_frame(Fight *fight, bool batched) {
    ct_arbiter *arbiter = fight->arbiter;
    const uint32_t now = fight->frame % WHEEL;
    size_t finished = 0, answered = 0, waiters = fight->waiters;
    for (uint32_t index = fight->done[now], next; index != NOBODY; index = next) {
        fight->claims[finished++] = (ct_claim){.agent = {index, 1}, .pool = fight->pools[index / GROUP]};
        next = fight->next[index];
        schedule(fight, fight->ready, index, 10, 30);
    }
    for (uint32_t index = fight->ready[now]; index != NOBODY; index = fight->next[index]) {
        fight->waiting[waiters++] = (ct_plain_ask){{index, 1}, fight->pools[index / GROUP]};
    }
    fight->done[now] = fight->ready[now] = NOBODY;

    if (batched) {
        must(ct_release_many(arbiter, fight->claims, finished, fight->codes));
        must(ct_request_many_plain(arbiter, fight->waiting, waiters, 1, fight->answers, &answered));
    } else {
        for (size_t at = 0; at < finished; at++) ct_release(arbiter, fight->claims[at]);
        for (size_t at = 0; at < waiters; at++) {
            const ct_ask ask = {.agent = fight->waiting[at].agent, .pool = fight->waiting[at].pool, .cost = 1};
            if (ct_request(arbiter, &ask, NULL) == CT_OK) {
                fight->answers[answered++] = (ct_answer){.at = at, .status.code = CT_OK};
            }
        }
    }

    // Last first, so that filling each hole from the end moves no ask that has yet to be read.
    while (answered > 0) {
        const ct_answer *answer = &fight->answers[--answered];
        if (answer->status.code == CT_OK) {
            schedule(fight, fight->done, fight->waiting[answer->at].agent.index, 30, 60);
            fight->waiting[answer->at] = fight->waiting[--waiters];
        }
    }
    fight->waiters = waiters;
    must(ct_tick(arbiter, 1.0 / 60));
    fight->frame++;
}

static void batched_frame(void *fight) { c_fight_frame(fight, true); }
static void single_frame(void *fight) { c_fight_frame(fight, false); }

static uint64_t c_fight_end(void *fight) {
    ct_arbiter *arbiter = ((Fight *)fight)->arbiter;
    uint64_t hash;
    must(ct_get_state_hash(arbiter, &hash));
    free(arbiter);
    free(fight);
    return hash;
}

typedef struct {
    const char *name;
    void *fight;
    void (*frame)(void *);
    uint64_t (*end)(void *);
    double micros[MAX_ROUNDS], ratios[MAX_ROUNDS];
} Side;

static double micros_a_frame(const Side *side, int frames) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int frame = 0; frame < frames; frame++) side->frame(side->fight);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3) / frames;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

int main(int argc, char **argv) {
    const int rounds = argc > 1 ? atoi(argv[1]) : 101;
    if (rounds < 1 || rounds > MAX_ROUNDS) {
        fprintf(stderr, "usage: %s [ROUNDS, 1 to %d]\n", argv[0], MAX_ROUNDS);
        return EXIT_FAILURE;
    }
    Side sides[] = {
        {.name = "Rust", .fight = rust_fight_new(), .frame = rust_fight_frame, .end = rust_fight_end},
        {.name = "C, batched", .fight = c_fight_new(), .frame = batched_frame, .end = c_fight_end},
        {.name = "C, single calls", .fight = c_fight_new(), .frame = single_frame, .end = c_fight_end},
    };
    Side *const after_last = sides + sizeof sides / sizeof *sides;
    for (Side *side = sides; side < after_last; side++) micros_a_frame(side, WARM_UP_FRAMES);
    for (int round = 0; round < rounds; round++) {
        for (Side *side = sides; side < after_last; side++) {
            side->micros[round] = micros_a_frame(side, FRAMES_A_TURN);
            side->ratios[round] = side->micros[round] / sides->micros[round];
        }
    }

    printf("%-16s %12s %10s\n", "median", "us a frame", "of Rust");
    uint64_t rust_hash = 0;
    for (Side *side = sides; side < after_last; side++) {
        printf("%-16s %12.2f %9.0f%%\n", side->name, median(side->micros, rounds), 100 * median(side->ratios, rounds));
        const uint64_t hash = side->end(side->fight);
        if (side == sides) {
            rust_hash = hash;
        } else if (hash != rust_hash) {
            fprintf(stderr, "%s did not fight the same fight as Rust\n", side->name);
            return EXIT_FAILURE;
        }
    }
}
