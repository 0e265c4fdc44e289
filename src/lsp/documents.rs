//! The files that the editor has open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::positions::Encoding;
use super::uri;
use crate::files::{Source, from_here};
use crate::report::Diagnostic;

/// By absolute path.
pub(super) type Documents = BTreeMap<PathBuf, OpenDocument>;

pub(super) struct OpenDocument {
    /// As the client spells it.
    pub uri: String,
    pub version: Value,
    pub source: Source,
    /// What a check that names this file alone has found. Some of it may lie in other files.
    pub diagnostics: Vec<Diagnostic>,
    /// Why it could not be checked, or not wholly.
    pub failures: Vec<String>,
}

impl OpenDocument {
    /// `item` is the protocol's `TextDocumentItem`.
    pub fn new(path: &Path, item: &Value) -> Option<OpenDocument> {
        let (uri, source) = (item["uri"].as_str()?.to_owned(), source_of(path, item["text"].as_str()?));
        Some(OpenDocument {
            uri,
            version: item["version"].clone(),
            source,
            diagnostics: Vec::new(),
            failures: Vec::new(),
        })
    }

    /// Takes in one of the protocol's `contentChanges`.
    pub fn change(&mut self, change: &Value, encoding: Encoding) -> Option<()> {
        let mut text = change["text"].as_str()?.to_owned();
        if !change["range"].is_null() {
            let range = encoding.offsets(&self.source, &change["range"])?;
            text = [&self.source.text[..range.start], &text, &self.source.text[range.end..]].concat();
        }
        self.source = source_of(&self.source.origin, &text);
        Some(())
    }

    pub fn path(&self) -> &Path {
        &self.source.origin
    }

    pub fn own_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.place.source.origin == self.path())
    }
}

fn source_of(path: &Path, text: &str) -> Source {
    Source::new(from_here(path), path.to_owned(), text)
}

pub(super) fn uri_of(documents: &Documents, path: &Path) -> String {
    documents.get(path).map_or_else(|| uri::from_path(path), |document| document.uri.clone())
}
