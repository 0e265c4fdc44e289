//! RuntimeClasses.
//!
//! Follows `ValidateRuntimeClass` in `pkg/apis/node/validation`.

use super::scaffolds::RUNTIME_CLASS;
use super::{placement, resources};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

rules! {
    /// A RuntimeClass names its handler with one DNS label, and lists each toleration once.
    RUNTIME = Error "scheduling/runtime-class" in RUNTIME_CLASS,
    bad: "handler: io.containerd.runsc.v1",
    good: "handler: runsc";
}

pub(super) fn check(cx: &mut Context, object: Node) {
    cx.text(&RUNTIME, object.get("handler"), Format::Label);
    resources::overhead(cx, object.dig("overhead.podFixed"));
    placement::node_labels(cx, object.dig("scheduling.nodeSelector"));
    let tolerations = object.dig("scheduling.tolerations");
    placement::tolerations(cx, tolerations);
    let keyed = tolerations.items().map(|toleration| (placement::toleration_identity(toleration), toleration));
    cx.unique(&RUNTIME, "this toleration", keyed);
}
