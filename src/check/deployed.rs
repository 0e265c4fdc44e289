//! The objects that `render` and `diff` work on. They are decrypted between being read and being judged.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::built::fold_shared;
use super::malformed;
use super::object::Object;
use super::options::{Error, Options};
use super::previous::EarlierBuild;
use super::run::guarded;
use super::selection::Selection;
use super::verdict::Case;
use super::workspace::Workspace;
use crate::builders::{self, BuildName, Extent, Plan};
use crate::cluster::{Cluster, ObjectKey};
use crate::document::Document;
use crate::files::{Entry, Files, Input, KUSTOMIZATIONS, Skip, Skipped, Source, from_here, lies_in};
use crate::finding::Severity;
use crate::report::{Diagnostic, Report};

/// What an apply of some paths would send. Each kustomization is built by the user's own program.
pub(crate) struct Deployed {
    workspace: Workspace,
    selection: Selection,
    plans: Vec<Arc<Plan>>,
    earlier: HashMap<Arc<BuildName>, EarlierBuild>,
}

impl Deployed {
    pub fn open(options: Options) -> Result<Deployed, Error> {
        let (workspace, selection) = Workspace::open(options, Files::default())?;
        let plans = plans(&workspace, &selection);
        let earlier = plans.iter().map(|plan| (plan.name.clone(), workspace.previous.earlier_build(plan))).collect();
        Ok(Deployed { workspace, selection, plans, earlier })
    }

    /// The objects of the files and then of the builds, with what reading had to say. No setting can turn those
    /// errors off, since each stands for objects that are missing.
    pub fn objects(&self) -> (Vec<Object>, Report) {
        let (workspace, mut objects, mut report) = (&self.workspace, Vec::new(), Report::default());
        let used: foldhash::HashSet<&Path> = self.plans.iter().flat_map(|plan| plan.paths()).collect();
        for (_, input) in workspace.inputs_in(&self.selection) {
            if used.contains(input.origin()) {
                report.files.push(input.source.clone());
            } else if self.is_stray(input.origin()) {
                report.skip(Skip::UnusedPart, 1);
            } else {
                self.read(input, &mut objects, &mut report);
            }
        }
        for (plan, mut build) in self.plans.iter().zip(self.plans.par_iter().map(|plan| plan.run()).collect::<Vec<_>>())
        {
            objects.extend(build.objects.iter().map(|built| Object::built(built, plan, &workspace.tree.files)));
            report.failures.append(&mut build.failures);
            for remark in build.remarks.into_iter().filter(|_| build.extent != Extent::Whole) {
                let mut diagnostic = Diagnostic::of_build(remark, &plan.name);
                diagnostic.finding.severity = Severity::Error;
                report.add(diagnostic);
            }
        }
        report.failures.extend(self.earlier.values().flat_map(|earlier| earlier.failures.clone()));
        report.failures.extend(workspace.unread.failures.iter().cloned());
        report.failures.extend(self.refusals());
        workspace.unread.too_large.iter().for_each(|entry| report.add(malformed::too_large(entry)));
        workspace.unread.skipped.iter().for_each(|skipped| report.skip(skipped.why, skipped.files));
        (objects, workspace.finish(report))
    }

    /// Whether a file lies in the folder of a kustomization that is built, and only a walk has come upon it.
    fn is_stray(&self, file: &Path) -> bool {
        !self.selection.names(file)
            && self.plans.iter().any(|plan| lies_in(file, &plan.name.folder) || is_in_base(file, plan))
    }

    fn read(&self, input: &Input, objects: &mut Vec<Object>, report: &mut Report) {
        let reader = super::read::Reader { allow_placeholders: false, ..self.workspace.reader(input) };
        match reader.read(objects, |object, objects| objects.push(object)) {
            Ok(diagnostics) => {
                report.files.push(input.source.clone());
                diagnostics.into_iter().for_each(|diagnostic| report.add(diagnostic));
            }
            Err(Skip::Template) => report.failures.push(format!(
                "{} is a template; render it and pipe the result into `ksp render -`, or name it under `exclude` in .ksp.yaml",
                input.source.name.display()
            )),
            Err(why) => report.skip(why, 1),
        }
    }

    /// Why files that were asked for, and may hold objects, are not read.
    fn refusals(&self) -> Vec<String> {
        let skipped = self.workspace.unread.skipped.iter().filter(|skipped| !self.is_stray(&skipped.entry.origin));
        let refusal = |Skipped { entry: Entry { name, origin, is_named, folder }, why, .. }: &Skipped| match why {
            Skip::Excluded if *is_named || self.is_in_excluded_selection(origin) => {
                Some(format!("{} is excluded by .ksp.yaml, so it is not rendered", name.display()))
            }
            Skip::Template => Some(format!(
                "{} is a Helm chart; pipe `helm template` into `ksp render -`, or name its `templates` under `exclude` in .ksp.yaml",
                from_here(folder.chart.as_deref().unwrap_or(origin)).display()
            )),
            Skip::NotRegular => {
                Some(format!("{} is not a regular file; pipe a stream into `ksp render -`", name.display()))
            }
            _ => None,
        };
        let mut refusals: Vec<String> = skipped.filter_map(refusal).collect();
        refusals.dedup();
        refusals
    }

