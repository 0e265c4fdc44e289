//! What Flux's objects name: their sources, their values, and each other.

use std::collections::HashSet;

use super::rules::{CYCLE, REFERENCE};
use super::source::BOOTSTRAP_SOURCE;
use crate::builders::build::{Built, Remark};
use crate::builders::gitops::repository::Repository;
use crate::builders::gitops::site::Site;
use crate::builders::slip::is_slip;
use crate::document::{Node, quoted};
use crate::finding::{Finding, Severity};
use crate::rules::common::placeholder;

/// The faults of a Kustomization's own references.
pub(super) fn of_kustomization(sync: &Built, site: &Site) -> Vec<Remark> {
    let (spec, repository) = (sync.document.root().get("spec"), &*site.repository);
    let mut remarks = site.with_syncs(|syncs| dependencies(sync, syncs, site.is_closed(), repository));
    remarks.extend(source(sync, spec.get("sourceRef"), &[], repository));
    let variables = spec.dig("postBuild.substituteFrom").items();
    // Variables often come from outside, as from Terraform.
    let misses = variables.filter_map(|reference| settings(sync, reference, &[], repository));
    remarks.extend(misses.filter(|remark| remark.finding.severity == Severity::Error));
    remarks
}

/// The faults of the HelmReleases among a build's objects.
pub(super) fn of_releases(objects: &[Built], repository: &Repository) -> Vec<Remark> {
    let is_release =
        |it: &&Built| it.document.kind() == "HelmRelease" && it.document.group() == "helm.toolkit.fluxcd.io";
    let mut remarks = Vec::new();
    for release in objects.iter().filter(is_release) {
        let spec = release.document.root().get("spec");
        remarks.extend(dependencies(release, objects, false, repository));
        let sources = [spec.dig("chart.spec.sourceRef"), spec.get("chartRef")];
        remarks.extend(sources.into_iter().filter_map(|reference| source(release, reference, objects, repository)));
        for reference in spec.get("valuesFrom").items() {
            let key = || values_key(release, reference, objects, repository);
            remarks.extend(settings(release, reference, objects, repository).or_else(key));
        }
    }
    remarks
}

/// The object of `kind` among `objects` that `reference`, a part of `owner`, names.
fn resolve<'a>(owner: &Built, reference: Node, kind: &str, objects: &'a [Built]) -> Option<&'a Built> {
    let namespace = reference.get("namespace").as_str().or(owner.document.namespace());
    objects.iter().find(|Built { document, .. }| {
        document.kind() == kind
            && document.name() == reference.get("name").str()
            && document
                .namespace()
                .zip(namespace)
                .is_none_or(|(a, b)| a == b || placeholder::is_in(a) || placeholder::is_in(b))
    })
}

/// `peers` are the objects that are known to be deployed with `owner`. If `is_closed`, there are no others.
fn dependencies(owner: &Built, peers: &[Built], is_closed: bool, repository: &Repository) -> Vec<Remark> {
    let kind = owner.document.kind();
    let check = |reference: Node| match resolve(owner, reference, kind, peers) {
        Some(next) if leads_back(next, owner, peers) => {
            let message =
                format!("{} waits for this {kind} in turn, so neither ever starts", reference.get("name").shown());
            let finding = Finding::whole(&CYCLE, message, "remove one entry of the circle from its `dependsOn`");
            Some(repository.remark(finding, owner, reference.get("name")))
        }
        Some(_) => None,
        None => unresolved(owner, reference, kind, peers, is_closed, repository),
    };
    owner.document.root().dig("spec.dependsOn").items().filter_map(check).collect()
}

fn leads_back(start: &Built, goal: &Built, peers: &[Built]) -> bool {
    let identity = |it: &Built| (it.document.namespace().map(str::to_owned), it.document.name().to_owned());
    let (mut pending, mut seen, goal) = (vec![start], HashSet::new(), identity(goal));
    while let Some(current) = pending.pop() {
        if seen.insert(identity(current)) {
            let references = current.document.root().dig("spec.dependsOn").items();
            pending.extend(references.filter_map(|it| resolve(current, it, current.document.kind(), peers)));
        }
    }
    seen.contains(&goal)
}

fn source(owner: &Built, reference: Node, peers: &[Built], repository: &Repository) -> Option<Remark> {
    let kind = reference.get("kind").str();
    // Neither of these need be written down.
    let is_made_by_flux = reference.get("name").str() == BOOTSTRAP_SOURCE || kind == "ExternalArtifact";
    let is_resolved = kind.is_empty() || is_made_by_flux || resolve(owner, reference, kind, peers).is_some();
    if is_resolved { None } else { unresolved(owner, reference, kind, peers, false, repository) }
}

