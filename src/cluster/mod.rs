//! What a cluster already holds, as far as it bears on a verdict: its release, CRDs, policies, Namespaces and limits.

mod crd_store;
mod definition;
pub(crate) mod environment;
mod facts;
mod keys;
mod kinds;
mod layer;
mod namesakes;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use crd_store::CrdStore;
pub(crate) use definition::Definition;
use definition::LazyDefinition;
pub(crate) use facts::Facts;
pub(crate) use keys::{GroupKind, ObjectKey};
pub(crate) use kinds::{CRD, POLICY_GROUP, bears_on_verdicts, parameter_kind};
pub(crate) use layer::Layer;
pub(crate) use namesakes::Namesakes;
pub(crate) use state::StateObject;

use crate::document::{Document, Node};
use crate::version::Version;

/// An immutable picture of a cluster. A server swaps it whole, and a clone shares its objects.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    version: Version,
    facts: Option<Arc<Facts>>,
    /// The one that wins comes first.
    layers: Vec<Arc<Layer>>,
}

/// The objects of one kind, as the manifest at one origin sees them.
#[derive(Clone, Copy)]
pub(crate) struct Objects<'a> {
    cluster: &'a Cluster,
    group: &'a str,
    kind: &'a str,
    origin: Option<&'a Path>,
}

impl Cluster {
    /// A cluster of the given version that holds `objects`. A version after [`Version::NEWEST`] counts as that one.
    pub fn new(version: Version, objects: impl IntoIterator<Item = Document>) -> Cluster {
        Cluster::from_files(version, objects.into_iter().map(|document| (PathBuf::new(), Arc::new(document))))
    }

    /// Each object comes with its file's absolute path. Of two that are equally near, the earlier one applies.
    pub(crate) fn from_files(version: Version, objects: impl IntoIterator<Item = (PathBuf, Arc<Document>)>) -> Cluster {
        Cluster { version: version.min(Version::NEWEST), ..Cluster::default() }.with(objects)
    }

    /// This cluster with further objects, which win over their namesakes however near those lie.
    pub(crate) fn with(&self, objects: impl IntoIterator<Item = (PathBuf, Arc<Document>)>) -> Cluster {
        self.with_layer(objects.into_iter().collect())
    }

    /// Costs nothing for what the cluster already holds.
    pub(crate) fn with_layer(&self, layer: Layer) -> Cluster {
        let mut cluster = self.clone();
        if !layer.is_empty() {
            cluster.layers.insert(0, Arc::new(layer));
        }
        cluster
    }

    /// What this cluster holds beyond `base`, from which it was made, on top of `other` and with its release and facts.
    pub(crate) fn rebased(&self, base: &Cluster, other: &Cluster) -> Cluster {
        let own = &self.layers[..self.layers.len().saturating_sub(base.layers.len())];
        Cluster { layers: [own, &other.layers].concat(), ..other.clone() }
    }

    pub(crate) fn with_facts(&self, facts: impl Into<Arc<Facts>>) -> Cluster {
        Cluster { facts: Some(facts.into()), ..self.clone() }
    }

    /// The Kubernetes release whose rules apply.
    pub fn version(&self) -> Version {
        self.version
    }

    pub(crate) fn facts(&self) -> Option<&Facts> {
        self.facts.as_deref()
    }

    /// Every CRD, with the group that it defines. This parses them all.
    #[cfg(feature = "ksp")]
    pub(crate) fn all_definitions(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.layers.iter().flat_map(|layer| {
            layer.defined_kinds().flat_map(|(group, kind)| {
                let namesakes = layer.definitions(group, kind).into_iter().flat_map(Namesakes::iter);
                namesakes.filter_map(LazyDefinition::get).map(move |definition| (group, definition))
            })
        })
    }

    /// The kinds of a group that have a CRD. This parses none.
    pub(crate) fn kinds_in<'a>(&'a self, group: &'a str) -> impl Iterator<Item = &'a str> {
        let kinds = self.layers.iter().flat_map(|layer| layer.defined_kinds());
        kinds.filter(move |(own, _)| *own == group).map(|(_, kind)| kind)
    }

    /// The CRDs of a kind that share the most folders with `origin`. Each is parsed only when it is reached.
    pub(crate) fn definitions<'a>(
        &'a self,
        group: &str,
        kind: &str,
        origin: Option<&Path>,
    ) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let mut by_layer = self.layers.iter().filter_map(|layer| layer.definitions(group, kind));
        let nearest = by_layer.find_map(|namesakes| namesakes.sharing_most(origin, |crd| crd.get().is_some()));
        nearest.into_iter().flatten().filter_map(LazyDefinition::get)
    }

    /// The first of [`definitions`](Cluster::definitions).
    pub(crate) fn definition(&self, group: &str, kind: &str, origin: Option<&Path>) -> Option<&Definition> {
        self.definitions(group, kind, origin).next()
    }

    /// The Namespace called `name`, as the manifest at `origin` sees it.
    pub(crate) fn namespace<'a>(&'a self, name: &str, origin: Option<&'a Path>) -> Option<&'a StateObject> {
        self.objects("", "Namespace", origin).get("", name)
    }

    pub(crate) fn objects<'a>(&'a self, group: &'a str, kind: &'a str, origin: Option<&'a Path>) -> Objects<'a> {
        Objects { cluster: self, group, kind, origin }
    }
}

