//! Two squads and three enemies, beside a plain list of who should be in each squad and whom they fight.

use core::time::Duration;
use std::collections::HashSet;

use arbitrary::{Arbitrary, Unstructured};
use combat_tokens::kit::{Enemy, HalfLifeSlots, KitError, Recruit, Split, Squad, SquadRules};
use combat_tokens::{Agent, Grant, Lane, Pool, PoolRules, Ticket};

use crate::harness::compare::{audit, same};
use crate::harness::director::{Checked, Subject, cast};
use crate::harness::forge::{seal, words};
use crate::harness::guarantees::count_tickets;
use crate::harness::script::{Die, Edit};

const GRANTS: [Grant; 3] = [Grant::SpotOrRefuse, Grant::AtTick, Grant::SpotOrQueue];
const COORDINATES: [f32; 6] = [0.0, 1_024.0, 1_025.0, f32::MAX, f32::INFINITY, f32::NAN];

#[derive(Arbitrary, Clone, Copy)]
enum Step {
    Join,
    Recruit([Die; 3]),
    Leave,
    Disband,
    SetEnemy(Die),
    SetEnemyOf(Die),
    Update,
    Claim(Die),
    EveryoneClaims(Die),
    Release,
    Lock,
    Unlock,
    Sight(Die),
    TakePause(bool),
    Tick(Die),
    Revoke,
    Respawn,
    ReplaceCap(Die),
    Reload(Edit),
}

struct Fight {
    arbiter: Box<Subject>,
    agents: Vec<Agent>,
    enemies: [Enemy; 3],
    squads: [Squad; 2],
    rosters: [Vec<(Agent, Option<Enemy>)>; 2],
    tickets: Vec<Ticket>,
    /// Pools that have had a locked ticket since the last tick. They may outlast their fronts.
    swings: HashSet<Pool>,
}

pub fn run(bytes: &[u8]) -> Checked {
    let mut dice = Unstructured::new(bytes);
    let mut fight = Fight::new(dice.arbitrary().expect("missing dice are zero"));
    while !dice.is_empty() {
        let Ok((who, step)): Result<(Die, Step), _> = dice.arbitrary() else { break };
        // The game keeps each agent in one squad.
        let index = who.below(fight.agents.len());
        fight.step(index % 2, fight.agents[index], step)?;
        fight.check(matches!(step, Step::Tick(_)))?;
    }
    fight.squads.iter_mut().for_each(|squad| squad.disband(&mut fight.arbiter));
    fight.rosters = Default::default();
    fight.arbiter.tick(Duration::ZERO);
    fight.check(true)?;
    same("the tickets that are left", &fight.tickets, &Vec::new())
}

impl Fight {
    fn new(dice: [[Die; 3]; 2]) -> Self {
        let squads = dice.map(|[size, split, grant]| {
            let usual = SquadRules::default();
            let (size, split) = (size.of(&[5, 1, 2, 16]), split.of(&[Split::BypassSlots, Split::SlotsPerEnemy]));
            Squad::new(SquadRules { size, split, pool: usual.pool.grant(grant.of(&GRANTS)), ..usual }).unwrap()
        });
        let (mut arbiter, agents) = (Subject::boxed(), cast(12));
        agents.iter().for_each(|&agent| arbiter.add_agent(agent).unwrap());
        let enemies = [0, 1, u64::MAX].map(|id| Enemy { id, cap: None });
        Self {
            arbiter,
            agents,
            enemies,
            squads,
            rosters: Default::default(),
            tickets: Vec::new(),
            swings: HashSet::new(),
        }
    }

