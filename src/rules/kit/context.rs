//! What a rule is given.

use crate::cluster::Cluster;
use crate::document::{Document, FieldPath, Node};
use crate::finding::{Finding, Rule};
use crate::request::Request;

/// What a rule may ask about the request, and where it reports.
pub(crate) struct Context<'a> {
    pub request: &'a Request<'a>,
    pub cluster: &'a Cluster,
    pub findings: Vec<Finding>,
    /// Fields that could not be decoded, or that a misspelled or misplaced one stands for.
    pub unreadable: Vec<FieldPath>,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request<'a>, cluster: &'a Cluster) -> Context<'a> {
        Context { request, cluster, findings: Vec::new(), unreadable: Vec::new() }
    }

    /// Whether the cluster runs Kubernetes 1.`minor` or later.
    pub fn since(&self, minor: u8) -> bool {
        self.cluster.version().minor() >= minor
    }

    /// A context for the same request, whose findings the caller looks at or drops.
    pub fn scratch(&self) -> Context<'a> {
        Context::new(self.request, self.cluster)
    }

    /// Does `work` for another request, and keeps its findings.
    pub fn with_request<T>(&mut self, request: &Request, work: impl FnOnce(&mut Context) -> T) -> T {
        let (findings, unreadable) = (std::mem::take(&mut self.findings), std::mem::take(&mut self.unreadable));
        let mut inner = Context { request, cluster: self.cluster, findings, unreadable };
        let outcome = work(&mut inner);
        (self.findings, self.unreadable) = (inner.findings, inner.unreadable);
        outcome
    }

    /// The object that an update replaces, as it was given.
    pub fn old(&self) -> Option<Node<'a>> {
        self.request.old_object.map(Document::root)
    }

    pub fn is_update(&self) -> bool {
        self.request.old_object.is_some()
    }

    /// Whether the manifest has the field, as opposed to a default or the old object. This builds a path.
    pub fn is_written(&self, node: Node<'_>) -> bool {
        self.request.object.is_some_and(|manifest| manifest.root().nearest(&node.path()).1)
    }

    /// Reports a finding at `node`, which may be absent. Put values into `message` with [`Node::shown`].
    pub fn report(&mut self, rule: &'static Rule, node: Node<'_>, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding::new(rule, node.path(), message))
    }
}
