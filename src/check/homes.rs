//! Where the objects of the baseline are now, after files were renamed or objects moved.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::baseline::{Home, Subject};
use super::moves;
use super::object::Object;
use super::selection::Selection;
use super::workspace::Workspace;
use crate::builders::Plan;
use crate::files::{Input, normalize};

impl Workspace {
    /// Every file and, if `with_builds`, every build that has one of `objects`.
    pub(super) fn subjects_called(&self, objects: &BTreeSet<&str>, with_builds: bool) -> BTreeSet<Subject> {
        let kinds: BTreeSet<&str> = objects.iter().filter_map(|object| object.split(['.', ' ']).next()).collect();

        let in_files = self.tree.inputs.par_iter().filter(|input| kinds.iter().any(|kind| input.mentions_kind(kind)));
        let plans = if with_builds { self.plans_by_home() } else { HashMap::new() };
        let in_builds = plans.par_iter().flat_map_iter(|(_, plan)| self.subjects_of(plan));
        let all = in_files.flat_map_iter(|input| self.subjects_in(input)).chain(in_builds);
        all.filter(|subject| objects.contains(subject.object.as_str())).collect()
    }

    fn subjects_in(&self, input: &Input) -> Vec<Subject> {
        let (home, mut subjects) = (Home::of_file(&input.source, &self.baseline_root), Vec::new());
        let _ = self.reader(input).read(&mut subjects, |object, subjects| {
            subjects.push(Subject { home: home.clone(), object: object.identity().lasting_name() });
        });
        subjects
    }

    fn subjects_of(&self, plan: &Arc<Plan>) -> Vec<Subject> {
        let home = Home::of_build(&plan.name, &self.baseline_root);
        let name_of = |built| Object::built(built, plan, &self.tree.files).identity().lasting_name();
        plan.run().objects.iter().map(|built| Subject { home: home.clone(), object: name_of(built) }).collect()
    }

    /// The new homes of those subjects of the baseline that have left theirs. `strays` are subjects with findings that
    /// the baseline does not list.
    pub(super) fn moves_to(&self, strays: &BTreeSet<Subject>) -> BTreeMap<Subject, Home> {
        let objects: BTreeSet<&str> = strays.iter().map(|stray| stray.object.as_str()).collect();
        let were: Vec<&Subject> = self.baseline.subjects.keys().filter(|it| objects.contains(&*it.object)).collect();
        if were.is_empty() {
            return BTreeMap::new();
        }
        let mut are =
            self.subjects_called(&objects, strays.iter().chain(were.iter().copied()).any(|it| it.home.is_build()));
        // A file or a build as a whole has no name to look for. It is where it was for as long as that exists.
        let plans = self.plans_by_home();
        let exists = |home: &Home| match home.is_build() {
            true => plans.contains_key(home),
            false => self.tree.files.kind(&self.path_of(home)).is_some(),
        };
        let stayed = were.iter().copied().filter(|it| exists(&it.home));
        are.extend(stayed.chain(strays).filter(|subject| subject.object.is_empty()).cloned());

        let mut by_object: HashMap<&str, [HashMap<PathBuf, &Subject>; 2]> = HashMap::new();
        for (side, subject) in were.into_iter().map(|it| (0, it)).chain(are.iter().map(|it| (1, it))) {
            by_object.entry(&subject.object).or_default()[side].insert(subject.home.as_path(), subject);
        }
        // An object is followed from file to file, and from build to build.
        let mut found = BTreeMap::new();
        for ([were, are], of_builds) in by_object.values().flat_map(|sides| [(sides, false), (sides, true)]) {
            let [then, now] = [were, are].map(|side| paths_of(side, of_builds));
            let moved = moves::follow(&then, &now).into_iter().filter(|(from, to)| from != to);
            let moved = moved.map(|(from, to)| (were[from].clone(), are[to].home.clone()));
            found.extend(moved.filter(|(from, to)| !from.object.is_empty() || is_renamed(&from.home, to)));
        }
        found
    }

    fn path_of(&self, home: &Home) -> PathBuf {
        normalize(&self.baseline_root.join(&home.path))
    }

    fn plans_by_home(&self) -> HashMap<Home, Arc<Plan>> {
        let plans = self.plans.all.par_iter().flat_map_iter(|plan| plan.expand());
        plans.map(|plan| (Home::of_build(&plan.name, &self.baseline_root), plan)).collect()
    }

    /// Those of `subjects` whose findings a check of `selection` has given in full, or that are no more.
    pub(super) fn judged_subjects<'a>(
        &self,
        subjects: impl ExactSizeIterator<Item = &'a Subject>,
        selection: &Selection,
        incomplete: &[Arc<Plan>],
    ) -> HashSet<&'a Subject> {
        if subjects.len() == 0 {
            return HashSet::new();
        }
        let plans = self.plans_by_home();
        let home_of = |plan: &Plan| Home::of_build(&plan.name, &self.baseline_root);
        let is_incomplete = |plan: &Arc<Plan>| incomplete.iter().any(|other| home_of(plan) == home_of(other));
        let has_stdin = self.tree.inputs.iter().any(|input| input.source.is_stdin());
        let mut given: HashMap<&Home, Vec<Subject>> = HashMap::new();
        let is_judged = |subject: &&'a Subject| match plans.get(&subject.home) {
            None if subject.home.is_stdin() => has_stdin,
            None => selection.contains(&self.path_of(&subject.home)),
            Some(plan) if !selection.has_all_of(plan) => false,
            Some(plan) if subject.object.is_empty() || !is_incomplete(plan) => true,
            Some(plan) => given.entry(&subject.home).or_insert_with(|| self.subjects_of(plan)).contains(subject),
        };
        subjects.filter(is_judged).collect()
    }
}

fn paths_of<'a>(subjects: &'a HashMap<PathBuf, &Subject>, of_builds: bool) -> HashSet<&'a Path> {
    subjects.iter().filter(|(_, it)| it.home.is_build() == of_builds).map(|(path, _)| path.as_path()).collect()
}

/// With no object to go by, a file has to keep its name or its folder.
fn is_renamed(from: &Home, to: &Home) -> bool {
    let (from, to) = (Path::new(&from.path), Path::new(&to.path));
    from.file_name() == to.file_name() || from.parent() == to.parent()
}
