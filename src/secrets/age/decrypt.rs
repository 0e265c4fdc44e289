//! Opening age files with the user's identities.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Mutex, OnceLock};

use age::secrecy::ExposeSecret;
use age::stream::StreamReader;
use age_core::format::{FileKey, Stanza};

use super::identities::Identities;
use crate::sealed::message::Message;
use crate::secrets::scheme::{Decrypt, DecryptError, PLAINTEXT_LIMIT, Plaintext, REMEMBERED_KEYS, Readers};
use crate::sync::lock;

/// The identities are not looked for until a value needs them.
#[derive(Default)]
pub(in crate::secrets) struct Age {
    identities: OnceLock<Identities>,
    /// By the header, which holds the file key and so determines it.
    file_keys: Mutex<HashMap<Vec<u8>, FileKey>>,
    /// Held while a plugin works.
    turn: Mutex<()>,
}

type Unwrapped = Option<Result<FileKey, age::DecryptError>>;

impl Age {
    fn open<'a>(&self, message: &'a Message) -> Result<StreamReader<&'a [u8]>, DecryptError> {
        let identities = self.identities.get_or_init(Identities::find);
        let file = age::Decryptor::new_buffered(&message.bytes[..]).map_err(|_| DecryptError::Damaged)?;
        let search = Search { age: self, identities, message, problems: Mutex::new(identities.problems.clone()) };
        let result = file.decrypt(std::iter::once(&search as _));
        let readers = || Readers(message.recipients.iter().map(|reader| (reader.clone(), None)).collect());
        let problems = lock(&search.problems).join("; ");
        result.map_err(|error| match error {
            age::DecryptError::NoMatchingKeys if problems.is_empty() => {
                DecryptError::NoKey { searched: identities.searched.join(" or "), readers: readers() }
            }
            age::DecryptError::NoMatchingKeys => DecryptError::Refused { reason: problems, readers: readers() },
            _ => DecryptError::Damaged,
        })
    }
}

impl Decrypt for Age {
    fn unlock(&self, message: &Message) -> Result<(), DecryptError> {
        self.open(message).map(drop)
    }

    fn decrypt(&self, message: &Message) -> Result<Plaintext, DecryptError> {
        let mut plaintext = Plaintext::new(Vec::with_capacity(message.bytes.len() - message.data_start));
        match self.open(message)?.take(PLAINTEXT_LIMIT as u64 + 1).read_to_end(&mut plaintext) {
            Ok(length) if length > PLAINTEXT_LIMIT => Err(DecryptError::TooLarge),
            Ok(_) => Ok(plaintext),
            Err(_) => Err(DecryptError::Damaged),
        }
    }
}

/// The search for one message's file key, from the identities that cost least to those that ask the user.
struct Search<'a> {
    age: &'a Age,
    identities: &'a Identities,
    message: &'a Message,
    problems: Mutex<Vec<String>>,
}

impl Search<'_> {
    fn among(&self, identities: &Identities, stanzas: &[Stanza]) -> Unwrapped {
        let ready = identities.ready.iter().find_map(|key| key.unwrap_stanzas(stanzas));
        let by_plugin = || {
            let _turn = lock(&self.age.turn);
            let mut results = identities.plugins.iter().filter_map(|key| key.unwrap_stanzas(stanzas));
            results.find_map(|result| result.map_err(|error| self.note(format!("a plugin says: {error}"))).ok()).map(Ok)
        };
        let by_locked = || {
            let mut candidates = identities.locked.iter().filter(|each| each.may_be_among(&self.message.recipients));
            candidates.find_map(|each| self.among(each.unlock().map_err(|why| self.note(why)).ok()?, stanzas))
        };
        ready.or_else(by_plugin).or_else(by_locked)
    }

    fn note(&self, problem: String) {
        lock(&self.problems).push(problem);
    }
}

impl age::Identity for Search<'_> {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Unwrapped {
        self.unwrap_stanzas(std::slice::from_ref(stanza))
    }

    fn unwrap_stanzas(&self, stanzas: &[Stanza]) -> Unwrapped {
        let copy = |key: &FileKey| FileKey::new(Box::new(*key.expose_secret()));
        if let Some(key) = lock(&self.age.file_keys).get(self.message.header()) {
            return Some(Ok(copy(key)));
        }
        let remember = |key: &FileKey| {
            let mut keys = lock(&self.age.file_keys);
            if keys.len() >= REMEMBERED_KEYS {
                keys.clear();
            }
            keys.insert(self.message.header().to_vec(), copy(key));
        };
        Some(self.among(self.identities, stanzas)?.inspect(remember))
    }
}