    fn step(&mut self, at: usize, agent: Agent, step: Step) -> Checked {
        let (arbiter, squad) = (&mut *self.arbiter, &mut self.squads[at]);
        let before = (squad.clone(), arbiter.state_hash());
        let enemy = |die: Die| self.enemies.get(die.below(4)).copied();
        let mut result = Ok(());
        match step {
            Step::Join => {
                result = squad.join(arbiter, agent);
                same("whether it joined", &result.is_ok(), &self.enlist(at, agent))?;
            }
            Step::Recruit(dice) => {
                let recruit = |agent, kind, x| Recruit { agent, kind, position: [x, 0.0, 0.0] };
                let candidates = dice.map(|die| {
                    recruit(self.agents[die.below(6) * 2 + at], die.is_high().into(), Die(die.0 / 6).of(&COORDINATES))
                });
                result = squad.recruit(arbiter, recruit(agent, 0, 0.0), candidates).map(drop);
                if self.enlist(at, agent) {
                    let suited = candidates.into_iter().filter(|other| other.kind == 0 && other.position[0] <= 1_024.0);
                    suited.for_each(|other| _ = self.enlist(at, other.agent));
                }
            }
            Step::Leave => {
                result = squad.leave(arbiter, agent);
                if result.is_ok() {
                    self.rosters[at].retain(|&(member, _)| member != agent);
                    self.catch_up(at);
                }
            }
            Step::Disband => {
                squad.disband(arbiter);
                self.rosters[at].clear();
            }
            Step::SetEnemy(die) | Step::SetEnemyOf(die) => {
                let (enemy, all) = (enemy(die), matches!(step, Step::SetEnemy(_)));
                result = if all { squad.set_enemy(arbiter, enemy) } else { squad.set_enemy_of(arbiter, agent, enemy) };
                if result.is_ok() {
                    self.rosters[at]
                        .iter_mut()
                        .filter(|member| all || member.0 == agent)
                        .for_each(|member| member.1 = enemy);
                    self.catch_up(at);
                }
            }
            Step::Update => {
                squad.update(arbiter);
                self.catch_up(at);
            }
            Step::Claim(die) => self.claim(at, agent, die)?,
            Step::EveryoneClaims(die) => before.0.members().try_for_each(|member| self.claim(at, member, die))?,
            Step::Release => drop(squad.release(arbiter, agent)),
            Step::Lock => {
                let _ = arbiter.lock(agent, Lane::ATTACK);
                self.swings.extend(arbiter.status(agent, Lane::ATTACK).ticket().map(|ticket| ticket.pool));
            }
            Step::Unlock => drop(arbiter.unlock(agent, Lane::ATTACK)),
            Step::Sight(die) => result = squad.sight(arbiter, agent, [die.of(&COORDINATES); 3]),
            Step::TakePause(facing) => {
                let was_eluded = squad.is_eluded(arbiter);
                if squad.take_pause(arbiter, agent, facing) {
                    same(
                        "a pause uses up being eluded",
                        &(was_eluded, facing, squad.is_eluded(arbiter)),
                        &(true, false, false),
                    )?;
                }
            }
            Step::Tick(die) => arbiter.tick(Duration::from_millis(die.of(&[16, 0, 100, 5_000, u64::MAX]))),
            Step::Revoke => drop(arbiter.revoke(agent)),
            Step::Respawn => {
                let heir = Agent::new(agent.index(), agent.generation().wrapping_add(1));
                arbiter.add_agent(heir).unwrap();
                self.agents[agent.index() as usize] = heir;
            }
            Step::ReplaceCap(die) => {
                let cap = &mut self.enemies[usize::from(die.is_high())].cap;
                cap.iter().for_each(|&old| arbiter.remove_pool(old).unwrap());
                *cap = arbiter.add_pool(PoolRules::budget(die.of(&[1, 2, 0, 3])).grant(die.of(&GRANTS))).ok();
            }
            Step::Reload(edit) => self.reload(at, edit)?,
        }
        result.or_else(|error: KitError| {
            same(
                &format!("{error:?} changed something"),
                &(self.squads[at].clone(), self.arbiter.state_hash()),
                &before,
            )
        })
    }

    /// What joining should do to the list. False if the squad is full.
    fn enlist(&mut self, at: usize, agent: Agent) -> bool {
        if self.rosters[at].iter().any(|&(member, _)| member == agent) {
            return true;
        }
        let alive = self.rosters[at].iter().filter(|&&(member, _)| self.arbiter.has_agent(member)).count();
        if alive >= self.squads[at].rules().size.into() {
            return false;
        }
        self.catch_up(at);
        let enemy = self.rosters[at].iter().find_map(|&(_, enemy)| enemy);
        self.rosters[at].push((agent, enemy));
        true
    }

