//! The kustomization that Flux builds: the one at its path, or a list of all that lies there, with its own settings added.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::rules::{IGNORED_FIELD, PATH};
use crate::builders::build::{Built, Remark, Role};
use crate::builders::gitops::composed::Composed;
use crate::builders::gitops::repository::Repository;
use crate::document::{New, Node, quoted};
use crate::files::lies_in;
use crate::finding::Finding;
use crate::rules::common::decode::closest;

const FIELDS: [&str; 33] = [
    "apiVersion",
    "kind",
    "metadata",
    "openapi",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "commonAnnotations",
    "patchesStrategicMerge",
    "patchesJson6902",
    "patches",
    "images",
    "imageTags",
    "replacements",
    "replicas",
    "vars",
    "sortOptions",
    "resources",
    "components",
    "crds",
    "bases",
    "configMapGenerator",
    "secretGenerator",
    "helmGlobals",
    "helmCharts",
    "helmChartInflationGenerator",
    "generatorOptions",
    "configurations",
    "generators",
    "transformers",
    "validators",
];
/// What Flux's source controller leaves out unless the source says otherwise, as far as it is YAML.
const NEVER_FETCHED: [&str; 11] = [
    ".github/",
    ".circleci/",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-*.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];

/// `ignore` is that field of the source, whose root is `root`.
pub(super) fn compose(
    sync: &Built,
    folder: &Path,
    root: &Path,
    ignore: Option<&str>,
    repository: &Repository,
) -> Composed {
    let spec = sync.document.root().get("spec");
    let mut composed = Composed::at(folder, repository);
    if composed.is_written() {
        drop_unknown_fields(&mut composed, repository);
    } else {
        for (path, role) in resources_below(folder, root, ignore, repository) {
            composed.add_path("resources", &path, role, spec.get("path"));
        }
    }
    for (theirs, ours) in [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")]
    {
        spec.get(theirs).if_set().into_iter().for_each(|value| composed.set(ours, value));
    }
    spec.get("patches").items().for_each(|patch| composed.add_patch(patch));
    spec.get("images").items().for_each(|image| add_image(&mut composed, image));
    for component in spec.get("components").items() {
        if !composed.add_component(component, repository) && !spec.get("ignoreMissingComponents").bool() {
            let message =
                format!("there is no component {}, counted from this Kustomization's path", component.shown());
            let finding = Finding::whole(&PATH, message, "correct it, or set `ignoreMissingComponents: true`");
            composed.remarks.push(repository.remark(finding, sync, component));
        }
    }
    composed
}

/// Flux reads the kustomization more leniently than kustomize does, and writes it anew.
fn drop_unknown_fields(composed: &mut Composed, repository: &Repository) {
    let is_known = |key: &str| FIELDS.iter().chain(&["buildMetadata"]).any(|field| field.eq_ignore_ascii_case(key));
    for (key, value) in composed.document.root().entries().filter(|(key, _)| !is_known(key)) {
        let help = closest(key, FIELDS).map_or("remove it".into(), |meant| format!("did you mean `{meant}`?"));
        let finding = Finding::whole(
            &IGNORED_FIELD,
            format!("a kustomization has no field {}, so Flux ignores it", quoted(key)),
            help,
        );
        composed.remarks.extend(repository.place_of(value, true).map(|place| Remark::new(finding, place)));
    }
    composed.document.retain(composed.document.root_id(), |value| is_known(value.key()));
}

/// An entry for an image that the kustomization has already changes only what it names.
fn add_image(composed: &mut Composed, image: Node) {
    let entries = composed.document.root().get("images").items();
    let existing = entries.filter(|entry| entry.get("name").same(image.get("name"))).find_map(Node::id);
    let entry = existing.unwrap_or_else(|| composed.push("images", New::MAP));
    let has_version = ["newTag", "digest"].iter().any(|field| image.get(field).is_set());
    for field in ["name", "newName", "newTag", "digest"] {
        match image.get(field).if_set() {
            Some(value) => drop(composed.document.set(entry, field, value)),
            None if has_version && field != "newName" => composed.document.remove(entry, field),
            None => {}
        }
    }
}

/// Every YAML file below `folder`, with a folder that has a kustomization standing for all that is in it.
fn resources_below(folder: &Path, root: &Path, ignore: Option<&str>, repository: &Repository) -> Vec<(PathBuf, Role)> {
    let ignored = source_ignores(folder, root, ignore, repository);
    let mut resources: Vec<(PathBuf, Role)> = Vec::new();
    for path in repository.inputs_below(folder).map(|input| input.origin()) {
        let between = path.ancestors().skip(1).take_while(|above| *above != folder);
        let resource = match between.filter(|above| repository.kustomize.kustomization(above).is_some()).last() {
            Some(included) => (included, Role::Folder),
            None if path.extension().is_some_and(|it| it == "yaml" || it == "yml") => (path, Role::Resource),
            None => continue,
        };
        let is_ignored = || {
            let mut matches = ignored.iter().rev().map(|it| it.matched_path_or_any_parents(path, false));
            matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
        };
        if resources.last().is_none_or(|(last, _)| !lies_in(path, last)) && !is_ignored() {
            resources.push((resource.0.to_owned(), resource.1));
        }
    }
    resources
}

/// The patterns that keep files out of the source's artifact. Later ones win.
fn source_ignores(folder: &Path, root: &Path, ignore: Option<&str>, repository: &Repository) -> Vec<Gitignore> {
    let patterns = |folder: &Path, lines: &mut dyn Iterator<Item = &str>| {
        let mut builder = GitignoreBuilder::new(folder);
        lines.for_each(|line| drop(builder.add_line(None, line)));
        builder.build().ok()
    };
    let mut folders: Vec<&Path> = folder.ancestors().take_while(|above| above.starts_with(root)).collect();
    folders.reverse();
    let files = folders.into_iter().filter_map(|above| {
        patterns(above, &mut repository.files().read(&above.join(".sourceignore")).ok()?.text.lines())
    });
    let defaults = ignore.is_none().then(|| patterns(root, &mut NEVER_FETCHED.into_iter())).flatten();
    defaults.into_iter().chain(files).chain(ignore.and_then(|text| patterns(root, &mut text.lines()))).collect()
}
