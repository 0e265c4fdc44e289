//! Tests of the build. `compare` holds it to the real program, and the others to what only ours does.

mod changes;
mod compare;
mod generate;
mod origins;
mod outcomes;
mod samples;
mod support;
