//! The objects that `render` and `diff` work on, and their decryption.

use std::collections::HashMap;
use std::sync::Arc;

use super::injector::Injectors;
use super::keyring::Keyring;
use super::names::title;
use super::run::{Failure, Observer, fail_on};
use super::scheme::DecryptError;
use crate::builders::Role;
use crate::check::secrets::Policies;
use crate::check::{Deployed, Object, Options};
use crate::document::{Document, FieldPath, Node, quoted};
use crate::files::classify;
use crate::finding::{Finding, Severity};
use crate::report::{Diagnostic, Place, Report};
use crate::rules::secret::UNMARKED;
use crate::sealed::marker::{SECTIONS, entries, is_sealed, values};
use crate::sealed::message::is_ciphertext;
use crate::sealed::search::{Ciphertext, stray_ciphertext};
use crate::sealed::{comments, conflict, sops};
use crate::yaml;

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
        if report.count(Severity::Error) > 0 {
            fail_on(report.files.iter().filter_map(|source| {
                let conflict::Conflict { offset, message } = conflict::find(&source.text)?;
                Some(format!("{}:{}: {message}; {}", source.name.display(), source.line(offset as u32), conflict::HELP))
            }))?;
        }
        Ok(Tree { session, objects, report })
    }

    /// An error in reading stands for objects that are missing.
    pub(super) fn is_whole(&self) -> bool {
        self.report.count(Severity::Error) == 0
    }

    /// The ciphertext that the cluster would get, since nothing decrypts it. Fails at once on sops's.
    pub(super) fn stray_ciphertext(&self) -> Result<Vec<Diagnostic>, Failure> {
        let (mut ours, mut of_sops) = (Vec::new(), Vec::new());
        for object in &self.objects {
            let (root, title) = (object.document.root(), || title(&object.document));
            let found = stray_ciphertext(root);
            if sops::has_metadata(root) || found.as_ref().is_some_and(|found| found.ciphertext == Ciphertext::Sops) {
                let advice =
                    "is encrypted with sops; convert it with `ksp import`, or name it under `exclude` in .ksp.yaml";
                of_sops.push(format!("{}: {} {advice}", place(object, None), title()));
            } else if let Some(node) = found.map(|found| found.node) {
                let is_value =
                    object.document.is_secret() && node.parent().is_some_and(|map| SECTIONS.contains(&map.key()));
                let (message, help) = if is_value && is_ciphertext(node.str().as_bytes()) {
                    let message = format!(
                        "the value of {} is encrypted, but {} is not marked to be decrypted",
                        quoted(node.key()),
                        title()
                    );
                    (message, "give the Secret the annotation `ksp/inject: gpg`, or `age` for age")
                } else {
                    (
                        format!("{} holds ciphertext, which nothing will decrypt", title()),
                        "only a Secret's whole values are decrypted",
                    )
                };
                let mut finding = Finding::new(&UNMARKED, node.path(), message);
                finding.on_key().help(help);
                ours.push(object.diagnostic(finding));
            }
        }
        fail_on(of_sops).map(|()| ours)
    }

    /// The same, for a run that prints no findings.
    pub(super) fn refuse_stray_ciphertext(&self) -> Result<(), Failure> {
        fail_on(self.stray_ciphertext()?.iter().map(as_line))
    }

    /// A cluster would store a null as an empty value, and kustomize may drop its key.
    pub(super) fn refuse_nulls(&self) -> Result<(), Failure> {
        const FAULT: &str = "is null; give it a value, or remove the key";
        let mut problems = Vec::new();
        for (source, role) in self.session.built_from().iter().filter(|(source, _)| source.text.contains("Secret")) {
            for secret in classify::objects(yaml::documents(&source.text)).iter().filter(|each| each.is_secret()) {
                // A patch removes a key with a null, unless that is a value which YAML took for a comment.
                let is_lost = |(key, value): &(&str, Node)| {
                    !value.is_set()
                        && (*role == Role::Resource || comments::cut_off(&source.text, key, *value).is_some())
                };
                problems.extend(entries(secret.root()).filter(is_lost).map(|(key, value)| {
                    let line = source.line(value.key_span().unwrap_or_default().start);
                    format!("{}:{line}: {}: the value of {} {FAULT}", source.name.display(), title(secret), quoted(key))
                }));
            }
        }
        fail_on(problems)?;
        let secrets = self.objects.iter().filter(|object| object.document.is_secret());
        fail_on(secrets.flat_map(|object| {
            let nulls = entries(object.document.root()).filter(|(_, value)| !value.is_set());
            nulls.map(move |(key, _)| blame(object, key, FAULT))
        }))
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
        let (title, [one, other]) =
            (title(&pair[0].document), pair.map(|object| crate::files::from_here(object.origin())));
        let (one, other) = (one.display(), other.display());
        let more = if others.is_empty() { String::new() } else { format!(", and so do {} more", others.len()) };
        let advice = "name one overlay or folder at a time";
        Err(format!("{title} comes twice, from {one} and from {other}{more}; {advice}").into())
    }
}

