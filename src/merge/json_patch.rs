//! JSON patch (RFC 6902), as version 4 of the Go library that kustomize and the API server use applies it.
//!
//! That is more lenient than the standard: `replace` adds a key that is missing, a missing `value` is null, a negative
//! index counts from the end, and what stands before a pointer's first `/` is ignored.

use crate::document::{Document, New, Node, NodeId, Origin, Value, quoted};
use crate::yaml::MAX_DEPTH;

/// How many bytes the `copy` operations of one patch may add. Each can double the object.
const MOST_COPIED: usize = 32 << 20;

/// Why an operation cannot be applied. No message quotes a value.
#[derive(Debug, PartialEq)]
pub(crate) struct PatchError {
    /// The position of the operation in the patch.
    pub operation: usize,
    /// The operation's field that is at fault, such as `path`.
    pub field: &'static str,
    pub fault: PatchFault,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum PatchFault {
    #[error("`op` must be `add`, `remove`, `replace`, `move`, `copy` or `test`")]
    UnknownOperation,
    #[error("the operation needs a `{0}` that starts with `/`")]
    NoPointer(&'static str),
    /// The pointer, as far as its first step that leads nowhere.
    #[error("there is nothing at {}", quoted(.0))]
    Missing(String),
    #[error("{} is neither a map nor a list", quoted(.0))]
    NoCollection(String),
    #[error("the list has {1} items, and no place {place}", place = quoted(.0))]
    BadIndex(String, usize),
    #[error("the `test` does not hold")]
    TestFailed,
    #[error("the result would be past the limit of size or depth")]
    TooLarge,
}

/// Applies the list of `operations`. On an error the earlier ones stay applied. New values keep their origins.
pub(crate) fn apply(object: &mut Document, operations: Node<'_>) -> Result<(), PatchError> {
    let mut copied = 0;
    for (position, operation) in operations.items().enumerate() {
        let before = object.weight();
        let error = |(field, fault)| PatchError { operation: position, field, fault };
        apply_one(object, operation).map_err(error)?;
        if matches!(operation.get("op").str(), "copy" | "move") {
            copied += object.weight() - before;
        }
        if copied > MOST_COPIED {
            return Err(error(("from", PatchFault::TooLarge)));
        }
    }
    Ok(())
}

type Outcome<T> = Result<T, (&'static str, PatchFault)>;

fn apply_one(object: &mut Document, operation: Node<'_>) -> Outcome<()> {
    let (path, value) = (operation.get("path"), operation.get("value"));
    // The last step of `path` is the new value's key.
    let key_span = path.origin().map(|origin| origin.span);
    let origin = value.origin().or(path.origin()).map(|origin| Origin { key_span, ..origin });
    match operation.get("op").str() {
        "replace" if path.as_str() == Some("") && value.is_map() => object.replace(object.root_id(), value),
        "test" if path.as_str() == Some("") => test(Some(object.root()), value)?,
        "add" => Spot::of(object, operation, "path")?.add(object, value.into(), origin)?,
        "remove" => Spot::of(object, operation, "path")?.remove(object, path.origin())?,
        "replace" => Spot::of(object, operation, "path")?.replace(object, value.into(), origin)?,
        "test" => test(Spot::of(object, operation, "path")?.get(object)?.map(|id| object.node(id)), value)?,
        name @ ("move" | "copy") => {
            let from = Spot::of(object, operation, "from")?;
            let value = from.get(object)?.map_or(New::Value(Value::Null), New::CopyOwn);
            if name == "move" {
                from.remove(object, operation.get("from").origin())?;
            }
            Spot::of(object, operation, "path")?.add(object, value, path.origin())?;
        }
        _ => return Err(("op", PatchFault::UnknownOperation)),
    }
    Ok(())
}

fn test(found: Option<Node<'_>>, wanted: Node<'_>) -> Outcome<()> {
    let holds = found.and_then(Node::if_set).map_or(!wanted.is_set(), |found| found.same(wanted));
    if holds { Ok(()) } else { Err(("value", PatchFault::TestFailed)) }
}

/// Where a pointer ends: a collection, and a key or an index that it need not have.
struct Spot<'a> {
    collection: NodeId,
    key: String,
    /// The pointer up to and including `key`.
    pointer: &'a str,
    field: &'static str,
}

impl<'a> Spot<'a> {
    fn of(object: &Document, operation: Node<'a>, field: &'static str) -> Outcome<Spot<'a>> {
        let pointer = operation.get(field).str();
        let mut end = pointer.find('/').ok_or((field, PatchFault::NoPointer(field)))?;
        let mut collection = object.root_id();
        loop {
            let step = pointer[end + 1..].split('/').next().unwrap_or_default();
            end += 1 + step.len();
            let key = step.replace("~1", "/").replace("~0", "~");
            let spot = Spot { collection, key, pointer: &pointer[..end], field };
            if end == pointer.len() {
                return Ok(spot);
            }
            collection = spot.get(object)?.filter(|&id| object.node(id).is_set()).ok_or_else(|| spot.missing())?;
            if object.node(collection).is_scalar() {
                return Err((field, PatchFault::NoCollection(spot.pointer.into())));
            }
        }
    }

    fn missing(&self) -> (&'static str, PatchFault) {
        (self.field, PatchFault::Missing(self.pointer.into()))
    }

    /// The index in a list of `length` items, in which there are `places` to choose from.
    fn index(&self, length: usize, places: usize) -> Outcome<usize> {
        let index = self.key.parse::<i64>().ok().map(|index| if index < 0 { index + places as i64 } else { index });
        let index = index.and_then(|index| usize::try_from(index).ok()).filter(|&index| index < places);
        index.ok_or_else(|| (self.field, PatchFault::BadIndex(self.key.clone(), length)))
    }

    fn get(&self, object: &Document) -> Outcome<Option<NodeId>> {
        let collection = object.node(self.collection);
        let found = match collection.is_list() {
            true => collection.item(self.index(collection.len(), collection.len())?),
            false => collection.find(&self.key),
        };
        Ok(found.and_then(Node::id))
    }

    fn items(&self, object: &Document) -> Option<Vec<NodeId>> {
        let collection = object.node(self.collection);
        collection.is_list().then(|| collection.items().filter_map(Node::id).collect())
    }

    fn add(&self, object: &mut Document, value: New<'_>, origin: Option<Origin>) -> Outcome<()> {
        let added = match self.items(object) {
            None => object.set(self.collection, &self.key, value),
            Some(_) if self.key == "-" => object.push(self.collection, value),
            Some(mut items) => {
                let (index, item) = (self.index(items.len(), items.len() + 1)?, object.create(value));
                items.insert(index, item);
                object.set_items(self.collection, &items);
                item
            }
        };
        self.settle(object, added, origin)
    }

    fn replace(&self, object: &mut Document, value: New<'_>, origin: Option<Origin>) -> Outcome<()> {
        let Some(old) = self.get(object)? else { return self.add(object, value, origin) };
        object.replace(old, value);
        self.settle(object, old, origin)
    }

    fn settle(&self, object: &mut Document, value: NodeId, origin: Option<Origin>) -> Outcome<()> {
        if origin.is_some() {
            object.set_origin(value, origin);
        }
        let depth = self.pointer.matches('/').count() + object.node(value).height();
        if depth > MAX_DEPTH { Err((self.field, PatchFault::TooLarge)) } else { Ok(()) }
    }

    fn remove(&self, object: &mut Document, origin: Option<Origin>) -> Outcome<()> {
        let gone = self.get(object)?.ok_or_else(|| self.missing())?;
        let origin = origin.map(|origin| Origin { key_span: None, ..origin });
        match self.items(object) {
            Some(mut items) => {
                items.retain(|&item| item != gone);
                object.set_items(self.collection, &items);
                object.note_removal(self.collection, "", origin);
            }
            None => {
                object.remove(self.collection, &self.key);
                object.note_removal(self.collection, &self.key, origin);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(operations: &str) -> Result<String, PatchFault> {
        let mut object = Document::parse("l: [1, 2]\nm: {a/b: null}").unwrap().remove(0);
        let operations = Document::parse(&format!("[{operations}]")).unwrap().remove(0);
        apply(&mut object, operations.root()).map_err(|error| error.fault)?;
        Ok(object.root().to_json().to_string().replace('"', ""))
    }

    #[test]
    fn operations_are_as_lenient_as_in_go() {
        for (operations, result) in [
            ("{op: replace, path: /z, value: 1}", "{l:[1,2],m:{a/b:null},z:1}"),
            ("{op: copy, from: /q, path: /z}", "{l:[1,2],m:{a/b:null},z:null}"),
            ("{op: add, path: x/l/-1, value: 3}", "{l:[1,2,3],m:{a/b:null}}"),
            ("{op: add, path: /l/0, value: 3}, {op: remove, path: /l/-1}", "{l:[3,1],m:{a/b:null}}"),
            ("{op: move, from: /l, path: /m/a~1b}, {op: test, path: /q}", "{m:{a/b:[1,2]}}"),
            ("{op: replace, path: '', value: {a: b}}", "{a:b}"),
        ] {
            assert_eq!(patched(operations).as_deref(), Ok(result), "{operations}");
        }
    }

    #[test]
    fn a_failure_names_the_first_step_that_leads_nowhere() {
        for (operations, fault) in [
            ("{op: add, path: /m/a~1b/c/d, value: 1}", PatchFault::Missing("/m/a~1b".into())),
            ("{op: move, from: /q, path: /z}", PatchFault::Missing("/q".into())),
            ("{op: replace, path: /l/-, value: 1}", PatchFault::BadIndex("-".into(), 2)),
            ("{op: add, path: /l/0/a, value: 1}", PatchFault::NoCollection("/l/0".into())),
            ("{op: test, path: /l/0, value: '1'}", PatchFault::TestFailed),
            ("{op: merge, path: /l}", PatchFault::UnknownOperation),
        ] {
            assert_eq!(patched(operations), Err(fault), "{operations}");
        }
    }

    #[test]
    fn a_patch_that_doubles_the_object_again_and_again_is_refused() {
        assert_eq!(patched(&"{op: copy, from: /l, path: /l/-},".repeat(60)), Err(PatchFault::TooLarge));
    }
}
