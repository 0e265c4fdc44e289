//! Fission's kinds and their schemas: its own fields from `fission.yaml`, and Kubernetes's from the built-in tables.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::builtin::{self, Field, Struct, Type};
use super::structural::{Additional, ListType, Schema, SchemaType};
use crate::document::Document;

/// Fission's CRDs are generated from the types of this Kubernetes release, whatever the cluster runs.
const GENERATED_FROM: u8 = 36;

/// Later tables also count as required what only declarative validation requires, which a CRD does not get.
const LAST_WITHOUT_DECLARED: u8 = 34;

/// The defaults that bear on a verdict, since they are keys of lists.
const DEFAULTS: [(&str, &str, &str); 2] =
    [("core.v1.ContainerPort", "protocol", "TCP"), ("core.v1.LocalObjectReference", "name", "")];

static SOURCE: LazyLock<Vec<Document>> =
    LazyLock::new(|| Document::parse(include_str!("fission.yaml")).unwrap_or_default());

pub(crate) const GROUP: &str = "fission.io";
pub(crate) const VERSION: &str = "v1";

pub(crate) struct Kind {
    pub name: &'static str,
    pub plural: &'static str,
    schema: OnceLock<Schema>,
}

pub(crate) static KINDS: [Kind; 9] = [
    Kind::new("Function", "functions"),
    Kind::new("Environment", "environments"),
    Kind::new("Package", "packages"),
    Kind::new("HTTPTrigger", "httptriggers"),
    Kind::new("KubernetesWatchTrigger", "kuberneteswatchtriggers"),
    Kind::new("MessageQueueTrigger", "messagequeuetriggers"),
    Kind::new("TimeTrigger", "timetriggers"),
    Kind::new("CanaryConfig", "canaryconfigs"),
    Kind::new("FissionTenant", "fissiontenants"),
];

impl Kind {
    const fn new(name: &'static str, plural: &'static str) -> Kind {
        Kind { name, plural, schema: OnceLock::new() }
    }

    pub fn is_namespaced(&self) -> bool {
        self.name != "FissionTenant"
    }

    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| of_kind(self.name))
    }
}

pub(crate) fn kind(group: &str, name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| group == GROUP && kind.name == name)
}

/// The schema of a whole object of this kind.
fn of_kind(kind: &str) -> Schema {
    let builder = Builder::default();
    let status = builder.named(&format!("{kind}Status")).or_else(|| builder.named("Status"));
    let parts = [("spec", builder.named(kind)), ("status", status)];
    Schema {
        is_resource: true,
        required: vec!["spec".into()],
        properties: parts.into_iter().filter_map(|(name, schema)| Some((name.into(), schema?))).collect(),
        ..Schema::of(SchemaType::Object)
    }
}

#[derive(Default)]
struct Builder {
    built: RefCell<HashMap<String, Arc<Schema>>>,
}

impl Builder {
    fn named(&self, name: &str) -> Option<Arc<Schema>> {
        if let Some(built) = self.built.borrow().get(name) {
            return Some(built.clone());
        }
        let schema = Arc::new(match SOURCE.first()?.root().find(name) {
            Some(node) => Schema::read(node, &|name| self.named(name)),
            // In a CRD, the metadata of a template is an object without fields.
            None if name == "meta.v1.ObjectMeta" => Schema::of(SchemaType::Object),
            None => self.of_struct(builtin::shape(name)?),
        });
        self.built.borrow_mut().insert(name.into(), schema.clone());
        Some(schema)
    }

    fn of_struct(&self, shape: &Struct) -> Schema {
        let mut schema = Schema::of(SchemaType::Object);
        for field in shape.fields().iter().filter(|field| field.releases.last >= GENERATED_FROM) {
            let default = DEFAULTS.iter().find(|(of, name, _)| (*of, *name) == (shape.name(), field.name()));
            let of = match default {
                Some(&(.., default)) => Some(Arc::new(Schema {
                    default: Some(Document::new(default).into()),
                    ..Schema::of(SchemaType::String)
                })),
                None => self.of_type(field.of(), Some(field)),
            };
            schema.properties.extend(of.map(|of| (field.name().into(), of)));
            if field.required.first <= field.releases.first.max(LAST_WITHOUT_DECLARED)
                && field.required.last >= GENERATED_FROM
            {
                schema.required.push(field.name().into());
            }
        }
        schema.properties.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        schema
    }

    fn of_type(&self, of: Type, field: Option<&Field>) -> Option<Arc<Schema>> {
        Some(Arc::new(match of {
            Type::Struct(shape) => return self.named(shape.name()),
            Type::String | Type::Bytes | Type::Time | Type::MicroTime => return self.named("string"),
            Type::Bool => return self.named("bool"),
            Type::Int32 => return self.named("int32"),
            Type::Int64 => return self.named("int"),
            Type::Quantity => return self.named("quantity"),
            Type::Float => Schema::of(SchemaType::Number),
            Type::IntOrString => Schema { format: "go-int32".into(), ..Schema::of(SchemaType::IntOrString) },
            Type::Any | Type::StructOr(..) => Schema { preserves_unknown: true, ..Schema::default() },
            Type::Map(value) => {
                Schema { additional: Additional::Schema(self.of_type(*value, None)?), ..Schema::of(SchemaType::Object) }
            }
            Type::List(item) => {
                let list_type = match field {
                    Some(field) if field.is_set => ListType::Set,
                    Some(field) if !field.list_keys().is_empty() => {
                        ListType::Map(field.list_keys().iter().map(|&key| key.into()).collect())
                    }
                    _ => ListType::Atomic,
                };
                Schema { items: self.of_type(*item, None), list_type, ..Schema::of(SchemaType::Array) }
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Node;

    fn references<'a>(node: Node<'a>, found: &mut Vec<&'a str>) {
        found.extend(node.get("$ref").as_str());
        node.children().for_each(|child| references(child, found));
    }

    #[test]
    fn every_kind_and_every_reference_has_a_schema() {
        let mut names: Vec<&str> = KINDS.iter().map(|kind| kind.name).collect();
        references(SOURCE[0].root(), &mut names);
        let builder = Builder::default();
        names.retain(|name| builder.named(name).is_none());
        assert_eq!(names, [""; 0]);
    }
}
