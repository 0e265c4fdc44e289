//! The charts of a repository by themselves: each with its defaults, and with each file of values for its tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::chart::{files_of, first_document};
use super::mentions::Mentions;
use super::release::{Purpose, Release};
use super::render::Helm;
use crate::builders::build::Role;
use crate::builders::plan::{Applying, BuildName, Builder, Plan};
use crate::files::{CHART, Input, Place, Tree, from_here};

/// What these builds are called in findings.
const DEFAULTS_NOUN: &str = "chart";
const TEST_NOUN: &str = "values file";

pub(crate) struct Charts(pub Arc<Helm>);

impl Builder for Charts {
    fn plan(&self, tree: &Tree, plans: &mut Vec<Plan>) {
        let charts: Vec<&Input> =
            tree.inputs.iter().filter(|it| it.folder.chart.is_some() && it.origin().ends_with(CHART)).collect();
        if charts.is_empty() {
            return;
        }
        let folders = charts.iter().filter_map(|it| it.origin().parent().map(Path::to_owned)).collect();
        let mentions = Arc::new(Mentions::new(tree, folders));
        plans.par_extend(
            charts.into_par_iter().filter(|it| self.stands_alone(it)).flat_map_iter(|it| self.plans_of(it, &mentions)),
        );
    }
}

impl Charts {
    /// A library cannot be installed, a subchart is rendered with its parent, and a scaffold's name is still to be filled in.
    fn stands_alone(&self, metadata: &Input) -> bool {
        let mut above = metadata.origin().ancestors().skip(2);
        let is_subchart = above.next().is_some_and(|folder| folder.ends_with("charts"))
            && above.next().is_some_and(|parent| self.0.files.kind(&parent.join(CHART)).is_some());
        let document = first_document(&metadata.source);
        let is_scaffold = ["name", "version"].iter().any(|field| {
            let line = metadata.source.text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
            line.and_then(|it| it.split('#').next()).is_some_and(|value| value.contains(['{', '$', '<', '%', '@']))
        });
        !is_subchart && !is_scaffold && document.root().get("type").str() != "library"
    }

    fn plans_of(&self, metadata: &Input, mentions: &Arc<Mentions>) -> Vec<Plan> {
        let (helm, Some(folder)) = (&self.0, metadata.origin().parent()) else { return Vec::new() };
        let files = files_of(&helm.files, folder);
        let plan = |noun, subject: &Path, root: &Path, values: Option<PathBuf>| {
            let name = BuildName::new(subject.into(), noun, from_here(subject).display().to_string());
            let files = files.iter().cloned().chain(values.clone().map(|path| (path, Role::Data))).collect();
            let (chart, top, mentions) = (folder.to_owned(), Place::top_of(&metadata.source), mentions.clone());
            let render = move |helm: &Arc<Helm>| {
                let is_named_elsewhere = values.is_none() && mentions.contains(&chart);
                helm.render(&Release { is_named_elsewhere, ..release(helm, &chart, &top, values.as_deref()) })
            };
            let applying = Applying { is_substituted: true, ..Applying::default() };
            Plan { name, root: root.into(), requested_in: None, files, applying, work: helm.work(render, None) }
        };
        let tests = folder.join("ci");
        let is_values =
            |path: &PathBuf| path.parent() == Some(&tests) && path.to_string_lossy().ends_with("-values.yaml");
        let values = helm.files.files_below(&tests).into_iter().filter(is_values);
        let mut plans = vec![plan(DEFAULTS_NOUN, folder, metadata.origin(), None)];
        plans.extend(values.map(|path| plan(TEST_NOUN, &path, &path, Some(path.clone()))));
        plans
    }
}

fn release(helm: &Helm, chart: &Path, metadata: &Place, values: Option<&Path>) -> Release {
    let Some(path) = values else { return Release::new(chart.into(), Purpose::Defaults, metadata.clone()) };
    let place = helm.files.read(path).map_or(metadata.clone(), |source| Place::top_of(&source));
    let mut release = Release::new(chart.into(), Purpose::Test, place.clone());
    release.values.merge_file(path, &place, &helm.files);
    release
}

/// Whether the plan renders a chart with the values of one of its tests, so that nothing of it is deployed.
pub(crate) fn is_test(plan: &Plan) -> bool {
    plan.name.noun == TEST_NOUN
}

/// A chart that the repository deploys is judged as it is deployed. Its bare defaults reach no cluster.
pub(crate) fn drop_deployed_defaults(plans: &mut Vec<Arc<Plan>>) {
    let is_defaults = |plan: &Arc<Plan>| plan.name.noun == DEFAULTS_NOUN;
    if !plans.iter().any(is_defaults) {
        return;
    }
    let deployers = plans.iter().filter(|plan| !is_defaults(plan) && !is_test(plan));
    let parts =
        deployers.flat_map(|plan| &plan.files).filter(|(path, role)| *role == Role::Data && path.ends_with(CHART));
    let deployed: HashSet<PathBuf> = parts.map(|(path, _)| path.clone()).collect();
    plans.retain(|plan| !is_defaults(plan) || !deployed.contains(&plan.root));
}
