//! The shape of a CRD's schema: the keywords that it may use, and where.
//!
//! Follows `ValidateStructural` in `apiextensions-apiserver/pkg/apiserver/schema`.

use super::scaffolds::PROPERTY;
use crate::cel::Stop;
use crate::document::{Node, quoted};
use crate::finding::{Severity, rules};
use crate::go::regexp::{Alphabet, Dialect, PatternError, translate};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, has};
use crate::rules::kit::expression::unevaluated;

rules! {
    /// A CRD's schema must be structural. Every field has a `type`, unless it is an int-or-string or preserves unknown
    /// fields, and every array has `items`. The branches of `allOf`, `anyOf`, `oneOf` and `not` only restrict values.
    /// Of `metadata`, only `name` and `generateName` can be restricted.
    STRUCTURAL = Error "crd/structural" in PROPERTY,
    bad: "type: array",
    good: "type: array\nitems: {type: string}";

    /// A CRD's schema uses a part of JSON Schema that Kubernetes does not support. That includes `$ref`,
    /// `uniqueItems`, `patternProperties`, and `additionalProperties` beside `properties`.
    KEYWORD = Error "crd/keyword" in PROPERTY,
    bad: "type: array\nitems: {type: string}\nuniqueItems: true",
    good: "type: array\nitems: {type: string}\nx-kubernetes-list-type: set";

    /// A `pattern` is not a regular expression in Go's syntax, which has no look-ahead and no back-references.
    PATTERN = Error "crd/pattern" in PROPERTY,
    bad: "type: string\npattern: '^(?!kube-)'",
    good: "type: string\nnot: {pattern: '^kube-'}";

    /// A list of type `map` needs keys that are scalar fields of its items, each required or with a default. The items
    /// of a `set` are scalar or atomic.
    LIST_TYPE = Error "crd/list-type" in PROPERTY,
    bad: "type: array\nx-kubernetes-list-type: map\nx-kubernetes-list-map-keys: [name]\nitems:\n  type: object\n  properties: {name: {type: string}}",
    good: "type: array\nx-kubernetes-list-type: map\nx-kubernetes-list-map-keys: [name]\nitems:\n  type: object\n  required: [name]\n  properties: {name: {type: string}}";
}

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const LIST: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP: &str = "x-kubernetes-map-type";
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

/// Where a schema stands.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Root,
    Body,
    /// Below the `apiVersion`, `kind` or `metadata` of the object itself.
    OwnMetadata,
    /// Below those of an embedded resource.
    EmbeddedMetadata,
}

/// Returns whether the schema is sound.
pub(super) fn check(cx: &mut Context, root: Node) -> bool {
    let start = cx.findings.len();
    if root.get("type").is_filled() {
        cx.choice(&STRUCTURAL, root.get("type"), &["object"]);
    }
    for keyword in [root.get("nullable"), root.get("additionalProperties")].into_iter().filter(is_used) {
        cx.forbid(&STRUCTURAL, keyword, "at the root of a schema");
    }
    let metadata = root.dig("properties.metadata");
    let restricted = metadata.children().filter(|keyword| !matches!(keyword.key(), "type" | "properties" | "default"));
    let fields = metadata.get("properties").children().filter(|field| !matches!(field.key(), "name" | "generateName"));
    let keeps_notes = keeps_notes(cx);
    for extra in restricted.filter(|keyword| restricts(keyword, keeps_notes)).chain(fields) {
        cx.forbid(&STRUCTURAL, extra, "for `metadata`, of which only `name` and `generateName` can be restricted");
    }
    schema(cx, root, Within::Root);
    branches_of(root).for_each(|branch| complete(cx, branch, root));
    cx.findings[start..].iter().all(|finding| finding.severity != Severity::Error)
}

/// With a status subresource the server validates `status` alone, so the root cannot have rules that span it.
pub(super) fn check_root_beside_status(cx: &mut Context, root: Node) {
    let spanning =
        ["allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties", MAP, EMBEDDED];
    for keyword in spanning.into_iter().map(|key| root.get(key)).filter(is_used) {
        cx.forbid(&STRUCTURAL, keyword, "at the root of a version that has the `status` subresource");
    }
}

/// Whether a keyword differs from its absence once the server has read it into its struct.
fn is_used(keyword: &Node) -> bool {
    match keyword.key() {
        "default" | "additionalProperties" | "additionalItems" | "$ref" | "dependencies" | LIST | MAP => {
            keyword.is_set()
        }
        "properties" | "patternProperties" | "definitions" => !keyword.is_empty(),
        _ => keyword.is_filled() || keyword.as_int().is_some(),
    }
}

/// Whether the server still has a schema's `example` and `externalDocs` when it looks at its structure.
fn keeps_notes(cx: &Context) -> bool {
    cx.since(36)
}

