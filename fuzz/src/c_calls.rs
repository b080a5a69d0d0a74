//! Calls the C interface's functions in any order.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use arbitrary::Unstructured;
use combat_tokens::Arbiter;
use combat_tokens_ffi::ct_code::{CT_ERROR_NULL_POINTER, CT_MORE, CT_OK};
use combat_tokens_ffi::*;

use crate::c_kits::Kits;
use crate::c_values::{Fenced, Values};

/// An arbiter in its block.
struct Placed {
    block: Fenced,
    arbiter: *mut ct_arbiter,
}

impl Placed {
    /// `None` if the sizes are refused, or would take too much memory.
    fn new(sizes: ct_sizes) -> Option<Self> {
        let (mut layout, mut arbiter) = (ct_layout { size: 0, align: 0 }, null_mut());
        // SAFETY: the block has the layout that was asked for, and lives as long as the arbiter.
        unsafe {
            (ct_get_layout(sizes, &mut layout) == CT_OK && layout.size < 1 << 20).then_some(())?;
            let mut block = Fenced::new(layout.size, layout.align);
            assert_ne!(ct_init(block.pointer(), layout.size - 1, sizes, &mut arbiter), CT_OK);
            assert_eq!(ct_init(block.pointer(), layout.size, sizes, &mut arbiter), CT_OK);
            Some(Self { block, arbiter })
        }
    }

    /// Audits it, and returns its hash.
    fn check(&self) -> u64 {
        let mut hash = 0;
        self.block.check();
        // SAFETY: the arbiter is live, and nothing else is using it.
        assert_eq!(unsafe { [ct_audit(self.arbiter), ct_get_state_hash(self.arbiter, &mut hash)] }, [CT_OK; 2]);
        hash
    }

    fn save(&self) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: as in `check`, and each buffer has the length that is given.
        unsafe {
            ct_save(self.arbiter, null_mut(), 0, &mut size);
            let mut bytes = vec![0; size];
            assert_eq!(ct_save(self.arbiter, bytes.as_mut_ptr().cast(), size, &mut size), CT_OK);
            bytes
        }
    }
}

pub fn run(bytes: &[u8]) {
    let mut values = Values { dice: Unstructured::new(bytes), pools: Vec::new(), buffers: Vec::new() };
    let [Some(fight), Some(other)] = [(); 2].map(|()| Placed::new(values.sizes())) else { return };
    let (mut kits, mut hash) = (Kits::new(), fight.check());
    while !values.dice.is_empty() {
        // SAFETY: `Values` makes only pointers that are null, misaligned, or good for the count that goes with them.
        let code = unsafe { call(&mut values, &fight, &other, &mut kits) };
        values.buffers.drain(..).for_each(|buffer| buffer.check());
        let before = std::mem::replace(&mut hash, fight.check());
        assert!((code as u8) < CT_ERROR_NULL_POINTER as u8 || hash == before, "{code:?} changed the fight");
    }
    other.check();
    let (mut in_rust, bytes) = (Arbiter::<128, 128, 8>::boxed(), fight.save());
    match in_rust.restore(&bytes) {
        Err(combat_tokens::SnapshotError::TooLarge { .. }) => {}
        restored => assert_eq!((restored, in_rust.state_hash()), (Ok(()), hash)),
    }
}

