//! Judging every object of a run.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;

use super::overlays::{self, Overlay};
use super::read::{Reader, Reading};
use super::refs::{self, Facts};
use super::{FILES_PER_TASK, Input, Object, Session, fission, malformed};
use crate::admission::admit_with_every_rule;
use crate::builders::kustomize::Role;
use crate::cluster::Cluster;
use crate::config::UnknownKinds;
use crate::document::{Document, FieldPath, Span};
use crate::files::classify;
use crate::finding::{Finding, Scaffold, Severity, rules};
use crate::report::{Diagnostic, Place, Report};
use crate::request::{Operation, Request};
use crate::rules::common::api;

rules! {
    /// sops has encrypted this document, so its values cannot be judged. It does not count as a plain Secret.
    SOPS = Unchecked "unchecked/sops" in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n  password: ENC[AES256_GCM,data:Tr7o,type:str]\nsops:\n  version: 3.9.0",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: login";
}

type GroupKind = (String, String);

/// What is kept of an object once it is judged.
enum Note {
    /// For the checks across files.
    Facts(Facts),
    /// Its kind has no schema: the group and kind, and the notice to give if it is the first.
    Unknown(GroupKind, Box<Diagnostic>),
}

impl Session {
    /// Judges everything.
    pub fn check(&mut self) -> Report {
        let (mut report, mut facts, mut unknown) = self.pass();
        if self.context.learn(&unknown.iter().map(|(kind, _)| kind.clone()).collect()) {
            (report, facts, unknown) = self.pass();
        }
        report.append(std::mem::take(&mut self.opening));
        report.diagnostics.extend(self.across_files(&facts));
        report.diagnostics.extend(fission::check_folders(&self.inputs));
        report.diagnostics.extend(self.notices(unknown));
        if self.inputs.iter().any(|input| input.source.is_stdin() && input.source.text.trim().is_empty()) {
            report.failures.push("standard input is empty: did the command before the pipe fail?".into());
        }
        self.finish(&mut report, true);
        report
    }

