//! Pins the memory formula that `docs/performance.md` gives.

#![cfg(all(target_pointer_width = "64", not(loom)))]

use combat_tokens::{Arbiter, ArbiterIn, Sizes};

fn formula(Sizes { agents, pools, lanes }: Sizes) -> usize {
    (agents as f64 * (68.125 + 251.25 * lanes as f64) + pools as f64 * 601.25) as usize + 12_200
}

#[test]
fn memory_follows_the_formula() {
    for (agents, pools, lanes) in [(1, 1, 1), (64, 8, 3), (10_000, 2_000, 1), (100_000, 65_535, 8)] {
        let sizes = Sizes { agents, pools, lanes };
        let bytes = ArbiterIn::layout(sizes).unwrap().size();
        assert!(bytes.abs_diff(formula(sizes)) <= 256, "{sizes:?}: {bytes}");
    }
}

#[test]
fn an_agent_takes_no_more_than_in_the_first_release() {
    for lanes in 1..=8 {
        let bytes = |agents| ArbiterIn::layout(Sizes { agents, pools: 1, lanes }).unwrap().size();
        assert!(bytes(20_000) - bytes(10_000) <= 10_000 * (68 + 256 * lanes), "{lanes} lanes");
    }
}

#[test]
fn ten_thousand_agents_take_under_four_and_a_quarter_mebibytes() {
    let bytes = size_of::<Arbiter<10_000, 2_000, 1>>();
    assert!(
        bytes < 17 << 18 && bytes.abs_diff(formula(Sizes { agents: 10_000, pools: 2_000, lanes: 1 })) <= 256,
        "{bytes}"
    );
}
