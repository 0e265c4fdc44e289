//! What git leaves in a file when a merge does not succeed.

use std::collections::BTreeSet;

use super::dotenv::is_key;
use super::search::ciphertexts;
use crate::document::quoted;

pub(crate) struct Conflict {
    /// Where the first marker stands.
    pub offset: usize,
    pub message: String,
}

pub(crate) const HELP: &str = "keep one line for each key and delete the markers, which needs no private key";

/// The unresolved conflicts of a file with encrypted values, as one.
pub(crate) fn find(text: &str) -> Option<Conflict> {
    let starts_a_line = |at: &usize| *at == 0 || text.as_bytes()[at - 1] == b'\n';
    let offset = text.match_indices("<<<<<<< ").map(|(at, _)| at).find(starts_a_line)?;
    if !text[offset..].contains("\n>>>>>>> ") || ciphertexts(text.as_bytes()).is_empty() {
        return None;
    }
    let (mut keys, mut is_inside) = (BTreeSet::new(), false);
    for line in text[offset..].lines() {
        is_inside = line.starts_with("<<<<<<< ") || is_inside && !line.starts_with(">>>>>>> ");
        // What stands before a value that is not encrypted may be a piece of a secret itself.
        let entry =
            line.split_once([':', '=']).filter(|(_, value)| is_inside && !ciphertexts(value.as_bytes()).is_empty());
        keys.extend(
            entry
                .map(|(key, _)| key.trim_matches([' ', '\t', '"', '\'']).trim_start_matches("- "))
                .filter(|key| is_key(key)),
        );
    }
    let keys: Vec<String> = keys.into_iter().map(quoted).collect();
    let about = if keys.is_empty() { String::new() } else { format!(" over {}", keys.join(", ")) };
    Some(Conflict { offset, message: format!("git has left a merge conflict here{about}") })
}
