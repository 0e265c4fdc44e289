//! Judging the result of fixes. They are tried all at once, and apart only where that fails.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::change;
use super::proposal::Proposal;
use crate::builders::BuildName;
use crate::check::{Error, Findings, Workspace};
use crate::files::Source;
use crate::finding::Stage;
use crate::report::{Diagnostic, Splice, spliced};
use crate::yaml;

/// Indexes of proposals, of which at least one is to blame for a failed trial.
type Suspects = BTreeSet<usize>;
/// Names a finding across an edit: its file, where it starts in the new text, its rule and its build.
type Key<'a> = (&'a Path, usize, &'static str, Option<&'a BuildName>);

pub(super) struct Trials<'a> {
    /// The findings, without the proposals, of all whose verdicts these can alter.
    pub before: &'a Findings,
    pub proposals: &'a [Proposal],
}

/// The changes of some proposals to one file.
struct Edited<'a> {
    source: &'a Source,
    members: Vec<usize>,
    splices: Vec<&'a Splice>,
    /// For each splice, where it ends in the new text.
    new_ends: Vec<usize>,
}

type Edits<'a> = BTreeMap<&'a Path, Edited<'a>>;

impl<'a> Trials<'a> {
    /// The proposals that, together, lose their findings and gain no error, as far as `most_trials` can tell. The
    /// workspace is left in any state.
    pub fn confirmed(&self, workspace: &mut Workspace, most_trials: usize) -> Vec<usize> {
        let (mut kept, mut queue) = (Vec::new(), VecDeque::from([Vec::from_iter(0..self.proposals.len())]));
        for _ in 0..most_trials {
            let Some(batch) = queue.pop_front() else { break };
            let (batch, overlapping) = self.apart_from(&kept, batch);
            if batch.is_empty() {
                continue;
            }
            let Some(groups) = self.suspects(workspace, &kept, &batch) else {
                kept.extend(batch);
                continue;
            };
            let (mut again, mut later) = (BTreeSet::from_iter(batch), overlapping);
            let is_known = |group: &Suspects| group.len() == 1;
            groups.iter().filter(|it| is_known(it)).flatten().for_each(|guilty| _ = again.remove(guilty));
            for group in groups.iter().filter(|it| !is_known(it)) {
                later.extend(group.iter().skip(group.len() / 2).filter(|index| again.remove(index)));
            }
            let suspected: Suspects = groups.into_iter().flatten().collect();
            let (halves, cleared) = again.into_iter().partition(|index| suspected.contains(index));
            queue.push_front(halves);
            queue.push_front(cleared);
            queue.push_back(later);
            queue.retain(|batch| !batch.is_empty());
        }
        kept
    }

