//! Which keys a file's values are encrypted to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::files::Target;
use super::gpg::{self, DecryptError, Encryptor, Plaintext, Readers, Recipient};
use super::stored::{Problem, Secret};
use super::workflow::{Cipher, Job, Planned, Rewritten};
use super::{Failure, Gpg, Observer};
use crate::sealed::packets::KeyId;
use crate::sealed::recipients::Source;

/// The keys of one run. Each is looked up once, and each set of recipients gets one session key.
pub(crate) struct Keys<'a> {
    given: Vec<Source>,
    found: HashMap<Source, Vec<Recipient>>,
    encryptors: BTreeMap<BTreeSet<KeyId>, Encryptor>,
    used: BTreeMap<KeyId, Recipient>,
    dropped: BTreeSet<KeyId>,
    has_warned_of_override: bool,
    gpg: Gpg,
    observer: &'a dyn Observer,
}

impl<'a> Keys<'a> {
    /// `names` are key files, or ids in the keyring. If there are any, they are the recipients of every file.
    pub fn new(names: &[String], observer: &'a dyn Observer) -> Keys<'a> {
        let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        Keys {
            given: names.map(|name| Source::new(name, Path::new(""), |path| path.exists() && !path.is_dir())).collect(),
            found: HashMap::new(),
            encryptors: BTreeMap::new(),
            used: BTreeMap::new(),
            dropped: BTreeSet::new(),
            has_warned_of_override: false,
            gpg: Gpg::for_one_run(),
            observer,
        }
    }

    /// Everyone that this run has encrypted to.
    pub fn used(&self) -> impl Iterator<Item = &Recipient> {
        self.used.values()
    }

    /// Everyone who could read a Secret's old values, and cannot read its new ones.
    pub fn dropped(&self) -> Option<Readers> {
        (!self.dropped.is_empty()).then(|| Readers::look_up(None, self.dropped.iter().copied()))
    }

    /// Rewrites every file, in memory. `doing` names the operation, as in "encrypting file".
    pub fn rewrite_all(
        &mut self,
        targets: &[Target],
        doing: &str,
        job: impl Fn(Job) -> Result<Planned, Problem>,
    ) -> Result<Vec<Rewritten>, Failure> {
        // A missing key or a limit shows before any text is made, which can be six times the size of its values.
        let mut planned = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            self.observer.start(doing, index, targets.len());
            planned.push(self.work(target, &job)?);
        }
        targets.iter().zip(planned).map(|(target, planned)| carry_out(target, planned)).collect()
    }

    /// Rewrites one file, in memory.
    pub fn rewrite(
        &mut self,
        target: &Target,
        job: impl FnOnce(Job) -> Result<Planned, Problem>,
    ) -> Result<Rewritten, Failure> {
        carry_out(target, self.work(target, job)?)
    }

    /// Runs an operation on a file with the keys that are right for it.
    pub fn work<T>(&mut self, target: &Target, job: impl FnOnce(Job) -> Result<T, Problem>) -> Result<T, Failure> {
        job(Job::new(&target.file, &mut self.cipher(target))).map_err(|problem| target.blame(&problem).into())
    }

    pub(super) fn cipher<'b>(&'b mut self, target: &'b Target) -> impl Cipher {
        FileKeys { keys: self, target, chosen: None }
    }

    /// The recipients for a Secret of a file, or why there are none. The error completes "the value of KEY ...".
    pub fn recipients(&mut self, target: &Target, secret: &Secret) -> Result<Vec<Recipient>, Failure> {
        let (sources, advice) = if !self.given.is_empty() {
            self.warn_of_override(target);
            (self.given.clone(), "")
        } else if !target.configured.is_empty() {
            (target.configured.clone(), "")
        } else {
            (inherited(target, secret)?, "; the other values are encrypted to it, so import it or pass --keys")
        };
        let mut recipients = BTreeMap::new();
        for source in sources {
            if !self.found.contains_key(&source) {
                let found = gpg::resolve(&source).map_err(|error| format!("{error}{advice}"))?;
                self.found.insert(source.clone(), found);
            }
            recipients.extend(self.found[&source].iter().map(|recipient| (recipient.id, recipient.clone())));
        }
        Ok(recipients.into_values().collect())
    }

    fn warn_of_override(&mut self, target: &Target) {
        if !self.has_warned_of_override && !target.configured.is_empty() && target.configured != self.given {
            self.has_warned_of_override = true;
            let path = target.path.display();
            self.observer
                .warn(&format!("--keys or KSP_GPG_KEYS overrides the recipients that .ksp.yaml gives for {path}"));
        }
    }
}

