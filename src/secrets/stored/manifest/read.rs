//! Finding the Secrets among a file's objects, and what stands in the way of encrypting them.

use crate::document::{Node, quoted, split_api_version};
use crate::schema::builtin;
use crate::sealed::comments::{self, Exposed};
use crate::sealed::marker::{
    ALLOW_CIPHERTEXT, INJECT, LAST_APPLIED, SECTIONS, SERVER_FIELDS, names_an_injector, values,
};
use crate::secrets::stored::secret::{Lines, Lookalike, Problem, Secret};
use crate::yaml::{self, Parsed};

/// How many letters a `kind` may be away from `Secret` and still be taken for a slip.
const MOST_TYPOS: usize = 2;

pub(super) fn server_fields(secret: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    SERVER_FIELDS.into_iter().filter_map(move |field| secret.get("metadata").get(field).if_set())
}

/// The comments that hold a Secret's value, whether the Secret itself is commented out or not.
pub(in crate::secrets::stored) fn exposed(text: &str) -> Vec<Exposed> {
    let Some(file) = text.contains('#').then(|| yaml::read(text).ok()).flatten() else { return Vec::new() };
    let mut exposed = Vec::new();
    for (index, node, _) in
        objects_of(&file).into_iter().filter(|(_, node, is_secret)| *is_secret && !node.get("sops").is_map())
    {
        let span = node.parent().and(node.span()).unwrap_or(file.documents[index].span);
        exposed.extend(comments::exposed_by_secret(text, span.range(), node));
    }
    let roots: Vec<Node<'_>> = file.documents.iter().map(|parsed| parsed.document.root()).collect();
    exposed.extend(comments::commented_sections(text, &comments::in_yaml(text, 0..text.len(), &roots), false));
    exposed.sort_by_key(|each| each.span);
    exposed.dedup_by_key(|each| each.span);
    exposed
}

pub(in crate::secrets::stored) fn read(text: &str, lines: &Lines) -> Result<(Vec<Secret>, Vec<Lookalike>), Problem> {
    let file = yaml::read(text)?;
    if let Some(offset) = file.documents.iter().find_map(|parsed| parsed.ignored) {
        let message = "kubectl does not read this, as it follows the end of a document; put `---` before it";
        return Err(Problem::new(lines.at(offset), message));
    }
    let (mut secrets, mut lookalikes) = (Vec::new(), Vec::new());
    for (index, node, is_secret) in objects_of(&file) {
        let secret = is_secret.then(|| describe(&file.documents[index], node, lines));
        let is_lookalike = match &secret {
            Some(secret) => secret.managed_by.is_some(),
            None => node.to_document().is_sensitive(),
        };
        if is_lookalike {
            let identity = format!("{}/{}", node.get("kind").str(), node.dig("metadata.name").str());
            let is_mistyped = !is_secret && is_meant_as_secret(node);
            lookalikes.push(Lookalike { identity, line: lines.of_span(node.span()), is_mistyped });
        }
        secrets.extend(secret);
    }
    Ok((secrets, lookalikes))
}

/// No other kind of Kubernetes's own has `stringData`, or a name that is close to this one's. The group of a custom
/// resource, which may have both, holds a dot.
fn is_meant_as_secret(object: Node<'_>) -> bool {
    let (api_version, kind) = (object.get("apiVersion").str(), object.get("kind").str());
    let is_close = strsim::osa_distance(&kind.to_lowercase(), "secret") <= MOST_TYPOS;
    let is_core = api_version == "v1" && kind != "ConfigMap";
    let is_custom = split_api_version(api_version).0.contains('.');
    let has = |section| object.get(section).is_map();
    is_core && has("stringData") || is_close && !is_custom && SECTIONS.into_iter().any(has)
}

/// Every object of a file, those in lists too, with the index of its document and whether it is a Secret.
pub(super) fn objects_of(file: &yaml::File) -> Vec<(usize, Node<'_>, bool)> {
    fn collect<'a>(object: Node<'a>, implied_kind: &str, found: &mut impl FnMut(Node<'a>, bool)) {
        let kind = object.get("kind").as_str().unwrap_or(implied_kind);
        match kind.strip_suffix("List").filter(|_| object.get("items").is_list()) {
            Some(item_kind) => object.get("items").items().for_each(|item| collect(item, item_kind, found)),
            None => found(object, kind == "Secret" && object.is_map() && !object.get("apiVersion").str().contains('/')),
        }
    }
    let mut objects = Vec::new();
    for (index, parsed) in file.documents.iter().enumerate() {
        collect(parsed.document.root(), "", &mut |object, is_secret| objects.push((index, object, is_secret)));
    }
    objects
}

