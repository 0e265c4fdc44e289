//! A source that is a folder of plain manifests.

use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::rules::NOT_FOLLOWED;
use crate::builders::build::{Build, Built, Extent, Remark};
use crate::builders::gitops::repository::{Repository, objects_in};
use crate::document::Node;
use crate::files::{Input, Place, classify};
use crate::finding::Finding;
use crate::yaml;

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// The files that the `directory` options of a source select.
pub(super) struct Directory {
    pub manifests: Vec<Input>,
    has_jsonnet: bool,
}

impl Directory {
    pub fn list(folder: &Path, options: Node, repository: &Repository) -> Directory {
        // As in Argo CD, `*` also matches a slash.
        let glob = |field: &str| -> Option<GlobMatcher> {
            Some(Glob::new(options.find(field)?.as_str().filter(|it| !it.is_empty())?).ok()?.compile_matcher())
        };
        let (include, exclude) = (glob("include"), glob("exclude"));
        let is_selected = |path: &Path, extensions: &[&str]| {
            let relative = path.strip_prefix(folder).unwrap_or(path);
            (options.get("recurse").bool() || path.parent() == Some(folder))
                && path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
                && include.as_ref().is_none_or(|glob| glob.is_match(relative))
                && !exclude.as_ref().is_some_and(|glob| glob.is_match(relative))
        };
        let is_manifest = |input: &&Input| {
            is_selected(input.origin(), &["yaml", "yml", "json"])
                && !input.source.text.contains(SKIP_MARK)
                && !input.is_kustomization()
        };
        let manifests: Vec<Input> = repository.inputs_below(folder).filter(is_manifest).cloned().collect();
        let may_have_jsonnet = manifests.is_empty() || options.get("jsonnet").is_set();
        let has_jsonnet = may_have_jsonnet
            && repository.files().files_below(folder).iter().any(|path| is_selected(path, &["jsonnet"]));
        Directory { manifests, has_jsonnet }
    }

    /// `source` is the part of `application` that names the folder.
    pub fn build(&self, application: &Built, source: Node, repository: &Repository) -> Build {
        let mut build = Build::default();
        for input in &self.manifests {
            build.objects.extend(objects_in(input, |_| true));
            let text = &input.source.text;
            let is_broken = |piece: yaml::Piece| {
                let span = piece.span;
                piece.parse(text).is_err() && classify::looks_like_manifest(&text[span.range()])
            };
            // The file's own check says what is wrong with it.
            if yaml::split(text).into_iter().any(is_broken) {
                let finding = Finding::whole(&NOT_FOLLOWED, "a file of an Application cannot be read", "mend it");
                build.remarks.push(Remark::new(finding, Place::top_of(&input.source)));
                build.extent = Extent::Partial;
            }
        }
        if self.has_jsonnet {
            let finding =
                Finding::whole(&NOT_FOLLOWED, "Jsonnet is not evaluated", "pipe its output into `ksplint check -`");
            build.remarks.push(repository.remark(finding, application, source.get("path")));
            build.extent = Extent::Partial;
        }
        build
    }
}
