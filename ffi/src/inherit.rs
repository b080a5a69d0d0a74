//! Which of a `ct_rules`' settings are the pool's own, and which it leaves to its parent.

use core::time::Duration;

use combat_tokens::{Lane, PoolRules, Setting};

/// A set of `CT_SETTING_*`: what a child pool inherits unless it sets its own.
pub type ct_settings = u32;

/// `ct_rules.lane`.
pub const CT_SETTING_LANE: ct_settings = 0x001;
/// `ct_rules.grant`.
pub const CT_SETTING_GRANT: ct_settings = 0x002;
/// `ct_rules.order`.
pub const CT_SETTING_ORDER: ct_settings = 0x004;
/// Both of `ct_rules.look_ahead_*`.
pub const CT_SETTING_LOOK_AHEAD: ct_settings = 0x008;
/// `ct_rules.lease`.
pub const CT_SETTING_LEASE: ct_settings = 0x010;
/// `ct_rules.locked_lease`.
pub const CT_SETTING_LOCKED_LEASE: ct_settings = 0x020;
/// `ct_rules.pickup`.
pub const CT_SETTING_PICKUP: ct_settings = 0x040;
/// `ct_rules.reissue`.
pub const CT_SETTING_REISSUE: ct_settings = 0x080;
/// `ct_rules.supports`.
pub const CT_SETTING_SUPPORTS: ct_settings = 0x100;
/// All three of `ct_rules.shove_*`.
pub const CT_SETTING_SHOVE: ct_settings = 0x200;

/// Makes a setting the rules' own by calling its method, with any value.
type Set = fn(PoolRules) -> PoolRules;

const SETTINGS: [(ct_settings, Setting, Set); 10] = [
    (CT_SETTING_LANE, Setting::Lane, |rules| rules.lane(rules.lane)),
    (CT_SETTING_GRANT, Setting::Grant, |rules| rules.grant(rules.grant)),
    (CT_SETTING_ORDER, Setting::Order, |rules| rules.order(rules.order)),
    (CT_SETTING_LOOK_AHEAD, Setting::LookAhead, |rules| rules.look_ahead(0, 0)),
    (CT_SETTING_LEASE, Setting::Lease, |rules| rules.lease(Duration::ZERO)),
    (CT_SETTING_LOCKED_LEASE, Setting::LockedLease, |rules| rules.locked_lease(Duration::ZERO)),
    (CT_SETTING_PICKUP, Setting::Pickup, |rules| rules.pickup(Duration::ZERO)),
    (CT_SETTING_REISSUE, Setting::Reissue, |rules| rules.reissue(Duration::ZERO)),
    (CT_SETTING_SUPPORTS, Setting::Supports, |rules| rules.supports(Lane::ATTACK)),
    (CT_SETTING_SHOVE, Setting::Shove, |rules| rules.shove(0, Duration::ZERO, Duration::ZERO)),
];

pub(crate) const ALL_SETTINGS: ct_settings = (1 << SETTINGS.len()) - 1;

pub(crate) fn set_in(rules: &PoolRules) -> ct_settings {
    SETTINGS.iter().filter(|&&(_, setting, _)| rules.is_set(setting)).fold(0, |all, (bit, ..)| all | bit)
}

/// Rules whose settings have these origins, and whose fields have yet to be assigned.
///
/// Only the core can mark a value as inherited, so those marks are kept from `present`, the rules being replaced.
pub(crate) fn with_origins(present: PoolRules, set: ct_settings, inherited: ct_settings) -> PoolRules {
    SETTINGS.iter().fold(present, |rules, &(bit, setting, make_own)| {
        if set & bit != 0 {
            make_own(rules)
        } else if inherited & bit != 0 && !rules.is_set(setting) {
            rules
        } else {
            rules.unset(setting)
        }
    })
}
