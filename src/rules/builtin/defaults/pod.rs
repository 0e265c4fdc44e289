//! The defaults of a pod's spec, and those that only a Pod itself gets.
//!
//! Follows `SetDefaults_Pod` and `SetDefaults_PodSpec` in `pkg/apis/core/v1`.

use super::edit::Edit;
use super::gated;
use super::image::pull_policy;
use crate::document::{New, Node};
use crate::go::Quantity;
use crate::go::amount::canonical;
use crate::rules::builtin::gates::{self, Gate};
use crate::rules::builtin::pod::{
    CONTAINER_LISTS, HOOKS, PREFERRED, PROBES, REQUIRED, containers, has_own_resources, total,
};
use crate::rules::builtin::resources;
use crate::rules::kit::expect::Filled;

pub(super) fn template(template: &mut Edit) {
    spec(&mut template.enter("spec"));
}

fn spec(spec: &mut Edit) {
    gated::drop_all(spec, gates::POD_SPEC);
    gated::drop_image_volumes(spec);
    spec.if_empty("dnsPolicy", "ClusterFirst").if_empty("restartPolicy", "Always");
    spec.if_empty("schedulerName", "default-scheduler").if_absent("terminationGracePeriodSeconds", 30);
    spec.if_absent("securityContext", New::MAP);
    // The two are one field to the server, and the newer name wins.
    if spec.get("serviceAccountName").is_filled() {
        spec.copy("serviceAccount", spec.get("serviceAccountName").id());
    } else if spec.get("serviceAccount").is_filled() {
        spec.copy("serviceAccountName", spec.get("serviceAccount").id());
    }
    for list in CONTAINER_LISTS {
        spec.each(list, |each| container(each, list == "initContainers"));
    }
    spec.each("volumes", volume);
    affinity_terms(spec, |term| gated::drop_all(term, gates::AFFINITY_TERM));
}

fn affinity_terms(spec: &mut Edit, mut edit: impl FnMut(&mut Edit)) {
    spec.within("affinity", |affinity| {
        for side in ["podAffinity", "podAntiAffinity"] {
            affinity.within(side, |side| {
                side.each(REQUIRED, &mut edit);
                side.each(PREFERRED, |weighted| weighted.within("podAffinityTerm", &mut edit));
            });
        }
    });
}

fn container(container: &mut Edit, is_init: bool) {
    gated::drop_all(container, gates::CONTAINER);
    // Only 1.34 drops the field. The releases before it refuse it, and those after it use it.
    if container.cx.since(34) && !Gate::ContainerRestartRules.is_on(container.cx) {
        let is_sidecar = is_init && container.get("restartPolicy").str() == "Always";
        if !is_sidecar {
            container.remove("restartPolicy");
        }
    }
    if container.node().dig("securityContext.procMount").is_set() && !container.cx.gate_is_on("ProcMountType", 33) {
        container.enter("securityContext").set("procMount", "Default");
    }
    if !container.get("imagePullPolicy").is_filled() {
        container.set("imagePullPolicy", pull_policy(container.get("image").str()));
    }
    container.if_empty("terminationMessagePath", "/dev/termination-log").if_empty("terminationMessagePolicy", "File");
    container.if_absent("resources", New::MAP);
    container.each("ports", |port| _ = port.if_empty("protocol", "TCP"));
    container.each("env", |variable| variable.within("valueFrom", field_reference));
    for key in PROBES {
        container.within(key, |probe| {
            probe.if_empty("timeoutSeconds", 1).if_empty("periodSeconds", 10);
            probe.if_empty("successThreshold", 1).if_empty("failureThreshold", 3);
            handler(probe);
        });
    }
    container.within("lifecycle", |lifecycle| HOOKS.into_iter().for_each(|hook| lifecycle.within(hook, handler)));
}

fn handler(handler: &mut Edit) {
    gated::drop_all(handler, gates::HANDLER);
    handler.within("httpGet", |get| _ = get.if_empty("path", "/").if_empty("scheme", "HTTP"));
    handler.within("grpc", |grpc| _ = grpc.if_absent("service", ""));
}

fn field_reference(source: &mut Edit) {
    source.within("fieldRef", |reference| _ = reference.if_empty("apiVersion", "v1"));
    source.within("resourceFieldRef", |reference| _ = reference.if_absent("divisor", "0"));
}

fn volume(volume: &mut Edit) {
    gated::drop_all(volume, gates::VOLUME);
    if volume.node().entries().all(|(key, _)| key == "name") {
        volume.set("emptyDir", New::MAP);
    }
    for key in ["secret", "configMap", "downwardAPI", "projected"] {
        volume.within(key, |files| {
            gated::drop_all(files, gates::VOLUME_FILES);
            files.if_absent("defaultMode", 0o644).each("items", field_reference);
            files.each("sources", |source| {
                for kind in [
                    "secret",
                    "configMap",
                    "downwardAPI",
                    "serviceAccountToken",
                    "clusterTrustBundle",
                    "podCertificate",
                ] {
                    source.within(kind, |projection| gated::drop_all(projection, gates::PROJECTION));
                }
                source.within("downwardAPI", |downward| downward.each("items", field_reference));
                source.within("serviceAccountToken", |token| _ = token.if_absent("expirationSeconds", 3600));
            });
        });
    }
    volume.within("image", |image| _ = image.if_empty("pullPolicy", pull_policy(image.get("reference").str())));
    volume.within("ephemeral", |ephemeral| {
        ephemeral.within("volumeClaimTemplate", |claim| _ = claim.enter("spec").if_absent("volumeMode", "Filesystem"));
    });
    volume_source(volume);
}

