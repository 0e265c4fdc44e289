//! The worst-case cost that the server estimates for a CRD's rule. It refuses the CRD if that is too high.
//!
//! The figure has to be the server's own, so this follows its arithmetic even where that is plainly an accident.

use super::checked::Checked;
use super::sizes::{greatest_name, greatest_size};
use super::types::Type;
use crate::cel::names::unescaped;
use crate::cel::syntax::{Access, Expr, Form, Literal, Loop, LoopKind};
use crate::schema::Schema;

/// A size that the server cannot work out.
const UNKNOWN: u64 = u64::MAX;
/// What the server charges for making a list, and a map.
const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;
const BOUNDED_NAMES_SINCE: u8 = 37;
/// The source of this release, before it was final, charges for `matches(text, pattern)` as for the method.
const DEAR_MATCHES_SINCE: u8 = 37;

pub(crate) struct Estimate {
    pub cost: u64,
    /// What the server probably comes to instead. It is no less.
    pub likely_cost: u64,
    /// False if the cost rests on a size that the server cannot work out.
    pub is_bounded: bool,
}

/// Where in the schema the server believes a value to be.
#[derive(Clone, Copy, Default)]
enum Place<'a> {
    /// The value is computed.
    #[default]
    Nowhere,
    At(&'a Schema),
    /// It is the `metadata` of a resource with this schema.
    Metadata(&'a Schema),
    /// It is a string of at most this many bytes. The server takes 0 for a key of a map.
    Text(u64),
    /// The path leads out of the schema.
    Lost,
}

/// What is known about one node of the expression.
#[derive(Clone, Copy, Default)]
struct Facts<'a> {
    cost: u64,
    place: Place<'a>,
    /// The greatest length, where it does not come from the schema.
    size: Option<u64>,
    /// The greatest lengths of the keys and the items of a collection that the expression builds.
    entries: Option<(u64, u64)>,
}

struct Estimator<'a> {
    checked: &'a Checked<'a>,
    root: &'a Schema,
    locals: Vec<Facts<'a>>,
    matches_is_dear: bool,
}

impl Checked<'_> {
    /// The cost of one evaluation, where `self` has the given schema.
    pub fn estimate(&self, root: &Schema) -> Estimate {
        let cost = |matches_is_dear| {
            Estimator { checked: self, root, locals: Vec::new(), matches_is_dear }.facts(self.root).cost
        };
        let (cost, likely_cost) = (cost(false), cost(self.minor >= DEAR_MATCHES_SINCE));
        // Even three nested loops over unbounded lists stay far below a tenth of an unknown size.
        Estimate { cost, likely_cost, is_bounded: likely_cost < UNKNOWN / 200 }
    }
}

/// `size` times `factor`, rounded up. The conversion saturates.
fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of going over a string once.
fn reading(size: u64) -> u64 {
    scaled(size, 0.1)
}

/// The cost of going over it twice, which is rounded only once.
fn rewriting(size: u64) -> u64 {
    scaled(size, 0.2)
}

/// The cost and the size of a call that makes a list of `size` items, at `factor` for each.
fn new_list(size: u64, factor: f64) -> (u64, Option<u64>) {
    (sum([scaled(size, factor), NEW_LIST + 1]), Some(size))
}

/// The same for one that compares each of `size` keys with each. The server takes the pairs for the result's size.
fn pairing(size: u64, key: &Type<'_>) -> (u64, Option<u64>) {
    let may_be_text = matches!(key, Type::Named("string" | "bytes") | Type::Dyn);
    new_list(size.saturating_mul(size), if may_be_text { 2.1 } else { 2.0 })
}

fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

impl<'a> Estimator<'a> {
    /// One step down from `place`. The server drops the first step of every path, so below a computed value it
    /// starts again from `self`.
    fn below(&self, place: Place<'a>, step: impl FnOnce(&'a Schema) -> Option<Place<'a>>) -> Place<'a> {
        match place {
            Place::Nowhere => Place::At(self.root),
            Place::At(schema) => step(schema).unwrap_or(Place::Lost),
            Place::Metadata(_) | Place::Text(_) | Place::Lost => Place::Lost,
        }
    }

