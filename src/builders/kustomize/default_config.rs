//! Where kustomize looks in the built-in kinds when nobody has told it anything else.
//!
//! Types are written `group/version/kind`, and a part that is left out matches any. The gaps and slips in these tables
//! are kustomize's own.

use std::sync::Arc;

use super::objects::field_spec::{FieldSpec, Types};

pub(crate) type Specs = Vec<Arc<FieldSpec>>;

const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

fn types(text: &str) -> Types {
    let mut parts = text.rsplitn(3, '/').map(Box::from);
    let [kind, version, group] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    Types { group, version, kind }
}

/// A spec for each of `kinds` and each of `paths`. A path that ends in `+` is created.
fn specs(kinds: &[&str], paths: &[&str]) -> Specs {
    let spec = |kind, path: &str| FieldSpec::new(types(kind), path.trim_end_matches('+'), path.ends_with('+'));
    kinds.iter().flat_map(|kind| paths.iter().map(move |path| spec(kind, path))).collect()
}

/// The same, with each path below the kind's pod spec.
fn in_pods(kinds: &[&str], paths: &[&str]) -> Specs {
    let below = |kind: &&str| {
        let pod = match kind.rsplit('/').next() {
            Some("Pod") => "spec",
            Some("PodTemplate") => "template/spec",
            Some("CronJob") => "spec/jobTemplate/spec/template/spec",
            _ => "spec/template/spec",
        };
        let paths: Vec<String> = paths.iter().map(|path| format!("{pod}/{path}")).collect();
        specs(&[kind], &paths.iter().map(String::as_str).collect::<Vec<_>>())
    };
    kinds.iter().flat_map(below).collect()
}

/// The same, with each path in each container and init container.
fn in_containers(kinds: &[&str], paths: &[&str]) -> Specs {
    let both = |path: &&str| [format!("containers/{path}"), format!("initContainers/{path}")];
    let paths: Vec<String> = paths.iter().flat_map(both).collect();
    in_pods(kinds, &paths.iter().map(String::as_str).collect::<Vec<_>>())
}

pub(super) fn names() -> Specs {
    specs(&[""], &["metadata/name"])
}

pub(super) fn namespace() -> Specs {
    let conversion = "spec/conversion/webhook/clientConfig/service/namespace";
    [
        specs(&["Namespace"], &["metadata/name+"]),
        specs(&["apiregistration.k8s.io//APIService"], &["spec/service/namespace+"]),
        specs(&["apiextensions.k8s.io//CustomResourceDefinition"], &[conversion]),
    ]
    .concat()
}

/// The `field` of the object's own metadata, and of its templates'.
fn metadata(field: &str, stateful_set: &str) -> Specs {
    let path = |start: &str| format!("{start}metadata/{field}+");
    let workloads = ["v1/ReplicationController", "Deployment", "ReplicaSet", "DaemonSet", stateful_set, "batch//Job"];
    [
        specs(&[""], &[&path("")]),
        specs(&workloads, &[&path("spec/template/")]),
        specs(&["batch//CronJob"], &[&path("spec/jobTemplate/"), &path("spec/jobTemplate/spec/template/")]),
    ]
    .concat()
}

pub(super) fn annotations() -> Specs {
    metadata("annotations", "StatefulSet")
}

pub(super) fn template_labels() -> Specs {
    let claims = specs(&["apps//StatefulSet"], &["spec/volumeClaimTemplates[]/metadata/labels+"]);
    [metadata("labels", "apps//StatefulSet"), claims].concat()
}

pub(super) fn common_labels() -> Specs {
    let placement = [
        "affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
        "affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels",
        "affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
        "affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels",
        "topologySpreadConstraints/labelSelector/matchLabels",
    ];
    let peers = [
        "spec/podSelector/matchLabels",
        "spec/ingress/from/podSelector/matchLabels",
        "spec/egress/to/podSelector/matchLabels",
    ];
    [
        specs(&["v1/Service", "v1/ReplicationController"], &["spec/selector+"]),
        specs(&["Deployment", "ReplicaSet", "DaemonSet", "apps//StatefulSet"], &["spec/selector/matchLabels+"]),
        in_pods(&["apps//Deployment", "apps//StatefulSet"], &placement),
        specs(&["batch//Job", "policy//PodDisruptionBudget"], &["spec/selector/matchLabels"]),
        specs(&["batch//CronJob"], &["spec/jobTemplate/spec/selector/matchLabels"]),
        specs(&["networking.k8s.io//NetworkPolicy"], &peers),
        template_labels(),
    ]
    .concat()
}

pub(super) fn images() -> Specs {
    let paths = ["containers[]/image+", "initContainers[]/image+", "volumes[]/image/reference+"];
    let for_any_kind = |spec: &Arc<FieldSpec>| FieldSpec::new(Types::default(), &spec.path, spec.create);
    in_pods(&["Pod", "Deployment"], &paths).iter().map(for_any_kind).collect()
}

pub(super) fn replicas() -> Specs {
    specs(&["Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"], &["spec/replicas+"])
}

