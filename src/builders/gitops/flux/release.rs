//! One HelmRelease, as helm-controller installs it.

use std::path::PathBuf;
use std::sync::Arc;

use super::post_render::post_render;
use super::release_chart::{Location, Releases, in_source, values_files};
use crate::builders::build::{Build, Built, Remark, Role};
use crate::builders::helm::{self, CHART_FAULT, Helm, Purpose, Release};
use crate::builders::plan::{Applying, BuildName, Plan, Work};
use crate::cluster::ObjectKey;
use crate::document::Document;
use crate::files::normalize;
use crate::finding::Finding;
use crate::pulled;
use crate::request::Manner;
use crate::rules::common::placeholder;

/// The longest name that Helm takes for a release.
const LONGEST_NAME: usize = 53;
/// How many levels of HelmReleases are followed where each one's chart gives the next.
const MOST_LEVELS: usize = 4;

pub(super) fn is_release(object: &Document) -> bool {
    object.kind() == "HelmRelease" && object.group() == "helm.toolkit.fluxcd.io"
}

impl Releases {
    /// A plan for each release among `objects` whose chart can be told. `parent` has built them.
    pub fn plans(self: &Arc<Self>, objects: &[Built], parent: Option<&Plan>) -> Vec<Arc<Plan>> {
        let releases = objects.iter().filter(|it| is_release(&it.document));
        releases.filter_map(|release| self.plan(release, objects, parent, &[])).map(Arc::new).collect()
    }

