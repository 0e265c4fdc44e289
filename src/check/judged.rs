//! The objects that a check judges, for `ksplint build`.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::built::Wanted;
use super::object::Object;
use super::selection::Selection;
use super::workspace::Workspace;
use super::{fission, malformed, unused};
use crate::builders::{self, Extent, Plan};
use crate::document::Document;
use crate::files::{Input, Skip};
use crate::report::{Diagnostic, Report};

/// The objects, and a report on why any are missing.
pub(crate) struct JudgedObjects {
    pub objects: Vec<Arc<Document>>,
    pub report: Report,
    pub is_whole: bool,
}

impl Workspace {
    /// A folder that is built gives its own builds. Anything else gives its plain objects, and its share of the builds
    /// that use it. With `kustomize_only`, a kustomization gives what kustomize alone would.
    pub fn judged_objects(&self, selection: &Selection, kustomize_only: bool) -> JudgedObjects {
        let mut all = JudgedObjects { objects: Vec::new(), report: Report::default(), is_whole: true };
        let mut plans = self.own_plans(selection, kustomize_only);
        if plans.is_empty() {
            let selected = self.plans.all.iter().filter(|plan| selection.has_any_of(plan));
            plans.extend(selected.flat_map(Plan::expand).filter(|plan| selection.has_any_of(plan)));
            // The folder of a chart that HelmReleases install gives those releases.
            let is_own = |plan: &Arc<Plan>| selection.folders().first() == Some(&plan.name.folder);
            if plans.iter().any(is_own) {
                plans.retain(is_own);
            }
            let plain = self.inputs_in(selection).into_iter().filter(|&(index, _)| self.roles[index].is_none());
            plain.for_each(|(_, input)| self.add_plain_objects(input, &mut all));
        }
        let builds: Vec<_> = plans.par_iter().flat_map_iter(|plan| self.builds_of(plan)).collect();
        // Several clusters may sync the same folder, and get the same objects.
        let mut seen = HashSet::new();
        let is_single = builds.len() == 1;
        for (plan, mut build) in builds {
            let wanted = Wanted::of(&plan, &build, selection, &self.tree.files);
            let objects: Vec<_> =
                build.objects.iter().filter(|it| wanted.touches(it)).map(|it| it.document.clone()).collect();
            let content = || objects.iter().map(|object| object.root().to_json().to_string()).collect::<Vec<_>>();
            if is_single || seen.insert(content()) {
                all.objects.extend(objects);
            }
            all.report.failures.append(&mut build.failures);
            if build.extent != Extent::Whole {
                all.is_whole = false;
                build.remarks.into_iter().for_each(|remark| all.report.add(Diagnostic::of_build(remark, &plan.name)));
            }
        }
        all.report.failures.extend(self.unread.failures.iter().cloned());
        self.unread.too_large.iter().for_each(|entry| all.report.add(malformed::too_large(entry)));
        all.is_whole &= all.report.failures.is_empty() && all.report.diagnostics.is_empty();
        JudgedObjects { report: self.finish(all.report), ..all }
    }

    /// The plans that build the selected folder itself. A base has none in a check, and is built alone here.
    fn own_plans(&self, selection: &Selection, kustomize_only: bool) -> Vec<Arc<Plan>> {
        let Some(folder) = selection.folders().first() else { return Vec::new() };
        let own = self.plans.all.iter().filter(|plan| plan.name.folder == *folder && !kustomize_only);
        let mut plans: Vec<Arc<Plan>> = own.cloned().collect();
        if let Some(base) =
            self.plans.kustomize.kustomization(folder).filter(|it| plans.is_empty() || it.is_component())
        {
            plans = vec![Arc::new(builders::overlay(&self.plans.kustomize, &base, |it, top| it.build(top.folder())))];
        }
        plans
    }

    fn add_plain_objects(&self, input: &Input, all: &mut JudgedObjects) {
        if unused::is_part(input, self) {
            return;
        }
        let sent = |object: Object| {
            fission::as_sent(&object.document, input, self.options.namespace.as_deref())
                .map_or(object.document, Arc::new)
        };
        match self.reader(input).read(&mut all.objects, |object, objects| objects.push(sent(object))) {
            Ok(diagnostics) => {
                let errors = diagnostics.into_iter().filter(|each| each.finding.severity == crate::Severity::Error);
                errors.for_each(|error| all.report.add(error));
            }
            Err(Skip::Template) => all.report.skip(Skip::Template, 1),
            Err(_) => {}
        }
    }
}
