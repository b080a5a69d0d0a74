//! The calls that take `&mut self` between ticks: adding and removing agents and pools, and directing the fight.

mod agents;
mod direct;
mod pools;
