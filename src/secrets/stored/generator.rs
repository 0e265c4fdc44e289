//! A kustomization. Each `secretGenerator` is one Secret, whose values are its `literals`.

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use super::secret::{Entry, Lines, Plan, Problem, Secret, data_of, json_at};
use crate::document::Node;
use crate::sealed::Scheme;
use crate::sealed::generator::{Literal, literals, marker, secret_generators, unquoted};
use crate::sealed::marker::INJECT;
use crate::sealed::message::is_ciphertext;
use crate::yaml;
use crate::yaml::edit::Editor;

fn generators(file: &yaml::File) -> impl Iterator<Item = Node<'_>> {
    file.documents.iter().take(1).flat_map(|parsed| secret_generators(parsed.document.root()))
}

pub(super) fn read(text: &str, lines: &Lines) -> Result<Vec<Secret>, Problem> {
    let describe = |generator: Node<'_>| {
        let [name, namespace] = ["name", "namespace"].map(|field| generator.get(field).str().to_owned());
        let mut secret = Secret { name, namespace, line: lines.of_span(generator.span()), ..Secret::default() };
        secret.set_marker(marker(generator));
        let mut keys = HashSet::new();
        for Literal { key, value, node } in literals(generator) {
            let line = lines.of_span(node.span());
            if !keys.insert(key) {
                secret.obstacles.push(secret.problem(key, line, "is given twice; remove one"));
            } else if node.is_aliased() || node.is_anchored() {
                secret.obstacles.push(secret.problem(key, line, "is shared through an anchor; write it out"));
            }
            secret.entries.push(Entry::new(key, line, value));
        }
        // With `: ` in it and no quotes, an item is a map, and would stay as it is.
        for item in generator.get("literals").items().filter(|item| !item.str().contains('=')) {
            let message = "this literal is not read as `KEY=value`; put it in quotes";
            secret.obstacles.push(Problem::new(lines.of_span(item.span()), message));
        }
        secret
    };
    Ok(generators(&yaml::read(text)?).map(describe).collect())
}

/// The literals first and the annotation in a second round, since both may be added at one place.
pub(super) fn rewrite(text: &str, plans: &[Option<Plan>]) -> Option<String> {
    in_one_round(&in_one_round(text, plans, write_literals)?, plans, write_marker)
}

/// `write` edits one generator, and makes the same change to its data.
fn in_one_round(
    text: &str,
    plans: &[Option<Plan>],
    write: fn(&mut Editor, Node<'_>, &Plan, &mut Json) -> Option<()>,
) -> Option<String> {
    let file = yaml::read(text).ok()?;
    let (mut editor, mut expected) = (Editor::new(&file.text), data_of(&file));
    for (generator, plan) in generators(&file).zip(plans) {
        if let Some(plan) = plan {
            write(&mut editor, generator, plan, json_at(expected.first_mut()?, generator)?)?;
        }
    }
    editor.finish().filter(|text| yaml::read(text.as_str()).is_ok_and(|result| data_of(&result) == expected))
}

fn write_literals(editor: &mut Editor, generator: Node<'_>, plan: &Plan, expected: &mut Json) -> Option<()> {
    // A value's own quotes need another pair around them, for kustomize to take off.
    let item = |key: &str, text: &str| {
        if unquoted(text) == text { format!("{key}={text}") } else { format!("{key}=\"{text}\"") }
    };
    let (mut items, mut unwritten) = (Vec::new(), plan.texts.clone());
    for Literal { key, value, node } in literals(generator) {
        match unwritten.remove(key) {
            Some(new) if new == value => items.push(node.str().to_owned()),
            // Base64 needs no escape in any kind of scalar, so it just takes the place of other base64.
            Some(new)
                if is_ciphertext(new.as_bytes())
                    && is_ciphertext(value.as_bytes())
                    && node.as_written()?.contains(value) =>
            {
                items.push(node.str().replace(value, &new));
                editor.replace_with_bare(node, &node.as_written()?.replace(value, &new));
            }
            Some(new) => {
                items.push(item(key, &new));
                editor.replace(node, &item(key, &new));
            }
            None => editor.remove_keeping_parent(node),
        }
    }
    for (key, new) in unwritten {
        items.push(item(&key, &new));
        editor.push(generator, "literals", &item(&key, &new));
    }
    if !items.is_empty() || generator.get("literals").is_list() {
        expected.as_object_mut()?.insert("literals".into(), json!(items));
    }
    Some(())
}

/// A generator is never marked `done`: its files may still be encrypted.
fn write_marker(editor: &mut Editor, generator: Node<'_>, plan: &Plan, expected: &mut Json) -> Option<()> {
    let is_overruled = generator.document().root().get("commonAnnotations").get(INJECT).exists();
    if Scheme::from_marker(plan.marker).is_some() && marker(generator) != plan.marker && !is_overruled {
        editor.put(generator, &["options", "annotations", INJECT], plan.marker);
        if ["options", "options.annotations"]
            .map(|path| generator.dig(path))
            .iter()
            .any(|map| map.is_set() && !map.is_map())
        {
            return None;
        }
        expected["options"]["annotations"][INJECT] = plan.marker.into();
    }
    Some(())
}
