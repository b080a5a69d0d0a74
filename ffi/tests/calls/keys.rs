//! Agents that the arbiter hands out, and pools that they own.

use std::ffi::{c_int, c_void};

use super::*;

unsafe extern "C" fn is_not(dead: *mut c_void, key: u64) -> c_int {
    c_int::from(key != unsafe { *dead.cast::<u64>() })
}

#[test]
fn a_spawned_agent_keeps_its_key_and_takes_its_pool_with_it() {
    let fight = Fight::new();
    let (arbiter, pool, mut key, mut spare) = (fight.0, fight.pool(ct_default_rules(1)), u64::MAX, agent(0));
    unsafe {
        assert_eq!(ct_spawn_agent(arbiter, 1, &mut spare), CT_ERROR_AGENT_TABLE_FULL);
        assert_eq!([5, 6].map(|index| ct_remove_agent(arbiter, agent(index))), [CT_OK; 2]);
        let [boss, grunt] = [10, 20].map(|key| get(|out| ct_spawn_agent(arbiter, key, out)));
        assert_eq!(ct_add_agent(arbiter, agent(boss.index)), CT_ERROR_INDEX_TAKEN);
        assert_eq!(ct_set_key(arbiter, boss, key), CT_OK);
        assert_eq!([boss, grunt].map(|agent| get(|out| ct_get_key(arbiter, agent, out))), [key, 20]);
        assert_eq!(ct_get_key(arbiter, agent(0), &mut key), CT_ERROR_UNKNOWN_AGENT);

        let nobody = get(|out| ct_get_owner(arbiter, pool, out));
        assert_eq!(nobody.index, CT_NOBODY);
        for owner in [grunt, nobody, boss] {
            assert_eq!(ct_set_owner(arbiter, pool, owner), CT_OK);
            assert_eq!(get(|out| ct_get_owner(arbiter, pool, out)), owner);
        }
        assert_eq!(ct_sweep_keys(arbiter, Some(is_not), (&raw mut key).cast()), CT_OK);
        assert_eq!([boss, grunt, agent(0)].map(|agent| ct_has_agent(arbiter, agent)), [false, true, true]);
        fight.tick(0.1);
        assert_eq!(ct_get_owner(arbiter, pool, &mut spare), CT_ERROR_UNKNOWN_POOL);
    }
}
