//! Finding the HelmReleases whose charts are at hand, without building anything.
//!
//! A release is known only once its overlay is built. So each build that may hold one gets a companion, which is
//! selected by the chart's files too, and whose follow-ups are the releases.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::release::is_release;
use super::release_chart::Releases;
use crate::builders::build::{Built, Role};
use crate::builders::gitops::own_source::OwnSources;
use crate::builders::gitops::repository::{Repository, objects_in};
use crate::builders::helm::Helm;
use crate::builders::kustomize::Kustomize;
use crate::builders::plan::{Applying, BuildName, Plan, Work};
use crate::files::{Input, KindFilter, Tree, from_here};

/// Whether a file may have a HelmRelease that can be rendered. Without `pull`, only one from git can.
pub(crate) fn may_hold_releases(input: &Input, has_pulled: bool) -> bool {
    static KINDS: std::sync::LazyLock<[KindFilter; 2]> =
        std::sync::LazyLock::new(|| ["HelmRelease", "GitRepository"].map(KindFilter::only));
    let text = &input.source.text;
    input.kinds.contains(KINDS[0])
        && (has_pulled
            || input.kinds.contains(KINDS[1]) && text.contains("GitRepository")
            || text.contains("HelmChart"))
        && text.contains("helm.toolkit.fluxcd.io/v")
        && !input.source.is_stdin()
}

/// The companions of `plans`, and a plan for each file of HelmReleases that none of them uses.
pub(crate) fn release_plans(
    tree: &Tree,
    plans: &[Arc<Plan>],
    kustomize: &Arc<Kustomize>,
    helm: &Arc<Helm>,
) -> Vec<Plan> {
    let has_pulled = helm.target.sources.is_in_use();
    let holders: Vec<&Input> = tree.inputs.iter().filter(|input| may_hold_releases(input, has_pulled)).collect();
    if holders.is_empty() {
        return Vec::new();
    }
    let repository = Repository::new(tree, kustomize.clone(), helm.clone());
    let mut releases = Releases { own_sources: OwnSources::of(&tree.root), repository };
    // Any other names neither a chart of this repository nor values that lie in another file.
    let names_files = |text: &str| {
        text.contains("HelmRelease")
            && ["GitRepository", "HelmChart", "ConfigMap"].iter().any(|kind| text.contains(kind))
    };
    let written: Vec<Vec<Built>> = holders.par_iter().map(|input| objects_in(input, names_files)).collect();
    let written = written.iter().map(|objects| objects.iter().filter(|it| is_release(&it.document)));
    written.clone().flatten().for_each(|release| releases.note_evidence(release));
    let named: HashMap<&OsStr, Vec<(PathBuf, Role)>> = (holders.iter().zip(written))
        .filter(|(_, own)| has_pulled || own.clone().any(|release| releases.is_local(release)))
        .map(|(input, own)| (input.origin().as_os_str(), own.flat_map(|it| releases.files_named_by(it)).collect()))
        .collect();

    let releases = Arc::new(releases);
    let (mut companions, mut used) = (Vec::new(), foldhash::HashSet::default());
    for plan in plans {
        let parts = plan.files.iter().filter(|(_, role)| *role != Role::Setting);
        let held: Vec<_> = parts.filter_map(|(path, _)| named.get_key_value(path.as_os_str())).collect();
        if held.is_empty() {
            continue;
        }
        used.extend(held.iter().map(|(path, _)| **path));
        let own = plan.paths().map(|path| (path.to_owned(), Role::Setting));
        let files = own.chain(held.into_iter().flat_map(|(_, files)| files.iter().cloned())).collect();
        let (parent, releases) = (plan.clone(), releases.clone());
        let follow_ups = move || releases.plans(&parent.run().objects, Some(&parent));
        companions.push(companion(&plan.root, plan.name.to_string(), plan.requested_in.clone(), files, follow_ups));
    }
    // One that lies among kustomizations and is used by none is a patch, or has been switched off.
    let is_plain = |input: &&Input| !used.contains(input.origin().as_os_str()) && input.folder.kustomization.is_none();
    let holders = holders
        .into_iter()
        .filter(|it| named.contains_key(it.origin().as_os_str()) && !tree.is_switched_off(it.origin()));
    for input in holders.filter(is_plain).filter(|input| !crate::files::is_template(input, &tree.files)) {
        let (path, input, releases) = (input.origin(), input.clone(), releases.clone());
        let files = named[path.as_os_str()].iter().cloned().chain([(path.to_owned(), Role::Setting)]).collect();
        let follow_ups = move || releases.plans(&objects_in(&input, |_| true), None);
        companions.push(companion(path, from_here(path).display().to_string(), Some(path.into()), files, follow_ups));
    }
    companions
}

fn companion(
    root: &Path,
    name: String,
    requested_in: Option<PathBuf>,
    files: Vec<(PathBuf, Role)>,
    follow_ups: impl Fn() -> Vec<Arc<Plan>> + Send + Sync + 'static,
) -> Plan {
    Plan {
        name: BuildName::new(root.into(), "HelmReleases of", name),
        root: root.into(),
        requested_in,
        files,
        applying: Applying::default(),
        work: Work::FollowUps(Arc::new(follow_ups)),
    }
}
