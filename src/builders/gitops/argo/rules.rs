//! What can go wrong between an Argo CD Application and the cluster.

use crate::finding::{Scaffold, rules};

rules! {
    /// An Application's `path`, or a component that it names, does not exist in this repository, which is its source. A
    /// path in another repository is no finding.
    PATH = Error "argocd/path" at Build in SOURCE,
    bad: "path: apps/shpo",
    good: "path: apps/shop";

    /// Argo CD cannot make manifests of a source: its options contradict each other or its folder, or a template
    /// uses a parameter that its generator does not give.
    BAD_SOURCE = Error "argocd/source" at Build in SOURCE,
    bad: "path: apps/shop\nkustomize: {namePrefix: a-}",
    good: "path: apps/shop\ndirectory: {recurse: true}";

    /// What an Application deploys is not judged. It takes a plugin or Jsonnet, or it comes from an ApplicationSet whose
    /// generator asks a cluster or a service, or whose template does more than fill in parameters.
    NOT_FOLLOWED = Unchecked "unchecked/argocd" at Build in SOURCE,
    bad: "path: apps/shop\nplugin: {name: cue}",
    good: "path: apps/shop";
}

const SOURCE: Scaffold = Scaffold {
    place: "an Application's `source`, where `apps/shop` holds manifests",
    template: "# file: .git/config\n[remote \"origin\"]\n  url = https://git.example.com/shop.git\n\
               # file: apps/shop/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n\
               # file: shop.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  \
               project: default\n  destination: {name: in-cluster, namespace: shop}\n  source:\n    \
               repoURL: https://git.example.com/shop.git\n    $\n",
};