    fn reader<'a>(&self, input: &'a Input) -> Reader<'a> {
        Reader { input, allow_placeholders: self.context.allow_placeholders, only_at: None }
    }

    fn pass(&self) -> (Report, Vec<Facts>, Vec<(GroupKind, Diagnostic)>) {
        let files = self
            .inputs
            .par_iter()
            .with_max_len(FILES_PER_TASK)
            .enumerate()
            .fold(Reading::default, |all, (index, input)| {
                all.merge(guarded(&input.source.name, || self.judge_file(index, input)))
            });
        let builds = self
            .overlays
            .par_iter()
            .map(|overlay| guarded(overlay.closure.top().folder(), || self.judge_build(overlay)));
        let Reading { report, collected, .. } = Reading::join(files.chain(builds).collect());
        let mut unknown = Vec::new();
        // Written so that the facts stay in the memory that the notes had.
        let facts = collected.into_iter().filter_map(|note| match note {
            Note::Facts(facts) => Some(facts),
            Note::Unknown(kind, notice) => {
                unknown.push((kind, *notice));
                None
            }
        });
        let facts = facts.collect();
        (report, facts, unknown)
    }

    /// Every shard reads every file for its notes, so that all agree on what holds across files.
    fn judge_file(&self, index: usize, input: &Input) -> Reading<Note> {
        let mut reading = match input.role {
            Some(Role::Resource | Role::Patch) | None => {
                self.reader(input).read(|object, reading| self.visit(index, &object, reading))
            }
            Some(Role::Data | Role::Folder | Role::Kustomization) => Reading::default(),
        };
        if input.role.is_some() {
            // kustomize reads these, with a parser of its own, and its build says what is wrong with them.
            let mut diagnostics = reading.report.diagnostics;
            diagnostics.retain(|each| input.is_listed && !malformed::is_about_reading(&each.finding));
            reading.report = Report { diagnostics, files: vec![input.source.clone()], ..Report::default() };
        }
        if !input.is_owned {
            reading.report = Report::default();
        }
        reading
    }

    /// Takes the notes on an object of the `index`-th file, and judges it unless it is only a part of a build.
    fn visit(&self, index: usize, object: &Object, Reading { report, collected, .. }: &mut Reading<Note>) {
        let (input, cluster, namespace) =
            (&self.inputs[index], &self.context.cluster, self.options.namespace.as_deref());
        collected.extend(unknown_kind(object, cluster).map(|(kind, notice)| Note::Unknown(kind, Box::new(notice))));
        if input.is_listed && input.is_owned && object.document.is_secret() && !classify::is_sops(&object.document) {
            report.diagnostics.extend(object.diagnostics(self.secrets.check(object.origin(), &object.document)));
        }
        if input.is_unused_part {
            return report.append(Report::unjudged(1, overlays::unused_part(object)));
        }
        // A spec folder has its own checks across files.
        if input.role.is_none() && input.site.fission_specs.is_none() {
            collected.push(Note::Facts(Facts::of(object, index, namespace)));
        }
        if input.role.is_none() && input.is_owned {
            let as_sent = |document| fission::as_sent(document, input, namespace);
            let old = self.previous.of(object, None);
            let (sent, old_sent) = (as_sent(&object.document), old.and_then(as_sent));
            let document = sent.as_ref().unwrap_or(&object.document);
            self.judge_object(object, document, cluster, old_sent.as_ref().or(old), report);
        }
    }

    fn judge_build(&self, overlay: &Overlay) -> Reading<Note> {
        let own_cluster = self.cluster_of(overlay);
        let cluster = own_cluster.as_ref().unwrap_or(&self.context.cluster);
        let (mut report, mut facts) = (overlay.report.clone(), Vec::new());
        for (index, object) in overlay.objects.iter().enumerate() {
            // Any other Secret was checked in its own file.
            if object.document.is_secret() && object.is_generated() {
                let findings = self.secrets.check(&object.place().source.origin, &object.document);
                report.diagnostics.extend(object.diagnostics(findings));
            }
            let old = self.previous.of(object, overlay.old_build.as_ref());
            self.judge_object(object, &object.document, cluster, old, &mut report);
            facts.push(Facts::of(object, index, self.options.namespace.as_deref()));
        }
        for fault in refs::faults(&facts, |_| &overlay.closure.top().source.origin) {
            let [subject, other] = [fault.subject, fault.other].map(|facts| &overlay.objects[facts.owner]);
            report.diagnostics.push(fault.diagnostic(subject, other.place()));
        }
        report.into()
    }

    pub(super) fn cluster_of(&self, overlay: &Overlay) -> Option<Cluster> {
        self.context
            .after_build(&overlay.closure.top().source.origin, overlay.objects.iter().map(|object| &object.document))
    }

    /// `document` is what the cluster gets for `object`.
    pub(super) fn judge_object(
        &self,
        object: &Object,
        document: &Document,
        cluster: &Cluster,
        old: Option<&Document>,
        report: &mut Report,
    ) {
        report.objects += 1;
        let mut findings = if classify::is_sops(&object.document) {
            vec![Finding::new(&SOPS, FieldPath::default().join("sops"), "what sops has encrypted is not judged")]
        } else {
            let create = Request::create(document);
            let request = Request {
                operation: if old.is_some() { Operation::Update } else { Operation::Create },
                old_object: old.filter(|old| !classify::is_sops(old)),
                namespace: create.namespace.or(self.options.namespace.as_deref()),
                origin: Some(object.origin()),
                allow_placeholders: self.context.allow_placeholders && !self.options.needs_objects
                    || self.options.allow_placeholders,
                in_list: object.in_list && !self.options.needs_objects,
                ..create
            };
            admit_with_every_rule(&request, cluster).findings
        };
        report.unchecked += usize::from(findings.iter().any(Finding::is_unchecked));
        findings.retain_mut(|finding| {
            let is_unknown = finding.rule() == api::NO_SCHEMA.id;
            if is_unknown {
                finding.severity = Severity::Error;
            }
            !is_unknown || self.options.unknown_kinds == UnknownKinds::Deny
        });
        report.diagnostics.append(&mut object.diagnostics(findings));
    }

    /// The objects at fault were dropped long ago, so their files are read again.
    fn across_files(&self, facts: &[Facts]) -> Vec<Diagnostic> {
        let mut by_file: HashMap<usize, HashMap<Span, Vec<refs::Fault>>> = HashMap::new();
        for fault in refs::faults(facts, |facts| &self.inputs[facts.owner].source.origin) {
            by_file.entry(fault.subject.owner).or_default().entry(fault.subject.span).or_default().push(fault);
        }
        let place = |facts: &Facts| Place { source: self.inputs[facts.owner].source.clone(), span: facts.name };
        let revisit = |(index, faults): (usize, HashMap<Span, Vec<refs::Fault>>)| {
            let only_at = Some(faults.keys().map(|span| span.start).collect());
            let reading = Reader { only_at, ..self.reader(&self.inputs[index]) }.read(|object, reading| {
                let faults = faults.get(&object.span).into_iter().flatten();
                reading.collected.extend(faults.map(|fault| fault.diagnostic(&object, place(fault.other))));
            });
            reading.collected
        };
        by_file.into_par_iter().filter(|(index, _)| self.inputs[*index].is_owned).flat_map_iter(revisit).collect()
    }

    /// One notice for each unknown kind, at its first object.
    pub(super) fn notices(&self, unknown: Vec<(GroupKind, Diagnostic)>) -> Vec<Diagnostic> {
        let foreign: HashSet<&Path> =
            self.inputs.iter().filter(|input| !input.is_owned).map(|input| input.source.origin.as_path()).collect();
        let mut seen = HashSet::new();
        let first = unknown
            .into_iter()
            .filter(|(kind, _)| self.options.unknown_kinds == UnknownKinds::Warn && seen.insert(kind.clone()));
        first
            .map(|(_, notice)| notice)
            .filter(|notice| !foreign.contains(notice.place.source.origin.as_path()))
            .collect()
    }
}

pub(super) fn unknown_kind(object: &Object, cluster: &Cluster) -> Option<(GroupKind, Diagnostic)> {
    let document = &object.document;
    let is_unknown = api::lacks_schema(cluster, document.group(), document.kind()) && !classify::is_sops(document);
    is_unknown.then(|| {
        ((document.group().into(), document.kind().into()), object.diagnostic(api::no_schema(document.root())))
    })
}

/// A bug of ours in one file must not cost the verdict on the others, nor pass for a verdict.
pub(super) fn guarded<T>(name: &Path, work: impl FnOnce() -> Reading<T>) -> Reading<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let failure = format!("{} was not checked, because of a bug in ksp; please report it", name.display());
        Report { failures: vec![failure], ..Report::default() }.into()
    })
}
