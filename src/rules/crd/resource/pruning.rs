//! The fields that a schema does not know.
//!
//! Follows `PruneWithOptions` in `apiextensions-apiserver/pkg/apiserver/schema/pruning`.

use std::collections::HashSet;

use crate::document::{Document, Node, NodeId};
use crate::rules::common::decode;
use crate::rules::kit::Context;
use crate::schema::{Additional, Schema, SchemaType};

/// What [`unknown_fields`] finds.
#[derive(Default)]
pub(crate) struct Unknown {
    fields: Vec<NodeId>,
    /// The `metadata` of the object and of each one inside it.
    metadata: Vec<NodeId>,
}

/// Reports and removes the unknown fields, and decodes all metadata.
pub(super) fn prune(cx: &mut Context, schema: &Schema, object: &mut Document) {
    let unknown = unknown_fields(cx, schema, object.root());
    let fields: HashSet<NodeId> = unknown.fields.iter().copied().collect();
    let mut parents: Vec<NodeId> =
        unknown.fields.iter().filter_map(|&field| object.node(field).parent()?.id()).collect();
    parents.dedup();
    for parent in parents {
        object.retain(parent, |field| field.id().is_none_or(|id| !fields.contains(&id)));
    }
    for metadata in unknown.metadata {
        decode::object_meta(cx, object, metadata);
    }
}

/// Reports the fields that the server would prune.
pub(crate) fn unknown_fields(cx: &mut Context, schema: &Schema, node: Node) -> Unknown {
    let mut unknown = Unknown::default();
    unknown.search(cx, schema, node, false);
    unknown
}

impl Unknown {
    /// `is_preserved` is handed down from a list to its items, and no further.
    fn search(&mut self, cx: &mut Context, schema: &Schema, node: Node, is_preserved: bool) {
        let is_preserved = is_preserved || schema.preserves_unknown;
        if let Some(items) = schema.items() {
            node.items().for_each(|item| self.search(cx, items, item, is_preserved));
        }
        // A map in the place of something else is one fault, not one for each of its keys.
        if !matches!(schema.of, SchemaType::Object | SchemaType::Any) {
            return;
        }
        for (key, field) in node.entries() {
            match schema.field(key) {
                _ if schema.is_implicit(key) => self.metadata.extend(field.id().filter(|_| key == "metadata")),
                Some(_) if field.is_empty() => {}
                Some(of) => self.search(cx, of, field, false),
                // Such a map may have any key, but there is no schema for the keys of its values.
                None if !matches!(schema.additional, Additional::Unset) => self.reject_all(cx, field),
                None if is_preserved => {}
                None => {
                    decode::unknown_field(cx, field, schema.properties.iter().map(|(name, _)| &**name));
                    self.fields.extend(field.id());
                }
            }
        }
    }

    fn reject_all(&mut self, cx: &mut Context, node: Node) {
        node.items().for_each(|item| self.reject_all(cx, item));
        for (_, field) in node.entries() {
            decode::unknown_field(cx, field, []);
            self.fields.extend(field.id());
        }
    }
}
