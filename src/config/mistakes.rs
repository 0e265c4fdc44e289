//! Telling what is wrong with `.ksp.yaml` in the words of YAML, and not in those of the library that reads it.

use crate::rules::common::decode::closest;

/// The library's names for types, and the user's. The first that a text starts with counts.
const TYPES: [(&str, &str); 14] = [
    ("a sequence", "a list in `[ ]`"),
    ("sequence", "a list"),
    ("struct ", "`key: value` lines"),
    ("a map", "`key: value` lines"),
    ("map", "`key: value` lines"),
    ("a boolean", "`true` or `false`"),
    ("boolean", "a boolean"),
    ("a string", "one value"),
    ("string", "one value"),
    ("integer", "a number"),
    ("floating point", "a number"),
    ("unit value", "nothing"),
    ("a YAML tag", "one word"),
    ("enum", "a value with a `!tag`"),
];

pub(super) fn explain(error: &serde_yaml::Error) -> String {
    let text = error.to_string();
    let Some(place) = error.location() else { return plain(&text) };
    let text = text.replacen(&format!(" at line {} column {}", place.line(), place.column()), "", 1);
    format!("line {}: {}", place.line(), plain(&text))
}

/// `text` may start with the path of the key at fault.
fn plain(text: &str) -> String {
    if let Some((path, rest)) = text.split_once("unknown field ") {
        format!("{path}{}", unknown("key", rest))
    } else if let Some((path, rest)) = text.split_once("unknown variant ") {
        format!("{path}{}", unknown("value", rest))
    } else if let Some((path, key)) = text.split_once("missing field ") {
        format!("{path}{key} is missing")
    } else if let Some((path, key)) = text.split_once("duplicate field ") {
        format!("{path}{key} is there twice")
    } else if let Some((path, rest)) = text.split_once("invalid type: ")
        && let Some((found, wanted)) = rest.rsplit_once(", expected ")
    {
        format!("{path}write {} here, not {}", type_in_words(wanted), type_in_words(found))
    } else if text.contains("alias") || text.contains("unknown anchor") {
        format!("{text}; put a pattern that starts with `*` in quotes")
    } else {
        text.to_owned()
    }
}

/// `text` has the unknown word and then the known ones, each in backticks.
fn unknown(noun: &str, text: &str) -> String {
    let mut words = text.split('`').skip(1).step_by(2);
    let (word, known) = (words.next().unwrap_or_default(), words.collect::<Vec<_>>());
    match closest(word, known.iter().copied()) {
        Some(meant) => format!("unknown {noun} `{word}`; did you mean `{meant}`?"),
        None => format!("unknown {noun} `{word}`; the {noun}s here are `{}`", known.join("`, `")),
    }
}

fn type_in_words(text: &str) -> &str {
    TYPES.iter().find(|(start, _)| text.starts_with(start)).map_or(text, |(_, words)| words)
}