/// A ConfigMap or a Secret with values or variables.
fn settings(owner: &Built, reference: Node, peers: &[Built], repository: &Repository) -> Option<Remark> {
    let (kind, name) = (reference.get("kind").str(), reference.get("name").str());
    if reference.get("optional").bool() || resolve(owner, reference, kind, peers).is_some() {
        return None;
    }
    let has_hash = |it: &&Built| {
        it.is_generated
            && it.document.kind() == kind
            && it.document.name().rsplit_once('-').is_some_and(|(stem, _)| stem == name)
    };
    if peers.iter().any(|it| has_hash(&it)) {
        let message =
            format!("the generated {kind} {} gets a hash in its name, and this reference does not", quoted(name));
        let help = "name this field in a `configurations` file, or set `disableNameSuffixHash: true`";
        let finding = Finding { severity: Severity::Error, ..Finding::whole(&REFERENCE, message, help) };
        return Some(repository.remark(finding, owner, reference.get("name")));
    }
    let is_made_by_controller = || {
        let makers =
            ["ExternalSecret", "ClusterExternalSecret", "SealedSecret", "OnePasswordItem", "Certificate", "SopsSecret"];
        let mentions = |maker: &Built| maker.document.name() == name || maker.place.text().contains(name);
        makers.iter().any(|maker| repository.written(maker).values().flatten().any(mentions))
            || peers.iter().any(|it| {
                makers.contains(&it.document.kind()) && it.document.root().to_json().to_string().contains(name)
            })
    };
    if repository.generated(kind).contains_key(name) || kind == "Secret" && is_made_by_controller() {
        return None;
    }
    let remark = unresolved(owner, reference, kind, peers, false, repository)?;
    // Secrets are often made by hand, or by Terraform.
    (kind != "Secret" || remark.finding.severity == Severity::Error).then_some(remark)
}

fn values_key(release: &Built, reference: Node, peers: &[Built], repository: &Repository) -> Option<Remark> {
    let holder = resolve(release, reference, reference.get("kind").str(), peers)
        .filter(|_| !reference.get("optional").bool())?;
    let key = reference.get("valuesKey").as_str().unwrap_or("values.yaml");
    let sections = ["data", "stringData", "binaryData"].map(|section| holder.document.root().get(section));
    // A controller may fill in one that has no keys.
    if sections.iter().all(|it| it.is_empty())
        || sections.iter().any(|it| it.find(key).is_some())
        || placeholder::is_in(key)
    {
        return None;
    }
    let message =
        format!("the {} {} has no key {}", holder.document.kind(), quoted(holder.document.name()), quoted(key));
    let finding = Finding {
        severity: Severity::Error,
        ..Finding::whole(&REFERENCE, message, "name one of its keys in `valuesKey`")
    };
    let remark = repository.remark(finding, release, reference.find("valuesKey").unwrap_or(reference.get("name")));
    Some(Remark { related: vec![(holder.place.clone(), "lacks the key".into())], ..remark })
}

/// For a reference that none of `peers` answers: whether something else in the repository may.
fn unresolved(
    owner: &Built,
    reference: Node,
    kind: &str,
    peers: &[Built],
    is_closed: bool,
    repository: &Repository,
) -> Option<Remark> {
    let name = reference.get("name").as_str().filter(|name| !placeholder::is_in(name))?;
    let written = repository.written(kind);
    let peers = || peers.iter().filter(|peer| peer.document.kind() == kind);
    let is_a_peer =
        |it: &Built| peers().any(|peer| peer.files.contains(&it.place.source.id) && peer.document.name() == name);
    let namespace = reference.get("namespace").as_str().or(owner.document.namespace());
    // An overlay may move an object into another namespace, or put a prefix or a suffix to its name.
    let may_be_it = |it: &Built| {
        !is_a_peer(it)
            && (may_be_moved(it, repository) || it.document.namespace().zip(namespace).is_none_or(|(a, b)| a == b))
    };
    let may_become_it = |other: &String| {
        placeholder::is_in(other) && other.split("${").next().is_some_and(|start| name.starts_with(start))
    };
    let is_elsewhere = written.get(name).is_some_and(|all| all.iter().any(may_be_it))
        || written.iter().any(|(other, all)| {
            may_become_it(other) && !all.iter().any(|it| peers().any(|peer| peer.files.contains(&it.place.source.id)))
        });
    if is_elsewhere && !is_closed {
        return None;
    }

    let namesake = peers()
        .chain(written.get(name).into_iter().flatten().filter(|_| !is_elsewhere))
        .find(|it| it.document.name() == name);
    let mut all =
        peers().chain(written.values().flatten()).filter(|it| is_slip(name, it.document.name())).collect::<Vec<_>>();
    all.sort_by_key(|it| (it.document.name(), &it.place.source.origin, it.place.span));
    let (near, help) = match (namesake.and_then(|it| Some((it, it.document.namespace()?))), all.first()) {
        (Some((other, namespace)), _) => (Some(other), format!("there is one in the namespace {}", quoted(namespace))),
        (None, Some(&other)) => (Some(other), format!("did you mean {}?", quoted(other.document.name()))),
        (None, None) => {
            (None, "add it, or correct the name; if another repository defines it, ignore this rule here".into())
        }
    };
    let within = namespace.map(|namespace| format!(" in the namespace {}", quoted(namespace))).unwrap_or_default();
    let mut finding = Finding::whole(
        &REFERENCE,
        format!("this cluster gets no {kind} {}{within} from the repository", quoted(name)),
        help,
    );
    if is_closed || near.is_some() {
        finding.severity = Severity::Error;
    }
    let related = Vec::from_iter(near.map(|other| (other.place.clone(), "this one".into())));
    Some(Remark { related, ..repository.remark(finding, owner, reference.get("name")) })
}

/// Whether the namespace in an object's file may not be the one that it gets.
fn may_be_moved(object: &Built, repository: &Repository) -> bool {
    let input = repository.input(&object.place.source.origin);
    input.is_none_or(|input| input.folder.kustomization.is_some())
        || object.document.namespace().is_none_or(placeholder::is_in)
}
