//! The defaults of the kinds that make pods.

use super::edit::Edit;
use super::gated;
use super::pod;
use crate::document::{New, Node};
use crate::go::names::Format;
use crate::rules::builtin::gates::{self, Gate};
use crate::rules::builtin::job;
use crate::rules::kit::expect::Filled;

pub(super) fn long_running(spec: &mut Edit, kind: &str) {
    pod::template(&mut spec.enter("template"));
    if kind != "DaemonSet" {
        spec.if_absent("replicas", 1);
    }
    if kind == "ReplicaSet" {
        return;
    }
    spec.if_absent("revisionHistoryLimit", 10);
    match kind {
        "Deployment" => {
            spec.if_absent("progressDeadlineSeconds", 600);
            rolling_update(&mut spec.enter("strategy"), "25%".into(), "25%".into());
        }
        "DaemonSet" => rolling_update(&mut spec.enter("updateStrategy"), 1.into(), 0.into()),
        _ => stateful_set(spec),
    }
}

fn rolling_update(strategy: &mut Edit, unavailable: New, surge: New) {
    if strategy.if_empty("type", "RollingUpdate").get("type").str() == "RollingUpdate" {
        strategy.enter("rollingUpdate").if_absent("maxUnavailable", unavailable).if_absent("maxSurge", surge);
    }
}

fn stateful_set(spec: &mut Edit) {
    spec.if_empty("podManagementPolicy", "OrderedReady");
    let strategy = &mut spec.enter("updateStrategy");
    if !strategy.get("type").is_filled() {
        strategy.set("type", "RollingUpdate").if_absent("rollingUpdate", New::MAP);
    }
    if strategy.get("type").str() == "RollingUpdate" {
        strategy.within("rollingUpdate", |rolling| {
            rolling.if_absent("partition", 0);
            if Gate::StatefulSetUnavailability.is_on(rolling.cx) {
                rolling.if_absent("maxUnavailable", 1);
            }
        });
    }
    spec.enter("persistentVolumeClaimRetentionPolicy")
        .if_empty("whenDeleted", "Retain")
        .if_empty("whenScaled", "Retain");
    spec.each("volumeClaimTemplates", |template| {
        template.set("apiVersion", "v1").set("kind", "PersistentVolumeClaim");
        template.enter("spec").if_absent("volumeMode", "Filesystem");
        template.enter("status").if_empty("phase", "Pending");
    });
}

pub(super) fn replication_controller(object: &mut Edit) {
    labels_from_template(object);
    let spec = &mut object.enter("spec");
    spec.if_absent("replicas", 1).within("template", pod::template);
    if spec.get("selector").is_empty() {
        spec.copy("selector", spec.node().dig("template.metadata.labels").id());
    }
}

/// An object without labels gets those of its pods. Labels that are wrong are reported once, where they are written.
fn labels_from_template(object: &mut Edit) {
    let labels = object.node().dig("spec.template.metadata.labels");
    let is_valid =
        |(key, value): (&str, Node)| Format::Qualified.accepts(key) && Format::LabelValue.accepts(value.str());
    if object.node().dig("metadata.labels").is_empty() && labels.entries().all(is_valid) {
        let labels = labels.id();
        object.enter("metadata").copy("labels", labels);
    }
}

pub(super) fn job(object: &mut Edit) {
    labels_from_template(object);
    let spec = &mut object.enter("spec");
    job_template(spec);
    if !spec.get("parallelism").is_set() {
        spec.if_absent("completions", 1).set("parallelism", 1);
    }
    let per_index = spec.get("backoffLimitPerIndex").is_set();
    spec.if_absent("backoffLimit", if per_index { i64::from(i32::MAX) } else { 6 });
    spec.if_absent("completionMode", "NonIndexed").if_absent("suspend", false).if_absent("manualSelector", false);
    let has_policy = spec.get("podFailurePolicy").is_set();
    spec.if_absent("podReplacementPolicy", if has_policy { "Failed" } else { "TerminatingOrFailed" });
}

/// The part of a Job's defaults that a CronJob's template gets too.
fn job_template(spec: &mut Edit) {
    pod::template(&mut spec.enter("template"));
    if spec.cx.request.kind == "Job" || spec.cx.since(34) {
        let condition = |condition: &mut Edit| _ = condition.if_empty("status", "True");
        spec.within("podFailurePolicy", |policy| policy.each("rules", |rule| rule.each("onPodConditions", condition)));
    }
}

pub(super) fn job_selector(object: &mut Edit) {
    let (name, uid) = (object.document.name().to_owned(), job::uid(object.cx).to_owned());
    let spec = &mut object.enter("spec");
    spec.enter("selector").enter("matchLabels").if_absent(job::UID_LABELS[0], uid.as_str());
    let template = &mut spec.enter("template");
    let metadata = &mut template.enter("metadata");
    let labels = &mut metadata.enter("labels");
    for (name_label, uid_label) in job::NAME_LABELS.into_iter().zip(job::UID_LABELS) {
        labels.if_absent(name_label, name.as_str()).if_absent(uid_label, uid.as_str());
    }
}

pub(super) fn cron_job(spec: &mut Edit) {
    spec.if_empty("concurrencyPolicy", "Allow").if_absent("suspend", false);
    spec.if_absent("successfulJobsHistoryLimit", 3).if_absent("failedJobsHistoryLimit", 1);
    let template = &mut spec.enter("jobTemplate");
    let job = &mut template.enter("spec");
    gated::drop_all(job, gates::JOB_TEMPLATE_SPEC);
    job_template(job);
}
