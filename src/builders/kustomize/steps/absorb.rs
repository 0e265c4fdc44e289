//! Bringing a generated object into the build, as its `behavior` says.

use super::nearest;
use crate::builders::kustomize::accumulation::Accumulation;
use crate::builders::kustomize::fault::{Fault, Outcome, doubt};
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::objects::scalar::{self, Plain};
use crate::builders::kustomize::rules;
use crate::document::{Document, Node, NodeId, Origin, Style, Value};
use crate::yaml;
use std::sync::Arc;

/// Adds the object, or puts it in the place of the one that it merges into or replaces. Gives its position.
pub(super) fn absorb(so_far: &mut Accumulation, new: Resource, name: Node, behavior: Node) -> Outcome<Option<usize>> {
    let is_addition = !matches!(behavior.str(), "merge" | "replace");
    let namesakes = so_far.set.with_id(&new.id);
    let fault = match namesakes[..] {
        [] if is_addition => {
            let id = new.id.clone();
            so_far.set.push(Arc::new(new), name)?;
            return Ok(so_far.set.with_id(&id).pop());
        }
        [] if so_far.status.is_partial => {
            so_far.status.left_out += 1;
            return Ok(None);
        }
        [] => {
            let fault = Fault::new(behavior, format!("the build has no {} to {}", new.id, behavior.str()));
            let fault = fault.help("the name and the namespace must be those of an object of a base");
            return Err(nearest::suggest(fault, &so_far.set, &new.id.kind, name.str(), true).fails());
        }
        [at] if !is_addition => {
            let lost = so_far.set.change(at, name, |old| combine(old, new, behavior.str() == "merge"))?;
            let warnings = lost.into_iter().map(|fault| (&rules::DROPPED, fault.related(behavior, "merged here")));
            so_far.log.warnings.extend(warnings);
            return Ok(Some(at));
        }
        [_] => Fault::new(name, format!("the build has {} already", new.id))
            .help("add `behavior: merge` or `behavior: replace`"),
        _ => Fault::new(name, format!("several objects have been {}", new.id))
            .help("use the name that one of them has now"),
    };
    let others = namesakes.iter().take(3).filter_map(|&at| so_far.set.get(at));
    Err(others.fold(fault, |fault, other| fault.related(other.home, other.id.to_string())).fails())
}

/// Puts `new` in the place of `old`, with the old name, labels and annotations, and for a merge the old data. Gives what
/// a merge loses.
fn combine(old: &mut Resource, mut new: Resource, is_merge: bool) -> Outcome<Vec<Fault>> {
    old.check_flawless()?;
    if old.id.kind != new.id.kind {
        return doubt(old.home, "a patch has changed the kind of this object, which a generator then names");
    }
    let (before, document) = (old.document.root(), new.edit());
    let mut names = ["name", "namespace"].into_iter().map(|key| before.get("metadata").get(key));
    if let Some(odd) = names.find(|name| !name.text().is_empty() && scalar::resolve(&name.text()) != Plain::Text) {
        return doubt(odd, "a generator names this object, whose name or namespace looks like no string");
    }
    let root = document.root_id();
    let metadata = map_in(document, root, "metadata", None)?;
    let sections =
        [(metadata, "metadata.labels"), (metadata, "metadata.annotations"), (root, "data"), (root, "binaryData")];
    for (parent, path) in sections.into_iter().take(if is_merge { 4 } else { 2 }) {
        let (section, name) = (before.dig(path), path.trim_start_matches("metadata."));
        if section.is_list() {
            return doubt(section, format!("`{name}` is a list, and must be a map"));
        }
        for (key, value) in section.entries() {
            let map = map_in(document, parent, name, section.origin())?;
            if document.node(map).find(key).is_none() {
                let text = if value.is_set() || parent == metadata { value.text() } else { "".into() };
                put(document, map, key, &text, value.origin())?;
            }
        }
        if document.node(parent).get(name).is_empty() {
            document.remove(parent, name);
        }
    }
    document.remove(metadata, "namespace");
    for (key, text) in
        [("name", &old.id.name), ("namespace", &old.id.namespace)].into_iter().filter(|(_, text)| !text.is_empty())
    {
        let id = put(document, metadata, key, text, before.get("metadata").get(key).origin())?;
        document.set_untagged(id, true);
    }
    let is_lost = |(kept, own): &(Node, Node)| {
        let has_content = own.is_set() && (own.is_scalar() || !own.is_empty());
        is_merge
            && has_content
            && if own.key() == "type" {
                !kept.get("type").same(*own) && kept.get("type").str() == "Opaque"
            } else {
                !kept.get(own.key()).exists()
            }
    };
    let pairs = [(document.root(), before), (document.node(metadata), before.get("metadata"))];
    let fields = pairs.into_iter().flat_map(|(kept, own)| own.children().map(move |own| (kept, own)));
    let lost = fields.filter(is_lost).map(|(_, own)| {
        let fault = Fault::new(own.stretch(true), format!("a generator's merge drops `{}` of {}", own.key(), old.id));
        fault.help(
            "it keeps only `data`, `binaryData`, labels and annotations: repeat this in the generator, or use a patch",
        )
    });
    let lost = lost.collect();
    if old.document.is_tainted() {
        document.taint();
    }
    old.memory.needs_hash &= new.memory.needs_hash;
    (old.document, old.is_generated) = (new.document, true);
    old.shared_labels.clear();
    old.files.extend(new.files);
    Ok(lost)
}

/// The map under `key`, which is added if it is not there.
pub(super) fn map_in(document: &mut Document, parent: NodeId, key: &str, origin: Option<Origin>) -> Outcome<NodeId> {
    match document.node(parent).find(key).and_then(Node::id) {
        Some(map) => Ok(map),
        None => scalar::add_entry(document, parent, key, Value::Map, origin),
    }
}

/// Sets a string, in the style that kustomize gives a new one.
pub(super) fn put(
    document: &mut Document,
    map: NodeId,
    key: &str,
    text: &str,
    origin: Option<Origin>,
) -> Outcome<NodeId> {
    let id = scalar::add_entry(document, map, key, Value::Str(text), origin)?;
    if text.contains('\n') {
        document.set_style(id, Style::Literal);
    } else if yaml::is_ambiguous(text) {
        document.set_style(id, Style::DoubleQuoted);
    }
    Ok(id)
}
