//! Following an object that left one file and appeared in another.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cluster::environment;
use crate::files::shared_steps;

/// Up to this many files are all compared with each other. Among more, only those that share a word this rare are.
const FEW: usize = 16;

/// Where an object has gone, as pairs of its file then and now. `were` and `are` are the changed files that had and
/// have its identity.
///
/// It stayed if its file still has it. Otherwise it moved, to the file that gained it and whose path is most like its
/// own, unless another file that lost it is as good a match: a wrong guess would compare two environments.
pub(super) fn follow<'a>(were: &HashSet<&'a Path>, are: &HashSet<&'a Path>) -> Vec<(&'a Path, &'a Path)> {
    let (lost, gained) = (Candidates::new(were.difference(are)), Candidates::new(are.difference(were)));
    let moved = lost.paths.iter().filter_map(|&from| {
        let to = gained.best_match(from)?;
        (lost.best_match(to) == Some(from)).then_some((from, to))
    });
    were.intersection(are).map(|&path| (path, path)).chain(moved).collect()
}

struct Candidates<'a> {
    paths: Vec<&'a Path>,
    by_word: HashMap<String, Vec<&'a Path>>,
}

impl<'a> Candidates<'a> {
    fn new<'b>(paths: impl Iterator<Item = &'b &'a Path>) -> Candidates<'a>
    where
        'a: 'b,
    {
        let (paths, mut by_word) = (paths.copied().collect::<Vec<_>>(), HashMap::<_, Vec<_>>::new());
        for &path in paths.iter().filter(|_| paths.len() > FEW) {
            words(path).into_iter().for_each(|word| by_word.entry(word).or_default().push(path));
        }
        Candidates { paths, by_word }
    }

    fn best_match(&self, path: &Path) -> Option<&'a Path> {
        let own_words = if self.paths.len() > FEW { words(path) } else { HashSet::new() };
        let lists = own_words.iter().filter_map(|word| self.by_word.get(word)).chain([&self.paths]);
        let candidates: HashSet<&Path> = lists.filter(|list| list.len() <= FEW).flatten().copied().collect();
        let mut scored: Vec<_> =
            candidates.into_iter().filter_map(|each| Some((likeness(path, each)?, each))).collect();
        scored.sort_unstable();
        let (best, found) = scored.pop()?;
        scored.last().is_none_or(|(second, _)| *second < best).then_some(found)
    }
}

fn words(path: &Path) -> HashSet<String> {
    path.to_string_lossy().to_lowercase().split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

/// How many words two paths share, or nothing if they name different environments.
fn likeness(a: &Path, b: &Path) -> Option<usize> {
    let shared = shared_steps(a, b);
    let [a, b] = [a, b].map(|path| path.components().skip(shared).collect::<PathBuf>());
    let (ours, theirs) = (environment::named_in(&a), environment::named_in(&b));
    let differ = ours.contains(&true) && theirs.contains(&true) && ours != theirs;
    (!differ).then(|| shared + words(&a).intersection(&words(&b)).count())
}
