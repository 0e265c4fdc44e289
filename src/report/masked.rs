//! An object as it may be printed whole.

use std::borrow::Cow;

use crate::document::{Document, Node, NodeId};
use crate::sealed::marker::LAST_APPLIED;

/// It is valid base64, so that what is printed is still a Secret that a check takes.
const MASK: &str = "MASKED++";

/// `object` without the values of a Secret. Its keys, and all that says what it is, stay.
pub(crate) fn masked(object: &Document) -> Cow<'_, Document> {
    if !object.is_sensitive() {
        return Cow::Borrowed(object);
    }
    let (mut copy, mut secret) = (object.clone(), Vec::new());
    collect_secret(object.root(), &mut secret);
    secret.into_iter().for_each(|node| copy.replace(node, MASK));
    Cow::Owned(copy)
}

fn collect_secret(node: Node, found: &mut Vec<NodeId>) {
    let holds_values = ["data", "stringData"].contains(&node.key());
    for child in node.children() {
        let is_scalar = !child.is_map() && !child.is_list();
        // Other tools' annotations are settings, unless one shares its value with the data.
        let is_setting = node.key() == "annotations"
            && child.key() != LAST_APPLIED
            && !node.document().is_tainted()
            && !is_shared(child);
        match child.is_set() && child.is_hidden() {
            true if holds_values || is_scalar && !is_setting => found.extend(child.id()),
            _ => collect_secret(child, found),
        }
    }
}

fn is_shared(annotation: Node) -> bool {
    let root = annotation.document().root();
    let mut values = root.get("data").children().chain(root.get("stringData").children());
    values.any(|value| !value.str().is_empty() && annotation.str().contains(value.str()))
}
