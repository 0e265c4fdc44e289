//! Nulls in a custom resource, which each way of applying it treats differently.
//!
//! Follows `PruneNonNullableNullsWithoutDefaults` in `apiextensions-apiserver/pkg/apiserver/schema/defaulting`.

use std::collections::HashSet;

use super::ratcheting::children;
use super::scaffolds::QUEUE_SPEC;
use crate::document::{Document, Node, NodeId};
use crate::finding::rules;
use crate::rules::kit::Context;
use crate::rules::kit::expect::subject;
use crate::schema::{Schema, SchemaType};

rules! {
    /// A field of a custom resource is null, and its schema is not `nullable`. `kubectl create` and `kubectl apply` drop
    /// the field, but server-side apply, which Flux uses, refuses the object. Where that is known to be used, this is an
    /// error.
    NULL = Warning "custom/null" at Merge in QUEUE_SPEC,
    bad: "size: 3\nmode:",
    good: "size: 3";
}

/// Reports the nulls of a whole object, outside its `metadata` and `status`.
pub(crate) fn report(cx: &mut Context, schema: &Schema, object: Node) {
    for (of, field, _) in children(schema, object, None).filter(|(_, it, _)| !matches!(it.key(), "metadata" | "status"))
    {
        report_field(cx, of, field);
    }
}

fn report_field(cx: &mut Context, schema: &Schema, node: Node) {
    if node.is_set() {
        return children(schema, node, None).for_each(|(of, child, _)| report_field(cx, of, child));
    }
    if schema.keeps_null() || schema.of == SchemaType::Any || node.parent().is_some_and(Node::is_list) {
        return;
    }
    let written = cx.request.object.map(|manifest| manifest.root().nearest(&node.path()));
    let message = match written.is_some_and(|(written, is_there)| is_there && written.is_set()) {
        true => format!("server-side apply removes all that {} had, and refuses the null that is left", subject(node)),
        false => format!("server-side apply refuses the null in {}", subject(node)),
    };
    let is_refused = cx.request.manner.is_server_side();
    let finding = cx.report(&NULL, node, message).on_key().help("give the field a value, or remove it");
    if is_refused {
        finding.error();
    }
}

/// Removes the `nullable` fields that an update sets to null. `kubectl apply` sends the changes as a merge patch, in
/// which a null deletes its field, and in which a list with any change is sent whole.
pub(crate) fn drop_as_applied(schema: &Schema, object: &mut Document, old: Node) {
    let mut nulls = Vec::new();
    find_new(schema, object.root(), Some(old), &mut nulls);
    let holders: HashSet<NodeId> = nulls.iter().filter_map(|null| null.parent()?.id()).collect();
    let nulls: HashSet<NodeId> = nulls.into_iter().filter_map(Node::id).collect();
    for holder in holders {
        object.retain(holder, |field| field.id().is_none_or(|id| !nulls.contains(&id)));
    }
}

fn find_new<'a>(schema: &Schema, node: Node<'a>, old: Option<Node>, nulls: &mut Vec<Node<'a>>) {
    if node.is_list() && old.is_some_and(|old| old.same(node)) {
        return;
    }
    for (of, child, _) in children(schema, node, None) {
        let old = old.filter(|_| node.is_map()).and_then(|old| old.find(child.key()));
        if child.is_set() {
            find_new(of, child, old, nulls);
        } else if node.is_map() && of.nullable && old.is_none_or(Node::is_set) {
            nulls.push(child);
        }
    }
}
