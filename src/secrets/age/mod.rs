//! age, on the `age` crate. Each value is a standard age file.

#![allow(deprecated, reason = "the crate discourages X25519 and ssh recipients, which are what teams have")]

mod decrypt;
mod encrypt;
mod identities;
mod prompt;

pub(super) use decrypt::Age;
pub(super) use encrypt::{Encryptor, Recipient};
pub(super) use identities::has_identities;