    fn item_of(&self, place: Place<'a>) -> Place<'a> {
        self.below(place, |schema| schema.items().or(schema.values()).map(Place::At))
    }

    fn field_of(&self, place: Place<'a>, field: &str) -> Place<'a> {
        match place {
            Place::Metadata(resource) => Place::Text(greatest_name(resource, field)),
            _ => self.below(place, |schema| {
                let is_bounded = self.checked.minor >= BOUNDED_NAMES_SINCE && schema.has_implied_identity();
                if is_bounded && field == "metadata" {
                    Some(Place::Metadata(schema))
                } else {
                    schema.visible_property(field).map(Place::At)
                }
            }),
        }
    }

    fn facts(&mut self, expr: &Expr) -> Facts<'a> {
        let mut facts = match &expr.form {
            Form::Literal(Literal::Str(text)) => Facts { size: Some(text.chars().count() as u64), ..Facts::default() },
            Form::Literal(Literal::Bytes(bytes)) => Facts { size: Some(bytes.len() as u64), ..Facts::default() },
            Form::Literal(_) => Facts { size: Some(1), ..Facts::default() },
            Form::Global(_) => Facts { cost: 1, place: Place::At(self.root), ..Facts::default() },
            Form::Local(index) => self.locals[*index],
            Form::Select(operand, field, access) => self.select(operand, field, *access),
            Form::Index(operand, index, access) => self.index(operand, index, *access),
            Form::Logic { operands, .. } => {
                Facts { cost: sum(operands.iter().map(|operand| self.facts(operand).cost)), ..Facts::default() }
            }
            Form::Conditional(parts) => self.conditional(parts),
            Form::Call { name, is_method, arguments } => self.call(name, *is_method, arguments),
            Form::List(items) => self.literal(NEW_LIST, items.iter().map(|item| (None, &item.value))),
            Form::Map(entries) => self.literal(NEW_MAP, entries.iter().map(|(key, entry)| (Some(key), &entry.value))),
            // Only a mutation has these, and its cost is not estimated.
            Form::Struct(..) => Facts::default(),
            Form::Loop(each) => self.each(each),
        };
        let by_place = size_at(facts.place);
        let by_type = is_scalar(self.checked.type_of(expr)).then_some(1);
        facts.size = match expr.form {
            Form::Local(_) => by_place.or(by_type).or(facts.size),
            _ => facts.size.or(by_place).or(by_type),
        };
        facts
    }

    fn select(&mut self, operand: &Expr, field: &str, access: Access) -> Facts<'a> {
        let Facts { cost, place, .. } = self.facts(operand);
        let is_charged = matches!(self.checked.type_of(operand), Type::Map(..) | Type::Object(_));
        match access {
            Access::Test => Facts { cost, ..Facts::default() },
            Access::Optional => Facts { cost: sum([cost, 1]), ..Facts::default() },
            Access::Plain => Facts {
                cost: sum([cost, is_charged.into()]),
                place: self.field_of(place, &unescaped(field)),
                ..Facts::default()
            },
        }
    }

