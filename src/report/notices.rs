//! What was not checked, gathered by reason and API group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::diagnostic::Diagnostic;
use super::text::printable;
use crate::files::Place;
use crate::finding::Stage;

/// The table shows this many rows of one rule, and sums up the rest.
const ROWS_PER_RULE: usize = 8;
const KINDS_PER_ROW: usize = 3;

/// The rows by their rule and what tells them apart: the API group where a schema is missing, or else the message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notices(BTreeMap<(&'static str, String), Row>);

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// The notice that stands for the others.
    pub first: Diagnostic,
    /// The kinds that lack a schema.
    pub kinds: BTreeSet<String>,
    /// One for each notice.
    pub places: Vec<Place>,
}

impl Notices {
    pub fn add(&mut self, notice: Diagnostic) {
        let kinds = notice.object.iter().filter(|_| group_of(&notice).is_some()).map(|object| object.kind().into());
        let key = (notice.finding.rule(), group_of(&notice).unwrap_or(&notice.finding.message).to_owned());
        self.join(key, Row { kinds: kinds.collect(), places: vec![notice.place.clone()], first: notice });
    }

    pub fn append(&mut self, other: Notices) {
        other.0.into_iter().for_each(|(key, row)| self.join(key, row));
    }

    fn join(&mut self, key: (&'static str, String), mut other: Row) {
        let Some(row) = self.0.get_mut(&key) else { return drop(self.0.insert(key, other)) };
        row.kinds.extend(other.kinds);
        row.places.append(&mut other.places);
        if other.first.order() < row.first.order() {
            row.first = other.first;
        }
    }

    pub(super) fn sort(&mut self) {
        for row in self.0.values_mut() {
            row.places.sort_by(|a, b| (a.source.name.as_os_str(), a.span).cmp(&(b.source.name.as_os_str(), b.span)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By rule, the largest first.
    pub(super) fn rows(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> = self.0.values().collect();
        rows.sort_by_key(|row| (row.rule(), Reverse(row.places.len())));
        rows
    }

    /// The notice that stands for each row.
    pub fn firsts(&self) -> impl Iterator<Item = &Diagnostic> + Clone {
        self.0.values().map(|row| &row.first)
    }

    pub(super) fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.rows();
        let Some(total) = rows.iter().map(|row| row.places.len()).reduce(|a, b| a + b) else { return Ok(()) };
        let width = total.to_string().len();
        writeln!(out, "Not checked:")?;
        for of_rule in rows.chunk_by(|a, b| a.rule() == b.rule()) {
            let (shown, rest) = of_rule.split_at(of_rule.len().min(ROWS_PER_RULE));
            for row in shown {
                let (number, place) = (row.places.len(), format!("{}:{}", row.first.file(), row.first.line()));
                let at = if number == 1 { "at" } else { "first at" };
                writeln!(
                    out,
                    "  {number:width$}  {}  {}, {at} {}",
                    row.rule(),
                    printable(&row.reason()),
                    printable(&place)
                )?;
            }
            if let [next, ..] = rest {
                let number: usize = rest.iter().map(|row| row.places.len()).sum();
                let others = if next.group().is_some() { "in further groups" } else { "for further reasons" };
                writeln!(
                    out,
                    "  {number:width$}  {}  {others} ({}), which `--format json` lists",
                    next.rule(),
                    rest.len()
                )?;
            }
            let mut helps: Vec<&str> = shown.iter().filter_map(|row| row.first.finding.advice()).collect();
            let mut seen = BTreeSet::new();
            helps.retain(|help| seen.insert(*help));
            helps.iter().try_for_each(|help| writeln!(out, "  {:width$}  help: {}", "", printable(help)))?;
        }
        writeln!(out)
    }
}

impl Row {
    pub fn rule(&self) -> &'static str {
        self.first.finding.rule()
    }

    pub fn group(&self) -> Option<&str> {
        group_of(&self.first)
    }

    pub fn reason(&self) -> String {
        let Some(group) = self.group() else { return self.first.finding.message.clone() };
        let kinds: Vec<&str> = self.kinds.iter().take(KINDS_PER_ROW).map(String::as_str).collect();
        let more = if self.kinds.len() > kinds.len() { ", …" } else { "" };
        format!(
            "no schema for {} ({}{more})",
            if group.is_empty() { "the core group" } else { group },
            kinds.join(", ")
        )
    }
}

/// The API group, if the notice is about a kind that is not known.
fn group_of(notice: &Diagnostic) -> Option<&str> {
    notice.object.as_ref().filter(|_| notice.finding.rule.stage == Stage::Discover).map(|object| object.group())
}
