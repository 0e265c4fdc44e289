//! The built-in kinds and their fields. `build.rs` turns `builtin.tsv` into the statics, so nothing is read at start.
//!
//! Structs and fields hold offsets and no pointers, since the loader rewrites every pointer at each start.

use super::field_hash::{PLACES_PER_FIELD, first_place};
use crate::document::same_key;
use crate::version::Version;

/// The releases that have a kind or a field, by minor number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Releases {
    pub first: u8,
    pub last: u8,
}

impl Releases {
    pub fn contains(self, version: Version) -> bool {
        (self.first..=self.last).contains(&version.minor())
    }
}

/// A kind in one API version.
#[derive(Debug)]
pub(crate) struct Kind {
    pub kind: &'static str,
    pub group: &'static str,
    pub version: &'static str,
    /// The plural in URLs and in RBAC, such as `deployments`.
    pub resource: &'static str,
    pub namespaced: bool,
    /// Whether the kind has a status subresource, so that a submitted `status` is dropped.
    pub has_status: bool,
    pub releases: Releases,
    pub shape: &'static Struct,
}

#[derive(Debug)]
pub(crate) struct Struct {
    name: Run,
    fields: Run,
}

#[derive(Debug)]
pub(crate) struct Field {
    name: Run,
    /// A position in `TYPES`.
    of: u16,
    /// A position in `LIST_KEYS`.
    list_keys: u8,
    pub releases: Releases,
    /// The releases whose OpenAPI document calls the field required. The server itself enforces other things.
    pub required: Releases,
    /// Whether the list is a set of scalars, for server-side apply.
    pub is_set: bool,
}

/// A stretch of `NAMES` or of `FIELDS`.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: u16,
    len: u16,
}

impl Run {
    fn range(self) -> std::ops::Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.len)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Type {
    String,
    Bool,
    Int32,
    Int64,
    Float,
    /// Base64.
    Bytes,
    Quantity,
    IntOrString,
    /// RFC 3339.
    Time,
    /// RFC 3339 with exactly six decimals.
    MicroTime,
    /// Any JSON.
    Any,
    List(&'static Type),
    Map(&'static Type),
    Struct(&'static Struct),
    /// A CRD schema's field that takes either the struct or the other type.
    StructOr(&'static Struct, &'static Type),
}

/// Does not descend, since `JSONSchemaProps` contains itself.
impl std::fmt::Debug for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::mem::discriminant(self).fmt(formatter)
    }
}

include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

impl Struct {
    /// Such as `core.v1.PodSpec`.
    pub fn name(&self) -> &'static str {
        &NAMES[self.name.range()]
    }

    /// Sorted by the length of the name, then by name.
    pub fn fields(&self) -> &'static [Field] {
        &FIELDS[self.fields.range()]
    }

    /// The field called `name`, in whichever release.
    #[inline]
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        let (own, fields) = (self.fields.range(), self.fields());
        let places = &FIELD_INDEX[own.start * PLACES_PER_FIELD..own.end * PLACES_PER_FIELD];
        let mut place = first_place(name.as_bytes(), places.len());
        loop {
            // A free place holds the position of no field.
            let field = fields.get(usize::from(*places.get(place)?))?;
            if same_key(&NAMES.as_bytes()[field.name.range()], name.as_bytes()) {
                return Some(field);
            }
            place = if place + 1 == places.len() { 0 } else { place + 1 };
        }
    }
}

impl Field {
    pub fn name(&self) -> &'static str {
        &NAMES[self.name.range()]
    }

    pub fn of(&self) -> Type {
        TYPES[usize::from(self.of)]
    }

    /// The keys that tell the items of a list apart, for server-side apply.
    pub fn list_keys(&self) -> &'static [&'static str] {
        LIST_KEYS[usize::from(self.list_keys)]
    }
}

/// Every kind of every release, sorted by kind.
pub(crate) fn kinds() -> &'static [Kind] {
    KINDS
}

/// The API versions of the kind called `kind`, in any group and release.
pub(crate) fn versions_of(kind: &str) -> &'static [Kind] {
    let Some(letter @ b'A'..=b'Z') = kind.bytes().next() else { return &[] };
    let before = |letter: u8| usize::from(KINDS_BEFORE[usize::from(letter - b'A')]);
    let rest = &KINDS[before(letter)..before(letter + 1)];
    let is_it = |known: &Kind| same_key(known.kind.as_bytes(), kind.as_bytes());
    let first = rest.iter().position(is_it);
    let rest = first.map_or(&[][..], |first| &rest[first..]);
    &rest[..rest.iter().take_while(|known| is_it(known)).count()]
}

/// The kind, in whichever release.
pub(crate) fn kind(group: &str, version: &str, kind: &str) -> Option<&'static Kind> {
    versions_of(kind).iter().find(|known| known.group == group && known.version == version)
}

/// A struct by its name in `builtin.tsv`, such as `core.v1.PodSpec`.
pub(crate) fn shape(name: &str) -> Option<&'static Struct> {
    STRUCTS.binary_search_by_key(&name, |shape| shape.name()).ok().map(|index| &STRUCTS[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_and_field_is_found_and_no_other() {
        assert!(
            KINDS.iter().all(|it| kind(it.group, it.version, it.kind).is_some_and(|found| std::ptr::eq(found, it)))
        );
        assert!(["", "pod", "Zebra", "\u{c4}"].into_iter().all(|name| versions_of(name).is_empty()));
        for shape in &STRUCTS {
            for name in shape.fields().iter().map(Field::name).chain(["", "name", "spec", "nome"]) {
                let by_scan = shape.fields().iter().find(|field| field.name() == name);
                assert_eq!(shape.field(name).map(std::ptr::from_ref), by_scan.map(std::ptr::from_ref));
            }
        }
    }
}
