//! Moving an object to the API version that replaces its own, as the Deprecated API Migration Guide describes it.

use super::change::{Change, Mend};
use crate::document::{Node, split_api_version};
use crate::rules::common::api::newest_api_version;
use crate::version::Version;
use crate::yaml::edit::Draft;

/// `is_successor` says that the object's own version once served its kind, and so is no slip.
pub(super) fn migrate(object: Node, version: Version, is_successor: bool) -> Option<Mend> {
    let (old, kind) = (object.get("apiVersion"), object.get("kind").str());
    let new = newest_api_version(kind, split_api_version(old.str()).0, version).filter(|new| new != old.str())?;
    let mut changes = rewritten(kind, object.get("spec"));
    let is_safe = is_successor && changes.is_empty() && means_the_same(kind, old.str(), object.get("spec"));
    let title = if changes.is_empty() { format!("Use `{new}`") } else { format!("Rewrite the {kind} for `{new}`") };
    changes.push(Change::Set(old.id()?, new));
    Some(Mend { title, is_safe, changes })
}

/// For an Ingress that got the new version and kept the old fields. `field` is one of those.
pub(super) fn finish_ingress(field: Node) -> Option<Mend> {
    let mut around = std::iter::successors(Some(field), |node| node.parent());
    let ingress = around.find(|node| node.get("kind").str() == "Ingress")?;
    let changes = rewritten("Ingress", ingress.get("spec"));
    matches!(field.key(), "serviceName" | "servicePort" | "backend").then(|| Mend {
        title: "Rewrite the Ingress's backends".into(),
        is_safe: false,
        changes,
    })
}

/// Whether fields that both versions take also do the same in both.
fn means_the_same(kind: &str, old_version: &str, spec: Node) -> bool {
    match (kind, old_version) {
        // An empty selector selected no pod, and now selects all.
        ("PodDisruptionBudget", _) => {
            !spec.get("selector").is_set() || spec.get("selector").children().any(|part| !part.is_empty())
        }
        // The default was `OnDelete`.
        ("DaemonSet", "extensions/v1beta1") | ("StatefulSet", "apps/v1beta1") => {
            spec.dig("updateStrategy.type").is_set()
        }
        // A webhook that failed was ignored, and a CRD kept unknown fields.
        ("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" | "CustomResourceDefinition", _) => false,
        _ => true,
    }
}

fn rewritten(kind: &str, spec: Node) -> Vec<Change> {
    let mut changes = Vec::new();
    match kind {
        "Ingress" => ingress(spec, &mut changes),
        "Deployment" | "DaemonSet" | "ReplicaSet" | "StatefulSet" => workload(spec, &mut changes),
        "HorizontalPodAutoscaler" => spec.get("metrics").items().for_each(|it| metric(it, &mut changes)),
        "PriorityLevelConfiguration" => {
            changes.extend(renamed(spec.dig("limited.assuredConcurrencyShares"), "nominalConcurrencyShares"));
        }
        _ => {}
    }
    changes
}

fn ingress(spec: Node, changes: &mut Vec<Change>) {
    changes.extend(renamed(spec.get("backend"), "defaultBackend"));
    let paths = spec.get("rules").items().flat_map(|rule| rule.dig("http.paths").items());
    for backend in
        paths.clone().map(|path| path.get("backend")).chain([spec.get("backend"), spec.get("defaultBackend")])
    {
        let port = if backend.get("servicePort").as_int().is_some() { "number" } else { "name" };
        regroup(backend, "service", None, &[("serviceName", &["name"]), ("servicePort", &["port", port])], changes);
    }
    // The old version's default.
    let untyped = paths.filter(|path| path.is_map() && !path.get("pathType").exists()).filter_map(Node::id);
    changes
        .extend(untyped.map(|path| Change::Put(path, "pathType".into(), Draft::Text("ImplementationSpecific".into()))));
}

/// The old versions took a missing selector from the pods' labels.
fn workload(spec: Node, changes: &mut Vec<Change>) {
    if let Some((map, labels)) = spec.id().zip(spec.dig("template.metadata.labels").id())
        && !spec.get("selector").exists()
    {
        changes.push(Change::Put(map, "selector".into(), Draft::Copy(labels).under(&["matchLabels"])));
    }
    changes
        .extend(["rollbackTo", "templateGeneration"].iter().filter_map(|key| spec.get(key).id()).map(Change::Remove));
}

/// An entry of `metrics` in `autoscaling/v2beta1`.
fn metric(entry: Node, changes: &mut Vec<Change>) {
    const TARGETS: [(&str, &str, &str); 4] = [
        ("targetAverageUtilization", "Utilization", "averageUtilization"),
        ("targetAverageValue", "AverageValue", "averageValue"),
        ("averageValue", "AverageValue", "averageValue"),
        ("targetValue", "Value", "value"),
    ];
    for source in entry.children().filter(|source| source.is_map()) {
        let Some((old, of, new)) = TARGETS.into_iter().find(|(old, ..)| source.get(old).exists()) else { continue };
        changes.extend(renamed(source.get("target"), "describedObject"));
        let parts: [(_, &[_]); 3] =
            [("metricName", &["name"]), ("selector", &["selector"]), ("metricSelector", &["selector"])];
        regroup(source, "metric", None, &parts, changes);
        regroup(source, "target", Some(of), &[(old, &[new])], changes);
    }
}

fn renamed(entry: Node, key: &str) -> Option<Change> {
    entry.id().map(|id| Change::Rename(id, key.into()))
}

/// Puts the entries of `map` that `parts` names into a new map called `key`, each under its new keys. The new map
/// gets `of` as its `type`.
fn regroup(map: Node, key: &str, of: Option<&str>, parts: &[(&str, &[&str])], changes: &mut Vec<Change>) {
    let mut entries = Vec::from_iter(of.map(|of| ("type".to_owned(), Draft::Text(of.into()))));
    for (old, new) in parts {
        entries
            .extend(map.find(old).and_then(Node::id).map(|id| (new[0].to_owned(), Draft::Copy(id).under(&new[1..]))));
    }
    let is_part = |entry: &Node| parts.iter().any(|(old, _)| *old == entry.key());
    let mut old = map.children().filter(is_part).filter_map(Node::id);
    changes.extend(old.next().map(|first| Change::Replace(first, key.into(), Draft::Map(entries))));
    changes.extend(old.map(Change::Remove));
}
