//! A batch does what its single calls would.

use std::ptr::null;

use super::*;

#[test]
fn a_batch_answers_as_single_calls_do_and_leaves_out_mere_waiting() {
    let (batched, single) = (Fight::new(), Fight::new());
    let [pool, _] = [&batched, &single].map(|fight| fight.pool(ct_default_rules(2)));
    let (terms, unstamped) = (ct_default_terms(), ct_terms { stamp: 0, ..ct_default_terms() });
    let mut asks = [0, 1, 2, 3, 4, 5, 6, 99].map(|index| ct_default_ask(agent(index), pool));
    (asks[3].priority, asks[4].terms, asks[5].terms) = (10, &terms, &unstamped);
    let claims = asks.map(|ask| ct_on_pool(ask.agent, pool));
    for news in [&[5, 7][..], &[0, 3, 5, 7], &[0, 1, 3, 5, 7]] {
        unsafe {
            let mut answers: [ct_answer; 8] = std::mem::zeroed();
            let count = get(|out| ct_request_many(batched.0, asks.as_ptr(), 8, answers.as_mut_ptr(), out));
            let statuses = asks.map(|ask| answer(|out| ct_request(single.0, &ask, out)));
            assert_eq!(answers[..count], Vec::from_iter(news.iter().map(|&at| ct_answer { at, status: statuses[at] })));
            let codes: [ct_code; 8] = get(|out: *mut _| ct_get_status_many(batched.0, claims.as_ptr(), 8, out as _));
            assert_eq!(codes, claims.map(|claim| ct_get_status(single.0, claim, null_mut())));
            for fight in [&batched, &single] {
                fight.tick(0.125);
                if news.len() == 4 {
                    ct_revoke(fight.0, agent(1));
                    fight.tick(0.125);
                }
            }
        }
    }
    let codes: [ct_code; 8] = get(|out: *mut _| unsafe { ct_release_many(batched.0, claims.as_ptr(), 8, out as _) });
    assert_eq!(codes, claims.map(|claim| unsafe { ct_release(single.0, claim) }));
    assert_eq!(batched.hash(), single.hash());
}

#[test]
fn a_plain_batch_asks_for_its_cost() {
    let fight = Fight::new();
    let pool = fight.pool(ct_default_rules(5));
    let mut asks = [0, 1, 2, 3].map(|index| ct_plain_ask { agent: agent(index), pool });
    asks[0].pool = u64::MAX;
    let poll = || unsafe {
        let mut answers: [ct_answer; 4] = std::mem::zeroed();
        let count = get(|out| ct_request_many_plain(fight.0, asks.as_ptr(), 4, 2, answers.as_mut_ptr(), out));
        Vec::from_iter(answers[..count].iter().map(|answer| (answer.at, answer.status.code, answer.status.ticket.cost)))
    };
    assert_eq!(poll(), [(0, CT_ERROR_UNKNOWN_POOL, 0)]);
    fight.tick(0.1);
    assert_eq!(poll(), [(0, CT_ERROR_UNKNOWN_POOL, 0), (1, CT_OK, 2), (2, CT_OK, 2)]);
}

/// The codes of a batch of eight.
fn codes(batch: impl FnOnce(*mut ct_code) -> ct_code) -> [ct_code; 8] {
    get(|out: *mut [ct_code; 8]| batch(out.cast()))
}

