//! The bounds on an evaluation, and the ways in which one can end without a value.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use regex::Regex;

use crate::schema::pattern::{self, PatternError};

/// The server cancels an expression that costs more than this.
const SERVER_COST_LIMIT: u64 = 1_000_000;
/// Our own limit for all the expressions that judge one object. A step is one node of an expression, one comparison,
/// 64 bytes read or 8 bytes allocated, so this is a fraction of a second and at most 80 MB.
const MOST_STEPS: u64 = 10_000_000;

/// Why an expression has no value. No text in here comes from a document, which may be a Secret.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    /// The server meets the same error.
    Error(Cow<'static, str>),
    /// The server cancels the expression for its cost.
    TooCostly,
    /// It depends on something that is not known here. The text completes "because ...".
    Unknown(&'static str),
    /// One of our own limits is reached.
    Exhausted,
}

impl Stop {
    pub(super) const OVERFLOW: Stop = Stop::error("a number or a time overflows");
    pub(super) const NO_OVERLOAD: Stop = Stop::error("an operator or function got a value of the wrong type");
    pub const UNSUPPORTED: Stop = Stop::Unknown("it uses a part of CEL that ksplint does not implement");

    pub(super) const fn error(message: &'static str) -> Stop {
        Stop::Error(Cow::Borrowed(message))
    }

    /// Whether the server's evaluation surely fails too.
    pub fn is_certain(&self) -> bool {
        matches!(self, Stop::Error(_) | Stop::TooCostly)
    }

    /// Completes "because ...".
    pub fn reason(&self) -> &str {
        match self {
            Stop::Error(message) => message,
            Stop::TooCostly => "it costs more than the API server allows one expression",
            Stop::Unknown(reason) => reason,
            Stop::Exhausted => "it goes past ksplint's limits on work and depth",
        }
    }
}

/// Counts the work spent on one object.
#[derive(Default)]
pub(crate) struct Meter {
    steps: Cell<u64>,
    /// A lower bound on what the server charges for the current expression.
    cost: Cell<u64>,
    /// The patterns whose compiling is counted already, for each alphabet.
    patterns: RefCell<[BTreeSet<Box<str>>; 2]>,
}

impl Meter {
    pub(super) fn start_expression(&self) -> u64 {
        self.cost.take()
    }

    pub(super) fn resume_expression(&self, cost: u64) {
        self.cost.set(cost);
    }

    pub(super) fn step(&self, steps: usize) -> Result<(), Stop> {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
        if self.is_exhausted() { Err(Stop::Exhausted) } else { Ok(()) }
    }

    pub(super) fn read(&self, bytes: usize) -> Result<(), Stop> {
        self.step(1 + bytes / 64)
    }

    /// Call this before allocating.
    pub(super) fn allocate(&self, bytes: usize) -> Result<(), Stop> {
        self.step(4 + bytes / 8)
    }

    pub(super) fn allocate_values(&self, count: usize) -> Result<(), Stop> {
        self.allocate(count.saturating_mul(size_of::<super::Value>()))
    }

    /// Runs a search with a pattern in Go's syntax, and counts it at its very worst. Compiling counts once for each
    /// object, whether or not the pattern was cached, so that a verdict never depends on what was judged before.
    pub fn search<T>(&self, source: &str, text: &str, search: impl FnOnce(&Regex) -> T) -> Result<T, Stop> {
        self.read(source.len())?;
        let alphabet = pattern::alphabet(source, text);
        let compiled = pattern::compiled(source, alphabet);
        let paid_for = &mut self.patterns.borrow_mut()[alphabet as usize];
        if !paid_for.contains(source) {
            paid_for.insert(source.into());
            self.step(source.len() + compiled.weight / 4)?;
        }
        let regex = compiled.regex.as_ref().map_err(|error| match error {
            PatternError::Invalid(_) => Stop::Error(format!("a regular expression is invalid: {error}").into()),
            PatternError::TooLarge => Stop::Unknown("a regular expression is larger than ksplint compiles"),
        })?;
        self.step(compiled.steps.saturating_mul(text.len()) / 8)?;
        Ok(search(regex))
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MOST_STEPS
    }

    /// Counts what the server is sure to charge too.
    pub(super) fn charge(&self, cost: usize) -> Result<(), Stop> {
        self.cost.set(self.cost.get().saturating_add(cost as u64));
        if self.cost.get() > SERVER_COST_LIMIT { Err(Stop::TooCostly) } else { Ok(()) }
    }
}
