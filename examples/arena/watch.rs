//! Why things did not happen: a tally of the rules that were in the enemies' way, in one room.

use std::collections::BTreeMap;
use std::mem;

use combat_tokens::View;

use crate::director::Director;
use crate::enemy::{Enemy, State};
use crate::player::Player;
use crate::record::Record;

/// It looks once in so many frames.
const STRIDE: u32 = 5;

/// How often each rule was found in the way.
#[derive(Debug, Default, PartialEq)]
pub struct Causes(BTreeMap<String, u32>);

impl Causes {
    fn count(&mut self, cause: Option<String>) {
        cause.into_iter().for_each(|cause| *self.0.entry(cause).or_default() += 1);
    }

    pub fn commonest(&self) -> Option<&str> {
        self.0.iter().max_by_key(|&(_, count)| count).map(|(cause, _)| cause.as_str())
    }
}

/// Frames in which enemies waited and none attacked.
#[derive(Debug, Default, PartialEq)]
pub struct Silence {
    pub from: u32,
    pub frames: u32,
    pub causes: Causes,
}

#[derive(Debug, Default, PartialEq)]
pub struct Watch {
    /// For each kind of enemy, while one waited for its first turn.
    pub kinds: BTreeMap<&'static str, Causes>,
    /// For each attack, until it first fired.
    pub attacks: BTreeMap<&'static str, Causes>,
    present: Silence,
    longest_past: Silence,
}

impl Watch {
    /// Takes in one frame. `record` says who and what has had a turn.
    pub fn observe(
        &mut self,
        frame: u32,
        arbiter: View,
        enemies: &[&mut Enemy],
        players: &[Player],
        director: &dyn Director,
        record: &Record,
    ) {
        let waiting = || enemies.iter().filter(|enemy| enemy.state == State::Waiting);
        let is_silent = enemies.iter().all(|enemy| enemy.attack().is_none());
        if !is_silent {
            let ended = mem::take(&mut self.present);
            if ended.frames > self.longest_past.frames {
                self.longest_past = ended;
            }
        } else if self.present.frames != 0 || waiting().next().is_some() {
            self.present.frames += 1;
            self.present.from = frame + 1 - self.present.frames;
        }
        let asking = enemies.iter().filter(|enemy| matches!(enemy.state, State::Waiting | State::Linking(..)));
        for enemy in asking.filter(|_| frame.is_multiple_of(STRIDE)) {
            let cause = |choice| director.rule_in_the_way(arbiter, enemy, &players[enemy.target], choice);
            if is_silent {
                self.present.causes.count(cause(None));
            }
            if record.rows[enemy.seat].turns == 0 {
                self.kinds.entry(enemy.role.creature.name).or_default().count(cause(None));
            }
            let choices = director.choices(enemy);
            let has_fired = |&choice: &usize| record.attacks.contains_key(choices[choice].name);
            for choice in (0..choices.len()).filter(|choice| !has_fired(choice)) {
                // What also held up an earlier choice, which did fire, is not why this one never did.
                let own = cause(Some(choice));
                let is_outdone = (0..choice).filter(has_fired).any(|first| own.is_none() || own == cause(Some(first)));
                let own =
                    if is_outdone { Some("it is a `fallback`, and an earlier choice fitted".into()) } else { own };
                self.attacks.entry(choices[choice].name).or_default().count(own);
            }
        }
    }

    pub fn longest_silence(&self) -> &Silence {
        if self.present.frames > self.longest_past.frames { &self.present } else { &self.longest_past }
    }
}
