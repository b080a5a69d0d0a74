// The C++ header at run time. It is built with no exceptions and no RTTI.

// Macros that a game may have before it includes the header: Qt's, Windows' and Unreal's.
#define slots
#define signals public
#define emit
#define forever for (;;)
#define near
#define far
#define check(condition) 1 = 0
#define verify(condition) 1 = 0
#define ensure(condition) 1 = 0

#include <combat_tokens.hpp>

#ifndef slots
#error the header must give Qt its macro back
#endif

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>
#include <vector>

namespace {

using namespace combat_tokens;
using namespace std::chrono_literals;

int failures = 0;

void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        std::fprintf(stderr, "line %d: %s\n", line, condition);
        failures++;
    }
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

constexpr Agent ann{0, 7}, bob{1, 7}, cid{2, 7};

struct Fight {
    explicit Fight(const Rules &rules) : pool(arbiter.add_pool(rules).or_abort()) {
        for (std::uint32_t index = 0; index < 40; index++) arbiter.add_agent({index, 7}).or_abort();
    }

    Status request(Agent agent) const { return arbiter.request(agent, Ask(pool)); }
    void tick() { arbiter.tick(125ms).or_abort(); }

    Arbiter arbiter = Arbiter::create({40, 8}).or_abort();
    Pool pool;
};

void memory_is_owned_or_borrowed_and_survives_a_move() {
    EXPECT(Arbiter::create({0, 1}).code == CT_ERROR_BAD_SIZES && !Arbiter::create({0, 1}).value);
    alignas(64) static unsigned char block[1 << 16];
    const Sizes sizes{4, 2, 1};
    const std::size_t size = Arbiter::layout(sizes).or_abort().size;
    EXPECT(Arbiter::place(block, size - 1, sizes).code == CT_ERROR_MEMORY_TOO_SHORT);
    Arbiter placed = Arbiter::place(block, size, sizes).or_abort();
    EXPECT(static_cast<void *>(placed.c()) == block);
    Arbiter(placed.c()).add_agent(ann).or_abort();
    EXPECT(placed.has_agent(ann) && !placed.has_agent(bob));

    Arbiter owned = Arbiter::create(sizes).or_abort();
    const View view = owned;
    placed = std::move(owned);
    placed.tick(1500ms).or_abort();
    EXPECT(view.now().or_abort() == 1.5s);
    EXPECT(owned.tick(1s) == CT_ERROR_NULL_POINTER && owned.events().begin() == owned.events().end());
    EXPECT(placed.tick(-1s) == CT_ERROR_BAD_TIME);
}

void a_status_tells_each_answer_apart() {
    Fight fight(Rules::budget(3));
    const Ask heavy(fight.pool, 2);
    EXPECT(fight.arbiter.request(ann, heavy.ready(false).priority(900)).is_waiting());
    EXPECT(fight.arbiter.request(bob, heavy).is_waiting());
    const Status waiting = fight.arbiter.request(cid, heavy.priority(500));
    EXPECT(!waiting.is_held() && !waiting.ticket() && !waiting.lost() && !waiting.code().is_error());
    fight.tick();
    const Status held = fight.arbiter.request(cid, heavy);
    EXPECT(held.is_held() && held.ticket()->agent() == cid && held.ticket()->pool() == fight.pool);
    EXPECT(held.ticket()->cost() == 2 && !held.ticket()->slot());
    EXPECT(fight.arbiter.status({cid, attack_lane}).ticket() == held.ticket());
    fight.arbiter.revoke(cid).or_abort();
    const Status lost = fight.arbiter.request(cid, heavy);
    EXPECT(!lost.is_held() && !lost.is_waiting() && lost.lost() == CT_END_REVOKED && !lost.code().is_error());
    EXPECT(fight.request(Agent()).code().is_error());
}

