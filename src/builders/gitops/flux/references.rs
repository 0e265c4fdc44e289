//! What Flux's objects name: their sources, their values, and each other.

use std::collections::HashSet;

use super::rules::{CYCLE, REFERENCE};
use super::source::BOOTSTRAP_SOURCE;
use crate::builders::build::{Built, Remark};
use crate::builders::gitops::peers::Peers;
use crate::builders::gitops::repository::Repository;
use crate::builders::gitops::site::Site;
use crate::builders::slip::is_slip;
use crate::document::{Node, quoted};
use crate::finding::{Finding, Severity};
use crate::rules::common::placeholder;

/// Kinds whose controllers make a Secret.
const SECRET_MAKERS: [&str; 6] =
    ["ExternalSecret", "ClusterExternalSecret", "SealedSecret", "OnePasswordItem", "Certificate", "SopsSecret"];

/// The faults of a Kustomization's own references.
pub(super) fn of_kustomization(sync: &Built, site: &Site) -> Vec<Remark> {
    let (spec, repository) = (sync.document.root().get("spec"), &*site.repository);
    // The Flux Operator's ResourceSets make Kustomizations too.
    let is_closed = site.is_closed() && spec.get("dependsOn").is_set() && repository.written("ResourceSet").is_empty();
    let mut remarks = site.with_syncs(|peers| References { owner: sync, peers, repository }.dependencies(is_closed));
    let alone = References { owner: sync, peers: &Peers::default(), repository };
    remarks.extend(alone.source(spec.get("sourceRef")));
    // Variables often come from outside, as from Terraform, so only a near miss counts.
    let variables = spec.dig("postBuild.substituteFrom").items().filter_map(|reference| alone.settings(reference));
    remarks.extend(variables.filter(|remark| !remark.related.is_empty()));
    remarks
}

/// The faults of the HelmReleases among a build's objects.
pub(super) fn of_releases(objects: &[Built], repository: &Repository) -> Vec<Remark> {
    let is_release =
        |it: &&Built| it.document.kind() == "HelmRelease" && it.document.group() == "helm.toolkit.fluxcd.io";
    let (peers, mut remarks) = (std::cell::LazyCell::new(|| Peers::from_iter(objects)), Vec::new());
    for owner in objects.iter().filter(is_release) {
        let (spec, references) = (owner.document.root().get("spec"), References { owner, peers: &peers, repository });
        remarks.extend(references.dependencies(false));
        let sources = [spec.dig("chart.spec.sourceRef"), spec.get("chartRef")];
        remarks.extend(sources.into_iter().filter_map(|reference| references.source(reference)));
        let values = spec.get("valuesFrom").items();
        remarks.extend(values.filter_map(|it| references.settings(it).or_else(|| references.values_key(it))));
    }
    remarks
}

/// The references of one object.
#[derive(Clone, Copy)]
struct References<'a> {
    owner: &'a Built,
    /// What is known to be deployed with it.
    peers: &'a Peers,
    repository: &'a Repository,
}

impl<'a> References<'a> {
    fn namespace_of(&self, reference: Node<'a>) -> Option<&'a str> {
        reference.get("namespace").as_str().or(self.owner.document.namespace())
    }

    /// The peer that `reference` names.
    fn resolve(&self, kind: &'a str, reference: Node<'a>) -> Option<&'a Built> {
        let mut namesakes = self.peers.named(kind, reference.get("name").str());
        namesakes.find(|peer| may_be_in(peer, self.namespace_of(reference)))
    }

