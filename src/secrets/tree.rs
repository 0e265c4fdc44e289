//! The objects that `render` and `diff` work on, and their decryption.

use std::collections::HashMap;
use std::sync::Arc;

use super::gpg::DecryptError;
use super::names::title;
use super::run::fail_on;
use super::{Failure, Gpg, Injectors, Observer};
use crate::check::{Deployed, Object, Options};
use crate::config::Config;
use crate::document::{Document, FieldPath, quoted};
use crate::files::classify;
use crate::finding::{Finding, Severity};
use crate::report::{Place, Report};
use crate::rules::secret::{GPG, UNMARKED, is_ciphertext, marker, values};

pub(crate) struct Tree {
    pub(super) session: Deployed,
    pub(super) objects: Vec<Object>,
    /// What reading had to say, and then judging.
    pub report: Report,
}

impl Tree {
    pub fn load(options: Options) -> Result<Tree, Failure> {
        let session = Deployed::open(options)?;
        let (objects, mut report) = session.objects();
        fail_on(std::mem::take(&mut report.failures))?;
        Ok(Tree { session, objects, report })
    }

    /// An error in reading stands for objects that are missing.
    pub(super) fn is_whole(&self) -> bool {
        self.report.count(Severity::Error) == 0
    }

    /// kubectl would take a sops file's ciphertext for the values.
    pub(super) fn refuse_sops(&self) -> Result<(), Failure> {
        let by_sops = self.objects.iter().filter(|object| classify::is_sops(&object.document));
        let advice = "is encrypted with sops; decrypt it with sops, or name it under `exclude` in .ksp.yaml";
        fail_on(by_sops.map(|object| format!("{}: {} {advice}", place(object, None), title(&object.document))))
    }

    /// Of two objects with one identity, the later would silently win: that may be another environment's.
    pub(super) fn refuse_repeats(&self) -> Result<(), Failure> {
        let (mut first_of, mut repeats) = (HashMap::new(), Vec::new());
        for object in &self.objects {
            let Some(key) = self.session.identity(&object.document) else { continue };
            let first: &Object = first_of.entry(key).or_insert(object);
            if !std::ptr::eq(first, object) {
                repeats.push([first, object]);
            }
        }
        let [pair, others @ ..] = &repeats[..] else { return Ok(()) };
        let (title, [one, other]) = (title(&pair[0].document), pair.map(|object| object.source.name.display()));
        let more = if others.is_empty() { String::new() } else { format!(", and so do {} more", others.len()) };
        let advice = "name one overlay or folder at a time";
        Err(format!("{title} comes twice, from {one} and from {other}{more}; {advice}").into())
    }

    /// The check of `secret/unmarked`, for a run that judges nothing else.
    pub(super) fn refuse_unmarked(&self) -> Result<(), Failure> {
        let is_unmarked = |object: &&Object| object.document.is_secret() && marker(&object.document).str().is_empty();
        let refusal = |object: &Object| {
            let (key, _) = values(object.document.root()).find(|(_, value)| is_ciphertext(value.str().as_bytes()))?;
            Some(blame(object, key, "is encrypted, but the Secret lacks the annotation `ksp/inject: gpg`"))
        };
        fail_on(self.objects.iter().filter(is_unmarked).filter_map(refusal))
    }
}

/// Decrypts Secrets one by one, and gathers why some could not be.
pub(crate) struct Opener<'a> {
    injectors: Injectors,
    gpg: Arc<Gpg>,
    config: Config,
    problems: Vec<String>,
    /// Every further Secret would fail in the same way, and perhaps ask for the passphrase again.
    is_stopped: bool,
    pub(super) observer: &'a dyn Observer,
}

impl<'a> Opener<'a> {
    pub fn new(config: &Config, observer: &'a dyn Observer) -> Opener<'a> {
        let gpg = Arc::new(Gpg::for_one_run());
        let injectors = Injectors::default().with(GPG, gpg.clone());
        Opener { injectors, gpg, config: config.clone(), problems: Vec::new(), is_stopped: false, observer }
    }

    /// How often the private key has been used.
    pub fn key_uses(&self) -> usize {
        self.gpg.session_key_count()
    }

    /// `secret` with its real values, if it needs an injector and that succeeds. It is `object`'s document or, as
    /// `version` then says, an earlier one.
    pub(super) fn open(&mut self, object: &Object, secret: &Document, version: &str) -> Option<Document> {
        if self.is_stopped {
            return None;
        }
        self.observer.tick();
        let mut error = match self.injectors.inject(secret) {
            Ok(opened) => return opened,
            Err(error) => error,
        };
        if let Some(cause) = error.cause_mut().downcast_mut::<DecryptError>() {
            self.is_stopped = cause.ends_the_run();
            cause.name_readers(self.config.secrets.iter().flat_map(|rule| self.config.recipients(rule)));
        }
        self.problems.push(format!("{}: {}{version}: {error}", place(object, error.key()), title(secret)));
        None
    }

    /// Fails if any Secret could not be opened.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        fail_on(std::mem::take(&mut self.problems))
    }
}

/// A problem with one value, and its place. `predicate` completes "the value of KEY ...".
pub(super) fn blame(object: &Object, key: &str, predicate: &str) -> String {
    format!("{}: {}: the value of {} {predicate}", place(object, Some(key)), title(&object.document), quoted(key))
}

/// Where a Secret's value stands, or else the object. For one that kustomize built, that is in a base or a patch.
fn place(object: &Object, key: Option<&str>) -> Place {
    let value = values(object.document.root()).filter(|(each, _)| Some(*each) == key).last();
    let path = value.map_or_else(FieldPath::default, |(_, value)| value.path());
    object.diagnostic(Finding::new(&UNMARKED, path, "")).place
}
