//! CEL as Kubernetes has it: a parser, an evaluator with every Kubernetes library, a type checker and a cost estimate.
//!
//! The `cel` crate is not used, because a verdict needs what it leaves out. Its values cannot be typed by a schema
//! (a set equal to a list in another order, a string that is a duration, an escaped field name), it has no third
//! outcome for what cannot be known offline, no type checker, and no bound on work. Its fast parser expands macros
//! into accumulators that are quadratic to evaluate, and does not bound the depth of `a + a + …`.
//!
//! Here values are borrowed from a document's nodes, and an expression is parsed when a value first reaches it.
//!
//! `lexer` and `parser` make the tree of `syntax`, which `program` keeps. `eval` runs it on `value`s, with the functions
//! of `library` and under a `meter`. `check` is needed only where a CRD or a policy is itself validated.

mod check;
mod eval;
mod lexer;
mod library;
mod macros;
mod meter;
mod names;
mod parser;
mod program;
mod stop;
mod syntax;
mod value;

pub(crate) use check::{Checked, Declarations, Estimate, Type, most_copies};
pub(crate) use eval::{Evaluator, Scope};
pub(crate) use meter::Meter;
pub(crate) use names::is_identifier;
pub(crate) use program::{Program, compiled};
pub(crate) use stop::Stop;
pub(crate) use syntax::Invalid;
pub(crate) use value::{Gaps, Shape, Value};
