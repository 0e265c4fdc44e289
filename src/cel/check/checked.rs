//! What the type checker gives.

use super::types::Type;
use crate::cel::syntax::Expr;

/// An expression with the type of each of its nodes.
pub(crate) struct Checked<'a> {
    pub(super) root: &'a Expr,
    pub(super) types: Vec<Type<'a>>,
    /// The release that it was checked for.
    pub(super) minor: u8,
}

impl<'a> Checked<'a> {
    pub fn result(&self) -> &Type<'a> {
        self.type_of(self.root)
    }

    pub(super) fn type_of(&self, expr: &Expr) -> &Type<'a> {
        &self.types[expr.id]
    }
}
