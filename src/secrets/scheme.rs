//! The two small traits that join a scheme, GPG or age, to everything else.

use std::fmt;

use super::run::Failure;
use crate::check::secrets::read_team;
use crate::sealed::message::Message;
use crate::sealed::recipients::Source;
use crate::sealed::{Flaw, Reader};

/// The bytes of a value, which are wiped when they are dropped.
pub(crate) type Plaintext = zeroize::Zeroizing<Vec<u8>>;

/// The most bytes that one value, or one Secret, may decrypt to. A cluster stores a quarter of this. The limit is
/// there because a compressed message can grow by a factor of millions.
pub(crate) const PLAINTEXT_LIMIT: usize = 4 << 20;

/// How many bytes decompression may add to all the values of one command's run.
pub(super) const GROWTH_LIMIT: usize = 32 << 20;

/// How many session keys a scheme remembers. The bound matters to a proxy that runs for weeks.
pub(super) const REMEMBERED_KEYS: usize = 1 << 16;

/// Encrypts any number of values to one set of recipients, with their public keys alone.
pub(super) trait Encrypt {
    /// Returns one binary message.
    fn encrypt(&mut self, plaintext: &[u8]) -> Result<Vec<u8>, Failure>;
}

/// Opens messages with the user's private keys. Both methods may block, and may ask for a passphrase.
pub(super) trait Decrypt: Sync {
    /// Does the slow part, the use of the private key, and remembers the session key for [`decrypt`](Self::decrypt).
    fn unlock(&self, message: &Message) -> Result<(), DecryptError>;

    fn decrypt(&self, message: &Message) -> Result<Plaintext, DecryptError>;
}

/// Why a value could not be decrypted. The text completes "this value ...".
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum DecryptError {
    #[error(transparent)]
    Malformed(#[from] Flaw),
    #[error("is damaged: it fails its integrity check")]
    Damaged,
    #[error("is damaged: it decrypts to packets that are not one plaintext")]
    NoPlaintext,
    #[error("takes the plaintext past the limit of {} MiB", PLAINTEXT_LIMIT >> 20)]
    TooLarge,
    #[error("takes what decompression adds to this run past the limit of {} MiB", GROWTH_LIMIT >> 20)]
    NoRoom,
    #[error("needs a private key that is not in {searched}; it is encrypted to {readers}")]
    NoKey { searched: String, readers: Readers },
    /// The key is there, or may be, and its use was not given. Other values would fail in the same way.
    #[error("could not be decrypted: {reason}; it is encrypted to {readers}")]
    Refused { reason: String, readers: Readers },
}

impl DecryptError {
    /// Whether trying further values would only ask for the passphrase again, or take long to fail again.
    pub fn ends_the_run(&self) -> bool {
        use DecryptError::{NoPlaintext, NoRoom, Refused, TooLarge};
        matches!(self, Refused { .. } | TooLarge | NoRoom | NoPlaintext)
    }

    /// Takes the owners that the keyring did not know from `recipients`.
    pub fn name_readers(&mut self, recipients: &[Source]) {
        let (DecryptError::NoKey { readers, .. } | DecryptError::Refused { readers, .. }) = self else { return };
        for team in recipients.chunks(1).filter_map(|source| read_team(source).ok()) {
            for (reader, owner) in readers.0.iter_mut().filter(|(_, owner)| owner.is_none()) {
                *owner = team.name_of(reader).map(str::to_owned);
            }
        }
    }
}

/// Those who can open a message, each with a name if that is known.
#[derive(Clone, Debug)]
pub(crate) struct Readers(pub(super) Vec<(Reader, Option<String>)>);

impl fmt::Display for Readers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (reader, owner)) in self.0.iter().enumerate() {
            write!(formatter, "{}{reader}", if position == 0 { "" } else { ", " })?;
            owner.iter().try_for_each(|owner| write!(formatter, " ({owner})"))?;
        }
        Ok(())
    }
}