fn describe(parsed: &Parsed, node: Node<'_>, lines: &Lines) -> Secret {
    let (metadata, annotations) = (node.get("metadata"), node.dig("metadata.annotations"));
    let marker = annotations.get(INJECT).str();
    let mut secret = Secret {
        name: metadata.get("name").str().to_owned(),
        namespace: metadata.get("namespace").str().to_owned(),
        line: lines.of_span(node.span()),
        has_leftovers: annotations.get(LAST_APPLIED).exists() || server_fields(node).next().is_some(),
        removes_from_string_data: node.get("stringData").entries().any(|(_, value)| !value.is_set()),
        carries_ciphertext: annotations.get(ALLOW_CIPHERTEXT).str() == "true" && !names_an_injector(marker),
        ..Secret::default()
    };
    secret.set_marker(marker);
    if node.get("sops").is_map() {
        secret.managed_by = Some("sops".into());
    }
    let [data, string_data] = SECTIONS.map(|section| node.get(section));
    secret.add_entries(data, true, lines);
    let is_overridden = |key: &str| string_data.find(key).is_some();
    secret.has_leftovers |= secret.entries.iter().any(|entry| is_overridden(&entry.key));
    secret.entries.retain(|entry| !is_overridden(&entry.key));
    secret.add_entries(string_data, false, lines);
    secret.refuse_repeats(parsed, node.span(), lines);
    refuse_strays(&mut secret, node, lines);
    refuse_shared_values(&mut secret, node, lines);
    secret
}

/// Values in a misspelt section, or ones that slipped out of theirs, would stay behind in plain.
fn refuse_strays(secret: &mut Secret, node: Node<'_>, lines: &Lines) {
    for (key, field) in node.entries() {
        let message = match key {
            "data" | "stringData" if field.is_set() && !field.is_map() => {
                format!("`{key}` must be a map of keys and values, not {}", field.type_name())
            }
            "apiVersion" | "kind" | "metadata" | "type" | "immutable" | "data" | "stringData" | "$patch" => continue,
            _ => format!("a Secret has no field {}; values belong under `data` or `stringData`", quoted(key)),
        };
        secret.obstacles.push(Problem::new(lines.of_span(field.key_span()), message));
    }
    // That is where they are if their section is indented too far, or its first line is lost.
    let is_known = |key: &str| builtin::shape("meta.v1.ObjectMeta").is_some_and(|shape| shape.field(key).is_some());
    let unknown = node.get("metadata").entries().filter(|(key, _)| !is_known(key) && !key.starts_with('$'));
    let texts = ["metadata.labels", "metadata.annotations"].into_iter().flat_map(|path| node.dig(path).entries());
    for (key, field) in unknown.chain(texts.filter(|(_, value)| value.is_map())) {
        let message = format!("{} has no place in `metadata`; values belong under `data` or `stringData`", quoted(key));
        secret.obstacles.push(Problem::new(lines.of_span(field.key_span()), message));
    }
    for (key, value) in node.get("stringData").entries().filter(|(_, value)| !value.is_set()) {
        if node.get("data").find(key).is_some() {
            let predicate = "is null here and also set in `data`; remove one";
            secret.obstacles.push(secret.problem(key, lines.of_span(value.key_span()), predicate));
        }
    }
}

/// An alias is fine where its anchor is on another of the Secret's values, since both are replaced.
fn refuse_shared_values(secret: &mut Secret, node: Node<'_>, lines: &Lines) {
    let mut anchors = Vec::new();
    for (_, value) in values(node).filter(|(_, value)| value.is_anchored() && !value.is_aliased()) {
        // A tag may stand before the anchor.
        let words = value.as_written().unwrap_or_default().split_whitespace().take(2);
        anchors.extend(words.filter_map(|word| word.strip_prefix('&')).map(|name| (name, value)));
    }
    for (key, value) in values(node).filter(|(_, value)| value.is_aliased()) {
        let name = value.as_written().and_then(|written| written.strip_prefix('*'));
        // One name can be given to several anchors, so the name alone does not tell.
        if !anchors.iter().any(|&(own, anchor)| Some(own) == name && anchor.same(value)) {
            let predicate = "comes from an anchor elsewhere, where it would stay readable; write it out in the Secret";
            secret.obstacles.push(secret.problem(key, lines.of_span(value.key_span()), predicate));
        }
    }
}
