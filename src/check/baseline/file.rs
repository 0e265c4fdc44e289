//! The baseline as it is stored: JSON Lines, sorted, so that two branches merge line by line.

use serde::{Deserialize, Serialize};

use super::entries::{Allowance, Baseline, Fault, Home, Subject};
use crate::finding::Severity;

/// In `.ksp/`.
pub(crate) const FILE_NAME: &str = "baseline.jsonl";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(rename = "ksplint-baseline")]
    version: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    #[serde(rename = "in")]
    path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    build: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    object: String,
    /// A namesake has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    rule: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    field: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    warning: bool,
    /// Left out where it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
}

impl Baseline {
    /// The error is a sentence for the user.
    pub fn parse(text: &str) -> Result<Baseline, String> {
        let mut baseline = Baseline::default();
        for (number, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
            if let Ok(Header { version }) = serde_json::from_str(text) {
                if version > VERSION {
                    return Err(format!("it has format {version}, which needs a newer ksplint"));
                }
                continue;
            }
            let Line { path, build, object, rule, field, warning, count } =
                serde_json::from_str(text).map_err(|_| unreadable(number, text))?;
            let subject = Subject { home: Home { path, build }, object };
            if rule.is_empty() {
                baseline.subjects.entry(subject).or_default();
            } else {
                let severity = if warning { Severity::Warning } else { Severity::Error };
                baseline.add(subject, Fault { rule, field }, Allowance { severity, count: count.unwrap_or(1) });
            }
        }
        Ok(baseline)
    }

    pub fn text(&self) -> String {
        let mut lines = vec![serde_json::json!(Header { version: VERSION })];
        for (Subject { home, object }, faults) in &self.subjects {
            let subject = || Line {
                path: home.path.clone(),
                build: home.build.clone(),
                object: object.clone(),
                ..Line::default()
            };
            lines.extend(faults.is_empty().then(|| serde_json::json!(subject())));
            for (Fault { rule, field }, allowance) in faults {
                let (warning, count) =
                    (allowance.severity == Severity::Warning, Some(allowance.count).filter(|&it| it != 1));
                lines.push(serde_json::json!(Line {
                    rule: rule.clone(),
                    field: field.clone(),
                    warning,
                    count,
                    ..subject()
                }));
            }
        }
        lines.iter().map(|line| format!("{line}\n")).collect()
    }
}

fn unreadable(number: usize, text: &str) -> String {
    if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| text.starts_with(marker)) {
        format!("line {number} is a merge conflict: keep both sides, then run `ksplint baseline --prune`")
    } else {
        format!("line {number} is not an entry: restore the file, or delete it and run `ksplint baseline`")
    }
}