/// In each method, the namespace `""` stands for the objects that have none.
impl<'a> Objects<'a> {
    fn by_layer(self, namespace: &str) -> impl Iterator<Item = &'a BTreeMap<String, Namesakes<StateObject>>> {
        self.cluster.layers.iter().filter_map(move |layer| layer.objects(self.group, self.kind)?.get(namespace))
    }

    pub fn is_empty(self) -> bool {
        self.cluster.layers.iter().all(|layer| layer.objects(self.group, self.kind).is_none())
    }

    pub fn get(self, namespace: &str, name: &str) -> Option<&'a StateObject> {
        self.by_layer(namespace).find_map(|names| names.get(name)?.nearest(self.origin, |_, _| true))
    }

    pub fn has_any_in(self, namespace: &str) -> bool {
        self.by_layer(namespace).next().is_some()
    }

    /// One object of each name in the namespace, sorted by name.
    pub fn all_in(self, namespace: &str) -> Vec<&'a StateObject> {
        self.names_in(namespace).into_iter().filter_map(|name| self.get(namespace, name)).collect()
    }

    /// Those of [`all_in`](Objects::all_in) that act on a manifest without being named by it. What the repository keeps
    /// for another environment does not.
    pub fn in_force(self, namespace: &str) -> Vec<&'a StateObject> {
        self.names_in(namespace).into_iter().filter_map(|name| self.get_in_force(namespace, name)).collect()
    }

    /// The classes in force that are marked as the default, sorted by name, each with its mark.
    pub fn default_classes(self) -> impl Iterator<Item = (&'a StateObject, Node<'a>)> {
        let names: BTreeSet<_> =
            self.cluster.layers.iter().flat_map(|layer| layer.default_classes(self.kind)).collect();
        let classes = names.into_iter().filter_map(move |name| self.get_in_force("", name));
        classes.filter_map(|class| Some((class, kinds::default_mark(&class.document)?)))
    }

    pub fn get_in_force(self, namespace: &str, name: &str) -> Option<&'a StateObject> {
        self.cluster.layers.iter().find_map(|layer| {
            let is_foreign = |file: &Path| {
                let paths = file.parent().zip(self.origin).filter(|_| layer.is_repository);
                paths.is_some_and(|(folder, origin)| environment::is_foreign(folder, origin))
            };
            let namesakes = layer.objects(self.group, self.kind)?.get(namespace)?.get(name)?;
            namesakes.nearest(self.origin, |file, _| !is_foreign(file))
        })
    }

    fn names_in(self, namespace: &str) -> BTreeSet<&'a String> {
        self.by_layer(namespace).flat_map(BTreeMap::keys).collect()
    }

    /// The namespaces that have such objects.
    pub fn namespaces(self) -> BTreeSet<&'a str> {
        let layers = self.cluster.layers.iter().filter_map(|layer| layer.objects(self.group, self.kind));
        layers.flat_map(BTreeMap::keys).map(String::as_str).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn namespace(file: &str, name: &str) -> (PathBuf, Arc<Document>) {
        let text = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}, namespace: stray}}}}");
        (file.into(), Arc::new(Document::parse(&text).unwrap().remove(0)))
    }

    #[test]
    fn a_later_layer_wins_however_far_it_lies() {
        let shared = Cluster::default().with([namespace("/a/ns", "shop"), namespace("/a/ns", "till")]);
        let layered = shared.with([namespace("/b/ns", "shop")]);
        let origin = |cluster: &Cluster, name| cluster.namespace(name, Some("/a/x".as_ref())).unwrap().origin.clone();
        assert_eq!(*origin(&layered, "shop"), *Path::new("/b/ns"));
        assert_eq!(*origin(&layered, "till"), *Path::new("/a/ns"));
        assert_eq!(*origin(&shared, "shop"), *Path::new("/a/ns"));
        assert_eq!(layered.objects("", "Namespace", None).all_in("").len(), 2);
    }

    #[test]
    fn a_crd_is_parsed_only_for_its_own_kind() {
        let mut layer = Layer::default();
        layer.add_unparsed_crd(GroupKind::new("example.com", "Queue"), "/a".into(), || panic!("parsed"));
        layer.add_unparsed_crd(GroupKind::new("example.com", "Topic"), "/a".into(), || None);
        let cluster = Cluster::default().with_layer(layer);
        assert!(cluster.definition("example.com", "Topic", None).is_none());
        assert!(cluster.kinds_in("example.com").eq(["Queue", "Topic"]));
    }
}
