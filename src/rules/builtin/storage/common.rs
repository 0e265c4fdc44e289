//! What a volume and a claim have in common.
//!
//! Follows `ValidatePersistentVolumeSpec` and `ValidatePersistentVolumeClaimSpec` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use crate::document::Node;
use crate::finding::rules;
use crate::go::Quantity;
use crate::go::names::Format;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::object_meta::deprecated_annotation;
use crate::rules::builtin::resources;
use crate::rules::builtin::scaffolds::{CLAIM, VOLUME};
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

pub(crate) const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

rules! {
    /// A volume or a claim needs at least one access mode, written in full. `ReadWriteOncePod` stands alone.
    ACCESS_MODE = Error "storage/access-mode" in CLAIM,
    bad: "accessModes: [RWO]\nresources: {requests: {storage: 1Gi}}",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}";

    /// A claim requests a positive amount of `storage`, and that is all that a volume's capacity has.
    SIZE = Error "storage/size" in CLAIM,
    bad: "accessModes: [ReadWriteOnce]",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}";

    /// The mode, the reclaim policy and the class names of a volume or a claim have to be valid. A `local` volume
    /// says by its node affinity where it is.
    SETTING = Error "storage/volume" in VOLUME,
    bad: "local: {path: /mnt/disk}",
    good: "hostPath: {path: /mnt/disk}";
}

/// How long a service account's token for a volume may last: ten minutes or more.
pub(crate) const TOKEN_SECONDS: RangeInclusive<i64> = 10 * 60..=1 << 32;

pub(super) fn modes(cx: &mut Context, spec: Node) {
    let modes = spec.get("accessModes");
    cx.required(&ACCESS_MODE, modes);
    for mode in modes.items() {
        cx.choice(&ACCESS_MODE, mode, &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
    }
    let is_exclusive = |mode: &Node| mode.str() == "ReadWriteOncePod";
    if let Some((once, other)) = modes.items().find(is_exclusive).zip(modes.items().find(|mode| !is_exclusive(mode))) {
        cx.report(&ACCESS_MODE, once, "`ReadWriteOncePod` excludes every other access mode")
            .related(other, "another mode")
            .help("keep one of them");
    }
    cx.choice(&SETTING, spec.get("volumeMode"), &["Filesystem", "Block"]);
}

pub(super) fn classes(cx: &mut Context, spec: Node) {
    cx.text_if_filled(&SETTING, spec.get("storageClassName"), Format::Subdomain);
    // While the gate is off, a claim template keeps this field unchecked.
    if Gate::VolumeAttributesClass.is_on(cx) {
        cx.text_if_filled(&SETTING, spec.get("volumeAttributesClassName"), Format::Subdomain);
    }
}

pub(super) fn size(cx: &mut Context, storage: Node, help: &str) {
    if !storage.is_set() {
        cx.missing(&SIZE, storage, help.into());
    } else if resources::amount(storage).is_some_and(|amount| amount > Quantity::ZERO) {
        resources::check_amount(cx, storage, false);
    } else {
        resources::positive(cx, &SIZE, storage);
    }
}

pub(super) fn class_annotation(cx: &mut Context, object: Node) {
    let annotation = object.dig("metadata.annotations").get(CLASS_ANNOTATION);
    deprecated_annotation(cx, annotation, "is deprecated", "spec.storageClassName");
}
