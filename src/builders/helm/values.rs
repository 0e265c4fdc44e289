//! Values, merged as helm merges them. Each keeps the line that set it.

use std::path::Path;
use std::sync::Arc;

use super::rules::VALUES;
use crate::builders::build::Remark;
use crate::builders::kustomize::text_in;
use crate::document::{Document, FileId, New, Node, NodeId, Origin, Span, Value, quoted};
use crate::files::{Files, Place, Source, classify, from_here};
use crate::finding::Finding;
use crate::rules::common::placeholder;
use crate::sealed::{format::untyped, message::is_ciphertext};
use crate::yaml::{self, SyntaxError};

#[derive(Clone)]
pub(crate) struct Values {
    pub document: Document,
    /// Some lie where we cannot look, or are encrypted.
    pub is_incomplete: bool,
    /// Why helm would not take them.
    pub fault: Option<Remark>,
}

impl Default for Values {
    fn default() -> Values {
        Values { document: Document::new(New::MAP), is_incomplete: false, fault: None }
    }
}

impl Values {
    /// Lays a map over the values. Maps are merged, and anything else replaces what was there.
    pub fn merge(&mut self, layer: Node) {
        let root = self.document.root_id();
        merge_into(&mut self.document, root, layer);
    }

    /// `cause` is what names the file.
    pub fn merge_file(&mut self, path: &Path, cause: &Place, files: &Files) {
        match files.read(path) {
            Ok(source) => self.merge_source(&source),
            Err(error) => {
                let name = quoted(&from_here(path).to_string_lossy());
                self.refuse(format!("cannot read the values file {name}: {error}"), "correct the path", cause.clone());
            }
        }
    }

    pub fn merge_source(&mut self, source: &Arc<Source>) {
        let place = |at: usize| Place { source: source.clone(), span: Span::new(at, at) };
        self.merge_text(&source.text, |document| document.stamp(source.id), place);
    }

    /// Merges the YAML in a string. `fallback` is the place of the object that holds it.
    pub fn merge_string(&mut self, holder: Node, fallback: &Place, files: &Files) {
        let text = text_in(holder, holder.str(), files);
        let offset = |at: usize| text.offsets.as_ref().and_then(|all| all.get(at).or(all.last())).map_or(0, |&it| it);
        let moved = |span: Span| Span { start: offset(span.start as usize), end: offset(span.end as usize) };
        let place = |at| text.file.and_then(|it| files.place(it, moved(Span::new(at, at)))).unwrap_or(fallback.clone());
        self.merge_text(
            &text.content,
            |document| text.file.into_iter().for_each(|it| document.relocate(it, moved)),
            place,
        );
    }

    fn merge_text(&mut self, text: &Arc<String>, settle: impl Fn(&mut Document), place: impl Fn(usize) -> Place) {
        for piece in yaml::split(text) {
            let start = piece.span.start as usize;
            match piece.parse(text).map(|parsed| parsed.map(|it| it.document)) {
                Ok(None) => {}
                Ok(Some(document)) if !document.root().is_map() => {
                    self.refuse("values have to be a map".into(), "write them as `key: value`", place(start));
                }
                Ok(Some(document)) if classify::is_sops(&document) => self.is_incomplete = true,
                Ok(Some(mut document)) => {
                    settle(&mut document);
                    self.merge(document.root());
                }
                Err(SyntaxError { is_limit: true, .. }) => self.is_incomplete = true,
                Err(SyntaxError { message, help, offset, .. }) => {
                    self.refuse(format!("these values cannot be read: {message}"), help, place(offset));
                }
            }
        }
    }

    fn refuse(&mut self, message: String, help: &str, place: Place) {
        self.fault.get_or_insert(Remark::new(Finding::whole(&VALUES, message, help), place));
    }

    /// Sets one value by a path as `--set` takes it: `a.b[0].c`, with a backslash before a dot that is part of a key.
    pub fn set<'a>(&mut self, path: &str, value: impl Into<New<'a>>, origin: Option<Origin>) {
        const LONGEST_LIST: usize = 1000;
        let document = &mut self.document;
        let mut node = document.root_id();
        for step in path.replace("\\.", "\0").split('.').take(yaml::MAX_DEPTH / 2) {
            let mut parts = step.split('[');
            if !document.node(node).is_map() {
                document.replace(node, New::MAP);
            }
            node = document.set_default(node, &parts.next().unwrap_or_default().replace('\0', "."), New::MAP);
            let indexes = parts.take(1).filter_map(|index| index.trim_end_matches(']').parse::<usize>().ok());
            for index in indexes.filter(|index| *index < LONGEST_LIST) {
                if !document.node(node).is_list() {
                    document.replace(node, New::LIST);
                }
                while document.node(node).len() <= index {
                    document.push(node, New::Value(Value::Null));
                }
                node = document.node(node).item(index).and_then(Node::id).unwrap_or(node);
            }
        }
        document.replace(node, value);
        document.set_origin(node, origin);
    }

    /// Adds the files that the values are written in.
    pub fn add_files(&self, files: &mut Vec<FileId>) {
        fn add(node: Node, files: &mut Vec<FileId>) {
            files.extend(node.origin().map(|origin| origin.file).filter(|file| !files.contains(file)));
            node.children().for_each(|child| add(child, files));
        }
        add(self.document.root(), files);
    }

    pub fn has_placeholders(&self) -> bool {
        fn has(node: Node) -> bool {
            placeholder::is_in(node.str()) || node.children().any(|it| placeholder::is_in(it.key()) || has(it))
        }
        has(self.document.root())
    }
}

/// Whether ksp has encrypted some value.
pub(super) fn has_ciphertext(node: Node) -> bool {
    is_ciphertext(untyped(node.str()).as_bytes()) || node.children().any(has_ciphertext)
}

/// What `--set` makes of a text.
pub(crate) fn typed(text: &str) -> New<'_> {
    let number = text.parse::<i64>().ok().filter(|_| text == "0" || !text.starts_with('0'));
    match text.to_ascii_lowercase().as_str() {
        "true" => true.into(),
        "false" => false.into(),
        "null" => New::Value(Value::Null),
        _ => number.map_or(text.into(), New::from),
    }
}

pub(super) fn merge_into(document: &mut Document, map: NodeId, layer: Node) {
    for (key, value) in layer.entries() {
        match document.node(map).find(key).filter(|old| old.is_map() && value.is_map()).and_then(Node::id) {
            Some(old) => {
                merge_into(document, old, value);
                document.set_origin(old, value.origin());
            }
            None => drop(document.set(map, key, value)),
        }
    }
}
