//! Security contexts and host namespaces.
//!
//! Follows `ValidateSecurityContext` and `validatePodSpecSecurityContext` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use super::os;
use super::parts::{HOST_NAMESPACES, Pod, containers, old_spec};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::builtin::gates::Gate;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, each};
use crate::rules::kit::syntax::{Pattern, RELATIVE_PATH, UNPADDED};

rules! {
    /// A user or group id is between 0 and 2147483647. The policies for groups and SELinux labels take only the
    /// values that Kubernetes defines.
    IDENTITY = Error "security/identity" in Scaffold::POD_SPEC,
    bad: "securityContext:\n  runAsUser: -1",
    good: "securityContext:\n  runAsUser: 65534";

    /// A container that is privileged, or has `CAP_SYS_ADMIN`, can always gain privileges. It cannot set
    /// `allowPrivilegeEscalation: false`. An unmasked `/proc` needs a user namespace.
    PRIVILEGE = Error "security/privilege" in Scaffold::CONTAINER,
    bad: "securityContext:\n  privileged: true\n  allowPrivilegeEscalation: false",
    good: "securityContext:\n  allowPrivilegeEscalation: false";

    /// A seccomp or AppArmor profile is `RuntimeDefault`, `Unconfined` or `Localhost`. Only the last has a
    /// `localhostProfile`, and it needs one.
    PROFILE = Error "security/profile" in Scaffold::POD_SPEC,
    bad: "securityContext:\n  seccompProfile: {type: Localhost}",
    good: "securityContext:\n  seccompProfile: {type: Localhost, localhostProfile: web.json}";

    /// A sysctl has a kernel parameter's name, and is set once. A pod cannot set those of a namespace that it shares
    /// with its node.
    SYSCTL = Error "security/sysctl" in Scaffold::POD_SPEC,
    bad: "hostNetwork: true\nsecurityContext:\n  sysctls: [{name: net.core.somaxconn, value: \"1024\"}]",
    good: "securityContext:\n  sysctls: [{name: net.core.somaxconn, value: \"1024\"}]";

    /// A pod with a namespace of its own for users or processes cannot also use the node's.
    HOST_NAMESPACE = Error "security/host-namespace" in Scaffold::POD_SPEC,
    bad: "hostPID: true\nshareProcessNamespace: true",
    good: "shareProcessNamespace: true";
}

const IDS: RangeInclusive<i64> = 0..=i32::MAX as i64;
/// The longest path that Linux takes.
const LONGEST_APP_ARMOR_PROFILE: usize = 4095;

const SYSCTL_NAME: Pattern = Pattern {
    accepts: |name| {
        let is_part = |part: &str| !part.is_empty() && Format::LabelValue.fits(part);
        name.len() <= LONGEST_SUBDOMAIN
            && name.split(['.', '/']).all(is_part)
            && !name.bytes().any(|byte| byte.is_ascii_uppercase())
    },
    fault: "is not a kernel parameter's name",
    advice: "write a name such as `net.core.somaxconn`",
};

pub(super) fn check_container(cx: &mut Context, pod: &Pod, context: Node) {
    if !context.is_set() {
        return;
    }
    shared(cx, context);
    let (mount, host_users) = (context.get("procMount"), pod.spec.get("hostUsers"));
    cx.choice_if_set(&PRIVILEGE, mount, &["Default", "Unmasked"]);
    if mount.str() == "Unmasked" && host_users.as_bool() != Some(false) {
        cx.report(&PRIVILEGE, mount, "an unmasked `/proc` needs a user namespace")
            .related(host_users, "the pod has the node's users")
            .help("set `hostUsers: false` on the pod");
    }
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.as_bool() == Some(false) {
        let had_it = |old: Node| !old.get("allowPrivilegeEscalation").bool() && sys_admin(old).is_some();
        let may_stay = || {
            cx.since(37) && old_spec(cx).into_iter().flat_map(containers).any(|it| had_it(it.get("securityContext")))
        };
        let admin = sys_admin(context).filter(|_| !may_stay());
        if let Some(power) = Some(context.get("privileged")).filter(|privileged| privileged.bool()).or(admin) {
            let message = "this container can gain privileges, whatever `allowPrivilegeEscalation` says";
            cx.report(&PRIVILEGE, escalation, message).related(power, "this lets it").help("remove one of the two");
        }
    }
}

