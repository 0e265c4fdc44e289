//! Running the builds that use the selected files, and judging what they give.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::object::Object;
use super::previous::EarlierPlans;
use super::run::{Run, guarded};
use super::selection::Selection;
use super::shard::Shard;
use super::verdict::Case;
use super::{refs, rendered};
use crate::builders::helm::NOT_FOLLOWED;
use crate::builders::kustomize::NOT_BUILT;
use crate::builders::{Build, Built, Extent, Plan, Remark, Role};
use crate::document::{Document, FileId, Node, Span, split_api_version};
use crate::files::{Files, Place};
use crate::finding::{Finding, rules};
use crate::report::{Diagnostic, Report};
use crate::schema::builtin;

rules! {
    /// Flux has no default namespace, so it cannot apply a namespaced object unless the object, its kustomization or
    /// `targetNamespace` gives it one. It is a warning if the object's earlier version had none either.
    NO_NAMESPACE = Error "flux/namespace" at Admit in crate::builders::FLUX_SCAFFOLD,
    bad: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: shop";
}

/// What the builds gave.
#[derive(Default)]
pub(super) struct Judged {
    /// The counts, the failures and the notices.
    pub report: Report,
    /// Errors and warnings, of which several builds may share one.
    diagnostics: Vec<Diagnostic>,
    idle: Vec<Diagnostic>,
    matched: HashSet<(FileId, Span)>,
    /// The plans that did not give all their objects.
    pub incomplete: Vec<Arc<Plan>>,
    /// Why builds fail, where that is in a file that is not selected.
    failures_elsewhere: Vec<Diagnostic>,
}

/// The selected files of a build.
pub(super) enum Wanted {
    All,
    Files {
        ids: HashSet<FileId>,
        /// One of them can change an object without leaving a trace in it, as a kustomization can by dropping a patch.
        may_touch_any: bool,
    },
}

impl Wanted {
    pub fn of(plan: &Plan, build: &Build, selection: &Selection, files: &Files) -> Wanted {
        if selection.has_all_of(plan) {
            return Wanted::All;
        }
        let selected = plan.files.iter().filter(|(path, _)| selection.contains(path));
        let ids: HashSet<FileId> = selected.clone().filter_map(|(path, _)| Some(files.read(path).ok()?.id)).collect();
        if build.rendering.is_some() {
            // A template answers for its own objects. Values and helpers can bring out a fault anywhere.
            let gives_objects = |id: &FileId| build.objects.iter().any(|object| object.files.contains(id));
            let has_only_templates = selected.clone().all(|(_, role)| matches!(role, Role::Template | Role::Manifest));
            let is_narrow = has_only_templates && ids.iter().all(gives_objects);
            return if is_narrow { Wanted::Files { ids, may_touch_any: false } } else { Wanted::All };
        }
        Wanted::Files {
            ids,
            may_touch_any: selected
                .into_iter()
                .any(|(_, role)| !matches!(role, Role::Manifest | Role::Resource | Role::Patch)),
        }
    }

    fn has(&self, file: FileId) -> bool {
        match self {
            Wanted::All => true,
            Wanted::Files { ids, .. } => ids.contains(&file),
        }
    }

    fn may_touch_any(&self) -> bool {
        matches!(self, Wanted::All | Wanted::Files { may_touch_any: true, .. })
    }

    pub fn touches(&self, built: &Built) -> bool {
        self.may_touch_any() || built.files.iter().any(|&file| self.has(file))
    }

    /// Whether a selected file has written some of what the finding is about.
    fn is_concerned(&self, diagnostic: &Diagnostic, document: &Document) -> bool {
        fn has_written(wanted: &Wanted, node: Node) -> bool {
            node.origin().is_some_and(|origin| wanted.has(origin.file))
                || node.children().any(|it| has_written(wanted, it))
        }
        self.has(diagnostic.place.source.id)
            || diagnostic.finding.places().any(|path| has_written(self, document.root().nearest(path).0))
    }
}

