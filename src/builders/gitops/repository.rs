//! Looking things up in the whole repository, as its files lie.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use crate::builders::build::{Built, Remark};
use crate::builders::helm::Helm;
use crate::builders::kustomize::Kustomize;
use crate::builders::slip::is_slip;
use crate::document::{Document, Node};
use crate::files::{self, FileKind, Files, Input, KindFilter, Place, Tree, classify, lies_in, normalize};
use crate::finding::Finding;
use crate::rules::common::decode::closest;
use crate::sync::lock;
use crate::yaml;

pub(super) struct Repository {
    /// With its inputs sorted by path.
    pub tree: Tree,
    pub kustomize: Arc<Kustomize>,
    pub helm: Arc<Helm>,
    by_kind: Mutex<HashMap<String, Arc<ByName>>>,
    /// For ConfigMaps and for Secrets.
    generated: [OnceLock<Generated>; 2],
    injects_variables: OnceLock<bool>,
}

pub(super) type ByName = HashMap<String, Vec<Built>>;
/// The kustomizations whose generators make an object of each name.
type Generated = HashMap<String, Vec<PathBuf>>;

impl Repository {
    pub fn new(tree: &Tree, kustomize: Arc<Kustomize>, helm: Arc<Helm>) -> Repository {
        let mut tree = tree.clone();
        tree.inputs.retain(|input| !input.source.is_stdin());
        tree.inputs.sort_by(|a, b| a.origin().as_os_str().cmp(b.origin().as_os_str()));
        Repository {
            tree,
            kustomize,
            helm,
            by_kind: Mutex::default(),
            generated: Default::default(),
            injects_variables: OnceLock::new(),
        }
    }

    pub fn files(&self) -> &Files {
        &self.tree.files
    }

    fn position(&self, path: &Path) -> usize {
        self.tree.inputs.partition_point(|input| input.origin().as_os_str() < path.as_os_str())
    }

    pub fn input(&self, path: &Path) -> Option<&Input> {
        self.tree.inputs.get(self.position(path)).filter(|input| input.origin().as_os_str() == path)
    }

    /// The files that git would give of a folder, as far as they could be manifests.
    pub fn inputs_below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Input> {
        self.tree.inputs[self.position(&folder.join(""))..]
            .iter()
            .take_while(move |input| lies_in(input.origin(), folder))
    }

    /// The root of the git repository that an object is defined in.
    pub fn root_of(&self, object: &Built) -> &Path {
        self.input(&object.place.source.origin).map_or(&self.tree.root, |input| self.tree.root_of(input))
    }

    /// The real path of the folder that `path` names below `root`, which it cannot leave.
    pub fn folder(&self, root: &Path, path: &str) -> Option<PathBuf> {
        let inside = normalize(&Path::new("/").join(path));
        let steps = inside.components().filter(|step| matches!(step, std::path::Component::Normal(_)));
        let folder = self.files().real_path(&root.components().chain(steps).collect::<PathBuf>())?;
        (self.files().kind(&folder) == Some(FileKind::Folder)).then_some(folder)
    }

    /// The names of the folders in `folder` that hold manifests.
    fn folders_in<'a>(&'a self, folder: &'a Path) -> Vec<&'a str> {
        let below = self.inputs_below(folder).filter_map(|input| input.origin().parent()?.strip_prefix(folder).ok());
        let mut names: Vec<&str> = below.filter_map(|path| path.iter().next()?.to_str()).collect();
        names.dedup();
        names
    }

    /// The manifest files below `root` or else the folders that have some, counted from there and sorted.
    pub fn paths_below(&self, root: &Path, wants_files: bool) -> Vec<PathBuf> {
        let files = self.inputs_below(root).filter_map(|input| input.origin().strip_prefix(root).ok());
        let paths = files.flat_map(|file| {
            file.ancestors().skip(usize::from(!wants_files)).take(if wants_files { 1 } else { usize::MAX })
        });
        let paths: BTreeSet<&Path> = paths.filter(|path| !path.as_os_str().is_empty()).collect();
        paths.into_iter().map(Path::to_owned).collect()
    }

    /// Whether the first folder of a `path` that does not exist is one of this repository's, or nearly.
    pub fn starts_here(&self, root: &Path, path: &str) -> bool {
        let first = path.split('/').find(|step| !matches!(*step, "" | ".")).unwrap_or_default();
        self.folder(root, first).is_some() || self.folders_in(root).into_iter().any(|name| is_slip(first, name))
    }

