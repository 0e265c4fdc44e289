//! The kinds of file that hold secret values, and telling them apart.

use std::path::Path;

use super::dotenv;
use super::fields::{Fields, scalars};
use super::generator::InputKind;
use super::message::is_ciphertext;
use super::search::ciphertexts;
use crate::document::{Document, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Kubernetes objects in YAML or JSON.
    Manifests,
    /// One JSON object of strings.
    Json,
    Env,
    /// A kustomization, whose `secretGenerator` has `literals`.
    Generators,
    /// Any other YAML or JSON, such as Helm values, of which some fields are secret.
    Nested,
    /// A file that is one value, such as a private key.
    Whole,
}

/// What is known of a file from outside it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub is_kustomization: bool,
    /// How a `secretGenerator` reads it, if one does.
    pub input: Option<InputKind>,
    /// `.ksp.yaml` spells out some of its name.
    pub is_named: bool,
    pub fields: Fields,
}

/// What stands before the ciphertext of a nested value that is no string. Its plaintext is the scalar as it was typed.
pub(crate) const NUMBER: &str = "number:";
pub(crate) const BOOL: &str = "bool:";

/// A nested value without the prefix that tells its type.
pub(crate) fn untyped(stored: &str) -> &str {
    let rest = stored.strip_prefix(NUMBER).or(stored.strip_prefix(BOOL));
    rest.filter(|rest| is_ciphertext(rest.as_bytes())).unwrap_or(stored)
}

impl Format {
    /// Goes by the hints and the file's name where those are telling, and else by its content.
    pub fn of(path: &Path, text: &str, hints: &Hints) -> Format {
        let first_line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let first_line = first_line.unwrap_or_default();
        let is_one_message = is_ciphertext(text.as_bytes()) && !first_line.starts_with("-----");
        match hints.input {
            Some(InputKind::Env) => return Format::Env,
            Some(InputKind::File) => return Format::Whole,
            None if is_one_message => return Format::Whole,
            None => {}
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_yaml = extension == "yaml" || extension == "yml" || hints.is_kustomization;
        let is_json = !is_yaml && (extension == "json" || first_line.starts_with('{'));
        if !is_yaml && !is_json && (is_env_name(path) || has_assignments(first_line, text)) {
            return Format::Env;
        }
        let documents: Option<Vec<Document>> = Document::parse(text).ok();
        let is_object = |document: &Document| !document.kind().is_empty() && !document.api_version().is_empty();
        let is_generator = |document: &Document| document.root().get("secretGenerator").exists();
        match documents.as_deref() {
            Some([document]) if hints.is_kustomization && is_generator(document) => Format::Generators,
            Some(all) if all.iter().any(|each| is_object(each) || each.is_secret()) => Format::Manifests,
            Some([document]) if is_json && hints.fields.is_empty() && is_flat(document.root()) => Format::Json,
            Some(all) if all.iter().any(|document| is_nested(document.root(), hints)) => Format::Nested,
            None if text.contains("apiVersion") => Format::Manifests,
            _ if is_json => Format::Json,
            _ if hints.is_named && !is_yaml => Format::Whole,
            _ => Format::Manifests,
        }
    }
}

/// Base64 ends in `=` too, and binary data has one by chance. Neither must become a key, which stays readable.
fn has_assignments(first_line: &str, text: &str) -> bool {
    let has_key =
        first_line.split_once('=').is_some_and(|(key, _)| dotenv::is_key(key.trim_start_matches("export ").trim()));
    let has_value = |line: &str| {
        line.split_once('=').is_some_and(|(_, value)| value.contains(|c: char| c != '=' && !c.is_whitespace()))
    };
    has_key && text.lines().any(has_value)
}

fn is_flat(root: Node<'_>) -> bool {
    let is_typed = |value: Node<'_>| untyped(value.str()) != value.str();
    root.is_map() && !root.children().any(|value| value.is_map() || value.is_list() || is_typed(value))
}

fn is_nested(root: Node<'_>, hints: &Hints) -> bool {
    let has_ciphertext = || scalars(root).iter().any(|value| !ciphertexts(value.str().as_bytes()).is_empty());
    (root.is_map() || root.is_list()) && (!hints.fields.is_empty() || has_ciphertext())
}

/// Whether a file is called `.env`, `prod.env`, `.env.prod` or the like.
fn is_env_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.ends_with(".env") || name.starts_with(".env.")
}
