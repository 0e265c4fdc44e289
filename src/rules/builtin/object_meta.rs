//! What the built-in kinds ask of their metadata, beyond what every object is asked.
//!
//! Follows `ValidateObjectMeta` in `pkg/apis/core/validation`.

use super::scaffolds::POD_METADATA;
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, NOT_NEGATIVE};
use crate::schema::builtin::Kind;

rules! {
    /// A name is admitted, but pods get it as their hostname or as a part of it, and it is not one DNS label. The
    /// hostname is then cut short, or has dots in it.
    HOSTNAME = Warning "metadata/name-as-hostname" in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: Pod\nmetadata: {name: web.v2}\nspec: {containers: [{name: web, image: nginx}]}",
    good: "apiVersion: v1\nkind: Pod\nmetadata: {name: web-v2}\nspec: {containers: [{name: web, image: nginx}]}";

    /// `metadata.generation` is a count that the server keeps. A manifest does not need it, and it cannot be negative.
    GENERATION = Error "metadata/generation" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\ngeneration: -1",
    good: "name: settings";

    /// An annotation is deprecated, or has no effect any more. A field has taken its place.
    DEPRECATED = Warning "metadata/deprecated-annotation" in POD_METADATA,
    bad: "annotations:\n  seccomp.security.alpha.kubernetes.io/pod: runtime/default",
    good: "annotations:\n  example.com/owner: shop";
}

pub(super) fn check(cx: &mut Context, kind: &Kind, metadata: Node, format: Format) {
    let start = cx.findings.len();
    metadata::check(cx, metadata, format, kind.namespaced);
    let name = metadata.get("name");
    // The server makes up a name for this one kind, although `kubectl apply` still wants one.
    if kind.kind == "LimitRange"
        && !cx.request.manner.is_server_side()
        && !name.is_filled()
        && !metadata.get("generateName").is_filled()
    {
        cx.findings[start].warning();
    }
    if names_pods(kind) && !Format::Label.accepts(name.str()) && format.accepts(name.str()) {
        let message = format!("pods get their hostname from the name {}, which is not one DNS label", name.shown());
        cx.report(&HOSTNAME, name, message).help(Format::Label.advice());
    }
    if !takes_any_finalizer(kind) {
        metadata.get("finalizers").items().for_each(|finalizer| finalizer_domain(cx, finalizer));
    }
    if keeps_generation(cx, kind) && !cx.is_update() {
        cx.number(&GENERATION, metadata.get("generation"), NOT_NEGATIVE);
    }
}

fn names_pods(kind: &Kind) -> bool {
    matches!(kind.kind, "Pod" | "Deployment" | "ReplicaSet" | "ReplicationController" | "Job" | "CronJob")
}

fn takes_any_finalizer(kind: &Kind) -> bool {
    matches!(kind.kind, "Lease" | "RuntimeClass" | "PodDisruptionBudget")
        || matches!(kind.group, "admissionregistration.k8s.io" | "apiregistration.k8s.io" | "apiextensions.k8s.io")
        || matches!((kind.group, kind.kind), ("", "Event"))
}

/// Whether a new object keeps the generation that it is sent with. The kinds that count theirs start at 1.
fn keeps_generation(cx: &Context, kind: &Kind) -> bool {
    match kind.group {
        "" => !matches!(kind.kind, "Pod" | "PodTemplate" | "ReplicationController"),
        "apiregistration.k8s.io" | "certificates.k8s.io" | "coordination.k8s.io" | "events.k8s.io" => true,
        "node.k8s.io" | "rbac.authorization.k8s.io" | "storage.k8s.io" => true,
        "apps" => kind.kind == "ControllerRevision",
        "autoscaling" => !cx.since(37),
        "networking.k8s.io" => matches!(kind.kind, "ServiceCIDR" | "IPAddress"),
        "resource.k8s.io" => kind.kind != "DeviceClass",
        _ => false,
    }
}

/// Only Kubernetes's own finalizers go without a domain.
pub(super) fn finalizer_domain(cx: &mut Context, finalizer: Node) {
    let name = finalizer.str();
    if Format::Qualified.accepts(name)
        && !name.contains('/')
        && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion")
    {
        cx.report(&metadata::FINALIZER, finalizer, format!("the finalizer {} needs a domain", finalizer.shown()))
            .help(format!("write it as in `example.com/{name}`"));
    }
}

/// Reports an annotation whose place `field` has taken.
pub(super) fn deprecated_annotation(cx: &mut Context, annotation: Node, state: &str, field: &str) {
    if annotation.exists() {
        cx.report(&DEPRECATED, annotation, format!("the annotation {} {state}", quoted(annotation.key())))
            .on_key()
            .help(format!("use `{field}`"));
    }
}
