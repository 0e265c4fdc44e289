//! Nodes.
//!
//! Follows `ValidateNode` in `pkg/apis/core/validation`.

use super::scaffolds::NODE;
use super::{address, placement, resources};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

rules! {
    /// A Node's taints have a label's key and value and a known effect, once each. Its pod ranges are CIDR ranges.
    NODE_SPEC = Error "node/spec" in NODE,
    bad: "taints:\n- {key: dedicated, value: web}",
    good: "taints:\n- {key: dedicated, value: web, effect: NoSchedule}";
}

pub(super) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    let taints = spec.get("taints");
    for taint in taints.items() {
        cx.text(&NODE_SPEC, taint.get("key"), Format::Qualified);
        cx.text(&NODE_SPEC, taint.get("value"), Format::LabelValue);
        cx.choice(&NODE_SPEC, taint.get("effect"), placement::TAINT_EFFECTS);
    }
    let keyed = taints.items().map(|taint| ((taint.get("key").str(), taint.get("effect").str()), taint.get("key")));
    cx.unique(&NODE_SPEC, "with this effect, the taint", keyed);
    for range in pod_ranges(spec) {
        address::cidr(cx, &NODE_SPEC, range, range.str());
    }
    address::one_per_family(cx, &NODE_SPEC, pod_ranges(spec));
    // A Node is the one kind that keeps the status that it is created with.
    if !cx.is_update() {
        for entry in ["status.capacity", "status.allocatable"].into_iter().flat_map(|path| object.dig(path).children())
        {
            resources::check_amount(cx, entry, resources::is_counted(entry.key()));
        }
    }
}

/// A Node's ranges for pods. The server forgets the list if the older, single field does not start it.
pub(super) fn pod_ranges(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (single, ranges) = (spec.find("podCIDR").filter(|single| !single.str().is_empty()), spec.get("podCIDRs"));
    let is_listed = single.is_none_or(|single| ranges.item(0).is_some_and(|first| first.same(single)));
    ranges.items().filter(move |_| is_listed).chain(single.filter(|_| !is_listed))
}
