//! Writing plans into the text of a file of Kubernetes objects.

use serde_json::{Map, Value as Json};

use super::read::{objects_of, server_fields};
use crate::document::{Node, Style};
use crate::sealed::Scheme;
use crate::sealed::marker::{INJECT, LAST_APPLIED, SECTIONS, values};
use crate::secrets::stored::secret::{Plan, Problem, Secret, data_of, json_at, unsure};
use crate::yaml;
use crate::yaml::edit::Editor;

/// More than the rounds that a Secret needs apart from those that remove one key each.
const FIXED_ROUNDS: usize = 10;

/// Edits in rounds, reading the text anew after each, so that no edit has to allow for another that moves its place.
pub(in crate::secrets::stored) fn rewrite(
    text: &str,
    secrets: &[Secret],
    plans: &[Option<Plan>],
) -> Result<String, Problem> {
    let planned: Vec<&Secret> =
        secrets.iter().zip(plans).filter_map(|(secret, plan)| plan.as_ref().map(|_| secret)).collect();
    // Of several Secrets, it is not known which has the layout that fails.
    let failure = || unsure(if let [only] = planned[..] { Some(only.line) } else { None });
    let mut file = yaml::read(text)?;
    let expected = predict_file(&file, plans).ok_or_else(failure)?;
    let key_count = |secret: Node<'_>| secret.children().map(Node::len).sum::<usize>();
    let most_keys = secrets_of(&file).into_iter().map(|(_, secret)| key_count(secret)).max().unwrap_or(0);
    for _ in 0..FIXED_ROUNDS + most_keys {
        let mut editor = Editor::new(&file.text);
        for ((_, secret), plan) in secrets_of(&file).into_iter().zip(plans) {
            plan.iter().for_each(|plan| edit_once(&mut editor, secret, plan));
        }
        if editor.is_idle() {
            return if data_of(&file) == expected { Ok(file.text.to_string()) } else { Err(failure()) };
        }
        file = editor.finish().and_then(|text| yaml::read(text).ok()).ok_or_else(failure)?;
    }
    Err(failure())
}

/// Each Secret with the index of its document.
fn secrets_of(file: &yaml::File) -> Vec<(usize, Node<'_>)> {
    objects_of(file).into_iter().filter_map(|(index, node, is_secret)| is_secret.then_some((index, node))).collect()
}

/// What the documents of a file must be once the plans are carried out.
fn predict_file(file: &yaml::File, plans: &[Option<Plan>]) -> Option<Vec<Json>> {
    let mut documents = data_of(file);
    for ((index, secret), plan) in secrets_of(file).into_iter().zip(plans) {
        let Some(plan) = plan else { continue };
        predict(json_at(&mut documents[index], secret)?, secret, plan)?;
    }
    Some(documents)
}

/// What encrypting takes out of `metadata`.
fn dropped_fields<'a>(secret: Node<'a>, plan: &Plan) -> impl Iterator<Item = Node<'a>> {
    let is_encrypted = Scheme::from_marker(plan.marker).is_some();
    server_fields(secret).filter(move |_| is_encrypted)
}

/// The values that the plan has no text for.
fn removed_values<'a>(secret: Node<'a>, plan: &Plan) -> impl Iterator<Item = Node<'a>> {
    values(secret).filter(|(key, _)| !plan.texts.contains_key(*key)).map(|(_, value)| value)
}

/// Where a key that the Secret lacks is added.
fn home(plan: &Plan) -> &'static str {
    plan.section.unwrap_or("data")
}

