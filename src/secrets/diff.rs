//! Which Secrets of a tree an apply would change.

use std::path::PathBuf;

use super::names::{is_named, title};
use super::patch::{Owner, Patch};
use super::run::Failure;
use super::tree::{Opener, Tree, blame};
use crate::check::Object;
use crate::document::{Document, Node, decode_base64, quoted};
use crate::files::from_here;
use crate::sealed::generator::without_hash;
use crate::sealed::marker::{LAST_APPLIED, values};
use crate::sealed::message::is_ciphertext;
use crate::sealed::search::{Ciphertext, stray_ciphertext};

/// Where the Secrets are that a cluster holds.
pub(crate) trait Store {
    /// The stored Secret that `manifest` would be applied over.
    fn secret(&self, manifest: &Document) -> Result<Option<Document>, Failure>;

    /// The stored Secrets in the namespace of `manifest`.
    fn secrets_beside(&self, manifest: &Document) -> Result<Vec<Document>, Failure>;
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
    pub file: PathBuf,
    pub is_new: bool,
    /// The name of the Secret that it is compared with, if that has another hash. An apply leaves that one alone.
    pub predecessor: Option<String>,
    /// The stored Secret has its values in the last-applied annotation too.
    pub has_plain_copy: bool,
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
        self.refuse_stray_ciphertext()?;
        self.refuse_nulls()?;
        Ok(self.objects.len())
    }

    /// Compares the Secrets that [`keep_secrets`](Self::keep_secrets) has left. `manager` is who applies server-side.
    pub fn diff(&self, baseline: Baseline, manager: &str, opener: &mut Opener) -> Result<Vec<Difference<'_>>, Failure> {
        if matches!(baseline, Baseline::Live(_)) {
            self.refuse_repeats()?;
        }
        let mut pairs = Vec::new();
        for (index, object) in self.objects.iter().enumerate() {
            opener.observer.start("reading Secret", index, self.objects.len());
            opener.observer.tick();
            let stored = self.stored(object, baseline)?;
            let is_live = !matches!(baseline, Baseline::Revision) && stored.as_ref().is_some_and(is_from_a_server);
            // No key is needed for a Secret that nobody has touched.
            if is_live || !stored.as_ref().is_some_and(|earlier| earlier.root().same(object.document.root())) {
                pairs.push((object, stored, is_live));
            }
        }
        let earlier = pairs.iter().filter_map(|(_, stored, is_live)| stored.as_ref().filter(|_| !is_live));
        opener.unlock(pairs.iter().map(|(object, ..)| &*object.document).chain(earlier));
        let mut differences = Vec::new();
        for (object, stored, is_live) in pairs {
            let (stored, owner) = match stored {
                None => (None, Owner::Everything),
                // The cluster's values are taken as they are. If they are ciphertext, that is what pods get.
                Some(stored) if is_live && stored.name() == object.document.name() => {
                    (Some(stored), Owner::Manager(manager))
                }
                Some(stored) if is_live => (Some(stored), Owner::Everything),
                Some(earlier)
                    if stray_ciphertext(earlier.root()).is_some_and(|found| found.ciphertext == Ciphertext::Sops) =>
                {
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

    /// The Secret of the same name or, for a generated one, the newest whose name differs only in its hash.
    fn stored(&self, object: &Object, baseline: Baseline) -> Result<Option<Document>, Failure> {
        let same = match baseline {
            Baseline::Live(store) => store.secret(&object.document)?,
            Baseline::State | Baseline::Revision => self.session.previous(object).cloned(),
        };
        let Some(stem) = without_hash(object.document.name()).filter(|_| same.is_none()) else { return Ok(same) };
        let candidates = match baseline {
            Baseline::Live(store) => store.secrets_beside(&object.document)?,
            Baseline::State | Baseline::Revision => self.session.earlier_objects(object).into_iter().cloned().collect(),
        };
        let is_predecessor = |other: &Document| {
            let namespaces = other.namespace().zip(object.document.namespace());
            other.is_secret() && without_hash(other.name()) == Some(stem) && namespaces.is_none_or(|(a, b)| a == b)
        };
        let created = |secret: &Document| secret.root().dig("metadata.creationTimestamp").str().to_owned();
        Ok(candidates.into_iter().filter(is_predecessor).max_by_key(created))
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
    let with_plain_copy = stored.filter(|stored| has_plain_copy(stored));
    if let Some(stored) = with_plain_copy {
        let namespace = stored.namespace().map(|namespace| format!(" -n {namespace}")).unwrap_or_default();
        opener.observer.warn(&format!(
            "the stored {} has a plaintext copy of its values in the last-applied annotation; remove it with \
             `kubectl annotate secret {}{namespace} {LAST_APPLIED}-`, and apply with --server-side",
            title(wanted),
            stored.name(),
        ));
    }
    let is_new = stored.is_none();
    let predecessor = stored.map(Document::name).filter(|name| *name != wanted.name()).map(str::to_owned);
    if !is_new && patch.changes.is_empty() {
        predecessor
            .inspect(|name| opener.observer.note(&format!("{} has the content of {}", title(wanted), quoted(name))));
        return Ok(None);
    }
    let (secret, file, has_plain_copy) = (&object.document, from_here(object.origin()), with_plain_copy.is_some());
    Ok(Some(Difference { secret, file, is_new, predecessor, has_plain_copy, patch }))
}

/// A client-side apply leaves such a copy, and tools that mask `data` print it.
fn has_plain_copy(secret: &Document) -> bool {
    let copy = secret.root().dig("metadata.annotations").get(LAST_APPLIED).str();
    let copy = Document::from_json(&serde_json::from_str(copy).unwrap_or_default());
    values(copy.root()).any(|(_, value)| !value.str().is_empty() && !is_ciphertext(value.str().as_bytes()))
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
