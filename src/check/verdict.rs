//! Asking `admit` about one object, as the run's settings and the object's build would have it applied.

use super::doubt::{self, Judged};
use super::gather::lacks_schema;
use super::object::{Object, span_at};
use super::previous::Stored;
use super::stand_ins;
use super::workspace::Workspace;
use crate::admission::admit_with_every_rule;
use crate::cluster::Cluster;
use crate::config::UnknownKinds;
use crate::document::{Document, FieldPath, Node, PathSet};
use crate::files::{Place, classify};
use crate::finding::{Elsewhere, Finding, Scaffold, Severity, rules};
use crate::report::{Diagnostic, Report};
use crate::request::{Manner, Operation, Request};
use crate::rules::common::api;
use crate::rules::plugins::references;

rules! {
    /// sops has encrypted this document, so those values cannot be judged, while the rest of it is. It does not count
    /// as a plain Secret.
    SOPS = Unchecked "unchecked/sops" at Read in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n  password: ENC[AES256_GCM,data:Tr7o,type:str]\nsops:\n  version: 3.9.0",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: login";
}

/// One object to judge.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub object: &'a Object,
    /// What the cluster gets for it, which is mostly its own document.
    pub sent: &'a Document,
    pub cluster: &'a Cluster,
    pub stored: Option<Stored<'a>>,
    pub allow_placeholders: bool,
    /// A tool that we do not run may still change the object, if its file shows signs of one.
    pub allow_stand_ins: bool,
    /// kubectl gets it as an item of a `List`.
    pub in_list: bool,
}

impl Workspace {
    /// The case of an object that is applied as it stands.
    pub(super) fn case<'a>(&'a self, object: &'a Object, cluster: &'a Cluster, stored: Option<Stored<'a>>) -> Case<'a> {
        let is_filled_in_later = match &object.provenance {
            Some(provenance) if provenance.plan.applying.is_substituted => provenance.has_placeholders,
            _ => self.plans.has_substitution,
        };
        let allow_placeholders = self.options.allow_placeholders || is_filled_in_later;
        Case {
            object,
            sent: &object.document,
            cluster,
            stored,
            allow_placeholders,
            allow_stand_ins: true,
            in_list: object.in_list,
        }
    }

    /// The findings on an object, which is counted in `report`.
    pub(super) fn judge(&self, case: Case, report: &mut Report) -> Vec<Finding> {
        let converted = self.with_json_schema(case).unwrap_or_else(|failure| {
            report.failures.push(failure);
            None
        });
        let case = Case { cluster: converted.as_ref().unwrap_or(case.cluster), ..case };
        let mut findings = self.findings_less_stand_ins(case);
        super::unused::excuse_omissions(self, case.object, &mut findings);
        let errors = |findings: &[Finding]| findings.iter().filter(|each| each.severity == Severity::Error).count();
        if case.stored.is_some_and(|stored| stored.is_in_doubt) && errors(&findings) > 0 {
            let as_new = self.findings_less_stand_ins(Case { stored: None, ..case });
            if errors(&as_new) < errors(&findings) {
                report.failures.push(format!(
                    "{} could not replace its version at {}, and this shallow clone cannot tell which side has changed \
                     it; run `git fetch --unshallow`, or clone with the full history",
                    case.object.place(),
                    self.previous.revision_name()
                ));
            }
            findings = as_new;
        }
        report.objects += 1;
        report.unchecked += usize::from(findings.iter().any(Finding::is_unchecked));
        findings.retain_mut(|finding| match self.options.unknown_kinds {
            _ if finding.rule() != api::NO_SCHEMA.id => true,
            UnknownKinds::Allow => false,
            UnknownKinds::Warn => true,
            UnknownKinds::Deny => {
                finding.severity = Severity::Error;
                true
            }
        });
        findings
    }

    /// The case's cluster with a CRD made of a JSON schema, if there is one and no real CRD of the user's.
    fn with_json_schema(&self, case: Case) -> Result<Option<Cluster>, String> {
        if self.state.schemas.is_empty() || !lacks_schema(case.cluster, case.sent) {
            return Ok(None);
        }
        Ok(self.state.schemas.definition(case.sent)?.map(|crd| case.cluster.with([crd])))
    }

    fn findings_less_stand_ins(&self, case: Case) -> Vec<Finding> {
        let mut findings = self.findings(case);
        if case.allow_stand_ins && findings.iter().any(Finding::is_error) {
            if stand_ins::blames_a_template(case.object, &self.tree, &findings) {
                findings = self.findings(Case { allow_placeholders: true, ..case });
            }
            stand_ins::excuse(case.object, &self.tree, self.options.allow_placeholders, &mut findings);
        }
        findings
    }

    /// What any of the clusters that get the object says. A finding that not all of them share names its clusters.
    fn findings(&self, case: Case) -> Vec<Finding> {
        let pulled = &self.state.pulled;
        let clusters = pulled.of(case.object, &self.plans, &self.options.config);
        if clusters.is_empty() {
            return self.findings_in_one(case);
        }
        let mut all: Vec<(Finding, Vec<&str>)> = Vec::new();
        for (name, cluster) in &clusters {
            let cluster = case.cluster.rebased(&pulled.common, cluster);
            for finding in self.findings_in_one(Case { cluster: &cluster, ..case }) {
                let is_same = |other: &Finding| {
                    (other.rule(), other.severity, &other.path, &other.message)
                        == (finding.rule(), finding.severity, &finding.path, &finding.message)
                };
                match all.iter_mut().find(|(other, _)| is_same(other)) {
                    Some((_, names)) => names.push(name),
                    None => all.push((finding, vec![name])),
                }
            }
        }
        let is_named_by_build = case.object.plan().is_some_and(|plan| plan.name.cluster.is_some());
        let named = |(mut finding, names): (Finding, Vec<&str>)| {
            if !finding.is_unchecked() && names.len() < pulled.mapped_count() && !is_named_by_build {
                finding.message += &format!(" (in the cluster {})", names.join(", and in "));
            }
            finding
        };
        all.into_iter().map(named).collect()
    }

