//! One HelmRelease, as helm-controller installs it.

use std::path::PathBuf;
use std::sync::Arc;

use super::post_render::post_render;
use super::source::BOOTSTRAP_SOURCE;
use crate::builders::build::{Build, Built, Role};
use crate::builders::gitops::own_source::{OwnSources, Ownership};
use crate::builders::gitops::repository::Repository;
use crate::builders::helm::{self, CHART_FAULT, Purpose, Release, Values};
use crate::builders::plan::{Applying, BuildName, Plan, Work};
use crate::document::{Document, Node};
use crate::files::{CHART, normalize};
use crate::finding::Finding;
use crate::pulled;
use crate::request::Manner;
use crate::rules::common::placeholder;

/// The longest name that Helm takes for a release.
const LONGEST_NAME: usize = 53;

pub(super) fn is_release(object: &Document) -> bool {
    object.kind() == "HelmRelease" && object.group() == "helm.toolkit.fluxcd.io"
}

pub(super) struct Releases {
    pub repository: Repository,
    pub own_sources: OwnSources,
}

/// Where a release's chart is.
enum Location {
    Folder(PathBuf),
    /// In this repository, which does not have it.
    Missing,
    Remote(pulled::Chart),
}

impl Releases {
    /// The object of `kind` that `reference`, a part of `owner`, names: one of `peers`, or else the nearest in the files.
    fn find(&self, kind: &str, reference: Node, owner: &Built, peers: &[Built]) -> Option<Built> {
        let (name, namespace) =
            (reference.get("name").str(), reference.get("namespace").as_str().or(owner.document.namespace()));
        let in_namespace = |it: &Built| it.document.namespace().zip(namespace).is_none_or(|(a, b)| a == b);
        let peer = peers.iter().find(|it| it.document.kind() == kind && it.document.name() == name && in_namespace(it));
        peer.cloned().or_else(|| {
            let own = &owner.place.source.origin;
            let shared = |it: &Built| it.place.source.origin.iter().zip(own).take_while(|(a, b)| a == b).count();
            let written = self.repository.written(kind);
            written.get(name)?.iter().rev().max_by_key(|it| (in_namespace(it), shared(it))).cloned()
        })
    }

    /// The object that has the chart's name, and the path of that part of it: the release itself, or a HelmChart.
    fn chart_holder(&self, release: &Built, peers: &[Built]) -> Option<(Built, &'static str)> {
        let reference = release.document.root().dig("spec.chartRef");
        match reference.get("kind").str() {
            "" => Some((release.clone(), "spec.chart.spec")),
            kind => Some((self.find(kind, reference, release, peers)?, "spec")),
        }
    }

    pub fn note_evidence(&mut self, release: &Built) {
        let spec = release.document.root().dig("spec.chart.spec");
        if spec.dig("sourceRef.kind").str() == "GitRepository" {
            let (source, path) =
                (self.find("GitRepository", spec.get("sourceRef"), release, &[]), spec.get("chart").str());
            let exists = self.repository.folder(self.repository.root_of(release), path).is_some();
            self.own_sources.note(identity(spec.get("sourceRef"), source.as_ref()), path, exists);
        }
    }

