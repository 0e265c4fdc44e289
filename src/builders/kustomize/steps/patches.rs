//! `patches`, `patchesStrategicMerge` and `patchesJson6902`.

use std::sync::Arc;

use super::nearest;
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, Stop, doubt, fail};
use crate::builders::kustomize::loader::Patch;
use crate::builders::kustomize::objects::marshal::{self, Reading};
use crate::builders::kustomize::objects::resource::{Id, Memory, Resource};
use crate::builders::kustomize::objects::selector::Selector;
use crate::builders::kustomize::objects::{inline, scalar};
use crate::builders::kustomize::shape::field;
use crate::builders::kustomize::{paths, rules};
use crate::document::{Document, New, Node, Origin, Value};
use crate::merge::json_patch::{self, PatchFault};
use crate::merge::strategic::{self, MergeError, Merged};

/// Which parts of an object's id a strategic merge patch may change.
#[derive(Clone, Copy, Default)]
struct Allowed {
    name: bool,
    kind: bool,
}

/// One entry of `patches`.
pub(super) fn patch(cx: Context, so_far: &mut Accumulation, entry: Node) -> Outcome {
    let (target, options) = (field(entry, "target"), field(entry, "options"));
    let holder = field(entry, "patch");
    let Some((patch, at)) = load(cx, so_far, entry, holder, holder.str().trim())? else {
        return leave_out(so_far, target);
    };
    let allowed =
        Allowed { name: field(options, "allowNameChange").bool(), kind: field(options, "allowKindChange").bool() };
    match &*patch {
        Patch::Json(operations) if target.is_set() => apply_json(so_far, operations.root(), target, at, true),
        Patch::Json(operations) => {
            check_operations(operations.root())?;
            fail(at, "a JSON patch needs a `target`", "add one, with the `kind` and `name` of the object")
        }
        Patch::Strategic(documents, unsure) => {
            so_far.note_doubt(unsure.as_ref());
            match &documents[..] {
                [] => Ok(()),
                [document] if target.is_set() => {
                    let targets = select(so_far, target)?;
                    apply_to_each(so_far, document, targets, allowed, at)
                }
                _ if target.is_set() => {
                    fail(at, "a patch with a `target` must be one document", "split it into several entries")
                }
                documents => documents.iter().try_for_each(|document| {
                    let mut document = document.clone();
                    if allowed.name || allowed.kind {
                        marshal::stringify(&mut document, "annotations")?;
                    }
                    let target = namesake(so_far, &document, at)?;
                    target.map_or(Ok(()), |target| apply_strategic(so_far, &document, target, allowed, at))
                }),
            }
        }
    }
}

/// One entry of `patchesJson6902`, whose own text is in the field `text_field`.
pub(super) fn json_patch(cx: Context, so_far: &mut Accumulation, entry: Node, text_field: &'static str) -> Outcome {
    let (target, holder) = (field(entry, "target"), field(entry, text_field));
    if field(target, "name").str().is_empty() {
        return fail(target, "this patch needs a `target` with a `name`", "add one, or move the entry to `patches`");
    }
    let Some((patch, at)) = load(cx, so_far, entry, holder, holder.str())? else { return leave_out(so_far, target) };
    match &*patch {
        Patch::Json(operations) => apply_json(so_far, operations.root(), target, at, false),
        Patch::Strategic(..) => {
            fail(at, "this is no JSON patch, or an empty one", "write a list of operations, or use `patches`")
        }
    }
}

/// The entries of `patchesStrategicMerge`, which stand in `list`.
pub(super) fn strategic_patches(cx: Context, so_far: &mut Accumulation, list: Node, entries: &[Node]) -> Outcome {
    let mut is_empty = true;
    for &entry in entries {
        let patch = if entry.str().is_empty() || paths::is_inline(entry.str()) {
            Arc::new(Patch::parse(&inline::text_in(entry, entry.str(), &cx.loader.files))?)
        } else if let Some(path) = cx.file(entry.str(), entry, so_far) {
            cx.loader.patch(&path, entry)?
        } else {
            so_far.leave_out_all();
            return Ok(());
        };
        let Patch::Strategic(documents, unsure) = &*patch else {
            return fail(
                entry,
                "this is a JSON patch, and no strategic merge patch",
                "move it to `patches`, with a `target`",
            );
        };
        so_far.note_doubt(unsure.as_ref());
        for document in documents {
            let target = namesake(so_far, document, entry)?;
            apply_to_each(so_far, document, target.into_iter().collect(), Allowed::default(), entry)?;
            is_empty = false;
        }
    }
    if is_empty { fail(list, "these patches are all empty", "remove the list") } else { Ok(()) }
}

/// The patch of `entry`, and the node that names or holds it. Nothing if it is a download that is not at hand.
fn load<'a>(
    cx: Context,
    so_far: &mut Accumulation,
    entry: Node<'a>,
    holder: Node<'a>,
    text: &str,
) -> Outcome<Option<(Arc<Patch>, Node<'a>)>> {
    let path = field(entry, "path");
    match (path.str(), text) {
        ("", "") => fail(entry, "this entry has no patch", "give it a `path` or a `patch`"),
        ("", _) => Ok(Some((Arc::new(Patch::parse(&inline::text_in(holder, text, &cx.loader.files))?), holder))),
        (name, "") => cx.file(name, path, so_far).map(|file| Ok((cx.loader.patch(&file, path)?, path))).transpose(),
        _ => fail(path, "this entry has both a `path` and a patch of its own", "make two entries of it"),
    }
}

