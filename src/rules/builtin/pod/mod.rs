//! A pod's spec, in a Pod or in a template.

mod annotations;
mod container;
mod env;
mod mount;
mod network;
mod os;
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
use crate::rules::Context;
use crate::rules::common::metadata;
use crate::rules::kit::expect::{Expect, Filled, each};
use crate::rules::kit::lookup::Lookup;

pub(super) use annotations::{APP_ARMOR, MIRROR, SECCOMP_CONTAINER, SECCOMP_POD};
pub(super) use resources::total;

pub(super) const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];
pub(super) const HOST_NAMESPACES: [&str; 3] = ["hostNetwork", "hostPID", "hostIPC"];
pub(super) const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
pub(super) const HOOKS: [&str; 2] = ["postStart", "preStop"];
pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

rules! {
    /// A pod needs at least one container. Ephemeral containers are added to a running pod by `kubectl debug`, and
    /// cannot stand in a manifest.
    CONTAINERS = Error "pod/containers" in POD,
    bad: "containers: []",
    good: "containers:\n- {name: web, image: nginx}";

    /// A restart policy is `Always`, `OnFailure` or `Never`. A container can have one of its own from Kubernetes
    /// 1.35, and needs one to have `restartPolicyRules`. Before that, only an init container can, with `Always`.
    RESTART_POLICY = Error "pod/restart-policy" in Scaffold::POD_SPEC,
    bad: "restartPolicy: never",
    good: "restartPolicy: Never";

    /// A field that names another object must hold a name that such an object can have. Whether the object exists
    /// is not checked.
    REFERENCE = Error "pod/reference" in Scaffold::POD_SPEC,
    bad: "serviceAccountName: Web_Server",
    good: "serviceAccountName: web-server";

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
        probe::RULES,
        resources::RULES,
        scheduling::RULES,
        security::RULES,
        volume::RULES,
        warnings::RULES,
    ]
    .concat()
}

/// What the rules for one part of a pod need to know of the rest.
struct Pod<'a> {
    metadata: Node<'a>,
    spec: Node<'a>,
    /// Whether this is a Pod, which is held to more than a template.
    is_real: bool,
    /// The `name` of each volume.
    volumes: Lookup<'a, &'a str>,
    /// The `name` of each claim template of a StatefulSet, which stands in for a volume of that name.
    claims: Lookup<'a, &'a str>,
}

impl<'a> Pod<'a> {
    /// `holder` is a Pod or a template.
    fn new(holder: Node<'a>, is_real: bool) -> Pod<'a> {
        let (metadata, spec) = (holder.get("metadata"), holder.get("spec"));
        let claim_templates = holder.parent().unwrap_or(holder).get("volumeClaimTemplates");
        let claims = Lookup::of(claim_templates.items().map(|claim| claim.get("metadata").get("name")));
        Pod { metadata, spec, is_real, volumes: Lookup::of(each(spec.get("volumes"), "name")), claims }
    }
}

/// The containers of all three lists.
pub(super) fn containers<'a>(spec: Node<'a>) -> impl Iterator<Item = Node<'a>> + Clone {
    CONTAINER_LISTS.into_iter().flat_map(move |list| spec.get(list).items())
}

/// The Pod itself, or the template of a kind that makes pods.
pub(super) fn holder<'a>(kind: &str, object: Node<'a>) -> Option<Node<'a>> {
    match kind {
        "Pod" => Some(object),
        "PodTemplate" => object.find("template"),
        "CronJob" => object.dig("spec.jobTemplate.spec").find("template"),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            object.get("spec").find("template")
        }
        _ => None,
    }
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
