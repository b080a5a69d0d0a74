//! Runs a few calls against each other under each schedule, and compares what can happen with what should.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Event, Grant, Lane, Outcome, Pool, PoolRules, Slots, Status, Ticket};
use loom::thread::{Builder, JoinHandle};

pub type Small = Arbiter<3, 4, 2>;
/// One thread's calls, and what they answered.
pub type Job<Handles> = fn(&Small, &Handles) -> String;

/// How often a schedule may interrupt a thread that could go on, unless `LOOM_MAX_PREEMPTIONS` says otherwise.
const PREEMPTIONS: usize = 2;

pub const A: Agent = Agent::new(0, 0);
pub const B: Agent = Agent::new(1, 0);
pub const C: Agent = Agent::new(2, 0);
pub const FRAME: Duration = Duration::from_millis(16);
pub const SECOND: Duration = Duration::from_secs(1);

type SetUp<Handles> = dyn Fn(&mut Small) -> Handles + Send + Sync;

pub struct Given<Handles> {
    set_up: Arc<SetUp<Handles>>,
    afterwards: Option<Job<Handles>>,
}

/// An arbiter with agents `A`, `B` and `C`, as `set_up` leaves it. That returns what the jobs need.
pub fn given<H>(set_up: impl Fn(&mut Small) -> H + Send + Sync + 'static) -> Given<H> {
    Given { set_up: Arc::new(set_up), afterwards: None }
}

impl<H: Send + Sync + 'static> Given<H> {
    /// Runs `job` once the race is over, before the tick. Its answer comes last.
    pub fn afterwards(self, job: Job<H>) -> Self {
        Self { afterwards: Some(job), ..self }
    }

    /// Asserts that the endings of a race are exactly `expected`, so a schedule that is never tried fails too.
    ///
    /// An ending is each job's answer, then `=>`, then the [`scene`] one tick later. Every schedule must also pass the
    /// audit, stay within capacity, and leak nothing.
    pub fn race(self, jobs: &[Job<H>], expected: &[&str]) {
        let reached = Arc::new(Mutex::new(BTreeSet::new()));
        // loom can skip a schedule in load-then-swap code, so each job takes a turn at being spawned first.
        for first in 0..jobs.len() {
            let (set_up, jobs, reached) = (self.set_up.clone(), jobs.to_vec(), reached.clone());
            let afterwards = self.afterwards;
            let mut model = loom::model::Builder::new();
            model.max_branches = 20_000;
            model.preemption_bound.get_or_insert(PREEMPTIONS);
            model.check(move || {
                let (set_up, jobs) = (set_up.clone(), jobs.clone());
                let ending = spawn(move || run(&*set_up, &jobs, first, afterwards)).join().unwrap();
                reached.lock().unwrap().insert(ending);
            });
        }
        let reached = reached.lock().unwrap();
        assert_eq!(reached.iter().map(String::as_str).collect::<BTreeSet<_>>(), expected.iter().copied().collect());
    }
}

/// loom's own stacks are too small for a tick.
fn spawn(job: impl FnOnce() -> String + Send + 'static) -> JoinHandle<String> {
    Builder::new().stack_size(1 << 15).spawn(job).unwrap()
}

fn run<H: Send + Sync + 'static>(
    set_up: &SetUp<H>,
    jobs: &[Job<H>],
    first: usize,
    afterwards: Option<Job<H>>,
) -> String {
    let mut arbiter = Small::boxed();
    [A, B, C].into_iter().for_each(|agent| arbiter.add_agent(agent).unwrap());
    let handles = set_up(&mut arbiter);
    let shared = Arc::new((arbiter, handles));
    let start = |&job: &Job<H>| {
        let shared = shared.clone();
        spawn(move || job(&shared.0, &shared.1))
    };
    let threads: Vec<_> = jobs[first..].iter().chain(&jobs[..first]).map(start).collect();
    let mut answers: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    answers.rotate_right(first);

    let (mut arbiter, handles) = Arc::into_inner(shared).unwrap();
    answers.extend(afterwards.map(|job| job(&arbiter, &handles)));
    assert_eq!(arbiter.audit(), Ok(()), "after {answers:?}");
    assert_every_ticket_is_listed(&arbiter, &answers);
    arbiter.tick(FRAME);
    assert_eq!(arbiter.audit(), Ok(()), "a tick after {answers:?}");
    assert_usage_is_the_sum_of_tickets_and_offers(&arbiter);
    let ending = format!("{} => {}", answers.join(" | "), scene(&arbiter));
    [A, B, C].into_iter().for_each(|agent| _ = arbiter.release_all(agent));
    arbiter.tick(60 * SECOND);
    for pool in arbiter.pools() {
        let stats = arbiter.pool_stats(pool).unwrap();
        assert_eq!((stats.in_use, stats.refilling), (0, 0), "{pool:?} leaks after {ending}");
        assert!(arbiter.availability(pool).unwrap().open, "{pool:?} stays closed after {ending}");
    }
    ending
}

fn claims(arbiter: &Small) -> impl Iterator<Item = (Agent, Lane, Status)> {
    [A, B, C].into_iter().flat_map(|agent| [0, 1].map(|lane| (agent, Lane(lane), arbiter.status(agent, Lane(lane)))))
}

