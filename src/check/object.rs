//! An object with its place in the tree, and the step from a finding's route to a line.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::keyed_path::keyed_path;
use crate::builders::{Built, Plan};
use crate::document::{Document, FieldPath, FileId, Node, Segment, Span};
use crate::files::{Files, Place, Source};
use crate::finding::Finding;
use crate::report::{Diagnostic, Identity, Visible};
use crate::yaml;

#[derive(Clone)]
pub(crate) struct Object {
    pub document: Arc<Document>,
    /// Its file or, if it is built, the file of its first definition.
    pub source: Arc<Source>,
    /// Its share of that file.
    pub span: Span,
    pub(super) in_list: bool,
    pub(super) provenance: Option<Provenance>,
}

/// The build that made an object. The document's own nodes know the lines that set them.
#[derive(Clone)]
pub(super) struct Provenance {
    pub plan: Arc<Plan>,
    pub files: Arc<Files>,
    pub is_generated: bool,
    pub has_placeholders: bool,
}

impl Object {
    /// The object that stands in `span` of a file.
    pub(super) fn new(document: Document, source: &Arc<Source>, span: Span) -> Object {
        Object { document: Arc::new(document), source: source.clone(), span, in_list: false, provenance: None }
    }

    pub(super) fn built(built: &Built, plan: &Arc<Plan>, files: &Arc<Files>) -> Object {
        let &Built { is_generated, has_placeholders, .. } = built;
        let provenance = Some(Provenance { plan: plan.clone(), files: files.clone(), is_generated, has_placeholders });
        let Place { source, span } = built.place.clone();
        Object { document: built.document.clone(), source, span, in_list: false, provenance }
    }

    /// The absolute path of its file or, if it is built, of its build's root. Of several namesakes in the cluster's
    /// state, the nearest to this applies.
    pub fn origin(&self) -> &Path {
        self.plan().map_or(&self.source.origin, |plan| &plan.root)
    }

    pub(super) fn plan(&self) -> Option<&Arc<Plan>> {
        self.provenance.as_ref().map(|provenance| &provenance.plan)
    }

    /// Whether a generator of a kustomization made it.
    pub fn is_generated(&self) -> bool {
        self.provenance.as_ref().is_some_and(|provenance| provenance.is_generated)
    }

    pub(super) fn identity(&self) -> Identity {
        Identity::of(&self.document, self.is_generated())
    }

    pub fn diagnostic(&self, finding: Finding) -> Diagnostic {
        self.placing()(finding)
    }

    pub fn diagnostics(&self, findings: Vec<Finding>) -> Vec<Diagnostic> {
        if findings.is_empty() { Vec::new() } else { findings.into_iter().map(self.placing()).collect() }
    }

    /// A function that gives each finding the line that its route leads to.
    pub(super) fn placing(&self) -> impl FnMut(Finding) -> Diagnostic {
        let (identity, template) = (Arc::new(self.identity()), self.template());
        let mut visible: HashMap<(FileId, Span), Visible> = HashMap::new();
        move |mut finding: Finding| {
            let place = self.locate(&finding.path, finding.on_key);
            let related =
                finding.related.iter().map(|(path, label)| (self.locate(path, false), label.clone())).collect();
            self.hide_suspect_keys(&mut finding);
            let around = if self.provenance.is_some() { place.source.document_at(place.span.start) } else { self.span };
            let visible =
                visible.entry((place.source.id, around)).or_insert_with(|| self.visible(&place.source, around));
            Diagnostic {
                keyed_path: keyed_path(&self.document, &finding.path),
                finding,
                place,
                related,
                object: Some(identity.clone()),
                visible: visible.clone(),
                builds: Vec::from_iter(self.plan().map(|plan| plan.name.clone())),
                template: template.clone(),
                fix: None,
            }
        }
    }

    /// Where the object stands or, if it is built, its base or its generator.
    pub(super) fn place(&self) -> Place {
        self.locate(&FieldPath::default(), false)
    }

