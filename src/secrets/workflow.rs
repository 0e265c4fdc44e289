//! What `encrypt`, `decrypt`, `set`, `edit` and `rekey` do to the values of one file.

use std::collections::{BTreeMap, HashMap};

use super::Failure;
use super::gpg::{DecryptError, Plaintext};
use super::names::without_value;
use super::stored::{Entry, Format, Plan, Problem, Secret, Stored};
use crate::document::encode_base64;
use crate::rules::secret::{DONE, GPG, is_ciphertext};
use crate::sealed::Flaw;
use crate::sealed::message::Message;
use crate::sealed::packets::{KeyId, leading_base64};

/// The keys for one file. An error of `encrypt` completes "the value of KEY ...".
pub(crate) trait Cipher {
    fn encrypt(&mut self, secret: &Secret, plaintext: &[u8]) -> Result<String, Failure>;
    fn decrypt(&mut self, stored: &str) -> Result<Plaintext, DecryptError>;
}

/// What an operation will make of a file. All the work with keys is done.
pub(crate) struct Planned {
    plans: Vec<Option<Plan>>,
    values: usize,
}

impl Planned {
    /// `file` is the one that the plans were made for.
    pub fn carry_out(self, file: &Stored) -> Result<Rewritten, Problem> {
        Ok(Rewritten { file: file.rewrite(&self.plans)?, values: self.values })
    }
}

/// A file after an operation.
pub(crate) struct Rewritten {
    pub file: Stored,
    /// How many values were encrypted or decrypted.
    pub values: usize,
}

/// One operation on one file.
pub(crate) struct Job<'a> {
    file: &'a Stored,
    cipher: &'a mut dyn Cipher,
    values: usize,
}

/// What the user saw of each encrypted value, by the Secret's name and the key, with the value as it was stored.
#[derive(Default)]
pub(crate) struct Seen(HashMap<(String, String), Vec<(Plaintext, String)>>);

impl Secret {
    pub fn has_ciphertext(&self) -> bool {
        self.entries.iter().any(Entry::is_ciphertext)
    }

    /// For each encrypted value, the keys that can open it.
    pub fn readers(&self) -> impl Iterator<Item = Vec<KeyId>> {
        self.entries.iter().filter_map(|entry| Some(Message::read(entry.text.as_bytes()).ok()?.key_ids()))
    }

    /// `done` says that a value is the real one, and its shape says that it is to be decrypted. A wrong guess would
    /// change it.
    fn refuse_doubt(&self, entry: &Entry) -> Result<(), Problem> {
        if self.marker != DONE {
            return Ok(());
        }
        let predicate = "is an OpenPGP message, though the Secret is marked `done`; \
                         write `ksp/inject: gpg` if it is to be decrypted, or else give it with `ksp gpg set`";
        Err(self.problem(&entry.key, entry.line, predicate))
    }
}

impl Entry {
    /// Whether this is an encrypted message, whole or not.
    pub fn is_ciphertext(&self) -> bool {
        is_ciphertext(self.text.as_bytes())
    }
}

