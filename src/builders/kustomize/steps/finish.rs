//! The steps that only the top of a build takes: hashes, references, vars, local objects and the order.

use std::sync::Arc;

use super::{hash, references, vars};
use crate::builders::kustomize::accumulation::Accumulation;
use crate::builders::kustomize::fault::{Outcome, doubt, fail};
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::objects::{marshal, notes};
use crate::builders::kustomize::order::{self, or};
use crate::builders::kustomize::shape::field;
use crate::document::{Node, Origin};

/// The objects of the build whose top is the kustomization `settings`.
pub(crate) fn finish(so_far: &mut Accumulation, settings: Node) -> Outcome<Vec<Arc<Resource>>> {
    for at in so_far.set.find(None, None, |resource| resource.memory.needs_hash) {
        let outcome = so_far.set.change(at, None::<Origin>, hash::add_hash);
        so_far.tolerate(outcome)?;
    }
    for step in [references::follow_names, vars::resolve] {
        let outcome = step(so_far);
        so_far.tolerate(outcome)?;
    }
    so_far.set.check_renamed(None::<Origin>)?;
    let mut resources = std::mem::take(&mut so_far.set).into_resources();
    resources.retain(|resource| {
        annotations(resource)
            .find("config.kubernetes.io/local-config")
            .is_none_or(|is_local| is_local.text() == "false")
    });
    for resource in &mut resources {
        so_far.tolerate(clean(resource))?;
    }
    sort(&mut resources, field(settings, "sortOptions")).map(|()| resources)
}

fn annotations(resource: &Resource) -> Node<'_> {
    resource.document.root().get("metadata").get("annotations")
}

/// Makes an object what kustomize prints. One that needs no change stays shared with other builds.
fn clean(resource: &mut Arc<Resource>) -> Outcome {
    if resource.id.name.is_empty() && !resource.id.kind.ends_with("List") || resource.id.kind.is_empty() {
        return fail(resource.home, "the build leaves this object without a kind or a name", "look at what patches it");
    }
    resource.check_writable()?;
    if resource.id.name.is_empty() {
        return doubt(resource.home, "this List has no `items`, so kustomize takes it for an object");
    }
    notes::check_has_none(resource.document.root())?;
    let mut document = resource.document.clone();
    let own = annotations(resource);
    if let Some(map) = own.id() {
        let removed = own.entries().map(|(key, _)| key).filter(|key| notes::REMOVED.contains(key));
        removed.for_each(|key| Arc::make_mut(&mut document).remove(map, key));
    }
    marshal::stringify(&mut document, "annotations")?;
    marshal::write_out(&mut document);
    if !Arc::ptr_eq(&document, &resource.document) {
        Arc::make_mut(resource).document = document;
    }
    Ok(())
}

fn sort(resources: &mut [Arc<Resource>], options: Node) -> Outcome {
    let (chosen, lists) = (field(options, "order"), field(options, "legacySortOptions"));
    match chosen.str() {
        "fifo" if lists.is_set() => return fail(lists, "these options are for `order: legacy`", "remove them"),
        "fifo" => return Ok(()),
        other if other != "legacy" && options.is_set() => {
            return fail(chosen, "kustomize knows no such order", "write `legacy` or `fifo`");
        }
        _ => {}
    }
    let [first, last] =
        [("orderFirst", order::FIRST), ("orderLast", order::LAST)].map(|(name, usual)| match lists.is_set() {
            true => field(lists, name).items().map(Node::str).collect(),
            false => usual.to_vec(),
        });
    resources.sort_by_cached_key(|resource| {
        let id = &resource.id;
        let rank = order::rank(&id.kind, &first, &last);
        // The core Namespace comes before other kinds of that name, though the core group otherwise comes last.
        let is_first = rank != 0 && &*id.kind == "Namespace" && id.group().is_empty();
        let types = if is_first { String::new() } else { order::type_key(id.group(), id.version(), &id.kind) };
        (rank, types, [or(&id.namespace, "~X"), or(&id.name, "~N")].join("|"))
    });
    Ok(())
}
