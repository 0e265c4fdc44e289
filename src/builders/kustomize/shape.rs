//! The fields of a kustomization and of the other settings that kustomize reads, and checking a document against them.

use super::fault::{Fault, Outcome, doubt, fail};
use crate::document::{Node, Value, quoted};

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Text,
    Bool,
    Int,
    /// A map of strings.
    Texts,
    List(&'static Shape),
    /// A map with the fields of all these groups.
    Fields(&'static [Group]),
}

type Group = &'static [(&'static str, Shape)];
use Shape::{Any, Bool, Fields, Int, List, Text, Texts};

const STRINGS: Shape = List(&Text);
const TYPES: Group = &[("group", Text), ("version", Text), ("kind", Text)];
const NAMES: Group = &[("name", Text), ("namespace", Text)];
const METADATA: Group = &[("labels", Texts), ("annotations", Texts)];
const SPECS: Shape = List(&Fields(&[TYPES, &[("path", Text), ("create", Bool)]]));
const SELECTOR: Shape = Fields(&[TYPES, NAMES, &[("labelSelector", Text), ("annotationSelector", Text)]]);
const PATCH: Group = &[
    ("path", Text),
    ("patch", Text),
    ("target", SELECTOR),
    ("options", Fields(&[&[("allowNameChange", Bool), ("allowKindChange", Bool)]])),
];
const IMAGE: Shape =
    Fields(&[&[("name", Text), ("newName", Text), ("newTag", Text), ("tagSuffix", Text), ("digest", Text)]]);
const REPLICA: Shape = Fields(&[&[("name", Text), ("count", Int)]]);
const FIELD_OPTIONS: Shape = Fields(&[&[("delimiter", Text), ("index", Int), ("encoding", Text), ("create", Bool)]]);
const TARGET: Group =
    &[("select", SELECTOR), ("reject", List(&SELECTOR)), ("fieldPaths", STRINGS), ("options", FIELD_OPTIONS)];
const REPLACEMENT_FIELDS: Group = &[
    ("source", Fields(&[TYPES, NAMES, &[("fieldPath", Text), ("options", FIELD_OPTIONS)]])),
    ("sourceValue", Text),
    ("targets", List(&Fields(&[TARGET]))),
];
const REPLACEMENTS: Shape = List(&Fields(&[REPLACEMENT_FIELDS, &[("path", Text)]]));
const OPTIONS: Shape = Fields(&[METADATA, &[("disableNameSuffixHash", Bool), ("immutable", Bool)]]);
const GENERATOR: Group = &[
    ("behavior", Text),
    ("literals", STRINGS),
    ("files", STRINGS),
    ("envs", STRINGS),
    ("env", Text),
    ("options", OPTIONS),
];
const LABEL: Group = &[("pairs", Texts), ("includeSelectors", Bool), ("includeTemplates", Bool), ("fields", SPECS)];
const VAR: Group = &[
    ("name", Text),
    ("objref", Fields(&[TYPES, NAMES, &[("apiVersion", Text)]])),
    ("fieldref", Fields(&[&[("fieldPath", Text)]])),
];
const SORTING: Group =
    &[("order", Text), ("legacySortOptions", Fields(&[&[("orderFirst", STRINGS), ("orderLast", STRINGS)]]))];
const CHART: Group = &[
    ("version", Text),
    ("repo", Text),
    ("releaseName", Text),
    ("additionalValuesFiles", STRINGS),
    ("valuesFile", Text),
    ("valuesInline", Any),
    ("valuesMerge", Text),
    ("includeCRDs", Bool),
    ("skipHooks", Bool),
    ("apiVersions", STRINGS),
    ("kubeVersion", Text),
    ("nameTemplate", Text),
    ("skipTests", Bool),
    ("debug", Bool),
    ("devel", Bool),
];

pub(super) const KUSTOMIZATION: Shape = Fields(&[&[
    ("apiVersion", Text),
    ("kind", Text),
    ("metadata", Fields(&[NAMES, METADATA])),
    ("resources", STRINGS),
    ("namespace", Text),
    ("patches", List(&Fields(&[PATCH]))),
    ("components", STRINGS),
    ("bases", STRINGS),
    ("buildMetadata", STRINGS),
    ("commonAnnotations", Texts),
    ("commonLabels", Texts),
    ("configMapGenerator", List(&Fields(&[NAMES, GENERATOR]))),
    ("configurations", STRINGS),
    ("crds", STRINGS),
    ("generatorOptions", OPTIONS),
    ("generators", STRINGS),
    ("helmChartInflationGenerator", List(&Any)),
    ("helmCharts", List(&Fields(&[NAMES, CHART]))),
    ("helmGlobals", Fields(&[&[("chartHome", Text), ("configHome", Text)]])),
    ("images", List(&IMAGE)),
    ("imageTags", List(&IMAGE)),
    ("labels", List(&Fields(&[LABEL]))),
    ("namePrefix", Text),
    ("nameSuffix", Text),
    ("openapi", Texts),
    ("patchesJson6902", List(&Fields(&[PATCH]))),
    ("patchesStrategicMerge", STRINGS),
    ("replacements", REPLACEMENTS),
    ("replicas", List(&REPLICA)),
    ("secretGenerator", List(&Fields(&[NAMES, GENERATOR, &[("type", Text)]]))),
    ("sortOptions", Fields(&[SORTING])),
    ("transformers", STRINGS),
    ("validators", STRINGS),
    ("vars", List(&Fields(&[VAR]))),
]]);

