//! A fight whose snapshot uses every field of the format. Each episode has its own agents and pools.

use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Grant, Lane, Pool, PoolRules, Scope, Slots};

pub type Large = Arbiter<48, 56>;
type Calls = Box<dyn FnOnce(&mut Large)>;

struct Stage {
    arbiter: Box<Large>,
    before_the_last_tick: Vec<Calls>,
    after_it: Vec<Calls>,
}

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Its offers stand until the fight is saved.
fn patient(capacity: u16) -> PoolRules {
    PoolRules::budget(capacity).lane(Lane::POSITION).pickup(ms(9_000))
}

/// The fight, in the middle of a frame.
pub fn fight() -> Box<Large> {
    let mut stage = Stage { arbiter: Large::boxed(), before_the_last_tick: vec![], after_it: vec![] };
    stage.arbiter.set_seed(0x5EED);
    let episodes = [
        a_death,
        a_lapse,
        a_steal,
        pacing,
        a_bypass,
        fallbacks,
        an_overdue_waiter,
        a_missed_cooldown,
        follow_ups,
        losses,
        a_crossing,
        a_pincer,
        held_cooldowns,
        a_spawn,
    ];
    episodes.into_iter().for_each(|episode| episode(&mut stage));
    let Stage { mut arbiter, before_the_last_tick, after_it } = stage;
    before_the_last_tick.into_iter().for_each(|calls| calls(&mut arbiter));
    arbiter.tick(ms(16));
    after_it.into_iter().for_each(|calls| calls(&mut arbiter));
    arbiter
}

impl Stage {
    fn agents<const N: usize>(&mut self) -> [Agent; N] {
        [(); N].map(|()| {
            let index = self.arbiter.agents().count() as u32;
            let agent = Agent::new(index, 100 + index);
            self.arbiter.add_agent(agent).unwrap();
            agent
        })
    }

    fn pool(&mut self, rules: PoolRules) -> Pool {
        self.arbiter.add_pool(rules).unwrap()
    }

    /// Asks, and lets a frame pass.
    fn ask(&mut self, agent: Agent, ask: Ask) {
        let _ = self.arbiter.request(agent, ask);
        self.arbiter.tick(ms(16));
    }

    #[track_caller]
    fn hold(&mut self, agent: Agent, ask: Ask) {
        self.ask(agent, ask);
        assert!(self.arbiter.holds(agent, ask.pool()));
        self.arbiter.tick(ms(16));
    }

    fn at_the_end(&mut self, calls: impl FnOnce(&mut Large) + 'static) {
        self.after_it.push(Box::new(calls));
    }
}

fn a_death(stage: &mut Stage) {
    let ([fallen], pool) = (stage.agents(), stage.pool(patient(1)));
    stage.hold(fallen, Ask::new(pool));
    stage.arbiter.remove_agent(fallen).unwrap();
    stage.arbiter.tick(ms(16));
}

fn a_lapse(stage: &mut Stage) {
    let ([sleeper], pool) = (stage.agents(), stage.pool(PoolRules::budget(1)));
    stage.ask(sleeper, Ask::new(pool));
    stage.arbiter.tick(ms(4_000));
    stage.ask(sleeper, Ask::new(pool));
}

