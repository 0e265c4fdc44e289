//! Resources, wherever they are listed: their names, their amounts, and how requests stand to limits.
//!
//! Follows `validateResourceRequirements` in `pkg/apis/core/validation`.

use crate::document::{Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::go::Quantity;
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, subject};
use crate::rules::kit::syntax::Pattern;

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

    /// An amount of memory or storage is not a whole number of bytes. The suffix `m` means thousandths, so `512m` is
    /// half a byte.
    FRACTION = Warning "resources/fractional-bytes" in Scaffold::CONTAINER,
    bad: "resources:\n  limits: {memory: 512m}",
    good: "resources:\n  limits: {memory: 512Mi}";
}

/// A thousandth, in the billionths that a [`Quantity`] counts.
const MILLI: i128 = 1_000_000;
pub(crate) const HUGE_PAGES: &str = "hugepages-";

/// The objects that a quota can count under a bare name.
pub(crate) const COUNTED: &[&str] = &[
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
];

pub(super) const CONTAINER_RESOURCE: Pattern = Pattern {
    accepts: |name| match name {
        "cpu" | "memory" | "ephemeral-storage" => true,
        _ if !Format::Qualified.accepts(name) => false,
        _ if name.contains('/') => is_native(name) || is_extended(name),
        _ => name.starts_with(HUGE_PAGES),
    },
    fault: "is not a resource that a container can ask for",
    advice: "write `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name such as `nvidia.com/gpu`",
};

/// Whether Kubernetes itself defines the resource.
fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

/// Whether this is a device or the like. A quota has to be able to name it after `requests.`.
pub(crate) fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.") && name.find('/') <= Some(LONGEST_SUBDOMAIN - "requests.".len())
}

/// Whether the resource comes only in whole numbers.
pub(crate) fn is_counted(name: &str) -> bool {
    COUNTED.contains(&name) || is_extended(name)
}

pub(super) fn can_overcommit(name: &str) -> bool {
    is_native(name) && !name.starts_with(HUGE_PAGES)
}

/// An amount in a list of resources, which the server rounds away from zero to thousandths.
pub(crate) fn amount(node: Node) -> Option<Quantity> {
    let Quantity(nanos) = Quantity::of(node)?;
    let rest = nanos % MILLI;
    Some(Quantity(if rest == 0 { nanos } else { (nanos - rest).saturating_add(MILLI * nanos.signum()) }))
}

pub(super) fn not_negative(cx: &mut Context, rule: &'static Rule, node: Node) {
    if Quantity::of(node).is_some_and(|amount| amount < Quantity::ZERO) {
        cx.report(rule, node, format!("{} cannot be negative", subject(node))).help("write an amount of 0 or more");
    }
}

pub(super) fn positive(cx: &mut Context, rule: &'static Rule, node: Node) {
    if Quantity::of(node).is_some_and(|amount| amount <= Quantity::ZERO) {
        cx.report(rule, node, format!("{} must be more than 0", subject(node))).help("write a positive amount");
    }
}

/// Checks an entry of a list of resources, which may count things that come only whole.
pub(super) fn check_amount(cx: &mut Context, node: Node, is_count: bool) {
    let Some(amount) = amount(node) else { return };
    if amount < Quantity::ZERO {
        return not_negative(cx, &AMOUNT, node);
    }
    if amount.is_whole() {
        return;
    }
    if is_count {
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

/// Checks what a container or a pod asks for. `has_default_limit` says whether a limit will be filled in.
pub(super) fn requirements(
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
        if limit.is_set() {
            within_limit(cx, request, limit);
        } else if !can_overcommit(name) && !has_default_limit(name) {
            cx.report(&ABOVE_LIMIT, limit, format!("{} cannot be overcommitted, so it needs a limit", quoted(name)))
                .related(request, "the request")
                .help("give it a limit that equals the request");
        }
    }
}

fn within_limit(cx: &mut Context, request: Node, limit: Node) {
    let (name, asked, most) = (request.key(), amount(request), amount(limit));
    if asked != most && !can_overcommit(name) {
        cx.report(&ABOVE_LIMIT, request, format!("the request for {} must equal its limit", quoted(name)))
            .related(limit, "the limit")
            .help("set both to the same amount");
    } else if asked > most {
        let message =
            format!("the request for {} is {}, above its limit of {}", quoted(name), request.shown(), limit.shown());
        cx.report(&ABOVE_LIMIT, request, message)
            .related(limit, "the limit")
            .help("lower the request, or raise the limit");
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

/// Checks the overhead of a pod, which counts as both its limits and its requests.
pub(super) fn overhead(cx: &mut Context, overhead: Node) {
    requirements(cx, overhead, overhead, CONTAINER_RESOURCE, |_| false);
}