    /// Where the field at `path` stands, or else the nearest thing around it.
    pub(super) fn locate(&self, path: &FieldPath, on_key: bool) -> Place {
        let own = |span| Place { source: self.source.clone(), span };
        match &self.provenance {
            Some(Provenance { files, .. }) => self
                .document
                .locate(path, on_key)
                .and_then(|(file, span)| files.place(file, span))
                .unwrap_or(own(self.span)),
            None => own(span_at(&self.document, path, on_key).unwrap_or(self.span)),
        }
    }

    /// What may be shown of the document in `span` of `source`, which is this object's or went into it.
    fn visible(&self, source: &Source, span: Span) -> Visible {
        let text = &source.text[span.range()];
        let has_secrets =
            || text.contains("secretGenerator") || text.contains("stringData") || yaml::mentions_secret_kind(text);
        if self.provenance.is_none() {
            Visible::of(&self.document, span)
        } else if !self.document.is_sensitive() && !has_secrets() {
            // Helm values and a generator's files are no manifests, and may have anything on the lines around.
            if is_manifest_or_patch(source, text) { Visible::All(span) } else { Visible::Nothing }
        } else {
            match yaml::parse_span(&source.text, span) {
                Ok(Some(parsed)) if parsed.document.is_secret() && self.document.is_secret() => {
                    Visible::of(&parsed.document, span)
                }
                _ => Visible::Nothing,
            }
        }
    }

    /// The template that `helm template` names above the object, and the number of that line.
    fn template(&self) -> Option<(String, usize)> {
        if self.provenance.is_some() {
            return None;
        }
        let mut start = self.span.start;
        for line in self.source.text[self.span.range()]
            .split_inclusive('\n')
            .take_while(|line| line.starts_with(['#', '\n', '\r']))
        {
            if let Some(name) = line
                .strip_prefix("# Source: ")
                .map(str::trim)
                .filter(|name| name.contains('/') && !name.contains("://"))
            {
                return Some((name.to_owned(), self.source.line(start)));
            }
            start += line.len() as u32;
        }
        None
    }

    /// Rules quote keys freely, but a typo can turn a Secret's value into a key.
    fn hide_suspect_keys(&self, finding: &mut Finding) {
        let (node, is_there) = self.document.root().nearest(&finding.path);
        if !is_there || !Visible::is_suspect_key(node) || !self.document.is_sensitive() {
            return;
        }
        finding.message = "this key is not valid here, and is not shown since it may be part of a value".into();
        (finding.label, finding.fix) = (None, None);
        finding.help("write each entry as `key: value`, with the space, and put a value with a comma in quotes");
        let parents = finding.path.segments().split_last().map_or(&[][..], |(_, parents)| parents);
        finding.path = Vec::<Segment>::from(parents).into();
    }
}

fn is_manifest_or_patch(source: &Source, text: &str) -> bool {
    let is_kustomization = crate::files::KUSTOMIZATIONS.iter().any(|name| source.origin.ends_with(name));
    // Values may mention an `apiVersion` too, next to a password. A manifest has one at its top.
    let is_manifest =
        text.starts_with('{') && text.contains("apiVersion") || text.lines().any(|line| line.starts_with("apiVersion"));
    let is_operation = |line: &str| line.trim_start_matches([' ', '-', '{']).starts_with("op:");
    is_kustomization || is_manifest || text.lines().any(is_operation) && text.contains("path:")
}

/// What to underline for the field at `path` of a document that stands in one file.
pub(super) fn span_at(document: &Document, path: &FieldPath, on_key: bool) -> Option<Span> {
    let (node, is_there) = document.root().nearest(path);
    span_of(node, on_key || !is_there)
}

/// What to underline for a node: a scalar itself, but the key of anything empty or longer than a line.
fn span_of(node: Node, prefer_key: bool) -> Option<Span> {
    let value = node.span().filter(|span| span.end > span.start);
    let is_short = node.is_empty() || node.style() == crate::document::Style::Flow;
    match node.parent() {
        None => node.get("kind").span().or(value),
        Some(_) if is_short && !prefer_key && value.is_some() => value,
        Some(parent) => node.key_span().or(node.span()).or_else(|| span_of(parent, true)),
    }
}
