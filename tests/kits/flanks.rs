//! Flank claims, and what a planner asks about them.

use combat_tokens::kit::{Flanks, KitError};
use combat_tokens::{End, Slots};

use crate::*;

const LEFT: Slots = Slots::only(0);
const RIGHT: Slots = Slots::only(1);
const BOTH: Slots = Slots::first(2);

fn flanked<const N: usize>() -> (Box<Fight>, Flanks, [Agent; N]) {
    let (mut arbiter, agents) = fight();
    let flanks = Flanks::new(&mut arbiter, BOTH).unwrap();
    (arbiter, flanks, agents)
}

/// The left is closer for everyone, and support is better than a flank that another holds.
struct Assailant {
    agent: Agent,
    side: Option<Slots>,
}

impl Assailant {
    fn think(&mut self, arbiter: &Fight, flanks: Flanks) -> Option<Slots> {
        let cost = |side| flanks.cost(arbiter, self.agent, side, if side == LEFT { 2 } else { 3 });
        let best = [LEFT, RIGHT].into_iter().min_by_key(|&side| cost(side)).filter(|&side| cost(side) < 15);
        self.side = self.side.or(best).filter(|&side| flanks.claim(arbiter, self.agent, side).is_held());
        self.side
    }
}

#[test]
fn the_published_assault() {
    let (mut arbiter, flanks, agents) = flanked::<4>();
    let [mut first, mut survivor, mut third, mut fourth] = agents.map(|agent| Assailant { agent, side: None });
    for _ in 0..250 {
        step(&mut arbiter, FRAME);
        assert_eq!([first.think(&arbiter, flanks), survivor.think(&arbiter, flanks)], [Some(LEFT), Some(RIGHT)]);
        assert_eq!(third.think(&arbiter, flanks), None, "it supports");
    }
    let died_at = arbiter.now();
    for _ in 0..250 {
        step(&mut arbiter, FRAME);
        assert_eq!(flanks.is_available(&arbiter, survivor.agent, LEFT), arbiter.now() - died_at >= secs(3));
        assert_eq!(survivor.think(&arbiter, flanks), Some(RIGHT));
    }
    assert_eq!([third.think(&arbiter, flanks), fourth.think(&arbiter, flanks)], [Some(LEFT), None]);
}

#[test]
fn queries_answer_for_the_asker_and_change_nothing() {
    let (mut arbiter, flanks, [holder, other]) = flanked();
    assert!(flanks.claim(&arbiter, holder, LEFT).is_held());
    let before = arbiter.state_hash();
    assert_eq!([holder, other].map(|agent| flanks.available(&arbiter, agent)), [BOTH, RIGHT]);
    assert_eq!([holder, other].map(|agent| flanks.cost(&arbiter, agent, LEFT, 7)), [7, 70]);
    assert_eq!(flanks.cost(&arbiter, other, LEFT, u32::MAX / 2), u32::MAX);
    assert_eq!([LEFT, RIGHT].map(|side| flanks.holder(&arbiter, side)), [Some(holder), None]);
    assert_eq!([LEFT, RIGHT].map(|side| flanks.would_grant(&arbiter, holder, side)), [Ok(()), Ok(())]);
    let obstacle = flanks.would_grant(&arbiter, other, LEFT).unwrap_err();
    assert_eq!((obstacle.holder, obstacle.remaining), (Some(holder), Some(secs(3))));
    assert_eq!(arbiter.state_hash(), before);
}

#[test]
fn availability_changes_only_when_another_agent_or_terrain_changes_it() {
    let (mut arbiter, flanks, [planner, other]) = flanked();
    assert!(flanks.claim(&arbiter, planner, LEFT).is_held());
    step(&mut arbiter, secs(1));
    assert_eq!(flanks.available(&arbiter, planner), BOTH);
    assert!(flanks.claim(&arbiter, other, BOTH).is_held());
    assert_eq!(flanks.available(&arbiter, planner), LEFT);
    flanks.release(&arbiter, other);
    assert_eq!(flanks.available(&arbiter, planner), BOTH);
    arbiter.set_blocked(flanks.pool, RIGHT).unwrap();
    assert_eq!(flanks.available(&arbiter, planner), LEFT);
    arbiter.remove_pool(flanks.pool).unwrap();
    assert_eq!(flanks.available(&arbiter, planner), Slots::empty());
}

#[test]
fn changing_sides_keeps_the_old_one_until_the_new_is_won() {
    let (arbiter, flanks, [mover, other]) = flanked();
    assert!(flanks.claim(&arbiter, mover, LEFT).is_held() && flanks.claim(&arbiter, other, RIGHT).is_held());
    assert_eq!(flanks.claim(&arbiter, mover, RIGHT), Status::Refused(Refusal::SlotsTaken));
    assert_eq!(flanks.holder(&arbiter, LEFT), Some(mover));
    flanks.release(&arbiter, other);
    assert!(flanks.claim(&arbiter, mover, RIGHT).is_held() && flanks.claim(&arbiter, other, LEFT).is_held());
}

#[test]
fn an_agent_whose_claim_lapsed_is_told_once() {
    let (mut arbiter, flanks, [agent]) = flanked();
    assert!(flanks.claim(&arbiter, agent, LEFT).is_held());
    step(&mut arbiter, secs(3));
    assert_eq!(flanks.claim(&arbiter, agent, LEFT).lost(), Some(End::Expired));
    assert!(flanks.claim(&arbiter, agent, LEFT).is_held());
}

#[test]
fn flanks_need_names_and_claims_need_one_of_them() {
    let (mut arbiter, flanks, [agent]) = flanked();
    assert_eq!(Flanks::new(&mut arbiter, Slots::empty()), Err(KitError::BadSlotCount));
    assert_eq!(flanks.claim(&arbiter, agent, Slots::only(2)), Status::Refused(Error::NoSuchSlot.into()));
}
