//! The Kubernetes objects inside a custom resource.
//!
//! Follows `Validate` in `apiextensions-apiserver/pkg/apiserver/schema/objectmeta`.

use super::ratcheting::children;
use super::scaffolds::QUEUE_SPEC;
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::common::{decode, metadata};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};
use crate::rules::kit::syntax::{AnyCase, Pattern};
use crate::schema::Schema;

rules! {
    /// An object embedded in a custom resource needs an `apiVersion` and a `kind`. Its name is optional, and the rest
    /// of its metadata follows the usual rules.
    EMBEDDED = Error "custom/embedded-resource" at Schema in QUEUE_SPEC,
    bad: "size: 3\ntemplate: {apiVersion: v1}",
    good: "size: 3\ntemplate: {apiVersion: v1, kind: Pod}";
}

const API_VERSION: Pattern = Pattern {
    accepts: |text| !text.is_empty() && text.matches('/').count() <= 1,
    fault: "has more than one `/`",
    advice: "write a version or a group and a version, such as `apps/v1`",
};

/// Checks each object below `node` that the schema marks with `x-kubernetes-embedded-resource`.
pub(crate) fn check_embedded(cx: &mut Context, schema: &Schema, node: Node) {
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
    cx.number_if_set(&EMBEDDED, meta.get("generation"), NOT_NEGATIVE);
    for entry in meta.get("managedFields").items() {
        cx.choice(&EMBEDDED, entry.get("operation"), &["Apply", "Update"]);
    }
    metadata::labels(cx, meta.get("labels"));
    metadata::annotations(cx, meta.get("annotations"));
    metadata::owners(cx, meta.get("ownerReferences"));
    metadata::finalizers(cx, meta.get("finalizers"));
}
