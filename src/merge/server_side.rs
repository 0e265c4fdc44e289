//! Server-side apply: a manifest is merged into the live object, and what its manager no longer names is removed.
//!
//! Follows `Updater.Apply` in `sigs.k8s.io/structured-merge-diff`.

use std::collections::{HashMap, HashSet};

use super::shape::Shape;
use crate::document::{Document, New, Node, NodeId, Value};
use crate::schema::builtin::Type;

/// Why an item of a list makes the server refuse a manifest before it merges anything.
pub(crate) enum ItemFault<'a> {
    Repeated {
        item: Node<'a>,
        first: Node<'a>,
        keys: Vec<&'a str>,
    },
    /// It is null, or has none of the keys.
    Unnamed {
        item: Node<'a>,
        keys: Vec<&'a str>,
    },
}

/// The faults of all lists at or below `node`.
pub(crate) fn faults<'a>(node: Node<'a>, shape: Shape<'a>) -> Vec<ItemFault<'a>> {
    let mut found = Vec::new();
    find_faults(node, shape, &mut found);
    found
}

fn find_faults<'a>(node: Node<'a>, shape: Shape<'a>, found: &mut Vec<ItemFault<'a>>) {
    if matches!(shape, Shape::Unknown) {
        return;
    }
    for (key, value) in node.entries().filter(|(_, value)| !value.is_empty()) {
        find_faults(value, shape.field(key), found);
    }
    node.items().for_each(|item| find_faults(item, shape.item(), found));
    // Most lists have one item, with a name.
    let is_plain = node.len() == 1 && node.item(0).is_some_and(|item| item.get("name").exists());
    if is_plain || !shape.is_associative() {
        return;
    }
    let mut firsts = HashMap::new();
    for item in node.items() {
        match shape.identity(item).map(|identity| *firsts.entry(identity).or_insert(item)) {
            None => found.push(ItemFault::Unnamed { item, keys: shape.keys() }),
            Some(first) if first.id() != item.id() => {
                found.push(ItemFault::Repeated { item, first, keys: shape.keys() })
            }
            Some(_) => {}
        }
    }
}

/// The first list, map or struct at or below `node` that would be replaced whole. The values of a map are not searched.
pub(crate) fn first_atomic<'a>(node: Node<'a>, shape: Shape) -> Option<Node<'a>> {
    if node.is_list() && shape.is_atomic_list() || node.is_map() && shape.is_atomic_map() {
        return Some(node);
    }
    let is_map = matches!(shape, Shape::Builtin(Type::Map(_), _))
        || matches!(shape, Shape::Custom(schema) if schema.values().is_some());
    let in_fields = node.entries().filter(|_| !is_map).find_map(|(key, field)| first_atomic(field, shape.field(key)));
    in_fields.or_else(|| node.items().find_map(|item| first_atomic(item, shape.item())))
}

/// Adds to `applied` all of `live` that it does not override.
pub(crate) fn merge(applied: &mut Document, live: Node, shape: Shape) {
    merge_at(applied, applied.root_id(), live, shape);
}

fn merge_at(applied: &mut Document, id: NodeId, live: Node, shape: Shape) {
    // A null does not clear a collection that is merged.
    match (applied.node(id).value(), live.value()) {
        _ if live.is_empty() => {}
        (Value::Map | Value::Null, Value::Map) if !shape.is_atomic_map() => {
            for (key, value) in live.entries() {
                match applied.node(id).find(key).and_then(Node::id) {
                    Some(own) => merge_at(applied, own, value, shape.field(key)),
                    None => _ = applied.set(id, key, value),
                }
            }
        }
        (Value::List | Value::Null, Value::List) if shape.is_associative() => merge_items(applied, id, live, shape),
        _ => {}
    }
}

/// The applied items come in their own order. One that is only live stays behind the shared item that it followed.
fn merge_items(applied: &mut Document, list: NodeId, live: Node, shape: Shape) {
    let identity = |item: Node| shape.identity(item).unwrap_or_default();
    let own: Vec<(String, NodeId)> =
        applied.node(list).items().filter_map(|it| Some((identity(it), it.id()?))).collect();
    let live: Vec<(String, Node)> = live.items().map(|item| (identity(item), item)).collect();
    let mut partners: HashMap<&str, Option<Node>> = HashMap::new();
    for (key, item) in &live {
        // Live items that share a key are all replaced.
        partners.entry(key).and_modify(|partner| *partner = None).or_insert(Some(*item));
    }
    let is_applied: HashSet<&str> = own.iter().map(|(key, _)| key.as_str()).collect();
    let mut shared = own.iter().map(|(key, _)| key).filter(|key| partners.contains_key(key.as_str())).peekable();
    let (mut rest, mut items) = (live.iter().peekable(), Vec::new());
    for (key, id) in &own {
        while let Some((passed, item)) = rest.next_if(|(next, _)| shared.peek() != Some(&next)) {
            if !is_applied.contains(passed.as_str()) {
                items.push(applied.create(*item));
            }
        }
        if let Some(Some(partner)) = partners.get(key.as_str()) {
            merge_at(applied, *id, *partner, shape.item());
        }
        items.push(*id);
        shared.next_if_eq(&key);
        rest.next_if(|(next, _)| next == key);
    }
    items.extend(rest.filter(|(key, _)| !is_applied.contains(key.as_str())).map(|(_, item)| applied.create(*item)));
    applied.set_items(list, &items);
}

