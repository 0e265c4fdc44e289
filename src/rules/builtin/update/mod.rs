//! Updates: what becomes of the stored object, and which of its fields cannot change.

mod apply;
mod compare;
mod job;
mod others;
mod pod;
mod service;
mod storage;

use compare::Pair;

use super::defaults::Edit;
use crate::document::{Document, New, Node};
use crate::finding::{Finding, Scaffold, rules};
use crate::rules::Context;
use crate::rules::kit::expect::Expect;
use crate::schema::builtin::{Kind, Type};

/// An example of an update, from what both sides start with and how each ends.
macro_rules! changing {
    ($kind:literal, $start:literal, $old:literal, $new:literal) => {
        concat!(changing!($kind, $start), $new, "\n# file: state/old.yaml\n", changing!($kind, $start), $old)
    };
    ($kind:literal, $start:literal) => {
        concat!("apiVersion: v1\nkind: ", $kind, "\nmetadata: {name: web}\n", $start)
    };
}

rules! {
    /// A field cannot change once its object exists. Put the old value back, give the object a new name, or delete
    /// it before you apply it. Fields are compared after defaulting, so writing out a default or respelling a
    /// quantity is no change.
    IMMUTABLE = Error "update/immutable" at Update in Scaffold::FILE,
    bad: changing!("ConfigMap", "immutable: true\n", "data: {mode: fast}", "data: {mode: safe}"),
    good: changing!("ConfigMap", "", "data: {mode: fast}", "data: {mode: safe}");

    /// `kubectl apply` tells the items of a list apart by one field, such as a port's number. When an update adds an
    /// item that shares this field with another, it silently makes one item of the two. When an update removes one
    /// of two such items, it removes both. Server-side apply and `kubectl replace` do as the manifest says.
    MERGED = Warning "update/merged-items" at Merge in Scaffold::FILE,
    bad: changing!(
        "Service",
        "spec:\n  ports:\n  - {name: tcp, port: 53}\n",
        "",
        "  - {name: udp, port: 53, protocol: UDP}"
    ),
    good: changing!("Service", "spec:\n  ports:\n  - {name: tcp, port: 53}\n", "", "  - {name: http, port: 80}");

    /// Whether a change is allowed depends on something that the old manifest does not show. A claim can grow only
    /// once it is bound, and a Service can name only the cluster IP that it was given. With the output of
    /// `kubectl get -o yaml` as the state, the verdict is certain.
    UNCERTAIN = Warning "update/uncertain" at Update in Scaffold::FILE,
    bad: changing!("Service", "spec:\n  ports: [{port: 80}]\n", "  type: ClusterIP", "  clusterIP: 10.96.0.20"),
    good: changing!("Service", "spec:\n  ports: [{port: 80}]\n", "  type: ClusterIP", "  type: NodePort");
}

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Whether an old object came from a cluster, and not from a manifest that may never have been applied.
pub(in crate::rules) fn is_stored(old: &Document) -> bool {
    ["uid", "resourceVersion"].iter().any(|key| !old.root().get("metadata").get(key).str().is_empty())
}

/// The manifest that a stored object was last applied from, if `kubectl apply` manages it.
pub(super) fn last_applied(stored: &Document) -> Option<Document> {
    let text = stored.root().dig("metadata.annotations").get(LAST_APPLIED).as_str()?;
    Some(Document::from_json(&serde_json::from_str(text).ok()?))
}

/// Turns the decoded manifest `object` into what the server is asked to store over the defaulted `old`.
pub(super) fn merge(
    cx: &mut Context,
    kind: &Kind,
    object: &mut Document,
    old: &mut Document,
    applied: Option<&Document>,
) {
    let nothing = Document::new(New::MAP);
    let written = cx.request.object.unwrap_or(&nothing).root();
    let sides = apply::Sides { written, stored: old.root(), applied: applied.unwrap_or(&nothing).root() };
    let root = object.root_id();
    let mut merge = apply::Merge { cx, object, is_client_side: applied.is_some(), moved: Vec::new() };
    merge.carry(root, sides, Type::Struct(kind.shape));
    apply::move_to_end(old, &merge.moved);
    // No stored Secret has `stringData`, so a null there removes nothing and sets nothing.
    if let Some(text) = object.root().find("stringData").and_then(Node::id) {
        object.retain(text, |entry| written.get("stringData").find(entry.key()).is_some_and(Node::is_set));
    }
}

/// Makes the changes that the server makes to a defaulted object because of the old one.
pub(super) fn prepare(object: &mut Edit, kind: &str, old: Node) {
    if kind == "Service" {
        service::prepare(&mut object.enter("spec"), old.get("spec"));
    }
}

