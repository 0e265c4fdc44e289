//! What would stay readable, or be lost, in a file that is about to be saved encrypted.

use std::collections::HashMap;
use std::ops::Range;

use super::stored::{Problem, Stored};
use crate::document::{Document, quoted};
use crate::sealed::comments::sounds_secret;
use crate::sealed::dotenv;
use crate::sealed::format::Format;

/// A shorter value, such as `admin` or `5432`, turns up elsewhere by chance.
const SHORTEST_TELLING: usize = 10;

#[derive(Default)]
pub(super) struct Leftovers {
    pub refusals: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// `before` is the file with some or all of its values in plain, and `after` what encrypting has made of it.
pub(super) fn find(before: &Stored, after: &Stored) -> Leftovers {
    let mut leftovers = copies(before, after);
    leftovers.refusals.splice(0..0, before.exposed());
    leftovers.refusals.dedup_by_key(|problem| problem.line);
    if let Some(at) = before.text.find("\r\r\n").filter(|_| before.has_plain_values() && before.format != Format::Env) {
        let message = "this line ends with two carriage returns, which kubectl and kustomize read in different ways; \
                       save the file with LF or CRLF";
        leftovers.refusals.push(Problem::new(before.text[..at].matches('\n').count() + 1, message));
    }
    leftovers.refusals.extend(overlong(after));
    if after.format == Format::Env {
        leftovers.warnings.extend(shell_habits(before));
    }
    leftovers
}

/// A line that encrypting has made too long for a `.env` file.
pub(super) fn overlong(after: &Stored) -> Option<Problem> {
    let line = dotenv::overlong_line(&after.text).filter(|_| after.format == Format::Env)?;
    Some(Problem::new(
        line,
        format!("once encrypted, this line is too long: {}; {}", dotenv::OVERLONG, dotenv::OVERLONG_HELP),
    ))
}

/// The values are kept exactly as kustomize would have deployed them, which may not be what their writer meant.
fn shell_habits(file: &Stored) -> impl Iterator<Item = Problem> {
    let is_surprising =
        |text: &str| crate::sealed::generator::unquoted(text) != text || text.contains(" #") || text.trim() != text;
    let entries = file.secrets.iter().flat_map(|secret| &secret.entries);
    entries.filter(move |entry| is_surprising(&entry.text)).map(|entry| {
        let message = "as for kubectl and kustomize, quotes, ` #` and blanks at either end are part of the value of";
        Problem::new(entry.line, format!("{message} {}", quoted(&entry.key)))
    })
}

/// The lines of `after` that still hold a plain value of `before`.
///
/// That is a leak in a comment, in a Secret's annotation, and for a key such as `password`. Elsewhere it is likely a
/// host or a user name that is no secret.
pub(super) fn copies(before: &Stored, after: &Stored) -> Leftovers {
    let mut keys_by_value = HashMap::new();
    for secret in before.own_secrets() {
        for entry in secret.entries.iter().filter(|entry| !entry.is_ciphertext()) {
            let content = secret.content(entry).map(|content| String::from_utf8_lossy(&content).into_owned());
            for form in [entry.text.clone(), content.unwrap_or_default()] {
                let is_telling =
                    form.trim().len() >= SHORTEST_TELLING && ![&secret.name, &secret.namespace].contains(&&form);
                keys_by_value.extend(is_telling.then(|| (form.trim().to_owned(), &entry.key)));
            }
        }
    }
    let mut leftovers = Leftovers::default();
    if keys_by_value.is_empty() {
        return leftovers;
    }
    // Values are looked up by their first bytes, which keeps this linear in a file with thousands of them.
    let mut by_start: HashMap<&[u8], Vec<(&String, &String)>> = HashMap::new();
    for (value, key) in &keys_by_value {
        by_start.entry(&value.as_bytes()[..SHORTEST_TELLING]).or_default().push((value, key));
    }
    let (annotations, mut line_start) = (annotations_of_secrets(after), 0);
    for (number, line) in (1..).zip(after.text.split_inclusive('\n')) {
        let copy_at = |(at, start)| {
            let found =
                by_start.get(start)?.iter().find(|(value, _)| line.as_bytes()[at..].starts_with(value.as_bytes()));
            found.map(|(_, key)| (at, *key))
        };
        if let Some((at, key)) = line.as_bytes().windows(SHORTEST_TELLING).enumerate().find_map(copy_at) {
            let is_comment = line.trim_start().starts_with('#') || line[..at].contains(" #");
            let is_annotation = annotations.iter().any(|range| range.contains(&(line_start + at)));
            let message = format!("this line still holds the value of {}", quoted(key));
            match is_comment || is_annotation || sounds_secret(key.rsplit('.').next().unwrap_or(key)) {
                true => leftovers.refusals.push(Problem::new(number, message + "; take it out there")),
                false => leftovers.warnings.push(Problem::new(number, message)),
            }
        }
        line_start += line.len();
    }
    leftovers
}

fn annotations_of_secrets(file: &Stored) -> Vec<Range<usize>> {
    let documents =
        if file.format == Format::Manifests { Document::parse(&file.text).unwrap_or_default() } else { Vec::new() };
    let objects = crate::files::classify::objects(documents);
    let annotations = objects
        .iter()
        .filter(|object| object.is_secret())
        .flat_map(|secret| secret.root().dig("metadata.annotations").children());
    annotations.filter_map(|value| Some(value.span()?.range())).collect()
}
