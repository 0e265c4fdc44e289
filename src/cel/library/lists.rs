//! Functions of lists and sets.

use std::cmp::Ordering;
use std::rc::Rc;

use super::answer::Answer;
use super::joining::merged;
use super::operators;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{COMPARISONS_PER_KEY, List, Outcome, Shape, Value};
use crate::schema::{ListType, SchemaType};

/// What copying an item out of its list takes.
const STEPS_PER_ITEM: usize = 4;
const NO_NEGATIVE_RANGE_SINCE: u8 = 37;

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    use Value::{Bool, Int};
    if let ("lists.range", &[Int(count)]) = (name, arguments) {
        if count < 0 && meter.minor >= NO_NEGATIVE_RANGE_SINCE {
            return Err(Stop::error("`lists.range` is called with a negative number"));
        }
        meter.charge(count.max(0) as usize)?;
        return Value::list((0..count).map(|number| Ok(Int(number))), meter).map(Some);
    }
    let [Value::List(list), rest @ ..] = arguments else { return Ok(None) };
    let items = || meter.step(STEPS_PER_ITEM * list.len()).and_then(|()| list.iter().collect::<Result<Vec<_>, _>>());
    Ok(Some(match (name, rest) {
        ("first", []) => Value::optional(list.iter().next().transpose()?),
        ("last", []) => Value::optional(list.iter().next_back().transpose()?),
        ("isSorted", []) => {
            let items = items()?;
            let orders = items.windows(2).map(|pair| order(&pair[0], &pair[1], meter));
            Bool(orders.collect::<Result<Vec<_>, _>>()?.into_iter().all(Ordering::is_le))
        }
        ("min" | "max", []) => {
            let mut items = items()?.into_iter();
            let first = items.next().ok_or(Stop::error("`min` or `max` is called on an empty list"))?;
            let better = if name == "min" { Ordering::Less } else { Ordering::Greater };
            items.try_fold(first, |best, item| Ok(if order(&item, &best, meter)? == better { item } else { best }))?
        }
        ("sum", []) => sum(list, items()?, meter)?,
        ("indexOf", [wanted]) => position(list, 0..list.len(), wanted, meter)?,
        ("lastIndexOf", [wanted]) => position(list, (0..list.len()).rev(), wanted, meter)?,
        ("join", []) => join(&items()?, "", meter)?,
        ("join", [Value::Str(separator)]) => join(&items()?, separator, meter)?,
        ("sets.contains", [Value::List(other)]) => Bool(is_subset(other, list, meter)?),
        ("sets.intersects", [Value::List(other)]) => Bool(any_item(other, meter, |item| list.contains(item, meter))?),
        ("sets.equivalent", [Value::List(other)]) => {
            Bool(is_subset(other, list, meter)? && is_subset(list, other, meter)?)
        }
        ("optional.unwrap" | "unwrapOpt", []) => {
            let present = items()?.into_iter().filter_map(|item| match item {
                Value::Optional(inner) => inner.map(Rc::unwrap_or_clone).map(Ok),
                _ => Some(Err(Stop::NO_OVERLOAD)),
            });
            Value::list(present, meter)?
        }
        ("reverse", []) => Value::list(list.iter().rev(), meter)?,
        ("slice", &[Int(from), Int(to)]) if 0 <= from && from <= to && to as usize <= list.len() => {
            Value::list((from..to).filter_map(|index| list.get(index as usize)), meter)?
        }
        ("slice", [Int(_), Int(_)]) => return Err(Stop::error("a slice lies outside its list")),
        ("flatten", []) => flatten(list, 1, meter)?,
        ("flatten", &[Int(depth @ 0..)]) => flatten(list, depth, meter)?,
        ("sort", []) => items().and_then(|items| sorted_by(&items, &items, meter))?,
        ("distinct", []) => {
            meter.charge_pairs(list.len(), list.get(0).transpose()?.as_ref().is_some_and(is_text))?;
            merged(Vec::new(), list, &ListType::Set, &ListType::Atomic, meter)?
        }
        _ => return Ok(None),
    }))
}

