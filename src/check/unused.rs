//! Files that lie among kustomizations and that no build uses.

use std::path::Path;

use super::object::Object;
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

/// Whether a file that no build uses is a patch or a resource that is switched off, by its name or its kustomization.
pub(super) fn is_part(input: &Input, plans: &Plans) -> bool {
    let folder = input.folder.kustomization.as_deref();
    let is_patch_folder = |folder: &Path| folder.ends_with("patches") && !plans.all.is_empty();
    let Some(name) = folder.and_then(|folder| input.origin().strip_prefix(folder).ok()) else {
        return input.origin().parent().is_some_and(is_patch_folder);
    };
    let name = name.to_string_lossy();
    let kustomization = folder.and_then(|folder| plans.kustomize.kustomization(folder));
    let is_commented_out = kustomization.is_some_and(|it| {
        it.source.text.contains(&*name)
            && it.source.text.split_whitespace().any(|word| word.trim_start_matches("./") == name)
    });
    is_commented_out
        || name.to_lowercase().replace("dispatch", "").contains("patch")
        || input.source.text.contains("$patch:")
}

/// Whether an object near a kustomization is refused for what it leaves out, as a patch would be.
pub(super) fn is_partial(input: &Input, object: &Object, findings: &[Finding]) -> bool {
    let depth = |folder: &Path| input.origin().strip_prefix(folder).map_or(0, |below| below.components().count());
    let is_omission = |finding: &Finding| {
        finding.severity == Severity::Error
            && finding.rule.stage > Stage::Decode
            && finding.rule.stage <= Stage::Schema
            && !object.document.root().nearest(&finding.path).1
    };
    input.folder.kustomization.as_deref().is_some_and(|folder| depth(folder) <= PATCH_DEPTH + 1)
        && findings.iter().any(is_omission)
}

pub(super) fn part_notice() -> Finding {
    let message = "this looks like a part of a kustomization, and none uses it";
    Finding::whole(&NOT_BUILT, message, "name it in a kustomization, or delete it")
}

/// The warning for a whole manifest, if it lies right beside a kustomization.
pub(super) fn left_out(input: &Input, plans: &Plans) -> Option<Finding> {
    let folder = input.folder.kustomization.as_deref().filter(|&folder| input.origin().parent() == Some(folder))?;
    plans.kustomize.kustomization(folder).filter(|_| !input.is_kustomization())?;
    let message = "the kustomization beside this file does not list it, and no other does";
    Some(Finding::whole(&UNUSED_FILE, message, "add it to `resources`, or delete it"))
}
