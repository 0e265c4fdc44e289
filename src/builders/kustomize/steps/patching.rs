//! Applying one patch to one object, with what kustomize does before and after.

use crate::builders::kustomize::fault::{Fault, Outcome, Stop, doubt};
use crate::builders::kustomize::objects::marshal::{self, Reading};
use crate::builders::kustomize::objects::resource::{Id, Memory, Resource};
use crate::builders::kustomize::objects::scalar;
use crate::document::{Document, Node, Origin, Value};
use crate::merge::json_patch::{self, PatchFault};
use crate::merge::strategic::{self, MergeError, Merged};

/// Which parts of an object's id a strategic merge patch may change.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowed {
    pub name: bool,
    pub kind: bool,
}

pub(super) fn merge(resource: &mut Resource, patch: Node, allowed: Allowed) -> Outcome<Merged> {
    resource.check_flawless()?;
    if allowed.name || allowed.kind {
        resource.remember_id()?;
    }
    resource.credit(patch);
    let (metadata, id) = (patch.get("metadata"), resource.id.clone());
    if metadata.get("$patch").str() == "delete" {
        return doubt(metadata, "this patch deletes `metadata`");
    }
    let replaces = |map: Node| matches!(map.get("$patch").str(), "replace" | "delete");
    let annotations = metadata.get("annotations");
    if (replaces(metadata) || replaces(annotations) || annotations.value() == Value::Null) && !replaces(patch) {
        resource.memory = Memory::default();
    }
    let document = resource.edit();
    let paths = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
    let [api_version, kind, name, namespace] = paths.map(|path| document.root().dig(path).origin());
    let merged = strategic::merge(document, patch).map_err(merge_fault)?;
    if merged.is_deleted {
        return Ok(merged);
    }
    restore(document, "apiVersion", &id.api_version, api_version);
    if !allowed.kind {
        restore(document, "kind", &id.kind, kind);
    }
    if !allowed.name {
        restore(document, "metadata.name", &id.name, name);
    }
    restore(document, "metadata.namespace", &id.namespace, namespace);
    Ok(merged)
}

/// Puts back a part of an object's id, which a patch has to repeat and does not change.
fn restore(document: &mut Document, path: &str, text: &str, origin: Option<Origin>) {
    let (node, key) = (document.root().dig(path), path.rsplit('.').next().unwrap_or(path));
    let Some(parent) = node.parent().and_then(Node::id) else { return };
    match node.id() {
        _ if text.is_empty() => document.remove(parent, key),
        Some(id) => scalar::set_untagged(document, id, text, origin),
        None => {
            let id = document.set(parent, key, text);
            document.set_origin(id, origin);
        }
    }
}

fn merge_fault(error: MergeError) -> Stop {
    match error {
        MergeError::Mismatch { patch, object } => {
            let fault = Fault::new(patch.0, format!("this is {}, and cannot be merged into {}", patch.1, object.1));
            fault
                .help("give it the type that the object has, or use a JSON patch")
                .related(object.0, "the object's value")
                .fails()
        }
        MergeError::UnknownDirective(at) => {
            Fault::new(at, "kustomize knows no such `$patch`").help("write `merge`, `replace` or `delete`").fails()
        }
        MergeError::Erratic(at, why) => Fault::new(at, format!("in a strategic merge, {why}")).raises_doubt(),
    }
}

pub(super) fn apply_operations(resource: &mut Resource, operations: Node) -> Outcome {
    resource.check_writable()?;
    marshal::write_out(&mut resource.document);
    resource.shared_labels.clear();
    resource.make_room_for_annotations();
    let (is_annotated, id) = (resource.memory.is_annotated, resource.id.clone());
    let document = resource.edit();
    if is_annotated {
        let reads_annotations = |operation: &Node| {
            let pointer = operation.get(if operation.get("op").str() == "test" { "path" } else { "from" });
            ["", "/metadata", "/metadata/annotations"].map(Some).contains(&pointer.as_str())
        };
        if let Some(operation) = operations.items().find(reads_annotations) {
            return doubt(operation, "this reads annotations among which kustomize keeps its own");
        }
    }
    json_patch::apply(document, operations).map_err(|error| {
        let at = operations
            .item(error.operation)
            .map(|operation| operation.get(error.field))
            .and_then(|at| at.stretch(false));
        let help = match error.fault {
            PatchFault::Missing(_) => {
                "correct the path, or add what it leads through first; write a `/` in a key as `~1`"
            }
            PatchFault::BadIndex(..) => "the first item has the index 0, and `add` takes `-` for the end",
            _ => "correct the operation",
        };
        Fault::new(at, format!("this operation fails on {id}: {}", error.fault)).help(help).fails()
    })?;
    marshal::read_back(document, Reading::Rewritten)?;
    let patched = Id::of(document);
    if patched.kind.is_empty() || patched.name.is_empty() {
        return doubt(operations, "this patch leaves its object without a kind or a name");
    }
    marshal::stringify(&mut resource.document, "annotations")
}
