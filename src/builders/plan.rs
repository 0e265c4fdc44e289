//! A build that could be run, with the files that it would read.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{Build, Role};
use crate::document::{Document, Node};
use crate::files::Tree;
use crate::request::Manner;

/// A tool that makes objects of files.
pub(super) trait Builder {
    /// Adds this tool's plans for `tree`. A tool that wraps another takes over those of `plans` that it runs.
    fn plan(&self, tree: &Tree, plans: &mut Vec<Plan>);
}

/// How a build is called in findings. It stays the same from one revision to the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BuildName {
    /// The absolute path of the folder that is built.
    pub folder: PathBuf,
    /// What the build is, such as "overlay".
    pub noun: &'static str,
    /// Which one it is.
    pub name: String,
}

impl BuildName {
    /// Several builds in a few words: "overlays a, b, c and 2 more".
    pub fn list(builds: &[Arc<BuildName>]) -> String {
        const NAMED: usize = 3;
        let (named, rest) = builds.split_at(builds.len().min(NAMED));
        let of_one_noun = |builds: &[Arc<BuildName>]| {
            let names: Vec<&str> = builds.iter().map(|build| build.name.as_str()).collect();
            format!("{}{} {}", builds[0].noun, if builds.len() == 1 { "" } else { "s" }, names.join(", "))
        };
        let listed = named.chunk_by(|a, b| a.noun == b.noun).map(of_one_noun).collect::<Vec<_>>().join(", ");
        if rest.is_empty() { listed } else { format!("{listed} and {} more", rest.len()) }
    }
}

impl fmt::Display for BuildName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.noun, self.name)
    }
}

/// How a build's objects reach the cluster. What is not set is left to the flags and `.ksp.yaml`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Applying {
    /// The namespace of objects that name none.
    pub namespace: Option<String>,
    /// The Namespace that the tool makes before it applies anything.
    pub made_namespace: Option<Arc<Document>>,
    /// There is no default namespace, so an object without one is refused.
    pub requires_namespace: bool,
    pub manner: Option<Manner>,
    /// An object that cannot be updated is made anew.
    pub force: bool,
    /// The builder has filled in all the `${...}` that will be, but for those of [`Built::has_placeholders`].
    ///
    /// [`Built::has_placeholders`]: super::build::Built::has_placeholders
    pub is_substituted: bool,
}

impl Applying {
    pub(super) fn namespace_called(name: &str, labels: Node) -> Arc<Document> {
        let namespace =
            serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}});
        Arc::new(Document::from_json(&namespace))
    }
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub name: Arc<BuildName>,
    /// The file that stands for the whole build, such as its kustomization. It need not exist.
    pub root: PathBuf,
    /// The file of the object that asks for the build, such as a Flux Kustomization.
    pub requested_in: Option<PathBuf>,
    /// Every file that can bear on the result.
    pub files: Vec<(PathBuf, Role)>,
    pub applying: Applying,
    pub work: Work,
}

#[derive(Clone)]
pub(crate) enum Work {
    Build(Arc<dyn Fn() -> Build + Send + Sync>),
    /// It gives no objects, but the plans that come to light when another is built: those of its HelmReleases.
    FollowUps(Arc<dyn Fn() -> Vec<Arc<Plan>> + Send + Sync>),
}

impl Plan {
    pub fn run(&self) -> Build {
        match &self.work {
            Work::Build(build) => build(),
            Work::FollowUps(_) => Build::default(),
        }
    }

    /// The plans that give this one's objects: itself, or its follow-ups.
    pub fn expand(self: &Arc<Plan>) -> Vec<Arc<Plan>> {
        match &self.work {
            Work::Build(_) => vec![self.clone()],
            Work::FollowUps(plans) => plans(),
        }
    }

    /// The plan with the manner of applying that its build has turned out to have, unless it names one.
    pub fn as_applied(self: &Arc<Plan>, build: &Build) -> Arc<Plan> {
        match build.rendering.as_ref().and_then(|it| it.manner).filter(|_| self.applying.manner.is_none()) {
            None => self.clone(),
            manner => Arc::new(Plan { applying: Applying { manner, ..self.applying.clone() }, ..Plan::clone(self) }),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().map(|(path, _)| path.as_path())
    }
}
