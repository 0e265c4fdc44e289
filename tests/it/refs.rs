//! Checks across files. The rules' own examples cover the plain cases.

use crate::support::{Folder, config_map, deployment};

fn wanting(reference: &str) -> String {
    format!(
        "{}        env:\n        - name: MODE\n          valueFrom:\n            {reference}\n",
        deployment("web", "web")
    )
}

#[test]
fn the_nearest_namesake_decides_on_a_key() {
    let settings = |key: &str| format!("{}data: {{{key}: x}}\n", config_map("settings"));
    let web = wanting("configMapKeyRef: {name: settings, key: mode}");
    let folder = Folder::with(&[
        ("a/web.yaml", &web),
        ("a/settings.yaml", &settings("mode")),
        ("b/web.yaml", &web),
        ("b/settings.yaml", &settings("other")),
    ]);
    assert_eq!(folder.check("").success().findings(), ["b/web.yaml:20 warning refs/missing-key"]);
}

#[test]
fn without_positive_evidence_there_is_no_finding() {
    let settings = format!(
        "{}  namespace: other\ndata: {{other: x}}\n---\n{}data: {{other: x}}\n",
        config_map("settings"),
        config_map("flags")
    );
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\nspec:\n  selector: {app: db}\n  ports: [{port: 80, targetPort: sql}]\n";
    for reference in [
        "configMapKeyRef: {name: settings, key: mode}",
        "configMapKeyRef: {name: flags, key: mode, optional: true}",
        "secretKeyRef: {name: flags, key: mode}",
    ] {
        let folder =
            Folder::with(&[("web.yaml", &wanting(reference)), ("settings.yaml", &settings), ("db.yaml", service)]);
        assert_eq!(folder.check("").findings(), [""; 0], "{reference}");
    }
}

#[test]
fn an_encrypted_secret_has_its_keys_checked() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\ndata:\n  user: ENC[AES256_GCM,data:Tr7o]\nsops: {version: 3.9.0}\n";
    let folder =
        Folder::with(&[("web.yaml", &wanting("secretKeyRef: {name: login, key: password}")), ("login.yaml", secret)]);
    assert_eq!(
        folder.check("").success().findings(),
        ["login.yaml:6 warning unchecked/sops", "web.yaml:20 warning refs/missing-key"]
    );
}

#[test]
fn a_route_names_a_port_of_its_service() {
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80, targetPort: 8080}]}\n";
    let route = "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\nmetadata: {name: web}\nspec:\n  rules:\n  - backendRefs:\n    \
                 - {name: web, port: 80}\n    - {name: web, port: 8080}\n    - {name: web, namespace: other, port: 1}\n";
    let folder = Folder::with(&[("route.yaml", route), ("service.yaml", service)]);
    assert_eq!(folder.check("--unknown-kinds allow").findings(), ["route.yaml:8 warning refs/backend-port"]);
}

#[test]
fn only_what_is_deployed_together_makes_a_duplicate() {
    let settings = config_map("settings");
    let folder = Folder::with(&[("a/one.yaml", &settings), ("a/two.yaml", &format!("{settings}---\n{settings}"))]);
    assert_eq!(folder.check("").findings(), ["a/two.yaml:9 warning refs/duplicate"]);
}