/// Decrypts Secrets one by one, and gathers why some could not be.
pub(crate) struct Opener<'a> {
    injectors: Injectors,
    keyring: Arc<Keyring>,
    problems: Vec<String>,
    /// Every further Secret would fail in the same way, and perhaps ask for the passphrase again.
    is_stopped: bool,
    pub(super) observer: &'a dyn Observer,
}

impl<'a> Opener<'a> {
    pub fn new(observer: &'a dyn Observer) -> Opener<'a> {
        let keyring = Arc::new(Keyring::for_one_run());
        Opener { injectors: Injectors::of(keyring.clone()), keyring, problems: Vec::new(), is_stopped: false, observer }
    }

    /// How often GnuPG has used a private key.
    pub fn key_uses(&self) -> usize {
        self.keyring.gpg_key_uses()
    }

    /// Gets ready to open all these objects.
    pub(super) fn unlock<'d>(&self, objects: impl Iterator<Item = &'d Document>) {
        let sealed = objects.filter(|object| object.is_secret() && is_sealed(object));
        self.keyring
            .unlock_all(sealed.flat_map(|secret| values(secret.root())).map(|(_, value)| value.str()), self.observer);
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
        let error_key = error.key().map(str::to_owned);
        if let Some(cause) = error.cause_mut().downcast_mut::<DecryptError>() {
            self.is_stopped = cause.ends_the_run();
            let policy = Policies::default().of_manifest(&place(object, error_key.as_deref()).source.origin);
            cause.name_readers(&policy.unwrap_or_default().recipients);
        }
        self.problems.push(format!("{}: {}{version}: {error}", place(object, error.key()), title(secret)));
        None
    }

    /// Fails if any Secret could not be opened.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        fail_on(std::mem::take(&mut self.problems))
    }
}

pub(super) fn as_line(diagnostic: &Diagnostic) -> String {
    let help = diagnostic.finding.advice().map(|help| format!("; {help}")).unwrap_or_default();
    format!("{}: {}{help}", diagnostic.place, diagnostic.finding.message())
}

/// A problem with one value, and its place. `predicate` completes "the value of KEY ...".
pub(super) fn blame(object: &Object, key: &str, predicate: &str) -> String {
    format!("{}: {}: the value of {} {predicate}", place(object, Some(key)), title(&object.document), quoted(key))
}

/// Where a Secret's value stands, or else the object. For one that kustomize built, that is in a base or a patch.
fn place(object: &Object, key: Option<&str>) -> Place {
    let value = entries(object.document.root()).filter(|(each, _)| Some(*each) == key).last();
    let path = value.map_or_else(FieldPath::default, |(_, value)| value.path());
    object.diagnostic(Finding::new(&UNMARKED, path, "")).place
}
