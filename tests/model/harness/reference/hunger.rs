//! "Turns with no line".

use combat_tokens::{Agent, Cooldown, Grant, Pool, Refusal, Ticket, Which};

use super::super::call::{Choice, Terms};
use super::fit::{Attempt, Block, Fit, Miss, Occasion};
use super::reach::Reach;
use super::row::{Hunger, Lack, RowId, TurnedAway};
use super::state::Model;
use super::time::{MILLISECOND, NEVER};

impl Model {
    /// Whether turns go round in the pool by yielding.
    fn yields(&self, pool: Pool) -> bool {
        let rules = self.pool(pool).rules;
        rules.grant == Grant::SpotOrRefuse && rules.reissue.is_none()
    }

    /// Remembers a refusal, if the row is idle and the pool has no line.
    pub fn turn_away(&mut self, id: RowId, terms: &Terms) {
        let pool = terms.pool();
        if self.rows[&id].claim.is_some() || self.pool(pool).rules.grant != Grant::SpotOrRefuse {
            return;
        }
        let miss = self.fit_on_the_spot(id, terms).err().expect("it was just refused");
        let lacks = match miss {
            Miss::Blocked(Block { at, for_slot, .. }) => Some(Lack::Pool { at, slot: for_slot }),
            Miss::Cooling { on, .. } => Some(Lack::Cooldown(on)),
            _ => None,
        };
        match (miss.refusal(), lacks) {
            (Refusal::Line, Some(Lack::Pool { slot: false, .. })) => self.reach(Reach::YieldedRoom),
            (Refusal::Line, Some(Lack::Pool { slot: true, .. })) => self.reach(Reach::YieldedSlot),
            (Refusal::Line, _) => self.reach(Reach::YieldedCooldown),
            _ => {}
        }
        let lacks = lacks.filter(|_| self.yields(pool));
        let turned_away = TurnedAway { terms: terms.clone(), at: self.now, lacks };
        let row = self.row(id);
        row.last_pool = Some(pool);
        (row.record.turned_away, row.record.priority, row.loss) = (Some(turned_away), terms.priority, None);
    }

    /// A release by a row that was turned away.
    pub fn stop_asking(&mut self, agent: Agent, which: Which) {
        let (lane, pool) = match which {
            Which::Lane(lane) => (lane, None),
            Which::Pool(pool) => (pool.lane(), Some(pool)),
            Which::Ticket(Ticket { .. }) => return,
        };
        self.row((lane, agent.index()))
            .record
            .turned_away
            .take_if(|last| pool.is_none_or(|pool| last.terms.names(pool)));
    }

    /// Forgets the rows that a pool, or one below it, turned away.
    pub fn forget_hunger(&mut self, top: Pool) {
        let family = self.family(top);
        self.forget_turned_away(|terms| terms.pools().any(|pool| family.contains(&pool)));
    }

    pub fn forget_turned_away(&mut self, test: impl Fn(&Terms) -> bool) {
        for record in self.rows.values_mut().map(|row| &mut row.record) {
            if record.turned_away.take_if(|last| test(&last.terms)).is_some() {
                record.hunger = None;
            }
        }
    }

    pub fn take_in_hunger(&mut self, id: RowId) {
        let (now, last) = (self.now, self.rows[&id].record.turned_away.clone());
        let lacks = last.and_then(|last| last.lacks);
        let row = self.row(id);
        let unbroken = !std::mem::take(&mut row.claimed);
        let since = row.record.hunger.filter(|_| unbroken).map_or(now.max(row.record.last_turn), |hunger| hunger.since);
        row.record.seniority.take_if(|_| lacks.is_some());
        row.record.hunger = lacks.map(|lacks| Hunger { lacks, since });
    }

    /// A row that has stopped asking holds nobody up.
    pub fn expire_hunger(&mut self, id: RowId) {
        let oldest = self.now - 250 * MILLISECOND;
        let record = &mut self.row(id).record;
        if record.turned_away.as_ref().is_some_and(|last| last.at < oldest) && record.hunger.take().is_some() {
            record.turned_away = None;
            self.reach(Reach::HungerEnded);
        }
    }

