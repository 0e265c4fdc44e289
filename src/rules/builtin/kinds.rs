//! Which rules each kind gets, and what the kinds ask of their metadata.

use super::expect::{Expect, NOT_NEGATIVE};
use super::{
    address, autoscaling, classes, config, cron, devices, endpoints, flow_control, ingress, job, network_policy, pod,
    pod_security, quota, rbac, service, storage, webhook, workload,
};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::{Context, metadata};
use crate::schema::builtin::Kind;
use crate::schema::names::Format;

rules! {
    /// Only the field names, the types and the metadata of this kind are checked. The server has further rules for
    /// it, so `kubectl apply --dry-run=server` may still refuse the object.
    SCHEMA_ONLY = Unchecked "unchecked/schema-only" in Scaffold::FILE,
    bad: "apiVersion: storage.k8s.io/v1\nkind: CSINode\nmetadata: {name: node-1}\nspec: {drivers: []}",
    good: "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web}";

    /// A name is admitted, but pods get it as their hostname or as a part of it, and it is not one DNS label. The
    /// hostname is then cut short, or has dots in it.
    HOSTNAME = Warning "metadata/name-as-hostname" in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: Pod\nmetadata: {name: web.v2}\nspec: {containers: [{name: web, image: nginx}]}",
    good: "apiVersion: v1\nkind: Pod\nmetadata: {name: web-v2}\nspec: {containers: [{name: web, image: nginx}]}";

    /// `metadata.generation` is a count that the server keeps. A manifest does not need it, and it cannot be negative.
    GENERATION = Error "metadata/generation" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\ngeneration: -1",
    good: "name: settings";
}

pub(super) fn validate(cx: &mut Context, kind: &Kind, object: Node) {
    let spec = object.get("spec");
    let mut name = Format::Subdomain;
    match kind.kind {
        "Pod" => pod::check_pod(cx, object),
        "PodTemplate" => pod::check_template(cx, object.get("template")),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" => {
            workload::check(cx, spec)
        }
        "Job" => job::check(cx, object),
        "CronJob" => cron::check(cx, object),
        "Service" => service::check(cx, object),
        "Endpoints" => endpoints::endpoints(cx, object),
        "EndpointSlice" => endpoints::slice(cx, object),
        "Ingress" => ingress::check(cx, object),
        "IngressClass" => ingress::class(cx, spec),
        "NetworkPolicy" => network_policy::check(cx, spec),
        "ConfigMap" => config::config_map(cx, object),
        "Secret" => config::secret(cx, object),
        "PersistentVolume" => storage::volume(cx, object),
        "PersistentVolumeClaim" => storage::claim(cx, object),
        "StorageClass" => storage::class(cx, object),
        "VolumeAttributesClass" => storage::attributes_class(cx, object),
        "CSIDriver" => storage::driver(cx, spec),
        "HorizontalPodAutoscaler" => autoscaling::check(cx, spec),
        "PodDisruptionBudget" => workload::disruption_budget(cx, spec),
        "Role" | "ClusterRole" => rbac::role(cx, object, kind.namespaced),
        "RoleBinding" | "ClusterRoleBinding" => rbac::binding(cx, object, kind.namespaced),
        "Namespace" => namespace(cx, object),
        "ResourceQuota" => quota::quota(cx, spec),
        "LimitRange" => quota::limit_range(cx, spec),
        "PriorityClass" => classes::priority(cx, object),
        "RuntimeClass" => classes::runtime(cx, object),
        "Lease" => classes::lease(cx, spec),
        "Node" => classes::node(cx, spec),
        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => {
            webhook::configuration(cx, object.get("webhooks"))
        }
        "APIService" => webhook::api_service(cx, object),
        "ServiceCIDR" => address::service_ranges(cx, spec.get("cidrs")),
        "FlowSchema" if !flow_control::is_mandatory(object) => flow_control::schema(cx, spec),
        "PriorityLevelConfiguration" if !flow_control::is_mandatory(object) => flow_control::level(cx, spec),
        "DeviceClass" if cx.request.version == "v1" => devices::class(cx, spec),
        "ResourceClaim" if cx.request.version == "v1" => devices::claim(cx, spec),
        "ResourceClaimTemplate" if cx.request.version == "v1" => devices::template(cx, spec),
        "ServiceAccount" => {}
        // These have their rules among those for custom resources and policies.
        "CustomResourceDefinition" | "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding" => {}
        other => {
            cx.report(
                &SCHEMA_ONLY,
                object.get("kind"),
                format!("only the fields and types of this {other} were checked"),
            )
            .help("ask a cluster for the rest, with `kubectl apply --dry-run=server`");
            return metadata::check(cx, object.get("metadata"), Format::PathSegment, kind.namespaced);
        }
    }
    match kind.kind {
        "Namespace" | "StatefulSet" => name = Format::Label,
        "Service" => name = service::name_format(cx),
        "PodDisruptionBudget" | "APIService" => name = Format::PathSegment,
        _ if kind.group == rbac::GROUP => name = Format::PathSegment,
        _ => {}
    }
    check_metadata(cx, kind, object.get("metadata"), name);
}

