//! What was meant by a field that does not exist: another spelling, another depth, or another release.

use std::collections::VecDeque;

use super::UNKNOWN_FIELD;
use crate::document::{FieldPath, Node, Value, quoted};
use crate::rules::Context;
use crate::schema::builtin::{Field, Struct, Type};
use crate::version::Version;

/// How many levels down a misplaced field's home is looked for.
const DEEPEST_HOME: usize = 4;

/// The one of `known` that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    ranked(word, known).map(|(_, name)| name)
}

/// The closest name with its number of edits, where case, `-`, `_` and blanks do not count.
fn ranked<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let plain = |name: &str| name.replace(|c: char| matches!(c, '-' | '_') || c.is_whitespace(), "").to_lowercase();
    let word = plain(word);
    let allowed = (word.len() / 3).clamp(1, 3);
    let candidates = known
        .into_iter()
        .map(|name| (plain(name), name))
        .filter(|(name, _)| name.len().abs_diff(word.len()) <= allowed);
    candidates
        .map(|(plain, name)| (strsim::osa_distance(&word, &plain), name))
        .filter(|(edits, _)| *edits <= allowed)
        .min()
}

/// Reports the field `node`, whose map knows only the names in `known`.
pub(crate) fn unknown_field<'a>(cx: &mut Context, node: Node, known: impl IntoIterator<Item = &'a str>) {
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    match closest(node.key(), known.iter().copied()) {
        Some(meant) => misspelled(cx, node, meant),
        None if (1..=8).contains(&known.len()) => {
            report(cx, node, format!("the fields here are `{}`", known.join("`, `")))
        }
        None => report(cx, node, "remove it, or check its indentation".into()),
    }
}

fn report(cx: &mut Context, node: Node, help: String) {
    let message = match node.parent().map(Node::path).filter(|path| !path.is_root()) {
        Some(parent) => format!("`{parent}` has no field {}", quoted(node.key())),
        None => format!("{} has no field {}", cx.request.kind, quoted(node.key())),
    };
    cx.report(&UNKNOWN_FIELD, node, message).on_key().help(help);
}

fn misspelled(cx: &mut Context, node: Node, meant: &str) {
    let has_odd_blank = node.key().contains(|c: char| c.is_whitespace() && c != ' ');
    let help = if has_odd_blank {
        "indent with plain spaces: this line has other blanks".into()
    } else {
        format!("did you mean `{meant}`?")
    };
    report(cx, node, help);
    cx.unreadable.extend(node.parent().filter(|map| map.find(meant).is_none()).map(|map| map.path().join(meant)));
}

/// `ancestors` ends with the struct that `node` stands in.
#[cold]
pub(super) fn unknown_builtin_field(cx: &mut Context, node: Node, ancestors: &[(Node, &'static Struct)]) {
    let Some(&(_, shape)) = ancestors.last() else { return };
    let version = cx.cluster.version();
    if let Some(field) = shape.field(node.key()) {
        let when = match field.releases.first > version.minor() {
            true => format!("came with Kubernetes 1.{}", field.releases.first),
            false => format!("was last in Kubernetes 1.{}", field.releases.last),
        };
        return report(cx, node, format!("it {when}, and this check is for {version}: see `--kubernetes-version`"));
    }
    let fields = shape.fields.iter().filter(|field| field.releases.contains(version));
    let slip = ranked(node.key(), fields.clone().filter(|field| could_hold(field.of, node)).map(|field| field.name));
    if let Some((0..=1, meant)) = slip {
        return misspelled(cx, node, meant);
    }
    match home(node, ancestors, version) {
        Some((home, path)) => {
            report(cx, node, format!("it belongs {home}: check its indentation"));
            cx.unreadable.push(path);
        }
        None => unknown_field(cx, node, fields.map(|field| field.name)),
    }
}

fn could_hold(of: Type, node: Node) -> bool {
    match (of, node.value()) {
        (Type::Any | Type::StructOr(..), _)
        | (_, Value::Null)
        | (Type::List(_), Value::List)
        | (Type::Map(_), Value::Map) => true,
        (Type::Struct(shape), Value::Map) => {
            node.is_empty() || node.entries().any(|(key, _)| shape.field(key).is_some())
        }
        (Type::List(_) | Type::Map(_) | Type::Struct(_), _) | (_, Value::List | Value::Map) => false,
        _ => true,
    }
}

/// The nearest struct that has a field like `node`: in words, and the path that the field would have there.
///
/// The search spreads up and down from the node's own map. It goes down through fields that the manifest has before
/// those that it lacks, so that `containers` wins over `ephemeralContainers`.
fn home(node: Node, ancestors: &[(Node, &'static Struct)], version: Version) -> Option<(String, FieldPath)> {
    let takes_it = |field: &Field| field.releases.contains(version) && could_hold(field.of, node);
    let mut found: Vec<(usize, String, FieldPath)> = Vec::new();
    for (up, &(start, shape)) in ancestors.iter().rev().enumerate() {
        let mut queue = VecDeque::from([(start, shape, start.path().to_string(), start.path(), 0, up)]);
        while let Some((map, shape, words, path, down, cost)) = queue.pop_front() {
            if shape.field(node.key()).is_some_and(takes_it) {
                let place =
                    if words.is_empty() { "at the top of the object".into() } else { format!("under `{words}`") };
                // A map that has the field already is the less likely home.
                found.push((cost + usize::from(map.get(node.key()).exists()), place, path.join(node.key())));
                continue;
            }
            // Beside an ancestor, only its own children are likely.
            let deepest = if up == 0 { DEEPEST_HOME } else { usize::from(up == 1) };
            for field in shape.fields.iter().filter(|field| down < deepest && field.name != "status") {
                let child = map.get(field.name);
                let (shape, inner, suffix) = match field.of {
                    Type::Struct(shape) => (shape, child, ""),
                    Type::List(&Type::Struct(shape)) if let Some(first) = child.item(0) => (shape, first, "[]"),
                    _ => continue,
                };
                // A field that the manifest lacks is a likely home only if it is one of the usual wrappers.
                let is_wrapper = ["spec", "template", "jobTemplate", "metadata"].contains(&field.name);
                if child.exists() || is_wrapper || up + down == 0 {
                    let words = format!("{words}{}{}{suffix}", if words.is_empty() { "" } else { "." }, field.name);
                    let path = if inner.exists() { inner.path() } else { path.clone().join(field.name) };
                    queue.push_back((inner, shape, words, path, down + 1, cost + if child.exists() { 1 } else { 4 }));
                }
            }
        }
    }
    found.into_iter().min_by_key(|(cost, ..)| *cost).map(|(_, place, path)| (place, path))
}
