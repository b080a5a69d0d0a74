//! Looks up the attacks that a file's cast names, and checks that the arena can play them.

use std::collections::BTreeMap;
use std::iter;

use combat_tokens::Lane;
use combat_tokens::encounter::{self, Owner};
use toml::Spanned;

use super::cast::{Game, Move};
use super::{Fault, Rules, limits};
use crate::creature::{Attack, Creature};
use crate::director::{Tokens, Trouble};
use crate::room::ROOM_SIZE;

/// Loading one design gives the same handles each time, so this serves every room.
#[derive(Clone, Copy)]
pub struct Part {
    pub creature: &'static Creature,
    pub attack: encounter::Attack,
    pub counter: Option<encounter::Attack>,
    /// Those two, and all that their fallbacks and combos lead to. The usual attack is first.
    pub repertoire: &'static [encounter::Attack],
    pub weight: u16,
}

/// For each of the file's attacks: that attack and its fallbacks.
pub type Moves = Vec<&'static [Attack]>;

fn find(rules: &Rules, name: &Spanned<String>) -> Result<encounter::Attack, Fault> {
    rules.attack(name.get_ref()).map_err(|error| Fault(Some(name.span()), error.to_string()))
}

/// A counter or the next blow of a combo, which is asked for in the same way as `first`.
fn find_beside(
    rules: &Rules,
    first: encounter::Attack,
    name: Option<&Spanned<String>>,
) -> Result<Option<encounter::Attack>, Fault> {
    let Some(name) = name else { return Ok(None) };
    let (attack, pool) = (find(rules, name)?, rules.asks(first));
    let why = || format!("`{}` must ask `{pool}`, as `{}` does", rules.name(attack), rules.name(first));
    if rules.asks(attack) == pool { Ok(Some(attack)) } else { Err(Fault(Some(name.span()), why())) }
}

/// One part for each enemy in the cast.
pub fn read(game: &Game, rules: &mut Rules, arbiter: &mut Tokens, target: Owner) -> Result<(Vec<Part>, Moves), Fault> {
    let given = game.moves.iter().map(|(name, its)| Ok((find(rules, name)?, its)));
    let (given, usual) = (given.collect::<Result<BTreeMap<_, _>, Fault>>()?, Move::default());
    // By attack: its own move, and whether the arena can play it.
    let mut own = Vec::new();
    for attack in rules.attacks() {
        let (room, its) = (room_for(rules, arbiter, attack, target)?, given.get(&attack).copied().unwrap_or(&usual));
        let (name, cost) = (String::from(rules.name(attack)).leak(), rules.cost(attack).min(room.unwrap_or(0)));
        own.push((its.attack(name, cost, find_beside(rules, attack, its.then.as_ref())?), room.is_some()));
    }
    let own = |attack: encounter::Attack| own[usize::from(attack.0)];
    let mut parts = Vec::new();
    for part in game.cast.get_ref() {
        let attack = find(rules, &part.attack)?;
        let counter = find_beside(rules, attack, part.counter.as_ref())?;
        let (mut repertoire, mut unseen) = (Vec::new(), Vec::from_iter(counter.into_iter().chain([attack])));
        while let Some(next) = unseen.pop() {
            if !repertoire.contains(&next) {
                repertoire.push(next);
                unseen.extend(rules.choices(next).iter().copied().chain(own(next).0.then));
            }
        }
        if !repertoire.iter().all(|&attack| own(attack).1) {
            let why = "the arena plays attacks in the attack lane, and not from a pool with `per = \"squad\"`";
            return Err(Fault(Some(part.attack.span()), why.into()));
        }
        let (creature, repertoire) = (Box::leak(Box::new(part.creature())), repertoire.leak());
        parts.extend(iter::repeat_n(
            Part { creature, attack, counter, repertoire, weight: part.weight() },
            part.count(),
        ));
    }
    if !(1..=ROOM_SIZE).contains(&parts.len()) {
        let why = format!("a cast has 1 to {ROOM_SIZE} enemies, and this has {}", parts.len());
        return Err(Fault(Some(game.cast.span()), why));
    }
    let with_fallbacks = |attack| &*Vec::from_iter(rules.choices(attack).iter().map(|&it| own(it).0)).leak();
    Ok((parts, rules.attacks().map(with_fallbacks).collect()))
}

/// The capacity to which an attack's cost is clamped, if the arena can play the attack.
fn room_for(
    rules: &mut Rules,
    arbiter: &mut Tokens,
    attack: encounter::Attack,
    target: Owner,
) -> Result<Option<u16>, Trouble> {
    let drawn_on = |arbiter: &Tokens, pool| {
        Vec::from_iter(limits::reach(arbiter, pool).filter_map(|pool| arbiter.rules(pool).ok()))
    };
    let mut path = drawn_on(arbiter, Some(rules.ask(attack, target).pool()));
    if rules.is_for_squads(attack) {
        let kind = rules.asks(attack).to_string();
        let owner = rules.add_squad(arbiter, &kind)?;
        let (cap, squad) = (rules.enemy(owner, target)?.cap, rules.squad_mut(owner)?);
        path = [vec![squad.rules().pool], drawn_on(arbiter, squad.cap()), drawn_on(arbiter, cap)].concat();
        rules.remove(arbiter, owner)?;
    }
    let is_playable = path.last().is_some_and(|top| top.lane == Lane::ATTACK);
    let smallest = path.iter().map(|rules| rules.capacity).min().filter(|_| is_playable);
    Ok(smallest.map(|capacity| capacity / u16::from(path[0].together)))
}
