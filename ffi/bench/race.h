// What a language supplies to be timed against Rust. src/lib.rs plays the games, and has the same declarations.
//
// Agent N has generation 1 and is in group N / GROUP. The arbiter has one lane, and a pool for each group, in order.
//   PLAIN   A budget of 2.
//   SQUAD   A default squad that fights enemy 1. Then one more pool: a personal cooldown of 6 s. The ask is for a
//           slot to engage, or else for a grenade's slot with that cooldown.
//   SCORED  A budget of 2, stolen by a margin of 1,500 after 0.5 s. Each ask has the agent's `score` as its priority.
#pragma once

#include <combat_tokens.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <stdlib.h>

enum { PLAIN, SQUAD, SCORED };
enum { GROUP = 5 };

// An asker is any 16 bytes, aligned to 8, by which the side knows an agent and its pool or squad.
typedef struct {
    const char *name;
    // Builds the fight, and writes each agent's asker.
    void *(*start)(uint32_t game, uint32_t agents, void *askers);
    // Each asks, in order. Writes the ascending positions of those who hold a ticket, or with `held` false of those who
    // do not, and returns how many.
    size_t (*ask)(void *fight, const void *askers, size_t count, uint32_t frame, bool held, uint32_t *positions);
    void (*release)(void *fight, const void *askers, size_t count);
    // A sixtieth of a second.
    void (*tick)(void *fight);
    // Frees the fight, and returns its state hash.
    uint64_t (*end)(void *fight);
} Side;

// Rises and falls between 0 and 2,048 over about eight seconds, out of step for each agent.
static inline int32_t score(uint32_t agent, uint32_t frame) {
    return abs((int32_t)(((agent * 2654435761u >> 20) + frame * 8) & 4095) - 2048);
}

// The positions of the codes that are CT_OK, or without `held` of the others. Few are, so it passes over many at a time.
static inline size_t find_codes(const ct_code *codes, size_t count, bool held, uint32_t *positions) {
    static const ct_code ALL_OK[8] = {CT_OK};
    const ct_code *const end = codes + count;
    size_t found = 0;
    for (const ct_code *code = codes; code < end; code++) {
        if (held) {
            code = (const ct_code *)memchr(code, CT_OK, (size_t)(end - code));
            if (!code) break;
        } else {
            while (end - code > 8 && memcmp(code, ALL_OK, 8) == 0) code += 8;
            if (*code == CT_OK) continue;
        }
        positions[found++] = (uint32_t)(code - codes);
    }
    return found;
}

#ifdef __cplusplus
extern "C" {
#endif

// Prints a table of each game at 1,000 and 10,000 agents. False if a side's fight did not end as Rust's did.
bool race(const Side *sides, size_t count, uint32_t rounds);

extern const Side c_batched, c_single;

#ifdef __cplusplus
}
#endif
