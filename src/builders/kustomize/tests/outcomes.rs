//! Builds that fail, that are partial, that warn, or that are past a limit.

use std::path::PathBuf;
use std::sync::Arc;

use super::support::{Tree, summary};
use crate::builders::kustomize::{ChartRequest, Supplier};
use crate::builders::{Build, Built, Extent};
use crate::document::Document;
use crate::files::{Place, Source};

fn names(build: &Build) -> Vec<&str> {
    build.objects.iter().map(|built| built.document.name()).collect()
}

#[test]
fn a_failure_points_at_its_cause_and_at_the_other_files_involved() {
    let patch = "\n# file: prod/p.yaml\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: wbe}";
    let operation = "patches:\n- target: {name: web}\n  patch: |\n    - op: remove\n      path: /spec/paused";
    for (overlay, places) in [
        ("resources:\n- ../base\n- gone.yaml", "prod/kustomization.yaml:3"),
        ("resources: [../base]\nnamspace: a", "prod/kustomization.yaml:2"),
        ("images:\n- name: a\n  newTag: 1.2", "prod/kustomization.yaml:3"),
        ("resources:\n- ../base\n- ../base/web.yaml", "prod/kustomization.yaml:3 base/web.yaml:2"),
        (
            &format!("resources: [../base]\npatches:\n- path: p.yaml{patch}"),
            "prod/p.yaml:3 base/web.yaml:2 prod/kustomization.yaml:3",
        ),
        (&format!("resources: [../base]\n{operation}"), "prod/kustomization.yaml:6 base/web.yaml:2"),
        ("resources: [../base]\nreplicas:\n- {name: wbe, count: 1}", "prod/kustomization.yaml:3 base/web.yaml:2"),
        ("resources: [v.yaml]\n# file: prod/v.yaml\nreplicas: 1", "prod/v.yaml:1 prod/kustomization.yaml:1"),
        ("resources: [v.yaml]\n# file: prod/v.yaml\nkind: A\nmetadata: {name: a}\ndata:\n  80: a", "prod/v.yaml:4"),
        (
            "resources: [v.yaml]\n# file: prod/v.yaml\nkind: A\nmetadata: {name: a}\nkind: B",
            "prod/v.yaml:3 prod/v.yaml:1",
        ),
        (
            "resources: [../loop]\n# file: loop/kustomization.yaml\n\nresources: [../prod]",
            "loop/kustomization.yaml:2 prod/kustomization.yaml:1",
        ),
        ("resources: [..]\n# file: kustomization.yaml\nresources: [base]", "prod/kustomization.yaml:1"),
    ] {
        let build = Tree::of(overlay).build();
        assert_eq!(
            (build.extent, summary(&build.remarks)),
            (Extent::Failed, vec![format!("kustomize/build {places}")]),
            "{overlay}"
        );
    }
}

#[test]
fn no_failure_quotes_a_secret() {
    for entry in ["literals: [hunter2]", "files: [hunter2]", "envs: [a.env]", "files: [a=hunter2=]"] {
        let build =
            Tree::of(&format!("secretGenerator: [{{name: a, {entry}}}]\n# file: prod/a.env\nhunter2\nhunter2")).build();
        assert_eq!(build.extent, Extent::Failed);
        assert!(!format!("{:?}", build.remarks).contains("hunter2"), "{entry}");
    }
}

