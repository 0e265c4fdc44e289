//! One kustomization file, and the paths that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FILE_NAMES;
use crate::document::{Document, Node, Span};
use crate::files::{Source, normalize};
use crate::yaml;

/// What a path is to the kustomization that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A file of objects.
    Resource,
    Patch,
    /// The input of a generator, or a transformer's settings.
    Data,
    /// The folder of another kustomization.
    Folder,
    /// The kustomization's own file.
    Kustomization,
}

/// The fields that hold paths, where `*` is each item of a list. A plugin's settings use some of the same names.
const PATH_FIELDS: &[(&str, Role)] = &[
    ("resources.*", Role::Resource),
    ("bases.*", Role::Resource),
    ("components.*", Role::Resource),
    ("patchesStrategicMerge.*", Role::Patch),
    ("patches.*", Role::Patch),
    ("patches.*.path", Role::Patch),
    ("patchesJson6902.*.path", Role::Patch),
    ("path", Role::Patch),
    ("paths.*", Role::Patch),
    ("configMapGenerator.*.files.*", Role::Data),
    ("configMapGenerator.*.envs.*", Role::Data),
    ("configMapGenerator.*.env", Role::Data),
    ("secretGenerator.*.files.*", Role::Data),
    ("secretGenerator.*.envs.*", Role::Data),
    ("secretGenerator.*.env", Role::Data),
    ("files.*", Role::Data),
    ("envs.*", Role::Data),
    ("replacements.*.path", Role::Data),
    ("configurations.*", Role::Data),
    ("crds.*", Role::Data),
    ("openapi.path", Role::Data),
    ("targetFilePath", Role::Data),
    ("helmCharts.*.valuesFile", Role::Data),
];
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

pub(crate) struct Reference {
    /// Absolute.
    pub path: PathBuf,
    pub role: Role,
    /// Where the kustomization names it.
    pub span: Span,
}

pub(crate) struct Kustomization {
    pub source: Arc<Source>,
    /// Nothing if the file is empty or broken, which its build will tell.
    pub document: Option<Document>,
    pub references: Vec<Reference>,
    /// Where it first names something that kustomize would download.
    pub remote: Option<Span>,
}

impl Kustomization {
    pub(super) fn read(folder: &Path) -> Option<Kustomization> {
        let source = Arc::new(FILE_NAMES.iter().find_map(|name| Source::read_found(&folder.join(name)))?);
        let document = yaml::documents(&source.text).next();
        // Flux has a kind of the same name, and people give its file the same name too.
        if document.as_ref().is_some_and(is_object) {
            return None;
        }
        let mut kustomization = Kustomization { source, document: None, references: Vec::new(), remote: None };
        match &document {
            Some(document) => kustomization.collect(document.root(), None),
            // kustomize may read what we cannot, so a text that could name a download is not built.
            None => kustomization.remote = kustomization.source.text.find("://").map(|at| Span::new(at, at)),
        }
        Some(Kustomization { document, ..kustomization })
    }

    pub fn folder(&self) -> &Path {
        self.source.origin.parent().unwrap_or(&self.source.origin)
    }

    pub fn is_component(&self) -> bool {
        self.document.as_ref().is_some_and(|document| document.kind() == "Component")
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.references
            .iter()
            .filter(|reference| reference.role == Role::Folder)
            .map(|reference| reference.path.as_path())
    }

    /// Notes the paths in `settings`, which is the kustomization itself or the settings of the plugin named `at`.
    fn collect(&mut self, settings: Node, at: Option<Span>) {
        for (field, role) in PATH_FIELDS {
            for node in select(settings, field) {
                let text = if field.ends_with("files.*") {
                    node.str().split_once('=').map_or(node.str(), |(_, path)| path)
                } else {
                    node.str()
                };
                self.add(text, *role, at.or(node.span()).unwrap_or_default());
            }
        }
        // A plugin's settings name no further plugins.
        if at.is_some() {
            return;
        }
        for plugin in PLUGIN_FIELDS.iter().flat_map(|field| select(settings, field)).flat_map(Node::items) {
            let span = plugin.span().unwrap_or_default();
            self.add(plugin.str(), Role::Data, span);
            let file = Source::read_found(&self.folder().join(plugin.str()));
            let text = file.map_or_else(|| Arc::new(plugin.str().to_owned()), |file| file.text);
            yaml::documents(&text).for_each(|settings| self.collect(settings.root(), Some(span)));
        }
    }

    fn add(&mut self, text: &str, role: Role, span: Span) {
        // A patch or a plugin may stand here itself, instead of its path.
        if text.is_empty() || text.contains('\n') || text.starts_with(['{', '[']) {
            return;
        }
        let path = normalize(&self.folder().join(text));
        if is_remote(text) && (text.contains(':') || text.starts_with("github.com") || !path.exists()) {
            self.remote.get_or_insert(span);
        } else if path.is_dir() {
            self.references.push(Reference { path: path.canonicalize().unwrap_or(path), role: Role::Folder, span });
        } else {
            self.references.push(Reference { path, role, span });
        }
    }
}

fn is_object(document: &Document) -> bool {
    !["", "kustomize.config.k8s.io"].contains(&document.group())
        || !["", "Kustomization", "Component"].contains(&document.kind())
}

/// The nodes at a pattern of `PATH_FIELDS`. Like kustomize, it does not mind the case of keys.
fn select<'a>(root: Node<'a>, pattern: &str) -> Vec<Node<'a>> {
    pattern.split('.').fold(vec![root], |nodes, step| {
        let is_wanted =
            |child: &Node| if step == "*" { child.key().is_empty() } else { child.key().eq_ignore_ascii_case(step) };
        nodes.into_iter().flat_map(Node::children).filter(is_wanted).collect()
    })
}

/// A URL, `user@host:path`, or a path that starts with a host's name.
fn is_remote(text: &str) -> bool {
    let first = text.split('/').next().unwrap_or_default();
    first.contains(':') || text.contains('/') && [".com", ".org", ".io", ".net"].iter().any(|end| first.ends_with(end))
}
