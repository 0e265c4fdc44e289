//! Completing the names of fields and the values of enums.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::cursor::Cursor;
use super::positions::Encoding;
use super::shape::{Field, Shape, Spot};
use crate::cluster::Cluster;
use crate::document::{Node, split_api_version};
use crate::files::Source;
use crate::schema::builtin;
use crate::yaml;

const FIELD: u8 = 5;
const ENUM_MEMBER: u8 = 20;

pub(super) fn complete(source: &Source, offset: usize, cluster: &Cluster, encoding: Encoding) -> Vec<Value> {
    let Some(cursor) = Cursor::at(source, offset) else { return Vec::new() };
    let Some(node) = (if cursor.is_on_a_key() { cursor.node().parent() } else { Some(cursor.node()) }) else {
        return Vec::new();
    };
    let (spot, range) = (Spot::of(node, cluster, &source.origin), encoding.range(source, cursor.word.clone()));
    let edit = |text: String| json!({"range": range, "newText": text});

    // After a dash, only the schema tells whether a key or a value is being typed.
    let is_scalar_item = node.parent().is_some_and(Node::is_list) && spot.shape().is_some_and(Shape::is_string);
    if cursor.is_on_a_key() && !is_scalar_item {
        let item = |Field { name, shape, is_required }: Field| {
            let text = if cursor.has_colon || cursor.is_quoted { name.to_owned() } else { format!("{name}: ") };
            let order = format!("{}{name}", u8::from(!is_required));
            json!({"label": name, "kind": FIELD, "detail": shape.type_name(), "sortText": order, "textEdit": edit(text)})
        };
        return fields(&spot).into_iter().filter(|field| node.find(field.name).is_none()).map(item).collect();
    }
    let needs_quotes = !cursor.is_quoted && spot.shape().is_some_and(Shape::is_string);
    let item = |value: String| {
        // `True`, `Off` and `*` are strings only in quotes.
        let is_misread = yaml::resolve(&value).is_some() || !value.starts_with(char::is_alphanumeric);
        let text = if needs_quotes && is_misread { json!(value).to_string() } else { value.clone() };
        json!({"label": value, "kind": ENUM_MEMBER, "textEdit": edit(text)})
    };
    values(&spot).into_iter().map(item).collect()
}

fn fields<'a>(spot: &Spot<'a>) -> Vec<Field<'a>> {
    // Any other YAML file gets nothing.
    let has_begun =
        !spot.object.api_version().is_empty() || !spot.object.kind().is_empty() || spot.object.root().len() == 1;
    match spot.shape() {
        Some(shape) => shape.fields(spot.cluster.version()),
        None => Shape::implicit_fields().filter(|_| spot.path.is_root() && has_begun).collect(),
    }
}

fn values(spot: &Spot) -> Vec<String> {
    let served = builtin::kinds().iter().filter(|kind| kind.releases.contains(spot.cluster.version()));
    let (api_version, kind) = (spot.object.api_version(), spot.object.kind());
    let (group, version) = split_api_version(api_version);
    let sorted = |values: BTreeSet<String>| values.into_iter().collect();
    match spot.path.to_string().as_str() {
        "kind" => {
            let own = served.filter(|it| api_version.is_empty() || (it.group, it.version) == (group, version));
            sorted(own.map(|it| it.kind).chain(spot.cluster.kinds_in(group)).map(str::to_owned).collect())
        }
        "apiVersion" => {
            let own = served.filter(|it| kind.is_empty() || it.kind == kind);
            sorted(own.map(|it| format!("{}/{}", it.group, it.version).trim_start_matches('/').to_owned()).collect())
        }
        _ if spot.shape().is_some_and(Shape::is_boolean) => vec!["true".into(), "false".into()],
        _ => spot.choices(),
    }
}
