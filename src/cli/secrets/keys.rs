//! Which keys a file's values are encrypted to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::Failure;
use super::files::Target;
use super::terminal::{Progress, note};
use crate::rules::secret::message::Message;
use crate::rules::secret::packets::KeyId;
use crate::rules::secret::recipients::Source;
use crate::secrets::Gpg;
use crate::secrets::gpg::{self, DecryptError, Encryptor, Plaintext, Recipient};
use crate::secrets::stored::{Problem, Secret};
use crate::secrets::workflow::{Cipher, Job};

#[derive(clap::Args, Default)]
pub(in crate::cli) struct KeyOptions {
    /// Who can read the values: a public key file, or an id in your keyring. Repeat it, or separate with commas
    ///
    /// Without it, the recipients that .ksp.yaml gives for the file count, or else those of its other values.
    #[arg(short, long, env = "KSP_GPG_KEYS", value_name = "ID_OR_KEY_FILE", value_delimiter = ',')]
    keys: Vec<String>,
}

/// The keys of one run. Each is looked up once, and each set of recipients gets one session key.
pub(super) struct Keys {
    given: Vec<Source>,
    found: HashMap<Source, Vec<Recipient>>,
    encryptors: BTreeMap<BTreeSet<KeyId>, Encryptor>,
    /// Everyone that this run has encrypted to.
    pub used: BTreeMap<KeyId, Recipient>,
    /// Everyone who could read a Secret's old values, and cannot read its new ones.
    pub dropped: BTreeSet<KeyId>,
    gpg: Gpg,
    pub progress: Progress,
}

impl Keys {
    pub fn new(options: &KeyOptions) -> Keys {
        let names = options.keys.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        Keys {
            given: names.map(|name| Source::new(name, Path::new(""), |path| path.exists() && !path.is_dir())).collect(),
            found: HashMap::new(),
            encryptors: BTreeMap::new(),
            used: BTreeMap::new(),
            dropped: BTreeSet::new(),
            gpg: Gpg::for_one_run(),
            progress: Progress::default(),
        }
    }

    /// Runs an operation on a file with the keys that are right for it.
    pub fn work<T>(&mut self, target: &Target, job: impl FnOnce(Job) -> Result<T, Problem>) -> Result<T, Failure> {
        job(Job::new(&target.file, &mut self.cipher(target))).map_err(|problem| target.blame(&problem).into())
    }

    pub fn cipher<'a>(&'a mut self, target: &'a Target) -> impl Cipher {
        FileKeys { keys: self, target, chosen: None }
    }

    /// The recipients for a Secret of a file, or why there are none. The error completes "the value of KEY ...".
    pub fn recipients(&mut self, target: &Target, secret: &Secret) -> Result<Vec<Recipient>, Failure> {
        let configured = target.configured.clone();
        let is_inherited = self.given.is_empty() && configured.is_empty();
        if !self.given.is_empty() && !configured.is_empty() && self.given != configured && self.found.is_empty() {
            note(format!(
                "warning: --keys or KSP_GPG_KEYS overrides the recipients that .ksp.yaml gives for {}",
                target.path.display()
            ));
        }
        let sources = match () {
            _ if is_inherited => inherited(target, secret)?,
            _ if self.given.is_empty() => configured,
            _ => self.given.clone(),
        };
        let mut recipients = BTreeMap::new();
        for source in sources {
            if !self.found.contains_key(&source) {
                let advice = if is_inherited {
                    "; the other values are encrypted to it, so import it or pass --keys"
                } else {
                    ""
                };
                let found = gpg::resolve(&source).map_err(|error| format!("{error}{advice}"))?;
                self.found.insert(source.clone(), found);
            }
            recipients.extend(self.found[&source].iter().map(|recipient| (recipient.id, recipient.clone())));
        }
        Ok(recipients.into_values().collect())
    }
}

/// Each set of keys that some value of the Secret is encrypted to.
fn readers(secret: &Secret) -> impl Iterator<Item = Vec<KeyId>> {
    secret.entries.iter().filter_map(|entry| Some(Message::read(entry.text.as_bytes()).ok()?.recipients))
}

/// The recipients of the Secret's other values or, if it has none, of the file's.
fn inherited(target: &Target, secret: &Secret) -> Result<Vec<Source>, Failure> {
    // In `edit` the Secret at hand is all plain, so its stored version is looked up.
    let all = &target.file.secrets;
    let same = all.iter().filter(|stored| (&stored.name, &stored.namespace) == (&secret.name, &secret.namespace));
    let mut sets: BTreeSet<Vec<KeyId>> = same.flat_map(readers).collect();
    if sets.is_empty() {
        sets = all.iter().flat_map(readers).collect();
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

struct FileKeys<'a> {
    keys: &'a mut Keys,
    target: &'a Target,
    /// The recipients of the Secret that was met last, by its namespace and name.
    chosen: Option<((String, String), BTreeSet<KeyId>)>,
}

impl FileKeys<'_> {
    fn choose(&mut self, secret: &Secret) -> Result<BTreeSet<KeyId>, Failure> {
        let recipients = self.keys.recipients(self.target, secret)?;
        let ids: BTreeSet<KeyId> = recipients.iter().map(|recipient| recipient.id).collect();
        if !self.keys.encryptors.contains_key(&ids) {
            self.keys.encryptors.insert(ids.clone(), Encryptor::new(&recipients)?);
        }
        let is_kept = |id: &KeyId| recipients.iter().any(|recipient| recipient.all_ids.contains(id));
        self.keys.dropped.extend(readers(secret).flatten().filter(|id| !is_kept(id)));
        self.keys.used.extend(recipients.into_iter().map(|recipient| (recipient.id, recipient)));
        Ok(ids)
    }
}

impl Cipher for FileKeys<'_> {
    fn encrypt(&mut self, secret: &Secret, plaintext: &[u8]) -> Result<String, Failure> {
        let identity = (secret.namespace.clone(), secret.name.clone());
        let ids = match self.chosen.take() {
            Some((last, ids)) if last == identity => ids,
            _ => self.choose(secret)?,
        };
        let encrypted = self.keys.encryptors.get_mut(&ids).ok_or("has no recipients")?.encrypt(plaintext)?;
        self.chosen = Some((identity, ids));
        self.keys.progress.tick();
        Ok(encrypted)
    }

    fn decrypt(&mut self, stored: &str) -> Result<Plaintext, DecryptError> {
        let mut plaintext = self.keys.gpg.decrypt(stored);
        if let Err(error) = &mut plaintext {
            error.name_readers(self.target.configured.clone());
        }
        self.keys.progress.tick();
        plaintext
    }
}
