//! What a run calls: for a manifest, for any other file, and for an object as it is deployed.

use std::sync::Arc;

use super::context::Context;
use super::rules::{Fault, NO_VALUE};
use super::{manifests, other_files};
use crate::check::object::Object;
use crate::config::Config;
use crate::document::{Document, quoted};
use crate::files::{FolderTraits, Source};
use crate::finding::Finding;
use crate::report::Diagnostic;
use crate::rules::secret::UNMARKED;
use crate::sealed::Scheme;
use crate::sealed::marker::{entries, is_sealed, marker};
use crate::sealed::search::{Ciphertext, Found, stray_ciphertext};

#[derive(Default)]
pub(crate) struct SecretRules {
    context: Context,
    /// The repository keeps secrets with ksp.
    has_recipients: bool,
}

impl SecretRules {
    pub fn new(config: &Config, pre_commit: bool) -> SecretRules {
        SecretRules { context: Context::new(pre_commit), has_recipients: !config.secrets.is_empty() }
    }

    /// Checks an object, or a patch for one, as it stands in its file.
    pub fn check(&self, object: &Object, folder: &FolderTraits) -> Vec<Diagnostic> {
        let place = |Fault { finding, span }| {
            let mut diagnostic = object.diagnostic(finding);
            diagnostic.place.span = span;
            diagnostic
        };
        manifests::check(&self.context, &object.source, folder, object.span.range(), &object.document)
            .into_iter()
            .map(place)
            .collect()
    }

    /// Checks a kustomization, or a file that holds no object.
    pub fn check_file(&self, source: &Arc<Source>) -> Vec<Diagnostic> {
        other_files::check(&self.context, source)
            .into_iter()
            .map(|fault| Diagnostic::bare(fault.finding, source, fault.span))
            .collect()
    }

    /// Checks a file of any kind, for a caller that has not parsed it.
    #[cfg(feature = "ksp")]
    pub fn check_any(&self, source: &Arc<Source>) -> Vec<Diagnostic> {
        let mut faults = other_files::check(&self.context, source);
        for parsed in crate::yaml::readable(&source.text) {
            for object in crate::files::classify::objects([parsed.document]) {
                faults.extend(manifests::check(
                    &self.context,
                    source,
                    &FolderTraits::default(),
                    parsed.span.range(),
                    &object,
                ));
            }
        }
        faults.into_iter().map(|fault| Diagnostic::bare(fault.finding, source, fault.span)).collect()
    }

    /// Checks an object as a build or a plain file deploys it. What a Secret that names no injector holds is left to
    /// the rule that the webhook has too.
    pub fn check_built(&self, document: &Document) -> Vec<Finding> {
        let mut faults = Vec::new();
        if (!document.is_secret() || is_sealed(document))
            && let Some(Found { node, ciphertext: Ciphertext::Ours { is_armored, .. } }) =
                stray_ciphertext(document.root())
        {
            let help = "only a Secret's values are decrypted, so move it into one; \
                        if the cluster is meant to get it, add the annotation `ksp/allow-ciphertext: \"true\"`";
            let fault = Fault::on_key(&UNMARKED, node, "this holds ciphertext, which nothing will decrypt", help);
            faults.push(fault.error_if(!is_armored || self.has_recipients));
        }
        if document.is_secret() && Scheme::from_marker(marker(document).str()).is_some() {
            let help = "give it a value with `ksp set`, or remove the key";
            let nulls = entries(document.root()).filter(|(_, value)| !value.is_set());
            faults.extend(
                nulls.map(|(key, node)| Fault::on_key(&NO_VALUE, node, format!("{} has no value", quoted(key)), help)),
            );
        }
        faults.into_iter().map(|fault| fault.finding).collect()
    }
}
