//! `replacements`: copying a field of one object into fields of others.

use std::sync::Arc;

use super::nearest;
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, doubt, fail};
use crate::builders::kustomize::objects::field_path::Path;
use crate::builders::kustomize::objects::field_spec::Types;
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::objects::selector::Selector;
use crate::builders::kustomize::objects::set::ResourceSet;
use crate::builders::kustomize::shape::{self, Reader, field};
use crate::document::{Document, Node, NodeId, Value, quoted};
use crate::yaml::MAX_DEPTH;

pub(super) fn replace_all(cx: Context, so_far: &mut Accumulation, entries: Node) -> Outcome {
    for entry in entries.items() {
        let path = field(entry, "path");
        if path.str().is_empty() {
            replace(so_far, entry)?;
            continue;
        }
        if field(entry, "source").is_set() || !field(entry, "targets").is_empty() {
            return fail(path, "this entry has both a `path` and a replacement of its own", "make two entries of it");
        }
        let Some(file) = cx.file(path.str(), path, so_far) else {
            so_far.leave_out_all();
            continue;
        };
        let Some(document) = cx.loader.settings(&file, path)?.filter(|document| !document.root().is_scalar()) else {
            return fail(path, "this file holds no replacement", "write one, or a list of them");
        };
        let root = document.root();
        for each in root.items().chain(root.is_map().then_some(root)) {
            let outcome = shape::REPLACEMENT.check(each, Reader::Lenient).and_then(|()| replace(so_far, each));
            outcome.map_err(|stop| stop.related(path, "named here"))?;
        }
    }
    Ok(())
}

/// Where the value comes from.
enum Source {
    /// A value that nothing changes while it is being copied.
    Fixed(Arc<Document>),
    /// A node of the object at this position, which may be a target too.
    Live(usize, NodeId),
}

impl Source {
    fn node_in(&self, object: usize) -> Option<NodeId> {
        if let Source::Live(at, id) = *self { (at == object).then_some(id) } else { None }
    }

    fn now(&self, set: &ResourceSet) -> Option<Arc<Document>> {
        match self {
            Source::Fixed(value) => Some(value.clone()),
            Source::Live(at, id) => Some(Arc::new(copy_of(set.get(*at)?.document.node(*id)))),
        }
    }
}

/// A copy of `node` that is tainted if the node may be a secret.
fn copy_of(node: Node) -> Document {
    let mut copy = Document::new(node);
    if node.is_hidden() {
        copy.taint();
    }
    copy
}

fn replace(so_far: &mut Accumulation, entry: Node) -> Outcome {
    let (selector, literal, targets) = (field(entry, "source"), field(entry, "sourceValue"), field(entry, "targets"));
    if selector.is_set() == literal.is_set() || !targets.is_set() {
        return fail(
            entry,
            "a replacement needs `targets`, and either a `source` or a `sourceValue`",
            "add what is missing",
        );
    }
    let source = if literal.is_set() {
        let mut value = Document::new("");
        let root = value.root_id();
        scalar::set_untagged(&mut value, root, literal.str(), literal.origin());
        Some(Source::Fixed(Arc::new(value)))
    } else {
        find_source(so_far, selector)?
    };
    for target in targets.items() {
        let positions = select(so_far, target)?;
        let Some(source) = &source else {
            so_far.leave_out(positions);
            continue;
        };
        let paths = field(target, "fieldPaths");
        for at in positions {
            for path in paths.items().chain(paths.is_empty().then_some(paths)) {
                let Some(value) = source.now(&so_far.set) else { continue };
                let own_source = source.node_in(at);
                so_far.set.change(at, path, |resource| {
                    copy_into(resource, &value, own_source, &Path::of(path), field(target, "options"))
                })?;
            }
        }
    }
    Ok(())
}

