//! What the API server asks of a CustomResourceDefinition.
//!
//! Follows `ValidateCustomResourceDefinition` in `apiextensions-apiserver/pkg/apis/apiextensions/validation`.

mod scaffolds;
mod structure;
mod validations;

use scaffolds::{SPEC, VERSION};

use crate::document::{Node, quoted};
use crate::finding::{Rule, Severity, rules};
use crate::go::names::Format;
use crate::go::url::Url;
use crate::rules::builtin::{update, webhook};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each, has};
use crate::rules::kit::syntax::{AnyCase, Pattern};
use crate::schema::{Schema, SchemaType};

const APPROVAL: &str = "api-approved.kubernetes.io";
const MOST_SELECTABLE_FIELDS: usize = 8;
/// How many schemas of earlier versions are kept to compare with, so that many versions do not take quadratic time.
const MOST_REMEMBERED: usize = 8;

rules! {
    /// A CRD is named `PLURAL.GROUP`, its group has a dot, and its names are DNS labels. A group under `k8s.io` or
    /// `kubernetes.io` needs the annotation `api-approved.kubernetes.io`.
    NAMES = Error "crd/names" in SPEC,
    bad: "group: example.com\nnames: {kind: Queue, plural: queue}",
    good: "group: example.com\nnames: {kind: Queue, plural: queues}";

    /// A CRD's versions have distinct names and a schema each, and exactly one is the storage version. A version that
    /// objects were stored in cannot be removed until it is gone from `status.storedVersions`.
    VERSIONS = Error "crd/versions" in VERSION,
    bad: "name: v1",
    good: "name: v1\nstorage: true";

    /// A setting of a CRD is invalid: its scope, its conversion, a printer column, a selectable field or the `scale`
    /// subresource.
    SETTING = Error "crd/setting" in VERSION,
    bad: "name: v1\nstorage: true\nadditionalPrinterColumns:\n- {name: Size, type: int, jsonPath: .spec.size}",
    good: "name: v1\nstorage: true\nadditionalPrinterColumns:\n- {name: Size, type: integer, jsonPath: .spec.size}";
}

pub(crate) fn catalog() -> Vec<&'static Rule> {
    [RULES, structure::RULES, validations::RULES].concat()
}

pub(crate) fn check(cx: &mut Context, crd: Node, old: Option<Node>) {
    let spec = crd.get("spec");
    names(cx, crd);
    approval(cx, crd, old);
    cx.choice(&SETTING, spec.get("scope"), &["Namespaced", "Cluster"]);
    let preserves = spec.get("preserveUnknownFields");
    if preserves.bool() && !old.is_some_and(|old| old.dig("spec.preserveUnknownFields").bool()) {
        cx.report(&SETTING, preserves, "`preserveUnknownFields` cannot be true")
            .help("set `x-kubernetes-preserve-unknown-fields: true` in the schema");
    }
    conversion(cx, spec.get("conversion"));
    versions(cx, spec.get("versions"), old);
    if let Some(old) = old.filter(|old| !old.get("spec").same(spec) && was_applied(cx, *old)) {
        changes(cx, spec, old);
    }
}

/// A manifest that the cluster refuses was never applied, so the commit that mends it changes nothing.
fn was_applied(cx: &Context, old: Node) -> bool {
    if update::is_stored(old.document()) {
        return true;
    }
    let mut trial = cx.scratch();
    check(&mut trial, old, None);
    trial.findings.iter().all(|finding| finding.severity != Severity::Error)
}

fn names(cx: &mut Context, crd: Node) {
    const GROUP: Pattern = Pattern {
        accepts: |group| group.contains('.') && Format::Subdomain.accepts(group),
        fault: "is not a domain with a dot",
        advice: "write a lower-case domain that you own, such as `example.com`",
    };
    let (name, group, names) = (crd.dig("metadata.name"), crd.dig("spec.group"), crd.dig("spec.names"));
    let (plural, kind, list_kind) = (names.get("plural"), names.get("kind"), names.get("listKind"));
    let wanted = format!("{}.{}", plural.str(), group.str());
    let has_valid_parts = cx.text(&NAMES, group, GROUP) & cx.text(&NAMES, plural, Format::LetterLabel);
    // The server holds a `generateName` to the same rule.
    let prefix = Some(crd.dig("metadata.generateName")).filter(Node::is_filled);
    for name in [name].into_iter().chain(prefix).filter(|name| has_valid_parts && name.str() != wanted) {
        cx.report(&NAMES, name, "a CRD is named after its plural and its group")
            .related(plural, "the plural")
            .related(group, "the group")
            .help(format!("write {}", quoted(&wanted)));
    }
    if cx.text(&NAMES, kind, AnyCase(Format::LetterLabel)) {
        if list_kind.same(kind) {
            cx.report(&NAMES, list_kind, "`listKind` cannot be the same as `kind`").help("remove it");
        } else if !list_kind.is_filled() && kind.str().len() + "List".len() > 63 {
            cx.report(&NAMES, kind, "`kind` is too long to have `List` added to it").help("use up to 59 characters");
        }
    }
    cx.text_if_filled(&NAMES, list_kind, AnyCase(Format::LetterLabel));
    cx.text_if_filled(&NAMES, names.get("singular"), Format::LetterLabel);
    for alias in names.get("shortNames").items().chain(names.get("categories").items()) {
        cx.text(&NAMES, alias, Format::LetterLabel);
    }
}