    fn locate(&self, holder: &Built, spec: Node, peers: &[Built]) -> Option<Location> {
        let text = |node: Node| node.as_str().or(node.as_written()).unwrap_or_default().to_owned();
        let pin = |spec: Node, fields: &[&str]| {
            fields.iter().find_map(|it| spec.get("ref").find(it)).map(text).unwrap_or_default()
        };
        if holder.document.kind() == "OCIRepository" {
            let version =
                Some(pin(spec, &["digest", "semver", "tag"])).filter(|it| !it.is_empty()).unwrap_or("latest".into());
            return Some(Location::Remote(pulled::Chart::Oci { url: text(spec.get("url")), version }));
        }
        let (reference, chart) = (spec.get("sourceRef"), spec.get("chart").as_str()?);
        let source = self.find(reference.get("kind").str(), reference, holder, peers);
        let source_spec = source.as_ref().map(|it| it.document.root().get("spec"));
        match reference.get("kind").str() {
            "HelmRepository" => {
                let (url, version) = (text(source_spec?.get("url")), text(spec.get("version")));
                Some(Location::Remote(pulled::Chart::Repository { url, name: chart.into(), version }))
            }
            "GitRepository" if !placeholder::is_in(chart) => {
                let (repository, root) = (&self.repository, self.repository.root_of(holder));
                let folder =
                    repository.folder(root, chart).filter(|it| repository.files().kind(&it.join(CHART)).is_some());
                // At a tag, this repository's own chart may be another than the checkout has.
                let may_differ = source_spec.is_some_and(|it| {
                    !pin(it, &["commit", "semver", "tag"]).is_empty() || !it.get("include").is_empty()
                });
                let ownership =
                    match self.own_sources.judge(identity(reference, source.as_ref()), chart, folder.is_some()) {
                        _ if may_differ => Ownership::Foreign,
                        _ if reference.get("name").str() == BOOTSTRAP_SOURCE && repository.starts_here(root, chart) => {
                            Ownership::Certain
                        }
                        ownership => ownership,
                    };
                match (folder, ownership) {
                    (Some(folder), Ownership::Certain | Ownership::Likely) => Some(Location::Folder(folder)),
                    (None, Ownership::Certain) => (!chart.ends_with(".tgz")
                        && !repository.is_in_absent_submodule(root, chart))
                    .then_some(Location::Missing),
                    _ => {
                        let (url, reference) = (
                            text(source_spec?.get("url")),
                            pin(source_spec?, &["commit", "name", "semver", "tag", "branch"]),
                        );
                        let path = normalize(chart.as_ref()).to_string_lossy().into_owned();
                        Some(Location::Remote(pulled::Chart::Git { url, reference, path }))
                    }
                }
            }
            _ => None,
        }
    }

    /// The files of a release's chart and values, as far as they are in this repository.
    pub fn files_named_by(&self, release: &Built) -> Vec<(PathBuf, Role)> {
        let mut files = self.chart_files(release, &[]);
        for reference in
            release.document.root().dig("spec.valuesFrom").items().filter(|it| it.get("kind").str() == "ConfigMap")
        {
            files.extend(
                self.find("ConfigMap", reference, release, &[])
                    .map(|it| (it.place.source.origin.clone(), Role::Setting)),
            );
        }
        files
    }

    fn chart_files(&self, release: &Built, peers: &[Built]) -> Vec<(PathBuf, Role)> {
        let Some((holder, path)) = self.chart_holder(release, peers) else { return Vec::new() };
        let spec = holder.document.root().dig(path);
        let Some(Location::Folder(folder)) = self.locate(&holder, spec, peers) else { return Vec::new() };
        let root = self.repository.root_of(&holder);
        let values = values_files(spec).map(|name| (in_source(root, name.str()), Role::Data));
        helm::files_of(self.repository.files(), &folder).into_iter().chain(values).collect()
    }

    /// A plan for each release among `objects` whose chart can be told. `parent` has built them.
    pub fn plans(self: &Arc<Self>, objects: &[Built], parent: Option<&Plan>) -> Vec<Arc<Plan>> {
        let releases = objects.iter().filter(|it| is_release(&it.document));
        releases.filter_map(|release| self.plan(release, objects, parent)).map(Arc::new).collect()
    }

    fn plan(self: &Arc<Self>, object: &Built, peers: &[Built], parent: Option<&Plan>) -> Option<Plan> {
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
        let mut sources = object.files.iter().chain(&holder.files).copied().collect();
        release.values = self.values(object, peers, &mut sources);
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
        let name = parent.map_or(own_name.clone(), |parent| format!("{own_name} in {}", parent.name));
        let (releases, object) = (self.clone(), object.clone());
        Some(Plan {
            name: Arc::new(BuildName { folder, noun: "HelmRelease", name }),
            root: parent.map_or(file, |parent| &parent.root).clone(),
            requested_in: Some(parent.and_then(|it| it.requested_in.as_ref()).unwrap_or(file).clone()),
            files: self.chart_files(&object, peers).into_iter().chain(settings).collect(),
            applying,
            work: Work::Build(Arc::new(move || releases.build(&object, &location, &release))),
        })
    }

