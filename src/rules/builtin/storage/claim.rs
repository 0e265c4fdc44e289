//! PersistentVolumeClaims, and the templates for them in pods and StatefulSets.
//!
//! Follows `ValidatePersistentVolumeClaim` in `pkg/apis/core/validation`.

use super::common::{class_annotation, classes, modes, size};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::scaffolds::CLAIM;
use crate::rules::builtin::selector;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

rules! {
    /// A claim's data source has a kind and a name, and an API group unless it is another claim. `dataSource` and
    /// `dataSourceRef` agree.
    DATA_SOURCE = Error "storage/data-source" in CLAIM,
    bad: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}\n\
          dataSourceRef: {kind: VolumeSnapshot, name: nightly}",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}\n\
           dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}";
}

pub(crate) fn check(cx: &mut Context, object: Node) {
    class_annotation(cx, object);
    check_spec(cx, object.get("spec"));
}

pub(crate) fn check_spec(cx: &mut Context, spec: Node) {
    modes(cx, spec);
    classes(cx, spec);
    let help = "say how much is needed, as in `resources: {requests: {storage: 1Gi}}`";
    size(cx, spec.dig("resources.requests.storage"), help);
    selector::check(cx, spec.get("selector"));
    data_source(cx, spec.get("dataSource"), spec.get("dataSourceRef"));
}

fn data_source(cx: &mut Context, local: Node, general: Node) {
    // In a claim, each of the two is filled in from the other. Only one that is written is reported.
    let source = if general.span().is_some() || !local.is_set() { general } else { local };
    if !source.is_set() {
        return;
    }
    let (group, kind) = (source.get("apiGroup"), source.get("kind"));
    cx.required(&DATA_SOURCE, source.get("name"));
    cx.text_if_filled(&DATA_SOURCE, group, Format::Subdomain);
    if cx.required(&DATA_SOURCE, kind) && kind.str() != "PersistentVolumeClaim" && !group.is_filled() {
        cx.needs(&DATA_SOURCE, group, kind);
    }
    let namespace = general.get("namespace");
    cx.text_if_filled(&DATA_SOURCE, namespace, Format::Label);
    let differs = |key: &&str| local.get(key).value() != general.get(key).value();
    if local.is_set() && namespace.is_filled() {
        cx.conflict(&DATA_SOURCE, local, namespace);
    } else if local.is_set() && general.is_set() && ["apiGroup", "kind", "name"].iter().any(differs) {
        cx.report(&DATA_SOURCE, local, "`dataSource` and `dataSourceRef` name different objects")
            .on_key()
            .related(general, "the other source")
            .help("keep only `dataSourceRef`");
    }
}
