//! Following syncs from each cluster's entry point. A sync may deploy further syncs, and patch them on the way, so
//! the builds that hold some are run while planning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::own_source::OwnSources;
use super::repository::{Repository, objects_in};
use super::request::SyncRequest;
use super::site::Site;
use super::{argo, flux};
use crate::builders::build::{Build, Built, Extent, Role};
use crate::builders::helm::{self, Helm};
use crate::builders::kustomize::Kustomize;
use crate::builders::plan::{Builder, Plan};
use crate::document::Document;
use crate::files::{self, Files, Input, KindFilter, Tree, lies_in};

/// Syncs may deploy syncs this many levels deep. Variables could give each a new name without end.
const MAX_LEVELS: usize = 20;
const MAX_SYNCS_PER_SITE: usize = 20_000;

pub(in crate::builders) struct Syncs(pub Arc<Kustomize>, pub Arc<Helm>);

/// An overlay, or a folder's plain files, with syncs in it that may be where a cluster starts.
struct Seed {
    /// The overlay's kustomization, or the plain files.
    files: Vec<PathBuf>,
    folder: PathBuf,
    syncs: Vec<SyncRequest>,
}

/// Which seeds are followed, in the order of how surely they are entry points.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Those that apply themselves.
    Bootstrapped,
    /// Those in no folder that another seed names.
    NotPointedAt,
    Rest,
}

/// The plans that follow from a seed.
struct Followed {
    seed: Seed,
    plans: Vec<Plan>,
}

/// Whether a file may hold a Flux Kustomization, an Application or an ApplicationSet.
pub(crate) fn may_hold_syncs(input: &Input) -> bool {
    static KINDS: std::sync::LazyLock<[KindFilter; 3]> =
        std::sync::LazyLock::new(|| ["Kustomization", "Application", "ApplicationSet"].map(KindFilter::only));
    let text = &input.source.text;
    let has = |kind: usize, group: &str| {
        input.kinds.contains(KINDS[kind]) && memchr::memmem::find(text.as_bytes(), group.as_bytes()).is_some()
    };
    has(0, "kustomize.toolkit.fluxcd.io/v") || has(1, "argoproj.io/v") || has(2, "argoproj.io/v")
}

/// Whether Flux may fill in the variables of what no sync is known to reach: a Kustomization of the tree has some, or
/// the tree is for Flux and its Kustomizations all lie in another repository.
pub(in crate::builders) fn has_substitution(tree: &Tree) -> bool {
    let syncs = || tree.inputs.iter().filter(|input| may_hold_syncs(input)).map(|input| &input.source.text);
    let kinds = ["HelmRelease", "HelmRepository", "GitRepository", "OCIRepository"].map(KindFilter::only);
    let is_for_flux = |input: &Input| {
        kinds.iter().any(|&kind| input.kinds.contains(kind))
            && !input.source.is_stdin()
            && input
                .source
                .text
                .lines()
                .any(|line| line.starts_with("apiVersion:") && line.contains(".toolkit.fluxcd.io/"))
    };
    syncs().any(|text| text.contains("postBuild"))
        || !syncs().any(|text| text.contains(flux::GROUP)) && tree.inputs.iter().any(is_for_flux)
}

fn is_sync(object: &Document) -> bool {
    flux::is_kustomization(object) || argo::is_application(object) || argo::is_application_set(object)
}

/// The templates of app-of-apps charts. Such a chart has to be rendered to learn what the other files are a part of.
fn templates_with_syncs(plans: &[Plan], files: &Files) -> Vec<PathBuf> {
    let parts = plans.iter().filter(|plan| !helm::is_test(plan)).flat_map(|plan| &plan.files);
    let templates =
        parts.filter(|(path, role)| *role == Role::Template && files::has_manifest_extension(path.as_os_str()));
    let has_application = |path: &&PathBuf| helm::writes_applications(&files.bytes(path).unwrap_or_default());
    templates.map(|(path, _)| path).collect::<Vec<_>>().into_par_iter().filter(has_application).cloned().collect()
}

