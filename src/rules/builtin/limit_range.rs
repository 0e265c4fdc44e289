//! LimitRanges.

use super::quota::QUOTA_RESOURCE;
use super::resources::{CONTAINER_RESOURCE, amount, can_overcommit};
use super::scaffolds::LIMIT_RANGE;
use crate::document::{Node, Quantity, quoted};
use crate::finding::rules;
use crate::rules::Context;
use crate::rules::expect::{Expect, each};
use crate::rules::syntax::Pattern;
use crate::schema::names::Format;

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
    let given = rising.into_iter().filter(|entry| entry.is_set());
    let [_, request, default, _] = rising;
    if let Some((low, high)) = given.clone().zip(given.skip(1)).find(|(low, high)| amount(*low) > amount(*high)) {
        let [name, low_list, high_list] = [name, list_of(low), list_of(high)].map(quoted);
        let message = format!("for {name}, {low_list} is {}, above the {high_list} of {}", low.shown(), high.shown());
        cx.report(&LIMIT, low, message)
            .related(high, "this is lower")
            .help("order them as `min`, `defaultRequest`, `default`, `max`: a missing default comes from `max`");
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
