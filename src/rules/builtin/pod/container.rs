//! Containers: names, images, ports and restarts.
//!
//! Follows `validateContainers` and `validateInitContainers` in `pkg/apis/core/validation`.

use super::parts::{Pod, RESTART_POLICY, old_spec};
use super::{env, mount, probe, resources, security};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::scaffolds::POD;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, PORTS, PROTOCOLS, each};
use crate::rules::kit::syntax::{PORT_NAME, UNPADDED};

rules! {
    /// A container needs a name that is one DNS label, and that no other container of the pod has.
    NAME = Error "pod/container-name" in POD,
    bad: "containers:\n- {name: Web_Server, image: nginx}",
    good: "containers:\n- {name: web-server, image: nginx}";

    /// A container needs an image. Its pull policy is `Always`, `IfNotPresent` or `Never`. In a Pod, the image cannot
    /// have blanks around it.
    IMAGE = Error "pod/image" in Scaffold::CONTAINER,
    bad: "imagePullPolicy: always",
    good: "imagePullPolicy: Always";

    /// A container's `terminationMessagePolicy` is `File` or `FallbackToLogsOnError`.
    TERMINATION_MESSAGE = Error "pod/termination-message" in Scaffold::CONTAINER,
    bad: "terminationMessagePolicy: Logs",
    good: "terminationMessagePolicy: FallbackToLogsOnError";

    /// A port's number is between 1 and 65535.
    PORT_RANGE = Error "pod/port-range" in Scaffold::CONTAINER,
    bad: "ports:\n- containerPort: 99999",
    good: "ports:\n- containerPort: 9999";

    /// A port's name has at most 15 lower-case letters, digits and dashes, and is used once in its container.
    PORT_NAMING = Error "pod/port-name" in Scaffold::CONTAINER,
    bad: "ports:\n- {name: prometheus-metrics, containerPort: 9090}",
    good: "ports:\n- {name: metrics, containerPort: 9090}";

    /// A port's protocol is `TCP`, `UDP` or `SCTP`.
    PORT_PROTOCOL = Error "pod/port-protocol" in Scaffold::CONTAINER,
    bad: "ports:\n- {containerPort: 80, protocol: HTTP}",
    good: "ports:\n- {containerPort: 80, protocol: TCP}";

    /// A pod can claim a port of its node only once. With `hostNetwork`, a `hostPort` equals its `containerPort`.
    HOST_PORT = Error "pod/host-port" in Scaffold::CONTAINER,
    bad: "ports:\n- {containerPort: 80, hostPort: 8080}\n- {containerPort: 81, hostPort: 8080}",
    good: "ports:\n- {containerPort: 80, hostPort: 8080}\n- {containerPort: 81, hostPort: 8081}";

    /// A resize policy is given once each for `cpu` and `memory`. A pod that never restarts cannot restart a
    /// container to resize it.
    RESIZE = Error "pod/resize-policy" in Scaffold::CONTAINER,
    bad: "resizePolicy:\n- {resourceName: storage, restartPolicy: NotRequired}",
    good: "resizePolicy:\n- {resourceName: memory, restartPolicy: NotRequired}";
}

const MOST_RESTART_RULES: usize = 20;
const MOST_EXIT_CODES: usize = 255;

pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    let regular = pod.spec.get("containers").items();
    for container in regular.clone() {
        common(cx, pod, container, false);
        probe::check(cx, pod, container);
    }
    let regular_ports = regular.flat_map(|container| container.get("ports").items());
    host_ports(cx, regular_ports.clone());
    for container in pod.spec.get("initContainers").items() {
        common(cx, pod, container, true);
        probe::check_init(cx, pod, container);
        // Init containers run one after another, so they can use the same port.
        host_ports(cx, container.get("ports").items());
    }
    let names = ["containers", "initContainers", "ephemeralContainers"].map(|list| each(pod.spec.get(list), "name"));
    cx.unique_text(&NAME, "the container name", names.into_iter().flatten());

    let host_network = pod.spec.get("hostNetwork");
    if host_network.bool() {
        regular_ports.for_each(|port| on_host_network(cx, port, host_network));
    }
}

fn on_host_network(cx: &mut Context, port: Node, host_network: Node) {
    let (outer, inner) = (port.get("hostPort"), port.get("containerPort"));
    if outer.is_filled() && outer.int() != inner.int() {
        cx.report(&HOST_PORT, outer, "on the host's network, `hostPort` must equal `containerPort`")
            .related(inner, "the container's port")
            .related(host_network, "the pod uses the host's network")
            .help("remove `hostPort`");
    }
}

