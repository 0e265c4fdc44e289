//! What a field may hold, whether its kind is built in or has a CRD.

use std::path::Path;

use crate::admission::admit;
use crate::cluster::Cluster;
use crate::document::{Document, FieldPath, Node, Segment, split_api_version};
use crate::request::Request;
use crate::schema::builtin::{self, Type};
use crate::schema::{Schema, SchemaType, fission};
use crate::version::Version;

#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Builtin(Type),
    Custom(&'a Schema),
}

pub(super) struct Field<'a> {
    pub name: &'a str,
    pub shape: Shape<'a>,
    /// Known only of a CRD. What the OpenAPI document says of built-in kinds is not what the server enforces.
    pub is_required: bool,
}

/// One field of one object.
pub(super) struct Spot<'a> {
    pub cluster: &'a Cluster,
    pub file: &'a Path,
    pub object: Document,
    pub path: FieldPath,
}

impl<'a> Spot<'a> {
    /// `node` lies in a document of `file`, which may be a `List`.
    pub fn of(node: Node, cluster: &'a Cluster, file: &'a Path) -> Spot<'a> {
        let (root, path) = (node.document().root(), node.path());
        let (object, path) = match path.segments() {
            [Segment::Key(items), Segment::Index(index), rest @ ..] if items == "items" => {
                (root.get("items").item(*index).unwrap_or(root), rest.to_vec().into())
            }
            _ => (root, path),
        };
        Spot { cluster, file, object: object.to_document(), path }
    }

    pub fn shape(&self) -> Option<Shape<'a>> {
        let ((group, version), kind) = (split_api_version(self.object.api_version()), self.object.kind());
        let defined =
            || self.cluster.definition(group, kind, Some(self.file))?.served(version).map(|(_, schema)| schema);
        let root = match builtin::kind(group, version, kind) {
            Some(kind) => Shape::Builtin(Type::Struct(kind.shape)),
            None => Shape::Custom(defined().or_else(|| fission::kind(group, kind).map(fission::Kind::schema))?),
        };
        self.path.segments().iter().try_fold(root, Shape::child)
    }

    /// The values that the field may have, if they can be listed.
    pub fn choices(&self) -> Vec<String> {
        match self.shape() {
            Some(Shape::Custom(Schema { allowed: Some(allowed), .. })) => {
                let written = |item: Node| item.as_str().map_or_else(|| item.to_json().to_string(), str::to_owned);
                allowed.root().items().map(written).collect()
            }
            Some(Shape::Builtin(Type::String) | Shape::Custom(Schema { of: SchemaType::String, .. })) => self.probe(),
            _ => Vec::new(),
        }
    }

    /// No table has the enums of built-in kinds, and some depend on other fields. The rules name them when they are
    /// given a wrong value.
    fn probe(&self) -> Vec<String> {
        let mut object = self.object.clone();
        let Some(field) = object.root().nearest(&self.path).0.id() else { return Vec::new() };
        object.replace(field, "?");
        let findings = admit(&Request::create(&object), self.cluster).findings.into_iter();
        let choices = findings.filter(|it| it.path == self.path).map(|it| it.choices).find(|it| !it.is_empty());
        choices.into_iter().flatten().filter(|choice| !choice.is_empty()).collect()
    }
}

