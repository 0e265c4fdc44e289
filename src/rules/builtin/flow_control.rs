//! FlowSchemas and PriorityLevelConfigurations, which share out the API server's capacity.
//!
//! Follows `ValidateFlowSchema` and `ValidatePriorityLevelConfiguration` in `pkg/apis/flowcontrol/validation`.

use std::ops::RangeInclusive;

use super::scaffolds::{FLOW_SCHEMA, PRIORITY_LEVEL};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, NOT_NEGATIVE, PERCENT, POSITIVE};
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A FlowSchema names a priority level and has a precedence from 2 to 10000. Each of its rules has subjects, and
    /// resources or URLs. A rule for resources lists namespaces or sets `clusterScope`. A `*` stands alone in its list.
    SCHEMA = Error "flow-control/schema" in FLOW_SCHEMA,
    bad: "priorityLevelConfiguration: {name: workload-low}\nmatchingPrecedence: 20000",
    good: "priorityLevelConfiguration: {name: workload-low}\nmatchingPrecedence: 2000";

    /// A priority level of your own is `Limited`, and either rejects or queues what is over its limit. A flow's hand
    /// of queues, 8 by default, cannot be larger than the number of queues, and must be drawn with 60 bits of hash.
    LEVEL = Error "flow-control/priority-level" in PRIORITY_LEVEL,
    bad: "type: Limited\nlimited:\n  limitResponse: {type: Queue, queuing: {queues: 4}}",
    good: "type: Limited\nlimited:\n  limitResponse: {type: Queue, queuing: {queues: 4, handSize: 2}}";
}

/// Only the server's own `exempt` schema has the precedence 1.
const PRECEDENCES: RangeInclusive<i64> = 2..=10_000;
const QUEUES: RangeInclusive<i64> = 1..=10_000_000;

const VERBS: &[&str] = &["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy"];

const URL: Pattern = Pattern {
    accepts: |url| {
        let fixed = url.strip_suffix("/*").unwrap_or(url);
        url.starts_with('/') && !url.contains("//") && !fixed.contains([' ', '*'])
    },
    fault: "is not a path, or a path that ends in `/*`",
    advice: "write a path such as `/healthz` or `/healthz/*`",
};

/// Whether this is one of the objects that the server makes itself and compares with its own copy.
pub(super) fn is_mandatory(object: Node) -> bool {
    matches!(object.dig("metadata.name").str(), "exempt" | "catch-all")
}

pub(super) fn schema(cx: &mut Context, spec: Node) {
    cx.number(&SCHEMA, spec.get("matchingPrecedence"), PRECEDENCES);
    cx.text(&SCHEMA, spec.dig("priorityLevelConfiguration.name"), Format::Subdomain);
    if let Some(method) = spec.find("distinguisherMethod") {
        cx.choice(&SCHEMA, method.get("type"), &["ByUser", "ByNamespace"]);
    }
    for rule in spec.get("rules").items() {
        cx.required(&SCHEMA, rule.get("subjects"));
        rule.get("subjects").items().for_each(|each| requester(cx, each));
        let (resources, urls) = (rule.get("resourceRules"), rule.get("nonResourceRules"));
        if resources.is_empty() && urls.is_empty() {
            cx.missing(&SCHEMA, resources, "add an item to `resourceRules` or to `nonResourceRules`".into());
        }
        for each in resources.items().chain(urls.items()) {
            named(cx, each.get("verbs")).for_each(|verb| _ = cx.choice(&SCHEMA, verb, VERBS));
        }
        for each in urls.items() {
            named(cx, each.get("nonResourceURLs")).for_each(|url| _ = cx.text(&SCHEMA, url, URL));
        }
        resources.items().for_each(|each| resource_rule(cx, each));
    }
}

fn requester(cx: &mut Context, requester: Node) {
    let kind = requester.get("kind");
    if !cx.choice(&SCHEMA, kind, &["ServiceAccount", "User", "Group"]) {
        return;
    }
    for (name, key) in [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")] {
        let details = requester.get(key);
        if cx.only_with(&SCHEMA, details, kind, name) {
            cx.required(&SCHEMA, details.get("name"));
        }
    }
    if let Some(account) = requester.find("serviceAccount") {
        cx.text(&SCHEMA, account.get("namespace"), Format::Label);
        if account.get("name").str() != "*" {
            cx.text_if_filled(&SCHEMA, account.get("name"), Format::Subdomain);
        }
    }
}

fn resource_rule(cx: &mut Context, rule: Node) {
    for key in ["apiGroups", "resources"] {
        cx.names_or_wildcard(&SCHEMA, rule.get(key));
    }
    let namespaces = rule.get("namespaces");
    if namespaces.is_filled() {
        named(cx, namespaces).for_each(|namespace| _ = cx.text(&SCHEMA, namespace, Format::Label));
    } else if !rule.get("clusterScope").bool() {
        cx.missing(&SCHEMA, namespaces, "list namespaces or `*`, or set `clusterScope: true`".into());
    }
}

/// Checks a list that has either names or a lone `*`, and returns the names.
fn named<'a>(cx: &mut Context, list: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    cx.names_or_wildcard(&SCHEMA, list);
    list.items().filter(|item| item.str() != "*")
}

pub(super) fn level(cx: &mut Context, spec: Node) {
    let (kind, limited) = (spec.get("type"), spec.get("limited"));
    // Only the server's own level can be `Exempt`.
    if !cx.choice(&LEVEL, kind, &["Limited"]) {
        return;
    }
    if let Some(exempt) = spec.find("exempt") {
        cx.conflict(&LEVEL, exempt, kind);
    }
    if !cx.only_with(&LEVEL, limited, kind, "Limited") {
        return;
    }
    cx.number(&LEVEL, limited.get("nominalConcurrencyShares"), NOT_NEGATIVE);
    cx.number(&LEVEL, limited.get("borrowingLimitPercent"), NOT_NEGATIVE);
    cx.number(&LEVEL, limited.get("lendablePercent"), PERCENT);
    let (response, queuing) = (limited.dig("limitResponse.type"), limited.dig("limitResponse.queuing"));
    if cx.choice(&LEVEL, response, &["Queue", "Reject"]) && cx.only_with(&LEVEL, queuing, response, "Queue") {
        queues(cx, queuing);
    }
}

fn queues(cx: &mut Context, queuing: Node) {
    /// A hand is dealt from a hash with this many values.
    const HASH_VALUES: i64 = 1 << 60;
    let (queues, hand) = (queuing.get("queues"), queuing.get("handSize"));
    cx.number(&LEVEL, queuing.get("queueLengthLimit"), POSITIVE);
    if !cx.number(&LEVEL, queues, QUEUES) || !cx.number(&LEVEL, hand, POSITIVE) {
        return;
    }
    let most = queues.int().min(HASH_VALUES.checked_ilog(queues.int()).map_or(1, i64::from));
    if hand.int() > most {
        cx.report(&LEVEL, hand, format!("a `handSize` of {} is too large for {} queues", hand.int(), queues.int()))
            .related(queues, "the hand is drawn from these")
            .help(format!("set `handSize` to {most} or less"));
    }
}
