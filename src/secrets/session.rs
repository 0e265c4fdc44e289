//! One command that reads or changes the values in files. Changes are made in memory, checked, and saved together.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::files::{self, Change, Reach, Search, Target};
use super::keys::Keys;
use super::overlays::{self, Expectation};
use super::run::{Failure, Observer, fail_on};
use super::scheme::Plaintext;
use super::stored::{Entry, Problem, Stored};
use super::workflow::{Job, Planned};
use super::{generators, leftovers};
use crate::check::secrets::{Policies, Policy};
use crate::document::quoted;
use crate::sealed::dotenv::is_key;
use crate::sealed::format::Format;
use crate::sealed::generator::InputKind;

pub(crate) struct Session<'a> {
    pub keys: Keys<'a>,
    pub(super) policies: Policies,
    pub(super) observer: &'a dyn Observer,
    /// The file that standard input stands for.
    pub filename: Option<PathBuf>,
}

/// One value, as the user names it.
pub(crate) struct Address<'a> {
    pub file: &'a Path,
    /// It may be left out for a file that is one value.
    pub key: Option<&'a str>,
    pub secret: Option<&'a str>,
}

/// The same, found.
pub(crate) struct Slot {
    pub target: Target,
    /// The Secret's place in the file.
    index: usize,
    pub key: String,
}

impl<'a> Session<'a> {
    /// If there are any `keys`, they are the recipients of every file.
    pub fn new(keys: &[String], observer: &'a dyn Observer) -> Session<'a> {
        Session { keys: Keys::new(keys, observer), policies: Policies::default(), observer, filename: None }
    }

    pub(super) fn search(&self, reach: Reach) -> Search<'_> {
        Search::new(reach, self.filename.as_deref(), &self.policies, self.observer)
    }

    /// Applies `job` to each file. `doing` names it, as in "encrypting file".
    pub(super) fn change_all(
        &mut self,
        targets: Vec<Target>,
        doing: &str,
        job: impl Fn(Job) -> Result<Planned, Problem>,
    ) -> Result<Vec<Change>, Failure> {
        // A missing key or a limit shows before any text is made, which can be six times the size of its values.
        let planned = self.keys.plan_all(&targets, doing, job)?;
        targets.into_iter().zip(planned).map(|(target, planned)| target.change(planned)).collect()
    }

    pub fn encrypt(&mut self, paths: &[PathBuf]) -> Result<Vec<Change>, Failure> {
        let configured = Policy { is_configured: true, ..Policy::default() };
        let reach = if self.keys.named_for(&configured).is_empty() { Reach::Plain } else { Reach::Generated };
        let targets = self.search(reach).at_least_one(paths)?;
        if let Some(target) =
            targets.iter().find(|each| each.file.format == Format::Nested && each.file.hints.fields.is_empty())
        {
            let advice = "say under `fields` in .ksp.yaml which of this file's values are secret";
            return Err(target.blame(&Problem::new(None, advice)).into());
        }
        let mut changes = self.change_all(targets, "encrypting file", |job| job.encrypt())?;
        self.settle(&mut changes, &Expectation::default())?;
        Ok(changes)
    }

    /// With `to_keep`, the results will take the files' places. Otherwise they are to be printed as one text.
    pub fn decrypt(&mut self, paths: &[PathBuf], to_keep: bool) -> Result<Vec<Change>, Failure> {
        let mut targets = match paths {
            [path] if !to_keep && !path.is_dir() => vec![self.search(Reach::Plain).one(path)?],
            _ => self.search(Reach::Plain).at_least_one(paths)?,
        };
        if !to_keep && targets.len() > 1 {
            let is_manifest = |target: &Target| target.file.format == Format::Manifests;
            targets
                .retain(|target| is_manifest(target) || target.file.secrets.iter().any(|each| each.has_ciphertext()));
            // A walk also comes upon the parts of generated Secrets, which `render` prints.
            if targets.iter().any(is_manifest) {
                let is_part = |target: &mut Target| {
                    !is_manifest(target) && !target.policy.hints.is_named && !paths.contains(&target.path)
                };
                for part in targets.extract_if(.., is_part) {
                    self.observer
                        .warn(&format!("{} is no manifest, so it is not printed; name it alone", part.path.display()));
                }
            }
            if let Some(other) = targets.iter().find(|target| targets.len() > 1 && !is_manifest(target)) {
                let advice = "this cannot be printed along with other files; name one, or pass -i";
                return Err(other.blame(&Problem::new(None, advice)).into());
            }
        }
        self.keys.unlock(&targets);
        self.change_all(targets, "decrypting file", |job| job.decrypt(to_keep))
    }

