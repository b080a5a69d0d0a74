//! Rules as designers write them.
