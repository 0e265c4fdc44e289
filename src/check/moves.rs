//! Following an object that left one file and appeared in another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Words in a path that name an environment. Spellings of one stand together.
const ENVIRONMENTS: [&[&str]; 6] = [
    &["prod", "production", "prd", "live"],
    &["staging", "stage", "stg", "preprod"],
    &["dev", "development"],
    &["test", "testing"],
    &["qa", "uat"],
    &["preview", "sandbox"],
];

/// Where the object that was in `from` is now. `were` and `are` are the changed files that had and have its identity.
///
/// It stayed if its file still has it. Otherwise it moved, to the file that gained it and whose path is most like its
/// own, unless another file that lost it is as good a match: a wrong guess would compare two environments.
pub(super) fn successor<'a>(from: &'a Path, were: &[&'a Path], are: &[&'a Path]) -> Option<&'a Path> {
    if are.contains(&from) {
        return Some(from);
    }
    let to = best_match(from, are.iter().copied().filter(|path| !were.contains(path)))?;
    (best_match(to, were.iter().copied().filter(|path| !are.contains(path))) == Some(from)).then_some(to)
}

fn best_match<'a>(path: &Path, candidates: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    let mut scored: Vec<_> = candidates.filter_map(|candidate| Some((likeness(path, candidate)?, candidate))).collect();
    scored.sort_unstable();
    let (best, found) = scored.pop()?;
    scored.last().is_none_or(|(second, _)| *second < best).then_some(found)
}

/// How many words two paths share, or nothing if they name different environments.
fn likeness(a: &Path, b: &Path) -> Option<usize> {
    let shared = a.components().zip(b.components()).take_while(|(a, b)| a == b).count();
    let words = |path: &Path| -> HashSet<String> {
        let own: PathBuf = path.components().skip(shared).collect();
        own.to_string_lossy().to_lowercase().split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
    };
    let (a, b) = (words(a), words(b));
    let environments =
        |words: &HashSet<String>| ENVIRONMENTS.map(|names| names.iter().any(|name| words.contains(*name)));
    let (ours, theirs) = (environments(&a), environments(&b));
    let differ = ours.contains(&true) && theirs.contains(&true) && ours != theirs;
    (!differ).then(|| shared + a.intersection(&b).count())
}
