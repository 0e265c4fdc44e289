//! Checks across objects. They warn only on positive evidence: an object that is not in the tree may be anywhere.
//!
//! Of each object only hashes are kept, since a tree's documents would not fit into the memory that a run may use.

use std::hash::{BuildHasher, Hash};
use std::path::Path;

use rayon::prelude::*;

use super::Object;
use crate::cluster::distance;
use crate::document::{Document, Node, NodeId, Span};
use crate::finding::{Finding, Scaffold, rules};
use crate::report::{Diagnostic, Place};
use crate::rules::placeholder;

rules! {
    /// One folder defines the same object twice, so applying it keeps whichever comes last.
    DUPLICATE = Warning "refs/duplicate" in Scaffold::FILE,
    bad: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
    good: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}}";

    /// A pod asks for a key that its ConfigMap or Secret in the tree lacks, so it will not start. Of several with that
    /// name, the nearest in the tree counts. Encrypted Secrets count too, since their keys are in the clear.
    MISSING_KEY = Warning "refs/missing-key" in SETTINGS_AND_CONTAINER,
    bad: "env:\n- name: MODE\n  valueFrom:\n    configMapKeyRef: {name: settings, key: MODE}",
    good: "env:\n- name: MODE\n  valueFrom:\n    configMapKeyRef: {name: settings, key: mode}";

    /// A Service's `targetPort` is a name, and none of the pods that it selects in the tree has a port of that name.
    /// The Service will have no endpoints for it.
    TARGET_PORT = Warning "refs/target-port" in POD_AND_SERVICE,
    bad: "- {port: 80, targetPort: web}",
    good: "- {port: 80, targetPort: http}";

    /// An Ingress or an HTTPRoute sends traffic to a port that its Service in the tree does not have. It has to name
    /// the Service's `port`, not the `targetPort`.
    BACKEND_PORT = Warning "refs/backend-port" in SERVICE_AND_INGRESS,
    bad: "service: {name: web, port: {number: 8080}}",
    good: "service: {name: web, port: {number: 80}}";
}

const SETTINGS_AND_CONTAINER: Scaffold = Scaffold {
    place: "a container, where the ConfigMap `settings` has only the key `mode`",
    template: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}\n---\n\
               apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: web\n    image: nginx\n    $\n",
};
const POD_AND_SERVICE: Scaffold = Scaffold {
    place: "a Service's `ports`, where its pods have a port named `http`",
    template: "apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: web}}\n\
               spec: {containers: [{name: web, image: nginx, ports: [{name: http, containerPort: 80}]}]}\n---\n\
               apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  selector: {app: web}\n  ports:\n  $\n",
};
const SERVICE_AND_INGRESS: Scaffold = Scaffold {
    place: "an Ingress's backend, where the Service `web` forwards port 80 to 8080",
    template: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, targetPort: 8080}]}}\n---\n\
               apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\nspec:\n  defaultBackend:\n    $\n",
};

/// The seed is fixed, so that a run's findings never depend on chance.
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// A port is asked for by its number or by its name.
fn port_hash(port: Node) -> u64 {
    hash((port.as_int(), port.str()))
}

/// What an object offers to others, and what it wants of them.
pub(super) struct Facts {
    /// The index of its file, or its own in a build.
    pub owner: usize,
    pub span: Span,
    /// Where its name stands.
    pub name: Span,
    /// Of group, kind, namespace and name.
    identity: Option<u64>,
    /// Its keys, its ports, or its pods' port names, sorted. Nothing if they are not all known.
    offers: Option<Box<[u64]>>,
    /// Its pods' labels, each with the namespace.
    labels: Box<[u64]>,
    wants: Vec<Want>,
}

struct Want {
    /// The key or port that is asked for, and where.
    item: u64,
    node: NodeId,
    of: Provider,
}

enum Provider {
    Keys(u64),
    Service(u64),
    Pods(Box<[u64]>),
}

impl Facts {
    pub fn of(object: &Object, owner: usize, default_namespace: Option<&str>) -> Facts {
        let document: &Document = &object.document;
        let (root, namespace) = (document.root(), document.namespace().or(default_namespace).unwrap_or("default"));
        let (spec, name) = (root.get("spec"), root.get("metadata").get("name"));
        let identity =
            (!name.str().is_empty()).then(|| hash((document.group(), document.kind(), namespace, name.str())));
        let mut facts = Facts {
            owner,
            span: object.span,
            name: name.span().unwrap_or(object.span),
            identity,
            offers: None,
            labels: Box::default(),
            wants: Vec::new(),
        };
        match (document.group(), document.kind()) {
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
            ("", "Pod") => facts.pod(root, namespace),
            ("batch", "CronJob") => facts.pod(spec.dig("jobTemplate.spec.template"), namespace),
            _ if spec.get("template").get("spec").get("containers").is_list() => {
                facts.pod(spec.get("template"), namespace)
            }
            _ => {}
        }
        facts
    }

    fn offer(&mut self, items: impl Iterator<Item = Option<u64>>, may_be_empty: bool) {
        self.offers = items.collect::<Option<Box<[u64]>>>().filter(|items| may_be_empty || !items.is_empty());
        self.offers.iter_mut().for_each(|items| items.sort_unstable());
    }

    fn want(&mut self, node: Node, item: u64, of: Provider) {
        let is_known = node.int() != 0 || !node.str().is_empty() && !placeholder::is_in(node.str());
        self.wants.extend(node.id().filter(|_| is_known).map(|node| Want { item, node, of }));
    }

    fn want_port(&mut self, port: Node, namespace: &str, service: Node) {
        // The AWS load balancer controller takes this name to mean that an annotation describes the backend.
        if port.str() != "use-annotation" {
            self.want(
                port,
                port_hash(port),
                Provider::Service(hash(("", "Service", namespace, service.get("name").str()))),
            );
        }
    }