fn check_metadata(cx: &mut Context, kind: &Kind, metadata: Node, format: Format) {
    let start = cx.findings.len();
    metadata::check(cx, metadata, format, kind.namespaced);
    let name = metadata.get("name");
    // The server makes up a name for this one kind, although `kubectl apply` still wants one.
    if kind.kind == "LimitRange" && name.str().is_empty() && metadata.get("generateName").str().is_empty() {
        cx.findings[start].warning();
    }
    if matches!(kind.kind, "Pod" | "Deployment" | "ReplicaSet" | "ReplicationController" | "Job" | "CronJob")
        && !Format::Label.accepts(name.str())
        && format.accepts(name.str())
    {
        cx.report(
            &HOSTNAME,
            name,
            format!("pods get their hostname from the name {}, which is not one DNS label", name.shown()),
        )
        .help(Format::Label.advice());
    }
    let takes_any_finalizer = matches!(kind.kind, "Lease" | "RuntimeClass" | "PodDisruptionBudget")
        || matches!(kind.group, "admissionregistration.k8s.io" | "apiregistration.k8s.io" | "apiextensions.k8s.io");
    if !takes_any_finalizer {
        metadata.get("finalizers").items().for_each(|each| finalizer_domain(cx, each));
    }
    // The kinds that count their generations start at 1, whatever is sent.
    let keeps_generation = match kind.group {
        "" => !matches!(kind.kind, "Pod" | "PodTemplate" | "ReplicationController"),
        "rbac.authorization.k8s.io" | "storage.k8s.io" | "coordination.k8s.io" | "node.k8s.io" => true,
        "apiregistration.k8s.io" => true,
        "networking.k8s.io" => kind.kind == "ServiceCIDR",
        "resource.k8s.io" => kind.kind != "DeviceClass",
        "autoscaling" => !cx.since(37),
        _ => false,
    };
    if keeps_generation && cx.request.old_object.is_none() {
        cx.number(&GENERATION, metadata.get("generation"), NOT_NEGATIVE);
    }
}

fn finalizer_domain(cx: &mut Context, finalizer: Node) {
    let name = finalizer.str();
    if Format::Qualified.accepts(name)
        && !name.contains('/')
        && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion")
    {
        cx.report(&metadata::FINALIZER, finalizer, format!("the finalizer {} needs a domain", finalizer.shown()))
            .help(format!("write it as in `example.com/{name}`"));
    }
}

fn namespace(cx: &mut Context, object: Node) {
    pod_security::check_labels(cx, object.dig("metadata.labels"));
    // An update cannot touch these.
    for finalizer in object.dig("spec.finalizers").items().filter(|_| cx.request.old_object.is_none()) {
        cx.text(&metadata::FINALIZER, finalizer, Format::Qualified);
        finalizer_domain(cx, finalizer);
    }
}
