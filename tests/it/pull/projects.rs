//! CRDs from the index, from `crd-sources` and from the catalog.

use super::world::{World, crd, errors, object};

const CERT_MANAGER: &str = "cert-manager/cert-manager";

fn certificate(version: &str, field: &str) -> String {
    object(&format!("cert-manager.io/{version}"), "Certificate", field)
}

fn release(world: &World, tag: &str, version: &str, field: &str) {
    let text = crd(&format!("cert-manager.io/{version}"), "Certificate", field);
    world.release(CERT_MANAGER, tag, &[("deploy/crds/certificates.yaml", &text)]);
}

#[test]
fn the_newest_release_judges_and_a_second_pull_changes_nothing() {
    let world = World::with(&[("a.yaml", &certificate("v1", "days")), ("b.yaml", &certificate("v1", "dasy"))]);
    release(&world, "v1.9.0", "v1", "hours");
    release(&world, "v1.10.0", "v1", "days");
    release(&world, "v2.0.0-rc.1", "v1", "years");
    assert!(world.run("ksplint check").success().stdout.contains("ksplint pull"));
    world.pull().success();
    let report = world.check().exits(1);
    assert_eq!((errors(&report), report.count("unchecked")), (vec!["b.yaml:5".to_owned()], 0));
    assert!(report.stdout.contains("github.com/cert-manager/cert-manager v1.10.0"), "{}", report.stdout);
    world.tree.pipe("ksplint check -", certificate("v1", "dasy")).exits(1);

    let stored = world.stored();
    assert!(stored.keys().eq([".ksp/crds/cert-manager.io_Certificate.crd", ".ksp/pull.lock"]));
    assert!(!stored.values().any(|text| text.contains("prose")));
    assert!(world.pull().success().stdout.contains("nothing has changed"));
    assert_eq!(world.stored(), stored);

    world.tree.run("rm a.yaml b.yaml").success();
    world.pull().success();
    assert!(world.stored().keys().eq([".ksp/pull.lock"]));
}

#[test]
fn a_guess_gives_no_error_where_an_older_release_takes_the_object() {
    let world = World::with(&[("a.yaml", &certificate("v1beta1", "weeks")), ("b.yaml", &certificate("v1", "hours"))]);
    release(&world, "v0.1.0", "v1beta1", "months");
    release(&world, "v0.2.0", "v1beta1", "weeks");
    release(&world, "v1.0.0", "v1", "hours");
    release(&world, "v1.1.0", "v1", "days");
    world.pull().success();
    assert_eq!(world.check().success().count("unchecked"), 0);
    world.tree.write("a.yaml", certificate("v1beta1", "months"));
    world.tree.write("b.yaml", certificate("v2", "days"));
    assert_eq!(errors(&world.check()), ["a.yaml:5"]);
}

#[test]
fn a_field_that_no_release_knows_may_be_a_forks() {
    let world = World::with(&[("a.yaml", &certificate("v1", "days"))]);
    release(&world, "v1.0.0", "v1", "days");
    world.pull().success();
    world.tree.write("a.yaml", certificate("v1", "quantum"));
    world.tree.write("b.yaml", certificate("v1", "dasy"));
    assert_eq!(errors(&world.check()), ["a.yaml:5", "b.yaml:5"]);
    world.pull().success();
    let report = world.check();
    assert!(errors(&report) == ["b.yaml:5"] && report.stdout.contains("may have a fork"), "{}", report.stdout);
}

