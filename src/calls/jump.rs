//! Whether an urgent ask may pass the line and the gaps. Calls on the spot, the tick and queries all ask here.

use crate::api::terms::ReadTerms;
use crate::fight::Fight;
use crate::fit::{self, Block, Want};
use crate::pools::supply::Supply;
use crate::rows::claim::Claim;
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
    let spent = f.pools.drawn_on(share).find(|&id| f.pools.pacing(id).jumps.get() >= f.pools[id].bound);
    spent.filter(|_| others_in_line || others_hungry()).map_or(Ok(share), |id| Err(Block::new(Why::Line, id, share)))
}
