//! Namespaces.
//!
//! Follows `ValidateNamespace` in `pkg/apis/core/validation`.

use super::{object_meta, pod_security};
use crate::document::Node;
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

pub(super) fn check(cx: &mut Context, object: Node) {
    pod_security::check_labels(cx, object.dig("metadata.labels"));
    // An update cannot touch these.
    if !cx.is_update() {
        for finalizer in object.dig("spec.finalizers").items() {
            cx.text(&metadata::FINALIZER, finalizer, Format::Qualified);
            object_meta::finalizer_domain(cx, finalizer);
        }
    }
}