#[test]
fn a_scored_batch_steals_as_single_calls_do() {
    let (batched, single) = (Fight::new(), Fight::new());
    let rules = ct_rules { steal_margin: 100, ..ct_default_rules(4) };
    let [pool, _] = [&batched, &single].map(|fight| fight.pool(rules));
    let askers = [0, 1, 2, 3, 4, 5, 6, 99].map(|index| ct_plain_ask { agent: agent(index), pool });
    let (two_units, mut dice) = (get(|out| unsafe { ct_prepare(2, null(), out) }), fastrand::Rng::with_seed(1));
    for frame in 0..60 {
        let scores = (frame % 4 != 0).then(|| askers.map(|_| dice.i32(-2..3) * 300));
        let list = scores.as_ref().map_or(null(), |scores| scores.as_ptr());
        let alone = std::array::from_fn(|at| {
            let priority = scores.map_or(0, |scores| scores[at]);
            let ask = ct_ask { cost: 2, priority, ..ct_default_ask(askers[at].agent, pool) };
            unsafe { ct_request(single.0, &ask, null_mut()) }
        });
        assert_eq!(
            codes(|out| unsafe { ct_request_each(batched.0, &two_units, askers.as_ptr(), list, 8, out) }),
            alone
        );
        batched.tick(0.125);
        single.tick(0.125);
        assert_eq!(batched.hash(), single.hash());
    }
    assert!(get(|out| unsafe { ct_get_pool_stats(batched.0, pool, out) }).steals > 5);
}

#[test]
fn a_squad_batch_claims_from_each_members_squad_and_goes_on_past_a_bad_one() {
    let fight = Fight::new();
    let engage = ct_terms { slots: CT_SLOTS_GRUNT_ENGAGE, ..ct_default_terms() };
    unsafe {
        let (engage, zeroed) = (get(|out| ct_prepare(1, &engage, out)), std::mem::zeroed());
        let [first, second] = [0..3, 3..6].map(|members| {
            let mut squad = get(|out| ct_squad_init(out, &ct_default_squad_rules()));
            members.for_each(|index| assert_eq!(ct_squad_join(fight.0, &mut squad, agent(index)), CT_OK));
            assert_eq!(ct_squad_set_enemy(fight.0, &mut squad, &ct_enemy { id: 1, cap: 0 }), CT_OK);
            squad
        });
        let (first, second) = (&raw const first, &raw const second);
        let askers =
            [(null(), 0), (first, 0), (second, 3), (&zeroed, 1), (first, 1), (first, 2), (first, 4), (second, 4)]
                .map(|(squad, index)| ct_squad_ask { squad, member: agent(index) });
        let expected = [
            CT_ERROR_NULL_POINTER,
            CT_OK,
            CT_OK,
            CT_ERROR_NOT_INITIALISED,
            CT_OK,
            CT_REFUSED_SLOTS_TAKEN,
            CT_ERROR_UNKNOWN_AGENT,
            CT_OK,
        ];
        for _ in 0..3 {
            assert_eq!(codes(|out| ct_squad_claim_each(fight.0, &engage, askers.as_ptr(), null(), 8, out)), expected);
            let alone = askers.map(|ct_squad_ask { squad, member }| {
                let ask = ct_ask { prepared: &engage, ..ct_default_ask(member, 0) };
                answer(|out| ct_squad_claim(fight.0, squad, &ask, out)).code
            });
            assert_eq!(alone, expected);
            fight.tick(0.125);
        }
    }
}

#[test]
fn terms_that_were_not_prepared_are_refused() {
    let fight = Fight::new();
    let asker = ct_plain_ask { agent: agent(0), pool: fight.pool(ct_default_rules(1)) };
    let before = fight.hash();
    unsafe {
        let (mut prepared, mut code) = (std::mem::zeroed(), CT_OK);
        assert_eq!(ct_prepare(1, &ct_terms { lease: -1.0, ..ct_default_terms() }, &mut prepared), CT_ERROR_BAD_TIME);
        let ask = ct_ask { prepared: &prepared, ..ct_default_ask(asker.agent, asker.pool) };
        assert_eq!(answer(|out| ct_request(fight.0, &ask, out)).code, CT_ERROR_NOT_INITIALISED);
        assert_eq!(ct_request_each(fight.0, &prepared, &asker, null(), 1, &mut code), CT_ERROR_NOT_INITIALISED);
    }
    assert_eq!(fight.hash(), before);
}
