//! Which entries of `secrets` the imported files need.

use std::path::PathBuf;

use super::config::{self, Counterparts, Entry, SOPS_CONFIG};
use super::holders::Holders;
use super::sops_file::Opened;
use crate::check::secrets::{GeneratorInput, Policies};
use crate::config::Config;
use crate::sealed::format::Format;
use crate::secrets::files::read;
use crate::secrets::run::{Failure, fail_on};

/// The new `.ksp.yaml`: an entry for each creation rule, and before them one for each file that needs more than that.
pub(super) fn configure(
    old: &str,
    opened: &[Opened],
    rules: &[config::Rule],
    counterparts: &mut Counterparts,
) -> Result<(String, Config), Failure> {
    let root = counterparts.root.clone();
    let existing = Config::find(&root)?;
    let mut general = Vec::new();
    for rule in rules {
        // A rule whose keys have no counterpart keeps its paths from falling to a later rule's readers.
        let recipients = counterparts.of(&rule.holders).unwrap_or_else(|why| {
            counterparts.notes.insert(format!("a rule of {SOPS_CONFIG} gets no recipients, since {why}"));
            Vec::new()
        });
        match rule.patterns(&root) {
            Ok(paths) if existing.secrets.iter().any(|entry| entry.paths.written == paths) => {}
            Ok(paths) => general.push(Entry { paths, recipients, fields: Vec::new() }),
            Err(why) => drop(counterparts.notes.insert(why)),
        }
    }
    let (policies, (_, draft)) = (Policies::default(), config::with_entries(old, &root, &[], &general)?);
    policies.assume(draft.clone());
    let (mut special, mut problems) = (Vec::<Entry>::new(), Vec::new());
    for Opened { file, format, fields, .. } in opened {
        let holders = rules
            .iter()
            .find(|rule| rule.matches(&file.path))
            .map_or_else(|| Holders::read(&file.metadata), |rule| rule.holders.clone());
        let chosen = existing
            .secret_rule(&file.path)
            .filter(|rule| !rule.recipients.is_empty() && counterparts.given.is_empty());
        let recipients = match chosen.map_or_else(|| counterparts.of(&holders), |rule| Ok(rule.recipients.clone())) {
            Ok(recipients) => recipients,
            Err(why) => {
                problems.push(format!("{}: {why}", file.name().display()));
                continue;
            }
        };
        let policy = policies.of(&file.path)?;
        let is_found = *format == Format::Manifests || *format != Format::Nested && policy.holds_secrets();
        // The other parts of a generated Secret are encrypted along with it, so they need recipients too.
        let siblings =
            policy.readers.iter().flat_map(|input| other_parts(input, &policies)).filter(|path| *path != file.path);
        let mut paths: Vec<PathBuf> = siblings
            .filter(|path| draft.secret_rule(path).is_none() && !opened.iter().any(|each| each.file.path == *path))
            .collect();
        if !is_found || draft.secret_rule(&file.path).is_none_or(|rule| rule.recipients != recipients) {
            paths.push(file.path.clone());
        }
        let pattern = |path: &PathBuf| {
            format!("/{}", globset::escape(&path.strip_prefix(&root).unwrap_or(path).to_string_lossy()))
        };
        match special.iter_mut().find(|entry| entry.recipients == recipients && entry.fields == *fields) {
            _ if paths.is_empty() => {}
            Some(entry) => entry.paths.extend(paths.iter().map(pattern)),
            None => {
                special.push(Entry { paths: paths.iter().map(pattern).collect(), recipients, fields: fields.clone() })
            }
        }
    }
    fail_on(problems)?;
    config::with_entries(old, &root, &special, &general)
}

/// The files of the generator that `input` belongs to, with its kustomization if that has literals.
fn other_parts(input: &GeneratorInput, policies: &Policies) -> Vec<PathBuf> {
    let all = policies.inputs_in(input.kustomization.parent().unwrap_or(&input.kustomization));
    let own = all.iter().filter(|other| other.secret_index == input.secret_index).map(|other| other.path.clone());
    let has_literals =
        read(&input.kustomization).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"literals").is_some());
    own.chain(has_literals.then(|| input.kustomization.clone())).collect()
}
