//! The manifests around the examples of the rules for built-in kinds.

use crate::finding::Scaffold;

/// A scaffold whose example stands at the top level of an object named `web`, or after the given lines.
macro_rules! scaffold {
    ($place:literal, $api_version:literal, $kind:literal) => {
        scaffold!($place, $api_version, $kind, "$")
    };
    ($place:literal, $api_version:literal, $kind:literal, $rest:expr) => {
        Scaffold {
            place: $place,
            template: concat!(
                "apiVersion: ",
                $api_version,
                "\nkind: ",
                $kind,
                "\nmetadata:\n  name: web\n",
                $rest,
                "\n"
            ),
        }
    };
}

/// A scaffold whose example stands in the `spec` of a workload that has its selector and pods.
macro_rules! workload {
    ($place:literal, $kind:literal) => {
        scaffold!(
            $place,
            "apps/v1",
            $kind,
            "spec:\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    \
             spec: {containers: [{name: web, image: nginx}]}\n  $"
        )
    };
}

pub(super) const POD: Scaffold = scaffold!("a Pod's `spec`", "v1", "Pod", "spec:\n  $");
pub(super) const POD_METADATA: Scaffold =
    scaffold!("a Pod's `metadata`", "v1", "Pod", "  $\nspec: {containers: [{name: web, image: nginx}]}");
pub(super) const MOUNTING: Scaffold = scaffold!(
    "a container, beside a volume named `data`",
    "v1",
    "Pod",
    "spec:\n  volumes: [{name: data, emptyDir: {}}]\n  containers:\n  - name: web\n    image: nginx:1.27\n    $"
);
pub(super) const DEPLOYMENT: Scaffold = workload!("a Deployment's `spec`", "Deployment");
pub(super) const STATEFUL_SET: Scaffold = workload!("a StatefulSet's `spec`", "StatefulSet");
pub(super) const SELECTING: Scaffold = scaffold!(
    "a Deployment whose pods have the label `app: web`",
    "apps/v1",
    "Deployment",
    "spec:\n  template:\n    metadata: {labels: {app: web}}\n    spec: {containers: [{name: web, image: nginx}]}\n  $"
);
pub(crate) const DEPLOYMENT_POD: Scaffold = scaffold!(
    "a Deployment's pod `spec`",
    "apps/v1",
    "Deployment",
    "spec:\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    spec:\n      \
     containers: [{name: web, image: nginx}]\n      $"
);
pub(super) const JOB: Scaffold = scaffold!(
    "a Job's `spec`",
    "batch/v1",
    "Job",
    "spec:\n  template:\n    spec: {restartPolicy: Never, containers: [{name: web, image: nginx}]}\n  $"
);
pub(super) const JOB_POD: Scaffold =
    scaffold!("a Job's pod `spec`", "batch/v1", "Job", "spec:\n  template:\n    spec:\n      $");
pub(super) const CRON_JOB: Scaffold = scaffold!(
    "a CronJob's `spec`",
    "batch/v1",
    "CronJob",
    "spec:\n  jobTemplate:\n    spec:\n      template:\n        \
     spec: {restartPolicy: Never, containers: [{name: web, image: nginx}]}\n  $"
);
pub(super) const SERVICE: Scaffold = scaffold!("a Service's `spec`", "v1", "Service", "spec:\n  $");
pub(super) const ENDPOINT_SLICE: Scaffold = scaffold!("an EndpointSlice", "discovery.k8s.io/v1", "EndpointSlice");
pub(super) const INGRESS: Scaffold = scaffold!("an Ingress's `spec`", "networking.k8s.io/v1", "Ingress", "spec:\n  $");
pub(super) const INGRESS_CLASS: Scaffold =
    scaffold!("an IngressClass's `spec`", "networking.k8s.io/v1", "IngressClass", "spec:\n  $");
pub(super) const NETWORK_POLICY: Scaffold =
    scaffold!("a NetworkPolicy's `spec`", "networking.k8s.io/v1", "NetworkPolicy", "spec:\n  $");
