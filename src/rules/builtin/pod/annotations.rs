//! The annotations of a pod that the server reads.
//!
//! Follows `ValidatePodSpecificAnnotations` in `pkg/apis/core/validation`.

use super::parts::{Pod, containers};
use crate::document::{Document, Node, quoted};
use crate::finding::rules;
use crate::rules::builtin::object_meta::deprecated_annotation;
use crate::rules::builtin::placement;
use crate::rules::builtin::scaffolds::POD_METADATA;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::lookup::Lookup;
use crate::rules::kit::syntax::{Pattern, descends};

pub(crate) const MIRROR: &str = "kubernetes.io/config.mirror";
pub(crate) const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
pub(crate) const SECCOMP_POD: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub(crate) const SECCOMP_CONTAINER: &str = "container.seccomp.security.alpha.kubernetes.io/";

rules! {
    /// The server checks the annotations of a pod that Kubernetes itself reads. One for AppArmor names a container
    /// of the pod, and those for AppArmor and seccomp agree with the `securityContext`.
    ANNOTATION = Error "pod/annotation" in POD_METADATA,
    bad: "annotations:\n  controller.kubernetes.io/pod-deletion-cost: high",
    good: "annotations:\n  controller.kubernetes.io/pod-deletion-cost: \"100\"";
}

const NO_EFFECT: &str = "has no effect any more";

const DELETION_COST: Pattern = Pattern {
    accepts: |cost| cost.parse::<i32>().is_ok() && (cost == "0" || !cost.starts_with(['+', '0'])),
    fault: "is not a whole number of 32 bits",
    advice: "write a number such as \"100\", without `+` or leading zeros",
};

const SECCOMP_PROFILE: Pattern = Pattern {
    accepts: |profile| {
        matches!(profile, "runtime/default" | "docker/default" | "unconfined")
            || profile.strip_prefix("localhost/").is_some_and(descends)
    },
    fault: "is not a seccomp profile",
    advice: "write `runtime/default`, `unconfined` or `localhost/PATH`",
};

const APP_ARMOR_PROFILE: Pattern = Pattern {
    accepts: |profile| matches!(profile, "" | "runtime/default" | "unconfined") || profile.starts_with("localhost/"),
    fault: "is not an AppArmor profile",
    advice: "write `runtime/default`, `unconfined` or `localhost/NAME`",
};

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    let annotations = pod.metadata.get("annotations");
    if annotations.is_empty() {
        return;
    }
    let names = Lookup::of(containers(pod.spec).map(|container| container.get("name")));
    let container = |name| names.get(&name).and_then(Node::parent);
    for (key, value) in annotations.entries() {
        match key {
            MIRROR if !pod.spec.get("nodeName").is_filled() => {
                _ = cx.needs(&ANNOTATION, pod.spec.get("nodeName"), value)
            }
            "controller.kubernetes.io/pod-deletion-cost" => _ = cx.text(&ANNOTATION, value, DELETION_COST),
            "scheduler.alpha.kubernetes.io/tolerations" if value.is_filled() => tolerations(cx, value),
            "scheduler.alpha.kubernetes.io/critical-pod" => {
                deprecated_annotation(cx, value, NO_EFFECT, "priorityClassName")
            }
            "security.alpha.kubernetes.io/sysctls" | "security.alpha.kubernetes.io/unsafe-sysctls" => {
                deprecated_annotation(cx, value, NO_EFFECT, "securityContext.sysctls");
            }
            _ if key == SECCOMP_POD || key.starts_with(SECCOMP_CONTAINER) => {
                let holder = key.strip_prefix(SECCOMP_CONTAINER).map_or(Some(pod.spec), container);
                seccomp(cx, pod, value, holder);
            }
            _ if let Some(name) = key.strip_prefix(APP_ARMOR) => app_armor(cx, pod, value, name, container(name)),
            _ => {}
        }
    }
}

/// `holder` is the pod's spec or the container that the annotation is for.
fn seccomp(cx: &mut Context, pod: &Pod, annotation: Node, holder: Option<Node>) {
    if !cx.text(&ANNOTATION, annotation, SECCOMP_PROFILE) {
        return;
    }
    match holder.and_then(|holder| holder.get("securityContext").find("seccompProfile")) {
        Some(field) => agree(cx, pod, annotation, field),
        None => deprecated_annotation(cx, annotation, NO_EFFECT, "securityContext.seccompProfile"),
    }
}

fn app_armor(cx: &mut Context, pod: &Pod, annotation: Node, name: &str, container: Option<Node>) {
    let Some(container) = container else {
        cx.report(&ANNOTATION, annotation, format!("the pod has no container named {}", quoted(name)))
            .on_key()
            .help("end the key with the name of one of the pod's containers");
        return;
    };
    if !cx.text(&ANNOTATION, annotation, APP_ARMOR_PROFILE) || pod.spec.dig("os.name").str() == "windows" {
        return;
    }
    let (own, of_pod) =
        (container.dig("securityContext.appArmorProfile"), pod.spec.dig("securityContext.appArmorProfile"));
    // A Pod's container gets its own profile from the annotation, and then the pod's does not count.
    let is_copied = pod.is_real && !matches!(annotation.str(), "" | "localhost/");
    match own.if_set().or(of_pod.if_set().filter(|_| !is_copied)) {
        Some(field) => agree(cx, pod, annotation, field),
        None => deprecated_annotation(cx, annotation, "is deprecated", "securityContext.appArmorProfile"),
    }
}

/// Requires an annotation to name the same profile as its field.
fn agree(cx: &mut Context, pod: &Pod, annotation: Node, field: Node) {
    let agrees = match field.get("type").str() {
        "Unconfined" => annotation.str() == "unconfined",
        "RuntimeDefault" => matches!(annotation.str(), "runtime/default" | "docker/default"),
        "Localhost" => annotation.str().strip_prefix("localhost/") == Some(field.get("localhostProfile").str()),
        _ => true,
    };
    // A Pod that exists can change neither of the two.
    let is_running = pod.is_real && cx.is_update();
    if !agrees && !is_running {
        let message = format!("this annotation names another profile than `{}` does", field.key());
        cx.report(&ANNOTATION, annotation, message).related(field, "the field's profile").help("remove the annotation");
    }
}

/// The annotation holds tolerations as JSON.
fn tolerations(cx: &mut Context, annotation: Node) {
    let list = serde_json::from_str::<Option<Vec<Option<serde_json::Map<_, _>>>>>(annotation.str());
    let fault = match list.map(|list| Document::from_json(&serde_json::json!(list))) {
        Ok(list) => {
            let mut inner = cx.scratch();
            placement::tolerations(&mut inner, list.root());
            inner.findings.pop().map(|finding| finding.message)
        }
        Err(_) => Some("it is not a JSON list of objects".to_owned()),
    };
    if let Some(fault) = fault {
        cx.report(&ANNOTATION, annotation, format!("this annotation does not hold valid tolerations: {fault}"))
            .help("use `spec.tolerations`");
    }
}
