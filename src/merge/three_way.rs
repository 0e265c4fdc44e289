//! What `kubectl apply` makes of a manifest and a stored object.
//!
//! It removes the fields that the last manifest had and this one lacks, and leaves alone those that neither names.
//! So what the server defaulted or allocated survives, even where a new object would now get something else.

use std::collections::{HashMap, HashSet};

use crate::document::{Document, New, Node, NodeId, Value};
use crate::schema::builtin::{Struct, Type};

/// Where kubectl's patch does something else than the manifest says, because items of a list share their merge key.
/// Each node is that key, in the manifest as it is written.
pub(crate) enum Collision<'a> {
    /// The item is laid over an earlier one.
    Merged { item: Node<'a>, into: Node<'a> },
    /// The item goes with another that the manifest has dropped.
    Removed { item: Node<'a> },
    /// The stored list has both items too, and a change of this one may go to the earlier one.
    Misdirected { item: Node<'a> },
}

/// Turns `object`, which is `written` decoded, into what the server is asked to store over `stored`. Without
/// `last_applied`, nothing is removed. Items that only `stored` has move to the end of their lists on both sides.
pub(crate) fn apply<'a>(
    object: &mut Document,
    written: &'a Document,
    stored: &mut Document,
    last_applied: Option<&Document>,
    shape: &'static Struct,
) -> Vec<Collision<'a>> {
    let nothing = Document::new(New::MAP);
    let sides =
        Sides { written: written.root(), stored: stored.root(), applied: last_applied.unwrap_or(&nothing).root() };
    let root = object.root_id();
    let mut merge =
        Merge { object, written, is_client_side: last_applied.is_some(), moved: Vec::new(), collisions: Vec::new() };
    merge.carry(root, sides, Type::Struct(shape));
    move_to_end(stored, &merge.moved);
    merge.collisions
}

/// One map or list, in each of the objects that take part.
#[derive(Clone, Copy)]
struct Sides<'a> {
    /// As the user wrote it, in which a null asks for a field to be removed.
    written: Node<'a>,
    stored: Node<'a>,
    /// As it was last applied.
    applied: Node<'a>,
}

/// One manifest on its way to becoming the stored object.
struct Merge<'m, 'w> {
    object: &'m mut Document,
    written: &'w Document,
    /// Whether `kubectl apply` is known to do the merging, with its quirks.
    is_client_side: bool,
    /// The items of stored lists that were carried over, and are now at the end of their lists.
    moved: Vec<NodeId>,
    collisions: Vec<Collision<'w>>,
}