#[test]
fn a_part_that_is_not_at_hand_leaves_out_only_what_it_could_change() {
    const REMOTE: &str = "'https://git.invalid/a?ref=v1'";
    let plugin = "[p.yaml]\n# file: prod/p.yaml\n{apiVersion: x.io/v1, kind: Plugin, metadata: {name: a}}";
    let replacement = "replacements: [{source: {kind: Service}, targets: [{select: {name: web}}]}]";
    for (more, expected) in [
        (
            format!("bases: [{REMOTE}]\npatches: [{{patch: '{{kind: Service, metadata: {{name: a}}}}'}}]"),
            &["settings", "web"][..],
        ),
        (format!("bases: [{REMOTE}]\nreplicas: [{{name: a, count: 1}}]\nimages: [{{name: a}}]"), &["settings", "web"]),
        (format!("bases: [{REMOTE}]\nsecretGenerator: [{{name: a, behavior: merge}}]"), &["settings", "web"]),
        (format!("bases: [{REMOTE}]\n{replacement}"), &["settings"]),
        (format!("patches: [{{path: {REMOTE}, target: {{kind: Deployment}}}}]"), &["settings"]),
        (format!("components: [{REMOTE}]"), &[]),
        ("helmCharts: [{name: a}]".into(), &["settings", "web"]),
        (format!("generators: {plugin}"), &["settings", "web"]),
        (format!("transformers: {plugin}"), &[]),
    ] {
        let own = "configMapGenerator: [{name: settings, options: {disableNameSuffixHash: true}}]";
        let tree = Tree::of(&format!("resources: [../base]\n{own}\n{more}"));
        let build = tree.build();
        assert_eq!((build.extent, names(&build), build.idle.len()), (Extent::Partial, expected.to_vec(), 0), "{more}");
        assert_eq!(build.remarks[0].finding.rule(), "unchecked/kustomize");
        assert!(tree.kustomize.job(&tree.top, None).is_err(), "kustomize may be run on {more}");
    }
}

#[test]
fn kustomize_is_not_run_however_a_url_is_hidden() {
    let plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, PATH: 'HTTP://a.invalid/p'}";
    let joined = "resources: [t.yaml]\nreplacements: [{sourceValue: http, targets: [{select: {}, fieldPaths: [PATH], options: {delimiter: ':'}}]}]";
    for overlay in [
        "re\u{17f}ources: ['git@a.invalid:b/c']".to_owned(),
        "resources: []\nResources: ['https://a.invalid/b']".to_owned(),
        "crds: ['https://a.invalid/b']".to_owned(),
        format!("validators: [\"{plugin}\"]"),
        format!("transformers: [t.yaml]\n# file: prod/t.yaml\nkind: List\nitems: [{{kind: List, items: [{plugin}]}}]"),
        format!(
            "transformers: [t]\n# file: prod/t/kustomization.yaml\n{joined}\n# file: prod/t/t.yaml\n{}",
            plugin.replace("HTTP", "x")
        ),
    ] {
        let tree = Tree::of(&overlay);
        assert!(tree.kustomize.job(&tree.top, None).is_err(), "{overlay}");
    }
}

/// Has one remote base, which is the local one, and renders each chart as a Service named after its namespace.
struct Stock(PathBuf);

impl Supplier for Stock {
    fn chart(&self, request: &ChartRequest) -> Option<Build> {
        let text = format!("{{apiVersion: v1, kind: Service, metadata: {{name: in-{}}}}}", request.namespace);
        let place = Place::top_of(&Arc::new(Source::new("chart".into(), request.folder.into(), Vec::new())));
        let document = Arc::new(Document::parse(&text).unwrap().remove(0));
        let built = Built { document, place, is_generated: false, files: Vec::new(), has_placeholders: false };
        Some(Build { objects: vec![built], ..Build::default() })
    }

    fn remote(&self, _: &str) -> Option<PathBuf> {
        Some(self.0.clone())
    }
}

#[test]
fn a_supplier_makes_the_build_whole() {
    let overlay = "\
resources: ['https://git.invalid/a', ../one, ../two]
# file: one/kustomization.yaml
{resources: [../chart], namespace: one}
# file: two/kustomization.yaml
{resources: [../chart], namespace: two}
# file: chart/kustomization.yaml
helmCharts: [{name: a}]";
    let Tree { kustomize, top, .. } = Tree::of(overlay);
    let build = kustomize.with_supplier(Arc::new(Stock(top.with_file_name("base")))).build(&top);
    assert_eq!((build.extent, names(&build)), (Extent::Whole, vec!["in-one", "in-two", "web"]));
}

#[test]
fn entries_are_idle_or_matched() {
    let build =
        Tree::of("resources: [../base]\nimages:\n- {name: nginx, newTag: a}\n- {name: ngin, newTag: a}").build();
    assert_eq!(summary(&build.idle), ["kustomize/no-match prod/kustomization.yaml:4"]);
    assert_eq!(build.matched.iter().map(Place::line).collect::<Vec<_>>(), [3]);
}