    fn index(&mut self, operand: &Expr, index: &Expr, access: Access) -> Facts<'a> {
        let container = self.facts(operand);
        let cost = sum([container.cost, self.facts(index).cost, 1]);
        if access == Access::Optional || matches!(self.checked.type_of(operand), Type::Optional(_)) {
            return Facts { cost, ..Facts::default() };
        }
        let size = container.entries.map(|(_, item)| item);
        Facts { cost, place: self.item_of(container.place), size, entries: None }
    }

    fn conditional(&mut self, parts: &[Expr; 3]) -> Facts<'a> {
        let [condition, then, otherwise] = parts.each_ref().map(|part| self.facts(part));
        let size = Some(then.size().max(otherwise.size()));
        let cost = sum([condition.cost, then.cost.max(otherwise.cost)]);
        Facts { cost, place: Place::Nowhere, size, entries: then.entries_with(otherwise) }
    }

    fn literal<'e>(
        &mut self,
        mut cost: u64,
        parts: impl ExactSizeIterator<Item = (Option<&'e Expr>, &'e Expr)>,
    ) -> Facts<'a> {
        let (size, mut keys, mut items) = (Some(parts.len() as u64), 0, 0);
        for (key, item) in parts {
            let key = key.map_or(Facts { size: Some(1), ..Facts::default() }, |key| self.facts(key));
            let item = self.facts(item);
            (cost, keys, items) = (sum([cost, key.cost, item.cost]), keys.max(key.size()), items.max(item.size()));
        }
        Facts { cost, place: Place::Nowhere, size, entries: Some((keys, items)) }
    }

    fn each(&mut self, each: &Loop) -> Facts<'a> {
        let range = self.facts(&each.range);
        let is_list = matches!(self.checked.type_of(&each.range), Type::List(_));
        let variable = |place, size| Facts { cost: 1, place, size, entries: None };
        let key_place = self.below(range.place, |schema| schema.values().map(|_| Place::Text(0)));
        let key = variable(key_place, range.entries.map(|(key, _)| key));
        let item = variable(self.item_of(range.place), range.entries.map(|(_, item)| item));
        let outer = self.locals.len();
        match each.kind {
            LoopKind::OptMap | LoopKind::OptFlatMap => self.locals.push(variable(Place::Nowhere, None)),
            _ if each.binds_two => self.locals.extend([key, item]),
            _ => self.locals.push(if is_list { item } else { key }),
        }
        let filter = each.filter.as_ref().map_or(0, |filter| self.facts(filter).cost);
        let (body, last) = (self.facts(&each.body), self.locals[self.locals.len() - 1]);
        self.locals.truncate(outer);
        // What the macro's expansion costs in each turn, and once.
        let (per_turn, once, item_size) = match each.kind {
            LoopKind::All => (3, 1, None),
            LoopKind::Exists => (4, 1, None),
            LoopKind::ExistsOne => (2, 2, None),
            LoopKind::Filter => {
                (NEW_LIST + 3, NEW_LIST + 1, Some(size_at(last.place).or(last.size).unwrap_or(UNKNOWN)))
            }
            LoopKind::Map | LoopKind::SortBy => (NEW_LIST + 2, NEW_LIST + 1, Some(body.size())),
            LoopKind::TransformMap => (3, NEW_MAP + 1, None),
            LoopKind::TransformMapEntry => (2, NEW_MAP + 1, None),
            LoopKind::OptMap | LoopKind::OptFlatMap => {
                return Facts { cost: sum([range.cost, range.cost, body.cost, NEW_LIST + 2]), ..Facts::default() };
            }
        };
        let cost = sum([range.cost, once, range.size().saturating_mul(sum([per_turn, filter, body.cost]))]);
        if each.kind == LoopKind::SortBy {
            // The list is bound to a variable, which is read twice.
            let (sorting, size) = pairing(range.size(), self.checked.type_of(&each.body));
            return Facts { cost: sum([cost, NEW_LIST + 2, sorting]), size, ..Facts::default() };
        }
        let is_test = matches!(each.kind, LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne);
        let size = Some(if is_test { 1 } else { range.size() });
        Facts { cost, place: Place::Nowhere, size, entries: item_size.map(|item| (1, item)) }
    }

    fn call(&mut self, name: &str, is_method: bool, arguments: &[Expr]) -> Facts<'a> {
        let given: Vec<Facts> = arguments.iter().map(|argument| self.facts(argument)).collect();
        let (own, size) = self.cost_of_function(name, is_method, arguments, &given);
        let entries = match (name, &given[..]) {
            ("+", [a, b]) => a.entries_with(*b),
            ("dyn", [inner]) => inner.entries,
            _ => None,
        };
        Facts { cost: sum(given.iter().map(|facts| facts.cost).chain([own])), place: Place::Nowhere, size, entries }
    }

    /// The cost of a call without that of its arguments, and the size of its result.
    fn cost_of_function(
        &self,
        name: &str,
        is_method: bool,
        arguments: &[Expr],
        given: &[Facts<'a>],
    ) -> (u64, Option<u64>) {
        let size = |index: usize| given.get(index).map_or(0, |facts| facts.size());
        let of = |index: usize| arguments.get(index).map_or(&Type::Dyn, |argument| self.checked.type_of(argument));
        let may_be = |name: &str| {
            (0..arguments.len()).all(|at| matches!(of(at), Type::Dyn) || of(at).to_string().starts_with(name))
        };
        let is_text = || may_be("string") || may_be("bytes");
        let item_size = || match given[0].place {
            Place::Nowhere => UNKNOWN,
            place => size_at(self.item_of(place)).unwrap_or(UNKNOWN),
        };
        let search = || reading(sum([size(0), 1])).saturating_mul(scaled(size(1), 0.25));
        let of_string = |index: usize| if *of(index) == Type::STRING { reading(size(index)) } else { 0 };
        let number = |index: usize| match arguments.get(index)?.form {
            Form::Literal(Literal::Int(number)) => Some(number.max(0) as u64),
            _ => None,
        };
        match name {
            "==" if matches!(of(0), Type::Named("IP" | "CIDR" | "Quantity" | "Semver" | "URL" | "Format")) => (1, None),
            "==" | "!=" => (reading(size(0).min(size(1))), None),
            "<" | "<=" | ">" | ">=" if is_text() => (reading(size(0).min(size(1))), None),
            "+" if is_text() => (reading(sum([size(0), size(1)])), Some(sum([size(0), size(1)]))),
            "+" if may_be("list") => (1, Some(sum([size(0), size(1)]))),
            "in" if matches!(of(1), Type::List(_) | Type::Dyn) => (size(1), None),
            "dyn" => (1, given[0].size),
            "startsWith" | "endsWith" => (reading(size(1)), None),
            "contains" => (reading(size(0)).saturating_mul(reading(size(1))), None),
            "matches" if is_method || self.matches_is_dear => (search(), None),
            "find" | "findAll" => (search(), Some(size(0))),
            "bytes" if may_be("string") => (reading(size(0)), Some(size(0).saturating_mul(4))),
            "string" if may_be("bytes") => (reading(size(0)), Some(size(0))),
            "strings.quote" => (reading(size(0)), Some(sum([size(0), size(0), 2]))),
            "lowerAscii" | "upperAscii" | "substring" | "trim" | "url" => (reading(size(0)), Some(size(0))),
            "split" => match arguments.get(2).map(|count| &count.form) {
                Some(&Form::Literal(Literal::Int(count))) => (rewriting(size(0)), Some(count as u64)),
                _ => (rewriting(size(0)), Some(size(0))),
            },
            "replace" => {
                let grown = match arguments[1].as_str().map_or(0, |old| old.chars().count() as u64) {
                    0 => sum([sum([size(0), 1]).saturating_mul(size(2)), size(0)]),
                    old if size(2) <= old => size(0),
                    old => size(0).div_ceil(old).saturating_mul(size(2)),
                };
                (rewriting(size(0)), Some(grown))
            }
            "join" => {
                let length =
                    sum([size(0).saturating_mul(item_size()), size(1).saturating_mul(size(0).saturating_sub(1))]);
                (reading(length), Some(length))
            }
            "isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf" => match of(0) {
                Type::List(item) if matches!(**item, Type::Named("string" | "bytes")) => {
                    (size(0).saturating_mul(sum([1, reading(item_size())])), None)
                }
                Type::List(_) => (size(0), None),
                _ => (reading(size(0)), None),
            },
            "lists.range" => new_list(number(0).unwrap_or(UNKNOWN), 1.0),
            "slice" => new_list(number(2).unwrap_or(size(0)).wrapping_sub(number(1).unwrap_or(0)), 1.0),
            "flatten" if arguments.len() == 2 => new_list(size(0), number(1).unwrap_or(UNKNOWN) as f64),
            "flatten" | "reverse" => new_list(size(0), 1.0),
            "distinct" => pairing(size(0), &Type::INT),
            "sort" => pairing(size(0), if let Type::List(item) = of(0) { item } else { &Type::Dyn }),
            "sets.contains" | "sets.intersects" => (sum([size(0).saturating_mul(size(1)), 1]), None),
            "sets.equivalent" => (sum([scaled(size(0).saturating_mul(size(1)), 2.0), 1]), None),
            "ip" if is_method => (1, None),
            "format" | "ip" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver" | "isSemver" => {
                (reading(size(0)), None)
            }
            "ip.isCanonical" => (rewriting(size(0)), None),
            "containsIP" => (sum([4, of_string(1)]), None),
            "containsCIDR" => (sum([7, of_string(1)]), None),
            "validate" => (reading(size(1)).saturating_mul(32), None),
            _ => (1, None),
        }
    }
}

impl Facts<'_> {
    fn size(self) -> u64 {
        self.size.unwrap_or(UNKNOWN)
    }

    fn entries_with(self, other: Facts<'_>) -> Option<(u64, u64)> {
        self.entries.zip(other.entries).map(|(a, b)| (a.0.max(b.0), a.1.max(b.1)))
    }
}

fn size_at(place: Place<'_>) -> Option<u64> {
    match place {
        Place::At(schema) => Some(greatest_size(schema)),
        Place::Metadata(_) => Some(0),
        Place::Text(bytes) => Some(bytes),
        Place::Nowhere | Place::Lost => None,
    }
}

fn is_scalar(of: &Type<'_>) -> bool {
    match of {
        Type::Optional(inner) => is_scalar(inner),
        _ => matches!(of, Type::Named("bool" | "int" | "uint" | "double" | "duration" | "timestamp")),
    }
}