    /// Each HelmRelease that a chart has given, with its plan if it can be followed. `above` are the releases that have
    /// led to the chart. One that installs itself again has been judged.
    fn nested<'a>(
        self: &Arc<Self>,
        build: &'a Build,
        parent: Option<&Plan>,
        above: &[ObjectKey],
    ) -> Vec<(&'a Built, Option<Plan>)> {
        let has_all_values = build.rendering.as_ref().is_some_and(|it| it.only_known_values.is_none());
        let is_new = |it: &&Built| is_release(&it.document) && !above.contains(&ObjectKey::of(&it.document));
        let plan =
            |it| (has_all_values && above.len() < MOST_LEVELS).then(|| self.plan(it, &build.objects, parent, above));
        build.objects.iter().filter(is_new).map(|it| (it, plan(it).flatten())).collect()
    }

    fn plan(
        self: &Arc<Self>,
        object: &Built,
        peers: &[Built],
        parent: Option<&Plan>,
        above: &[ObjectKey],
    ) -> Option<Plan> {
        let (repository, document) = (&self.repository, &object.document);
        let (spec, file) = (document.root().get("spec"), &object.place.source.origin);
        let (holder, path) = self.chart_holder(object, peers)?;
        let chart_spec = holder.document.root().dig(path);
        let location = self.locate(&holder, chart_spec, peers)?;
        let named = spec.dig("chartRef.name").if_set().unwrap_or(spec.dig("chart.spec.chart"));
        let place = repository.place_of(named, false).unwrap_or_else(|| object.place.clone());
        let folder = match &location {
            Location::Folder(folder) => folder.clone(),
            Location::Remote(chart)
                if !repository.helm.target.sources.is_in_use() || placeholder::is_in(&format!("{chart:?}")) =>
            {
                return None;
            }
            _ => file.clone(),
        };

        let mut release = Release::new(folder.clone(), Purpose::Deployment, place);
        release.is_of_flux = true;
        let mut sources = object.files.iter().chain(&holder.files).copied().collect();
        release.values = self.values(object, peers, &mut sources);
        // A parent's patch may add values to a release that no build is known to use.
        release.values.is_incomplete |= parent.is_none() && repository.tree.is_patched_throughout("HelmRelease");
        let is_filled_in_later = object.has_placeholders || parent.is_none_or(|it| !it.applying.is_substituted);
        release.has_placeholders = is_filled_in_later && release.values.has_placeholders();
        release.namespace = spec.get("targetNamespace").as_str().or(document.namespace()).unwrap_or_default().into();
        release.has_placeholders |= placeholder::is_in(&release.namespace);
        match release_name(document) {
            name if placeholder::is_in(&name) => release.has_placeholders = true,
            name => release.name = name,
        }
        let install = spec.get("install");
        release.skip_crds = install.get("crds").str() == "Skip" || install.get("skipCRDs").bool();
        (release.skip_tests, release.skip_schema) =
            (!spec.dig("test.enable").bool(), install.get("disableSchemaValidation").bool());
        release.flags.extend(install.get("disableHooks").bool().then(|| "--no-hooks".into()));
        for name in values_files(chart_spec) {
            let path = match &location {
                Location::Remote(pulled::Chart::Git { path, .. }) => {
                    normalize(name.str().as_ref()).strip_prefix(path).map_or(name.str().into(), PathBuf::from)
                }
                Location::Remote(_) => normalize(name.str().as_ref()),
                _ => in_source(repository.root_of(&holder), name.str()),
            };
            if !chart_spec.get("ignoreMissingValuesFiles").bool()
                || path.is_relative()
                || repository.files().kind(&path).is_some()
            {
                release.default_files.push((path, repository.place_of(name, false).unwrap_or(release.place.clone())));
            }
        }

        let namespace = Some(release.namespace.clone()).filter(|name| !name.is_empty());
        let made = namespace.as_ref().filter(|_| install.get("createNamespace").bool());
        let applying = Applying {
            made_namespace: made.map(|name| Applying::namespace_called(name, install.get("labels"))),
            namespace,
            manner: Some(if install.get("serverSideApply").as_bool() == Some(false) {
                Manner::Whole
            } else {
                Manner::ServerSide
            }),
            force: spec.dig("upgrade.force").bool(),
            is_substituted: true,
            ..Applying::default()
        };
        let own_files = sources.iter().filter_map(|&id| Some(repository.files().source(id)?.origin.clone()));
        let inherited = parent
            .iter()
            .flat_map(|it| &it.files)
            .filter(|(_, role)| !matches!(role, Role::Manifest | Role::Resource | Role::Patch));
        let settings = own_files.chain(inherited.map(|(path, _)| path.clone())).map(|path| (path, Role::Setting));
        let own_name = document.namespace().map_or(document.name().into(), |it| format!("{it}/{}", document.name()));
        let name = parent.map_or(own_name.clone(), |parent| format!("{own_name} in {}", parent.name.without_cluster()));
        let above = [above, &[ObjectKey::of(document)]].concat();
        Some(Plan {
            name: BuildName::new(folder, "HelmRelease", name),
            root: parent.map_or(file, |parent| &parent.root).clone(),
            requested_in: Some(parent.and_then(|it| it.requested_in.as_ref()).unwrap_or(file).clone()),
            files: self.chart_files(object, peers).into_iter().chain(settings).collect(),
            applying,
            work: self.work(object.clone(), location, release, above),
        })
    }

    fn work(self: &Arc<Self>, object: Built, location: Location, release: Release, above: Vec<ObjectKey>) -> Work {
        let (releases, line) = (self.clone(), above.clone());
        let render = move |helm: &Arc<Helm>| {
            let mut build = releases.build(helm, &object, &location, &release);
            let unfollowed = releases.nested(&build, None, &line).into_iter().filter(|(_, plan)| plan.is_none());
            let notices: Vec<Remark> = unfollowed.map(|(object, _)| helm::not_followed(object)).collect();
            build.remarks.extend(notices);
            build
        };
        let releases = self.clone();
        let nested = move |plan: &Plan, build: &Build| {
            releases.nested(build, Some(plan), &above).into_iter().filter_map(|(_, plan)| plan.map(Arc::new)).collect()
        };
        self.repository.helm.work(render, Some(Arc::new(nested)))
    }

    fn build(&self, helm: &Helm, object: &Built, location: &Location, release: &Release) -> Build {
        let (repository, spec) = (&self.repository, object.document.root().get("spec"));
        let build = match location {
            Location::Folder(_) => helm.render(release),
            Location::Remote(chart) => helm.render_pulled(chart, release),
            Location::Missing => {
                let path = spec.dig("chart.spec.chart");
                let help = repository.advice_on_missing(repository.root_of(object), path.str());
                let finding = Finding::whole(&CHART_FAULT, "this repository has no chart at this path", help);
                Build::without_objects(vec![Remark::new(finding, release.place.clone())])
            }
        };
        spec.get("postRenderers")
            .items()
            .fold(build, |build, it| post_render(build, it.get("kustomize"), release, repository))
    }
}

/// Flux shortens a name that Helm would refuse.
fn release_name(release: &Document) -> String {
    let spec = release.root().get("spec");
    let own =
        spec.get("targetNamespace").as_str().map_or(release.name().into(), |it| format!("{it}-{}", release.name()));
    let name = spec.get("releaseName").as_str().map_or(own, str::to_owned);
    match name.get(..LONGEST_NAME - 13).filter(|_| name.len() > LONGEST_NAME && !placeholder::is_in(&name)) {
        Some(start) => format!("{start}-{}", &pulled::sha256(&name)[..12]),
        None => name,
    }
}
