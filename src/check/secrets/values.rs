//! The secret values of a text, whatever its format, for checks that only look at them.

use std::ops::Range;

use super::reference::is_reference;
use crate::document::{Document, Node, Span, decode_base64, quoted};
use crate::files::classify;
use crate::sealed::comments::{self, Exposed};
use crate::sealed::fields::{dotted_path, scalars};
use crate::sealed::format::{Format, Hints, untyped};
use crate::sealed::message::is_ciphertext;
use crate::sealed::{dotenv, generator, marker, sops};

pub(super) struct Value {
    pub key: String,
    /// As it is stored, but without the base64 of `data`.
    pub content: Vec<u8>,
    pub span: Span,
}

impl Value {
    /// Whether the value tells its reader something.
    pub fn is_readable(&self) -> bool {
        let content = &self.content[..];
        !content.is_empty() && !is_ciphertext(content) && sops::find(content).is_none() && !is_reference(content)
    }

    fn of_node(key: String, node: Node<'_>) -> Value {
        let content = node.as_str().map_or_else(|| node.to_json().to_string(), |text| untyped(text).to_owned());
        Value { key, content: content.into(), span: node.key_span().or(node.span()).unwrap_or_default() }
    }
}

/// A Secret's values, each with its node.
pub(super) fn of_secret(secret: Node<'_>) -> impl Iterator<Item = (Node<'_>, Value)> {
    marker::values(secret).map(|(key, node)| {
        let mut value = Value::of_node(key.to_owned(), node);
        let is_base64 = node.parent().is_some_and(|section| section.key() == "data") && node.as_str().is_some();
        if let Some(decoded) = decode_base64(node.str()).filter(|_| is_base64 && !is_ciphertext(&value.content)) {
            value.content = decoded;
        }
        (node, value)
    })
}

/// The values of a text in this format. A `.env` line that is no entry counts as a value without a key.
pub(super) fn of_text(text: &str, format: Format, hints: &Hints) -> Vec<Value> {
    let documents = || Document::parse(text).unwrap_or_default();
    let of_scalars = |is_secret: &dyn Fn(Node<'_>) -> bool| {
        let documents = documents();
        let nodes = documents.iter().flat_map(|document| scalars(document.root())).filter(|node| is_secret(*node));
        nodes.map(|node| Value::of_node(dotted_path(node), node)).collect()
    };
    match format {
        Format::Whole => vec![Value { key: String::new(), content: text.into(), span: Span::default() }],
        Format::Env => dotenv::lines(text).map(|(_, line)| of_env_line(text, line)).collect(),
        Format::Json => of_scalars(&|node| node.document().root().children().all(Node::is_empty)),
        Format::Nested => {
            of_scalars(&|node| hints.fields.select(node) || is_ciphertext(untyped(node.str()).as_bytes()))
        }
        Format::Generators => documents().iter().flat_map(|document| of_kustomization(document.root())).collect(),
        Format::Manifests => {
            let objects = classify::objects(documents());
            let secrets = objects.iter().filter(|object| object.is_secret());
            secrets.flat_map(|secret| of_secret(secret.root())).map(|(_, value)| value).collect()
        }
    }
}

fn of_env_line(text: &str, line: Range<usize>) -> Value {
    let (key, content) = text[line.clone()].split_once('=').unwrap_or(("", &text[line.clone()]));
    let key = if dotenv::is_key(key) { key } else { "" };
    Value { key: key.to_owned(), content: content.into(), span: Span::new(line.start, line.end) }
}

