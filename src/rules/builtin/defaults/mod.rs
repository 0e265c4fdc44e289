//! What the server fills in before it validates. Updates are compared, and admission policies run, on the result.

mod edit;
mod image;
mod pod;

pub(super) use edit::Edit;

use super::expect::Filled;
use super::rbac::GROUP as RBAC;
use super::{gates, job, service};
use crate::document::{Document, New, Node};
use crate::rules::Context;
use crate::schema::names::Format;

pub(super) fn edit<'a, 'c>(cx: &'a mut Context<'c>, document: &'a mut Document, reports: bool) -> Edit<'a, 'c> {
    Edit { id: document.root_id(), cx, document, reports }
}

/// Gives an object its defaults, and takes from it the fields whose gate is off.
pub(super) fn apply(object: &mut Edit, kind: &str) {
    object.within("spec", |spec| spec.drop_gated(gates::of_spec(kind)));
    match kind {
        "Pod" => pod::pod(object),
        "PodTemplate" => pod::template(&mut object.enter("template")),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => workload(&mut object.enter("spec"), kind),
        "ReplicationController" => replication_controller(object),
        "Job" => job(object),
        "CronJob" => cron_job(&mut object.enter("spec")),
        "Service" => service(&mut object.enter("spec")),
        "Endpoints" => object.each("subsets", |subset| subset.each("ports", protocol_if_empty)),
        "EndpointSlice" => object.each("ports", |port| _ = port.if_absent("name", "").if_absent("protocol", "TCP")),
        "IngressClass" => object.enter("spec").within("parameters", |it| _ = it.if_absent("scope", "Cluster")),
        "NetworkPolicy" => network_policy(&mut object.enter("spec")),
        "Node" => object.within("spec", node),
        "Secret" => _ = object.if_empty("type", "Opaque"),
        "PersistentVolume" => {
            let spec = &mut object.enter("spec");
            spec.if_empty("persistentVolumeReclaimPolicy", "Retain").if_absent("volumeMode", "Filesystem");
            pod::volume_source(spec);
        }
        "PersistentVolumeClaim" => claim(&mut object.enter("spec")),
        "StorageClass" => _ = object.if_absent("reclaimPolicy", "Delete").if_absent("volumeBindingMode", "Immediate"),
        "CSIDriver" => csi_driver(&mut object.enter("spec")),
        "HorizontalPodAutoscaler" => autoscaler(object),
        "RoleBinding" | "ClusterRoleBinding" => binding(object),
        "LimitRange" => object.enter("spec").each("limits", limit),
        "PriorityClass" => _ = object.if_absent("preemptionPolicy", "PreemptLowerPriority").if_absent("value", 0),
        "ValidatingWebhookConfiguration" => object.each("webhooks", webhook),
        "MutatingWebhookConfiguration" => {
            object.each("webhooks", |each| webhook(each.if_absent("reinvocationPolicy", "Never")));
        }
        "APIService" => object.enter("spec").within("service", |service| _ = service.if_absent("port", 443)),
        "FlowSchema" => _ = object.enter("spec").if_empty("matchingPrecedence", 1000),
        "PriorityLevelConfiguration" => object.enter("spec").within("limited", limited_level),
        "ResourceClaim" => device_claim(&mut object.enter("spec")),
        "ResourceClaimTemplate" => device_claim(&mut object.enter("spec").enter("spec")),
        _ => {}
    }
}

/// Adds what the server generates for an object that it admits, which no rule needs to check.
pub(super) fn generate(object: &mut Edit, kind: &str) {
    match kind {
        "Pod" => pod::admitted_pod(object),
        "Job" if !object.node().dig("spec.manualSelector").bool() => job_selector(object),
        "Secret" => super::config::merge_string_data(object),
        "Namespace" => {
            let metadata = &mut object.enter("metadata");
            if let Some(name) = metadata.get("name").id() {
                metadata.enter("labels").copy("kubernetes.io/metadata.name", Some(name));
            }
        }
        _ => {}
    }
}

fn protocol_if_empty(port: &mut Edit) {
    port.if_empty("protocol", "TCP");
}

