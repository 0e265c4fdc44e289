//! A file that holds secret values: Secret manifests, a flat JSON object, a `.env` file or a kustomization.
//!
//! All four are read into a list of [`Secret`]s, and written back by giving each a [`Plan`]. Nothing here knows of
//! encryption, and nothing does I/O.

mod flat;
mod generator;
mod manifest;

use std::collections::BTreeMap;
use std::path::Path;

use super::gpg::Plaintext;
use crate::document::{Node, Span, decode_base64, quoted};
use crate::yaml::{self, Encoding, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Kubernetes objects in YAML or JSON.
    Manifests,
    Json,
    Env,
    /// The encrypted `literals` of a kustomization's `secretGenerator`. They can be replaced, and none can be added.
    Generators,
}

pub(crate) struct Stored {
    pub format: Format,
    pub text: String,
    pub encoding: Encoding,
    /// In the order of the file. A flat file is one Secret without a name.
    pub secrets: Vec<Secret>,
    pub lookalikes: Vec<Lookalike>,
}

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
    /// There is an overridden value or a last-applied annotation, which any plan removes.
    pub has_leftovers: bool,
    /// What else manages the values, if something does.
    pub managed_by: Option<String>,
    obstacles: Vec<Problem>,
}

pub(crate) struct Entry {
    pub key: String,
    pub line: usize,
    /// The string in the file.
    pub text: String,
    /// It stands in `data`, so `text` is base64.
    pub in_data: bool,
}

/// How a Secret shall be written.
pub(crate) struct Plan {
    /// The string of every key. A key that the Secret lacks is added.
    pub texts: BTreeMap<String, String>,
    /// In a manifest, the section that all values go to. With none, each stays where it is.
    pub section: Option<&'static str>,
    /// In a manifest, what `ksp/inject` shall say.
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

impl Format {
    /// Goes by the file's name where that is telling, and else by its content.
    fn of(path: &Path, text: &str) -> Format {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let first_line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let first_line = first_line.unwrap_or_default();
        let is_assignment = first_line.split(':').next().is_some_and(|start| start.contains('='));
        if extension == "yaml" || extension == "yml" {
            Format::Manifests
        } else if extension == "json" || first_line.starts_with('{') {
            let is_object = |root: Node| root.get("kind").exists() && root.get("apiVersion").exists();
            match yaml::read(text) {
                Ok(file) if !file.documents.iter().any(|parsed| is_object(parsed.document.root())) => Format::Json,
                Err(_) if !text.contains("apiVersion") => Format::Json,
                _ => Format::Manifests,
            }
        } else if is_env_name(path) || is_assignment {
            Format::Env
        } else {
            Format::Manifests
        }
    }
}

/// Whether a file is called `.env`, `prod.env`, `.env.prod` or the like.
fn is_env_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.ends_with(".env") || name.starts_with(".env.")
}