    /// Whether `path` lies in a folder that was named although it is excluded.
    fn is_in_excluded_selection(&self, path: &Path) -> bool {
        let config = &self.workspace.options.config;
        self.selection.folders().iter().any(|folder| lies_in(path, folder) && config.excludes(folder))
    }

    /// Judges `objects`, which came from [`objects`](Self::objects) and may have been changed since.
    pub fn judge(&self, objects: &[Object], report: &mut Report) {
        let (workspace, run) = (&self.workspace, self.workspace.run(&self.selection));
        let same_build = |a: &Object, b: &Object| a.plan().map(Arc::as_ptr) == b.plan().map(Arc::as_ptr);
        let mut diagnostics = Vec::new();
        for objects in objects.chunk_by(same_build) {
            let cluster = match objects[0].plan() {
                Some(plan) => workspace.state.after_build(plan, objects.iter().map(|object| &object.document)),
                None => workspace.state.cluster.clone(),
            };
            let judge = |object: &Object| guarded(&object.source.name, || self.judge_one(object, &cluster));
            for outcome in objects.par_iter().map(judge).collect::<Vec<_>>() {
                match outcome {
                    Ok((counts, mut found)) => {
                        report.append(counts);
                        diagnostics.append(&mut found);
                    }
                    Err(failure) => report.failures.push(failure),
                }
            }
        }
        run.record(fold_shared(diagnostics), report);
        report.finish();
    }

    fn judge_one(&self, object: &Object, cluster: &Cluster) -> (Report, Vec<Diagnostic>) {
        let (workspace, mut counts) = (&self.workspace, Report::default());
        let case = workspace.case(object, cluster, workspace.previous.of(object, self.earlier_build(object)));
        // Nothing fills in a placeholder after us, and we print the items of a list one by one.
        let allow_placeholders = workspace.options.allow_placeholders;
        let case = Case { allow_placeholders, allow_stand_ins: false, in_list: false, ..case };
        let findings = workspace.judge(case, &mut counts);
        (counts, workspace.placed(object, findings).collect())
    }

    /// The diagnostics that no comment and no level of `.ksp.yaml` drops, at their configured levels.
    pub fn without_ignored(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let run = self.workspace.run(&self.selection);
        diagnostics.into_iter().filter_map(|each| run.suppression.apply(each)).collect()
    }

    /// Every file that went into a build, with what it is to that build.
    pub fn built_from(&self) -> Vec<(Arc<Source>, builders::Role)> {
        let files: std::collections::BTreeSet<_> = self.plans.iter().flat_map(|plan| &plan.files).collect();
        files.into_iter().filter_map(|(path, role)| Some((self.workspace.tree.files.read(path).ok()?, *role))).collect()
    }

    /// The files of the build that made `object`, if one did.
    pub fn files_behind(&self, object: &Object) -> impl Iterator<Item = Arc<Source>> {
        let paths = object.plan().into_iter().flat_map(|plan| plan.paths());
        paths.filter_map(|path| self.workspace.tree.files.read(path).ok())
    }

    /// What two objects share if a cluster takes them for one. An object without a name has none.
    pub fn identity(&self, object: &Document) -> Option<ObjectKey> {
        self.workspace.previous.key(object, None)
    }

    /// What `object` was in `--state` or at `--since`.
    pub fn previous<'a>(&'a self, object: &'a Object) -> Option<&'a Document> {
        Some(self.workspace.previous.of(object, self.earlier_build(object))?.document)
    }

    /// All objects of `--state`, and those that the build of `object` gave at `--since` if it has changed.
    pub fn earlier_objects(&self, object: &Object) -> Vec<&Document> {
        self.workspace
            .previous
            .state()
            .chain(self.earlier_build(object).into_iter().flat_map(EarlierBuild::objects))
            .collect()
    }

    fn earlier_build(&self, object: &Object) -> Option<&EarlierBuild> {
        self.earlier.get(&object.plan()?.name)
    }
}

fn is_in_base(file: &Path, plan: &Plan) -> bool {
    let kustomizations = plan.files.iter().filter(|(_, role)| *role == builders::Role::Kustomization);
    kustomizations.filter_map(|(path, _)| path.parent()).any(|folder| lies_in(file, folder))
}

/// A kustomization that is named gives what kustomize gives, and nothing else in its folder counts. In any other
/// folder, those are built that no other includes.
fn plans(workspace: &Workspace, selection: &Selection) -> Vec<Arc<Plan>> {
    let kustomize = &workspace.plans.kustomize;
    let named: Vec<&Path> =
        selection.folders().iter().map(Path::new).filter(|folder| kustomize.kustomization(folder).is_some()).collect();
    let is_kustomization = |file: &&Path| KUSTOMIZATIONS.iter().any(|name| file.ends_with(name));
    let found = workspace.inputs_in(selection).into_iter().map(|(_, input)| input.origin()).filter(is_kustomization);
    let is_hidden = |file: &Path| {
        !selection.names(file) && named.iter().any(|&top| lies_in(file, top) && file.parent() != Some(top))
    };
    let folders = found.filter(|file| !is_hidden(file)).filter_map(Path::parent).collect();
    let tops = builders::tops(kustomize, folders).into_iter();
    let deployable = tops.filter(|top| !top.is_component() || named.contains(&top.folder()));
    deployable.map(|top| Arc::new(builders::overlay(kustomize, &top, |it, top| it.render(top.folder())))).collect()
}
