//! Everything that the scene uses, by name, so that a test can leave each out and see the fight change.

macro_rules! rules {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $($name,)*
        }

        pub const ALL: &[Rule] = &[$(Rule::$name),*];
    };
}

rules! {
    // A pool's rules.
    FirstCome StrictPriority LookAhead Lease LockedLease Pickup Reissue Refill Pressure Steal Shove Supports
    GapAfterGrant GapAfterRelease GapAfterRevoke GapAfterRemoval GapAfterExpiry
    // An ask's terms.
    Cost Clamp Fallback PersonalCooldown SharedCooldown Priority HoldFor GiveUp MaxCost NotReady
    AcceptedSlots PreferredSlots Near Renew
    // An agent's calls.
    Holds Switch Lock Unlock Refresh NamedGap ReleaseAll Revoke RevokeFor
    // The director's calls.
    Seed Removal Sweep Respawn Capacity RevokeExcess Blocked Bypass Shut Reopen RevokePool NewRules NewCooldown
    PoolRemoval Pause
}