/// Takes out what a patch that is not at hand could change.
fn leave_out(so_far: &mut Accumulation, target: Node) -> Outcome {
    so_far.leave_out(Selector::of(target)?.select(&so_far.set));
    Ok(())
}

fn select(so_far: &mut Accumulation, target: Node) -> Outcome<Vec<usize>> {
    let targets = Selector::of(target)?.select(&so_far.set);
    so_far.note_match(target, !targets.is_empty(), |so_far| {
        let fault = Fault::new(target, "this `target` matches no object, so the patch does nothing");
        let fault = fault.help("correct the target, or remove the patch");
        nearest::suggest(fault, &so_far.set, field(target, "kind").str(), field(target, "name").str(), false)
    });
    Ok(targets)
}

/// The object that has, or has had, the id of `patch`. In a partial build there may be none.
fn namesake(so_far: &Accumulation, patch: &Document, entry: Node) -> Outcome<Option<usize>> {
    let (id, name) = (Id::of(patch), patch.root().dig("metadata.name"));
    let fault = match so_far.set.with_id(&id)[..] {
        [target] => return Ok(Some(target)),
        [] if so_far.status.is_partial => return Ok(None),
        [] => {
            let fault = Fault::new(name, format!("this patch is for {id}, which the build does not have"));
            let fault = fault.help("its `apiVersion`, `kind`, name and namespace must all be those of one object");
            nearest::suggest(fault, &so_far.set, &id.kind, &id.name, true)
        }
        ref several => {
            let fault = Fault::new(name, format!("this patch is for {id}, and several objects have had that name"));
            let homes = several.iter().take(3).filter_map(|&at| so_far.set.get(at));
            homes.fold(fault.help("use the name that one has now, or a `target`"), |fault, each| {
                fault.related(each.home, format!("now {}", each.id))
            })
        }
    };
    Err(fault.related(entry, "applied here").fails())
}

/// Applies a patch as kustomize does for a `target`: its labels and annotations become strings first, even nulls.
fn apply_to_each(
    so_far: &mut Accumulation,
    patch: &Arc<Document>,
    targets: Vec<usize>,
    allowed: Allowed,
    entry: Node,
) -> Outcome {
    let mut patch = patch.clone();
    for target in targets {
        let Some(api_version) = so_far.set.get(target).map(|resource| resource.id.api_version.clone()) else {
            continue;
        };
        if api_version.is_empty() {
            return doubt(entry, "this patches an object that has no `apiVersion`");
        }
        marshal::stringify(&mut patch, "labels")?;
        marshal::stringify(&mut patch, "annotations")?;
        if patch.api_version() != &*api_version {
            let patch = Arc::make_mut(&mut patch);
            patch.set(patch.root_id(), "apiVersion", &*api_version);
        }
        apply_strategic(so_far, &patch, target, allowed, entry)?;
    }
    so_far.set.check_renamed(entry)
}

fn apply_strategic(
    so_far: &mut Accumulation,
    patch: &Document,
    target: usize,
    allowed: Allowed,
    entry: Node,
) -> Outcome {
    let merged = so_far.set.change(target, entry, |resource| merge(resource, patch.root(), allowed))?;
    if merged.is_deleted {
        so_far.set.remove(target);
    }
    for (item, key) in merged.lost {
        let fault =
            Fault::new(Some(item), format!("a strategic merge loses this item, since another has the same `{key}`"));
        let help = if key.ends_with("ort") {
            "give each port its `protocol`, in the base and in the patch"
        } else {
            "keep one of the items"
        };
        so_far
            .log
            .warnings
            .push((&rules::DROPPED, fault.help(help).related(entry, "the patch").related(patch.root(), "the patch")));
    }
    Ok(())
}

fn merge(resource: &mut Resource, patch: Node, allowed: Allowed) -> Outcome<Merged> {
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
        MergeError::Erratic(at, why) => Fault::new(at, format!("in a strategic merge, {why}")).is_in_doubt(),
    }
}

fn check_operations(operations: Node) -> Outcome {
    match operations.items().find(|operation| operation.is_set() && !operation.is_map()) {
        Some(other) => fail(other, "this is no operation of a JSON patch", "write a map with `op` and `path`"),
        None => Ok(()),
    }
}

fn apply_json(so_far: &mut Accumulation, operations: Node, target: Node, entry: Node, remembers_id: bool) -> Outcome {
    check_operations(operations)?;
    for target in select(so_far, target)? {
        so_far.set.change(target, entry, |resource| {
            if remembers_id {
                resource.remember_id()?;
            }
            resource.credit(operations);
            apply_operations(resource, operations)
        })?;
    }
    Ok(())
}

fn apply_operations(resource: &mut Resource, operations: Node) -> Outcome {
    resource.check_writable()?;
    marshal::write_out(&mut resource.document);
    resource.shared_labels.clear();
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
        let metadata = document.root().get("metadata");
        if let Some(metadata) = metadata.id().filter(|_| metadata.get("annotations").is_empty()) {
            document.set(metadata, "annotations", New::MAP);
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