pub(super) fn var_references() -> Specs {
    let workloads = ["CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "StatefulSet"];
    [
        in_containers(&workloads, &["args", "command", "env/value", "volumeMounts/mountPath"]),
        in_pods(&["DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet"], &["volumes/nfs/server"]),
        specs(&["CronJob"], &["spec/jobTemplate/spec/template/volumes/nfs/server"]),
        specs(&["Deployment"], &["spec/template/metadata/annotations"]),
        specs(&["Ingress"], &["spec/rules/host", "spec/tls/hosts", "spec/tls/secretName"]),
        specs(&["Service"], &["spec/ports/port", "spec/ports/targetPort"]),
        specs(&["StatefulSet"], &["spec/volumeClaimTemplates/spec/nfs/server"]),
        specs(&["PersistentVolume"], &["spec/nfs/server"]),
        specs(&[""], &["metadata/labels", "metadata/annotations"]),
    ]
    .concat()
}

/// For each type of object, the fields that name one.
pub(super) fn name_references() -> Vec<(Types, Specs)> {
    let pods = ["Pod", "StatefulSet", "Deployment", "ReplicationController", "CronJob", "Job", "DaemonSet"];
    let scaled = || specs(&["HorizontalPodAutoscaler"], &["spec/scaleTargetRef/name"]);
    let (binding, cluster_binding) = (&*format!("{RBAC}//RoleBinding"), &*format!("{RBAC}//ClusterRoleBinding"));
    let hooks = ["Validating", "Mutating"].map(|kind| format!("{ADMISSION}//{kind}WebhookConfiguration"));
    let backends = [
        "spec/rules/http/paths/backend/serviceName",
        "spec/backend/serviceName",
        "spec/rules/http/paths/backend/service/name",
        "spec/defaultBackend/service/name",
    ];
    let services = [
        specs(&["apps//StatefulSet"], &["spec/serviceName"]),
        specs(&["Ingress"], &backends),
        specs(&["apiregistration.k8s.io//APIService"], &["spec/service/name"]),
        specs(&[&hooks[0], &hooks[1]], &["webhooks/clientConfig/service"]),
    ];
    let accounts = [specs(&[binding, cluster_binding], &["subjects"]), in_pods(&pods, &["serviceAccountName"])];
    let volumes =
        [specs(&["PersistentVolumeClaim"], &["spec/volumeName"]), specs(&["ClusterRole"], &["rules/resourceNames"])];
    let classes = [
        specs(&["PersistentVolume", "PersistentVolumeClaim"], &["spec/storageClassName"]),
        specs(&["StatefulSet"], &["spec/volumeClaimTemplates/spec/storageClassName"]),
    ];
    let policies = specs(&[&format!("{ADMISSION}//ValidatingAdmissionPolicyBinding")], &["spec/policyName"]);
    vec![
        (types("Deployment"), scaled()),
        (types("ReplicationController"), scaled()),
        (types("ReplicaSet"), scaled()),
        (types("StatefulSet"), scaled()),
        (types("v1/ConfigMap"), config_map_references()),
        (types("v1/Secret"), secret_references()),
        (types("v1/Service"), services.concat()),
        (types(&format!("{RBAC}//Role")), specs(&[binding], &["roleRef/name"])),
        (types(&format!("{RBAC}//ClusterRole")), specs(&[binding, cluster_binding], &["roleRef/name"])),
        (types("v1/ServiceAccount"), accounts.concat()),
        (types("v1/PersistentVolumeClaim"), in_pods(&pods, &["volumes/persistentVolumeClaim/claimName"])),
        (types("v1/PersistentVolume"), volumes.concat()),
        (types("storage.k8s.io/v1/StorageClass"), classes.concat()),
        (types("scheduling.k8s.io/v1/PriorityClass"), in_pods(&pods, &["priorityClassName"])),
        // No object has this group, so the name of an IngressClass is never followed.
        (types("networking.k8s.io/v1/v1/IngressClass"), specs(&["Ingress"], &["spec/ingressClassName"])),
        (types(&format!("{ADMISSION}//ValidatingAdmissionPolicy")), policies),
    ]
}

const READERS: &[&str] =
    &["v1/Pod", "PodTemplate", "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job", "CronJob"];

fn config_map_references() -> Specs {
    [
        in_pods(READERS, &["volumes/configMap/name", "volumes/projected/sources/configMap/name"]),
        in_containers(READERS, &["env/valueFrom/configMapKeyRef/name", "envFrom/configMapRef/name"]),
        specs(&["Node"], &["spec/configSource/configMap"]),
        specs(&["Role", "ClusterRole"], &["rules/resourceNames"]),
        specs(&["Ingress"], &[r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap"]),
    ]
    .concat()
}

fn secret_references() -> Specs {
    let ingress = [
        "spec/tls/secretName",
        r"metadata/annotations/ingress.kubernetes.io\/auth-secret",
        r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret",
        r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret",
        "spec/tls/secretName",
    ];
    let storage =
        ["parameters/secretName", "parameters/adminSecretName", "parameters/userSecretName", "parameters/secretRef"];
    [
        in_pods(
            READERS,
            &["volumes/secret/secretName", "volumes/projected/sources/secret/name", "imagePullSecrets/name"],
        ),
        in_containers(READERS, &["env/valueFrom/secretKeyRef/name", "envFrom/secretRef/name"]),
        specs(&["Ingress"], &ingress),
        specs(&["ServiceAccount"], &["imagePullSecrets/name"]),
        specs(&["StorageClass"], &storage),
        specs(&["Role", "ClusterRole"], &["rules/resourceNames"]),
        in_pods(&["serving.knative.dev/v1/Service"], &["containers/env/valueFrom/secretKeyRef/name"]),
        specs(&["PersistentVolume"], &["spec/azureFile/secretName"]),
    ]
    .concat()
}
