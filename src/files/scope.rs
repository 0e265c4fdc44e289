//! What the folders above a file mean for it: ignore files, Helm charts, kustomizations and Fission specs.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::paths::repository_root;
use super::tracked::Tracked;
use crate::config::{self, Config};

pub(crate) const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub(crate) const CHART: &str = "Chart.yaml";
pub(crate) const FISSION_MARKER: &str = "fission-deployment-config.yaml";
const CHAINSAW_MARKER: &str = "chainsaw-test.yaml";
/// The names that say something about their folder, in the order in which they have to be noted.
pub(super) const MARKERS: [&str; 10] = [
    ".git",
    ".gitignore",
    config::FILE_NAME,
    FISSION_MARKER,
    ".specignore",
    CHAINSAW_MARKER,
    CHART,
    KUSTOMIZATIONS[0],
    KUSTOMIZATIONS[1],
    KUSTOMIZATIONS[2],
];

/// Why a file is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    NotManifest,
    Template,
    Ignored,
    Excluded,
    Vendored,
    NotRegular,
    #[cfg(feature = "ksp")]
    UnusedPart,
}

impl Skip {
    /// Follows a number of files in the summary.
    pub fn words(self) -> &'static str {
        match self {
            Skip::NotManifest => "with no Kubernetes object",
            Skip::Template => "templated",
            Skip::Ignored => "ignored by git",
            Skip::Excluded => "excluded",
            Skip::Vendored => "vendored by Go",
            Skip::NotRegular => "not regular",
            #[cfg(feature = "ksp")]
            Skip::UnusedPart => "left out of a kustomization",
        }
    }
}

/// What the folders around a file say about it. Each is the absolute path of the nearest such folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct FolderTraits {
    pub repository: Option<Arc<Path>>,
    /// The file lies in this Helm chart, though not among its templates.
    pub chart: Option<Arc<Path>>,
    pub kustomization: Option<Arc<Path>>,
    pub fission_specs: Option<Arc<Path>>,
    /// A walk has come from this folder to the file, and has met no link, `.ksp.yaml` or `.git` below it.
    pub same_settings_as: Option<Arc<Path>>,
}

impl FolderTraits {
    /// Whether a kustomization, a chart or a Fission spec folder lies around the file.
    pub fn lies_in_a_whole(&self) -> bool {
        self.kustomization.is_some() || self.chart.is_some() || self.fission_specs.is_some()
    }
}

/// What a walk knows on its way down.
#[derive(Clone, Default)]
pub(super) struct Scope {
    heeds_git: bool,
    ignores: Vec<Arc<Gitignore>>,
    spec_ignores: Vec<Arc<Gitignore>>,
    tracked: Option<Arc<Tracked>>,
    /// git ignores the folder, which is walked for the sake of the files in it that are tracked all the same.
    is_ignored: bool,
    is_chart: bool,
    in_templates: bool,
    /// The folder is a test of Chainsaw or Kyverno, whose files are patterns and objects that are meant to be refused.
    in_test: bool,
    /// The folder is `.ksp`, or lies in it.
    is_own_folder: bool,
    pub traits: Arc<FolderTraits>,
}

impl Scope {
    /// The scope above all folders, for a walk that leaves out what git ignores and what Go has vendored.
    pub fn heeding_git() -> Scope {
        Scope { heeds_git: true, ..Scope::default() }
    }

    /// The scope inside the absolute `folder`, from the repository's root down. What is named is never ignored, so
    /// neither is any folder on the way.
    pub fn down_to(&self, folder: &Path) -> Scope {
        let root = repository_root(folder);
        let chain: Vec<&Path> =
            folder.ancestors().take_while(|above| root.is_none_or(|root| above.starts_with(root))).collect();
        let mut scope = self.clone();
        for above in chain.into_iter().rev() {
            scope = scope.enter_named(above);
            let markers = MARKERS.into_iter().filter(|name| root.is_some() || !name.starts_with('.'));
            markers.filter(|name| above.join(name).exists()).for_each(|name| scope.note(above, name));
        }
        scope
    }

    /// The scope inside `folder`, which lies in this one's, before its markers are noted.
    pub fn enter(&self, folder: &Path) -> Scope {
        Scope { is_ignored: self.git_ignores(folder, true), ..self.enter_named(folder) }
    }

    pub fn enter_named(&self, folder: &Path) -> Scope {
        let in_templates = self.in_templates || self.is_chart && folder.ends_with("templates");
        let is_own_folder = self.is_own_folder || folder.file_name().is_some_and(|name| name == ".ksp");
        let in_test = self.in_test || [".chainsaw-test", ".kyverno-test"].iter().any(|name| folder.ends_with(name));
        Scope { in_templates, in_test, is_own_folder, is_chart: false, ..self.clone() }
    }

