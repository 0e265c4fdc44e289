//! What a LimitRange gives a new Pod, and what it asks of Pods and claims.
//!
//! Follows `PodMutateLimitFunc` and `PodValidateLimitFunc` in `plugin/pkg/admission/limitranger`.

use super::held::in_namespace;
use super::usage::{self, Usage};
use crate::cluster::StateObject;
use crate::document::{Document, New, Node, NodeId, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::Quantity;
use crate::go::amount::canonical;
use crate::rules::builtin::resources::amount;
use crate::rules::kit::{Context, order};

/// The server notes here which defaults it has filled in, so a policy finds that the Pod has annotations.
const ANNOTATION: &str = "kubernetes.io/limit-ranger";

const UNDER_LIMITS: Scaffold = Scaffold {
    place: "a container, under a LimitRange with `max: {memory: 1Gi}`",
    template: "# file: state/limits.yaml\napiVersion: v1\nkind: LimitRange\nmetadata: {name: caps, namespace: shop}\n\
               spec: {limits: [{type: Container, max: {memory: 1Gi}}]}\n# file: pod.yaml\napiVersion: v1\nkind: Pod\n\
               metadata: {name: web, namespace: shop}\nspec:\n  containers:\n  - name: web\n    image: nginx:1.27\n    $\n",
};

rules! {
    /// A container, a whole Pod or a claim lies outside the `min`, `max` or `maxLimitRequestRatio` of a LimitRange in
    /// its namespace. The LimitRange's defaults are filled in first.
    OUT_OF_RANGE = Error "quota/out-of-range" at Admit in UNDER_LIMITS,
    bad: "resources: {limits: {memory: 3Gi}}",
    good: "resources: {limits: {memory: 1Gi}}";
}

/// Gives each container of a new Pod the limits and requests that it lacks.
pub(crate) fn fill_in(cx: &mut Context, pod: &mut Document) {
    let mut ranges = in_namespace(cx, "LimitRange");
    // Of two that have a default for one resource, the server takes either.
    ranges.retain(|range| items(range, "Container").next().is_some());
    cx.unordered.limit_ranges = cx.unordered.limit_ranges.max(ranges.len());
    order::arrange(&mut ranges, cx.request.order.limit_ranges);
    for range in ranges {
        let Some(item) = items(range, "Container").last() else { continue };
        let (before, mut filled) = (pod.clone(), Vec::new());
        for container in usage::containers(before.root().get("spec")).filter_map(Node::id) {
            // A LimitRange's own defaults come from its bounds.
            filled.extend(fill_list(
                pod,
                container,
                "requests",
                ["defaultRequest", "default", "max", "min"].map(|key| item.get(key)).as_slice(),
            ));
            filled.extend(fill_list(pod, container, "limits", ["default", "max"].map(|key| item.get(key)).as_slice()));
        }
        if !filled.is_empty() {
            let metadata = pod.set_default(pod.root_id(), "metadata", New::MAP);
            let annotations = pod.set_default(metadata, "annotations", New::MAP);
            pod.set(annotations, ANNOTATION, format!("LimitRanger plugin set: {}", filled.join("; ")).as_str());
            let label = format!("the LimitRange {} gives this default", quoted(range.name()));
            cx.note_change(before, pod, Some(range.field(item, label)));
        }
    }
}

/// Says what was filled in, if anything. Of the `defaults`, the first that has a resource counts.
fn fill_list(pod: &mut Document, container: NodeId, list: &'static str, defaults: &[Node]) -> Option<String> {
    let mut names = Vec::new();
    for (name, default) in defaults.iter().flat_map(|defaults| defaults.entries()) {
        if pod.node(container).get("resources").get(list).find(name).is_none() {
            let resources = pod.set_default(container, "resources", New::MAP);
            let entries = pod.set_default(resources, list, New::MAP);
            pod.set(entries, name, default);
            names.push(name);
        }
    }
    names.sort_unstable();
    let holder = pod.node(container);
    let role =
        if holder.parent().is_some_and(|list| list.key() == "initContainers") { "init container" } else { "container" };
    let what = list.trim_end_matches('s');
    (!names.is_empty()).then(|| format!("{} {what} for {role} {}", names.join(", "), holder.get("name").str()))
}

fn items<'a>(range: &'a StateObject, of: &'static str) -> impl Iterator<Item = Node<'a>> {
    range.spec().get("limits").items().filter(move |item| item.get("type").str() == of)
}

/// Checks a new Pod, or a claim.
pub(crate) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    let is_pod = match cx.request.kind {
        "Pod" if !cx.is_update() => true,
        "PersistentVolumeClaim" => false,
        _ => return,
    };
    for range in in_namespace(cx, "LimitRange") {
        if is_pod {
            for item in items(range, "Container") {
                usage::containers(spec).for_each(|holder| Subject { holder, what: "container", range }.check(cx, item));
            }
            items(range, "Pod").for_each(|item| Subject { holder: spec, what: "pod", range }.check(cx, item));
        } else {
            items(range, "PersistentVolumeClaim")
                .for_each(|item| Subject { holder: spec, what: "claim", range }.check(cx, item));
        }
    }
}

