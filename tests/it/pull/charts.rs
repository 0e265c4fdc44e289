//! Charts from HTTP, OCI and git, and remote bases.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use super::world::{World, crd, errors, object};
use crate::support::{config_map, have};

const QUEUE: &str = "example.com/v1";

/// A chart that installs the CRD of Queue, and a ConfigMap whose name is a value.
fn chart(version: &str, field: &str) -> [(&'static str, String); 4] {
    [
        ("queues/Chart.yaml", format!("apiVersion: v2\nname: queues\nversion: {version}\n")),
        ("queues/values.yaml", "name: fine\n".into()),
        ("queues/templates/map.yaml", config_map("{{ .Values.name }}")),
        ("queues/templates/crd.yaml", crd(QUEUE, "Queue", field)),
    ]
}

/// Packs the chart into the folder `web`, and returns the archive's path.
fn publish(world: &World, version: &str, field: &str) -> String {
    chart(version, field).iter().for_each(|(name, text)| world.outside.write(name, text));
    let [chart, web] = ["queues", "web"].map(|name| world.outside.path(name).display().to_string());
    world.run(&format!("helm package {chart} --destination {web}")).success();
    world.run(&format!("helm repo index {web}")).success();
    format!("{web}/queues-{version}.tgz")
}

/// A tree that has a Queue, and whose upstreams have no CRDs of Flux or Argo CD.
fn world() -> World {
    let world = World::with(&[("queue.yaml", &object(QUEUE, "Queue", "size"))]);
    for name in ["fluxcd/source-controller", "fluxcd/helm-controller", "argoproj/argo-cd", "datreeio/CRDs-catalog"] {
        world.release(name, "v1.0.0", &[]);
    }
    world
}

fn helm_release(url: &str, version: &str, name: &str) -> String {
    let kind = if url.starts_with("oci:") { "oci" } else { "default" };
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: queues, namespace: shop}}\nspec:\n  \
         values: {{name: {name}}}\n  interval: 1h\n  chart:\n    spec:\n      chart: queues\n      version: \"{version}\"\n      \
         sourceRef: {{kind: HelmRepository, name: shop}}\n---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n\
         metadata: {{name: shop, namespace: shop}}\nspec: {{type: {kind}, url: \"{url}\"}}\n"
    )
}

/// The chart's CRD judges the tree's Queue, and the chart is rendered with the tree's values.
#[track_caller]
fn assert_is_used(world: &World, with_name: impl Fn(&str) -> String) {
    world.tree.write("release.yaml", with_name("fine"));
    world.pull().success();
    assert!(world.stored()[".ksp/crds/example.com_Queue.crd"].contains("size"));
    world.check().success();
    world.tree.write("release.yaml", with_name("Not_Fine"));
    world.tree.write("typo.yaml", object(QUEUE, "Queue", "sise"));
    let found = errors(&world.check());
    assert!(found.len() == 2 && found[0].starts_with("release.yaml:") && found[1] == "typo.yaml:5", "{found:?}");
    world.tree.run("rm typo.yaml").success();
}

#[test]
fn a_chart_from_a_repository_is_locked_and_no_credential_is_kept() {
    if !have(&["helm"]) {
        return;
    }
    let world = world();
    let url = format!("http://me:hunter2@{}", world.serve());
    publish(&world, "1.0.0", "size");
    publish(&world, "1.1.0", "length");
    assert_is_used(&world, |name| helm_release(&url, "1.0.0", name));
    let stored = world.stored();
    assert!(!stored.values().any(|text| text.contains("hunter2")));

    world.tree.write("release.yaml", helm_release(&url, "1.1.0", "fine"));
    assert!(world.check().success().stdout.contains("has moved past the lock, which has 1.0.0"));
    world.tree.write("release.yaml", helm_release(&url, "1.0.0", "fine"));
    publish(&world, "1.0.0", "tampered");
    assert!(world.pull().exits(2).stderr.contains("the digest of 1.0.0 has changed"));
    assert_eq!(world.stored(), stored);

    world.tree.write("release.yaml", helm_release(&format!("{url}/absent"), "1.0.0", "fine"));
    let failed = world.pull().exits(2);
    assert!(failed.stderr.contains("/absent/queues 1.0.0: helm says") && !failed.stderr.contains("hunter2"));
}

#[test]
fn a_chart_is_pulled_for_a_kustomization_and_as_a_dependency() {
    if !have(&["helm"]) {
        return;
    }
    let world = world();
    let url = format!("http://{}", world.serve());
    publish(&world, "1.0.0", "size");
    let inflated = |name: &str| {
        format!("helmCharts:\n- {{name: queues, repo: '{url}', version: 1.0.0,\n   valuesInline: {{name: {name}}}}}\n")
    };
    let parent = format!(
        "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{{name: queues, repository: '{url}', version: ~1.0}}]\n"
    );
    world.tree.write("overlay/kustomization.yaml", inflated("Not_Fine"));
    world.tree.write("shop/Chart.yaml", parent);
    world.tree.write("shop/values.yaml", "queues:\n  name: Not_Fine\n");
    assert_eq!(world.check().success().count("unchecked"), 3);
    world.pull().success();
    assert_eq!(errors(&world.check()), ["overlay/kustomization.yaml:3", "shop/values.yaml:2"]);
}

