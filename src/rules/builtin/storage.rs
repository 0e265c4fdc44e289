//! PersistentVolumes, their claims, and the classes and drivers behind them.

use std::collections::{BTreeMap, BTreeSet};

use super::expect::{Expect, Filled, each};
use super::pod::volume_source::{self, SOURCE};
use super::pod::{self, resources, scheduling};
use super::scaffolds::{CLAIM, CSI_DRIVER, STORAGE_CLASS, VOLUME};
use super::selector;
use super::syntax::AnyCase;
use crate::document::Node;
use crate::finding::rules;
use crate::rules::Context;
use crate::schema::names::Format;

pub(super) const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

rules! {
    /// A volume or a claim needs at least one access mode, written in full. `ReadWriteOncePod` stands alone.
    ACCESS_MODE = Error "storage/access-mode" in CLAIM,
    bad: "accessModes: [RWO]\nresources: {requests: {storage: 1Gi}}",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}";

    /// A claim requests a positive amount of `storage`, and that is all that a volume's capacity has.
    SIZE = Error "storage/size" in CLAIM,
    bad: "accessModes: [ReadWriteOnce]",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}";

    /// A claim's data source has a kind and a name, and an API group unless it is another claim. `dataSource` and
    /// `dataSourceRef` agree.
    DATA_SOURCE = Error "storage/data-source" in CLAIM,
    bad: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}\n\
          dataSourceRef: {kind: VolumeSnapshot, name: nightly}",
    good: "accessModes: [ReadWriteOnce]\nresources: {requests: {storage: 1Gi}}\n\
           dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}";

    /// The mode, the reclaim policy and the class names of a volume or a claim have to be valid. A `local` volume
    /// says by its node affinity where it is.
    SETTING = Error "storage/volume" in VOLUME,
    bad: "local: {path: /mnt/disk}",
    good: "hostPath: {path: /mnt/disk}";

    /// A class of storage needs a provisioner, known policies, and topologies that do not repeat.
    CLASS = Error "storage/class" in STORAGE_CLASS,
    bad: "provisioner: ebs.csi.aws.com\nreclaimPolicy: Recycle",
    good: "provisioner: ebs.csi.aws.com\nreclaimPolicy: Retain";

    /// A CSIDriver's modes take only the values that Kubernetes defines. It asks for one token for each audience,
    /// which lasts at least ten minutes.
    DRIVER = Error "storage/driver" in CSI_DRIVER,
    bad: "volumeLifecycleModes: [Inline]",
    good: "volumeLifecycleModes: [Ephemeral]";
}

