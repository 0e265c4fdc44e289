//! Comparing a field with its old self as the server does: by what it means, not by how it is spelled.

use crate::document::{Node, decode_base64};
use crate::rules::builtin::resources;
use crate::rules::kit::expect::{Filled, each};
use crate::rules::kit::lookup::Lookup;
use crate::schema::builtin::Type;

/// One place in the new object and in the old.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub new: Node<'a>,
    pub old: Node<'a>,
    pub of: Type,
    /// The key or, for an item of a list, the list's key. A node that is absent cannot say.
    pub name: &'a str,
}

/// Fields in which `false`, `0` or `""` says something else than leaving them out. In any other, the two are taken
/// for the same, which can miss a change and cannot invent one.
const ZERO_MATTERS: &[&str] = &[
    "activeDeadlineSeconds",
    "adminAccess",
    "allowPrivilegeEscalation",
    "automountServiceAccountToken",
    "backoffLimitPerIndex",
    "completions",
    "enableServiceLinks",
    "fsGroup",
    "hostProcess",
    "hostUsers",
    "mode",
    "optional",
    "priority",
    "privileged",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "setHostnameAsFQDN",
    "shareProcessNamespace",
    "sizeLimit",
    "storageClassName",
    "succeededCount",
    "tolerationSeconds",
    "volumeAttributesClassName",
];

const ALWAYS_THERE: &[&str] =
    &["metadata", "spec", "status", "preference", "podAffinityTerm", "regarding", "deprecatedSource"];

impl<'a> Pair<'a> {
    pub fn get(self, key: &'a str) -> Pair<'a> {
        let of = match self.of {
            Type::Struct(shape) => shape.field(key).map_or(Type::Any, |field| field.of()),
            Type::Map(values) => *values,
            _ => Type::Any,
        };
        Pair { new: self.new.get(key), old: self.old.get(key), of, name: key }
    }

    pub fn dig(self, path: &'a str) -> Pair<'a> {
        path.split('.').fold(self, Pair::get)
    }

    /// Whether the two stand for the same place.
    pub fn is(self, other: Pair) -> bool {
        (self.new.id(), self.old.id()) == (other.new.id(), other.old.id())
    }

    /// The items of two lists, as far as both go.
    pub fn items(self) -> impl Iterator<Item = Pair<'a>> {
        let of = self.item_type();
        self.new.items().zip(self.old.items()).map(move |(new, old)| Pair { new, old, of, ..self })
    }

    /// The items that both lists have, told apart by their field `key`.
    pub fn items_by(self, key: &'a str) -> impl Iterator<Item = Pair<'a>> {
        let (of, olds) = (self.item_type(), Lookup::of(each(self.old, key)));
        self.new
            .items()
            .filter_map(move |new| Some(Pair { new, old: olds.get(&new.get(key).str())?.parent()?, of, ..self }))
    }

    fn item_type(self) -> Type {
        if let Type::List(item) = self.of { *item } else { Type::Any }
    }

    /// The entries that either side has.
    pub fn entries(self) -> impl Iterator<Item = Pair<'a>> {
        let removed = self.old.entries().filter(move |(key, _)| self.new.find(key).is_none());
        self.new.entries().chain(removed).map(move |(key, _)| self.get(key))
    }

    /// Whether this is a struct that the server always has, so that an empty one is the same as none.
    fn is_always_there(self) -> bool {
        match self.name {
            // Those of a whole pod are optional.
            "resources" => self.new.parent().is_none_or(|holder| holder.find("containers").is_none()),
            name => ALWAYS_THERE.contains(&name),
        }
    }

    pub fn is_changed(self) -> bool {
        self.change(&|_| false).is_some()
    }

    /// The first place at or below this one where the two differ, leaving out the places that `may_change`.
    pub fn change(self, may_change: &dyn Fn(Pair) -> bool) -> Option<Pair<'a>> {
        if may_change(self) {
            return None;
        }
        let is_one_sided = self.new.is_set() != self.old.is_set();
        let differs = match self.of {
            Type::List(_) if self.new.len() != self.old.len() => true,
            Type::List(_) => return self.items().find_map(|item| item.change(may_change)),
            Type::Map(_) => {
                let comes_or_goes = |entry: Pair| entry.new.exists() != entry.old.exists() && !may_change(entry);
                return self.entries().find_map(|it| if comes_or_goes(it) { Some(it) } else { it.change(may_change) });
            }
            Type::Struct(_) => {
                let inner = self.entries().find_map(|entry| entry.change(may_change));
                if !is_one_sided || self.is_always_there() {
                    return inner;
                }
                // A struct that holds only what may change can come and go with it.
                inner.is_some() || !self.entries().any(may_change)
            }
            _ if is_one_sided => ZERO_MATTERS.contains(&self.name) || self.new.is_filled() || self.old.is_filled(),
            _ if self.new.same(self.old) => false,
            Type::Quantity => resources::amount(self.new) != resources::amount(self.old),
            Type::Bytes => decode_base64(self.new.str()) != decode_base64(self.old.str()),
            _ => true,
        };
        differs.then_some(self)
    }
}
