//! The `openAPIV3Schema` of a CRD, read into a tree that is quick to walk.

use std::sync::{Arc, LazyLock};

use crate::document::{Document, Node, Value};

/// What a schema's `type` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SchemaType {
    /// No type is given.
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
}

/// What an object says about the keys that are not among its `properties`.
#[derive(Debug, Default)]
pub(crate) enum Additional {
    #[default]
    Unset,
    Allowed,
    Forbidden,
    Schema(Arc<Schema>),
}

#[derive(Debug, Default)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are told apart by these fields.
    Map(Vec<Box<str>>),
}

/// Bounds on a length or a count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    pub min: Option<i64>,
    pub max: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub value: f64,
    pub exclusive: bool,
}

/// An entry of `x-kubernetes-validations`. Its expressions stay text until a value reaches them.
#[derive(Debug)]
pub(crate) struct Validation {
    pub rule: Box<str>,
    pub message: Box<str>,
    pub message_expression: Box<str>,
    pub field_path: Box<str>,
    pub optional_old_self: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Schema {
    pub of: SchemaType,
    pub format: Box<str>,
    pub nullable: bool,
    pub preserves_unknown: bool,
    /// The value is a Kubernetes object, whose `apiVersion`, `kind` and `metadata` need no declaration.
    pub is_resource: bool,
    /// As written, without the defaults of its own fields.
    pub default: Option<Box<Document>>,
    /// The list that `enum` gives.
    pub allowed: Option<Box<Document>>,
    pub pattern: Box<str>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,
    pub length: Limits,
    pub item_count: Limits,
    pub property_count: Limits,
    pub required: Vec<Box<str>>,
    /// Sorted by name.
    pub properties: Vec<(Box<str>, Arc<Schema>)>,
    pub additional: Additional,
    pub items: Option<Arc<Schema>>,
    pub list_type: ListType,
    /// Server-side apply replaces this map whole.
    pub is_atomic: bool,
    pub all_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub one_of: Vec<Schema>,
    pub not: Option<Box<Schema>>,
    pub validations: Vec<Validation>,
    /// Whether this schema or one below it has `validations`.
    pub has_validations: bool,
    /// Whether a schema below this one is an embedded resource.
    pub has_embedded: bool,
}

/// Gives the schema that a `$ref` names.
pub(crate) type Resolve<'a> = &'a dyn Fn(&str) -> Option<Arc<Schema>>;

static STRING: LazyLock<Arc<Schema>> = LazyLock::new(|| Arc::new(Schema::of(SchemaType::String)));
static NAMES: LazyLock<Schema> = LazyLock::new(|| Schema {
    properties: ["generateName", "name"].map(|name| (name.into(), STRING.clone())).into(),
    ..Schema::of(SchemaType::Object)
});

impl Schema {
    pub fn of(of: SchemaType) -> Schema {
        Schema { of, ..Schema::default() }
    }

    /// Reads the schema of a whole custom resource.
    pub fn of_resource(node: Node<'_>) -> Schema {
        Schema { is_resource: true, ..Schema::read(node, &|_| None) }
    }

    /// Reads a schema, passing over whatever makes no sense: the CRD itself is validated elsewhere.
    pub fn read(node: Node<'_>, resolve: Resolve<'_>) -> Schema {
        let child = |node: Node<'_>| {
            node.get("$ref").as_str().and_then(resolve).unwrap_or_else(|| Arc::new(Schema::read(node, resolve)))
        };
        let branches = |list: Node<'_>| list.items().map(|branch| Schema::read(branch, resolve)).collect();
        let bound = |value: Node<'_>, flag| Some(Bound { value: number(value)?, exclusive: node.get(flag).bool() });
        let mut schema = Schema::default();
        for (keyword, value) in node.entries().filter(|(_, value)| value.is_set()) {
            match keyword {
                "type" => schema.of = type_named(value.str()),
                "format" => schema.format = value.str().into(),
                "nullable" => schema.nullable = value.bool(),
                "enum" if !value.is_empty() => schema.allowed = Some(Box::new(Document::new(value))),
                "default" => schema.default = Some(Box::new(Document::new(value))),
                "pattern" => schema.pattern = value.str().into(),
                "minimum" => schema.minimum = bound(value, "exclusiveMinimum"),
                "maximum" => schema.maximum = bound(value, "exclusiveMaximum"),
                "multipleOf" => schema.multiple_of = number(value),
                "minLength" => schema.length.min = value.as_int(),
                "maxLength" => schema.length.max = value.as_int(),
                "minItems" => schema.item_count.min = value.as_int(),
                "maxItems" => schema.item_count.max = value.as_int(),
                "minProperties" => schema.property_count.min = value.as_int(),
                "maxProperties" => schema.property_count.max = value.as_int(),
                "required" => schema.required = names(value),
                "properties" => schema.properties = value.entries().map(|(key, of)| (key.into(), child(of))).collect(),
                "additionalProperties" => {
                    schema.additional = match value.as_bool() {
                        Some(true) => Additional::Allowed,
                        Some(false) => Additional::Forbidden,
                        None => Additional::Schema(child(value)),
                    }
                }
                "items" if value.is_map() => schema.items = Some(child(value)),
                "allOf" => schema.all_of = branches(value),
                "anyOf" => schema.any_of = branches(value),
                "oneOf" => schema.one_of = branches(value),
                "not" => schema.not = Some(Box::new(Schema::read(value, resolve))),
                "x-kubernetes-preserve-unknown-fields" => schema.preserves_unknown = value.bool(),
                "x-kubernetes-embedded-resource" => schema.is_resource = value.bool(),
                "x-kubernetes-map-type" => schema.is_atomic = value.str() == "atomic",
                "x-kubernetes-list-type" => {
                    schema.list_type = match value.str() {
                        "set" => ListType::Set,
                        "map" => ListType::Map(names(node.get("x-kubernetes-list-map-keys"))),
                        _ => ListType::Atomic,
                    }
                }
                "x-kubernetes-validations" => schema.validations = value.items().map(Validation::read).collect(),
                _ => {}
            }
        }
        if node.get("x-kubernetes-int-or-string").bool() {
            schema.of = SchemaType::IntOrString;
        }
        schema.properties.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let below = schema.properties.iter().map(|(_, of)| &**of).chain(schema.items()).chain(schema.values());
        let has_validations = !schema.validations.is_empty() || below.clone().any(|of| of.has_validations);
        let has_embedded = below.into_iter().any(|of| of.is_resource || of.has_embedded);
        (schema.has_validations, schema.has_embedded) = (has_validations, has_embedded);
        schema
    }

