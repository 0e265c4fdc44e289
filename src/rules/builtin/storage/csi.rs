//! CSIDrivers, and the objects in which a driver reports its nodes, its capacity and its attachments.
//!
//! Follows `ValidateCSIDriver`, `ValidateCSINode` and `ValidateVolumeAttachment` in `pkg/apis/storage/validation`.

use std::ops::RangeInclusive;

use super::common::TOKEN_SECONDS;
use super::volume;
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::scaffolds::{CSI_NODE, DRIVER_SPEC};
use crate::rules::builtin::{resources, selector};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE, each};
use crate::rules::kit::syntax::CSI_DRIVER;

rules! {
    /// A CSIDriver's modes take only the values that Kubernetes defines. It asks for one token for each audience,
    /// which lasts at least ten minutes.
    DRIVER = Error "storage/driver" in DRIVER_SPEC,
    bad: "volumeLifecycleModes: [Inline]",
    good: "volumeLifecycleModes: [Ephemeral]";

    /// The objects that a CSI driver keeps name their driver, node and class with valid names. A CSINode lists each
    /// driver once, with the node's id. A VolumeAttachment has one source.
    RECORD = Error "storage/driver-record" in CSI_NODE,
    bad: "drivers:\n- {name: ebs.csi.aws.com}",
    good: "drivers:\n- {name: ebs.csi.aws.com, nodeID: i-0a1b2c}";
}

const UPDATE_PERIODS: RangeInclusive<i64> = 10..=i64::MAX;
const LONGEST_NODE_ID: usize = 256;

pub(crate) fn driver(cx: &mut Context, spec: Node) {
    cx.choice(&DRIVER, spec.get("fsGroupPolicy"), &["ReadWriteOnceWithFSType", "File", "None"]);
    for mode in spec.get("volumeLifecycleModes").items() {
        cx.choice(&DRIVER, mode, &["Persistent", "Ephemeral"]);
    }
    let tokens = spec.get("tokenRequests");
    for seconds in each(tokens, "expirationSeconds") {
        cx.number_if_set(&DRIVER, seconds, TOKEN_SECONDS);
    }
    cx.unique(&DRIVER, "the audience", each(tokens, "audience").map(|audience| (audience.str(), audience)));
    if let Some(in_secrets) = spec.find("serviceAccountTokenInSecrets").filter(|_| tokens.is_empty()) {
        cx.needs(&DRIVER, tokens, in_secrets);
    }
    cx.number_if_set(&DRIVER, spec.get("nodeAllocatableUpdatePeriodSeconds"), UPDATE_PERIODS);
}

pub(crate) fn node(cx: &mut Context, spec: Node) {
    let drivers = spec.get("drivers");
    for driver in drivers.items() {
        cx.text(&RECORD, driver.get("name"), CSI_DRIVER);
        cx.required(&RECORD, driver.get("nodeID"));
        cx.at_most_bytes(&RECORD, driver.get("nodeID"), LONGEST_NODE_ID);
        cx.number(&RECORD, driver.dig("allocatable.count"), NOT_NEGATIVE);
        let keys = driver.get("topologyKeys");
        keys.items().for_each(|key| _ = cx.text(&RECORD, key, Format::Qualified));
        cx.unique_text(&RECORD, "the topology key", keys.items());
    }
    cx.unique_text(&RECORD, "the driver", each(drivers, "name"));
}

pub(crate) fn capacity(cx: &mut Context, object: Node) {
    selector::check(cx, object.get("nodeTopology"));
    cx.text(&RECORD, object.get("storageClassName"), Format::Subdomain);
    resources::not_negative(cx, &RECORD, object.get("capacity"));
}

pub(crate) fn attachment(cx: &mut Context, spec: Node) {
    cx.text(&RECORD, spec.get("attacher"), CSI_DRIVER);
    cx.text(&RECORD, spec.get("nodeName"), Format::Subdomain);
    match cx.one_of(&RECORD, spec.get("source"), &["persistentVolumeName", "inlineVolumeSpec"]) {
        Some(name) if name.key() == "persistentVolumeName" => _ = cx.text(&RECORD, name, Format::Subdomain),
        Some(inline) => volume::check_inline(cx, inline),
        None => {}
    }
}
