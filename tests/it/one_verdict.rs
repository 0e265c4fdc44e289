//! A file gets the same findings when it is named alone as in a whole run or a shard.

use std::collections::BTreeSet;

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Folder, Output, config_map, deployment, have};

const STRICT_NAMESPACE: &str =
    "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}\n";
const QUEUE_CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: queues.example.com}\n\
    spec:\n  group: example.com\n  scope: Namespaced\n  names:\n    kind: Queue\n    plural: queues\n  versions:\n  \
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}\n";

fn pod(name: &str, host_network: bool, key: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: shop}}\nspec:\n  hostNetwork: {host_network}\n  containers:\n  \
         - name: c\n    image: web\n    env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: settings, key: {key}}}}}}}]\n"
    )
}

/// Plain files, bases, patches that lie anywhere, overlays and Flux Kustomizations, some of each with a fault.
fn generate(seed: u64) -> Vec<(String, String)> {
    let mut random = Rng::with_seed(seed);
    let mut either = |good: &'static str, bad: &'static str| if random.u8(..3) == 0 { bad } else { good };
    let mut files = vec![
        ("infra/namespace.yaml".to_owned(), STRICT_NAMESPACE.replace("baseline", either("baseline", "privileged"))),
        ("crds/queue.yaml".into(), QUEUE_CRD.into()),
        ("config/settings.yaml".into(), config_map("settings") + "  namespace: shop\ndata: {mode: fast}\n"),
    ];
    for n in 0..2 {
        let queue = format!(
            "apiVersion: example.com/v1\nkind: Queue\nmetadata: {{name: q{n}}}\nsize: {}\n",
            either("1", "many")
        );
        let plain = pod(&format!("p{n}"), either("", "host") == "host", either("mode", "mood"));
        files.push((format!("plain/{n}.yaml"), format!("{plain}---\n{queue}")));

        let ignore = either("", " # ksplint: ignore pod/port-range");
        let base =
            deployment(&format!("web{n}"), "web").replace("8080}", &format!("{}}}{ignore}", either("8080", "99999")));
        files.push((format!("base{n}/web.yaml"), base));
        files.push((format!("base{n}/kustomization.yaml"), "resources: [web.yaml]\n".into()));
        let patch = format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web{n}}}\nspec:\n  replicas: {}\n",
            either("2", "-2")
        );
        files.push((format!("patches/{n}.yaml"), patch));
    }
    for (n, environment) in ["dev", "prod"].into_iter().enumerate() {
        let (bases, namespace) = (either("../../base0, ../../base1", "../../base0"), either("shop", "Shop"));
        let overlay =
            format!("namespace: {namespace}\nresources: [{bases}]\npatches:\n- path: ../../patches/{n}.yaml\n");
        files.push((format!("envs/{environment}/kustomization.yaml"), overlay));
    }
    let sync = format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: dev, namespace: flux-system}}\nspec:\n  \
         path: ./envs/{}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  nameSuffix: {}\n",
        either("dev", "deb"),
        either("-a", "_a")
    );
    files.extend((either("flux", "") == "flux").then_some(("clusters/dev.yaml".into(), sync)));
    files
}

/// Each finding whole, with its file. What was not checked is a table, whose rows start at other files in other runs.
fn findings(output: &Output) -> BTreeSet<(String, String)> {
    let is_finding = |finding: &&Value| !finding["rule"].as_str().unwrap().starts_with("unchecked/");
    let all = output.json()["findings"].take();
    all.as_array()
        .unwrap()
        .iter()
        .filter(is_finding)
        .map(|it| (it["file"].as_str().unwrap().into(), it.to_string()))
        .collect()
}

#[test]
fn a_named_file_gets_what_the_whole_run_gives_it() {
    if !have(&["git"]) {
        return;
    }
    let rules_of = |seed: u64| {
        let (files, folder) = (generate(seed), Folder::with(&[]));
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder.commit();
        let whole = findings(&folder.check(""));
        for (name, _) in &files {
            let own = |all: &BTreeSet<(String, String)>| {
                all.iter().filter(|(file, _)| file == name).cloned().collect::<Vec<_>>()
            };
            let named = findings(&folder.check(name));
            assert_eq!(own(&named), own(&whole), "seed {seed}, {name}");
            // An overlay that is named gives the faults of its bases too, and a patch those that it has a part in.
            let place = |(_, finding): &(String, String)| finding.split(",\"message\"").next().unwrap().to_owned();
            let places: BTreeSet<String> = whole.iter().map(place).collect();
            assert!(named.iter().map(place).all(|it| places.contains(&it)), "seed {seed}, {name}: {named:?}");
        }
        let shards: Vec<_> =
            ["1/3", "2/3", "3/3"].iter().flat_map(|it| findings(&folder.check(&format!("--shard {it}")))).collect();
        assert_eq!((shards.len(), shards.into_iter().collect()), (whole.len(), whole.clone()), "seed {seed}");
        whole.iter().map(|(_, it)| serde_json::from_str::<Value>(it).unwrap()["rule"].to_string()).collect::<Vec<_>>()
    };
    let rules: BTreeSet<String> = (1..=10).into_par_iter().flat_map_iter(rules_of).collect();
    assert!(rules.len() >= 8, "the repositories have too few kinds of faults: {rules:?}");
}

#[test]
fn a_patch_is_checked_through_an_overlay_that_lies_elsewhere() {
    let folder = Folder::with(&[
        (".git/HEAD", ""),
        ("base/web.yaml", &deployment("web", "web")),
        ("base/other.yaml", &config_map("Bad")),
        ("base/kustomization.yaml", "resources: [web.yaml, other.yaml]\n"),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\npatches:\n- {path: ../parts/label.yaml, target: {kind: Deployment}}\n",
        ),
        ("parts/label.yaml", "- {op: replace, path: /spec/template/metadata/labels/app, value: web}\n"),
    ]);
    assert_eq!(folder.check("parts/label.yaml").success().count("objects"), 1);
    folder.write("parts/label.yaml", "- {op: replace, path: /spec/template/metadata/labels/app, value: wbe}\n");
    assert_eq!(
        folder.check("parts/label.yaml").exits(1).findings(),
        ["parts/label.yaml:1 error workload/selector-mismatch"]
    );
}

#[test]
fn a_file_whose_build_fails_elsewhere_is_unchecked() {
    let folder =
        Folder::with(&[("kustomization.yaml", "resources: [a.yaml, absent.yaml]\n"), ("a.yaml", &config_map("a"))]);
    let output = folder.check("a.yaml").success();
    assert_eq!(
        (output.count("unchecked"), output.findings()),
        (1, vec!["kustomization.yaml:1 warning unchecked/kustomize".into()])
    );
}
