//! Requests and limits, and the names of resources.

use super::super::expect::{Expect, Filled, Lookup, each, subject};
use super::super::syntax::Pattern;
use super::{MIRROR, Pod, REFERENCE};
use crate::document::{Node, Quantity, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::Context;
use crate::schema::names::Format;

rules! {
    /// A resource is `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or has a domain in its name. A whole pod
    /// can ask only for `cpu`, `memory` and huge pages.
    NAME = Error "resources/name" in Scaffold::CONTAINER,
    bad: "resources:\n  limits: {gpu: 1}",
    good: "resources:\n  limits: {nvidia.com/gpu: 1}";

    /// An amount is not negative. Devices and objects are counted in whole numbers, and huge pages in whole pages,
    /// beside some `cpu` or `memory`.
    AMOUNT = Error "resources/amount" in Scaffold::CONTAINER,
    bad: "resources:\n  limits: {nvidia.com/gpu: 0.5}",
    good: "resources:\n  limits: {nvidia.com/gpu: 1}";

    /// A request cannot be above its limit. Devices and huge pages cannot be overcommitted, so their request equals
    /// their limit. What a whole pod asks for covers its containers.
    ABOVE_LIMIT = Error "resources/request-above-limit" in Scaffold::CONTAINER,
    bad: "resources:\n  requests: {memory: 1Gi}\n  limits: {memory: 512Mi}",
    good: "resources:\n  requests: {memory: 512Mi}\n  limits: {memory: 1Gi}";

    /// A container can use a resource claim that its pod declares, once. Each claim of the pod has a name of its own,
    /// and refers to one ResourceClaim or one template.
    CLAIM = Error "resources/claim" in Scaffold::CONTAINER,
    bad: "resources:\n  claims: [{name: gpu}]",
    good: "resources:\n  limits: {nvidia.com/gpu: 1}";

    /// An amount of memory or storage is not a whole number of bytes. The suffix `m` means thousandths, so `512m` is
    /// half a byte.
    FRACTION = Warning "resources/fractional-bytes" in Scaffold::CONTAINER,
    bad: "resources:\n  limits: {memory: 512m}",
    good: "resources:\n  limits: {memory: 512Mi}";
}

const MILLI: i128 = 1_000_000;
const HUGE_PAGES: &str = "hugepages-";

pub(in crate::rules::builtin) const CONTAINER_RESOURCE: Pattern = Pattern {
    accepts: |name| match name {
        "cpu" | "memory" | "ephemeral-storage" => true,
        _ if !Format::Qualified.accepts(name) => false,
        _ if name.contains('/') => is_native(name) || is_extended(name),
        _ => name.starts_with(HUGE_PAGES),
    },
    fault: "is not a resource that a container can ask for",
    advice: "write `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name such as `nvidia.com/gpu`",
};

const POD_RESOURCE: Pattern = Pattern {
    accepts: |name| matches!(name, "cpu" | "memory") || name.starts_with(HUGE_PAGES) && Format::Qualified.accepts(name),
    fault: "is not a resource that a whole pod can ask for",
    advice: "write `cpu`, `memory` or `hugepages-SIZE`, or move it to a container",
};

fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

/// Whether this is a device or the like. A quota has to be able to name it after `requests.`.
pub(in crate::rules::builtin) fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.") && name.find('/') <= Some(253 - "requests.".len())
}

pub(in crate::rules::builtin) fn can_overcommit(name: &str) -> bool {
    is_native(name) && !name.starts_with(HUGE_PAGES)
}

/// An amount in a list of resources, which the server rounds away from zero to thousandths.
pub(in crate::rules::builtin) fn amount(node: Node) -> Option<Quantity> {
    let Quantity(nanos) = Quantity::of(node)?;
    let rest = nanos % MILLI;
    Some(Quantity(if rest == 0 { nanos } else { (nanos - rest).saturating_add(MILLI * nanos.signum()) }))
}

pub(in crate::rules::builtin) fn not_negative(cx: &mut Context, rule: &'static Rule, node: Node) {
    if Quantity::of(node).is_some_and(|amount| amount < Quantity::ZERO) {
        cx.report(rule, node, format!("{} cannot be negative", subject(node))).help("write an amount of 0 or more");
    }
}

pub(in crate::rules::builtin) fn positive(cx: &mut Context, rule: &'static Rule, node: Node) {
    if Quantity::of(node).is_some_and(|amount| amount <= Quantity::ZERO) {
        cx.report(rule, node, format!("{} must be more than 0", subject(node))).help("write a positive amount");
    }
}

/// Checks an entry of a list of resources, which may count things that come only whole.
pub(in crate::rules::builtin) fn check_amount(cx: &mut Context, node: Node, is_count: bool) {
    let Some(amount) = amount(node) else { return };
    if amount < Quantity::ZERO {
        not_negative(cx, &AMOUNT, node);
    } else if amount.is_whole() {
    } else if is_count {
        cx.report(&AMOUNT, node, format!("{} comes only in whole numbers, not {}", subject(node), node.shown()))
            .help("write a whole number");
    } else if node.key().ends_with("memory") || node.key().ends_with("storage") {
        let help = match node.str().strip_suffix('m') {
            Some(number) => {
                format!("`m` means thousandths of a byte: write {} for mebibytes", quoted(&format!("{number}Mi")))
            }
            None => "write the amount as a whole number of a smaller unit".to_owned(),
        };
        cx.report(&FRACTION, node, format!("{} is not a whole number of bytes", node.shown())).help(help);
    }
}

