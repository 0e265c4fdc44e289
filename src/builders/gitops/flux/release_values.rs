//! A HelmRelease's values.

use std::sync::Arc;

use super::release_chart::Releases;
use crate::builders::build::Built;
use crate::builders::helm::{self, Values};
use crate::document::FileId;

impl Releases {
    /// `valuesFrom` in its order, then `values`, and then each entry with a `targetPath`. The files that have a part
    /// in them are added to `sources`.
    pub fn values(&self, release: &Built, peers: &[Built], sources: &mut Vec<FileId>) -> Values {
        let (spec, files, mut values) =
            (release.document.root().get("spec"), self.repository.files(), Values::default());
        let mut targeted = Vec::new();
        for reference in spec.get("valuesFrom").items() {
            // A Secret's values are never read, so that no message can show them.
            let holder = self
                .find("ConfigMap", reference, release, peers)
                .filter(|_| reference.get("kind").str() == "ConfigMap");
            let is_peer = |it: &Built| peers.iter().any(|peer| Arc::ptr_eq(&peer.document, &it.document));
            let is_plain = |it: &Built| {
                self.repository.input(&it.place.source.origin).is_some_and(|it| it.folder.kustomization.is_none())
            };
            let is_unique = |it: &Built| {
                self.repository.written("ConfigMap").get(it.document.name()).is_some_and(|all| all.len() == 1)
            };
            let holder = holder.filter(|it| is_peer(it) || is_plain(it) && is_unique(it));
            let key = reference.get("valuesKey").as_str().unwrap_or("values.yaml");
            let text = holder
                .as_ref()
                .and_then(|it| it.document.root().get("data").find(key))
                .filter(|it| !it.str().starts_with("ENC["));
            let (Some(holder), Some(text)) = (&holder, text) else {
                values.is_incomplete = true;
                targeted.extend(
                    reference.get("targetPath").as_str().map(|path| (path, UNKNOWN.to_owned(), reference.origin())),
                );
                continue;
            };
            sources.extend(&holder.files);
            // A generator has read it from a file.
            let file = holder.files.iter().filter_map(|&id| files.source(id)).find(|source| *source.text == text.str());
            match (reference.get("targetPath").as_str(), file) {
                (Some(path), _) => targeted.push((path, text.str().to_owned(), text.origin())),
                (None, Some(file)) => values.merge_source(&file),
                (None, None) => values.merge_string(text, &holder.place, files),
            }
        }
        values.merge(spec.get("values"));
        // These are parsed as `--set` parses them, lists and all.
        for (path, text, origin) in targeted {
            values.is_incomplete |= text.contains(['{', ',', '\\']);
            values.set(path, helm::typed(&text), origin);
        }
        values
    }
}

/// Stands for a value that a Secret gives.
const UNKNOWN: &str = "${value}";
