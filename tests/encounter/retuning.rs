//! Calls on rings and squads that take several steps, such as new rules in mid-fight, take all or none.

use combat_tokens::kit::{Bearing, Enemy, KitError, Ring, RingRules, Split, Squad, SquadRules};
use combat_tokens::{Arbiter, Ask, Error, Grant, Lane, PoolRules, Slots, Status};

use crate::{FRAME, agent, ms};

fn arbiter() -> Box<Arbiter<4, 8>> {
    let mut arbiter = Arbiter::boxed();
    (0..4).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
    arbiter
}

#[test]
fn a_ring_keeps_its_positions_under_the_rules_that_it_was_built_from_or_new_ones() {
    let (mut arbiter, rules) = (arbiter(), RingRules::default());
    let cap = arbiter.add_pool(PoolRules::budget(4).grant(Grant::SpotOrQueue)).unwrap();
    let ring = Ring::new(&mut arbiter, RingRules { cap: Some(cap), ..rules }).unwrap();
    let _ = ring.approach(&arbiter, agent(0), 4, Bearing(0x8000), 0);
    arbiter.tick(FRAME);
    let position = ring.approach(&arbiter, agent(0), 4, Bearing(0x8000), 0).ticket().unwrap();
    let (before, grid) = (arbiter.state_hash(), arbiter.rules(ring.grid()).unwrap());
    ring.set_rules(&mut arbiter, rules.grid, rules.attacks).unwrap();
    assert_eq!(arbiter.state_hash(), before);

    ring.set_rules(&mut arbiter, rules.grid.capacity(2), PoolRules::budget(1).grant(Grant::AtTick)).unwrap();
    assert_eq!(arbiter.rules(ring.grid()), Ok(grid.capacity(2)));
    assert_eq!(arbiter.rules(ring.attacks()), Ok(PoolRules::budget(1).grant(Grant::SpotOrQueue)));
    assert!(arbiter.holds(agent(0), position));
}

#[test]
fn a_bad_attack_leaves_the_offer_of_a_position_untaken() {
    let mut arbiter = arbiter();
    let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
    let _ = ring.approach(&arbiter, agent(0), 4, Bearing(0), 0);
    arbiter.tick(FRAME);
    let (before, ask) = (arbiter.state_hash(), Ask::new(ring.attacks()));
    assert_eq!(ring.attack(&arbiter, agent(0), ask.cost(0)), Status::Refused(Error::ZeroCost.into()));
    assert_eq!(arbiter.state_hash(), before);
    assert!(ring.attack(&arbiter, agent(0), ask).is_waiting() && arbiter.status(agent(0), ring.grid()).is_held());
}

#[test]
fn a_ring_retunes_both_pools_or_neither() {
    let (mut arbiter, rules) = (arbiter(), RingRules::default());
    let ring = Ring::new(&mut arbiter, rules).unwrap();
    let below = arbiter.add_child(ring.attacks(), PoolRules::budget(1)).unwrap();
    arbiter.add_child(below, PoolRules::slots(Slots::first(1)).steal(0, ms(0))).unwrap();
    let before = arbiter.state_hash();
    for (attacks, error) in [
        (rules.attacks.lane(Lane::VOICE), Error::LaneChanged),
        (rules.attacks.pressure(1, 1, ms(1)), Error::BadPressure),
        (rules.attacks.grant(Grant::SpotOrRefuse), Error::NeedsLine),
        (PoolRules::slots(Slots::first(2)), Error::SlotsTwice),
    ] {
        assert_eq!(ring.set_rules(&mut arbiter, rules.grid.capacity(1), attacks), Err(error));
        assert_eq!(arbiter.state_hash(), before);
    }
}

#[test]
fn a_squad_retunes_each_of_its_pools_or_none_and_evicts_nobody() {
    let (mut arbiter, rules) = (arbiter(), SquadRules::with_slots(Slots::first(1)));
    let mut squad = Squad::new(rules).unwrap();
    for index in 0..3 {
        squad.join(&mut arbiter, agent(index)).unwrap();
        squad.set_enemy_of(&mut arbiter, agent(index), Some(Enemy { id: (index % 2).into(), cap: None })).unwrap();
    }
    let ticket = squad.claim(&arbiter, agent(0), Squad::ASK).ticket().unwrap();
    let before = arbiter.state_hash();
    let other_lane = SquadRules { pool: rules.pool.lane(Lane::VOICE), ..rules };
    assert_eq!(squad.set_rules(&mut arbiter, other_lane), Err(Error::LaneChanged.into()));
    assert_eq!(squad.set_rules(&mut arbiter, SquadRules { size: 0, ..rules }), Err(KitError::BadSize));
    assert_eq!((arbiter.state_hash(), squad.rules()), (before, &rules));

    let new = SquadRules { size: 2, split: Split::SlotsPerEnemy, ..SquadRules::with_slots(Slots::only(4)) };
    squad.set_rules(&mut arbiter, new).unwrap();
    assert!(ticket.bypassed && arbiter.holds(agent(0), ticket));
    for index in [1, 2] {
        assert_eq!(squad.claim(&arbiter, agent(index), Squad::ASK).ticket().unwrap().slot, Some(4));
    }
    assert_eq!(squad.join(&mut arbiter, agent(3)), Err(KitError::SquadFull));
    assert_eq!(squad.members().len(), 3);
}
