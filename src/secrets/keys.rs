//! Which keys a file's values are encrypted to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::files::Target;
use super::gpg::named_readers;
use super::keyring::Keyring;
use super::recipients::{self, Recipient};
use super::run::{Failure, Observer};
use super::scheme::{DecryptError, Encrypt, PLAINTEXT_LIMIT, Plaintext, Readers};
use super::stored::{Problem, Secret};
use super::workflow::{Cipher, Job, Planned};
use crate::check::secrets::Policy;
use crate::document::encode_base64;
use crate::sealed::Reader;
use crate::sealed::recipients::Source;
use crate::sealed::team::Team;

const VARIABLE: &str = "KSP_GPG_KEYS";

/// The keys of one run. Each is looked up once, and each set of recipients gets one session key.
pub(crate) struct Keys<'a> {
    given: Vec<Source>,
    /// Those of the environment, which count only where no `.ksp.yaml` names recipients.
    fallback: Vec<Source>,
    found: HashMap<Source, Vec<Recipient>>,
    encryptors: BTreeMap<BTreeSet<Reader>, Box<dyn Encrypt>>,
    used: BTreeMap<Reader, Recipient>,
    dropped: BTreeSet<Reader>,
    /// The plaintext of each value that this run has written, so that it can be compared without a private key.
    written: HashMap<String, Plaintext>,
    /// Where to take the keys of files that are not written yet.
    substitutes: HashMap<Source, Source>,
    has_warned: bool,
    pub(super) keyring: Keyring,
    pub(super) observer: &'a dyn Observer,
}

/// Key files, age recipients, or ids in the keyring.
fn sources<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Source> {
    let names = names.map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| Source::new(name, Path::new(""), |path| path.exists() && !path.is_dir())).collect()
}

impl<'a> Keys<'a> {
    /// If there are any `names`, they are the recipients of every file.
    pub fn new(names: &[String], observer: &'a dyn Observer) -> Keys<'a> {
        Keys {
            given: sources(names.iter().map(String::as_str)),
            fallback: sources(std::env::var(VARIABLE).unwrap_or_default().split(',')),
            found: HashMap::new(),
            encryptors: BTreeMap::new(),
            used: BTreeMap::new(),
            dropped: BTreeSet::new(),
            written: HashMap::new(),
            substitutes: HashMap::new(),
            has_warned: false,
            keyring: Keyring::for_one_run(),
            observer,
        }
    }

    /// Such as " to 0123456789ABCDEF (Ann)", if anything was encrypted.
    pub fn used(&self) -> String {
        let names: Vec<String> = self.used.values().map(ToString::to_string).collect();
        if names.is_empty() { String::new() } else { format!(" to {}", names.join(", ")) }
    }

    /// Everyone who could read a Secret's old values, and cannot read its new ones.
    pub fn dropped(&self) -> Option<Readers> {
        (!self.dropped.is_empty()).then(|| named_readers(None, &Vec::from_iter(self.dropped.iter().cloned())))
    }

    /// Has the keys of `missing` taken from `actual`.
    pub(super) fn substitute(&mut self, missing: Source, actual: Source) {
        self.substitutes.insert(missing, actual);
    }

    /// The plaintexts of the values that this run has encrypted, by their stored text.
    pub(super) fn written(&self) -> &HashMap<String, Plaintext> {
        &self.written
    }

    /// Runs an operation on a file with the keys that are right for it.
    pub fn work<T>(&mut self, target: &Target, job: impl FnOnce(Job) -> Result<T, Problem>) -> Result<T, Failure> {
        job(Job::new(&target.file, &mut self.cipher(target))).map_err(|problem| target.blame(&problem).into())
    }

    /// Plans the change of every file. `doing` names the operation, as in "encrypting file".
    pub(super) fn plan_all(
        &mut self,
        targets: &[Target],
        doing: &str,
        job: impl Fn(Job) -> Result<Planned, Problem>,
    ) -> Result<Vec<Planned>, Failure> {
        let plan = |(index, target)| {
            self.observer.start(doing, index, targets.len());
            self.work(target, &job)
        };
        targets.iter().enumerate().map(plan).collect()
    }

    /// Gets ready to decrypt all the values of these files.
    pub(super) fn unlock<'t>(&self, targets: impl IntoIterator<Item = &'t Target>) {
        let entries =
            targets.into_iter().flat_map(|target| target.file.own_secrets()).flat_map(|secret| &secret.entries);
        self.keyring.unlock_all(entries.map(|entry| entry.text.as_str()), self.observer);
    }

