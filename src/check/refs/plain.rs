//! The checks across the files that no build uses.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use regex::Regex;

use super::facts::{Facts, Provider};
use super::fault::Fault;
use super::search;
use crate::check::unused;
use crate::check::workspace::Workspace;
use crate::document::Span;
use crate::files::{Input, KindFilter, Place};
use crate::report::Diagnostic;

/// Searching for more words than this would take longer than parsing everything.
const MOST_WORDS: usize = 500;

/// The faults of the objects that `facts` are about, which lie in the `judged` inputs.
pub(in crate::check) fn across_files(
    workspace: &Workspace,
    judged: &[(usize, &Input)],
    mut facts: Vec<Vec<Facts>>,
) -> Vec<Diagnostic> {
    let inputs = &workspace.tree.inputs;
    let mut is_judged = vec![false; inputs.len()];
    judged.iter().for_each(|&(index, _)| is_judged[index] = true);
    if judged.len() < inputs.len() {
        facts.push(providers(workspace, &is_judged, &facts));
    }

    let mut by_file: HashMap<usize, HashMap<Span, Vec<Fault>>> = HashMap::new();
    let faults = search::faults(facts.iter().flatten(), |facts| inputs[facts.owner].origin());
    for fault in faults.into_iter().filter(|fault| is_judged[fault.subject.owner]) {
        by_file.entry(fault.subject.owner).or_default().entry(fault.subject.span).or_default().push(fault);
    }
    // The objects at fault were dropped long ago, so their documents are read again.
    let place = |facts: &Facts| Place { source: inputs[facts.owner].source.clone(), span: facts.name };
    let revisit = |(index, faults): (usize, HashMap<Span, Vec<Fault>>)| {
        let starts: BTreeSet<u32> = faults.keys().map(|span| span.start).collect();
        let has_a_fault = |span: Span| starts.range(span.start..span.end).next().is_some();
        let mut diagnostics = Vec::new();
        let _ = workspace.reader(&inputs[index]).read_some(has_a_fault, &mut diagnostics, |object, diagnostics| {
            let faults = faults.get(&object.span).into_iter().flatten();
            diagnostics.extend(faults.map(|fault| fault.diagnostic(&object, place(fault.other))));
        });
        diagnostics
    };
    let diagnostics = by_file.into_par_iter().flat_map_iter(revisit).collect();
    facts.into_par_iter().for_each(drop);
    diagnostics
}

/// The facts of those objects in the other files that may have what `wanting` wants. Only documents that have one of
/// the wanted names are parsed.
fn providers(workspace: &Workspace, is_judged: &[bool], wanting: &[Vec<Facts>]) -> Vec<Facts> {
    let wants: Vec<_> = wanting.iter().flatten().flat_map(|facts| &facts.wants).collect();
    if wants.is_empty() {
        return Vec::new();
    }
    let default_namespace = workspace.options.namespace.as_deref();
    let names = any_of(wants.iter().map(|want| &*want.words[0]).collect());
    let namespaces: BTreeSet<&str> = wants.iter().map(|want| &*want.words[1]).collect();
    let namespaces =
        if namespaces.contains(default_namespace.unwrap_or("default")) { None } else { any_of(namespaces) };
    let has_words = |text: &str| [&namespaces, &names].into_iter().flatten().all(|words| words.is_match(text));
    let wants_pods = wants.iter().any(|want| matches!(want.of, Provider::Pods(_)));
    let kinds = ["ConfigMap", "Secret", "Service"].map(KindFilter::only);

    let read = |(index, input): (usize, &Input)| {
        let (mut facts, text) = (Vec::new(), &input.source.text);
        let is_plain = !is_judged[index] && workspace.roles[index].is_none() && input.folder.fission_specs.is_none();
        let has_kind = wants_pods || kinds.iter().any(|&kind| input.kinds.contains(kind));
        if is_plain && has_kind && has_words(text) && !unused::is_part(input, workspace) {
            let is_wanted = |span: Span| has_words(&text[span.range()]);
            let _ = workspace.reader(input).read_some(is_wanted, &mut facts, |object, facts| {
                facts.push(Facts::of(&object, index, default_namespace));
            });
        }
        facts.iter_mut().for_each(|facts| facts.wants.clear());
        facts
    };
    workspace.tree.inputs.par_iter().enumerate().flat_map_iter(read).collect()
}

/// A search for any of `words`. Nothing stands for a search that every text passes.
fn any_of(words: BTreeSet<&str>) -> Option<Regex> {
    let escaped = (words.len() <= MOST_WORDS).then(|| words.into_iter().map(regex::escape).collect::<Vec<_>>())?;
    Regex::new(&escaped.join("|")).ok()
}
