//! Code actions: a finding's fix, all safe fixes, and a comment that ignores a finding.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::diagnostics::converted;
use super::documents::{Documents, OpenDocument};
use super::positions::Encoding;
use crate::check::{Error, Selection, Workspace};
use crate::finding::Stage;
use crate::fix::{self, Safety};
use crate::report::{Diagnostic, Splice, line_diff};

pub(super) const QUICK_FIX: &str = "quickfix";
pub(super) const FIX_ALL: &str = "source.fixAll.ksplint";

pub(super) struct Actions<'a> {
    pub document: &'a OpenDocument,
    pub documents: &'a Documents,
    pub encoding: Encoding,
}

impl Actions<'_> {
    /// The actions for the lines of `range`. `only` may list the kinds that are wanted.
    pub fn list(&self, workspace: &mut Workspace, range: Range<usize>, only: &Value) -> Result<Vec<Value>, Error> {
        let is_wanted = |kind: &str| {
            let covers =
                |wanted: &Value| wanted.as_str().is_some_and(|it| format!("{kind}.").starts_with(&format!("{it}.")));
            only.as_array().is_none_or(|only| only.iter().any(covers))
        };
        let source = &self.document.source;
        let lines = source.line(range.start as u32)..=source.line(range.end as u32);
        let is_near = |it: &Diagnostic| {
            it.place.line() <= *lines.end() && *lines.start() <= it.place.source.line(it.place.span.end)
        };
        let near: Vec<&Diagnostic> = self.document.own_diagnostics().filter(|it| is_near(it)).collect();

        let mut actions = Vec::new();
        if is_wanted(QUICK_FIX) && !near.is_empty() {
            actions.extend(
                fix::fixes_for(workspace, self.document.path(), is_near)?.iter().filter_map(|it| self.quick_fix(it)),
            );
            let mut seen = HashSet::new();
            let ignorable = near.iter().filter(|it| it.finding.rule.stage != Stage::Suppress);
            let distinct = ignorable.filter(|it| seen.insert((it.place.line(), it.finding.rule())));
            actions.extend(distinct.filter_map(|it| self.ignoring(it)));
        }
        if is_wanted(FIX_ALL) && self.document.own_diagnostics().next().is_some() {
            actions.extend(self.fix_all(workspace)?);
        }
        Ok(actions)
    }

    fn quick_fix(&self, diagnostic: &Diagnostic) -> Option<Value> {
        let fix = diagnostic.fix.as_ref()?;
        let title = if fix.is_safe { fix.title.clone() } else { format!("{} (a guess)", fix.title) };
        let mut action = self.action(&title, QUICK_FIX, &fix.splices, Some(diagnostic));
        action["isPreferred"] = fix.is_safe.into();
        Some(action)
    }

    fn ignoring(&self, diagnostic: &Diagnostic) -> Option<Value> {
        let rule = diagnostic.finding.rule();
        let comment = fix::ignore_comment(&diagnostic.place, rule)?;
        Some(self.action(&format!("Ignore `{rule}` here"), QUICK_FIX, &[comment], Some(diagnostic)))
    }

    fn fix_all(&self, workspace: &mut Workspace) -> Result<Option<Value>, Error> {
        let (path, text) = (self.document.path(), &self.document.source.text);
        let fixed = fix::fix_all(workspace, &Selection::new([path.to_owned()], Vec::new()), Safety::SafeOnly);
        workspace.update(vec![(path.to_owned(), text.to_string())])?;
        let action =
            |new: &str| self.action("Apply all of ksplint's safe fixes", FIX_ALL, &changed_lines(text, new), None);
        Ok(fixed?.files.get(path).map(|(_, new)| action(new)))
    }

    fn action(&self, title: &str, kind: &str, splices: &[Splice], diagnostic: Option<&Diagnostic>) -> Value {
        let edits = self.encoding.text_edits(&self.document.source, splices);
        let diagnostics = Value::from_iter(diagnostic.map(|it| converted(it, self.documents, self.encoding)));
        json!({"title": title, "kind": kind, "diagnostics": diagnostics, "edit": {"changes": {&self.document.uri: edits}}})
    }
}

/// Lines that stay are left alone, so that the editor keeps its cursor and its marks.
fn changed_lines(old: &str, new: &str) -> Vec<Splice> {
    let (diff, mut start, mut splices) = (line_diff(old, new), 0, Vec::new());
    for operation in diff.ops() {
        let end = start + diff.old_slices()[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != similar::DiffTag::Equal {
            splices.push((start..end, diff.new_slices()[operation.new_range()].concat()));
        }
        start = end;
    }
    splices
}
