//! Updates: which fields of the stored object cannot change.

mod changes;
mod compare;
mod job;
mod others;
mod pod;
mod service;
mod storage;

pub(crate) use changes::{IMMUTABLE, RULES, excuse_collisions, is_stored, report_collision};
use changes::{UNCERTAIN, immutable};
use compare::Pair;

use super::defaults::Edit;
use crate::document::Node;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::schema::builtin::{Kind, Type};

/// Makes the changes that the server makes to a defaulted object because of the old one.
pub(crate) fn prepare(object: &mut Edit, kind: &str, old: Node) {
    match kind {
        "Service" => service::prepare(&mut object.enter("spec"), old.get("spec")),
        "Pod" => pod::prepare(&mut object.enter("spec"), old.get("spec")),
        _ => {}
    }
}

/// The fields of a kind that never change, whatever the others hold.
fn fixed_fields(kind: &Kind) -> &'static [&'static str] {
    match kind.kind {
        "Deployment" | "DaemonSet" | "ReplicaSet" => &["spec.selector"],
        "StatefulSet" => {
            &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"]
        }
        "Job" => &[
            "spec.selector",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.successPolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
        ],
        "Secret" => &["type"],
        "RoleBinding" | "ClusterRoleBinding" => &["roleRef"],
        "EndpointSlice" => &["addressType"],
        "IngressClass" => &["spec.controller"],
        "StorageClass" => &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
        "VolumeAttributesClass" => &["driverName", "parameters"],
        "CSIDriver" => &["spec.attachRequired", "spec.volumeLifecycleModes"],
        "PriorityClass" => &["value", "preemptionPolicy"],
        "RuntimeClass" => &["handler"],
        "ResourceClaim" | "ResourceClaimTemplate" | "VolumeAttachment" => &["spec"],
        "CSIStorageCapacity" => &["nodeTopology", "storageClassName"],
        "IPAddress" => &["spec.parentRef"],
        "ControllerRevision" => &["data"],
        "Event" if !kind.group.is_empty() => &[
            "regarding",
            "related",
            "reason",
            "note",
            "type",
            "action",
            "eventTime",
            "reportingController",
            "reportingInstance",
            "deprecatedSource",
            "deprecatedCount",
            "deprecatedFirstTimestamp",
            "deprecatedLastTimestamp",
        ],
        _ => &[],
    }
}

/// What an update of any kind cannot do to the metadata.
pub(crate) fn check_metadata(cx: &mut Context, new: Node, old: Node) {
    // Only a delete sets these, and the server has wiped them from the old manifest.
    for path in ["metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"] {
        let may_be_stored = is_stored(old.document()) || cx.request.manner.is_server_side();
        if new.dig(path).is_set() && !(old.dig(path).is_set() && may_be_stored) {
            cx.forbid(&IMMUTABLE, new.dig(path), "by an update");
        }
    }
    let written = cx.request.object.map(|manifest| manifest.root().get("metadata"));
    for key in ["uid", "resourceVersion"] {
        let own = written
            .map(|metadata| metadata.get(key))
            .filter(|own| own.is_filled() && !own.same(old.get("metadata").get(key)));
        if let Some(own) = own {
            cx.report(&UNCERTAIN, own, format!("this update is refused unless the stored object has this `{key}`"))
                .help("remove it: the server keeps this field");
        }
    }
}

/// Compares two defaulted objects.
pub(crate) fn check(cx: &mut Context, kind: &Kind, new: Node, old: Node) {
    let object = Pair { new, old, of: Type::Struct(kind.shape), name: "" };
    let spec = object.get("spec");
    check_metadata(cx, new, old);
    for path in fixed_fields(kind) {
        immutable(cx, object.dig(path));
    }
    match kind.kind {
        "Pod" => pod::check(cx, object),
        "Job" => job::check(cx, spec),
        "Service" => service::check(cx, spec),
        "PersistentVolume" => storage::volume(cx, spec),
        "PersistentVolumeClaim" => storage::claim(cx, object),
        "ConfigMap" | "Secret" if old.get("immutable").bool() => others::frozen(cx, object),
        "StatefulSet" if !cx.since(33) => immutable(cx, spec.get("revisionHistoryLimit")),
        "StorageClass" if !cx.since(36) => storage::empty_parameters(cx, old),
        "Node" => others::node(cx, spec),
        "ServiceCIDR" => others::service_ranges(cx, spec.get("cidrs")),
        "ResourceQuota" => others::quota_scopes(cx, spec.get("scopes")),
        "CSINode" => storage::node_drivers(cx, spec.get("drivers")),
        _ => {}
    }
}