#[test]
fn a_missing_field_may_be_filled_in_and_a_group_of_openshift_may_have_any_name() {
    let group = "{apiVersion: user.openshift.io/v1, kind: Group, metadata: {name: a_b}}";
    let world = World::with(&[("a.yaml", &certificate("v1", "days")), ("b.yaml", group)]);
    let strict = crd("cert-manager.io/v1", "Certificate", "days").replace("description: Much prose.", "required: [x]");
    world.release(CERT_MANAGER, "v1.0.0", &[("deploy/crds/certificates.yaml", &strict)]);
    let schema = ("openshift/v4.15-strict/group_user.openshift.io_v1.json", r#"{"type": "object"}"#);
    world.release("datreeio/CRDs-catalog", "v1", &[schema]);
    world.pull().success();
    assert_eq!(world.check().findings(), ["a.yaml:4 warning custom/required"]);
}

#[test]
fn a_pinned_release_judges_until_the_pin_moves() {
    let application = |tag: &str| {
        format!(
            "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: a, namespace: a}}\n\
             spec: {{url: \"https://github.com/{CERT_MANAGER}.git\", ref: {{tag: {tag}}}}}\n"
        )
    };
    let world = World::with(&[("a.yaml", &certificate("v1", "days")), ("pin.yaml", &application("v1.1.0"))]);
    world.release("fluxcd/source-controller", "v1.0.0", &[]);
    world.release("datreeio/CRDs-catalog", "v1", &[]);
    release(&world, "v1.1.0", "v1", "hours");
    release(&world, "v1.2.0", "v1", "days");
    assert!(world.pull().success().stdout.contains("No CRD was found for GitRepository.source.toolkit.fluxcd.io"));
    assert_eq!(errors(&world.check()), ["a.yaml:5"]);
    world.tree.write("pin.yaml", application("v1.2.0"));
    assert!(world.check().success().stdout.contains("has moved past"));
    world.pull().success();
    assert!(!world.check().success().stdout.contains("has moved past"));
}

#[test]
fn a_kind_that_its_project_has_dropped_comes_from_the_last_release_with_it() {
    let world = World::with(&[("a.yaml", &certificate("v1", "days"))]);
    for minor in 0..12 {
        match minor {
            2 => release(&world, "v1.2.0", "v1", "hours"),
            3 | 4 => release(&world, &format!("v1.{minor}.0"), "v1", "days"),
            _ => world.release(CERT_MANAGER, &format!("v1.{minor}.0"), &[("deploy/crds/certificates.yaml", "")]),
        }
    }
    world.pull().success();
    assert!(world.stored()[".ksp/crds/cert-manager.io_Certificate.crd"].contains("ksp/release: v1.4.0"));
    assert_eq!(world.check().success().count("unchecked"), 0);
}

#[test]
fn a_row_may_pass_over_old_tags_or_name_a_file_for_each_group() {
    let (hive, bucket) = (("hive.openshift.io/v1", "ClusterPool"), ("s3.aws.upbound.io/v1", "Bucket"));
    let world =
        World::with(&[("a.yaml", &object(hive.0, hive.1, "size")), ("b.yaml", &object(bucket.0, bucket.1, "sise"))]);
    world.release("openshift/hive", "v1.0.0", &[("config/crds/pools.yaml", &crd(hive.0, hive.1, "size"))]);
    world.release("openshift/hive", "latest", &[("config/crds/pools.yaml", &crd(hive.0, hive.1, "size"))]);
    let file = ("package/crds/s3.aws.upbound.io_buckets.yaml", &*crd(bucket.0, bucket.1, "size"));
    world.release("crossplane-contrib/provider-upjet-aws", "v1.0.0", &[file]);
    world.pull().success();
    assert!(world.stored()[".ksp/crds/hive.openshift.io_ClusterPool.crd"].contains("ksp/release: HEAD"));
    assert_eq!(errors(&world.check()), ["b.yaml:5"]);
}

#[test]
fn a_pin_does_not_hold_for_what_is_archived_or_packaged() {
    let sync = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a, namespace: argocd}}\nspec:\n  sources:\n  \
         - {{repoURL: 'https://github.com/shop/cluster', path: apps}}\n  \
         - {{repoURL: 'https://github.com/{CERT_MANAGER}', targetRevision: v1.0.0, path: deploy/crds}}\n"
    );
    let package = "{apiVersion: meta.pkg.crossplane.io/v1, kind: Configuration, metadata: {name: a}}";
    let world = World::with(&[
        ("sync.yaml", &sync),
        ("apps/old.yaml", &certificate("v1beta1", "days")),
        ("archive/old.yaml", &certificate("v1beta1", "days")),
        ("archive/typo.yaml", &certificate("v1", "dasy")),
        ("package/crossplane.yaml", package),
        ("package/apis/other.yaml", &certificate("v1", "hours")),
    ]);
    world.release("argoproj/argo-cd", "v1.0.0", &[]);
    world.release("datreeio/CRDs-catalog", "v1", &[]);
    release(&world, "v1.0.0", "v1", "days");
    world.pull().success();
    let report = world.check();
    assert_eq!(errors(&report), ["apps/old.yaml:1", "archive/typo.yaml:5"]);
    assert!(report.stdout.contains("no sync deploys this") && report.stdout.contains("a Crossplane package may be"));
}