/// What a volume and a claim have in common.
fn shared(cx: &mut Context, spec: Node) {
    let modes = spec.get("accessModes");
    cx.required(&ACCESS_MODE, modes);
    for mode in modes.items() {
        cx.choice(&ACCESS_MODE, mode, &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
    }
    let is_exclusive = |mode: &Node| mode.str() == "ReadWriteOncePod";
    if let Some((once, other)) = modes.items().find(is_exclusive).zip(modes.items().find(|mode| !is_exclusive(mode))) {
        cx.report(&ACCESS_MODE, once, "`ReadWriteOncePod` excludes every other access mode")
            .related(other, "another mode")
            .help("keep one of them");
    }
    cx.choice(&SETTING, spec.get("volumeMode"), &["Filesystem", "Block"]);
    for class in ["storageClassName", "volumeAttributesClassName"] {
        cx.text_if_filled(&SETTING, spec.get(class), Format::Subdomain);
    }
}

fn size(cx: &mut Context, storage: Node, help: &str) {
    if !storage.is_set() {
        cx.missing(&SIZE, storage, help.into());
    } else if resources::amount(storage).is_some_and(|amount| amount.0 > 0) {
        resources::check_amount(cx, storage, false);
    } else {
        resources::positive(cx, &SIZE, storage);
    }
}

fn class_annotation(cx: &mut Context, object: Node) {
    pod::deprecated(
        cx,
        object.dig("metadata.annotations").get(CLASS_ANNOTATION),
        "is deprecated",
        "spec.storageClassName",
    );
}

pub(super) fn claim(cx: &mut Context, object: Node) {
    class_annotation(cx, object);
    claim_spec(cx, object.get("spec"));
}

pub(super) fn claim_spec(cx: &mut Context, spec: Node) {
    shared(cx, spec);
    size(
        cx,
        spec.dig("resources.requests.storage"),
        "say how much is needed, as in `resources: {requests: {storage: 1Gi}}`",
    );
    selector::check(cx, spec.get("selector"));
    let (local, general) = (spec.get("dataSource"), spec.get("dataSourceRef"));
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

/// Whether a field of a volume's spec is its source.
pub(super) fn is_source(field: Node) -> bool {
    field.is_map() && !matches!(field.key(), "capacity" | "claimRef" | "nodeAffinity")
}

pub(super) fn volume(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    class_annotation(cx, object);
    shared(cx, spec);
    let capacity = spec.get("capacity");
    size(cx, capacity.get("storage"), "say how large it is, as in `capacity: {storage: 1Gi}`");
    for other in capacity.children().filter(|entry| entry.key() != "storage") {
        cx.forbid(&SIZE, other, "in a volume's capacity");
    }
    let (reclaim, affinity) = (spec.get("persistentVolumeReclaimPolicy"), spec.get("nodeAffinity"));
    cx.choice(&SETTING, reclaim, &["Retain", "Delete", "Recycle"]);
    let path = spec.dig("hostPath.path");
    if reclaim.str() == "Recycle"
        && path.str().starts_with('/')
        && path.str().split('/').all(|step| matches!(step, "" | "."))
    {
        cx.conflict(&SETTING, reclaim, path).help("write `Retain`: recycling would erase the node");
    }
    if affinity.is_set() && cx.required(&SETTING, affinity.get("required")) {
        scheduling::node_selector(cx, affinity.get("required"));
    } else if !affinity.is_set() && spec.get("local").is_set() {
        cx.needs(&SETTING, affinity, spec.get("local")).help("add a `nodeAffinity` that selects the disk's node");
    }
    if let Some(class) = spec.find("volumeAttributesClassName")
        && cx.required(&SETTING, class)
        && !spec.get("csi").is_set()
    {
        cx.needs(&SETTING, spec.get("csi"), class);
    }
    // The server does not notice a `flexVolume` beside the sources that it looks at before that one.
    let is_before_flex = |key| {
        ["hostPath", "gcePersistentDisk", "awsElasticBlockStore", "glusterfs", "flocker", "nfs", "rbd", "quobyte"]
            .into_iter()
            .chain(["cephfs", "iscsi", "cinder", "fc"])
            .any(|source| source == key)
    };
    let sources = spec.children().filter(|field| is_source(*field));
    let hides_flex = sources.clone().any(|source| is_before_flex(source.key()));
    if cx.exclusive(&SOURCE, sources.clone().filter(|source| !hides_flex || source.key() != "flexVolume")).is_none() {
        cx.report(&SOURCE, spec, "this volume has no source").on_key().help("add one, such as `csi`, `nfs` or `local`");
    }
    sources.for_each(|source| volume_source::check(cx, source, object.dig("metadata.name"), true));
}

fn parameters(cx: &mut Context, parameters: Node) {
    cx.at_most(&CLASS, parameters, 512);
    if let Some(nameless) = parameters.find("") {
        cx.report(&CLASS, nameless, "a parameter's key cannot be empty").on_key().help("name the parameter");
    }
    if parameters.entries().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > 256 * 1024 {
        cx.report(&CLASS, parameters, "the parameters hold over 256 KiB").on_key().help("shorten them");
    }
}

pub(super) fn class(cx: &mut Context, object: Node) {
    cx.text(&CLASS, object.get("provisioner"), AnyCase(Format::Qualified));
    parameters(cx, object.get("parameters"));
    if object.get("reclaimPolicy").is_filled() {
        cx.choice(&CLASS, object.get("reclaimPolicy"), &["Delete", "Retain"]);
    }
    cx.choice(&CLASS, object.get("volumeBindingMode"), &["Immediate", "WaitForFirstConsumer"]);
    let terms = object.get("allowedTopologies");
    for expressions in each(terms, "matchLabelExpressions") {
        cx.required(&CLASS, expressions);
        for expression in expressions.items() {
            let (key, values) = (expression.get("key"), expression.get("values"));
            cx.text(&CLASS, key, Format::Qualified);
            scheduling::node_label(cx, key, key.str());
            cx.required(&CLASS, values);
            cx.unique(&CLASS, "the value", values.items().map(|value| (value.str(), value)));
        }
        cx.unique_text(&CLASS, "the key", each(expressions, "key"));
    }
    fn unordered<'a>(term: Node<'a>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
        let entry = |it: Node<'a>| (it.get("key").str(), it.get("values").items().map(Node::str).collect());
        term.get("matchLabelExpressions").items().map(entry).collect()
    }
    cx.unique(&CLASS, "this topology", terms.items().map(|term| (unordered(term), term)));
}

pub(super) fn attributes_class(cx: &mut Context, object: Node) {
    let parameters = object.get("parameters");
    cx.text(&CLASS, object.get("driverName"), AnyCase(Format::Qualified));
    if parameters.is_empty() {
        cx.missing(&CLASS, parameters, "add at least one parameter".into());
    }
    self::parameters(cx, parameters);
}

pub(super) fn driver(cx: &mut Context, spec: Node) {
    cx.choice(&DRIVER, spec.get("fsGroupPolicy"), &["ReadWriteOnceWithFSType", "File", "None"]);
    for mode in spec.get("volumeLifecycleModes").items() {
        cx.choice(&DRIVER, mode, &["Persistent", "Ephemeral"]);
    }
    let tokens = spec.get("tokenRequests");
    for seconds in each(tokens, "expirationSeconds") {
        cx.number_if_set(&DRIVER, seconds, 600..=1 << 32);
    }
    cx.unique(&DRIVER, "the audience", each(tokens, "audience").map(|audience| (audience.str(), audience)));
    cx.number_if_set(&DRIVER, spec.get("nodeAllocatableUpdatePeriodSeconds"), 10..=i64::MAX);
}
