//! One render, and how findings on it are made: at their lines, and without the user's values in them.

use std::collections::HashSet;

use regex::Regex;

use super::chart::{Chart, File};
use super::release::{Purpose, Release};
use super::rules::{CHART_FAULT, NOT_RENDERED};
use crate::builders::build::{Alone, Remark};
use crate::document::{Node, Span, encode_base64};
use crate::files::{Files, Place};
use crate::finding::{Finding, Rule};

/// A value this long is taken out of helm's messages. Shorter ones are, if their key says that they are secret.
const SHORTEST_HIDDEN: usize = 6;
const SECRET_WORDS: [&str; 5] = ["pass", "secret", "token", "key", "credential"];
const LONGEST_MESSAGE: usize = 400;

pub(super) const WITH_ALL_VALUES: &str = "pipe `helm template`, with all values, into `ksplint check -`";

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub(super) struct Context<'a> {
    pub release: &'a Release,
    pub chart: &'a Chart,
    /// All values, the chart's defaults included.
    pub values: Node<'a>,
    pub files: &'a Files,
    /// The Kubernetes version is the user's, and not merely our default.
    pub is_version_chosen: bool,
    pub alone: Option<Alone>,
}

impl Context<'_> {
    /// With other values the chart may well render, so nothing is an error while some are unknown.
    pub fn remark(&self, rule: &'static Rule, message: String, help: &str, place: Option<Place>) -> Remark {
        let finding = match self.release.has_unknown_values() && rule.id != CHART_FAULT.id {
            true => {
                let message = format!("a release has values that cannot be known here, and without them {message}");
                Finding::whole(&NOT_RENDERED, message, WITH_ALL_VALUES)
            }
            false => Finding::whole(rule, message, help),
        };
        let mut remark = Remark::new(finding, place.unwrap_or_else(|| self.release.place.clone()));
        if self.release.purpose != Purpose::Defaults && remark.place.source.id != self.release.place.source.id {
            remark.related.push((self.release.place.clone(), "with these values".into()));
        }
        remark
    }

    /// A line of one of the chart's files, from `column` on.
    pub fn place_in(&self, file: Option<&File>, line: usize, column: usize) -> Option<Place> {
        let source = self.files.read(file?.origin.as_ref()?).ok()?;
        let range = source.line_range(line.max(1));
        let text = &source.text[range.clone()];
        let from = text.get(column..).unwrap_or(text).trim_start();
        Some(Place { span: Span::new(range.end - from.len(), range.end), source })
    }

    /// helm's words on one line, with each string of the values taken out, since any may be a password.
    pub fn safe(&self, message: &str) -> String {
        fn gather<'a>(node: Node<'a>, is_secret: bool, keys: &mut HashSet<&'a str>, hidden: &mut Vec<String>) {
            for child in node.children() {
                let key = if node.is_map() { child.key() } else { "" };
                let is_secret = is_secret || SECRET_WORDS.iter().any(|word| key.to_lowercase().contains(word));
                keys.insert(key);
                let text = child.as_int().filter(|_| is_secret).map_or(child.str().into(), |number| number.to_string());
                if text.len() >= if is_secret { SHORTEST_HIDDEN / 2 } else { SHORTEST_HIDDEN } {
                    hidden.extend([encode_base64(text.as_bytes()), text]);
                }
                gather(child, is_secret, keys, hidden);
            }
        }
        let (mut keys, mut hidden) = (HashSet::new(), Vec::new());
        gather(self.values, false, &mut keys, &mut hidden);
        hidden.retain(|text| !keys.contains(text.as_str()));
        hidden.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let message = hidden.iter().fold(message.to_owned(), |message, text| message.replace(text, "…"));
        message.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect()
    }
}
