//! The objects that `render` and `diff` work on, and their decryption.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};
use std::sync::Arc;

use super::Failure;
use super::terminal::{Progress, fail_on, note};
use crate::check::{Object, Options, Session};
use crate::config::Config;
use crate::document::{Document, FieldPath, quoted};
use crate::finding::Finding;
use crate::report::{Format, Place, Report};
use crate::rules::secret::{GPG, UNMARKED, is_ciphertext, marker, values};
use crate::secrets::gpg::DecryptError;
use crate::secrets::{Gpg, Injectors};
use crate::sources::classify;

pub(super) struct Tree {
    pub session: Session,
    pub objects: Vec<Object>,
    /// What reading had to say. An error in it stands for objects that are missing.
    pub report: Report,
}

impl Tree {
    pub fn load(options: Options) -> Result<Tree, Failure> {
        let mut session = Session::open(Options { needs_objects: true, ..options })?;
        let (objects, mut report) = session.objects();
        fail_on(std::mem::take(&mut report.failures))?;
        Ok(Tree { session, objects, report })
    }

    /// Prints the findings, if there are any.
    pub fn tell(&self, format: Format, color: bool) {
        if !self.report.diagnostics.is_empty() {
            let mut out = std::io::BufWriter::new(std::io::stderr().lock());
            // With standard error gone there is nobody left to tell.
            self.report.write(format, color, &mut out).and_then(|()| out.flush()).ok();
        }
    }

    /// kubectl would take a sops file's ciphertext for the values.
    pub fn refuse_sops(&self) -> Result<(), Failure> {
        let by_sops = self.objects.iter().filter(|object| classify::is_sops(&object.document));
        let advice = "is encrypted with sops; decrypt it with sops, or name it under `exclude` in .ksp.yaml";
        fail_on(
            by_sops.map(|object| format!("{}: {} {advice}", place(object, None), title(&object.document))).collect(),
        )
    }

    /// Of two objects with one identity, the later would silently win: that may be another environment's.
    pub fn refuse_repeats(&self) -> Result<(), Failure> {
        let (mut first_of, mut repeats) = (HashMap::new(), Vec::new());
        for object in &self.objects {
            let Some(key) = self.session.identity(&object.document) else { continue };
            let first: &Object = first_of.entry(key).or_insert(object);
            if !std::ptr::eq(first, object) {
                let [here, there] = [object, first].map(|object| object.source.name.display());
                repeats.push(format!("{} comes twice, from {there} and from {here}", title(&object.document)));
            }
        }
        if repeats.len() > 1 {
            repeats = vec![format!("{}, and so do {} more", repeats[0], repeats.len() - 1)];
        }
        fail_on(repeats.into_iter().map(|repeat| format!("{repeat}; name one overlay or folder at a time")).collect())
    }

    /// The check of `secret/unmarked`, for a run that judges nothing else.
    pub fn refuse_unmarked(&self) -> Result<(), Failure> {
        let unmarked =
            self.objects.iter().filter(|object| object.document.is_secret() && !marker(&object.document).is_set());
        let refusal = |object: &Object| {
            let (key, _) = values(object.document.root()).find(|(_, value)| is_ciphertext(value.str().as_bytes()))?;
            let fault = "is encrypted, but the Secret lacks the annotation `ksp/inject: gpg`";
            Some(format!(
                "{}: {}: the value of {} {fault}",
                place(object, Some(key)),
                title(&object.document),
                quoted(key)
            ))
        };
        fail_on(unmarked.filter_map(refusal).collect())
    }
}

/// Decrypts Secrets one by one, and gathers why some could not be.
pub(super) struct Opener {
    injectors: Injectors,
    gpg: Arc<Gpg>,
    config: Config,
    problems: Vec<String>,
    /// Every further Secret would fail in the same way, and perhaps ask for the passphrase again.
    is_stopped: bool,
    pub progress: Progress,
}

impl Opener {
    pub fn new(config: &Config) -> Opener {
        let gpg = Arc::new(Gpg::for_one_run());
        let (injectors, progress) = (Injectors::default().with(GPG, gpg.clone()), Progress::default());
        Opener { injectors, gpg, config: config.clone(), problems: Vec::new(), is_stopped: false, progress }
    }

    /// `secret` with its real values, if it needs an injector and that succeeds. It is `object`'s document or, as
    /// `version` then says, an earlier one.
    pub fn open(&mut self, object: &Object, secret: &Document, version: &str) -> Option<Document> {
        if self.is_stopped {
            return None;
        }
        self.progress.tick();
        let mut error = match self.injectors.inject(secret) {
            Ok(opened) => return opened,
            Err(error) => error,
        };
        if let Some(cause) = error.cause_mut().downcast_mut::<DecryptError>() {
            self.is_stopped = matches!(cause, DecryptError::Refused { .. } | DecryptError::NoRoom);
            cause.name_readers(self.config.secrets.iter().flat_map(|rule| self.config.recipients(rule)));
        }
        self.problems.push(format!("{}: {}{version}: {error}", place(object, error.key()), title(secret)));
        None
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        const WORTH_A_REKEY: usize = 20;
        self.progress.clear();
        let uses = self.gpg.session_key_count();
        if uses >= WORTH_A_REKEY && std::io::stderr().is_terminal() {
            note(format!(
                "this used your private key {uses} times; after `ksp gpg rekey`, once for each set of recipients"
            ));
        }
        fail_on(std::mem::take(&mut self.problems))
    }
}

/// Such as "Secret `shop/db`".
pub(super) fn title(object: &Document) -> String {
    format!("{} {}", object.kind(), quoted(&super::full_name(object.namespace().unwrap_or_default(), object.name())))
}

/// Where a Secret's value stands, or else the object. For one that kustomize built, that is in a base or a patch.
pub(super) fn place(object: &Object, key: Option<&str>) -> Place {
    let value = values(object.document.root()).filter(|(each, _)| Some(*each) == key).last();
    let path = value.map_or_else(FieldPath::default, |(_, value)| value.path());
    object.diagnostic(Finding::new(&UNMARKED, path, "")).place
}