    fn findings_in_one(&self, case: Case) -> Vec<Finding> {
        // kustomize passes such an object on.
        if case.sent.api_version().is_empty() {
            return vec![super::malformed::lacks_type(case.sent.root())];
        }
        if !classify::is_sops(case.sent) {
            return self.admit(case);
        }
        let mut opened = case.sent.clone();
        opened.remove(opened.root_id(), "sops");
        let mut encrypted = Vec::new();
        collect_encrypted(opened.root(), &mut encrypted);
        let encrypted: PathSet = encrypted.into_iter().collect();
        let has_identity = ![opened.api_version(), opened.kind()].into_iter().any(is_encrypted);
        let mut findings =
            if has_identity { self.admit(Case { sent: &opened, stored: None, ..case }) } else { Vec::new() };
        // A finding on something absent may only mean that an encrypted value, such as a `type`, was not understood.
        let is_about_the_clear = |path: &FieldPath| !encrypted.touches(path) && opened.root().nearest(path).1;
        findings.retain(|finding| finding.places().all(is_about_the_clear));
        findings.push(Finding::new(&SOPS, FieldPath::default().join("sops"), "what sops has encrypted is not judged"));
        findings
    }

    fn admit(&self, case: Case) -> Vec<Finding> {
        let (create, applying) = (Request::create(case.sent), case.object.plan().map(|plan| &plan.applying));
        let old_object = case.stored.map(|stored| stored.document).filter(|old| !classify::is_sops(old));
        let namespace = applying.and_then(|it| it.namespace.as_deref()).or(self.options.namespace.as_deref());
        let usual_manner = if self.options.server_side { Manner::ServerSide } else { Manner::ClientSide };
        let request = Request {
            operation: if old_object.is_some() { Operation::Update } else { Operation::Create },
            old_object,
            namespace: create.namespace.or(namespace),
            origin: Some(case.object.origin()),
            allow_placeholders: case.allow_placeholders,
            in_list: case.in_list,
            manner: match applying {
                Some(_) if only_marks_a_class(case.sent) => Manner::Partial,
                _ => applying.and_then(|applying| applying.manner).unwrap_or(usual_manner),
            },
            force: applying.is_some_and(|applying| applying.force),
            ..create
        };
        let mut findings = admit_with_every_rule(&request, case.cluster).findings;
        if findings.iter().any(Finding::is_error) {
            let store = self.options.config.store_folder(&self.tree.root);
            let judged = Judged { object: case.object, sent: case.sent, cluster: case.cluster };
            doubt::weigh(&judged, store.parent().unwrap_or(&store), &self.plans, &self.tree.files, &mut findings);
        }
        // A chart or another build may make what the cluster lacks.
        let missing =
            findings.iter_mut().filter(|it| it.rule() == references::MISSING.id && !self.plans.all.is_empty());
        missing.for_each(|finding| finding.severity = Severity::Warning);
        findings
    }

    /// Gives each of an object's findings its places, those in other objects included. They are made one by one, so
    /// that a report need not hold them all.
    pub(super) fn placed<'a>(
        &'a self,
        object: &'a Object,
        findings: Vec<Finding>,
    ) -> impl Iterator<Item = Diagnostic> + 'a {
        let mut place = (!findings.is_empty()).then(|| object.placing());
        findings.into_iter().filter_map(move |mut finding| {
            let elsewhere = std::mem::take(&mut finding.elsewhere);
            let mut diagnostic = place.as_mut()?(finding);
            diagnostic.related.extend(elsewhere.into_iter().filter_map(|it| Some((self.place_of(&it)?, it.label))));
            Some(diagnostic)
        })
    }

    fn place_of(&self, Elsewhere { origin, document, path, .. }: &Elsewhere) -> Option<Place> {
        let files = &self.tree.files;
        document.locate(path, false).and_then(|(file, span)| files.place(file, span)).or_else(|| {
            let source = files.read(origin).ok().filter(|source| source.text == *document.source())?;
            Some(Place { source, span: span_at(document, path, false)? })
        })
    }
}

/// Whether `object` does no more than say if a StorageClass that came with the cluster is the default.
fn only_marks_a_class(object: &Document) -> bool {
    let (root, mark) = (object.root(), "storageclass.kubernetes.io/is-default-class");
    root.len() == 3 && object.kind() == "StorageClass" && root.dig("metadata.annotations").get(mark).is_set()
}

fn is_encrypted(text: &str) -> bool {
    text.starts_with("ENC[")
}

fn collect_encrypted(node: Node, paths: &mut Vec<FieldPath>) {
    paths.extend(is_encrypted(node.str()).then(|| node.path()));
    node.children().for_each(|child| collect_encrypted(child, paths));
}
