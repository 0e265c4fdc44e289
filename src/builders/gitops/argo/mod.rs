//! Argo CD Applications and ApplicationSets whose source is this repository.

mod application_set;
mod chart;
mod directory;
mod generators;
mod go_template;
mod overlay;
mod overrides;
mod rules;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::chart::{ChartSource, is_this_revision};
use self::directory::Directory;
pub(super) use self::rules::RULES;
use self::rules::{BAD_SOURCE, NOT_FOLLOWED, PATH};
use super::own_source::{OwnSources, Ownership};
use super::repository::Repository;
use super::request::{Recipe, SyncRequest};
use super::site::Site;
use crate::builders::build::{Build, Built, Remark, Role};
use crate::builders::kustomize::Kustomize;
use crate::builders::plan::{Applying, Plan, Work};
use crate::builders::{helm, overlays};
use crate::document::{Document, Node};
use crate::files::CHART;
use crate::finding::{Finding, Severity};
use crate::request::Manner;

const GROUP: &str = "argoproj.io";
/// The options of a source that say which tool makes its manifests.
const TOOLS: [&str; 4] = ["plugin", "helm", "kustomize", "directory"];

pub(super) fn is_application(object: &Document) -> bool {
    object.kind() == "Application" && object.group() == GROUP
}

pub(super) fn is_application_set(object: &Document) -> bool {
    object.kind() == "ApplicationSet" && object.group() == GROUP
}

