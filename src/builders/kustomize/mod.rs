//! kustomize: which files a kustomization uses, building it with the user's own program, and finding the line that
//! set a field of the result.

mod build;
mod kustomization;
mod layer;
mod trace;

mod accumulate;
mod accumulation;
mod config;
mod default_config;
mod engine;
mod fault;
mod loader;
mod manifest;
mod objects;
mod order;
mod paths;
mod program;
mod rules;
mod shape;
mod steps;
mod supplier;
#[cfg(test)]
mod tests;

pub(crate) use engine::Kustomize;
pub(crate) use manifest::{Manifest, Named};
pub(crate) use rules::{BUILD, NOT_BUILT, RULES};
pub(crate) use supplier::{ChartRequest, Supplier};

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::{Failure, Trouble, build};
pub(crate) use kustomization::{Kustomization, Role};
pub(crate) use trace::Layers;

use crate::files::KUSTOMIZATIONS as FILE_NAMES;

pub(crate) fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}

/// A kustomization with all that it includes, in the order in which kustomize applies them: itself last.
#[derive(Clone)]
pub(crate) struct Closure(Vec<Arc<Kustomization>>);

impl Closure {
    pub fn top(&self) -> &Arc<Kustomization> {
        &self.0[self.0.len() - 1]
    }

    pub fn kustomizations(&self) -> &[Arc<Kustomization>] {
        &self.0
    }

    /// Every file that takes part, with what it is to the build.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Role)> {
        self.0.iter().flat_map(|kustomization| {
            let members = kustomization.references.iter().filter(|reference| reference.role != Role::Folder);
            let itself = (kustomization.source.origin.as_path(), Role::Kustomization);
            members.map(|reference| (reference.path.as_path(), reference.role)).chain([itself])
        })
    }
}

/// Kustomizations by their folder, each read once.
#[derive(Default)]
pub(crate) struct Graph(BTreeMap<PathBuf, Option<Arc<Kustomization>>>);

impl Graph {
    /// The kustomization in the absolute `folder`, if there is one, and all that it includes.
    pub fn closure(&mut self, folder: &Path) -> Option<Closure> {
        let mut ordered = Vec::new();
        self.visit(folder, &mut HashSet::new(), &mut ordered);
        (!ordered.is_empty()).then_some(Closure(ordered))
    }

    fn visit(&mut self, folder: &Path, seen: &mut HashSet<PathBuf>, ordered: &mut Vec<Arc<Kustomization>>) {
        let found =
            self.0.entry(folder.to_owned()).or_insert_with(|| Kustomization::read(folder).map(Arc::new)).clone();
        if let Some(kustomization) = found.filter(|_| seen.insert(folder.to_owned())) {
            kustomization.folders().for_each(|included| self.visit(included, seen, ordered));
            ordered.push(kustomization);
        }
    }

    /// Of the kustomizations in `folders`, those that no other includes. Of a cycle, that is its first.
    pub fn tops(&mut self, folders: &[&Path]) -> Vec<Closure> {
        let closures: Vec<Closure> = folders.iter().filter_map(|folder| self.closure(folder)).collect();
        let all = closures.iter().flat_map(|closure| &closure.0);
        let included: HashSet<PathBuf> = all.flat_map(|each| each.folders()).map(Path::to_owned).collect();
        let (mut tops, rest): (Vec<_>, Vec<_>) =
            closures.into_iter().partition(|closure| !included.contains(closure.top().folder()));
        let folders_of = |closure: &Closure| closure.0.iter().map(|each| each.folder().to_owned()).collect::<Vec<_>>();
        let mut reached: HashSet<PathBuf> = tops.iter().flat_map(folders_of).collect();
        for closure in rest {
            if !reached.contains(closure.top().folder()) {
                reached.extend(folders_of(&closure));
                tops.push(closure);
            }
        }
        tops
    }
}
