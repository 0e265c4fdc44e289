//! Probes and lifecycle hooks.
//!
//! Follows `validateProbe` and `validateLifecycle` in `pkg/apis/core/validation`.

use super::parts::{HOOKS, PROBES, Pod};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::builtin::gates::Gate;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE, POSITIVE, each};
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A probe or a hook does exactly one thing, and says enough to do it. That is a command, a port by its number
    /// or its name, or a sleep that fits in the pod's grace period.
    HANDLER = Error "pod/handler" in Scaffold::CONTAINER,
    bad: "readinessProbe:\n  httpGet: {path: /ready, port: \"8080\"}",
    good: "readinessProbe:\n  httpGet: {path: /ready, port: 8080}";

    /// A probe's times and counts are not negative. A liveness or startup probe succeeds after one success, and a
    /// readiness probe has no grace period, since it never ends a container.
    TIMING = Error "pod/probe-timing" in Scaffold::CONTAINER,
    bad: "livenessProbe:\n  tcpSocket: {port: 80}\n  successThreshold: 2",
    good: "livenessProbe:\n  tcpSocket: {port: 80}\n  failureThreshold: 2";

    /// An init container can have probes and hooks only if it is a sidecar, with `restartPolicy: Always`.
    INIT = Error "pod/init-container" in Scaffold::POD_SPEC,
    bad: "initContainers:\n- name: proxy\n  image: envoy\n  startupProbe: {tcpSocket: {port: 9901}}",
    good: "initContainers:\n- name: proxy\n  image: envoy\n  restartPolicy: Always\n  \
           startupProbe: {tcpSocket: {port: 9901}}";
}

const HEADER_NAME: Pattern = Pattern {
    accepts: |name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
    fault: "is not a header's name",
    advice: "use letters, digits and `-`",
};

pub(super) fn check_init(cx: &mut Context, pod: &Pod, container: Node) {
    let policy = container.get("restartPolicy");
    if policy.str() == "Always" {
        return check(cx, pod, container);
    }
    for field in PROBES.into_iter().chain(["lifecycle"]).filter_map(|key| container.find(key)) {
        cx.forbid(&INIT, field, "on an init container that is no sidecar")
            .related(policy, "a sidecar has `restartPolicy: Always`")
            .help("remove it, or make the container a sidecar with `restartPolicy: Always`");
    }
}

pub(super) fn check(cx: &mut Context, pod: &Pod, container: Node) {
    for probe in PROBES.into_iter().filter_map(|key| container.find(key)) {
        handler(cx, pod, probe, &["exec", "httpGet", "tcpSocket", "grpc"]);
        for key in ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "failureThreshold"] {
            cx.number(&TIMING, probe.get(key), NOT_NEGATIVE);
        }
        let (successes, grace) = (probe.get("successThreshold"), probe.get("terminationGracePeriodSeconds"));
        if probe.key() == "readinessProbe" {
            cx.number(&TIMING, successes, NOT_NEGATIVE);
            if grace.is_set() {
                cx.forbid(&TIMING, grace, "on a readiness probe");
            }
        } else {
            cx.number_if_set(&TIMING, grace, POSITIVE);
            if successes.int() != 1 {
                cx.report(&TIMING, successes, format!("the `successThreshold` of a `{}` must be 1", probe.key()))
                    .help("remove `successThreshold`");
            }
        }
    }
    let lifecycle = container.get("lifecycle");
    for hook in HOOKS.into_iter().filter_map(|key| lifecycle.find(key)) {
        handler(cx, pod, hook, &["exec", "httpGet", "tcpSocket", "sleep"]);
    }
}

fn handler(cx: &mut Context, pod: &Pod, handler: Node, actions: &[&str]) {
    let Some(action) = cx.one_of(&HANDLER, handler, actions) else { return };
    match action.key() {
        "exec" => _ = cx.required(&HANDLER, action.get("command")),
        "sleep" => sleep(cx, action.get("seconds"), pod.spec.get("terminationGracePeriodSeconds")),
        _ => {
            cx.port(&HANDLER, action.get("port"));
            cx.choice_if_set(&HANDLER, action.get("scheme"), &["HTTP", "HTTPS"]);
            for name in each(action.get("httpHeaders"), "name") {
                cx.text(&HANDLER, name, HEADER_NAME);
            }
        }
    }
}

fn sleep(cx: &mut Context, seconds: Node, grace: Node) {
    let least = if Gate::SleepZero.is_on(cx) { NOT_NEGATIVE } else { POSITIVE };
    if cx.number(&HANDLER, seconds, least) && seconds.int() > grace.int() {
        let message =
            format!("this hook sleeps {} seconds, and the pod's grace period is {}", seconds.int(), grace.int());
        cx.report(&HANDLER, seconds, message)
            .related(grace, "the grace period")
            .help("sleep for less, or raise the pod's `terminationGracePeriodSeconds`");
    }
}