void a_scoped_ticket_releases_its_own_turn_and_no_other() {
    Fight fight(Rules::budget(1).grant(CT_GRANT_SPOT_OR_REFUSE).reissue(0s));
    const auto take = [&](Agent agent) { return fight.arbiter.scoped(fight.request(agent)); };
    const auto holds = [&] { return fight.arbiter.holds({ann, fight.pool}); };
    {
        ScopedTicket turn = take(ann);
        turn = take(ann);
        ScopedTicket moved = std::move(turn);
        turn.release();
        EXPECT(holds() && moved.is_held() && moved.lock().is_ok());
        EXPECT(!take(bob).is_held() && take(bob).lock() == CT_REFUSED_NO_CLAIM);
    }
    EXPECT(!holds());
    fight.tick();
    ScopedTicket stale = take(ann);
    fight.arbiter.release(stale.ticket().value()).or_abort();
    fight.tick();
    const Ticket later = take(ann).detach().value();
    EXPECT(!stale.is_held() && stale.ticket() != later);
    stale = {};
    EXPECT(holds());
    stale = take(ann);
    stale = {};
    EXPECT(!holds());
}

void events_come_once_each_across_pages() {
    for (const std::uint32_t count : {0u, 1u, 16u, 17u, 32u, 40u}) {
        Fight fight(Rules::budget(40));
        for (std::uint32_t index = 0; index < count; index++) EXPECT(fight.request({index, 7}).is_waiting());
        fight.tick();
        std::set<Agent> granted;
        for (const Event event : fight.arbiter.events()) {
            EXPECT(event.is_granted() && fight.arbiter.holds(event.claim()) && granted.insert(event.agent()).second);
        }
        EXPECT(granted.size() == count);
        fight.arbiter.sweep([](Agent agent) { return agent != ann; }).or_abort();
        fight.tick();
        const Events events = fight.arbiter.events();
        const std::vector<Event> swept(events.begin(), events.end());
        EXPECT(count == 0 ? swept.empty() : swept.size() == 1 && swept[0].ended() == CT_END_SWEPT);
    }
}

void a_spawned_agent_has_its_key_and_takes_its_pool_with_it() {
    Arbiter arbiter = Arbiter::create({2, 1}).or_abort();
    const Agent boss = arbiter.spawn_agent(1).or_abort(), grunt = arbiter.spawn_agent(2).or_abort();
    const Pool pool = arbiter.add_pool(Rules::talk_gate()).or_abort();
    arbiter.set_owner(pool, boss).or_abort();
    arbiter.set_key(grunt, UINT64_MAX).or_abort();
    arbiter.sweep_keys([](std::uint64_t key) { return key != 1; }).or_abort();
    arbiter.tick(16ms).or_abort();
    EXPECT(arbiter.key_of(grunt).value == UINT64_MAX && arbiter.rules(pool).code == CT_ERROR_UNKNOWN_POOL);
}

void handles_compare_and_hash() {
    EXPECT(ann < bob && Agent(0, 8) != ann && Agent(0, 8) < bob && Pool() != Pool(1) && voice_lane > attack_lane);
    EXPECT(std::unordered_set<Agent>{ann, bob, ann, {0, 8}}.size() == 3);
    EXPECT(std::hash<Agent>()(ann) != std::hash<Agent>()(bob) && std::hash<Pool>()(Pool(1)) != std::hash<Pool>()(Pool()));
    ct_ticket ticket{};
    const Ticket first(ticket);
    ticket.serial++;
    EXPECT(first < Ticket(ticket) && std::hash<Ticket>()(first) != std::hash<Ticket>()(Ticket(ticket)));
}