/// Checks what a container or a pod asks for, or a pod's overhead, which is limits alone.
fn requirements(
    cx: &mut Context,
    limits: Node,
    requests: Node,
    names: Pattern,
    has_default_limit: impl Fn(&str) -> bool,
) {
    // A Pod's requests default to its limits, and one mistake should be one finding.
    let is_new = |request: &Node| !limits.find(request.key()).is_some_and(|limit| limit.same(*request));
    for entry in limits.children().chain(requests.children().filter(is_new)) {
        if cx.key(&NAME, entry, names) {
            check_amount(cx, entry, is_extended(entry.key()));
            huge_pages(cx, entry, limits, requests);
        }
    }
    for request in requests.children().filter(is_new) {
        let (name, limit) = (request.key(), limits.get(request.key()));
        let message = match (amount(request), amount(limit)) {
            (asked, most) if asked == most => continue,
            (Some(_), None) if has_default_limit(name) => continue,
            (Some(_), None) if !can_overcommit(name) => {
                cx.report(
                    &ABOVE_LIMIT,
                    limit,
                    format!("{} cannot be overcommitted, so it needs a limit", quoted(name)),
                )
                .related(request, "the request")
                .help("give it a limit that equals the request");
                continue;
            }
            (Some(_), _) if !can_overcommit(name) => format!("the request for {} must equal its limit", quoted(name)),
            (Some(asked), Some(most)) if asked > most => {
                format!("the request for {} is {}, above its limit of {}", quoted(name), request.shown(), limit.shown())
            }
            _ => continue,
        };
        let help =
            if can_overcommit(name) { "lower the request, or raise the limit" } else { "set both to the same amount" };
        cx.report(&ABOVE_LIMIT, request, message).related(limit, "the limit").help(help);
    }
}

fn huge_pages(cx: &mut Context, entry: Node, limits: Node, requests: Node) {
    let (Some(size), Some(Quantity(amount))) = (entry.key().strip_prefix(HUGE_PAGES), amount(entry)) else { return };
    let unit = Quantity::from_units(1).0;
    let bytes = amount / unit + i128::from(amount % unit > 0);
    let page = Quantity::parse(size).filter(|page| page.0 > 0 && page.is_whole());
    if page.is_none_or(|page| bytes % (page.0 / unit) != 0) {
        cx.report(&AMOUNT, entry, format!("{} is not a whole number of pages of {}", entry.shown(), quoted(size)))
            .help("write a multiple of the page size");
    }
    // The resources of a whole Pod get `cpu` and `memory` from its containers.
    let is_of_pod =
        cx.request.kind == "Pod" && limits.parent().and_then(Node::parent).is_some_and(|up| up.key() == "spec");
    if !is_of_pod && ["cpu", "memory"].iter().all(|name| limits.find(name).or(requests.find(name)).is_none()) {
        cx.report(&AMOUNT, entry, "huge pages cannot be all that is asked for")
            .on_key()
            .help("add a request or a limit for `cpu` or `memory`");
    }
}

pub(in crate::rules::builtin) fn overhead(cx: &mut Context, overhead: Node) {
    requirements(cx, overhead, overhead, CONTAINER_RESOURCE, |_| false);
}

pub(super) fn check_container(cx: &mut Context, pod: &Pod, resources: Node) {
    requirements(cx, resources.get("limits"), resources.get("requests"), CONTAINER_RESOURCE, |_| false);
    let Some(claims) = resources.find("claims") else { return };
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
    if let Some(resources) = pod.spec.find("resources") {
        whole_pod(cx, pod, resources);
    }
}

fn whole_pod(cx: &mut Context, pod: &Pod, resources: Node) {
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    if resources.get("claims").is_set() {
        cx.forbid(&CLAIM, resources.get("claims"), "for a whole pod").help("move the claims to a container");
    }
    // A Pod's limit of huge pages defaults to that of its containers.
    requirements(cx, limits, requests, POD_RESOURCE, |name| pod.is_real && total(pod.spec, "limits", name).0 > 0);
    // A Pod's request defaults to what its containers ask for, which then has to be within its limit.
    let implied = limits.children().filter(|limit| pod.is_real && requests.find(limit.key()).is_none());
    let pages = limits.children().filter(|limit| limit.key().starts_with(HUGE_PAGES));
    let bounds = requests.children().chain(implied).map(|bound| ("requests", bound));
    for (list, bound) in bounds.chain(pages.map(|bound| ("limits", bound))).take(64) {
        let needed = total(pod.spec, list, bound.key());
        if needed > Quantity::ZERO && amount(bound).is_some_and(|bound| needed > bound) {
            let message = format!(
                "the containers' {list} for {} add up to more than the pod's {}",
                subject(bound),
                bound.shown()
            );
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

/// The most of a resource that the containers use at one time. Sidecars run beside all that start after them.
fn total(spec: Node, list: &'static str, name: &str) -> Quantity {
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
