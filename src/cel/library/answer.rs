//! What a library gives for a call.

use std::cmp::Ordering;

use crate::cel::stop::Stop;
use crate::cel::value::Value;

/// `Ok(None)` means that the call is not one of this library's.
pub(super) type Answer<'a> = Result<Option<Value<'a>>, Stop>;

/// The methods that compare two quantities or two versions.
pub(super) fn comparison<'a>(name: &str, order: Ordering) -> Option<Value<'a>> {
    match name {
        "isLessThan" => Some(Value::Bool(order.is_lt())),
        "isGreaterThan" => Some(Value::Bool(order.is_gt())),
        "compareTo" => Some(Value::Int(order as i64)),
        _ => None,
    }
}