    /// Finds a value. With `may_create`, neither it nor its Secret nor its file need exist.
    pub fn find(&mut self, address: &Address, may_create: bool) -> Result<Slot, Failure> {
        let target = match may_create {
            true => files::open_or_create(address.file, address.secret, address.key, &self.policies, self.observer)?,
            false => self.search(Reach::Plain).one(address.file)?,
        };
        let secret = target.secret(address.secret)?;
        let index = target.file.secrets.iter().position(|each| std::ptr::eq(each, secret)).unwrap_or_default();
        let key = match (target.file.format, address.key) {
            (Format::Whole, key) if key.is_none_or(|key| names_whole_file(&target, key)) => Entry::WHOLE_FILE,
            (Format::Whole, _) => {
                return Err(target.blame(&Problem::new(None, "this file is one value, so leave out the key")).into());
            }
            (_, None) => return Err(target.blame(&Problem::new(None, "name a key after the file")).into()),
            (Format::Generators, Some(key)) if let Some(input) = self.generator_input(&target, index, key)? => {
                return self.find(&Address { file: &input, secret: None, ..*address }, may_create);
            }
            (_, Some(key)) => key,
        };
        if may_create {
            if !matches!(target.file.format, Format::Whole | Format::Nested) && !is_key(key) || key.contains('=') {
                let shown = quoted(super::names::without_value(key));
                return Err(format!(
                    "{shown} cannot be a key: a Secret's keys have only letters, digits, `-`, `_` and `.`"
                )
                .into());
            }
            // Before the prompt, so that nobody types a value in vain.
            let blame = |error| target.blame(&secret.problem(key, secret.line, error));
            self.keys.require_recipients(&target, secret).map_err(blame)?;
        }
        Ok(Slot { key: key.to_owned(), target, index })
    }

    /// The file from which a kustomization's generator takes `key`, if it takes it from one.
    fn generator_input(&self, kustomization: &Target, index: usize, key: &str) -> Result<Option<PathBuf>, Failure> {
        let Some(folder) = kustomization.policy.real_path.parent() else { return Ok(None) };
        for input in self.policies.inputs_in(folder).iter().filter(|input| input.secret_index == Some(index)) {
            let path = crate::files::from_here(&input.path);
            let has_key = match input.kind {
                InputKind::File => input.key == key,
                InputKind::Env => self.search(Reach::Plain).one(&path)?.file.secrets[0].texts().contains_key(key),
            };
            if has_key {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    pub fn get(&mut self, Slot { target, index, key }: &Slot) -> Result<Plaintext, Failure> {
        self.keys.work(target, |job| job.get(&target.file.secrets[*index], key))
    }

    pub fn set(&mut self, Slot { target, index, key }: Slot, value: &[u8]) -> Result<Vec<Change>, Failure> {
        let planned = self.keys.work(&target, |job| job.set(&target.file.secrets[index], &key, value))?;
        let mut changed_keys: Vec<String> = target.policy.readers.iter().map(|input| input.key.clone()).collect();
        changed_keys.push(key);
        let is_new = target.on_disk.is_none();
        let expectation = Expectation { changed_keys, adds_a_secret: is_new, ..Expectation::default() };
        let mut changes = vec![target.change(planned)?];
        self.settle(&mut changes, &expectation)?;
        Ok(changes)
    }

    pub fn unset(&mut self, Slot { target, index, key }: Slot) -> Result<Vec<Change>, Failure> {
        if target.file.format == Format::Whole {
            return Err(target
                .blame(&Problem::new(None, "this file is one value, so delete the file, and what names it"))
                .into());
        }
        let planned = self.keys.work(&target, |job| job.unset(&target.file.secrets[index], &key))?;
        Ok(vec![target.change(planned)?])
    }

    /// Adds what else must change along with files that were encrypted, and refuses if anything would stay readable or
    /// be deployed differently.
    pub(super) fn settle(&mut self, changes: &mut Vec<Change>, expectation: &Expectation) -> Result<(), Failure> {
        generators::complete(changes, &mut self.keys, &self.policies)?;
        fail_on(
            changes.iter().flat_map(|change| self.leftovers(&change.target, &change.target.file, &change.result.file)),
        )?;
        overlays::compare(changes, expectation, self.keys.written())
    }

    /// Why `after` must not be saved, which was made by encrypting `plain`, a version of `target`.
    pub(super) fn leftovers(&self, target: &Target, plain: &Stored, after: &Stored) -> Vec<String> {
        let mut found = leftovers::find(plain, after);
        found.warnings.iter().for_each(|problem| self.observer.warn(&target.blame(problem)));
        let has_hard_links = !target.is_stdin() && target.path.metadata().is_ok_and(|metadata| metadata.nlink() > 1);
        if has_hard_links && target.file.has_plain_values() {
            found
                .refusals
                .push(Problem::new(None, "this file has another hard link, which would stay readable; remove it"));
        }
        found.refusals.iter().map(|problem| target.blame(problem)).collect()
    }
}

fn names_whole_file(target: &Target, key: &str) -> bool {
    target.path.ends_with(key) || target.policy.readers.iter().any(|input| input.key == key)
}

/// Gives the files their new content, all or none. Standard input is not saved.
pub(crate) fn save(changes: &[Change], is_plain: bool) -> Result<(), Failure> {
    let needed = changes.iter().filter(|change| change.is_needed() && !change.target.is_stdin());
    Ok(files::replace_all(&needed.map(|change| change.replacement(is_plain)).collect::<Vec<_>>())?)
}