impl<'w> Merge<'_, 'w> {
    /// The merge key of an item of the manifest.
    fn key_of(&self, item: Node, key: &'static str) -> Node<'w> {
        item.id().map_or(self.written.root(), |id| self.written.node(id)).get(key)
    }

    /// Carries into `map` what survives of the stored one.
    fn carry(&mut self, map: NodeId, sides: Sides, of: Type) {
        let shape = if let Type::Struct(shape) = of { Some(shape) } else { None };
        // In a patch, a null takes an entry out of a map. One that the last manifest had too is left as it is.
        let is_null = |map: Node, key: &str| map.find(key).is_some_and(|entry| entry.value() == Value::Null);
        let is_void = |entry: Node| is_null(sides.written, entry.key()) && !is_null(sides.applied, entry.key());
        if shape.is_none() && self.object.node(map).children().any(is_void) {
            self.object.retain(map, |entry| !is_void(entry));
        }
        for (key, stored) in sides.stored.entries() {
            let inner = Sides { written: sides.written.get(key), stored, applied: sides.applied.get(key) };
            let field = shape.and_then(|shape| shape.field(key));
            match (self.object.node(map).find(key).and_then(Node::id), field) {
                (None, _) if inner.written.exists() || inner.applied.exists() || key == "managedFields" => {}
                (None, _) if shape.is_some_and(is_union) => {}
                (None, _) => _ = self.object.set(map, key, stored),
                (Some(id), Some(field)) => match (field.of(), field.list_keys().first()) {
                    (Type::List(item), Some(merge_key)) => self.carry_items(id, inner, *item, merge_key),
                    // The one list of scalars that is merged, and in which the server would refuse a repeat.
                    (Type::List(_), None) if key == "podCIDRs" => {
                        let mut seen = HashSet::new();
                        self.object.retain(id, |range| seen.insert(range.str().to_owned()));
                    }
                    (Type::Struct(_) | Type::Map(_), _) => self.carry(id, inner, field.of()),
                    _ => {}
                },
                (Some(_), None) => {}
            }
        }
    }

    fn carry_items(&mut self, list: NodeId, sides: Sides, of: Type, key: &'static str) {
        let [written, stored, applied] = [sides.written, sides.stored, sides.applied].map(|list| Keyed::new(list, key));
        for (position, own) in sides.written.items().enumerate() {
            let id = self.object.node(list).item(position).and_then(Node::id);
            if let Some((id, stored)) = id.zip(stored.partner(position, own)) {
                let absent = own.get("");
                let applied = applied.partner(position, own).unwrap_or(absent);
                self.carry(id, Sides { written: own, stored, applied }, of);
            }
        }
        if self.is_client_side && !sides.stored.is_empty() {
            self.collapse_repeats(list, &written, &stored, &applied);
            self.drop_namesakes(list, &written, &applied);
        }
        for (position, item) in sides.stored.items().enumerate() {
            if written.partner(position, item).or(applied.partner(position, item)).is_none() {
                self.object.push(list, item);
                self.moved.extend(item.id());
            }
        }
    }

    /// The patch removes an item by its key, and so takes along the one that shared the key and is meant to stay.
    fn drop_namesakes<'a>(&mut self, list: NodeId, written: &Keyed<'a>, applied: &Keyed<'a>) {
        if applied.repeated.is_empty() {
            return;
        }
        let lasts: HashMap<_, _> = applied.list.items().map(|item| (applied.identity(item), item)).collect();
        let mut lost = HashSet::new();
        for own in written.list.items() {
            let identity = written.identity(own);
            if !applied.repeated.contains(&identity) || written.repeated.contains(&identity) {
                continue;
            }
            self.collisions.push(Collision::Removed { item: self.key_of(own, written.key) });
            // kubectl compares the item with the last of its key. If that removes a field, a part of it comes back.
            if lasts.get(&identity).is_some_and(|last| keeps_fields(own, *last)) {
                lost.insert(identity);
            }
        }
        self.object.retain(list, |item| {
            let field = item.get(written.key);
            !lost.contains(&(field.str(), field.int()))
        });
    }

    /// The patch names an item by its key, so one that newly repeats a key is laid over the item that has it.
    fn collapse_repeats<'a>(&mut self, list: NodeId, written: &Keyed<'a>, stored: &Keyed<'a>, applied: &Keyed<'a>) {
        let (mut firsts, mut gone) = (HashMap::new(), HashSet::new());
        for (position, own) in written.list.items().enumerate() {
            let identity = written.identity(own);
            let Some(id) = self.object.node(list).item(position).and_then(Node::id) else { continue };
            let (first, first_id) = *firsts.entry(identity).or_insert((own, id));
            if first_id == id {
                continue;
            }
            if stored.repeated.contains(&identity) {
                if !applied.partner(position, own).is_some_and(|last| last.same(own)) {
                    self.collisions.push(Collision::Misdirected { item: self.key_of(own, written.key) });
                }
                continue;
            }
            let (item, into) = (self.key_of(own, written.key), self.key_of(first, written.key));
            self.collisions.push(Collision::Merged { item, into });
            let fields = self.object.node(id).entries().filter(|(key, _)| own.get(key).is_set());
            let fields: Vec<_> = fields.filter_map(|(key, value)| Some((key.to_owned(), value.id()?))).collect();
            for (key, value) in fields {
                self.object.set(first_id, &key, New::CopyOwn(value));
            }
            gone.insert(Some(id));
        }
        if !gone.is_empty() {
            self.object.retain(list, |item| !gone.contains(&item.id()));
        }
    }
}

/// Whether `new` has every field of `old`, and the same where that is more than a scalar.
fn keeps_fields(new: Node, old: Node) -> bool {
    old.entries().all(|(key, old)| new.find(key).is_some_and(|new| new.is_set() && (old.is_empty() || new.same(old))))
}

/// Whether the struct keeps only the fields that the manifest names, so that one alternative can replace another.
fn is_union(shape: &Struct) -> bool {
    matches!(shape.name(), "apps.v1.DeploymentStrategy" | "core.v1.Volume" | "core.v1.PodResourceClaim")
}

/// A list whose items are told apart by one field.
struct Keyed<'a> {
    list: Node<'a>,
    key: &'static str,
    index: HashMap<(&'a str, i64), Node<'a>>,
    repeated: HashSet<(&'a str, i64)>,
}

impl<'a> Keyed<'a> {
    fn new(list: Node<'a>, key: &'static str) -> Keyed<'a> {
        let mut keyed = Keyed { list, key, index: HashMap::new(), repeated: HashSet::new() };
        for item in list.items() {
            if keyed.index.entry(keyed.identity(item)).or_insert(item).id() != item.id() {
                keyed.repeated.insert(keyed.identity(item));
            }
        }
        keyed
    }

    fn identity(&self, item: Node<'a>) -> (&'a str, i64) {
        (item.get(self.key).str(), item.get(self.key).int())
    }

    /// The item with the key of `other`. Of several, the one in the same place is the likeliest to be the same.
    fn partner(&self, position: usize, other: Node<'a>) -> Option<Node<'a>> {
        let wanted = self.identity(other);
        self.list
            .item(position)
            .filter(|item| self.identity(*item) == wanted)
            .or_else(|| self.index.get(&wanted).copied())
    }
}

/// Moves items to the end of their lists, as a [`Merge`] has done on the other side.
fn move_to_end(stored: &mut Document, items: &[NodeId]) {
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