impl Run<'_> {
    pub fn judge_builds(&self, plans: &[&Arc<Plan>], shard: Shard) -> Judged {
        let progress = self.workspace.options.progress.builds();
        progress.start(plans.len());
        let judge = |plan: &&Arc<Plan>| {
            let judged = guarded(&plan.name.folder, || self.judge_plan(plan)).unwrap_or_else(|failure| {
                let mut judged = Judged::default();
                judged.report.failures.push(failure);
                judged
            });
            progress.advance(1);
            judged
        };
        let mut judged = plans.par_iter().with_max_len(1).map(judge).reduce(Judged::default, Judged::join);
        let failures = self.blame_or_excuse(std::mem::take(&mut judged.failures_elsewhere), shard);
        self.keep(failures, &mut judged);
        let idle = self.idle_everywhere(&mut judged);
        self.keep(idle, &mut judged);
        fold_shared(std::mem::take(&mut judged.diagnostics)).into_iter().for_each(|each| judged.report.add(each));
        judged
    }

    /// A file is not to blame for a fault elsewhere in its build, but neither has it been judged. A commit may be.
    fn blame_or_excuse(&self, failures: Vec<Diagnostic>, shard: Shard) -> Vec<Diagnostic> {
        // These builds have no selected file, so they are in no shard's part.
        let after_deletions =
            if shard.index == 0 { self.workspace.failures_after_deletions(self.selection) } else { Vec::new() };
        let blame = self.workspace.blame(failures.iter().chain(&after_deletions));
        let is_new = |failure: &Diagnostic| blame.is_new(failure);
        let excused = |Diagnostic { place, builds, .. }| {
            let message = format!("a build that uses these files fails at {place}");
            let finding = Finding::whole(&NOT_BUILT, message, "check that file to see why");
            Diagnostic { builds, ..Remark::new(finding, place).into() }
        };
        let of_selected = failures.into_iter().map(|failure| if is_new(&failure) { failure } else { excused(failure) });
        of_selected.chain(after_deletions.into_iter().filter(is_new)).collect()
    }

    fn judge_plan(&self, plan: &Arc<Plan>) -> Judged {
        let earlier = self.workspace.previous.earlier_plans(plan);
        let judge = |plan: Arc<Plan>| {
            let mut judged = Judged::default();
            for (plan, build) in self.workspace.builds_of(&plan) {
                self.judge_build(&plan, build, &earlier, &mut judged);
            }
            judged
        };
        let selected = plan.expand().into_par_iter().filter(|plan| self.selection.has_any_of(plan));
        selected.map(judge).reduce(Judged::default, Judged::join)
    }

    fn judge_build(&self, plan: &Arc<Plan>, mut build: Build, earlier: &EarlierPlans, judged: &mut Judged) {
        let (workspace, files) = (self.workspace, &self.workspace.tree.files);
        let (wanted, plan) = (Wanted::of(plan, &build, self.selection, files), &plan.as_applied(&build));
        self.take_remarks(plan, &mut build, &wanted, judged);
        let objects: Vec<Object> = build.objects.iter().map(|built| Object::built(built, plan, files)).collect();
        let cluster = workspace.state.after_build(plan, objects.iter().map(|object| &object.document));
        let mut earlier = workspace.previous.earlier_build_among(earlier, plan);
        judged.report.failures.append(&mut earlier.failures);
        if let Some(first) = objects.first().filter(|_| earlier.has_failed) {
            let message = "objects are judged as new, since their build fails at the earlier revision";
            self.keep([first.diagnostic(Finding::new(&NOT_BUILT, Default::default(), message))], judged);
        }

        for (object, _) in objects.iter().zip(&build.objects).filter(|(_, built)| wanted.touches(built)) {
            let case = workspace.case(object, &cluster, workspace.previous.of(object, Some(&earlier)));
            let mut findings = workspace.judge(case, &mut judged.report);
            findings.extend(plan.applying.requires_namespace.then(|| missing_namespace(case)).flatten());
            findings.extend(workspace.secrets.check_built(&object.document));
            let was_judged = !findings.iter().any(Finding::is_unchecked);
            let placed = workspace.placed(object, findings);
            let weighed = placed.filter_map(|each| match &build.rendering {
                Some(rendering) => rendered::weigh(each, &object.document, plan, rendering, files),
                None => Some(each).filter(|each| each.is_notice() || wanted.is_concerned(each, &object.document)),
            });
            let weighed: Vec<Diagnostic> = weighed.collect();
            judged.report.unchecked += usize::from(was_judged && weighed.iter().any(|it| it.finding.is_unchecked()));
            self.keep(weighed, judged);
        }
        if build.rendering.as_ref().is_some_and(|it| it.pulled_at.is_some() || it.only_known_values.is_some()) {
            return;
        }
        let namespace = plan.applying.namespace.as_deref().or(workspace.options.namespace.as_deref());
        let across = refs::within_build(&objects, namespace, build.extent == Extent::Whole);
        self.keep(across.into_iter().filter(|each| wanted.has(each.place.source.id)), judged);
    }

    /// Takes what a build says of itself.
    fn take_remarks(&self, plan: &Arc<Plan>, build: &mut Build, wanted: &Wanted, judged: &mut Judged) {
        let in_build = |remark: Remark| Diagnostic::of_build(remark, &plan.name);
        let is_wanted = |remark: &Remark| {
            let mut places = std::iter::once(&remark.place).chain(remark.related.iter().map(|(place, _)| place));
            places.any(|place| wanted.has(place.source.id))
                || remark.finding.is_unchecked() && build.extent != Extent::Whole
        };
        let (remarks, others): (Vec<_>, Vec<_>) = std::mem::take(&mut build.remarks).into_iter().partition(is_wanted);
        if build.extent == Extent::Failed && !remarks.iter().any(|remark| remark.finding.is_error()) {
            judged.failures_elsewhere.extend(others.into_iter().find(|remark| remark.finding.is_error()).map(in_build));
        }
        // Like a chart that is not at hand, what a sync would deploy counts as one object.
        let unfollowed = remarks.iter().filter(|remark| remark.finding.rule() == NOT_FOLLOWED.id).count();
        judged.report.objects += unfollowed;
        judged.report.unchecked += unfollowed;
        self.keep(remarks.into_iter().map(in_build), judged);
        judged.idle.extend(std::mem::take(&mut build.idle).into_iter().map(Diagnostic::from));
        judged.matched.extend(build.matched.iter().map(key_of));
        judged.report.failures.append(&mut build.failures);
        if build.extent != Extent::Whole {
            judged.report.objects += build.left_out.max(1);
            judged.report.unchecked += build.left_out.max(1);
            judged.incomplete.push(plan.clone());
        }
    }

    /// The entries that match nothing in any build. All builds that use a selected file have been run.
    fn idle_everywhere(&self, judged: &mut Judged) -> Vec<Diagnostic> {
        let unknown: HashSet<_> = judged.incomplete.iter().flat_map(|plan| plan.paths()).collect();
        let mut idle = std::mem::take(&mut judged.idle);
        idle.retain(|Diagnostic { place, .. }| {
            let file = place.source.origin.as_path();
            self.selection.contains(file) && !unknown.contains(file) && judged.matched.insert(key_of(place))
        });
        idle
    }

    fn keep(&self, diagnostics: impl IntoIterator<Item = Diagnostic>, judged: &mut Judged) {
        for diagnostic in diagnostics.into_iter().filter_map(|each| self.suppression.apply(each)) {
            if diagnostic.is_notice() { judged.report.add(diagnostic) } else { judged.diagnostics.push(diagnostic) }
        }
    }
}

