//! Pairing bindings with their policies.

use crate::cluster::{POLICY_GROUP, StateObject};
use crate::document::{Document, Node};
use crate::rules::common::placeholder;
use crate::rules::kit::Context;
use crate::rules::kit::expect::each;

pub(super) const VALIDATING: &str = "ValidatingAdmissionPolicyBinding";
pub(super) const MUTATING: &str = "MutatingAdmissionPolicyBinding";

#[derive(Clone, Copy)]
pub(super) struct Bound<'a> {
    pub binding: &'a StateObject,
    /// Absent if it is not among the files or in the state.
    pub policy: Option<&'a StateObject>,
}

impl<'a> Bound<'a> {
    pub fn policy_name(self) -> &'a str {
        self.binding.spec().get("policyName").str()
    }
}

pub(super) const UNFINISHED: &str = "it or its binding has a placeholder";

pub(super) fn is_unfinished(cx: &Context, policy: &Document, binding: &Document) -> bool {
    [policy, binding].into_iter().any(|object| placeholder::is_unfinished(cx, object))
}

/// The bindings of one kind, by name.
pub(super) fn bindings<'a>(cx: &Context<'a>, kind: &'static str) -> Vec<Bound<'a>> {
    let objects = |kind| cx.cluster.objects(POLICY_GROUP, kind, cx.request.origin);
    if objects(kind).is_empty() {
        return Vec::new();
    }
    let policies = objects(kind.strip_suffix("Binding").unwrap_or_default());
    let pair =
        |binding: &'a StateObject| Bound { binding, policy: policies.get("", binding.spec().get("policyName").str()) };
    objects(kind).in_force("").into_iter().map(pair).collect()
}

/// Whether the rules of a bound policy name one of `resources`.
pub(crate) fn any_names(cx: &Context, resources: &[&str]) -> bool {
    [VALIDATING, MUTATING].into_iter().any(|kind| names(cx, kind, resources))
}

pub(crate) fn any_mutating_names(cx: &Context, resources: &[&str]) -> bool {
    names(cx, MUTATING, resources)
}

fn names(cx: &Context, kind: &'static str, resources: &[&str]) -> bool {
    bindings(cx, kind).into_iter().filter_map(|bound| bound.policy).any(|policy| {
        let mut named = each(policy.spec().dig("matchConstraints.resourceRules"), "resources").flat_map(Node::items);
        named.any(|name| name.str().starts_with('*') || resources.contains(&name.str()))
    })
}
