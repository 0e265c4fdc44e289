//! Weighing what a CRD refuses where the cluster may have another one.

use std::path::Path;

use super::object::Object;
use crate::builders::Plans;
use crate::cluster::Cluster;
use crate::document::Document;
use crate::files::Files;
use crate::finding::{Finding, Severity, Stage};
use crate::pulled::{Basis, Provenance};
use crate::rules::common::decode::UNKNOWN_FIELD;

/// The Flux Operator patches these kinds into the CRDs of Alert and Receiver when it installs Flux.
const FLUX_OPERATOR_KINDS: [&str; 3] = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"];

/// OpenShift serves these groups without CRDs, and takes names in them that no custom resource may have.
const GROUPS_WITH_FREE_NAMES: [&str; 4] =
    ["authorization.openshift.io", "image.openshift.io", "oauth.openshift.io", "user.openshift.io"];

const PACKAGE_GROUP: &str = "meta.pkg.crossplane.io/";

/// One object with the cluster that has judged it.
pub(super) struct Judged<'a> {
    pub object: &'a Object,
    /// What the cluster got for it.
    pub sent: &'a Document,
    pub cluster: &'a Cluster,
}

/// Drops the errors that an installer's patch would lift, and makes warnings of those that rest on a doubtful CRD.
/// `root` is the folder that holds `.ksp`.
pub(super) fn weigh(judged: &Judged, root: &Path, plans: &Plans, files: &Files, findings: &mut Vec<Finding>) {
    let &Judged { object, sent, cluster } = judged;
    drop_lifted(sent, cluster, findings);
    let pulled = provenances(sent, cluster, Some(object.origin()));
    let Some(first) = pulled.first() else { return };
    let outdated = pulled.iter().find(|provenance| has_moved(provenance, root, files));
    soften(findings, |finding| {
        if let Some(old) = outdated {
            Some(format!("the tree has moved past the pulled {}; run `ksplint pull`", old.shown()))
        } else if let Some(doubt) = doubt_of_basis(first, finding) {
            Some(doubt)
        } else if is_packaged(object, root, files) {
            Some(format!("a Crossplane package may be for another release than {}", first.shown()))
        } else if finding.rule.stage == Stage::Discover && is_left_out(object, plans) {
            Some(format!("no sync deploys this, so it may be for another release than {}", first.shown()))
        } else {
            None
        }
    });
}

/// The same for an object that is in no repository. Only what a pulled CRD refuses is weighed.
#[cfg(feature = "ksp")]
pub(super) fn weigh_alone(object: &Document, cluster: &Cluster, findings: &mut Vec<Finding>) {
    if findings.iter().any(Finding::is_error)
        && let Some(first) = provenances(object, cluster, None).first()
    {
        drop_lifted(object, cluster, findings);
        soften(findings, |finding| doubt_of_basis(first, finding));
    }
}

fn drop_lifted(object: &Document, cluster: &Cluster, findings: &mut Vec<Finding>) {
    if object.group() == "notification.toolkit.fluxcd.io" && cluster.facts().is_none() {
        findings.retain(|finding| !names_flux_operator_kind(object, finding));
    }
    if GROUPS_WITH_FREE_NAMES.contains(&object.group()) && !object.name().is_empty() {
        findings.retain(|finding| finding.rule() != "metadata/name");
    }
}

/// Where each of the CRDs that judge `object` has been pulled from.
fn provenances(object: &Document, cluster: &Cluster, origin: Option<&Path>) -> Vec<Provenance> {
    let definitions = cluster.definitions(object.group(), object.kind(), origin);
    definitions.filter_map(|crd| Provenance::of(&crd.object.document)).collect()
}

/// Has each error that rests on a pulled CRD name its source, and makes it a warning if there is a `doubt`.
fn soften(findings: &mut [Finding], doubt: impl Fn(&Finding) -> Option<String>) {
    for finding in findings.iter_mut().filter(|finding| finding.is_error() && rests_on_crd(finding)) {
        for place in &mut finding.elsewhere {
            if let Some(provenance) = Provenance::of(&place.document) {
                place.label += &format!(", pulled from {}", provenance.shown());
            }
        }
        if let Some(doubt) = doubt(finding) {
            finding.severity = Severity::Warning;
            finding.message += &format!(" ({doubt})");
        }
    }
}

fn doubt_of_basis(provenance: &Provenance, finding: &Finding) -> Option<String> {
    match provenance.basis {
        Basis::Catalog => Some("says datreeio/CRDs-catalog, which may be out of date".into()),
        Basis::Contested if is_contestable(finding) => {
            Some(format!("the cluster may have a fork of {}, or a webhook that fills fields in", provenance.shown()))
        }
        Basis::Guessed | Basis::Contested if finding.rule.stage == Stage::Discover => {
            Some(format!("the cluster may have another release than {}; run `ksplint pull`", provenance.shown()))
        }
        _ => None,
    }
}

/// A pin says what the repository's own clusters have. What its syncs leave out may have been archived long ago.
fn is_left_out(object: &Object, plans: &Plans) -> bool {
    object.plan().is_none_or(|plan| plan.requested_in.is_none())
        && plans.all.iter().any(|plan| ["Flux Kustomization", "Application"].contains(&plan.name.noun))
}

/// Whether the object is a part of a Crossplane package, which is installed wherever its users choose.
fn is_packaged(object: &Object, root: &Path, files: &Files) -> bool {
    let has_package =
        |folder: &Path| files.read(&folder.join("crossplane.yaml")).is_ok_and(|it| it.text.contains(PACKAGE_GROUP));
    object.plan().is_none()
        && object.origin().ancestors().skip(1).take_while(|folder| folder.starts_with(root)).any(has_package)
}

/// Whether a fork could have the field that is refused, or a webhook fill in the one that is missing. A typo is neither.
pub(crate) fn is_contestable(finding: &Finding) -> bool {
    finding.rule() == UNKNOWN_FIELD.id && finding.fix.is_none() || finding.rule() == "custom/required"
}

fn names_flux_operator_kind(object: &Document, finding: &Finding) -> bool {
    let is_kind = finding.path.segments().last().and_then(|segment| segment.key()) == Some("kind");
    is_kind
        && finding.rule.stage == Stage::Schema
        && FLUX_OPERATOR_KINDS.contains(&object.root().nearest(&finding.path).0.str())
}

/// The server checks `metadata` by rules of its own.
fn rests_on_crd(finding: &Finding) -> bool {
    let is_of_metadata = finding.path.segments().first().and_then(|segment| segment.key()) == Some("metadata");
    match finding.rule.stage {
        Stage::Schema => true,
        Stage::Discover | Stage::Decode | Stage::Merge | Stage::Update => !is_of_metadata,
        _ => false,
    }
}

/// Whether a file that pinned the CRD's release no longer has that version.
fn has_moved(provenance: &Provenance, root: &Path, files: &Files) -> bool {
    let still_pins = |file: &String| {
        let source = files.read(&crate::files::normalize(&root.join(file)));
        source.is_ok_and(|source| crate::pulled::mentions_version(&source.text, &provenance.pinned_as))
    };
    !provenance.pinned_in.iter().all(still_pins)
}
