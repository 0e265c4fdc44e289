//! What rules are written with.

pub(crate) mod conditions;
mod context;
pub(crate) mod expect;
pub(crate) mod expression;
pub(crate) mod lookup;
pub(crate) mod order;
pub(crate) mod syntax;

pub(crate) use context::Context;
