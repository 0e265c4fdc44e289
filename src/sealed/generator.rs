//! The generators of a kustomization, as far as they hold or read values.

use super::marker::INJECT;
use crate::document::Node;

/// How a generator reads a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputKind {
    /// Each line is a value.
    Env,
    /// The whole file is one value.
    File,
}

/// A file that a generator reads.
pub(crate) struct Input<'a> {
    pub node: Node<'a>,
    /// From the kustomization's folder.
    pub path: &'a str,
    pub kind: InputKind,
    /// The key that a whole file gets.
    pub key: &'a str,
}

/// An item `KEY=value` of `literals`.
pub(crate) struct Literal<'a> {
    pub node: Node<'a>,
    pub key: &'a str,
    pub value: &'a str,
}

pub(crate) fn secret_generators(kustomization: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    kustomization.get("secretGenerator").items()
}

pub(crate) fn inputs(generator: Node<'_>) -> impl Iterator<Item = Input<'_>> {
    let envs = generator.get("envs").items().chain(generator.get("env").if_set());
    let envs = envs.map(|node| Input { node, path: node.str(), kind: InputKind::Env, key: "" });
    envs.chain(generator.get("files").items().map(|node| {
        let file_name = node.str().rsplit('/').next().unwrap_or_default();
        let (key, path) = node.str().split_once('=').unwrap_or((file_name, node.str()));
        Input { node, path, kind: InputKind::File, key }
    }))
}

pub(crate) fn literals(generator: Node<'_>) -> impl Iterator<Item = Literal<'_>> {
    generator.get("literals").items().filter_map(|node| {
        let (key, value) = node.str().split_once('=')?;
        Some(Literal { node, key, value: unquoted(value) })
    })
}

/// kustomize takes one pair of quotes off a literal's value.
pub(crate) fn unquoted(value: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}

/// What `ksp/inject` will say on the generated Secret, as far as its own kustomization decides that.
pub(crate) fn marker(generator: Node<'_>) -> &str {
    let kustomization = generator.document().root();
    let places = [
        kustomization.get("commonAnnotations"),
        generator.dig("options.annotations"),
        kustomization.dig("generatorOptions.annotations"),
    ];
    places.into_iter().find_map(|annotations| annotations.get(INJECT).as_str()).unwrap_or_default()
}

/// A generated name without its hash, such as `mail` of `mail-5g7h2k9m4t`.
#[cfg(feature = "ksp")]
pub(crate) fn without_hash(name: &str) -> Option<&str> {
    let (stem, hash) = name.rsplit_once('-')?;
    (hash.len() == 10 && hash.bytes().all(|byte| b"2456789bcdfghkmt".contains(&byte))).then_some(stem)
}
