//! LimitRanges.
//!
//! Follows `ValidateLimitRange` in `pkg/apis/core/validation`.

use super::quota::QUOTA_RESOURCE;
use super::resources::{CONTAINER_RESOURCE, amount, can_overcommit};
use super::scaffolds::LIMIT_RANGE;
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::go::Quantity;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, each};
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A LimitRange has one item for each type, on resources of that type. Its amounts rise from `min` over
    /// `defaultRequest` and `default` to `max`. Only containers get defaults.
    LIMIT = Error "quota/limit-range" in LIMIT_RANGE,
    bad: "limits:\n- type: Container\n  default: {cpu: 2}\n  max: {cpu: 1}",
    good: "limits:\n- type: Container\n  default: {cpu: 1}\n  max: {cpu: 2}";
}

const ANY_RESOURCE: Pattern = Pattern {
    accepts: |name| name == "storage" || (QUOTA_RESOURCE.accepts)(name),
    fault: "is not a resource",
    advice: "write `storage`, or another resource that Kubernetes knows",
};

pub(super) fn check(cx: &mut Context, spec: Node) {
    let limits = spec.get("limits");
    limits.items().for_each(|item| limit(cx, item));
    cx.unique_text(&LIMIT, "the type", each(limits, "type"));
}

fn limit(cx: &mut Context, limit: Node) {
    let kind = limit.get("type");
    if kind.str().contains('/') {
        cx.text(&LIMIT, kind, Format::Qualified);
    } else {
        cx.choice(&LIMIT, kind, &["Container", "Pod", "PersistentVolumeClaim"]);
    }
    let rising = ["min", "defaultRequest", "default", "max"].map(|key| limit.get(key));
    let ([min, request, default, max], ratios) = (rising, limit.get("maxLimitRequestRatio"));
    let names = if matches!(kind.str(), "Container" | "Pod") { CONTAINER_RESOURCE } else { ANY_RESOURCE };
    if kind.str() == "Pod" {
        for defaults in [default, request].into_iter().filter(|defaults| !defaults.is_empty()) {
            cx.conflict(&LIMIT, defaults, kind).help("move it to an item of `type: Container`");
        }
    } else if kind.str() == "PersistentVolumeClaim" && !min.get("storage").is_set() && !max.get("storage").is_set() {
        cx.needs(&LIMIT, max.get("storage"), kind).help("give `storage` a `min` or a `max`");
    }
    // Each resource once, from the list that it is likeliest to be written in.
    let lists = [max, min, default, request, ratios];
    for (index, list) in lists.into_iter().enumerate() {
        for (name, entry) in list.entries() {
            let is_first = lists[..index].iter().all(|earlier| earlier.find(name).is_none());
            if is_first && cx.key(&LIMIT, entry, names) {
                order(cx, name, rising.map(|list| list.get(name)));
                ratio(cx, ratios.get(name), min.get(name), max.get(name));
            }
        }
    }
}

/// Checks one resource's `min`, `defaultRequest`, `default` and `max`.
fn order(cx: &mut Context, name: &str, rising: [Node; 4]) {
    let [min, request, default, max] = rising;
    // Each pair starts with the amount that is blamed, which is a default before a bound.
    let too_high = [(request, default), (request, max), (default, max), (min, max)].into_iter();
    let too_high = too_high.filter(|&(own, bound)| bound.is_set() && amount(own) > amount(bound));
    let too_low = [(request, min), (default, min)].into_iter();
    let too_low = too_low.filter(|&(own, bound)| own.is_set() && amount(own) < amount(bound));
    // A default that the server filled in only repeats a fault between two written amounts.
    let is_filled_in = |&(own, bound): &(Node, Node)| !(cx.is_written(own) && cx.is_written(bound));
    if let Some((own, bound)) = too_high.chain(too_low).min_by_key(is_filled_in) {
        let side = if amount(own) > amount(bound) { "above" } else { "below" };
        let [name, own_list, bound_list] = [name, list_of(own), list_of(bound)].map(quoted);
        let message =
            format!("for {name}, {own_list} is {}, {side} the {bound_list} of {}", own.shown(), bound.shown());
        cx.report(&LIMIT, own, message)
            .related(bound, "the bound")
            .help("let the amounts rise from `min` over `defaultRequest` and `default` to `max`");
    } else if !can_overcommit(name) && request.is_set() && default.is_set() && amount(request) != amount(default) {
        let message = format!("{} cannot be overcommitted, so its two defaults must be equal", quoted(name));
        cx.report(&LIMIT, request, message)
            .related(default, "the default limit")
            .help("remove it from `defaultRequest`");
    }
}

fn list_of(entry: Node<'_>) -> &str {
    entry.parent().map_or("", Node::key)
}

/// Checks how many times its request a limit may be.
fn ratio(cx: &mut Context, ratio: Node, min: Node, max: Node) {
    let Some(times) = amount(ratio) else { return };
    let one = Quantity::from_units(1);
    let divided = |dividend: Quantity, divisor: Quantity| dividend.0 as f64 / divisor.0 as f64;
    let widest = amount(max).zip(amount(min)).map(|(max, min)| divided(max, min));
    if times < one || widest.is_some_and(|widest| divided(times, one) > widest) {
        let message = format!("no limit for {} can be {} times its request", quoted(ratio.key()), ratio.shown());
        cx.report(&LIMIT, ratio, message).help("write a ratio of at least 1, and at most `max` divided by `min`");
    }
}