fn offers(arbiter: &Small) -> impl Iterator<Item = Ticket> {
    let of_pool = |pool| arbiter.holders(pool).filter(move |holder| holder.offered && holder.ticket.pool == pool);
    arbiter.pools().flat_map(of_pool).map(|holder| holder.ticket)
}

/// A pool that grants at the tick lists its holders as of the last one.
fn assert_every_ticket_is_listed(arbiter: &Small, answers: &[String]) {
    let is_on_the_spot = |ticket: &Ticket| arbiter.rules(ticket.pool).unwrap().grant != Grant::AtTick;
    for ticket in claims(arbiter).filter_map(|(.., status)| status.ticket()).filter(is_on_the_spot) {
        let listed = arbiter.holders(ticket.pool).filter(|holder| holder.ticket == ticket).count();
        assert_eq!(listed, 1, "{ticket:?} after {answers:?}");
    }
}

fn assert_usage_is_the_sum_of_tickets_and_offers(arbiter: &Small) {
    let tickets: Vec<_> = claims(arbiter).filter_map(|(.., status)| status.ticket()).chain(offers(arbiter)).collect();
    for pool in arbiter.pools() {
        let draws_on_it = |ticket: &&Ticket| {
            let upwards = |from| std::iter::successors(from, |&below| arbiter.parent(below).unwrap());
            let path = upwards(Some(ticket.pool)).chain(upwards(arbiter.second_parent(ticket.pool).unwrap()));
            path.skip(ticket.bypassed.into()).any(|above| above == pool)
        };
        let stats = arbiter.pool_stats(pool).unwrap();
        assert_eq!(stats.in_use, tickets.iter().filter(draws_on_it).map(|ticket| ticket.cost).sum(), "{pool:?}");
        assert!(stats.peak <= stats.capacity + arbiter.rules(pool).unwrap().headroom, "{pool:?} overflowed");
    }
}

/// Who holds, who has an offer, who waits, which ends were reported, and whether a pool is in a gap.
fn scene(arbiter: &Small) -> String {
    let name = |agent: Agent| ["A", "B", "C"][agent.index() as usize];
    let offers: Vec<_> = offers(arbiter).collect();
    let fact = |(agent, lane, status)| match offers.iter().find(|it| (it.agent, it.pool.lane()) == (agent, lane)) {
        Some(&offer) => format!("{} {}", name(agent), share("offered", offer)),
        None => format!("{} {}", name(agent), answer(status)),
    };
    let mut facts: Vec<_> = claims(arbiter).filter(|(.., it)| !matches!(it, Status::Refused(_))).map(fact).collect();
    for event in arbiter.events() {
        if let Event::Ended { agent, reason, .. } = event {
            facts.push(format!("{} {reason}", name(agent)));
        }
    }
    if arbiter.pools().any(|pool| !arbiter.availability(pool).unwrap().open) {
        facts.push("gap".into());
    }
    if facts.is_empty() { "idle".into() } else { facts.join(", ") }
}

/// Names a ticket's pool by its row, and its cost and slot, only where they are not the first.
fn share(verb: &str, Ticket { pool, cost, slot, .. }: Ticket) -> String {
    let details = [("in", pool.index(), 0), ("cost", cost, 1), ("slot", slot.unwrap_or(0).into(), 0)];
    let unusual = details.into_iter().filter(|(_, value, usual)| value != usual);
    unusual.fold(verb.into(), |text, (name, value, _)| format!("{text} {name} {value}"))
}

/// A status in few words.
pub fn answer(status: Status) -> String {
    match status {
        Status::Held(ticket) => share("holds", ticket),
        Status::Waiting { lost: None } => "waits".into(),
        Status::Waiting { lost: Some(end) } => format!("waits, {end}"),
        Status::Refused(refusal) => format!("{refusal:?}"),
    }
}

pub fn said(outcome: impl Into<Outcome>) -> String {
    match outcome.into() {
        Outcome::Done => "done".into(),
        Outcome::Refused(refusal) => format!("{refusal:?}"),
    }
}

/// Grants on the spot or not at all, with no reissue delay.
pub fn spot(capacity: u16) -> PoolRules {
    PoolRules::budget(capacity).grant(Grant::SpotOrRefuse).reissue(Duration::ZERO)
}

/// `rules` as they are, and with slots to spare.
pub fn with_and_without_slots(rules: PoolRules) -> [PoolRules; 2] {
    let mut slotted = rules;
    slotted.slots = Slots::first(3);
    [rules, slotted]
}

/// Gives `agent` a ticket that a tick has taken in.
pub fn hold(arbiter: &mut Small, agent: Agent, ask: Ask) -> Ticket {
    let _ = arbiter.request(agent, ask);
    arbiter.tick(FRAME);
    let ticket = arbiter.request(agent, ask).ticket().unwrap();
    arbiter.tick(Duration::ZERO);
    ticket
}

/// A pool from which `A` holds one unit.
pub fn held_by_a(arbiter: &mut Small, rules: PoolRules) -> Pool {
    let pool = arbiter.add_pool(rules).unwrap();
    hold(arbiter, A, Ask::new(pool));
    pool
}

pub fn ask(arbiter: &Small, agent: Agent, pool: Pool) -> String {
    answer(arbiter.request(agent, Ask::new(pool)))
}
