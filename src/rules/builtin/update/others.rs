//! The kinds that have one or two rules for an update, beyond their fixed fields.
//!
//! Follows `ValidateConfigMapUpdate`, `ValidateSecretUpdate` and `ValidateNodeUpdate` in `pkg/apis/core/validation`.

use std::collections::BTreeSet;

use super::changes::{immutable, refuse};
use super::compare::Pair;
use crate::document::Node;
use crate::rules::builtin::node::pod_ranges;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Filled;
use crate::sealed::marker;

/// A ConfigMap or a Secret with `immutable: true`.
pub(super) fn frozen(cx: &mut Context, object: Pair) {
    immutable(cx, object.get("immutable"));
    let is_sealed = |side: Node| side.document().is_secret() && marker::is_sealed(side.document());
    // The same value is encrypted to another text each time.
    let is_opaque = is_sealed(object.new) || is_sealed(object.old);
    let may_change = |entry: Pair| is_opaque && entry.new.as_str().is_some() && entry.old.as_str().is_some();
    for key in ["data", "binaryData"] {
        if let Some(mut change) = object.get(key).change(&may_change) {
            let as_text = cx.request.object.and_then(|written| written.root().get("stringData").find(change.name));
            change.new = as_text.unwrap_or(change.new);
            let why = format!("cannot change in an immutable {}", cx.request.kind);
            refuse(cx, change, &why).related(object.new.get("immutable"), "this freezes the content");
        }
    }
}

pub(super) fn node(cx: &mut Context, spec: Pair) {
    immutable(cx, spec.get("externalID"));
    if spec.old.get("providerID").is_filled() {
        immutable(cx, spec.get("providerID"));
    }
    let [new, old] = [spec.new, spec.old].map(|spec| pod_ranges(spec).map(Node::str).collect::<Vec<_>>());
    if !old.is_empty() && new != old {
        let single = spec.get("podCIDR");
        refuse(cx, if single.is_changed() { single } else { spec.get("podCIDRs") }, "cannot change once it is set");
    }
}

pub(super) fn service_ranges(cx: &mut Context, ranges: Pair) {
    if ranges.new.len() < ranges.old.len() || ranges.items().any(Pair::is_changed) {
        refuse(cx, ranges, "can only gain a range of the other IP family");
    }
}

/// The order of a quota's scopes does not count.
pub(super) fn quota_scopes(cx: &mut Context, scopes: Pair) {
    let [new, old] = [scopes.new, scopes.old].map(|list| list.items().map(Node::str).collect::<BTreeSet<_>>());
    if new != old {
        refuse(cx, scopes, "cannot change");
    }
}
