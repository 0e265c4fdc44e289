//! One object on its way through a build, and the ids that it has had.

use std::fmt;
use std::sync::Arc;

use crate::builders::kustomize::fault::{Fault, Outcome, Pointer, Spot, doubt};
use crate::document::{Document, FileId, New, Node, NodeId, Origin, quoted, split_api_version};

/// The namespace, in comparisons, of an object that kustomize knows to have none.
pub(crate) const NO_NAMESPACE: &str = "_non_namespaceable_";

/// The kinds that kustomize knows to be outside namespaces, which are those of Kubernetes 1.21. It gives every other
/// object a namespace.
fn is_cluster_scoped(api_version: &str, kind: &str) -> bool {
    let (group, version) = split_api_version(api_version);
    let kinds: &[&str] = match (group, version) {
        ("", "v1") => &["ComponentStatus", "Namespace", "Node", "NodeProxyOptions", "PersistentVolume"],
        ("flowcontrol.apiserver.k8s.io", "v1beta1") => &["FlowSchema", "PriorityLevelConfiguration"],
        ("policy", "v1beta1") => &["PodSecurityPolicy"],
        (_, "v1" | "v1beta1") => match group {
            "admissionregistration.k8s.io" => &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
            "apiextensions.k8s.io" => &["CustomResourceDefinition"],
            "apiregistration.k8s.io" => &["APIService"],
            "certificates.k8s.io" => &["CertificateSigningRequest"],
            "networking.k8s.io" => &["IngressClass"],
            "node.k8s.io" => &["RuntimeClass"],
            "rbac.authorization.k8s.io" => &["ClusterRole", "ClusterRoleBinding"],
            "scheduling.k8s.io" => &["PriorityClass"],
            "storage.k8s.io" => &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
            _ => &[],
        },
        _ => &[],
    };
    kinds.contains(&kind)
}

#[derive(Clone, Debug)]
pub(crate) struct Id {
    pub api_version: Arc<str>,
    pub kind: Arc<str>,
    pub name: Arc<str>,
    /// As the object has it. In an earlier id, it is the [`scope`](Self::scope) of that time.
    pub namespace: Arc<str>,
    pub is_cluster_scoped: bool,
}

fn id_parts(document: &Document) -> [std::borrow::Cow<'_, str>; 4] {
    let (root, metadata) = (document.root(), document.root().get("metadata"));
    let parts = [root.get("apiVersion"), root.get("kind"), metadata.get("name"), metadata.get("namespace")];
    parts.map(|part| part.if_set().map(Node::text).unwrap_or_default())
}

impl Id {
    pub fn of(document: &Document) -> Id {
        let [api_version, kind, name, namespace] = id_parts(document).map(|part| Arc::<str>::from(&*part));
        Id { is_cluster_scoped: is_cluster_scoped(&api_version, &kind), api_version, kind, name, namespace }
    }

    pub fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    pub fn version(&self) -> &str {
        split_api_version(&self.api_version).1
    }

    /// The namespace that ids are compared by.
    pub fn scope(&self) -> &str {
        match &*self.namespace {
            _ if self.is_cluster_scoped => NO_NAMESPACE,
            "" => "default",
            namespace => namespace,
        }
    }

    pub fn same(&self, other: &Id) -> bool {
        (&self.name, &self.kind, &self.api_version) == (&other.name, &other.kind, &other.api_version)
            && self.scope() == other.scope()
    }
}

/// As in "Deployment `shop/web`".
impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.namespace {
            "" | NO_NAMESPACE => write!(formatter, "{} {}", self.kind, quoted(&self.name)),
            namespace => write!(formatter, "{} {}", self.kind, quoted(&format!("{namespace}/{}", self.name))),
        }
    }
}

/// What kustomize remembers of an object. It keeps this in annotations, so a patch that replaces those erases it.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// The oldest comes first.
    pub earlier_ids: Vec<Id>,
    pub prefixes: Vec<Arc<str>>,
    pub suffixes: Vec<Arc<str>>,
    pub needs_hash: bool,
    pub is_from_chart: bool,
    /// Whether there is any such annotation, and so a `metadata.annotations` for a JSON patch to add to.
    pub is_annotated: bool,
}

/// The places where one step has added one label. In kustomize they are a single node, so a later change to any of
/// them changes all.
#[derive(Clone)]
pub(crate) struct SharedLabel {
    pub nodes: Vec<NodeId>,
    pub text: String,
    pub origin: Option<Origin>,
}

