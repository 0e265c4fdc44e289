//! Equality and order of values.

use std::cmp::Ordering;

use super::types::{Gaps, Key, List, Map, Shape, Value};
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::document::Node;
use crate::schema::ListType;

/// Before this release, a set equals any list of its length that has only items of it, however often.
const WHOLE_SETS_SINCE: u8 = 37;

impl<'a> Value<'a> {
    fn as_integer(&self) -> Option<i128> {
        match *self {
            Value::Int(number) => Some(number.into()),
            Value::Uint(number) => Some(number.into()),
            _ => None,
        }
    }

    fn as_double(&self) -> Option<f64> {
        if let Value::Double(number) = *self { Some(number) } else { self.as_integer().map(|number| number as f64) }
    }

    /// The order of two scalars. Numbers of different types compare by their value.
    pub(crate) fn order(&self, other: &Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
            (Value::Str(a), Value::Str(b)) => Some((**a).cmp(b)),
            (Value::Bytes(a), Value::Bytes(b)) => Some(a.cmp(b)),
            (Value::Timestamp(a), Value::Timestamp(b)) => Some(a.cmp(b)),
            (Value::Duration(a), Value::Duration(b)) => Some(a.cmp(b)),
            _ => match self.as_integer().zip(other.as_integer()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => self.as_double()?.partial_cmp(&other.as_double()?),
            },
        }
    }

    /// Whether values of this kind have an order, which a NaN does not.
    pub(crate) fn is_ordered(&self) -> bool {
        self.order(self).is_some()
    }

    pub(crate) fn equals(&self, other: &Value<'a>, meter: &Meter) -> Result<bool, Stop> {
        meter.read(self.byte_length().min(other.byte_length()))?;
        match (self, other) {
            (Value::Null, Value::Null) | (Value::Optional(None), Value::Optional(None)) => Ok(true),
            (Value::Optional(Some(a)), Value::Optional(Some(b))) => a.equals(b, meter),
            (Value::Type(a), Value::Type(b)) => Ok(a == b),
            (Value::Opaque(a), Value::Opaque(b)) => Ok(a == b),
            (Value::List(a), Value::List(b)) => a.equals(b, meter),
            (Value::Map(a), Value::Map(b)) => a.equals(b, meter),
            _ => Ok(self.order(other) == Some(Ordering::Equal)),
        }
    }
}

/// Whether every test holds. One that is false settles it, even after another that has no answer.
fn all_hold(tests: impl Iterator<Item = Result<bool, Stop>>) -> Result<bool, Stop> {
    let mut verdict = Ok(true);
    for test in tests {
        match test {
            Ok(true) => {}
            Ok(false) | Err(Stop::Exhausted) => return test,
            Err(_) => verdict = test,
        }
    }
    verdict
}

impl<'a> List<'a> {
    pub(crate) fn contains(&self, wanted: &Value<'a>, meter: &Meter) -> Result<bool, Stop> {
        all_hold(self.iter().map(|item| Ok(!item?.equals(wanted, meter)?))).map(|differs| !differs)
    }

    /// Order does not count if this list, the left operand, is a set or has keys.
    fn equals(&self, other: &List<'a>, meter: &Meter) -> Result<bool, Stop> {
        if self.len() != other.len() {
            return Ok(false);
        }
        let is_ordered = matches!(self.list_type(), ListType::Atomic);
        all_hold(self.iter().zip(other.iter()).map(|(ours, theirs)| {
            let (ours, theirs) = (ours?, theirs?);
            let is_found = || Ok(meter.minor < WHOLE_SETS_SINCE || other.contains(&ours, meter)?);
            Ok(ours.equals(&theirs, meter)? || !is_ordered && self.contains(&theirs, meter)? && is_found()?)
        }))
    }
}

impl<'a> Map<'a> {
    fn equals(&self, other: &Map<'a>, meter: &Meter) -> Result<bool, Stop> {
        if self.len() != other.len() {
            return Ok(false);
        }
        all_hold(self.keys().map(|key| match (self.get(&key), other.get(&key)) {
            (Some(ours), Some(theirs)) => ours?.equals(&theirs?, meter),
            (None, None) if let (Map::Node(ours, _), Map::Node(theirs, _), Value::Str(key)) = (self, other, &key) => {
                ours.find(key).zip(theirs.find(key)).map_or(Ok(true), |(ours, theirs)| same_data(ours, theirs, meter))
            }
            _ => Ok(false),
        }))
    }
}

/// Compares two fields that a rule cannot name.
fn same_data(ours: Node<'_>, theirs: Node<'_>, meter: &Meter) -> Result<bool, Stop> {
    let plain = Shape::Dynamic(&Gaps::new());
    Value::of(ours, plain)?.equals(&Value::of(theirs, plain)?, meter)
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |key: &Key| if key.0.as_double().is_some() { "number" } else { key.0.type_name() };
        rank(self).cmp(rank(other)).then_with(|| self.0.order(&other.0).unwrap_or(Ordering::Equal))
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key<'_> {}
