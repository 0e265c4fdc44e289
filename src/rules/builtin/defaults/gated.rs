//! Dropping the fields whose feature gate is off.
//!
//! Follows `DropDisabledPodFields` in `pkg/api/pod`.

use std::collections::HashSet;

use super::edit::Edit;
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::rules::builtin::gates::{Gate, Gated};
use crate::rules::builtin::pod::CONTAINER_LISTS;

rules! {
    /// The cluster drops a field, because its feature gate is off by default in this release. The object is admitted
    /// without the field. If your cluster turns the gate on, switch this rule off.
    DROPPED = Warning "feature/gate-off" in Scaffold::CONTAINER,
    bad: "lifecycle:\n  stopSignal: SIGINT",
    good: "lifecycle:\n  preStop:\n    sleep: {seconds: 5}";
}

pub(super) fn drop_all(map: &mut Edit, fields: &[Gated]) {
    for field in fields {
        if !map.cx.gate_is_on(field.gate, field.since) {
            drop_field(map, field.route, field.gate);
        }
    }
}

/// Drops the volumes of a pod that have an `image`, with their mounts. Nothing else about them is checked.
pub(super) fn drop_image_volumes(spec: &mut Edit) {
    let has_image = |volume: &Node| volume.get("image").is_set();
    if Gate::ImageVolume.is_on(spec.cx) || !spec.get("volumes").items().any(|volume| has_image(&volume)) {
        return;
    }
    let dropped = spec.get("volumes").items().filter(has_image);
    let names: HashSet<String> = dropped.clone().map(|volume| volume.get("name").str().to_owned()).collect();
    let ids: HashSet<_> = dropped.map(Node::id).collect();
    spec.each("volumes", |volume| drop_field(volume, &["image"], "ImageVolume"));
    spec.retain("volumes", |volume| !ids.contains(&volume.id()));
    for list in CONTAINER_LISTS {
        spec.each(list, |container| container.retain("volumeMounts", |mount| !names.contains(mount.get("name").str())));
    }
}

/// Drops the field at the end of `route`, with a warning that names its `gate`.
pub(super) fn drop_field(map: &mut Edit, route: &[&'static str], gate: &str) {
    match route {
        [key] => {
            let Some(field) = map.document.node(map.id).find(key) else { return };
            if map.reports {
                let message = format!("Kubernetes {} ignores {}", map.cx.cluster.version(), quoted(key));
                let help = format!("remove it, unless the cluster turns the feature gate `{gate}` on");
                map.cx.report(&DROPPED, field, message).on_key().help(help);
            }
            map.remove(key);
        }
        [key, "*", rest @ ..] => map.each(key, |item| drop_field(item, rest, gate)),
        [key, rest @ ..] => map.within(key, |inner| drop_field(inner, rest, gate)),
        [] => {}
    }
}
