//! The built-in kinds and their fields. `build.rs` turns `builtin.tsv` into the statics, so nothing is read at start.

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
    /// Such as `core.v1.PodSpec`.
    pub name: &'static str,
    /// Sorted by the length of the name, then by name.
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: &'static str,
    pub of: Type,
    pub releases: Releases,
    /// The releases whose OpenAPI document calls the field required. The server itself enforces other things.
    pub required: Releases,
    /// The keys that tell the items of a list apart, for server-side apply.
    pub list_keys: &'static [&'static str],
    /// Whether the list is a set of scalars, for server-side apply.
    pub is_set: bool,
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
    /// The field called `name`, in whichever release.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        let from = self.fields.partition_point(|field| field.name.len() < name.len());
        self.fields[from..]
            .iter()
            .take_while(|field| field.name.len() == name.len())
            .find(|field| same_key(field.name.as_bytes(), name.as_bytes()))
    }
}

/// Every kind of every release, sorted by kind.
pub(crate) fn kinds() -> &'static [Kind] {
    KINDS
}

/// The API versions of the kind called `kind`, in any group and release.
pub(crate) fn versions_of(kind: &str) -> &'static [Kind] {
    // Byte by byte, since the first nearly always decides and a call to `memcmp` costs more.
    let rest = &KINDS[KINDS.partition_point(|known| known.kind.bytes().lt(kind.bytes()))..];
    &rest[..rest.iter().take_while(|known| same_key(known.kind.as_bytes(), kind.as_bytes())).count()]
}

/// The kind, in whichever release.
pub(crate) fn kind(group: &str, version: &str, kind: &str) -> Option<&'static Kind> {
    versions_of(kind).iter().find(|known| known.group == group && known.version == version)
}

/// A struct by its name in `builtin.tsv`, such as `core.v1.PodSpec`.
pub(crate) fn shape(name: &str) -> Option<&'static Struct> {
    STRUCTS.binary_search_by_key(&name, |shape| shape.name).ok().map(|index| STRUCTS[index])
}