/// Removes from `merged` what `last` names and none of the `keepers` does: the manifest, and the other managers.
pub(crate) fn prune(merged: &mut Document, last: Node, keepers: &[Node], shape: Shape) {
    prune_at(merged, merged.root_id(), last, keepers, shape);
}

fn prune_at(merged: &mut Document, id: NodeId, last: Node, keepers: &[Node], shape: Shape) {
    let node = merged.node(id);
    let is_merged = if node.is_list() { shape.is_associative() } else { !shape.is_atomic_map() };
    if node.is_empty() || last.is_empty() || !is_merged {
        return;
    }
    let (ours, last) = (named_children(node, shape), named_children(last, shape));
    let ours: Vec<(String, NodeId)> = ours.into_iter().filter_map(|(name, child)| Some((name, child.id()?))).collect();
    let (last, is_list) = (HashMap::<_, _>::from_iter(last), node.is_list());
    let keepers: Vec<HashMap<_, _>> = keepers.iter().map(|it| HashMap::from_iter(named_children(*it, shape))).collect();
    let mut released = HashSet::new();
    for (name, child) in ours {
        let Some(last) = last.get(&name) else { continue };
        let shape = if is_list { shape.item() } else { shape.field(&name) };
        let keeps = |keeper: &Node| names_a_value(*keeper, shape);
        let keepers: Vec<Node> = keepers.iter().filter_map(|keeper| keeper.get(&name).copied()).filter(keeps).collect();
        if keepers.is_empty() {
            released.insert(Some(child));
        } else {
            prune_at(merged, child, *last, &keepers, shape);
        }
    }
    merged.retain(id, |child| !released.contains(&child.id()));
    if is_list {
        let kept: Vec<NodeId> = merged.node(id).items().filter_map(Node::id).collect();
        merged.set_items(id, &kept);
    }
    if merged.node(id).is_empty() {
        merged.replace(id, New::Value(Value::Null));
    }
}

/// A list that is merged is owned by its items alone, so an empty one claims nothing, and nor does a map around it.
fn names_a_value(node: Node, shape: Shape) -> bool {
    match node.value() {
        Value::List => !node.is_empty() || !shape.is_associative(),
        Value::Map if !node.is_empty() && !shape.is_atomic_map() => {
            node.entries().any(|(key, value)| names_a_value(value, shape.field(key)))
        }
        _ => true,
    }
}

/// The entries of a map by their keys, or the items of a list by their identities.
fn named_children<'a>(node: Node<'a>, shape: Shape) -> Vec<(String, Node<'a>)> {
    let items = node.items().filter_map(|item| Some((shape.identity(item)?, item)));
    node.entries().map(|(key, value)| (key.to_owned(), value)).chain(items).collect()
}

/// A manifest that names the same fields as an entry's `fieldsV1` under `metadata.managedFields`.
pub(crate) fn named_by(fields: Node) -> serde_json::Value {
    let (mut map, mut list) = (serde_json::Map::new(), Vec::<serde_json::Value>::new());
    for (step, below) in fields.entries() {
        match step.split_once(':') {
            Some(("f", name)) => _ = map.insert(name.into(), named_by(below)),
            Some(("v", value)) => list.extend(serde_json::from_str(value)),
            Some(("k", keys)) => {
                let mut item = named_by(below).as_object().cloned().unwrap_or_default();
                item.extend(serde_json::from_str::<serde_json::Map<_, _>>(keys).unwrap_or_default());
                list.push(item.into());
            }
            _ => {}
        }
    }
    if list.is_empty() { map.into() } else { list.into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::builtin;

    fn pod_spec() -> Shape<'static> {
        Shape::of_struct(builtin::shape("core.v1.PodSpec").unwrap())
    }

    #[test]
    fn items_that_are_only_live_keep_their_places() {
        let containers = |names: &str| {
            let items: Vec<_> = names.chars().map(|name| json!({"name": name})).collect();
            Document::from_json(&json!({"containers": items}))
        };
        for (live, applied, merged) in
            [("ab", "c", "abc"), ("abc", "xb", "axbc"), ("axb", "ba", "xba"), ("ab", "", "ab")]
        {
            let mut result = containers(applied);
            merge(&mut result, containers(live).root(), pod_spec());
            assert_eq!(result.root().to_json(), containers(merged).root().to_json(), "{applied} over {live}");
        }
    }

    #[test]
    fn only_what_the_manager_alone_named_is_removed() {
        let live = json!({"hostname": "a", "subdomain": "b", "containers": [{"name": "a", "image": "a", "tty": true}]});
        let fields =
            json!({"f:hostname": {}, "f:subdomain": {}, "f:containers": {r#"k:{"name":"a"}"#: {"f:image": {}}}});
        let last = Document::from_json(&named_by(Document::from_json(&fields).root()));
        let keepers =
            [json!({"containers": [{"name": "a"}]}), json!({"subdomain": {}})].map(|it| Document::from_json(&it));
        let mut merged = Document::from_json(&live);
        prune(&mut merged, last.root(), &keepers.each_ref().map(Document::root), pod_spec());
        assert_eq!(merged.root().to_json(), json!({"subdomain": "b", "containers": [{"name": "a", "tty": true}]}));
    }
}
