//! A CustomResourceDefinition that a cluster holds. It is parsed, and each schema read, when an object first needs it.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use super::state::StateObject;
use crate::document::{Document, Node};
use crate::schema::Schema;

#[derive(Debug)]
pub(crate) struct Definition {
    pub object: StateObject,
    /// One for each entry of `spec.versions`.
    schemas: Vec<OnceLock<Schema>>,
    digest: OnceLock<Digest>,
}

/// Copies of one CRD share this, so that an object need be tried against only one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest {
    /// Of its `spec` as JSON.
    pub size: usize,
    hash: u64,
}

impl Definition {
    /// Returns nothing for what cannot be a CRD of a cluster: an old API's, or a patch that holds only a part of one.
    fn new(object: StateObject) -> Option<Definition> {
        let versions = object.document.root().dig("spec.versions");
        let has_schemas =
            !versions.is_empty() && versions.items().all(|each| each.dig("schema.openAPIV3Schema").is_map());
        let schemas = versions.items().map(|_| OnceLock::new()).collect();
        let is_current = object.document.api_version() == "apiextensions.k8s.io/v1";
        (has_schemas && is_current).then_some(Definition { object, schemas, digest: OnceLock::new() })
    }

    pub fn spec(&self) -> Node<'_> {
        self.object.spec()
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

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| {
            let (json, mut hasher) = (serde_json::to_vec(&self.spec()).unwrap_or_default(), DefaultHasher::new());
            json.hash(&mut hasher);
            Digest { size: json.len(), hash: hasher.finish() }
        })
    }
}

type Load = Box<dyn FnOnce() -> Option<Definition> + Send>;

/// A CRD that may not have been parsed yet.
pub(super) struct LazyDefinition(LazyLock<Option<Definition>, Load>);

impl LazyDefinition {
    pub fn new(origin: Arc<Path>, parse: impl FnOnce() -> Option<Arc<Document>> + Send + 'static) -> LazyDefinition {
        LazyDefinition(LazyLock::new(Box::new(move || Definition::new(StateObject { origin, document: parse()? }))))
    }

    /// Returns nothing if the document turns out to define nothing.
    pub fn get(&self) -> Option<&Definition> {
        self.0.as_ref()
    }
}

impl fmt::Debug for LazyDefinition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("CustomResourceDefinition")
    }
}
