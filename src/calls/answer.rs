//! A [`Status`] before its ticket is unpacked. Most games only ask whether it is held, and then that never happens.

use crate::api::handle::{Agent, Pool};
use crate::api::status::{End, Refusal, Status};
use crate::fight::Fight;
use crate::rows::claim::Claim;
use crate::store::storage::Storage;

#[derive(Clone, Copy)]
pub(crate) enum Answer {
    Held(Claim),
    Waiting { lost: Option<End> },
    Refused(Refusal),
}

/// One attempt's answer. `Ok(None)` is for when another thread changed something first, and means to try again.
pub(crate) type Attempt<No = Refusal> = Result<Option<Answer>, No>;

impl Answer {
    pub const WAITING: Self = Self::Waiting { lost: None };

    /// For `agent`, which asked `pool`.
    #[inline(always)]
    pub fn status(self, f: &Fight<impl Storage>, agent: Agent, pool: Pool) -> Status {
        match self {
            Self::Held(claim) => Status::Held(
                claim.ticket(agent, if claim.pool() == pool.id() { pool } else { f.pools.handle(claim.pool()) }),
            ),
            Self::Waiting { lost } => Status::Waiting { lost },
            Self::Refused(refusal) => Status::Refused(refusal),
        }
    }
}