#[test]
fn a_repackaged_chart_pins_no_release() {
    let application = |publisher: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a, namespace: argocd}}\n\
             spec: {{source: {{repoURL: 'ftp://{publisher}', chart: cert-manager, targetRevision: 1.0.0}}}}\n"
        )
    };
    for (publisher, field) in [("jetstack", "hours"), ("bitnami", "days")] {
        let world = World::with(&[("a.yaml", &certificate("v1", field)), ("sync.yaml", &application(publisher))]);
        release(&world, "v1.0.0", "v1", "hours");
        release(&world, "v1.1.0", "v1", "days");
        world.pull().exits(2);
        assert!(world.stored()[".ksp/crds/cert-manager.io_Certificate.crd"].contains(field), "{publisher}");
    }
}

#[test]
fn a_source_that_fails_is_named_and_costs_no_other() {
    let scaled = object("keda.sh/v1alpha1", "ScaledObject", "most");
    let world = World::with(&[("a.yaml", &certificate("v1", "days")), ("b.yaml", &scaled)]);
    world.release("datreeio/CRDs-catalog", "v1", &[]);
    release(&world, "v1.0.0", "v1", "days");
    assert!(world.pull().exits(2).stderr.contains("ksplint: crds https://github.com/kedacore/keda: git says"));
    assert_eq!(world.check().count("unchecked"), 1);

    let stored = world.stored();
    release(&world, "v1.0.0", "v1", "anything");
    assert!(world.pull().exits(2).stderr.contains("the digest of v1.0.0 has changed"));
    assert_eq!(world.stored(), stored);
}

#[test]
fn what_the_catalog_refuses_is_a_warning_that_names_it() {
    let world = World::with(&[("a.yaml", &object("example.com/v1", "Queue", "sise"))]);
    let schema = r#"{"type": "object", "properties": {"spec": {"type": "object", "additionalProperties": false,
        "properties": {"size": {"type": "integer"}}}}}"#;
    world.release("datreeio/CRDs-catalog", "v1", &[("example.com/queue_v1.json", schema)]);
    world.pull().success();
    let report = world.check().success();
    assert!(report.findings()[0].starts_with("a.yaml:5 warning") && report.stdout.contains("CRDs-catalog"));
    assert_eq!(report.count("unchecked"), 0);
}

#[test]
fn the_configuration_adds_sources_whose_addresses_stay_data() {
    let world = World::with(&[("a.yaml", &object("shop.example.com/v1", "Queue", "sise"))]);
    let escaping = crd("shop.example.com/v1", "../../../Out", "size");
    let queue = crd("shop.example.com/v1", "Queue", "size");
    world.release("shop/queues", "one", &[("crds/queue.yaml", &queue), ("crds/out.yaml", &escaping)]);
    world.release("datreeio/CRDs-catalog", "v1", &[]);
    let pull = |repository: &str, reference: &str| {
        let source =
            format!("{{groups: ['*.example.com'], repository: '{repository}', paths: [crds], ref: '{reference}'}}");
        world.tree.write(".ksp.yaml", format!("crd-sources: [{source}]"));
        world.pull()
    };
    for repository in ["--upload-pack=false", "ext::false", "ssh://-oProxyCommand=false/a"] {
        assert!(pull(repository, "one").exits(2).stderr.contains("is not a plain URL"));
    }
    assert!(pull("https://github.com/shop/queues", "--help").exits(2).stderr.contains("has no tag or branch"));
    pull("https://github.com/shop/queues", "one").success();
    assert_eq!(errors(&world.check()), ["a.yaml:5"]);
    assert_eq!(world.stored().len(), 2);
}

#[test]
fn nothing_is_written_if_one_file_cannot_be() {
    let world = World::with(&[("a.yaml", &certificate("v1", "days")), (".ksp/crds", "in the way")]);
    release(&world, "v1.0.0", "v1", "days");
    assert!(world.pull().exits(2).stderr.contains("cannot write into .ksp"));
    assert_eq!(world.stored().len(), 1);
    world.tree.run("rm -r .ksp/crds").success();
    std::os::unix::fs::symlink(world.outside.path(""), world.tree.path(".ksp/crds")).unwrap();
    assert!(world.pull().exits(2).stderr.contains("is a link"));
    assert!(!world.outside.path("cert-manager.io_Certificate.crd").exists());
}
