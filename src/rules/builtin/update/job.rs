//! Updates of a Job, whose template can change only while it waits.
//!
//! Follows `ValidateJobUpdate` in `pkg/apis/batch/validation`.

use super::changes::{immutable, immutable_except, old_status, refuse};
use super::compare::Pair;
use crate::document::Node;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::job::{FREE_LABELS_SINCE, NAME_LABELS, UID_LABELS};
use crate::rules::kit::Context;

pub(super) fn check(cx: &mut Context, spec: Pair) {
    let completions = spec.get("completions");
    if spec.new.get("completionMode").str() != "Indexed" {
        immutable(cx, completions);
    } else if completions.is_changed() && !completions.new.same(spec.new.get("parallelism")) {
        refuse(cx, completions, "can change only together with `parallelism`").help("set both to the same number");
    }
    // While its gate is off, the server drops this from a new Job, and takes it for a change in an update.
    let manager = cx.request.object.and_then(|manifest| manifest.root().dig("spec.managedBy").if_set());
    if let Some(new) = manager.filter(|_| !spec.old.get("managedBy").is_set() && !spec.new.get("managedBy").is_set()) {
        refuse(cx, Pair { new, ..spec.get("managedBy") }, "was dropped when the Job was created, and cannot be added");
    }
    template(cx, spec);
}

/// A suspended Job can be told where to run until it has started. Later releases allow that whenever no pod runs.
fn template(cx: &mut Context, spec: Pair) {
    let is_lenient = Gate::ResizeSuspendedJobs.is_on(cx);
    let is_waiting = spec.old.get("suspend").bool() && old_status(cx).is_none_or(|it| is_at_rest(it, is_lenient));
    let template = spec.get("template");
    let (metadata, pod) = (template.get("metadata"), template.get("spec"));
    let (labels, annotations) = (metadata.get("labels"), metadata.get("annotations"));
    let is_of_container = |field: Pair| {
        let list =
            field.new.parent().and_then(Node::parent).filter(|list| list.parent().and_then(Node::id) == pod.new.id());
        list.is_some_and(|list| matches!(list.key(), "containers" | "initContainers"))
    };
    immutable_except(cx, template, &|field| match field.name {
        "nodeSelector" | "nodeAffinity" | "tolerations" | "schedulingGates" => is_waiting,
        "labels" | "annotations" => is_waiting && (field.is(labels) || field.is(annotations)),
        "metadata" => is_waiting && is_lenient && field.is(metadata),
        "resources" => is_waiting && is_lenient && is_of_container(field),
        _ => false,
    });
    if is_waiting && !spec.new.get("manualSelector").bool() {
        let is_kept = |key: &&str| *key == UID_LABELS[0] || !cx.since(FREE_LABELS_SINCE);
        let mut generated = UID_LABELS.into_iter().chain(NAME_LABELS).filter(is_kept).map(|key| labels.get(key));
        if let Some(label) = generated.find(|label| label.is_changed()) {
            immutable(cx, label);
        }
    }
}

/// Whether a Job has never started or, where that `is_enough`, has been stopped again.
fn is_at_rest(status: Node, is_enough: bool) -> bool {
    let is_suspension = |it: Node| it.get("type").str() == "Suspended" && it.get("status").str() == "True";
    let is_stopped = is_enough && status.get("conditions").items().any(is_suspension);
    (!status.get("startTime").is_set() || is_stopped) && !(is_enough && status.get("active").int() > 0)
}
