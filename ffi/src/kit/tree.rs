//! Behaviour-tree nodes.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use combat_tokens::kit::{NodeStatus, TreeNodes};

use crate::arbiter::{ct_arbiter, shared};
use crate::ask::ct_ask;
use crate::code::ct_code;
use crate::handles::ct_agent;
use crate::opaque::{Opaque, give_kit, kit, kit_mut};
use crate::pointer::{give, input, inputs, run};
use crate::snapshot::give_snapshot;

/// One agent's token nodes, for its blackboard. They look after one claim: keep another set for each lane.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ct_tree {
    /// Not for reading or writing.
    pub opaque: [MaybeUninit<u64>; 8],
}

impl Opaque for ct_tree {
    type Kit = TreeNodes;
}

/// What a node answers. Map it to the tree library's own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_node {
    /// The node cannot do its job.
    CT_NODE_FAILURE,
    /// The node is done.
    CT_NODE_SUCCESS,
    /// Tick the node again.
    CT_NODE_RUNNING,
}

impl From<NodeStatus> for ct_node {
    fn from(status: NodeStatus) -> Self {
        match status {
            NodeStatus::Failure => Self::CT_NODE_FAILURE,
            NodeStatus::Success => Self::CT_NODE_SUCCESS,
            NodeStatus::Running => Self::CT_NODE_RUNNING,
        }
    }
}

/// Makes nodes for an agent. They ask for that agent, whichever a `ct_ask` names. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_init(tree: *mut ct_tree, agent: ct_agent) -> ct_code {
    give_kit(tree, || Ok(TreeNodes::new(agent.into())))
}

/// The request action: succeeds if the ticket is held. On failure the agent stays in line. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_request(
    arbiter: *const ct_arbiter,
    tree: *mut ct_tree,
    ask: *const ct_ask,
    result: *mut ct_node,
) -> ct_code {
    give(result, || Ok(kit_mut(tree)?.request(shared(arbiter)?, input(ask)?.whole()?).into()))
}

/// The wait-for decorator: runs until the ticket is held, and fails if waiting cannot help. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_wait_for(
    arbiter: *const ct_arbiter,
    tree: *mut ct_tree,
    ask: *const ct_ask,
    result: *mut ct_node,
) -> ct_code {
    give(result, || Ok(kit_mut(tree)?.wait_for(shared(arbiter)?, input(ask)?.whole()?).into()))
}

/// The condition: whether the ticket is held. It takes an offer. Guard the attack with it. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_holds(
    arbiter: *const ct_arbiter,
    tree: *mut ct_tree,
    result: *mut ct_node,
) -> ct_code {
    give(result, || Ok(kit_mut(tree)?.holds(shared(arbiter)?).into()))
}

/// The return action, and the abort hook: gives the ticket back, or leaves the line. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_release(arbiter: *const ct_arbiter, tree: *mut ct_tree) -> ct_code {
    run(|| {
        kit_mut(tree)?.release(shared(arbiter)?);
        Ok(ct_code::CT_OK)
    })
}

/// With no abort hook, call this after each tick of the tree. If none of the nodes ran, the claim goes.
/// Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_after_tick(arbiter: *const ct_arbiter, tree: *mut ct_tree) -> ct_code {
    run(|| {
        kit_mut(tree)?.after_tick(shared(arbiter)?);
        Ok(ct_code::CT_OK)
    })
}

/// Writes the nodes to `bytes`, as `ct_save` does. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_save(
    tree: *const ct_tree,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let tree = kit(tree)?;
        give_snapshot(bytes, capacity, size, |bytes| tree.save(bytes))
    })
}

/// Makes the nodes that `ct_tree_save` wrote. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tree_restore(tree: *mut ct_tree, bytes: *const c_void, size: usize) -> ct_code {
    give_kit(tree, || Ok(TreeNodes::restore(inputs(bytes.cast(), size)?)?))
}
