//! What a user should know of a file that has just been encrypted, and that ksp must not change for them.

use std::collections::HashMap;

use super::dotenv::LINE_LIMIT;
use super::stored::{Format, Problem, Stored};
use crate::document::quoted;

/// A shorter value, such as `admin` or `5432`, turns up elsewhere by chance.
const SHORTEST_TELLING: usize = 10;

pub(super) fn find(before: &Stored, after: &Stored) -> Vec<Problem> {
    let mut problems = copies(before, after);
    if after.format == Format::Env {
        problems.extend(env_surprises(before, after));
    }
    problems
}

/// The lines of `after` that hold a value which `shown` has and `edited` has no longer.
pub(super) fn of_removed(shown: &Stored, edited: &Stored, after: &Stored) -> Vec<Problem> {
    let told: Vec<_> = copies(edited, after).into_iter().map(|problem| problem.line).collect();
    copies(shown, after).into_iter().filter(|problem| !told.contains(&problem.line)).collect()
}

fn env_surprises(before: &Stored, after: &Stored) -> Vec<Problem> {
    let is_quoted = |text: &str| {
        ['"', '\''].iter().any(|&quote| text.len() > 1 && text.starts_with(quote) && text.ends_with(quote))
    };
    let entries = before.secrets.iter().flat_map(|secret| &secret.entries);
    let is_surprising = |text: &str| is_quoted(text) || text.contains(" #") || text.trim() != text;
    let surprising = entries.filter(|entry| is_surprising(&entry.text)).map(|entry| {
        let message = "as for kubectl and kustomize, quotes, ` #` and blanks at either end are part of the value of";
        Problem::new(entry.line, format!("{message} {}", quoted(&entry.key)))
    });
    let too_long = (1..).zip(after.text.split('\n')).filter(|(_, line)| line.len() >= LINE_LIMIT).map(|(number, _)| {
        let message = "kubectl and kustomize silently stop reading a `.env` file at a line of 64 KiB, \
                       which this one has; keep the value in a Secret manifest";
        Problem::new(number, message)
    });
    surprising.chain(too_long).collect()
}

/// The lines that still hold a value, such as a comment or another tool's annotation.
fn copies(before: &Stored, after: &Stored) -> Vec<Problem> {
    let mut keys_by_value = HashMap::new();
    for secret in before.own_secrets() {
        for entry in secret.entries.iter().filter(|entry| !entry.is_ciphertext()) {
            let content = secret.content(entry).map(|content| String::from_utf8_lossy(&content).into_owned());
            for form in [entry.text.clone(), content.unwrap_or_default()] {
                let is_telling = form.trim().len() >= SHORTEST_TELLING && form != secret.name;
                keys_by_value.extend(is_telling.then(|| (form.trim().to_owned(), &entry.key)));
            }
        }
    }
    // Values are looked up by their first bytes, which keeps this linear in a file with thousands of them.
    let mut by_start: HashMap<&[u8], Vec<(&String, &String)>> = HashMap::new();
    for (value, key) in &keys_by_value {
        by_start.entry(&value.as_bytes()[..SHORTEST_TELLING]).or_default().push((value, key));
    }
    let mut problems = Vec::new();
    for (number, line) in (1..).zip(after.text.split('\n')) {
        let copy_at = |(at, start)| {
            by_start.get(start)?.iter().find(|(value, _)| line.as_bytes()[at..].starts_with(value.as_bytes()))
        };
        if let Some((_, key)) = line.as_bytes().windows(SHORTEST_TELLING).enumerate().find_map(copy_at) {
            problems.push(Problem::new(number, format!("this line still holds the value of {}", quoted(key))));
        }
    }
    problems
}
