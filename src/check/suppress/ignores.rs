//! The `# ksplint: ignore RULE` comments of one file, and what they have silenced.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::comments::{self, FindRule, Ignore, Lines};
use crate::files::{Place, Source};
use crate::finding::{Edit, Finding, Scaffold, rules};
use crate::report::Diagnostic;
use crate::sync::lock;

rules! {
    /// A `# ksplint: ignore` comment silences nothing, so it only hides the next real finding. A comment at the end of
    /// a line covers that line, and one on a line of its own the next, each with all that is nested below it. A comment
    /// before a document's first key covers the document.
    UNUSED = Warning "ignore/unused" at Suppress in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore metadata/name",
    good: "name: Settings  # ksplint: ignore metadata/name";

    /// A `# ksplint: ignore` comment names no rule, or one that does not exist, and has no effect. Separate several
    /// rules with commas. A reason may follow after `--`.
    UNKNOWN = Warning "ignore/unknown-rule" at Suppress in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore",
    good: "name: Settings  # ksplint: ignore metadata/name -- renamed by our deploy script";
}

#[derive(Default)]
pub(super) struct Ignores {
    comments: Vec<Ignore>,
    /// For each rule, the lines that its comments cover: sorted, and not overlapping.
    covered: HashMap<&'static str, Vec<Lines>>,
    /// The rule and line of each finding that was silenced.
    silenced: Mutex<BTreeSet<(&'static str, usize)>>,
}

impl Ignores {
    pub fn of(source: &Source, find_rule: FindRule) -> Ignores {
        if !comments::may_have_comments(source) {
            return Ignores::default();
        }
        let mut comments = comments::read(source, find_rule);
        comments.sort_by_key(|ignore| *ignore.lines.start());
        let mut covered: HashMap<&str, Vec<Lines>> = HashMap::new();
        for Ignore { rule, lines, .. } in &comments {
            let Ok(rule) = rule else { continue };
            let of_rule = covered.entry(rule.id).or_default();
            match of_rule.last_mut() {
                Some(last) if lines.start() <= last.end() => *last = *last.start()..=*last.end().max(lines.end()),
                _ => of_rule.push(lines.clone()),
            }
        }
        Ignores { comments, covered, silenced: Mutex::default() }
    }

    /// Whether a comment covers a finding of `rule` at `place`. That comment then counts as used.
    pub fn silence(&self, rule: &'static str, place: &Place) -> bool {
        let Some(covered) = self.covered.get(rule) else { return false };
        let line = place.line();
        let started = &covered[..covered.partition_point(|lines| *lines.start() <= line)];
        let is_covered = started.last().is_some_and(|lines| lines.contains(&line));
        if is_covered {
            lock(&self.silenced).insert((rule, line));
        }
        is_covered
    }

    pub fn complaints(&self, source: &Arc<Source>, report_unused: bool) -> Vec<Diagnostic> {
        let silenced = lock(&self.silenced);
        let complaint = |Ignore { rule, lines, comment }: &Ignore| {
            let finding = match rule {
                Err((message, help)) => Finding::whole(&UNKNOWN, message, help),
                Ok(rule) if !report_unused || rule.depends_on_the_run() => return None,
                Ok(rule) if silenced.range((rule.id, *lines.start())..=(rule.id, *lines.end())).next().is_some() => {
                    return None;
                }
                Ok(rule) => {
                    let message = format!("there is no `{}` here to ignore", rule.id);
                    let mut finding = Finding::whole(&UNUSED, message, "remove the comment");
                    finding.safe_fix(Edit::RemoveIgnore(rule.id));
                    finding
                }
            };
            Some(Diagnostic::bare(finding, source, *comment))
        };
        self.comments.iter().filter_map(complaint).collect()
    }
}
