//! Leases, reissue delays and refills that are drawn from a range.

use std::collections::BTreeSet;
use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Grant, PoolRules};

const LONER: Agent = Agent::new(0, 0);

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The milliseconds between the turns of one enemy that always asks, and releases at once if it `releases`.
fn rhythm(rules: PoolRules, releases: bool, seed: u64) -> Vec<u64> {
    let mut arbiter = Arbiter::<1, 2>::new();
    let parent = arbiter.add_pool(rules.grant(Grant::SpotOrRefuse)).unwrap();
    let pool = arbiter.add_child(parent, PoolRules::default()).unwrap();
    arbiter.add_agent(LONER).unwrap();
    arbiter.set_seed(seed);
    let (mut starts, mut last) = (Vec::new(), None);
    for now in 0..4_000 {
        if let Some(ticket) = arbiter.request(LONER, Ask::new(pool)).ticket().filter(|&ticket| Some(ticket) != last) {
            last = Some(ticket);
            starts.push(now);
            if releases {
                arbiter.release(LONER, pool);
            }
        }
        arbiter.tick(ms(1));
        arbiter.audit().unwrap();
    }
    starts.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn each_is_drawn_over_its_whole_range_and_follows_the_seed() {
    let one = PoolRules::budget(1).reissue(Duration::ZERO);
    // After an expiry, the first request only hears of it.
    for (rules, releases, least) in [
        (one.lease(ms(20)).lease_spread(ms(30)), false, 21),
        (one.reissue(ms(20)).reissue_spread(ms(30)), true, 20),
        (one.refill(ms(20)).refill_spread(ms(30)), true, 20),
    ] {
        let times: BTreeSet<_> = rhythm(rules, releases, 1).into_iter().collect();
        let (shortest, longest) = (*times.first().unwrap(), *times.last().unwrap());
        assert!((least..least + 4).contains(&shortest) && (least + 27..=least + 30).contains(&longest), "{times:?}");
        assert!(times.len() > 20, "{times:?}");
        assert_eq!(rhythm(rules, releases, 1), rhythm(rules, releases, 1));
        assert_ne!(rhythm(rules, releases, 1), rhythm(rules, releases, 2));
    }
}

#[test]
fn a_new_seed_leaves_no_lease_without_its_timer() {
    let mut arbiter = Arbiter::<1, 1>::new();
    let pool = arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrRefuse).lease_spread(ms(9_000))).unwrap();
    arbiter.add_agent(LONER).unwrap();
    assert!(arbiter.request(LONER, Ask::new(pool)).is_held());
    for seed in 0..8 {
        arbiter.tick(ms(1));
        arbiter.set_seed(seed);
        arbiter.audit().unwrap();
    }
}