fn workload(spec: &mut Edit, kind: &str) {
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
        strategy.within("rollingUpdate", |rolling| _ = rolling.if_absent("partition", 0));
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

fn replication_controller(object: &mut Edit) {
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

fn job(object: &mut Edit) {
    labels_from_template(object);
    let spec = &mut object.enter("spec");
    spec.drop_gated(gates::JOB_SPEC);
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
    let in_job = spec.cx.request.kind == "Job" || spec.cx.since(34);
    spec.within("podFailurePolicy", |policy| {
        policy.each("rules", |rule| {
            if in_job {
                rule.each("onPodConditions", |condition| _ = condition.if_empty("status", "True"));
            }
        });
    });
}

fn job_selector(object: &mut Edit) {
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

fn cron_job(spec: &mut Edit) {
    spec.if_empty("concurrencyPolicy", "Allow").if_absent("suspend", false);
    spec.if_absent("successfulJobsHistoryLimit", 3).if_absent("failedJobsHistoryLimit", 1);
    job_template(&mut spec.enter("jobTemplate").enter("spec"));
}

fn service(spec: &mut Edit) {
    spec.if_empty("type", "ClusterIP").if_empty("sessionAffinity", "None");
    match spec.get("sessionAffinity").str() {
        "None" => spec.remove("sessionAffinityConfig"),
        "ClientIP" => _ = spec.enter("sessionAffinityConfig").enter("clientIP").if_absent("timeoutSeconds", 10800),
        _ => {}
    }
    spec.each("ports", |port| {
        protocol_if_empty(port);
        if !port.get("targetPort").is_filled() {
            port.set("targetPort", port.get("port").int());
        }
    });
    if service::is_external(spec.node()) {
        spec.if_empty("externalTrafficPolicy", "Cluster");
    }
    if spec.get("type").str() != "ExternalName" {
        spec.if_absent("internalTrafficPolicy", "Cluster");
    }
    if spec.get("type").str() == "LoadBalancer" {
        spec.if_absent("allocateLoadBalancerNodePorts", true);
    }
}

fn network_policy(spec: &mut Edit) {
    spec.if_absent("podSelector", New::MAP);
    for direction in ["ingress", "egress"] {
        spec.each(direction, |rule| rule.each("ports", |port| _ = port.if_absent("protocol", "TCP")));
    }
    if spec.get("policyTypes").is_empty() {
        spec.push("policyTypes", "Ingress");
        if !spec.get("egress").is_empty() {
            spec.push("policyTypes", "Egress");
        }
    }
}

fn claim(spec: &mut Edit) {
    spec.if_absent("volumeMode", "Filesystem");
    let was_used = spec.cx.request.old_object.is_some_and(|old| old.root().dig("spec.dataSourceRef").is_set());
    if spec.node().dig("dataSourceRef.namespace").is_filled() && !was_used {
        spec.drop_field(&["dataSourceRef"], "CrossNamespaceVolumeDataSource");
    }
    // The older field knows two kinds of source, and forgets any other.
    let source = spec.get("dataSource");
    let is_known = matches!(
        (source.get("apiGroup").str(), source.get("kind").str()),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if !is_known && !spec.get("dataSourceRef").is_set() {
        spec.remove("dataSource");
    }
    for (to, from) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
        if !spec.get(to).is_set() {
            spec.copy(to, spec.get(from).id());
        }
    }
}

fn node(spec: &mut Edit) {
    if let Some(range) =
        spec.get("podCIDR").id().filter(|_| spec.get("podCIDR").is_filled() && spec.get("podCIDRs").is_empty())
    {
        spec.push("podCIDRs", New::CopyOwn(range));
    }
}

fn csi_driver(spec: &mut Edit) {
    spec.if_absent("attachRequired", true).if_absent("fsGroupPolicy", "ReadWriteOnceWithFSType");
    for key in ["podInfoOnMount", "storageCapacity", "requiresRepublish", "seLinuxMount"] {
        spec.if_absent(key, false);
    }
    if spec.get("volumeLifecycleModes").is_empty() {
        spec.push("volumeLifecycleModes", "Persistent");
    }
}

fn autoscaler(object: &mut Edit) {
    let is_v1 = object.document.api_version() == "autoscaling/v1";
    let spec = &mut object.enter("spec");
    spec.if_absent("minReplicas", 1);
    if !is_v1 && spec.get("metrics").is_empty() {
        let metric = &mut spec.push("metrics", New::MAP);
        let resource = &mut metric.set("type", "Resource").enter("resource");
        resource.set("name", "cpu").enter("target").set("type", "Utilization").set("averageUtilization", 80);
    }
    spec.within("behavior", |behavior| {
        let up = &mut behavior.enter("scaleUp");
        scaling(up.if_absent("stabilizationWindowSeconds", 0), &[("Pods", 4), ("Percent", 100)]);
        scaling(&mut behavior.enter("scaleDown"), &[("Percent", 100)]);
    });
}

fn scaling(rules: &mut Edit, policies: &[(&str, i64)]) {
    if !rules.if_absent("selectPolicy", "Max").get("policies").is_set() {
        for &(kind, value) in policies {
            rules.push("policies", New::MAP).set("type", kind).set("value", value).set("periodSeconds", 15);
        }
    }
}

fn binding(object: &mut Edit) {
    object.enter("roleRef").if_empty("apiGroup", RBAC);
    object.each("subjects", |subject| {
        if matches!(subject.get("kind").str(), "User" | "Group") {
            subject.if_empty("apiGroup", RBAC);
        }
    });
}

fn limit(limit: &mut Edit) {
    if limit.get("type").str() == "Container" {
        limit.fill_from("default", "max");
        limit.fill_from("defaultRequest", "default");
        limit.fill_from("defaultRequest", "min");
    }
}

fn webhook(webhook: &mut Edit) {
    webhook.if_absent("failurePolicy", "Fail").if_absent("matchPolicy", "Equivalent").if_absent("timeoutSeconds", 10);
    webhook.if_absent("namespaceSelector", New::MAP).if_absent("objectSelector", New::MAP);
    webhook.each("rules", |rule| _ = rule.if_absent("scope", "*"));
    webhook.enter("clientConfig").within("service", |service| _ = service.if_absent("port", 443));
}

fn limited_level(limited: &mut Edit) {
    limited.if_absent("nominalConcurrencyShares", 30).if_absent("lendablePercent", 0);
    limited.enter("limitResponse").within("queuing", |queuing| {
        queuing.if_empty("queues", 64).if_empty("handSize", 8).if_empty("queueLengthLimit", 50);
    });
}

fn device_claim(spec: &mut Edit) {
    fn demand(demand: &mut Edit) {
        if demand.if_empty("allocationMode", "ExactCount").get("allocationMode").str() == "ExactCount" {
            demand.if_empty("count", 1);
        }
    }
    spec.enter("devices").each("requests", |request| {
        request.within("exactly", demand);
        request.each("firstAvailable", demand);
    });
}
