//! What `kubectl apply` makes of a manifest and a stored object.
//!
//! It removes the fields that the last manifest had and this one lacks, and leaves alone those that neither names.
//! So what the server defaulted or allocated survives, even where a new object would now get something else.

use std::collections::HashSet;

use super::super::expect::Lookup;
use crate::document::{Document, New, Node, NodeId};
use crate::schema::builtin::{Struct, Type};

/// One map or list, in each of the objects that take part.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    /// As the user wrote it, in which a null asks for a field to be removed.
    pub written: Node<'a>,
    pub stored: Node<'a>,
    /// As it was last applied.
    pub applied: Node<'a>,
}

/// Carries into `map` what survives of the stored one. Notes in `moved` each item of a stored list that is now at the
/// end of its list.
pub(super) fn carry(object: &mut Document, map: NodeId, sides: Sides, of: Type, moved: &mut Vec<NodeId>) {
    let shape = if let Type::Struct(shape) = of { Some(shape) } else { None };
    for (key, stored) in sides.stored.entries() {
        let inner = Sides { written: sides.written.get(key), stored, applied: sides.applied.get(key) };
        let field = shape.and_then(|shape| shape.field(key));
        match (object.node(map).find(key).and_then(Node::id), field) {
            (None, _) if inner.written.exists() || inner.applied.exists() || key == "managedFields" => {}
            (None, _) if shape.is_some_and(is_union) => {}
            (None, _) => _ = object.set(map, key, stored),
            (Some(id), Some(field)) => match (field.of, field.list_keys.first()) {
                (Type::List(item), Some(merge_key)) => carry_items(object, id, inner, *item, merge_key, moved),
                (Type::Struct(_) | Type::Map(_), _) => carry(object, id, inner, field.of, moved),
                _ => {}
            },
            (Some(_), None) => {}
        }
    }
}

/// Whether the struct keeps only the fields that the manifest names, so that one alternative can replace another.
fn is_union(shape: &Struct) -> bool {
    matches!(shape.name, "apps.v1.DeploymentStrategy" | "core.v1.Volume" | "core.v1.PodResourceClaim")
}

/// A list whose items are told apart by one field.
struct Keyed<'a> {
    list: Node<'a>,
    key: &'static str,
    index: Lookup<'a, (&'a str, i64)>,
}

impl<'a> Keyed<'a> {
    fn new(list: Node<'a>, key: &'static str) -> Keyed<'a> {
        let mut keyed = Keyed { list, key, index: Lookup::default() };
        list.items().for_each(|item| _ = keyed.index.insert(keyed.identity(item), item));
        keyed
    }

    fn identity(&self, item: Node<'a>) -> (&'a str, i64) {
        (item.get(self.key).str(), item.get(self.key).int())
    }

    /// The item with the key of `other`. Of several, the one in the same place is the likeliest to be the same.
    fn partner(&self, position: usize, other: Node<'a>) -> Option<Node<'a>> {
        let wanted = self.identity(other);
        self.list.item(position).filter(|item| self.identity(*item) == wanted).or_else(|| self.index.get(&wanted))
    }
}

fn carry_items(
    object: &mut Document,
    list: NodeId,
    sides: Sides,
    of: Type,
    key: &'static str,
    moved: &mut Vec<NodeId>,
) {
    let [written, stored, applied] = [sides.written, sides.stored, sides.applied].map(|list| Keyed::new(list, key));
    for (position, own) in sides.written.items().enumerate() {
        let id = object.node(list).item(position).and_then(Node::id);
        if let Some((id, stored)) = id.zip(stored.partner(position, own)) {
            let applied = applied.partner(position, own).unwrap_or(own.get(""));
            carry(object, id, Sides { written: own, stored, applied }, of, moved);
        }
    }
    for (position, item) in sides.stored.items().enumerate() {
        if written.partner(position, item).or(applied.partner(position, item)).is_none() {
            object.push(list, item);
            moved.extend(item.id());
        }
    }
}

/// Moves items to the end of their lists, as [`carry`] has done on the other side.
pub(super) fn move_to_end(stored: &mut Document, items: &[NodeId]) {
    let moved: HashSet<_> = items.iter().copied().collect();
    let mut lists = Vec::new();
    for &item in items {
        if let Some(list) = stored.node(item).parent().and_then(Node::id) {
            stored.push(list, New::CopyOwn(item));
            lists.push(list);
        }
    }
    lists.dedup();
    for list in lists {
        stored.retain(list, |item| item.id().is_none_or(|id| !moved.contains(&id)));
    }
}
