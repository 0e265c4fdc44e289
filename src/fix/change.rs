//! What a fix does to a document as it is written. Each change is made twice, to the text and to the tree, so that the
//! one can be held against the other.

use crate::document::{Document, New, Node, NodeId};
use crate::report::Splice;
use crate::yaml::edit::{Draft, Editor};

#[derive(Clone, Debug)]
pub(super) enum Change {
    Quote(NodeId),
    Unquote(NodeId),
    Set(NodeId, String),
    Rename(NodeId, String),
    Remove(NodeId),
    /// Adds an entry at the end of a map.
    Put(NodeId, String, Draft),
    /// Writes an entry in place of another.
    Replace(NodeId, String, Draft),
}

/// A fix for one document.
pub(super) struct Mend {
    pub title: String,
    pub is_safe: bool,
    pub changes: Vec<Change>,
}

impl Change {
    /// The node that is changed, or that gains an entry.
    fn node(&self) -> NodeId {
        match *self {
            Change::Quote(id) | Change::Unquote(id) | Change::Remove(id) => id,
            Change::Set(id, _) | Change::Rename(id, _) | Change::Put(id, ..) | Change::Replace(id, ..) => id,
        }
    }

    pub fn copies_text(&self) -> bool {
        matches!(self, Change::Put(..) | Change::Replace(..) | Change::Unquote(_))
    }

    fn apply(&self, written: &Document, expected: &mut Document) -> Option<()> {
        let node = written.node(self.node());
        match self {
            Change::Quote(id) => expected.replace(*id, node.as_written()?),
            Change::Unquote(id) => expected.replace(*id, Document::from_json(&node.str().parse().ok()?).root()),
            Change::Set(id, value) => expected.replace(*id, value.as_str()),
            Change::Rename(id, key) => expected.rename(*id, key),
            Change::Remove(_) => expected.remove(node.parent()?.id()?, node.key()),
            Change::Put(map, key, value) => put(written, expected, *map, key, value),
            Change::Replace(_, key, value) => {
                let map = node.parent()?.id()?;
                expected.remove(map, node.key());
                put(written, expected, map, key, value);
            }
        }
        Some(())
    }
}

fn put(written: &Document, expected: &mut Document, map: NodeId, key: &str, value: &Draft) {
    match value {
        Draft::Copy(id) => _ = expected.set(map, key, written.node(*id)),
        Draft::Text(text) => _ = expected.set(map, key, text.as_str()),
        Draft::Map(entries) => {
            let inner = expected.set(map, key, New::MAP);
            entries.iter().for_each(|(key, value)| put(written, expected, inner, key, value));
        }
    }
}

/// What `written` should read as after `changes`.
pub(super) fn expected<'a>(written: &Document, changes: impl IntoIterator<Item = &'a Change>) -> Option<Document> {
    let mut expected = written.clone();
    changes.into_iter().try_for_each(|change| change.apply(written, &mut expected))?;
    Some(expected)
}

/// Nothing if the layout has no place for a change, or if one would reach other fields through an alias.
pub(super) fn splices(written: &Document, changes: &[Change]) -> Option<Vec<Splice>> {
    let (mut editor, mut removed) = (Editor::new(written.source()), Vec::new());
    for change in changes {
        let node = Some(written.node(change.node())).filter(|&node| !is_shared(node))?;
        match change {
            Change::Quote(_) => editor.quote(node),
            Change::Unquote(_) => editor.overwrite(node, node.str()),
            Change::Set(_, value) => editor.retype(node, value),
            Change::Rename(_, key) => editor.rename(node, key),
            Change::Remove(_) => removed.push(node),
            Change::Put(_, key, value) => editor.append(node, key, value),
            Change::Replace(_, key, value) => editor.put_in_place_of(node, key, value),
        }
    }
    editor.take(&removed);
    editor.into_splices().filter(|splices| !splices.is_empty())
}

fn is_shared(node: Node) -> bool {
    std::iter::successors(Some(node), |node| node.parent()).any(|node| node.is_anchored() || node.is_aliased())
}