/// A file that `configurations` names.
pub(super) const CONFIGURATION: Shape = Fields(&[&[
    ("namePrefix", SPECS),
    ("nameSuffix", SPECS),
    ("namespace", SPECS),
    ("commonLabels", SPECS),
    ("labels", SPECS),
    ("templateLabels", SPECS),
    ("commonAnnotations", SPECS),
    ("varReference", SPECS),
    ("images", SPECS),
    ("replicas", SPECS),
    ("nameReference", List(&Fields(&[TYPES, &[("fieldSpecs", SPECS)]]))),
]]);

pub(super) const REPLACEMENT: Shape = Fields(&[REPLACEMENT_FIELDS]);

/// The settings of any built-in transformer.
pub(super) const TRANSFORMER: Shape = Fields(&[
    PATCH,
    METADATA,
    &[
        ("metadata", Fields(&[NAMES, METADATA])),
        ("fieldSpecs", SPECS),
        ("imageTag", IMAGE),
        ("jsonOp", Text),
        ("patches", Text),
        ("paths", STRINGS),
        ("prefix", Text),
        ("replacements", REPLACEMENTS),
        ("replica", REPLICA),
        ("setRoleBindingSubjects", Text),
        ("suffix", Text),
        ("unsetOnly", Bool),
    ],
]);

pub(super) const BUILT_IN_GENERATOR: Shape =
    Fields(&[NAMES, GENERATOR, &[("type", Text), ("metadata", Fields(&[NAMES]))]]);

/// How kustomize reads a kind of settings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    /// An unknown field and a wrong type are errors.
    Strict,
    /// An unknown field is an error. A number or a boolean may be taken for a string.
    Converting,
    /// The same, and an unknown field is passed over.
    Lenient,
    /// The same, and a key in another case is unknown.
    CaseSensitive,
}

/// Go compares keys under Unicode case folding, in which two letters outside ASCII equal ones inside it.
pub(super) fn is_same_key(written: &str, name: &str) -> bool {
    let fold = |c: char| match c {
        '\u{17f}' => 's',
        '\u{212a}' => 'k',
        other => other.to_ascii_lowercase(),
    };
    written.eq_ignore_ascii_case(name) || !written.is_ascii() && written.chars().map(fold).eq(name.chars().map(fold))
}

/// The field `name` of some settings, in whatever case it is written.
pub(super) fn field<'a>(settings: Node<'a>, name: &'static str) -> Node<'a> {
    let folded = || settings.entries().find(|(key, _)| is_same_key(key, name)).map(|(_, value)| value);
    settings.find(name).or_else(folded).unwrap_or(settings.get(name))
}

impl Shape {
    pub fn check(self, node: Node, reader: Reader) -> Outcome {
        let wanted = match (self, node.value()) {
            (Any, _) | (_, Value::Null | Value::Absent) => return Ok(()),
            (Text, Value::Str(_)) | (Bool, Value::Bool(_)) | (Int, Value::Int(_)) => return Ok(()),
            (Texts, Value::Map) => return node.children().try_for_each(|value| Text.check(value, reader)),
            (List(item), Value::List) => return node.items().try_for_each(|each| item.check(each, reader)),
            (Fields(groups), Value::Map) => return check_fields(groups, node, reader),
            (Text, _) if node.is_scalar() && reader != Reader::Strict => {
                return doubt(node, "kustomize wants a string here, and may or may not make one of this");
            }
            (Text, _) => "a string",
            (Bool, _) => "`true` or `false`",
            (Int, _) => "a whole number",
            (List(_), _) => "a list",
            (Texts | Fields(_), _) => "a map",
        };
        let help = match self {
            Text if node.is_scalar() => "put it in quotes",
            Text => "if this is YAML to be taken as text, start it with `|`",
            Bool | Int => "write it without quotes",
            List(_) => "start each item with `-`",
            _ => "write it as `key: value`",
        };
        fail(node, format!("kustomize wants {wanted} here, and this is {}", node.type_name()), help)
    }
}

fn check_fields(groups: &[Group], map: Node, reader: Reader) -> Outcome {
    let fields = || groups.iter().copied().flatten();
    for (key, value) in map.entries() {
        match fields().find(|(name, _)| is_same_key(key, name)) {
            Some((name, _)) if key != *name && field(map, name).id() != value.id() => {
                return doubt(value.stretch(true), format!("`{name}` is there twice, in different case"));
            }
            Some((name, _)) if key != *name && reader == Reader::CaseSensitive => {
                return doubt(value.stretch(true), format!("kustomize passes over this key, unless it is `{name}`"));
            }
            Some((_, shape)) => shape.check(value, reader)?,
            None if matches!(reader, Reader::Lenient | Reader::CaseSensitive) => {}
            None => {
                let nearest = fields().map(|(name, _)| (strsim::osa_distance(key, name), name)).min();
                let help = match nearest.filter(|(distance, _)| *distance <= 2 + key.len() / 6) {
                    Some((_, name)) => format!("did you mean `{name}`?"),
                    None => "remove it, or check its indentation".to_owned(),
                };
                let message = format!("kustomize knows no field {} here", quoted(key));
                return Err(Fault::new(value.stretch(true), message).help(help).fails());
            }
        }
    }
    Ok(())
}