fn approval(cx: &mut Context, crd: Node, old: Option<Node>) {
    const APPROVED: Pattern = Pattern {
        accepts: |text| {
            text.starts_with("unapproved") || Url::parse_request(text).is_some_and(|url| !url.host.is_empty())
        },
        fault: "is neither a URL nor a reason that starts with `unapproved`",
        advice: "this group belongs to Kubernetes: link to its API review in this annotation, or use your own domain",
    };
    let approval = |crd| Node::get(Node::dig(crd, "metadata.annotations"), APPROVAL);
    let group = format!(".{}", crd.dig("spec.group").str());
    let is_protected = group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io");
    if is_protected && !old.is_some_and(|old| approval(old).same(approval(crd))) {
        cx.text(&NAMES, approval(crd), APPROVED);
    }
}

fn conversion(cx: &mut Context, conversion: Node) {
    let (strategy, hook) = (conversion.get("strategy"), conversion.get("webhook"));
    if !conversion.is_set() || !cx.choice(&SETTING, strategy, &["None", "Webhook"]) {
        return;
    }
    let (client, versions) = (hook.get("clientConfig"), hook.get("conversionReviewVersions"));
    if strategy.str() == "None" {
        for setting in [client, versions].into_iter().filter(Node::is_filled) {
            cx.conflict(&SETTING, setting, strategy);
        }
        return;
    }
    if client.is_set() {
        webhook::client_config(cx, client);
    } else {
        cx.needs(&SETTING, client, strategy);
    }
    if !has(versions, "v1") && !has(versions, "v1beta1") {
        cx.report(&SETTING, versions, "this webhook takes no version of ConversionReview that the server sends")
            .help("write `conversionReviewVersions: [v1]`");
    }
    versions.items().for_each(|version| _ = cx.text(&SETTING, version, Format::LetterLabel));
    cx.unique_text(&SETTING, "the version", versions.items());
}

fn versions(cx: &mut Context, versions: Node, old: Option<Node>) {
    const WARNING: Pattern = Pattern {
        accepts: |text| {
            (1..=256).contains(&text.len()) && !text.contains(|c: char| c.is_control() || c.is_whitespace() && c != ' ')
        },
        fault: "is not one line of up to 256 bytes",
        advice: "write one short line, without a line break at its end",
    };
    if !cx.required(&VERSIONS, versions) {
        return;
    }
    cx.unique_text(&VERSIONS, "the version", each(versions, "name"));
    if cx.exclusive(&VERSIONS, each(versions, "storage").filter(|storage| storage.bool())).is_none() {
        cx.report(&VERSIONS, versions, "no version is the storage version").on_key().help("set `storage: true` on one");
    }
    // Versions often share a schema, and a stored one has been through all this.
    let stored: Vec<Node> = match old {
        Some(old) if update::is_stored(old.document()) => old.dig("spec.versions").items().map(schema_of).collect(),
        _ => Vec::new(),
    };
    let (mut known, meter) = (Vec::<Node>::new(), cx.meter());
    for version in versions.items() {
        cx.text(&VERSIONS, version.get("name"), Format::LetterLabel);
        let (deprecated, warning) = (version.get("deprecated"), version.get("deprecationWarning"));
        if warning.is_set() && !deprecated.bool() {
            cx.conflict(&VERSIONS, warning, deprecated);
        }
        cx.text_if_set(&VERSIONS, warning, WARNING);
        columns(cx, version.get("additionalPrinterColumns"));
        scale(cx, version.dig("subresources.scale"));
        let schema = schema_of(version);
        if !schema.is_set() {
            cx.missing(&VERSIONS, schema, "add `schema.openAPIV3Schema`, with at least `type: object`".into());
            continue;
        }
        if version.dig("subresources.status").is_set() {
            structure::check_root_beside_status(cx, schema);
        }
        selectable_fields(cx, version.get("selectableFields"), schema);
        if !stored.iter().chain(&known).any(|other| other.same(schema)) {
            if structure::check(cx, schema) {
                validations::check(cx, schema, &meter);
            }
            known.truncate(MOST_REMEMBERED - 1);
            known.push(schema);
        }
    }
}

