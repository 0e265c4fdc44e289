//! Objects that are given to a cluster together, indexed for the questions that rules ask.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::crd_store::{CrdStore, StoredCrds};
use super::definition::LazyDefinition;
use super::keys::GroupKind;
use super::kinds::{CRD, default_mark};
use super::namesakes::Namesakes;
use super::state::StateObject;
use crate::document::Document;
use crate::schema::builtin;

/// By group, then by kind.
type ByKind<T> = BTreeMap<String, BTreeMap<String, T>>;
/// By namespace, which is `""` for an object that has none, then by name.
type ByName = BTreeMap<String, BTreeMap<String, Namesakes<StateObject>>>;

/// Of namesakes within a layer, the nearest to a manifest applies, and of equally near ones the earlier.
#[derive(Debug, Default)]
pub(crate) struct Layer {
    /// By kind, then by group. Most questions are about kinds that the layer lacks.
    objects: foldhash::HashMap<String, BTreeMap<String, ByName>>,
    /// The names of the classes that are marked as the default, by their kind.
    default_classes: BTreeMap<String, BTreeSet<String>>,
    /// By the kind that they define.
    definitions: ByKind<Namesakes<LazyDefinition>>,
    stored: Option<StoredCrds>,
    /// A repository may hold the objects of several clusters.
    pub(super) is_repository: bool,
}

impl Layer {
    pub fn of_repository() -> Layer {
        Layer { is_repository: true, ..Layer::default() }
    }

    /// A layer with the CRDs of `store`.
    pub fn of_store(store: impl CrdStore + 'static) -> Layer {
        Layer { stored: Some(StoredCrds::new(Box::new(store))), ..Layer::default() }
    }

    /// `origin` is the absolute path of the object's file, or of the build that made it.
    pub fn add(&mut self, origin: PathBuf, document: Arc<Document>) {
        let (group, kind) = (document.group(), document.kind());
        if kind == CRD {
            return self.add_unparsed_crd(GroupKind::defined_by(&document), origin, move || Some(document));
        }
        if default_mark(&document).is_some() {
            self.default_classes.entry(kind.into()).or_default().insert(document.name().into());
        }
        // The server ignores a namespace on a cluster-scoped object.
        let is_cluster_scoped =
            builtin::versions_of(kind).iter().any(|known| known.group == group && !known.namespaced);
        let namespace = document.namespace().filter(|_| !is_cluster_scoped).unwrap_or_default();
        let of_kind = self.objects.entry(kind.into()).or_default().entry(group.into()).or_default();
        let namesakes = of_kind.entry(namespace.into()).or_default().entry(document.name().into()).or_default();
        let object = StateObject { origin: origin.as_path().into(), document };
        namesakes.push(origin, object);
    }

    /// Adds the CRD of `kind`. `parse` is called when an object first needs it, and must not use the thread pool.
    pub fn add_unparsed_crd(
        &mut self,
        kind: GroupKind,
        origin: PathBuf,
        parse: impl FnOnce() -> Option<Arc<Document>> + Send + 'static,
    ) {
        let definition = LazyDefinition::new(origin.as_path().into(), parse);
        self.definitions.entry(kind.group).or_default().entry(kind.kind).or_default().push(origin, definition);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.definitions.is_empty() && self.stored.is_none()
    }

    pub(super) fn objects(&self, group: &str, kind: &str) -> Option<&ByName> {
        self.objects.get(kind)?.get(group)
    }

    pub(super) fn default_classes(&self, kind: &str) -> impl Iterator<Item = &String> {
        self.default_classes.get(kind).into_iter().flatten()
    }

    pub(super) fn definitions(&self, group: &str, kind: &str) -> Option<&Namesakes<LazyDefinition>> {
        let added = self.definitions.get(group).and_then(|kinds| kinds.get(kind));
        added.or_else(|| Some(self.stored.as_ref()?.of_kind(GroupKind::new(group, kind))))
    }

    /// The group and the kind that each CRD defines.
    pub(super) fn defined_kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let added = self.definitions.iter().flat_map(|(group, kinds)| kinds.keys().map(move |kind| (group, kind)));
        let stored = self.stored.iter().flat_map(StoredCrds::kinds).map(|it| (&it.group, &it.kind));
        added.chain(stored).map(|(group, kind)| (group.as_str(), kind.as_str()))
    }
}

impl FromIterator<(PathBuf, Arc<Document>)> for Layer {
    fn from_iter<I: IntoIterator<Item = (PathBuf, Arc<Document>)>>(objects: I) -> Layer {
        let mut layer = Layer::default();
        objects.into_iter().for_each(|(origin, document)| layer.add(origin, document));
        layer
    }
}
