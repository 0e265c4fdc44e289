//! An update may keep a value that is no longer valid. For that, its parts are paired with those of the stored object.
//!
//! Follows `RatchetingSchemaValidator` in `apiextensions-apiserver/pkg/apiserver/validation`.

use std::collections::HashMap;

use crate::document::{Node, Value};
use crate::finding::Severity;
use crate::rules::kit::Context;
use crate::schema::{ListType, Schema};

/// What tells an item of a set or a keyed list from the others.
pub(super) fn identity(item: Node, list_type: &ListType) -> String {
    let mut identity = String::new();
    match list_type {
        ListType::Map(keys) => keys.iter().for_each(|key| write_canonical(item.get(key), &mut identity)),
        _ => write_canonical(item, &mut identity),
    }
    identity
}

/// Writes a text that two nodes share exactly if they hold the same data.
fn write_canonical(node: Node, out: &mut String) {
    use std::fmt::Write;
    let _ = write!(out, "{:?}{},", node.value(), node.len());
    if node.value() == Value::Map {
        let mut entries: Vec<_> = node.entries().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        for (key, value) in entries {
            let _ = write!(out, "{key:?}");
            write_canonical(value, out);
        }
    }
    node.items().for_each(|item| write_canonical(item, out));
}

/// Each item or field of `node` that has a schema, with that schema and the stored value. Only the items of a list
/// with keys have a stored value.
pub(super) fn children<'a, 's>(
    schema: &'s Schema,
    node: Node<'a>,
    old: Option<Node<'a>>,
) -> impl Iterator<Item = (&'s Schema, Node<'a>, Option<Node<'a>>)> {
    let keyed = old.filter(|_| matches!(schema.list_type, ListType::Map(_)));
    let stored: Option<HashMap<String, Node>> =
        keyed.map(|old| old.items().rev().map(|item| (identity(item, &schema.list_type), item)).collect());
    let fields = node
        .entries()
        .filter_map(move |(key, field)| Some((schema.field(key)?, field, old.and_then(|old| old.find(key)))));
    fields.chain(node.items().filter_map(move |item| {
        let old = stored.as_ref().and_then(|stored| stored.get(&identity(item, &schema.list_type)).copied());
        Some((schema.items()?, item, old))
    }))
}

/// Whether the server finds the two equal. The order of a keyed list does not count, and an object with a field that
/// has no schema never equals another.
pub(super) fn is_unchanged(schema: &Schema, node: Node, old: Node) -> bool {
    if !node.is_map() && !matches!(schema.list_type, ListType::Map(_)) {
        return node.same(old);
    }
    let same = children(schema, node, Some(old))
        .filter(|(of, child, old)| old.is_some_and(|old| is_unchanged(of, *child, old)));
    node.value() == old.value() && node.len() == old.len() && same.count() == node.len()
}

/// The node at the same path in the stored object.
pub(crate) fn counterpart<'a>(node: Node, old: Node<'a>) -> Option<Node<'a>> {
    let (found, is_exact) = old.nearest(&node.path());
    is_exact.then_some(found)
}

/// Lowers the errors from `start` on to warnings: an update may keep a value that is no longer valid.
pub(crate) fn ratchet(cx: &mut Context, start: usize) {
    for finding in cx.findings[start..].iter_mut().filter(|finding| finding.severity == Severity::Error) {
        finding
            .warning()
            .help("the stored object has this too, so the cluster admits the update, but not a new object");
    }
}
