//! References that miss by a slip of the pen. What is merely absent from a build may come from anywhere, but what is
//! absent beside something of almost its name was most likely meant to be that.

use std::collections::HashMap;

use super::pods::pod_of;
use crate::builders::is_slip;
use crate::check::object::Object;
use crate::document::{Document, Node, quoted};
use crate::finding::{Finding, Scaffold, rules};
use crate::report::Diagnostic;
use crate::rules::common::placeholder;

rules! {
    /// A build names a ConfigMap, Secret, Service or claim that it does not have, and has one of almost that name.
    NEAR_NAME = Warning "refs/near-name" at AcrossFiles in SETTINGS_AND_VOLUME,
    bad: "configMap: {name: setings}",
    good: "configMap: {name: settings}";

    /// A Service selects none of the pods of its build, and nearly selects some. It will have no endpoints.
    NEAR_SELECTOR = Warning "refs/near-selector" at AcrossFiles in POD_AND_SELECTOR,
    bad: "app: shpo",
    good: "app: shop";
}

const SETTINGS_AND_VOLUME: Scaffold = Scaffold {
    place: "a pod's volume, where the build has the ConfigMap `settings`",
    template: "# file: kustomization.yaml\nresources: [all.yaml]\n# file: all.yaml\n\
               apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n---\n\
               apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: web, image: nginx}]\n  \
               volumes:\n  - name: settings\n    $\n",
};
const POD_AND_SELECTOR: Scaffold = Scaffold {
    place: "a Service's `selector`, where the build has pods with the label `app: shop`",
    template: "# file: kustomization.yaml\nresources: [all.yaml]\n# file: all.yaml\n\
               apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: shop}}\nspec: {containers: [{name: web, image: nginx}]}\n---\n\
               apiVersion: v1\nkind: Service\nmetadata: {name: front}\nspec:\n  ports: [{port: 80}]\n  selector:\n    $\n",
};

/// Comparing each of many absent names with each of many present ones would take quadratic time.
const MOST_COMPARED: usize = 500;
/// The length of the dash and the hash that a generator adds to a name.
const HASH_SUFFIX: usize = 11;

pub(super) fn find(objects: &[Object], default_namespace: Option<&str>) -> Vec<Diagnostic> {
    let default_namespace = default_namespace.unwrap_or("default");
    // By namespace: the names of each kind, and the pods.
    let mut present: HashMap<(&str, &str), HashMap<&str, &Object>> = HashMap::new();
    let mut pods: HashMap<&str, Vec<(Node, &Object)>> = HashMap::new();
    for object in objects {
        let namespace = object.document.namespace().unwrap_or(default_namespace);
        if let Some((kind, name)) = provided(&object.document) {
            let without_hash = name.get(..name.len().saturating_sub(HASH_SUFFIX)).filter(|_| object.is_generated());
            let names = [name].into_iter().chain(without_hash.filter(|stem| name[stem.len()..].starts_with('-')));
            present.entry((namespace, kind)).or_default().extend(names.map(|name| (name, object)));
        }
        pods.entry(namespace)
            .or_default()
            .extend(pod_of(&object.document).map(|pod| (pod.dig("metadata.labels"), object)));
    }

    let mut diagnostics = Vec::new();
    for object in objects {
        let namespace = object.document.namespace().unwrap_or(default_namespace);
        for (kind, name) in references(&object.document) {
            let names = present.get(&(namespace, kind)).filter(|names| names.len() <= MOST_COMPARED);
            diagnostics.extend(names.and_then(|names| near_name(object, kind, name, names)));
        }
        let pods = pods.get(namespace).filter(|pods| pods.len() <= MOST_COMPARED && is_service(&object.document));
        diagnostics.extend(pods.and_then(|pods| near_selector(object, pods)));
    }
    diagnostics
}

fn is_service(document: &Document) -> bool {
    document.kind() == "Service" && document.group().is_empty()
}

/// The kind and name of what an object is or, through a well-known controller, becomes.
fn provided(document: &Document) -> Option<(&str, &str)> {
    let (spec, name) = (document.root().get("spec"), document.name());
    match (document.group(), document.kind()) {
        ("", kind @ ("ConfigMap" | "Secret" | "Service" | "PersistentVolumeClaim")) => Some((kind, name)),
        ("external-secrets.io", "ExternalSecret") => Some(("Secret", spec.dig("target.name").as_str().unwrap_or(name))),
        ("cert-manager.io", "Certificate") => Some(("Secret", spec.get("secretName").str())),
        ("bitnami.com", "SealedSecret") => Some(("Secret", name)),
        _ => None,
    }
}

