//! The talk gate.

use combat_tokens::kit::talk_gate;
use combat_tokens::{End, Outcome};

use crate::*;

#[test]
fn lines_start_one_and_a_half_to_two_seconds_apart_whoever_speaks() {
    let (mut arbiter, talkers) = fight::<4>();
    let gate = arbiter.add_pool(talk_gate()).unwrap();
    let mut starts = Vec::new();
    while starts.len() < 60 {
        for talker in talkers {
            if arbiter.request(talker, Ask::new(gate)).is_held() {
                starts.push(arbiter.now());
                arbiter.release(talker, gate);
            }
        }
        arbiter.tick(FRAME);
    }
    let gaps = || starts.windows(2).map(|pair| (pair[1] - pair[0]).as_millis());
    assert!((1_500..1_600).contains(&gaps().min().unwrap()));
    assert!((1_900..=2_000).contains(&gaps().max().unwrap()));
}

#[test]
fn an_urgent_line_goes_first_and_a_stale_one_never_plays() {
    let (mut arbiter, [speaker, idler, scout]) = fight();
    let gate = arbiter.add_pool(talk_gate()).unwrap();
    let chatter = Ask::new(gate).give_up_after(secs(3));
    assert!(arbiter.request(speaker, chatter).is_waiting() && arbiter.request(idler, chatter).is_waiting());
    step(&mut arbiter, FRAME);
    assert!(arbiter.request(speaker, chatter).is_held());
    step(&mut arbiter, secs(1));
    assert_eq!(arbiter.release(speaker, gate), Outcome::Done);

    assert!(arbiter.request(scout, chatter.priority(1)).is_waiting());
    step(&mut arbiter, secs(1));
    assert!(arbiter.request(scout, chatter.priority(1)).is_held());
    step(&mut arbiter, secs(1));
    assert_eq!(arbiter.request(idler, chatter), Status::Refused(Refusal::Lost(End::GaveUp)));
}

#[test]
fn a_bark_that_gave_up_does_not_swallow_a_later_one() {
    for (silence, is_new) in [(1, false), (3, true)] {
        let (mut arbiter, _, [speaker, grunt]) = grunts();
        let gate = arbiter.add_pool(talk_gate()).unwrap();
        assert!(arbiter.request(speaker, Ask::new(gate)).is_waiting());
        step(&mut arbiter, FRAME);
        let bark = Ask::new(gate).give_up_after(secs(2));
        assert!(arbiter.holds(speaker, gate) && arbiter.request(grunt, bark).is_waiting());
        step(&mut arbiter, secs(2));
        assert_eq!(arbiter.status(grunt, gate), Status::Refused(Refusal::Lost(End::GaveUp)));
        step(&mut arbiter, secs(silence));
        assert_eq!(arbiter.request(grunt, bark).is_waiting(), is_new);
    }
}

#[test]
fn a_grunt_talks_while_it_shoots() {
    let (mut arbiter, squad, [grunt, _]) = grunts();
    let line = Ask::new(arbiter.add_pool(talk_gate()).unwrap());
    assert!(arbiter.request(grunt, line).is_waiting());
    step(&mut arbiter, FRAME);
    assert!(squad.claim(&arbiter, grunt, engage()).is_held() && arbiter.request(grunt, line).is_held());
}