    fn build(&self, object: &Built, location: &Location, release: &Release) -> Build {
        let (repository, spec) = (&self.repository, object.document.root().get("spec"));
        let build = match location {
            Location::Folder(_) => repository.helm.render(release),
            Location::Remote(chart) => repository.helm.render_pulled(chart, release),
            Location::Missing => {
                let path = spec.dig("chart.spec.chart");
                let help = repository.advice_on_missing(repository.root_of(object), path.str());
                let finding = Finding::whole(&CHART_FAULT, "this repository has no chart at this path", help);
                Build::without_objects(vec![crate::builders::build::Remark::new(finding, release.place.clone())])
            }
        };
        spec.get("postRenderers")
            .items()
            .fold(build, |build, it| post_render(build, it.get("kustomize"), release, repository))
    }

    /// `valuesFrom` in its order, then `values`, and then each entry with a `targetPath`. The files that have a part
    /// in them are added to `sources`.
    fn values(&self, release: &Built, peers: &[Built], sources: &mut Vec<crate::document::FileId>) -> Values {
        let (spec, files, mut values) =
            (release.document.root().get("spec"), self.repository.files(), Values::default());
        let mut targeted = Vec::new();
        for reference in spec.get("valuesFrom").items() {
            // A Secret's values are never read, so that no message can show them.
            let holder = self
                .find("ConfigMap", reference, release, peers)
                .filter(|_| reference.get("kind").str() == "ConfigMap");
            let is_peer = |it: &Built| peers.iter().any(|peer| Arc::ptr_eq(&peer.document, &it.document));
            let is_plain = |it: &Built| {
                self.repository.input(&it.place.source.origin).is_some_and(|it| it.folder.kustomization.is_none())
            };
            let is_unique = |it: &Built| {
                self.repository.written("ConfigMap").get(it.document.name()).is_some_and(|all| all.len() == 1)
            };
            let holder = holder.filter(|it| is_peer(it) || is_plain(it) && is_unique(it));
            let key = reference.get("valuesKey").as_str().unwrap_or("values.yaml");
            let text = holder
                .as_ref()
                .and_then(|it| it.document.root().get("data").find(key))
                .filter(|it| !it.str().starts_with("ENC["));
            let (Some(holder), Some(text)) = (&holder, text) else {
                values.is_incomplete = true;
                targeted.extend(
                    reference.get("targetPath").as_str().map(|path| (path, UNKNOWN.to_owned(), reference.origin())),
                );
                continue;
            };
            sources.extend(&holder.files);
            // A generator has read it from a file.
            let file = holder.files.iter().filter_map(|&id| files.source(id)).find(|source| *source.text == text.str());
            match (reference.get("targetPath").as_str(), file) {
                (Some(path), _) => targeted.push((path, text.str().to_owned(), text.origin())),
                (None, Some(file)) => values.merge_source(&file),
                (None, None) => values.merge_string(text, &holder.place, files),
            }
        }
        values.merge(spec.get("values"));
        // These are parsed as `--set` parses them, lists and all.
        for (path, text, origin) in targeted {
            values.is_incomplete |= text.contains(['{', ',', '\\']);
            values.set(path, helm::typed(&text), origin);
        }
        values
    }
}

/// Stands for a value that a Secret gives.
const UNKNOWN: &str = "${value}";

/// A source's URL, or else its name.
fn identity<'a>(reference: Node<'a>, source: Option<&'a Built>) -> &'a str {
    let url = source.and_then(|it| it.document.root().dig("spec.url").as_str());
    url.filter(|url| !placeholder::is_in(url)).unwrap_or(reference.get("name").str())
}

fn values_files(chart_spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    chart_spec.get("valuesFile").if_set().into_iter().chain(chart_spec.get("valuesFiles").items())
}

/// The file at `path` of a source, which it cannot leave.
fn in_source(root: &std::path::Path, path: &str) -> PathBuf {
    let inside = normalize(&std::path::Path::new("/").join(path));
    root.components()
        .chain(inside.components().filter(|step| matches!(step, std::path::Component::Normal(_))))
        .collect()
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