    /// The last step for a choice that fits: it may have to leave what it would take to another row.
    pub fn yield_to_the_hungry(&self, attempt: Attempt<'_>, mut fit: Fit) -> Result<Fit, Miss> {
        let takes_turns = self.yields(attempt.terms.pool());
        let skips_its_line = self.pool(attempt.terms.pool()).rules.grant == Grant::SpotOrQueue
            && matches!(attempt.occasion, Occasion::Spot | Occasion::FollowUpOnTheSpot | Occasion::JumpOnTheSpot);
        if !takes_turns && !skips_its_line {
            return Ok(fit);
        }
        let (choice, why, hungry) =
            (&attempt.terms.choices[fit.choice], Refusal::Line, self.owed_a_turn_by(attempt.id));
        let lacking = |lack| hungry.iter().filter(move |(_, last)| last.lacks == Some(lack));
        // A follow-up, a jump or an ask in a pool with a line yields only cooldowns.
        let path =
            if takes_turns && attempt.occasion == Occasion::Spot { self.counted_path(fit.pool) } else { Vec::new() };
        for &at in &path {
            // A row that lacks a slot will need the pools below the slots at the same moment.
            let shares_a_child = |&(_, last): &(RowId, &TurnedAway)| {
                let paths = last.terms.pools().filter(|&pool| self.is_under(pool, at)).map(|pool| self.full_path(pool));
                paths
                    .flat_map(|path| path.into_iter().take_while(|&below| below != at))
                    .any(|below| self.is_under(fit.pool, below))
            };
            if lacking(Lack::Pool { at, slot: false }).next().is_some()
                || lacking(Lack::Pool { at, slot: true }).any(shares_a_child)
                || self.has_got_further(attempt.id, at)
            {
                return Err(Miss::Blocked(Block { why, at, wanted: fit, for_slot: false }));
            }
            let yielded =
                lacking(Lack::Pool { at, slot: true }).fold(0, |all, &(id, last)| all | self.accepted(id, last));
            if self.pool(at).has_slots() {
                let left = self.free_slots(at, attempt.spared) & choice.slots & !yielded;
                let slot = self.best_slot(at, left, attempt.terms);
                fit.slot = Some(slot.ok_or(Miss::Blocked(Block { why, at, wanted: fit, for_slot: true }))?);
            }
        }
        if let Some(at) = self.owed_to_a_crossing(&path, &hungry) {
            return Err(Miss::Blocked(Block { why, at, wanted: fit, for_slot: false }));
        }
        let is_owed =
            |&&name: &&Cooldown| lacking(Lack::Cooldown(name)).next().is_some() || self.is_kept_from(attempt.id, name);
        match self.shared(&choice.cooldowns).iter().find(is_owed) {
            Some(&on) => Err(Miss::Cooling { why, on, until: NEVER, wanted: fit }),
            None => Ok(fit),
        }
    }

    /// The pool of `path` that is an own pool of a crossing, for the row that is hungriest at one of its second pools.
    fn owed_to_a_crossing(&self, path: &[Pool], hungry: &[(RowId, &TurnedAway)]) -> Option<Pool> {
        let owed = hungry.iter().filter_map(|&(id, last)| {
            let Some(Lack::Pool { at, .. }) = last.lacks else { return None };
            (!self.is_stopped(at)).then_some(())?;
            let mut branches = last.terms.pools().map(|pool| self.branches(pool));
            let lowest =
                branches.find_map(|[own, second]| path.iter().find(|pool| second.contains(&at) && own.contains(pool)));
            lowest.filter(|_| self.hungriest_at(at.index().into()) == Some(id)).map(|&own| (at.index(), own))
        });
        owed.min_by_key(|&(second, _)| second).map(|(_, own)| own)
    }