#[derive(Clone)]
pub(crate) struct Resource {
    /// Shared by all builds until one changes it.
    pub document: Arc<Document>,
    pub id: Id,
    pub memory: Memory,
    pub shared_labels: Vec<SharedLabel>,
    /// The names of the `vars` that take their value from it.
    pub vars: Vec<Arc<str>>,
    pub is_generated: bool,
    /// Why kustomize will fail to write the object, unless a patch takes the place out.
    pub flaw: Option<Arc<Fault>>,
    /// Where it is first defined.
    pub home: Option<Spot>,
    /// The files that made or changed it.
    pub files: Vec<FileId>,
}

impl Resource {
    pub fn new(document: Arc<Document>) -> Resource {
        let (id, home) = (Id::of(&document), document.root().spot());
        let (files, memory) = (home.iter().map(|(file, _)| *file).collect(), Memory::default());
        Resource {
            document,
            id,
            memory,
            shared_labels: Vec::new(),
            vars: Vec::new(),
            is_generated: false,
            flaw: None,
            home,
            files,
        }
    }

    pub fn edit(&mut self) -> &mut Document {
        Arc::make_mut(&mut self.document)
    }

    /// To be called where kustomize writes the object out.
    pub fn check_writable(&self) -> Outcome {
        self.flaw.as_deref().map_or(Ok(()), |flaw| Err(flaw.clone().fails()))
    }

    /// To be called before a step that could remove or copy any part of the object.
    pub fn check_flawless(&self) -> Outcome {
        self.flaw.as_deref().map_or(Ok(()), |flaw| Err(flaw.clone().raises_doubt()))
    }

    /// The current id, and then the earlier ones.
    pub fn ids(&self) -> impl Iterator<Item = &Id> + Clone {
        std::iter::once(&self.id).chain(&self.memory.earlier_ids)
    }

    pub fn first_id(&self) -> &Id {
        self.memory.earlier_ids.first().unwrap_or(&self.id)
    }

    /// Remembers the current id, so that patches and references still find the object by it.
    pub fn remember_id(&mut self) -> Outcome {
        let id = &self.id;
        if id.name.is_empty() || [&id.name, &id.kind, &id.namespace].iter().any(|part| part.contains(',')) {
            return doubt(self.home, "kustomize cannot keep track of a name that is empty or has a comma");
        }
        let namespace = if id.scope() == &*id.namespace { id.namespace.clone() } else { id.scope().into() };
        self.memory.earlier_ids.push(Id { namespace, is_cluster_scoped: false, ..id.clone() });
        self.memory.is_annotated = true;
        Ok(())
    }

    /// Gives the object the map of annotations that it has in kustomize, which keeps its own notes there.
    pub fn make_room_for_annotations(&mut self) {
        let metadata = self.document.root().get("metadata");
        if let Some(metadata) =
            metadata.id().filter(|_| self.memory.is_annotated && metadata.get("annotations").is_empty())
        {
            self.edit().set(metadata, "annotations", New::MAP);
        }
    }

    /// Notes that what stands at `at` has a part in the object.
    pub fn credit(&mut self, at: impl Pointer) {
        if let Some((file, _)) =
            at.spot().filter(|(file, _)| !self.files.iter().rev().take(8).any(|known| known == file))
        {
            self.files.push(file);
        }
    }

    /// Reads the id anew after a change, and says whether it is another.
    pub fn refresh_id(&mut self) -> bool {
        let Id { api_version, kind, name, namespace, .. } = &self.id;
        if id_parts(&self.document).iter().zip([api_version, kind, name, namespace]).all(|(new, old)| **new == **old) {
            return false;
        }
        self.id = Id::of(&self.document);
        self.memory.earlier_ids.iter_mut().for_each(|id| id.api_version = self.id.api_version.clone());
        true
    }

    /// Carries a change to one place of a shared label over to the others.
    pub fn spread_labels(&mut self) -> Outcome {
        for label in &mut self.shared_labels {
            let nodes = label.nodes.iter().map(|&id| self.document.node(id));
            let mut changed = nodes.filter(|node| node.origin() != label.origin || node.text() != label.text);
            let Some(first) = changed.next() else { continue };
            if let Some(other) = changed.find(|other| !other.same(first)) {
                return doubt(other, "one step gives two values to a label that kustomize holds as one");
            }
            (label.text, label.origin) = (first.text().into_owned(), first.origin());
            let Some(first) = first.id() else { continue };
            let document = Arc::make_mut(&mut self.document);
            for &id in label.nodes.iter().filter(|&&id| id != first) {
                document.replace(id, New::CopyOwn(first));
                document.set_origin(id, label.origin);
            }
        }
        Ok(())
    }
}
