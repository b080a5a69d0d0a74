//! What the arbiter does, seen through its public API. Each module is one topic.

mod bad_input;
mod calls;
mod corners;
mod fight;
mod granting;
mod leases;
mod published;
mod shipped_faults;

#[path = "../../examples/published/slots.rs"]
mod slots;
#[path = "../../examples/published/tickets.rs"]
mod tickets;
