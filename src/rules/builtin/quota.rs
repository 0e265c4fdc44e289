//! ResourceQuotas.
//!
//! Follows `ValidateResourceQuota` in `pkg/apis/core/validation`.

use super::resources::{self, COUNTED, HUGE_PAGES};
use super::scaffolds::QUOTA;
use super::selector;
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, each};
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A quota is on a resource that Kubernetes knows, or on one with a domain or `count/` before its name.
    RESOURCE = Error "quota/resource" in QUOTA,
    bad: "hard: {deployments: 10}",
    good: "hard: {count/deployments.apps: 10}";

    /// A quota's scopes are known ones, do not contradict each other, and apply to each of its resources.
    SCOPE = Error "quota/scope" in QUOTA,
    bad: "scopes: [BestEffort]\nhard: {cpu: 4}",
    good: "scopes: [BestEffort]\nhard: {pods: 4}";
}

pub(super) const QUOTA_RESOURCE: Pattern = Pattern {
    accepts: |name| Format::Qualified.accepts(name) && (name.contains('/') || is_standard(name)),
    fault: "is not a resource that a quota can limit",
    advice: "write a name such as `requests.cpu`, `limits.memory`, `pods` or `count/deployments.apps`",
};

/// The resource that `requests.` or `limits.` stands before.
fn bare(name: &str) -> &str {
    name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name)
}

/// Whether Kubernetes knows a quota on this resource, whose name has no domain.
fn is_standard(name: &str) -> bool {
    matches!(bare(name), "cpu" | "memory" | "ephemeral-storage")
        || name == "requests.storage"
        || COUNTED.contains(&name)
        || name.strip_prefix("requests.").unwrap_or(name).starts_with(HUGE_PAGES)
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    let hard = spec.get("hard");
    for (name, entry) in hard.entries() {
        if cx.key(&RESOURCE, entry, QUOTA_RESOURCE) {
            resources::check_amount(cx, entry, resources::is_counted(name));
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
