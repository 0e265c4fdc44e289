//! OpenPGP: GnuPG for keyrings and private keys, and the `pgp` crate for the work that is done once for each value.

mod agent;
mod decrypt;
mod encrypt;
mod engine;
mod literal;
mod recipient;

pub use decrypt::Gpg;
pub(super) use encrypt::Encryptor;
pub(super) use engine::{export, named_readers};
pub(super) use recipient::{Recipient, from_file, from_keyring};