#[test]
fn a_custom_resource_misses_a_hash_unless_it_is_configured() {
    let files = "\
resources: [release.yaml]
configMapGenerator: [{name: web}]
# file: prod/release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  releaseName: web
  chartRef: {kind: OCIRepository, name: web}
  valuesFrom:
  - {kind: Secret, name: web}
  - {kind: ConfigMap, name: web}
# file: prod/config.yaml
nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]";
    let expected = "kustomize/unhashed-reference prod/release.yaml:9 prod/kustomization.yaml:2";
    assert_eq!(summary(&Tree::of(files).build().remarks), [expected]);
    assert!(Tree::of(&format!("configurations: [config.yaml]\n{files}")).build().remarks.is_empty());
}

#[test]
fn a_port_that_a_merge_loses_is_warned_of() {
    let service =
        |ports: &str| format!("{{apiVersion: v1, kind: Service, metadata: {{name: a}}, spec: {{ports: [{ports}]}}}}");
    let warnings = |base: &str, patch: &str| {
        let files = format!("# file: prod/s.yaml\n{}\n# file: prod/p.yaml\n{}", service(base), service(patch));
        let build = Tree::of(&format!("resources: [s.yaml]\npatches: [{{path: p.yaml}}]\n{files}")).build();
        build.remarks.iter().map(|remark| format!("{} {}", remark.finding.rule(), remark.place)).collect::<Vec<_>>()
    };
    assert_eq!(warnings("{port: 80, protocol: TCP}", "{port: 80, name: b}"), ["kustomize/merge-drops prod/p.yaml:1"]);
    assert_eq!(warnings("{port: 80, name: b}", "{port: 80, protocol: TCP}"), ["kustomize/merge-drops prod/p.yaml:1"]);
    assert!(warnings("{port: 80, protocol: TCP}", "{port: 80, protocol: TCP, name: b}").is_empty());
}

#[test]
fn a_build_that_grows_without_bound_is_refused() {
    let level = |at: usize| {
        let side = |name: &str| {
            format!("# file: {name}{at}/kustomization.yaml\n{{resources: [../l{}], namePrefix: {name}}}\n", at + 1)
        };
        format!("# file: l{at}/kustomization.yaml\nresources: [../a{at}, ../b{at}]\n{}{}", side("a"), side("b"))
    };
    let bases = format!(
        "resources: [../l0]\n{}# file: l30/kustomization.yaml\nresources: [../base]",
        (0..30).map(level).collect::<String>()
    );
    let doubling = "- {source: {fieldPath: spec.template.spec.containers.0.image}, targets: [{select: {}, \
        fieldPaths: [spec.template.spec.containers.0.image], options: {delimiter: /, index: -1}}]}\n";
    let chain: String =
        (0..150).map(|at| format!("# file: c{at}/kustomization.yaml\nresources: [../c{}]\n", at + 1)).collect();
    for overlay in [
        bases,
        format!("resources: [../base]\nreplacements:\n{}", doubling.repeat(60)),
        format!("resources: [../c0]\n{chain}"),
    ] {
        let build = Tree::of(&overlay).build();
        assert_eq!(build.extent, Extent::Failed);
        assert!(build.remarks[0].finding.message.contains("limit"), "{}", build.remarks[0].finding.message);
    }
}

