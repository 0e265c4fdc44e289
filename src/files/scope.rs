//! What the folders above a file mean for it: ignore files, Helm charts, kustomizations and Fission specs.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Skip;
use crate::config::Config;

pub(crate) const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const FISSION_MARKER: &str = "fission-deployment-config.yaml";

/// What the folders around a file say about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// The file lies in a Helm chart, though not among its templates.
    pub in_chart: bool,
    /// The file lies in or below a folder with a kustomization.
    pub near_kustomization: bool,
    /// The `fission spec` folder that the file lies in.
    pub fission_specs: Option<Arc<Path>>,
}

/// What a walk knows on its way down.
#[derive(Clone, Default)]
pub(super) struct Scope {
    heeds_git: bool,
    pub takes_any_name: bool,
    ignores: Vec<Arc<Gitignore>>,
    is_chart: bool,
    in_templates: bool,
    pub site: Site,
}

impl Scope {
    /// The scope above all folders, for a walk that leaves out what git ignores.
    pub fn heeding_git() -> Scope {
        Scope { heeds_git: true, ..Scope::default() }
    }

    /// The scope inside the absolute `folder`, from the repository's root down.
    pub fn down_to(&self, folder: &Path) -> Scope {
        let root = super::repository_root(folder);
        let chain: Vec<&Path> =
            folder.ancestors().take_while(|above| root.is_none_or(|root| above.starts_with(root))).collect();
        let applies = |name: &str| root.is_some() || !name.starts_with('.');
        chain
            .into_iter()
            .rev()
            .fold(self.clone(), |scope, above| scope.enter(above, |name| applies(name) && above.join(name).exists()))
    }

    /// The scope inside `folder`, which lies in this one's. `has` tells whether it holds a name.
    pub fn enter(&self, folder: &Path, has: impl Fn(&str) -> bool) -> Scope {
        let mut scope = self.clone();
        scope.in_templates |= self.is_chart && folder.ends_with("templates");
        scope.is_chart = has("Chart.yaml");
        scope.site.in_chart |= scope.is_chart;
        scope.site.near_kustomization |= KUSTOMIZATIONS.iter().any(|name| has(name));
        let has_specs = has(FISSION_MARKER);
        if has_specs {
            scope.site.fission_specs = Some(folder.into());
        }
        for (marker, file) in
            [(".git", ".git/info/exclude"), (".gitignore", ".gitignore"), (".specignore", ".specignore")]
        {
            let applies = if marker == ".specignore" { has_specs } else { self.heeds_git };
            if applies && has(marker) && folder.join(file).is_file() {
                let mut builder = GitignoreBuilder::new(folder);
                // As in git, a line that is no pattern is passed over.
                let _ = builder.add(folder.join(file));
                scope.ignores.extend(builder.build().ok().filter(|ignore| !ignore.is_empty()).map(Arc::new));
            }
        }
        scope
    }

    /// Why the file or folder at `origin`, which lies in this scope's folder, is not wanted at all.
    pub fn leaves_out(&self, origin: &Path, is_folder: bool, config: &Config) -> Option<Skip> {
        if config.excludes(origin) {
            return Some(Skip::Excluded);
        }
        let mut matches = self.ignores.iter().rev().map(|ignore| ignore.matched(origin, is_folder));
        matches.find(|found| !found.is_none())?.is_ignore().then_some(Skip::Ignored)
    }

    /// Why the file at `origin`, which lies in this scope's folder, is not read.
    pub fn skips(&self, origin: &Path, config: &Config) -> Option<Skip> {
        let is_values = || origin.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"values"));
        self.leaves_out(origin, false, config)
            .or(self.in_templates.then_some(Skip::Template))
            .or((self.is_chart && is_values()).then_some(Skip::NotManifest))
    }
}
