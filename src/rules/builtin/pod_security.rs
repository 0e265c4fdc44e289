//! The Pod Security Standards, as the labels of a Namespace ask for them.

use super::expect::{Expect, Filled, each, has, subject};
use super::pod::{self, APP_ARMOR, HOOKS, PROBES, SECCOMP_CONTAINER, SECCOMP_POD, containers};
use super::scaffolds::NAMESPACE;
use super::syntax::{Pattern, is_digits};
use crate::document::{Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::Context;

/// An example of a Pod in a Namespace that enforces a level.
macro_rules! enforcing {
    ($level:literal, $spec:literal) => {
        concat!(
            "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  labels:\n    \
             pod-security.kubernetes.io/enforce: ",
            $level,
            "\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n",
            $spec
        )
    };
}

rules! {
    /// A pod breaks the `baseline` Pod Security Standard, in a Namespace whose labels ask for `baseline` or
    /// `restricted`. A Pod is refused. A workload is admitted and its pods never start, which is a warning. So is a
    /// level that the Namespace only warns about.
    BASELINE = Error "pod-security/baseline" in Scaffold::FILE,
    bad: enforcing!("baseline", "  hostNetwork: true\n  containers: [{name: web, image: nginx}]"),
    good: enforcing!("baseline", "  containers: [{name: web, image: nginx}]");

    /// A pod breaks the `restricted` Pod Security Standard, in a Namespace whose labels ask for it. Every container
    /// has to run as a user other than root, with a seccomp profile, without capabilities, and unable to gain
    /// privileges. A Pod is refused. A workload is admitted and its pods never start, which is a warning.
    RESTRICTED = Error "pod-security/restricted" in Scaffold::FILE,
    bad: enforcing!("restricted", "  containers: [{name: web, image: nginx}]"),
    good: enforcing!(
        "restricted",
        "  containers:\n  - name: web\n    image: nginx\n    securityContext:\n      runAsNonRoot: true\n      \
         allowPrivilegeEscalation: false\n      capabilities: {drop: [ALL]}\n      \
         seccompProfile: {type: RuntimeDefault}"
    );

    /// A Namespace's Pod Security level is `privileged`, `baseline` or `restricted`. Its version is `latest`, or a
    /// release such as `v1.34`.
    LABEL = Error "pod-security/label" in NAMESPACE,
    bad: "labels:\n  pod-security.kubernetes.io/enforce: strict",
    good: "labels:\n  pod-security.kubernetes.io/enforce: restricted";
}

const LEVELS: [&str; 3] = ["privileged", "baseline", "restricted"];
/// The labels for the level and the version of each mode.
const ENFORCE: [&str; 2] = ["pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"];
const WARN: [&str; 2] = ["pod-security.kubernetes.io/warn", "pod-security.kubernetes.io/warn-version"];
const AUDIT: [&str; 2] = ["pod-security.kubernetes.io/audit", "pod-security.kubernetes.io/audit-version"];

const VERSION: Pattern = Pattern {
    accepts: |version| version == "latest" || minor(version).is_some(),
    fault: "is not a version of the standards",
    advice: "write `latest`, or a release such as `v1.34`",
};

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
const VOLUMES: &[&str] = &[
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

fn minor(version: &str) -> Option<u64> {
    version
        .strip_prefix("v1.")
        .filter(|minor| is_digits(minor) && (*minor == "0" || !minor.starts_with('0')))?
        .parse()
        .ok()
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

pub(super) fn check_labels(cx: &mut Context, labels: Node) {
    for [level, version] in [ENFORCE, WARN, AUDIT] {
        cx.choice_if_set(&LABEL, labels.get(level), &LEVELS);
        cx.text_if_set(&LABEL, labels.get(version), VERSION);
    }
}

pub(super) fn check(cx: &mut Context, object: Node, old: Option<Node>) {
    let Some(holder) = pod::holder(cx.request.kind, object) else { return };
    let name = cx.request.namespace.unwrap_or("default");
    let Some(namespace) = cx.cluster.namespace(name, cx.request.origin) else { return };
    let is_pod = cx.request.kind == "Pod";
    // A Pod that runs is judged again only when one of its images changes.
    let images = |pod| containers(Node::get(pod, "spec")).map(|container| container.get("image").str());
    if is_pod && old.is_some_and(|old| images(old).eq(images(object))) {
        return;
    }
    let (labels, start) = (namespace.root().dig("metadata.labels"), cx.findings.len());
    for mode in [ENFORCE, WARN] {
        let [level, version] = mode.map(|key| labels.get(key).str());
        if !LEVELS[1..].contains(&level) {
            continue;
        }
        let newest = u64::from(cx.cluster.version().minor());
        let outcome = match (mode == ENFORCE, is_pod) {
            (true, true) => format!("which the Namespace {} enforces", quoted(name)),
            (true, false) => format!("so the pods of this {} will never start in {}", cx.request.kind, quoted(name)),
            (false, _) => format!("which the Namespace {} warns about", quoted(name)),
        };
        let version = minor(version).map_or(newest, |minor| minor.min(newest));
        let spec = holder.get("spec");
        let mut review =
            Review { cx, spec, version, start, rule: &BASELINE, outcome, refuses: mode == ENFORCE && is_pod };
        review.baseline(holder.dig("metadata.annotations"));
        if level == "restricted" {
            review.rule = &RESTRICTED;
            review.restricted();
        }
    }
}

/// One pod, held to one version of the standards.
struct Review<'r, 'c, 'a> {
    cx: &'r mut Context<'c>,
    spec: Node<'a>,
    version: u64,
    /// The first finding about Pod Security, so that no field is reported for both modes.
    start: usize,
    rule: &'static Rule,
    /// Ends each message.
    outcome: String,
    refuses: bool,
}

impl<'a> Review<'_, '_, 'a> {
    fn violation(&mut self, node: Node, fault: String, help: &str) {
        let path = node.path();
        let is_known = |finding: &crate::finding::Finding| finding.path == path && finding.message.starts_with(&fault);
        if self.cx.findings[self.start..].iter().take(256).any(is_known) {
            return;
        }
        let level = self.rule.id.rsplit('/').next().unwrap_or_default();
        let finding =
            self.cx.report(self.rule, node, format!("{fault} breaks the `{level}` standard, {}", self.outcome));
        finding.help(help);
        if !self.refuses {
            finding.warning();
        }
    }

    fn forbid(&mut self, node: Node, help: &str) {
        let fault = match node.parent() {
            _ if node.is_map() => subject(node),
            Some(list) if list.is_list() => format!("{} in {}", node.shown(), subject(list)),
            _ => format!("{} set to {}", subject(node), node.shown()),
        };
        self.violation(node, fault, help);
    }

    /// The security contexts of the pod and of its containers.
    fn contexts(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        [self.spec].into_iter().chain(containers(self.spec)).map(|holder| holder.get("securityContext"))
    }

    /// Whether the pod's root is not the node's, which the standards trust from 1.35.
    fn has_own_users(&self) -> bool {
        self.version >= 35 && self.spec.get("hostUsers").as_bool() == Some(false)
    }

    fn baseline(&mut self, annotations: Node) {
        const REMOVE: &str = "remove it, or run the pod in a Namespace at the `privileged` level";
        let (spec, version) = (self.spec, self.version);
        let mut forbidden: Vec<Node> = ["hostNetwork", "hostPID", "hostIPC"].map(|key| spec.get(key)).into();
        forbidden.extend(each(spec.get("volumes"), "hostPath"));
        let sysctls = each(spec.dig("securityContext.sysctls"), "name");
        forbidden.extend(sysctls.filter(|name| safe_since(name.str()).is_none_or(|since| version < since)));
        for container in containers(spec) {
            forbidden.extend(each(container.get("ports"), "hostPort"));
            let hooks = HOOKS.map(|key| container.get("lifecycle").get(key));
            for handler in PROBES.map(|key| container.get(key)).into_iter().chain(hooks).filter(|_| version >= 34) {
                forbidden.extend([handler.dig("httpGet.host"), handler.dig("tcpSocket.host")]);
            }
        }
        for context in self.contexts() {
            let fields = ["privileged", "windowsOptions.hostProcess", "seLinuxOptions.user", "seLinuxOptions.role"];
            forbidden.extend(fields.map(|path| context.dig(path)));
            forbidden
                .extend(context.find("procMount").filter(|mount| mount.str() != "Default" && !self.has_own_users()));
            forbidden.extend(context.get("seLinuxOptions").find("type").filter(|kind| match kind.str() {
                "container_t" | "container_init_t" | "container_kvm_t" => false,
                other => other != "container_engine_t" || version < 31,
            }));
            for added in context.dig("capabilities.add").items().filter(|added| !CAPABILITIES.contains(&added.str())) {
                self.forbid(added, REMOVE);
            }
            let seccomp = Some(context.dig("seccompProfile.type")).filter(|_| version >= 19);
            for profile in seccomp.into_iter().chain([context.dig("appArmorProfile.type")]) {
                if profile.str() == "Unconfined" {
                    self.forbid(profile, "write `RuntimeDefault`");
                }
            }
        }
        forbidden.extend(annotations.children().filter(|value| {
            let (key, is_unconfined) = (value.key(), value.str() == "unconfined");
            let is_of_container = |name: &str| containers(spec).any(|container| container.get("name").str() == name);
            let is_seccomp = || key == SECCOMP_POD || key.strip_prefix(SECCOMP_CONTAINER).is_some_and(is_of_container);
            is_unconfined && (key.starts_with(APP_ARMOR) || version < 19 && is_seccomp())
        }));
        for field in forbidden.into_iter().filter(Node::is_filled) {
            self.forbid(field, REMOVE);
        }
    }

    fn restricted(&mut self) {
        let (spec, version) = (self.spec, self.version);
        for source in spec.get("volumes").items().flat_map(Node::children).filter(|field| field.is_map()) {
            if !VOLUMES.contains(&source.key()) {
                self.forbid(source, "reach this storage through a `persistentVolumeClaim`");
            }
        }
        for context in self.contexts() {
            if let Some(mount) = context.find("procMount").filter(|mount| mount.str() != "Default") {
                self.forbid(mount, "remove it");
            }
            if self.has_own_users() {
                continue;
            }
            if context.get("runAsNonRoot").as_bool() == Some(false) {
                self.forbid(context.get("runAsNonRoot"), "write `true`");
            }
            if version >= 23 && context.get("runAsUser").as_int() == Some(0) {
                self.forbid(context.get("runAsUser"), "run as a user other than root");
            }
        }
        containers(spec).for_each(|container| self.restricted_container(container));
    }

    fn restricted_container(&mut self, container: Node) {
        let (context, of_pod) = (container.get("securityContext"), self.spec.get("securityContext"));
        let is_inherited = |key: &str| context.find(key).or(of_pod.find(key)).is_some();
        let is_linux = self.version < 25 || self.spec.dig("os.name").str() != "windows";
        let (escalation, dropped) = (context.get("allowPrivilegeEscalation"), context.dig("capabilities.drop"));
        let demands = [
            (context.get("runAsNonRoot"), "runAsNonRoot: true", !self.has_own_users() && !is_inherited("runAsNonRoot")),
            (
                escalation,
                "allowPrivilegeEscalation: false",
                is_linux && self.version >= 8 && escalation.as_bool() != Some(false),
            ),
            (dropped, "capabilities: {drop: [ALL]}", is_linux && self.version >= 22 && !has(dropped, "ALL")),
            (
                context.get("seccompProfile"),
                "seccompProfile: {type: RuntimeDefault}",
                is_linux && self.version >= 19 && !is_inherited("seccompProfile"),
            ),
        ];
        for (field, setting, _) in demands.into_iter().filter(|(.., is_unmet)| *is_unmet) {
            let fault = format!("the container {} without `{setting}`", container.get("name").shown());
            self.violation(field, fault, &format!("write `{setting}` in the container's `securityContext`"));
        }
        for added in context.dig("capabilities.add").items() {
            if is_linux && self.version >= 22 && added.str() != "NET_BIND_SERVICE" {
                self.forbid(added, "add no capability but `NET_BIND_SERVICE`");
            }
        }
    }
}
