//! What each object offers to others and wants of them.
//!
//! Only hashes are kept, since a tree's documents would not fit into the memory that a run may use.

use std::hash::{BuildHasher, Hash};

use super::pods::pod_of;
use crate::check::object::Object;
use crate::document::{Document, Node, NodeId, Span};
use crate::rules::common::placeholder;

/// The seed is fixed, so that a run's findings never depend on chance.
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// A port is asked for by its number or by its name.
fn port_hash(port: Node) -> u64 {
    hash((port.as_int(), port.str()))
}

/// What an object offers to others, and what it wants of them.
pub(in crate::check) struct Facts {
    /// The index of its file, or its own in a build.
    pub owner: usize,
    pub span: Span,
    /// Where its name stands.
    pub name: Span,
    /// Of group, kind, namespace and name.
    pub(super) identity: Option<u64>,
    /// Its keys, its ports, or its pods' port names, sorted. Nothing if they are not all known.
    offers: Option<Box<[u64]>>,
    /// Its pods' labels, each with the namespace.
    pub(super) labels: Box<[u64]>,
    pub(super) wants: Vec<Want>,
}

pub(super) struct Want {
    /// The key or port that is asked for, and where.
    pub(super) item: u64,
    pub(super) node: NodeId,
    pub(super) of: Provider,
    /// Words that the text of a provider has: its name or a label's value, and its namespace unless that is the default.
    pub(super) words: [Box<str>; 2],
}

/// Who has to offer what is wanted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provider {
    /// The ConfigMap or Secret of this identity.
    Keys(u64),
    Service(u64),
    /// The pods that have all these labels.
    Pods(Box<[u64]>),
}

impl Provider {
    pub(super) fn labels(&self) -> &[u64] {
        if let Provider::Pods(labels) = self { labels } else { &[] }
    }
}

impl Facts {
    pub fn of(object: &Object, owner: usize, default_namespace: Option<&str>) -> Facts {
        let document: &Document = &object.document;
        let (root, namespace) = (document.root(), document.namespace().or(default_namespace).unwrap_or("default"));
        let (spec, name) = (root.get("spec"), root.get("metadata").get("name"));
        let (group, kind) = (document.group(), document.kind());
        let identity = (!name.str().is_empty()).then(|| hash((group, kind, namespace, name.str())));
        let mut facts = Facts {
            owner,
            span: object.span,
            name: name.span().unwrap_or(object.span),
            identity,
            offers: None,
            labels: Box::default(),
            wants: Vec::new(),
        };
        match (group, kind) {
            // A controller fills in a token's Secret, and often one that has no keys at all.
            ("", "ConfigMap" | "Secret") if root.get("type").str() != "kubernetes.io/service-account-token" => {
                let keys =
                    ["data", "binaryData", "stringData"].into_iter().flat_map(|section| root.get(section).entries());
                facts.offer(keys.map(|(key, _)| (!placeholder::is_in(key)).then(|| hash(key))), false);
            }
            ("", "Service") => facts.service(spec, namespace),
            ("networking.k8s.io", "Ingress") => {
                let paths = spec.get("rules").items().flat_map(|rule| rule.get("http").get("paths").items());
                for service in paths
                    .map(|path| path.get("backend"))
                    .chain([spec.get("defaultBackend")])
                    .map(|backend| backend.get("service"))
                {
                    service.get("port").children().for_each(|port| facts.want_port(port, namespace, service));
                }
            }
            ("gateway.networking.k8s.io", "HTTPRoute" | "GRPCRoute") => {
                let backends = spec.get("rules").items().flat_map(|rule| rule.get("backendRefs").items());
                for backend in backends.filter(|backend| {
                    matches!((backend.get("group").str(), backend.get("kind").str()), ("", "" | "Service"))
                }) {
                    facts.want_port(
                        backend.get("port"),
                        backend.get("namespace").as_str().unwrap_or(namespace),
                        backend,
                    );
                }
            }
            _ if let Some(pod) = pod_of(document) => facts.pod(pod, namespace),
            _ => {}
        }
        facts
    }

