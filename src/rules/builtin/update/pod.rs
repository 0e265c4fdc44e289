//! The little that can change in a Pod.
//!
//! Follows `ValidatePodUpdate` in `pkg/apis/core/validation`.

use std::collections::HashSet;

use super::changes::{IMMUTABLE, immutable, immutable_except, refuse};
use super::compare::Pair;
use crate::document::Node;
use crate::rules::builtin::defaults::Edit;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::placement::toleration_identity;
use crate::rules::builtin::pod::{APP_ARMOR, MIRROR, REQUIRED};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Filled, each};
use crate::rules::kit::lookup::Lookup;

/// A Pod keeps its own `resources` when an update leaves them out.
pub(super) fn prepare(spec: &mut Edit, old: Node) {
    if let Some(resources) = old.find("resources").filter(|_| Gate::LatePodResources.is_on(spec.cx)) {
        spec.if_absent("resources", resources);
    }
}

pub(super) fn check(cx: &mut Context, object: Pair) {
    let spec = object.get("spec");
    let is_gated = spec.old.get("schedulingGates").is_filled();
    immutable_except(cx, spec, &|field| match field.name {
        "image" => field.new.parent().is_some_and(|parent| parent.get("imagePullPolicy").is_set()),
        "activeDeadlineSeconds" | "tolerations" | "schedulingGates" => true,
        "nodeSelector" | "nodeAffinity" => is_gated,
        // A cluster fills these in, so a manifest without them does not say what they are.
        "priority" | "preemptionPolicy" => !field.old.is_set() || !field.new.is_set(),
        "overhead" => !field.old.is_set() && spec.old.get("runtimeClassName").is_set(),
        "serviceAccountName" | "serviceAccount" => {
            [field.old, field.new].iter().all(|it| matches!(it.str(), "" | "default"))
        }
        _ => false,
    });
    let deadline = spec.get("activeDeadlineSeconds");
    if deadline.old.is_set() && deadline.new.as_int().is_none_or(|new| new > deadline.old.int()) {
        refuse(cx, deadline, "can only get shorter");
    }
    tolerations(cx, spec.get("tolerations"));
    let gates = spec.get("schedulingGates");
    let known = Lookup::of(each(gates.old, "name"));
    for added in each(gates.new, "name").filter(|name| known.get(&name.str()).is_none()) {
        let message = format!("the scheduling gate {} cannot be added to a Pod that exists", added.shown());
        cx.report(&IMMUTABLE, added, message).help("remove it, or delete the Pod first");
    }
    if is_gated {
        narrowing(cx, spec);
    }
    for annotation in object.dig("metadata.annotations").entries() {
        let is_fixed = annotation.name == MIRROR || annotation.name.starts_with(APP_ARMOR);
        if is_fixed && !annotation.new.same(annotation.old) {
            refuse(cx, annotation, "cannot change");
        }
    }
}

fn tolerations(cx: &mut Context, tolerations: Pair) {
    let kept: HashSet<_> = tolerations.new.items().map(toleration_identity).collect();
    if let Some(lost) = tolerations.old.items().find(|old| !kept.contains(&toleration_identity(*old))) {
        let message = format!("a Pod can only gain tolerations, and this one loses {}", lost.shown());
        cx.report(&IMMUTABLE, tolerations.new, message).on_key().help("keep the toleration, or delete the Pod first");
    }
}

/// A Pod that waits at a scheduling gate can narrow down where it runs.
fn narrowing(cx: &mut Context, spec: Pair) {
    let was_changed = |label: &Pair| label.old.exists() && !label.old.same(label.new);
    if let Some(label) = spec.get("nodeSelector").entries().find(was_changed) {
        refuse(cx, label, "cannot change");
    }
    let terms = spec.dig("affinity.nodeAffinity").get(REQUIRED).get("nodeSelectorTerms");
    if !terms.old.is_empty() && terms.old.len() != terms.new.len() {
        return immutable(cx, terms);
    }
    for term in terms.items() {
        let lists = [term.get("matchExpressions"), term.get("matchFields")];
        // An empty term matches no node, so adding to it would widen it.
        let was_empty = lists.iter().all(|list| list.old.is_empty());
        for list in lists {
            if list.new.len() < list.old.len()
                || was_empty && !list.new.is_empty()
                || list.items().any(Pair::is_changed)
            {
                refuse(cx, list, "can only be narrowed");
            }
        }
    }
}
