//! The Namespace that an object goes into, and the classes that a Pod names.
//!
//! Follows `Admit` in `plugin/pkg/admission/priority` and `plugin/pkg/admission/runtimeclass`, and in
//! `apiserver/pkg/admission/plugin/namespace/lifecycle`.

use crate::cluster::{Objects, StateObject};
use crate::document::{Document, New, Node, NodeId, quoted};
use crate::finding::{Scaffold, rules};
use crate::rules::builtin::priority::system_priority;
use crate::rules::builtin::resources::amount;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Filled, subject};

/// Every cluster has these.
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

const OF_CLASS: Scaffold = Scaffold {
    place: "the `spec` of a Pod whose PriorityClass has the value 1000",
    template: "# file: state/class.yaml\napiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: high}\n\
               value: 1000\n# file: pod.yaml\napiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  \
               containers: [{name: web, image: nginx}]\n  priorityClassName: high\n  $\n",
};

rules! {
    /// The object's Namespace, or a Pod's PriorityClass or RuntimeClass, is neither in the cluster nor among the files.
    /// This is said only where it is known which of them the cluster has.
    MISSING = Error "cluster/missing-object" at Admit in Scaffold::FILE,
    bad: "",
    good: "";

    /// A Pod says something else than its class: the `priority` or `preemptionPolicy` of its PriorityClass, or the
    /// `overhead` or a `nodeSelector` of its RuntimeClass.
    CONFLICT = Error "pod/class-conflict" at Mutate in OF_CLASS,
    bad: "priority: 2000",
    good: "priority: 1000";
}

pub(crate) fn check_namespace(cx: &mut Context, object: Node) {
    let Some(name) = cx.request.namespace.filter(|name| !SYSTEM_NAMESPACES.contains(name)) else { return };
    if is_complete(cx, "Namespace") && cx.cluster.namespace(name, cx.request.origin).is_none() {
        report_missing(cx, object.dig("metadata.namespace"), "Namespace", name);
    }
}

fn is_complete(cx: &Context, kind: &str) -> bool {
    cx.cluster.facts().is_some_and(|facts| facts.complete.contains(kind))
}

fn report_missing(cx: &mut Context, at: Node, kind: &str, name: &str) {
    cx.report(&MISSING, at, format!("the cluster has no {kind} {}", quoted(name))).help(format!(
        "correct the name, or put the {kind} among the files; if it is new, pull the cluster's facts again"
    ));
}

/// Whether [`apply_classes`] could refuse a Pod with this spec.
pub(crate) fn may_refuse(cx: &Context, spec: Node) -> bool {
    let names_runtime = spec.get("runtimeClassName").is_set();
    spec.get("priorityClassName").is_filled() && is_complete(cx, "PriorityClass")
        || names_runtime && (is_complete(cx, "RuntimeClass") || !runtime_classes(cx).is_empty())
}

fn runtime_classes<'a>(cx: &Context<'a>) -> Objects<'a> {
    cx.cluster.objects("node.k8s.io", "RuntimeClass", cx.request.origin)
}

/// Gives a new Pod what its classes say.
pub(crate) fn apply_classes(cx: &mut Context, pod: &mut Document) {
    let Some(spec) = pod.root().get("spec").id() else { return };
    let priorities = cx.cluster.objects("scheduling.k8s.io", "PriorityClass", cx.request.origin);
    let name = pod.node(spec).get("priorityClassName");
    let class = match name.str() {
        "" => {
            let defaults = priorities.default_classes().map(|(class, _)| class);
            defaults.min_by_key(|class| class.document.root().get("value").int())
        }
        system if let Some(priority) = system_priority(system) => {
            pod.set_default(spec, "priority", priority);
            pod.set_default(spec, "preemptionPolicy", "PreemptLowerPriority");
            None
        }
        _ => find(cx, priorities, name, "PriorityClass"),
    };
    if let Some(class) = class {
        apply_priority(cx, pod, spec, class);
    }
    let name = pod.node(spec).get("runtimeClassName");
    if name.is_filled()
        && let Some(class) = find(cx, runtime_classes(cx), name, "RuntimeClass")
    {
        apply_runtime(cx, pod, spec, class);
    }
}

fn find<'a>(cx: &mut Context, classes: Objects<'a>, name: Node, kind: &str) -> Option<&'a StateObject> {
    let class = classes.get("", name.str());
    if class.is_none() && is_complete(cx, kind) {
        report_missing(cx, name, kind, name.str());
    }
    class
}

fn apply_priority(cx: &mut Context, pod: &mut Document, spec: NodeId, class: &StateObject) {
    let (value, policy) = (class.document.root().get("value"), class.document.root().get("preemptionPolicy"));
    let preemption = policy.as_str().unwrap_or("PreemptLowerPriority");
    let (priority, own_policy) = (pod.node(spec).get("priority"), pod.node(spec).get("preemptionPolicy"));
    if priority.is_set() && priority.int() != value.int() && value.as_str().is_none() {
        conflict(cx, priority, class, value);
    }
    if own_policy.is_set() && own_policy.str() != preemption {
        conflict(cx, own_policy, class, policy);
    }
    pod.set_default(spec, "priority", value.int());
    pod.set_default(spec, "preemptionPolicy", preemption);
    if !pod.node(spec).get("priorityClassName").is_filled() {
        pod.set(spec, "priorityClassName", class.name());
    }
}

fn apply_runtime(cx: &mut Context, pod: &mut Document, spec: NodeId, class: &StateObject) {
    let (fixed, scheduling) = (class.document.root().dig("overhead.podFixed"), class.document.root().get("scheduling"));
    let overhead = pod.node(spec).get("overhead");
    let is_same =
        overhead.len() == fixed.len() && overhead.entries().all(|(name, own)| amount(own) == amount(fixed.get(name)));
    if !overhead.is_empty() && !is_same {
        conflict(cx, overhead, class, fixed);
    } else if overhead.is_empty() && !fixed.is_empty() {
        pod.set(spec, "overhead", fixed);
    }
    for (key, wanted) in scheduling.get("nodeSelector").entries() {
        let selector = pod.set_default(spec, "nodeSelector", New::MAP);
        let own = pod.set_default(selector, key, wanted);
        if !pod.node(own).same(wanted) {
            conflict(cx, pod.node(own), class, wanted);
        }
    }
    for toleration in scheduling.get("tolerations").items() {
        let tolerations = pod.set_default(spec, "tolerations", New::LIST);
        if !pod.node(tolerations).items().any(|own| own.same(toleration)) {
            pod.push(tolerations, toleration);
        }
    }
}

fn conflict(cx: &mut Context, own: Node, class: &StateObject, wanted: Node) {
    let name = format!("the {} {}", class.document.kind(), quoted(class.name()));
    cx.report(&CONFLICT, own, format!("{} is not what {name} says", subject(own)))
        .elsewhere(class.field(wanted, name))
        .help("remove it: the cluster fills it in");
}