impl<'a> Shape<'a> {
    fn child(self, segment: &Segment) -> Option<Shape<'a>> {
        match (self, segment) {
            (Shape::Builtin(Type::Struct(shape) | Type::StructOr(shape, _)), Segment::Key(key)) => {
                shape.field(key).map(|field| Shape::Builtin(field.of()))
            }
            (Shape::Builtin(Type::StructOr(_, other)), _) => Shape::Builtin(*other).child(segment),
            (Shape::Builtin(Type::Map(of)), Segment::Key(_)) | (Shape::Builtin(Type::List(of)), Segment::Index(_)) => {
                Some(Shape::Builtin(*of))
            }
            (Shape::Builtin(_), _) => None,
            (Shape::Custom(schema), Segment::Key(key)) if schema.is_implicit(key) => Shape::implicit(key),
            (Shape::Custom(schema), Segment::Key(key)) => schema.field(key).map(Shape::Custom),
            (Shape::Custom(schema), Segment::Index(_)) => schema.items().map(Shape::Custom),
        }
    }

    fn implicit(key: &str) -> Option<Shape<'a>> {
        Some(Shape::Builtin(if key == "metadata" {
            Type::Struct(builtin::shape("meta.v1.ObjectMeta")?)
        } else {
            Type::String
        }))
    }

    /// The fields that every object has.
    pub fn implicit_fields() -> impl Iterator<Item = Field<'a>> {
        let field = |name| Some(Field { name, shape: Shape::implicit(name)?, is_required: true });
        ["apiVersion", "kind", "metadata"].into_iter().filter_map(field)
    }

    pub fn fields(self, version: Version) -> Vec<Field<'a>> {
        match self {
            Shape::Builtin(Type::Struct(shape) | Type::StructOr(shape, _)) => {
                let served = shape.fields().iter().filter(|field| field.releases.contains(version));
                served
                    .map(|field| Field { name: field.name(), shape: Shape::Builtin(field.of()), is_required: false })
                    .collect()
            }
            Shape::Builtin(_) => Vec::new(),
            Shape::Custom(schema) => {
                let own = schema.properties.iter().filter(|(name, _)| !schema.is_implicit(name));
                let own = own.map(|(name, it)| Field {
                    name,
                    shape: Shape::Custom(it),
                    is_required: schema.required.contains(name),
                });
                Shape::implicit_fields().filter(|_| schema.is_resource).chain(own).collect()
            }
        }
    }

    pub fn is_boolean(self) -> bool {
        matches!(self, Shape::Builtin(Type::Bool) | Shape::Custom(Schema { of: SchemaType::Boolean, .. }))
    }

    pub fn is_string(self) -> bool {
        matches!(self, Shape::Builtin(Type::String) | Shape::Custom(Schema { of: SchemaType::String, .. }))
    }

    /// Such as "list of Container".
    pub fn type_name(self) -> String {
        let name = match self {
            Shape::Builtin(Type::List(of)) => return format!("list of {}", Shape::Builtin(*of).type_name()),
            Shape::Builtin(Type::Map(of)) => return format!("map of {}", Shape::Builtin(*of).type_name()),
            Shape::Builtin(Type::Struct(shape) | Type::StructOr(shape, _)) => {
                shape.name().rsplit('.').next().unwrap_or("object")
            }
            Shape::Builtin(Type::String) => "string",
            Shape::Builtin(Type::Bool) => "boolean",
            Shape::Builtin(Type::Int32 | Type::Int64) => "integer",
            Shape::Builtin(Type::Float) => "number",
            Shape::Builtin(Type::Bytes) => "base64",
            Shape::Builtin(Type::Quantity) => "quantity",
            Shape::Builtin(Type::IntOrString) => "integer or string",
            Shape::Builtin(Type::Time | Type::MicroTime) => "time",
            Shape::Builtin(Type::Any) => "any value",
            Shape::Custom(schema) => match (schema.of, schema.items().or(schema.values()).map(Shape::Custom)) {
                (SchemaType::Array, Some(item)) => return format!("list of {}", item.type_name()),
                (SchemaType::Object, Some(value)) => return format!("map of {}", value.type_name()),
                (SchemaType::Array, None) => "list",
                (SchemaType::Object, None) => "object",
                (SchemaType::String, _) => "string",
                (SchemaType::Integer, _) => "integer",
                (SchemaType::Number, _) => "number",
                (SchemaType::Boolean, _) => "boolean",
                (SchemaType::IntOrString, _) => "integer or string",
                (SchemaType::Any, _) => "any value",
            },
        };
        name.to_owned()
    }
}
