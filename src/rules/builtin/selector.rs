//! Label selectors, wherever they stand.
//!
//! Follows `ValidateLabelSelector` in `apimachinery/pkg/apis/meta/v1/validation`.

use super::scaffolds::SELECTING;
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, has};

rules! {
    /// An expression of a selector needs a label's key and an operator that fits its values. `In` and `NotIn` take
    /// at least one value, and `Exists` and `DoesNotExist` take none.
    EXPRESSION = Error "selector/expression" in SELECTING,
    bad: "selector:\n  matchExpressions:\n  - {key: app, operator: Equals, values: [web]}",
    good: "selector:\n  matchExpressions:\n  - {key: app, operator: In, values: [web]}";
}

pub(crate) const OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist"];

/// Returns whether the selector is well formed. An absent one is.
pub(crate) fn check(cx: &mut Context, selector: Node) -> bool {
    let before = cx.findings.len();
    metadata::labels(cx, selector.get("matchLabels"));
    for expression in selector.get("matchExpressions").items() {
        cx.text(&EXPRESSION, expression.get("key"), Format::Qualified);
        operator(cx, &EXPRESSION, expression, OPERATORS);
        for value in expression.get("values").items() {
            cx.text(&EXPRESSION, value, Format::LabelValue);
        }
    }
    cx.findings.len() == before
}

/// Checks that an expression has one of the `operators`, and as many values as that takes.
pub(crate) fn operator(cx: &mut Context, rule: &'static Rule, expression: Node, operators: &[&str]) {
    let (operator, values) = (expression.get("operator"), expression.get("values"));
    if !cx.choice(rule, operator, operators) {
        return;
    }
    match (operator.str(), values.len()) {
        ("Exists" | "DoesNotExist", 0) => {}
        ("Exists" | "DoesNotExist", _) => _ = cx.conflict(rule, values, operator),
        (_, 0) => _ = cx.needs(rule, values, operator),
        ("Gt" | "Lt", _) => cx.at_most(rule, values, 1),
        _ => {}
    }
}

/// A part of a selector that some labels do not meet.
pub(crate) struct Unmet<'a> {
    pub key: &'a str,
    /// The value under `matchLabels`, or the expression.
    pub part: Node<'a>,
}

/// The first of the exact `pairs` and the `expressions` that is not met, given the value of each label.
pub(crate) fn unmet<'a, 'l>(
    pairs: Node<'a>,
    expressions: Node<'a>,
    label: impl Fn(&str) -> Option<&'l str>,
) -> Option<Unmet<'a>> {
    let pair = pairs.entries().find(|(key, wanted)| label(key) != Some(wanted.str()));
    let fails = |(key, expression): &(&str, Node)| {
        let is_listed = || label(key).is_some_and(|value| has(expression.get("values"), value));
        match expression.get("operator").str() {
            "In" => !is_listed(),
            "NotIn" => is_listed(),
            "Exists" => label(key).is_none(),
            _ => label(key).is_some(),
        }
    };
    let expression = || expressions.items().map(|expression| (expression.get("key").str(), expression)).find(fails);
    pair.or_else(expression).map(|(key, part)| Unmet { key, part })
}
