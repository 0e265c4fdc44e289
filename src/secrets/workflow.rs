//! What `encrypt`, `decrypt`, `set`, `edit` and `rekey` do to the values of one file.

use std::collections::{BTreeMap, HashMap};

use super::names::without_value;
use super::run::Failure;
use super::scheme::{DecryptError, Plaintext};
use super::stored::{Entry, Plan, Problem, Secret, Stored};
use crate::document::encode_base64;
use crate::sealed::format::Format;
use crate::sealed::marker::DONE;
use crate::sealed::message::{Message, is_ciphertext};
use crate::sealed::packets::leading_base64;
use crate::sealed::search::{Ciphertext, ciphertexts};
use crate::sealed::{Flaw, Scheme};

/// The keys for one file. An error of `encrypt` completes "the value of KEY ...".
pub(crate) trait Cipher {
    fn encrypt(&mut self, secret: &Secret, plaintext: &[u8]) -> Result<String, Failure>;
    fn decrypt(&mut self, stored: &str) -> Result<Plaintext, DecryptError>;
}

/// What an operation will make of a file. All the work with keys is done.
pub(crate) struct Planned {
    pub plans: Vec<Option<Plan>>,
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

impl<'a> Job<'a> {
    pub fn new(file: &'a Stored, cipher: &'a mut dyn Cipher) -> Job<'a> {
        Job { file, cipher, values: 0 }
    }

    /// Encrypts the values that are plain. A file that has none stays byte for byte.
    pub fn encrypt(self) -> Result<Planned, Problem> {
        self.encrypt_some(|_| true)
    }

    /// The same, for the Secrets whose place in the file `is_meant` accepts.
    pub fn encrypt_some(self, is_meant: impl Fn(usize) -> bool) -> Result<Planned, Problem> {
        self.for_each_secret(|job, index, secret| {
            if !is_meant(index) {
                return Ok(None);
            }
            let (before, plan) = (job.values, job.sealed(secret, BTreeMap::new())?);
            let can_be_marked = matches!(job.file.format, Format::Manifests | Format::Generators);
            let lacks_marker = can_be_marked && Scheme::from_marker(&secret.marker).is_none();
            let is_untidy = !secret.entries.is_empty() && (lacks_marker || secret.has_leftovers);
            // A patch that removes a key must follow that key from `stringData` to `data`.
            Ok((job.values > before || is_untidy || secret.removes_from_string_data).then_some(plan))
        })
    }

    /// Encrypts every value as it stands, even one that is a message itself.
    pub fn encrypt_verbatim(self) -> Result<Planned, Problem> {
        self.for_each_secret(|job, _, secret| {
            let mut texts = BTreeMap::new();
            for entry in &secret.entries {
                texts.insert(entry.key.clone(), job.seal(secret, &entry.key, entry.line, &secret.content(entry)?)?);
            }
            let is_needed = !texts.is_empty() || secret.removes_from_string_data;
            Ok(is_needed.then(|| Plan { marker: marker_for(&texts), texts, section: Some("data") }))
        })
    }

    /// Gives `key` a value in `target`. The Secret's other values are encrypted too, if they are plain.
    pub fn set(self, target: &Secret, key: &str, value: &[u8]) -> Result<Planned, Problem> {
        self.for_each_secret(|job, _, secret| {
            if !std::ptr::eq(secret, target) {
                return Ok(None);
            }
            let given = BTreeMap::from([(key.to_owned(), job.seal(secret, key, secret.line, value)?)]);
            job.sealed(secret, given).map(Some)
        })
    }

    /// Takes `key` out of `target`, and changes nothing else.
    pub fn unset(self, target: &Secret, key: &str) -> Result<Planned, Problem> {
        let mut texts = target.texts();
        texts.remove(key).ok_or_else(|| missing(target, key))?;
        let mut plan = Some(Plan { texts, section: None, marker: "" });
        self.for_each_secret(|_, _, secret| Ok(plan.take_if(|_| std::ptr::eq(secret, target))))
    }

