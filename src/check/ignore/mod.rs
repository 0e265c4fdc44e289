//! `# ksplint: ignore RULE` comments.

mod comments;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use self::comments::{Ignore, MARK};
use super::Input;
use crate::finding::{Finding, Scaffold, rules};
use crate::report::Diagnostic;

/// Whether these fire depends on other files or on flags, which a run over a few files may lack.
const DEPENDS_ON_THE_RUN: [&str; 6] = ["refs/", "update/", "policy/", "pod-security/", "unchecked/", "api/"];

rules! {
    /// A `# ksplint: ignore` comment silences nothing, so it only hides the next real finding. A comment at the end of
    /// a line covers that line, and one on a line of its own the next, each with all that is nested below it. A comment
    /// before a document's first key covers the document.
    UNUSED = Warning "ignore/unused" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore metadata/name",
    good: "name: Settings  # ksplint: ignore metadata/name";

    /// A `# ksplint: ignore` comment names no rule, or one that does not exist, and has no effect. Separate several
    /// rules with commas. A reason may follow after `--`.
    UNKNOWN = Warning "ignore/unknown-rule" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore",
    good: "name: Settings  # ksplint: ignore metadata/name -- renamed by our deploy script";
}

/// Drops the diagnostics that comments silence, and adds the comments' own.
pub(super) fn apply(diagnostics: &mut Vec<Diagnostic>, inputs: &[Input], report_unused: bool) {
    let finder = memchr::memmem::Finder::new(MARK);
    let is_marked = |input: &&Input| input.is_owned && finder.find(input.source.text.as_bytes()).is_some();
    let files: Vec<(&Input, Vec<Ignore>)> =
        inputs.par_iter().filter(is_marked).map(|input| (input, comments::read(&input.source))).collect();
    if files.is_empty() {
        return;
    }
    // For each file and rule, the lines that have findings, with the index of each finding.
    let mut found: HashMap<(&Path, &str), Vec<(usize, usize)>> = HashMap::new();
    for (index, Diagnostic { place, finding, .. }) in diagnostics.iter().enumerate() {
        found.entry((&place.source.origin, finding.rule())).or_default().push((place.line(), index));
    }
    found.values_mut().for_each(|lines| lines.sort_unstable());

    let mut is_silenced = vec![false; diagnostics.len()];
    let mut idle: Vec<(&Input, &Ignore)> = Vec::new();
    for (input, ignore) in files.iter().flat_map(|(input, ignores)| ignores.iter().map(move |each| (*input, each))) {
        let of_rule = ignore.rule.as_ref().ok().and_then(|rule| found.get(&(input.source.origin.as_path(), rule.id)));
        let of_rule = of_rule.map_or(&[][..], Vec::as_slice);
        let from_start = &of_rule[of_rule.partition_point(|(line, _)| line < ignore.lines.start())..];
        let covered = &from_start[..from_start.partition_point(|(line, _)| line <= ignore.lines.end())];
        covered.iter().for_each(|&(_, index)| is_silenced[index] = true);
        idle.extend((covered.is_empty() && input.is_listed).then_some((input, ignore)));
    }
    let mut is_silenced = is_silenced.into_iter();
    diagnostics.retain(|_| is_silenced.next() == Some(false));

    // A part of a build may be judged only in an overlay that this run did not build.
    let all_is_built = !diagnostics.iter().any(|each| each.finding.rule().contains("kustomize"));
    diagnostics.extend(idle.into_iter().filter_map(|(input, ignore)| {
        let finding = complaint(ignore, report_unused && (input.role.is_none() || all_is_built))?;
        Some(Diagnostic::bare(finding, &input.source, ignore.comment))
    }));
}

/// What is wrong with a comment that silenced nothing.
fn complaint(ignore: &Ignore, report_unused: bool) -> Option<Finding> {
    match &ignore.rule {
        Err((message, help)) => Some(Finding::whole(&UNKNOWN, message, help)),
        Ok(rule) if !report_unused || DEPENDS_ON_THE_RUN.iter().any(|family| rule.id.starts_with(family)) => None,
        Ok(rule) => {
            Some(Finding::whole(&UNUSED, format!("there is no `{}` here to ignore", rule.id), "remove the comment"))
        }
    }
}
