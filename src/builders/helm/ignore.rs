//! `.helmignore`, which looks like `.gitignore` and is read otherwise.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

pub(super) const FILE_NAME: &str = ".helmignore";
/// helm adds this to every chart's own patterns.
const HIDDEN_TEMPLATES: &str = "templates/.?*";

pub(super) struct Ignore(Vec<Pattern>);

struct Pattern {
    glob: GlobMatcher,
    is_negated: bool,
    only_folders: bool,
    /// A pattern with a slash is for the whole path, and any other for the last name.
    is_for_path: bool,
}

impl Ignore {
    pub fn parse(text: &str) -> Ignore {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ignore(lines.chain([HIDDEN_TEMPLATES]).filter_map(Pattern::parse).collect())
    }

    /// Whether helm leaves out the file at `path`, which counts from the chart's folder.
    pub fn leaves_out(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().filter(|step| !step.as_os_str().is_empty());
        steps.any(|step| self.0.iter().any(|pattern| pattern.leaves_out(step, step != path)))
    }
}

impl Pattern {
    fn parse(line: &str) -> Option<Pattern> {
        let pattern = line.trim_start_matches('!').trim_end_matches('/');
        let glob = GlobBuilder::new(pattern.trim_start_matches('/')).literal_separator(true).build().ok()?;
        Some(Pattern {
            glob: glob.compile_matcher(),
            is_negated: line.starts_with('!'),
            only_folders: line.ends_with('/'),
            is_for_path: pattern.contains('/'),
        })
    }

    /// A negated pattern takes nothing back in. It leaves out all that it does not match.
    fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        let subject = if self.is_for_path { path.as_os_str() } else { path.file_name().unwrap_or_default() };
        ((is_folder || !self.only_folders) && self.glob.is_match(subject)) != self.is_negated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_read_as_helm_reads_them() {
        let ignore = Ignore::parse("# notes\n*.md\nci/\n/top.txt\ndocs/*.png\n");
        for path in ["a/README.md", "ci/x.yaml", "top.txt", "docs/a.png", "templates/.a.yaml.swp"] {
            assert!(ignore.leaves_out(Path::new(path)), "{path}");
        }
        for path in ["ci", "a/top.txt", "docs/a/b.png", "templates/a.yaml"] {
            assert!(!ignore.leaves_out(Path::new(path)), "{path}");
        }
    }
}
