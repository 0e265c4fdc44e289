//! What the server admits in a pod, although it will not work as it reads.
//!
//! Follows `GetWarningsForPod` in `pkg/api/pod`.

use super::parts::{Pod, containers};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Filled, each, repeats};

rules! {
    /// A list of a pod has two entries for one variable, port, pull secret or host alias. `kubectl create` admits
    /// that, and the later entry wins. `kubectl apply` may drop either, and server-side apply refuses the object.
    REPEATED = Warning "pod/repeated-entry" in Scaffold::CONTAINER,
    bad: "env:\n- {name: MODE, value: fast}\n- {name: MODE, value: safe}",
    good: "env:\n- {name: MODE, value: safe}";

    /// A field of a pod is admitted but does not do what it says. That is a `hostIP` without a `hostPort`, a pull
    /// secret without a name, a negative grace period, or a port name that an earlier container has.
    INEFFECTIVE = Warning "pod/ineffective" in Scaffold::CONTAINER,
    bad: "ports:\n- {containerPort: 80, hostIP: 127.0.0.1}",
    good: "ports:\n- {containerPort: 80, hostIP: 127.0.0.1, hostPort: 8080}";
}

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    let spec = pod.spec;
    for container in containers(spec) {
        repeated_text(cx, "the variable", container.get("env"), "name");
        let ports = container.get("ports");
        if ports.len() > 1 {
            let keyed = ports.items().map(|port| {
                let number = port.get("containerPort");
                ((number.int(), port.get("protocol").str()), number)
            });
            repeated(cx, "the port", repeats(keyed));
        }
        for port in ports.items().filter(|port| port.get("hostIP").is_filled() && !port.get("hostPort").is_filled()) {
            cx.report(&INEFFECTIVE, port.get("hostIP"), "`hostIP` has no effect without `hostPort`")
                .help("add a `hostPort`, or remove `hostIP`");
        }
    }
    if spec.get("containers").len() > 1 {
        shared_port_names(cx, spec.get("containers"));
    }
    repeated_text(cx, "the host alias for", spec.get("hostAliases"), "ip");
    repeated_text(cx, "the pull secret", spec.get("imagePullSecrets"), "name");
    for name in each(spec.get("imagePullSecrets"), "name").filter(|name| !name.is_filled()) {
        cx.report(&INEFFECTIVE, name, "this pull secret has no name").help("name a Secret, or remove the entry");
    }
    let grace = spec.get("terminationGracePeriodSeconds");
    if grace.int() < 0 {
        cx.report(&INEFFECTIVE, grace, "a negative grace period counts as one second").help("write 0 or more");
    }
}

fn shared_port_names(cx: &mut Context, containers: Node) {
    let names = each(containers, "ports").flat_map(|ports| each(ports, "name")).filter(Node::is_filled);
    let list_of = |name: Node| name.parent().and_then(Node::parent).and_then(Node::id);
    for (first, again) in repeats(names.map(|name| (name.str(), name))) {
        if list_of(first) != list_of(again) {
            let message = format!("a Service that asks for the port {} gets another container's", again.shown());
            cx.report(&INEFFECTIVE, again, message)
                .related(first, "this one comes first")
                .help("give each port of the pod a name of its own");
        }
    }
}

fn repeated_text(cx: &mut Context, what: &str, list: Node, key: &str) {
    if list.len() > 1 {
        repeated(cx, what, repeats(each(list, key).filter(Node::is_filled).map(|node| (node.str(), node))));
    }
}

fn repeated(cx: &mut Context, what: &str, repeats: Vec<(Node, Node)>) {
    for (first, again) in repeats {
        let message = format!("{what} {} is listed twice, which server-side apply refuses", again.shown());
        cx.report(&REPEATED, again, message)
            .related(first, "first listed here")
            .help("merge the two entries, or remove one");
    }
}
