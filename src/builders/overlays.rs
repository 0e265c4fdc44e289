//! Which kustomizations are built: those that no other includes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::build::{Build, Extent, Remark, Role};
use super::kustomize::{Kustomization, Kustomize, NOT_BUILT};
use super::plan::{Applying, BuildName, Builder, Plan, Work};
use crate::files::{Place, Tree, from_here};
use crate::finding::Finding;

pub(super) struct Overlays(pub Arc<Kustomize>);

impl Builder for Overlays {
    fn plan(&self, tree: &Tree, plans: &mut Vec<Plan>) {
        let own = || tree.inputs.iter().filter(|input| input.is_kustomization());
        let tops = tops(&self.0, own().filter_map(|it| it.origin().parent()).collect());
        let scaffolds: HashSet<&Path> =
            own().filter(|input| crate::files::is_scaffold(input, &tree.files)).map(|it| it.origin()).collect();
        plans.par_extend(tops.par_iter().map(|top| match top.is_component() {
            _ if scaffolds.contains(top.source.origin.as_path()) => overlay(&self.0, top, scaffold),
            true => overlay(&self.0, top, unused_component),
            false => overlay(&self.0, top, |kustomize, top| kustomize.build_in_work_tree(top.folder())),
        }));
    }
}

/// The plan that runs `build` on a kustomization.
pub(crate) fn overlay(
    kustomize: &Arc<Kustomize>,
    top: &Arc<Kustomization>,
    build: fn(&Kustomize, &Kustomization) -> Build,
) -> Plan {
    let (folder, files) = (top.folder().to_owned(), files_of(kustomize, [top.folder()]));
    let name = BuildName::new(folder.clone(), "overlay", from_here(&folder).display().to_string());
    let (kustomize, top) = (kustomize.clone(), top.clone());
    let (root, applying) = (top.source.origin.clone(), Applying::default());
    Plan { name, root, requested_in: None, files, applying, work: Work::build(move || build(&kustomize, &top)) }
}

fn unused_component(_: &Kustomize, component: &Kustomization) -> Build {
    not_built(component, "a Component that no kustomization uses is not built", "name it under `components`")
}

fn scaffold(_: &Kustomize, top: &Kustomization) -> Build {
    not_built(top, "a kustomization that is another tool's template is not built", "check what that tool writes")
}

fn not_built(top: &Kustomization, message: &'static str, help: &'static str) -> Build {
    let remark = Remark::new(Finding::whole(&NOT_BUILT, message, help), Place::top_of(&top.source));
    Build { extent: Extent::Partial, remarks: vec![remark], ..Build::default() }
}

fn included(kustomization: &Kustomization) -> impl Iterator<Item = &Path> {
    kustomization.references.iter().filter(|each| each.role == Role::Folder).map(|each| each.path.as_path())
}

/// The kustomizations in `folders` and all that they include, each once. Those in `seen` are passed over.
fn reach<'a>(
    kustomize: &Kustomize,
    folders: impl IntoIterator<Item = &'a Path>,
    seen: &mut HashSet<usize>,
) -> Vec<Arc<Kustomization>> {
    let mut is_new = |each: &Arc<Kustomization>| seen.insert(Arc::as_ptr(each) as usize);
    let mut reached: Vec<_> =
        folders.into_iter().filter_map(|it| kustomize.kustomization(it)).filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(current) = reached.get(next).cloned() {
        reached.extend(included(&current).filter_map(|folder| kustomize.kustomization(folder)).filter(&mut is_new));
        next += 1;
    }
    reached
}

/// Every file that building the kustomizations in `folders` reads.
pub(super) fn files_of<'a>(kustomize: &Kustomize, folders: impl IntoIterator<Item = &'a Path>) -> Vec<(PathBuf, Role)> {
    let mut files = Vec::new();
    for kustomization in reach(kustomize, folders, &mut HashSet::default()) {
        files.push((kustomization.source.origin.clone(), Role::Kustomization));
        let named = kustomization.references.iter().filter(|each| each.role != Role::Folder);
        files.extend(named.map(|each| (each.path.clone(), each.role)));
    }
    files
}

/// Of the kustomizations in `folders`, those that no other includes, sorted. Of a cycle, that is its first.
pub(crate) fn tops(kustomize: &Kustomize, mut folders: Vec<&Path>) -> Vec<Arc<Kustomization>> {
    folders.sort_unstable_by_key(|folder| folder.as_os_str());
    folders.dedup();
    let listed: Vec<Arc<Kustomization>> =
        folders.par_iter().filter_map(|folder| kustomize.kustomization(folder)).collect();
    let all = reach(kustomize, folders, &mut HashSet::default());
    let bases: HashSet<&OsStr> = all.iter().flat_map(|each| included(each)).map(Path::as_os_str).collect();
    let (mut tops, rest): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|each| !bases.contains(each.folder().as_os_str()));
    let mut seen = HashSet::default();
    reach(kustomize, tops.iter().map(|top| top.folder()), &mut seen);
    tops.extend(rest.into_iter().filter(|each| !reach(kustomize, [each.folder()], &mut seen).is_empty()));
    tops
}
