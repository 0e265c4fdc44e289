//! Random objects for generated kustomizations. Each string in them is YAML as it will be written, quotes and all.

use fastrand::Rng;
use serde_json::{Value as Json, json};

/// Few names, so that references hit and ids collide.
pub(super) const NAMES: &[&str] = &["web", "api", "db", "web-db", "a.b", "default"];
pub(super) const NAMESPACES: &[&str] = &["shop", "shop", "lab", "default"];
pub(super) const IMAGES: &[&str] =
    &["nginx", "nginx:1.27", "host:5000/a.b/app:v1", "app@sha256:ab", "app:v2@sha256:cd", "aXb"];
pub(super) const LABELS: &[&str] = &["app", "tier", "a.io/b"];

const WORDS: &[&str] =
    &["one", "two", "web", "a-b", "'1'", "\"true\"", "x/y/z", "'a: b'", "''", "$(VAR)", "a$(VAR)$$b"];
const ODD: &[&str] = &[
    "1",
    "2",
    "true",
    "yes",
    "off",
    "True",
    "0644",
    "0x1F",
    "1.0",
    "1.5",
    "1e3",
    "12000000",
    "null",
    "~",
    "",
    "2001-02-03",
    "2001-02-03T04:05:06.50Z",
    "1:30",
    "é<&>",
    "|\nx\ny",
    "|-\nx",
    ">\nx\n  y\nz",
    ">-\nx\n\ny",
    "|+\nx\n",
    "!!str 5",
];

pub(super) fn pick<'a>(rng: &mut Rng, among: &[&'a str]) -> &'a str {
    among[rng.usize(..among.len())]
}

pub(super) fn one_in(rng: &mut Rng, times: usize) -> bool {
    rng.usize(..times) == 0
}

pub(super) fn several(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> Json) -> Json {
    (0..rng.usize(1..=most)).map(|_| make(rng)).collect()
}

pub(super) fn word(rng: &mut Rng) -> Json {
    pick(rng, WORDS).into()
}

pub(super) fn scalar(rng: &mut Rng) -> Json {
    if rng.bool() { word(rng) } else { pick(rng, ODD).into() }
}

pub(super) fn pairs(rng: &mut Rng, value: fn(&mut Rng) -> Json) -> Json {
    Json::Object((0..rng.usize(1..3)).map(|_| (pick(rng, LABELS).to_owned(), value(rng))).collect())
}

/// `map` without some of the keys in `optional`.
pub(super) fn thinned(rng: &mut Rng, mut map: Json, optional: &[&str]) -> Json {
    map.as_object_mut().unwrap().retain(|key, _| !optional.contains(&key.as_str()) || rng.bool());
    map
}

pub(super) fn anything(rng: &mut Rng, depth: usize) -> Json {
    match rng.usize(..if depth == 0 { 1 } else { 8 }) {
        0..3 => scalar(rng),
        3 => several(rng, 2, |rng| anything(rng, depth - 1)),
        4 => [json!({}), json!([])][rng.usize(..2)].clone(),
        _ => Json::Object(
            (0..3)
                .map(|_| (pick(rng, &["a", "b", "name", "on", "'1'"]).to_owned(), anything(rng, depth - 1)))
                .collect(),
        ),
    }
}

fn name(rng: &mut Rng) -> Json {
    pick(rng, NAMES).into()
}

pub(super) fn port(rng: &mut Rng, key: &str) -> Json {
    let port = json!({key: pick(rng, &["53", "80", "443"]), "protocol": pick(rng, &["TCP", "UDP"]), "name": name(rng)});
    thinned(rng, port, &["protocol", "name"])
}

pub(super) fn container(rng: &mut Rng) -> Json {
    let variable = |rng: &mut Rng| match rng.usize(..4) {
        0 => {
            json!({"name": name(rng), "valueFrom": {pick(rng, &["configMapKeyRef", "secretKeyRef"]): {"name": name(rng), "key": "a"}}})
        }
        _ => json!({"name": name(rng), "value": scalar(rng)}),
    };
    let container = json!({
        "name": name(rng),
        "image": pick(rng, IMAGES),
        "args": several(rng, 2, word),
        "env": several(rng, 3, variable),
        "envFrom": [{pick(rng, &["configMapRef", "secretRef"]): {"name": name(rng)}}],
        "ports": several(rng, 3, |rng| port(rng, "containerPort")),
        "volumeMounts": several(rng, 2, |rng| json!({"name": name(rng), "mountPath": pick(rng, &["/a", "/b"])})),
        "resources": anything(rng, 1),
    });
    thinned(rng, container, &["args", "env", "envFrom", "ports", "volumeMounts", "resources"])
}

