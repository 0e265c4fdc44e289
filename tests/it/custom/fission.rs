use super::{check, queue_crd, rules};
use crate::support::Folder;

fn object(kind: &str, metadata: &str, spec: &str) -> String {
    format!("apiVersion: fission.io/v1\nkind: {kind}\nmetadata: {{name: hello, {metadata}}}\nspec: {{{spec}}}\n")
}

fn function(metadata: &str, spec: &str) -> String {
    object(
        "Function",
        metadata,
        &format!("environment: {{namespace: shop}}, package: {{}}, InvokeStrategy: {{}}, {spec}"),
    )
}

#[test]
fn an_unknown_namespace_is_not_guessed() {
    let folder = Folder::with(&[("hello.yaml", &function("", ""))]);
    assert_eq!(rules(&folder.run("ksplint check --format json").success()), ["warning unchecked/fission-namespace"]);
    assert_eq!(rules(&folder.run("ksplint check --format json -n shop")), [""; 0]);
    assert_eq!(rules(&folder.run("ksplint check --format json -n billing")), ["error fission/cross-namespace"]);
    check(&function("", "secrets: [{namespace: billing, name: key}]"), "").exits(1);
}

#[test]
fn later_fields_and_kinds_are_accepted() {
    let route = "functionref: {type: name, name: a}, relativeurl: /a, routeConfig: {provider: gateway, gateway: {parentRefs: [{name: a}]}}";
    for manifest in [
        function("namespace: shop", "streaming: {protocol: sse}, tool: {description: a, inputSchema: {type: object}}"),
        object("Package", "", "environment: {namespace: ''}, deployment: {type: oci, oci: {image: hello}}"),
        object("HTTPTrigger", "", route),
        object("FissionTenant", "", "namespace: shop"),
    ] {
        assert_eq!(rules(&check(&manifest, "")), [""; 0], "{manifest}");
    }
}

#[test]
fn a_crd_replaces_the_schema_and_not_the_webhook() {
    let crd = queue_crd("{type: object, x-kubernetes-preserve-unknown-fields: true}");
    let crd = crd.replace("example.com", "fission.io").replace("Queue", "Function").replace("queues", "functions");
    let manifest = function("namespace: shop", "novel: true, podspec: {containers: [], hostPID: true}");
    assert_eq!(rules(&check(&manifest, &crd)), ["error fission/host-access"]);
    assert!(rules(&check(&manifest, "")).contains(&"error schema/unknown-field".into()));
}

#[test]
fn a_dead_trigger_is_a_warning_that_names_its_condition() {
    let routed = "functionref: {type: name, name: a}, relativeurl: /a";
    for (kind, spec, reason) in [
        ("TimeTrigger", "functionref: {type: name, name: a}, cron: TZ=UTC".into(), "`Scheduled` False (InvalidCron)"),
        (
            "HTTPTrigger",
            format!("{routed}, corsConfig: {{maxAge: '600'}}"),
            "`RouteAdmitted` False (InvalidCorsConfig)",
        ),
        ("HTTPTrigger", format!("{routed}, corsConfig: {{allowOrigins: ['localhost:3000']}}"), "(InvalidCorsConfig)"),
        ("HTTPTrigger", format!("{routed}, ingressconfig: {{path: '/(?i)a'}}"), "(InvalidIngressConfig)"),
        ("HTTPTrigger", format!("{routed}, ingressconfig: {{host: '*.example.com'}}"), "(InvalidIngressConfig)"),
    ] {
        let output = check(&object(kind, "", &spec), "").success();
        assert!(output.stdout.contains(reason) && output.stdout.contains("will be dead"), "{}", output.stdout);
    }
}

#[test]
fn a_package_without_a_build_status_is_patched_before_the_schema_sees_it() {
    let package = object("Package", "", "deployment: {literal: \"aGVs\\nbG8=\"}");
    assert_eq!(rules(&check(&package, "")), [""; 0]);
    check(&(package + "status: {buildstatus: none}\n"), "").exits(1);
}

#[test]
fn a_spec_folder_is_judged_as_the_cli_sends_it() {
    let hello = "kind: ArchiveUploadSpec\nname: code\ninclude: ['*.js']\n---\n\
                 kind: Environment\nmetadata: {name: node, creationTimestamp: null}\n\
                 spec: {version: 3, runtime: {image: node}, resources: {limits: {cpu: 0.5}}}\n---\n\
                 kind: Package\nmetadata: {name: hello}\nspec: {environment: {name: node}, source: {url: 'archive://code', checksum: {}}}\n---\n\
                 kind: Function\nmetadata: {name: hello}\nspec:\n  Environment: {name: node}\n  package: {packageref: {name: hello}}\n  \
                 secrets: [{name: key, namespace: ''}]\n  functiontimeout: 60\n---\n\
                 kind: HTTPTrigger\nmetadata: {name: hello}\nspec: {prefix: /hello, method: '', functionref: {type: name, name: hello}}\n";
    let config = "kind: DeploymentConfig\nname: shop\nuid: 6f1c0b1e\n";
    let folder = Folder::with(&[("specs/fission-deployment-config.yaml", config), ("specs/hello.yaml", hello)]);
    assert_eq!(folder.run("ksplint check --format json").findings(), [""; 0]);
    folder.write("specs/hello.yaml", hello.replace("/hello,", "/readyz,").replace("archive://code", "archive://cod"));
    let found = rules(&folder.run("ksplint check --format json").exits(1));
    assert_eq!(found, ["error fission/spec-unused", "error fission/spec-reference", "error fission/http-path"]);
}
