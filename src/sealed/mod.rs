//! Stored ciphertext, as it is seen without a key.

pub(crate) mod key_file;
pub(crate) mod message;
pub(crate) mod packets;
pub(crate) mod recipients;
