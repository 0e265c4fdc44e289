//! A built-in object as a policy sees it: the server has read it into Go structs and written those out again.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::document::{Document, New, Node, NodeId, Quantity, Value};
use crate::schema::builtin::{Struct, Type};
use crate::schema::go::split_digits;
use crate::version::Version;

/// The marked fields of each struct.
static EXCEPTIONS: LazyLock<HashMap<&str, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let lines = include_str!("encoding.txt").lines().filter(|line| !line.starts_with('#'));
    let marked = |fields: &'static str| fields.split(' ').map(|field| field.split_at(1)).collect();
    lines.filter_map(|line| line.split_once(' ')).map(|(name, fields)| (name, marked(fields))).collect()
});

/// Rewrites the decoded value `id`, which is of type `of`.
pub(super) fn encode(document: &mut Document, id: NodeId, of: Type, version: Version) {
    let node = document.node(id);
    match of {
        Type::Struct(shape) if node.is_map() => encode_struct(document, id, shape, version),
        Type::List(item) | Type::Map(item) if !matches!(item, Type::String) => {
            let children: Vec<NodeId> = node.children().filter_map(Node::id).collect();
            children.into_iter().for_each(|child| encode(document, child, *item, version));
        }
        Type::Quantity => respell(document, id, 1),
        _ => {}
    }
}

/// Rounds a quantity away from zero to a multiple of `step` billionths, and spells it as the server does.
fn respell(document: &mut Document, id: NodeId, step: i128) {
    let node = document.node(id);
    let Some(Quantity(nanos)) = Quantity::of(node) else { return };
    let written = match node.value() {
        Value::Float(number) => number.to_string(),
        Value::Int(number) => number.to_string(),
        _ => node.str().trim().to_owned(),
    };
    let rest = nanos % step;
    let rounded = if rest == 0 { nanos } else { (nanos - rest).saturating_add(step * nanos.signum()) };
    let is_kept = rest == 0 && looks_canonical(&written);
    document.replace(id, if is_kept { written } else { canonical(Quantity(rounded), &written) }.as_str());
}

/// The server keeps the text of a quantity that passes a quick test, which `+1`, `01`, `1e0` and `1.500` do too.
fn looks_canonical(written: &str) -> bool {
    let (whole, rest) = split_digits(written.trim_start_matches(['+', '-']).trim_start_matches('0'));
    let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    let Some(Quantity(unit @ 1..)) = Quantity::parse(&format!("1{suffix}")) else { return false };
    let digits = format!("{whole}{fraction}");
    if suffix.ends_with('i') {
        let is_small = digits.len() + (unit / 1_000_000_000).ilog2() as usize * 3 / 10 <= 14;
        return is_small && fraction.is_empty() && whole.parse::<u64>().is_ok_and(|amount| amount % 8 != 0);
    }
    let scale = (unit.ilog10() as usize).checked_sub(fraction.len());
    !whole.is_empty() && digits.len() <= 18 && !digits.ends_with("000") && scale.is_some_and(|scale| scale % 3 == 0)
}

fn encode_struct(document: &mut Document, id: NodeId, shape: &Struct, version: Version) {
    let marks = EXCEPTIONS.get(shape.name).map_or(&[][..], Vec::as_slice);
    document.retain(id, |field| {
        let mark = marks.iter().find(|(_, name)| *name == field.key()).map_or("", |(mark, _)| mark);
        match (field.value(), shape.field(field.key()).map(|field| field.of)) {
            (Value::Int(0) | Value::Bool(false), _) => mark != "-",
            (Value::Str(""), Some(Type::String | Type::Bytes)) => {
                !mark.is_empty() || is_required(shape, field.key(), version)
            }
            (_, Some(Type::List(_) | Type::Map(_))) => {
                !field.is_empty() || mark == "+" || is_required(shape, field.key(), version)
            }
            _ => true,
        }
    });
    let always = marks.iter().filter(|(mark, _)| *mark == "+").map(|(_, name)| *name).chain(["metadata"]);
    for field in always.filter_map(|name| shape.field(name)).filter(|field| field.releases.contains(version)) {
        let zero = match field.of {
            Type::String => Value::Str(""),
            Type::Bool => Value::Bool(false),
            Type::Int32 | Type::Int64 | Type::IntOrString | Type::Quantity => Value::Int(0),
            Type::Struct(_) => Value::Map,
            _ => Value::Null,
        };
        document.set_default(id, field.name, New::Value(zero));
    }
    let typed = |(key, field): (&str, Node)| Some((field.id()?, shape.field(key)?.of));
    let fields: Vec<_> = document.node(id).entries().filter_map(typed).collect();
    for (field, of) in fields {
        // The core API's lists of resources are kept in thousandths.
        if matches!(of, Type::Map(Type::Quantity)) && shape.name.starts_with("core.") {
            let amounts: Vec<NodeId> = document.node(field).children().filter_map(Node::id).collect();
            amounts.into_iter().for_each(|amount| respell(document, amount, 1_000_000));
        } else {
            encode(document, field, of, version);
        }
    }
}

fn is_required(shape: &Struct, name: &str, version: Version) -> bool {
    // The tables call the name in a reference required from 1.35 on, and it is still left out when empty.
    shape
        .field(name)
        .is_some_and(|field| field.required.contains(version) && field.required.first == field.releases.first)
}

/// The shortest spelling without a fraction, in the family of suffixes that it was `written` in.
fn canonical(Quantity(nanos): Quantity, written: &str) -> String {
    let shortened = |mut amount: i128, base: i128| {
        let mut steps = 0;
        while amount != 0 && amount % base == 0 && steps < if base == 1024 { 6 } else { 9 } {
            (amount, steps) = (amount / base, steps + 1);
        }
        (amount, steps)
    };
    let units = nanos / 1_000_000_000;
    if written.ends_with('i') && Quantity(nanos).is_whole() && units.abs() >= 1024 {
        let (amount, steps) = shortened(units, 1024);
        return format!("{amount}{}", ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][steps]);
    }
    let has_exponent = written.contains(['e', 'E']) && written.ends_with(|c: char| c.is_ascii_digit());
    match shortened(nanos, 1000) {
        (0, _) => "0".into(),
        (amount, steps) if has_exponent && steps != 3 => format!("{amount}e{}", 3 * steps as i32 - 9),
        (amount, steps) => format!("{amount}{}", ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"][steps]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::builtin;

    #[test]
    fn quantities_are_spelled_as_the_server_spells_them() {
        let pairs = [("1000m", "1"), ("0.5", "500m"), ("1.5Gi", "1536Mi"), ("1024Mi", "1Gi"), ("0.5Ki", "512")];
        for (written, stored) in
            pairs.into_iter().chain([("2000", "2k"), ("12e2", "1200"), ("1e3", "1e3"), ("0Gi", "0")])
        {
            assert_eq!(canonical(Quantity::parse(written).unwrap(), written), stored);
        }
    }

    #[test]
    fn every_exception_is_a_field_of_the_tables() {
        for (name, marks) in EXCEPTIONS.iter() {
            assert!(
                marks.iter().all(|(_, field)| builtin::shape(name).and_then(|it| it.field(field)).is_some()),
                "{name}"
            );
        }
    }
}