    /// The same for the folder at which a walk starts.
    pub fn start_walk(&self, folder: &Path) -> Scope {
        let mut scope = self.enter_named(folder);
        Arc::make_mut(&mut scope.traits).same_settings_as = Some(folder.into());
        scope
    }

    /// Takes in that `folder`, which is this scope's, holds one of the [`MARKERS`].
    pub fn note(&mut self, folder: &Path, marker: &str) {
        let traits = Arc::make_mut(&mut self.traits);
        if matches!(marker, ".git" | config::FILE_NAME) && traits.same_settings_as.is_some() {
            traits.same_settings_as = Some(folder.into());
        }
        match marker {
            ".git" => {
                // The ignore files around a repository say nothing about what is in it.
                (self.ignores, self.is_ignored) = (Vec::new(), false);
                self.ignores.extend(self.heeds_git.then(|| patterns(folder, ".git/info/exclude")).flatten());
                self.tracked = Some(Arc::new(Tracked::new(folder)));
                traits.repository = Some(folder.into());
            }
            ".gitignore" => self.ignores.extend(self.heeds_git.then(|| patterns(folder, marker)).flatten()),
            ".specignore" if traits.fission_specs.as_deref() == Some(folder) => {
                self.spec_ignores.extend(patterns(folder, marker));
            }
            FISSION_MARKER => traits.fission_specs = Some(folder.into()),
            // At a repository's root, it tests the manifests around it.
            CHAINSAW_MARKER => self.in_test |= traits.repository.as_deref() != Some(folder),
            CHART => (self.is_chart, traits.chart) = (true, Some(folder.into())),
            _ if KUSTOMIZATIONS.contains(&marker) => traits.kustomization = Some(folder.into()),
            _ => {}
        }
    }

    fn git_ignores(&self, origin: &Path, is_folder: bool) -> bool {
        self.is_ignored || is_matched(&self.ignores, origin, is_folder)
    }

    /// Whether git ignores `origin`, which lies in this scope's folder, and tracks nothing there.
    pub fn git_leaves_out(&self, origin: &Path, is_folder: bool) -> bool {
        let is_tracked = || self.tracked.as_ref().is_some_and(|tracked| tracked.has_any_at(origin));
        self.git_ignores(origin, is_folder) && !is_tracked()
    }

    /// Why the file or folder at `origin`, which lies in this scope's folder, is not wanted at all.
    pub fn leaves_out(&self, origin: &Path, is_folder: bool, config: &Config) -> Option<Skip> {
        if config.excludes(origin) {
            return Some(Skip::Excluded);
        }
        if is_folder && self.heeds_git && is_go_vendor(origin) {
            return Some(Skip::Vendored);
        }
        let is_ignored = self.git_leaves_out(origin, is_folder) || is_matched(&self.spec_ignores, origin, is_folder);
        is_ignored.then_some(Skip::Ignored)
    }

    pub fn is_own_folder(&self) -> bool {
        self.is_own_folder
    }

    /// Why the file at `origin`, which lies in this scope's folder, is not read.
    pub fn skips(&self, origin: &Path, config: &Config) -> Option<Skip> {
        let is_values = || origin.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"values"));
        // Values are read for the secrets in them, where `.ksp.yaml` says that there are some.
        let is_plain_values = || is_values() && config.secret_rule(origin).is_none();
        self.leaves_out(origin, false, config)
            .or(self.in_templates.then_some(Skip::Template))
            .or((self.in_test || is_kuttl_assertion(origin)).then_some(Skip::NotManifest))
            .or((self.is_chart && is_plain_values()).then_some(Skip::NotManifest))
    }
}

/// `go mod vendor` copies other projects' packages whole, with the manifests that their own tests read.
pub(crate) fn is_go_vendor(folder: &Path) -> bool {
    folder.ends_with("vendor") && folder.join("modules.txt").is_file()
}

/// A file such as `01-assert.yaml`, which holds the parts of objects that a test looks for.
fn is_kuttl_assertion(file: &Path) -> bool {
    let name = file.as_os_str().as_encoded_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let after_number = &name[name.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    after_number.len() < name.len() && (after_number.starts_with(b"-assert") || after_number == b"-errors.yaml")
}

fn patterns(folder: &Path, file: &str) -> Option<Arc<Gitignore>> {
    let (mut builder, file) = (GitignoreBuilder::new(folder), Some(folder.join(file)).filter(|file| file.is_file())?);
    // As in git, a line that is no pattern is passed over.
    let _ = builder.add(file);
    builder.build().ok().filter(|ignore| !ignore.is_empty()).map(Arc::new)
}

fn is_matched(ignores: &[Arc<Gitignore>], origin: &Path, is_folder: bool) -> bool {
    let mut matches = ignores.iter().rev().map(|ignore| ignore.matched(origin, is_folder));
    matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
}