    fn service(&mut self, spec: Node, namespace: &str) {
        let ports = spec.get("ports").items().filter(|_| spec.get("type").str() != "ExternalName");
        let offered = ports.clone().flat_map(|port| [port.get("port"), port.get("name")]);
        self.offer(offered.map(|port| (!placeholder::is_in(port.str())).then(|| port_hash(port))), false);
        for target in ports.map(|port| port.get("targetPort")).filter(|target| target.as_str().is_some()) {
            self.want(target, hash(target.str()), Provider::Pods(label_hashes(spec.get("selector"), namespace)));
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
                self.want(key, hash(key.str()), Provider::Keys(hash(("", kind, namespace, name))));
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

    fn has(&self, item: u64) -> bool {
        self.offers.as_ref().is_none_or(|offers| offers.binary_search(&item).is_ok())
    }
}

fn label_hashes(labels: Node, namespace: &str) -> Box<[u64]> {
    labels.entries().map(|(key, value)| hash((namespace, key, value.str()))).collect()
}

/// Something that `subject` wants and `other` lacks or, without a want, that the two are the same object.
pub(super) struct Fault<'a> {
    pub subject: &'a Facts,
    pub other: &'a Facts,
    want: Option<&'a Want>,
}

/// Objects by a hash. Those that share one stay in the order given.
struct Index<'a>(Vec<(u64, &'a Facts)>);

impl<'a> Index<'a> {
    fn new(entries: impl Iterator<Item = (u64, &'a Facts)>) -> Index<'a> {
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_by_key(|&(hash, _)| hash);
        Index(entries)
    }

    fn get(&self, hash: u64) -> &[(u64, &'a Facts)] {
        &self.0[self.0.partition_point(|entry| entry.0 < hash)..self.0.partition_point(|entry| entry.0 <= hash)]
    }
}

/// `origin` gives the absolute path of an object's file.
pub(super) fn faults<'a>(all: &'a [Facts], origin: impl Fn(&Facts) -> &'a Path + Sync) -> Vec<Fault<'a>> {
    let by_identity = Index::new(all.iter().filter_map(|facts| Some((facts.identity?, facts))));
    let by_label = Index::new(all.iter().flat_map(|facts| facts.labels.iter().map(move |&label| (label, facts))));
    let namesakes = by_identity.0.par_chunk_by(|a, b| a.0 == b.0).filter(|namesakes| namesakes.len() > 1);
    let duplicates = |namesakes: &[(u64, &'a Facts)]| {
        let mut first_in = foldhash::HashMap::default();
        let repeats = namesakes.iter().filter_map(|&(_, subject)| {
            let other = *first_in.entry(origin(subject).parent().map(Path::as_os_str)).or_insert(subject);
            (!std::ptr::eq(other, subject)).then_some(Fault { subject, other, want: None })
        });
        repeats.collect::<Vec<_>>()
    };
    let mut faults: Vec<Fault> = namesakes.flat_map_iter(duplicates).collect();
    for (subject, want) in all.iter().flat_map(|subject| subject.wants.iter().map(move |want| (subject, want))) {
        let (candidates, selector) = match &want.of {
            Provider::Keys(identity) | Provider::Service(identity) => (by_identity.get(*identity), &[][..]),
            Provider::Pods(selector) => (
                selector.iter().map(|&label| by_label.get(label)).min_by_key(|pods| pods.len()).unwrap_or_default(),
                &selector[..],
            ),
        };
        let providers = candidates
            .iter()
            .map(|&(_, facts)| facts)
            .filter(|facts| selector.iter().all(|label| facts.labels.contains(label)));
        // A Service may select several workloads, of which one is enough. Namesakes are alternatives: the nearest counts.
        let is_met = if selector.is_empty() {
            providers.clone().all(|facts| facts.has(want.item))
        } else {
            providers.clone().any(|facts| facts.has(want.item))
        };
        let nearest = providers
            .filter(|_| !is_met)
            .min_by_key(|facts| (distance(origin(facts), origin(subject)), !facts.has(want.item)));
        faults.extend(nearest.filter(|other| !other.has(want.item)).map(|other| Fault {
            subject,
            other,
            want: Some(want),
        }));
    }
    faults
}

impl Fault<'_> {
    /// `object` is the subject's, and `other` is where the other object stands.
    pub fn diagnostic(&self, object: &Object, other: Place) -> Diagnostic {
        let document = &object.document;
        let node = self.want.map_or(document.root().dig("metadata.name"), |want| document.node(want.node));
        let value = node.shown();
        let (rule, message, label, help) = match self.want.map(|want| &want.of) {
            None => (
                &DUPLICATE,
                format!("the {} {value} is also defined at {other}", document.kind()),
                "the first definition",
                "keep one, or rename it",
            ),
            Some(Provider::Keys(_)) => (
                &MISSING_KEY,
                format!("the key {value} is not in the object at {other}"),
                "lacks the key",
                "add the key, correct its name, or set `optional: true`",
            ),
            Some(Provider::Pods(_)) => (
                &TARGET_PORT,
                format!("no pod that this Service selects has a port named {value}"),
                "its pods",
                "name the container's port, or use its number",
            ),
            Some(Provider::Service(_)) => (
                &BACKEND_PORT,
                format!("the Service at {other} has no port {value}"),
                "the Service",
                "use one of the Service's `port` numbers or names",
            ),
        };
        let mut finding = Finding::new(rule, node.path(), message);
        finding.help(help);
        Diagnostic { related: vec![(other, label.into())], ..object.diagnostic(finding) }
    }
}
