//! Where an object has its pods.

use crate::document::{Document, Node};

/// A Pod itself, or the template of any kind that has one in the usual place.
pub(super) fn pod_of(document: &Document) -> Option<Node<'_>> {
    let spec = document.root().get("spec");
    match document.kind() {
        "Pod" if document.group().is_empty() => Some(document.root()),
        "CronJob" if document.group() == "batch" => Some(spec.dig("jobTemplate.spec.template")),
        _ => spec.find("template").filter(|template| template.get("spec").get("containers").is_list()),
    }
}
