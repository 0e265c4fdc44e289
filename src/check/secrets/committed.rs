//! Telling the plain values that a commit adds from those that the repository had before.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::policy::Policies;
use super::values::{self, Value};
use crate::files::Git;
use crate::files::repository_root;
use crate::sealed::format::Format;
use crate::yaml;

/// What the parents of the commit in the making hold.
#[derive(Default)]
pub(super) struct Committed {
    /// The files that a parent has just as they are now.
    unchanged: HashSet<PathBuf>,
    /// The keys and values of the parents' other files, so that a Secret that moves is not new.
    values: HashSet<(String, Vec<u8>)>,
}

impl Committed {
    /// Reads the repository around `path`. Before the first commit there is nothing, so every value is new.
    pub fn around(path: &Path, policies: &Policies) -> Committed {
        let mut committed = Committed::default();
        if let Some(root) = repository_root(path) {
            let git = Git { root: root.to_owned() };
            for parent in ["HEAD", "MERGE_HEAD"] {
                committed.add(&git, parent, policies);
            }
        }
        committed
    }

    fn add(&mut self, git: &Git, parent: &str, policies: &Policies) -> Option<()> {
        let files = git.paths(&["ls-tree", "-r", "-z", "--name-only", parent, "--"]).ok()?;
        let changed =
            git.paths(&["diff", "-z", "--name-only", "--no-renames", "--diff-filter=a", parent, "--"]).ok()?;
        let is_changed: HashSet<&PathBuf> = changed.iter().collect();
        self.unchanged.extend(files.into_iter().filter(|path| !is_changed.contains(path)));
        let ids: Vec<String> = changed.iter().map(|path| format!("{parent}:{}", git.name_of(path).display())).collect();
        for (path, content) in changed.iter().zip(git.objects(ids.iter().map(String::as_str)).ok()?) {
            let (Some(content), Ok(policy)) = (content, policies.of(path)) else { continue };
            let text = yaml::decode(&content).text;
            let format = Format::of(path, &text, &policy.hints);
            let mut found = values::of_text(&text, format, &policy.hints);
            if format == Format::Manifests {
                // A generator's file may have been renamed, and then no generator reads it under its old name.
                let other = if policy.hints.is_kustomization { Format::Generators } else { Format::Whole };
                found.extend(values::of_text(&text, other, &policy.hints));
            }
            self.values.extend(found.into_iter().map(|value| (value.key, value.content)));
        }
        Some(())
    }

    /// Whether a value of the file at `path` was in the repository before.
    pub fn has(&self, path: &Path, value: &Value) -> bool {
        self.unchanged.contains(path) || self.values.contains(&(value.key.clone(), value.content.clone()))
    }
}
