//! What containers and whole pods ask for, and the resource claims that they use.
//!
//! Follows `validatePodResources` and `validatePodResourceClaims` in `pkg/apis/core/validation`.

use super::annotations::MIRROR;
use super::parts::{Pod, REFERENCE, containers};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::Quantity;
use crate::go::names::Format;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::resources::{ABOVE_LIMIT, CONTAINER_RESOURCE, HUGE_PAGES, amount, overhead, requirements};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each, subject};
use crate::rules::kit::lookup::Lookup;
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A container can use a resource claim that its pod declares, once. Each claim of the pod has a name of its own,
    /// and refers to one ResourceClaim or one template.
    CLAIM = Error "resources/claim" in Scaffold::CONTAINER,
    bad: "resources:\n  claims: [{name: gpu}]",
    good: "resources:\n  limits: {nvidia.com/gpu: 1}";
}

/// Each bound costs a pass over the containers, and a real pod has no more than a handful.
const MOST_BOUNDS: usize = 64;

const POD_RESOURCE: Pattern = Pattern {
    accepts: |name| matches!(name, "cpu" | "memory") || name.starts_with(HUGE_PAGES) && Format::Qualified.accepts(name),
    fault: "is not a resource that a whole pod can ask for",
    advice: "write `cpu`, `memory` or `hugepages-SIZE`, or move it to a container",
};

pub(super) fn check_container(cx: &mut Context, pod: &Pod, resources: Node) {
    requirements(cx, resources.get("limits"), resources.get("requests"), CONTAINER_RESOURCE, |_| false);
    if let Some(claims) = resources.find("claims") {
        used_claims(cx, pod, claims);
    }
}

fn used_claims(cx: &mut Context, pod: &Pod, claims: Node) {
    let declared = Lookup::of(each(pod.spec.get("resourceClaims"), "name"));
    let (mut first_use, mut uses) = (Lookup::default(), Lookup::default());
    for claim in claims.items() {
        let (name, request) = (claim.get("name"), claim.get("request"));
        if cx.required(&CLAIM, name) && declared.get(&name.str()).is_none() {
            cx.report(&CLAIM, name, format!("the pod has no resource claim named {}", name.shown()))
                .help("add it to the pod's `resourceClaims`");
        }
        cx.text_if_filled(&CLAIM, request, Format::Label);
        // A claim without a `request` stands for all of its requests.
        let earlier = first_use.insert(name.str(), claim);
        let overlap = earlier.filter(|earlier| !request.is_filled() || !earlier.get("request").is_filled());
        if let Some(earlier) = uses.insert((name.str(), request.str()), claim).or(overlap) {
            cx.report(&CLAIM, name, format!("the resource claim {} is used twice", name.shown()))
                .related(earlier, "first used here")
                .help("remove one of them");
        }
    }
}

pub(super) fn check_pod(cx: &mut Context, pod: &Pod) {
    if let Some(resources) = pod.spec.find("overhead") {
        overhead(cx, resources);
    }
    if let Some(claims) = pod.spec.find("resourceClaims") {
        declared_claims(cx, pod, claims);
    }
    if let Some(resources) = pod.spec.find("resources") {
        whole_pod(cx, pod, resources);
    }
}

fn declared_claims(cx: &mut Context, pod: &Pod, claims: Node) {
    for claim in claims.items() {
        cx.text(&CLAIM, claim.get("name"), Format::Label);
        if let Some(source) = cx.one_of(&CLAIM, claim, &["resourceClaimName", "resourceClaimTemplateName"]) {
            cx.text(&REFERENCE, source, Format::Subdomain);
        }
    }
    cx.unique_text(&CLAIM, "the claim name", each(claims, "name"));
    if pod.is_real && claims.is_filled() && pod.metadata.get("annotations").get(MIRROR).is_set() {
        cx.forbid(&CLAIM, claims, "on the mirror of a static Pod");
    }
}

fn whole_pod(cx: &mut Context, pod: &Pod, resources: Node) {
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    if resources.get("claims").is_set() {
        cx.forbid(&CLAIM, resources.get("claims"), "for a whole pod").help("move the claims to a container");
    }
    // From 1.37, a Pod that requests huge pages gets a limit for them if each of its containers has one.
    let gets_limits = pod.is_real && Gate::LatePodResources.is_on(cx);
    let is_limited = |name: &str| containers(pod.spec).all(|it| it.dig("resources.limits").find(name).is_some());
    requirements(cx, limits, requests, POD_RESOURCE, |name| gets_limits && is_limited(name));
    // A Pod's request defaults to what its containers ask for, which then has to be within its limit.
    let implied = limits.children().filter(|limit| pod.is_real && requests.find(limit.key()).is_none());
    let pages = limits.children().filter(|limit| limit.key().starts_with(HUGE_PAGES));
    let bounds = requests.children().chain(implied).map(|bound| ("requests", bound));
    for (list, bound) in bounds.chain(pages.map(|bound| ("limits", bound))).take(MOST_BOUNDS) {
        let needed = total(pod.spec, list, bound.key());
        if needed > Quantity::ZERO && amount(bound).is_some_and(|bound| needed > bound) {
            let (name, most) = (subject(bound), bound.shown());
            let message = format!("the containers' {list} for {name} add up to more than the pod's {most}");
            cx.report(&ABOVE_LIMIT, bound, message).help("raise the pod's amount, or lower those of its containers");
        }
    }
    for limit in each(pod.spec.get("containers"), "resources").flat_map(|own| own.get("limits").children()) {
        let bound = limits.get(limit.key());
        if amount(bound).is_some_and(|most| amount(limit) > Some(most)) {
            cx.report(&ABOVE_LIMIT, limit, format!("this container's limit for {} is above its pod's", subject(limit)))
                .related(bound, "the pod's limit")
                .help("lower the container's limit, or raise the pod's");
        }
    }
}

/// Whether a pod names an amount for itself as a whole.
pub(crate) fn has_own_resources(spec: Node) -> bool {
    ["requests", "limits"].into_iter().any(|list| !spec.get("resources").get(list).is_empty())
}

/// The most of a resource that the containers use at one time. Sidecars run beside all that start after them.
pub(crate) fn total(spec: Node, list: &'static str, name: &str) -> Quantity {
    let of = |container: Node| container.get("resources").get(list).find(name).and_then(amount).unwrap_or_default().0;
    let (mut running, mut peak) = (0i128, 0);
    for init in spec.get("initContainers").items() {
        let with_it = running.saturating_add(of(init));
        peak = peak.max(with_it);
        if init.get("restartPolicy").str() == "Always" {
            running = with_it;
        }
    }
    Quantity(peak.max(spec.get("containers").items().map(of).fold(running, i128::saturating_add)))
}
