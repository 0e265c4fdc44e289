//! Each value of a built object is located on the line that set it.

use super::generate;
use super::support::Tree;
use crate::builders::kustomize::soundness;
use crate::builders::{Build, Role};
use crate::document::{Document, FieldPath, New, Segment};

const CONTAINER: &str = "spec.template.spec.containers.0";

/// The place of a dotted path in the last object, with the text there.
fn located(tree: &Tree, build: &Build, path: &str, on_key: bool) -> String {
    let segment = |step: &str| step.parse().map_or_else(|_| Segment::Key(step.into()), Segment::Index);
    let path = FieldPath::from(path.replace('@', CONTAINER).split('.').map(segment).collect::<Vec<_>>());
    let place = build.objects.last().unwrap().locate(&tree.files, &path, on_key);
    format!("{place} {}", &place.source.text[place.span.range()])
}

fn assert_located(text: &str, expected: &[(&str, &str)]) {
    let tree = Tree::of(text);
    let build = tree.build();
    for (path, place) in expected {
        assert_eq!(located(&tree, &build, path.trim_end_matches(':'), path.ends_with(':')), *place, "{path}");
    }
}

#[test]
fn a_computed_value_is_where_the_kustomization_gives_it() {
    let overlay = "\
resources: [../base]
namespace: shop
namePrefix: prod-
labels:
- pairs: {tier: front}
images:
- name: nginx
  newTag: '1.27'
replicas:
- name: web
  count: 3";
    let expected = [
        ("metadata.namespace", "prod/kustomization.yaml:2 shop"),
        ("metadata.name", "prod/kustomization.yaml:3 prod-"),
        ("metadata.labels.tier:", "prod/kustomization.yaml:5 tier"),
        ("@.image", "prod/kustomization.yaml:8 '1.27'"),
        ("spec.replicas", "prod/kustomization.yaml:11 3"),
        ("@.args.0", "base/web.yaml:12 serve"),
    ];
    assert_located(overlay, &expected);
}

#[test]
fn a_name_that_is_bad_without_its_prefix_stays_in_its_file() {
    let tree = "resources: [a.yaml]\nnamePrefix: prod-\n# file: prod/a.yaml\nkind: Thing\nmetadata: {name: My_Name}";
    assert_located(tree, &[("metadata.name", "prod/a.yaml:2 My_Name")]);
}

#[test]
fn a_patch_has_what_it_sets_and_removes_but_not_what_it_repeats() {
    let overlay = "\
resources: [../base]
patches:
- path: patch.yaml
# file: prod/patch.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: web
        image: null
        tty: true";
    let expected = [
        ("@.tty", "prod/patch.yaml:10 true"),
        ("@.image", "prod/patch.yaml:9 image"),
        ("@.name", "base/web.yaml:10 web"),
        ("metadata.name", "base/web.yaml:4 web"),
        ("spec.selector", "base/web.yaml:5 spec"),
    ];
    assert_located(overlay, &expected);
}

#[test]
fn an_inline_patch_is_located_inside_its_string() {
    let overlay = r#"resources: [../base]
patches:
- target: {kind: Deployment}
  patch: |-

    - op: add
      path: /spec/pased
      value: "é"
    - {op: remove, path: /spec/replicas}
- target: {kind: Deployment}
  patch: "[{\"op\": \"add\",\n \"path\": \"/spec/n\",
    \"value\": 77}]""#;
    let expected = [
        ("spec.pased", "prod/kustomization.yaml:8 \"é\""),
        ("spec.pased:", "prod/kustomization.yaml:7 /spec/pased"),
        ("spec.replicas", "prod/kustomization.yaml:9 /spec/replicas"),
        ("spec.n", "prod/kustomization.yaml:12 77"),
    ];
    assert_located(overlay, &expected);
}

#[test]
fn a_generated_key_is_at_its_literal_or_its_line() {
    let overlay = "\
configMapGenerator:
- name: settings
  literals: [a=1]
  envs: [more.env]
# file: prod/more.env
# note
  b=2";
    let expected = [
        ("data.a:", "prod/kustomization.yaml:3 a=1"),
        ("data.b:", "prod/more.env:2 b"),
        ("metadata.name", "prod/kustomization.yaml:2 settings"),
    ];
    assert_located(overlay, &expected);
}

#[test]
fn a_value_from_a_secret_keeps_its_line_and_stays_hidden() {
    let overlay = "\
resources: [../base, secret.yaml]
replacements:
- source: {kind: Secret, fieldPath: stringData.token}
  targets:
  - select: {kind: Deployment}
    fieldPaths: ['spec.template.spec.containers.[name=web].args.0']
# file: prod/secret.yaml
{apiVersion: v1, kind: Secret, metadata: {name: db},
  stringData: {token: hunter2}}";
    assert_located(overlay, &[("@.args.0", "prod/secret.yaml:2 hunter2")]);
    assert!(Tree::of(overlay).build().objects.last().unwrap().document.is_sensitive());
}

#[test]
fn a_composed_kustomization_keeps_the_origins_of_its_parts() {
    let tree = Tree::of("resources: []\n# file: flux.yaml\ntargetNamespace: shop");
    let source = tree.files.read(&tree.top.with_file_name("flux.yaml")).unwrap();
    let mut flux = crate::yaml::documents(&source.text).next().unwrap();
    flux.stamp(source.id);
    let mut settings = Document::new(New::MAP);
    settings.set(settings.root_id(), "namespace", flux.root().get("targetNamespace"));
    let resources = settings.set(settings.root_id(), "resources", New::LIST);
    settings.push(resources, "../base");
    let build = tree.kustomize.build_as(&tree.top, &settings);
    assert_eq!(located(&tree, &build, "metadata.namespace", false), "flux.yaml:1 shop");
}

#[test]
fn a_kustomization_names_the_files_of_its_plugins_too() {
    let overlay = "\
resources: [../base, 'https://example.com/a.yaml']
transformers: [steps]
secretGenerator: [{name: a, files: [key=tls.key]}]
# file: prod/steps/kustomization.yaml
resources: [step.yaml]
# file: prod/steps/step.yaml
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: patch.yaml}";
    let tree = Tree::of(overlay);
    let kustomization = tree.kustomize.kustomization(&tree.top).unwrap();
    let names =
        kustomization.references.iter().map(|named| (named.path.file_name().unwrap().to_str().unwrap(), named.role));
    let expected = [
        ("base", Role::Folder),
        ("tls.key", Role::Data),
        ("patch.yaml", Role::Patch),
        ("step.yaml", Role::Data),
        ("steps", Role::Folder),
    ];
    assert_eq!(names.collect::<Vec<_>>(), expected);
}

#[test]
fn damaged_trees_give_sound_builds() {
    let count = std::env::var("SOUNDNESS_TREES").map_or(150, |count| count.parse().unwrap());
    for seed in 0..count {
        let (mut tree, mut rng) = (generate::tree(seed), fastrand::Rng::with_seed(seed));
        (0..seed % 4).for_each(|_| generate::damage(&mut rng, &mut tree));
        soundness::assert_on(&generate::joined(&tree));
    }
}
