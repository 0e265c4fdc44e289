//! Which rules each kind gets, and which format its name has.

use super::{
    api_service, autoscaling, certificate, config, cron, devices, event, flow_control, job, lease, limit_range,
    namespace, network, node, object_meta, pod, priority, quota, rbac, runtime, storage, webhook, workload,
};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::schema::builtin::Kind;

rules! {
    /// The server has rules for this object that are not checked, so `kubectl apply --dry-run=server` may still refuse
    /// it. Of a few kinds only the field names, the types and the metadata are checked. Of a certificate request, the
    /// subject and the signature are not.
    SCHEMA_ONLY = Unchecked "unchecked/schema-only" in Scaffold::FILE,
    bad: "apiVersion: authentication.k8s.io/v1\nkind: TokenReview\nspec: {token: example}",
    good: "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web}";
}

/// Validates an object that has its defaults.
pub(crate) fn validate(cx: &mut Context, kind: &Kind, object: Node) {
    let metadata = object.get("metadata");
    if check_content(cx, kind, object) {
        return object_meta::check(cx, kind, metadata, name_format(cx, kind));
    }
    unchecked(cx, object.get("kind"), format!("only the fields and types of this {} were checked", kind.kind));
    // A review is a question that is answered and not stored, so it has no name.
    if !matches!(kind.group, "authentication.k8s.io" | "authorization.k8s.io") {
        metadata::check(cx, metadata, Format::PathSegment, kind.namespaced);
    }
}

/// Checks all but the metadata. Returns whether there are rules for the object.
fn check_content(cx: &mut Context, kind: &Kind, object: Node) -> bool {
    let spec = object.get("spec");
    match kind.kind {
        "Pod" => pod::check_pod(cx, object),
        "PodTemplate" => pod::check_template(cx, object.get("template")),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" => {
            workload::check(cx, spec)
        }
        "ControllerRevision" => workload::revision::check(cx, object),
        "PodDisruptionBudget" => workload::disruption::check(cx, spec),
        "HorizontalPodAutoscaler" => autoscaling::check(cx, spec),
        "Job" => job::check(cx, object),
        "CronJob" => cron::check(cx, object),

        "Service" => network::service::check(cx, object),
        "Endpoints" => network::endpoints::endpoints(cx, object),
        "EndpointSlice" => network::endpoints::slice(cx, object),
        "Ingress" => network::ingress::check(cx, object),
        "IngressClass" => network::ingress::class(cx, spec),
        "NetworkPolicy" => network::policy::check(cx, spec),
        "ServiceCIDR" => network::allocation::service_ranges(cx, spec.get("cidrs")),
        "IPAddress" => network::allocation::ip_address(cx, object),

        "ConfigMap" => config::config_map(cx, object),
        "Secret" => config::secret(cx, object),
        "PersistentVolume" => storage::volume::check(cx, object),
        "PersistentVolumeClaim" => storage::claim::check(cx, object),
        "StorageClass" => storage::class::storage_class(cx, object),
        "VolumeAttributesClass" => storage::class::attributes_class(cx, object),
        "CSIDriver" => storage::csi::driver(cx, spec),
        "CSINode" => storage::csi::node(cx, spec),
        "CSIStorageCapacity" => storage::csi::capacity(cx, object),
        "VolumeAttachment" => storage::csi::attachment(cx, spec),

        "ServiceAccount" => {}
        "Role" | "ClusterRole" => rbac::role(cx, object, kind.namespaced),
        "RoleBinding" | "ClusterRoleBinding" => rbac::binding(cx, object, kind.namespaced),
        // An update leaves the old spec in place, whatever is sent.
        "CertificateSigningRequest" if cx.is_update() => {}
        "CertificateSigningRequest" => {
            certificate::check(cx, spec);
            unchecked(cx, object.get("kind"), "the subject and the signature of this request were not checked".into());
        }

        "Namespace" => namespace::check(cx, object),
        "Node" => node::check(cx, object),
        "ResourceQuota" => quota::check(cx, spec),
        "LimitRange" => limit_range::check(cx, spec),
        "PriorityClass" => priority::check(cx, object),
        "RuntimeClass" => runtime::check(cx, object),
        "Lease" => lease::check(cx, spec),
        "Event" => event::check(cx, object),
        "FlowSchema" if !flow_control::is_mandatory(object) => flow_control::schema(cx, spec),
        "PriorityLevelConfiguration" if !flow_control::is_mandatory(object) => flow_control::level(cx, spec),
        "DeviceClass" if kind.version == "v1" => devices::class(cx, spec),
        "ResourceClaim" if kind.version == "v1" => devices::claim(cx, spec),
        "ResourceClaimTemplate" if kind.version == "v1" => devices::template(cx, spec),

        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => {
            webhook::configuration(cx, object.get("webhooks"))
        }
        "APIService" => api_service::check(cx, object),
        // These have their rules among those for custom resources and policies.
        "CustomResourceDefinition" | "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding" => {}
        "MutatingAdmissionPolicy" | "MutatingAdmissionPolicyBinding" => {}
        _ => return false,
    }
    true
}

fn name_format(cx: &Context, kind: &Kind) -> Format {
    match kind.kind {
        "Namespace" | "StatefulSet" => Format::Label,
        "Service" => network::service::name_format(cx),
        "PodDisruptionBudget" | "APIService" | "CertificateSigningRequest" | "IPAddress" => Format::PathSegment,
        "Event" if kind.group.is_empty() => Format::PathSegment,
        _ if kind.group == rbac::GROUP => Format::PathSegment,
        _ => Format::Subdomain,
    }
}

fn unchecked(cx: &mut Context, kind: Node, message: String) {
    cx.report(&SCHEMA_ONLY, kind, message).help("ask a cluster for the rest, with `kubectl apply --dry-run=server`");
}
