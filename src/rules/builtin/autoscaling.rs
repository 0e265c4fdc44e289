//! HorizontalPodAutoscalers.
//!
//! Follows `ValidateHorizontalPodAutoscaler` in `pkg/apis/autoscaling/validation`.

use std::ops::RangeInclusive;

use super::gates::Gate;
use super::resources::{self, CONTAINER_RESOURCE};
use super::scaffolds::{AUTOSCALER, SCALING};
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE, POSITIVE, each};

rules! {
    /// An autoscaler names its target by kind and name. From Kubernetes 1.34 it needs the target's `apiVersion` too.
    TARGET = Error "autoscaler/target" in AUTOSCALER,
    bad: "maxReplicas: 5\nscaleTargetRef: {kind: Deployment, name: web}",
    good: "maxReplicas: 5\nscaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";

    /// An autoscaler needs a `maxReplicas` of at least its `minReplicas`, which is at least 1. From Kubernetes 1.37
    /// the minimum can be 0, given an `Object` or `External` metric.
    REPLICAS = Error "autoscaler/replicas" in SCALING,
    bad: "minReplicas: 10",
    good: "minReplicas: 2";

    /// A metric has a type, the one block that the type names, and a positive target of a sort that fits it.
    METRIC = Error "autoscaler/metric" in SCALING,
    bad: "metrics:\n- type: Resource\n  resource: {name: cpu, target: {type: Utilization}}",
    good: "metrics:\n- type: Resource\n  resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}";

    /// A stabilization window lasts up to an hour. A scaling policy has a type, a positive value, and a period of up
    /// to half an hour.
    BEHAVIOR = Error "autoscaler/behavior" in SCALING,
    bad: "behavior:\n  scaleDown: {stabilizationWindowSeconds: 7200}",
    good: "behavior:\n  scaleDown: {stabilizationWindowSeconds: 3600}";
}

/// Each type of metric, with the field that describes it.
const METRICS: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];
const WINDOW_SECONDS: RangeInclusive<i64> = 0..=60 * 60;
const PERIOD_SECONDS: RangeInclusive<i64> = 1..=30 * 60;

pub(super) fn check(cx: &mut Context, spec: Node) {
    let target = spec.get("scaleTargetRef");
    if cx.required(&TARGET, target) {
        reference(cx, &TARGET, target, target.get("kind").str() != "ReplicationController");
    }
    let (least, most, metrics) = (spec.get("minReplicas"), spec.get("maxReplicas"), spec.get("metrics"));
    let works_without_pods = each(metrics, "type").any(|kind| matches!(kind.str(), "Object" | "External"));
    let can_stop = works_without_pods && Gate::ScaleToZero.is_on(cx);
    cx.number(&REPLICAS, least, if can_stop { NOT_NEGATIVE } else { POSITIVE });
    if cx.number(&REPLICAS, most, POSITIVE) && most.int() < least.int() {
        cx.report(&REPLICAS, most, format!("`maxReplicas` is {}, below the minimum of {}", most.int(), least.int()))
            .related(least, "the minimum")
            .help("raise `maxReplicas`, or lower `minReplicas`");
    }
    cx.number_if_set(&METRIC, spec.get("targetCPUUtilizationPercentage"), POSITIVE);
    metrics.items().for_each(|entry| metric(cx, entry));
    spec.get("behavior").children().for_each(|rules| behavior(cx, rules));
}

/// Checks the rules for scaling up or down.
fn behavior(cx: &mut Context, rules: Node) {
    cx.number(&BEHAVIOR, rules.get("stabilizationWindowSeconds"), WINDOW_SECONDS);
    cx.choice(&BEHAVIOR, rules.get("selectPolicy"), &["Max", "Min", "Disabled"]);
    resources::not_negative(cx, &BEHAVIOR, rules.get("tolerance"));
    cx.required(&BEHAVIOR, rules.get("policies"));
    for policy in rules.get("policies").items() {
        cx.choice(&BEHAVIOR, policy.get("type"), &["Pods", "Percent"]);
        cx.number(&BEHAVIOR, policy.get("value"), POSITIVE);
        cx.number(&BEHAVIOR, policy.get("periodSeconds"), PERIOD_SECONDS);
    }
}

fn reference(cx: &mut Context, rule: &'static Rule, reference: Node, needs_group: bool) {
    cx.text(rule, reference.get("kind"), Format::PathSegment);
    cx.text(rule, reference.get("name"), Format::PathSegment);
    let version = reference.get("apiVersion");
    let (group, rest) = version.str().split_once('/').unwrap_or_default();
    if cx.since(34) && (rest.contains('/') || needs_group && group.is_empty()) {
        cx.report(rule, version, "`apiVersion` must name a group and a version")
            .help("write the object's `apiVersion`, such as `apps/v1`");
    }
}

fn metric(cx: &mut Context, metric: Node) {
    let kind = metric.get("type");
    let Some((_, key)) = METRICS.into_iter().find(|(known, _)| *known == kind.str()) else {
        cx.choice(&METRIC, kind, &METRICS.map(|(known, _)| known));
        return;
    };
    for other in metric.children().filter(|field| field.is_map() && field.key() != key) {
        cx.conflict(&METRIC, other, kind);
    }
    let block = metric.get(key);
    if !block.is_set() {
        cx.needs(&METRIC, block, kind);
        return;
    }
    match key {
        "resource" => _ = cx.required(&METRIC, block.get("name")),
        "containerResource" => {
            cx.text(&METRIC, block.get("name"), CONTAINER_RESOURCE);
            cx.text(&METRIC, block.get("container"), Format::Label);
        }
        _ => _ = cx.text(&METRIC, block.dig("metric.name"), Format::PathSegment),
    }
    if key == "object" {
        reference(cx, &METRIC, block.get("describedObject"), false);
    }
    if cx.required(&METRIC, block.get("target")) {
        metric_target(cx, block.get("target"), key);
    }
}

/// Checks the target of the metric that stands in the field `key`.
fn metric_target(cx: &mut Context, target: Node, key: &str) {
    cx.choice(&METRIC, target.get("type"), &["Utilization", "Value", "AverageValue"]);
    resources::positive(cx, &METRIC, target.get("value"));
    resources::positive(cx, &METRIC, target.get("averageValue"));
    cx.number_if_set(&METRIC, target.get("averageUtilization"), POSITIVE);
    let sorts: &[&str] = match key {
        "pods" => &["averageValue"],
        "object" if target.get("value").is_set() => &["value"],
        "object" | "external" => &["averageValue", "value"],
        _ => &["averageUtilization", "averageValue"],
    };
    cx.one_of(&METRIC, target, sorts);
}
