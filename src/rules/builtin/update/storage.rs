//! Updates of volumes and claims.
//!
//! Follows `ValidatePersistentVolumeUpdate` and `ValidatePersistentVolumeClaimUpdate` in `pkg/apis/core/validation`.

use super::changes::{IMMUTABLE, UNCERTAIN, immutable, immutable_except, old_status, refuse};
use super::compare::Pair;
use crate::document::Node;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::placement::successor;
use crate::rules::builtin::resources::amount;
use crate::rules::builtin::storage::CLASS_ANNOTATION;
use crate::rules::builtin::storage::volume::is_source;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Filled;

pub(super) fn volume(cx: &mut Context, spec: Pair) {
    for source in spec.entries().filter(|field| is_source(field.new) || is_source(field.old)) {
        let is_added = |field: Pair| source.old.is_set() && !field.old.is_set();
        immutable_except(cx, source, &|field| field.name == "controllerExpandSecretRef" && is_added(field));
    }
    immutable(cx, spec.get("volumeMode"));
    let (affinity, class) = (spec.get("nodeAffinity"), spec.get("volumeAttributesClassName"));
    if affinity.old.is_set() && !Gate::MutableVolumeAffinity.is_on(cx) {
        immutable_except(cx, affinity, &|field| {
            field.name == "key" && successor(field.old.str()) == Some(field.new.str())
        });
    }
    if class.old.is_set() && !class.new.is_set() {
        refuse(cx, class, "cannot be removed");
    }
}

pub(super) fn claim(cx: &mut Context, object: Pair) {
    let (spec, annotation) = (object.get("spec"), object.dig("metadata.annotations").get(CLASS_ANNOTATION));
    let (class, size) = (spec.get("storageClassName"), spec.dig("resources.requests.storage"));
    // A claim without a class can be given one. If it has the old annotation, it has to be that one.
    let gains_class =
        !class.old.is_set() && class.new.is_set() && (!annotation.old.is_set() || annotation.old.same(class.new));
    if !gains_class || annotation.new.is_set() {
        immutable(cx, annotation);
    }
    immutable_except(cx, spec, &|field| match field.name {
        "storageClassName" => gains_class,
        "volumeName" => !field.old.is_filled(),
        "volumeAttributesClassName" => true,
        _ => field.is(size),
    });
    resize(cx, size, spec.get("volumeAttributesClassName"));
}

/// The two fields that can change once the claim is bound.
fn resize(cx: &mut Context, size: Pair, attributes_class: Pair) {
    let status = old_status(cx);
    // A resize that failed can be taken back, as far as the size that the volume has.
    let actual = status.and_then(|status| amount(status.dig("capacity.storage"))).filter(|_| cx.since(32));
    let shrinks = size.new.is_set() && amount(size.new) < amount(size.old);
    if shrinks && actual.is_none_or(|actual| amount(size.new) <= Some(actual)) {
        refuse(cx, size, "cannot shrink");
        return;
    }
    for field in [size, attributes_class].into_iter().filter(|field| field.is_changed()) {
        match status.map(|status| status.get("phase").str()) {
            Some("Bound") => {}
            Some(_) => _ = refuse(cx, field, "cannot change until the claim is bound"),
            None => {
                let message =
                    format!("`{}` can change only if the claim is bound, and its class allows that", field.name);
                cx.report(&UNCERTAIN, field.new, message).help("check the claim with `kubectl get pvc`");
            }
        }
    }
}

/// A CSINode can gain and lose drivers, and cannot change one.
pub(super) fn node_drivers(cx: &mut Context, drivers: Pair) {
    let can_recount = cx.since(35);
    for driver in drivers.items_by("name") {
        immutable_except(cx, driver, &|field| can_recount && field.name == "allocatable");
    }
}

/// The server stores no empty map, and until 1.35, for this one field, it tells an empty map from none.
pub(super) fn empty_parameters(cx: &mut Context, old: Node) {
    let Some(written) = cx.request.object.map(|manifest| manifest.root().get("parameters")) else { return };
    if written.is_map() && written.is_empty() && old.get("parameters").is_empty() {
        cx.report(&IMMUTABLE, written, "an update takes `parameters: {}` for a change, and `parameters` cannot change")
            .help("remove the empty `parameters`");
    }
}
