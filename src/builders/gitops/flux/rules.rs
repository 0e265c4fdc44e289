//! What can go wrong between a Flux Kustomization and the cluster.

use crate::finding::{Scaffold, rules};

rules! {
    /// A Flux Kustomization's `path`, or one of its `components`, does not exist in this repository, which is its source.
    /// A path in another repository is no finding.
    PATH = Error "flux/path" at Build in SPEC,
    bad: "path: ./apps/shpo",
    good: "path: ./apps/shop";

    /// Flux cannot fill in the variables of an object: an expression is malformed, a variable's name is not valid, or
    /// the result is not YAML. Write `$${...}` for what Flux must leave alone, or give the object the annotation
    /// `kustomize.toolkit.fluxcd.io/substitute: disabled`.
    SUBSTITUTION = Error "flux/substitution" at Build in SUBSTITUTED,
    bad: "script: echo ${REGION[0]}",
    good: "script: echo $${REGION[0]}";

    /// No `substitute` or `substituteFrom` defines a variable, and it has no default. Up to 2.8 Flux replaces it with
    /// nothing. From 2.9, or with `StrictPostBuildSubstitutions`, the build fails, and where the repository shows that,
    /// this is an error.
    UNDEFINED = Warning "flux/undefined-variable" at AcrossFiles in SUBSTITUTED,
    bad: "zone: ${ZONE}-a",
    good: "zone: ${REGION}-a";

    /// Flux drops the quotes around a variable before it fills it in, so a value such as `8080` or `true` does not stay
    /// a string. Put the quotes into the variable's value, as in `PORT: '"8080"'`.
    TYPE_CHANGE = Warning "flux/variable-type" at AcrossFiles in SUBSTITUTED,
    bad: "port: \"${PORT}\"",
    good: "address: \"shop:${PORT}\"";

    /// A `dependsOn`, `sourceRef`, `chartRef`, `valuesFrom` or `substituteFrom` names something that the repository does
    /// not have, so Flux waits for ever. It is an error where nothing outside the repository could be meant.
    REFERENCE = Warning "flux/reference" at AcrossFiles in SPEC,
    bad: "path: ./apps/shop\ndependsOn: [{name: database}]",
    good: "path: ./apps/shop";

    /// Kustomizations or HelmReleases depend on each other in a circle, so none of them ever starts.
    CYCLE = Error "flux/dependency-cycle" at AcrossFiles in SPEC,
    bad: "path: ./apps/shop\ndependsOn: [{name: shop}]",
    good: "path: ./apps/shop";

    /// Flux would apply an object that is still encrypted. It decrypts only what sops has encrypted, and only if the
    /// Kustomization has `decryption`.
    CIPHERTEXT = Error "flux/ciphertext" at AcrossFiles in APP,
    bad: "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: shop}\ndata:\n  password: ENC[AES256_GCM,data:Tr7o,iv:AA==,tag:AA==,type:str]\nsops: {version: 3.9.0}",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: login, namespace: shop}";

    /// Flux drops a field that kustomize does not know from the kustomization at its `path`, without a word. With a
    /// misspelt `resources` and `prune: true`, it deletes what it has deployed.
    IGNORED_FIELD = Warning "flux/ignored-field" at Build in KUSTOMIZATION,
    bad: "namespase: shop",
    good: "namespace: shop";
}

/// A Flux Kustomization up to the end of its `spec`.
macro_rules! sync {
    () => {
        "# file: clusters/shop.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {name: shop, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  \
         sourceRef: {kind: GitRepository, name: flux-system}\n"
    };
}
macro_rules! settings {
    () => {
        "# file: apps/shop/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\n"
    };
}

const SPEC: Scaffold = Scaffold {
    place: "the `spec` of the Flux Kustomization `shop`, where `apps/shop` holds manifests",
    template: concat!(settings!(), sync!(), "  $\n"),
};
pub(crate) const APP: Scaffold = Scaffold {
    place: "a file that a Flux Kustomization applies",
    template: concat!(sync!(), "  path: ./apps/shop\n# file: apps/shop/app.yaml\n$\n"),
};
const KUSTOMIZATION: Scaffold = Scaffold {
    place: "the kustomization at a Flux Kustomization's `path`",
    template: concat!(
        sync!(),
        "  path: ./apps/shop\n",
        settings!(),
        "# file: apps/shop/kustomization.yaml\nresources: [settings.yaml]\n$\n"
    ),
};
const SUBSTITUTED: Scaffold = Scaffold {
    place: "the `data` of a ConfigMap, where Flux has the variables `REGION: north` and `PORT: \"8080\"`",
    template: concat!(
        sync!(),
        "  path: ./apps/shop\n  postBuild: {substitute: {REGION: north, PORT: \"8080\"}}\n",
        settings!(),
        "data:\n  $\n"
    ),
};
