//! Decrypting values with as few private-key operations as their session keys allow.

use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pgp::composed::PlainSessionKey;
use pgp::packet::DataMode;
use zeroize::Zeroizing;

use super::agent::Agent;
use super::{GROWTH_LIMIT, PLAINTEXT_LIMIT, Plaintext, context, user_of};
use crate::document::{Document, New, encode_base64};
use crate::rules::secret::values;
use crate::sealed::Flaw;
use crate::sealed::key_file::KeyFile;
use crate::sealed::message::Message;
use crate::sealed::packets::{self, KeyId, tag};
use crate::sealed::recipients::Source;
use crate::secrets::{InjectError, Injector};

/// How many session keys are remembered. The bound matters to a proxy that runs for weeks.
const REMEMBERED: usize = 4096;

/// The injector for values that are OpenPGP messages. Private keys stay in gpg-agent.
///
/// Values that were encrypted in one run share a session key. GnuPG is asked for it once, and it is kept in memory
/// for as long as this value lives. If `KSP_GPG_PASSPHRASE_FILE` names a file, its first line unlocks the key.
pub struct Gpg {
    /// Locked while GnuPG works, so that the user sees one prompt at a time.
    agent: Mutex<Agent>,
    /// By the bytes of the recipient packets, which hold the session key and so determine it.
    session_keys: Mutex<HashMap<Vec<u8>, PlainSessionKey>>,
    /// How much more the values may grow by decompression, where all of them are kept at once.
    room: Option<Mutex<usize>>,
}

/// Why a value could not be decrypted. The text completes "this value ...".
#[derive(Debug, thiserror::Error)]
pub(crate) enum DecryptError {
    #[error(transparent)]
    Malformed(#[from] Flaw),
    #[error("is damaged: it fails its integrity check")]
    Damaged,
    #[error("takes the plaintext past the limit of {} MiB", PLAINTEXT_LIMIT >> 20)]
    TooLarge,
    #[error("takes what decompression adds to this run past the limit of {} MiB", GROWTH_LIMIT >> 20)]
    NoRoom,
    #[error("needs a private key that is not in your keyring; it is encrypted to {0}")]
    NoKey(Readers),
    /// The key is there, or may be, and GnuPG did not give its use. Other values would fail in the same way.
    #[error("could not be decrypted: {reason}; it is encrypted to {readers}")]
    Refused { reason: String, readers: Readers },
}

impl DecryptError {
    /// Whether trying further values would only ask for the passphrase again, or take long to fail again.
    pub fn ends_the_run(&self) -> bool {
        matches!(self, DecryptError::Refused { .. } | DecryptError::TooLarge | DecryptError::NoRoom)
    }

    /// Takes the owners that the keyring did not know from key files.
    pub fn name_readers(&mut self, recipients: impl IntoIterator<Item = Source>) {
        let (DecryptError::NoKey(readers) | DecryptError::Refused { readers, .. }) = self else { return };
        let read = |source: Source| match source {
            Source::File(path) if path.is_file() => KeyFile::read(&std::fs::read(path).ok()?).ok(),
            _ => None,
        };
        let keys: Vec<_> = recipients.into_iter().filter_map(read).flat_map(|file| file.keys).collect();
        for (id, owner) in readers.0.iter_mut().filter(|(_, owner)| owner.is_none()) {
            *owner = keys.iter().find(|key| key.ids.contains(id)).map(|key| key.user.clone());
        }
    }
}

/// The keys that a message is encrypted to, each with its owner if that is known.
#[derive(Debug)]
pub(crate) struct Readers(Vec<(KeyId, Option<String>)>);

impl Readers {
    /// Finds the owners in the keyring of the GnuPG home `home`, or else in the user's.
    pub fn look_up(home: Option<&Path>, ids: impl Iterator<Item = KeyId>) -> Readers {
        let mut context = context(home).ok();
        let mut owner = |id: KeyId| context.as_mut()?.get_key(format!("0x{:016X}", id.0)).ok().map(|key| user_of(&key));
        Readers(ids.map(|id| (id, owner(id))).collect())
    }
}

impl fmt::Display for Readers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (id, owner)) in self.0.iter().enumerate() {
            write!(formatter, "{}{id}", if position == 0 { "" } else { ", " })?;
            owner.iter().try_for_each(|owner| write!(formatter, " ({owner})"))?;
        }
        Ok(())
    }
}

impl Gpg {
    /// Uses the keyring in `GNUPGHOME`, or the user's default one. GnuPG is not started until a value needs it.
    pub fn new() -> Gpg {
        Gpg { agent: Mutex::new(Agent::new(None)), session_keys: Mutex::default(), room: None }
    }

