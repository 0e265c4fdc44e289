//! What rules are written with.

pub(super) mod expect;
pub(super) mod expression;
pub(super) mod lookup;
pub(super) mod syntax;
