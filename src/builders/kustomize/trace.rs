//! From a field of a built object back to the line that set it.
//!
//! kustomize does not say where a value came from, so the files are searched, last applied first, for one that gives
//! this object this value at this path. List items are matched by their merge key, since a patch has only some.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::layer::{Layer, layers_of};
use super::{Closure, Role};
use crate::document::{Document, FieldPath, Node, Segment};
use crate::files::Source;

/// The keys by which a strategic merge tells the items of a list apart.
const MERGE_KEYS: [&str; 7] = ["mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"];

/// The documents of a build, in the order in which they apply.
pub(crate) struct Layers {
    layers: Vec<Layer>,
    resources_by_kind: HashMap<String, Vec<usize>>,
}

impl Layers {
    /// `open` gives the text of a file, so that findings share it with the rest of the run.
    pub fn of(closure: &Closure, open: impl Fn(&Path) -> Option<Arc<Source>>) -> Layers {
        let layers: Vec<Layer> = closure.kustomizations().iter().flat_map(|each| layers_of(each, &open)).collect();
        let mut resources_by_kind: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, layer) in layers.iter().enumerate().filter(|(_, layer)| layer.role == Role::Resource) {
            resources_by_kind.entry(layer.document.kind().to_owned()).or_default().push(index);
        }
        Layers { layers, resources_by_kind }
    }

    /// How many objects the build starts from.
    pub fn resources(&self) -> usize {
        self.resources_by_kind.values().map(Vec::len).sum()
    }

    /// The layers that made or may have changed `built`.
    pub fn touching<'a>(&'a self, built: &'a Document) -> impl Iterator<Item = &'a Layer> {
        let settings = self
            .layers
            .iter()
            .filter(|layer| layer.role == Role::Kustomization && layer.document.kind() == "Component");
        self.patches_of(built).chain(self.base_of(built).or_else(|| Some(self.generator_of(built)?.0))).chain(settings)
    }

    /// The resource that `built` was made from. A generated object has none.
    pub fn base_of(&self, built: &Document) -> Option<&Layer> {
        let of_kind = self.resources_by_kind.get(built.kind())?.iter().map(|&index| &self.layers[index]);
        // Prefixes and suffixes leave the name inside the new one. A patch may also replace it outright.
        let is_generated = || matches!(built.kind(), "ConfigMap" | "Secret");
        let named: Vec<&Layer> = of_kind.clone().filter(|layer| built.name().contains(layer.document.name())).collect();
        let candidates = if named.is_empty() && !is_generated() { of_kind.collect() } else { named };
        let longest = candidates.iter().map(|layer| layer.document.name().len()).max().filter(|_| candidates.len() > 1);
        let likeness = |layer: &&Layer| {
            (Some(layer.document.name().len()) == longest, shared_values(layer.document.root(), built.root()))
        };
        if longest.is_none() { candidates.first().copied() } else { candidates.into_iter().max_by_key(likeness) }
    }

    /// The patches that may have changed `built`, last applied first.
    fn patches_of<'a>(&'a self, built: &'a Document) -> impl Iterator<Item = &'a Layer> + Clone {
        self.layers.iter().rev().filter(|layer| layer.role == Role::Patch).filter(|layer| {
            let (kind, name) = match &layer.target {
                Some(target) => (target.kind.as_str(), target.name.as_str()),
                None => (layer.document.kind(), layer.document.name()),
            };
            let is_pattern = |text: &str| text.contains(['*', '|', '[', '(', '+', '^']);
            (kind.is_empty() || is_pattern(kind) || kind == built.kind())
                && (is_pattern(name) || built.name().contains(name))
        })
    }

    /// The node that set `path` in `built`, and whether that is the field itself and not the nearest thing around it.
    pub fn trace<'a>(&'a self, built: &'a Document, path: &FieldPath) -> Option<(&'a Layer, Node<'a>, bool)> {
        let (wanted, is_there) = built.root().nearest(path);
        let base = self.base_of(built);
        let candidates = || {
            let layers = self.patches_of(built).chain(base);
            layers
                .flat_map(|layer| walks(layer, built, path).into_iter().map(move |(node, depth)| (layer, node, depth)))
        };
        let depth_wanted = wanted.path().segments().len();
        if is_there {
            let is_scalar = wanted.is_empty();
            let mut whole = candidates().filter(|(_, _, depth)| *depth == depth_wanted);
            // A patch repeats the name of what it changes, which does not make it the name's author.
            let is_key = path.segments().last().and_then(Segment::key).is_some_and(|key| MERGE_KEYS.contains(&key));
            let mut equal = whole.clone().filter(|(_, node, _)| node.same(wanted));
            let found = if is_key { equal.last() } else { equal.next() };
            if let Some((layer, node, _)) = found.or_else(|| whole.find(|_| !is_scalar)) {
                return Some((layer, node, true));
            }
            // `replicas`, `images`, `namespace` and `labels` of a kustomization hold the value under a path of their own.
            let mut settings = self.layers.iter().rev().filter(|layer| layer.role == Role::Kustomization && is_scalar);
            if let Some(found) =
                settings.find_map(|layer| Some((layer, find_value(layer.document.root(), wanted)?, true)))
            {
                return Some(found);
            }
        }
        // Of equally deep ones `max_by_key` takes the last, which is the base.
        let nearest = candidates()
            .max_by_key(|(_, _, depth)| *depth)
            .map(|(layer, node, depth)| (layer, node, is_there && depth == depth_wanted));
        nearest.or_else(|| self.generator_of(built))
    }

    fn generator_of(&self, built: &Document) -> Option<(&Layer, Node<'_>, bool)> {
        let field = if built.is_secret() { "secretGenerator" } else { "configMapGenerator" };
        let settings = self.layers.iter().filter(|layer| layer.role == Role::Kustomization);
        let names = settings.flat_map(|layer| {
            layer.document.root().get(field).items().map(move |entry| (layer, entry.get("name"), false))
        });
        names.filter(|(_, name, _)| built.name().contains(name.str())).max_by_key(|(_, name, _)| name.str().len())
    }
}

