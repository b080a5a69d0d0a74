//! Pins the memory formula that `docs/performance.md` gives.

#![cfg(all(target_pointer_width = "64", not(loom)))]

use combat_tokens::{Arbiter, ArbiterIn, Sizes};

fn formula(Sizes { agents, pools, lanes }: Sizes) -> usize {
    agents * (68 + 256 * lanes) + pools * 470 + 6_400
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
fn ten_thousand_agents_take_under_four_mebibytes() {
    let bytes = size_of::<Arbiter<10_000, 2_000, 1>>();
    assert!(
        bytes < 4 << 20 && bytes.abs_diff(formula(Sizes { agents: 10_000, pools: 2_000, lanes: 1 })) <= 256,
        "{bytes}"
    );
}