    /// At the pool or cooldown in that row of the table.
    pub fn hungriest_at(&self, place: usize) -> Option<RowId> {
        let hungers = self.rows.iter().filter_map(|(&id, row)| Some((row.record.hunger?, id)));
        let here = hungers.filter(|(hunger, _)| match hunger.lacks {
            Lack::Pool { at, .. } => usize::from(at.index()) == place,
            Lack::Cooldown(name) => self.cooldowns[&name].row == place,
        });
        here.min_by_key(|(hunger, id)| (hunger.since, self.rows[id].record.last_turn)).map(|(_, id)| id)
    }

    /// Whether a shared cooldown is kept for a row that could use it, and has been hungry for four of its lengths.
    pub fn is_kept_from(&self, asker: RowId, name: Cooldown) -> bool {
        let own = &self.rows[&asker];
        let arrival =
            own.seen.as_ref().filter(|seen| seen.waits()).map(|seen| seen.standing.arrival.max(own.record.last_turn));
        let own_since = own.record.hunger.map(|hunger| hunger.since).or(arrival).unwrap_or(self.now);
        self.rows.iter().any(|(&id, row)| {
            let (Some(Hunger { since, .. }), Some(last)) = (row.record.hunger, &row.record.turned_away) else {
                return false;
            };
            let attempt = Attempt::new(id, &last.terms, Occasion::Spot);
            let could_use_it = |(at, choice): (usize, &Choice)| {
                choice.cooldowns.contains(&name)
                    && self.check_asker(attempt, at, &[]).is_ok()
                    && self.first_cooling(choice, attempt.holds).is_none()
                    && !self.full_path(choice.pool).into_iter().any(|pool| self.is_stopped(pool))
            };
            since < own_since
                && since + 4 * self.cooldowns[&name].length <= self.now
                && last.lacks.is_some()
                && last.terms.choices.iter().enumerate().any(could_use_it)
        })
    }

    /// The other rows that are still turned away where they are hungry, and were before the asker's last turn.
    fn owed_a_turn_by(&self, asker: RowId) -> Vec<(RowId, &TurnedAway)> {
        let still_lacks = |was, last: &TurnedAway| last.lacks.is_some_and(|lacks| is_same_place(lacks, was));
        self.hungry_before(asker)
            .filter(|&(_, was, last)| still_lacks(was, last))
            .map(|(id, _, last)| (id, last))
            .collect()
    }

    /// Whether a row that is hungry at `pool`, from before the asker's last turn, has since been refused above it.
    fn has_got_further(&self, asker: RowId, pool: Pool) -> bool {
        self.hungry_before(asker).any(|(_, was, last)| match (was, last.lacks) {
            (Lack::Pool { at: was, .. }, Some(Lack::Pool { at, .. })) => {
                was == pool
                    && at != pool
                    && (self.is_within(pool, at) || self.branches(last.terms.pool())[1].contains(&at))
            }
            _ => false,
        })
    }

    /// Each other row that was hungry before the asker's last turn, with what it lacked and its last refusal.
    fn hungry_before(&self, asker: RowId) -> impl Iterator<Item = (RowId, Lack, &TurnedAway)> {
        let own = &self.rows[&asker];
        self.rows.iter().filter(move |&(&id, row)| id != asker && !row.won_on_the_spot).filter_map(move |(&id, row)| {
            let (hunger, last) = (row.record.hunger?, row.record.turned_away.as_ref()?);
            let had_a_turn = own.won_on_the_spot || own.taken.is_some() || own.record.last_turn > hunger.since;
            had_a_turn.then_some((id, hunger.lacks, last))
        })
    }

    /// The slots that a hungry row could use.
    fn accepted(&self, id: RowId, last: &TurnedAway) -> u32 {
        let attempt = Attempt::new(id, &last.terms, Occasion::Spot);
        let usable =
            last.terms.choices.iter().enumerate().filter(|&(at, _)| self.check_asker(attempt, at, &[]).is_ok());
        usable.fold(0, |slots, (_, choice)| slots | choice.slots)
    }
}

fn is_same_place(one: Lack, other: Lack) -> bool {
    match (one, other) {
        (Lack::Pool { at: one, .. }, Lack::Pool { at: other, .. }) => one == other,
        _ => one == other,
    }
}
