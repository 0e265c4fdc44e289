//! Which release of a project a tree installs, and which files say so.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::fetch::release_in;
use super::index::Project;
use crate::document::Document;
use crate::files::Tree;
use crate::pulled::{Basis, Pin, Provenance, Source, SourceKind, mentions_version};

/// These publish other projects' software in charts of the same name, under version numbers of their own.
const REPACKAGERS: [&str; 4] = ["bitnami", "tccr.io", "truecharts", "trueforge"];

/// What a tree says about releases.
pub(super) struct Pins<'a> {
    pub tree: &'a Tree,
    /// The folder that holds `.ksp`.
    pub root: &'a Path,
    /// The charts, bases and files that its builds have asked for.
    pub sources: Vec<&'a Source>,
    pub objects: &'a [Arc<Document>],
}

impl Pins<'_> {
    /// The versions or ranges of `project` that the tree installs, each with a word that stands in the same file.
    pub fn of_project(&self, project: &Project) -> BTreeSet<(String, String)> {
        let repository = address(&project.source.repository);
        let name = repository.rsplit('/').next().unwrap_or_default();
        let is_its = |url: &str| format!("{}/", address(url)).starts_with(&format!("{repository}/"));
        let mut pins = BTreeSet::new();
        for source in &self.sources {
            let is_repackaged = REPACKAGERS.iter().any(|publisher| source.url.contains(publisher));
            if source.kind == SourceKind::Chart && project.charts.contains(&source.short_name()) && !is_repackaged {
                pins.insert((source.version.clone(), source.short_name().to_owned()));
            } else if source.kind != SourceKind::Chart && is_its(&source.url) {
                pins.insert((written_version(source).to_owned(), name.to_owned()));
            }
        }
        for spec in self.objects.iter().map(|object| object.root().get("spec")) {
            let of_flux = ["ref.tag", "ref.semver"].map(|path| (spec.get("url"), spec.dig(path)));
            let of_argo = spec.get("sources").items().chain([spec.get("source")]);
            let named = of_flux.into_iter().chain(of_argo.map(|it| (it.get("repoURL"), it.get("targetRevision"))));
            let own = named.filter(|(url, version)| version.is_set() && is_its(url.str()));
            pins.extend(own.map(|(_, version)| (version.str().to_owned(), name.to_owned())));
        }
        pins.retain(|(version, _)| !version.is_empty());
        pins
    }

    /// For the CRDs that a chart, a base or a file has brought.
    pub fn provenance(&self, source: &Source, pin: &Pin) -> Provenance {
        let word = if source.kind == SourceKind::File { source.url.rsplit('/').next() } else { None };
        let written = written_version(source);
        let is_fixed = written.trim_start_matches('v') == pin.version.trim_start_matches('v') || pin.digest == written;
        Provenance {
            basis: if is_fixed && !written.is_empty() { Basis::Pinned } else { Basis::Guessed },
            source: source.id(),
            release: pin.version.clone(),
            pinned_as: written.to_owned(),
            pinned_in: self.files_with(written, word.unwrap_or(source.short_name())),
        }
    }

    /// The files that have both `version` and `word`. A check looks at them to see whether the pin has moved.
    pub fn files_with(&self, version: &str, word: &str) -> Vec<String> {
        let has_both = |text: &str| !version.is_empty() && text.contains(word) && mentions_version(text, version);
        let inputs = self.tree.inputs.iter().filter(|input| has_both(&input.source.text));
        let paths = inputs.filter_map(|input| input.origin().strip_prefix(self.root).ok()?.to_str());
        paths.map(Into::into).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn written_version(source: &Source) -> &str {
    if source.kind == SourceKind::File { release_in(&source.url).unwrap_or_default() } else { &source.version }
}

/// `github.com/owner/name`, and what follows, for any way of writing that.
fn address(url: &str) -> String {
    let url = url.to_lowercase().replace("raw.githubusercontent.com", "github.com");
    let without_scheme = url.rsplit("://").next().unwrap_or_default();
    let without_user = without_scheme.rsplit('@').next().unwrap_or_default();
    without_user.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1)
}
