//! What tells kinds and objects apart.

use std::fmt;

use crate::document::Document;

/// A kind, in whichever version. It is shown as kubectl does: `Deployment.apps`, or `Pod`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupKind {
    /// The API group, which is `""` for the core group.
    pub group: String,
    pub kind: String,
}

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> GroupKind {
        GroupKind { group: group.into(), kind: kind.into() }
    }

    pub fn of(object: &Document) -> GroupKind {
        GroupKind::new(object.group(), object.kind())
    }

    /// The kind that a CustomResourceDefinition defines.
    pub fn defined_by(crd: &Document) -> GroupKind {
        let spec = crd.root().get("spec");
        GroupKind::new(spec.get("group").str(), spec.dig("names.kind").str())
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(formatter, "{}{dot}{}", self.kind, self.group)
    }
}

/// The identity of an object in a cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectKey {
    pub kind: GroupKind,
    pub namespace: Option<String>,
    pub name: String,
}

impl ObjectKey {
    /// With the namespace as it is written.
    pub fn of(object: &Document) -> ObjectKey {
        let namespace = object.namespace().map(str::to_owned);
        ObjectKey { kind: GroupKind::of(object), namespace, name: object.name().into() }
    }
}
