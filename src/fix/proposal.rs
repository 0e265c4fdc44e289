//! From a finding to changes in the file where its field is written, and the places where nothing may be changed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::change::{self, Change, Mend};
use super::{api, comment, field};
use crate::builders::{Plan, Role};
use crate::check::Workspace;
use crate::document::{Document, Node, NodeId, Span};
use crate::files::{Source, classify};
use crate::finding::{Edit, Finding};
use crate::report::{Diagnostic, TextFix};
use crate::version::Version;
use crate::yaml;

/// A fix that has a place in the text, and has not been tried.
pub(super) struct Proposal {
    pub diagnostic: Diagnostic,
    pub fix: TextFix,
    /// The document as it is written, and its number among the file's readable ones.
    pub document: Arc<Document>,
    pub number: usize,
    pub changes: Vec<Change>,
    /// The text of the object: its document, or its item of a `List`.
    pub object: Span,
}

/// One document of a file.
struct Written {
    document: Arc<Document>,
    span: Span,
    /// By the spans of their keys and of their values.
    nodes: OnceCell<HashMap<Span, NodeId>>,
}

/// A quick test, before any file is read again.
pub(super) fn may_have_a_fix(finding: &Finding) -> bool {
    finding.fix.is_some() || !finding.choices.is_empty() || is_mended_by_its_rule(finding)
}

/// These fixes follow from the rule and the document alone.
fn is_mended_by_its_rule(finding: &Finding) -> bool {
    let key = finding.path.segments().last().and_then(|segment| segment.key());
    matches!(
        (finding.rule(), key),
        ("api/removed" | "api/deprecated" | "api/disabled" | "api/unknown-kind", Some("apiVersion"))
            | ("schema/unknown-field", Some("serviceName" | "servicePort" | "backend"))
            | ("apply/managed-fields", _)
    )
}

/// The proposals for one file. `diagnostics` are all of its findings and notices, and `uses` the builds that read it.
pub(super) fn propose(workspace: &Workspace, diagnostics: &[&Diagnostic], uses: &[(&Plan, Role)]) -> Vec<Proposal> {
    let Some(source) = diagnostics.first().map(|first| &first.place.source).filter(|it| is_editable(workspace, it))
    else {
        return Vec::new();
    };
    let read = |parsed: yaml::Parsed| Written {
        document: Arc::new(parsed.document),
        span: parsed.span,
        nodes: OnceCell::new(),
    };
    let documents: Vec<Written> = yaml::readable(&source.text).map(read).collect();
    // An error or an unchecked object may hide the finding that a comment is there for.
    let is_wholly_judged =
        !diagnostics.iter().any(|it| it.finding.is_error() && !is_on_a_comment(&it.finding) || it.is_notice());

    let proposal = |diagnostic: &&Diagnostic| {
        let Diagnostic { finding, place, .. } = diagnostic;
        let number = documents.partition_point(|it| it.span.start <= place.span.start).checked_sub(1)?;
        let written = Some(&documents[number]).filter(|it| !classify::is_sops(&it.document))?;
        let (document, mut object) = (written.document.clone(), written.span);
        let (Mend { title, is_safe, changes }, splices) = match finding.fix.as_ref().map(|fix| &fix.edit) {
            Some(Edit::RemoveIgnore(rule)) => {
                let mend = Mend { title: format!("Stop ignoring `{rule}` here"), is_safe: true, changes: Vec::new() };
                (mend, vec![comment::without_rule(place, rule).filter(|_| is_wholly_judged)?])
            }
            _ => {
                let node = written.node_at(place.span).filter(|&node| is_the_field(node, finding))?;
                let mend = mend(finding, node, workspace.cluster().version())?;
                object = item_around(node).unwrap_or(object);
                let splices = change::splices(&document, &mend.changes)?;
                (mend, splices)
            }
        };
        let is_printable = !document.is_sensitive() || !changes.iter().any(Change::copies_text);
        let fix = TextFix { title, is_safe, splices, is_printable };
        Some(Proposal { diagnostic: Diagnostic::clone(diagnostic), fix, document, number, changes, object })
    };
    let is_open =
        |it: &&&Diagnostic| may_have_a_fix(&it.finding) && it.template.is_none() && is_of_every_build(it, uses);
    diagnostics.iter().filter(is_open).filter_map(proposal).collect()
}

fn is_on_a_comment(finding: &Finding) -> bool {
    finding.rule.stage == crate::finding::Stage::Suppress
}

/// A link may lead to a file that others share, and what `pull` has stored is not the user's to change.
fn is_editable(workspace: &Workspace, source: &Source) -> bool {
    let is_stored = source.origin.starts_with(workspace.store_folder());
    !source.is_stdin() && source.damaged_at.is_none() && !source.origin.is_symlink() && !is_stored
}

/// Whether all builds that read the file as objects have the fault, and only those. Otherwise it is one overlay's
/// doing, or lies in what a template has made of the file.
fn is_of_every_build(diagnostic: &Diagnostic, uses: &[(&Plan, Role)]) -> bool {
    let reads_objects = |role: &Role| matches!(role, Role::Manifest | Role::Resource | Role::Patch);
    let readers: Vec<_> = uses.iter().filter(|(_, role)| reads_objects(role)).map(|(plan, _)| &plan.name).collect();
    let builds = &diagnostic.builds;
    builds.is_empty() || readers.iter().all(|it| builds.contains(it)) && builds.iter().all(|it| readers.contains(&it))
}

/// A build may have copied the value from another field, and a finding on an absent field points at its parent.
fn is_the_field(node: Node, finding: &Finding) -> bool {
    let is_patched_in =
        node.key() == "value" && !finding.on_key && node.parent().is_some_and(|it| it.get("op").exists());
    is_patched_in || finding.path.segments().last().is_some_and(|last| last.key().unwrap_or_default() == node.key())
}

fn mend(finding: &Finding, node: Node, version: Version) -> Option<Mend> {
    let by_rule = || match finding.rule() {
        "api/removed" | "api/deprecated" => api::migrate(node.parent()?, version, true),
        "schema/unknown-field" => api::finish_ingress(node),
        "apply/managed-fields" => field::without_server_fields(node),
        _ => api::migrate(node.parent()?, version, false),
    };
    is_mended_by_its_rule(finding).then(by_rule).flatten().or_else(|| field::mend(finding, node))
}

fn item_around(node: Node) -> Option<Span> {
    let items = node.document().root().find("items")?;
    let mut around = std::iter::successors(Some(node), |node| node.parent());
    around.find(|node| node.parent().is_some_and(|parent| parent.id() == items.id()))?.span()
}

impl Written {
    fn node_at(&self, span: Span) -> Option<Node<'_>> {
        fn index(node: Node, nodes: &mut HashMap<Span, NodeId>) {
            for child in node.children().filter(|child| !child.is_aliased()) {
                let value = child.span().filter(|_| child.style() != crate::document::Style::Block);
                nodes.extend(child.key_span().into_iter().chain(value).filter_map(|span| Some((span, child.id()?))));
                index(child, nodes);
            }
        }
        let nodes = self.nodes.get_or_init(|| {
            let mut nodes = HashMap::new();
            index(self.document.root(), &mut nodes);
            nodes
        });
        nodes.get(&span).map(|&id| self.document.node(id))
    }
}