impl Builder for Syncs {
    fn plan(&self, tree: &Tree, plans: &mut Vec<Plan>) {
        let holders: Vec<&Input> =
            tree.inputs.iter().filter(|it| may_hold_syncs(it) && !it.source.is_stdin()).collect();
        let is_not_a_crd = |text: &str| files::kinds_in(text).next() != Some(crate::cluster::CRD);
        let syncs_in =
            |input: &Input| objects_in(input, is_not_a_crd).into_iter().filter(|it| is_sync(&it.document)).collect();
        let written = holders
            .par_iter()
            .map(|input| (input, syncs_in(input)))
            .filter(|(_, syncs): &(_, Vec<_>)| !syncs.is_empty());
        let written = written.filter(|(input, _)| !files::is_template(input, &tree.files));
        let written: BTreeMap<&Path, Vec<Built>> = written.map(|(input, syncs)| (input.origin(), syncs)).collect();
        let templates = templates_with_syncs(plans, &tree.files);
        if written.is_empty() && templates.is_empty() {
            return;
        }
        let repository = Arc::new(Repository::new(tree, self.0.clone(), self.1.clone()));
        let mut own_sources = OwnSources::of(&tree.root);
        for sync in written.values().flatten() {
            match flux::is_kustomization(&sync.document) {
                true => flux::note_evidence(sync, &repository, &mut own_sources),
                false => argo::note_evidence(sync, &repository, &mut own_sources),
            }
        }
        let holders =
            written.keys().copied().chain(templates.iter().map(PathBuf::as_path)).map(Path::as_os_str).collect();
        let search = Search { repository, own_sources: Arc::new(own_sources.settled()), holders };
        let found = search.follow_all(search.seeds(&written, plans));

        // An overlay that a sync builds is judged as that sync deploys it.
        let parts = found.iter().flat_map(|plan| &plan.files).filter(|(_, role)| *role == Role::Kustomization);
        let wrapped: foldhash::HashSet<&OsStr> = parts.map(|(path, _)| path.as_os_str()).collect();
        plans.retain(|plan| !wrapped.contains(plan.root.as_os_str()));
        plans.extend(found);
    }
}

struct Search<'a> {
    repository: Arc<Repository>,
    own_sources: Arc<OwnSources>,
    /// The files that have a sync in them.
    holders: foldhash::HashSet<&'a OsStr>,
}

