//! What a cluster already holds, as far as it bears on a verdict: its version, CRDs, policies and Namespaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::version::Version;

/// An immutable picture of a cluster. A server swaps it whole.
#[derive(Debug, Default)]
pub struct Cluster {
    version: Version,
    /// By kind, then by name.
    objects: BTreeMap<String, BTreeMap<String, Vec<Stored>>>,
}

#[derive(Debug)]
pub(crate) struct Stored {
    pub document: Document,
    /// The absolute path of the file that it came from.
    pub origin: PathBuf,
}

impl Cluster {
    /// A cluster of the given version that holds `objects`.
    pub fn new(version: Version, objects: impl IntoIterator<Item = Document>) -> Cluster {
        Cluster::from_files(version, objects.into_iter().map(|document| (PathBuf::new(), document)))
    }

    /// Each object comes with its file's absolute path. Of two that are equally near, the earlier one applies.
    pub(crate) fn from_files(version: Version, objects: impl IntoIterator<Item = (PathBuf, Document)>) -> Cluster {
        let mut cluster = Cluster { version, ..Cluster::default() };
        for (origin, document) in objects {
            let of_kind = cluster.objects.entry(document.kind().to_owned()).or_default();
            of_kind.entry(document.name().to_owned()).or_default().push(Stored { document, origin });
        }
        cluster
    }

    /// The Kubernetes release.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether a CRD defines this kind, in any version.
    pub(crate) fn defines(&self, group: &str, kind: &str) -> bool {
        let definitions = self.objects.get("CustomResourceDefinition").into_iter().flat_map(BTreeMap::values).flatten();
        definitions
            .map(|stored| stored.document.root().get("spec"))
            .any(|spec| spec.get("group").str() == group && spec.dig("names.kind").str() == kind)
    }

    /// The Namespace called `name`, as the manifest at `origin` sees it.
    pub(crate) fn namespace(&self, name: &str, origin: Option<&Path>) -> Option<&Document> {
        let candidates = self.objects.get("Namespace")?.get(name)?.iter();
        nearest(candidates.filter(|stored| stored.document.group().is_empty()), origin).map(|stored| &stored.document)
    }
}

/// How near two files are: more folders in common first, then fewer folders down to `candidate`. Less is nearer.
pub(crate) fn distance(candidate: &Path, origin: &Path) -> impl Ord + use<> {
    let shared = candidate.components().zip(origin.components()).take_while(|(a, b)| a == b).count();
    (std::cmp::Reverse(shared), candidate.components().count() - shared)
}

fn nearest<'a>(mut candidates: impl Iterator<Item = &'a Stored>, origin: Option<&Path>) -> Option<&'a Stored> {
    match origin {
        Some(origin) => candidates.min_by_key(|stored| distance(&stored.origin, origin)),
        None => candidates.next(),
    }
}