impl Judged {
    fn join(mut self, mut other: Judged) -> Judged {
        self.report.append(other.report);
        self.diagnostics.append(&mut other.diagnostics);
        self.idle.append(&mut other.idle);
        self.matched.extend(other.matched);
        self.incomplete.append(&mut other.incomplete);
        self.failures_elsewhere.append(&mut other.failures_elsewhere);
        self
    }
}

fn key_of(place: &Place) -> (FileId, Span) {
    (place.source.id, place.span)
}

fn missing_namespace(Case { object, cluster, stored, .. }: Case) -> Option<Finding> {
    let document = Some(&*object.document).filter(|document| document.namespace().is_none())?;
    let (group, version) = split_api_version(document.api_version());
    let is_namespaced = match builtin::kind(group, version, document.kind()) {
        Some(kind) => kind.namespaced,
        None => cluster.definition(group, document.kind(), Some(object.origin()))?.is_namespaced(),
    };
    let message = format!("this {} has no namespace, and Flux has no default one", document.kind());
    let mut finding = Finding::new(&NO_NAMESPACE, document.root().dig("metadata.namespace").path(), message);
    finding.help("set `metadata.namespace`, the kustomization's `namespace`, or `targetNamespace`");
    // If the cluster has the object as it was, with no namespace either, then something we cannot see supplies one.
    if stored.is_some_and(|stored| stored.document.namespace().is_none()) {
        finding.warning();
    }
    is_namespaced.then_some(finding)
}

/// Makes one of the diagnostics that report the same fault for different builds.
pub(super) fn fold_shared(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // An overlay's prefix changes names in a message, and its patches change indexes in a path.
    fn fault(each: &Diagnostic) -> impl Ord + use<'_> {
        let field = each.finding.path.segments().last().and_then(|segment| segment.key());
        (key_of(&each.place), each.finding.rule(), each.finding.severity, field)
    }
    diagnostics.par_sort_by(|a, b| (fault(a), a.order()).cmp(&(fault(b), b.order())));
    // A component that one build uses many times has its faults as often.
    diagnostics.dedup_by(|a, b| fault(a) == fault(b) && a.builds == b.builds && a.finding.message == b.finding.message);
    let mut folded: Vec<Diagnostic> = Vec::with_capacity(diagnostics.len());
    // The n-th finding that a build has at one place joins the n-th of the builds before it.
    let (mut first, mut offset, mut last_build) = (0, 0, None);
    for mut diagnostic in diagnostics {
        if folded.get(first).is_none_or(|earlier| fault(earlier) != fault(&diagnostic)) {
            (first, last_build) = (folded.len(), None);
        }
        let build = diagnostic.builds.first().cloned();
        offset = if build == last_build && first < folded.len() { offset + 1 } else { 0 };
        last_build = build;
        match folded.get_mut(first + offset) {
            Some(earlier) => earlier.builds.append(&mut diagnostic.builds),
            None => folded.push(diagnostic),
        }
    }
    folded
}