impl Stored {
    /// `path` only helps to tell the format.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<Stored, Problem> {
        Stored::decode(bytes, |text| Format::of(path, text))
    }

    /// Reads a kustomization.
    pub fn read_generators(bytes: &[u8]) -> Result<Stored, Problem> {
        Stored::decode(bytes, |_| Format::Generators)
    }

    /// Reads another version of this file.
    pub fn reread(&self, bytes: &[u8]) -> Result<Stored, Problem> {
        Stored::decode(bytes, |_| self.format)
    }

    fn decode(bytes: &[u8], format: impl FnOnce(&str) -> Format) -> Result<Stored, Problem> {
        let yaml::Decoded { text, encoding, damaged_at } = yaml::decode(bytes.to_vec());
        let lines = Lines::of(&text);
        if let Some(offset) = damaged_at {
            let message = "this line is not valid UTF-8, so a value would change; save the file as UTF-8";
            return Err(Problem::new(lines.at(offset), message));
        }
        // In UTF-16 and UTF-32, one of the first four bytes of any of these formats is zero.
        if text.chars().take(4).any(|c| c == '\0') {
            return Err(Problem::new(1, "this is binary, or UTF-16 without a byte order mark; save it as UTF-8"));
        }
        let format = format(&text);
        let (secrets, lookalikes) = match format {
            Format::Manifests => manifest::read(&text, &lines)?,
            Format::Json => (vec![flat::read_json(&text, &lines)?], Vec::new()),
            Format::Env => (vec![flat::read_env(&text, encoding)?], Vec::new()),
            Format::Generators => (generator::read(&text, &lines)?, Vec::new()),
        };
        Ok(Stored { format, text, encoding, secrets, lookalikes })
    }

    /// The file with each Secret written to its plan, if it has one. The result has been read back, and holds
    /// exactly what this file holds but for the planned changes.
    pub fn rewrite(&self, plans: &[Option<Plan>]) -> Result<Stored, Problem> {
        let text = match (self.format, plans) {
            (Format::Manifests, _) => manifest::rewrite(&self.text, &self.secrets, plans)?,
            (Format::Json, [Some(plan)]) => flat::rewrite_json(&self.text, plan).ok_or_else(|| unsure(None))?,
            (Format::Env, [Some(plan)]) => flat::rewrite_env(&self.text, plan).ok_or_else(|| unsure(None))?,
            (Format::Generators, _) => generator::rewrite(&self.text, plans).ok_or_else(|| unsure(None))?,
            _ => self.text.clone(),
        };
        self.reread(&self.encoding.encode(&text))
    }

    /// The Secrets whose values are ksp's to encrypt.
    pub fn own_secrets(&self) -> impl Iterator<Item = &Secret> {
        self.secrets.iter().filter(|secret| secret.managed_by.is_none())
    }

    /// What the user has to mend before this file can be rewritten.
    pub fn obstacles(&self) -> impl Iterator<Item = Problem> {
        let message =
            "this looks like a Secret, and its values would stay readable; write `kind: Secret` and `apiVersion: v1`";
        let mistyped =
            self.lookalikes.iter().filter(|each| each.is_mistyped).map(move |each| Problem::new(each.line, message));
        self.own_secrets().flat_map(|secret| secret.obstacles.clone()).chain(mistyped)
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// `plaintext` as this format writes it where it writes text, if it can.
    pub fn as_text<'a>(&self, plaintext: &'a [u8]) -> Option<&'a str> {
        str::from_utf8(plaintext).ok().filter(|text| match self.format {
            Format::Env => super::dotenv::can_hold(text),
            // A zero byte shows that a value is binary, although it is valid UTF-8.
            Format::Manifests => !text.contains('\0'),
            Format::Json | Format::Generators => true,
        })
    }
}

/// What a file's documents mean, whatever their layout.
fn data_of(file: &yaml::File) -> Vec<serde_json::Value> {
    file.documents.iter().map(|parsed| parsed.document.root().to_json()).collect()
}

fn unsure(line: Option<usize>) -> Problem {
    let message = "this cannot be rewritten without changing something else; \
                   write it out plainly, without anchors, merge keys or `?` keys, and end the file with a line break";
    Problem::new(line, message)
}

impl Secret {
    /// A problem with one value. `predicate` completes "the value of KEY ...".
    pub fn problem(&self, key: &str, line: usize, predicate: impl std::fmt::Display) -> Problem {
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
    fn add_entries(&mut self, map: Node<'_>, in_data: bool, lines: &Lines) {
        for (key, value) in map.entries().filter(|(_, value)| value.is_set()) {
            let line = lines.of_span(value.key_span());
            match value.as_str() {
                Some(text) => self.entries.push(Entry { key: key.to_owned(), line, text: text.to_owned(), in_data }),
                None => {
                    let predicate = format!("is read as {}, not as text; put it in quotes", value.type_name());
                    self.obstacles.push(self.problem(key, line, predicate));
                }
            }
        }
    }

    /// The reader keeps only the later of two equal keys, so the earlier value would stay in the file as it is.
    fn refuse_repeats(&mut self, parsed: &yaml::Parsed, within: Option<Span>, lines: &Lines) {
        let within = within.unwrap_or(parsed.span).range();
        for repeat in parsed.duplicates.iter().filter(|repeat| within.contains(&(repeat.second.start as usize))) {
            let message = format!("this key is already set on line {}; remove one", lines.of_span(Some(repeat.first)));
            self.obstacles.push(Problem::new(lines.of_span(Some(repeat.second)), message));
        }
    }
}

/// Where a text's line breaks are.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Lines {
        Lines(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }

    fn of_span(&self, span: Option<Span>) -> usize {
        self.at(span.unwrap_or_default().start as usize)
    }
}