void each_rule_reaches_the_arbiter() {
    const Rules feel = Rules::of_slots(6).capacity(9).refill(1s).pressure(5, 2, 2s).steal(70, 3s);
    const Rules gaps = feel.gap_after_grant({4s, 5s}).gap_after_release(6s).gap_after_revoke(7s).gap_after_removal(8s);
    const Rules times = gaps.gap_after_expiry(9s).lease(11s).locked_lease(12s).pickup(13s).reissue(14s);
    Fight fight(times.lane(voice_lane).supports(position_lane).grant(CT_GRANT_SPOT_OR_QUEUE).order(CT_ORDER_FIRST_COME)
                    .look_ahead(15, 16).shove(17, 18s, 19s));
    const ct_rules c = fight.arbiter.rules(fight.pool).or_abort().c();
    EXPECT(slots_of(c) == 6 && c.capacity == 9 && c.refill == 1 && c.steal_margin == 70 && c.steal_after == 3);
    EXPECT(c.pressure_high == 5 && c.pressure_low == 2 && c.pressure_decay == 2);
    EXPECT(c.gap_after_grant.min == 4 && c.gap_after_grant.max == 5 && c.gap_after_release.max == 6);
    EXPECT(c.gap_after_revoke.min == 7 && c.gap_after_removal.min == 8 && c.gap_after_expiry.min == 9);
    EXPECT(c.lease == 11 && c.locked_lease == 12 && c.pickup == 13 && c.reissue == 14);
    EXPECT(c.lane == CT_LANE_VOICE && c.supports == CT_LANE_POSITION);
    EXPECT(c.grant == CT_GRANT_SPOT_OR_QUEUE && c.order == CT_ORDER_FIRST_COME);
    EXPECT(c.look_ahead_waiters == 15 && c.look_ahead_passes == 16);
    EXPECT(c.shove_within == 17 && c.shove_after == 18 && c.shove_rest == 19);

    // A child keeps a setting that it names, even at its default.
    const Pool child = fight.arbiter.add_child(fight.pool, Rules::budget(1).look_ahead(UINT16_MAX, 4)).or_abort();
    const ct_rules inherited = fight.arbiter.rules(child).or_abort().c();
    EXPECT(inherited.look_ahead_passes == 4 && inherited.lease == 11);

    const Rules pincer = Rules::budget(9).minimum(1).headroom(2).interrupt(true).together(3).shuffle(4s);
    const ct_rules more = fight.arbiter.rules(fight.arbiter.add_pool(pincer).or_abort()).or_abort().c();
    EXPECT(more.minimum == 1 && more.headroom == 2 && more.interrupt == 1 && more.together == 3 && more.shuffle == 4);
}

void terms_fall_back_cool_down_and_run_out() {
    Fight fight(Rules::of_slots(0b1111).grant(CT_GRANT_SPOT_OR_REFUSE));
    const Cooldown reload = fight.arbiter.add_cooldown(CT_SCOPE_SHARED, 1min).or_abort();
    const Terms terms(Choice(3).among(0b0010).cooldowns({}, reload), Choice(2).among(0b1100));
    const Prepared prepared = terms.prefer(0b1000).lease(250ms).prepare().or_abort();
    const auto ask = [&](Agent agent) { return fight.arbiter.request(agent, Ask(fight.pool, prepared)).ticket().value(); };
    const Ticket first = ask(ann);
    EXPECT(first.choice() == 0 && first.cost() == 3 && first.slot() == std::uint8_t{1});
    fight.arbiter.release(first).or_abort();
    fight.tick();
    const Ticket second = ask(bob);
    EXPECT(second.choice() == 1 && second.cost() == 2 && second.slot() == std::uint8_t{3});
    fight.arbiter.tick(1s).or_abort();
    EXPECT(fight.arbiter.status(second).lost() == CT_END_EXPIRED);
    EXPECT(terms.lease(-1s).prepare().code == CT_ERROR_BAD_TIME);
}

