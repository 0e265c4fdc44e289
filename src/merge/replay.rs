//! Making a change to an object that was worked out on another spelling of it.

use crate::document::{Document, Node, NodeId};

/// Changes `object` where `after` differs from `before`. All else stays as it is written, but for the empty
/// lists and maps that `after` does not have.
pub(crate) fn replay(object: &mut Document, before: Node, after: Node) {
    replay_at(object, object.root_id(), before, after);
}

fn replay_at(object: &mut Document, id: NodeId, before: Node, after: Node) {
    let own = object.node(id);
    if own.is_map() && before.is_map() && after.is_map() {
        let is_only_written =
            |field: Node| before.find(field.key()).is_none() && (field.is_scalar() || !field.is_empty());
        object.retain(id, |field| after.find(field.key()).is_some() || is_only_written(field));
        for (key, value) in after.entries() {
            match (object.node(id).find(key).and_then(Node::id), before.find(key)) {
                (Some(own), Some(earlier)) => replay_at(object, own, earlier, value),
                (None, Some(earlier)) if earlier.same(value) => {}
                _ => _ = object.set(id, key, value),
            }
        }
    } else if own.is_list() && after.is_list() && own.len() == before.len() && own.len() == after.len() {
        let items: Vec<NodeId> = own.items().filter_map(Node::id).collect();
        for (item, (before, after)) in items.into_iter().zip(before.items().zip(after.items())) {
            replay_at(object, item, before, after);
        }
    } else if !before.same(after) {
        object.replace(id, after);
    }
}
