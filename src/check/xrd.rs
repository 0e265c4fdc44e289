//! The CRDs that Crossplane makes of a CompositeResourceDefinition (`xcrd.ForCompositeResource` and its claim).

use serde_json::{Value, json};

use crate::cluster::CRD;
use crate::document::{Document, Node};

pub(super) const XRD: &str = "CompositeResourceDefinition";

/// What Crossplane adds to `spec`. These differ between its releases, so their content is left open.
const OWN_FIELDS: [&str; 13] = [
    "claimRef",
    "compositeDeletePolicy",
    "compositionRef",
    "compositionRevisionRef",
    "compositionRevisionSelector",
    "compositionSelector",
    "compositionUpdatePolicy",
    "crossplane",
    "environmentConfigRefs",
    "publishConnectionDetailsTo",
    "resourceRef",
    "resourceRefs",
    "writeConnectionSecretToRef",
];

pub(super) fn is_xrd(object: &Document) -> bool {
    object.kind() == XRD && object.group() == "apiextensions.crossplane.io"
}

/// The CRD of the composite resource, and that of its claim if it offers one.
pub(super) fn definitions(xrd: &Document) -> Vec<Document> {
    let spec = xrd.root().get("spec");
    let is_namespaced = spec.get("scope").as_str().map_or(xrd.api_version().ends_with("/v2"), |it| it == "Namespaced");
    let kinds = [(spec.get("names"), is_namespaced), (spec.get("claimNames"), true)];
    let crd = |(names, is_namespaced): (Node, bool)| {
        Document::from_json(&json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": CRD,
            "metadata": {"name": format!("{}.{}", names.get("plural").str(), spec.get("group").str())},
            "spec": {
                "group": spec.get("group").str(),
                "names": names,
                "scope": if is_namespaced { "Namespaced" } else { "Cluster" },
                "conversion": spec.get("conversion"),
                "versions": spec.get("versions").items().map(version).collect::<Vec<_>>(),
            },
        }))
    };
    kinds.into_iter().filter(|(names, _)| names.is_map()).map(crd).collect()
}

fn version(version: Node) -> Value {
    let (written, open) =
        (version.dig("schema.openAPIV3Schema"), json!({"x-kubernetes-preserve-unknown-fields": true}));
    let written_spec = written.dig("properties.spec");
    let mut spec = json!({"type": "object", "properties": {}});
    for keyword in ["required", "oneOf", "x-kubernetes-validations", "x-kubernetes-preserve-unknown-fields"] {
        if let Some(value) = written_spec.get(keyword).if_set() {
            spec[keyword] = value.to_json();
        }
    }
    for (name, schema) in written_spec.get("properties").entries() {
        spec["properties"][name] = schema.to_json();
    }
    for name in OWN_FIELDS.into_iter().filter(|name| !written_spec.get("properties").get(name).exists()) {
        spec["properties"][name] = open.clone();
    }
    json!({
        "name": version.get("name").str(),
        "served": version.get("served").bool(),
        "storage": version.get("referenceable").bool(),
        "deprecated": version.get("deprecated").bool(),
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": open}}},
    })
}
