// Each line has a mistake, then its correction. `checks/misuse` compiles the file both ways: every mistake must be an
// error, and no correction. Those that drop an answer are warnings, which -Werror makes errors.

#include <combat_tokens.hpp>

using namespace combat_tokens;
using namespace std::chrono_literals;

#define WHOLE(...) __VA_ARGS__
#ifdef MISTAKES
#define PAIR(mistake, correction) { WHOLE mistake; }
#else
#define PAIR(mistake, correction) { WHOLE correction; }
#endif

void attack();
void job(View);

void answers(View view, Agent agent, Ask ask, Status status, Claim claim) {
    PAIR((if (view.request(agent, ask)) attack()), (if (view.request(agent, ask).is_held()) attack()))
    PAIR((if (!status) attack()), (if (status.is_held()) attack()))
    PAIR((if (status == 0) attack()), (if (status.code() == CT_OK) attack()))
    PAIR((if (status.code()) attack()), (if (status.code().is_ok()) attack()))
    PAIR((if (status.code() == true) attack()), (if (status.code() == CT_OK) attack()))
    PAIR((if (status.code() == CT_END_NONE) attack()), (if (status.code() == CT_OK) attack()))
    PAIR((if (view.lock(claim)) attack()), (if (view.lock(claim).is_ok()) attack()))
    PAIR((if (view.scoped(status)) attack()), (if (view.scoped(status).is_held()) attack()))
    PAIR((view.release(status.ticket())), (view.release(status.ticket().value())))
}

void dropped(Arbiter &arbiter, Agent agent, Ask ask, Status status, Claim claim, Rules rules) {
    PAIR((arbiter.request(agent, ask)), (status = arbiter.request(agent, ask)))
    PAIR((arbiter.lock(claim)), (if (arbiter.lock(claim).is_ok()) attack()))
    PAIR((arbiter.holds(claim)), (if (arbiter.holds(claim)) attack()))
    PAIR((arbiter.scoped(status)), (const ScopedTicket turn = arbiter.scoped(status)))
    PAIR((arbiter.add_agent(agent)), (arbiter.add_agent(agent).or_abort()))
    PAIR((arbiter.add_pool(rules)), (ask = Ask(arbiter.add_pool(rules).or_abort())))
    PAIR((rules.lease(1s)), (rules = rules.lease(1s)))
    PAIR((ask.ready(false)), (ask = ask.ready(false)))
}

void handles(Arbiter &arbiter, Agent agent, Pool pool, Cooldown cooldown, Choice choice, Rules rules) {
    PAIR((arbiter.release({pool, agent})), (arbiter.release({agent, pool})))
    PAIR((arbiter.release({agent, 0})), (arbiter.release({agent, attack_lane})))
    PAIR((arbiter.remove_pool(cooldown)), (arbiter.remove_pool(pool)))
    PAIR((arbiter.remove_pool(agent.index())), (arbiter.remove_pool(pool)))
    PAIR((arbiter.remove_agent(3)), (arbiter.remove_agent({3, 0})))
    PAIR((if (pool == cooldown) attack()), (if (pool == Pool()) attack()))
    PAIR((choice = choice.cooldowns(pool)), (choice = choice.cooldowns(cooldown)))
    PAIR((rules = rules.grant(CT_ORDER_FAIR)), (rules = rules.order(CT_ORDER_FAIR)))
}

void times_and_limits(Arbiter &arbiter, Rules rules, Terms terms, Choice c, Cooldown cooldown) {
    PAIR((arbiter.tick(16).or_abort()), (arbiter.tick(16ms).or_abort()))
    PAIR((rules = rules.lease(0.5)), (rules = rules.lease(0.5s)))
    PAIR((rules = rules.gap_after_grant({1, 2})), (rules = rules.gap_after_grant({1s, 2s})))
    PAIR((terms = Terms(c, c, c, c, c)), (terms = Terms(c, c, c, c)))
    PAIR((terms = Terms(FallbackTo(Pool()))), (terms = Terms(c, FallbackTo(Pool()))))
    PAIR((c = c.cooldowns(cooldown, {}, {}, {})), (c = c.cooldowns(cooldown, {}, {})))
}

void threads_and_lifetimes(Arbiter &arbiter, const Arbiter &shared, View view, Squad &squad, ScopedTicket &turn,
                           Agent agent, Pool pool, Ask ask, const Prepared &kept) {
    PAIR((view.tick(16ms).or_abort()), (arbiter.tick(16ms).or_abort()))
    PAIR((shared.remove_agent(agent)), (shared.revoke(agent)))
    PAIR((squad.leave(view, agent)), (squad.release(view, agent)))
    PAIR((ct_tick(view.c(), 0)), (ct_tick(arbiter.c(), 0)))
    PAIR((const Arbiter second = arbiter), (const Arbiter second = std::move(arbiter)))
    PAIR((const ScopedTicket second = turn), (const ScopedTicket second = std::move(turn)))
    PAIR((view = Arbiter::create({1, 1}).or_abort()), (view = arbiter))
    PAIR((job(Arbiter::create({1, 1}).or_abort())), (job(arbiter)))
    PAIR((ask = Ask(pool, Terms().prepare().or_abort())), (ask = Ask(pool, kept)))
}
