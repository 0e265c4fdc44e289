//! The charts that a helmfile, an app-of-apps chart or their like name by their path.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashSet;
use regex::Regex;

use super::context::pattern;
use crate::files::{Files, Source, Tree, has_manifest_extension, normalize};

/// The files are searched only when a chart is rendered.
pub(super) struct Mentions {
    root: PathBuf,
    files: Arc<Files>,
    sources: Vec<Arc<Source>>,
    charts: Vec<PathBuf>,
    paths: OnceLock<HashSet<PathBuf>>,
}

impl Mentions {
    pub fn new(tree: &Tree, charts: Vec<PathBuf>) -> Mentions {
        let sources = tree.inputs.iter().map(|input| input.source.clone()).collect();
        Mentions { root: tree.root.clone(), files: tree.files.clone(), sources, charts, paths: OnceLock::new() }
    }

    pub fn contains(&self, chart: &Path) -> bool {
        chart != self.root && self.paths.get_or_init(|| self.search()).contains(chart)
    }

    fn search(&self) -> HashSet<PathBuf> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:[pP]ath|chart): *["']?([A-Za-z0-9_./-]+)"#));
        let templates = self.charts.iter().flat_map(|chart| self.files.files_below(&chart.join("templates")));
        let templates = templates.filter(|path| has_manifest_extension(path.as_os_str()));
        let templates = templates.chain(self.files.go_templates());
        let sources = self.sources.iter().cloned().chain(templates.filter_map(|path| self.files.read(&path).ok()));
        let mut paths = HashSet::default();
        // The workflows of a repository of charts name each, to test and publish it.
        for source in sources.filter(|source| !source.origin.iter().any(|step| step == ".github")) {
            // The paths in a part of a helmfile count from the file that includes it.
            let starts = || source.origin.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
            for found in PATH.captures_iter(&source.text) {
                let named = starts().map(|start| normalize(&start.join(&found[1])));
                paths.extend(named.filter(|path| !source.origin.starts_with(path)));
            }
        }
        paths
    }
}