fn schema_of(version: Node<'_>) -> Node<'_> {
    version.dig("schema.openAPIV3Schema")
}

fn columns(cx: &mut Context, columns: Node) {
    const PATH: Pattern = Pattern {
        accepts: |path| path.starts_with('.'),
        fault: "does not start with a dot",
        advice: "write a path such as `.spec.size`",
    };
    for column in columns.items() {
        cx.required(&SETTING, column.get("name"));
        cx.choice(&SETTING, column.get("type"), &["string", "integer", "number", "boolean", "date"]);
        cx.text(&SETTING, column.get("jsonPath"), PATH);
        if column.get("format").is_filled() {
            cx.choice(
                &SETTING,
                column.get("format"),
                &["int32", "int64", "float", "double", "byte", "date", "date-time", "password"],
            );
        }
    }
}

fn scale(cx: &mut Context, scale: Node) {
    const fn below(accepts: fn(&str) -> bool, advice: &'static str) -> Pattern {
        Pattern { accepts, fault: "is not in the right part of the object", advice }
    }
    const IN_SPEC: Pattern = below(|path| path.starts_with(".spec."), "start it with `.spec.`");
    const IN_STATUS: Pattern = below(|path| path.starts_with(".status."), "start it with `.status.`");
    const IN_EITHER: Pattern =
        below(|path| (IN_SPEC.accepts)(path) || (IN_STATUS.accepts)(path), "start it with `.spec.` or `.status.`");
    if scale.is_set() {
        cx.text(&SETTING, scale.get("specReplicasPath"), IN_SPEC);
        cx.text(&SETTING, scale.get("statusReplicasPath"), IN_STATUS);
        cx.text_if_filled(&SETTING, scale.get("labelSelectorPath"), IN_EITHER);
    }
}

fn selectable_fields(cx: &mut Context, fields: Node, schema: Node) {
    // Before 1.31 the server drops the list unless a feature gate is on.
    if fields.is_empty() || !cx.since(31) {
        return;
    }
    let schema = Schema::of_resource(schema);
    cx.at_most(&SETTING, fields, MOST_SELECTABLE_FIELDS);
    cx.unique_text(&SETTING, "the path", each(fields, "jsonPath"));
    for path in each(fields, "jsonPath") {
        let is_selectable = schema.follow(path.str()).is_some_and(|(keys, of)| {
            let is_scalar = matches!(of.of, SchemaType::String | SchemaType::Integer | SchemaType::Boolean);
            is_scalar && keys.first().is_some_and(|first| first != "metadata") && !path.str().contains('[')
        });
        if !is_selectable {
            cx.report(&SETTING, path, format!("{} is not a field that can be selected on", path.shown()))
                .help("write the dotted path of a string, integer or boolean in the schema, outside `metadata`");
        }
    }
}

fn changes(cx: &mut Context, spec: Node, old: Node) {
    for path in ["scope", "names.kind"] {
        let (now, before) = (spec.dig(path), old.get("spec").dig(path));
        if !now.same(before) {
            cx.report(
                &update::IMMUTABLE,
                now,
                format!("`{path}` cannot change from {} to {}", before.shown(), now.shown()),
            )
            .help("put the old value back: deleting a CRD deletes all its objects");
        }
    }
    let listed = old.dig("status.storedVersions").items().filter(|_| update::is_stored(old.document()));
    let storing = old
        .dig("spec.versions")
        .items()
        .filter(|version| version.get("storage").bool())
        .map(|version| version.get("name"));
    let mut gone =
        listed.chain(storing).filter(|stored| !each(spec.get("versions"), "name").any(|name| name.same(*stored)));
    if let Some(gone) = gone.next() {
        cx.report(
            &VERSIONS,
            spec.get("versions"),
            format!("the version {} cannot be removed while objects may be stored in it", gone.shown()),
        )
        .on_key()
        .help("keep it with `storage: false`, migrate the objects, and take it out of `status.storedVersions` first");
    }
}
