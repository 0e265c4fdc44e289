//! What the outside of an encrypted message tells, whichever scheme made it.

use std::fmt;

use super::packets::KeyId;

/// A way to encrypt values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scheme {
    Gpg,
    Age,
}

impl Scheme {
    pub const ALL: [Scheme; 2] = [Scheme::Gpg, Scheme::Age];

    /// What `ksp/inject` says of a Secret whose values were encrypted in this way.
    pub const fn marker(self) -> &'static str {
        match self {
            Scheme::Gpg => "gpg",
            Scheme::Age => "age",
        }
    }

    pub fn from_marker(marker: &str) -> Option<Scheme> {
        Scheme::ALL.into_iter().find(|scheme| scheme.marker() == marker)
    }
}

/// Someone who can open a message, as far as the message says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reader {
    Gpg(KeyId),
    /// The [`id`](super::age::id) of an age recipient.
    Age(String),
    /// A key that the message does not name.
    Unnamed,
    Passphrase,
}

impl fmt::Display for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reader::Gpg(id) => id.fmt(formatter),
            Reader::Age(id) => write!(formatter, "the age key with id {id}"),
            Reader::Unnamed => formatter.write_str("a hidden recipient"),
            Reader::Passphrase => formatter.write_str("whoever knows a passphrase"),
        }
    }
}

/// Why a value is not one whole message. The text completes "this value ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("is not encrypted")]
    Plain,
    #[error("is an encrypted message that is cut short")]
    CutShort,
    #[error("is an encrypted message that is damaged, or has something after its end")]
    Garbled,
    #[error("is encrypted in an obsolete way that does not protect it against change")]
    Unprotected,
}

/// The message that some bytes begin with.
pub(super) struct Framing {
    pub readers: Vec<Reader>,
    /// Where the encrypted data begins.
    pub data_start: usize,
    /// Where the message ends, unless it does not say.
    pub end: Option<usize>,
}
