//! The API server's own rules for built-in kinds.

use super::names::Format;
use super::{Context, metadata};
use crate::document::Document;
use crate::finding::Rule;
use crate::schema::builtin::Kind;

/// Defaults a decoded `object` and validates it. On an update, `old` is decoded too and is defaulted here.
pub(crate) fn judge(cx: &mut Context, kind: &'static Kind, object: &mut Document, _old: Option<&mut Document>) {
    metadata::check(cx, object.root().get("metadata"), Format::PathSegment, kind.namespaced);
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    Vec::new()
}
