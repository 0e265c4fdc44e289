//! What a message may show of a document. Of a Secret, that is only what is listed here as safe.

use super::{Document, Node, Segment, Value};

impl Document {
    /// Whether this is a Secret, or could be a mistyped one. No value of such a document is ever shown.
    pub(crate) fn is_sensitive(&self) -> bool {
        let (root, kind) = (self.root(), self.kind());
        self.tainted
            || matches!(kind, "" | "Secret")
            || kind.chars().count().abs_diff("secret".len()) <= 2
                && strsim::osa_distance(&kind.to_ascii_lowercase(), "secret") <= 2
            || root.get("stringData").exists()
            || kind.ends_with("List") && root.get("items").exists()
    }

    pub(crate) fn taint(&mut self) {
        self.tainted = true;
    }

    pub(crate) fn is_tainted(&self) -> bool {
        self.tainted
    }
}

impl Node<'_> {
    /// Whether the value may be a secret: it lies in a Secret, outside the fields that identify it.
    pub(crate) fn is_hidden(self) -> bool {
        if !self.document().is_sensitive() {
            return false;
        }
        // Through an anchor, any field may share its value with the data.
        if std::iter::successors(Some(self), |node| node.parent()).any(|node| node.is_anchored() || node.is_aliased()) {
            return true;
        }
        let path = self.path();
        let key = |index: usize| path.segments().get(index).and_then(Segment::key);
        let is_scalar = !self.is_map() && !self.is_list();
        match (key(0), key(1), path.segments().len()) {
            (Some("apiVersion" | "kind" | "type" | "immutable"), _, 1) => !is_scalar,
            (Some("metadata"), Some("name" | "generateName" | "namespace"), 2) => !is_scalar,
            (Some("metadata"), Some("labels" | "finalizers"), 3) => !is_scalar,
            (Some("metadata"), Some("annotations"), 3) => key(2) != Some("ksp/inject"),
            _ => true,
        }
    }

    /// The value for a message: in backticks, cut if long, and never a Secret's.
    #[cold]
    pub(crate) fn shown(self) -> String {
        match self.value() {
            Value::Absent | Value::Null => "nothing".into(),
            _ if self.is_hidden() => "a hidden value".into(),
            Value::Str("") => "`\"\"`".into(),
            Value::Str(text) => quoted(text),
            _ => quoted(&self.to_json().to_string()),
        }
    }
}

/// Text from a manifest for a message: in backticks, and cut if long.
#[cold]
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
