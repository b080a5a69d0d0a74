//! Plays each call on the library, the reference model and two copies of the library, and holds them to one answer.

use std::fmt::Debug;

use combat_tokens::{Arbiter, ArbiterIn, Error, Event, Grant, Status, StorageMut};

use super::call::{Answer, Call};
use super::director::{Checked, Player, Subject};
use super::forge::Forgery;
use super::reference::Model;

pub fn same<T: PartialEq + Debug>(what: &str, found: &T, expected: &T) -> Checked {
    if found == expected { Ok(()) } else { Err(format!("{what}\n   found: {found:?}\nexpected: {expected:?}")) }
}

pub fn audit(arbiter: &ArbiterIn<impl StorageMut>) -> Checked {
    same("the audit", &arbiter.audit(), &Ok(()))
}

pub fn save(arbiter: &mut ArbiterIn<impl StorageMut>) -> Vec<u8> {
    let mut bytes = vec![0; arbiter.snapshot_size()];
    arbiter.save(&mut bytes).expect("the buffer has the size that was asked for");
    bytes
}

fn same_snapshots(found: &[u8], expected: &[u8]) -> Checked {
    // Record by record first, since a page of bytes says little.
    let mut records = Forgery::read(found).records.into_iter().zip(Forgery::read(expected).records);
    records.try_for_each(|(found, expected)| same("a snapshot's record", &found, &expected))?;
    same("the snapshots", &found, &expected)
}

/// An arbiter that is audited after each call that could change it, and whose `would_grant` must come true.
pub struct Audited(pub Box<Subject>);

impl Player for Audited {
    fn arbiter(&self) -> &Subject {
        &self.0
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        let forecast = match *call {
            Call::Switch(agent, ref terms) => {
                let forecast = self.0.would_grant(agent, terms.ask()).map_err(|obstacle| obstacle.reason);
                self.0.rules(terms.pool()).is_ok_and(|rules| rules.grant != Grant::AtTick).then_some(forecast)
            }
            Call::LookAtAgent(agent, lane) => {
                same("explain's ticket", &self.0.explain(agent, lane).ok(), &self.0.status(agent, lane).ticket())?;
                return Ok(call.on(&mut *self.0));
            }
            _ if call.is_look() => return Ok(call.on(&mut *self.0)),
            _ => None,
        };
        let answer = call.on(&mut *self.0);
        if let (Some(forecast), Answer::Status(status)) = (forecast, &answer) {
            match *status {
                Status::Held(_) => same("would_grant", &forecast, &Ok(()))?,
                Status::Waiting { .. } => {}
                Status::Refused(why) => same("would_grant", &forecast, &Err(why))?,
            }
        }
        audit(&self.0).map(|()| answer)
    }
}

/// The library against the reference model.
pub struct Modelled {
    library: Audited,
    pub model: Model,
    /// The polls that had an answer.
    pub polled: u32,
}

impl Modelled {
    /// The arbiter must have no agents or pools.
    pub fn new(empty: Box<Subject>) -> Self {
        Self { library: Audited(empty), model: Model::default(), polled: 0 }
    }
}

impl Player for Modelled {
    fn arbiter(&self) -> &Subject {
        self.library.arbiter()
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        let answer = if let Call::Poll(agent, ref terms) = *call {
            // With no answer it must have changed nothing, so the model does not hear of it.
            let Some(status) = self.library.0.poll(agent, terms.ask()) else { return Ok(Answer::Nothing) };
            self.polled += 1;
            audit(&self.library.0).map(|()| Answer::Status(status))?
        } else {
            self.library.play(call)?
        };
        let expected = self.model.answer(call, &answer);
        same("the library and the model differ", &in_row_order(answer.clone()), &in_row_order(expected))
            .map(|()| answer)
    }
}

/// The manual leaves the order of events open.
fn in_row_order(mut answer: Answer) -> Answer {
    if let Answer::Events(events) = &mut answer {
        events.sort_by_key(|&(Event::Granted { agent, pool } | Event::Ended { agent, pool, .. })| (pool.lane(), agent));
    }
    answer
}

/// The library against a larger arbiter that is restored from snapshots, and one that is kept by `copy_from`.
pub struct Mirrored {
    original: Box<Subject>,
    restored: Box<Arbiter<200, 16, 4>>,
    copied: Box<Subject>,
    /// Left over from an earlier moment, as the target of a rollback is.
    spare: Box<Subject>,
}

impl Default for Mirrored {
    fn default() -> Self {
        Self {
            original: Subject::boxed(),
            restored: Arbiter::boxed(),
            copied: Subject::boxed(),
            spare: Subject::boxed(),
        }
    }
}

impl Mirrored {
    fn compare_histories(&self) -> Checked {
        let history: Vec<_> = self.original.history().collect();
        same("the copy's history", &self.copied.history().collect(), &history)?;
        // A snapshot has no history, and no order among the holders that one call ends together.
        let mut recent: Vec<_> = self.restored.history().collect();
        if recent.len() == 128 {
            return Ok(());
        }
        let mut expected = history[history.len().saturating_sub(recent.len())..].to_vec();
        for transitions in [&mut recent, &mut expected] {
            transitions.sort_by_key(|transition| (transition.agent.index(), transition.pool.lane()));
        }
        same("the restored arbiter's history", &recent, &expected)
    }

    fn reload(&mut self) -> Checked {
        let bytes = save(&mut self.restored);
        same_snapshots(&bytes, &save(&mut self.original))?;
        same("restore", &self.restored.restore(&bytes), &Ok(()))?;
        same("copy_from", &self.spare.copy_from(&mut self.copied), &Ok(()))?;
        std::mem::swap(&mut self.copied, &mut self.spare);
        audit(&self.restored).and(audit(&self.copied))
    }
}

impl Player for Mirrored {
    fn arbiter(&self) -> &Subject {
        &self.original
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        let answer = call.on(&mut *self.original);
        same("the copy differs", &call.on(&mut *self.copied), &answer)?;
        // The larger arbiter would have had room.
        if !matches!(
            answer,
            Answer::NewAgent(Err(Error::AgentTableFull))
                | Answer::NewPool(Err(Error::PoolTableFull))
                | Answer::NewCooldown(Err(Error::PoolTableFull))
        ) {
            same("the restored arbiter differs", &call.on(&mut *self.restored), &answer)?;
        }
        if matches!(call, Call::Reload(_)) {
            self.reload()?;
        }
        if matches!(call, Call::Reload(_) | Call::Tick(_)) {
            self.compare_histories()?;
            let hash = self.original.state_hash();
            if self.restored.state_hash() != hash {
                same_snapshots(&save(&mut self.restored), &save(&mut self.original))?;
            }
            same(
                "the hashes, restored and copied",
                &[self.restored.state_hash(), self.copied.state_hash()],
                &[hash; 2],
            )?;
        }
        Ok(answer)
    }
}
