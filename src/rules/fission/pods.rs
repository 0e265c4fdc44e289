//! What Fission's webhook refuses in the pod specs and containers that users supply.
//!
//! Follows `ValidatePodSpecSafety` in Fission's `pkg/apis/core/v1`.

use super::scaffolds::{CONTAINER, ENVIRONMENT, POOLED, QUEUE};
use crate::document::Node;
use crate::finding::rules;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, has, subject};

const ALLOWED_CAPABILITY: &str = "NET_BIND_SERVICE";
const HOST_NAMESPACES: &str = "hostNetwork hostPID hostIPC";

rules! {
    /// A Fission `podspec` cannot share the node's network, processes or IPC, or mount a `hostPath`.
    HOST_ACCESS = Error "fission/host-access" in POOLED,
    bad: "podspec:\n  containers: []\n  hostNetwork: true",
    good: "podspec:\n  containers: []";

    /// A Fission `podspec` cannot choose its service account. Even `default` is refused.
    SERVICE_ACCOUNT = Error "fission/service-account" in POOLED,
    bad: "podspec:\n  containers: []\n  serviceAccountName: admin",
    good: "podspec:\n  containers: []";

    /// A container of a Function or an Environment cannot be privileged, or allow privilege escalation.
    PRIVILEGED = Error "fission/privileged" in ENVIRONMENT,
    bad: "runtime:\n  image: node\n  container:\n    name: node\n    securityContext: {privileged: true}",
    good: "runtime:\n  image: node\n  container:\n    name: node\n    securityContext: {privileged: false}";

    /// The only capability that a container of a Function or an Environment may add is `NET_BIND_SERVICE`, spelled
    /// exactly so.
    CAPABILITY = Error "fission/capability" in ENVIRONMENT,
    bad: "runtime:\n  image: node\n  container:\n    name: node\n    securityContext:\n      capabilities: {add: [NET_ADMIN]}",
    good: "runtime:\n  image: node\n  container:\n    name: node\n    securityContext:\n      capabilities: {add: [NET_BIND_SERVICE]}";

    /// A container of a Function or an Environment does not drop all capabilities. Fission's documentation says that
    /// `drop: ["ALL"]` is forced on containers, but its code does not do that, so the container keeps the runtime's
    /// default capabilities. The cluster admits it.
    DROP_ALL = Off "fission/drop-all" in CONTAINER,
    bad: "image: hello",
    good: "image: hello\nsecurityContext:\n  capabilities: {drop: [ALL]}";

    /// A MessageQueueTrigger's `podspec` takes only `nodeSelector`, `tolerations`, `affinity`, `runtimeClassName`, and
    /// a container's `name` and `resources`. Fission refuses most other fields. It ignores a few, which are warnings.
    QUEUE_POD = Error "fission/queue-podspec" in QUEUE,
    bad: "messageQueueType: kafka\ntopic: orders\npodspec:\n  containers:\n  - {name: connector, image: mine}",
    good: "messageQueueType: kafka\ntopic: orders\npodspec:\n  containers:\n  - {name: connector}";
}

fn fields<'a>(node: Node<'a>, keys: &'a str) -> impl Iterator<Item = Node<'a>> {
    keys.split_whitespace().filter_map(move |key| node.find(key)?.if_set())
}

pub(super) fn check_pod(cx: &mut Context, pod: Node) {
    const WHY: &str = "in a Fission `podspec`";
    for shared in fields(pod, HOST_NAMESPACES).filter(|shared| shared.bool()) {
        cx.forbid(&HOST_ACCESS, shared, WHY);
    }
    for path in pod.get("volumes").items().flat_map(|volume| fields(volume, "hostPath")) {
        cx.forbid(&HOST_ACCESS, path, WHY).help("use another kind of volume");
    }
    for account in fields(pod, "serviceAccountName serviceAccount").filter(Node::is_filled) {
        cx.forbid(&SERVICE_ACCOUNT, account, WHY);
    }
    fields(pod, "containers initContainers").flat_map(Node::items).for_each(|container| check_container(cx, container));
}

pub(super) fn check_container(cx: &mut Context, container: Node) {
    let security = container.get("securityContext");
    for flag in fields(security, "privileged allowPrivilegeEscalation").filter(|flag| flag.bool()) {
        cx.report(&PRIVILEGED, flag, format!("{} cannot be true in a Fission container", subject(flag)))
            .help("remove it, or set it to `false`");
    }
    for added in security.dig("capabilities.add").items().filter(|added| added.str() != ALLOWED_CAPABILITY) {
        cx.report(&CAPABILITY, added, format!("a Fission container cannot add the capability {}", added.shown()))
            .help(format!("only `{ALLOWED_CAPABILITY}` is allowed, spelled exactly so"));
    }
    let dropped = security.dig("capabilities.drop");
    if container.is_set() && !has(dropped, "ALL") {
        cx.report(&DROP_ALL, dropped, "this container keeps the runtime's default capabilities")
            .help("add `securityContext.capabilities.drop: [ALL]`: Fission does not add it for you");
    }
}

/// The fields of a connector's pod or container, by what Fission does about them.
struct Connector {
    /// Refused even as `false`, `0`, `""` or `{}`.
    refused: &'static str,
    refused_if_filled: &'static str,
    ignored: &'static str,
}

const CONNECTOR_POD: Connector = Connector {
    refused: "terminationGracePeriodSeconds activeDeadlineSeconds automountServiceAccountToken shareProcessNamespace \
              securityContext priority dnsConfig enableServiceLinks preemptionPolicy setHostnameAsFQDN os hostUsers",
    refused_if_filled: "volumes initContainers ephemeralContainers imagePullSecrets hostAliases readinessGates overhead \
                        topologySpreadConstraints schedulingGates resourceClaims restartPolicy dnsPolicy \
                        serviceAccountName nodeName hostname subdomain schedulerName priorityClassName hostNetwork \
                        hostPID hostIPC",
    ignored: "serviceAccount resources hostnameOverride schedulingGroup",
};

const CONNECTOR_CONTAINER: Connector = Connector {
    refused: "lifecycle livenessProbe readinessProbe startupProbe securityContext",
    refused_if_filled: "command args env envFrom volumeMounts volumeDevices ports image workingDir",
    ignored: "imagePullPolicy resizePolicy restartPolicy restartPolicyRules stdin stdinOnce tty terminationMessagePath \
              terminationMessagePolicy",
};

pub(super) fn check_connector(cx: &mut Context, pod: Node) {
    let containers = pod.get("containers").items().map(|container| (container, &CONNECTOR_CONTAINER));
    for (node, connector) in [(pod, &CONNECTOR_POD)].into_iter().chain(containers) {
        let filled =
            |keys| fields(node, keys).filter(|field| field.is_filled() && !(field.is_map() && field.is_empty()));
        for field in fields(node, connector.refused).chain(filled(connector.refused_if_filled)) {
            cx.forbid(&QUEUE_POD, field, "in a MessageQueueTrigger's `podspec`");
        }
        for field in filled(connector.ignored) {
            let message = format!("{} has no effect in a MessageQueueTrigger's `podspec`", subject(field));
            cx.report(&QUEUE_POD, field, message).on_key().warning().help("remove it");
        }
    }
}
