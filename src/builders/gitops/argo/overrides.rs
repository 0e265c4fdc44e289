//! `.argocd-source.yaml`, by which a source's own folder changes its options. Argo CD Image Updater writes these.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::builders::build::{Built, Role};
use crate::document::{Document, Node, NodeId};
use crate::files::Files;
use crate::yaml;

/// What such a file cannot change.
const FIXED: [&str; 4] = ["chart", "path", "repoURL", "targetRevision"];

/// The Application with the files of `folder` laid over `source`, and those files.
pub(super) fn apply(application: &Built, source: Node, folder: &Path, files: &Files) -> (Built, Vec<(PathBuf, Role)>) {
    let (mut application, mut used) = (application.clone(), Vec::new());
    let names = [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", application.document.name())];
    for file in names.iter().filter(|name| !name.contains('/')).filter_map(|name| files.read(&folder.join(name)).ok()) {
        let (Some(mut patch), Some(source)) = (yaml::documents(&file.text).next(), source.id()) else { continue };
        patch.stamp(file.id);
        FIXED.iter().for_each(|field| patch.remove(patch.root_id(), field));
        merge_patch(Arc::make_mut(&mut application.document), source, patch.root());
        used.push((file.origin.clone(), Role::Setting));
    }
    (application, used)
}

/// A JSON merge patch, in which each value keeps its origin.
fn merge_patch(document: &mut Document, map: NodeId, patch: Node) {
    for (key, value) in patch.entries() {
        match document.node(map).find(key).filter(|old| old.is_map() && value.is_map()).and_then(Node::id) {
            Some(old) => merge_patch(document, old, value),
            None if value.is_set() => drop(document.set(map, key, value)),
            None => document.remove(map, key),
        }
    }
}