/// The defaults of the sources that a pod's volume and a PersistentVolume share.
pub(super) fn volume_source(volume: &mut Edit) {
    volume.within("hostPath", |host| _ = host.if_absent("type", ""));
    volume.within("iscsi", |iscsi| _ = iscsi.if_empty("iscsiInterface", "default"));
    volume.within("rbd", |rbd| {
        rbd.if_empty("pool", "rbd").if_empty("user", "admin").if_empty("keyring", "/etc/ceph/keyring");
    });
    volume.within("azureDisk", |disk| {
        disk.if_absent("cachingMode", "ReadWrite").if_absent("kind", "Shared");
        disk.if_absent("fsType", "ext4").if_absent("readOnly", false);
    });
    volume.within("scaleIO", |scale| _ = scale.if_empty("storageMode", "ThinProvisioned").if_empty("fsType", "xfs"));
}

pub(super) fn pod(pod: &mut Edit) {
    let spec = &mut pod.enter("spec");
    self::spec(spec);
    spec.if_absent("enableServiceLinks", true);
    if spec.get("terminationGracePeriodSeconds").int() < 0 {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    let host_network = spec.get("hostNetwork").bool();
    for list in ["initContainers", "containers"] {
        spec.each(list, |container| {
            container.enter("resources").fill_from("requests", "limits");
            container.each("ports", |port| {
                if host_network && !port.get("hostPort").is_filled() {
                    port.copy("hostPort", port.get("containerPort").id());
                }
            });
        });
    }
}

/// What the admission plugins that every cluster has add to a Pod.
pub(super) fn from_plugins(spec: &mut Edit) {
    if !spec.get("priorityClassName").is_filled() {
        spec.if_absent("priority", 0).if_absent("preemptionPolicy", "PreemptLowerPriority");
    }
    default_tolerations(spec);
}

/// What the server adds to a Pod that it is about to store.
pub(super) fn admitted_pod(pod: &mut Edit) {
    if !pod.cx.is_update() {
        merge_label_keys(pod);
    }
    early_pod_requests(pod);
    if Gate::LatePodResources.is_on(pod.cx) && !pod.cx.is_update() && has_own_resources(pod.get("spec")) {
        let spec = &mut pod.enter("spec");
        requests_from_containers(spec);
        limits_from_containers(spec);
    }
}

/// Until 1.36, only a Pod with limits of its own gets requests. They do not count what admission adds to its containers.
pub(crate) fn early_pod_requests(pod: &mut Edit) {
    if !pod.node().dig("spec.resources.limits").is_empty() && !Gate::LatePodResources.is_on(pod.cx) {
        requests_from_containers(&mut pod.enter("spec"));
    }
}

/// A Pod requests what its containers do, or else its limits.
fn requests_from_containers(spec: &mut Edit) {
    for name in ["cpu", "memory"] {
        let needed = total(spec.node(), "requests", name);
        if containers(spec.node()).any(|container| container.dig("resources.requests").get(name).is_set()) {
            let request = spelled_like_containers(needed, spec.node(), "requests", name);
            spec.enter("resources").enter("requests").if_absent(name, request.as_str());
        }
    }
    spec.enter("resources").fill_from("requests", "limits");
}

/// Where every container has a limit, the Pod's is their total, or its own request if that is higher.
///
/// Follows `DefaultPodLevelResources` in `pkg/api/pod`.
fn limits_from_containers(spec: &mut Edit) {
    for name in ["cpu", "memory"] {
        let is_limited = |container: Node| container.dig("resources.limits").get(name).is_set();
        let written = spec.node().dig("resources.requests").get(name);
        if let Some(request) = resources::amount(written)
            && containers(spec.node()).all(is_limited)
        {
            let limit = match total(spec.node(), "limits", name) {
                total if total < request => canonical(request, written.str()),
                total => spelled_like_containers(total, spec.node(), "limits", name),
            };
            spec.enter("resources").enter("limits").if_absent(name, limit.as_str());
        }
    }
}

/// A sum keeps the suffixes of its first part, such as `Gi`.
fn spelled_like_containers(sum: Quantity, spec: Node, list: &'static str, name: &str) -> String {
    let mut containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    let first = containers.find_map(|container| container.get("resources").get(list).find(name));
    canonical(sum, first.map_or("", Node::str))
}

/// A new Pod's `matchLabelKeys` become expressions of the selector beside them, with the Pod's own values.
fn merge_label_keys(pod: &mut Edit) {
    let Some(labels) = pod.node().dig("metadata.labels").id() else { return };
    let mut merge = |term: &mut Edit| {
        for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            let with_value = |key: Node| key.id().zip(term.document.node(labels).find(key.str())?.id());
            for (key, value) in term.get(list).items().filter_map(with_value).collect::<Vec<_>>() {
                term.within("labelSelector", |selector| {
                    let mut expression = selector.push("matchExpressions", New::MAP);
                    expression.set("key", New::CopyOwn(key)).set("operator", operator);
                    expression.push("values", New::CopyOwn(value));
                });
            }
        }
    };
    let spec = &mut pod.enter("spec");
    affinity_terms(spec, &mut merge);
    if Gate::SpreadSelectorMerge.is_on(spec.cx) {
        spec.each("topologySpreadConstraints", merge);
    }
}

/// A Pod stays on a node that is lost for five minutes, unless it says otherwise.
fn default_tolerations(spec: &mut Edit) {
    for taint in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let covers = |toleration: Node| {
            [taint, ""].contains(&toleration.get("key").str())
                && matches!(toleration.get("effect").str(), "NoExecute" | "")
        };
        if !spec.get("tolerations").items().any(covers) {
            let mut toleration = spec.push("tolerations", New::MAP);
            toleration.set("key", taint).set("operator", "Exists");
            toleration.set("effect", "NoExecute").set("tolerationSeconds", 300);
        }
    }
}
