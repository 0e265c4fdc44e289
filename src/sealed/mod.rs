//! Stored ciphertext, and the files that hold it, as they are seen without a key.

pub(crate) mod age;
pub(crate) mod comments;
pub(crate) mod conflict;
#[cfg_attr(not(feature = "ksp"), allow(dead_code, reason = "checks read a `.env` file leniently, line by line"))]
pub(crate) mod dotenv;
pub(crate) mod fields;
pub(crate) mod format;
mod framing;
pub(crate) mod generator;
pub(crate) mod key_file;
pub(crate) mod marker;
pub(crate) mod message;
mod openpgp;
pub(crate) mod packets;
pub(crate) mod recipients;
pub(crate) mod search;
pub(crate) mod sops;
pub(crate) mod team;

pub(crate) use framing::{Flaw, Reader, Scheme};