/// How far along `path` a layer gets, and with which node. A JSON patch has a try for each operation, last first.
fn walks<'a>(layer: &'a Layer, built: &'a Document, path: &FieldPath) -> Vec<(Node<'a>, usize)> {
    let root = layer.document.root();
    if !root.is_list() {
        return vec![follow(root, built.root(), path.segments(), 0)];
    }
    let from_operation = |operation: Node<'a>| {
        let steps: Vec<String> = operation
            .get("path")
            .str()
            .split('/')
            .skip(1)
            .map(|step| step.replace("~1", "/").replace("~0", "~"))
            .collect();
        let (head, _) = path.segments().split_at_checked(steps.len())?;
        let is_on_the_way = head.iter().zip(&steps).all(|(segment, step)| match segment {
            Segment::Key(key) => key == step,
            Segment::Index(index) => step == "-" || *step == index.to_string(),
        });
        let start = operation.find("value").unwrap_or(operation.get("path"));
        is_on_the_way
            .then(|| follow(start, built.root().nearest(&head.to_vec().into()).0, path.segments(), steps.len()))
    };
    root.items().rev().filter_map(from_operation).collect()
}

/// Goes along `path`, from `depth` on, through a layer and the built object side by side.
fn follow<'a>(mut node: Node<'a>, mut built: Node, path: &[Segment], mut depth: usize) -> (Node<'a>, usize) {
    for segment in &path[depth..] {
        let next = match segment {
            Segment::Key(key) => node.find(key).zip(built.find(key)),
            Segment::Index(index) => {
                built.item(*index).and_then(|item| Some((matching_item(node, item, *index)?, item)))
            }
        };
        let Some(next) = next else { break };
        (node, built) = next;
        depth += 1;
    }
    (node, depth)
}

fn matching_item<'a>(list: Node<'a>, built: Node, index: usize) -> Option<Node<'a>> {
    let is_match = |item: &Node| match MERGE_KEYS.iter().find(|key| built.get(key).is_set()) {
        Some(key) => item.get(key).same(built.get(key)),
        None => item.same(built),
    };
    // A list without a merge key is replaced whole, so its items keep their places.
    let by_place = || {
        list.item(index).filter(|_| {
            built.parent().is_some_and(|built| built.len() == list.len())
                && !MERGE_KEYS.iter().any(|key| built.get(key).is_set())
        })
    };
    list.item(index).filter(is_match).or_else(|| list.items().find(is_match)).or_else(by_place)
}

fn find_value<'a>(node: Node<'a>, wanted: Node) -> Option<Node<'a>> {
    let mut children =
        node.children().filter(|child| !["patches", "patchesJson6902", "resources"].contains(&child.key()));
    children.find_map(|child| if child.same(wanted) { Some(child) } else { find_value(child, wanted) })
}

fn shared_values(ours: Node, theirs: Node) -> usize {
    let fields = ours.entries().filter_map(|(key, value)| Some((value, theirs.find(key)?)));
    let below: usize =
        fields.chain(ours.items().zip(theirs.items())).map(|(ours, theirs)| shared_values(ours, theirs)).sum();
    below + usize::from(ours.is_empty() && ours.same(theirs))
}