#[test]
fn a_pulled_chart_may_give_releases_and_applications() {
    if !have(&["helm"]) {
        return;
    }
    let world = world();
    let url = format!("http://{}", world.serve());
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n";
    let inner = helm_release(&url, "1.0.0", " {{ .Values.name }} ").replace("name: queues", "name: inner");
    publish(&world, "1.0.0", "size");
    world.outside.write("queues/templates/more.yaml", format!("{inner}---\n{application}"));
    publish(&world, "2.0.0", "length");
    world.tree.write("release.yaml", helm_release(&url, "2.0.0", "fine"));
    world.pull().success();
    assert!(world.stored()[".ksp/pull.lock"].contains("\"version\": \"1.0.0\""));
    assert!(world.check().success().stdout.contains("a chart's Applications is not followed"));
}

#[test]
fn an_archive_or_a_name_cannot_lead_out_of_the_cache() {
    if !have(&["helm"]) {
        return;
    }
    let world = world();
    let url = format!("http://{}", world.serve());
    let archive = publish(&world, "1.0.0", "size");
    let escaping = format!("tar czPf {archive} --transform s,values.yaml,../../../escaped, queues");
    world.outside.run(&escaping).success();
    world.tree.write("release.yaml", helm_release(&url, "1.0.0", "fine"));
    assert!(world.pull().exits(2).stderr.contains("queues 1.0.0: helm says"));
    assert_eq!(world.outside.run("find . -name escaped -o -path ./cache/*.tgz").stdout, "");
    world.tree.write("release.yaml", helm_release(&url, "1.0.0", "fine").replace("chart: queues", "chart: --untar"));
    assert!(world.pull().exits(2).stderr.contains("not the name of a chart"));
}

/// A real OCI registry, which ends with the test.
struct Registry(Child);

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_chart_comes_from_a_registry_by_a_range() {
    if !have(&["helm", "docker-registry"]) {
        return;
    }
    let world = world();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let config = format!("version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp: {{addr: \"{address}\"}}\n");
    world.outside.write("registry.yaml", config);
    let mut command = world.outside.command("docker-registry");
    let mut registry =
        Registry(command.args(["serve", "registry.yaml"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while TcpStream::connect(address).is_err() {
        assert!(registry.0.try_wait().unwrap().is_none(), "the registry has ended");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let url = format!("oci://{address}/charts");
    world.run(&format!("helm push --plain-http {} {url}", publish(&world, "1.2.0", "size"))).success();
    assert_is_used(&world, |name| helm_release(&url, "1.x", name));
    assert!(world.stored()[".ksp/pull.lock"].contains("\"version\": \"1.2.0\""));
    assert_is_used(&world, |name| {
        format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: queues, namespace: shop}}\n\
             spec: {{chartRef: {{kind: OCIRepository, name: queues}}, values: {{name: {name}}}}}\n---\n\
             apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {{name: queues, namespace: shop}}\n\
             spec: {{url: '{url}/queues', ref: {{tag: 1.2.0}}}}\n"
        )
    });
}

#[test]
fn a_chart_comes_from_git() {
    if !have(&["helm"]) {
        return;
    }
    let (world, files) = (world(), chart("1.0.0", "size"));
    world.release("shop/charts", "v1.0.0", &files.each_ref().map(|(name, text)| (*name, text.as_str())));
    assert_is_used(&world, |name| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: queues, namespace: argocd}}\nspec:\n  \
             project: default\n  destination: {{name: in-cluster, namespace: shop}}\n  source:\n    \
             repoURL: https://github.com/shop/charts\n    targetRevision: v1.0.0\n    path: queues\n    \
             helm: {{valuesObject: {{name: {name}}}}}\n"
        )
    });
}

#[test]
fn remote_bases_are_followed_and_their_links_stay_in_the_cache() {
    if !have(&["curl"]) {
        return;
    }
    let world = world();
    world.outside.write("web/map.yaml", config_map("served"));
    let inner = format!("resources: [crd.yaml, 'http://{}/map.yaml?token=hunter2']", world.serve());
    world.release("shop/inner", "v1", &[("kustomization.yaml", &inner), ("crd.yaml", &crd(QUEUE, "Queue", "size"))]);
    world.outside.write("github/shop/outer/base/kustomization.yaml", "resources: ['github.com/shop/inner?ref=v1']");
    std::os::unix::fs::symlink("../../../gitconfig", world.outside.path("github/shop/outer/link")).unwrap();
    world.release("shop/outer", "v2", &[]);
    let overlay = "resources: ['https://github.com/shop/outer//base?ref=v2']";
    world.tree.write("app/kustomization.yaml", overlay);
    assert!(!world.pull().success().stderr.contains("hunter2"));
    assert!(!world.stored().values().any(|text| text.contains("hunter2")));
    assert_eq!(world.outside.run("find cache -type l").stdout, "");
    let report = world.check().success();
    assert_eq!([report.count("objects"), report.count("unchecked")], [3, 0]);

    world.outside.run("rm -r cache").success();
    assert!(world.check().success().stdout.contains("not in this machine's cache"));
}

#[test]
fn a_pipe_is_refused_where_it_would_be_read_twice() {
    let world = World::with(&[("kustomization.yaml", "resources: ['https://github.com/shop/base?ref=v1']")]);
    assert!(world.run("ksplint pull . -").exits(2).stderr.contains("use a file"));
}

#[test]
fn a_download_past_the_limit_is_refused() {
    if !have(&["curl"]) {
        return;
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let entry = format!("resources: ['http://{}/huge.yaml']", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        std::io::Write::write_all(&mut stream, b"HTTP/1.1 200 OK\r\nContent-Length: 999999999\r\n\r\n").unwrap();
        std::io::copy(&mut stream, &mut std::io::sink())
    });
    let failed = World::with(&[("kustomization.yaml", &entry)]).pull().exits(2);
    assert!(failed.stderr.contains("huge.yaml: curl says") && failed.stderr.contains("size"), "{}", failed.stderr);
}
