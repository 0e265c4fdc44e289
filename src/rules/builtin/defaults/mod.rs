//! What the server fills in before it validates. Updates are compared, and admission policies run, on the result.

mod edit;
mod gated;
mod image;
mod pod;
mod workload;

use super::gates::{self, Gate};
use super::network::service;
use super::rbac;
use crate::document::{New, Node, encode_base64};
use crate::go::names::Format;
use crate::rules::kit::expect::Filled;

pub(crate) use edit::Edit;
pub(super) use gated::RULES;
pub(crate) use pod::early_pod_requests;

/// Gives an object its defaults, and takes from it the fields whose gate is off.
pub(crate) fn apply(object: &mut Edit, kind: &str) {
    object.within("spec", |spec| gated::drop_all(spec, gates::of_spec(kind)));
    match kind {
        "Pod" => pod::pod(object),
        "PodTemplate" => pod::template(&mut object.enter("template")),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => {
            workload::long_running(&mut object.enter("spec"), kind)
        }
        "ReplicationController" => workload::replication_controller(object),
        "Job" => workload::job(object),
        "CronJob" => workload::cron_job(&mut object.enter("spec")),
        "Service" => service(&mut object.enter("spec")),
        "Endpoints" => object.each("subsets", |subset| subset.each("ports", protocol_if_empty)),
        "EndpointSlice" => object.each("ports", |port| _ = port.if_absent("name", "").if_absent("protocol", "TCP")),
        "IngressClass" => object.enter("spec").within("parameters", |it| _ = it.if_absent("scope", "Cluster")),
        "NetworkPolicy" => network_policy(&mut object.enter("spec")),
        "Namespace" => name_label(&mut object.enter("metadata")),
        "Node" => object.within("spec", node),
        "Secret" => _ = object.if_empty("type", "Opaque"),
        "PersistentVolume" => volume(&mut object.enter("spec")),
        "VolumeAttachment" => object.enter("spec").enter("source").within("inlineVolumeSpec", inline_volume),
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

/// Adds what the server has added by the time that a mutating policy sees the object. No rule needs to check it.
pub(crate) fn before_policies(object: &mut Edit, kind: &str) {
    match kind {
        "Pod" => pod::from_plugins(&mut object.enter("spec")),
        "Secret" => merge_string_data(object),
        _ => {}
    }
}

/// Adds what the server generates for an object that it admits, which no rule needs to check.
pub(crate) fn generate(object: &mut Edit, kind: &str) {
    before_policies(object, kind);
    match kind {
        "Pod" => pod::admitted_pod(object),
        "Job" if !object.node().dig("spec.manualSelector").bool() => workload::job_selector(object),
        _ => {}
    }
}

fn protocol_if_empty(port: &mut Edit) {
    port.if_empty("protocol", "TCP");
}

fn service(spec: &mut Edit) {
    spec.if_empty("type", "ClusterIP").if_empty("sessionAffinity", "None");
    match spec.get("sessionAffinity").str() {
        "None" => spec.remove("sessionAffinityConfig"),
        "ClientIP" => {
            _ = spec.enter("sessionAffinityConfig").enter("clientIP").if_absent("timeoutSeconds", 3 * 60 * 60)
        }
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

/// The server stores no `stringData`.
fn merge_string_data(secret: &mut Edit) {
    let encode = |(key, value): (&str, Node)| (key.to_owned(), encode_base64(value.str().as_bytes()));
    for (key, value) in secret.get("stringData").entries().map(encode).collect::<Vec<_>>() {
        secret.enter("data").set(&key, value.as_str());
    }
    secret.remove("stringData");
}

fn volume(spec: &mut Edit) {
    inline_volume(spec.if_empty("persistentVolumeReclaimPolicy", "Retain"));
}

fn inline_volume(spec: &mut Edit) {
    pod::volume_source(spec.if_absent("volumeMode", "Filesystem"));
}

fn claim(spec: &mut Edit) {
    spec.if_absent("volumeMode", "Filesystem");
    let was_used = spec.cx.old().is_some_and(|old| old.dig("spec.dataSourceRef").is_set());
    if spec.node().dig("dataSourceRef.namespace").is_filled() && !was_used {
        gated::drop_all(spec, gates::CROSS_NAMESPACE_SOURCE);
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

/// A Namespace has its name as a label, whatever is written there. A name that is wrong is reported only as a name.
fn name_label(metadata: &mut Edit) {
    let name = metadata.get("name");
    if Format::Label.accepts(name.str()) {
        let name = name.id();
        metadata.enter("labels").copy("kubernetes.io/metadata.name", name);
    }
}

fn node(spec: &mut Edit) {
    let single = spec.get("podCIDR");
    if single.is_filled()
        && spec.get("podCIDRs").is_empty()
        && let Some(range) = single.id()
    {
        spec.push("podCIDRs", New::CopyOwn(range));
    }
}

fn csi_driver(spec: &mut Edit) {
    spec.if_absent("attachRequired", true).if_absent("fsGroupPolicy", "ReadWriteOnceWithFSType");
    for key in ["podInfoOnMount", "storageCapacity", "requiresRepublish", "seLinuxMount"] {
        spec.if_absent(key, false);
    }
    if Gate::VolumeLimits.is_on(spec.cx) {
        spec.if_absent("preventPodSchedulingIfMissing", false);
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
    object.enter("roleRef").if_empty("apiGroup", rbac::GROUP);
    object.each("subjects", |subject| {
        if matches!(subject.get("kind").str(), "User" | "Group") {
            subject.if_empty("apiGroup", rbac::GROUP);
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
        gated::drop_all(demand, gates::DEVICE_DEMAND);
        if demand.cx.since(35) {
            gated::drop_all(demand, gates::DEVICE_TOLERATIONS);
        }
        if demand.if_empty("allocationMode", "ExactCount").get("allocationMode").str() == "ExactCount" {
            demand.if_empty("count", 1);
        }
        demand.each("tolerations", |toleration| _ = toleration.if_empty("operator", "Equal"));
    }
    if spec.cx.since(35) {
        spec.enter("devices").each("constraints", |constraint| gated::drop_all(constraint, gates::DEVICE_CONSTRAINT));
    }
    spec.enter("devices").each("requests", |request| {
        request.within("exactly", demand);
        request.each("firstAvailable", demand);
    });
}
