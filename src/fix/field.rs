//! The fixes that concern one field. Each takes the node that the finding points at, in the file where it is written.

use super::change::{Change, Mend};
use crate::document::{FieldPath, Node, Segment, Style, Value, quoted, split_api_version};
use crate::finding::{Edit, Finding};
use crate::rules::common::decode::closest;
use crate::schema::builtin;
use crate::yaml::edit::Draft;

/// The fields of `metadata` that only the server writes.
const SERVER_FIELDS: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

pub(super) fn mend(finding: &Finding, node: Node) -> Option<Mend> {
    let Some(fix) = &finding.fix else { return nearest_choice(finding, node) };
    let id = node.id()?;
    let (title, changes) = match &fix.edit {
        Edit::Quote if is_bare(node) => ("Add quotes".to_owned(), vec![Change::Quote(id)]),
        Edit::Unquote if is_literal(node) => ("Remove the quotes".to_owned(), vec![Change::Unquote(id)]),
        Edit::Set(value) if is_literal(node) => {
            (format!("Write {}", quoted(value)), vec![Change::Set(id, value.clone())])
        }
        Edit::Rename(key) if node.parent()?.find(key).is_none() => {
            (format!("Rename the field to {}", quoted(key)), vec![Change::Rename(id, key.clone())])
        }
        Edit::Move(map) => {
            let place = if map.is_root() { "to the top".into() } else { format!("under `{map}`") };
            (format!("Move the field {place}"), moved(node, &finding.path, map)?)
        }
        Edit::RemoveServerFields => return without_server_fields(node),
        _ => return None,
    };
    Some(Mend { title, is_safe: fix.is_safe, changes })
}

/// Whether `node` is a number or a boolean with no tag before it.
fn is_bare(node: Node) -> bool {
    matches!(node.value(), Value::Bool(_) | Value::Int(_) | Value::Float(_))
        && node.style() == Style::Plain
        && node.as_written().is_some_and(|text| !text.starts_with('!'))
}

/// Whether `node` is a string with no variable in it, so that it is what was judged.
fn is_literal(node: Node) -> bool {
    node.as_str().is_some_and(|text| !text.contains('$'))
}

fn nearest_choice(finding: &Finding, node: Node) -> Option<Mend> {
    // Any short word is near any other.
    let is_near = |meant: &&str| node.str().len() > 2 && is_literal(node) || meant.eq_ignore_ascii_case(node.str());
    let meant = closest(node.as_str()?, finding.choices.iter().map(String::as_str)).filter(is_near)?;
    let changes = vec![Change::Set(node.id()?, meant.to_owned())];
    Some(Mend { title: format!("Write {}", quoted(meant)), is_safe: false, changes })
}

/// `from` and `map` are paths in the judged object. Only the way between them counts, since `node` may lie in a patch
/// or in a `List`.
fn moved(node: Node, from: &FieldPath, map: &FieldPath) -> Option<Vec<Change>> {
    let (from, to) = (from.segments(), map.segments());
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let above = std::iter::successors(Some(node), |node| node.parent()).nth(from.len() - shared)?;
    let way = FieldPath::from(to[shared..].to_vec()).join(node.key());
    let (home, is_taken) = above.nearest(&way);
    let missing = &way.segments()[home.path().segments().len() - above.path().segments().len()..];
    let missing: Vec<&str> = missing.iter().map(Segment::key).collect::<Option<_>>()?;
    let (key, inner) = missing.split_first().filter(|_| !is_taken)?;
    let value = Draft::Copy(node.id()?).under(inner);
    Some(match home.id() == node.parent()?.id() {
        true => vec![Change::Replace(node.id()?, (*key).to_owned(), value)],
        false => vec![Change::Put(home.id()?, (*key).to_owned(), value), Change::Remove(node.id()?)],
    })
}

/// `field` is one of them.
pub(super) fn without_server_fields(field: Node) -> Option<Mend> {
    let metadata = field.parent()?;
    let object = metadata.parent()?;
    let (group, kind) = (split_api_version(object.get("apiVersion").str()).0, object.get("kind").str());
    // Where `status` is no subresource, it is stored as it is sent.
    let has_status =
        builtin::versions_of(kind).iter().any(|it| it.has_status && [it.group, "extensions"].contains(&group));
    let fields =
        SERVER_FIELDS.iter().filter_map(|key| metadata.find(key)).chain(object.find("status").filter(|_| has_status));
    let changes = fields.filter_map(Node::id).map(Change::Remove).collect();
    Some(Mend { title: "Remove the fields that the server wrote".into(), is_safe: true, changes })
}
