//! Nesting, stealing, look-ahead, cooldowns, fallbacks and slots in one long fight, judged by what the agents see.

use crate::fight::*;

const ENEMIES: u32 = 12;
const FRAME: Duration = ms(50);
const SLAM_COOLDOWN: Duration = ms(1_500);
const LEVEL_CAPACITY: u16 = 5;

#[derive(Default)]
struct Enemy {
    /// Its ticket, and the frames left in its attack.
    attack: Option<(Ticket, u32)>,
    locked: bool,
    completed: u32,
}

struct Scene {
    fight: Fight,
    level: Pool,
    targets: [Pool; 2],
    slam: Cooldown,
    slams: Vec<Duration>,
    choices: [u32; 3],
    random: fastrand::Rng,
}

impl Scene {
    fn new(way: Grant) -> Self {
        let rules = budget(LEVEL_CAPACITY).grant(way).pressure(30, 10, ms(100));
        let (mut fight, level) = fight(if way == Grant::SpotOrRefuse { rules } else { rules.steal(500, 2 * FRAME) });
        fight.crowd(ENEMIES);
        let targets = [slots(3).capacity(4).refill(FRAME), slots(3).capacity(4).gap_after_release(NO_TIME..=FRAME)];
        let targets = targets.map(|rules| fight.child(level, rules));
        let slam = fight.add_cooldown(Scope::Shared, SLAM_COOLDOWN).unwrap();
        Self { fight, level, targets, slam, slams: Vec::new(), choices: [0; 3], random: fastrand::Rng::with_seed(3) }
    }

    fn think(&mut self, agent: Agent, enemy: &mut Enemy) {
        let target = self.targets[agent.index() as usize % 2];
        let slam = ask(target).cost(3).cooldown(self.slam).slots(Slots::only(0));
        let attacks = slam.fallback().cost(2).slots(Slots::first(2)).fallback().priority(self.random.i32(0..2_000));
        let Some((ticket, left)) = enemy.attack else {
            if let Status::Held(ticket) = self.fight.request(agent, attacks) {
                assert!(ticket.cost == 3 - u16::from(ticket.choice) && ticket.slot <= Some(ticket.choice));
                self.choices[usize::from(ticket.choice)] += 1;
                self.slams.extend((ticket.choice == 0).then(|| self.fight.now()));
                enemy.attack = Some((ticket, self.random.u32(3..10)));
            }
            return;
        };
        if !self.fight.holds(agent, ticket) {
            assert!(!enemy.locked && self.fight.ended().contains(&(agent, End::Stolen)));
            enemy.attack = None;
        } else if left == 0 {
            self.fight.release(agent, ticket);
            *enemy = Enemy { completed: enemy.completed + 1, ..Enemy::default() };
        } else {
            enemy.locked = left <= 3 && self.fight.lock(agent, ticket).is_ok();
            enemy.attack = Some((ticket, left - 1));
        }
    }

    fn assert_limits_hold(&self, enemies: &[Enemy]) {
        let tickets: Vec<_> = enemies.iter().filter_map(|enemy| Some(enemy.attack?.0)).collect();
        assert!(tickets.iter().map(|ticket| ticket.cost).sum::<u16>() <= LEVEL_CAPACITY);
        for target in self.targets {
            let on_target = || tickets.iter().filter(|ticket| ticket.pool == target);
            assert!(on_target().map(|ticket| ticket.cost).sum::<u16>() <= 4);
            assert!((0..3).all(|slot| on_target().filter(|ticket| ticket.slot == Some(slot)).count() <= 1));
        }
    }
}

#[test]
fn every_limit_holds_every_choice_is_used_and_everyone_gets_to_attack() {
    for way in WAYS {
        let mut scene = Scene::new(way);
        let mut enemies: Vec<_> = (0..ENEMIES).map(|_| Enemy::default()).collect();
        let mut order = scene.fight.crowd(ENEMIES);
        for _ in 0..600 {
            scene.random.shuffle(&mut order);
            for &agent in &order {
                scene.think(agent, &mut enemies[agent.index() as usize]);
            }
            scene.assert_limits_hold(&enemies);
            scene.fight.step(FRAME);
        }
        assert!(scene.slams.windows(2).all(|pair| pair[1] - pair[0] >= SLAM_COOLDOWN), "{way:?}: {:?}", scene.slams);
        assert!(scene.choices.iter().all(|&count| count >= 2), "{way:?}: {:?}", scene.choices);
        assert!(enemies.iter().all(|enemy| enemy.completed >= 3), "{way:?}");
        let stats = scene.fight.stats(scene.level);
        assert_eq!((stats.peak, stats.expiries, stats.steals > 0), (LEVEL_CAPACITY, 0, way != Grant::SpotOrRefuse));
    }
}