/// `sources` wins over `source`.
fn sources(spec: Node<'_>) -> Vec<Node<'_>> {
    let several: Vec<Node> = spec.get("sources").items().collect();
    if several.is_empty() { Vec::from_iter(spec.get("source").if_set()) } else { several }
}

/// Notes what an Application or a set, as it is written, says about which URLs are this repository.
pub(super) fn note_evidence(object: &Built, repository: &Repository, own: &mut OwnSources) {
    let spec = object.document.root().get("spec");
    for source in sources(spec.dig("template.spec").if_set().unwrap_or(spec)) {
        // Of a template's path, the folders before the first parameter count.
        let path = source.get("path").str();
        let path = path.split_once("{{").map_or(path, |(start, _)| start.rsplit_once('/').unwrap_or_default().0);
        own.note(source.get("repoURL").str(), path, repository.folder(repository.root_of(object), path).is_some());
    }
}

pub(super) fn plans(request: &SyncRequest, site: &Arc<Site>) -> Vec<Plan> {
    if is_application(&request.object.document) {
        return application_plans(request, site);
    }
    let (applications, remarks) = application_set::expand(request, site);
    let mut plans: Vec<Plan> = applications.iter().flat_map(|it| application_plans(it, site)).collect();
    plans.extend((!remarks.is_empty()).then(|| request.plan("ApplicationSet", "", site, without_objects(remarks))));
    plans
}

fn application_plans(request: &SyncRequest, site: &Arc<Site>) -> Vec<Plan> {
    let spec = request.object.document.root().get("spec");
    let all = sources(spec);
    let plan = |(index, &source): (usize, &Node)| {
        let part = if all.len() > 1 { format!(" (source {})", index + 1) } else { String::new() };
        Some(Plan {
            applying: applying(spec),
            ..request.plan("Application", &part, site, recipe(&request.object, source, index, site)?)
        })
    };
    all.iter().enumerate().filter_map(plan).collect()
}

fn applying(spec: Node) -> Applying {
    let has = |option: &str| spec.dig("syncPolicy.syncOptions").items().any(|each| each.str() == option);
    // A replace keeps no last-applied annotation either.
    let manner =
        if has("ServerSideApply=true") || has("Replace=true") { Manner::ServerSide } else { Manner::ClientSide };
    let namespace = spec.dig("destination.namespace").as_str().filter(|name| !name.is_empty());
    let labels = spec.dig("syncPolicy.managedNamespaceMetadata.labels");
    Applying {
        namespace: namespace.map(str::to_owned),
        made_namespace: namespace
            .filter(|_| has("CreateNamespace=true"))
            .map(|name| Applying::namespace_called(name, labels)),
        manner: Some(manner),
        force: has("Replace=true") || has("Force=true"),
        ..Applying::default()
    }
}

/// How to build the `index`-th source of an Application. Nothing if it is not in this repository.
fn recipe(application: &Built, source: Node, index: usize, site: &Arc<Site>) -> Option<Recipe> {
    let (repository, path) = (&site.repository, source.get("path").str());
    let (root, url) = (repository.root_of(application), source.get("repoURL").str());
    let folder = repository.folder(root, path);
    let ownership = site.own_sources.judge(url, path, folder.is_some());
    if path.contains("${") || path.contains("{{") {
        return None;
    }
    if ownership == Ownership::Foreign || !source.get("chart").str().is_empty() {
        return ChartSource { application, source, site }.remote();
    }
    // One that has only a `ref` lends its files to the others.
    source.get("path").as_str()?;
    let Some(folder) = folder else {
        let message = format!("this repository has no folder {}", source.get("path").shown());
        let finding = Finding::whole(&PATH, message, repository.advice_on_missing(root, path));
        let mut missing = repository.remark(finding, application, source.get("path"));
        if ownership != Ownership::Certain && !repository.starts_here(root, path) {
            missing.finding.severity = Severity::Warning;
        }
        return (is_this_revision(source) && !repository.is_in_absent_submodule(root, path))
            .then(|| without_objects(vec![missing]));
    };
    let (application, mut overrides) = overrides::apply(application, source, &folder, repository.files());
    let mut recipe = folder_recipe(&application, index, folder, site);
    recipe.files.append(&mut overrides);
    Some(recipe)
}

/// Chooses the tool as Argo CD does: by the source's options, or else by what its folder holds.
fn folder_recipe(application: &Built, index: usize, folder: PathBuf, site: &Site) -> Recipe {
    let (repository, source) = (&site.repository, sources(application.document.root().get("spec"))[index]);
    let remark =
        |rule, message: &str, help: &str, at| repository.remark(Finding::whole(rule, message, help), application, at);
    let has_kustomization = repository.kustomize.kustomization(&folder).is_some();
    let is_chart = repository.files().kind(&folder.join(CHART)).is_some();
    let chosen: Vec<&str> = TOOLS.into_iter().filter(|tool| source.get(tool).is_set()).collect();
    // Argo CD drops options that are empty, so only others can contradict.
    let has_options =
        |tool: &&&str| source.get(tool).children().any(|it| !it.is_empty() || it.bool() || !it.str().is_empty());
    let tool = match chosen.iter().filter(has_options).copied().collect::<Vec<_>>()[..] {
        _ if chosen.contains(&"plugin") => "plugin",
        [first, second, ..] => {
            let message = format!("a source takes either `{first}` or `{second}`");
            return without_objects(vec![remark(&BAD_SOURCE, &message, "remove one", source.get(second))]);
        }
        [tool] => tool,
        [] if is_chart => "helm",
        [] if has_kustomization => "kustomize",
        [] => "directory",
    };
    let lacks = |what: &str| {
        let message = format!("this source has `{tool}` options, and its folder has no {what}");
        without_objects(vec![remark(
            &BAD_SOURCE,
            &message,
            "correct the path, or remove the options",
            source.get(tool),
        )])
    };
    match tool {
        "plugin" => {
            let (message, help) =
                ("an Application with a plugin is not followed", "pipe its output into `ksplint check -`");
            let files = plugin_files(&folder, repository.root_of(application), repository);
            Recipe { files, ..without_objects(vec![remark(&NOT_FOLLOWED, message, help, source.get(tool))]) }
        }
        "helm" if !is_chart => lacks(CHART),
        "helm" => ChartSource { application, source, site }.local(folder),
        "kustomize" if !has_kustomization => lacks("kustomization"),
        "kustomize" => {
            let (composed, kustomize) =
                (overlay::compose(application, source.get(tool), &folder, repository), repository.kustomize.clone());
            let (root, files) = (composed.root.clone(), composed.files(&kustomize));
            // Argo CD tells kustomize the cluster's release and APIs, for the charts that it inflates.
            let work = if helm::inflates_charts(&files, repository.files()) {
                let build = move |helm: &Arc<helm::Helm>| {
                    composed.build(&Kustomize::new(helm.files.clone()).with_supplier(helm.clone()))
                };
                repository.helm.work(build, None)
            } else {
                Work::build(move || composed.build(&kustomize))
            };
            Recipe { folder: Some(folder), root, files, work }
        }
        _ => directory_recipe(application, source, index, folder, repository),
    }
}

/// What a plugin may make anything of, so that it is not judged as it lies. At the root, it could be for any file.
fn plugin_files(folder: &Path, root: &Path, repository: &Repository) -> Vec<(PathBuf, Role)> {
    match () {
        _ if folder == root => Vec::new(),
        _ if repository.files().kind(&folder.join(CHART)).is_some() => {
            [helm::files_of(repository.files(), folder), overlays::files_of(&repository.kustomize, [folder])].concat()
        }
        _ if repository.kustomize.kustomization(folder).is_some() => {
            overlays::files_of(&repository.kustomize, [folder])
        }
        _ => {
            let own = repository.inputs_below(folder).filter(|input| input.origin().parent() == Some(folder));
            own.map(|input| (input.origin().to_owned(), Role::Resource)).collect()
        }
    }
}

fn directory_recipe(
    application: &Built,
    source: Node,
    index: usize,
    folder: PathBuf,
    repository: &Arc<Repository>,
) -> Recipe {
    let directory = Directory::list(&folder, source.get("directory"), repository);
    let files = directory.manifests.iter().map(|input| (input.origin().to_owned(), Role::Manifest)).collect();
    let (application, repository) = (application.clone(), repository.clone());
    let run =
        move || directory.build(&application, sources(application.document.root().get("spec"))[index], &repository);
    Recipe { folder: Some(folder), root: None, files, work: Work::build(run) }
}

/// The recipe that only says why there is nothing.
fn without_objects(remarks: Vec<Remark>) -> Recipe {
    let build = Build::without_objects(remarks);
    Recipe { folder: None, root: None, files: Vec::new(), work: Work::build(move || build.clone()) }
}