fn sys_admin(context: Node<'_>) -> Option<Node<'_>> {
    context.dig("capabilities.add").items().find(|capability| capability.str() == "CAP_SYS_ADMIN")
}

/// The fields that a pod's context and a container's have in common.
fn shared(cx: &mut Context, context: Node) {
    for id in ["runAsUser", "runAsGroup"] {
        cx.number(&IDENTITY, context.get(id), IDS);
    }
    if let Some(path) = context.find("seccompProfile").and_then(|seccomp| profile(cx, seccomp)) {
        cx.text(&PROFILE, path, RELATIVE_PATH);
    }
    if let Some(name) = context.find("appArmorProfile").and_then(|app_armor| profile(cx, app_armor)) {
        cx.text(&PROFILE, name, UNPADDED);
        cx.at_most_bytes(&PROFILE, name, LONGEST_APP_ARMOR_PROFILE);
    }
    if let Some(options) = context.find("windowsOptions") {
        os::windows_options(cx, options);
    }
}

/// Checks a seccomp or AppArmor profile, and returns its `localhostProfile` if it rightly has one.
fn profile<'a>(cx: &mut Context, profile: Node<'a>) -> Option<Node<'a>> {
    let (kind, local) = (profile.get("type"), profile.get("localhostProfile"));
    let is_known = cx.choice(&PROFILE, kind, &["RuntimeDefault", "Localhost", "Unconfined"]);
    (is_known && cx.only_with(&PROFILE, local, kind, "Localhost")).then_some(local)
}

pub(super) fn check_pod(cx: &mut Context, pod: &Pod) {
    let (spec, context) = (pod.spec, pod.spec.get("securityContext"));
    if !context.is_empty() {
        shared(cx, context);
        for id in context.get("supplementalGroups").items().chain([context.get("fsGroup")]) {
            cx.number(&IDENTITY, id, IDS);
        }
        cx.choice_if_set(&IDENTITY, context.get("fsGroupChangePolicy"), &["OnRootMismatch", "Always"]);
        cx.choice_if_set(&IDENTITY, context.get("supplementalGroupsPolicy"), &["Merge", "Strict"]);
        let labelling: &[&str] =
            if Gate::SeLinuxMount.is_on(cx) { &["Recursive", "MountOption"] } else { &["Recursive"] };
        cx.choice_if_set(&IDENTITY, context.get("seLinuxChangePolicy"), labelling);
        sysctls(cx, spec, context.get("sysctls"));
    }
    if spec.get("hostPID").bool() && spec.get("shareProcessNamespace").bool() {
        cx.conflict(&HOST_NAMESPACE, spec.get("shareProcessNamespace"), spec.get("hostPID"));
    }
    let host_users = spec.get("hostUsers");
    if host_users.as_bool() == Some(false) {
        let may_share = |key: &str| key == "hostNetwork" && Gate::UserNamespacesHostNetwork.is_on(cx);
        let shared: Vec<Node> =
            HOST_NAMESPACES.into_iter().filter(|key| !may_share(key)).map(|key| spec.get(key)).collect();
        for shared in shared.into_iter().filter(|flag| flag.bool()) {
            cx.conflict(&HOST_NAMESPACE, shared, host_users);
        }
    }
}

fn sysctls(cx: &mut Context, spec: Node, sysctls: Node) {
    for name in each(sysctls, "name") {
        cx.text(&SYSCTL, name, SYSCTL_NAME);
        // In a name that starts with slashes, dots and slashes have each other's meaning.
        let separator = name.str().chars().find(|c| "./".contains(*c)).unwrap_or('.');
        let shared = match name.str().split_once(separator) {
            Some(("net", _)) => spec.get("hostNetwork"),
            Some(("fs", rest)) if rest.split_once(separator).is_some_and(|(group, _)| group == "mqueue") => {
                spec.get("hostIPC")
            }
            Some(("kernel", "sem" | "shm" | "shmall" | "shmmax" | "shmmni" | "shm_rmid_forced"))
            | Some(("kernel", "msg" | "msgmax" | "msgmnb" | "msgmni")) => spec.get("hostIPC"),
            _ => continue,
        };
        if shared.bool() {
            cx.report(&SYSCTL, name, format!("with `{}`, {} would change the node itself", shared.key(), name.shown()))
                .related(shared, "the pod shares this namespace")
                .help("remove the sysctl, and set it on the node");
        }
    }
    cx.unique_text(&SYSCTL, "the sysctl", each(sysctls, "name"));
}
