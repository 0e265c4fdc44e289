//! Counters, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::review::{Outcome, Subject};
use crate::sync::lock;

const BUCKETS: [f64; 10] = [0.000_25, 0.001, 0.002_5, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];
/// The client names the kind, so without a limit it could grow the table for ever.
const MOST_KINDS: usize = 500;
/// A group of 253 characters, with a version and a kind of 63 each, fits.
const LONGEST_KIND: usize = 400;

#[derive(Default)]
pub(super) struct Metrics(Mutex<Counts>);

#[derive(Clone, Default)]
struct Counts {
    reviews: BTreeMap<String, BTreeMap<(&'static str, Outcome), u64>>,
    /// The last is for reviews that were slower than every bucket.
    durations: [u64; BUCKETS.len() + 1],
    total_duration: Duration,
    rejections: BTreeMap<u16, u64>,
    reloads: BTreeMap<&'static str, u64>,
}

impl Metrics {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        lock(&self.0)
    }

    pub fn reviewed(&self, subject: &Subject, outcome: Outcome, took: Duration) {
        // What passes this needs no escaping in a label.
        let is_plain = |kind: &str| {
            kind.len() <= LONGEST_KIND && kind.bytes().all(|b| b.is_ascii_alphanumeric() || b"./-".contains(&b))
        };
        let mut counts = self.counts();
        let fits = counts.reviews.len() < MOST_KINDS || counts.reviews.contains_key(&subject.kind);
        let kind = if fits && is_plain(&subject.kind) { subject.kind.clone() } else { "other".to_owned() };
        *counts.reviews.entry(kind).or_default().entry((subject.operation, outcome)).or_default() += 1;
        counts.durations[BUCKETS.partition_point(|bound| *bound < took.as_secs_f64())] += 1;
        counts.total_duration += took;
    }

    pub fn rejected(&self, status: u16) {
        *self.counts().rejections.entry(status).or_default() += 1;
    }

    pub fn reloaded(&self, succeeded: bool) {
        *self.counts().reloads.entry(if succeeded { "ok" } else { "error" }).or_default() += 1;
    }

    pub fn text(&self) -> String {
        let counts = self.counts().clone();
        counts.to_string()
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = family(out, "reviews_total", "counter", "Reviews that were answered with a decision.")?;
        for (kind, counts) in &self.reviews {
            for ((operation, outcome), count) in counts {
                writeln!(
                    out,
                    r#"{name}{{kind="{kind}",operation="{operation}",result="{}"}} {count}"#,
                    outcome.name()
                )?;
            }
        }
        let name = family(out, "review_duration_seconds", "histogram", "From a review's first byte to its decision.")?;
        let mut count = 0;
        for (bound, within) in BUCKETS.iter().map(f64::to_string).chain(["+Inf".to_owned()]).zip(self.durations) {
            count += within;
            writeln!(out, r#"{name}_bucket{{le="{bound}"}} {count}"#)?;
        }
        writeln!(out, "{name}_sum {}\n{name}_count {count}", self.total_duration.as_secs_f64())?;
        let name =
            family(out, "rejected_requests_total", "counter", "Requests that got an HTTP error, not a decision.")?;
        for (status, count) in &self.rejections {
            writeln!(out, r#"{name}{{code="{status}"}} {count}"#)?;
        }
        let name = family(out, "reloads_total", "counter", "Changes of the state or the configuration.")?;
        self.reloads.iter().try_for_each(|(result, count)| writeln!(out, r#"{name}{{result="{result}"}} {count}"#))
    }
}

/// Starts a family of samples, and returns its full name.
fn family(out: &mut fmt::Formatter<'_>, name: &str, of_type: &str, help: &str) -> Result<String, fmt::Error> {
    let name = format!("ksp_webhook_{name}");
    writeln!(out, "# HELP {name} {help}\n# TYPE {name} {of_type}")?;
    Ok(name)
}