fn a_steal(stage: &mut Stage) {
    let ([victim, thief], level) = (stage.agents(), stage.pool(PoolRules::budget(1).steal(10, ms(1))));
    let squad = stage.arbiter.add_child(level, PoolRules::slots(Slots::first(4))).unwrap();
    stage.arbiter.set_blocked(squad, Slots::only(0)).unwrap();
    stage.hold(victim, Ask::new(squad));
    stage.hold(thief, Ask::new(squad).priority(500));

    let [a, b, c, d] = [1, 2, 3, 4].map(|at| stage.arbiter.add_cooldown(Scope::Personal, ms(9_000 + at)).unwrap());
    let choice = |ask: Ask, slot| ask.slots(Slots::only(slot)).cooldown(a).cooldown(b).cooldown(c);
    let rich = (1..4).fold(choice(Ask::new(squad), 0), |ask, slot| choice(ask.fallback(), slot));
    let rich = rich.prefer(Slots::only(2)).near(9_000).priority(5).lease(ms(250)).give_up_after(ms(9_000)).max_cost(7);
    let ([fussy], free) =
        (stage.agents(), stage.pool(PoolRules::budget(1).lane(Lane::POSITION).grant(Grant::SpotOrRefuse)));
    for ask in [Ask::new(free).cooldown(a).cooldown(b).cooldown(c), Ask::new(free).cooldown(d)] {
        stage.hold(fussy, ask);
        stage.arbiter.release(fussy, free);
        stage.arbiter.tick(ms(100));
    }
    stage.ask(fussy, rich.max_cost(6));
    stage.at_the_end(move |arbiter| {
        assert!(arbiter.request(fussy, rich).is_waiting());
        arbiter.lock(thief, squad).unwrap();
        arbiter.refresh(thief, squad).unwrap();
        arbiter.shut(level, ms(100)).unwrap();
        assert!(arbiter.request(victim, Ask::new(free)).is_held() && !arbiter.request(thief, Ask::new(free)).is_held());
    });
}

fn pacing(stage: &mut Stage) {
    let rules = (PoolRules::budget(3).lane(Lane::VOICE).grant(Grant::SpotOrQueue).supports(Lane::POSITION))
        .locked_lease(ms(4_000))
        .reissue(ms(2_000))
        .refill(ms(800))
        .look_ahead(5, 2)
        .pressure(90, 20, ms(7_000))
        .shove(1_500, ms(10), ms(3_000))
        .gap_after_grant(ms(1)..=ms(2))
        .gap_after_release(ms(200)..=ms(300))
        .gap_after_revoke(ms(3)..=ms(4))
        .gap_after_removal(ms(5)..=ms(6))
        .gap_after_expiry(ms(7)..=ms(8));
    let ([talker, listener], voice) = (stage.agents(), stage.pool(rules));
    stage.hold(talker, Ask::new(voice));
    assert!(stage.arbiter.shove(listener, voice, 0).is_err());
    stage.at_the_end(move |arbiter| {
        arbiter.release_with_gap(talker, voice, ms(150));
        assert!(arbiter.request(listener, Ask::new(voice)).is_waiting());
        arbiter.shove(listener, voice, 0).unwrap();
    });
}

fn a_bypass(stage: &mut Stage) {
    let ([forgetful, loner], pool) = (stage.agents(), stage.pool(patient(1)));
    stage.arbiter.set_bypass(pool, true).unwrap();
    stage.hold(forgetful, Ask::new(pool).lease(ms(20)));
    stage.hold(loner, Ask::new(pool));
}

fn fallbacks(stage: &mut Stage) {
    let ([holder, modest], pool) = (stage.agents(), stage.pool(patient(2)));
    stage.hold(holder, Ask::new(pool));
    let mut ask = Ask::new(pool);
    for _ in 0..3 {
        ask = ask.cost(2).fallback();
        stage.hold(modest, ask);
        stage.arbiter.release(modest, pool);
    }
    let personal = stage.arbiter.add_cooldown(Scope::Personal, ms(100)).unwrap();
    stage.ask(modest, ask.cooldown(personal));
}

fn an_overdue_waiter(stage: &mut Stage) {
    let ([holder, heavy, light], pool) = (stage.agents(), stage.pool(patient(2).gap_after_release(ms(1))));
    let shared = [(); 3].map(|()| stage.arbiter.add_cooldown(Scope::Shared, ms(100)).unwrap());
    stage.hold(holder, Ask::new(pool));
    stage.ask(heavy, shared.into_iter().fold(Ask::new(pool).cost(2), Ask::cooldown));
    for _ in 0..4 {
        stage.hold(light, Ask::new(pool));
        stage.arbiter.release(light, pool);
    }
    stage.arbiter.release(holder, pool);
}