impl<'a> Job<'a> {
    pub fn new(file: &'a Stored, cipher: &'a mut dyn Cipher) -> Job<'a> {
        Job { file, cipher, values: 0 }
    }

    /// Encrypts the values that are plain. A file that has none stays byte for byte.
    pub fn encrypt(self) -> Result<Planned, Problem> {
        self.for_each_secret(|job, secret| {
            let is_marked = secret.marker == GPG || job.file.format != Format::Manifests;
            let (before, plan) = (job.values, job.sealed(secret, BTreeMap::new())?);
            let is_needed = job.values > before || !secret.entries.is_empty() && (!is_marked || secret.has_leftovers);
            Ok(is_needed.then_some(plan))
        })
    }

    /// Gives `key` a value in `target`. The Secret's other values are encrypted too, if they are plain.
    pub fn set(self, target: &Secret, key: &str, value: &[u8]) -> Result<Planned, Problem> {
        self.for_each_secret(|job, secret| {
            if !std::ptr::eq(secret, target) {
                return Ok(None);
            }
            let given = BTreeMap::from([(key.to_owned(), job.seal(secret, key, secret.line, value)?)]);
            job.sealed(secret, given).map(Some)
        })
    }

    /// Encrypts anew every value that is encrypted.
    pub fn rekey(self) -> Result<Planned, Problem> {
        self.for_each_secret(|job, secret| {
            let mut given = BTreeMap::new();
            for entry in &secret.entries {
                if entry.is_ciphertext() {
                    let plaintext = job.plaintext(secret, entry)?;
                    given.insert(entry.key.clone(), job.seal(secret, &entry.key, entry.line, &plaintext)?);
                } else if job.file.format != Format::Manifests {
                    // Unlike a Secret, a flat file may well have both kinds.
                    given.insert(entry.key.clone(), entry.text.clone());
                }
            }
            secret.has_ciphertext().then(|| job.sealed(secret, given)).transpose()
        })
    }

    /// Writes the values in plain, and marks their Secrets `done`. With `to_keep`, the result will take the place of
    /// the file, so it must be one that `encrypt` turns back.
    pub fn decrypt(self, to_keep: bool) -> Result<Planned, Problem> {
        self.for_each_secret(|job, secret| {
            if !secret.has_ciphertext() {
                return Ok(None);
            }
            let (mut as_text, mut as_base64) = (BTreeMap::new(), BTreeMap::new());
            for entry in &secret.entries {
                let plaintext = job.plaintext(secret, entry)?;
                let refuse =
                    |why: &str| Err(secret.problem(&entry.key, entry.line, format!("{why}; use `ksp gpg get`")));
                if to_keep && is_ciphertext(&plaintext) {
                    return refuse("is itself an OpenPGP message, which `encrypt` would take for one of its own");
                }
                match job.file.as_text(&plaintext) {
                    Some(text) => drop(as_text.insert(entry.key.clone(), text.to_owned())),
                    None if job.file.format == Format::Manifests => {}
                    None if job.file.format == Format::Json => return refuse("is binary, which JSON cannot hold"),
                    None => return refuse("is binary or has a line break, which a `.env` file cannot hold"),
                }
                as_base64.insert(entry.key.clone(), encode_base64(&plaintext));
                job.values += usize::from(entry.is_ciphertext());
            }
            let (texts, section) =
                if as_text.len() == as_base64.len() { (as_text, "stringData") } else { (as_base64, "data") };
            Ok(Some(Plan { texts, section: Some(section), marker: DONE }))
        })
    }

    /// A file that is all encrypted, as it is shown in an editor. What is not text stays encrypted, and so does
    /// an OpenPGP message, which would be taken for ciphertext if it came back under another name.
    pub fn open(self, seen: &mut Seen) -> Result<Planned, Problem> {
        self.for_each_secret(|job, secret| {
            let mut texts = BTreeMap::new();
            for entry in &secret.entries {
                let plaintext = job.plaintext(secret, entry)?;
                let stored =
                    if is_base64(&entry.text) { entry.text.clone() } else { encode_base64(entry.text.as_bytes()) };
                let shown = job.file.as_text(&plaintext).filter(|_| !is_ciphertext(&plaintext));
                texts.insert(entry.key.clone(), shown.unwrap_or(&stored).to_owned());
                seen.0.entry((secret.name.clone(), entry.key.clone())).or_default().push((plaintext, stored));
            }
            Ok((!texts.is_empty()).then_some(Plan { texts, section: Some("stringData"), marker: GPG }))
        })
    }

    /// Encrypts what came back from the editor. A value that is as it was gets its old ciphertext.
    pub fn close(self, seen: &Seen) -> Result<Planned, Problem> {
        // Secrets of one name in several namespaces take their ciphertexts in turn.
        let mut turns: HashMap<(String, String), usize> = HashMap::new();
        self.for_each_secret(|job, secret| {
            let mut given = BTreeMap::new();
            for entry in &secret.entries {
                let (id, content) = ((secret.name.clone(), entry.key.clone()), secret.content(entry)?);
                let versions = seen.0.get(&id).map_or(&[][..], Vec::as_slice);
                let turn = turns.entry(id).and_modify(|turn| *turn += 1).or_default();
                let same = versions.get(*turn).into_iter().chain(versions).find(|(plaintext, _)| *plaintext == content);
                given.extend(same.map(|(_, stored)| (entry.key.clone(), stored.clone())));
            }
            (!secret.entries.is_empty()).then(|| job.sealed(secret, given)).transpose()
        })
    }

    /// The real value of `key` in `secret`.
    pub fn get(mut self, secret: &Secret, key: &str) -> Result<Plaintext, Problem> {
        let entry = secret.entries.iter().find(|entry| entry.key == key);
        self.plaintext(secret, entry.ok_or_else(|| secret.problem(without_value(key), secret.line, "is not there"))?)
    }

    /// The real value of an entry, whether it is encrypted or not.
    fn plaintext(&mut self, secret: &Secret, entry: &Entry) -> Result<Plaintext, Problem> {
        if !entry.is_ciphertext() {
            return secret.content(entry);
        }
        secret.refuse_doubt(entry)?;
        self.cipher.decrypt(&entry.text).map_err(|error| secret.problem(&entry.key, entry.line, error))
    }

    fn for_each_secret(
        mut self,
        mut plan: impl FnMut(&mut Job, &Secret) -> Result<Option<Plan>, Problem>,
    ) -> Result<Planned, Problem> {
        let file = self.file;
        let plan = |secret: &Secret| if secret.managed_by.is_some() { Ok(None) } else { plan(&mut self, secret) };
        let plans = file.secrets.iter().map(plan).collect::<Result<Vec<_>, _>>()?;
        Ok(Planned { plans, values: self.values })
    }

    /// The plan that leaves every value encrypted. `texts` has those that are settled already.
    fn sealed(&mut self, secret: &Secret, mut texts: BTreeMap<String, String>) -> Result<Plan, Problem> {
        let mut section = Some("data");
        for entry in &secret.entries {
            if texts.contains_key(&entry.key) {
                continue;
            }
            let text = match Message::read(entry.text.as_bytes()) {
                Ok(_) => secret.refuse_doubt(entry).map(|()| entry.text.clone())?,
                Err(Flaw::Plain) => self.seal(secret, &entry.key, entry.line, &secret.content(entry)?)?,
                Err(flaw) => {
                    let predicate =
                        format!("{flaw}; restore it from git's history, or give it anew with `ksp gpg set`");
                    return Err(secret.problem(&entry.key, entry.line, predicate));
                }
            };
            // Armor can stay as it is only in `stringData`.
            if !entry.in_data && !is_base64(&text) {
                section = None;
            }
            texts.insert(entry.key.clone(), text);
        }
        Ok(Plan { texts, section, marker: GPG })
    }

    fn seal(&mut self, secret: &Secret, key: &str, line: usize, plaintext: &[u8]) -> Result<String, Problem> {
        self.values += 1;
        self.cipher.encrypt(secret, plaintext).map_err(|error| secret.problem(key, line, error))
    }
}

fn is_base64(text: &str) -> bool {
    leading_base64(text.as_bytes()).is_clean && !text.contains([' ', '\t'])
}
