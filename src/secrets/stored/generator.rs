//! The encrypted values among the `literals` of a kustomization's `secretGenerator`.

use std::collections::HashSet;

use super::{Entry, Lines, Plan, Problem, Secret, data_of};
use crate::document::Node;
use crate::rules::secret::is_ciphertext;
use crate::yaml;

/// An item `KEY=ciphertext`.
struct Literal<'a> {
    /// Its place in `literals`.
    index: usize,
    key: &'a str,
    value: &'a str,
    /// Where the value stands in the file.
    start: usize,
    /// The item before and after the value.
    around: (&'a str, &'a str),
}

fn generators(file: &yaml::File) -> impl Iterator<Item = Node<'_>> {
    file.documents.iter().take(1).flat_map(|parsed| parsed.document.root().get("secretGenerator").items())
}

/// A value that is not written in one piece, such as armor over several lines, is left out.
fn literals(generator: Node<'_>) -> impl Iterator<Item = Literal<'_>> {
    generator.get("literals").items().enumerate().filter_map(|(index, item)| {
        let (key, value) = item.str().split_once('=')?;
        // kustomize takes one pair of quotes off.
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        let value = Some(unquoted.unwrap_or(value)).filter(|value| is_ciphertext(value.as_bytes()))?;
        let start = item.span()?.range().start + item.as_written()?.rfind(value)?;
        Some(Literal { index, key, value, start, around: item.str().rsplit_once(value)? })
    })
}

pub(super) fn read(text: &str, lines: &Lines) -> Result<Vec<Secret>, Problem> {
    let describe = |generator: Node<'_>| {
        let [name, namespace] = ["name", "namespace"].map(|field| generator.get(field).str().to_owned());
        let mut secret = Secret { name, namespace, line: lines.of_span(generator.span()), ..Secret::default() };
        let mut keys = HashSet::new();
        for Literal { key, value, start, .. } in literals(generator) {
            let line = lines.at(start);
            if !keys.insert(key) {
                secret.obstacles.push(secret.problem(key, line, "is given twice; remove one"));
            }
            secret.entries.push(Entry { key: key.to_owned(), line, text: value.to_owned(), in_data: false });
        }
        secret
    };
    Ok(generators(&yaml::read(text)?).map(describe).collect())
}

/// The new texts are base64, which needs no escape in any kind of scalar, so each just takes the old one's place.
pub(super) fn rewrite(text: &str, plans: &[Option<Plan>]) -> Option<String> {
    let file = yaml::read(text).ok()?;
    let (mut expected, mut result, mut copied) = (data_of(&file), String::new(), 0);
    for (position, (generator, plan)) in generators(&file).zip(plans).enumerate() {
        let Some(plan) = plan else { continue };
        for Literal { index, key, value, start, around: (before, after) } in literals(generator) {
            let new = plan.texts.get(key)?;
            result.extend([text.get(copied..start)?, new]);
            copied = start + value.len();
            let item = expected.first_mut()?.pointer_mut(&format!("/secretGenerator/{position}/literals/{index}"))?;
            *item = [before, new, after].concat().into();
        }
    }
    result.push_str(text.get(copied..)?);
    (data_of(&yaml::read(result.as_str()).ok()?) == expected).then_some(result)
}