fn common(cx: &mut Context, pod: &Pod, container: Node, is_init: bool) {
    cx.text(&NAME, container.get("name"), Format::Label);
    if cx.required(&IMAGE, container.get("image")) && pod.is_real {
        cx.text(&IMAGE, container.get("image"), UNPADDED);
    }
    cx.choice(&IMAGE, container.get("imagePullPolicy"), PULL_POLICIES);
    cx.choice(&TERMINATION_MESSAGE, container.get("terminationMessagePolicy"), &["File", "FallbackToLogsOnError"]);
    ports(cx, container.get("ports"));
    restarts(cx, container, is_init);
    resize_policies(cx, pod, container, is_init);
    env::check(cx, pod, container);
    mount::check(cx, pod, container);
    resources::check_container(cx, pod, container.get("resources"));
    security::check_container(cx, pod, container.get("securityContext"));
}

fn ports(cx: &mut Context, ports: Node) {
    for port in ports.items() {
        let (inner, outer) = (port.get("containerPort"), port.get("hostPort"));
        cx.number(&PORT_RANGE, inner, PORTS);
        if outer.is_filled() && outer.int() != inner.int() {
            cx.number(&PORT_RANGE, outer, PORTS);
        }
        cx.text_if_filled(&PORT_NAMING, port.get("name"), PORT_NAME);
        cx.choice(&PORT_PROTOCOL, port.get("protocol"), PROTOCOLS);
    }
    if ports.len() > 1 {
        cx.unique_text(&PORT_NAMING, "the port name", each(ports, "name"));
    }
}

fn host_ports<'a>(cx: &mut Context, ports: impl Iterator<Item = Node<'a>>) {
    let keyed = ports.filter(|port| port.get("hostPort").is_filled()).map(|port| {
        let number = port.get("hostPort");
        ((number.int(), port.get("protocol").str(), port.get("hostIP").str()), number)
    });
    cx.unique(&HOST_PORT, "the host port", keyed);
}

fn restarts(cx: &mut Context, container: Node, is_init: bool) {
    let (policy, rules) = (container.get("restartPolicy"), container.get("restartPolicyRules"));
    if !Gate::ContainerRestartRules.is_on(cx) {
        if is_init {
            cx.choice_if_set(&RESTART_POLICY, policy, &["Always"]);
        } else if policy.is_set() {
            cx.forbid(&RESTART_POLICY, policy, "on a container before Kubernetes 1.35")
                .help("move it to the pod's spec, beside `containers`");
        }
        return;
    }
    cx.choice_if_set(&RESTART_POLICY, policy, &["Always", "OnFailure", "Never"]);
    if !rules.is_filled() {
        return;
    }
    let restarts_all = Gate::RestartAllContainers.is_on(cx);
    if !policy.is_set() {
        cx.needs(&RESTART_POLICY, policy, rules);
    } else if is_init && policy.str() == "Always" && !restarts_all {
        cx.conflict(&RESTART_POLICY, rules, policy);
    }
    cx.at_most(&RESTART_POLICY, rules, MOST_RESTART_RULES);
    for rule in rules.items() {
        let actions: &[&str] = if restarts_all { &["Restart", "RestartAllContainers"] } else { &["Restart"] };
        cx.choice(&RESTART_POLICY, rule.get("action"), actions);
        let codes = rule.get("exitCodes");
        if cx.required(&RESTART_POLICY, codes) {
            cx.choice(&RESTART_POLICY, codes.get("operator"), &["In", "NotIn"]);
            cx.at_most(&RESTART_POLICY, codes.get("values"), MOST_EXIT_CODES);
        }
    }
}

fn is_sidecar(init: Node) -> bool {
    init.get("restartPolicy").str() == "Always"
}

fn had_restarted_init(cx: &Context) -> bool {
    let inits = old_spec(cx).into_iter().flat_map(|spec| spec.get("initContainers").items());
    let mut policies =
        inits.filter(|init| !is_sidecar(*init)).flat_map(|init| each(init.get("resizePolicy"), "restartPolicy"));
    policies.any(|policy| policy.str() == "RestartContainer")
}

fn resize_policies(cx: &mut Context, pod: &Pod, container: Node, is_init: bool) {
    let Some(policies) = container.find("resizePolicy") else { return };
    for policy in policies.items() {
        cx.choice(&RESIZE, policy.get("resourceName"), &["cpu", "memory"]);
        let restart = policy.get("restartPolicy");
        cx.choice(&RESIZE, restart, &["NotRequired", "RestartContainer"]);
        if restart.str() != "RestartContainer" {
            continue;
        }
        let pod_policy = pod.spec.get("restartPolicy");
        if pod_policy.str() == "Never" {
            cx.report(&RESIZE, restart, "a pod that never restarts cannot restart a container to resize it")
                .related(pod_policy, "the pod's policy")
                .help("write `NotRequired`");
        } else if is_init && cx.since(36) && !is_sidecar(container) && !had_restarted_init(cx) {
            cx.report(&RESIZE, restart, "an init container that is no sidecar cannot be restarted to resize it")
                .help("write `NotRequired`");
        }
    }
    cx.unique_text(&RESIZE, "the resource", each(policies, "resourceName"));
}
