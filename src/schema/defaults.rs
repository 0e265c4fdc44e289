//! Defaults and nulls, as the API server handles them before it validates a custom resource.

use super::structural::Schema;
use crate::document::{Document, Node, NodeId, Value};

/// Defaults inside lists multiply, and no real object comes near this many.
const MOST_DEFAULTED_NODES: usize = 100_000;
/// A text counts as a further node for so many bytes.
const BYTES_PER_NODE: usize = 64;

/// A change to a document, with the schema of the value that it is about.
enum Edit<'a> {
    /// Gives a map a field that it lacks.
    Add(NodeId, &'a str, &'a Schema),
    ReplaceNull(NodeId, &'a Schema),
    DropNulls(NodeId, &'a Schema),
}

impl Schema {
    /// Fills in the defaults, and removes each null field that is neither nullable nor defaulted. Returns false if
    /// the object would grow out of all proportion, and then leaves it unfinished.
    pub fn fill(&self, document: &mut Document) -> bool {
        let mut room = MOST_DEFAULTED_NODES;
        self.fill_below(document, document.root_id(), &mut room).is_some()
    }

    fn fill_below(&self, document: &mut Document, id: NodeId, room: &mut usize) -> Option<()> {
        let mut edits = Vec::new();
        self.plan(document.node(id), &mut edits, room)?;
        for edit in edits {
            let (filled, of) = match edit {
                Edit::Add(map, key, of) => (document.set(map, key, of.default.as_deref()?.root()), of),
                Edit::ReplaceNull(null, of) => {
                    document.replace(null, of.default.as_deref()?.root());
                    (null, of)
                }
                Edit::DropNulls(map, of) => {
                    document
                        .retain(map, |field| field.is_set() || of.field(field.key()).is_none_or(Schema::keeps_null));
                    continue;
                }
            };
            // A default gets the defaults of its own fields.
            if !is_scalar(document.node(filled)) {
                of.fill_below(document, filled, room)?;
            }
        }
        Some(())
    }

    /// Whether a null field of this schema stays, if only to be replaced by its default.
    pub fn keeps_null(&self) -> bool {
        self.nullable || self.default.is_some()
    }

    /// Adds the edits for `node` and all below it, and takes the size of their defaults from `room`.
    fn plan<'a>(&'a self, node: Node<'_>, edits: &mut Vec<Edit<'a>>, room: &mut usize) -> Option<()> {
        let id = node.id()?;
        match (node.value(), self.default.as_deref()) {
            (Value::Null, Some(default)) if !self.nullable => {
                *room = room.checked_sub(size(default.root()))?;
                edits.push(Edit::ReplaceNull(id, self));
            }
            (Value::List, _) => {
                if let Some(items) = self.items() {
                    node.items().try_for_each(|item| items.plan(item, edits, room))?;
                }
            }
            (Value::Map, _) => {
                for (key, of) in &self.properties {
                    if let Some(default) = of.default.as_deref().filter(|_| node.find(key).is_none()) {
                        *room = room.checked_sub(size(default.root()))?;
                        edits.push(Edit::Add(id, key, of));
                    }
                }
                for (key, field) in node.entries().filter(|(_, field)| !field.is_set() || !is_scalar(*field)) {
                    if let Some(of) = self.field(key) {
                        of.plan(field, edits, room)?;
                    }
                }
                if node.children().any(|field| !field.is_set()) {
                    edits.push(Edit::DropNulls(id, self));
                }
            }
            _ => {}
        }
        Some(())
    }
}

fn is_scalar(node: Node<'_>) -> bool {
    !node.is_map() && !node.is_list()
}

/// In nodes, with a long string counted as several.
fn size(node: Node<'_>) -> usize {
    1 + (node.key().len() + node.str().len()) / BYTES_PER_NODE + node.children().map(size).sum::<usize>()
}
