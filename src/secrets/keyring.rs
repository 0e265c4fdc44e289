//! Decrypting stored values of either scheme.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use zeroize::Zeroizing;

use super::age::Age;
use super::gpg::Gpg;
use super::injector::{InjectError, Injector, Injectors};
use super::run::Observer;
use super::scheme::{Decrypt, DecryptError, GROWTH_LIMIT, PLAINTEXT_LIMIT, Plaintext};
use crate::document::{Document, New, encode_base64};
use crate::sealed::Scheme;
use crate::sealed::marker::values;
use crate::sealed::message::Message;
use crate::sync::lock;

/// The user's private keys. A value says by its shape which scheme opens it, so the values of one Secret may differ
/// in that, as when a base has moved to age and a patch has not.
#[derive(Default)]
pub(crate) struct Keyring {
    gpg: Gpg,
    age: Age,
    /// How much more the values may grow by decompression, where all of them are kept at once.
    room: Option<Mutex<usize>>,
    /// What [`unlock_all`](Self::unlock_all) was refused, by the message's header, so that nobody is asked twice.
    refusals: Mutex<HashMap<Vec<u8>, DecryptError>>,
}

impl Keyring {
    /// For a command that holds every plaintext in memory until its end.
    pub fn for_one_run() -> Keyring {
        Keyring { room: Some(Mutex::new(GROWTH_LIMIT)), ..Keyring::default() }
    }

    fn of(&self, scheme: Scheme) -> &dyn Decrypt {
        match scheme {
            Scheme::Gpg => &self.gpg,
            Scheme::Age => &self.age,
        }
    }

    /// Decrypts one value as it is stored, in `data`, `stringData` or any other file. It blocks.
    pub fn decrypt(&self, stored: &str) -> Result<Plaintext, DecryptError> {
        let message = Message::read(stored.as_bytes())?;
        if let Some(refusal) = lock(&self.refusals).get(message.header()) {
            return Err(refusal.clone());
        }
        let plaintext = self.of(message.scheme).decrypt(&message)?;
        if let Some(mut room) = self.room.as_ref().map(lock) {
            *room = room.checked_sub(plaintext.len().saturating_sub(stored.len())).ok_or(DecryptError::NoRoom)?;
        }
        Ok(plaintext)
    }

    /// Gets the session keys of values that are about to be decrypted, on all cores. What fails here fails again, with
    /// its place, when its turn comes.
    pub fn unlock_all<'a>(&self, stored: impl Iterator<Item = &'a str>, observer: &dyn Observer) {
        let mut headers = HashSet::new();
        let messages = stored.filter_map(|stored| Message::read(stored.as_bytes()).ok());
        let messages: Vec<Message> = messages.filter(|message| headers.insert(message.header().to_vec())).collect();
        let done = AtomicUsize::new(0);
        let unlock = |message: &&Message| {
            observer.start("unlocking value", done.fetch_add(1, Ordering::Relaxed), messages.len());
            observer.tick();
            match self.of(message.scheme).unlock(message) {
                Err(error) if error.ends_the_run() => {
                    lock(&self.refusals).insert(message.header().to_vec(), error).and(None)
                }
                _ => Some(()),
            }
        };
        // One value for each set of recipients goes first and alone, since it may ask for a passphrase.
        let mut teams = HashSet::new();
        let (first, rest): (Vec<_>, Vec<_>) = messages.iter().partition(|message| teams.insert(&message.recipients));
        if first.iter().try_for_each(unlock).is_some() {
            rest.par_iter().try_for_each(unlock);
        }
    }

    /// How often GnuPG has used a private key.
    pub fn gpg_key_uses(&self) -> usize {
        self.gpg.session_key_count()
    }
}

impl Injector for Keyring {
    fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
        with_plaintexts(secret, |stored| self.decrypt(stored))
    }
}

impl Injector for Gpg {
    fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
        with_plaintexts(secret, |stored| self.decrypt(&Message::read(stored.as_bytes())?))
    }
}

impl Injectors {
    /// The injectors of the `ksp` command, `gpg` and `age`.
    pub fn standard() -> Injectors {
        Injectors::of(std::sync::Arc::default())
    }

    pub(super) fn of(keyring: std::sync::Arc<Keyring>) -> Injectors {
        Scheme::ALL.into_iter().fold(Injectors::default(), |all, scheme| all.with(scheme.marker(), keyring.clone()))
    }
}

fn with_plaintexts(
    secret: &Document,
    decrypt: impl Fn(&str) -> Result<Plaintext, DecryptError>,
) -> Result<Document, InjectError> {
    let (mut injected, mut total) = (secret.clone(), 0);
    let root = injected.root_id();
    for (key, value) in values(secret.root()) {
        let fail = |error: DecryptError| InjectError::new(error).at_key(key);
        let plaintext = decrypt(value.str()).map_err(fail)?;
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
