//! A finding with its place in a file.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::text::printable;
use super::text_fix::TextFix;
use super::visible::Visible;
use crate::builders::{BuildName, Remark};
use crate::document::{Document, Span, split_api_version};
use crate::files::{Place, Source};
use crate::finding::{Finding, Severity};

/// Which object a finding is about.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Identity {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    name: Option<String>,
    #[serde(skip)]
    is_generated: bool,
}

impl Identity {
    pub fn of(object: &Document, is_generated: bool) -> Identity {
        // A name that is too long is itself a finding, and is not worth repeating in every other.
        let cut = |text: &str| text[..text.floor_char_boundary(300)].to_owned();
        let (namespace, name) = (object.namespace().map(cut), Some(cut(object.name())).filter(|name| !name.is_empty()));
        Identity { api_version: cut(object.api_version()), kind: cut(object.kind()), namespace, name, is_generated }
    }

    /// Such as `Deployment.apps shop/web`. It leaves out what changes while the object stays the same: the API's
    /// version, and the hash of a generated object's content.
    pub fn lasting_name(&self) -> String {
        const HASH_LENGTH: usize = 10;
        let name = self.name.as_deref().unwrap_or_default();
        let hashed = name.rsplit_once('-').filter(|(_, hash)| self.is_generated && hash.len() == HASH_LENGTH);
        let group = if self.group().is_empty() { String::new() } else { format!(".{}", self.group()) };
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!("{}{group} {namespace}{}", self.kind, hashed.map_or(name, |(stem, _)| stem)).trim().to_owned()
    }

    pub fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    pub fn kind(&self) -> &str {
        &self.kind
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
    /// The finding's path with list items named by their merge keys, if it has any.
    pub keyed_path: Option<String>,
    /// The builds that have the fault.
    pub builds: Vec<Arc<BuildName>>,
    /// The Helm template that the object was rendered from, and the line before its output starts.
    pub template: Option<(String, usize)>,
    /// A fix that has been tried, and found to work.
    pub fix: Option<Box<TextFix>>,
}

impl Diagnostic {
    /// What a build says of itself.
    pub fn of_build(remark: Remark, build: &Arc<BuildName>) -> Diagnostic {
        Diagnostic { builds: vec![build.clone()], ..remark.into() }
    }

    /// A finding that is about no object, and shows nothing of its file.
    pub fn bare(finding: Finding, source: &Arc<Source>, span: Span) -> Diagnostic {
        let place = Place { source: source.clone(), span };
        Diagnostic {
            finding,
            place,
            related: Vec::new(),
            object: None,
            visible: Visible::Nothing,
            keyed_path: None,
            builds: Vec::new(),
            template: None,
            fix: None,
        }
    }

    /// Whether this only says that something was not judged.
    pub fn is_notice(&self) -> bool {
        self.finding.is_unchecked() && self.finding.severity == Severity::Warning
    }

    /// Reports are in this order. It is total, so that it does not depend on the threads.
    pub fn order(&self) -> impl Ord + use<'_> {
        let place = (self.place.source.name.as_os_str(), self.place.span.start);
        (place, self.finding.rule(), self.builds.first(), &self.finding.message)
    }

    /// The finding's path in a form that stays the same when a list is put in another order.
    pub fn lasting_path(&self) -> String {
        self.keyed_path.clone().unwrap_or_else(|| self.finding.path.to_string())
    }

    /// Names the fault by its rule, object, build and path, so that it stays the same when lines move. `root` is the
    /// repository's; outside one, paths count from the current folder. A plain file counts as its own build.
    pub fn fingerprint(&self, root: &Path) -> String {
        let from_root = |path: &Path| match path.strip_prefix(root) {
            Ok(relative) if relative.is_relative() => relative.to_string_lossy().into_owned(),
            _ => crate::files::from_here(path).to_string_lossy().into_owned(),
        };
        let build = from_root(self.builds.first().map_or(&self.place.source.origin, |build| &build.folder));
        let object = self.object.as_ref().map(|object| object.lasting_name());
        let parts = serde_json::json!([self.finding.rule(), object, build, self.lasting_path()]);
        Sha256::digest(parts.to_string())[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Standard input is no place that anyone can open, so Helm's output goes by its template's name and counts its
    /// lines from the template's start.
    fn piped_template(&self) -> Option<&(String, usize)> {
        self.template.as_ref().filter(|_| self.place.source.is_stdin())
    }

    pub(super) fn file(&self) -> String {
        self.piped_template().map_or_else(|| self.place.file(), |(name, _)| name.clone())
    }

    /// The file of one of its places as CI systems want it: counted from the repository's `root`.
    pub(super) fn path_from<'a>(&'a self, root: &Path, place: &'a Place) -> &'a Path {
        match self.piped_template() {
            Some((name, _)) if self.is_in_own_file(place) => Path::new(name),
            _ => place.source.path_from(root),
        }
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
        let message = &self.finding.message;
        match &self.template {
            _ if !self.builds.is_empty() => format!("{message} (in {})", BuildName::list(&self.builds)),
            Some((template, _)) if !self.place.source.is_stdin() => format!("{message} (rendered from {template})"),
            _ => message.clone(),
        }
    }

    /// The message and the help as one text.
    pub fn with_help(&self, separator: &str) -> String {
        let help = self.finding.help.as_ref().map(|help| format!("{separator}help: {}", printable(help)));
        format!("{}{}", printable(&self.message()), help.unwrap_or_default())
    }
}

impl From<Remark> for Diagnostic {
    fn from(Remark { finding, place, related }: Remark) -> Diagnostic {
        Diagnostic { related, ..Diagnostic::bare(finding, &place.source, place.span) }
    }
}