    /// What to do about a `path` that does not exist below `root`.
    pub fn advice_on_missing(&self, root: &Path, path: &str) -> String {
        let (mut folder, mut steps) = (root.to_owned(), path.split('/').filter(|step| !matches!(*step, "" | ".")));
        let missing = steps.find(|step| self.folder(&folder, step).map(|next| folder = next).is_none());
        match missing.and_then(|step| Some((step, closest(step, self.folders_in(&folder))?))) {
            Some((step, meant)) => format!("did you mean `{meant}` in place of `{step}`?"),
            None => "paths count from the repository's root".into(),
        }
    }

    /// Whether `path` leads into a submodule that has not been checked out.
    pub fn is_in_absent_submodule(&self, root: &Path, path: &str) -> bool {
        let Ok(modules) = self.files().read(&root.join(".gitmodules")) else { return false };
        let mut folders = modules.text.lines().filter_map(|line| line.trim().strip_prefix("path = "));
        folders
            .any(|it| normalize(Path::new(path)).starts_with(it) && self.inputs_below(&root.join(it)).next().is_none())
    }

    /// The objects of one kind as the files have them, patches among them.
    pub fn written(&self, kind: &str) -> Arc<ByName> {
        if let Some(known) = lock(&self.by_kind).get(kind) {
            return known.clone();
        }
        let (filter, mut by_name) = (KindFilter::only(kind), ByName::new());
        for input in self.tree.inputs.iter().filter(|input| input.kinds.contains(filter) && !input.is_kustomization()) {
            // A CRD is large, and mentions the kind that it defines.
            let is_wanted = |text: &str| {
                files::kinds_in(text).any(|it| it == kind) && files::kinds_in(text).next() != Some(crate::cluster::CRD)
            };
            for object in objects_in(input, is_wanted).into_iter().filter(|object| object.document.kind() == kind) {
                by_name.entry(object.document.name().to_owned()).or_default().push(object);
            }
        }
        lock(&self.by_kind).entry(kind.to_owned()).or_insert(Arc::new(by_name)).clone()
    }

    pub fn generated(&self, kind: &str) -> &Generated {
        static NONE: LazyLock<Generated> = LazyLock::new(Generated::new);
        let (field, generated) = match kind {
            "ConfigMap" => ("configMapGenerator", &self.generated[0]),
            "Secret" => ("secretGenerator", &self.generated[1]),
            _ => return &NONE,
        };
        generated.get_or_init(|| {
            let mut by_name = Generated::new();
            for input in self.tree.inputs.iter().filter(|input| input.source.text.contains(field)) {
                for document in yaml::documents(&input.source.text) {
                    for entry in document.root().get(field).items() {
                        by_name.entry(entry.get("name").str().into()).or_default().push(input.origin().into());
                    }
                }
            }
            by_name
        })
    }

    /// Whether a webhook or a policy may give Flux Kustomizations variables as they are admitted.
    pub fn injects_variables(&self) -> bool {
        *self.injects_variables.get_or_init(|| {
            let policies =
                ["MutatingAdmissionPolicy", "ClusterPolicy", "MutatingPolicy"].map(|kind| self.written(kind));
            let mut policies = policies.iter().flat_map(|by_name| by_name.values().flatten());
            let webhook = memchr::memmem::Finder::new("kustomize-mutating-webhook");
            policies.any(|policy| policy.place.text().contains("postBuild"))
                || self
                    .tree
                    .inputs
                    .iter()
                    .any(|input| webhook.find(input.origin().as_os_str().as_encoded_bytes()).is_some())
        })
    }

    pub fn place_of(&self, node: Node, on_key: bool) -> Option<Place> {
        node.stretch(on_key).and_then(|(file, span)| self.files().place(file, span))
    }

    /// A finding at `node` of a built object.
    pub fn remark(&self, mut finding: Finding, object: &Built, node: Node) -> Remark {
        finding.path = node.path();
        Remark::new(finding, self.place_of(node, false).unwrap_or_else(|| object.place.clone()))
    }
}

/// The objects of those documents of a file whose text `is_wanted`. What does not parse is left to the file's check.
pub(super) fn objects_in(input: &Input, is_wanted: impl Fn(&str) -> bool) -> Vec<Built> {
    let source = &input.source;
    let pieces = yaml::split(&source.text).into_iter().filter(|piece| is_wanted(&source.text[piece.span.range()]));
    let built = |mut document: Document, span| {
        document.stamp(source.id);
        let (place, files) = (Place { source: source.clone(), span }, vec![source.id]);
        Built { document: Arc::new(document), place, is_generated: false, has_placeholders: false, files }
    };
    let parsed = pieces.filter_map(|piece| piece.parse(&source.text).ok()?);
    parsed
        .flat_map(|it| classify::objects([it.document]).into_iter().map(move |object| built(object, it.span)))
        .collect()
}
