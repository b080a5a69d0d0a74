//! Codes and ends as text, for logs.

use core::ffi::c_char;

use crate::code::{ct_code, ct_end};

/// The name of the variant whose number is `$value`. It does not compile unless it lists them all.
macro_rules! name_of {
    ($value:ident in $enum:ident: $($variant:ident)*) => {{
        let _ = |all: $enum| match all { $($enum::$variant)|* => () };
        match $value {
            $(value if value == $enum::$variant as u32 => concat!(stringify!($variant), "\0").as_ptr().cast(),)*
            _ => c"unknown".as_ptr(),
        }
    }};
}

/// The name of a `ct_code`, such as "CT_REFUSED_FULL", or else "unknown". The string is static. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_code_name(code: u32) -> *const c_char {
    name_of! { code in ct_code:
        CT_OK CT_WAITING CT_MORE CT_REFUSED_LOST CT_REFUSED_NO_CLAIM CT_REFUSED_BUSY CT_REFUSED_LOCKED
        CT_REFUSED_BARRED CT_REFUSED_CONTENDED CT_REFUSED_FULL CT_REFUSED_SLOTS_TAKEN CT_REFUSED_GAP CT_REFUSED_SHUT
        CT_REFUSED_LINE CT_REFUSED_COOLING CT_REFUSED_REISSUE CT_REFUSED_NOT_READY CT_REFUSED_OFFERED CT_ERROR_NULL_POINTER
        CT_ERROR_MISALIGNED_POINTER CT_ERROR_NOT_AN_ARBITER CT_ERROR_NOT_INITIALISED CT_ERROR_OUT_OF_RANGE
        CT_ERROR_BAD_TIME CT_ERROR_BUFFER_TOO_SHORT CT_ERROR_BROKEN CT_ERROR_INDEX_OUT_OF_RANGE CT_ERROR_UNKNOWN_AGENT
        CT_ERROR_UNKNOWN_POOL CT_ERROR_UNKNOWN_COOLDOWN CT_ERROR_UNKNOWN_LANE CT_ERROR_ZERO_COST CT_ERROR_NO_SUCH_SLOT
        CT_ERROR_TOO_MANY_FALLBACKS CT_ERROR_TOO_MANY_COOLDOWNS CT_ERROR_POOL_TABLE_FULL CT_ERROR_TOO_DEEP
        CT_ERROR_DIFFERS_FROM_PARENT CT_ERROR_SLOTS_TWICE CT_ERROR_NEEDS_LINE CT_ERROR_REVERSED_RANGE
        CT_ERROR_BAD_PRESSURE CT_ERROR_NEEDS_BUDGET
        CT_ERROR_SUPPORTS_ITSELF CT_ERROR_LANE_CHANGED CT_ERROR_BYPASSED_PARENT
        CT_ERROR_BAD_SIZES CT_ERROR_MEMORY_TOO_SHORT CT_ERROR_MEMORY_MISALIGNED CT_ERROR_AGENT_TABLE_FULL
        CT_ERROR_INDEX_TAKEN CT_ERROR_SNAPSHOT_WRONG_KIND
        CT_ERROR_SNAPSHOT_NEWER_VERSION CT_ERROR_SNAPSHOT_TRUNCATED CT_ERROR_SNAPSHOT_TRAILING_BYTES
        CT_ERROR_SNAPSHOT_BAD_CHECKSUM CT_ERROR_SNAPSHOT_INCONSISTENT CT_ERROR_SNAPSHOT_TOO_LARGE
        CT_ERROR_BAD_SQUAD_SIZE CT_ERROR_BAD_RADIUS CT_ERROR_BAD_SLOT_COUNT CT_ERROR_SQUAD_FULL
        CT_ERROR_SQUAD_EMPTY CT_ERROR_NOT_A_MEMBER
        CT_ERROR_CAP_DIFFERS CT_ERROR_NOT_FINITE
    }
}

/// The name of a `ct_end`, such as "CT_END_STOLEN", or else "unknown". The string is static. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_end_name(end: u32) -> *const c_char {
    name_of! { end in ct_end:
        CT_END_NONE CT_END_RELEASED CT_END_WITHDRAWN CT_END_SWITCHED CT_END_REMOVED CT_END_REVOKED CT_END_EXPIRED
        CT_END_UNCLAIMED CT_END_GAVE_UP CT_END_STOLEN CT_END_SWEPT CT_END_POOL_REMOVED CT_END_UNSUPPORTED
    }
}
