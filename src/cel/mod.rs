//! CEL as Kubernetes has it: a parser, an evaluator with every Kubernetes library, a type checker and a cost estimate.
//!
//! The `cel` crate is not used, because a verdict needs what it leaves out. Its values cannot be typed by a schema
//! (a set equal to a list in another order, a string that is a duration, an escaped field name), it has no third
//! outcome for what cannot be known offline, no type checker, and no bound on work. Its fast parser expands macros
//! into accumulators that are quadratic to evaluate, and does not bound the depth of `a + a + …`.
//!
//! Here values are borrowed from a document's nodes, and an expression is parsed when a value first reaches it.

mod check;
mod eval;
mod lexer;
mod library;
mod loops;
mod meter;
mod syntax;
mod value;

use std::sync::Arc;

pub(crate) use check::{Checked, Declarations, Estimate, Type, most_copies};
pub(crate) use eval::{Evaluator, Scope};
pub(crate) use meter::{Meter, Stop};
pub(crate) use value::{Gaps, Shape, Value};

use crate::schema::cache::Cache;

static PROGRAMS: Cache<Result<Program, Invalid>> = Cache::new(32 << 20);

/// A parsed expression.
#[derive(Debug)]
pub(crate) struct Program {
    root: syntax::Expr,
    node_count: usize,
    /// Whether it reads `oldSelf`, which makes a CRD's rule a transition rule.
    pub reads_old_self: bool,
}

/// Why an expression does not compile.
#[derive(Clone, Debug)]
pub(crate) struct Invalid {
    /// The offset in the expression.
    pub at: usize,
    pub message: String,
    /// False where one of our own limits is the cause, so that the server may well accept the expression.
    pub is_certain: bool,
}

impl Invalid {
    fn new(at: usize, message: impl Into<String>) -> Invalid {
        Invalid { at, message: message.into(), is_certain: true }
    }

    fn too_deep() -> Invalid {
        Invalid { is_certain: false, ..Invalid::new(0, "it is nested too deeply") }
    }
}

/// Parses an expression, once for the process.
pub(crate) fn compiled(source: &str) -> Arc<Result<Program, Invalid>> {
    /// A generous guess at the size of the tree, for each byte of its source.
    const WEIGHT: usize = 48;
    PROGRAMS.get(source, |source| {
        let program = syntax::parse(source).map(|(root, node_count)| Program {
            reads_old_self: root.mentions("oldSelf"),
            root,
            node_count,
        });
        (program, 256 + source.len() * WEIGHT)
    })
}

/// Whether `name` can name a variable.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !syntax::RESERVED.contains(&name)
}
