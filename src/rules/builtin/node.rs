//! Nodes.
//!
//! Follows `ValidateNode` in `pkg/apis/core/validation`.

use super::scaffolds::NODE;
use super::{address, placement, resources};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A Node's taints have a label's key and value and a known effect, once each. Its pod ranges are CIDR ranges.
    NODE_SPEC = Error "node/spec" in NODE,
    bad: "taints:\n- {key: dedicated, value: web}",
    good: "taints:\n- {key: dedicated, value: web, effect: NoSchedule}";
}

const FEATURE: Pattern = Pattern {
    accepts: |name| {
        let is_word =
            |word: &str| word.starts_with(char::is_alphabetic) && word.bytes().all(|it| it.is_ascii_alphanumeric());
        name.len() <= LONGEST_SUBDOMAIN && name.starts_with(char::is_uppercase) && name.split('/').all(is_word)
    },
    fault: "is not the name of a feature",
    advice: "write a name such as `InPlaceResize` or `InPlaceResize/memory`",
};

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
        if cx.gate_is_on("NodeDeclaredFeatures", 36) {
            declared_features(cx, object.dig("status.declaredFeatures"));
        }
    }
}

fn declared_features(cx: &mut Context, features: Node) {
    features.items().for_each(|feature| _ = cx.text(&NODE_SPEC, feature, FEATURE));
    for (before, feature) in features.items().zip(features.items().skip(1)).filter(|(a, b)| a.str() >= b.str()) {
        cx.report(&NODE_SPEC, feature, format!("{} cannot follow {}", feature.shown(), before.shown()))
            .help("sort the features, and list each once");
    }
}

/// A Node's ranges for pods. The server forgets the list if the older, single field does not start it.
pub(super) fn pod_ranges(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (single, ranges) = (spec.find("podCIDR").filter(|single| !single.str().is_empty()), spec.get("podCIDRs"));
    let is_listed = single.is_none_or(|single| ranges.item(0).is_some_and(|first| first.same(single)));
    ranges.items().filter(move |_| is_listed).chain(single.filter(|_| !is_listed))
}
