//! The operators and functions of CEL, its extensions and the Kubernetes libraries.
//!
//! Each file answers the calls that it knows, by name and by the types of the arguments. A method's receiver is its
//! first argument.

mod answer;
mod conversions;
mod format;
mod joining;
mod lists;
mod named_formats;
mod network;
mod operators;
mod quantity;
mod strings;
mod time;
mod versions;

use answer::Answer;
pub(super) use format::clauses;
pub(super) use lists::sorted_by;

use super::meter::Meter;
use super::value::{Opaque, Value};

type Library = for<'a> fn(&str, &[Value<'a>], &Meter) -> Answer<'a>;

/// The most used come first.
const LIBRARIES: [Library; 8] = [
    strings::call,
    lists::call,
    conversions::call,
    time::call,
    network::call,
    quantity::call,
    versions::call,
    named_formats::call,
];
/// What finding the function takes.
const STEPS_PER_CALL: usize = 2;
/// A function goes over its strings by character, which is so many times slower than comparing them.
const SLOWNESS: usize = 4;

/// Gives `Ok(None)` if no function of this name takes such arguments.
pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    meter.step(STEPS_PER_CALL)?;
    // Operators count their own work.
    if let Some(value) = operators::call(name, arguments, meter)? {
        return Ok(Some(value));
    }
    let bytes: usize = arguments.iter().map(Value::byte_length).sum();
    meter.read(SLOWNESS * bytes)?;
    let answer = LIBRARIES.iter().find_map(|library| library(name, arguments, meter).transpose()).transpose()?;
    if let Some(Value::Opaque(_)) = answer {
        meter.allocate(size_of::<Opaque>() + bytes)?;
    }
    Ok(answer)
}
