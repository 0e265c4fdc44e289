//! What a cluster already holds, as far as it bears on a verdict: its version, CRDs, policies and Namespaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::document::{Document, Node};
use crate::schema::Schema;
use crate::version::Version;

const CRD: &str = "CustomResourceDefinition";

/// An immutable picture of a cluster. A server swaps it whole.
#[derive(Debug, Default)]
pub struct Cluster {
    version: Version,
    /// By kind, then by name.
    objects: BTreeMap<String, BTreeMap<String, Vec<Stored>>>,
    /// By the kind that they define.
    definitions: BTreeMap<String, Vec<Definition>>,
}

#[derive(Debug)]
pub(crate) struct Stored {
    pub document: Arc<Document>,
    /// The absolute path of the file that it came from.
    pub origin: PathBuf,
}

/// A CustomResourceDefinition. The schema of each version is read when an object first needs it.
#[derive(Debug)]
pub(crate) struct Definition {
    stored: Stored,
    schemas: Vec<OnceLock<Schema>>,
}

impl Cluster {
    /// A cluster of the given version that holds `objects`.
    pub fn new(version: Version, objects: impl IntoIterator<Item = Document>) -> Cluster {
        Cluster::from_files(version, objects.into_iter().map(|document| (PathBuf::new(), Arc::new(document))))
    }

    /// Each object comes with its file's absolute path. Of two that are equally near, the earlier one applies.
    pub(crate) fn from_files(version: Version, objects: impl IntoIterator<Item = (PathBuf, Arc<Document>)>) -> Cluster {
        let mut cluster = Cluster { version, ..Cluster::default() };
        for (origin, document) in objects {
            let (kind, name) = (document.kind().to_owned(), document.name().to_owned());
            let stored = Stored { document, origin };
            if kind == CRD {
                if let Some(definition) = Definition::new(stored) {
                    cluster.definitions.entry(definition.kind().to_owned()).or_default().push(definition);
                }
            } else {
                cluster.objects.entry(kind).or_default().entry(name).or_default().push(stored);
            }
        }
        cluster
    }

    /// The Kubernetes release.
    pub fn version(&self) -> Version {
        self.version
    }

    #[cfg(feature = "ksp")]
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.values().flatten()
    }

    /// The CRD of a kind, as the manifest at `origin` sees it.
    pub(crate) fn definition(&self, group: &str, kind: &str, origin: Option<&Path>) -> Option<&Definition> {
        let candidates = self.definitions.get(kind)?.iter().filter(|definition| definition.group() == group);
        nearest(candidates, |definition| &definition.stored, origin)
    }

    /// Whether a CRD defines this kind, in any version.
    pub(crate) fn defines(&self, group: &str, kind: &str) -> bool {
        self.definition(group, kind, None).is_some()
    }

    /// The Namespace called `name`, as the manifest at `origin` sees it.
    pub(crate) fn namespace(&self, name: &str, origin: Option<&Path>) -> Option<&Document> {
        self.object("", "Namespace", name, origin)
    }

    /// A cluster-scoped object, as the manifest at `origin` sees it.
    pub(crate) fn object(&self, group: &str, kind: &str, name: &str, origin: Option<&Path>) -> Option<&Document> {
        let candidates = self.objects.get(kind)?.get(name)?.iter().filter(|stored| stored.document.group() == group);
        nearest(candidates, |stored| stored, origin).map(|stored| &*stored.document)
    }

    /// For each name, the nearest of the objects of a kind that `is_wanted` accepts.
    pub(crate) fn objects_of<'a>(
        &'a self,
        group: &'a str,
        kind: &str,
        origin: Option<&'a Path>,
        is_wanted: impl Fn(&Document) -> bool + 'a,
    ) -> impl Iterator<Item = &'a Document> {
        self.objects.get(kind).into_iter().flat_map(BTreeMap::values).filter_map(move |namesakes| {
            let candidates =
                namesakes.iter().filter(|each| each.document.group() == group && is_wanted(&each.document));
            nearest(candidates, |stored| stored, origin).map(|stored| &*stored.document)
        })
    }
}

impl Definition {
    /// Returns nothing for what cannot be a CRD of a cluster: an old API's, or a patch that holds only a part of one.
    fn new(stored: Stored) -> Option<Definition> {
        let versions = stored.document.root().dig("spec.versions");
        let has_schemas =
            !versions.is_empty() && versions.items().all(|each| each.dig("schema.openAPIV3Schema").is_map());
        let schemas = versions.items().map(|_| OnceLock::new()).collect();
        (has_schemas && stored.document.api_version() == "apiextensions.k8s.io/v1")
            .then_some(Definition { stored, schemas })
    }

    pub fn spec(&self) -> Node<'_> {
        self.stored.document.root().get("spec")
    }

    pub fn group(&self) -> &str {
        self.spec().get("group").str()
    }

    pub fn kind(&self) -> &str {
        self.spec().dig("names.kind").str()
    }

    pub fn is_namespaced(&self) -> bool {
        self.spec().get("scope").str() != "Cluster"
    }

    pub fn served_versions(&self) -> impl Iterator<Item = &str> {
        self.spec().get("versions").items().filter(|each| each.get("served").bool()).map(|each| each.get("name").str())
    }

    /// The entry of `spec.versions` for a version that is served, and its schema.
    pub fn served(&self, version: &str) -> Option<(Node<'_>, &Schema)> {
        let mut versions = self.spec().get("versions").items().zip(&self.schemas);
        let (entry, schema) =
            versions.find(|(each, _)| each.get("name").str() == version && each.get("served").bool())?;
        Some((entry, schema.get_or_init(|| Schema::of_resource(entry.dig("schema.openAPIV3Schema")))))
    }
}

/// How near two files are: more folders in common first, then fewer folders down to `candidate`. Less is nearer.
pub(crate) fn distance(candidate: &Path, origin: &Path) -> impl Ord + use<> {
    let shared = candidate.components().zip(origin.components()).take_while(|(a, b)| a == b).count();
    (std::cmp::Reverse(shared), candidate.components().count() - shared)
}

fn nearest<'a, T>(
    mut candidates: impl Iterator<Item = &'a T>,
    stored: fn(&T) -> &Stored,
    origin: Option<&Path>,
) -> Option<&'a T> {
    let first = candidates.next()?;
    let Some(origin) = origin else { return Some(first) };
    let far = |candidate: &T| distance(&stored(candidate).origin, origin);
    Some(candidates.fold(first, |best, next| if far(next) < far(best) { next } else { best }))
}
