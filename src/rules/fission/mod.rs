//! Fission, which is known without its CRDs.
//!
//! A cluster judges a Fission object in layers: the CRD's schema and CEL rules, then a webhook, and last the
//! controllers, which can only set a Condition. A CRD among the files replaces the first layer and no other.

mod cli;
mod conditions;
mod decoding;
mod fields;
mod parts;
mod pods;
mod scaffolds;
mod sent;
pub(crate) mod spec;
mod webhook;

use super::crd::resource::{self, Served};
use crate::document::{Document, Node};
use crate::finding::Rule;
use crate::rules::kit::Context;
use crate::schema::fission::{Kind, VERSION};

pub(super) fn catalog() -> Vec<&'static Rule> {
    [fields::RULES, pods::RULES, webhook::RULES, decoding::RULES, conditions::RULES, spec::RULES, cli::RULES].concat()
}

/// The version of the request, where no CRD is given, unless Fission does not serve it.
pub(crate) fn served(cx: &mut Context, kind: &'static Kind, object: Node) -> Option<Served<'static>> {
    if cx.request.version != VERSION {
        resource::report_version(cx, object, &[VERSION]);
        return None;
    }
    Some(Served { schema: kind.schema(), is_namespaced: kind.is_namespaced(), has_status: true, crd: None })
}

/// Does what Fission's mutating webhook does.
pub(crate) fn mutate(cx: &mut Context, kind: &Kind, object: &mut Document) {
    if kind.name == "Package" {
        decoding::mutate_package(cx, kind.schema(), object);
    }
}

/// Applies the layers after the schema. `has_crd` says whether a CRD's own CEL rules have been applied.
pub(crate) fn validate(cx: &mut Context, kind: &Kind, object: Node, old: Option<Node>, has_crd: bool) {
    let spec = object.get("spec");
    // Fission's webhook is not registered for subresources, and only this version is known.
    if !cx.request.subresource.is_empty() || cx.request.version != VERSION || !spec.is_map() {
        return;
    }
    if !has_crd {
        fields::check(cx, spec, old.map(|old| old.get("spec")));
    }
    webhook::check(cx, kind.schema(), object);
    conditions::check(cx, spec);
}