fn restricts(keyword: &Node, keeps_notes: bool) -> bool {
    is_used(keyword) && (keeps_notes || !matches!(keyword.key(), "example" | "externalDocs"))
}

fn branches_of(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    ["allOf", "anyOf", "oneOf"].into_iter().flat_map(move |key| schema.get(key).items()).chain(schema.find("not"))
}

fn schema(cx: &mut Context, node: Node, within: Within) {
    keywords(cx, node);
    let (of, items, values) = (node.get("type"), node.get("items"), node.get("additionalProperties"));
    let [is_int_or_string, preserves, is_embedded] =
        [INT_OR_STRING, PRESERVE, EMBEDDED].map(|key| node.get(key).bool());
    if of.is_filled() {
        cx.choice(&STRUCTURAL, of, &TYPES);
    } else if !is_int_or_string && !preserves && !node.get("$ref").is_set() {
        cx.missing(&STRUCTURAL, of, format!("add a `type`, or `{PRESERVE}: true` for any value"));
    }
    if of.str() == "array" && !items.is_filled() {
        cx.needs(&STRUCTURAL, items, of);
    }
    if is_int_or_string {
        cx.exclusive(
            &STRUCTURAL,
            [INT_OR_STRING, PRESERVE, EMBEDDED].map(|key| node.get(key)).into_iter().filter(|flag| flag.bool()),
        );
    }
    if is_embedded {
        embedded(cx, node, within);
    }
    if within == Within::OwnMetadata && node.get("default").is_set() {
        cx.forbid(&KEYWORD, node.get("default"), "for an object's own `apiVersion`, `kind` or `metadata`");
    }
    list_type(cx, node);

    let below = if within == Within::Root { Within::Body } else { within };
    for (name, property) in node.get("properties").entries() {
        let implicit = match name {
            "apiVersion" | "kind" if within == Within::Root || is_embedded => "string",
            "metadata" if within == Within::Root || is_embedded => "object",
            _ => {
                schema(cx, property, below);
                continue;
            }
        };
        if cx.choice(&STRUCTURAL, property.get("type"), &[implicit]) {
            schema(cx, property, if within == Within::Root { Within::OwnMetadata } else { Within::EmbeddedMetadata });
        }
    }
    [items, values].into_iter().filter(|child| child.is_map()).for_each(|child| schema(cx, child, below));
    let is_first_of_all = |branch: Node| branch.id() == node.get("allOf").item(0).and_then(Node::id);
    let keeps_notes = keeps_notes(cx);
    for each in branches_of(node).filter(|each| !is_int_or_string_pair(*each, keeps_notes)) {
        branch(cx, each, is_first_of_all(each));
    }
}

/// Whether this is a branch of `anyOf: [{type: integer}, {type: string}]`, the one place where a branch has a type.
fn is_int_or_string_pair(branch: Node, keeps_notes: bool) -> bool {
    branch.parent().is_some_and(|list| {
        let is_bare = |item: Node| item.children().filter(|keyword| restricts(keyword, keeps_notes)).count() == 1;
        let types = list.items().map(|item| if is_bare(item) { item.get("type").str() } else { "" });
        list.key() == "anyOf" && types.eq(["integer", "string"])
    })
}

/// What holds of a schema wherever it stands.
fn keywords(cx: &mut Context, node: Node) {
    for (key, keyword) in node.entries() {
        let help = match key {
            "$ref" | "definitions" => "write the schema out in place; a YAML anchor can repeat it",
            "uniqueItems" => "use `x-kubernetes-list-type: set`",
            "patternProperties" | "dependencies" | "additionalItems" => "say it in `x-kubernetes-validations`",
            "id" | "$schema" => "remove it",
            "items" if keyword.is_list() => "give one schema for all items, not a list",
            "additionalProperties" if keyword.as_bool() != Some(true) && !node.get("properties").is_empty() => {
                cx.exclusive(&KEYWORD, [node.get("properties"), keyword]);
                continue;
            }
            PRESERVE if !keyword.bool() => {
                cx.report(&KEYWORD, keyword, format!("`{PRESERVE}` cannot be false")).help("remove it");
                continue;
            }
            "pattern" => {
                check_pattern(cx, keyword);
                continue;
            }
            _ => continue,
        };
        if is_used(&keyword) {
            let what = if key == "items" { "a list as `items`".into() } else { quoted(key) };
            cx.report(&KEYWORD, keyword, format!("a CRD's schema cannot have {what}")).on_key().help(help);
        }
    }
}

fn check_pattern(cx: &mut Context, pattern: Node) {
    match translate(pattern.str(), Dialect::Perl, Alphabet::Unicode) {
        Ok(_) => {}
        Err(PatternError::TooLarge) => _ = unevaluated(cx, pattern, "this pattern", &Stop::PATTERN_TOO_LARGE),
        Err(invalid) => {
            cx.report(&PATTERN, pattern, format!("this pattern is invalid: {invalid}")).help("use Go's RE2 syntax");
        }
    }
}