    fn offer(&mut self, items: impl Iterator<Item = Option<u64>>, may_be_empty: bool) {
        self.offers = items.collect::<Option<Box<[u64]>>>().filter(|items| may_be_empty || !items.is_empty());
        self.offers.iter_mut().for_each(|items| items.sort_unstable());
    }

    fn want(&mut self, node: Node, item: u64, of: Provider, words: [&str; 2]) {
        let is_known = node.int() != 0 || !node.str().is_empty() && !placeholder::is_in(node.str());
        self.wants.extend(node.id().filter(|_| is_known).map(|node| Want {
            item,
            node,
            of,
            words: words.map(Box::from),
        }));
    }

    fn want_port(&mut self, port: Node, namespace: &str, service: Node) {
        // The AWS load balancer controller takes this name to mean that an annotation describes the backend.
        if port.str() != "use-annotation" {
            self.want(
                port,
                port_hash(port),
                Provider::Service(hash(("", "Service", namespace, service.get("name").str()))),
                [service.get("name").str(), namespace],
            );
        }
    }

    fn service(&mut self, spec: Node, namespace: &str) {
        let ports = spec.get("ports").items().filter(|_| spec.get("type").str() != "ExternalName");
        let offered = ports.clone().flat_map(|port| [port.get("port"), port.get("name")]);
        self.offer(offered.map(|port| (!placeholder::is_in(port.str())).then(|| port_hash(port))), false);
        for target in ports.map(|port| port.get("targetPort")).filter(|target| target.as_str().is_some()) {
            let longest = spec.get("selector").children().map(Node::str).max_by_key(|value| value.len());
            let pods = Provider::Pods(label_hashes(spec.get("selector"), namespace));
            self.want(target, hash(target.str()), pods, [longest.unwrap_or_default(), namespace]);
        }
    }

    fn pod(&mut self, pod: Node, namespace: &str) {
        let spec = pod.get("spec");
        let containers = spec.get("containers").items().chain(spec.get("initContainers").items());
        let names =
            containers.clone().flat_map(|container| container.get("ports").items()).map(|port| port.get("name").str());
        self.offer(names.map(|name| (!placeholder::is_in(name)).then(|| hash(name))), true);
        self.labels = label_hashes(pod.get("metadata").get("labels"), namespace);

        let mut want_key = |reference: Node, kind: &str, key: Node| {
            let name = reference.find("secretName").unwrap_or(reference.get("name")).str();
            if !reference.get("optional").bool() {
                self.want(key, hash(key.str()), Provider::Keys(hash(("", kind, namespace, name))), [name, namespace]);
            }
        };
        for from in containers
            .flat_map(|container| container.get("env").items())
            .filter_map(|variable| variable.find("valueFrom"))
        {
            for (field, kind) in [("configMapKeyRef", "ConfigMap"), ("secretKeyRef", "Secret")] {
                from.find(field).into_iter().for_each(|reference| want_key(reference, kind, reference.get("key")));
            }
        }
        for source in spec
            .get("volumes")
            .items()
            .flat_map(|volume| volume.get("projected").get("sources").items().chain([volume]))
        {
            for (field, kind) in [("configMap", "ConfigMap"), ("secret", "Secret")] {
                source
                    .get(field)
                    .get("items")
                    .items()
                    .for_each(|item| want_key(source.get(field), kind, item.get("key")));
            }
        }
    }

    pub(super) fn has(&self, item: u64) -> bool {
        self.offers.as_ref().is_none_or(|offers| offers.binary_search(&item).is_ok())
    }
}

fn label_hashes(labels: Node, namespace: &str) -> Box<[u64]> {
    labels.entries().map(|(key, value)| hash((namespace, key, value.str()))).collect()
}
