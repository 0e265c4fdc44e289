//! Decrypting values with as few private-key operations as their session keys allow.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Mutex;

use pgp::packet::{Packet, PacketParser};
use pgp::types::Seipdv1ReadMode;

use super::agent::{Agent, SessionKey};
use super::literal;
use crate::sealed::Scheme;
use crate::sealed::message::Message;
use crate::sealed::packets::{self, tag};
use crate::secrets::scheme::{Decrypt, DecryptError, Plaintext, REMEMBERED_KEYS};
use crate::sync::lock;

/// The injector for values that are OpenPGP messages. Private keys stay in gpg-agent.
///
/// Values that were encrypted in one run share a session key. GnuPG is asked for it once, and it is kept in memory
/// for as long as this value lives. If `KSP_GPG_PASSPHRASE_FILE` names a file, its first line unlocks the key.
pub struct Gpg {
    agent: Agent,
    /// By the bytes of the recipient packets, which hold the session key and so determine it.
    session_keys: Mutex<HashMap<Vec<u8>, SessionKey>>,
    /// Held while a single value waits for GnuPG, so that the user sees one prompt at a time.
    turn: Mutex<()>,
}

impl Gpg {
    /// Uses the keyring in `GNUPGHOME`, or the user's default one. GnuPG is not started until a value needs it.
    pub fn new() -> Gpg {
        Gpg { agent: Agent::new(None), session_keys: Mutex::default(), turn: Mutex::default() }
    }

    /// Uses the keyring in the GnuPG home `home`.
    pub fn with_home(home: impl Into<PathBuf>) -> Gpg {
        Gpg { agent: Agent::new(Some(home.into())), ..Gpg::new() }
    }

    /// How many session keys GnuPG has been asked for.
    pub(crate) fn session_key_count(&self) -> usize {
        lock(&self.session_keys).len()
    }

    /// The packets inside the encryption, if the session key is known and the message is of the usual kind.
    fn with_known_key(&self, message: &Message) -> Option<Result<Plaintext, DecryptError>> {
        let key = lock(&self.session_keys).get(message.header()).cloned().filter(|_| is_usual(message))?;
        let Some(Ok(Packet::SymEncryptedProtectedData(data))) =
            PacketParser::new(&message.bytes[message.data_start..]).next()
        else {
            return Some(Err(DecryptError::Damaged));
        };
        // This checks the integrity of the whole message before it gives out a byte.
        let content = data.decrypt(&key.bytes, Some(key.cipher), Seipdv1ReadMode::default());
        Some(content.map(Plaintext::new).map_err(|_| DecryptError::Damaged))
    }

    fn with_agent(&self, message: &Message) -> Result<Plaintext, DecryptError> {
        let (content, session_key) = self.agent.unwrap(message)?;
        let mut keys = lock(&self.session_keys);
        if keys.len() >= REMEMBERED_KEYS {
            keys.clear();
        }
        keys.extend(session_key.map(|key| (message.header().to_vec(), key)));
        Ok(content)
    }
}

impl Decrypt for Gpg {
    fn unlock(&self, message: &Message) -> Result<(), DecryptError> {
        let is_known = lock(&self.session_keys).contains_key(message.header());
        if is_known || !is_usual(message) { Ok(()) } else { self.with_agent(message).map(drop) }
    }

    fn decrypt(&self, message: &Message) -> Result<Plaintext, DecryptError> {
        if message.scheme != Scheme::Gpg {
            return Err(crate::sealed::Flaw::Garbled.into());
        }
        let content = self.with_known_key(message).unwrap_or_else(|| {
            let _turn = lock(&self.turn);
            // Whoever had the turn may have fetched this very key.
            self.with_known_key(message).unwrap_or_else(|| {
                let content = self.with_agent(message)?;
                // GnuPG can be configured to overlook damage, so its word alone is not taken.
                self.with_known_key(message).unwrap_or(Ok(content))
            })
        });
        literal::plaintext(&content?)
    }
}

/// Whether the data is in the form that ksp writes, and opens by itself. The rarer ones are left to GnuPG.
fn is_usual(message: &Message) -> bool {
    let data = packets::packet(&message.bytes[message.data_start..]);
    data.is_some_and(|packet| packet.tag == tag::PROTECTED_DATA && packet.body.starts_with(&[1]))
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
