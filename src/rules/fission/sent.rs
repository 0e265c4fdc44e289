//! What `fission spec apply` sends. It decodes each document loosely into a Go struct, and encodes that again.

use super::parts::archives;
use crate::document::{Document, FieldPath, New, Node, NodeId, Value};
use crate::schema::fission::{GROUP, Kind, VERSION, kind};
use crate::schema::{Schema, SchemaType};

const METADATA: [&str; 7] =
    ["name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"];

/// A document as the CLI has decoded it.
pub(super) struct Decoded {
    pub document: Document,
    /// The fields that it did not know.
    pub dropped: Vec<FieldPath>,
}

/// The CLI tells documents apart by `kind` alone, and skips two of Fission's own kinds.
fn applied_kind(document: &Document) -> Option<&'static Kind> {
    kind(GROUP, document.kind()).filter(|kind| !matches!(kind.name, "CanaryConfig" | "FissionTenant"))
}

pub(super) fn decoded(original: &Document) -> Option<Decoded> {
    let schema = applied_kind(original)?.schema();
    let mut decoded = Decoded { document: original.clone(), dropped: Vec::new() };
    let root = original.root_id();
    decoded.spell(root, &["apiVersion", "kind", "metadata", "spec", "status"]);
    decoded.document.remove(root, "status");
    let metadata = decoded.document.set_default(root, "metadata", New::MAP);
    // The fields that the server sets are known to the CLI, and harmless.
    let unknown = decoded.dropped.len();
    decoded.spell(metadata, &METADATA);
    decoded.dropped.truncate(unknown);
    let labels = ["labels", "annotations"].map(|key| decoded.document.node(metadata).get(key));
    let texts: Vec<NodeId> = labels.into_iter().flat_map(Node::children).filter_map(Node::id).collect();
    texts.into_iter().for_each(|text| decoded.stringify(text));
    let spec = decoded.document.set_default(root, "spec", New::MAP);
    decoded.value(schema.property("spec")?, spec);
    Some(decoded)
}

impl Decoded {
    /// Gives each key the case of the name that it matches, and removes the other keys and all nulls.
    fn spell(&mut self, map: NodeId, names: &[&str]) {
        let odd = self.document.node(map).entries().filter(|(key, field)| !names.contains(key) || !field.is_set());
        let odd: Vec<_> = odd.filter_map(|(key, field)| Some((key.to_owned(), field.id()?, field.is_set()))).collect();
        for (key, field, is_set) in odd {
            match names.iter().find(|name| name.eq_ignore_ascii_case(&key)) {
                Some(name) if is_set => _ = self.document.set(map, name, New::CopyOwn(field)),
                Some(_) => {}
                None => self.dropped.push(self.document.node(field).path()),
            }
        }
        self.document.retain(map, |field| field.is_set() && names.contains(&field.key()));
    }

    /// The YAML library turns a scalar into a string where the struct has one.
    fn stringify(&mut self, id: NodeId) {
        let node = self.document.node(id);
        if matches!(node.value(), Value::Bool(_) | Value::Int(_) | Value::Float(_)) {
            self.document.replace(id, node.to_json().to_string().as_str());
        }
    }

    fn value(&mut self, schema: &Schema, id: NodeId) {
        if schema.of == SchemaType::String || &*schema.format == "go-quantity" {
            self.stringify(id);
        }
        if !schema.properties.is_empty() && self.document.node(id).is_map() {
            self.spell(id, &schema.properties.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
            // Go leaves out an optional string that is empty, and writes a required field even as its zero value.
            let is_required = |key: &str| schema.required.iter().any(|name| **name == *key);
            self.document.retain(id, |field| field.as_str() != Some("") || is_required(field.key()));
            for name in &schema.required {
                match schema.property(name).map(|of| of.of) {
                    Some(SchemaType::String) => self.document.set_default(id, name, ""),
                    Some(SchemaType::Integer) => self.document.set_default(id, name, 0),
                    Some(SchemaType::Object) => self.document.set_default(id, name, New::MAP),
                    _ => continue,
                };
            }
        }
        let below = |child: Node| Some((schema.items().or(schema.field(child.key()))?, child.id()?));
        let children: Vec<_> = self.document.node(id).children().filter_map(below).collect();
        children.into_iter().for_each(|(of, child)| self.value(of, child));
    }
}

/// What `fission spec apply` would send to the cluster for this document, or nothing for a kind that it skips.
/// `namespace` is the current one.
pub(crate) fn as_sent(original: &Document, namespace: Option<&str>) -> Option<Document> {
    let mut document = decoded(original)?.document;
    let (root, spec) = (document.root_id(), document.root().get("spec").id()?);
    document.set(root, "apiVersion", format!("{GROUP}/{VERSION}").as_str());
    match original.kind() {
        "Function" => {
            let strategy = document.set_default(spec, "InvokeStrategy", New::MAP);
            let execution = document.set_default(strategy, "ExecutionStrategy", New::MAP);
            document.set_default(execution, "ExecutorType", "");
        }
        "HTTPTrigger" => _ = document.set_default(spec, "relativeurl", ""),
        _ => {}
    }
    // Whatever the current namespace is, the references get the same one, so any name will do. A watch is the
    // exception: the namespace that it watches is left as it is.
    let stand_in = (original.kind() != "KubernetesWatchTrigger").then_some("default");
    if let Some(namespace) = namespace.or(stand_in).filter(|_| document.namespace().is_none()) {
        let spec = document.node(spec);
        let mounted = ["secrets", "configmaps"].into_iter().flat_map(|key| spec.get(key).items());
        let holders = [document.root().get("metadata"), spec.get("environment"), spec.dig("package.packageref")];
        let holders: Vec<NodeId> = holders.into_iter().chain(mounted).filter_map(Node::id).collect();
        holders.into_iter().for_each(|holder| _ = document.set(holder, "namespace", namespace));
    }
    join_literals(&mut document);
    Some(document)
}

/// Go reads base64 that is wrapped over lines, and writes it on one.
pub(super) fn join_literals(package: &mut Document) {
    let literals = archives(package.root().get("spec")).map(|archive| archive.get("literal"));
    let wrapped = literals.into_iter().filter(|literal| literal.str().contains(['\n', '\r']));
    let joined: Vec<_> =
        wrapped.filter_map(|literal| Some((literal.id()?, literal.str().replace(['\n', '\r'], "")))).collect();
    joined.iter().for_each(|(literal, text)| package.replace(*literal, text.as_str()));
}
