//! A build that could be run, with the files that it would read.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{Build, Role};
use crate::cluster::Cluster;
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
    /// The pulled cluster that it is for, if it renders a chart for each of several.
    pub cluster: Option<String>,
}

impl BuildName {
    pub fn new(folder: PathBuf, noun: &'static str, name: String) -> Arc<BuildName> {
        Arc::new(BuildName { folder, noun, name, cluster: None })
    }

    /// The noun and the name, which are the same for all clusters.
    pub fn without_cluster(&self) -> String {
        format!("{} {}", self.noun, self.name)
    }

    fn with_cluster(&self) -> String {
        self.cluster.as_ref().map_or(self.name.clone(), |cluster| format!("{} for the cluster {cluster}", self.name))
    }

    /// Several builds in a few words: "overlays a, b, c and 2 more".
    pub fn list(builds: &[Arc<BuildName>]) -> String {
        const NAMED: usize = 3;
        let (named, rest) = builds.split_at(builds.len().min(NAMED));
        let of_one_noun = |builds: &[Arc<BuildName>]| {
            let names: Vec<String> = builds.iter().map(|build| build.with_cluster()).collect();
            format!("{}{} {}", builds[0].noun, if builds.len() == 1 { "" } else { "s" }, names.join(", "))
        };
        let listed = named.chunk_by(|a, b| a.noun == b.noun).map(of_one_noun).collect::<Vec<_>>().join(", ");
        if rest.is_empty() { listed } else { format!("{listed} and {} more", rest.len()) }
    }
}

impl fmt::Display for BuildName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.noun, self.with_cluster())
    }
}

/// How a build's objects reach the cluster. What is not set is left to the flags and `.ksp.yaml`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Applying {
    /// The cluster that [`BuildName::cluster`] names.
    pub cluster: Option<Cluster>,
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
    /// It renders a chart, whose objects depend on the cluster's release and APIs.
    Render(Render, Option<Nested>),
    /// It gives no objects, but the plans that come to light when another is built: those of its HelmReleases.
    FollowUps(Arc<dyn Fn() -> Vec<Arc<Plan>> + Send + Sync>),
}

/// Renders for a cluster, or else for that of the whole run.
type Render = Arc<dyn Fn(Option<&Cluster>) -> Build + Send + Sync>;
/// Gives the plans of the HelmReleases among what a plan has rendered.
pub(super) type Nested = Arc<dyn Fn(&Plan, &Build) -> Vec<Arc<Plan>> + Send + Sync>;

impl Work {
    pub(super) fn build(build: impl Fn() -> Build + Send + Sync + 'static) -> Work {
        Work::Build(Arc::new(build))
    }
}

impl Plan {
    pub fn run(&self) -> Build {
        match &self.work {
            Work::Build(build) => build(),
            Work::Render(render, _) => render(self.applying.cluster.as_ref()),
            Work::FollowUps(_) => Build::default(),
        }
    }

    /// This plan's build, and then those of the HelmReleases that it renders, each with its plan.
    pub fn run_with_nested(self: &Arc<Plan>) -> Vec<(Arc<Plan>, Build)> {
        let build = self.run();
        let nested = match &self.work {
            Work::Render(_, Some(nested)) => nested(self, &build),
            _ => Vec::new(),
        };
        let below = nested.iter().flat_map(|plan| plan.for_cluster_of(self).run_with_nested());
        std::iter::once((self.clone(), build)).chain(below).collect()
    }

    pub fn renders_chart(&self) -> bool {
        matches!(self.work, Work::Render(..))
    }

    /// This plan as it is run for one of several pulled clusters.
    pub fn for_cluster(&self, name: &str, cluster: Cluster) -> Arc<Plan> {
        let name = Arc::new(BuildName { cluster: Some(name.to_owned()), ..BuildName::clone(&self.name) });
        Arc::new(Plan { name, applying: Applying { cluster: Some(cluster), ..self.applying.clone() }, ..self.clone() })
    }

    pub fn for_cluster_of(self: &Arc<Plan>, other: &Plan) -> Arc<Plan> {
        match (&other.name.cluster, &other.applying.cluster) {
            (Some(name), Some(cluster)) => self.for_cluster(name, cluster.clone()),
            _ => self.clone(),
        }
    }

    /// The plans that give this one's objects: itself, or its follow-ups.
    pub fn expand(self: &Arc<Plan>) -> Vec<Arc<Plan>> {
        match &self.work {
            Work::Build(_) | Work::Render(..) => vec![self.clone()],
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
