//! The first step: reading the files that were asked for, and the rest of their repository.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::options::{Error, Options};
use super::selection::Selection;
use crate::cluster::CRD;
use crate::files::{self, Entry, Files, Input, KUSTOMIZATIONS, ReadError, Reading, Skipped, Take, Tree};

/// What there is to say about the files that were asked for and were not read.
#[derive(Default)]
pub(super) struct Unread {
    pub skipped: Vec<Skipped>,
    pub too_large: Vec<Entry>,
    pub failures: Vec<String>,
}

/// The tree starts with the files that `options` asks for, in their order.
pub(super) fn list(options: &Options, files: Files) -> Result<(Tree, Selection, Unread), Error> {
    let (config, here) = (&options.config, std::env::current_dir()?);
    // A hook is given every file of a commit. Those that a walk would not take count only where a build reads them.
    let is_wanted = |Entry { origin, .. }: &Entry| {
        !options.pre_commit || Take::Manifests.wants(origin, config) && !origin.ancestors().any(files::is_go_vendor)
    };
    let (mut named, mut has_part) = (Vec::new(), false);
    let Reading { mut inputs, unread, listing } = files::read_paths(&files, &options.paths, config, |entry| {
        named.extend(entry.is_named.then(|| entry.origin.clone()));
        has_part |= entry.is_named && entry.folder.lies_in_a_whole();
        Some(entry).filter(is_wanted)
    });
    let skipped_by_name = listing.skipped.iter().filter(|skipped| skipped.entry.is_named);
    named.extend(skipped_by_name.map(|skipped| skipped.entry.origin.clone()));

    let on_disk = named.iter().filter(|file| file.is_file()).filter_map(|file| file.parent());
    let starts: BTreeSet<&Path> = on_disk.chain(listing.folders.iter().map(PathBuf::as_path)).collect();
    // For a named file, the walk has looked at the folders above it already.
    let may_have_part = has_part || !listing.folders.is_empty() || !listing.skipped.is_empty();
    let around =
        |start: &&Path| project_root(start, options).or_else(|| may_have_part.then(|| whole_of(start, &here))?);
    let mut surroundings: BTreeSet<PathBuf> = starts.iter().filter_map(around).collect();
    // Without a repository, the paths of Flux and Argo CD count from the current folder.
    let is_sync = |input: &Input| crate::builders::may_hold_syncs(input) && input.origin().starts_with(&here);
    if surroundings.is_empty() && !starts.is_empty() && inputs.iter().any(is_sync) {
        surroundings.insert(here.clone());
    }
    let root = surroundings.first().cloned().unwrap_or_else(|| match starts.first() {
        Some(start) if !start.starts_with(&here) => start.to_path_buf(),
        _ => project_root(&here, options).unwrap_or(here.clone()),
    });

    let unlisted: Vec<PathBuf> = surroundings.into_iter().filter(|folder| !listing.covers(folder)).collect();
    if !unlisted.is_empty() {
        inputs.append(&mut others(&files, &unlisted, &inputs, options));
    } else if starts.is_empty() && inputs.iter().any(|input| has_custom_resources(&input.source.text)) {
        // A stream may be meant for any cluster. Of the repository, only the CRDs are sure to apply.
        let mut others = others(&files, Vec::from_iter(project_root(&here, options)).as_slice(), &inputs, options);
        others.retain(|input| input.mentions_kind(CRD));
        inputs.append(&mut others);
    }

    let mut not_read = Unread { skipped: listing.skipped, failures: listing.failures, ..Unread::default() };
    for (entry, error) in unread {
        match error {
            ReadError::TooLarge => not_read.too_large.push(entry),
            error => not_read.failures.push(format!("cannot read {}: {error}", entry.name.display())),
        }
    }
    Ok((Tree::new(root, files, inputs), Selection::new(named, listing.folders), not_read))
}

/// The files below `folders` that are not `listed` yet. What is wrong with one of them is left to its own check.
fn others(files: &Files, folders: &[PathBuf], listed: &[Input], options: &Options) -> Vec<Input> {
    let listed: HashSet<&OsStr> = listed.iter().map(|input| input.origin().as_os_str()).collect();
    let names: Vec<PathBuf> = folders.iter().map(|folder| files::from_here(folder)).collect();
    let choose = |mut entry: Entry| {
        if entry.name.as_os_str().as_encoded_bytes().starts_with(b"..") {
            entry.name = files::from_here(&entry.origin);
        }
        (!listed.contains(entry.origin.as_os_str())).then_some(entry)
    };
    files::read_paths(files, &names, &options.config, choose).inputs
}

/// The repository that `folder` lies in, with any that has it as a submodule, or else the folder of `.ksp.yaml`.
fn project_root(folder: &Path, options: &Options) -> Option<PathBuf> {
    let configured = &options.config.root;
    let is_configured = !configured.as_os_str().is_empty() && folder.starts_with(configured);
    files::superproject_root(folder).or(is_configured.then_some(configured)).map(Path::to_owned)
}

/// The folder whose files bear on those in `folder`, which lies in no project. The current folder could then be a whole
/// home, so it is read only for the sake of a file that is plainly a part of something.
fn whole_of(folder: &Path, here: &Path) -> Option<PathBuf> {
    let outermost_with =
        |names: &[&str]| folder.ancestors().filter(|above| names.iter().any(|name| above.join(name).exists())).last();
    match outermost_with(&KUSTOMIZATIONS).or_else(|| outermost_with(&[files::CHART])) {
        Some(whole) if whole.starts_with(here) => Some(here.to_owned()),
        whole => whole.or_else(|| outermost_with(&[files::FISSION_MARKER])).map(Path::to_owned),
    }
}

/// Whether some `apiVersion` may be of a group that a CRD defines, which has a dot in it.
fn has_custom_resources(text: &str) -> bool {
    let is_builtin = |group: &str| crate::schema::builtin::kinds().iter().any(|kind| kind.group == group);
    text.split("apiVersion").skip(1).any(|rest| {
        let value = rest.trim_start_matches(['"', '\'', ':', ' ']);
        let group = value.split(['/', '\n']).next().unwrap_or_default();
        group.contains('.') && !is_builtin(group)
    })
}
