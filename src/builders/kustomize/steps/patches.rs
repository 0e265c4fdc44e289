//! `patches`, `patchesStrategicMerge` and `patchesJson6902`.

use std::sync::Arc;

use super::nearest;
use super::patching::{Allowed, apply_operations, merge};
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, doubt, fail};
use crate::builders::kustomize::loader::Patch;
use crate::builders::kustomize::objects::inline;
use crate::builders::kustomize::objects::marshal::{self};
use crate::builders::kustomize::objects::resource::Id;
use crate::builders::kustomize::objects::selector::Selector;
use crate::builders::kustomize::shape::field;
use crate::builders::kustomize::{paths, rules};
use crate::document::{Document, Node};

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
            check_deletions(so_far, documents)?;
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
        check_deletions(so_far, documents)?;
        for document in documents {
            let target = namesake(so_far, document, entry)?;
            apply_to_each(so_far, document, target.into_iter().collect(), Allowed::default(), entry)?;
            is_empty = false;
        }
    }
    if is_empty { fail(list, "these patches are all empty", "remove the list") } else { Ok(()) }
}

/// The patch of `entry`, and the node that names or holds it. Nothing if it is not at hand.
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

/// An object with a repeated key may go by another name in kustomize, and its build succeeds if that is deleted.
fn check_deletions(so_far: &Accumulation, patches: &[Arc<Document>]) -> Outcome {
    match patches.iter().map(|patch| patch.root().get("$patch")).find(|directive| directive.str() == "delete") {
        Some(deletion) if so_far.set.has_had_a_flaw => doubt(deletion, "this may delete an object that has a flaw"),
        _ => Ok(()),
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
