//! Files that are only keys and values: a flat JSON object, or a `.env` file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::secret::{Entry, Lines, Plan, Problem, Secret};
use crate::sealed::dotenv;
use crate::yaml::edit::{Editor, newline_of};
use crate::yaml::{self, Encoding};

pub(super) fn read_json(text: &str, lines: &Lines) -> Result<Secret, Problem> {
    let document = yaml::json(Arc::new(text.to_owned()))?;
    let root = document.root();
    let mut secret = Secret { line: 1, ..Secret::default() };
    if root.get("sops").is_map() {
        secret.managed_by = Some("sops".into());
    } else if !root.is_map() || root.children().any(|value| value.is_map() || value.is_list()) {
        return Err(Problem::new(
            None,
            "this JSON is neither a Kubernetes object nor one flat object of strings; \
 say under `fields` in .ksp.yaml which of its values are secret",
        ));
    }
    secret.add_entries(root, false, lines);
    yaml::read(text)?.documents.iter().for_each(|parsed| secret.refuse_repeats(parsed, None, lines));
    Ok(secret)
}

pub(super) fn rewrite_json(text: &str, plan: &Plan) -> Option<String> {
    let read = |text: &str| yaml::json(Arc::new(text.to_owned())).ok();
    let (document, mut editor) = (read(text)?, Editor::new(text));
    let (mut expected, mut added) = (document.root().to_json(), Vec::new());
    for (key, new) in &plan.texts {
        match document.root().find(key) {
            Some(old) if old.as_str() == Some(new) => {}
            Some(old) => editor.replace(old, new),
            None => added.push((vec![key.as_str()], new.as_str())),
        }
        expected[key] = new.as_str().into();
    }
    for (key, old) in document.root().entries().filter(|(key, old)| old.is_set() && !plan.texts.contains_key(*key)) {
        editor.remove(old);
        expected.as_object_mut()?.remove(key);
    }
    editor.insert(document.root(), &added);
    editor.finish().filter(|text| read(text).is_some_and(|result| result.root().to_json() == expected))
}

pub(super) fn read_env(text: &str, encoding: Encoding) -> Result<Secret, Problem> {
    if matches!(encoding, Encoding::Utf16Little | Encoding::Utf16Big) {
        return Err(Problem::new(1, "kubectl and kustomize cannot read a `.env` file in UTF-16; save it as UTF-8"));
    }
    let variables = dotenv::read(text).map_err(|bad| Problem::new(bad.line, bad.to_string()))?;
    let managed_by = variables.iter().any(|variable| variable.key == "sops_mac").then(|| "sops".into());
    let entry = |dotenv::Variable { key, value, line }| Entry::new(key, line, &text[value]);
    Ok(Secret { line: 1, entries: variables.into_iter().map(entry).collect(), managed_by, ..Secret::default() })
}

pub(super) fn rewrite_env(text: &str, plan: &Plan) -> Option<String> {
    let (mut result, mut copied, mut unwritten) = (String::new(), 0, plan.texts.clone());
    for variable in dotenv::read(text).ok()? {
        if let Some(new) = unwritten.remove(variable.key) {
            result.extend([&text[copied..variable.value.start], &new]);
            copied = variable.value.end;
        } else {
            result.push_str(&text[copied..text[..variable.value.start].rfind('\n').map_or(0, |end| end + 1)]);
            copied = text[variable.value.end..].find('\n').map_or(text.len(), |end| variable.value.end + end + 1);
        }
    }
    result.push_str(&text[copied..]);
    let newline = if newline_of(text) == "\r\n" { "\r\n" } else { "\n" };
    for (key, value) in unwritten {
        if result.is_empty() || result.ends_with('\n') {
            result.extend([&key, "=", &value, newline]);
        } else {
            result.extend([newline, &key, "=", &value]);
        }
    }
    let pair = |variable: dotenv::Variable| (variable.key.to_owned(), result[variable.value].to_owned());
    let read_back: BTreeMap<String, String> = dotenv::read(&result).ok()?.into_iter().map(pair).collect();
    (read_back == plan.texts).then_some(result)
}
