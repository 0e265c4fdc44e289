//! An object with its place in the tree, and the step from a finding's route to a line.

use std::path::Path;
use std::sync::Arc;

use crate::builders::kustomize::{Layers, Role};
use crate::document::{Document, FieldPath, Node, Segment, Span};
use crate::files::{Source, from_here};
use crate::finding::Finding;
use crate::report::{Diagnostic, Identity, Place, Visible};
use crate::yaml;

#[derive(Clone)]
pub(crate) struct Object {
    pub document: Document,
    /// Its file or, if kustomize built it, the kustomization.
    pub source: Arc<Source>,
    /// Its share of that file.
    pub span: Span,
    pub(super) in_list: bool,
    /// The files of its build, if kustomize built it.
    pub(super) layers: Option<Arc<Layers>>,
}

impl Object {
    /// The object that stands in `span` of a file.
    pub(super) fn new(document: Document, source: &Arc<Source>, span: Span) -> Object {
        Object { document, source: source.clone(), span, in_list: false, layers: None }
    }

    /// The absolute path of its file.
    pub fn origin(&self) -> &Path {
        &self.source.origin
    }

    /// Whether a generator of a kustomization made it.
    pub(super) fn is_generated(&self) -> bool {
        self.layers.as_ref().is_some_and(|layers| layers.base_of(&self.document).is_none())
    }

    pub fn diagnostic(&self, finding: Finding) -> Diagnostic {
        self.diagnostics(vec![finding]).remove(0)
    }

    /// Gives each finding the line that its route leads to.
    pub fn diagnostics(&self, findings: Vec<Finding>) -> Vec<Diagnostic> {
        if findings.is_empty() {
            return Vec::new();
        }
        let (identity, template) = (Arc::new(Identity::of(&self.document)), self.template());
        let own = self.layers.is_none().then(|| Visible::of(&self.document, self.span));
        let overlays = Vec::from_iter(
            self.layers.as_ref().and(self.origin().parent()).map(|folder| from_here(folder).display().to_string()),
        );
        let place = |mut finding: Finding| {
            let (place, visible) = self.locate(&finding.path, finding.on_key);
            let related =
                finding.related.iter().map(|(path, label)| (self.locate(path, false).0, label.clone())).collect();
            self.hide_suspect_keys(&mut finding);
            let visible = own.clone().unwrap_or(visible);
            Diagnostic {
                finding,
                place,
                related,
                object: Some(identity.clone()),
                visible,
                overlays: overlays.clone(),
                template: template.clone(),
            }
        };
        findings.into_iter().map(place).collect()
    }

    /// Where the object stands or, if it is built, its base or its generator.
    pub(super) fn place(&self) -> Place {
        self.locate(&FieldPath::default(), false).0
    }

    /// Where the field at `path` stands. For a built object, also what may be shown there.
    fn locate(&self, path: &FieldPath, on_key: bool) -> (Place, Visible) {
        let Some(layers) = &self.layers else {
            let (node, is_there) = self.document.root().nearest(path);
            let span = span_of(node, on_key || !is_there).unwrap_or(self.span);
            return (Place { source: self.source.clone(), span }, Visible::Nothing);
        };
        let Some((layer, node, is_there)) = layers.trace(&self.document, path) else {
            return (Place { source: self.source.clone(), span: Span::default() }, Visible::Nothing);
        };
        let text = &layer.source.text[layer.span.range()];
        let visible = if layer.role != Role::Kustomization && layer.document.kind() == self.document.kind() {
            Visible::of(&layer.document, layer.span)
        } else if self.document.is_sensitive() || text.contains("secretGenerator") || yaml::mentions_secret_kind(text) {
            Visible::Nothing
        } else {
            Visible::All(layer.span)
        };
        (
            Place { source: layer.source.clone(), span: span_of(node, on_key || !is_there).unwrap_or(layer.span) },
            visible,
        )
    }

    /// The template that `helm template` names above the object, and the number of that line.
    fn template(&self) -> Option<(String, usize)> {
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
        finding.label = None;
        finding.help("write each entry as `key: value`, with the space, and put a value with a comma in quotes");
        let parents = finding.path.segments().split_last().map_or(&[][..], |(_, parents)| parents);
        finding.path = Vec::<Segment>::from(parents).into();
    }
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
