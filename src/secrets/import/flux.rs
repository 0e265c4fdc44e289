//! Files that Flux decrypts in the cluster. It knows only sops, so it would deploy our ciphertext as the values.

use std::path::{Path, PathBuf};

use super::sops_file::SopsFile;
use crate::check::secrets::read_found;
use crate::document::Document;
use crate::files::{from_here, has_manifest_extension, normalize};
use crate::sealed::fields::scalars;
use crate::secrets::files::every_file_below;
use crate::secrets::overlays;

/// A Flux Kustomization.
struct Sync {
    name: String,
    file: PathBuf,
    folder: PathBuf,
    decrypts: bool,
}

/// A refusal for each of `files` that Flux decrypts. `root` is the repository's.
pub(super) fn refusals(root: &Path, files: &[SopsFile]) -> Vec<String> {
    let syncs = decrypting(root);
    let paths: Vec<&Path> = files.iter().map(|file| file.path.as_path()).collect();
    let overlays = if syncs.is_empty() { Vec::new() } else { overlays::using(&paths) };
    let refusal = |file: &SopsFile| {
        // Without a kustomization, Flux takes every YAML file below its path.
        let itself = (file.store == "yaml").then_some(&file.path);
        let mut users =
            overlays.iter().filter(|overlay| overlay.uses(&file.path)).map(|overlay| &overlay.folder).chain(itself);
        let sync = users.find_map(|user| syncs.iter().find(|sync| user.starts_with(&sync.folder)))?;
        Some(format!(
            "Flux decrypts {} in the cluster, by the Kustomization `{}` in {}; Flux knows only sops, and would deploy \
             ksp's ciphertext as the values, so name only the other paths",
            file.name().display(),
            sync.name,
            from_here(&sync.file).display(),
        ))
    };
    files.iter().filter_map(refusal).collect()
}

/// A warning for each setting of another program that runs sops at deploy time, and will fail from now on.
pub(super) fn other_users(root: &Path) -> Vec<String> {
    let warning = |source: std::sync::Arc<crate::files::Source>| {
        let (program, advice) = match &source.text {
            text if text.contains("kind: ksops") => {
                ("ksops", "list its files under `resources`, and deploy with `ksp render`")
            }
            text if text.contains("secrets://") => ("helm-secrets", "pass `-f <(ksp decrypt FILE)` to helm"),
            _ => return None,
        };
        Some(format!("{} uses {program}, which cannot read what was imported; {advice}", source.name.display()))
    };
    let manifests = every_file_below(root).into_iter().filter(|path| has_manifest_extension(path.as_os_str()));
    manifests.filter_map(|path| read_found(&path)).filter_map(warning).collect()
}

fn decrypting(root: &Path) -> Vec<Sync> {
    let (mut syncs, mut is_patched_in) = (Vec::new(), false);
    let manifests = every_file_below(root).into_iter().filter(|path| has_manifest_extension(path.as_os_str()));
    for source in manifests.filter_map(|path| read_found(&path)).filter(|source| source.text.contains("Kustomization"))
    {
        for document in Document::parse(&source.text).unwrap_or_default() {
            // A parent's patch often gives all its children their `decryption`.
            let adds_decryption =
                |text: &str| text.contains("decryption") && text.contains("sops") && text.contains(':');
            is_patched_in |= scalars(document.root()).iter().any(|value| adds_decryption(value.str()));
            is_patched_in |= scalars(document.root()).iter().any(|value| value.str().starts_with("/spec/decryption"));
            if document.group() != "kustomize.toolkit.fluxcd.io" {
                continue;
            }
            let spec = document.root().get("spec");
            let folder = normalize(&root.join(spec.get("path").str().trim_start_matches('/')));
            let (decrypts, source_kind) = (spec.get("decryption").is_set(), spec.dig("sourceRef.kind").str());
            let is_patch = source_kind.is_empty() && folder == root;
            is_patched_in |= is_patch && decrypts;
            // The top of an artifact, such as Flux's own manifests, is not the top of this repository.
            if !is_patch && (decrypts || folder != root || source_kind == "GitRepository") {
                syncs.push(Sync { name: document.name().to_owned(), file: source.origin.clone(), folder, decrypts });
            }
        }
    }
    syncs.retain(|sync| sync.decrypts || is_patched_in);
    syncs
}
