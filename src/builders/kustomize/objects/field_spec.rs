//! Field specs, by which kustomize knows where a kind has its labels, images or references.

use std::sync::Arc;

use super::resource::Id;
use super::scalar;
use crate::builders::kustomize::fault::{Outcome, doubt, fail};
use crate::builders::kustomize::shape::field;
use crate::document::{Document, New, Node, NodeId, Origin, Value, quoted};

/// The most steps in a path, so that creating one cannot nest an object past the limit.
pub(crate) const MOST_STEPS: usize = 40;

/// A group, a version and a kind, each of which matches any if it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Types {
    pub group: Box<str>,
    pub version: Box<str>,
    pub kind: Box<str>,
}

impl Types {
    pub fn of(node: Node) -> Types {
        let [group, version, kind] = ["group", "version", "kind"].map(|name| field(node, name).str().into());
        Types { group, version, kind }
    }

    fn covers_parts(&self, group: &str, version: &str, kind: &str) -> bool {
        let fits = |own: &str, other: &str| own.is_empty() || own == other;
        fits(&self.kind, kind) && fits(&self.group, group) && fits(&self.version, version)
    }

    pub fn covers(&self, id: &Id) -> bool {
        (self.kind.is_empty() || *self.kind == *id.kind) && self.covers_parts(id.group(), id.version(), &id.kind)
    }
}

#[derive(Debug)]
pub(crate) struct FieldSpec {
    pub types: Types,
    /// Keys joined by `/`. Lists on the way are gone through.
    pub path: Box<str>,
    steps: Vec<String>,
    pub create: bool,
}

/// Splits at each `separator` that has no backslash before it.
pub(crate) fn split_path(path: &str, separator: char) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    for part in path.strip_prefix(separator).unwrap_or(path).split(separator) {
        match steps.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push(separator);
                last.push_str(part);
            }
            None => steps.push(part.to_owned()),
        }
    }
    steps
}

/// What to put at the end of a path that an object lacks, if the spec says so.
#[derive(Clone, Copy)]
pub(crate) struct Creation {
    /// `Map`, or `Null` for a scalar.
    pub value: Value<'static>,
    pub origin: Option<Origin>,
}

impl FieldSpec {
    pub fn new(types: Types, path: &str, create: bool) -> Arc<FieldSpec> {
        Arc::new(FieldSpec { types, path: path.into(), steps: split_path(path, '/'), create })
    }

    /// The specs in a list of a kustomization or a transformer.
    pub fn all_of(list: Node) -> Outcome<Vec<Arc<FieldSpec>>> {
        let read = |node: Node| {
            let spec = FieldSpec::new(Types::of(node), field(node, "path").str(), field(node, "create").bool());
            let is_key = |step: &String| {
                let step = step.strip_suffix("[]").unwrap_or(step);
                !matches!(step, "" | "-" | "*")
                    && step.trim() == step
                    && !step.starts_with('[')
                    && step.parse::<i64>().is_err()
            };
            if spec.steps.len() > MOST_STEPS || !spec.steps.iter().all(is_key) {
                return doubt(field(node, "path"), "this path is not just keys joined by `/`");
            }
            Ok(spec)
        };
        list.items().map(read).collect()
    }

    /// The nodes at the spec's path, whatever the object's kind. The document is copied only if something is created.
    pub fn find(&self, document: &mut Arc<Document>, creation: Option<Creation>) -> Outcome<Vec<NodeId>> {
        let (root, mut found) = (document.root_id(), Vec::new());
        self.walk(document, root, &self.steps, creation.filter(|_| self.create), &mut found).map(|()| found)
    }

    fn walk(
        &self,
        document: &mut Arc<Document>,
        id: NodeId,
        steps: &[String],
        creation: Option<Creation>,
        found: &mut Vec<NodeId>,
    ) -> Outcome {
        let node = document.node(id);
        let Some((step, rest)) = steps.split_first() else {
            found.push(id);
            return Ok(());
        };
        match node.value() {
            Value::Null => return Ok(()),
            Value::List => {
                for position in 0..node.len() {
                    let item = document.node(id).item(position).and_then(Node::id).unwrap_or(id);
                    self.walk(document, item, steps, creation, found)?;
                }
                return Ok(());
            }
            Value::Map => {}
            _ => {
                let message =
                    format!("kustomize looks for {} here, and this is {}", quoted(&self.path), node.type_name());
                return fail(node, message, "make it a map or a list");
            }
        }
        let (key, wanted) = match (step.strip_suffix("[]"), creation) {
            (Some(key), _) => (key, Some(Value::List)),
            (None, Some(creation)) if rest.is_empty() => (step.as_str(), Some(creation.value)),
            (None, creation) => (step.as_str(), creation.map(|_| Value::Map)),
        };
        let child = match (node.find(key).and_then(Node::id), wanted) {
            (Some(child), Some(value @ (Value::Map | Value::List))) if !document.node(child).is_set() => {
                let (origin, document) = (document.node(child).origin(), Arc::make_mut(document));
                document.replace(child, New::Value(value));
                document.set_origin(child, origin);
                child
            }
            (Some(child), _) => child,
            (None, None | Some(Value::List)) => return Ok(()),
            (None, Some(value)) => scalar::add_entry(
                Arc::make_mut(document),
                id,
                key,
                value,
                creation.and_then(|creation| creation.origin),
            )?,
        };
        self.walk(document, child, rest, creation, found)
    }
}

/// Adds `more` to `specs`. One is left out if an earlier one has its path, for the same types or for fewer.
pub(crate) fn merge_specs(specs: &mut Vec<Arc<FieldSpec>>, more: &[Arc<FieldSpec>], at: Node) -> Outcome {
    for new in more {
        let is_namesake = |old: &&Arc<FieldSpec>| {
            old.path == new.path && new.types.covers_parts(&old.types.group, &old.types.version, &old.types.kind)
        };
        match specs.iter().find(is_namesake) {
            Some(old) if old.create != new.create => {
                let message = format!("two field specs for {} differ in `create`", quoted(&new.path));
                return fail(at, message, "give yours the `create` of kustomize's own, or leave it out");
            }
            Some(_) => {}
            None => specs.push(new.clone()),
        }
    }
    Ok(())
}
