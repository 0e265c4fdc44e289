//! Judging files as they lie. Of a file that a build uses, only the text is checked here.

use std::hint::black_box;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::object::Object;
use super::previous::Stored;
use super::read::Collect;
use super::refs::Facts;
use super::run::{Run, guarded};
use super::verdict::Case;
use super::{exported, fission, malformed, suppress, unused};
use crate::builders::Role;
use crate::files::{Input, Skip, Source};
use crate::report::{Diagnostic, Report};
use crate::sync::lock;

/// Left to itself, rayon makes so few tasks that the last one keeps the other threads waiting.
const FILES_PER_TASK: usize = 128;
/// Files of the same kinds run the same code, and the processor is a tenth faster if they follow each other. They are
/// sorted this many at a time, so that the threads share that work.
const FILES_SORTED_TOGETHER: usize = 1 << 13;
const FILES_FETCHED_TOGETHER: usize = 32;

/// What is kept of the objects once they are judged, so that memory stays near the size of the text.
#[derive(Default)]
pub(super) struct Judged {
    pub report: Report,
    /// For the checks across files.
    pub facts: Vec<Facts>,
    /// The files that may have an ignore comment.
    pub commented: Vec<Arc<Source>>,
}

impl Collect for Judged {
    fn append(&mut self, mut other: Judged) {
        self.report.append(other.report);
        self.facts.append(&mut other.facts);
        self.commented.append(&mut other.commented);
    }
}