fn carry_out(target: &Target, planned: Planned) -> Result<Rewritten, Failure> {
    planned.carry_out(&target.file).map_err(|problem| target.blame(&problem).into())
}

/// The recipients of the Secret's other values or, if it has none, of the file's.
fn inherited(target: &Target, secret: &Secret) -> Result<Vec<Source>, Failure> {
    // In `edit` the Secret at hand is all plain, so its stored version is looked up.
    let all = &target.file.secrets;
    let same = all.iter().filter(|stored| (&stored.name, &stored.namespace) == (&secret.name, &secret.namespace));
    let mut sets: BTreeSet<Vec<KeyId>> = same.flat_map(Secret::readers).collect();
    if sets.is_empty() {
        sets = all.iter().flat_map(Secret::readers).collect();
    }
    let why = match (sets.pop_first(), sets.is_empty()) {
        (Some(ids), true) if !ids.contains(&KeyId::HIDDEN) => {
            return Ok(ids.iter().map(|id| Source::Keyring(format!("0x{id}"))).collect());
        }
        (Some(_), _) => "the other values do not agree on theirs, or hide them",
        (None, _) => "none are given",
    };
    Err(format!("needs recipients, and {why}; pass --keys, or list them under `secrets` in .ksp.yaml").into())
}

struct FileKeys<'a, 'run> {
    keys: &'a mut Keys<'run>,
    target: &'a Target,
    /// The recipients of the Secret that was met last, by its namespace and name.
    chosen: Option<((String, String), BTreeSet<KeyId>)>,
}

impl FileKeys<'_, '_> {
    fn choose(&mut self, secret: &Secret) -> Result<BTreeSet<KeyId>, Failure> {
        let recipients = self.keys.recipients(self.target, secret)?;
        let ids: BTreeSet<KeyId> = recipients.iter().map(|recipient| recipient.id).collect();
        if !self.keys.encryptors.contains_key(&ids) {
            self.keys.encryptors.insert(ids.clone(), Encryptor::new(&recipients)?);
        }
        let is_kept = |id: &KeyId| recipients.iter().any(|recipient| recipient.all_ids.contains(id));
        self.keys.dropped.extend(secret.readers().flatten().filter(|id| !is_kept(id)));
        self.keys.used.extend(recipients.into_iter().map(|recipient| (recipient.id, recipient)));
        Ok(ids)
    }
}

impl Cipher for FileKeys<'_, '_> {
    fn encrypt(&mut self, secret: &Secret, plaintext: &[u8]) -> Result<String, Failure> {
        let identity = (secret.namespace.clone(), secret.name.clone());
        let ids = match self.chosen.take() {
            Some((last, ids)) if last == identity => ids,
            _ => self.choose(secret)?,
        };
        let encrypted = self.keys.encryptors.get_mut(&ids).ok_or("has no recipients")?.encrypt(plaintext)?;
        self.chosen = Some((identity, ids));
        self.keys.observer.tick();
        Ok(encrypted)
    }

    fn decrypt(&mut self, stored: &str) -> Result<Plaintext, DecryptError> {
        let mut plaintext = self.keys.gpg.decrypt(stored);
        if let Err(error) = &mut plaintext {
            error.name_readers(self.target.configured.clone());
        }
        self.keys.observer.tick();
        plaintext
    }
}
