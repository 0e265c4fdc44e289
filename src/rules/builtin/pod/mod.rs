//! A pod's spec, in a Pod or in a template.
//!
//! Follows `ValidatePodCreate` and `ValidatePodSpec` in `pkg/apis/core/validation`.

mod annotations;
mod container;
mod env;
mod mount;
mod network;
mod os;
mod parts;
mod probe;
mod resources;
mod scheduling;
mod security;
mod volume;
mod warnings;

use super::priority::{self, PREEMPTION_POLICIES};
use super::scaffolds::POD;
use crate::document::Node;
use crate::finding::{Rule, Scaffold, rules};
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each};

pub(crate) use annotations::{APP_ARMOR, MIRROR, SECCOMP_CONTAINER, SECCOMP_POD};
pub(crate) use parts::{CONTAINER_LISTS, HOOKS, HOST_NAMESPACES, PREFERRED, PROBES, REQUIRED, containers, holder};
use parts::{Pod, REFERENCE, RESTART_POLICY};
pub(crate) use resources::{has_own_resources, total};

rules! {
    /// A pod needs at least one container. Ephemeral containers are added to a running pod by `kubectl debug`, and
    /// cannot stand in a manifest.
    CONTAINERS = Error "pod/containers" in POD,
    bad: "containers: []",
    good: "containers:\n- {name: web, image: nginx}";

    /// A pod's `activeDeadlineSeconds` is a positive number that fits in 32 bits.
    DEADLINE = Error "pod/deadline" in Scaffold::POD_SPEC,
    bad: "activeDeadlineSeconds: 0",
    good: "activeDeadlineSeconds: 600";

    /// A readiness gate or a scheduling gate has a name in the format of a label's key. A Pod with a scheduling gate
    /// cannot name its node yet.
    GATE = Error "pod/gate" in Scaffold::POD_SPEC,
    bad: "schedulingGates:\n- name: wait for quota",
    good: "schedulingGates:\n- name: example.com/quota";

    /// A Pod's `priority`, `preemptionPolicy` and `overhead` come from its classes. The cluster fills them in, and
    /// refuses a Pod that sets them to anything else.
    FROM_CLASS = Error "pod/set-by-class" in Scaffold::POD_SPEC,
    bad: "priority: 1000",
    good: "priorityClassName: high";
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [
        RULES,
        annotations::RULES,
        container::RULES,
        env::RULES,
        mount::RULES,
        network::RULES,
        os::RULES,
        parts::RULES,
        probe::RULES,
        resources::RULES,
        scheduling::RULES,
        security::RULES,
        volume::RULES,
        warnings::RULES,
    ]
    .concat()
}

pub(super) fn check_pod(cx: &mut Context, object: Node) {
    let pod = Pod::new(object, true);
    check(cx, &pod);
    if !cx.is_update() {
        new_pod(cx, pod.spec);
    }
}

pub(super) fn check_template(cx: &mut Context, template: Node) {
    metadata::labels(cx, template.get("metadata").get("labels"));
    metadata::annotations(cx, template.get("metadata").get("annotations"));
    check(cx, &Pod::new(template, false));
}

fn check(cx: &mut Context, pod: &Pod) {
    let spec = pod.spec;
    cx.required(&CONTAINERS, spec.get("containers"));
    let ephemeral = spec.get("ephemeralContainers");
    if ephemeral.is_filled() && !(pod.is_real && cx.is_update()) {
        cx.forbid(&CONTAINERS, ephemeral, "in a manifest")
            .help("remove them: `kubectl debug` adds them to a running pod");
    }
    // A workload allows fewer policies, and says so itself.
    if pod.is_real || cx.request.kind == "PodTemplate" {
        cx.choice(&RESTART_POLICY, spec.get("restartPolicy"), &["Always", "OnFailure", "Never"]);
    }
    cx.number_if_set(&DEADLINE, spec.get("activeDeadlineSeconds"), 1..=i32::MAX.into());
    for key in ["serviceAccountName", "nodeName", "priorityClassName"] {
        cx.text_if_filled(&REFERENCE, spec.get(key), Format::Subdomain);
    }
    cx.text_if_set(&REFERENCE, spec.get("runtimeClassName"), Format::Subdomain);
    cx.choice_if_set(&FROM_CLASS, spec.get("preemptionPolicy"), PREEMPTION_POLICIES);
    let gates = each(spec.get("schedulingGates"), "name");
    for name in each(spec.get("readinessGates"), "conditionType").chain(gates.clone()) {
        cx.text(&GATE, name, Format::Qualified);
    }
    cx.unique_text(&GATE, "the scheduling gate", gates);

    container::check(cx, pod);
    volume::check(cx, pod);
    resources::check_pod(cx, pod);
    network::check(cx, pod);
    scheduling::check(cx, pod);
    security::check_pod(cx, pod);
    os::check(cx, spec);
    annotations::check(cx, pod);
    warnings::check(cx, pod);
}

/// What the server asks only of a Pod that is being created.
fn new_pod(cx: &mut Context, spec: Node) {
    let (node_name, gates) = (spec.get("nodeName"), spec.get("schedulingGates"));
    if node_name.is_filled() && gates.is_filled() {
        cx.conflict(&GATE, node_name, gates);
    }
    let class = spec.get("priorityClassName");
    let known_priority = if class.is_filled() { priority::system_priority(class.str()) } else { Some(0) };
    if let Some(known) = known_priority {
        let (priority, preemption) = (spec.get("priority"), spec.get("preemptionPolicy"));
        let wrong_priority = priority.if_set().filter(|priority| priority.int() != known);
        let wrong_preemption = preemption.if_set().filter(|policy| policy.str() == "Never");
        for field in wrong_priority.into_iter().chain(wrong_preemption) {
            cx.forbid(&FROM_CLASS, field, "to what the Pod's PriorityClass does not say")
                .help("remove it, and name a PriorityClass that has this value in `priorityClassName`");
        }
    }
    let overhead = spec.get("overhead");
    if overhead.is_set() && !spec.get("runtimeClassName").is_set() {
        cx.forbid(&FROM_CLASS, overhead, "on a Pod without a RuntimeClass");
    }
}
