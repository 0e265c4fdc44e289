//! The `metadata` that every object has.
//!
//! Follows `ValidateObjectMetaAccessor` in `apimachinery/pkg/api/validation`.

use std::borrow::Cow;

use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::{Format, LONGEST_LABEL};
use crate::request::Manner;
use crate::rules::kit::Context;
use crate::rules::kit::syntax::{AnyCase, Syntax};

/// How many bytes the keys and values of all annotations may hold.
pub(crate) const ANNOTATIONS_LIMIT: usize = 256 * 1024;
/// Stands for the random characters that the server adds to a `generateName`.
const SUFFIX: &str = "xxxxx";

rules! {
    /// An object needs a name in the format that its kind asks for. For most kinds that is lower-case letters,
    /// digits, `-` and `.`. Namespaces, Services and StatefulSets take no dot and at most 63 characters.
    NAME = Error "metadata/name" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: App_Settings",
    good: "name: app-settings";

    /// An object with only `generateName` can be created but not applied. `kubectl apply` needs a name to look for.
    /// Where the object is known to be applied server-side, this is an error.
    GENERATE_NAME = Warning "metadata/generate-name" in Scaffold::CONFIG_MAP_METADATA,
    bad: "generateName: settings-",
    good: "name: settings";

    /// A namespace's name is one DNS label: up to 63 lower-case letters, digits and `-`.
    NAMESPACE = Error "metadata/namespace" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nnamespace: team.shop",
    good: "name: settings\nnamespace: team-shop";

    /// A label's key and value have a narrow format. Each is up to 63 letters, digits, `-`, `_` and `.`, and the key
    /// may have a DNS prefix. Free text belongs in an annotation.
    LABEL = Error "metadata/label" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nlabels:\n  owner: shop team",
    good: "name: settings\nlabels:\n  owner: shop-team";

    /// An annotation's key has the format of a label's key. All annotations of an object together hold at most
    /// 256 KiB.
    ANNOTATION = Error "metadata/annotation" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nannotations:\n  example.com/team/owner: shop",
    good: "name: settings\nannotations:\n  example.com/team-owner: shop";

    /// An owner reference needs `apiVersion`, `kind`, `name` and `uid`. Only one owner can be the controller.
    OWNER = Error "metadata/owner-reference" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nownerReferences:\n- {apiVersion: v1, kind: Pod, name: web}",
    good: "name: settings\nownerReferences:\n- {apiVersion: v1, kind: Pod, name: web, uid: 6f1c0b1e}";

    /// A finalizer is a qualified name, such as `example.com/cleanup`. `orphan` and `foregroundDeletion` exclude
    /// each other.
    FINALIZER = Error "metadata/finalizer" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nfinalizers: [clean up]",
    good: "name: settings\nfinalizers: [example.com/cleanup]";
}

/// Checks the metadata of an object whose name has the given format.
pub(crate) fn check(cx: &mut Context, metadata: Node, name: Format, namespaced: bool) {
    check_name(cx, metadata, name);
    let namespace = metadata.get("namespace");
    if namespaced
        && !namespace.str().is_empty()
        && let Some(fault) = Format::Label.fault(namespace.str())
    {
        cx.report(&NAMESPACE, namespace, format!("the namespace {} {fault}", namespace.shown()))
            .help(Format::Label.advice());
    }
    labels(cx, metadata.get("labels"));
    annotations(cx, metadata.get("annotations"));
    owners(cx, metadata.get("ownerReferences"));
    finalizers(cx, metadata.get("finalizers"));
}

fn check_name(cx: &mut Context, metadata: Node, format: Format) {
    let (name, prefix) = (metadata.get("name"), metadata.get("generateName"));
    if !prefix.str().is_empty() {
        let alone = if cx.request.kind == "DeviceClass" && cx.since(35) { Format::PathSegment } else { format };
        if let Some(fault) = prefix_fault(prefix.str(), alone, name.str().is_empty().then_some(format)) {
            cx.report(&NAME, prefix, format!("the name prefix {} {fault}", prefix.shown())).help(format.advice());
        } else if name.str().is_empty() && cx.request.manner != Manner::Whole {
            cx.report(&GENERATE_NAME, prefix, "`kubectl apply` refuses an object that has only `generateName`")
                .help("give it a `name`, or send it with `kubectl create`");
        }
    } else if name.str().is_empty() {
        cx.report(&NAME, name, format!("this {} has no name", cx.request.kind)).help("set `metadata.name`");
    }
    if !name.str().is_empty()
        && let Some(fault) = format.fault(name.str())
    {
        cx.report(&NAME, name, format!("the name {} {fault}", name.shown())).help(format.advice());
    }
}

