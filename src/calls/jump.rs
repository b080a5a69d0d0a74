//! Whether an urgent ask may pass the line and the gaps. Calls on the spot, the tick and queries all ask here.

use crate::api::terms::ReadTerms;
use crate::fight::Fight;
use crate::fit::{self, Block, Want};
use crate::pools::supply::Supply;
use crate::rows::claim::Claim;
use crate::rules::cooldown;
use crate::store::storage::Storage;
use crate::why::Why;

/// `share` with its slot, if it fits `supply` and urgent asks have not had their run of some pool while others wait.
#[inline(never)]
pub(crate) fn place(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    share: Claim,
    supply: &dyn Fn(usize) -> Supply,
    others_in_line: bool,
) -> Result<Claim, Block> {
    let share = fit::place(&f.pools, want, share, supply)?;
    if let Some(id) = f.pools.drawn_on(share).find(|&id| f.pools.guards_an_offer(id)) {
        return Err(Block::new(Why::Line, id, share));
    }
    let others_hungry = || f.pools.drawn_on(share).any(|id| f.lines.hungry(id).any(|row| row != want.row));
    let spent = used_by(f, want, share).find(|&id| f.pools.pacing(id).jumps.get() >= f.pools[id].bound);
    spent.filter(|_| others_in_line || others_hungry()).map_or(Ok(share), |id| Err(Block::new(Why::Line, id, share)))
}

/// The pools and shared cooldowns in which a share counts towards a run of jumps.
fn used_by(f: &Fight<impl Storage>, want: Want<impl ReadTerms>, share: Claim) -> impl Iterator<Item = usize> {
    f.pools.drawn_on(share).chain(cooldown::shared(&f.pools, want.terms.choice(share.choice()).cooldowns))
}

#[inline(never)]
pub(crate) fn count<const SHARED: bool>(f: &Fight<impl Storage>, want: Want<impl ReadTerms>, share: Claim) {
    used_by(f, want, share).for_each(|id| f.pools.count_jump::<SHARED>(id));
}

/// For a share that did not jump: ends the run wherever it `is_first`, and so has passed nobody.
#[inline(never)]
pub(crate) fn end_runs(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    share: Claim,
    is_first: &dyn Fn(usize) -> bool,
) {
    let runs = used_by(f, want, share).filter(|&id| f.pools.pacing(id).jumps.get() != 0 && is_first(id));
    runs.for_each(|id| f.pools.pacing(id).jumps.set(0));
}