fn is_text(value: &Value<'_>) -> bool {
    matches!(value, Value::Str(_) | Value::Bytes(_))
}

fn order(a: &Value<'_>, b: &Value<'_>, meter: &Meter) -> Result<Ordering, Stop> {
    meter.read(a.byte_length().min(b.byte_length()))?;
    a.order(b).ok_or(Stop::UNSUPPORTED)
}

fn sum<'a>(list: &List<'a>, items: Vec<Value<'a>>, meter: &Meter) -> Outcome<'a> {
    // The sum of nothing is the zero of the items' type, which only a schema can tell.
    let zero = match list {
        List::Node(_, Shape::Typed(schema)) => match schema.items().map(|items| items.of) {
            Some(SchemaType::Number) => Value::Double(0.0),
            Some(SchemaType::String) => Value::Duration(0),
            _ => Value::Int(0),
        },
        _ => Value::Int(0),
    };
    let mut items = items.into_iter();
    match items.next().unwrap_or(zero) {
        first @ (Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Duration(_)) => {
            items.try_fold(first, |total, item| operators::arithmetic("+", &total, &item, meter))
        }
        _ => Err(Stop::NO_OVERLOAD),
    }
}

fn position<'a>(list: &List<'a>, at: impl Iterator<Item = usize>, wanted: &Value<'a>, meter: &Meter) -> Outcome<'a> {
    for index in at {
        if list.get(index).unwrap_or(Ok(Value::Null))?.equals(wanted, meter)? {
            return Ok(Value::Int(index as i64));
        }
    }
    Ok(Value::Int(-1))
}

fn join<'a>(items: &[Value<'a>], separator: &str, meter: &Meter) -> Outcome<'a> {
    let texts = items.iter().map(|item| match item {
        Value::Str(text) => meter.allocate(text.len() + separator.len()).map(|()| &**text),
        _ => Err(Stop::NO_OVERLOAD),
    });
    Value::string(texts.collect::<Result<Vec<_>, _>>()?.join(separator), meter)
}

fn any_item<'a>(
    items: &List<'a>,
    meter: &Meter,
    test: impl Fn(&Value<'a>) -> Result<bool, Stop>,
) -> Result<bool, Stop> {
    for item in items.iter() {
        if test(&meter.step(1).and(item)?)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_subset<'a>(part: &List<'a>, whole: &List<'a>, meter: &Meter) -> Result<bool, Stop> {
    let is_missing = |item: &Value<'a>| Ok(!whole.contains(item, meter)?);
    Ok(!any_item(part, meter, is_missing)?)
}

fn flatten<'a>(list: &List<'a>, depth: i64, meter: &Meter) -> Outcome<'a> {
    let mut flat = Vec::new();
    for item in list.iter() {
        match meter.allocate_values(1).and(item)? {
            Value::List(inner) if depth > 0 => {
                if let Value::List(inner) = flatten(&inner, depth - 1, meter)? {
                    flat.extend(inner.iter());
                }
            }
            item => flat.push(Ok(item)),
        }
    }
    Value::list(flat, meter)
}

/// The items in the order of their keys.
pub(crate) fn sorted_by<'a>(items: &[Value<'a>], keys: &[Value<'a>], meter: &Meter) -> Outcome<'a> {
    meter.charge_pairs(keys.len(), keys.first().is_some_and(is_text))?;
    for key in keys {
        meter.step(COMPARISONS_PER_KEY)?;
        meter.read(COMPARISONS_PER_KEY * key.byte_length())?;
        // Sorting needs a total order.
        if key.type_name() != keys[0].type_name() || !key.is_ordered() {
            return Err(Stop::NO_OVERLOAD);
        }
    }
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|a, b| a.0.order(b.0).unwrap_or(Ordering::Equal));
    Value::list(pairs.into_iter().map(|(_, item)| Ok(item.clone())), meter)
}