/// The names that an object needs in its own namespace, each with its kind.
fn references(document: &Document) -> Vec<(&'static str, Node<'_>)> {
    let (spec, mut found) = (document.root().get("spec"), Vec::new());
    if let Some(pod) = pod_of(document).map(|pod| pod.get("spec")) {
        let containers = pod.get("containers").items().chain(pod.get("initContainers").items());
        let variables = containers.clone().flat_map(|it| it.get("env").items()).map(|it| it.get("valueFrom"));
        let volumes = pod.get("volumes").items().flat_map(|it| it.dig("projected.sources").items().chain([it]));
        let sources = variables.chain(containers.flat_map(|it| it.get("envFrom").items())).chain(volumes);
        for (field, source) in sources.flat_map(Node::entries).filter(|(_, it)| !it.get("optional").bool()) {
            found.extend(match field {
                "configMapKeyRef" | "configMapRef" | "configMap" => Some(("ConfigMap", source.get("name"))),
                "secretKeyRef" | "secretRef" | "secret" => {
                    Some(("Secret", source.find("secretName").unwrap_or(source.get("name"))))
                }
                "persistentVolumeClaim" => Some(("PersistentVolumeClaim", source.get("claimName"))),
                _ => None,
            });
        }
        found.extend(pod.get("imagePullSecrets").items().map(|secret| ("Secret", secret.get("name"))));
    }
    match (document.group(), document.kind()) {
        ("apps", "StatefulSet") => found.push(("Service", spec.get("serviceName"))),
        ("networking.k8s.io", "Ingress") => {
            let paths = spec.get("rules").items().flat_map(|rule| rule.dig("http.paths").items());
            let backends = paths.map(|path| path.get("backend")).chain([spec.get("defaultBackend")]);
            found.extend(backends.map(|backend| ("Service", backend.dig("service.name"))));
        }
        ("gateway.networking.k8s.io", "HTTPRoute" | "GRPCRoute") => {
            let backends = spec.get("rules").items().flat_map(|rule| rule.get("backendRefs").items());
            let services =
                backends.filter(|it| matches!(it.get("kind").str(), "" | "Service") && !it.get("namespace").is_set());
            found.extend(services.map(|backend| ("Service", backend.get("name"))));
        }
        _ => {}
    }
    found
}

fn near_name(object: &Object, kind: &str, name: Node, present: &HashMap<&str, &Object>) -> Option<Diagnostic> {
    let absent = name.as_str().filter(|name| !present.contains_key(name))?;
    let (meant, other) = present.iter().filter(|(each, _)| is_slip(absent, each)).min_by_key(|(each, _)| **each)?;
    let message = format!("this build has no {kind} {}, but one of almost that name", name.shown());
    let mut finding = Finding::new(&NEAR_NAME, name.path(), message);
    finding.help(format!("did you mean {}?", quoted(meant)));
    Some(Diagnostic { related: vec![(other.place(), "this one".into())], ..object.diagnostic(finding) })
}

fn near_selector(service: &Object, pods: &[(Node, &Object)]) -> Option<Diagnostic> {
    let selector = service.document.root().dig("spec.selector");
    let unmatched = |labels: Node<'_>| -> Vec<(&str, Node)> {
        selector.entries().filter(|(key, value)| !labels.find(key).is_some_and(|label| label.same(*value))).collect()
    };
    if pods.iter().any(|(labels, _)| unmatched(*labels).is_empty()) {
        return None;
    }
    pods.iter().find_map(|&(labels, workload)| {
        let [(key, value)] = unmatched(labels)[..] else { return None };
        // A workload of the Service's own name is the one meant, however its label differs.
        let is_namesake = workload.document.name() == service.document.name() && !placeholder::is_in(value.str());
        let (near_key, near_value) = labels.entries().find(|(their_key, theirs)| match *their_key == key {
            true => is_slip(value.str(), theirs.str()) || is_namesake && !placeholder::is_in(theirs.str()),
            false => is_slip(key, their_key) && theirs.same(value),
        })?;
        let message = format!(
            "this Service selects no pod of its build: none has the label {} set to {}",
            quoted(key),
            value.shown()
        );
        let mut finding = Finding::new(&NEAR_SELECTOR, value.path(), message);
        finding.help(format!(
            "the pods of {} have {} set to {}",
            quoted(workload.document.name()),
            quoted(near_key),
            near_value.shown()
        ));
        Some(Diagnostic { related: vec![(workload.place(), "its pods".into())], ..service.diagnostic(finding) })
    })
}