    /// Uses the keyring in the GnuPG home `home`.
    pub fn with_home(home: impl Into<PathBuf>) -> Gpg {
        Gpg { agent: Mutex::new(Agent::new(Some(home.into()))), ..Gpg::new() }
    }

    /// For a command that holds every plaintext in memory until its end.
    pub(crate) fn for_one_run() -> Gpg {
        Gpg { room: Some(Mutex::new(GROWTH_LIMIT)), ..Gpg::new() }
    }

    /// Decrypts one value as it is stored, in `data`, `stringData` or a flat file. It blocks.
    pub(crate) fn decrypt(&self, stored: &str) -> Result<Plaintext, DecryptError> {
        let plaintext = self.decrypt_message(&Message::read(stored.as_bytes())?)?;
        if let Some(mut room) = self.room.as_ref().map(lock) {
            *room = room.checked_sub(plaintext.len().saturating_sub(stored.len())).ok_or(DecryptError::NoRoom)?;
        }
        Ok(plaintext)
    }

    /// How many session keys GnuPG has been asked for.
    pub(crate) fn session_key_count(&self) -> usize {
        lock(&self.session_keys).len()
    }

    fn decrypt_message(&self, message: &Message) -> Result<Plaintext, DecryptError> {
        if let Some(plaintext) = self.with_known_key(message)? {
            return Ok(plaintext);
        }
        let mut agent = lock(&self.agent);
        // Whoever held the lock may have fetched this very key.
        if let Some(plaintext) = self.with_known_key(message)? {
            return Ok(plaintext);
        }
        let (plaintext, session_key) = agent.decrypt(message)?;
        if let Some(key) = session_key {
            // GnuPG can be configured to overlook damage, so its word alone is not taken.
            open(message, key.clone())?;
            let mut keys = lock(&self.session_keys);
            if keys.len() >= REMEMBERED {
                keys.clear();
            }
            keys.insert(message.bytes[..message.data_start].to_vec(), key);
        }
        Ok(plaintext)
    }

    fn with_known_key(&self, message: &Message) -> Result<Option<Plaintext>, DecryptError> {
        let key = lock(&self.session_keys).get(&message.bytes[..message.data_start]).cloned();
        key.map_or(Ok(None), |key| open(message, key))
    }
}

impl Default for Gpg {
    fn default() -> Gpg {
        Gpg::new()
    }
}

impl fmt::Debug for Gpg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Gpg").finish_non_exhaustive()
    }
}

impl Injector for Gpg {
    fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
        let (mut injected, mut total) = (secret.clone(), 0);
        let root = injected.root_id();
        for (key, value) in values(secret.root()) {
            let fail = |error: DecryptError| InjectError::new(error).at_key(key);
            let plaintext = self.decrypt(value.str()).map_err(fail)?;
            total += plaintext.len();
            if total > PLAINTEXT_LIMIT {
                return Err(fail(DecryptError::TooLarge));
            }
            // A value may be binary, which `stringData` cannot hold.
            let data = injected.set_default(root, "data", New::MAP);
            injected.set(data, key, Zeroizing::new(encode_base64(&plaintext)).as_str());
        }
        if let Some(section) = secret.root().get("stringData").id() {
            injected.retain(section, |value| !value.is_set());
        }
        Ok(injected)
    }
}

/// Nothing that these mutexes guard is ever left half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decrypts with a session key. Returns nothing for the rarer kinds of message, which are left to GnuPG.
fn open(message: &Message, key: PlainSessionKey) -> Result<Option<Plaintext>, DecryptError> {
    let data = &message.bytes[message.data_start..];
    if !packets::packet(data).is_some_and(|packet| packet.tag == tag::PROTECTED_DATA && packet.body.starts_with(&[1])) {
        return Ok(None);
    }
    let Ok(encrypted) = pgp::composed::Message::from_bytes(&message.bytes[..]) else { return Ok(None) };
    // This checks the integrity of the whole message before it gives out a byte.
    let decrypted = encrypted.decrypt_with_session_key(key).map_err(|_| DecryptError::Damaged)?;
    let Ok(mut content) = decrypted.decompress() else { return Ok(None) };
    // GnuPG converts the line ends of a message that was made in text mode.
    if !matches!(content.literal_data_header(), Ok(Some(header)) if header.mode() == DataMode::Binary) {
        return Ok(None);
    }
    let mut plaintext = Plaintext::new(Vec::with_capacity(data.len()));
    match content.by_ref().take(PLAINTEXT_LIMIT as u64 + 1).read_to_end(&mut plaintext) {
        Ok(length) if length > PLAINTEXT_LIMIT => Err(DecryptError::TooLarge),
        Ok(_) => Ok(Some(plaintext)),
        Err(_) => Ok(None),
    }
}
