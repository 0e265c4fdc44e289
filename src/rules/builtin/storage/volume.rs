//! PersistentVolumes.
//!
//! Follows `ValidatePersistentVolume` in `pkg/apis/core/validation`.

use super::common::{SETTING, SIZE, class_annotation, classes, modes, size};
use super::source::{self, SOURCE};
use crate::document::Node;
use crate::rules::builtin::placement;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

/// In the order in which the server looks at them.
const SOURCES: &[&str] = &[
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

/// Whether a field of a volume's spec is its source.
pub(crate) fn is_source(field: Node) -> bool {
    field.is_map() && !matches!(field.key(), "capacity" | "claimRef" | "nodeAffinity")
}

pub(crate) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    class_annotation(cx, object);
    modes(cx, spec);
    classes(cx, spec);
    if let Some(class) = spec.find("volumeAttributesClassName")
        && cx.required(&SETTING, class)
        && !spec.get("csi").is_set()
    {
        cx.needs(&SETTING, spec.get("csi"), class);
    }
    capacity(cx, spec.get("capacity"));
    reclaim_policy(cx, spec.get("persistentVolumeReclaimPolicy"), spec.dig("hostPath.path"));
    node_affinity(cx, spec.get("nodeAffinity"), spec.get("local"));
    sources(cx, spec, object.dig("metadata.name"));
}

/// Checks the spec of a volume that stands inside a VolumeAttachment, and is no object of its own.
pub(super) fn check_inline(cx: &mut Context, spec: Node) {
    modes(cx, spec);
    cx.required(&SOURCE, spec.get("csi"));
    cx.choice(&SETTING, spec.get("volumeMode"), &["Filesystem"]);
    if spec.get("persistentVolumeReclaimPolicy").is_filled() {
        cx.choice(&SETTING, spec.get("persistentVolumeReclaimPolicy"), &["Retain"]);
    }
    let capacity = spec.find("capacity").filter(|capacity| !capacity.is_empty());
    let others = ["claimRef", "nodeAffinity", "storageClassName"].map(|key| spec.get(key));
    for field in others.into_iter().filter(Node::is_filled).chain(capacity) {
        cx.forbid(&SETTING, field, "on an inline volume");
    }
    let no_name = spec.get("name");
    sources(cx, spec, no_name);
}

fn capacity(cx: &mut Context, capacity: Node) {
    size(cx, capacity.get("storage"), "say how large it is, as in `capacity: {storage: 1Gi}`");
    for other in capacity.children().filter(|entry| entry.key() != "storage") {
        cx.forbid(&SIZE, other, "in a volume's capacity");
    }
}

fn reclaim_policy(cx: &mut Context, policy: Node, host_path: Node) {
    cx.choice(&SETTING, policy, &["Retain", "Delete", "Recycle"]);
    let is_root = |path: &str| path.starts_with('/') && path.split('/').all(|step| matches!(step, "" | "."));
    if policy.str() == "Recycle" && is_root(host_path.str()) {
        cx.conflict(&SETTING, policy, host_path).help("write `Retain`: recycling would erase the node");
    }
}

fn node_affinity(cx: &mut Context, affinity: Node, local: Node) {
    if affinity.is_set() && cx.required(&SETTING, affinity.get("required")) {
        placement::node_selector(cx, affinity.get("required"));
    } else if !affinity.is_set() && local.is_set() {
        cx.needs(&SETTING, affinity, local).help("add a `nodeAffinity` that selects the disk's node");
    }
}

fn sources(cx: &mut Context, spec: Node, name: Node) {
    let sources = spec.children().filter(|field| is_source(*field));
    // The server does not notice a `flexVolume` beside a source that comes before it.
    let has_earlier = || SOURCES.iter().take_while(|key| **key != "flexVolume").any(|key| spec.find(key).is_some());
    let noticed = sources.clone().filter(|source| source.key() != "flexVolume" || !has_earlier());
    if source::only_one(cx, noticed, SOURCES).is_none() {
        cx.report(&SOURCE, spec, "this volume has no source").on_key().help("add one, such as `csi`, `nfs` or `local`");
    }
    sources.for_each(|each| source::check(cx, each, name, true));
}
