// C's two sides: batches, and single calls.

#include "race.h"

#include <combat_tokens.h>

#include <stdio.h>

enum { MOST_AGENTS = 10000 };

typedef struct {
    ct_arbiter *arbiter;
    uint32_t game;
    ct_prepared terms;
    ct_squad squads[MOST_AGENTS / GROUP];
    int32_t scores[MOST_AGENTS];
    ct_code codes[MOST_AGENTS];
    ct_answer answers[MOST_AGENTS];
} Fight;

static void must(ct_code code) {
    if (code != CT_OK) {
        fprintf(stderr, "%s\n", ct_code_name(code));
        exit(EXIT_FAILURE);
    }
}

static void add_pools(Fight *fight, uint32_t agents, ct_plain_ask *askers) {
    ct_rules rules = ct_default_rules(2);
    if (fight->game == SCORED) {
        rules.steal_margin = 1500;
        rules.steal_after = 0.5;
    }
    ct_pool pool = 0;
    for (uint32_t index = 0; index < agents; index++) {
        if (index % GROUP == 0) must(ct_add_pool(fight->arbiter, &rules, &pool));
        askers[index] = (ct_plain_ask){{index, 1}, pool};
    }
    must(ct_prepare(1, NULL, &fight->terms));
}

static void add_squads(Fight *fight, uint32_t agents, ct_squad_ask *askers) {
    const ct_squad_rules rules = ct_default_squad_rules();
    for (uint32_t index = 0; index < agents; index++) {
        ct_squad *squad = &fight->squads[index / GROUP];
        askers[index] = (ct_squad_ask){squad, {index, 1}};
        if (index % GROUP == 0) must(ct_squad_init(squad, &rules));
        must(ct_squad_join(fight->arbiter, squad, askers[index].member));
        if (index % GROUP == GROUP - 1) must(ct_squad_set_enemy(fight->arbiter, squad, &(ct_enemy){.id = 1}));
    }
    ct_terms terms = ct_default_terms();
    terms.slots = CT_SLOTS_GRUNT_ENGAGE;
    terms.fallback_count = 1;
    terms.fallbacks[0].slots = CT_SLOTS_GRUNT_GRENADE;
    must(ct_add_cooldown(fight->arbiter, CT_SCOPE_PERSONAL, (ct_delay){6, 6}, &terms.fallbacks[0].cooldowns[0]));
    must(ct_prepare(1, &terms, &fight->terms));
}

static void *start(uint32_t game, uint32_t agents, void *askers) {
    Fight *fight = calloc(1, sizeof *fight);
    fight->game = game;
    const ct_sizes sizes = {agents, agents / GROUP + 1, 1};
    ct_layout layout;
    must(ct_get_layout(sizes, &layout));
    must(ct_init(aligned_alloc(layout.align, layout.size), layout.size, sizes, &fight->arbiter));
    for (uint32_t index = 0; index < agents; index++) must(ct_add_agent(fight->arbiter, (ct_agent){index, 1}));
    if (game == SQUAD) {
        add_squads(fight, agents, askers);
    } else {
        add_pools(fight, agents, askers);
    }
    return fight;
}

static size_t ask_batched(void *state, const void *askers, size_t count, uint32_t frame, bool held, uint32_t *positions) {
    Fight *fight = state;
    const ct_plain_ask *asks = askers;
    size_t found = 0;
    if (fight->game == PLAIN) { // only its waiters ask
        size_t answered;
        must(ct_request_many_plain(fight->arbiter, asks, count, 1, fight->answers, &answered));
        for (const ct_answer *answer = fight->answers; answered-- > 0; answer++) {
            if (answer->status.code == CT_OK) positions[found++] = (uint32_t)answer->at;
        }
        return found;
    }
    if (fight->game == SQUAD) {
        must(ct_squad_claim_each(fight->arbiter, &fight->terms, askers, NULL, count, fight->codes));
    } else {
        for (size_t at = 0; at < count; at++) fight->scores[at] = score(asks[at].agent.index, frame);
        must(ct_request_each(fight->arbiter, &fight->terms, asks, fight->scores, count, fight->codes));
    }
    return find_codes(fight->codes, count, held, positions);
}

static size_t ask_singly(void *state, const void *askers, size_t count, uint32_t frame, bool held, uint32_t *positions) {
    const Fight *fight = state;
    const uint32_t game = fight->game;
    size_t found = 0;
    for (uint32_t at = 0; at < count; at++) {
        ct_code code;
        if (game == SQUAD) {
            const ct_squad_ask *asker = (const ct_squad_ask *)askers + at;
            const ct_ask ask = {.agent = asker->member, .prepared = &fight->terms};
            code = ct_squad_claim(fight->arbiter, asker->squad, &ask, NULL);
        } else {
            const ct_plain_ask *asker = (const ct_plain_ask *)askers + at;
            const int32_t priority = game == SCORED ? score(asker->agent.index, frame) : 0;
            code = ct_request_plain(fight->arbiter, asker->agent, asker->pool, 1, priority, NULL);
        }
        if ((code == CT_OK) == held) positions[found++] = at;
    }
    return found;
}

static void release(void *state, const void *askers, size_t count) {
    const Fight *fight = state;
    const ct_squad_ask *members = askers;
    const ct_plain_ask *asks = askers;
    for (size_t at = 0; at < count; at++) {
        if (fight->game == SQUAD) {
            ct_squad_release(fight->arbiter, members[at].squad, members[at].member);
        } else {
            ct_release(fight->arbiter, (ct_claim){.agent = asks[at].agent, .pool = asks[at].pool});
        }
    }
}

static void tick(void *state) { must(ct_tick(((Fight *)state)->arbiter, 1.0 / 60)); }

static uint64_t end(void *state) {
    ct_arbiter *arbiter = ((Fight *)state)->arbiter;
    uint64_t hash;
    must(ct_get_state_hash(arbiter, &hash));
    free(arbiter);
    free(state);
    return hash;
}

const Side c_batched = {"C, batched", start, ask_batched, release, tick, end};
const Side c_single = {"C, single", start, ask_singly, release, tick, end};
