//! Pins the memory formula that `docs/performance.md` gives.

#![cfg(all(target_pointer_width = "64", not(loom)))]

use combat_tokens::{Arbiter, ArbiterIn, Sizes};

fn formula(Sizes { agents, pools, lanes }: Sizes) -> usize {
    agents * (84 + 253 * lanes) + pools * 694 + 16_800
}

fn assert_follows_the_formula<const AGENTS: usize, const POOLS: usize, const LANES: usize>() {
    let (sizes, bytes) =
        (Sizes { agents: AGENTS, pools: POOLS, lanes: LANES }, size_of::<Arbiter<AGENTS, POOLS, LANES>>());
    assert!(bytes.abs_diff(formula(sizes)) <= 256, "{sizes:?}: {bytes}");
    // A layout that is worked out at run time gives its sets of bits only the room that they need.
    let placed = ArbiterIn::layout(sizes).unwrap().size();
    assert!((bytes - bytes / 50 - 512..=bytes).contains(&placed), "{sizes:?}: {placed} placed, {bytes} inline");
}

#[test]
fn memory_follows_the_formula() {
    assert_follows_the_formula::<1, 1, 1>();
    assert_follows_the_formula::<64, 8, 3>();
    assert_follows_the_formula::<10_000, 2_000, 1>();
    assert_follows_the_formula::<100_000, 65_535, 8>();
}

#[test]
fn an_agent_takes_no_more_than_in_the_first_release_but_for_keys_ownership_and_urgency() {
    fn per_agent<const LANES: usize>() -> usize {
        (size_of::<Arbiter<16_384, 1, LANES>>() - size_of::<Arbiter<8_192, 1, LANES>>()).div_ceil(8_192)
    }
    for (lanes, bytes) in [(1, per_agent::<1>()), (3, per_agent::<3>()), (8, per_agent::<8>())] {
        // Keys have two sets of agents and urgent asks one, at a byte for each agent.
        let (key, first_owned, sets) = (size_of::<u64>(), size_of::<u16>(), 3);
        assert!(bytes <= 68 + 256 * lanes + key + first_owned + sets, "{bytes} bytes in {lanes} lanes");
    }
}
