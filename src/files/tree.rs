//! The manifest files of a repository, read into memory.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::batch::Batch;
use super::clues::Clues;
use super::input::Input;
use super::paths::has_manifest_extension;
use super::revision::{Change, Revision};
use super::scope::{FolderTraits, KUSTOMIZATIONS};
use super::source::ReadError;
use super::view::Files;
use super::walk::{Entry, Listing, Take, walk_into};
use crate::config::Config;
use crate::sync::lock;

/// Files are read in batches of this many, by the other threads, while the walk goes on.
const FILES_PER_BATCH: usize = 128;

/// What walking and reading some paths gave.
pub(crate) struct Reading {
    pub inputs: Vec<Input>,
    pub unread: Vec<(Entry, ReadError)>,
    /// All but its entries, which have become the two above.
    pub listing: Listing,
}

/// Reads the manifest files at and below `paths` that `choose` passes on.
pub(crate) fn read_paths(
    files: &Files,
    paths: &[PathBuf],
    config: &Config,
    mut choose: impl FnMut(Entry) -> Option<Entry>,
) -> Reading {
    let done = Mutex::new(Vec::new());
    let read_batch = |number: usize, batch: Vec<Entry>| {
        let mut reader = Batch::of(batch.iter().map(|entry| entry.name.as_path()));
        let results: Vec<_> = batch.into_iter().map(|entry| files.read_listed(entry, &mut reader)).collect();
        lock(&done).push((number, results));
    };
    let listing = rayon::in_place_scope(|scope| {
        let (mut batch, mut number, read_batch) = (Vec::new(), 0, &read_batch);
        let listing = walk_into(paths, Take::Manifests, config, &mut |entry| {
            batch.extend(choose(entry));
            if batch.len() == FILES_PER_BATCH {
                let (full, own_number) = (std::mem::replace(&mut batch, Vec::with_capacity(FILES_PER_BATCH)), number);
                crate::threads::start();
                scope.spawn(move |_| read_batch(own_number, full));
                number += 1;
            }
        });
        read_batch(number, batch);
        listing
    });
    if !listing.has_terraform {
        files.rule_out_terraform(&listing.folders);
    }
    files.note_go_templates(&listing.go_templates);
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_unstable_by_key(|(number, _)| *number);
    let mut reading = Reading { inputs: Vec::with_capacity(done.len() * FILES_PER_BATCH), unread: Vec::new(), listing };
    for result in done.into_iter().flat_map(|(_, results)| results) {
        match result {
            Ok(input) => reading.inputs.push(input),
            Err(failed) => reading.unread.push(*failed),
        }
    }
    reading
}

/// The files that builders plan from, and that a check takes its state from.
#[derive(Clone)]
pub(crate) struct Tree {
    /// The repository's root or, without git, what stands in for it.
    pub root: PathBuf,
    pub files: Arc<Files>,
    pub inputs: Vec<Input>,
    /// To be reset when an input changes.
    pub clues: Clues,
}

impl Tree {
    pub fn new(root: PathBuf, files: Files, inputs: Vec<Input>) -> Tree {
        Tree { root, files: Arc::new(files), inputs, clues: Clues::default() }
    }

    /// Whether a kustomization names `file` in a comment.
    pub fn is_switched_off(&self, file: &Path) -> bool {
        self.clues.is_switched_off(&self.inputs, file)
    }

    /// Whether some kustomization or Flux Kustomization has a patch for all objects of `kind`.
    pub fn is_patched_throughout(&self, kind: &str) -> bool {
        self.clues.is_patched_throughout(&self.inputs, kind)
    }

    /// The root of the repository that `input` lies in. A tree may span several.
    pub fn root_of<'a>(&'a self, input: &'a Input) -> &'a Path {
        input.folder.repository.as_deref().unwrap_or(&self.root)
    }

    /// The same tree as it was at `revision`. The files that have not changed are shared.
    pub fn at_revision(&self, revision: &Arc<Revision>) -> Tree {
        let files = Files::at_revision(revision.clone());
        let is_unchanged = |input: &&Input| !input.source.is_stdin() && revision.change(input.origin()) == Change::None;
        let mut inputs: Vec<Input> = self.inputs.iter().filter(is_unchanged).cloned().collect();
        files.keep(inputs.iter().map(|input| &input.source));
        let is_listed = |path: &&Path| {
            let is_state = path.iter().any(|step| step == ".ksp");
            !is_state && (has_manifest_extension(path.as_os_str()) || path.ends_with("Kustomization"))
        };
        for path in revision.changed_files().filter(is_listed) {
            let folder = FolderTraits::at(path, revision.root(), &files);
            let is_template = folder.chart.as_ref().is_some_and(|chart| path.starts_with(chart.join("templates")));
            inputs
                .extend(files.read(path).ok().filter(|_| !is_template).map(|source| Input::new(source, folder.into())));
        }
        Tree::new(self.root.clone(), files, inputs)
    }
}

impl FolderTraits {
    /// For a file that no walk has found.
    pub fn at(file: &Path, root: &Path, files: &Files) -> FolderTraits {
        let nearest_with = |names: &[&str]| {
            let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
            folders.find(|folder| names.iter().any(|name| files.kind(&folder.join(name)).is_some())).map(Arc::from)
        };
        FolderTraits {
            repository: Some(root.into()),
            chart: nearest_with(&[super::scope::CHART]),
            kustomization: nearest_with(&KUSTOMIZATIONS),
            fission_specs: nearest_with(&[super::scope::FISSION_MARKER]),
            same_settings_as: None,
        }
    }
}