/// The fields of a kind that never change, whatever the others hold.
fn fixed_fields(kind: &Kind) -> &'static [&'static str] {
    match kind.kind {
        "Deployment" | "DaemonSet" | "ReplicaSet" => &["spec.selector"],
        "StatefulSet" => {
            &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"]
        }
        "Job" => &[
            "spec.selector",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.successPolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
        ],
        "Secret" => &["type"],
        "RoleBinding" | "ClusterRoleBinding" => &["roleRef"],
        "EndpointSlice" => &["addressType"],
        "IngressClass" => &["spec.controller"],
        "StorageClass" => &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
        "VolumeAttributesClass" => &["driverName", "parameters"],
        "CSIDriver" => &["spec.attachRequired", "spec.volumeLifecycleModes"],
        "PriorityClass" => &["value", "preemptionPolicy"],
        "RuntimeClass" => &["handler"],
        "ResourceClaim" | "ResourceClaimTemplate" | "VolumeAttachment" => &["spec"],
        "CSIStorageCapacity" => &["nodeTopology", "storageClassName"],
        "IPAddress" => &["spec.parentRef"],
        "ControllerRevision" => &["data"],
        "Event" if !kind.group.is_empty() => &[
            "regarding",
            "related",
            "reason",
            "note",
            "type",
            "action",
            "eventTime",
            "reportingController",
            "reportingInstance",
            "deprecatedSource",
            "deprecatedCount",
            "deprecatedFirstTimestamp",
            "deprecatedLastTimestamp",
        ],
        _ => &[],
    }
}

/// What an update of any kind cannot do to the metadata.
pub(in crate::rules) fn check_metadata(cx: &mut Context, new: Node, old: Node) {
    // Only a delete sets these, and the server has wiped them from the old manifest.
    for path in ["metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"] {
        if new.dig(path).is_set() && !(old.dig(path).is_set() && is_stored(old.document())) {
            cx.forbid(&IMMUTABLE, new.dig(path), "by an update");
        }
    }
}

/// Compares two defaulted objects.
pub(super) fn check(cx: &mut Context, kind: &Kind, new: Node, old: Node) {
    let object = Pair { new, old, of: Type::Struct(kind.shape), name: "" };
    let spec = object.get("spec");
    check_metadata(cx, new, old);
    for path in fixed_fields(kind) {
        immutable(cx, object.dig(path));
    }
    match kind.kind {
        "Pod" => pod::check(cx, object),
        "Job" => job::check(cx, spec),
        "Service" => service::check(cx, spec),
        "PersistentVolume" => storage::volume(cx, spec),
        "PersistentVolumeClaim" => storage::claim(cx, object),
        "ConfigMap" | "Secret" if old.get("immutable").bool() => others::frozen(cx, object),
        "StatefulSet" if !cx.since(33) => immutable(cx, spec.get("revisionHistoryLimit")),
        "Node" => others::node(cx, spec),
        "ServiceCIDR" => others::service_ranges(cx, spec.get("cidrs")),
        "ResourceQuota" => others::quota_scopes(cx, spec.get("scopes")),
        "CSINode" => storage::node_drivers(cx, spec.get("drivers")),
        _ => {}
    }
}

fn immutable(cx: &mut Context, field: Pair) {
    immutable_except(cx, field, &|_| false);
}

fn immutable_except(cx: &mut Context, field: Pair, may_change: &dyn Fn(Pair) -> bool) {
    if let Some(change) = field.change(may_change) {
        let why = format!("cannot change once the {} exists", cx.request.kind);
        refuse(cx, change, &why);
    }
}

/// Reports a change, with the old value and the new. `why` follows the field's name.
fn refuse<'c>(cx: &'c mut Context, change: Pair, why: &str) -> &'c mut Finding {
    let Pair { new, old, .. } = change;
    let name = format!("`{}`", if new.exists() || !old.exists() { new.path() } else { old.path() });
    let values = match (old.is_set(), new.is_set()) {
        _ if new.is_hidden() || old.is_hidden() => String::new(),
        (true, true) if new.len() != old.len() && new.items().any(Node::is_map) => {
            format!(": its length was {}, and is now {}", old.len(), new.len())
        }
        (true, true) => format!(": it was {}, and is now {}", old.shown(), new.shown()),
        (true, false) => format!(": it was {}, and is now left out", old.shown()),
        (false, _) => format!(": it was not set, and is now {}", new.shown()),
    };
    let help = format!("undo the change, or replace the {}: rename it, or delete it first", cx.request.kind);
    cx.report(&IMMUTABLE, new, format!("{name} {why}{values}")).help(help)
}

/// The `status` of the old object, which only one from a cluster has.
fn old_status<'a>(cx: &Context<'a>) -> Option<Node<'a>> {
    cx.request.old_object.filter(|old| is_stored(old))?.root().find("status")
}
