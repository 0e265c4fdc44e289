//! The `baseline` standard, which keeps a pod away from its node.
//!
//! Follows `DefaultChecks` in `pod-security-admission/policy`.

use super::review::Review;
use crate::document::Node;
use crate::rules::builtin::pod::{
    APP_ARMOR, HOOKS, HOST_NAMESPACES, PROBES, SECCOMP_CONTAINER, SECCOMP_POD, containers,
};
use crate::rules::kit::expect::{Filled, each};

const REMOVE: &str = "remove it, or run the pod in a Namespace at the `privileged` level";

/// The capabilities that a container may add.
const CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

pub(super) fn check(review: &mut Review, annotations: Node) {
    let (spec, version) = (review.spec, review.version);
    forbid_filled(review, HOST_NAMESPACES.map(|key| spec.get(key)));
    forbid_filled(review, each(spec.get("volumes"), "hostPath"));
    let sysctls = each(spec.dig("securityContext.sysctls"), "name");
    forbid_filled(review, sysctls.filter(|name| safe_since(name.str()).is_none_or(|since| version < since)));
    containers(spec).for_each(|each| container(review, each));
    review.contexts().for_each(|each| context(review, each));
    for (key, value) in annotations.entries().filter(|(_, value)| value.str() == "unconfined") {
        if key.starts_with(APP_ARMOR) || version < 19 && is_for_seccomp(key, spec) {
            review.forbid(value, REMOVE);
        }
    }
}

fn forbid_filled<'a>(review: &mut Review, fields: impl IntoIterator<Item = Node<'a>>) {
    fields.into_iter().filter(Node::is_filled).for_each(|field| review.forbid(field, REMOVE));
}

fn container(review: &mut Review, container: Node) {
    forbid_filled(review, each(container.get("ports"), "hostPort"));
    if review.version >= 34 {
        let hooks = HOOKS.map(|key| container.get("lifecycle").get(key));
        for handler in PROBES.map(|key| container.get(key)).into_iter().chain(hooks) {
            forbid_filled(review, [handler.dig("httpGet.host"), handler.dig("tcpSocket.host")]);
        }
    }
}

fn context(review: &mut Review, context: Node) {
    let fields = ["privileged", "windowsOptions.hostProcess", "seLinuxOptions.user", "seLinuxOptions.role"];
    forbid_filled(review, fields.map(|path| context.dig(path)));
    if !review.has_own_users() {
        forbid_filled(review, context.find("procMount").filter(|mount| mount.str() != "Default"));
    }
    let label = context.dig("seLinuxOptions.type");
    if !is_container_label(label.str(), review.version) {
        forbid_filled(review, [label]);
    }
    for added in context.dig("capabilities.add").items().filter(|added| !CAPABILITIES.contains(&added.str())) {
        review.forbid(added, REMOVE);
    }
    let seccomp = Some(context.dig("seccompProfile.type")).filter(|_| review.version >= 19);
    for profile in seccomp.into_iter().chain([context.dig("appArmorProfile.type")]) {
        if profile.str() == "Unconfined" {
            review.forbid(profile, "write `RuntimeDefault`");
        }
    }
}

fn is_container_label(selinux_type: &str, version: u64) -> bool {
    matches!(selinux_type, "container_t" | "container_init_t" | "container_kvm_t")
        || selinux_type == "container_engine_t" && version >= 31
}

fn is_for_seccomp(annotation: &str, spec: Node) -> bool {
    let is_container = |name: &str| containers(spec).any(|container| container.get("name").str() == name);
    annotation == SECCOMP_POD || annotation.strip_prefix(SECCOMP_CONTAINER).is_some_and(is_container)
}

/// The version of the standards from which a sysctl counts as safe.
fn safe_since(sysctl: &str) -> Option<u64> {
    match sysctl.strip_prefix("net.ipv4.") {
        Some("ip_local_port_range" | "tcp_syncookies" | "ping_group_range" | "ip_unprivileged_port_start") => Some(0),
        Some("ip_local_reserved_ports") => Some(27),
        Some("tcp_keepalive_time" | "tcp_fin_timeout" | "tcp_keepalive_intvl" | "tcp_keepalive_probes") => Some(29),
        Some("tcp_rmem" | "tcp_wmem") => Some(32),
        Some("tcp_slow_start_after_idle" | "tcp_notsent_lowat") => Some(37),
        _ => (sysctl == "kernel.shm_rmid_forced").then_some(0),
    }
}
