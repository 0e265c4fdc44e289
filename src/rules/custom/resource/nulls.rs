//! Nulls in a custom resource, which each way of applying it treats differently.

use super::QUEUE_SPEC;
use super::history::children;
use crate::document::Node;
use crate::finding::rules;
use crate::rules::Context;
use crate::rules::builtin::expect::subject;
use crate::schema::{Schema, SchemaType};

rules! {
    /// A field of a custom resource is null, and its schema is not `nullable`. `kubectl create` and `kubectl apply` drop
    /// the field, but server-side apply, which Flux uses, refuses the object.
    NULL = Warning "custom/null" in QUEUE_SPEC,
    bad: "size: 3\nmode:",
    good: "size: 3";
}

pub(super) fn report(cx: &mut Context, schema: &Schema, node: Node) {
    for (of, child, _) in children(schema, node, None) {
        if child.is_set() {
            report(cx, of, child);
        } else if node.is_map() && !of.nullable && of.default.is_none() && of.of != SchemaType::Any {
            cx.report(&NULL, child, format!("server-side apply refuses the null in {}", subject(child)))
                .on_key()
                .help("give the field a value, or remove it");
        }
    }
}
