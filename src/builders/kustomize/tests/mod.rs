//! The build against the real program.

mod compare;
mod generate;
mod samples;
