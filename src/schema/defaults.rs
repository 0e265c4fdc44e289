//! Defaults and nulls, as the API server handles them before it validates a custom resource.

use super::Schema;
use crate::document::{Document, Node, NodeId, Value};

/// Defaults inside lists multiply. No real object comes near this many, and the server would refuse its size.
const MOST_DEFAULTED_NODES: usize = 1 << 20;

enum Edit<'a> {
    Set(NodeId, &'a str, &'a Document),
    Replace(NodeId, &'a Document),
    DropNulls(NodeId, &'a Schema),
}

impl Schema {
    /// Fills in the defaults, and removes each null field that is neither nullable nor defaulted. Returns false if
    /// the object would grow out of all proportion, and then leaves it unfinished.
    pub fn fill(&self, document: &mut Document) -> bool {
        let (mut edits, mut room) = (Vec::new(), MOST_DEFAULTED_NODES);
        if self.plan(document.root(), &mut edits, &mut room).is_none() {
            return false;
        }
        for edit in edits {
            match edit {
                Edit::Set(map, key, default) => drop(document.set(map, key, default.root())),
                Edit::Replace(node, default) => document.replace(node, default.root()),
                Edit::DropNulls(map, schema) => document.retain(map, |field| {
                    field.is_set() || schema.field(field.key()).is_none_or(|of| of.nullable || of.default.is_some())
                }),
            }
        }
        true
    }

    fn plan<'a>(&'a self, node: Node<'_>, edits: &mut Vec<Edit<'a>>, room: &mut usize) -> Option<()> {
        let id = node.id()?;
        match (node.value(), self.default.as_deref()) {
            (Value::Null, Some(default)) if !self.nullable => {
                *room = room.checked_sub(size(default.root()))?;
                edits.push(Edit::Replace(id, default));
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
                        edits.push(Edit::Set(id, key, default));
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
    1 + (node.key().len() + node.str().len()) / 64 + node.children().map(size).sum::<usize>()
}
