//! Updates of a Job, whose template can change only while it waits.
//!
//! Follows `ValidateJobUpdate` in `pkg/apis/batch/validation`.

use super::changes::{immutable, immutable_except, old_status, refuse};
use super::compare::Pair;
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
    let sign_of_life = if is_lenient { "active" } else { "startTime" };
    let is_waiting = spec.old.get("suspend").bool() && !old_status(cx).is_some_and(|it| it.get(sign_of_life).is_set());
    let template = spec.get("template");
    let (labels, annotations) = (template.dig("metadata.labels"), template.dig("metadata.annotations"));
    immutable_except(cx, template, &|field| match field.name {
        "nodeSelector" | "nodeAffinity" | "tolerations" | "schedulingGates" => is_waiting,
        "labels" | "annotations" => is_waiting && (field.is(labels) || field.is(annotations)),
        "resources" => is_waiting && is_lenient,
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