/// Each expectation is what kustomize 5.8.1 prints.
#[test]
fn rare_meetings_of_features_come_out_as_in_kustomize() {
    let last = |overlay: &str| Tree::of(overlay).build().objects.pop().unwrap().document;

    // Its own notes give a generated object annotations to add to.
    let plugin = "{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: a}, annotations: {a: b}, \
        fieldSpecs: [{path: metadata/annotations}]}";
    let annotated = last(&format!("configMapGenerator: [{{name: a}}]\ntransformers: ['{plugin}']"));
    assert_eq!(annotated.root().dig("metadata.annotations.a").str(), "b");

    // A folded text gains a line, unless vars have been looked for in it.
    let folded = "resources: [a.yaml]\n# file: prod/a.yaml\nkind: A\nmetadata:\n  name: a\n  labels:\n    a: >\n      x\n        y";
    assert_eq!(last(folded).root().dig("metadata.labels.a").str(), "x\n\n  y\n");
    let with_var = last(&format!("vars: [{{name: A, objref: {{kind: A, name: a}}}}]\n{folded}"));
    assert_eq!(with_var.root().dig("metadata.labels.a").str(), "x\n  y\n");

    // A number that a replacement has created becomes a string in any later strategic merge.
    let target = "{select: {}, fieldPaths: [spec.minReadySeconds], options: {create: true}}";
    let under =
        format!("resources: [../base]\nreplacements: [{{source: {{fieldPath: spec.replicas}}, targets: [{target}]}}]");
    let patch = "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}'}]";
    assert_eq!(last(&under).root().dig("spec.minReadySeconds").as_int(), Some(1));
    let patched = last(&format!("resources: [../under]\n{patch}\n# file: under/kustomization.yaml\n{under}"));
    assert_eq!(patched.root().dig("spec.minReadySeconds").as_str(), Some("1"));

    // A generator quotes what would be a map, and a tag stands in for quotes without keeping a string one.
    let over = |under: &str| {
        let patch = "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: 1}}'}]";
        let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: !!str 5}}";
        last(&format!(
            "resources: [../under]\n{patch}\n# file: under/kustomization.yaml\n{under}\n# file: under/a.yaml\n{object}"
        ))
    };
    assert_eq!(over("configMapGenerator: [{name: a, literals: ['b=c: d']}]").root().dig("data.b").as_str(), Some("1"));
    let merged = "resources: [a.yaml]\npatches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}'}]";
    assert_eq!(over(merged).root().dig("data.b").as_int(), Some(1));

    // Without its rank, a Namespace is sorted like any other kind of the core group.
    let order = "sortOptions: {order: legacy, legacySortOptions: {}}";
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}";
    assert_eq!(
        last(&format!("resources: [a.yaml, ../base]\n{order}\n# file: prod/a.yaml\n{namespace}")).kind(),
        "Namespace"
    );
}

/// kustomize 5.8.1 fails on the first two, and prints something odd for the others.
#[test]
fn slips_whose_outcome_is_erratic_are_handed_over() {
    let object = "# file: prod/a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [a]}}";
    let patch = "{apiVersion: v1, kind: Thing, metadata: {name: a}}";
    let exported = "{apiVersion: v1, kind: Thing, metadata: {name: b, annotations: {\
        internal.config.kubernetes.io/previousKinds: Thing, internal.config.kubernetes.io/previousNames: a, \
        internal.config.kubernetes.io/previousNamespaces: default}}}";
    let under = |base: &str, own: &str| {
        format!(
            "resources: [../under]\n{own}\n# file: under/kustomization.yaml\nresources: [../prod/a.yaml]\n{base}\n{object}"
        )
    };
    for overlay in [
        "configurations: [c.yaml]\n# file: prod/c.yaml\nimages: []\nimages: []".to_owned(),
        under(
            &format!("patches: [{{target: {{name: a}}, options: {{allowKindChange: true}}, patch: '{patch}'}}]"),
            "configMapGenerator: [{name: a, behavior: merge}]",
        ),
        "resources: [a.yaml]\n# file: prod/a.yaml\nkind: List".to_owned(),
        "resources: [a.yaml]\n# file: prod/a.yaml\n{kind: A, metadata: {name: a, annotations: {b: c}, annotations: {}}}".to_owned(),
        "transformers: ['{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, Prefix: b}']".to_owned(),
        format!("resources: [a.yaml]\npatches: [{{patch: '{patch}'}}]\n# file: prod/a.yaml\n{exported}"),
        "resources: [a.yaml]\npatches: [{patch: '{kind: A, metadata: {name: a}, $patch: delete}'}]\n\
         # file: prod/a.yaml\nkind: A\nmetadata: {name: a}\nmetadata: {name: b}"
            .to_owned(),
        "resources: [a.yaml]\nreplacements: [{source: {fieldPath: b.0}, targets: [{select: {}, fieldPaths: [b.*], \
         options: {delimiter: /, index: 1}}]}]\n# file: prod/a.yaml\n{kind: A, metadata: {name: a}, b: [c, d]}"
            .to_owned(),
        under(
            "replacements: [{sourceValue: '31', targets: [{select: {}, fieldPaths: [metadata.finalizers.0]}]}]",
            &format!("patches: [{{target: {{name: a}}, patch: '{patch}'}}]"),
        ),
    ] {
        let tree = Tree::of(&overlay);
        assert!(tree.kustomize.attempt(&tree.top, None).doubt.is_some(), "{overlay}");
    }
}
