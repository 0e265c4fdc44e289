//! How a scalar is written, for a builder that works on YAML's text and not on its values.
//!
//! kustomize compares and copies the text of a scalar, and keeps its quotes when a patch changes it. So `0644` and
//! `420` differ there, and `2` laid over `"1"` is a string.

use std::borrow::Cow;

use super::arena::UNTAGGED;
use super::{Document, Node, NodeId, Style, Value};

impl Document {
    pub(crate) fn set_style(&mut self, node: NodeId, style: Style) {
        self.slots[node.0 as usize].style = style;
    }

    /// Notes the text of a scalar whose value does not tell it, such as `0644` or `~`.
    pub(crate) fn set_spelling(&mut self, node: NodeId, spelling: Option<&str>) {
        match (spelling, &mut self.notes) {
            (Some(spelling), notes) => drop(notes.get_or_insert_default().spellings.insert(node.0, spelling.into())),
            (None, Some(notes)) => drop(notes.spellings.remove(&node.0)),
            (None, None) => {}
        }
    }

    /// Notes whether the scalar's type follows from whatever text it is given.
    pub(crate) fn set_untagged(&mut self, node: NodeId, is_untagged: bool) {
        let marks = &mut self.slots[node.0 as usize].marks;
        *marks = if is_untagged { *marks | UNTAGGED } else { *marks & !UNTAGGED };
    }

    /// Whether any scalar has a spelling, or is folded. This is quicker than a walk.
    pub(crate) fn has_unusual_scalars(&self) -> bool {
        self.notes.as_ref().is_some_and(|notes| !notes.spellings.is_empty())
            || self.slots.iter().any(|slot| slot.style == Style::Folded)
    }
}

impl<'a> Node<'a> {
    /// What [`Document::set_spelling`] has noted.
    pub(crate) fn spelling(self) -> Option<&'a str> {
        self.document().notes.as_ref()?.spellings.get(&self.id()?.0).map(|spelling| &**spelling)
    }

    pub(crate) fn is_untagged(self) -> bool {
        self.slot().is_some_and(|slot| slot.marks & UNTAGGED != 0)
    }

    /// The text of a scalar of any type, without quotes. It is empty for anything else.
    pub(crate) fn text(self) -> Cow<'a, str> {
        match (self.spelling(), self.value()) {
            (Some(text), _) | (None, Value::Str(text)) => text.into(),
            (None, Value::Null) => "null".into(),
            (None, Value::Bool(value)) => value.to_string().into(),
            (None, Value::Int(number)) => number.to_string().into(),
            (None, Value::Float(number)) => number.to_string().into(),
            (None, Value::Absent | Value::List | Value::Map) => "".into(),
        }
    }

    /// Whether this is a null, a boolean, a number or a string.
    pub(crate) fn is_scalar(self) -> bool {
        !matches!(self.value(), Value::Absent | Value::List | Value::Map)
    }

    /// Whether a scalar is in quotes or in a block, and so a string whatever its text.
    pub(crate) fn is_quoted(self) -> bool {
        matches!(self.style(), Style::SingleQuoted | Style::DoubleQuoted | Style::Literal | Style::Folded)
    }
}
