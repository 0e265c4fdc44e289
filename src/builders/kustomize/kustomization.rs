//! One kustomization file, and the paths that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fault::{Outcome, fail};
use super::objects::read::Text;
use super::paths::{self, Mention};
use super::shape::{self, Reader, field};
use crate::builders::build::Role;
use crate::document::{Document, Node, Origin, Span};
use crate::files::{FileKind, Files, KUSTOMIZATIONS, Source, has_manifest_extension};
use crate::yaml;

/// How many folders of plugin settings are looked through for the paths that those name.
const MOST_PLUGIN_FOLDERS: usize = 256;

/// A path that a kustomization names, itself or through a plugin's settings.
pub(crate) struct Named {
    /// Absolute. That of a folder has no link in it.
    pub path: PathBuf,
    pub role: Role,
    /// Where the kustomization names it.
    pub origin: Option<Origin>,
}

pub(crate) struct Kustomization {
    pub source: Arc<Source>,
    /// Nothing if the file is empty.
    pub(super) document: Outcome<Option<Document>>,
    /// Downloads are left out.
    pub references: Vec<Named>,
}

impl Kustomization {
    pub(super) fn read(files: &Files, folder: &Path) -> Option<Kustomization> {
        let (source, document) = read_file(files, folder)?;
        let root = document.as_ref().ok().and_then(Option::as_ref).map(Document::root);
        let references = root.map(|root| references(files, folder, root)).unwrap_or_default();
        Some(Kustomization { source, document, references })
    }

    pub fn folder(&self) -> &Path {
        self.source.origin.parent().unwrap_or(&self.source.origin)
    }

    pub(super) fn root(&self) -> Option<Node<'_>> {
        Some(self.document.as_ref().ok()?.as_ref()?.root())
    }

    pub fn is_component(&self) -> bool {
        self.root().is_some_and(is_component)
    }

    /// Flux has a kind of the same name, and people give its file the same name too.
    pub(super) fn is_object(&self) -> bool {
        self.root().map(Node::document).is_some_and(|document| {
            !["", "kustomize.config.k8s.io"].contains(&document.group())
                || !["", "Kustomization", "Component"].contains(&document.kind())
        })
    }

    /// The settings, if they are ones that kustomize reads.
    pub(super) fn settings(&self, files: &Files) -> Outcome<Node<'_>> {
        let top = (self.source.id, Span::default());
        let is_there = |name: &&&str| files.kind(&self.folder().join(name)) == Some(FileKind::File);
        let others =
            KUSTOMIZATIONS.iter().filter(|name| self.source.origin.file_name().is_none_or(|own| own != **name));
        if let Some(other) = others.into_iter().find(is_there) {
            return fail(top, format!("this folder has a second kustomization, `{other}`"), "keep one of them");
        }
        match self.document.as_ref().map_err(Clone::clone)? {
            Some(document) => check(document.root()).map(|()| document.root()),
            None => fail(top, EMPTY, EMPTY_HELP),
        }
    }
}

const EMPTY: &str = "this kustomization is empty";
const EMPTY_HELP: &str = "give it at least `resources: []`";

pub(super) fn is_component(settings: Node) -> bool {
    field(settings, "kind").str() == "Component"
}

/// Checks a kustomization as kustomize does before it builds.
pub(super) fn check(settings: Node) -> Outcome {
    shape::KUSTOMIZATION.check(settings, Reader::Strict)?;
    let (kind, api_version) = (field(settings, "kind"), field(settings, "apiVersion"));
    let wanted = match kind.str() {
        "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
        "Component" => "kustomize.config.k8s.io/v1alpha1",
        _ => {
            return fail(
                kind,
                "this file must be a `Kustomization` or a `Component`",
                "give an object's file another name",
            );
        }
    };
    if !["", wanted].contains(&api_version.str()) {
        return fail(api_version, "kustomize takes no such `apiVersion` for this kind", format!("write `{wanted}`"));
    }
    let is_among = |key: &str, names: &[&str]| names.iter().any(|name| shape::is_same_key(key, name));
    let says_something = |(key, value): (&str, Node)| match value.as_str() {
        _ if is_among(key, &["apiVersion", "kind"]) => false,
        _ if is_among(key, &["bases", "imageTags", "helmChartInflationGenerator"]) => !value.is_empty(),
        Some(text) => !text.is_empty(),
        None => value.is_set(),
    };
    if settings.entries().any(says_something) { Ok(()) } else { fail(settings, EMPTY, EMPTY_HELP) }
}

