//! Finding where kustomize's parser takes a document otherwise than ours, which reads as kubectl does.

use foldhash::HashMap;

use super::scalar::{self, Plain};
use crate::document::{Node, NodeId, Span, Style, Value};

pub(super) fn starts_json_comment(text: &str) -> bool {
    let comment = text.trim_start_matches('#');
    comment.len() < text.len()
        && comment
            .trim_start_matches(' ')
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start_matches(' ').starts_with('"'))
}

/// What one document needs put right.
#[derive(Default)]
pub(super) struct Survey {
    /// Scalars to be resolved anew from their text.
    pub texts: Vec<(NodeId, String)>,
    /// Strings that have a tag and no quotes.
    pub tagged: Vec<NodeId>,
    /// Keys such as `on`, which our parser has turned into `true`.
    pub keys: Vec<(NodeId, String)>,
    /// The texts of scalars that have an anchor, by its name.
    anchors: HashMap<String, String>,
    /// A key that is no string.
    pub odd_key: Option<Span>,
    pub doubt: Option<(Span, &'static str)>,
}

impl Survey {
    pub fn doubt(&mut self, span: Option<Span>, why: &'static str) {
        self.doubt.get_or_insert((span.unwrap_or_default(), why));
    }

    pub fn visit(&mut self, node: Node) {
        match node.value() {
            Value::Map => {
                for (key, child) in node.entries() {
                    self.key(key, child);
                    self.visit(child);
                }
                self.merge_keys(node);
            }
            Value::List => node.items().for_each(|item| self.visit(item)),
            _ => self.scalar(node),
        }
    }

    fn key(&mut self, key: &str, child: Node) {
        let may_differ =
            matches!(key.as_bytes().first(), Some(b'0'..=b'9' | b'-' | b'.')) || key == "true" || key == "false";
        let Some(span) = child.key_span().filter(|_| may_differ) else { return };
        let written = child.document().source().get(span.range()).unwrap_or_default();
        let is_odd = scalar::resolve(written) != Plain::Text;
        if written.starts_with(['*', '&', '!']) || is_odd && (child.is_aliased() || child.path().segments().len() == 1)
        {
            self.doubt(Some(span), "this key may be no string");
        } else if is_odd {
            self.odd_key.get_or_insert(span);
        } else if written != key && !written.starts_with(['"', '\'']) {
            self.keys.extend(child.id().map(|id| (id, written.to_owned())));
        }
    }

    /// For kubectl a `<<` overrides the keys before it, and for kustomize it does not.
    fn merge_keys(&mut self, map: Node) {
        let is_merged = |child: &Node| child.is_aliased() && !map.is_aliased();
        for child in map.children().filter(is_merged) {
            let Some((span, key)) = map.span().zip(child.key_span()) else { continue };
            let before = map.as_written().and_then(|text| text.rsplit_once("<<")).map_or("", |(before, _)| before);
            if key.start < span.start && before.contains(&format!("{}:", child.key())) {
                self.doubt(Some(span), "a key of this map may stand before a `<<` that has it too");
            }
        }
    }

    /// kustomize takes a comment in JSON on a collection for its schema, and then no longer knows its merge keys.
    pub fn schema_comments(&mut self, node: Node) {
        let text = node.document().source();
        if let Some(span) = node.key_span().or(node.span()).filter(|_| !node.is_scalar()) {
            let (before, line) = text.split_at(span.start as usize);
            let above = before.rsplit('\n').nth(1).unwrap_or_default().trim_start();
            let beside = line
                .lines()
                .next()
                .filter(|_| node.key_span().is_some())
                .and_then(|line| line.find('#').map(|at| &line[at..]));
            if starts_json_comment(above) || beside.is_some_and(starts_json_comment) {
                self.doubt(Some(span), "kustomize takes the JSON in a comment here for a schema");
            }
        }
        node.children().for_each(|child| self.schema_comments(child));
    }

    fn scalar(&mut self, node: Node) {
        let mut written = node.as_written().unwrap_or_default();
        if let Some(rest) = written.strip_prefix('&') {
            let (name, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            written = rest.trim_start();
            self.anchors.insert(name.to_owned(), written.to_owned());
        }
        let original = written.strip_prefix('*').map(|name| self.anchors.get(name).cloned().unwrap_or_default());
        let written = original.as_deref().unwrap_or(written);
        let is_usual = match node.value() {
            _ if written.starts_with('!') => {
                if !written.starts_with("!!str ") {
                    self.doubt(node.span(), "this value has a tag");
                }
                self.tagged.extend(node.id().filter(|_| node.style() == Style::Plain));
                true
            }
            Value::Str(text) if node.style() == Style::DoubleQuoted || !text.is_ascii() => {
                if scalar::is_unwritable(text) {
                    self.doubt(node.span(), "this text has a control character that kustomize may not get through");
                }
                true
            }
            Value::Str(text) => {
                node.is_quoted() || text.as_bytes().get(4) != Some(&b'-') || scalar::resolve(text) == Plain::Text
            }
            Value::Int(_) => {
                written == "0" || !written.starts_with('0') && written.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => matches!(written, "true" | "false" | "null"),
        };
        if !is_usual {
            self.texts.extend(node.id().map(|id| (id, written.to_owned())));
        }
    }
}
