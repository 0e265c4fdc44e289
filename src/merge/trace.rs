//! Finding a field of a merged or mutated object in what that was made from.

use super::shape::Shape;
use crate::document::{FieldPath, Node, Segment};

pub(crate) struct Traced {
    /// The field's path in the earlier object. It ends at a list whose item is new.
    pub path: FieldPath,
    /// Whether the two objects differ there.
    pub is_changed: bool,
}

/// Follows `path` through `after` and `before` together. A list's items may have moved.
pub(crate) fn trace(path: &FieldPath, mut after: Node, mut before: Node, mut shape: Shape) -> Traced {
    let mut segments = Vec::new();
    for segment in path.segments() {
        match segment {
            Segment::Key(key) => {
                (after, before, shape) = (child(after, key), child(before, key), shape.field(key));
                segments.push(segment.clone());
            }
            Segment::Index(index) => {
                let item = after.item(*index);
                let Some((item, (position, earlier))) = item.zip(partner(after, *index, before, shape)) else {
                    return Traced { path: segments.into(), is_changed: true };
                };
                (after, before, shape) = (item, earlier, shape.item());
                segments.push(Segment::Index(position));
            }
        }
    }
    Traced { path: segments.into(), is_changed: !after.same(before) }
}

/// Like [`Node::get`], for a key that does not live as long as the document.
fn child<'a>(map: Node<'a>, key: &str) -> Node<'a> {
    map.find(key).unwrap_or(map.get("\0"))
}

/// The item of `before` that has become the item of `after` at `index`, with its position.
fn partner<'a>(after: Node, index: usize, before: Node<'a>, shape: Shape) -> Option<(usize, Node<'a>)> {
    let item = after.item(index)?;
    let identity = shape.identity(item);
    let is_same =
        |other: &Node| if shape.is_associative() { shape.identity(*other) == identity } else { other.same(item) };
    let in_place = before.item(index).map(|other| (index, other));
    let moved = || before.items().enumerate().find(|(_, other)| is_same(other));
    let edited = in_place.filter(|_| after.len() == before.len());
    in_place.filter(|(_, other)| is_same(other)).or_else(moved).or(edited)
}