fn read_file(files: &Files, folder: &Path) -> Option<(Arc<Source>, Outcome<Option<Document>>)> {
    let source = KUSTOMIZATIONS.iter().find_map(|name| files.read(&folder.join(name)).ok())?;
    let document = Text::of(&source).settings();
    Some((source, document))
}

/// The paths that the kustomization `settings` in `folder` names.
pub(super) fn references(files: &Files, folder: &Path, settings: Node) -> Vec<Named> {
    let mut search = Search { files, folder, found: Vec::new(), plugin_folders: Vec::new() };
    for mention in paths::mentions(settings, paths::OF_KUSTOMIZATION) {
        search.add(&mention, mention.node.origin());
    }
    for mention in paths::mentions(settings, paths::PLUGINS) {
        let origin = mention.node.origin();
        if paths::is_inline(mention.text) {
            search.plugin_text(&Arc::new(mention.text.to_owned()), origin);
        } else if let Some(named) = search.name(folder, &Mention { role: Role::Resource, ..mention }, origin) {
            search.plugin_path(named);
        }
    }
    search.found
}

struct Search<'a> {
    files: &'a Files,
    folder: &'a Path,
    found: Vec<Named>,
    plugin_folders: Vec<PathBuf>,
}

impl Search<'_> {
    fn name(&self, folder: &Path, mention: &Mention, origin: Option<Origin>) -> Option<Named> {
        let Mention { text, role, .. } = *mention;
        if role == Role::Patch && paths::is_inline(text) || paths::is_url(text) {
            return None;
        }
        let path = paths::resolve(folder, text);
        if paths::is_remote(text) && self.files.kind(&path) != Some(FileKind::File) {
            return None;
        }
        // A name such as `web.yaml` is taken for a file's without asking. The build finds out if it is not.
        let may_be_folder = role == Role::Folder || role == Role::Resource && !has_manifest_extension(path.as_os_str());
        Some(match may_be_folder.then(|| self.files.kind(&path)).flatten() {
            Some(FileKind::Folder) => {
                Named { path: self.files.real_path(&path).unwrap_or(path), role: Role::Folder, origin }
            }
            _ => Named { path, role, origin },
        })
    }

    fn add(&mut self, mention: &Mention, origin: Option<Origin>) {
        self.found.extend(self.name(self.folder, mention, origin));
    }

    /// Notes a file or a folder of plugin settings, and the paths in them, which count from the kustomization's folder.
    fn plugin_path(&mut self, named: Named) {
        let Named { path, role, origin } = named;
        if role != Role::Folder {
            if let Ok(source) = self.files.read(&path) {
                self.plugin_text(&source.text, origin);
            }
            return self.found.push(Named { path, role: Role::Data, origin });
        }
        if self.plugin_folders.len() < MOST_PLUGIN_FOLDERS && !self.plugin_folders.contains(&path) {
            self.plugin_folders.push(path.clone());
            if let Some((_, Ok(Some(inner)))) = read_file(self.files, &path) {
                let mentions = paths::mentions(inner.root(), paths::OF_KUSTOMIZATION);
                for mention in mentions.iter().filter(|mention| mention.role == Role::Resource) {
                    self.name(&path, mention, origin).into_iter().for_each(|named| self.plugin_path(named));
                }
            }
        }
        self.found.push(Named { path, role, origin });
    }

    fn plugin_text(&mut self, text: &Arc<String>, origin: Option<Origin>) {
        for document in yaml::documents(text) {
            let plugins = std::iter::once(document.root()).chain(document.root().get("items").items());
            for mention in plugins.flat_map(|plugin| paths::mentions(plugin, paths::OF_PLUGIN)) {
                self.add(&mention, origin);
            }
        }
    }
}
