//! The fields that a schema does not know, and the Kubernetes objects inside a custom resource.

use super::QUEUE_SPEC;
use super::history::children;
use crate::document::{Document, Node, NodeId};
use crate::finding::rules;
use crate::rules::builtin::expect::Expect;
use crate::rules::builtin::syntax::{AnyCase, Pattern};
use crate::rules::{Context, decode, metadata};
use crate::schema::names::Format;
use crate::schema::{Additional, Schema, SchemaType};

rules! {
    /// An object embedded in a custom resource needs an `apiVersion` and a `kind`. Its name is optional, and the rest
    /// of its metadata follows the usual rules.
    EMBEDDED = Error "custom/embedded-resource" in QUEUE_SPEC,
    bad: "size: 3\ntemplate: {apiVersion: v1}",
    good: "size: 3\ntemplate: {apiVersion: v1, kind: Pod}";
}

const API_VERSION: Pattern = Pattern {
    accepts: |text| !text.is_empty() && text.matches('/').count() <= 1,
    fault: "has more than one `/`",
    advice: "write a version or a group and a version, such as `apps/v1`",
};

/// What [`unknown_fields`] finds.
#[derive(Default)]
pub(in crate::rules::custom) struct Unknown {
    pub fields: Vec<NodeId>,
    /// The `metadata` of the object and of each one inside it.
    metadata: Vec<NodeId>,
}

/// Reports and removes the unknown fields, and decodes all metadata.
pub(super) fn prune(cx: &mut Context, schema: &Schema, object: &mut Document) {
    let unknown = unknown_fields(cx, schema, object.root());
    let fields: std::collections::HashSet<NodeId> = unknown.fields.iter().copied().collect();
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
pub(in crate::rules::custom) fn unknown_fields(cx: &mut Context, schema: &Schema, node: Node) -> Unknown {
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

/// Checks each object below `node` that the schema marks with `x-kubernetes-embedded-resource`.
pub(in crate::rules::custom) fn check_embedded(cx: &mut Context, schema: &Schema, node: Node) {
    if schema.is_resource && node.is_map() && node.parent().is_some() {
        check_object(cx, node);
    }
    if schema.has_embedded {
        children(schema, node, None).for_each(|(of, child, _)| check_embedded(cx, of, child));
    }
}

fn check_object(cx: &mut Context, object: Node) {
    let (api_version, kind, meta) = (object.get("apiVersion"), object.get("kind"), object.get("metadata"));
    if let Some(other) = [api_version, kind].into_iter().find(|field| field.is_set() && field.as_str().is_none()) {
        return decode::wrong_type(cx, other, "a string");
    }
    cx.text(&EMBEDDED, api_version, API_VERSION);
    cx.text(&EMBEDDED, kind, AnyCase(Format::LetterLabel));
    cx.text_if_filled(&EMBEDDED, meta.get("name"), Format::PathSegment);
    cx.text_if_filled(&EMBEDDED, meta.get("namespace"), Format::Label);
    if meta.get("generateName").str().contains(['/', '%']) {
        cx.text(&EMBEDDED, meta.get("generateName"), Format::PathSegment);
    }
    if meta.get("generation").int() < 0 {
        cx.number(&EMBEDDED, meta.get("generation"), 0..=i64::MAX);
    }
    for entry in meta.get("managedFields").items() {
        cx.choice(&EMBEDDED, entry.get("operation"), &["Apply", "Update"]);
    }
    metadata::labels(cx, meta.get("labels"));
    metadata::annotations(cx, meta.get("annotations"));
    metadata::owners(cx, meta.get("ownerReferences"));
    metadata::finalizers(cx, meta.get("finalizers"));
}