fn a_missed_cooldown(stage: &mut Stage) {
    let ([holder, heavy, rival, late], [busy, free]) = (stage.agents(), [2, 2].map(|it| stage.pool(patient(it))));
    let [short, long] = [100, 9_000].map(|time| stage.arbiter.add_cooldown(Scope::Shared, ms(time)).unwrap());
    stage.hold(holder, Ask::new(busy).cooldown(short).cooldown(long));
    stage.ask(heavy, Ask::new(busy).cost(2).cooldown(short));
    stage.ask(rival, Ask::new(free).cooldown(short));
    stage.ask(late, Ask::new(free).cooldown(long));
    stage.arbiter.tick(ms(100));
    assert!(stage.arbiter.holds(rival, free));
    [16, 100].into_iter().for_each(|time| stage.arbiter.tick(ms(time)));
}

fn follow_ups(stage: &mut Stage) {
    let ([stuck, lucky], pool) = (stage.agents(), stage.pool(patient(3)));
    [stuck, lucky].into_iter().for_each(|agent| stage.hold(agent, Ask::new(pool)));
    stage.before_the_last_tick.push(Box::new(move |arbiter| {
        for (agent, cost) in [(stuck, 3), (lucky, 2)] {
            assert!(arbiter.switch(agent, Ask::new(pool).cost(cost)).is_waiting());
        }
    }));
}

fn losses(stage: &mut Stage) {
    let ([flinching, stunned], [pool, abandoned]) = (stage.agents(), [2, 1].map(|it| stage.pool(patient(it))));
    [flinching, stunned].into_iter().for_each(|agent| stage.hold(agent, Ask::new(pool)));
    stage.arbiter.tie(stunned, Some(abandoned)).unwrap();
    stage.before_the_last_tick.push(Box::new(move |arbiter| _ = arbiter.revoke_for(flinching, &[pool.lane()], ms(0))));
    stage.at_the_end(move |arbiter| {
        arbiter.revoke_for(stunned, &[pool.lane()], ms(400));
        arbiter.tie(stunned, Some(pool)).unwrap();
    });
}

fn a_crossing(stage: &mut Stage) {
    let ([holder, waiter], level) = (stage.agents(), stage.pool(patient(9).minimum(1).headroom(1).shuffle(ms(300))));
    let [player, fireballs] = [1, 1].map(|it| stage.arbiter.add_child(level, patient(it).interrupt(true)).unwrap());
    let fireball = stage.arbiter.add_crossing(fireballs, player, PoolRules::default()).unwrap();
    stage.hold(holder, Ask::new(fireball).urgent(true));
    stage.ask(waiter, [player, fireballs, player].into_iter().fold(Ask::new(fireball), Ask::fallback_to));
}

fn a_pincer(stage: &mut Stage) {
    let ([prompt, slow], pool) = (stage.agents(), stage.pool(patient(2).together(2)));
    stage.pool(patient(1).lease_spread(ms(1)).reissue_spread(ms(2)).refill_spread(ms(3)));
    [prompt, slow].into_iter().for_each(|agent| stage.ask(agent, Ask::new(pool)));
    stage.at_the_end(move |arbiter| assert!(!arbiter.holds(prompt, pool)));
}

fn held_cooldowns(stage: &mut Stage) {
    let ([agent], [moves, barks]) = (stage.agents(), [patient(1), PoolRules::budget(1)].map(|it| stage.pool(it)));
    let scopes = [Scope::Shared, Scope::Personal, Scope::Personal, Scope::Personal];
    let [first, others @ ..] = scopes.map(|scope| stage.arbiter.add_cooldown_from_end(scope, ms(100)).unwrap());
    stage.hold(agent, others.into_iter().fold(Ask::new(moves), Ask::cooldown));
    stage.hold(agent, Ask::new(barks).cooldown(first));
}

fn a_spawn(stage: &mut Stage) {
    let ([target, fallen], pool) = ([7, 8].map(|key| stage.arbiter.spawn_agent(key).unwrap()), stage.pool(patient(1)));
    stage.arbiter.set_owner(pool, Some(target)).unwrap();
    stage.before_the_last_tick.push(Box::new(move |arbiter| _ = arbiter.request(fallen, Ask::new(pool))));
    stage.at_the_end(move |arbiter| arbiter.remove_agent(fallen).unwrap());
}
