//! Reporting a change that the server refuses.
//!
//! Follows `ValidateImmutableField` in `apimachinery/pkg/api/validation`.

use super::compare::Pair;
use crate::document::{Document, Node, PathSet};
use crate::finding::{Finding, Scaffold, Stage, rules};
use crate::merge::three_way::Collision;
use crate::rules::kit::Context;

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
    /// once it is bound, and a Service can name only the cluster IP that it was given. A `uid` or a `resourceVersion`
    /// has to be the stored one, and is best left out. Otherwise, with the output of `kubectl get -o yaml` as the state, the verdict is certain.
    UNCERTAIN = Warning "update/uncertain" at Update in Scaffold::FILE,
    bad: changing!("Service", "spec:\n  ports: [{port: 80}]\n", "  type: ClusterIP", "  clusterIP: 10.96.0.20"),
    good: changing!("Service", "spec:\n  ports: [{port: 80}]\n", "  type: ClusterIP", "  type: NodePort");
}

pub(crate) fn report_collision(cx: &mut Context, collision: &Collision) {
    match *collision {
        Collision::Misdirected { .. } => {}
        Collision::Merged { item, into } => {
            let (key, value) = (item.key(), item.shown());
            cx.report(
                &MERGED,
                item,
                format!("`kubectl apply` merges this item into the other whose `{key}` is {value}"),
            )
            .related(into, "the other item")
            .help("if both are meant, use `kubectl apply --server-side`");
        }
        Collision::Removed { item } => {
            let (key, value) = (item.key(), item.shown());
            cx.report(
                &MERGED,
                item,
                format!("`kubectl apply` removes this item with the other whose `{key}` was {value}"),
            )
            .help("use `kubectl apply --server-side`, or apply twice");
        }
    }
}

/// Which of two items with one key kubectl's patch changes is not certain. So is no error that rests on that.
pub(crate) fn excuse_collisions(cx: &mut Context, collisions: &[Collision]) {
    let (mut merged, mut misdirected) = (Vec::new(), Vec::new());
    for collision in collisions {
        match *collision {
            Collision::Merged { into, .. } => merged.extend(into.parent().map(Node::path)),
            Collision::Misdirected { item } => misdirected.extend(item.parent().map(Node::path)),
            Collision::Removed { .. } => {}
        }
    }
    let (merged, misdirected) = (PathSet::from_iter(merged), PathSet::from_iter(misdirected));
    for finding in &mut cx.findings {
        let is_change = finding.rule.stage == Stage::Update && merged.covers(&finding.path);
        let is_conflict = !finding.related.is_empty() && misdirected.covers(&finding.path);
        if is_change || is_conflict {
            finding.warning();
        }
    }
}

/// Whether an old object came from a cluster, and not from a manifest that may never have been applied.
pub(crate) fn is_stored(old: &Document) -> bool {
    ["uid", "resourceVersion"].iter().any(|key| !old.root().get("metadata").get(key).str().is_empty())
}

pub(super) fn immutable(cx: &mut Context, field: Pair) {
    immutable_except(cx, field, &|_| false);
}

pub(super) fn immutable_except(cx: &mut Context, field: Pair, may_change: &dyn Fn(Pair) -> bool) {
    if let Some(change) = field.change(may_change) {
        let why = format!("cannot change once the {} exists", cx.request.kind);
        refuse(cx, change, &why);
    }
}

/// Reports a change, with the old value and the new. `why` follows the field's name.
pub(super) fn refuse<'c>(cx: &'c mut Context, change: Pair, why: &str) -> &'c mut Finding {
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
pub(super) fn old_status<'a>(cx: &Context<'a>) -> Option<Node<'a>> {
    cx.request.old_object.filter(|old| is_stored(old))?.root().find("status")
}