    /// Gives the workspace the files with just the `chosen` proposals. Returns the texts that these make.
    pub fn lay(&self, workspace: &mut Workspace, chosen: &[usize]) -> Result<BTreeMap<&'a Path, Arc<String>>, Error> {
        let edits = self.edits(chosen);
        let texts =
            edits.iter().map(|(&path, it)| (path, Arc::new(spliced(&it.source.text, it.splices.iter().copied()))));
        let texts: BTreeMap<_, _> = texts.collect();
        let mut all: BTreeMap<&Path, &Arc<String>> =
            self.proposals.iter().map(|it| (path_of(it), &source_of(it).text)).collect();
        all.extend(texts.iter().map(|(&path, text)| (path, text)));
        workspace.update(all.into_iter().map(|(path, text)| (path.to_owned(), String::clone(text))).collect())?;
        Ok(texts)
    }

    /// Parts `batch` into those that touch no text of `kept` or of an earlier one, and the others.
    fn apart_from(&self, kept: &[usize], batch: Vec<usize>) -> (Vec<usize>, Vec<usize>) {
        // By a path's bytes, which compare far faster than its components.
        let mut taken: BTreeMap<(&OsStr, usize), usize> = BTreeMap::new();
        let mut take = |index: &usize| {
            let (path, splices) = (path_of(&self.proposals[*index]).as_os_str(), &self.proposals[*index].fix.splices);
            let is_free = |(range, _): &Splice| {
                taken.range((path, 0)..=(path, range.end)).next_back().is_none_or(|(_, &end)| end < range.start)
            };
            let are_free = splices.iter().all(is_free);
            taken.extend(splices.iter().filter(|_| are_free).map(|(range, _)| ((path, range.start), range.end)));
            are_free
        };
        kept.iter().for_each(|index| _ = take(index));
        batch.into_iter().partition(take)
    }

    fn edits(&self, chosen: &[usize]) -> Edits<'a> {
        let mut edits = Edits::new();
        for (index, proposal) in chosen.iter().map(|&index| (index, &self.proposals[index])) {
            let new = || Edited {
                source: source_of(proposal),
                members: Vec::new(),
                splices: Vec::new(),
                new_ends: Vec::new(),
            };
            let edited = edits.entry(path_of(proposal)).or_insert_with(new);
            edited.members.push(index);
            edited.splices.extend(&proposal.fix.splices);
        }
        for Edited { splices, new_ends, .. } in edits.values_mut() {
            splices.sort_by_key(|(range, _)| (range.start, range.end));
            let (mut old_end, mut new_end) = (0, 0);
            for (range, text) in splices {
                (old_end, new_end) = (range.end, new_end + (range.start - old_end) + text.len());
                new_ends.push(new_end);
            }
        }
        edits
    }

    /// Tries `batch` on top of `kept`. Nothing if all is well.
    fn suspects(&self, workspace: &mut Workspace, kept: &[usize], batch: &[usize]) -> Option<BTreeSet<Suspects>> {
        let (chosen, batch) = ([kept, batch].concat(), Suspects::from_iter(batch.iter().copied()));
        let edits = self.edits(&chosen);
        let mut groups = match self.lay(workspace, &chosen) {
            Ok(texts) => edits.iter().flat_map(|(path, edited)| self.misread(edited, &texts[path])).collect(),
            Err(_) => vec![Suspects::new()],
        };
        if groups.is_empty() {
            let files = batch.iter().map(|&index| path_of(&self.proposals[index]).to_owned()).collect();
            groups = self.unsound(&edits, &workspace.all_findings(&workspace.selection_around(&files)), workspace);
        }
        let groups = groups.iter().map(|group| group & &batch);
        let mut groups: BTreeSet<Suspects> = groups.collect();
        // What went wrong far from any fix may be the doing of any, unless those that are to blame anyway explain it.
        if groups.remove(&Suspects::new()) && groups.is_empty() {
            groups.insert(batch);
        }
        Some(groups).filter(|groups| !groups.is_empty())
    }

    /// The proposals of each document whose new text does not read as was meant.
    fn misread(&self, edited: &Edited, text: &Arc<String>) -> Vec<Suspects> {
        let documents: Vec<_> = yaml::documents(text).collect();
        let mut by_document: BTreeMap<usize, Suspects> = BTreeMap::new();
        edited
            .members
            .iter()
            .for_each(|&index| _ = by_document.entry(self.proposals[index].number).or_default().insert(index));
        let reads_as_meant = |number: usize, members: &Suspects| {
            let changes = members.iter().flat_map(|&index| &self.proposals[index].changes);
            let expected = change::expected(&self.proposals[*members.first()?].document, changes)?;
            documents.get(number).filter(|document| document.root().same(expected.root()))
        };
        by_document
            .into_iter()
            .filter(|(number, members)| reads_as_meant(*number, members).is_none())
            .map(|it| it.1)
            .collect()
    }

    /// Each proposal whose finding is still there, and the proposals of each object or build that has gained an error.
    fn unsound(&self, edits: &Edits, after: &Findings, workspace: &Workspace) -> Vec<Suspects> {
        let moved = |diagnostic: &Diagnostic| {
            let (file, start) = (diagnostic.place.source.origin.as_path(), diagnostic.place.span.start as usize);
            edits.get(file).map_or(start, |edited| edited.new_offset(start))
        };
        let unmoved = |diagnostic: &Diagnostic| diagnostic.place.span.start as usize;
        let (then, now) =
            (tally(&self.before.diagnostics, moved, |_| true), tally(&after.diagnostics, unmoved, |_| true));
        let members = edits.values().flat_map(|edited| &edited.members);
        let remains = |&&index: &&usize| {
            let diagnostic = &self.proposals[index].diagnostic;
            keys(diagnostic, moved(diagnostic)).any(|key| now.get(&key) >= then.get(&key))
        };
        let mut groups: Vec<Suspects> = members.clone().filter(remains).map(|&index| Suspects::from([index])).collect();

        // By its file and its start, each object's end and its proposals.
        let mut objects: BTreeMap<(&OsStr, usize), (usize, Suspects)> = BTreeMap::new();
        let mut builds: HashMap<&BuildName, Suspects> = HashMap::new();
        for (index, proposal) in members.map(|&index| (index, &self.proposals[index])) {
            let [start, end] =
                [proposal.object.start, proposal.object.end].map(|at| edits[path_of(proposal)].new_offset(at as usize));
            objects.entry((path_of(proposal).as_os_str(), start)).or_insert((end, Suspects::new())).1.insert(index);
            proposal.diagnostic.builds.iter().for_each(|build| _ = builds.entry(build).or_default().insert(index));
        }
        let (then, now) =
            (tally(&self.before.diagnostics, moved, is_harm), tally(&after.diagnostics, unmoved, is_harm));
        let gained = now.iter().filter(|(key, count)| then.get(key) < Some(count));
        let around = |(file, at): (&'_ OsStr, usize)| {
            let (&(_, start), (end, _)) = objects.range((file, 0)..=(file, at)).next_back()?;
            (at <= *end).then_some(start)
        };
        let (mut harmed_objects, mut elsewhere) = (BTreeSet::new(), BTreeSet::new());
        for (&(file, at, _, build), _) in gained {
            match around((file.as_os_str(), at)) {
                Some(start) => harmed_objects.insert((file.as_os_str(), start)),
                None => elsewhere.insert((file, build)),
            };
        }
        groups.extend(harmed_objects.iter().map(|object| objects[object].1.clone()));
        // An entry that matches nothing names no build, since it is idle in all that use its file.
        let uses = workspace.uses(elsewhere.iter().map(|&(file, _)| file));
        groups.extend(elsewhere.iter().map(|&(file, build)| {
            let using = uses.get(file).filter(|_| build.is_none()).into_iter().flatten().map(|(plan, _)| &*plan.name);
            using.chain(build).filter_map(|build| builds.get(build)).flatten().copied().collect()
        }));
        groups.extend(after.failures.iter().any(|it| !self.before.failures.contains(it)).then(Suspects::new));
        groups
    }
}

