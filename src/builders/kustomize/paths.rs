//! Where a kustomization names paths, and which of them kustomize would download.

use std::path::{Path, PathBuf};

use super::shape::is_same_key;
use crate::builders::build::Role;
use crate::document::Node;

/// The fields that hold paths, where `*` is each item of a list.
pub(super) type PathFields = &'static [(&'static str, &'static [&'static str], Role)];

pub(super) const OF_KUSTOMIZATION: PathFields = &[
    ("resources", &["*"], Role::Resource),
    ("bases", &["*"], Role::Resource),
    ("components", &["*"], Role::Folder),
    ("patchesStrategicMerge", &["*"], Role::Patch),
    ("patches", &["*", "path"], Role::Patch),
    ("patchesJson6902", &["*", "path"], Role::Patch),
    ("configMapGenerator", &["*", "files", "*"], Role::Data),
    ("configMapGenerator", &["*", "envs", "*"], Role::Data),
    ("configMapGenerator", &["*", "env"], Role::Data),
    ("secretGenerator", &["*", "files", "*"], Role::Data),
    ("secretGenerator", &["*", "envs", "*"], Role::Data),
    ("secretGenerator", &["*", "env"], Role::Data),
    ("replacements", &["*", "path"], Role::Data),
    ("configurations", &["*"], Role::Data),
    ("crds", &["*"], Role::Data),
    ("openapi", &["path"], Role::Data),
    ("helmCharts", &["*", "valuesFile"], Role::Data),
    ("helmCharts", &["*", "additionalValuesFiles", "*"], Role::Data),
];

/// The fields whose items are a plugin's settings, or the path of a file or a folder with some.
pub(super) const PLUGINS: PathFields =
    &[("generators", &["*"], Role::Data), ("transformers", &["*"], Role::Data), ("validators", &["*"], Role::Data)];

pub(super) const OF_PLUGIN: PathFields = &[
    ("path", &[], Role::Patch),
    ("paths", &["*"], Role::Patch),
    ("files", &["*"], Role::Data),
    ("envs", &["*"], Role::Data),
    ("env", &[], Role::Data),
    ("replacements", &["*", "path"], Role::Data),
    ("targetFilePath", &[], Role::Data),
    ("valuesFile", &[], Role::Data),
];

/// A string that is a path, or that holds a patch or a plugin's settings in the place of one.
pub(super) struct Mention<'a> {
    pub node: Node<'a>,
    /// Without the `key=` of a generator's file.
    pub text: &'a str,
    pub role: Role,
}

pub(super) fn mentions(settings: Node<'_>, fields: PathFields) -> Vec<Mention<'_>> {
    let mut found = Vec::new();
    for (key, value) in settings.entries() {
        for (first, steps, role) in fields.iter().filter(|(first, ..)| is_same_key(key, first)) {
            descend(value, steps, &mut |node| {
                let has_key = *first == "files" || steps.contains(&"files");
                let text = node.str().split_once('=').filter(|_| has_key).map_or(node.str(), |(_, path)| path);
                found.extend((!text.is_empty()).then_some(Mention { node, text, role: *role }));
            });
        }
    }
    found
}

fn descend<'a>(node: Node<'a>, steps: &[&str], found: &mut impl FnMut(Node<'a>)) {
    match steps.split_first() {
        None => found(node),
        Some((&"*", rest)) => node.items().for_each(|item| descend(item, rest, found)),
        Some((step, rest)) => {
            node.entries().filter(|(key, _)| is_same_key(key, step)).for_each(|(_, value)| descend(value, rest, found));
        }
    }
}

/// Whether a string is YAML that stands in the place of a path.
pub(super) fn is_inline(text: &str) -> bool {
    text.contains('\n') || text.contains(": ") || text.starts_with(['{', '['])
}

/// Whether kustomize takes `text` for the URL of a file.
pub(super) fn is_url(text: &str) -> bool {
    ["http:", "https:"].iter().any(|scheme| starts_with(text, scheme))
}

/// Whether it takes `text` for a URL or for a git repository, unless there is a file of that name.
pub(super) fn is_remote(text: &str) -> bool {
    let has_user = text.split_once('@').is_some_and(|(user, _)| {
        user.starts_with(|c: char| c.is_ascii_alphabetic())
            && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    });
    let starts = ["git::", "ssh://", "file://", "github.com/", "github.com:"];
    is_url(text) || has_user && text.contains(['/', ':']) || starts.iter().any(|start| starts_with(text, start))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
        // Go's lower case of this letter is a plain `i`.
        || text.contains('\u{130}') && starts_with(&text.replace('\u{130}', "i"), start)
}

/// The absolute path that `text` stands for in `folder`, which has no `.` or `..` in it.
pub(super) fn resolve(folder: &Path, text: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + text.len() + 1);
    path.push(if text.starts_with('/') { Path::new("/") } else { folder });
    for part in text.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path
}
