//! Choosing among objects of one name that lie in different folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Things of one name, each with the absolute path of its file.
///
/// The nearest to a manifest is the one that has the most folders in common with it, then the one that lies least deep,
/// and then the earlier one.
#[derive(Debug)]
pub(crate) struct Namesakes<T> {
    entries: Vec<(PathBuf, T)>,
    /// For each file and folder, the entries at or below it, the least deep first. A repository may have a namesake in
    /// each of thousands of folders, so they are not compared one by one.
    below: OnceLock<HashMap<PathBuf, Vec<usize>>>,
}

impl<T> Default for Namesakes<T> {
    fn default() -> Self {
        Namesakes { entries: Vec::new(), below: OnceLock::new() }
    }
}

impl<T> FromIterator<(PathBuf, T)> for Namesakes<T> {
    fn from_iter<I: IntoIterator<Item = (PathBuf, T)>>(entries: I) -> Self {
        Namesakes { entries: entries.into_iter().collect(), below: OnceLock::new() }
    }
}

impl<T> Namesakes<T> {
    pub fn push(&mut self, file: PathBuf, value: T) {
        self.entries.push((file, value));
        self.below.take();
    }

    /// In the order given.
    #[cfg(feature = "ksp")]
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, value)| value)
    }

    /// The nearest to `origin` of those that `is_wanted` accepts. Without an origin, the first.
    pub fn nearest(&self, origin: Option<&Path>, is_wanted: impl Fn(&Path, &T) -> bool) -> Option<&T> {
        let folders = origin.filter(|_| self.entries.len() > 1).into_iter().flat_map(Path::ancestors);
        let mut by_nearness = folders.flat_map(|folder| self.below(folder)).chain(&self.entries);
        by_nearness.find(|(file, value)| is_wanted(file, value)).map(|(_, value)| value)
    }

    /// All that share as many folders with `origin` as the nearest that `is_wanted` accepts, the least deep first.
    pub fn sharing_most<'a, F: Fn(&T) -> bool>(
        &'a self,
        origin: Option<&Path>,
        is_wanted: F,
    ) -> Option<impl Iterator<Item = &'a T> + use<'a, T, F>> {
        let mut folders = origin.filter(|_| self.entries.len() > 1).into_iter().flat_map(Path::ancestors);
        let shared = folders.find(|folder| self.below(folder).any(|(_, value)| is_wanted(value)));
        let everywhere = if shared.is_some() { &[][..] } else { &self.entries };
        let found = shared.is_some() || everywhere.iter().any(|(_, value)| is_wanted(value));
        let entries = shared.map(|folder| self.below(folder)).into_iter().flatten().chain(everywhere);
        found.then(|| entries.map(|(_, value)| value))
    }

    /// All that are as near to `origin` as the nearest.
    pub fn equally_near<'a>(&'a self, origin: &Path) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let shared = origin.ancestors().map(|folder| self.below(folder)).find(|below| below.len() > 0);
        let mut below = shared.into_iter().flatten().peekable();
        let least = below.peek().map(|(file, _)| depth(file));
        below.take_while(move |(file, _)| Some(depth(file)) == least).map(|(_, value)| value)
    }

    fn below<'a>(&'a self, folder: &Path) -> impl ExactSizeIterator<Item = &'a (PathBuf, T)> + use<'a, T> {
        let below = self.below.get_or_init(|| {
            let mut order: Vec<usize> = (0..self.entries.len()).collect();
            order.sort_by_cached_key(|&index| depth(&self.entries[index].0));
            let mut below: HashMap<PathBuf, Vec<usize>> = HashMap::new();
            for index in order {
                for folder in self.entries[index].0.ancestors() {
                    below.entry(folder.to_owned()).or_default().push(index);
                }
            }
            below
        });
        below.get(folder).map_or(&[][..], Vec::as_slice).iter().map(|&index| &self.entries[index])
    }
}

fn depth(file: &Path) -> usize {
    file.components().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_folders_count_first_then_depth_then_order() {
        let files = ["/a/deep/er/x", "/a/deep/x", "/a/also/x", "/b/x", "/x"];
        let namesakes: Namesakes<&str> = files.into_iter().map(|file| (file.into(), file)).collect();
        let nearest =
            |origin: &str, not: &str| *namesakes.nearest(Some(origin.as_ref()), |file, _| file != not).unwrap();
        assert_eq!(nearest("/a/deep/er/y", ""), "/a/deep/er/x");
        assert_eq!(nearest("/a/y", ""), "/a/deep/x");
        assert_eq!(nearest("/c/y", ""), "/x");
        assert_eq!(nearest("/b/x", "/b/x"), "/x");
        assert_eq!(namesakes.nearest(None, |_, _| true), Some(&"/a/deep/er/x"));
        assert!(namesakes.equally_near("/a/y".as_ref()).eq(&["/a/deep/x", "/a/also/x"]));
    }
}