    fn catch_up(&mut self, at: usize) {
        self.rosters[at].retain(|&(member, _)| self.arbiter.has_agent(member));
        for (_, enemy) in &mut self.rosters[at] {
            enemy.take_if(|enemy| enemy.cap.is_some_and(|cap| self.arbiter.rules(cap).is_err()));
        }
    }

    fn claim(&mut self, at: usize, member: Agent, die: Die) -> Checked {
        let slots = die.of(&[HalfLifeSlots::GRUNT_ENGAGE, HalfLifeSlots::ALIEN_CHASE, HalfLifeSlots::SPLIT]);
        let ask = Squad::ASK.slots(slots);
        let ask = if die.is_high() { ask.fallback().slots(HalfLifeSlots::GRUNT_GRENADE) } else { ask };
        let (squad, old) = (&self.squads[at], self.arbiter.status(member, Lane::ATTACK).ticket());
        let Some(ticket) = squad.claim(&self.arbiter, member, ask).ticket() else { return Ok(()) };
        if old.is_some_and(|old| old.pool == ticket.pool) && self.arbiter.is_locked(member, ticket) {
            return Ok(());
        }
        same("the ticket's pool", &Some(ticket.pool), &squad.pool_of(member))?;
        if old.is_some_and(|old| old.serial == ticket.serial) {
            return Ok(());
        }
        let lifted = squad.rules().split == Split::BypassSlots && (squad.members().len() == 1 || squad.is_split());
        same(
            "a new ticket has a slot unless the cap is lifted",
            &(ticket.bypassed, ticket.slot.is_none()),
            &(lifted, lifted),
        )
    }

    /// A squad comes back as it was saved. A forged one is refused, or can be used on a copy of the arbiter.
    fn reload(&mut self, at: usize, edit: Edit) -> Checked {
        let squad = &self.squads[at];
        let mut bytes = vec![0; squad.snapshot_size()];
        squad.save(&mut bytes).unwrap();
        let mut other = Squad::new(*squad.rules()).unwrap();
        same("the restored squad", &other.restore(&bytes).map(|()| &other), &Ok(squad))?;

        let mut words = words(&bytes);
        let [first, _, body @ .., _] = &mut words[..] else { unreachable!() };
        let word = &mut body[edit.field.below(body.len())];
        *word = edit.apply(*word);
        if other.restore(&seal(*first, body)).is_err() {
            return same("the squad after a refused restore", &other, squad);
        }
        let mut arbiter = Subject::boxed();
        arbiter.copy_from(&mut *self.arbiter).unwrap();
        for member in other.members() {
            let _ = (other.claim(&arbiter, member, Squad::ASK), other.sight(&arbiter, member, [0.0; 3]));
            let _ = (other.take_pause(&arbiter, member, false), other.last_sighting());
        }
        other.update(&mut arbiter);
        other.disband(&mut arbiter);
        arbiter.tick(Duration::ZERO);
        audit(&arbiter)
    }

    fn check(&mut self, just_ticked: bool) -> Checked {
        let mut pools: HashSet<_> = self.enemies.iter().filter_map(|enemy| enemy.cap).collect();
        for (squad, roster) in self.squads.iter().zip(&self.rosters) {
            let expected: Vec<_> =
                roster.iter().map(|&(member, enemy)| (member, enemy.map(|enemy| enemy.id))).collect();
            same("the roster", &squad.members().map(|member| (member, squad.enemy_of(member))).collect(), &expected)?;
            let enemies: HashSet<_> = expected.iter().filter_map(|&(_, enemy)| enemy).collect();
            same("whether it is split", &squad.is_split(), &(enemies.len() > 1))?;
            for &(member, enemy) in roster {
                let Some(pool) = squad.pool_of(member) else { continue };
                let Ok(cap) = self.arbiter.parent(pool) else { continue };
                same("the member's cap", &Some(cap), &enemy.map(|enemy| enemy.cap))?;
                pools.insert(pool);
            }
        }
        self.swings.retain(|&pool| {
            self.arbiter.rules(pool).is_ok() && (!just_ticked || self.arbiter.holders(pool).any(|holder| holder.locked))
        });
        pools.extend(&self.swings);
        same("the pools", &self.arbiter.pools().collect(), &pools)?;
        self.tickets = count_tickets(&self.arbiter, &self.tickets, just_ticked)?;
        audit(&self.arbiter)
    }
}
