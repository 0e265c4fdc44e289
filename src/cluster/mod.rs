//! What a cluster already holds, as far as it bears on a verdict: its version, CRDs, policies and Namespaces.

mod namesakes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use namesakes::Namesakes;

use crate::document::{Document, Node};
use crate::schema::Schema;
use crate::version::Version;

const CRD: &str = "CustomResourceDefinition";

/// An immutable picture of a cluster. A server swaps it whole.
#[derive(Debug, Default)]
pub struct Cluster {
    version: Version,
    /// By kind, then by name.
    objects: BTreeMap<String, BTreeMap<String, Namesakes<Arc<Document>>>>,
    /// By the kind that they define.
    definitions: BTreeMap<String, Namesakes<Definition>>,
}

/// A CustomResourceDefinition. The schema of each version is read when an object first needs it.
#[derive(Debug)]
pub(crate) struct Definition {
    document: Arc<Document>,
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
            if kind == CRD {
                if let Some(definition) = Definition::new(document) {
                    cluster.definitions.entry(definition.kind().to_owned()).or_default().push(origin, definition);
                }
            } else {
                cluster.objects.entry(kind).or_default().entry(name).or_default().push(origin, document);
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
        self.definitions.values().flat_map(Namesakes::iter)
    }

    /// The CRD of a kind, as the manifest at `origin` sees it.
    pub(crate) fn definition(&self, group: &str, kind: &str, origin: Option<&Path>) -> Option<&Definition> {
        self.definitions.get(kind)?.nearest(origin, |_, definition| definition.group() == group)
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
        self.objects.get(kind)?.get(name)?.nearest(origin, |_, object| object.group() == group).map(Arc::as_ref)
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
            namesakes.nearest(origin, |_, object| object.group() == group && is_wanted(object)).map(Arc::as_ref)
        })
    }
}

impl Definition {
    /// Returns nothing for what cannot be a CRD of a cluster: an old API's, or a patch that holds only a part of one.
    fn new(document: Arc<Document>) -> Option<Definition> {
        let versions = document.root().dig("spec.versions");
        let has_schemas =
            !versions.is_empty() && versions.items().all(|each| each.dig("schema.openAPIV3Schema").is_map());
        let schemas = versions.items().map(|_| OnceLock::new()).collect();
        (has_schemas && document.api_version() == "apiextensions.k8s.io/v1").then_some(Definition { document, schemas })
    }

    pub fn spec(&self) -> Node<'_> {
        self.document.root().get("spec")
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
