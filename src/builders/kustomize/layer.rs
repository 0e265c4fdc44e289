//! The documents that one kustomization brings into a build.

use std::path::Path;
use std::sync::Arc;

use super::{Kustomization, Role};
use crate::document::{Document, Node, Span, Style};
use crate::files::{Source, classify};
use crate::yaml;

const PATCH_FIELDS: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

/// One document that goes into a build.
pub(crate) struct Layer {
    pub source: Arc<Source>,
    pub document: Document,
    /// Its share of the file.
    pub span: Span,
    pub role: Role,
    /// What a patch's `target` asks for, if it has one.
    pub(super) target: Option<Target>,
}

#[derive(Clone)]
pub(super) struct Target {
    pub kind: String,
    pub name: String,
}

impl Target {
    fn of(patch: &Node) -> Option<Target> {
        let target = patch.get("target").if_set()?;
        Some(Target { kind: target.get("kind").str().into(), name: target.get("name").str().into() })
    }
}

/// Its files, then its own settings, then the patches that stand in it.
pub(super) fn layers_of(kustomization: &Kustomization, open: impl Fn(&Path) -> Option<Arc<Source>>) -> Vec<Layer> {
    let Some(settings) = &kustomization.document else { return Vec::new() };
    let patches: Vec<Node> = PATCH_FIELDS.iter().flat_map(|field| settings.root().get(field).items()).collect();
    let mut layers = Vec::new();
    for reference in kustomization.references.iter().filter(|each| matches!(each.role, Role::Resource | Role::Patch)) {
        let Some(source) = open(&reference.path) else { continue };
        let target = patches.iter().find(|patch| patch.get("path").span() == Some(reference.span)).and_then(Target::of);
        for yaml::Parsed { document, span, .. } in yaml::readable(&source.text) {
            let documents = if reference.role == Role::Patch { vec![document] } else { classify::objects([document]) };
            layers.extend(documents.into_iter().map(|document| {
                let span = document.root().span().unwrap_or(span);
                Layer { source: source.clone(), document, span, role: reference.role, target: target.clone() }
            }));
        }
    }

    let source = open(&kustomization.source.origin).unwrap_or_else(|| kustomization.source.clone());
    let own = |document, span, role, target| Layer { source: source.clone(), document, span, role, target };
    layers.push(own(settings.clone(), Span::new(0, source.text.len()), Role::Kustomization, None));
    layers.extend(patches.iter().filter_map(|patch| {
        let parsed = inline_patch(patch.find("patch").unwrap_or(*patch))?;
        Some(own(parsed.document, parsed.span, Role::Patch, Target::of(patch)))
    }));
    layers
}

/// A patch in a `|` block is indented YAML, so it parses where it stands, with the spans of the kustomization's file.
fn inline_patch(patch: Node) -> Option<yaml::Parsed> {
    let (span, text) = (patch.span().filter(|_| patch.style() == Style::Literal)?, patch.document().source());
    let body = span.start as usize + text[span.range()].find('\n')? + 1;
    yaml::parse_span(text, Span::new(body, span.end as usize)).ok()?
}