    /// Encrypts anew every value that is encrypted.
    pub fn rekey(self) -> Result<Planned, Problem> {
        self.for_each_secret(|job, _, secret| {
            let mut given = BTreeMap::new();
            for entry in &secret.entries {
                if entry.is_ciphertext() {
                    let plaintext = job.plaintext(secret, entry)?;
                    given.insert(entry.key.clone(), job.seal(secret, &entry.key, entry.line, &plaintext)?);
                } else if job.file.format != Format::Manifests {
                    // Unlike a Secret, another file may well have both kinds.
                    given.insert(entry.key.clone(), entry.text.clone());
                }
            }
            secret.has_ciphertext().then(|| job.sealed(secret, given)).transpose()
        })
    }

    /// Writes the values in plain, and marks their Secrets `done`. With `to_keep`, the result will take the place of
    /// the file, so it must be one that `encrypt` turns back.
    pub fn decrypt(self, to_keep: bool) -> Result<Planned, Problem> {
        self.for_each_secret(|job, _, secret| {
            if !secret.has_ciphertext() {
                return Ok(None);
            }
            let (mut as_text, mut as_base64) = (BTreeMap::new(), BTreeMap::new());
            for entry in &secret.entries {
                let plaintext = job.plaintext(secret, entry)?;
                let refuse = |why: &str| Err(secret.problem(&entry.key, entry.line, format!("{why}; use `ksp get`")));
                if to_keep && holds_ciphertext(&plaintext) {
                    return refuse("holds an encrypted message itself, which `encrypt` would take for one of its own");
                }
                if to_keep && !entry.is_listed {
                    return refuse("is not among the `fields` in .ksp.yaml, so `encrypt` would leave it readable");
                }
                match (job.file.as_text(&plaintext), job.file.format) {
                    (Some(text), _) => drop(as_text.insert(entry.key.clone(), text.to_owned())),
                    (None, Format::Manifests | Format::Whole) => {}
                    (None, Format::Env) => {
                        return refuse("is binary or has a line break, which a `.env` file cannot hold");
                    }
                    (None, _) => return refuse("is binary, which this file cannot hold"),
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
    /// an encrypted message, which would be taken for ciphertext if it came back under another name.
    pub fn open(self, seen: &mut Seen) -> Result<Planned, Problem> {
        self.for_each_secret(|job, _, secret| {
            let mut texts = BTreeMap::new();
            for entry in &secret.entries {
                let plaintext = job.plaintext(secret, entry)?;
                let stored =
                    if is_base64(&entry.text) { entry.text.clone() } else { encode_base64(entry.text.as_bytes()) };
                // A field that `.ksp.yaml` does not list would not be encrypted again.
                let shown = job.file.as_text(&plaintext).filter(|_| entry.is_listed && !holds_ciphertext(&plaintext));
                texts.insert(entry.key.clone(), shown.unwrap_or(&stored).to_owned());
                seen.0.entry((secret.name.clone(), entry.key.clone())).or_default().push((plaintext, stored));
            }
            Ok((!texts.is_empty()).then_some(Plan { texts, section: Some("stringData"), marker: "" }))
        })
    }

    /// Encrypts what came back from the editor. A value that is as it was gets its old ciphertext.
    pub fn close(self, seen: &Seen) -> Result<Planned, Problem> {
        // Secrets of one name in several namespaces take their ciphertexts in turn.
        let mut turns: HashMap<(String, String), usize> = HashMap::new();
        self.for_each_secret(|job, _, secret| {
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
        self.plaintext(secret, entry.ok_or_else(|| missing(secret, key))?)
    }

    /// The real value of an entry, whether it is encrypted or not.
    fn plaintext(&mut self, secret: &Secret, entry: &Entry) -> Result<Plaintext, Problem> {
        if !entry.is_ciphertext() {
            return secret.content(entry);
        }
        self.refuse_doubt(secret, entry)?;
        self.cipher.decrypt(&entry.text).map_err(|error| secret.problem(&entry.key, entry.line, error))
    }

    /// `done` says that a value is the real one, and its shape says that it is to be decrypted. A wrong guess would
    /// change it.
    fn refuse_doubt(&self, secret: &Secret, entry: &Entry) -> Result<(), Problem> {
        if secret.marker != DONE {
            return Ok(());
        }
        let predicate = "is an encrypted message, though the Secret is marked `done`; \
                         write `ksp/inject: gpg` or `age` if it is to be decrypted, or else give it with `ksp set`";
        Err(secret.problem(&entry.key, entry.line, predicate))
    }

    fn for_each_secret(
        mut self,
        mut plan: impl FnMut(&mut Job, usize, &Secret) -> Result<Option<Plan>, Problem>,
    ) -> Result<Planned, Problem> {
        let file = self.file;
        let plan = |(index, secret): (usize, &Secret)| match secret.managed_by {
            Some(_) => Ok(None),
            None => plan(&mut self, index, secret),
        };
        let plans = file.secrets.iter().enumerate().map(plan).collect::<Result<Vec<_>, _>>()?;
        Ok(Planned { plans, values: self.values })
    }

    /// The plan that leaves every value encrypted. `texts` has those that are settled already.
    fn sealed(&mut self, secret: &Secret, mut texts: BTreeMap<String, String>) -> Result<Plan, Problem> {
        let mut section = Some("data");
        for entry in &secret.entries {
            if texts.contains_key(&entry.key) {
                continue;
            }
            let refuse = |predicate: &str| Err(secret.problem(&entry.key, entry.line, predicate));
            let text = match Message::read(entry.text.as_bytes()) {
                _ if secret.carries_ciphertext => self.seal(secret, &entry.key, entry.line, &secret.content(entry)?)?,
                Ok(_) => self.refuse_doubt(secret, entry).map(|()| entry.text.clone())?,
                Err(Flaw::Plain) => match ciphertexts(entry.text.as_bytes()).first() {
                    None => self.seal(secret, &entry.key, entry.line, &secret.content(entry)?)?,
                    Some((_, Ciphertext::Sops)) => {
                        return refuse("is sops's ciphertext, which pods would get as it is");
                    }
                    Some(_) => {
                        return refuse(
                            "has ciphertext inside it, which pods would get as it is; if they should, use `ksp set`",
                        );
                    }
                },
                Err(flaw) => {
                    return refuse(&format!("{flaw}; restore it from git's history, or give it anew with `ksp set`"));
                }
            };
            // Armor can stay as it is only in `stringData`.
            if !entry.in_data && !is_base64(&text) {
                section = None;
            }
            texts.insert(entry.key.clone(), text);
        }
        Ok(Plan { marker: marker_for(&texts), texts, section })
    }

    fn seal(&mut self, secret: &Secret, key: &str, line: usize, plaintext: &[u8]) -> Result<String, Problem> {
        self.values += 1;
        self.cipher.encrypt(secret, plaintext).map_err(|error| secret.problem(key, line, error))
    }
}

fn missing(secret: &Secret, key: &str) -> Problem {
    secret.problem(without_value(key), secret.line, "is not there")
}

/// That of the scheme which encrypted the values, or nothing if there are none.
fn marker_for(texts: &BTreeMap<String, String>) -> &'static str {
    texts.values().find_map(|text| Message::read(text.as_bytes()).ok()).map_or("", |message| message.scheme.marker())
}

fn holds_ciphertext(plaintext: &[u8]) -> bool {
    is_ciphertext(plaintext) || !ciphertexts(plaintext).is_empty()
}

fn is_base64(text: &str) -> bool {
    leading_base64(text.as_bytes()).is_clean && !text.contains([' ', '\t'])
}
