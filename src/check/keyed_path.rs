//! A field's path in a form that stays the same when a list is put in another order.

use std::fmt::Write;

use crate::document::{Document, FieldPath, Node, Segment, split_api_version};
use crate::schema::builtin::{self, Struct, Type};

/// Where no schema gives a list its keys, the first of these that an item has tells it from the others.
const USUAL_KEYS: [&str; 4] = ["name", "key", "host", "path"];

/// `path` with each item named by its merge keys, as in `containers[name=web]`, or as `[]` where it has none.
/// Nothing if it passes through no list.
pub(super) fn keyed_path(document: &Document, path: &FieldPath) -> Option<String> {
    if path.segments().iter().all(|segment| segment.key().is_some()) {
        return None;
    }
    let (group, version) = split_api_version(document.api_version());
    let mut shape = builtin::kind(group, version, document.kind()).map(|kind| kind.shape);
    let (mut text, mut node, mut merge_keys) = (String::new(), Some(document.root()), &[][..]);
    for segment in path.segments() {
        match segment {
            Segment::Key(key) => {
                let field = shape.and_then(|shape| shape.field(key));
                (shape, merge_keys) =
                    (field.and_then(|field| struct_in(&field.of())), field.map_or(&[][..], |it| it.list_keys()));
                node = node.and_then(|node| node.find(key));
                write!(text, ".{key}").ok()?;
            }
            Segment::Index(index) => {
                node = node.and_then(|node| node.item(*index));
                write!(text, "[{}]", node.and_then(|item| name_of(item, merge_keys)).unwrap_or_default()).ok()?;
            }
        }
    }
    Some(text)
}

fn struct_in(of: &Type) -> Option<&'static Struct> {
    match of {
        Type::Struct(shape) | Type::StructOr(shape, _) => Some(shape),
        Type::List(item) => struct_in(item),
        _ => None,
    }
}

fn name_of(item: Node, merge_keys: &[&str]) -> Option<String> {
    if item.is_hidden() {
        return None;
    }
    // A scalar has only its value to go by, and an argument or a command may hold a password.
    if !item.is_map() {
        return None;
    }
    let named = |key: &&str| {
        let value = item.find(key).filter(|value| value.is_empty())?;
        Some(format!("{key}={}", value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned)))
    };
    let by_merge_keys: Vec<String> = merge_keys.iter().filter_map(named).collect();
    if by_merge_keys.is_empty() { USUAL_KEYS.iter().find_map(named) } else { Some(by_merge_keys.join(",")) }
}