impl Run<'_> {
    /// Each input comes with its index in the tree. The facts come apart from the rest, in the lists that the tasks
    /// have made, since joining them would copy them all.
    pub fn judge_files(&self, inputs: &[(usize, &Input)]) -> (Judged, Vec<Vec<Facts>>) {
        let progress = self.workspace.options.progress.files();
        progress.start(inputs.len());
        let all = Mutex::new(Judged::default());
        let judge_some = |inputs: &[(usize, &Input)]| {
            let mut judged = Judged { facts: Vec::with_capacity(inputs.len()), ..Judged::default() };
            for &(index, input) in inputs.chunks(FILES_FETCHED_TOGETHER).inspect(|some| fetch(some)).flatten() {
                let outcome = guarded(&input.source.name, || self.judge_file(index, input, &mut judged));
                judged.report.failures.extend(outcome.err());
            }
            progress.advance(inputs.len());
            let facts = std::mem::take(&mut judged.facts);
            lock(&all).append(judged);
            facts
        };
        let mut inputs = inputs.to_vec();
        inputs.par_chunks_mut(FILES_SORTED_TOGETHER).for_each(|some| some.sort_by_cached_key(|(_, it)| it.kinds));
        let per_task = inputs.len().div_ceil(8 * rayon::current_num_threads()).clamp(1, FILES_PER_TASK);
        let facts = inputs.par_chunks(per_task).with_max_len(1).map(judge_some).collect();
        let mut all = std::mem::take(&mut *lock(&all));
        // The tasks end in any order, and a report sorts all but these.
        all.report.failures.sort();
        (all, facts)
    }

    fn judge_file(&self, index: usize, input: &Input, judged: &mut Judged) {
        let (reader, source) = (self.workspace.reader(input), &input.source);
        let outcome = match self.workspace.roles[index] {
            None => self.judge_plain_file(index, input, judged),
            Some(Role::Manifest) => {
                reader.read(judged, |object, judged| self.check_as_written(&object, input, &mut judged.report))
            }
            // kustomize reads these with a parser of its own, and its build says what is wrong with them.
            Some(Role::Resource | Role::Patch) => {
                let outcome =
                    reader.read(judged, |object, judged| self.check_as_written(&object, input, &mut judged.report));
                let about_text = outcome.unwrap_or_default().into_iter();
                Ok(about_text.filter(|each| !malformed::is_about_reading(&each.finding)).collect())
            }
            Some(_) => Ok(Vec::new()),
        };
        let holds_objects = outcome.is_ok()
            && !matches!(self.workspace.roles[index], Some(Role::Data | Role::Template | Role::Kustomization));
        let outcome = if holds_objects { outcome } else { self.check_secrets_in(input, outcome) };
        let report = &mut judged.report;
        match outcome {
            Err(why) => report.skip(why, 1),
            Ok(diagnostics) => {
                let unchecked = diagnostics.iter().filter(|each| each.finding.is_unchecked()).count();
                report.objects += unchecked;
                report.unchecked += unchecked;
                report.files.push(source.clone());
                judged.commented.extend(suppress::may_have_comments(source).then(|| source.clone()));
                self.record(diagnostics, report);
            }
        }
        if source.is_stdin() && source.text.trim().is_empty() {
            report.failures.push("standard input is empty: did the command before the pipe fail?".into());
        }
    }

    /// A file without objects may hold secrets, and then it counts as checked.
    fn check_secrets_in(&self, input: &Input, outcome: Result<Vec<Diagnostic>, Skip>) -> Result<Vec<Diagnostic>, Skip> {
        let found = self.workspace.secrets.check_file(&input.source);
        let is_named = || self.workspace.options.config.names_secret_file(input.origin());
        if found.is_empty() && !is_named() { outcome } else { Ok([outcome.unwrap_or_default(), found].concat()) }
    }

    fn judge_plain_file(&self, index: usize, input: &Input, judged: &mut Judged) -> Result<Vec<Diagnostic>, Skip> {
        let (plans, first) = (&self.workspace.plans, judged.facts.len());
        let is_part = unused::is_part(input, self.workspace);
        let mut diagnostics = self.workspace.reader(input).read(judged, |object, judged| {
            self.check_as_written(&object, input, &mut judged.report);
            self.judge_plain_object(index, input, &object, is_part, judged);
        })?;
        if let Some(facts) = judged.facts.get(first).filter(|_| !is_part) {
            let left_out = unused::left_out(input, plans);
            diagnostics.extend(left_out.map(|finding| Diagnostic::bare(finding, &input.source, facts.name)));
        }
        Ok(diagnostics)
    }

    /// The checks of an object as it stands in its file, which may be a patch.
    fn check_as_written(&self, object: &Object, input: &Input, report: &mut Report) {
        self.record(self.workspace.secrets.check(object, &input.folder), report);
        self.record(exported::check(object).filter(|_| !self.workspace.is_given_as_state(object.origin())), report);
    }

    fn judge_plain_object(&self, index: usize, input: &Input, object: &Object, is_part: bool, judged: &mut Judged) {
        let (workspace, report) = (self.workspace, &mut judged.report);
        let (objects, unchecked) = (report.objects, report.unchecked);
        let namespace = workspace.options.namespace.as_deref();
        let stored = workspace.previous.of(object, None);
        let sent = fission::as_sent(&object.document, input, namespace);
        let old_sent = stored.and_then(|stored| fission::as_sent(stored.document, input, namespace));
        let stored = stored.map(|stored| Stored { document: old_sent.as_ref().unwrap_or(stored.document), ..stored });
        let case = workspace.case(object, &workspace.state.cluster, stored);
        let case = Case { sent: sent.as_ref().unwrap_or(case.sent), ..case };
        let mut findings = if is_part { Vec::new() } else { workspace.judge(case, report) };
        let is_partial = is_part || unused::is_partial(input, &workspace.plans, object, &findings);
        findings.extend(workspace.secrets.check_built(&object.document));
        if is_partial {
            (report.objects, report.unchecked, findings) = (objects + 1, unchecked + 1, vec![unused::part_notice()]);
        } else if input.folder.fission_specs.is_none() {
            // A spec folder has its own checks across files.
            judged.facts.push(Facts::of(object, index, namespace));
        }
        self.record(workspace.placed(object, findings), report);
    }
}

/// Brings texts that were read long ago back into the processor's cache. It then waits for them all at one time.
fn fetch(inputs: &[(usize, &Input)]) {
    const CACHE_LINE: usize = 64;
    /// From there on, the processor sees by itself that a text is read in order.
    const MOST_LINES: usize = 64;
    let sources = || inputs.iter().map(|(_, input)| &input.source);
    // Judging a file also changes its count of references.
    black_box(sources().map(|source| source.text.len() + Arc::strong_count(source)).sum::<usize>());
    for source in sources() {
        black_box(source.text.as_bytes().iter().step_by(CACHE_LINE).take(MOST_LINES).fold(0, |all, byte| all ^ byte));
    }
}