impl Search<'_> {
    fn holds_syncs(&self, plan: &Plan) -> bool {
        plan.files.iter().any(|(path, role)| {
            matches!(role, Role::Manifest | Role::Resource | Role::Template) && self.holders.contains(path.as_os_str())
        })
    }

    /// The syncs among the objects of a plan's `build`.
    fn syncs_of(&self, plan: &Plan, build: Build, site: Option<&Site>) -> Vec<SyncRequest> {
        if build.rendering.as_ref().and_then(|it| it.alone).is_some_and(|it| it.is_incomplete()) {
            return Vec::new();
        }
        site.filter(|_| build.extent != Extent::Whole).into_iter().for_each(Site::note_gap);
        // A chart's values have a part in each of its Applications.
        let is_inherited = |role: Role| role == Role::Setting || role == Role::Data && build.rendering.is_some();
        let inherited = plan.files.iter().filter(|(_, role)| is_inherited(*role)).map(|(path, _)| path);
        let request = |object: Built| {
            let own =
                object.files.iter().filter_map(|&file| Some(self.repository.files().source(file)?.origin.clone()));
            let mut settings: Vec<PathBuf> = own.chain(inherited.clone().cloned()).collect();
            settings.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            settings.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
            SyncRequest { object, settings, is_entry: site.is_none() }
        };
        build.objects.iter().filter(|object| is_sync(&object.document)).cloned().map(request).collect()
    }

    fn seeds(&self, written: &BTreeMap<&Path, Vec<Built>>, overlays: &[Plan]) -> Vec<Seed> {
        let in_overlay = |plan: &Plan| Seed {
            files: vec![plan.root.clone()],
            folder: plan.name.folder.clone(),
            syncs: self.syncs_of(plan, plan.run(), None),
        };
        let mut seeds: Vec<Seed> =
            overlays.par_iter().filter(|plan| !helm::is_test(plan) && self.holds_syncs(plan)).map(in_overlay).collect();
        let used: foldhash::HashSet<&OsStr> = overlays.iter().flat_map(Plan::paths).map(Path::as_os_str).collect();
        let mut by_folder: BTreeMap<&Path, Seed> = BTreeMap::new();
        for (&file, syncs) in written.iter().filter(|(file, _)| !used.contains(file.as_os_str())) {
            // What lies among kustomizations and is used by none has been switched off.
            let input = self.repository.input(file);
            let kustomization = input.and_then(|it| it.folder.kustomization.as_deref());
            let Some(folder) = file.parent().filter(|&folder| {
                kustomization.is_none_or(|above| above != folder && !self.is_synced_whole(above, written))
            }) else {
                continue;
            };
            let seed = by_folder.entry(folder).or_insert_with(|| Seed {
                files: Vec::new(),
                folder: folder.into(),
                syncs: Vec::new(),
            });
            seed.files.push(file.into());
            seed.syncs.extend(syncs.iter().map(|it| SyncRequest {
                object: it.clone(),
                settings: vec![file.into()],
                is_entry: true,
            }));
        }
        seeds.extend(by_folder.into_values());
        seeds.retain(|seed| !seed.syncs.is_empty());
        seeds
    }

    /// Whether the kustomization in `folder` lists syncs, so that one below it which it does not list is left out on purpose.
    fn is_synced_whole(&self, folder: &Path, written: &BTreeMap<&Path, Vec<Built>>) -> bool {
        let kustomization = self.repository.kustomize.kustomization(folder);
        kustomization.is_some_and(|it| it.references.iter().any(|reference| written.contains_key(&*reference.path)))
    }

    /// A seed that another's plans turn out to deploy is no entry point.
    fn follow_all(&self, mut pending: Vec<Seed>) -> Vec<Plan> {
        let mut followed: Vec<Followed> = Vec::new();
        for round in [Round::Bootstrapped, Round::NotPointedAt, Round::Rest] {
            let mut pointed_at: HashMap<PathBuf, Vec<usize>> = HashMap::new();
            for (index, seed) in pending.iter().enumerate().filter(|_| round == Round::NotPointedAt) {
                self.folders_of(seed).for_each(|(_, folder)| pointed_at.entry(folder).or_default().push(index));
            }
            let is_due = |index: usize, seed: &Seed| {
                let mut pointing = seed.folder.ancestors().filter_map(|folder| pointed_at.get(folder)).flatten();
                match round {
                    Round::Bootstrapped => self.bootstrap(seed).is_some(),
                    Round::NotPointedAt | Round::Rest => pointing.all(|&other| other == index) && !self.is_adrift(seed),
                }
            };
            let (due, rest): (Vec<_>, Vec<_>) =
                pending.into_iter().enumerate().partition(|(index, seed)| is_due(*index, seed));
            followed.par_extend(due.into_par_iter().map(|(_, seed)| self.follow(seed)));
            let deployed = deployed_files(followed.iter());
            pending = rest.into_iter().map(|(_, seed)| seed).collect();
            pending.retain(|seed| !seed.files.iter().all(|file| deployed.contains_key(file.as_os_str())));
        }
        let mut is_entry = vec![true; followed.len()];
        let deployed = deployed_files(followed.iter());
        for (index, Followed { seed, .. }) in followed.iter().enumerate() {
            let by_another = |file: &PathBuf| {
                deployed.get(file.as_os_str()).is_some_and(|by| by.iter().any(|&it| it != index && is_entry[it]))
            };
            is_entry[index] = !seed.files.iter().all(by_another);
        }
        followed.into_iter().zip(is_entry).filter(|(_, is_entry)| *is_entry).flat_map(|(it, _)| it.plans).collect()
    }

    /// Where Kustomizations get their settings from a parent's patch, those that no parent reaches are no entry point.
    /// They have been archived, or are not in use yet.
    fn is_adrift(&self, seed: &Seed) -> bool {
        let patches_children = |sync: &SyncRequest| {
            let mut patches = sync.object.document.root().dig("spec.patches").items();
            patches.any(|patch| patch.dig("target.kind").str() == "Kustomization")
        };
        let own_path = seed.folder.strip_prefix(&self.repository.tree.root).unwrap_or(&seed.folder);
        let is_named_as_entry =
            own_path.iter().rev().take(3).any(|step| ["cluster", "clusters", "flux"].iter().any(|it| step == *it));
        self.repository.tree.is_patched_throughout("Kustomization")
            && seed.syncs.iter().all(|sync| flux::is_kustomization(&sync.object.document) && !patches_children(sync))
            && !is_named_as_entry
    }

    /// The folders of this repository that a seed's syncs name, if they are for this repository at all.
    fn folders_of<'s>(&'s self, seed: &'s Seed) -> impl Iterator<Item = (&'s SyncRequest, PathBuf)> {
        seed.syncs.iter().filter_map(|sync| {
            let spec = sync.object.document.root().get("spec");
            let path = spec
                .find("path")
                .or_else(|| spec.get("source").find("path"))?
                .as_str()
                .filter(|it| !it.contains('{'))?;
            let is_root = path.trim_matches(['.', '/']).is_empty() && spec.dig("sourceRef.name").str() != "flux-system";
            Some((sync, self.repository.folder(self.repository.root_of(&sync.object), path).filter(|_| !is_root)?))
        })
    }

    /// The Flux Kustomization of a seed that applies the seed itself, with the folder that it builds.
    fn bootstrap<'s>(&'s self, seed: &'s Seed) -> Option<(&'s SyncRequest, PathBuf)> {
        self.folders_of(seed).find(|(sync, folder)| {
            let has_own_list = || self.repository.kustomize.kustomization(folder).is_some();
            flux::is_kustomization(&sync.object.document)
                && (seed.folder == *folder || lies_in(&seed.folder, folder) && !has_own_list())
        })
    }

    fn follow(&self, seed: Seed) -> Followed {
        let bootstrap = self.bootstrap(&seed);
        let start = bootstrap.as_ref().map_or(&seed.folder, |(_, folder)| folder);
        let name = start.strip_prefix(&self.repository.tree.root).unwrap_or(start).display().to_string();
        let entry = bootstrap.as_ref().map(|(sync, _)| sync.object.clone());
        let site = Arc::new(Site::new(name, &self.repository, &self.own_sources, entry));
        let mut level =
            bootstrap.map_or_else(|| seed.syncs.clone(), |(sync, _)| vec![flux::after_applying_itself(sync, &site)]);
        if let [root] = &seed.files[..] {
            let (kustomize, folder) = (self.repository.kustomize.clone(), seed.folder.clone());
            if kustomize.kustomization(&folder).is_some_and(|it| it.source.origin == *root) && site.bootstrap.is_none()
            {
                site.add_member(&crate::builders::overlays::files_of(&kustomize, [&*folder]), move || {
                    kustomize.build(&folder)
                });
            }
        }

        let (mut plans, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..MAX_LEVELS {
            level.retain(|sync| seen.len() < MAX_SYNCS_PER_SITE && seen.insert(identity(sync)));
            level.iter().for_each(|sync| site.add_sync(&sync.object));
            let plans_of = |sync: &SyncRequest| match flux::is_kustomization(&sync.object.document) {
                true => vec![flux::plan(sync, &site)],
                false => argo::plans(sync, &site).into_iter().map(|plan| (plan, None)).collect(),
            };
            let new: Vec<_> = level.par_iter().flat_map_iter(plans_of).collect();
            level = new
                .par_iter()
                .filter(|(plan, _)| self.holds_syncs(plan))
                .map(|(plan, syncs_only)| {
                    (plan, syncs_only.as_ref().map_or_else(|| plan.run(), |build| build(is_sync)))
                })
                .flat_map_iter(|(plan, build)| self.syncs_of(plan, build, Some(&site)))
                .collect();
            plans.extend(new.into_iter().map(|(plan, _)| plan));
        }
        Followed { seed, plans }
    }
}

/// A folder of examples may have several syncs of one name, each for another path.
fn identity(sync: &SyncRequest) -> (crate::cluster::ObjectKey, PathBuf) {
    let key = crate::cluster::ObjectKey::of(&sync.object.document);
    (
        crate::cluster::ObjectKey { namespace: key.namespace.clone().filter(|it| it != "argocd"), ..key },
        sync.object.place.source.origin.clone(),
    )
}

/// For each file that some plans deploy, the indexes of those who have such a plan.
fn deployed_files<'a>(followed: impl Iterator<Item = &'a Followed>) -> foldhash::HashMap<&'a OsStr, Vec<usize>> {
    let mut deployed: foldhash::HashMap<&OsStr, Vec<usize>> = Default::default();
    for (index, Followed { plans, .. }) in followed.enumerate() {
        for (path, _) in plans.iter().flat_map(|plan| &plan.files).filter(|(_, role)| *role != Role::Setting) {
            let by = deployed.entry(path.as_os_str()).or_default();
            by.extend((by.last() != Some(&index)).then_some(index));
        }
    }
    deployed
}