/// The `literals`, and what the patches that stand in the kustomization itself put into Secrets.
pub(super) fn of_kustomization(root: Node<'_>) -> Vec<Value> {
    let literals = generator::secret_generators(root).flat_map(generator::literals);
    let mut values: Vec<Value> = literals
        .map(|literal| Value {
            key: literal.key.to_owned(),
            content: literal.value.into(),
            span: literal.node.span().unwrap_or_default(),
        })
        .collect();
    for entry in
        ["patches", "patchesJson6902", "patchesStrategicMerge"].into_iter().flat_map(|field| root.get(field).items())
    {
        let text = entry.find("patch").unwrap_or(entry);
        let is_for_secret = entry.dig("target.kind").str() == "Secret";
        if !is_for_secret && !text.str().contains("Secret") {
            continue;
        }
        for patch in Document::parse(text.str()).unwrap_or_default() {
            let set = of_secret(patch.root()).map(|(_, value)| value).filter(|_| is_for_secret || patch.is_secret());
            let steps = patch.root().items().filter(|_| is_for_secret).flat_map(of_json_patch_step);
            values.extend(set.chain(steps).map(|value| Value { span: text.span().unwrap_or_default(), ..value }));
        }
    }
    values
}

fn of_json_patch_step(step: Node<'_>) -> Vec<Value> {
    let mut path = step.get("path").str().split('/').skip(1);
    if !path.next().is_some_and(|section| marker::SECTIONS.contains(&section)) {
        return Vec::new();
    }
    let key = path.next();
    let value = |node: Node<'_>| Value::of_node(key.unwrap_or(node.key()).to_owned(), node);
    scalars(step.get("value")).into_iter().map(value).collect()
}

/// The comments that give away a value of a text that holds no Kubernetes object.
pub(crate) fn exposed_by(text: &str, format: Format, hints: &Hints) -> Vec<Exposed> {
    if format == Format::Env {
        return comments::commented_entries(text, &comments::in_env(text), |_| true);
    }
    if !matches!(format, Format::Nested | Format::Generators) || !text.contains('#') {
        return Vec::new();
    }
    let documents = Document::parse(text).unwrap_or_default();
    let roots: Vec<Node<'_>> = documents.iter().map(Document::root).collect();
    let mut all = comments::in_yaml(text, 0..text.len(), &roots);
    let mut values: Vec<(&str, Node<'_>)> = Vec::new();
    for &root in &roots {
        if format == Format::Nested {
            values.extend(
                leaves(root).into_iter().filter(|node| hints.fields.select(*node)).map(|node| (node.key(), node)),
            );
            continue;
        }
        let literals = generator::secret_generators(root).flat_map(generator::literals);
        values.extend(literals.filter(|each| !is_ciphertext(each.value.as_bytes())).map(|each| (each.key, each.node)));
        all.retain(|comment| {
            let mut above =
                root.children().filter(|field| field.key_span().is_some_and(|key| key.range().start < comment.start));
            let is_assignment = text[comment.clone()].split(": ").next().is_some_and(|start| start.contains('='));
            is_assignment && above.next_back().is_some_and(|field| field.key() == "secretGenerator")
        });
    }
    // Values files are full of commented-out examples, so only the twin of a secret's own key counts there.
    let is_secret = |key: &str| {
        format == Format::Generators || comments::sounds_secret(key) && values.iter().any(|(own, _)| *own == key)
    };
    let mut exposed = comments::commented_entries(text, &all, is_secret);
    exposed.extend(values.iter().filter_map(|(key, node)| comments::cut_off(text, key, *node)));
    exposed
}

/// The scalars and the nulls.
fn leaves(node: Node<'_>) -> Vec<Node<'_>> {
    if node.is_empty() { vec![node] } else { node.children().flat_map(leaves).collect() }
}

pub(super) const ALLOW_A_DUMMY: &str =
    "run `ksp encrypt` on the file, or allow a dummy with `# ksplint: ignore secret/plaintext`";

/// What a message calls a value.
pub(super) fn subject(value: &Value) -> String {
    match (value.key.as_str(), value.span.end) {
        ("", 0) => "this file".into(),
        ("", _) => "this line".into(),
        (key, _) => format!("the value of {}", quoted(key)),
    }
}

pub(super) fn added(value: &Value) -> String {
    format!("this commit adds {} unencrypted", subject(value))
}
