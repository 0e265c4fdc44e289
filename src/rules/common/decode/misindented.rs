//! Where a field belongs that is indented too much or too little.

use std::collections::VecDeque;

use crate::document::{FieldPath, Node, Value};
use crate::schema::builtin::{Field, Struct, Type};
use crate::version::Version;

/// How many levels below its own map a field's home is looked for.
const DEEPEST: usize = 4;
/// The cost of a step down into a map that the manifest lacks. Any other step costs 1.
const ABSENT_STEP: usize = 4;
/// The maps that people leave out by mistake.
const WRAPPERS: [&str; 4] = ["spec", "template", "jobTemplate", "metadata"];

/// A struct that the search has reached.
pub(super) struct Home<'a> {
    pub path: FieldPath,
    /// The path for a message, which has no indexes below where the search turned down.
    route: String,
    map: Node<'a>,
    shape: &'static Struct,
    steps_down: usize,
    cost: usize,
}

impl<'a> Home<'a> {
    /// Follows "it belongs".
    pub fn place(&self) -> String {
        if self.route.is_empty() { "at the top of the object".into() } else { format!("under `{}`", self.route) }
    }

    /// The struct in `field`, or the first of a list of them.
    fn below(&self, field: &'static Field) -> Option<Home<'a>> {
        let child = self.map.get(field.name());
        let (shape, map, brackets) = match field.of() {
            Type::Struct(shape) => (shape, child, ""),
            Type::List(&Type::Struct(shape)) => (shape, child.item(0)?, "[]"),
            _ => return None,
        };
        let dot = if self.route.is_empty() { "" } else { "." };
        Some(Home {
            path: if map.exists() { map.path() } else { self.path.clone().join(field.name()) },
            route: format!("{}{dot}{}{brackets}", self.route, field.name()),
            map,
            shape,
            steps_down: self.steps_down + 1,
            cost: self.cost + if child.exists() { 1 } else { ABSENT_STEP },
        })
    }
}

/// The nearest struct that has a field like `node`, whose own struct is the last of `ancestors`.
///
/// The search spreads up and down from there. It prefers fields that the manifest has to those that it lacks, so that
/// `containers` wins over `ephemeralContainers`.
pub(super) fn find<'a>(node: Node, ancestors: &[(Node<'a>, &'static Struct)], version: Version) -> Option<Home<'a>> {
    let takes_it = |field: &Field| field.releases.contains(version) && could_hold(field.of(), node);
    let mut homes = Vec::new();
    for (steps_up, &(map, shape)) in ancestors.iter().rev().enumerate() {
        let deepest = match steps_up {
            0 => DEEPEST,
            1 => 1,
            _ => 0,
        };
        let start = Home { path: map.path(), route: map.path().to_string(), map, shape, steps_down: 0, cost: steps_up };
        let mut queue = VecDeque::from([start]);
        while let Some(home) = queue.pop_front() {
            if home.shape.field(node.key()).is_some_and(takes_it) {
                homes.push(home);
            } else if home.steps_down < deepest {
                let is_own_map = steps_up == 0 && home.steps_down == 0;
                let is_likely = |name| is_own_map || home.map.find(name).is_some() || WRAPPERS.contains(&name);
                let fields =
                    home.shape.fields().iter().filter(|field| field.name() != "status" && is_likely(field.name()));
                queue.extend(fields.filter_map(|field| home.below(field)));
            }
        }
    }
    // A map that has the field already is the less likely home.
    homes.into_iter().min_by_key(|home| home.cost + usize::from(home.map.find(node.key()).is_some()))
}

/// Whether a field of this type might be meant for the value of `node`.
pub(super) fn could_hold(of: Type, node: Node) -> bool {
    match (of, node.value()) {
        (Type::Any | Type::StructOr(..), _)
        | (_, Value::Null)
        | (Type::List(_), Value::List)
        | (Type::Map(_), Value::Map) => true,
        (Type::Struct(shape), Value::Map) => {
            node.is_empty() || node.entries().any(|(key, _)| shape.field(key).is_some())
        }
        (Type::List(_) | Type::Map(_) | Type::Struct(_), _) | (_, Value::List | Value::Map) => false,
        _ => true,
    }
}
