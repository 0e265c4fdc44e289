//! The operators and functions of CEL, its extensions and the Kubernetes libraries.
//!
//! Each file answers the calls that it knows, by name and by the types of the arguments. A method's receiver is its
//! first argument.

mod conversions;
mod format;
mod lists;
mod named_formats;
mod network;
mod operators;
mod quantity;
mod strings;
mod time;
mod versions;

use std::cmp::Ordering;
use std::net::IpAddr;
use std::rc::Rc;

pub(super) use format::clauses;
pub(super) use lists::sorted_by;

use super::meter::{Meter, Stop};
use super::value::{Outcome, Value};
use crate::schema::go::url::Url;

/// The values of the Kubernetes libraries.
#[derive(PartialEq)]
pub(crate) enum Opaque {
    Url(Url),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Quantity(quantity::Amount),
    /// Without its build metadata, which no comparison looks at.
    Semver(semver::Version),
    Format(&'static str),
}

impl Opaque {
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Opaque::Url(_) => "URL",
            Opaque::Ip(_) => "IP",
            Opaque::Cidr(..) => "CIDR",
            Opaque::Quantity(_) => "Quantity",
            Opaque::Semver(_) => "Semver",
            Opaque::Format(_) => "Format",
        }
    }

    fn value<'a>(self) -> Value<'a> {
        Value::Opaque(Rc::new(self))
    }
}

/// `Ok(None)` means that the call is not one of this library's.
type Answer<'a> = Result<Option<Value<'a>>, Stop>;
type Library = for<'a> fn(&str, &[Value<'a>], &Meter) -> Answer<'a>;

/// The most used come first.
const LIBRARIES: [Library; 9] = [
    operators::call,
    strings::call,
    lists::call,
    conversions::call,
    time::call,
    network::call,
    quantity::call,
    versions::call,
    named_formats::call,
];

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Outcome<'a> {
    meter.step(2)?;
    for (position, library) in LIBRARIES.iter().enumerate() {
        // Operators count their own work. Any other function reads its strings about once.
        if position == 1 {
            meter.read(4 * arguments.iter().map(Value::byte_length).sum::<usize>())?;
        }
        if let Some(value) = library(name, arguments, meter)? {
            if let Value::Opaque(_) = value {
                meter.allocate(size_of::<Opaque>() + arguments.iter().map(Value::byte_length).sum::<usize>())?;
            }
            return Ok(value);
        }
    }
    Err(if super::check::is_declared(name) { Stop::NO_OVERLOAD } else { Stop::UNSUPPORTED })
}

/// The methods that compare two quantities or two versions.
fn comparison<'a>(name: &str, order: Ordering) -> Option<Value<'a>> {
    match name {
        "isLessThan" => Some(Value::Bool(order.is_lt())),
        "isGreaterThan" => Some(Value::Bool(order.is_gt())),
        "compareTo" => Some(Value::Int(order as i64)),
        _ => None,
    }
}
