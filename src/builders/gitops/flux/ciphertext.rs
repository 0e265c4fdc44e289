//! Ciphertext that Flux would apply as it is.

use super::rules::CIPHERTEXT;
use crate::builders::build::{Built, Remark};
use crate::builders::gitops::repository::Repository;
use crate::finding::Finding;
use crate::sealed::search::{Ciphertext, stray_ciphertext};
use crate::sealed::{marker, sops};

pub(super) fn check(object: &Built, sync: &Built, repository: &Repository) -> Option<Remark> {
    let (document, decryption) = (&object.document, sync.document.root().dig("spec.decryption"));
    let by_sops = || match sops::has_metadata(document.root()) {
        true => Some(document.root().get("sops")),
        false if object.is_generated => {
            stray_ciphertext(document.root()).filter(|it| matches!(it.ciphertext, Ciphertext::Sops)).map(|it| it.node)
        }
        false => None,
    };
    // The sops operator's own kind is decrypted in the cluster.
    let is_for_an_operator = document.kind() == "SopsSecret"
        || document.root().dig("metadata.annotations").get("kustomize.toolkit.fluxcd.io/decrypt").is_set();
    let (node, message, help) = if document.is_secret() && marker::is_sealed(document) {
        let help = "apply it with `ksp render`, from a folder that Flux does not sync";
        (marker::marker(document), "Flux cannot decrypt what ksp has encrypted, and would apply the ciphertext", help)
    } else if !decryption.is_set() && !is_for_an_operator {
        let help = "give the Kustomization `decryption: {provider: sops}`, with the key's Secret";
        (by_sops()?, "sops has encrypted this, and its Flux Kustomization does not decrypt", help)
    } else {
        return None;
    };
    let place = repository.place_of(node, true).unwrap_or_else(|| object.place.clone());
    let related = Vec::from_iter(repository.place_of(sync.document.root(), false).map(|it| (it, "applies it".into())));
    Some(Remark { finding: Finding::whole(&CIPHERTEXT, message, help), place, related })
}
