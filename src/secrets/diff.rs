//! Which Secrets of a tree an apply would change.

use std::path::Path;

use super::Failure;
use super::names::{is_named, title};
use super::patch::{Owner, Patch};
use super::tree::{Opener, Tree, blame};
use crate::check::Object;
use crate::document::{Document, Node, decode_base64, quoted};
use crate::files::classify;
use crate::rules::secret::LAST_APPLIED;

/// Where the Secrets are that a cluster holds.
pub(crate) trait Store {
    /// The stored Secret that `manifest` would be applied over.
    fn secret(&self, manifest: &Document) -> Result<Option<Document>, Failure>;
}

/// What the Secrets are compared with.
#[derive(Clone, Copy)]
pub(crate) enum Baseline<'a> {
    Live(&'a dyn Store),
    /// `--state`, which may be a dump of a cluster as well as earlier manifests.
    State,
    /// `--since`. What git holds is a manifest, whatever fields it has.
    Revision,
}

/// A Secret that an apply would change.
pub(crate) struct Difference<'a> {
    pub secret: &'a Document,
    pub file: &'a Path,
    pub is_new: bool,
    pub patch: Patch,
}

impl Tree {
    /// Keeps only the Secrets, or the one that `--secret` names, and returns how many those are.
    pub fn keep_secrets(&mut self, name: Option<&str>) -> Result<usize, Failure> {
        if !self.is_whole() {
            return Err("not every object could be read, so nothing was compared".into());
        }
        let is_meant = |secret: &Document| is_named(name, secret.namespace().unwrap_or_default(), secret.name());
        self.objects.retain(|object| object.document.is_secret() && is_meant(&object.document));
        if self.objects.is_empty() {
            let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
            return Err(format!("found no Secret{name} to compare").into());
        }
        self.refuse_sops()?;
        self.refuse_unmarked()?;
        Ok(self.objects.len())
    }

    /// Compares the Secrets that [`keep_secrets`](Self::keep_secrets) has left. `manager` is who applies server-side.
    pub fn diff(&self, baseline: Baseline, manager: &str, opener: &mut Opener) -> Result<Vec<Difference<'_>>, Failure> {
        if matches!(baseline, Baseline::Live(_)) {
            self.refuse_repeats()?;
        }
        let mut differences = Vec::new();
        for (index, object) in self.objects.iter().enumerate() {
            opener.observer.start("comparing Secret", index, self.objects.len());
            let stored = match baseline {
                Baseline::Live(store) => store.secret(&object.document)?,
                Baseline::State | Baseline::Revision => self.session.previous(object).cloned(),
            };
            let is_live = !matches!(baseline, Baseline::Revision) && stored.as_ref().is_some_and(is_from_a_server);
            let (stored, owner) = match stored {
                None => (None, Owner::Everything),
                // The cluster's values are taken as they are. If they are ciphertext, that is what pods get.
                Some(stored) if is_live => (Some(stored), Owner::Manager(manager)),
                // No key is needed for a Secret that nobody has touched.
                Some(earlier) if earlier.root().same(object.document.root()) => continue,
                Some(earlier) if classify::is_sops(&earlier) => {
                    let title = title(&earlier);
                    return Err(format!("the earlier {title} is encrypted with sops, which ksp cannot read").into());
                }
                Some(earlier) => {
                    (opener.open(object, &earlier, " as it was before").or(Some(earlier)), Owner::Everything)
                }
            };
            differences.extend(compare(object, stored.as_ref(), owner, opener)?);
        }
        opener.finish()?;
        Ok(differences)
    }
}

fn compare<'a>(
    object: &'a Object,
    stored: Option<&Document>,
    owner: Owner,
    opener: &mut Opener,
) -> Result<Option<Difference<'a>>, Failure> {
    let opened = opener.open(object, &object.document, "");
    let wanted = opened.as_ref().unwrap_or(&object.document);
    if let Some(key) = malformed_key(wanted) {
        opener.finish()?;
        return Err(blame(object, key, "is not valid; `ksplint check` says why").into());
    }
    let patch = Patch::between(stored, wanted, owner);
    if !patch.foreign.is_empty() && !stored.is_some_and(names_owners) {
        let advice = "so none is shown as removed; dump it with `kubectl get --show-managed-fields`";
        opener.observer.warn(&format!("the stored {} does not say whose its keys are, {advice}", title(wanted)));
    }
    let is_new = stored.is_none();
    let differs = is_new || !patch.changes.is_empty();
    Ok(differs.then_some(Difference { secret: &object.document, file: &object.source.name, is_new, patch }))
}

/// Whether this is an object as a cluster holds it, and not a manifest.
fn is_from_a_server(secret: &Document) -> bool {
    let metadata = secret.root().get("metadata");
    ["uid", "resourceVersion", "creationTimestamp"].iter().any(|field| metadata.get(field).is_set())
        || names_owners(secret)
}

fn names_owners(secret: &Document) -> bool {
    let metadata = secret.root().get("metadata");
    metadata.get("managedFields").is_set() || metadata.get("annotations").get(LAST_APPLIED).is_set()
}

/// The key of something that the server would refuse. A patch must not guess at it, or take it for absent.
fn malformed_key(secret: &Document) -> Option<&str> {
    let root = secret.root();
    let maps = ["data", "stringData", "metadata.labels", "metadata.annotations"].map(|path| root.dig(path));
    let is_no_map = |map: &Node| map.is_set() && !map.is_map();
    let is_no_text = |value: &Node| value.is_set() && value.as_str().is_none();
    let is_no_base64 = |value: &Node| decode_base64(value.str()).is_none();
    let malformed = (maps.into_iter().find(is_no_map))
        .or_else(|| maps.into_iter().flat_map(Node::children).find(is_no_text))
        .or_else(|| root.get("data").children().find(is_no_base64));
    malformed.map(Node::key)
}
