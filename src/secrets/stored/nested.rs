//! YAML or JSON of any shape, such as Helm values. Each document is one Secret, whose keys are dotted paths.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;

use super::secret::{Entry, Lines, Plan, Problem, Secret, data_of, json_at};
use crate::document::{Document, Node, Value};
use crate::sealed::fields::{Fields, dotted_path, scalars};
use crate::sealed::format::{BOOL, NUMBER, untyped};
use crate::sealed::message::is_ciphertext;
use crate::sealed::sops;
use crate::yaml;
use crate::yaml::edit::Editor;

pub(super) fn read(text: &str, lines: &Lines, fields: &Fields) -> Result<Vec<Secret>, Problem> {
    let describe = |parsed: &yaml::Parsed| {
        let root = parsed.document.root();
        let managed_by = sops::has_metadata(root).then(|| "sops".into());
        let (mut secret, mut keys) =
            (Secret { line: lines.of_span(root.span()), managed_by, ..Secret::default() }, HashSet::new());
        for node in scalars(root)
            .into_iter()
            .filter(|node| fields.select(*node) || is_ciphertext(untyped(node.str()).as_bytes()))
        {
            let entry = Entry { is_listed: fields.select(node), ..entry_of(node, lines) };
            if !keys.insert(entry.key.clone()) {
                secret.obstacles.push(secret.problem(
                    &entry.key,
                    entry.line,
                    "has the same dotted path as another; rename one",
                ));
            } else if node.is_aliased() || node.is_anchored() {
                secret.obstacles.push(secret.problem(
                    &entry.key,
                    entry.line,
                    "is shared through an anchor; write it out",
                ));
            }
            secret.entries.push(entry);
        }
        secret.refuse_repeats(parsed, None, lines);
        secret
    };
    Ok(yaml::read(text)?.documents.iter().map(describe).collect())
}

fn entry_of(node: Node<'_>, lines: &Lines) -> Entry {
    let (type_prefix, text) = match node.as_str() {
        Some(stored) => {
            let prefix = [NUMBER, BOOL].into_iter().find(|prefix| stored.strip_prefix(prefix) == Some(untyped(stored)));
            (prefix.unwrap_or_default(), untyped(stored))
        }
        None => (type_prefix(node), node.as_written().unwrap_or_default()),
    };
    Entry { type_prefix, ..Entry::new(&dotted_path(node), lines.of_span(node.key_span().or(node.span())), text) }
}

fn type_prefix(node: Node<'_>) -> &'static str {
    match node.value() {
        _ if node.as_bool().is_some() => BOOL,
        Value::Str(_) => "",
        _ if node.to_json().is_number() => NUMBER,
        _ => "",
    }
}

pub(super) fn rewrite(text: &str, secrets: &[Secret], plans: &[Option<Plan>]) -> Option<String> {
    let file = yaml::read(text).ok()?;
    let (mut editor, mut expected) = (Editor::new(&file.text), data_of(&file));
    for (((parsed, secret), plan), expected) in file.documents.iter().zip(secrets).zip(plans).zip(&mut expected) {
        let Some(plan) = plan else { continue };
        let root = parsed.document.root();
        let entries: HashMap<&str, &Entry> = secret.entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
        for node in scalars(root) {
            let Some(entry) = entries.get(dotted_path(node).as_str()) else { continue };
            match plan.texts.get(&entry.key) {
                Some(new) if *new == entry.text => {}
                Some(new) => *json_at(expected, node)? = replace(&mut editor, node, entry.type_prefix, new),
                None => remove(&mut editor, node, expected)?,
            }
        }
        for (key, new) in plan.texts.iter().filter(|(key, _)| !entries.contains_key(key.as_str())) {
            add(&mut editor, root, key, new, expected)?;
        }
    }
    editor.finish().filter(|text| yaml::read(text.as_str()).is_ok_and(|result| data_of(&result) == expected))
}

/// Returns what the value will be read as. A plaintext that no longer has the old value's type becomes a string.
fn replace(editor: &mut Editor, node: Node<'_>, prefix: &str, new: &str) -> Json {
    let is_one_word =
        !prefix.is_empty() && new.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte));
    let parsed = is_one_word.then(|| Document::parse(&format!("a: {new}")).ok()?.pop()).flatten();
    if let Some(typed) = parsed.as_ref().map(|each| each.root().get("a")).filter(|each| type_prefix(*each) == prefix) {
        editor.replace_with_bare(node, new);
        return typed.to_json();
    }
    let stored = if is_ciphertext(new.as_bytes()) { format!("{prefix}{new}") } else { new.to_owned() };
    editor.replace(node, &stored);
    stored.into()
}

fn remove(editor: &mut Editor, node: Node<'_>, expected: &mut Json) -> Option<()> {
    let parent = node.parent()?;
    editor.remove_keeping_parent(node);
    match json_at(expected, parent)? {
        Json::Object(map) => drop(map.remove(node.key())),
        Json::Array(list) => drop(list.remove(parent.items().position(|item| item.id() == node.id())?)),
        _ => return None,
    }
    Some(())
}

/// Follows `path` for as far as it exists, and adds the rest. A key that is there may have dots in it.
fn add(editor: &mut Editor, node: Node<'_>, path: &str, new: &str, expected: &mut Json) -> Option<()> {
    for (index, child) in node.children().enumerate() {
        let name = if node.is_list() { index.to_string() } else { child.key().to_owned() };
        match path.strip_prefix(&name) {
            Some("") if child.is_empty() => {
                *json_at(expected, child)? = replace(editor, child, type_prefix(child), new);
                return Some(());
            }
            Some(rest) if rest.starts_with('.') => return add(editor, child, &rest[1..], new, expected),
            _ => {}
        }
    }
    if !node.is_map() && node.is_set() || node.find(path).is_some() {
        return None;
    }
    editor.insert(node, &[(path.split('.').collect(), new)]);
    *path.split('.').fold(json_at(expected, node)?, |map, key| &mut map[key]) = new.into();
    Some(())
}