    /// If `is_closed`, there are no objects of the owner's kind but its peers.
    fn dependencies(&self, is_closed: bool) -> Vec<Remark> {
        let kind = self.owner.document.kind();
        let check = |reference: Node<'a>| match self.resolve(kind, reference) {
            Some(next) if self.is_awaited_by(next) => {
                let name = reference.get("name");
                let message = format!("{} waits for this {kind} in turn, so neither ever starts", name.shown());
                let finding = Finding::whole(&CYCLE, message, "remove one entry of the circle from its `dependsOn`");
                Some(self.repository.remark(finding, self.owner, name))
            }
            Some(_) => None,
            None => self.unresolved(kind, reference, is_closed),
        };
        self.owner.document.root().dig("spec.dependsOn").items().filter_map(check).collect()
    }

    /// Whether `start` depends on the owner, directly or through others.
    fn is_awaited_by(&self, start: &'a Built) -> bool {
        let identity = |it: &'a Built| (it.document.namespace(), it.document.name());
        let (mut pending, mut seen) = (vec![start], HashSet::new());
        while let Some(owner) = pending.pop() {
            let references = owner.document.root().dig("spec.dependsOn").items();
            if seen.insert(identity(owner)) {
                pending.extend(
                    references.filter_map(|it| References { owner, ..*self }.resolve(owner.document.kind(), it)),
                );
            }
        }
        seen.contains(&identity(self.owner))
    }

    fn source(&self, reference: Node<'a>) -> Option<Remark> {
        let kind = reference.get("kind").str();
        // Neither of these need be written down.
        let is_made_by_flux = reference.get("name").str() == BOOTSTRAP_SOURCE || kind == "ExternalArtifact";
        let is_resolved = kind.is_empty() || is_made_by_flux || self.resolve(kind, reference).is_some();
        if is_resolved { None } else { self.unresolved(kind, reference, false) }
    }

    /// A ConfigMap or a Secret with values or variables. That a generated one's hash is missed, kustomize's build says.
    fn settings(&self, reference: Node<'a>) -> Option<Remark> {
        let (kind, name) = (reference.get("kind").str(), reference.get("name").str());
        if reference.get("optional").bool() || self.resolve(kind, reference).is_some() {
            return None;
        }
        let is_made_by = |maker: &&str| {
            let (written, mut built) = (self.repository.written(maker), self.peers.of_kind(maker));
            written.values().flatten().any(|it| it.place.text().contains(name))
                || built.any(|it| it.document.root().to_json().to_string().contains(name))
        };
        if self.repository.generated(kind).contains_key(name)
            || kind == "Secret" && SECRET_MAKERS.iter().any(is_made_by)
        {
            return None;
        }
        // Secrets are often made by hand, or copied from another namespace by a controller.
        self.unresolved(kind, reference, false).filter(|it| kind != "Secret" || it.finding.severity == Severity::Error)
    }

    fn values_key(&self, reference: Node<'a>) -> Option<Remark> {
        let holder =
            self.resolve(reference.get("kind").str(), reference).filter(|_| !reference.get("optional").bool())?;
        let key = reference.get("valuesKey").as_str().unwrap_or("values.yaml");
        let sections = ["data", "stringData", "binaryData"].map(|section| holder.document.root().get(section));
        // A controller may fill in one that has no keys.
        let is_empty = sections.iter().all(|section| section.is_empty());
        if is_empty || sections.iter().any(|section| section.find(key).is_some()) || placeholder::is_in(key) {
            return None;
        }
        let (kind, name) = (holder.document.kind(), quoted(holder.document.name()));
        let message = format!("the {kind} {name} has no key {}", quoted(key));
        let finding = Finding::whole(&REFERENCE, message, "name one of its keys in `valuesKey`");
        let at = reference.find("valuesKey").unwrap_or(reference.get("name"));
        let remark = self.repository.remark(Finding { severity: Severity::Error, ..finding }, self.owner, at);
        Some(Remark { related: vec![(holder.place.clone(), "lacks the key".into())], ..remark })
    }

    /// The remark on a reference that no peer answers, unless something else in the repository may.
    fn unresolved(&self, kind: &'a str, reference: Node<'a>, is_closed: bool) -> Option<Remark> {
        let name = reference.get("name").as_str().filter(|name| !placeholder::is_in(name))?;
        let (written, namespace) = (self.repository.written(kind), self.namespace_of(reference));
        if !is_closed && self.may_be_elsewhere(kind, name, namespace) {
            return None;
        }
        let first = |it: &&Built| (it.document.name().to_owned(), it.place.source.origin.clone(), it.place.span);
        let namesakes = self.peers.named(kind, name).chain(written.get(name).into_iter().flatten());
        let elsewhere = namesakes.filter(|it| !may_be_in(it, namespace)).min_by_key(first);
        let all = self.peers.of_kind(kind).chain(written.values().flatten());
        let near = all.filter(|it| is_slip(name, it.document.name())).min_by_key(first);
        let help = match (elsewhere.and_then(|it| it.document.namespace()), near) {
            (Some(other), _) => format!("there is one in the namespace {}", quoted(other)),
            (None, Some(near)) => format!("did you mean {}?", quoted(near.document.name())),
            (None, None) => "add it, or correct the name; if another repository defines it, ignore this rule".into(),
        };
        let within = namespace.map(|namespace| format!(" in the namespace {}", quoted(namespace))).unwrap_or_default();
        let message = format!("this cluster gets no {kind} {}{within} from the repository", quoted(name));
        let is_certain = is_closed || near.is_some() && elsewhere.is_none();
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        let finding = Finding { severity, ..Finding::whole(&REFERENCE, message, help) };
        let related = Vec::from_iter(elsewhere.or(near).map(|other| (other.place.clone(), "this one".into())));
        Some(Remark { related, ..self.repository.remark(finding, self.owner, reference.get("name")) })
    }

    /// Whether a file has an object that is no peer, and that an overlay or a variable could make into the one wanted.
    fn may_be_elsewhere(&self, kind: &str, name: &str, namespace: Option<&str>) -> bool {
        let written = self.repository.written(kind);
        let is_made_of = |peer: &Built, it: &Built| peer.files.contains(&it.place.source.id);
        let may_be_moved = |it: &Built| {
            self.repository.input(&it.place.source.origin).is_none_or(|input| input.folder.kustomization.is_some())
        };
        let may_be_it = |it: &Built| {
            (may_be_in(it, namespace) || may_be_moved(it))
                && !self.peers.named(kind, name).any(|peer| is_made_of(peer, it))
        };
        let may_become_it = |it: &Built| {
            it.document.name().split_once("${").is_some_and(|(start, _)| name.starts_with(start))
                && !self.peers.of_kind(kind).any(|peer| is_made_of(peer, it) && !peer.has_placeholders)
        };
        written.get(name).into_iter().flatten().any(may_be_it) || written.values().flatten().any(may_become_it)
    }
}

/// A namespace that is missing or left to fill in, on either side, matches any.
fn may_be_in(object: &Built, namespace: Option<&str>) -> bool {
    object
        .document
        .namespace()
        .zip(namespace)
        .is_none_or(|(a, b)| a == b || placeholder::is_in(a) || placeholder::is_in(b))
}
