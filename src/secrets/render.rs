//! The objects of a tree as the cluster shall get them.

use std::collections::{HashMap, HashSet};

use super::removals::Removals;
use super::run::{Failure, fail_on};
use super::tree::{Opener, Tree, as_line, blame};
use crate::check::secrets::{NO_VALUE, PLAINTEXT, Policies, SecretRules};
use crate::document::Document;
use crate::files::Place;
use crate::finding::Severity;
use crate::sealed::marker::is_sealed;

impl Tree {
    /// Decrypts every Secret and, with `judges`, adds the findings on the decrypted objects to the report.
    pub fn render(&mut self, opener: &mut Opener, judges: bool) -> Result<(), Failure> {
        // With objects missing, nobody is asked for a passphrase in vain. The report says which.
        if !self.is_whole() {
            return Ok(());
        }
        if self.objects.is_empty() {
            return Err("found no Kubernetes object to render".into());
        }
        // Before decrypting, since a value may be an encrypted message on purpose.
        let stray = self.stray_ciphertext()?;
        if judges && !stray.is_empty() {
            stray.into_iter().for_each(|diagnostic| self.report.add(diagnostic));
            return Ok(());
        }
        fail_on(stray.iter().map(as_line))?;
        self.refuse_repeats()?;
        self.refuse_nulls()?;
        self.refuse_missed_removals()?;
        self.refuse_plaintext()?;
        self.decrypt(opener)?;
        if judges {
            self.session.judge(&self.objects, &mut self.report);
        }
        fail_on(std::mem::take(&mut self.report.failures))
    }

    fn refuse_missed_removals(&self) -> Result<(), Failure> {
        let (mut by_build, mut problems) = (HashMap::new(), Vec::new());
        for object in self.objects.iter().filter(|object| object.document.is_secret()) {
            let removals =
                by_build.entry(object.origin()).or_insert_with(|| Removals::of(self.session.files_behind(object)));
            let missed = removals.missed(&object.document, &Place { source: object.source.clone(), span: object.span });
            let predicate =
                "would stay, since a patch removes it from `stringData` and it is in `data`; say `data` there";
            problems.extend(missed.iter().map(|key| blame(object, key, predicate)));
        }
        fail_on(problems)
    }

    /// Refuses a plain value on a path with recipients, and a `.env` file that kustomize has read only in part.
    fn refuse_plaintext(&self) -> Result<(), Failure> {
        let (rules, policies, mut found) = (SecretRules::default(), Policies::default(), Vec::new());
        let parts = self.session.built_from().into_iter().map(|(source, _)| source);
        let sources: Vec<_> = self.report.files.iter().cloned().chain(parts).collect();
        let mut seen = HashSet::new();
        // A manifest of another kind need not be parsed again.
        let is_suspect = |text: &str| text.contains("ecret") || !text.contains("apiVersion");
        for source in sources.iter().filter(|source| seen.insert(&source.origin) && is_suspect(&source.text)) {
            let has_recipients = !policies.of_manifest(&source.origin)?.recipients.is_empty();
            let is_refused = |rule: &str| rule == NO_VALUE.id || rule == PLAINTEXT.id && has_recipients;
            found.extend(rules.check_any(source).into_iter().filter(|each| is_refused(each.finding.rule())));
        }
        let found = self.session.without_ignored(found);
        fail_on(found.iter().filter(|each| each.finding.severity == Severity::Error).map(as_line))
    }

    fn decrypt(&mut self, opener: &mut Opener) -> Result<(), Failure> {
        opener.unlock(self.objects.iter().map(|object| &*object.document));
        let secrets = self.objects.iter_mut().filter(|object| object.document.is_secret());
        let sealed: Vec<_> = secrets.filter(|object| is_sealed(&object.document)).collect();
        let total = sealed.len();
        for (index, object) in sealed.into_iter().enumerate() {
            opener.observer.start("decrypting Secret", index, total);
            if let Some(opened) = opener.open(object, &object.document, "") {
                object.document = opened.into();
            }
        }
        opener.finish()
    }

    /// Gives the objects that name no namespace this one. kubectl takes it off again where a custom kind has none.
    pub fn put_into(&mut self, namespace: &str) {
        for object in self.objects.iter_mut().filter(|object| object.document.namespace().is_none()) {
            let mut kinds = crate::schema::builtin::versions_of(object.document.kind()).iter();
            if !kinds.any(|kind| kind.group == object.document.group() && !kind.namespaced) {
                let document = std::sync::Arc::make_mut(&mut object.document);
                let metadata = document.set_default(document.root_id(), "metadata", crate::document::New::MAP);
                document.set(metadata, "namespace", namespace);
            }
        }
    }

    /// kubectl applies in the order given, and other objects cannot be made before their Namespace or their CRD.
    pub fn in_order_of_applying(&self) -> Vec<&Document> {
        let mut objects: Vec<&Document> = self.objects.iter().map(|object| &*object.document).collect();
        objects.sort_by_key(|object| match (object.group(), object.kind()) {
            ("", "Namespace") => 0,
            ("apiextensions.k8s.io", "CustomResourceDefinition") => 1,
            _ => 2,
        });
        objects
    }
}
