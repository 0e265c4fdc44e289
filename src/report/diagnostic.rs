//! A finding with its place in a file.

use std::sync::Arc;

use super::{Visible, printable};
use crate::document::{Document, Span};
use crate::files::{Place, Source};
use crate::finding::Finding;

/// Which object a finding is about.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Identity {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    name: Option<String>,
}

impl Identity {
    pub fn of(object: &Document) -> Identity {
        // A name that is too long is itself a finding, and is not worth repeating in every other.
        let cut = |text: &str| text[..text.floor_char_boundary(300)].to_owned();
        let (namespace, name) = (object.namespace().map(cut), Some(cut(object.name())).filter(|name| !name.is_empty()));
        Identity { api_version: cut(object.api_version()), kind: cut(object.kind()), namespace, name }
    }
}

/// A finding, placed.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub finding: Finding,
    pub place: Place,
    /// The places of the finding's related fields, each with its label.
    pub related: Vec<(Place, String)>,
    pub object: Option<Arc<Identity>>,
    /// What a snippet may show of the file.
    pub visible: Visible,
    /// The kustomizations whose builds have the fault.
    pub overlays: Vec<String>,
    /// The Helm template that the object was rendered from, and the line before its output starts.
    pub template: Option<(String, usize)>,
}

impl Diagnostic {
    /// A finding that is about no object, and shows nothing of its file.
    pub fn bare(finding: Finding, source: &Arc<Source>, span: Span) -> Diagnostic {
        let place = Place { source: source.clone(), span };
        Diagnostic {
            finding,
            place,
            related: Vec::new(),
            object: None,
            visible: Visible::Nothing,
            overlays: Vec::new(),
            template: None,
        }
    }

    /// Standard input is no place that anyone can open, so Helm's output goes by its template's name and counts its
    /// lines from the template's start.
    fn piped_template(&self) -> Option<&(String, usize)> {
        self.template.as_ref().filter(|_| self.place.source.is_stdin())
    }

    pub(super) fn file(&self) -> String {
        self.piped_template().map_or_else(|| self.place.file(), |(name, _)| name.clone())
    }

    /// The number to show for a line of the finding's own file.
    pub(super) fn numbered(&self, line: usize) -> usize {
        line.saturating_sub(self.piped_template().map_or(0, |(_, before)| *before)).max(1)
    }

    pub(super) fn line(&self) -> usize {
        self.numbered(self.place.line())
    }

    pub(super) fn is_in_own_file(&self, place: &Place) -> bool {
        place.source.origin == self.place.source.origin
    }

    pub(super) fn file_and_line_of(&self, place: &Place) -> (String, usize) {
        if self.is_in_own_file(place) {
            (self.file(), self.numbered(place.line()))
        } else {
            (place.file(), place.line())
        }
    }

    /// The message, and where the object came from if its file does not tell.
    pub(super) fn message(&self) -> String {
        const NAMED: usize = 3;
        let message = &self.finding.message;
        match (&self.overlays[..], &self.template) {
            ([], Some((template, _))) if !self.place.source.is_stdin() => {
                format!("{message} (rendered from {template})")
            }
            ([], _) => message.clone(),
            ([overlay], _) => format!("{message} (in overlay {overlay})"),
            (overlays, _) if overlays.len() <= NAMED => format!("{message} (in overlays {})", overlays.join(", ")),
            (overlays, _) => {
                format!("{message} (in overlays {} and {} more)", overlays[..NAMED].join(", "), overlays.len() - NAMED)
            }
        }
    }

    /// The message and the help as one text.
    pub(super) fn with_help(&self, separator: &str) -> String {
        let help = self.finding.help.as_ref().map(|help| format!("{separator}help: {}", printable(help)));
        format!("{}{}", printable(&self.message()), help.unwrap_or_default())
    }
}