/// Nothing if the source may be in a part that is not at hand.
fn find_source(so_far: &Accumulation, selector: Node) -> Outcome<Option<Source>> {
    let (types, name, namespace) =
        (Types::of(selector), field(selector, "name").str(), field(selector, "namespace").str());
    let is_meant = |resource: &Resource| {
        resource.ids().any(|id| {
            let own = if id.namespace.is_empty() { "default" } else { &id.namespace };
            types.covers(id) && (name.is_empty() || name == &*id.name) && (namespace.is_empty() || namespace == own)
        })
    };
    let found = so_far.set.find(Some(name).filter(|name| !name.is_empty()), None, is_meant);
    let resources: Vec<&Arc<Resource>> = found.iter().filter_map(|&at| so_far.set.get(at)).collect();
    let resource = match resources[..] {
        [resource] => resource,
        [] if so_far.status.is_partial => return Ok(None),
        [] => {
            let fault = Fault::new(selector, "this `source` matches no object")
                .help("it must be in this kustomization or its bases");
            return Err(nearest::suggest(fault, &so_far.set, &types.kind, name, true).fails());
        }
        _ => {
            let fault = Fault::new(selector, "this `source` matches several objects")
                .help("add a `kind`, a `name` or a `namespace`");
            return Err(resources
                .iter()
                .take(3)
                .fold(fault, |fault, each| fault.related(each.home, each.id.to_string()))
                .fails());
        }
    };
    let path = Path::of(field(selector, "fieldPath"));
    check_copying(resource, &path)?;
    let found_node =
        path.lookup(resource.document.root())?.filter(|node| node.is_set() && (node.is_scalar() || !node.is_empty()));
    let Some((node, id)) = found_node.and_then(|node| Some((node, node.id()?))) else {
        let fault = Fault::new(path.at, format!("{} has nothing at {}", resource.id, quoted(path.text)));
        return Err(fault.help("a source must be set, and not empty").related(resource.home, "the source").fails());
    };
    let options = field(selector, "options");
    let (delimiter, index) = (field(options, "delimiter"), field(options, "index"));
    if delimiter.str().is_empty() {
        return Ok(Some(Source::Live(found[0], id)));
    }
    let text = node.text();
    let part = usize::try_from(index.int()).ok().and_then(|index| text.split(delimiter.str()).nth(index));
    let Some(part) = part.filter(|_| node.is_scalar()) else {
        let fault = Fault::new(
            index,
            format!("the source has no part {} when it is split at {}", index.int(), quoted(delimiter.str())),
        );
        return Err(fault.help("the first part has the index 0").related(node, "the source").fails());
    };
    let mut value = copy_of(node);
    let root = value.root_id();
    if scalar::overwrite(&mut value, root, part, None).is_err() {
        scalar::set_string(&mut value, root, part, None);
    }
    Ok(Some(Source::Fixed(Arc::new(value))))
}

/// Raises the doubts about a source or a target. kustomize keeps its own notes among an object's annotations,
/// and they would be copied or lost with them.
fn check_copying(resource: &Resource, path: &Path) -> Outcome {
    resource.check_flawless()?;
    let is_whole = path.steps == ["metadata"] || path.steps == ["metadata", "annotations"];
    if is_whole && resource.memory.is_annotated || path.text.contains("internal.config.kubernetes.io") {
        return doubt(path.at, "this names annotations among which kustomize keeps its own");
    }
    Ok(())
}

fn select(so_far: &mut Accumulation, target: Node) -> Outcome<Vec<usize>> {
    let wanted = field(target, "select");
    if !wanted.is_set() {
        return fail(target, "this target has no `select`", "say which objects it is for; `select: {}` is all of them");
    }
    let selector = Selector::of(wanted)?;
    let rejected = field(target, "reject").items().map(|each| match each.is_set() {
        true => Selector::of(each),
        false => fail(each, "this item of `reject` is empty", "remove it"),
    });
    let rejected: Vec<Selector> = rejected.collect::<Outcome<_>>()?;
    let has_id = |selector: &Selector, resource: &Resource| resource.ids().any(|id| selector.matches_id(id));
    let is_rejected = |resource: &Resource| {
        rejected.iter().any(|each| {
            each.asks_for_metadata() && each.matches_metadata(resource) || each.asks_for_id() && has_id(each, resource)
        })
    };
    let is_meant = |resource: &Resource| {
        has_id(&selector, resource) && selector.matches_metadata(resource) && !is_rejected(resource)
    };
    let positions = so_far.set.find(selector.name(), None, is_meant);
    so_far.note_match(wanted, !positions.is_empty(), |so_far| {
        let fault = Fault::new(wanted, "this `select` matches no object, so nothing is replaced");
        let fault = fault.help("correct it, or remove the target");
        nearest::suggest(fault, &so_far.set, field(wanted, "kind").str(), field(wanted, "name").str(), false)
    });
    Ok(positions)
}

