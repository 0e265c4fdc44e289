//! A source that is a kustomization. Argo CD writes its options into that, as `kustomize edit` would.

use std::path::Path;

use super::rules::PATH;
use crate::builders::build::Built;
use crate::builders::gitops::composed::Composed;
use crate::builders::gitops::repository::Repository;
use crate::document::{New, Node, NodeId};
use crate::finding::Finding;

/// `options` is the source's `kustomize`.
pub(super) fn compose(application: &Built, options: Node, folder: &Path, repository: &Repository) -> Composed {
    let mut composed = Composed::at(folder, repository);
    for field in ["namePrefix", "nameSuffix", "namespace"] {
        Some(options.get(field))
            .filter(|value| !value.str().is_empty())
            .into_iter()
            .for_each(|value| composed.set(field, value));
    }
    options.get("images").items().for_each(|image| set_image(&mut composed, image));
    for replicas in options.get("replicas").items() {
        let entry = entry_named(&mut composed, "replicas", replicas.get("name").str(), replicas.get("name"));
        let count = replicas.get("count");
        let set = composed.document.set(entry, "count", count.str().parse().unwrap_or(count.int()));
        composed.document.set_origin(set, count.origin());
    }
    if let Some(labels) = Some(options.get("commonLabels")).filter(|labels| !labels.is_empty()) {
        let entry = composed.push("labels", New::MAP);
        composed.document.set(entry, "pairs", labels);
        composed.document.set(entry, "includeSelectors", !options.get("labelWithoutSelector").bool());
        composed.document.set(entry, "includeTemplates", options.get("labelIncludeTemplates").bool());
    }
    for (key, value) in options.get("commonAnnotations").entries() {
        let annotations = composed.document.set_default(composed.document.root_id(), "commonAnnotations", New::MAP);
        composed.document.set(annotations, key, value);
    }
    options.get("patches").items().for_each(|patch| composed.add_patch(patch));
    for component in options.get("components").items() {
        if !composed.add_component(component, repository) && !options.get("ignoreMissingComponents").bool() {
            let message = format!("there is no component {}, counted from this source's path", component.shown());
            let finding = Finding::whole(&PATH, message, "correct it, or set `ignoreMissingComponents: true`");
            composed.remarks.push(repository.remark(finding, application, component));
        }
    }
    composed
}

/// The entry of a list that has this name, which is added if there is none.
fn entry_named(composed: &mut Composed, list: &str, name: &str, cause: Node) -> NodeId {
    let entries = composed.document.root().find(list).into_iter().flat_map(Node::items);
    let existing = entries.filter(|entry| entry.get("name").str() == name).find_map(Node::id);
    existing.unwrap_or_else(|| {
        let entry = composed.push(list, New::MAP);
        let own_name = composed.document.set(entry, "name", name);
        [entry, own_name].into_iter().for_each(|node| composed.document.set_origin(node, cause.origin()));
        entry
    })
}

/// Takes `name=image`, `name:tag` or `name@digest`. A `*` keeps that part of the kustomization's own entry.
fn set_image(composed: &mut Composed, setting: Node) {
    let (old_name, image) = setting.str().split_once('=').map_or((None, setting.str()), |(old, new)| (Some(old), new));
    let (image, digest) = image.split_once('@').unwrap_or((image, ""));
    let (name, tag) = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""));
    let entry = entry_named(composed, "images", old_name.unwrap_or(name), setting);
    for (field, value) in [("newName", old_name.map_or("", |_| name)), ("newTag", tag), ("digest", digest)] {
        match value {
            "*" => {}
            "" => composed.document.remove(entry, field),
            _ => {
                let node = composed.document.set(entry, field, value);
                composed.document.set_origin(node, setting.origin());
            }
        }
    }
}