fn embedded(cx: &mut Context, node: Node, within: Within) {
    let flag = node.get(EMBEDDED);
    if matches!(within, Within::OwnMetadata | Within::EmbeddedMetadata) {
        cx.forbid(&STRUCTURAL, flag, "inside metadata");
    }
    cx.choice(&STRUCTURAL, node.get("type"), &["object"]);
    if node.get("additionalProperties").is_set() {
        cx.conflict(&STRUCTURAL, node.get("additionalProperties"), flag);
    }
    if node.get("properties").is_empty() && !node.get(PRESERVE).bool() {
        cx.needs(&STRUCTURAL, node.get("properties"), flag).help(format!("add `properties`, or `{PRESERVE}: true`"));
    }
}

fn branch(cx: &mut Context, node: Node, may_hold_pair: bool) {
    const SHAPING: [&str; 13] = [
        "type",
        "additionalProperties",
        "default",
        "title",
        "description",
        "nullable",
        "x-kubernetes-validations",
        PRESERVE,
        EMBEDDED,
        INT_OR_STRING,
        LIST,
        LIST_KEYS,
        MAP,
    ];
    keywords(cx, node);
    let shaping = node.children().filter(|keyword| SHAPING.contains(&keyword.key()) && is_used(keyword));
    for keyword in shaping.chain(node.get("properties").find("metadata")) {
        cx.forbid(&STRUCTURAL, keyword, "inside `allOf`, `anyOf`, `oneOf` or `not`").help("move it out of the branch");
    }
    let keeps_notes = keeps_notes(cx);
    let inner = branches_of(node).filter(|inner| !(may_hold_pair && is_int_or_string_pair(*inner, keeps_notes)));
    inner.chain(node.get("properties").children()).chain(node.find("items")).for_each(|inner| branch(cx, inner, false));
}

/// A branch may restrict only what the schema beside it declares. The server checks this at the root alone.
fn complete(cx: &mut Context, branch: Node, schema: Node) {
    if !schema.is_set() {
        cx.report(&STRUCTURAL, branch, "a branch restricts a field that the schema does not declare")
            .on_key()
            .help("declare it, with its type, outside the branch");
        return;
    }
    branches_of(branch).for_each(|inner| complete(cx, inner, schema));
    for (name, inner) in branch.get("properties").entries() {
        complete(cx, inner, schema.get("properties").get(name));
    }
    if let Some(inner) = branch.find("items") {
        complete(cx, inner, schema.get("items"));
    }
}

fn list_type(cx: &mut Context, node: Node) {
    let [of, list, keys, map, items] = ["type", LIST, LIST_KEYS, MAP, "items"].map(|key| node.get(key));
    for (keyword, needed, choices) in
        [(list, "array", &["atomic", "set", "map"][..]), (map, "object", &["atomic", "granular"])]
    {
        if keyword.is_set() && cx.choice(&LIST_TYPE, keyword, choices) && of.str() != needed {
            cx.conflict(&LIST_TYPE, keyword, of);
        }
    }
    if keys.is_filled() && list.str() != "map" {
        cx.conflict(&LIST_TYPE, keys, list);
    }
    if matches!(list.str(), "set" | "map") && items.get("nullable").bool() {
        cx.conflict(&LIST_TYPE, items.get("nullable"), list);
    }
    match (list.str(), items.get("type").str()) {
        ("set", "array") => cx.choice_if_set(&LIST_TYPE, items.get(LIST), &["atomic"]),
        ("set", "object") => _ = cx.choice(&LIST_TYPE, items.get(MAP), &["atomic"]),
        ("map", _) if items.is_map() && cx.choice(&LIST_TYPE, items.get("type"), &["object"]) => {
            list_keys(cx, keys, items)
        }
        _ => {}
    }
}

fn list_keys(cx: &mut Context, keys: Node, items: Node) {
    cx.required(&LIST_TYPE, keys);
    cx.unique_text(&LIST_TYPE, "the key", keys.items());
    for key in keys.items() {
        let field = items.get("properties").get(key.str());
        let (at, fault, help) = match field.get("type").str() {
            _ if !field.is_set() => (key, "is not a field of the items", "name one of their `properties`"),
            "array" | "object" => (field.get("type"), "is not a scalar", "choose a string, a number or a boolean"),
            _ if field.get("nullable").bool() => (field.get("nullable"), "is nullable", "remove `nullable`"),
            _ if has(items.get("required"), key.str()) || field.get("default").is_set() => continue,
            _ => (field.get("default"), "may be absent", "add it to the items' `required`, or give it a `default`"),
        };
        cx.report(&LIST_TYPE, at, format!("the list's key {} {fault}", key.shown()))
            .related(keys, "the keys")
            .help(help);
    }
}
