//! The bounds on an evaluation.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use regex::Regex;

use super::stop::Stop;
use crate::go::regexp::{self, PatternError};

/// The server cancels an expression that costs more than this.
const SERVER_COST_LIMIT: u64 = 1_000_000;
/// Our own limit for all the expressions that judge one object. A step is one node of an expression, one comparison,
/// or one of the amounts below, so this is a fraction of a second and at most 40 MB.
const MOST_STEPS: u64 = 10_000_000;
const BYTES_READ_PER_STEP: usize = 64;
const BYTES_ALLOCATED_PER_STEP: usize = 4;
const BYTES_COMPILED_PER_STEP: usize = 4;
/// A try is one step of a pattern at one byte of the text.
const TRIES_PER_STEP: usize = 8;
/// What any allocation takes, beyond its bytes.
const STEPS_PER_ALLOCATION: usize = 4;

/// The bytes of a value in a list.
pub(super) const VALUE_BYTES: usize = 64;
/// The least that a map takes, in values: the first node of a B-tree has room for 11 entries.
const VALUES_PER_MAP: usize = 22;
/// A key and a value, in a node that may be half empty.
const VALUES_PER_ENTRY: usize = 4;

/// Counts the work spent on one object.
pub(crate) struct Meter {
    /// The cluster's minor release, on which some limits and answers depend.
    pub(super) minor: u8,
    steps: Cell<u64>,
    /// A lower bound on what the server charges for the current expression.
    cost: Cell<u64>,
    /// The patterns whose compiling is counted already, for each alphabet.
    patterns: RefCell<[BTreeSet<Box<str>>; 2]>,
}

impl Meter {
    pub fn new(minor: u8) -> Meter {
        Meter { minor, steps: Cell::new(0), cost: Cell::new(0), patterns: RefCell::default() }
    }

    /// Starts the server's cost anew, and gives that of the expression which this one interrupts.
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
        self.step(1 + bytes / BYTES_READ_PER_STEP)
    }

    /// Call this before allocating.
    pub(super) fn allocate(&self, bytes: usize) -> Result<(), Stop> {
        self.step(STEPS_PER_ALLOCATION + bytes / BYTES_ALLOCATED_PER_STEP)
    }

    pub(super) fn allocate_values(&self, count: usize) -> Result<(), Stop> {
        self.allocate(count.saturating_mul(VALUE_BYTES))
    }

    pub(super) fn allocate_map(&self, entries: usize) -> Result<(), Stop> {
        self.allocate_values(VALUES_PER_MAP).and_then(|()| self.allocate_entries(entries))
    }

    pub(super) fn allocate_entries(&self, count: usize) -> Result<(), Stop> {
        self.allocate_values(VALUES_PER_ENTRY * count)
    }

    /// Runs a search with a pattern in Go's syntax, and counts it at its very worst. Compiling counts once for each
    /// object, whether or not the pattern was cached, so that a verdict never depends on what was judged before.
    pub fn search<T>(&self, source: &str, text: &str, search: impl FnOnce(&Regex) -> T) -> Result<T, Stop> {
        self.read(source.len())?;
        let alphabet = regexp::alphabet(source, text);
        let compiled = regexp::compiled(source, alphabet);
        let paid_for = &mut self.patterns.borrow_mut()[alphabet as usize];
        if !paid_for.contains(source) {
            paid_for.insert(source.into());
            self.step(source.len() + compiled.weight / BYTES_COMPILED_PER_STEP)?;
        }
        let regex = compiled.regex.as_ref().map_err(|error| match error {
            PatternError::Invalid(_) => Stop::Error(format!("a regular expression is invalid: {error}").into()),
            PatternError::TooLarge => Stop::PATTERN_TOO_LARGE,
        })?;
        self.step(compiled.steps.saturating_mul(text.len()) / TRIES_PER_STEP)?;
        Ok(search(regex))
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MOST_STEPS
    }

    /// Charges for comparing each of `count` values with each, as in sorting them.
    pub(super) fn charge_pairs(&self, count: usize, are_texts: bool) -> Result<(), Stop> {
        self.charge((count.saturating_mul(count) as f64 * if are_texts { 2.1 } else { 2.0 }) as usize)
    }

    /// Counts what the server is sure to charge too.
    pub(super) fn charge(&self, cost: usize) -> Result<(), Stop> {
        self.cost.set(self.cost.get().saturating_add(cost as u64));
        if self.cost.get() > SERVER_COST_LIMIT { Err(Stop::TooCostly) } else { Ok(()) }
    }
}
