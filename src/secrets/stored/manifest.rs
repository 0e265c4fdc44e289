//! The Secrets of a file of Kubernetes objects.

use serde_json::{Map, Value as Json};

use super::{Lines, Lookalike, Plan, Problem, Secret, unsure};
use crate::document::{Node, Segment, Style, quoted};
use crate::rules::secret::{DONE, GPG, INJECT, LAST_APPLIED, SECTIONS, values};
use crate::yaml::edit::Editor;
use crate::yaml::{self, Parsed};

pub(super) fn read(text: &str, lines: &Lines) -> Result<(Vec<Secret>, Vec<Lookalike>), Problem> {
    let file = yaml::read(text)?;
    if let Some(offset) = file.documents.iter().find_map(|parsed| parsed.ignored) {
        let message = "kubectl does not read this, as it follows the end of a document; put `---` before it";
        return Err(Problem::new(lines.at(offset), message));
    }
    let (mut secrets, mut lookalikes) = (Vec::new(), Vec::new());
    for (index, node, is_secret) in objects_of(&file) {
        let secret = is_secret.then(|| describe(&file.documents[index], node, lines));
        if secret.as_ref().map_or_else(|| node.to_document().is_sensitive(), |secret| secret.managed_by.is_some()) {
            let identity = format!("{}/{}", node.get("kind").str(), node.dig("metadata.name").str());
            let is_mistyped = !is_secret && is_meant_as_secret(node);
            lookalikes.push(Lookalike { identity, line: lines.of_span(node.span()), is_mistyped });
        }
        secrets.extend(secret);
    }
    Ok((secrets, lookalikes))
}

/// The core group has no other kind with `stringData`, and none whose name is close to this one's.
fn is_meant_as_secret(object: Node<'_>) -> bool {
    let is_close = strsim::osa_distance(&object.get("kind").str().to_lowercase(), "secret") <= 2;
    let is_core = object.get("apiVersion").str() == "v1" && object.get("kind").str() != "ConfigMap";
    is_core && (object.get("stringData").is_map() || is_close && object.get("data").is_map())
}

