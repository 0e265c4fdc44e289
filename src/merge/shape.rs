//! What server-side apply knows of a value: whether it is replaced whole, and what tells a list's items apart.

use std::fmt::Write;

use crate::document::{Node, Value};
use crate::schema::builtin::{Field, Struct, Type};
use crate::schema::{self, ListType, Schema};

/// The structs that the OpenAPI document marks with `x-kubernetes-map-type: atomic`, in whichever API version.
const ATOMIC_STRUCTS: [&str; 24] = [
    "ConfigMapKeySelector",
    "EndpointAddress",
    "EndpointPort",
    "FileKeySelector",
    "LabelSelector",
    "LocalObjectReference",
    "MatchResources",
    "NamedRuleWithOperations",
    "NodeSelector",
    "NodeSelectorTerm",
    "ObjectFieldSelector",
    "ObjectReference",
    "OwnerReference",
    "ParamKind",
    "ParamRef",
    "ResourceFieldSelector",
    "RoleRef",
    "ScopeSelector",
    "SecretKeySelector",
    "SecretReference",
    "ServiceBackendPort",
    "TopologySelectorTerm",
    "TypedLocalObjectReference",
    "Variable",
];
/// Those whose namesakes in other groups or versions are not atomic.
const ATOMIC_IN_ONE_API: [&str; 2] = ["autoscaling.v1.CrossVersionObjectReference", "rbac.v1.Subject"];

/// The last release whose tables come from a server, which alone tells the type of a list.
const LAST_WITH_LIST_TYPES: u8 = 34;

#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// With the field that has this type, unless it is an item or a map's value.
    Builtin(Type, Option<&'static Field>),
    Custom(&'a Schema),
    /// Maps are merged by key, and lists are replaced.
    Unknown,
}

impl<'a> Shape<'a> {
    pub fn of_struct(shape: &'static Struct) -> Shape<'static> {
        Shape::Builtin(Type::Struct(shape), None)
    }

    pub fn field(self, key: &str) -> Shape<'a> {
        let shape = match self {
            Shape::Builtin(Type::Struct(shape), _) => {
                shape.field(key).map(|field| Shape::Builtin(field.of(), Some(field)))
            }
            Shape::Builtin(Type::Map(value), _) => Some(Shape::Builtin(*value, None)),
            Shape::Custom(schema) if key == "metadata" && schema.is_resource => {
                schema::builtin::shape("meta.v1.ObjectMeta").map(Shape::of_struct)
            }
            Shape::Custom(schema) => schema.field(key).map(Shape::Custom),
            _ => None,
        };
        shape.unwrap_or(Shape::Unknown)
    }

    pub fn item(self) -> Shape<'a> {
        match self {
            Shape::Builtin(Type::List(item), _) => Shape::Builtin(*item, None),
            Shape::Custom(schema) => schema.items().map_or(Shape::Unknown, Shape::Custom),
            _ => Shape::Unknown,
        }
    }

    /// Whether this is a list whose items are merged one by one: a set, or one with keys.
    pub fn is_associative(self) -> bool {
        match self {
            Shape::Builtin(_, Some(field)) => field.is_set || !field.list_keys().is_empty(),
            Shape::Custom(schema) => !matches!(schema.list_type, ListType::Atomic),
            _ => false,
        }
    }

    /// Whether this is surely a list that is replaced whole. The tables do not say so of the newest fields.
    pub fn is_atomic_list(self) -> bool {
        match self {
            Shape::Builtin(_, Some(field)) if field.releases.first > LAST_WITH_LIST_TYPES => false,
            Shape::Unknown => false,
            _ => !self.is_associative(),
        }
    }

    /// Whether this is a map or a struct that is replaced whole.
    pub fn is_atomic_map(self) -> bool {
        match self {
            Shape::Builtin(Type::Struct(shape), field) => {
                let name = shape.name().rsplit('.').next().unwrap_or_default();
                let is_atomic = ATOMIC_STRUCTS.contains(&name) || ATOMIC_IN_ONE_API.contains(&shape.name());
                is_atomic && field.is_none_or(|field| field.name() != "claimRef")
            }
            Shape::Builtin(Type::Map(_), Some(field)) => matches!(field.name(), "nodeSelector" | "selector"),
            Shape::Custom(schema) => schema.is_atomic,
            _ => false,
        }
    }

    /// The fields that tell this list's items apart. A set has none.
    pub fn keys(self) -> Vec<&'a str> {
        match self {
            Shape::Builtin(_, Some(field)) => field.list_keys().to_vec(),
            Shape::Custom(Schema { list_type: ListType::Map(keys), .. }) => keys.iter().map(|key| &**key).collect(),
            _ => Vec::new(),
        }
    }

    /// A text that two items of this list share exactly if they count as the same. An item may have none.
    pub fn identity(self, item: Node) -> Option<String> {
        let keys = self.keys();
        if keys.is_empty() {
            return item.is_set().then(|| item.to_json().to_string());
        }
        let (mut identity, mut has_key) = (String::new(), false);
        for key in keys {
            let value = item.find(key).map_or_else(|| self.default_key(key), Node::value);
            has_key |= value != Value::Absent;
            let _ = write!(identity, "{value:?},");
        }
        (has_key && item.is_map()).then_some(identity)
    }

    /// What a key that an item leaves out counts as.
    fn default_key(self, key: &str) -> Value<'a> {
        match (self.item(), self.item().field(key)) {
            (_, Shape::Custom(schema)) => schema.default.as_ref().map_or(Value::Absent, |it| it.root().value()),
            (Shape::Builtin(Type::Struct(item), _), _) if item.name() == "core.v1.ObjectReference" => Value::Absent,
            (_, Shape::Builtin(Type::String, _)) => Value::Str(if key == "protocol" { "TCP" } else { "" }),
            _ => Value::Int(0),
        }
    }
}
