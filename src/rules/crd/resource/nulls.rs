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
    /// the field, but server-side apply, which Flux uses, refuses the object.
    NULL = Warning "custom/null" at Merge in QUEUE_SPEC,
    bad: "size: 3\nmode:",
    good: "size: 3";
}

pub(crate) fn report(cx: &mut Context, schema: &Schema, node: Node) {
    for (of, child, _) in children(schema, node, None) {
        if child.is_set() {
            report(cx, of, child);
        } else if node.is_map() && !of.keeps_null() && of.of != SchemaType::Any {
            cx.report(&NULL, child, format!("server-side apply refuses the null in {}", subject(child)))
                .on_key()
                .help("give the field a value, or remove it");
        }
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
