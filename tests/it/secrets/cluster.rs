//! Rendering into, and comparing with, a real API server.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::teammate::{as_lines, data_of};
use super::{Teammate, assert_says, fixture, marked, secret};
use crate::support::{Cluster, Output};

struct Scene {
    cluster: Cluster,
    ann: Teammate,
}

impl Scene {
    fn kubectl(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        self.cluster.kubectl(&line.split_whitespace().collect::<Vec<_>>(), stdin).success()
    }

    fn apply(&self, path: &str, options: &str) {
        self.kubectl(&format!("apply -f - {options}"), self.ann.run(&format!("ksp render {path}")).success().bytes);
    }

    fn live(&self, name: &str) -> Vec<String> {
        as_lines(&data_of(&self.kubectl(&format!("get secret {name} -o json"), "").json()))
    }

    fn diff(&self, arguments: &str) -> Output {
        self.ann.run_with("KUBECONFIG", self.cluster.kubeconfig(), &format!("ksp diff {arguments}"))
    }
}

#[test]
fn the_real_server_agrees() {
    let Some(cluster) = Cluster::start() else { return };
    let scene = Scene { cluster, ann: Teammate::with_key() };
    values_of_the_stock_gpg_arrive(&scene);
    a_removed_key_leaves_and_anothers_stays(&scene);
    each_patch_leaves_no_difference(&scene);
    a_bypassed_render_is_reported(&scene);
    a_key_that_only_a_server_side_apply_deletes_is_shown(&scene);
    a_generated_secret_is_followed_across_its_hash(&scene);
    an_imported_repository_deploys_what_sops_decrypts(&scene);
}

fn a_key_that_only_a_server_side_apply_deletes_is_shown(scene: &Scene) {
    scene.kubectl("apply -f -", secret("moved", &["user: app", "extra: still-needed"]));
    scene.ann.write_encrypted("moved.yaml", secret("moved", &["user: app"]));
    assert_says(&scene.diff("moved.yaml").exits(1).stdout, &["- extra", "plaintext copy"]);
    scene.apply("moved.yaml", "--server-side");
    assert_eq!(scene.live("moved"), ["user=app"]);
    assert_says(&scene.diff("moved.yaml").success().stderr, &["plaintext copy", "kubectl annotate secret moved"]);
}

fn a_generated_secret_is_followed_across_its_hash(scene: &Scene) {
    scene.ann.write("mail/kustomization.yaml", "secretGenerator:\n- name: mail\n  literals: [USER=u, PASS=p]\n");
    scene.ann.run("ksp encrypt mail").success();
    scene.apply("mail", "--server-side");
    scene.ann.run("ksp rekey mail").success();
    scene.diff("mail").success();
    scene.ann.pipe("ksp set mail/kustomization.yaml PASS", "new").success();
    let shown = scene.diff("mail").exits(1).stdout;
    assert!(shown.contains("~ PASS") && !shown.contains("USER"), "{shown}");
}

fn an_imported_repository_deploys_what_sops_decrypts(scene: &Scene) {
    for scheme in ["age", "pgp"] {
        let Some(ann) = super::import::with_sops(scheme) else { return };
        let values = [r#"text: "né\t\"x\" #y\n\n""#, "pin: '004217'", "answer: 'no'"];
        super::import::encrypt(&ann, "db.yaml", secret(scheme, &values) + "data:\n  binary: AP+A\n");
        scene.kubectl("apply -f -", ann.run("sops decrypt db.yaml").success().bytes);
        let data = || data_of(&scene.kubectl(&format!("get secret {scheme} -o json"), "").json());
        let of_sops = data();
        scene.kubectl(&format!("delete secret {scheme}"), "");
        ann.run("ksp import").success();
        scene.kubectl("apply --server-side -f -", ann.run("ksp render").success().bytes);
        assert_eq!((data(), of_sops.len()), (of_sops, 4));
    }
}

fn values_of_the_stock_gpg_arrive(scene: &Scene) {
    let (ann, binary) = (&scene.ann, (0..=255).collect::<Vec<u8>>());
    let twice = BASE64_STANDARD.encode(ann.gpg_encrypt("--armor", "text\n\n"));
    let manifest =
        marked("stock", "binary", &ann.gpg_encrypt("", &binary)).replace("  name:", "  namespace: shop\n  name:");
    ann.write("app/a.yaml", format!("{manifest}  text: {twice}\nstringData:\n  empty: {}\n", ann.gpg_encrypt("", "")));
    ann.write("app/z.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n");
    ann.write_encrypted("app/layout.yaml", fixture("reported/layout.yaml"));
    scene.apply("app", "");
    let live = data_of(&scene.kubectl("get secret stock -n shop -o json", "").json());
    assert_eq!(live.into_values().collect::<Vec<_>>(), [binary, Vec::new(), b"text\n\n".to_vec()]);
    assert_eq!(scene.live("billing"), ["password=example-only", "user=invoicer"]);
    assert_eq!(scene.diff("app").success().stdout, "");
}

fn a_removed_key_leaves_and_anothers_stays(scene: &Scene) {
    for name in ["before.yaml", "after.yaml"] {
        scene.ann.write_encrypted(name, fixture(&format!("reported/{name}")));
    }
    for mode in ["--server-side=false", "--server-side"] {
        assert_says(&scene.diff("before.yaml").exits(1).stdout, &["is new", "+ retired"]);
        scene.apply("before.yaml", mode);
        scene.kubectl(r#"patch secret gateway -p {"stringData":{"theirs":"x"}}"#, "");
        assert_says(&scene.diff("after.yaml").exits(1).stdout, &["- retired", "theirs stays"]);
        scene.apply("after.yaml", mode);
        assert_eq!(scene.live("gateway"), ["current=example-two", "theirs=x"]);
        scene.diff("after.yaml").success();
        scene.kubectl("delete secret gateway", "");
    }
}

fn each_patch_leaves_no_difference(scene: &Scene) {
    for (format, kind) in [("json-patch", "json"), ("merge-patch", "merge")] {
        scene.ann.write_encrypted("patched.yaml", secret(kind, &["same: a", "changed: b", "removed: c"]));
        scene.apply("patched.yaml", "--server-side");
        let wanted =
            secret(kind, &["same: a", "changed: d", "added: ''"]).replace("  name:", "  labels: {a.b/c: d}\n  name:");
        scene.ann.write_encrypted("patched.yaml", wanted + "immutable: true\n");
        let patch = scene.diff(&format!("patched.yaml --format {format} --show-values")).exits(1).bytes;
        scene.kubectl(&format!("patch secret {kind} --type {kind} --patch-file /dev/stdin"), patch);
        assert_eq!(scene.live(kind), ["added=", "changed=d", "same=a"]);
        assert_eq!(scene.diff("patched.yaml").success().stdout, "");
    }
}

fn a_bypassed_render_is_reported(scene: &Scene) {
    scene.kubectl("apply -f -", scene.ann.write_encrypted("bypassed.yaml", secret("bypassed", &["a: b"])));
    assert_says(&scene.diff("bypassed.yaml").exits(1).stdout, &["holds ciphertext"]);
    scene.apply("bypassed.yaml", "");
    scene.diff("bypassed.yaml").success();
}