fn pod_spec(rng: &mut Rng) -> Json {
    let volume = |rng: &mut Rng| match rng.usize(..5) {
        0 => json!({"name": name(rng), "configMap": {"name": name(rng)}}),
        1 => json!({"name": name(rng), "secret": {"secretName": name(rng)}}),
        2 => json!({"name": name(rng), "persistentVolumeClaim": {"claimName": name(rng)}}),
        3 => {
            json!({"name": name(rng), "projected": {"sources": [{"secret": {"name": name(rng)}}, {"configMap": {"name": name(rng)}}]}})
        }
        _ => json!({"name": name(rng), "emptyDir": {}}),
    };
    let selector = json!({"labelSelector": {"matchLabels": pairs(rng, word)}, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"});
    let spec = json!({
        "containers": several(rng, 2, container),
        "initContainers": if one_in(rng, 6) { "null".into() } else { several(rng, 1, container) },
        "volumes": several(rng, 3, volume),
        "serviceAccountName": name(rng),
        "priorityClassName": name(rng),
        "imagePullSecrets": [{"name": name(rng)}],
        "schedulingGates": [{"name": name(rng)}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [selector]}},
        "topologySpreadConstraints": [thinned(rng, selector.clone(), &["whenUnsatisfiable"])],
    });
    let optional: Vec<String> = spec.as_object().unwrap().keys().skip(1).cloned().collect();
    thinned(rng, spec, &optional.iter().map(String::as_str).collect::<Vec<_>>())
}

fn workload(rng: &mut Rng) -> Json {
    let template =
        json!({"metadata": {"labels": pairs(rng, word), "creationTimestamp": "null"}, "spec": pod_spec(rng)});
    let spec = json!({
        "replicas": pick(rng, &["1", "2", "'3'"]),
        "selector": {"matchLabels": pairs(rng, word)},
        "serviceName": name(rng),
        "volumeClaimTemplates": [{"metadata": {"name": name(rng)}, "spec": {"storageClassName": name(rng)}}],
        "template": thinned(rng, template, &["metadata"]),
    });
    thinned(rng, spec, &["replicas", "selector", "serviceName", "volumeClaimTemplates"])
}

fn binding(rng: &mut Rng) -> Json {
    let subject = |rng: &mut Rng| {
        let subject = json!({"kind": pick(rng, &["ServiceAccount", "ServiceAccount", "User"]), "name": name(rng), "namespace": pick(rng, NAMESPACES)});
        thinned(rng, subject, &["namespace"])
    };
    let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": pick(rng, &["Role", "ClusterRole"]), "name": name(rng)});
    json!({"roleRef": thinned(rng, role, &["apiGroup"]), "subjects": several(rng, 3, subject)})
}

pub(super) fn object(rng: &mut Rng) -> Json {
    const RBAC: &str = "rbac.authorization.k8s.io/v1";
    let service = json!({"name": name(rng), "namespace": pick(rng, NAMESPACES)});
    let (api_version, kind, body) = match rng.usize(..22) {
        0..4 => (
            "apps/v1",
            pick(rng, &["Deployment", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"]),
            json!({"spec": workload(rng)}),
        ),
        4 => (
            pick(rng, &["batch/v1", "batch/v1beta1"]),
            "CronJob",
            json!({"spec": {"jobTemplate": {"spec": workload(rng)}}}),
        ),
        5 => {
            let (api_version, kind) =
                [("batch/v1", "Job"), ("v1", "ReplicationController"), ("x.io/v1", "Deployment")][rng.usize(..3)];
            (api_version, kind, json!({"spec": workload(rng)}))
        }
        6 => ("v1", "Pod", json!({"spec": pod_spec(rng)})),
        7 | 8 => (
            "v1",
            "Service",
            json!({"spec": {"ports": several(rng, 3, |rng| port(rng, "port")), "selector": pairs(rng, word)}}),
        ),
        9 | 10 => ("v1", pick(rng, &["ConfigMap", "Secret"]), json!({"data": pairs(rng, scalar), "type": "a"})),
        11 | 12 => (
            "v1",
            "ServiceAccount",
            json!({"secrets": [{"name": name(rng)}], "imagePullSecrets": [{"name": name(rng)}]}),
        ),
        13 | 14 => (RBAC, pick(rng, &["RoleBinding", "ClusterRoleBinding"]), binding(rng)),
        15 => (RBAC, pick(rng, &["Role", "ClusterRole"]), json!({"rules": [{"resourceNames": several(rng, 2, name)}]})),
        16 => {
            let path = json!({"backend": {"service": {"name": name(rng)}}});
            (
                "networking.k8s.io/v1",
                "Ingress",
                json!({"spec": {"tls": [{"secretName": name(rng)}], "rules": [{"http": {"paths": [path]}}]}}),
            )
        }
        17 => (
            pick(rng, &["autoscaling/v1", "autoscaling/v2"]),
            "HorizontalPodAutoscaler",
            json!({"spec": {"scaleTargetRef": {"name": name(rng)}}}),
        ),
        18 => {
            let hook = json!({"name": name(rng), "clientConfig": {"service": thinned(rng, service, &["namespace"])}});
            ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", json!({"webhooks": [hook]}))
        }
        19 => {
            let kinds = [
                ("v1", "Namespace"),
                ("v1", "PersistentVolumeClaim"),
                ("storage.k8s.io/v1", "StorageClass"),
                ("scheduling.k8s.io/v1", "PriorityClass"),
                ("apiregistration.k8s.io/v1", "APIService"),
                ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
                ("policy/v1", "PodDisruptionBudget"),
            ];
            let (api_version, kind) = kinds[rng.usize(..kinds.len())];
            (
                api_version,
                kind,
                json!({"spec": {"service": service, "storageClassName": name(rng), "selector": {"matchLabels": {}}}}),
            )
        }
        _ => {
            let inner = json!({"apiVersion": "v1", "kind": "Pod", "spec": pod_spec(rng)});
            let spec = json!({"a": anything(rng, 3), "secretRef": {"name": name(rng)}, "inner": inner});
            ("x.io/v1", "Thing", json!({"spec": thinned(rng, spec, &["inner"])}))
        }
    };
    let metadata = json!({
        "name": name(rng),
        "namespace": pick(rng, NAMESPACES),
        "labels": pairs(rng, scalar),
        "annotations": if one_in(rng, 20) { json!({"config.kubernetes.io/local-config": "'true'"}) } else { pairs(rng, scalar) },
        "finalizers": several(rng, 2, name),
    });
    let metadata = thinned(rng, metadata, &["namespace", "labels", "annotations", "finalizers"]);
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    object.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
    object
}

/// The value as YAML, mostly in block style. It starts with a blank or a line break, to follow a `:` or a `-`.
fn written(rng: &mut Rng, value: &Json, indent: usize) -> String {
    let margin = format!("\n{}", " ".repeat(indent));
    match value {
        Json::String(text) => {
            format!(" {}", text.replace('\n', &margin).replace(&format!("{margin}{margin}"), &format!("\n{margin}")))
        }
        Json::Array(items) if !items.is_empty() && (!one_in(rng, 10) || has_block(value)) => {
            items.iter().map(|item| format!("{margin}-{}", written(rng, item, indent + 2))).collect()
        }
        Json::Object(entries) if !entries.is_empty() && (!one_in(rng, 12) || has_block(value)) => {
            entries.iter().map(|(key, value)| format!("{margin}{key}:{}", written(rng, value, indent + 2))).collect()
        }
        _ => format!(" {}", in_brackets(value)),
    }
}

/// Whether something in the value cannot stand between brackets.
fn has_block(value: &Json) -> bool {
    match value {
        Json::String(text) => {
            text.contains('\n') || text.contains(['[', '{', ',', '?']) && !text.starts_with(['\'', '"'])
        }
        Json::Array(items) => items.iter().any(|item| item == "" || has_block(item)),
        Json::Object(entries) => entries.values().any(has_block),
        _ => false,
    }
}

fn in_brackets(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Array(items) => format!("[{}]", items.iter().map(in_brackets).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => {
            let entries: Vec<String> =
                entries.iter().map(|(key, value)| format!("{key}: {}", in_brackets(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

/// A document, without the line break at its end.
pub(super) fn yaml(rng: &mut Rng, value: &Json) -> String {
    written(rng, value, 0).trim_start().to_owned()
}
