//! From what the arbiter says is in an enemy's way to the setting that a designer would change.

use combat_tokens::{Gaps, Lane, Obstacle, Order, PoolRules, Refusal, Span, View};

use super::director::Scripted;
use crate::enemy::Enemy;
use crate::player::Player;

pub fn rule_in_the_way(
    script: &Scripted,
    arbiter: View,
    enemy: &Enemy,
    player: &Player,
    choice: Option<usize>,
) -> Option<String> {
    let (rules, seat, target) = (script.rules.as_ref()?, &script.seats[enemy.seat], script.targets[enemy.target]);
    let attack = script.wanted(enemy);
    let ask = choice.map_or(rules.ask(attack, target), |at| rules.ask_alone(rules.choices(attack)[at], target));
    let aimed = script.aim(ask, arbiter, enemy, player);
    let is_not_ready = |ask| arbiter.would_grant(enemy.agent, ask).is_err_and(|it| it.reason == Refusal::NotReady);
    let obstacle = if is_not_ready(ask.of(aimed.pool())) {
        return Some("`ready` is false".into());
    } else if is_not_ready(aimed) {
        return Some("it is off screen, and costs more than `off_screen_cost`".into());
    } else if seat.rings().next().is_some() && enemy.post.is_none() && enemy.attack().is_none() {
        arbiter.explain(enemy.agent, Lane::POSITION).err()?
    } else {
        arbiter.would_grant(enemy.agent, aimed).err()?
    };
    let keys = keys(obstacle.reason, obstacle.pool.and_then(|pool| arbiter.rules(pool).ok()).unwrap_or_default())?;
    // Holders and times change from frame to frame, and the same cause must give the same words.
    let cause = Obstacle { holder: None, remaining: None, ahead: 1, first_in_line: None, ..obstacle };
    Some(format!("{}; see {keys}", rules.describe(cause)))
}

fn keys(reason: Refusal, pool: PoolRules) -> Option<&'static str> {
    Some(match reason {
        Refusal::Full | Refusal::SlotsTaken | Refusal::Line if pool.order == Order::StrictPriority => {
            "`order` and `priority`"
        }
        Refusal::Full if pool.refill != Span::ZERO => "`capacity` and `refill`",
        Refusal::Full => "`capacity`",
        Refusal::SlotsTaken => "`slots`",
        Refusal::Gap if pool.pressure.is_none() => "`gaps`",
        Refusal::Gap if pool.gaps == Gaps::default() => "`pressure`",
        Refusal::Gap => "`gaps` and `pressure`",
        Refusal::Line => "`priority` and `look_ahead`",
        Refusal::Partners => "`together`",
        Refusal::Cooling => "the cooldown's `time`",
        Refusal::Reissue => "`reissue`",
        Refusal::Shut => "`grace`",
        Refusal::Lost(combat_tokens::End::GaveUp) => "`give_up_after`",
        _ => return None,
    })
}