/// `own_source` is the node that `source` is a copy of, if it lies in the same object.
fn copy_into(
    resource: &mut Resource,
    source: &Document,
    own_source: Option<NodeId>,
    path: &Path,
    options: Node,
) -> Outcome {
    check_copying(resource, path)?;
    let value = source.root();
    if value.height() + path.steps.len() > MAX_DEPTH {
        return fail(
            path.at,
            format!("this would nest deeper than the limit of {MAX_DEPTH} levels"),
            "flatten the source",
        );
    }
    resource.credit(value.origin());
    let (id, document) = (resource.id.clone(), resource.edit());
    if source.is_tainted() {
        document.taint();
    }
    let create = field(options, "create").bool().then(|| {
        if value.is_list() {
            Value::List
        } else if value.is_map() {
            Value::Map
        } else {
            Value::Null
        }
    });
    let targets = path.targets(document, create)?;
    if targets.is_empty() {
        return fail(
            path.at,
            format!("{id} has nothing at {}", quoted(path.text)),
            "correct the path, or add `options: {create: true}`",
        );
    }
    if targets.len().saturating_mul(source.weight()) > MOST_COPIED {
        return fail(path.at, format!("this would copy more than the limit of {} MiB", MOST_COPIED >> 20), "copy less");
    }
    let holds_the_source = |target: &NodeId| {
        let source = own_source.map(|id| document.node(id));
        std::iter::successors(source, |node| node.parent()).any(|node| node.id() == Some(*target))
    };
    let changes_it = field(options, "delimiter").is_set() || !value.is_scalar();
    if changes_it && targets.len() > 1 && targets.iter().any(holds_the_source) {
        return doubt(path.at, "this changes its own source, and copies it to other fields too");
    }
    targets.into_iter().try_for_each(|target| set(document, target, value, path.at, options))
}

/// How many bytes one path may get. A replacement can double its own source.
const MOST_COPIED: usize = 16 << 20;

fn set(document: &mut Document, id: NodeId, value: Node, path: Node, options: Node) -> Outcome {
    let (target, delimiter) = (document.node(id), field(options, "delimiter"));
    // A field that the path has created is the path's, and any other gets the line of its new value.
    let origin = if target.origin() == path.origin() { path.origin() } else { value.origin().or(path.origin()) };
    if target.is_scalar() && !value.is_scalar() {
        return doubt(path, format!("this copies {} into a single value", value.type_name()));
    }
    if delimiter.str().is_empty() && target.is_scalar() {
        return scalar::overwrite(document, id, &value.text(), origin);
    }
    if delimiter.str().is_empty() {
        document.replace(id, value);
        document.set_origin(id, origin);
        return Ok(());
    }
    if !target.is_scalar() {
        let fault = Fault::new(delimiter, format!("a `delimiter` cannot split {}", target.type_name()));
        return Err(fault.help("remove it, or name a single value").related(target, "the target").fails());
    }
    let (old, new) = (target.text(), value.text());
    let mut parts: Vec<&str> = old.split(delimiter.str()).collect();
    match usize::try_from(field(options, "index").int()) {
        Err(_) => parts.insert(0, &new),
        Ok(index) if index >= parts.len() => parts.push(&new),
        Ok(index) => parts[index] = &new,
    }
    let text = parts.join(delimiter.str());
    scalar::overwrite(document, id, &text, path.origin())
}
