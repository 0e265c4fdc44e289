//! Adding one list to another, where the list type says which items are the same.

use std::rc::Rc;

use crate::cel::meter::Meter;
use crate::cel::value::{List, Outcome, Text, Value};
use crate::schema::ListType;

/// `a + b`, which is a union if `a` is a set and a merge by key if it has keys.
pub(super) fn joined<'a>(a: &List<'a>, b: &List<'a>, meter: &Meter) -> Outcome<'a> {
    meter.allocate_values(a.len())?;
    merged(a.iter().collect::<Result<_, _>>()?, b, a.list_type(), a.list_type(), meter)
}

/// Adds `more` to `items`, where each replaces its twin `by` that list type. The result is `of` the other one.
pub(super) fn merged<'a>(
    mut items: Vec<Value<'a>>,
    more: &List<'a>,
    by: &'a ListType,
    of: &'a ListType,
    meter: &Meter,
) -> Outcome<'a> {
    let is_twin = |a: &Value<'a>, b: &Value<'a>| match (by, a, b) {
        (ListType::Map(keys), Value::Map(a), Value::Map(b)) => keys.iter().try_fold(true, |same, key| {
            let key = Value::Str(Text::Borrowed(key));
            let (a, b) = (a.value_of(&key)?, b.value_of(&key)?);
            Ok(same && a.equals(&b, meter)?)
        }),
        _ => a.equals(b, meter),
    };
    'more: for item in more.iter() {
        let item = meter.allocate_values(1).and(item)?;
        if !matches!(by, ListType::Atomic) {
            for earlier in &mut items {
                if is_twin(earlier, &item)? {
                    *earlier = item;
                    continue 'more;
                }
            }
        }
        items.push(item);
    }
    Ok(Value::List(List::Owned(Rc::new(items), of)))
}