/// A prefix is judged by itself, where it may end in a dash, and then as the start of any name that is made from it.
fn prefix_fault(prefix: &str, format: Format, of_name: Option<Format>) -> Option<String> {
    let alone = if format == Format::PathSegment { format!("{prefix}a").into() } else { as_prefix(prefix) };
    format.fault(&alone).or_else(|| of_name?.fault(&generated_name(prefix)))
}

/// The server cuts the prefix so that the name is no longer than a DNS label.
fn generated_name(prefix: &str) -> String {
    format!("{}{SUFFIX}", &prefix[..prefix.floor_char_boundary(LONGEST_LABEL - SUFFIX.len())])
}

/// The name that an object will have, or one like it, after the field that it comes from.
pub(crate) fn final_name(metadata: Node<'_>) -> (Node<'_>, Cow<'_, str>) {
    let (name, prefix) = (metadata.get("name"), metadata.get("generateName"));
    if name.str().is_empty() && !prefix.str().is_empty() {
        (prefix, generated_name(prefix.str()).into())
    } else {
        (name, name.str().into())
    }
}

/// What the server checks of a name to which a suffix is still to come. It replaces a final dash and the character
/// before it, which so goes unchecked.
pub(crate) fn as_prefix(prefix: &str) -> Cow<'_, str> {
    match prefix.strip_suffix('-') {
        Some(stem) if !stem.is_empty() => format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)]).into(),
        _ => prefix.into(),
    }
}

/// Checks a map of labels, wherever it stands.
pub(crate) fn labels(cx: &mut Context, labels: Node) {
    for (key, value) in labels.entries() {
        if let Some(fault) = Format::Qualified.fault(key) {
            cx.report(&LABEL, value, format!("the label key {} {fault}", quoted(key)))
                .on_key()
                .help(Format::Qualified.advice());
        }
        if let Some(fault) = Format::LabelValue.fault(value.str()) {
            cx.report(&LABEL, value, format!("the label value {} {fault}", value.shown()))
                .help(Format::LabelValue.advice());
        }
    }
}

/// Checks a map of annotations, wherever it stands.
pub(crate) fn annotations(cx: &mut Context, annotations: Node) {
    let mut size = 0;
    for (key, value) in annotations.entries() {
        size += key.len() + value.str().len();
        if let Some(fault) = AnyCase(Format::Qualified).fault(key) {
            cx.report(&ANNOTATION, value, format!("the annotation key {} {fault}", quoted(key)))
                .on_key()
                .help(Format::Qualified.advice());
        }
    }
    if size > ANNOTATIONS_LIMIT {
        let message = format!("the annotations hold {size} bytes, where {ANNOTATIONS_LIMIT} are allowed");
        cx.report(&ANNOTATION, annotations, message).help("move large content into a ConfigMap");
    }
}

pub(crate) fn owners(cx: &mut Context, owners: Node) {
    owners.items().for_each(|reference| owner(cx, reference));
    let mut controllers = owners.items().filter(|owner| owner.get("controller").bool());
    let Some(first) = controllers.next() else { return };
    // The server drops a reference that repeats another exactly.
    for other in controllers.filter(|other| !other.same(first)) {
        cx.report(&OWNER, other.get("controller"), "two owners are marked as the controller")
            .related(first.get("controller"), "the first controller")
            .help("keep `controller: true` on one owner");
    }
}

fn owner(cx: &mut Context, owner: Node) {
    let api_version = owner.get("apiVersion").str();
    let lacks_version = api_version.ends_with('/') || api_version.matches('/').count() > 1;
    for field in ["apiVersion", "kind", "name", "uid"] {
        let value = owner.get(field);
        if value.str().is_empty() || field == "apiVersion" && lacks_version {
            cx.report(&OWNER, value, format!("this owner reference has no usable `{field}`"))
                .help("name the owner's `apiVersion`, `kind`, `name` and `uid`");
        }
    }
    if matches!(api_version, "v1" | "/v1") && owner.get("kind").str() == "Event" {
        cx.report(&OWNER, owner, "an Event cannot own an object").help("remove this owner reference");
    }
}

pub(crate) fn finalizers(cx: &mut Context, finalizers: Node) {
    for finalizer in finalizers.items() {
        if let Some(fault) = Format::Qualified.fault(finalizer.str()) {
            cx.report(&FINALIZER, finalizer, format!("the finalizer {} {fault}", finalizer.shown()))
                .help(Format::Qualified.advice());
        }
    }
    let find = |name: &str| finalizers.items().find(|finalizer| finalizer.str() == name);
    if let (Some(orphan), Some(foreground)) = (find("orphan"), find("foregroundDeletion")) {
        cx.report(&FINALIZER, foreground, "the finalizers `orphan` and `foregroundDeletion` exclude each other")
            .related(orphan, "keeps the dependents")
            .help("keep one of them");
    }
}
