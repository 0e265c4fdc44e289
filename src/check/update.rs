//! Laying new text over a few files of a workspace, for an editor and for trying a fix.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::Error;
use super::selection::Selection;
use super::workspace::Workspace;
use super::xrd::XRD;
use crate::builders::{Plan, Role};
use crate::cluster::bears_on_verdicts;
use crate::files::{self, Files, FolderTraits, Input, Source, Take, Tree};
use crate::schema::builtin;

/// For some files, each plan that reads it and what it is to that plan.
pub(crate) type Uses<'a> = HashMap<&'a Path, Vec<(&'a Plan, Role)>>;

impl Workspace {
    /// Makes each text stand for the file at its absolute path. Planning and gathering are done again only if one of
    /// the files bears on them. After an error the workspace is as it was.
    pub fn update(&mut self, texts: Vec<(PathBuf, String)>) -> Result<(), Error> {
        let changes = self.changes(texts);
        if changes.is_empty() {
            return Ok(());
        }
        let uses = self.uses(changes.iter().map(|(_, new)| new.origin.as_path()));
        let is_local = |(index, new): &(Option<usize>, Arc<Source>)| {
            let uses = uses.get(new.origin.as_path()).map_or(&[][..], Vec::as_slice);
            index.is_some_and(|index| self.stays_local(&self.tree.inputs[index], new, uses))
        };
        if !changes.iter().all(is_local) {
            *self = self.assembled_with(&changes)?;
            return Ok(());
        }
        for (index, source) in changes.into_iter().filter_map(|(index, source)| Some((index?, source))) {
            self.tree.files.set_buffer(source.clone());
            if self.roles[index].is_some() {
                self.plans.kustomize.forget(&source.origin);
            }
            self.tree.inputs[index] = Input::new(source, self.tree.inputs[index].folder.clone());
        }
        Ok(())
    }

    /// The texts that differ from the present ones, each with the index of its input.
    fn changes(&self, texts: Vec<(PathBuf, String)>) -> Vec<(Option<usize>, Arc<Source>)> {
        let selection = Selection::new(texts.iter().map(|(path, _)| path.clone()), Vec::new());
        let inputs: HashMap<&Path, _> =
            self.inputs_in(&selection).into_iter().map(|(index, input)| (input.origin(), (index, input))).collect();
        let change = |(path, text): (PathBuf, String)| {
            let input = inputs.get(path.as_path());
            let old = input.map(|(_, input)| input.source.clone()).or_else(|| self.tree.files.read(&path).ok());
            if old.as_ref().is_some_and(|old| *old.text == text) && (input.is_some() || !self.takes(&path)) {
                return None;
            }
            let name = old.map_or_else(|| files::from_here(&path), |old| old.name.clone());
            Some((input.map(|&(index, _)| index), Arc::new(Source::new(name, path, text))))
        };
        texts.into_iter().filter_map(change).collect()
    }

    /// Whether a file that is no input would be one if it were named.
    fn takes(&self, path: &Path) -> bool {
        let chart = FolderTraits::at(path, &self.tree.root, &self.tree.files).chart;
        let is_helms =
            chart.is_some_and(|chart| path.starts_with(chart.join("templates")) || path.parent() == Some(&chart));
        let is_ours = path.ends_with(crate::config::FILE_NAME) || path.starts_with(self.store_folder());
        Take::Manifests.wants(path, &self.options.config)
            && !self.options.config.excludes(path)
            && !is_helms
            && !is_ours
    }

    fn assembled_with(&self, changes: &[(Option<usize>, Arc<Source>)]) -> Result<Workspace, Error> {
        let files =
            Files::with_buffers(self.tree.files.buffers().into_iter().chain(changes.iter().map(|it| it.1.clone())));
        let mut inputs = self.tree.inputs[..self.listed].to_vec();
        for (index, source) in changes {
            match index.and_then(|index| inputs.get_mut(index)) {
                Some(input) => *input = Input::new(source.clone(), input.folder.clone()),
                None if self.takes(&source.origin) => {
                    let folder = FolderTraits::at(&source.origin, &self.tree.root, &files);
                    inputs.push(Input::new(source.clone(), Arc::new(folder)));
                }
                None => {}
            }
        }
        let tree = Tree::new(self.tree.root.clone(), files, inputs);
        Workspace::assemble(self.options.clone(), tree, self.opened.clone(), self.unread.clone())
    }

    /// Whether the plans and the state stay as they are when the text of `old` becomes `new`.
    fn stays_local(&self, old: &Input, new: &Source, uses: &[(&Plan, Role)]) -> bool {
        // Flux and Argo CD read their own kinds while they plan, and take variables from ConfigMaps and Secrets.
        let has_syncs = self.plans.all.iter().any(|plan| plan.name.noun != "overlay");
        let is_inert = |source: &Source| {
            let is_plain_kind =
                |kind| !builtin::versions_of(kind).is_empty() && !matches!(kind, "ConfigMap" | "Secret");
            let names_a_sync = ["fluxcd.io/v", "argoproj.io/v"].iter().any(|group| source.text.contains(group));
            let mut kinds = files::kinds_in(&source.text).peekable();
            !self.bears_on_state(source)
                && !names_a_sync
                && (!has_syncs || kinds.peek().is_some() && kinds.all(is_plain_kind))
        };
        let is_read_by_kustomize =
            uses.iter().all(|(_, role)| matches!(role, Role::Resource | Role::Patch | Role::Setting));
        let is_a_setting = old.is_kustomization() || old.folder.chart.is_some();
        self.options.since.is_none() && is_read_by_kustomize && !is_a_setting && is_inert(&old.source) && is_inert(new)
    }

    fn bears_on_state(&self, source: &Source) -> bool {
        let is_state = |kind: &str| {
            builtin::versions_of(kind).iter().any(|known| bears_on_verdicts(known.group, kind))
                || kind == XRD
                || self.state.parameters.iter().any(|parameter| parameter.kind == kind)
        };
        files::kinds_in(&source.text).any(is_state) || self.is_given_as_state(&source.origin)
    }

    pub fn uses<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Uses<'_> {
        let wanted = Selection::new(paths.map(Path::to_owned), Vec::new());
        let mut uses = Uses::new();
        for plan in &self.plans.all {
            for (path, role) in plan.files.iter().filter(|(path, _)| wanted.names(path)) {
                uses.entry(path).or_default().push((plan, *role));
            }
        }
        uses
    }

    /// All whose verdicts a change of `paths` can alter: those files and their builds, or everything if one is state.
    pub fn selection_around(&self, paths: &BTreeSet<PathBuf>) -> Selection {
        let own = Selection::new(paths.iter().cloned(), Vec::new());
        if self.inputs_in(&own).iter().any(|(_, input)| self.bears_on_state(&input.source)) {
            return Selection::new(paths.iter().cloned(), vec![self.tree.root.clone()]);
        }
        let uses = self.uses(paths.iter().map(PathBuf::as_path));
        let roots = uses.values().flatten().map(|(plan, _)| plan.root.clone());
        Selection::new(paths.iter().cloned().chain(roots), Vec::new())
    }
}
