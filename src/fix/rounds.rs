//! Fixing until nothing is left to fix, and telling a report what could be fixed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::proposal::{Proposal, may_have_a_fix, propose};
use super::trial::Trials;
use crate::check::{Error, Findings, Selection, Workspace};
use crate::files::{self, Replacement, Source};
use crate::report::{Diagnostic, Report, TextFix};
use crate::yaml;

/// A fix may open the way for another, and two that touch the same text take turns.
const MOST_ROUNDS: usize = 20;
/// What a round has not confirmed by then is left unfixed, so that the time stays a multiple of one check's.
const MOST_TRIALS: usize = 64;
/// A check that only says what could be fixed has far less time for that.
const MOST_TRIALS_FOR_A_REPORT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Safety {
    SafeOnly,
    GuessesToo,
}

/// What fixing has made of some files, in memory.
#[derive(Default)]
pub(crate) struct Fixed {
    /// By absolute path, each file as it was and its new text.
    pub files: BTreeMap<PathBuf, (Arc<Source>, Arc<String>)>,
    pub findings: usize,
}

/// The proposals for some files as the workspace has them now.
struct Round {
    before: Findings,
    proposals: Vec<Proposal>,
}

impl Safety {
    fn allows(self, proposal: &Proposal) -> bool {
        proposal.fix.is_safe || self == Safety::GuessesToo
    }
}

impl Round {
    fn of(workspace: &Workspace, files: &BTreeSet<PathBuf>) -> Round {
        let (scope, uses) = (workspace.selection_around(files), workspace.uses(files.iter().map(PathBuf::as_path)));
        let before = workspace.all_findings(&scope);
        let mut by_file: BTreeMap<&Path, Vec<&Diagnostic>> = BTreeMap::new();
        for diagnostic in before.diagnostics.iter().filter(|it| files.contains(&it.place.source.origin)) {
            by_file.entry(&diagnostic.place.source.origin).or_default().push(diagnostic);
        }
        let of_file =
            |(file, all): (&Path, Vec<_>)| propose(workspace, &all, uses.get(file).map_or(&[], Vec::as_slice));
        let proposals = by_file.into_par_iter().flat_map_iter(of_file).collect();
        Round { before, proposals }
    }

    fn trials<'a>(&'a self, proposals: &'a [Proposal]) -> Trials<'a> {
        Trials { before: &self.before, proposals }
    }
}

/// The selected files in which one of `diagnostics` may have a fix.
fn files_to_fix(diagnostics: &[Diagnostic], selection: &Selection) -> BTreeSet<PathBuf> {
    let sources = diagnostics.iter().filter(|it| may_have_a_fix(&it.finding)).map(|it| &it.place.source);
    sources.filter(|it| !it.is_stdin() && selection.contains(&it.origin)).map(|it| it.origin.clone()).collect()
}

/// Fixes the selected files in the workspace, which then has their new texts.
pub(crate) fn fix_all(workspace: &mut Workspace, selection: &Selection, safety: Safety) -> Result<Fixed, Error> {
    let (mut fixed, files) =
        (Fixed::default(), files_to_fix(&workspace.all_findings(selection).diagnostics, selection));
    for _ in (0..MOST_ROUNDS).filter(|_| !files.is_empty()) {
        let mut round = Round::of(workspace, &files);
        round.proposals.retain(|proposal| safety.allows(proposal));
        let trials = round.trials(&round.proposals);
        let kept = trials.confirmed(workspace, MOST_TRIALS);
        let texts = trials.lay(workspace, &kept)?;
        for source in kept.iter().map(|&index| &round.proposals[index].diagnostic.place.source) {
            let file = fixed.files.entry(source.origin.clone()).or_insert_with(|| (source.clone(), Arc::default()));
            file.1 = texts[source.origin.as_path()].clone();
        }
        fixed.findings += kept.len();
        if kept.is_empty() {
            break;
        }
    }
    Ok(fixed)
}

/// Gives the findings of `report` the fixes that `safety` allows, and counts the guesses that it does not. Those are
/// not tried. The workspace is left in any state.
pub(crate) fn annotate(workspace: &mut Workspace, selection: &Selection, safety: Safety, report: &mut Report) {
    let files = files_to_fix(&report.diagnostics, selection);
    if files.is_empty() {
        return;
    }
    let mut round = Round::of(workspace, &files);
    let (allowed, guesses): (Vec<_>, Vec<_>) = round.proposals.drain(..).partition(|proposal| safety.allows(proposal));
    let name = |it: &Diagnostic| (it.place.source.id, it.place.span, it.finding.rule(), it.finding.message.clone());
    let kept = round.trials(&allowed).confirmed(workspace, MOST_TRIALS_FOR_A_REPORT);
    let kept = kept.into_iter().map(|index| &allowed[index]);
    let fixes: HashMap<_, &TextFix> = kept.map(|it| (name(&it.diagnostic), &it.fix)).collect();
    for diagnostic in &mut report.diagnostics {
        diagnostic.fix = fixes.get(&name(diagnostic)).map(|&fix| Box::new(fix.clone()));
    }
    let guessed: BTreeSet<_> = guesses.iter().map(|it| name(&it.diagnostic)).collect();
    report.guessable = report.diagnostics.iter().filter(|it| guessed.contains(&name(it))).count();
}

/// The findings in `file` that are wanted and have a fix, each tried by itself. The workspace is left as it was.
pub(crate) fn fixes_for(
    workspace: &mut Workspace,
    file: &Path,
    is_wanted: impl Fn(&Diagnostic) -> bool,
) -> Result<Vec<Diagnostic>, Error> {
    const MOST: usize = 16;
    let (round, mut fixable) = (Round::of(workspace, &BTreeSet::from([file.to_owned()])), Vec::new());
    for proposal in round.proposals.iter().filter(|it| is_wanted(&it.diagnostic)).take(MOST) {
        let trials = round.trials(std::slice::from_ref(proposal));
        if !trials.confirmed(workspace, 1).is_empty() {
            fixable.push(Diagnostic { fix: Some(Box::new(proposal.fix.clone())), ..proposal.diagnostic.clone() });
        }
        trials.lay(workspace, &[])?;
    }
    Ok(fixable)
}

impl Fixed {
    /// Replaces all of the files or none, each in the encoding that it has.
    pub fn write(&self) -> Result<(), String> {
        let mut contents = Vec::new();
        for (path, (source, text)) in &self.files {
            let unwritten = |why: &dyn std::fmt::Display| {
                format!("cannot fix {}: {why}; no file was changed", source.name.display())
            };
            let old = Source::bytes(path).map_err(|error| unwritten(&error))?;
            let decoded = yaml::decode(&old);
            if decoded.text != *source.text {
                return Err(unwritten(&"something else changed it in the meantime"));
            }
            contents.push((path, old, decoded.encoding.encode(text)));
        }
        if contents.is_empty() {
            return Ok(());
        }
        let replacements =
            contents.iter().map(|(path, old, new)| Replacement { path, old: Some(old), new, is_plain: false });
        let replacements: Vec<Replacement> = replacements.collect();
        files::replace_all(&replacements).map_err(|error| error.to_string())
    }
}
