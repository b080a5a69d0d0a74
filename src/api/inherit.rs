//! The settings that a child pool takes from its parent, unless it sets its own.

use core::hash::{Hash, Hasher};

use super::rules::PoolRules;

/// Where each [`Setting`] of some rules came from. It plays no part in comparing rules.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Origins {
    /// Set through its method.
    pub own: u16,
    /// Taken from a parent, so not set although it is not the default.
    inherited: u16,
}

impl Origins {
    pub const NONE: Self = Self { own: 0, inherited: 0 };
}

impl PartialEq for Origins {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Origins {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

macro_rules! settings {
    ($($setting:ident $field:ident $($spread:ident)?,)*) => {
        /// A field of [`PoolRules`] that a child pool inherits unless it sets its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("[`", stringify!($field), "`](field@PoolRules::", stringify!($field), ").")] $setting,)*
        }

        impl Setting {
            pub(crate) const ALL: &[Self] = &[$(Self::$setting),*];

            fn is_same_in(self, a: &PoolRules, b: &PoolRules) -> bool {
                match self {
                    $(Self::$setting => a.$field == b.$field $(&& a.$spread == b.$spread)?,)*
                }
            }

            fn copy(self, from: &PoolRules, to: &mut PoolRules) {
                match self {
                    $(Self::$setting => (to.$field, $(to.$spread)?) = (from.$field, $(from.$spread)?),)*
                }
            }
        }
    };
}

settings! {
    Lane lane,
    Grant grant,
    Order order,
    LookAhead look_ahead,
    Lease lease lease_spread,
    LockedLease locked_lease,
    Pickup pickup,
    Reissue reissue reissue_spread,
    Supports supports,
    Shove shove,
}

impl Setting {
    pub(crate) const fn bit(self) -> u16 {
        1 << self as u16
    }

    /// A tree has one line, so these are the same throughout it.
    const OF_THE_TREE: [Self; 3] = [Self::Lane, Self::Grant, Self::Order];
}

static DEFAULT: PoolRules = PoolRules::budget(u16::MAX);

impl PoolRules {
    /// Whether these rules give `setting` a value of their own, so that a child pool would not inherit it.
    pub fn is_set(&self, setting: Setting) -> bool {
        let Origins { own, inherited } = self.origins;
        own & setting.bit() != 0 || inherited & setting.bit() == 0 && !setting.is_same_in(self, &DEFAULT)
    }

    /// The same rules with `setting` unset, so that a child pool inherits it.
    pub fn unset(mut self, setting: Setting) -> Self {
        self.clear(setting);
        self
    }

    /// The same rules with nothing that they inherited.
    pub(crate) fn disinherited(mut self) -> Self {
        for &setting in Setting::ALL {
            if !self.is_set(setting) {
                self.clear(setting);
            }
        }
        self
    }

    fn clear(&mut self, setting: Setting) {
        setting.copy(&DEFAULT, self);
        self.origins.own &= !setting.bit();
        self.origins.inherited &= !setting.bit();
    }

    pub(crate) const fn setting(mut self, setting: Setting) -> Self {
        self.origins.own |= setting.bit();
        self
    }

    /// These rules as a pool below `parent` would have them.
    pub(crate) fn under(mut self, parent: Option<&Self>) -> Self {
        for &setting in Setting::ALL {
            // Rules that were read from a pool and then edited still show what it inherited.
            let edited = self.origins.inherited & setting.bit() != 0
                && parent.is_none_or(|parent| !setting.is_same_in(&self, parent));
            if edited || self.is_set(setting) {
                self.origins.own |= setting.bit();
            }
        }
        self.origins.inherited = 0;
        parent.map_or(self, |parent| self.inheriting(parent))
    }

    /// A pool's rules, once its parent's have become `parent`.
    pub(crate) fn following(mut self, parent: &Self) -> Self {
        Setting::OF_THE_TREE.into_iter().for_each(|setting| setting.copy(parent, &mut self));
        self.inheriting(parent)
    }

    fn inheriting(mut self, parent: &Self) -> Self {
        self.origins.inherited = 0;
        for &setting in Setting::ALL {
            if self.origins.own & setting.bit() == 0 {
                setting.copy(parent, &mut self);
                self.origins.inherited |= if setting.is_same_in(parent, &DEFAULT) { 0 } else { setting.bit() };
            }
        }
        self
    }

    pub(crate) fn shares_line_with(&self, other: &Self) -> bool {
        Setting::OF_THE_TREE.into_iter().all(|setting| setting.is_same_in(self, other))
    }
}