    pub fn property(&self, name: &str) -> Option<&Schema> {
        let index = self.properties.binary_search_by(|(key, _)| (**key).cmp(name)).ok()?;
        Some(&self.properties[index].1)
    }

    /// The schema of a map's values.
    pub fn values(&self) -> Option<&Schema> {
        if let Additional::Schema(values) = &self.additional { Some(values) } else { None }
    }

    pub fn items(&self) -> Option<&Schema> {
        self.items.as_deref()
    }

    /// The schema of the value under `key`, whether this is an object or a map.
    pub fn field(&self, key: &str) -> Option<&Schema> {
        self.property(key).or(self.values())
    }

    /// Whether `key` is one of the three fields that every Kubernetes object has.
    pub fn is_implicit(&self, key: &str) -> bool {
        self.is_resource && matches!(key, "apiVersion" | "kind" | "metadata")
    }

    /// Whether this is a resource that does not itself declare all that a CEL rule can see of its identity.
    pub fn has_implied_identity(&self) -> bool {
        let has_names = |metadata: &Schema| NAMES.properties.iter().all(|(name, _)| metadata.property(name).is_some());
        let has_type = || ["apiVersion", "kind"].iter().all(|name| self.property(name).is_some());
        self.is_resource && !(has_type() && self.property("metadata").is_some_and(has_names))
    }

    /// The property as a CEL rule sees it: of an object's metadata, that is only the name and its prefix.
    pub fn visible_property(&self, name: &str) -> Option<&Schema> {
        match name {
            _ if !self.is_implicit(name) || !self.has_implied_identity() => self.property(name),
            "metadata" => Some(&NAMES),
            _ => Some(&STRING),
        }
    }

    /// Follows a rule's `fieldPath`, such as `.limits['cpu']`, to its keys and the schema at its end.
    pub fn follow(&self, path: &str) -> Option<(Vec<String>, &Schema)> {
        let (mut keys, mut schema, mut rest) = (Vec::new(), self, path);
        while !rest.is_empty() {
            let key;
            (key, rest) = match rest.strip_prefix('.') {
                Some(rest) => {
                    let (key, rest) = rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len()));
                    (Some(key).filter(|key| !key.is_empty())?.to_owned(), rest)
                }
                None => {
                    let (key, rest) = rest.strip_prefix("['")?.split_once("']")?;
                    (key.replace("\\'", "'").replace("\\\\", "\\"), rest)
                }
            };
            schema = match schema.field(&key) {
                None if matches!(schema.additional, Additional::Allowed) && schema.properties.is_empty() => &STRING,
                found => found?,
            };
            keys.push(key);
        }
        Some((keys, schema))
    }
}

impl Validation {
    fn read(node: Node<'_>) -> Validation {
        let text = |key| node.get(key).str().into();
        Validation {
            rule: text("rule"),
            message: text("message"),
            message_expression: text("messageExpression"),
            field_path: text("fieldPath"),
            optional_old_self: node.get("optionalOldSelf").bool(),
        }
    }
}

fn type_named(name: &str) -> SchemaType {
    match name {
        "object" => SchemaType::Object,
        "array" => SchemaType::Array,
        "string" => SchemaType::String,
        "integer" => SchemaType::Integer,
        "number" => SchemaType::Number,
        "boolean" => SchemaType::Boolean,
        _ => SchemaType::Any,
    }
}

fn names(list: Node<'_>) -> Vec<Box<str>> {
    list.items().map(|name| name.str().into()).collect()
}

fn number(node: Node<'_>) -> Option<f64> {
    match node.value() {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}