/// What one item of a LimitRange is about.
struct Subject<'a> {
    /// It has the `resources`.
    holder: Node<'a>,
    what: &'static str,
    range: &'a StateObject,
}

impl<'a> Subject<'a> {
    fn usage(&self, list: &'static str, name: &str) -> Option<Usage<'a>> {
        usage::of_pod(self.holder, list, name)
    }

    fn check(&self, cx: &mut Context, item: Node) {
        // A claim has only requests, and no ratio.
        let is_claim = self.what == "claim";
        let (both, requests) = (&["requests", "limits"][..], &["requests"][..]);
        for bound in item.get("min").children() {
            self.within(cx, bound, "at least", if is_claim { requests } else { both }, |own, least| own >= least);
        }
        for bound in item.get("max").children() {
            self.within(
                cx,
                bound,
                "at most",
                if is_claim { requests } else { &["limits", "requests"] },
                |own, most| own <= most,
            );
        }
        for bound in item.get("maxLimitRequestRatio").children().filter(|_| !is_claim) {
            self.ratio(cx, bound);
        }
    }

    /// The first of the `lists` must name the resource, and each that does must keep to the bound.
    fn within(
        &self,
        cx: &mut Context,
        bound: Node,
        side: &str,
        lists: &[&'static str],
        holds: fn(Quantity, Quantity) -> bool,
    ) {
        let (name, Some(enforced)) = (bound.key(), amount(bound)) else { return };
        let wanted = format!("{side} {}", canonical(enforced, bound.str()));
        if self.usage(lists[0], name).is_none() {
            return self.lacks(cx, bound, lists[0], &wanted);
        }
        let mut usages = lists.iter().filter_map(|list| Some((list, self.usage(list, name)?)));
        if let Some((list, usage)) = usages.find(|(_, usage)| !holds(usage.amount, enforced)) {
            let own = canonical(usage.amount, usage.at.str());
            self.report(cx, usage.at, bound, format!("has {own} under {}", quoted(&format!("{list}.{name}"))), &wanted);
        }
    }

    fn ratio(&self, cx: &mut Context, bound: Node) {
        let (name, Some(most)) = (bound.key(), amount(bound)) else { return };
        let wanted = format!("a limit of at most {} times the request", canonical(most, ""));
        let usage = |list| self.usage(list, name).filter(|usage| usage.amount != Quantity::ZERO);
        let (request, limit) = match (usage("requests"), usage("limits")) {
            (Some(request), Some(limit)) => (request, limit),
            (request, _) => {
                return self.lacks(cx, bound, if request.is_none() { "requests" } else { "limits" }, &wanted);
            }
        };
        // In floating point and in thousandths, as the server does it.
        let thousandths = |amount: Quantity| (amount.0 / 1_000_000) as f64;
        let ratio = thousandths(limit.amount) / thousandths(request.amount);
        if ratio * 1000.0 > thousandths(most) {
            self.report(
                cx,
                limit.at,
                bound,
                format!("has a limit for {} of {ratio:.2} times its request", quoted(name)),
                &wanted,
            );
        }
    }

    fn lacks(&self, cx: &mut Context, bound: Node, list: &'static str, wanted: &str) {
        let at = self.holder.get("resources").get(list).get(bound.key());
        self.report(cx, at, bound, format!("has no {}", quoted(&format!("{list}.{}", bound.key()))), wanted);
    }

    fn report(&self, cx: &mut Context, at: Node, bound: Node, fault: String, wanted: &str) {
        let range = format!("the LimitRange {}", quoted(self.range.name()));
        cx.report(&OUT_OF_RANGE, at, format!("this {} {fault}, and {range} wants {wanted}", self.what))
            .elsewhere(self.range.field(bound, range))
            .help("set an amount within the range, or widen the LimitRange");
    }
}