extern "C" fn is_even(_: *mut c_void, agent: ct_agent) -> c_int {
    agent.index.is_multiple_of(2).into()
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every line is a call under the one contract")]
unsafe fn call(v: &mut Values<'_>, fight: &Placed, other: &Placed, kits: &mut Kits) -> ct_code {
    let (a, n) = (v.spoil(fight.arbiter), v.count());
    match v.die().below(80) {
        0..=2 => ct_add_agent(a, v.agent()),
        3..=7 => ct_tick(a, v.time()),
        8 if n == 4 => ct_request_plain(a, v.agent(), v.pool(), v.mostly(&[1, 2, 0]), v.mostly(&[0, 100]), v.out()),
        8..=12 => ct_request(a, v.input(1, Values::ask), v.out()),
        13 | 14 => ct_switch(a, v.input(1, Values::ask), v.out()),
        15 | 16 => {
            let (mut pool, rules) = (0, v.input(1, Values::rules));
            let out = v.spoil(&raw mut pool);
            let code = match n {
                0 | 1 => ct_add_pool(a, rules, out),
                2 => ct_add_crossing(a, v.pool(), v.pool(), rules, out),
                _ => ct_add_child(a, v.pool(), rules, out),
            };
            v.pools.extend((code == CT_OK).then_some(pool));
            code
        }
        17 if n == 3 => ct_spawn_agent(a, v.mostly(&[0, 1]), v.out()),
        17 if n == 4 => ct_set_key(a, v.agent(), v.mostly(&[0, 1])),
        17 => ct_remove_agent(a, v.agent()),
        18 => ct_sweep(a, (n > 0).then_some(is_even), null_mut()),
        19 if n > 2 => ct_move_pool(a, v.pool(), v.pool_or_none()),
        19 if n == 2 => ct_merge_pools(a, v.pool(), v.pool()),
        19 => ct_remove_pool(a, v.pool()),
        20 if n < 3 => ct_set_rules(a, v.pool(), v.input(1, Values::rules)),
        20 => {
            let mut rules = ct_default_rules(1);
            ct_get_rules(a, v.pool(), &mut rules);
            ct_set_rules(a, v.pool(), &v.edited(rules))
        }
        21 => [ct_add_cooldown, ct_add_cooldown_from_end][n % 2](a, v.mostly(&[0, 1, 2]), v.delay(), v.out()),
        22 if n > 2 => ct_set_cooldown_left(a, v.agent(), v.cooldown(), v.time()),
        22 if n == 2 => ct_remove_cooldown(a, v.cooldown()),
        22 => ct_set_cooldown(a, v.cooldown(), v.delay()),
        23 => ct_set_capacity(a, v.pool(), v.mostly(&[0, 1, 3])),
        24 => ct_set_blocked(a, v.pool(), v.slots()),
        25 => ct_set_bypass(a, v.pool(), v.mostly(&[0, 1, 2])),
        26 => ct_shut(a, v.pool(), v.time()),
        27 => [ct_reopen, ct_revoke_pool, ct_revoke_excess, ct_clear_line][n % 4](a, v.pool()),
        28 => ct_set_seed(a, v.mostly(&[1])),
        29..=32 => [ct_release, ct_lock, ct_unlock, ct_refresh][n % 4](a, v.claim()),
        33 => ct_release_with_gap(a, v.claim(), v.time()),
        34 => [ct_release_all, ct_revoke][n % 2](a, v.agent()),
        35 => ct_revoke_for(a, v.agent(), v.input(n, Values::lane), n, v.time()),
        36 => ct_shove(a, v.agent(), v.pool(), v.mostly(&[0, 1_000])),
        37 => ct_request_many(a, v.input(n, Values::ask), n, v.outputs(n), v.out()),
        38 => ct_release_many(a, v.input(n, Values::claim), n, v.outputs(n)),
        39 => {
            let (to, from) = v.die().of(&[(other.arbiter, a), (a, other.arbiter), (a, a)]);
            ct_copy(to, from)
        }
        40 => {
            let mut bytes = if n == 0 { other.save() } else { fight.save() };
            bytes.truncate(v.mostly(&[usize::MAX, usize::MAX, 24, 0]));
            let target = if n == 1 { other.arbiter } else { a };
            ct_restore(target, v.spoil(bytes.as_mut_ptr()).cast(), bytes.len(), v.out())
        }
        41 => {
            let asks = v.input(n, |v| ct_plain_ask { agent: v.agent(), pool: v.pool() });
            match v.die().is_high() {
                true => ct_request_each(a, v.prepared(), asks, v.priorities(n), n, v.outputs(n)),
                false => ct_request_many_plain(a, asks, n, v.mostly(&[1, 2, 0]), v.outputs(n), v.out()),
            }
        }
        42 if n > 2 => ct_set_owner(a, v.pool(), v.agent()),
        42 => ct_tie(a, v.agent(), if n == 0 { 0 } else { v.pool() }),
        43 => {
            let claim = v.claim();
            assert_eq!(ct_holds(a, claim), ct_get_status(a, claim, null_mut()) == CT_OK);
            CT_OK
        }
        44..=72 => kits.call(v, a, n),
        _ => {
            let before = fight.check();
            let code = query(v, a, n);
            assert_eq!(fight.check(), before, "a query changed the fight");
            code
        }
    }
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every line is a call under the one contract")]
unsafe fn query(v: &mut Values<'_>, a: *mut ct_arbiter, n: usize) -> ct_code {
    let skip = v.mostly(&[0, 1, usize::MAX]);
    match v.die().below(24) {
        0 => ct_get_sizes(a, v.out()),
        1 if n > 1 => ct_get_cooldown_left(a, v.agent(), v.cooldown(), v.out()),
        1 => ct_get_now(a, v.out()),
        2 => ct_get_rules(a, v.pool(), v.out()),
        3 => [ct_get_parent, ct_get_second_parent][n % 2](a, v.pool(), v.out()),
        4 => ct_get_availability(a, v.pool(), v.out()),
        5 => ct_get_pool_stats(a, v.pool(), v.out()),
        6 => ct_get_agent_stats(a, v.agent(), v.lane(), v.out()),
        7 => ct_explain(a, v.agent(), v.lane(), v.out()),
        8 => ct_would_grant(a, v.input(1, Values::ask), v.out()),
        9 => ct_get_status_many(a, v.input(n, Values::claim), n, v.outputs(n)),
        10 if n == 3 => ct_get_key(a, v.agent(), v.out()),
        10 if n == 4 => ct_get_owner(a, v.pool(), v.out()),
        10 => ct_list_agents(a, skip, v.outputs(n), n, v.out()),
        11 => ct_list_events(a, skip, v.outputs(n), n, v.out()),
        12 => ct_list_pools(a, skip, v.outputs(n), n, v.out()),
        13 => ct_list_history(a, skip, v.outputs(n), n, v.out()),
        14 => ct_list_holders(a, v.pool(), skip, v.outputs(n), n, v.out()),
        15 => ct_list_waiters(a, v.pool(), skip, v.outputs(n), n, v.out()),
        16 => ct_save(a, v.outputs::<u8>(n * 101).cast(), n * 101, v.out()),
        17 | 18 => {
            let (capacity, text) = (n * n * 37, v.outputs(n * n * 37));
            let code = match v.die().is_high() {
                true => ct_write_table(a, v.pool(), text, capacity, v.out()),
                false => ct_write_explanation(a, v.agent(), v.lane(), text, capacity, v.out()),
            };
            if capacity > 0 && matches!(code, CT_OK | CT_MORE) {
                assert!(std::slice::from_raw_parts(text, capacity).contains(&0), "the text has no end");
            }
            code
        }
        19 => {
            let (code, end) = (v.mostly(&[0, 16, 96, 255]), v.mostly(&[0, 12, 13]));
            assert!(
                [ct_code_name(code), ct_end_name(end)].into_iter().all(|name| CStr::from_ptr(name).to_str().is_ok())
            );
            CT_OK
        }
        20 if n > 2 => ct_is_short(a, v.pool(), v.out()),
        20 => ct_get_line_length(a, v.pool(), v.out()),
        21 => ct_get_spare_pools(a, v.out()),
        22 => ct_check_rules(v.input(1, Values::rules), v.mostly(&[3, 0, 8])),
        _ => {
            let claim = v.claim();
            let code = ct_get_status(a, claim, null_mut());
            assert!(code != CT_OK || ct_holds(a, claim));
            assert!(code == CT_OK || !ct_is_locked(a, claim));
            assert!(code != CT_OK || ct_has_agent(a, claim.agent));
            code
        }
    }
}