void a_fireball_crosses_two_limits_and_falls_back_to_a_punch() {
    Fight fight(Rules::budget(9));
    Arbiter &arbiter = fight.arbiter;
    const Pool player = arbiter.add_child(fight.pool, Rules::budget(3)).or_abort();
    const Pool fireballs = arbiter.add_child(fight.pool, Rules::budget(1)).or_abort();
    const Pool both = arbiter.add_crossing(fireballs, player, Rules::budget(9)).or_abort();
    EXPECT(arbiter.parent(both).value == fireballs && arbiter.second_parent(both).value == player);
    const Prepared or_punch = Terms(Choice(), FallbackTo(player, Choice(2))).prepare().or_abort();
    const auto ask = [&](Agent agent) { return arbiter.request(agent, Ask(both, or_punch)); };
    EXPECT(ask(ann).is_waiting() && ask(bob).is_waiting() && ask(cid).is_waiting());
    fight.tick();
    const Ticket fireball = ask(ann).ticket().value(), punch = ask(bob).ticket().value();
    EXPECT(fireball.pool() == both && punch.pool() == player && punch.cost() == 2);
    arbiter.clear_line(fight.pool).or_abort();
    EXPECT(ask(cid).lost() == CT_END_REVOKED && arbiter.holds(punch));
}

void an_urgent_ask_uses_headroom_and_tickets_outlast_a_merge() {
    Fight fight(Rules::budget(1).minimum(1).headroom(1).grant(CT_GRANT_SPOT_OR_REFUSE));
    Arbiter &arbiter = fight.arbiter;
    const Prepared urgent = Terms().urgent(true).prepare().or_abort();
    EXPECT(arbiter.is_short(fight.pool).or_abort());
    EXPECT(fight.request(ann).is_held() && !fight.request(cid).is_held() && !arbiter.is_short(fight.pool).or_abort());
    const Ticket ticket = arbiter.request(bob, Ask(fight.pool, urgent)).ticket().value();
    const Pool other = arbiter.add_pool(Rules::budget(1)).or_abort(), level = arbiter.add_pool(Rules::budget(1)).or_abort();
    arbiter.merge_pools(fight.pool, other).or_abort();
    arbiter.move_pool(other, level).or_abort();
    EXPECT(arbiter.holds(ticket) && arbiter.pool_stats(level).or_abort().in_use == 2);
    EXPECT(arbiter.move_pool(other, Pool()).is_ok() && arbiter.parent(other).value == Pool());
    const std::uint64_t unseeded = arbiter.state_hash().or_abort();
    EXPECT(arbiter.set_seed(1).is_ok() && arbiter.state_hash().value != unseeded);
}

void a_cooldown_runs_from_the_end_and_can_be_set() {
    Fight fight(Rules::budget(1).grant(CT_GRANT_SPOT_OR_REFUSE));
    Arbiter &arbiter = fight.arbiter;
    const Cooldown recover = arbiter.add_cooldown_from_end(CT_SCOPE_PERSONAL, 2s).or_abort();
    const Prepared swing = Terms(Choice().cooldowns(recover)).prepare().or_abort();
    const Ticket ticket = arbiter.request(ann, Ask(fight.pool, swing)).ticket().value();
    fight.tick();
    EXPECT(arbiter.cooldown_left(ann, recover).value == endless && arbiter.release(ticket).is_ok());
    arbiter.tick(0s).or_abort();
    arbiter.set_cooldown_left(bob, recover, 5s).or_abort();
    EXPECT(arbiter.cooldown_left(ann, recover).value == 2s && arbiter.cooldown_left(bob, recover).value == 5s);
    EXPECT(arbiter.remove_cooldown(recover).is_ok());
    EXPECT(arbiter.cooldown_left(ann, recover).code == CT_ERROR_UNKNOWN_COOLDOWN);
}

