//! "A shuffle": the one draw that the model makes.

use combat_tokens::End;

use super::reach::Reach;
use super::row::RowId;
use super::state::Model;
use super::time::Time;

fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}

impl Model {
    /// Makes a new wait arrive later.
    pub fn shuffle(&mut self, id: RowId) {
        let claim = self.claim(id);
        let longest = self.path(claim.pool).into_iter().map(|pool| self.pool(pool).rules.shuffle.0).max().unwrap_or(0);
        let agent = u64::from(claim.agent.generation()) << 32 | u64::from(id.1);
        let occasion = u64::from(id.0.0) << 8 | End::Withdrawn as u64;
        let turn = u64::from(claim.pool.index()) << 32 | u64::from(self.rows[&id].serial) << 16 | occasion;
        let random = [self.seed, agent, turn].into_iter().fold(0x9E37_79B9_7F4A_7C15, |hash, word| mix(hash ^ word));
        let later = ((u128::from(random) * (u128::from(longest) + 1)) >> 64) as Time;
        self.claim_mut(id).standing.arrival = (self.now + later).min(i64::MAX.into());
        self.reach_if(later > 0, Reach::Shuffled);
    }
}
