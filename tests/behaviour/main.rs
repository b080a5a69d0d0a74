//! What the arbiter does, seen through its public API. Each module is one topic.

mod all_rules;
mod bad_input;
mod calls;
mod cooldowns;
mod corners;
mod directing;
mod fallbacks;
mod fight;
mod follow_ups;
mod frame_times;
mod granting;
mod inheritance;
mod inspection;
mod keys;
mod leases;
mod line_order;
mod look_ahead;
mod named_slots;
mod nesting;
mod offers;
mod plain_asks;
mod polling;
mod published;
mod rules_file;
mod shared_cooldowns;
mod shipped_faults;
mod shove;
mod spacing;
mod spreads;
mod statistics;
mod stealing;
mod ties;

#[path = "../../examples/published/slots.rs"]
mod slots;
#[path = "../../examples/published/tickets.rs"]
mod tickets;
