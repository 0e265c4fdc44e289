//! The objects of a tree as the cluster shall get them.

use super::Failure;
use super::run::fail_on;
use super::tree::{Opener, Tree};
use crate::document::Document;
use crate::files::Skip;
use crate::report::count;
use crate::rules::secret::is_sealed;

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
        self.refuse_sops()?;
        self.refuse_repeats()?;
        self.decrypt(opener)?;
        if judges {
            self.session.judge(&self.objects, &mut self.report);
        } else {
            self.refuse_unmarked()?;
        }
        fail_on(std::mem::take(&mut self.report.failures))
    }

    fn decrypt(&mut self, opener: &mut Opener) -> Result<(), Failure> {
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

    /// A line for each kind of file that may hold objects and that the user has not asked to leave out.
    pub fn omissions(&self) -> impl Iterator<Item = String> {
        let kinds = [
            (Skip::Template, "templated file", "pipe `helm template` into `ksp render -`"),
            (Skip::NotRegular, "special file", "pipe a stream into `ksp render -`"),
        ];
        kinds.into_iter().filter_map(|(skip, noun, advice)| {
            Some(format!("left out {}; {advice}", count(*self.report.skipped.get(&skip)?, noun)))
        })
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
