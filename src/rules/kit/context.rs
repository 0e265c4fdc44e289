//! What a rule is given.

use super::order::Unordered;
use crate::cel::Meter;
use crate::cluster::Cluster;
use crate::document::{Document, FieldPath, Node};
use crate::finding::{Elsewhere, Finding, Rule};
use crate::merge::{Shape, trace};
use crate::request::Request;

/// What a rule may ask about the request, and where it reports.
pub(crate) struct Context<'a> {
    pub request: &'a Request<'a>,
    pub cluster: &'a Cluster,
    pub findings: Vec<Finding>,
    /// Fields that could not be decoded, or that a misspelled or misplaced one stands for.
    pub unreadable: Vec<FieldPath>,
    pub unordered: Unordered,
    /// What has been done to the object, in order, beyond filling in defaults.
    changes: Vec<Change>,
}

/// A step after which a field may hold another value, or stand at another index, than in the manifest.
struct Change {
    before: Document,
    after: Document,
    cause: Option<Elsewhere>,
    /// How many findings and unreadable fields there were before it.
    earlier: (usize, usize),
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request<'a>, cluster: &'a Cluster) -> Context<'a> {
        Context {
            request,
            cluster,
            findings: Vec::new(),
            unreadable: Vec::new(),
            unordered: Unordered::default(),
            changes: Vec::new(),
        }
    }

    /// Whether the cluster runs Kubernetes 1.`minor` or later.
    pub fn since(&self, minor: u8) -> bool {
        self.cluster.version().minor() >= minor
    }

    /// A fresh budget for CEL expressions and patterns.
    pub fn meter(&self) -> Meter {
        Meter::new(self.cluster.version().minor())
    }

    /// Whether a feature gate is on. Unless the cluster has said otherwise, it is from Kubernetes 1.`minor`.
    pub fn gate_is_on(&self, name: &str, minor: u8) -> bool {
        self.cluster.facts().and_then(|facts| facts.gates.get(name).copied()).unwrap_or(self.since(minor))
    }

    /// A context for the same request, whose findings the caller looks at or drops.
    pub fn scratch(&self) -> Context<'a> {
        Context::new(self.request, self.cluster)
    }

    /// Does `work` for another request, and keeps its findings.
    pub fn with_request<T>(&mut self, request: &Request, work: impl FnOnce(&mut Context) -> T) -> T {
        let (findings, unreadable) = (std::mem::take(&mut self.findings), std::mem::take(&mut self.unreadable));
        let mut inner = Context { findings, unreadable, ..Context::new(request, self.cluster) };
        let outcome = work(&mut inner);
        (self.findings, self.unreadable) = (inner.findings, inner.unreadable);
        self.unordered.include(inner.unordered);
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

    /// Notes a change of the object, for [`trace_back`](Context::trace_back).
    pub fn note_change(&mut self, before: Document, after: &Document, cause: Option<Elsewhere>) {
        let earlier = (self.findings.len(), self.unreadable.len());
        self.changes.push(Change { before, after: after.clone(), cause, earlier });
    }

    /// Turns the paths of findings on the changed object into the manifest's. A finding on a changed value also gets
    /// the place of what changed it.
    pub fn trace_back(&mut self, shape: Shape) {
        while let Some(Change { before, after, cause, earlier }) = self.changes.pop() {
            let retrace = |path: &mut FieldPath| {
                let traced = trace(path, after.root(), before.root(), shape);
                *path = traced.path;
                traced.is_changed
            };
            for path in self.unreadable.iter_mut().skip(earlier.1) {
                retrace(path);
            }
            for finding in self.findings.iter_mut().skip(earlier.0) {
                let mut is_changed = retrace(&mut finding.path);
                for (path, _) in &mut finding.related {
                    is_changed |= retrace(path);
                }
                if let Some(cause) = cause.as_ref().filter(|_| is_changed) {
                    finding.elsewhere(cause.clone());
                }
            }
        }
    }

    /// Reports a finding at `node`, which may be absent. Put values into `message` with [`Node::shown`].
    #[cold]
    #[inline(never)]
    pub fn report(&mut self, rule: &'static Rule, node: Node<'_>, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding::new(rule, node.path(), message))
    }
}