pub(super) const CONFIG_MAP: Scaffold = scaffold!("a ConfigMap", "v1", "ConfigMap");
pub(super) const SECRET: Scaffold = scaffold!("a Secret", "v1", "Secret");
pub(super) const VOLUME: Scaffold = scaffold!(
    "a PersistentVolume's `spec`",
    "v1",
    "PersistentVolume",
    "spec:\n  accessModes: [ReadWriteOnce]\n  capacity: {storage: 1Gi}\n  $"
);
pub(super) const CLAIM: Scaffold =
    scaffold!("a PersistentVolumeClaim's `spec`", "v1", "PersistentVolumeClaim", "spec:\n  $");
pub(super) const STORAGE_CLASS: Scaffold = scaffold!("a StorageClass", "storage.k8s.io/v1", "StorageClass");
pub(super) const DRIVER_SPEC: Scaffold =
    scaffold!("a CSIDriver's `spec`", "storage.k8s.io/v1", "CSIDriver", "spec:\n  $");
pub(super) const AUTOSCALER: Scaffold =
    scaffold!("a HorizontalPodAutoscaler's `spec`", "autoscaling/v2", "HorizontalPodAutoscaler", "spec:\n  $");
pub(super) const SCALING: Scaffold = scaffold!(
    "a HorizontalPodAutoscaler's `spec`",
    "autoscaling/v2",
    "HorizontalPodAutoscaler",
    "spec:\n  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}\n  maxReplicas: 5\n  $"
);
pub(super) const BUDGET: Scaffold =
    scaffold!("a PodDisruptionBudget's `spec`", "policy/v1", "PodDisruptionBudget", "spec:\n  $");
pub(super) const ROLE: Scaffold = scaffold!("a Role", "rbac.authorization.k8s.io/v1", "Role");
pub(super) const CLUSTER_BINDING: Scaffold =
    scaffold!("a ClusterRoleBinding", "rbac.authorization.k8s.io/v1", "ClusterRoleBinding");
pub(super) const NAMESPACE: Scaffold = scaffold!("a Namespace's `metadata`", "v1", "Namespace", "  $");
pub(super) const QUOTA: Scaffold = scaffold!("a ResourceQuota's `spec`", "v1", "ResourceQuota", "spec:\n  $");
pub(super) const LIMIT_RANGE: Scaffold = scaffold!("a LimitRange's `spec`", "v1", "LimitRange", "spec:\n  $");
pub(super) const PRIORITY_CLASS: Scaffold = scaffold!("a PriorityClass", "scheduling.k8s.io/v1", "PriorityClass");
pub(super) const RUNTIME_CLASS: Scaffold = scaffold!("a RuntimeClass", "node.k8s.io/v1", "RuntimeClass");
pub(super) const LEASE: Scaffold = scaffold!("a Lease's `spec`", "coordination.k8s.io/v1", "Lease", "spec:\n  $");
pub(super) const WEBHOOK: Scaffold = scaffold!(
    "a webhook of a ValidatingWebhookConfiguration",
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "webhooks:\n- name: check.example.com\n  admissionReviewVersions: [v1]\n  $"
);
pub(super) const NODE: Scaffold = scaffold!("a Node's `spec`", "v1", "Node", "spec:\n  $");
pub(super) const SERVICE_CIDR: Scaffold =
    scaffold!("a ServiceCIDR's `spec`", "networking.k8s.io/v1", "ServiceCIDR", "spec:\n  $");
pub(super) const FLOW_SCHEMA: Scaffold =
    scaffold!("a FlowSchema's `spec`", "flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "spec:\n  $");
pub(super) const PRIORITY_LEVEL: Scaffold = scaffold!(
    "a PriorityLevelConfiguration's `spec`",
    "flowcontrol.apiserver.k8s.io/v1",
    "PriorityLevelConfiguration",
    "spec:\n  $"
);
pub(super) const RESOURCE_CLAIM: Scaffold =
    scaffold!("a ResourceClaim's `spec.devices`", "resource.k8s.io/v1", "ResourceClaim", "spec:\n  devices:\n    $");
pub(super) const CSI_NODE: Scaffold = scaffold!("a CSINode's `spec`", "storage.k8s.io/v1", "CSINode", "spec:\n  $");
pub(super) const REVISION: Scaffold = scaffold!("a ControllerRevision", "apps/v1", "ControllerRevision");
pub(super) const EVENT: Scaffold = scaffold!("an Event of `v1`", "v1", "Event");
