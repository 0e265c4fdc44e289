//! Security contexts, host namespaces, and what each operating system allows.

use super::super::expect::{Expect, Filled, each};
use super::super::gates::Gate;
use super::super::syntax::{Pattern, RELATIVE_PATH};
use super::container::UNPADDED;
use super::{Pod, containers};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::Context;
use crate::schema::names::Format;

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

    /// A pod that names its operating system cannot have the other one's settings. The name is `linux` or `windows`.
    OS = Error "security/os" in Scaffold::POD_SPEC,
    bad: "os: {name: windows}\nsecurityContext:\n  runAsUser: 1000",
    good: "os: {name: linux}\nsecurityContext:\n  runAsUser: 1000";

    /// Windows options need a valid user name and credential spec. If one container is a host process, all are, and
    /// the pod uses the host's network.
    WINDOWS = Error "security/windows" in Scaffold::POD_SPEC,
    bad: "securityContext:\n  windowsOptions: {hostProcess: true}",
    good: "hostNetwork: true\nsecurityContext:\n  windowsOptions: {hostProcess: true}";
}

const IDS: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

const SYSCTL_NAME: Pattern = Pattern {
    accepts: |name| {
        let is_part = |part: &str| !part.is_empty() && Format::LabelValue.fits(part);
        name.len() <= 253 && name.split(['.', '/']).all(is_part) && !name.bytes().any(|byte| byte.is_ascii_uppercase())
    },
    fault: "is not a kernel parameter's name",
    advice: "write a name such as `net.core.somaxconn`",
};

const WINDOWS_USER: Pattern = Pattern {
    accepts: is_windows_user,
    fault: "is not a Windows user's name",
    advice: "write `USER` or `DOMAIN\\USER`, without any of `\"/:;|=,+*?<>@[]`",
};

const CREDENTIAL_SPEC: Pattern = Pattern {
    accepts: |spec| (1..=64 * 1024).contains(&spec.len()),
    fault: "is over 64 KiB",
    advice: "give a credential spec of up to 64 KiB",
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
        let admin = context.dig("capabilities.add").items().find(|capability| capability.str() == "CAP_SYS_ADMIN");
        if let Some(power) = Some(context.get("privileged")).filter(|privileged| privileged.bool()).or(admin) {
            cx.report(
                &PRIVILEGE,
                escalation,
                "this container can gain privileges, whatever `allowPrivilegeEscalation` says",
            )
            .related(power, "this lets it")
            .help("remove one of the two");
        }
    }
}

/// The fields that a pod's context and a container's have in common.
fn shared(cx: &mut Context, context: Node) {
    for id in ["runAsUser", "runAsGroup"] {
        cx.number(&IDENTITY, context.get(id), IDS);
    }
    for profile in ["seccompProfile", "appArmorProfile"].into_iter().filter_map(|key| context.find(key)) {
        let (kind, local) = (profile.get("type"), profile.get("localhostProfile"));
        if !cx.choice(&PROFILE, kind, &["RuntimeDefault", "Localhost", "Unconfined"]) {
            continue;
        }
        match (kind.str() == "Localhost", local.is_set()) {
            (true, true) if profile.key() == "seccompProfile" => _ = cx.text(&PROFILE, local, RELATIVE_PATH),
            (true, true) => _ = cx.text(&PROFILE, local, UNPADDED),
            (true, false) => _ = cx.needs(&PROFILE, local, kind),
            (false, true) => _ = cx.conflict(&PROFILE, local, kind),
            (false, false) => {}
        }
    }
    if let Some(options) = context.find("windowsOptions") {
        cx.text_if_set(&WINDOWS, options.get("gmsaCredentialSpecName"), Format::Subdomain);
        cx.text_if_set(&WINDOWS, options.get("gmsaCredentialSpec"), CREDENTIAL_SPEC);
        cx.text_if_set(&WINDOWS, options.get("runAsUserName"), WINDOWS_USER);
    }
}

fn is_windows_user(name: &str) -> bool {
    let is_domain = |domain: &str| {
        let is_netbios = (1..=15).contains(&domain.chars().count())
            && !domain.starts_with('.')
            && !domain.contains(|c| "/:*?\"<>|".contains(c));
        is_netbios
            || domain.len() < 256 && domain.to_ascii_lowercase().split('.').all(|label| Format::Label.accepts(label))
    };
    let (domain, user) = name.split_once('\\').map_or((None, name), |(domain, user)| (Some(domain), user));
    domain.is_none_or(is_domain)
        && !name.contains(|c: char| c.is_ascii_control())
        && user.len() <= 104
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c))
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
        for shared in ["hostNetwork", "hostPID", "hostIPC"].map(|key| spec.get(key)).into_iter().filter(|it| it.bool())
        {
            cx.conflict(&HOST_NAMESPACE, shared, host_users);
        }
    }
    host_processes(cx, spec);
    if let Some(os) = spec.find("os") {
        operating_system(cx, spec, os.get("name"));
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

fn host_processes(cx: &mut Context, spec: Node) {
    fn flag(holder: Node) -> Node {
        holder.get("securityContext").get("windowsOptions").get("hostProcess")
    }
    let of_pod = flag(spec);
    let Some(first) = containers(spec).map(flag).chain([of_pod]).find(|flag| flag.bool()) else { return };
    for own in containers(spec).map(flag).chain(of_pod.if_set()) {
        if !own.as_bool().unwrap_or(of_pod.bool()) {
            cx.report(&WINDOWS, own, "either all of a pod's containers are host processes, or none is")
                .related(first, "this makes a host process")
                .help("set `hostProcess` once, in the pod's `securityContext.windowsOptions`");
        }
    }
    if !spec.get("hostNetwork").bool() {
        cx.needs(&WINDOWS, spec.get("hostNetwork"), first).help("set `hostNetwork: true`");
    }
}

fn operating_system(cx: &mut Context, spec: Node, name: Node) {
    if !cx.choice(&OS, name, &["linux", "windows"]) {
        return;
    }
    let is_windows = name.str() == "windows";
    let contexts = containers(spec).chain([spec]).flat_map(|holder| holder.get("securityContext").children());
    let foreign = contexts.filter(|field| match field.key() {
        "windowsOptions" => !is_windows,
        "runAsNonRoot" => false,
        "sysctls" => is_windows && field.is_filled(),
        _ => is_windows,
    });
    let of_linux = spec.children().filter(|field| match field.key() {
        "hostUsers" | "shareProcessNamespace" | "resources" => is_windows,
        "hostPID" | "hostIPC" => is_windows && field.bool(),
        _ => false,
    });
    for field in foreign.chain(of_linux) {
        cx.forbid(&OS, field, if is_windows { "on a Windows pod" } else { "on a Linux pod" })
            .related(name, "the pod's operating system");
    }
}
