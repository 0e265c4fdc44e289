//! What each operating system allows in a pod, and the options that only Windows has.
//!
//! Follows `validateOS`, `validateLinux` and `validateWindows` in `pkg/apis/core/validation`.

use super::parts::containers;
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::syntax::Pattern;

rules! {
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

const LONGEST_CREDENTIAL_SPEC: usize = 64 * 1024;
const LONGEST_NETBIOS_NAME: usize = 15;
const LONGEST_DOMAIN: usize = 255;
const LONGEST_USER: usize = 104;

const WINDOWS_USER: Pattern = Pattern {
    accepts: is_windows_user,
    fault: "is not a Windows user's name",
    advice: "write `USER` or `DOMAIN\\USER`, without any of `\"/:;|=,+*?<>@[]`",
};

pub(super) fn check(cx: &mut Context, spec: Node) {
    host_processes(cx, spec);
    if let Some(os) = spec.find("os") {
        foreign_fields(cx, spec, os.get("name"));
    }
}

pub(super) fn windows_options(cx: &mut Context, options: Node) {
    cx.text_if_set(&WINDOWS, options.get("gmsaCredentialSpecName"), Format::Subdomain);
    if let Some(spec) = options.find("gmsaCredentialSpec") {
        cx.required(&WINDOWS, spec);
        cx.at_most_bytes(&WINDOWS, spec, LONGEST_CREDENTIAL_SPEC);
    }
    cx.text_if_set(&WINDOWS, options.get("runAsUserName"), WINDOWS_USER);
}

fn is_windows_user(name: &str) -> bool {
    let is_domain = |domain: &str| {
        let is_netbios = (1..=LONGEST_NETBIOS_NAME).contains(&domain.chars().count())
            && !domain.starts_with('.')
            && !domain.contains(|c| "/:*?\"<>|".contains(c));
        is_netbios
            || domain.len() <= LONGEST_DOMAIN
                && domain.to_ascii_lowercase().split('.').all(|label| Format::Label.accepts(label))
    };
    let (domain, user) = name.split_once('\\').map_or((None, name), |(domain, user)| (Some(domain), user));
    domain.is_none_or(is_domain)
        && !name.contains(|c: char| c.is_ascii_control())
        && user.len() <= LONGEST_USER
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c))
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

fn foreign_fields(cx: &mut Context, spec: Node, name: Node) {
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