/// Makes the first kind of change that a Secret still needs.
fn edit_once(editor: &mut Editor, secret: Node<'_>, plan: &Plan) {
    let all = || SECTIONS.into_iter().flat_map(|section| secret.get(section).entries());
    let planned = all().filter_map(|(key, value)| Some((value, plan.texts.get(key)?)));
    let mut outdated = planned.filter(|(value, text)| value.as_str() != Some(text)).peekable();
    let annotations = secret.dig("metadata.annotations");
    let [from, into] = if plan.section == Some("data") { ["stringData", "data"] } else { SECTIONS };
    let (from, into_name, into) = (secret.get(from), into, secret.get(into));
    let is_missing = |key: &str| from.find(key).or(into.find(key)).is_none();

    if outdated.peek().is_some() {
        outdated.for_each(|(value, text)| editor.replace(value, text));
    } else if let Some(value) = removed_values(secret, plan).next() {
        editor.remove_keeping_parent(value);
    } else if let Some(copy) = annotations.find(LAST_APPLIED).filter(|_| !plan.marker.is_empty()) {
        editor.remove(copy);
    } else if let Some(field) = dropped_fields(secret, plan).next() {
        editor.remove(field);
    } else if let Some((_, twin)) = from.entries().find(|(key, _)| into.find(key).is_some()) {
        // A block goes line by line, so that its comments stay.
        let is_all_twins = from.entries().all(|(key, _)| into.find(key).is_some());
        let is_last_to_go = from.len() == 1 && plan.section.is_none();
        let goes_whole = is_all_twins && (is_last_to_go || from.style() == Style::Flow);
        editor.remove(if goes_whole { from } else { twin });
    } else if plan.section.is_some() && from.exists() {
        gather(editor, from, into, into_name);
    } else if let Some((key, text)) = plan.texts.iter().find(|(key, _)| is_missing(key)) {
        editor.put(secret, &[home(plan), key], text);
    } else if !plan.marker.is_empty() && annotations.get(INJECT).str() != plan.marker {
        editor.put(secret, &["metadata", "annotations", INJECT], plan.marker);
    }
}

/// One step towards having the values of the section `from` in the section `into`.
fn gather(editor: &mut Editor, from: Node<'_>, into: Node<'_>, name: &str) {
    if !into.exists() {
        editor.rename(from, name);
    } else if from.is_empty() || into.is_empty() {
        editor.remove(if from.is_empty() { from } else { into });
    } else if from.style() == Style::Block && into.style() == Style::Block {
        editor.merge(from, into);
    } else {
        // The next round finds each key twice, and removes it from `from`.
        editor.insert(into, &from.entries().map(|(key, value)| (vec![key], value.str())).collect::<Vec<_>>());
    }
}

/// What a Secret must be once the plan is carried out, worked out on its data and not on its text.
fn predict(secret: &mut Json, before: Node<'_>, plan: &Plan) -> Option<()> {
    fn map_at<'a>(parent: &'a mut Map<String, Json>, key: &str) -> Option<&'a mut Map<String, Json>> {
        let child = parent.entry(key).or_insert(Json::Null);
        if child.is_null() {
            *child = Map::new().into();
        }
        child.as_object_mut()
    }
    let secret = secret.as_object_mut()?;
    for node in removed_values(before, plan).chain(dropped_fields(before, plan)) {
        map_at(secret, node.parent()?.key())?.remove(node.key());
    }
    if !plan.marker.is_empty() {
        let annotations = map_at(map_at(secret, "metadata")?, "annotations")?;
        annotations.remove(LAST_APPLIED);
        annotations.insert(INJECT.to_owned(), plan.marker.into());
    }
    if let Some(section) = plan.section {
        let maps = SECTIONS.into_iter().filter_map(|name| secret.remove(name)?.as_object().cloned());
        let gathered: Map<String, Json> = maps.flatten().collect();
        secret.insert(section.to_owned(), gathered.into());
    }
    for (key, text) in &plan.texts {
        let is_text = secret.get("stringData").is_some_and(|section| section.get(key).is_some());
        if let Some(data) = secret.get_mut("data").filter(|data| is_text && data.get(key).is_some()) {
            data.as_object_mut()?.remove(key);
            if data.as_object()?.is_empty() {
                secret.remove("data");
            }
        }
        map_at(secret, if is_text { "stringData" } else { home(plan) })?.insert(key.clone(), text.as_str().into());
    }
    Some(())
}