/// Every object of a file, those in lists too, with the index of its document and whether it is a Secret.
fn objects_of(file: &yaml::File) -> Vec<(usize, Node<'_>, bool)> {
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

fn secrets_of(file: &yaml::File) -> Vec<(usize, Node<'_>)> {
    objects_of(file).into_iter().filter_map(|(index, node, is_secret)| is_secret.then_some((index, node))).collect()
}

fn describe(parsed: &Parsed, node: Node<'_>, lines: &Lines) -> Secret {
    let (metadata, annotations) = (node.get("metadata"), node.dig("metadata.annotations"));
    let marker = annotations.get(INJECT).str();
    let mut secret = Secret {
        name: metadata.get("name").str().to_owned(),
        namespace: metadata.get("namespace").str().to_owned(),
        line: lines.of_span(node.span()),
        marker: marker.to_owned(),
        has_leftovers: annotations.get(LAST_APPLIED).exists(),
        ..Secret::default()
    };
    if node.get("sops").is_map() {
        secret.managed_by = Some("sops".into());
    } else if !["", GPG, DONE].contains(&marker) {
        secret.managed_by = Some(format!("the injector {}", quoted(marker)));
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
    for (key, value) in node.get("stringData").entries().filter(|(_, value)| !value.is_set()) {
        if node.get("data").find(key).is_some() {
            let predicate = "is null here and also set in `data`; remove one";
            secret.obstacles.push(secret.problem(key, lines.of_span(value.key_span()), predicate));
        }
    }
}

/// An alias is fine where its anchor is on another of the Secret's values, since both are replaced.
fn refuse_shared_values(secret: &mut Secret, node: Node<'_>, lines: &Lines) {
    let anchors = values(node).filter(|(_, value)| value.is_anchored() && !value.is_aliased());
    let words = anchors.flat_map(|(_, value)| value.as_written().unwrap_or_default().split_whitespace().take(2));
    let anchors: Vec<&str> = words.filter_map(|word| word.strip_prefix('&')).collect();
    for (key, value) in values(node).filter(|(_, value)| value.is_aliased()) {
        let name = value.as_written().and_then(|written| written.strip_prefix('*'));
        if !name.is_some_and(|name| anchors.contains(&name)) {
            let predicate = "comes from an anchor elsewhere, where it would stay readable; write it out in the Secret";
            secret.obstacles.push(secret.problem(key, lines.of_span(value.key_span()), predicate));
        }
    }
}

/// Edits in rounds, reading the text anew after each, so that no edit has to allow for another that moves its place.
pub(super) fn rewrite(text: &str, secrets: &[Secret], plans: &[Option<Plan>]) -> Result<String, Problem> {
    let mut planned = secrets.iter().zip(plans).filter(|(_, plan)| plan.is_some());
    let failure = unsure(planned.next().filter(|_| planned.next().is_none()).map(|(secret, _)| secret.line));
    let mut file = yaml::read(text)?;
    let mut expected: Vec<Json> = file.documents.iter().map(|parsed| parsed.document.root().to_json()).collect();
    for ((index, secret), plan) in secrets_of(&file).into_iter().zip(plans) {
        let pointer: String = secret.path().segments().iter().map(pointer_step).collect();
        if let (Some(json), Some(plan)) = (expected[index].pointer_mut(&pointer), plan) {
            predict(json, plan).ok_or_else(|| failure.clone())?;
        }
    }
    let most_keys = secrets_of(&file).iter().map(|(_, node)| node.children().map(Node::len).sum()).max();
    for _ in 0..10 + most_keys.unwrap_or(0usize) {
        let mut editor = Editor::new(&file.text);
        for ((_, secret), plan) in secrets_of(&file).into_iter().zip(plans) {
            plan.iter().for_each(|plan| edit_once(&mut editor, secret, plan));
        }
        if editor.is_idle() {
            let is_as_planned = file.documents.iter().map(|parsed| parsed.document.root().to_json()).eq(expected);
            return if is_as_planned { Ok(file.text.to_string()) } else { Err(failure) };
        }
        file = editor.finish().and_then(|text| yaml::read(text).ok()).ok_or_else(|| failure.clone())?;
    }
    Err(failure)
}

/// The way to a Secret is only ever `items` and indexes, which need no escaping.
fn pointer_step(segment: &Segment) -> String {
    match segment {
        Segment::Key(key) => format!("/{key}"),
        Segment::Index(index) => format!("/{index}"),
    }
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
    } else if let Some(copy) = annotations.find(LAST_APPLIED) {
        editor.remove(copy);
    } else if let Some((_, twin)) = from.entries().find(|(key, _)| into.find(key).is_some()) {
        // A block goes line by line, so that its comments stay.
        let is_all_twins = from.entries().all(|(key, _)| into.find(key).is_some());
        editor.remove(if is_all_twins && (from.len() == 1 && plan.section.is_none() || from.style() == Style::Flow) {
            from
        } else {
            twin
        });
    } else if plan.section.is_some() && from.exists() {
        gather(editor, from, into, into_name);
    } else if let Some((key, text)) = plan.texts.iter().find(|(key, _)| is_missing(key)) {
        put(editor, secret, &[home(plan), key], text);
    } else if annotations.get(INJECT).str() != plan.marker {
        put(editor, secret, &["metadata", "annotations", INJECT], plan.marker);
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

/// Sets the value at `keys` below `node`, making the maps on the way that are not there.
fn put(editor: &mut Editor, node: Node<'_>, keys: &[&str], value: &str) {
    match keys.split_first().map(|(key, rest)| (node.find(key), rest)) {
        None => editor.replace(node, value),
        Some((Some(child), rest)) => put(editor, child, rest, value),
        Some((None, _)) => editor.insert(node, &[(keys.to_vec(), value)]),
    }
}

/// What a Secret must be once the plan is carried out, worked out on its data and not on its text.
fn predict(secret: &mut Json, plan: &Plan) -> Option<()> {
    fn map_at<'a>(parent: &'a mut Map<String, Json>, key: &str) -> Option<&'a mut Map<String, Json>> {
        let child = parent.entry(key).or_insert(Json::Null);
        if child.is_null() {
            *child = Map::new().into();
        }
        child.as_object_mut()
    }
    let secret = secret.as_object_mut()?;
    let annotations = map_at(map_at(secret, "metadata")?, "annotations")?;
    annotations.remove(LAST_APPLIED);
    annotations.insert(INJECT.to_owned(), plan.marker.into());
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
