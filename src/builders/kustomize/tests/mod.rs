//! The build against the real program.

mod compare;