    pub(super) fn cipher<'b>(&'b mut self, target: &'b Target) -> impl Cipher {
        FileKeys { keys: self, target, chosen: None }
    }

    /// The recipients that the user has named for a file, in whichever way. They may be none.
    pub(super) fn named_for<'b>(&'b self, policy: &'b Policy) -> &'b [Source] {
        match (&self.given[..], policy.is_configured) {
            ([], true) => &policy.recipients,
            ([], false) => &self.fallback,
            (given, _) => given,
        }
    }

    /// Those who may read a file, if the user has named any.
    pub(super) fn team(&mut self, policy: &Policy) -> Result<Option<Team>, String> {
        let named = self.named_for(policy).to_vec();
        let recipients = self.resolve(&named)?;
        Ok((!recipients.is_empty())
            .then(|| Team { members: recipients.iter().map(Recipient::member).collect(), in_keyring: 0 }))
    }

    /// Fails if a value of this Secret could not be encrypted. The error completes "the value of KEY ...".
    pub(super) fn require_recipients(&mut self, target: &Target, secret: &Secret) -> Result<(), Failure> {
        recipients::scheme_of(&self.recipients(target, secret)?).map(drop)
    }

    fn recipients(&mut self, target: &Target, secret: &Secret) -> Result<Vec<Recipient>, Failure> {
        let named = self.named_for(&target.policy).to_vec();
        if !named.is_empty() {
            self.warn_of_other_recipients(target);
            return Ok(self.resolve(&named)?);
        }
        match (target.policy.is_configured, target.is_stdin() && target.policy.real_path.as_os_str().is_empty()) {
            (true, true) => Err("needs recipients; say with --filename which file this is for, or pass --keys".into()),
            (true, false) => Err("needs recipients, and no entry of `secrets` in .ksp.yaml gives any for this file; \
                                  add its path there, or pass --keys"
                .into()),
            (false, _) => {
                let advice = "the other values are encrypted to it, so import it or pass --keys";
                Ok(self.resolve(&inherited(target, secret)?).map_err(|error| format!("{error}; {advice}"))?)
            }
        }
    }

    fn resolve(&mut self, sources: &[Source]) -> Result<Vec<Recipient>, String> {
        let mut recipients = BTreeMap::new();
        for source in sources {
            if !self.found.contains_key(source) {
                let found = Recipient::resolve(self.substitutes.get(source).unwrap_or(source))?;
                found.iter().filter_map(Recipient::expiry_warning).for_each(|warning| self.observer.warn(&warning));
                self.found.insert(source.clone(), found);
            }
            recipients.extend(self.found[source].iter().map(|recipient| (recipient.id(), recipient.clone())));
        }
        Ok(recipients.into_values().collect())
    }

    fn warn_of_other_recipients(&mut self, target: &Target) {
        let (configured, path) = (&target.policy.recipients, target.path.display());
        let warning = match (&self.given, &self.fallback) {
            _ if self.has_warned || configured.is_empty() => return,
            (given, _) if given == configured => return,
            (given, _) if !given.is_empty() => {
                format!("--keys overrides the recipients that .ksp.yaml gives for {path}")
            }
            (_, fallback) if fallback.is_empty() || fallback == configured => return,
            _ => format!("{VARIABLE} is not used, since .ksp.yaml gives the recipients for {path}"),
        };
        self.has_warned = true;
        self.observer.warn(&warning);
    }
}

/// The OpenPGP recipients of the Secret's other values or, if it has none, of the file's.
fn inherited(target: &Target, secret: &Secret) -> Result<Vec<Source>, Failure> {
    // In `edit` the Secret at hand is all plain, so its stored version is looked up.
    let all = &target.file.secrets;
    let same = all.iter().filter(|stored| (&stored.name, &stored.namespace) == (&secret.name, &secret.namespace));
    let mut sets: BTreeSet<Vec<Reader>> = same.flat_map(Secret::readers).collect();
    if sets.is_empty() {
        sets = all.iter().chain([secret]).flat_map(Secret::readers).collect();
    }
    let source =
        |reader: &Reader| if let Reader::Gpg(id) = reader { Some(Source::Keyring(format!("0x{id}"))) } else { None };
    let why = match (sets.pop_first(), sets.is_empty()) {
        (Some(readers), true) => match readers.iter().map(source).collect() {
            Some(sources) => return Ok(sources),
            None => "the other values do not name theirs",
        },
        (Some(_), false) => "the other values do not agree on theirs",
        (None, _) => "none are given",
    };
    Err(format!("needs recipients, and {why}; pass --keys, or list them under `secrets` in .ksp.yaml").into())
}

struct FileKeys<'a, 'run> {
    keys: &'a mut Keys<'run>,
    target: &'a Target,
    /// The recipients of the Secret that was met last, by its namespace and name.
    chosen: Option<((String, String), BTreeSet<Reader>)>,
}

impl FileKeys<'_, '_> {
    fn choose(&mut self, secret: &Secret) -> Result<BTreeSet<Reader>, Failure> {
        let recipients = self.keys.recipients(self.target, secret)?;
        let ids: BTreeSet<Reader> = recipients.iter().map(Recipient::id).collect();
        if !self.keys.encryptors.contains_key(&ids) {
            self.keys.encryptors.insert(ids.clone(), recipients::encryptor(&recipients)?);
        }
        let kept: BTreeSet<Reader> = recipients.iter().flat_map(|recipient| recipient.member().readers).collect();
        self.keys.dropped.extend(secret.readers().flatten().filter(|reader| !kept.contains(reader)));
        self.keys.used.extend(recipients.into_iter().map(|recipient| (recipient.id(), recipient)));
        Ok(ids)
    }
}

impl Cipher for FileKeys<'_, '_> {
    fn encrypt(&mut self, secret: &Secret, plaintext: &[u8]) -> Result<String, Failure> {
        if plaintext.len() > PLAINTEXT_LIMIT {
            return Err(format!("is larger than {} MiB, and a Secret holds only 1 MiB", PLAINTEXT_LIMIT >> 20).into());
        }
        let identity = (secret.namespace.clone(), secret.name.clone());
        let ids = match self.chosen.take() {
            Some((last, ids)) if last == identity => ids,
            _ => self.choose(secret)?,
        };
        let message = self.keys.encryptors.get_mut(&ids).ok_or("has no recipients")?.encrypt(plaintext);
        let stored = encode_base64(&message.map_err(|error| format!("could not be encrypted: {error}"))?);
        self.keys.written.insert(stored.clone(), plaintext.to_vec().into());
        self.chosen = Some((identity, ids));
        self.keys.observer.tick();
        Ok(stored)
    }

    fn decrypt(&mut self, stored: &str) -> Result<Plaintext, DecryptError> {
        let mut plaintext = self.keys.keyring.decrypt(stored);
        if let Err(error) = &mut plaintext {
            error.name_readers(&self.target.policy.recipients);
        }
        self.keys.observer.tick();
        plaintext
    }
}
