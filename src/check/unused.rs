//! Files that lie among kustomizations and that no build uses.

use std::path::Path;

use super::object::Object;
use super::workspace::Workspace;
use crate::builders::Plans;
use crate::builders::kustomize::NOT_BUILT;
use crate::files::Input;
use crate::finding::{Finding, Scaffold, Severity, Stage, rules};

rules! {
    /// A manifest lies beside a kustomization, and no build uses it. So it is never deployed, though it looks as if it
    /// were. One that is commented out in the kustomization, or that is only a part of an object, is unchecked instead.
    UNUSED_FILE = Warning "kustomize/unused-file" at AcrossFiles in Scaffold::FILE,
    bad: "# file: kustomization.yaml\nconfigMapGenerator:\n- name: flags\n# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings",
    good: "# file: kustomization.yaml\nresources: [settings.yaml]\n# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";
}

/// A patch lies at most this many folders below its kustomization's.
const PATCH_DEPTH: usize = 2;

/// Whether a file that no build uses is a patch or a resource that is switched off.
pub(super) fn is_part(input: &Input, workspace: &Workspace) -> bool {
    if workspace.plans.all.is_empty() {
        return false;
    }
    let below_kustomization = input.folder.kustomization.as_ref().and_then(|it| input.origin().strip_prefix(it).ok());
    let is_called_patch = match below_kustomization {
        Some(name) => says_patch(name),
        None => input.origin().parent().is_some_and(|folder| folder.ends_with("patches")),
    };
    is_called_patch || input.source.text.contains("$patch:") || workspace.tree.is_switched_off(input.origin())
}

fn says_patch(name: &Path) -> bool {
    name.to_string_lossy().to_lowercase().replace("dispatch", "").contains("patch")
}

fn is_omission(finding: &Finding, object: &Object) -> bool {
    finding.severity == Severity::Error
        && matches!(finding.rule.stage, Stage::Validate | Stage::Schema)
        && !object.document.root().nearest(&finding.path).1
}

/// Where Flux deploys the repository and patches all objects of a kind, one that no sync reaches is not blamed for
/// what it leaves out: it would get that once it is deployed.
pub(super) fn excuse_omissions(workspace: &Workspace, object: &Object, findings: &mut Vec<Finding>) {
    if !findings.iter().any(|finding| is_omission(finding, object))
        || object.plan().is_some_and(|it| it.requested_in.is_some())
    {
        return;
    }
    let mut requests = workspace.plans.all.iter().filter_map(|plan| plan.requested_in.as_deref()).peekable();
    let is_sync = || ["Kustomization", "Application"].contains(&object.document.kind());
    if requests.peek().is_some()
        && workspace.tree.is_patched_throughout(object.document.kind())
        && !(is_sync() && requests.any(|file| file == object.source.origin))
    {
        findings.retain(|finding| !is_omission(finding, object));
        let message = "no sync deploys this, so what a patch may add to it is not known";
        findings.push(Finding::whole(
            &NOT_BUILT,
            message,
            "have a sync deploy it, or name it under `exclude` in .ksp.yaml",
        ));
    }
}

/// Whether an object is refused for what it leaves out, as a patch would be, and either lies near a kustomization or is
/// called a patch, by its name or its folder's, in a tree that has builds.
pub(super) fn is_partial(input: &Input, plans: &Plans, object: &Object, findings: &[Finding]) -> bool {
    let depth = |folder: &Path| input.origin().strip_prefix(folder).map_or(0, |below| below.components().count());
    let is_near = || input.folder.kustomization.as_deref().is_some_and(|folder| depth(folder) <= PATCH_DEPTH + 1);
    let is_called_patch = || {
        let own = input.folder.repository.as_ref().and_then(|root| input.origin().strip_prefix(root).ok());
        own.unwrap_or(input.origin()).iter().rev().take(2).any(|name| says_patch(name.as_ref()))
    };
    findings.iter().any(|finding| is_omission(finding, object))
        && (is_near() || !plans.all.is_empty() && is_called_patch())
}

pub(super) fn part_notice() -> Finding {
    let message = "this looks like a part of a kustomization, and none uses it";
    Finding::whole(&NOT_BUILT, message, "name it in a kustomization, or delete it")
}

/// The warning for a whole manifest, if it lies right beside a kustomization.
pub(super) fn left_out(input: &Input, plans: &Plans) -> Option<Finding> {
    let folder = input.folder.kustomization.as_deref().filter(|_| input.lies_beside_kustomization())?;
    plans.kustomize.kustomization(folder).filter(|_| !input.is_kustomization())?;
    let message = "the kustomization beside this file does not list it, and no other does";
    Some(Finding::whole(&UNUSED_FILE, message, "add it to `resources`, or delete it"))
}
