//! What every format is read into, and written from.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::document::{Node, Segment, Span, decode_base64, quoted};
use crate::sealed::marker::names_an_injector;
use crate::sealed::message::{Message, is_ciphertext};
use crate::sealed::{Reader, Scheme};
use crate::secrets::scheme::Plaintext;
use crate::yaml::{self, SyntaxError};

/// An object that may hold secrets, and is not ksp's to encrypt.
pub(crate) struct Lookalike {
    /// Its kind and name.
    pub identity: String,
    pub line: usize,
    /// It is surely meant as a Secret.
    pub is_mistyped: bool,
}

#[derive(Default)]
pub(crate) struct Secret {
    pub name: String,
    pub namespace: String,
    pub line: usize,
    /// What `ksp/inject` says.
    pub marker: String,
    /// The values that count: where both sections have a key, the one in `stringData`.
    pub entries: Vec<Entry>,
    /// There is an overridden value, or a field that a server has set, which encrypting removes.
    pub has_leftovers: bool,
    /// What else manages the values, if something does.
    pub managed_by: Option<String>,
    /// `stringData` has a null, as in a patch that removes a key.
    pub removes_from_string_data: bool,
    /// It is plain, and says that the messages among its values are meant for the cluster.
    pub carries_ciphertext: bool,
    pub(super) obstacles: Vec<Problem>,
}

pub(crate) struct Entry {
    pub key: String,
    pub line: usize,
    /// The string in the file.
    pub text: String,
    /// It stands in `data`, so `text` is base64.
    pub in_data: bool,
    /// In a nested file, what stands before the ciphertext of a value that is no string.
    pub type_prefix: &'static str,
    /// `encrypt` takes it. In a nested file, that is so only of the `fields` that `.ksp.yaml` lists.
    pub is_listed: bool,
}

impl Entry {
    /// The key of a file that is one value.
    pub const WHOLE_FILE: &str = "the whole file";

    pub fn new(key: &str, line: usize, text: &str) -> Entry {
        Entry { key: key.to_owned(), line, text: text.to_owned(), in_data: false, type_prefix: "", is_listed: true }
    }

    /// Whether this is an encrypted message, whole or not.
    pub fn is_ciphertext(&self) -> bool {
        is_ciphertext(self.text.as_bytes())
    }
}

/// How a Secret shall be written.
pub(crate) struct Plan {
    /// The string of every key. A key that the Secret lacks is added, and one that is not here is removed.
    pub texts: BTreeMap<String, String>,
    /// In a manifest, the section that all values go to. With none, each stays where it is.
    pub section: Option<&'static str>,
    /// What `ksp/inject` shall say. If this is empty, the annotation stays as it is.
    pub marker: &'static str,
}

/// Why a file cannot be read or changed. It never quotes a value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Problem {
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(line: impl Into<Option<usize>>, message: impl Into<String>) -> Problem {
        Problem { line: line.into(), message: message.into() }
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Problem {
        Problem::new(error.line(), format!("{}: {}", error.message, error.help))
    }
}

/// What a file's documents mean, whatever their layout.
pub(super) fn data_of(file: &yaml::File) -> Vec<Json> {
    file.documents.iter().map(|parsed| parsed.document.root().to_json()).collect()
}

/// The place of `node` in the data of its document.
pub(super) fn json_at<'a>(document: &'a mut Json, node: Node<'_>) -> Option<&'a mut Json> {
    node.path().segments().iter().try_fold(document, |json, segment| match segment {
        Segment::Key(key) => json.get_mut(&**key),
        Segment::Index(index) => json.get_mut(*index),
    })
}

pub(super) fn unsure(line: Option<usize>) -> Problem {
    let message = "this cannot be rewritten without changing something else; \
                   write it out plainly, without anchors, merge keys or `?` keys, and end the file with a line break";
    Problem::new(line, message)
}

impl Secret {
    pub fn of_one_value(entry: Entry) -> Secret {
        Secret { line: entry.line, entries: vec![entry], ..Secret::default() }
    }

    pub fn has_ciphertext(&self) -> bool {
        self.entries.iter().any(Entry::is_ciphertext)
    }

    /// For each encrypted value, who can open it.
    pub fn readers(&self) -> impl Iterator<Item = Vec<Reader>> {
        self.entries.iter().filter_map(|entry| Some(Message::read(entry.text.as_bytes()).ok()?.recipients))
    }

    /// The string of every key, as a plan that changes nothing has them.
    pub fn texts(&self) -> BTreeMap<String, String> {
        self.entries.iter().map(|entry| (entry.key.clone(), entry.text.clone())).collect()
    }

    pub(super) fn set_marker(&mut self, marker: &str) {
        marker.clone_into(&mut self.marker);
        if names_an_injector(marker) && Scheme::from_marker(marker).is_none() {
            self.managed_by = Some(format!("the injector {}", quoted(marker)));
        }
    }

    /// A problem with one value. `predicate` completes "the value of KEY ...".
    pub fn problem(&self, key: &str, line: usize, predicate: impl std::fmt::Display) -> Problem {
        if key == Entry::WHOLE_FILE {
            return Problem::new(None, format!("this file {predicate}"));
        }
        let place = if self.name.is_empty() { String::new() } else { format!(" in Secret {}", quoted(&self.name)) };
        Problem::new(line, format!("the value of {}{place} {predicate}", quoted(key)))
    }

    /// The bytes that a cluster would take from an entry as it stands.
    pub fn content(&self, entry: &Entry) -> Result<Plaintext, Problem> {
        if !entry.in_data {
            return Ok(entry.text.clone().into_bytes().into());
        }
        let predicate = "is not base64, as `data` needs; move it to `stringData` if it is the value itself";
        decode_base64(&entry.text).map(Plaintext::new).ok_or_else(|| self.problem(&entry.key, entry.line, predicate))
    }

    /// Takes in the entries of a map of values.
    pub(super) fn add_entries(&mut self, map: Node<'_>, in_data: bool, lines: &Lines) {
        for (key, value) in map.entries().filter(|(key, value)| value.is_set() && *key != "$patch") {
            let line = lines.of_span(value.key_span());
            match value.as_str() {
                Some(text) => self.entries.push(Entry { in_data, ..Entry::new(key, line, text) }),
                None => {
                    let predicate = format!("is read as {}, not as text; put it in quotes", value.type_name());
                    self.obstacles.push(self.problem(key, line, predicate));
                }
            }
        }
    }

    /// The reader keeps only the later of two equal keys, so the earlier value would stay in the file as it is.
    pub(super) fn refuse_repeats(&mut self, parsed: &yaml::Parsed, within: Option<Span>, lines: &Lines) {
        let within = within.unwrap_or(parsed.span).range();
        for repeat in parsed.duplicates.iter().filter(|repeat| within.contains(&(repeat.second.start as usize))) {
            let message = format!("this key is already set on line {}; remove one", lines.of_span(Some(repeat.first)));
            self.obstacles.push(Problem::new(lines.of_span(Some(repeat.second)), message));
        }
    }
}

/// Where a text's line breaks are.
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub(super) fn of(text: &str) -> Lines {
        Lines(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub(super) fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }

    pub(super) fn of_span(&self, span: Option<Span>) -> usize {
        self.at(span.unwrap_or_default().start as usize)
    }
}