void batches_check_their_lengths_and_answer_each_asker() {
    Fight fight(Rules::budget(1));
    const Prepared terms = Terms().prepare().or_abort();
    const Asker askers[] = {{ann, fight.pool}, {bob, fight.pool}, {cid, Pool()}};
    const std::vector<std::int32_t> scores{0, 900, 0}, too_few{0};
    std::array<Code, 3> codes;
    EXPECT(fight.arbiter.request_each(terms, askers, {codes.data(), 2}) == CT_ERROR_OUT_OF_RANGE);
    EXPECT(fight.arbiter.request_each(terms, askers, codes, too_few) == CT_ERROR_OUT_OF_RANGE);
    fight.arbiter.request_each(terms, askers, codes, scores).or_abort();
    fight.tick();
    fight.arbiter.request_each(terms, askers, codes).or_abort();
    EXPECT(codes == std::array<Code, 3>{CT_WAITING, CT_OK, CT_ERROR_UNKNOWN_POOL});

    std::array<Answer, 3> room;
    EXPECT(fight.arbiter.request_many(askers, {room.data(), 2}).code == CT_ERROR_OUT_OF_RANGE);
    const Span<const Answer> news = fight.arbiter.request_many(askers, room).or_abort();
    EXPECT(news.end() - news.begin() == 2 && room[0].at() == 1 && room[0].status().ticket().value().agent() == bob);
    EXPECT(room[1].at() == 2 && room[1].status().code() == CT_ERROR_UNKNOWN_POOL);
}

void a_squad_shares_its_slots() {
    Fight fight(Rules::budget(1));
    Squad squad = Squad::create().or_abort();
    for (const Agent agent : {ann, bob, cid}) squad.join(fight.arbiter, agent).or_abort();
    squad.set_enemy(fight.arbiter, 1u).or_abort();
    const Prepared engage = Terms(Choice().among(CT_SLOTS_GRUNT_ENGAGE)).prepare().or_abort();
    const Squad::Member members[] = {{&squad, ann}, {&squad, bob}, {&squad, cid}};
    std::array<Code, 3> codes;
    Squad::claim_each(fight.arbiter, engage, members, codes).or_abort();
    EXPECT(codes == std::array<Code, 3>{CT_OK, CT_OK, CT_REFUSED_SLOTS_TAKEN});
    squad.release(fight.arbiter, ann).or_abort();
    EXPECT(squad.claim(fight.arbiter, cid, Ask({}, engage)).is_held());
    squad.set_enemy(fight.arbiter, std::nullopt).or_abort();
    EXPECT(squad.claim(fight.arbiter, cid, Ask({}, engage)).code() == CT_REFUSED_NOT_READY);
}

void merged_squads_keep_their_tickets_under_one_cap() {
    Fight fight(Rules::budget(1).grant(CT_GRANT_SPOT_OR_REFUSE));
    Squad squad = Squad::create().or_abort(), other = squad;
    squad.join(fight.arbiter, ann).or_abort();
    other.join(fight.arbiter, bob).or_abort();
    for (Squad *each : {&squad, &other}) each->set_enemy(fight.arbiter, 1u).or_abort();
    const Ticket ticket = other.claim(fight.arbiter, bob, Ask(Pool())).ticket().value();
    squad.merge(fight.arbiter, other).or_abort();
    squad.set_cap(fight.arbiter, fight.pool).or_abort();
    EXPECT(fight.arbiter.holds(ticket) && squad.claim(fight.arbiter, ann, Ask(Pool())).code() == CT_REFUSED_FULL);
}

} // namespace

int main() {
    memory_is_owned_or_borrowed_and_survives_a_move();
    a_status_tells_each_answer_apart();
    a_scoped_ticket_releases_its_own_turn_and_no_other();
    events_come_once_each_across_pages();
    a_spawned_agent_has_its_key_and_takes_its_pool_with_it();
    handles_compare_and_hash();
    each_rule_reaches_the_arbiter();
    terms_fall_back_cool_down_and_run_out();
    a_fireball_crosses_two_limits_and_falls_back_to_a_punch();
    an_urgent_ask_uses_headroom_and_tickets_outlast_a_merge();
    a_cooldown_runs_from_the_end_and_can_be_set();
    batches_check_their_lengths_and_answer_each_asker();
    a_squad_shares_its_slots();
    merged_squads_keep_their_tickets_under_one_cap();
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
