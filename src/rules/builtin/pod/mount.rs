//! How a container uses the pod's volumes.
//!
//! Follows `ValidateVolumeMounts` and `ValidateVolumeDevices` in `pkg/apis/core/validation`.

use super::parts::Pod;
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::go::names::LONGEST_LABEL;
use crate::rules::builtin::scaffolds::MOUNTING;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each};
use crate::rules::kit::lookup::Lookup;
use crate::rules::kit::syntax::{NO_BACKSTEPS, RELATIVE_PATH};

rules! {
    /// A container mounts a volume that the pod does not have. In a StatefulSet, a claim template counts as a volume.
    UNKNOWN = Error "pod/unknown-volume" in MOUNTING,
    bad: "volumeMounts:\n- {name: date, mountPath: /data}",
    good: "volumeMounts:\n- {name: data, mountPath: /data}";

    /// A mount needs a path of its own in the container. A `subPath` stays inside the volume, and excludes
    /// `subPathExpr`.
    PATH = Error "pod/mount-path" in MOUNTING,
    bad: "volumeMounts:\n- {name: data, mountPath: /data, subPath: /web}",
    good: "volumeMounts:\n- {name: data, mountPath: /data, subPath: web}";

    /// A mount's options have to fit each other and the container. `Bidirectional` propagation is for privileged
    /// containers, and `recursiveReadOnly` is for read-only mounts without propagation.
    OPTION = Error "pod/mount-option" in MOUNTING,
    bad: "volumeMounts:\n- {name: data, mountPath: /data, mountPropagation: Bidirectional}",
    good: "volumeMounts:\n- {name: data, mountPath: /data, mountPropagation: HostToContainer}";

    /// A block device comes from a claim, has a path of its own, and is not mounted as well.
    DEVICE = Error "pod/volume-device" in MOUNTING,
    bad: "volumeDevices:\n- {name: data, devicePath: /dev/data}",
    good: "volumeMounts:\n- {name: data, mountPath: /data}";
}

pub(super) fn check(cx: &mut Context, pod: &Pod, container: Node) {
    let mounts = container.get("volumeMounts");
    for mount in mounts.items() {
        volume_of(cx, pod, mount.get("name"));
        cx.required(&PATH, mount.get("mountPath"));
        let sub_paths = [mount.get("subPath"), mount.get("subPathExpr")].into_iter().filter(Node::is_filled);
        if let Some(sub_path) = cx.exclusive(&PATH, sub_paths) {
            cx.text(&PATH, sub_path, RELATIVE_PATH);
        }
        options(cx, container, mount);
    }
    let devices = container.get("volumeDevices");
    if mounts.len() + devices.len() > 1 {
        cx.unique_text(&PATH, "the path", each(mounts, "mountPath").chain(each(devices, "devicePath")));
    }
    if !devices.is_empty() {
        block_devices(cx, pod, devices, mounts);
    }
}

/// The volume that `name` names, unless that is a claim template.
fn volume_of<'a>(cx: &mut Context, pod: &Pod<'a>, name: Node<'a>) -> Option<Node<'a>> {
    if !cx.required(&UNKNOWN, name) || pod.claims.get(&name.str()).is_some() {
        return None;
    }
    let volume = pod.volumes.get(&name.str()).and_then(Node::parent);
    if volume.is_none() {
        unknown_volume(cx, name, pod.spec.get("volumes"));
    }
    volume
}

#[cold]
fn unknown_volume(cx: &mut Context, name: Node, volumes: Node) {
    /// Keeps the work small when thousands of mounts are unknown.
    const MOST_COMPARED: usize = 64;
    const MOST_EDITS: usize = 2;
    let mut known = each(volumes, "name").take(MOST_COMPARED);
    let is_near =
        |known: &Node| name.str().len() <= LONGEST_LABEL && strsim::osa_distance(known.str(), name.str()) <= MOST_EDITS;
    let finding = cx.report(&UNKNOWN, name, format!("the pod has no volume named {}", name.shown()));
    match known.clone().find(is_near) {
        Some(near) => finding.related(near, "a similar name").help(format!("write {}", quoted(near.str()))),
        None => finding.help("add a volume of this name to the pod's `volumes`"),
    };
    // A volume whose name could not be read may be the one that is meant.
    if let Some(nameless) = known.find(|name| !name.exists()) {
        finding.related(nameless, "this volume has no name");
    } else if !volumes.exists() {
        finding.related(volumes, "the pod has no volumes");
    }
}

fn options(cx: &mut Context, container: Node, mount: Node) {
    let (propagation, recursive) = (mount.get("mountPropagation"), mount.get("recursiveReadOnly"));
    cx.choice_if_set(&OPTION, propagation, &["None", "HostToContainer", "Bidirectional"]);
    if propagation.str() == "Bidirectional" {
        let privileged = container.dig("securityContext.privileged");
        if !privileged.bool() {
            cx.report(&OPTION, propagation, "only a privileged container can have `Bidirectional` propagation")
                .related(privileged, "not privileged")
                .help("write `HostToContainer`, or set `securityContext.privileged: true`");
        }
    }
    cx.choice_if_set(&OPTION, recursive, &["Disabled", "IfPossible", "Enabled"]);
    if matches!(recursive.str(), "IfPossible" | "Enabled") {
        if !mount.get("readOnly").bool() {
            cx.conflict(&OPTION, recursive, mount.get("readOnly")).help("set `readOnly: true`");
        } else if propagation.is_set() && propagation.str() != "None" {
            cx.conflict(&OPTION, recursive, propagation);
        }
    }
}

fn block_devices<'a>(cx: &mut Context, pod: &Pod<'a>, devices: Node<'a>, mounts: Node<'a>) {
    let mounted = Lookup::of(each(mounts, "name"));
    for device in devices.items() {
        let name = device.get("name");
        if let Some(volume) = volume_of(cx, pod, name)
            && !volume.get("persistentVolumeClaim").is_set()
            && !volume.get("ephemeral").is_set()
        {
            cx.report(&DEVICE, name, format!("the volume {} is no claim, so it cannot be a device", name.shown()))
                .related(volume, "the volume")
                .help("use a `persistentVolumeClaim` or an `ephemeral` volume, or mount this one");
        }
        if let Some(mount) = mounted.get(&name.str()) {
            cx.report(&DEVICE, name, format!("the volume {} is both a device and a mount", name.shown()))
                .related(mount, "mounted here")
                .help("keep one of them");
        }
        cx.text(&DEVICE, device.get("devicePath"), NO_BACKSTEPS);
    }
    cx.unique_text(&DEVICE, "the device", each(devices, "name"));
    let host_users = pod.spec.get("hostUsers");
    if host_users.as_bool() == Some(false) && cx.since(34) {
        cx.conflict(&DEVICE, devices, host_users);
    }
}