impl Edited<'_> {
    /// Where the byte at `old` is in the new text. One that was replaced is at the end of its replacement.
    fn new_offset(&self, old: usize) -> usize {
        match self.splices.partition_point(|(range, _)| range.start < old).checked_sub(1) {
            Some(last) => self.new_ends[last] + old.saturating_sub(self.splices[last].0.end),
            None => old,
        }
    }
}

/// A build's warning counts too: a patch that no longer finds its target changes what is deployed, and is no error.
fn is_harm(diagnostic: &Diagnostic) -> bool {
    diagnostic.finding.is_error() || diagnostic.finding.rule.stage == Stage::Build
}

fn keys(diagnostic: &Diagnostic, start: usize) -> impl Iterator<Item = Key<'_>> {
    let builds =
        diagnostic.builds.iter().map(|build| Some(&**build)).chain(diagnostic.builds.is_empty().then_some(None));
    builds.map(move |build| (diagnostic.place.source.origin.as_path(), start, diagnostic.finding.rule(), build))
}

fn tally(
    all: &[Diagnostic],
    start: impl Fn(&Diagnostic) -> usize,
    counts: fn(&Diagnostic) -> bool,
) -> HashMap<Key<'_>, usize> {
    let mut tally = HashMap::new();
    all.iter()
        .filter(|it| counts(it))
        .flat_map(|it| keys(it, start(it)))
        .for_each(|key| *tally.entry(key).or_default() += 1);
    tally
}

fn source_of(proposal: &Proposal) -> &Source {
    &proposal.diagnostic.place.source
}

fn path_of(proposal: &Proposal) -> &Path {
    &source_of(proposal).origin
}
