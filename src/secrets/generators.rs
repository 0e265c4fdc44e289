//! A generated Secret is spread over a kustomization and the files that it reads. It renders only if it is marked and
//! all its parts are encrypted, so encrypting its first part takes the others along.

use std::path::{Path, PathBuf};

use super::files::{Change, Target, blame, read, unreadable};
use super::keys::Keys;
use super::run::{Failure, fail_on};
use super::stored::{Plan, Problem, Stored};
use super::workflow::{Job, Planned, Rewritten};
use crate::check::secrets::Policies;
use crate::files::from_here;
use crate::sealed::Scheme;
use crate::sealed::format::Format;

/// Marks the generators whose files `changes` encrypt, and encrypts the rest of each generator that is newly marked.
pub(super) fn complete(changes: &mut Vec<Change>, keys: &mut Keys, policies: &Policies) -> Result<(), Failure> {
    // A file that is taken along may be read by yet another generator.
    loop {
        let count = changes.len();
        for (kustomization, index, scheme) in generators_reading(changes, |is_marked| !is_marked) {
            let position = position_of(&kustomization, changes, policies)?;
            amend(&mut changes[position], keys, |job| job.encrypt_some(|each| each == index))?;
            mark(&mut changes[position], index, scheme)?;
        }
        for path in inputs_of_newly_marked(changes, policies) {
            let position = position_of(&path, changes, policies)?;
            amend(&mut changes[position], keys, |job| job.encrypt())?;
        }
        if changes.len() == count {
            return Ok(());
        }
    }
}

/// Has the marked generators name the scheme that their files have now.
pub(super) fn follow_scheme(changes: &mut Vec<Change>, policies: &Policies) -> Result<(), Failure> {
    for (kustomization, index, scheme) in generators_reading(changes, |is_marked| is_marked) {
        let position = position_of(&kustomization, changes, policies)?;
        mark(&mut changes[position], index, scheme)?;
    }
    Ok(())
}

/// The generators that read an encrypted file of `changes`: each one's kustomization and place, and the file's scheme.
fn generators_reading(changes: &[Change], is_wanted: impl Fn(bool) -> bool) -> Vec<(PathBuf, usize, Scheme)> {
    let mut found = Vec::new();
    for change in changes.iter().filter(|change| !change.target.is_stdin()) {
        let inputs = change.target.policy.readers.iter().filter(|input| is_wanted(input.is_marked));
        found.extend(inputs.filter_map(|input| {
            Some((input.kustomization.clone(), input.secret_index?, change.result.file.scheme()?))
        }));
    }
    found
}

fn inputs_of_newly_marked(changes: &[Change], policies: &Policies) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for change in
        changes.iter().filter(|change| change.result.file.format == Format::Generators && !change.target.is_stdin())
    {
        let Some(folder) = change.target.policy.real_path.parent() else { continue };
        let is_marked_now = |index: usize| {
            change.result.file.secrets.get(index).is_some_and(|each| Scheme::from_marker(&each.marker).is_some())
        };
        let inputs = policies.inputs_in(folder);
        let inputs = inputs.iter().filter(|input| !input.is_marked && input.secret_index.is_some_and(is_marked_now));
        paths.extend(inputs.map(|input| input.path.clone()));
    }
    paths
}

/// Where the file at the absolute `path` is among `changes`. If it is not there, it is added as it is.
fn position_of(path: &Path, changes: &mut Vec<Change>, policies: &Policies) -> Result<usize, Failure> {
    let (policy, name) = (policies.of(path)?, from_here(path));
    if let Some(position) = changes.iter().position(|change| change.target.policy.real_path == policy.real_path) {
        return Ok(position);
    }
    let bytes = read(path).map_err(|error| unreadable(&name, error))?;
    let parse = || Stored::read(path, &bytes, &policy.hints).map_err(|problem| blame(&name, &problem));
    let (file, result) = (parse()?, Rewritten { file: parse()?, values: 0 });
    fail_on(file.obstacles().map(|problem| blame(&name, &problem)))?;
    changes.push(Change { target: Target::new(&name, file, policy), result });
    Ok(changes.len() - 1)
}

/// Applies a further operation to what a file is to become.
fn amend(
    change: &mut Change,
    keys: &mut Keys,
    job: impl FnOnce(Job) -> Result<Planned, Problem>,
) -> Result<(), Failure> {
    let planned = job(Job::new(&change.result.file, &mut keys.cipher(&change.target)));
    let further = planned.and_then(|planned| planned.carry_out(&change.result.file));
    let further = further.map_err(|problem| change.target.blame(&problem))?;
    change.result = Rewritten { values: change.result.values + further.values, ..further };
    Ok(())
}

fn mark(kustomization: &mut Change, index: usize, scheme: Scheme) -> Result<(), Failure> {
    let file = &kustomization.result.file;
    let plan = |(position, secret): (usize, &super::stored::Secret)| {
        let is_meant = position == index && secret.managed_by.is_none();
        is_meant.then(|| Plan { texts: secret.texts(), section: None, marker: scheme.marker() })
    };
    let plans: Vec<_> = file.secrets.iter().enumerate().map(plan).collect();
    kustomization.result.file = file.rewrite(&plans).map_err(|problem| kustomization.target.blame(&problem))?;
    Ok(())
}
