//! ResourceQuotas and LimitRanges.

use super::expect::{Expect, each};
use super::pod::resources::{self, CONTAINER_RESOURCE, amount};
use super::scaffolds::{LIMIT_RANGE, QUOTA};
use super::selector;
use super::syntax::Pattern;
use crate::document::{Node, Quantity, quoted};
use crate::finding::rules;
use crate::rules::Context;
use crate::schema::names::Format;

rules! {
    /// A quota is on a resource that Kubernetes knows, or on one with a domain or `count/` before its name.
    RESOURCE = Error "quota/resource" in QUOTA,
    bad: "hard: {deployments: 10}",
    good: "hard: {count/deployments.apps: 10}";

    /// A quota's scopes are known ones, do not contradict each other, and apply to each of its resources.
    SCOPE = Error "quota/scope" in QUOTA,
    bad: "scopes: [BestEffort]\nhard: {cpu: 4}",
    good: "scopes: [BestEffort]\nhard: {pods: 4}";

    /// A LimitRange has one item for each type, on resources of that type. Its amounts rise from `min` over
    /// `defaultRequest` and `default` to `max`. Only containers get defaults.
    LIMIT = Error "quota/limit-range" in LIMIT_RANGE,
    bad: "limits:\n- type: Container\n  default: {cpu: 2}\n  max: {cpu: 1}",
    good: "limits:\n- type: Container\n  default: {cpu: 1}\n  max: {cpu: 2}";
}

const COUNTED: &[&str] = &[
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

const QUOTA_RESOURCE: Pattern = Pattern {
    accepts: |name| Format::Qualified.accepts(name) && (name.contains('/') || is_standard(name)),
    fault: "is not a resource that a quota can limit",
    advice: "write a name such as `requests.cpu`, `limits.memory`, `pods` or `count/deployments.apps`",
};

const ANY_RESOURCE: Pattern = Pattern {
    accepts: |name| name == "storage" || (QUOTA_RESOURCE.accepts)(name),
    fault: "is not a resource",
    advice: "write `storage`, or another resource that Kubernetes knows",
};

/// The resource that `requests.` or `limits.` stands before.
fn bare(name: &str) -> &str {
    name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name)
}

fn is_standard(name: &str) -> bool {
    matches!(bare(name), "cpu" | "memory" | "ephemeral-storage")
        || name == "requests.storage"
        || COUNTED.contains(&name)
        || name.strip_prefix("requests.").unwrap_or(name).starts_with("hugepages-")
}

pub(super) fn quota(cx: &mut Context, spec: Node) {
    let hard = spec.get("hard");
    for (name, entry) in hard.entries() {
        if cx.key(&RESOURCE, entry, QUOTA_RESOURCE) {
            resources::check_amount(cx, entry, COUNTED.contains(&name) || resources::is_extended(name));
        }
    }
    let expressions = spec.dig("scopeSelector.matchExpressions");
    scopes(cx, hard, spec.get("scopes").items());
    scopes(cx, hard, each(expressions, "scopeName"));
    for expression in expressions.items() {
        let has_values = matches!(expression.get("scopeName").str(), "PriorityClass" | "VolumeAttributesClass");
        selector::operator(cx, &SCOPE, expression, if has_values { selector::OPERATORS } else { &["Exists"] });
    }
}

fn scopes<'a>(cx: &mut Context, hard: Node, scopes: impl Iterator<Item = Node<'a>> + Clone) {
    const SCOPES: &[&str] = &[
        "Terminating",
        "NotTerminating",
        "BestEffort",
        "NotBestEffort",
        "PriorityClass",
        "CrossNamespacePodAffinity",
        "VolumeAttributesClass",
    ];
    let known = if cx.since(33) { SCOPES } else { &SCOPES[..SCOPES.len() - 1] };
    let first = |name: &str| scopes.clone().find(|scope| scope.str() == name);
    for scope in scopes.clone() {
        cx.choice(&SCOPE, scope, known);
    }
    for scope in known.iter().filter_map(|name| first(name)) {
        let applies = |name: &str| match scope.str() {
            "BestEffort" => name == "pods",
            "VolumeAttributesClass" => matches!(name, "persistentvolumeclaims" | "requests.storage"),
            _ => name == "pods" || matches!(bare(name), "cpu" | "memory"),
        };
        if let Some((name, entry)) = hard.entries().find(|(name, _)| is_standard(name) && !applies(name)) {
            cx.report(&SCOPE, scope, format!("the scope {} does not apply to {}", scope.shown(), quoted(name)))
                .related(entry, "this resource")
                .help("move the resource to a quota of its own");
        }
        if let Some(opposite) = scope.str().strip_prefix("Not").and_then(first) {
            cx.report(&SCOPE, scope, format!("no pod is both {} and {}", opposite.shown(), scope.shown()))
                .related(opposite, "the opposite scope")
                .help("keep one of them");
        }
    }
}

pub(super) fn limit_range(cx: &mut Context, spec: Node) {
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
        for (name, entry) in list.entries().filter(|(name, _)| lists[..index].iter().all(|it| it.find(name).is_none()))
        {
            if cx.key(&LIMIT, entry, names) {
                amounts(cx, rising.map(|list| list.get(name)), ratios.get(name), name);
            }
        }
    }
}

fn amounts(cx: &mut Context, rising: [Node; 4], ratio: Node, name: &str) {
    let list = |entry: Node| quoted(entry.parent().map_or("", Node::key));
    let given = rising.into_iter().filter(|entry| entry.is_set());
    let [min, request, default, max] = rising;
    if let Some((low, high)) = given.clone().zip(given.skip(1)).find(|(low, high)| amount(*low) > amount(*high)) {
        let message = format!(
            "for {}, {} is {}, above the {} of {}",
            quoted(name),
            list(low),
            low.shown(),
            list(high),
            high.shown()
        );
        cx.report(&LIMIT, low, message)
            .related(high, "this is lower")
            .help("order them as `min`, `defaultRequest`, `default`, `max`: a missing default comes from `max`");
    } else if !resources::can_overcommit(name)
        && request.is_set()
        && default.is_set()
        && amount(request) != amount(default)
    {
        cx.report(
            &LIMIT,
            request,
            format!("{} cannot be overcommitted, so its two defaults must be equal", quoted(name)),
        )
        .related(default, "the default limit")
        .help("remove it from `defaultRequest`");
    }
    let Some(Quantity(times)) = amount(ratio) else { return };
    let one = Quantity::from_units(1).0;
    let widest = amount(max).zip(amount(min)).map(|(max, min)| max.0 as f64 / min.0 as f64);
    if times < one || widest.is_some_and(|widest| times as f64 / one as f64 > widest) {
        cx.report(&LIMIT, ratio, format!("no limit for {} can be {} times its request", quoted(name), ratio.shown()))
            .help("write a ratio of at least 1, and at most `max` divided by `min`");
    }
}
