//! The `matchConditions` of policies and webhooks, and the variables that admission gives an expression.
//!
//! Follows `validateMatchConditions` in `pkg/apis/admissionregistration/validation`.

use std::sync::{Arc, LazyLock};

use super::context::Context;
use super::expect::{Expect, each};
use super::expression::{compile, declarations, is_written};
use crate::cel::Type;
use crate::document::{Document, Node};
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::schema::Schema;

const MOST_CONDITIONS: usize = 64;

pub(crate) const POLICY_SPEC: Scaffold = Scaffold {
    place: "a ValidatingAdmissionPolicy's `spec`",
    template: "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata:\n  name: replicas\nspec:\n  matchConstraints:\n    resourceRules:\n    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}\n  $\n",
};

rules! {
    /// A policy or a webhook has at most 64 `matchConditions`, each with an expression and a name of its own.
    CONDITION = Error "policy/match-condition" in POLICY_SPEC,
    bad: "matchConditions:\n- {name: not leases, expression: 'true'}\nvalidations: [{expression: 'true'}]",
    good: "matchConditions:\n- {name: not-leases, expression: 'true'}\nvalidations: [{expression: 'true'}]";
}

/// The schemas of `request` and `namespaceObject`.
static SCHEMAS: LazyLock<Vec<Schema>> = LazyLock::new(|| {
    let source = Document::parse(include_str!("variables.yaml")).unwrap_or_default();
    let read = |name: &str| source.first().and_then(|source| source.root().find(name));
    let shared =
        ["kind", "resource"].map(|name| (name, read(name).map(|node| Arc::new(Schema::read(node, &|_| None)))));
    let resolve = |wanted: &str| shared.iter().find(|(name, _)| *name == wanted)?.1.clone();
    ["request", "namespaceObject"].into_iter().filter_map(|name| Some(Schema::read(read(name)?, &resolve))).collect()
});

/// The last is `authorizer`, which a message may not use.
pub(crate) fn globals(has_parameters: bool) -> Vec<(&'static str, Type<'static>)> {
    let dynamic =
        ["object", "oldObject"].into_iter().chain(has_parameters.then_some("params")).map(|name| (name, Type::Dyn));
    let typed = ["request", "namespaceObject"].into_iter().zip(SCHEMAS.iter().map(Type::Object));
    dynamic.chain(typed).chain([("authorizer", Type::Named("Authorizer"))]).collect()
}

/// Checks the `matchConditions` of a webhook.
pub(crate) fn check_of_webhook(cx: &mut Context, conditions: Node) {
    if !conditions.is_empty() {
        match_conditions(cx, conditions, &globals(false));
    }
}

pub(crate) fn match_conditions(cx: &mut Context, conditions: Node, globals: &[(&'static str, Type<'static>)]) {
    cx.at_most(&CONDITION, conditions, MOST_CONDITIONS);
    for condition in conditions.items() {
        cx.text(&CONDITION, condition.get("name"), Format::Qualified);
        if is_written(cx, &CONDITION, condition.get("expression")) {
            let declarations = declarations(cx, globals);
            compile(cx, condition.get("expression"), declarations, &[Type::BOOL], |_| ());
        }
    }
    cx.unique_text(&CONDITION, "the name", each(conditions, "name"));
}
