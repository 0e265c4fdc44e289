//! `ksplint lsp`.

pub mod client;

use serde_json::{Value, json};

use crate::support::{Folder, config_map, deployment, have, project, run};
use client::{Client, rules};

const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: web\n    image: nginx\n";
const QUEUE: &str = "apiVersion: example.com/v1\nkind: Queue\nmetadata:\n  name: a\nspec:\n";
const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  names: {kind: Queue, plural: queues}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {order: {type: string, enum: [fifo, \"off\"]}, size: {type: integer}}}
";

fn watching() -> Value {
    json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}})
}

fn whole(text: impl AsRef<str>) -> Value {
    json!({"text": text.as_ref()})
}

#[test]
fn unsaved_text_is_judged_in_the_clients_encoding() {
    let text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {annotations: {a: é😀}, name: Bad}\n";
    for (encoding, column) in [("utf-8", 43), ("utf-16", 40), ("utf-32", 39)] {
        let folder = Folder::with(&[]);
        let mut client = Client::start(&folder, json!({"general": {"positionEncodings": ["ebcdic", encoding]}}));
        let range = client.open("not saved.yaml", text)[0]["range"].take();
        assert_eq!(
            range,
            json!({"start": {"line": 2, "character": column}, "end": {"line": 2, "character": column + 3}})
        );
        assert_eq!(client.change("not saved.yaml", json!({"range": range, "text": "good"})), json!([]));
    }
}

#[test]
fn every_edit_gives_the_findings_of_the_command_line() {
    let (web, overlay) = (deployment("web", "web"), "resources: [../base]\npatches: [{path: patch.yaml}]\n");
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n";
    let sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: a}\n\
                spec: {path: ./prod, targetNamespace: a, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let edits = [
        ("base/web.yaml", web.replace("8080", "70000")),
        ("base/web.yaml", web.clone()),
        ("prod/patch.yaml", patch.replace(": 1", ": -1")),
        ("prod/kustomization.yaml", overlay.replace("patch.yaml", "gone.yaml")),
        ("prod/kustomization.yaml", overlay.to_owned()),
        ("sync.yaml", sync.to_owned()),
        ("prod/patch.yaml", patch.replace(": 1", ": one")),
        ("base/web.yaml", web.replace("image: ", "image: [")),
        ("queue.yaml", format!("{QUEUE}  size: large\n")),
        ("crd.yaml", CRD.to_owned()),
        ("queue.yaml", format!("{QUEUE}  size: larger\n")),
    ];
    let files = [
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", &web),
        ("prod/kustomization.yaml", overlay),
        ("prod/patch.yaml", patch),
    ];
    let (unsaved, saved) = (Folder::with(&files), Folder::with(&files));
    saved.write(".git/HEAD", "");
    let mut client = Client::start(&unsaved, watching());
    let mut found = 0;
    for (name, text) in edits {
        saved.write(name, &text);
        let mut expected = saved.check(name).findings();
        expected.retain(|finding| finding.starts_with(name));
        let line = |it: &Value| {
            let severity = if it["severity"] == 1 { "error" } else { "warning" };
            format!(
                "{name}:{} {severity} {}",
                it["range"]["start"]["line"].as_u64().unwrap() + 1,
                it["code"].as_str().unwrap()
            )
        };
        assert_eq!(
            client.open(name, &text).as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
            expected,
            "{text}"
        );
        found += expected.len();
    }
    assert!(found >= 7);
}

#[test]
fn it_follows_other_files_and_the_configuration() {
    for capabilities in [watching(), json!({})] {
        let folder = Folder::with(&[]);
        let mut client = Client::start(&folder, capabilities.clone());
        assert_eq!(rules(&client.open("a.yaml", &format!("{QUEUE}  order: lifo\n"))), ["unchecked/unknown-kind"]);
        let steps: [(_, _, &[_]); 4] = [
            ("crd.yaml", CRD, &["custom/enum"]),
            ("crd.yaml", &CRD.replace("fifo", "lifo"), &[]),
            (".ksp.yaml", "rule: {}", &["failure"]),
            (".ksp.yaml", "rules: {}", &[]),
        ];
        for (name, text, expected) in steps {
            folder.write(name, text);
            if capabilities == watching() {
                client.notify(
                    "workspace/didChangeWatchedFiles",
                    json!({"changes": [{"uri": client.uri(name), "type": 2}]}),
                );
            }
            client.expect_rules("a.yaml", expected);
        }
    }
}

#[test]
fn a_finding_has_its_related_places() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder, watching());
    let found = client.open("a.yaml", &deployment("web", "web").replacen("app: web", "app: other", 1));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], client.uri("a.yaml"));
}

#[test]
fn actions_fix_one_fix_all_and_ignore() {
    let (folder, text) = (Folder::with(&[]), config_map("a") + "data:\n  a: 1\n  b: 2\n");
    let mut client = Client::start(&folder, watching());
    client.open("a.yaml", &text);
    let actions = client.ask("codeAction", "a.yaml", (5, 5));
    let titles: Vec<_> = actions.as_array().unwrap().iter().map(|action| action["title"].as_str().unwrap()).collect();
    assert_eq!(titles, ["Add quotes", "Ignore `schema/type` here", "Apply all of ksplint's safe fixes"]);
    for (action, left) in actions.as_array().unwrap().iter().zip([1, 1, 0]) {
        assert_eq!(rules(&client.change("a.yaml", whole(&text))).len(), 2);
        let edits = action["edit"]["changes"][client.uri("a.yaml")].as_array().unwrap().iter().rev();
        let after: Vec<_> =
            edits.map(|it| client.change("a.yaml", json!({"range": it["range"], "text": it["newText"]}))).collect();
        assert_eq!(rules(after.last().unwrap()).len(), left, "{action}");
    }
}

#[test]
fn completion_gives_fields_and_values() {
    let folder = Folder::with(&[("crd.yaml", CRD)]);
    let mut client = Client::start(&folder, watching());
    let cases = [
        (POD, "    imagePu|", "imagePullPolicy: ", "image: "),
        (POD, "  |\n  broken: [", "restartPolicy: ", "imagePullPolicy: "),
        (POD, "    ports:\n    - |", "containerPort: ", "image: "),
        (POD, "    ports: [{protocol: |", "UDP", "Always"),
        (POD, "    imagePullPolicy: |", "IfNotPresent", "OnFailure"),
        (POD, "    tty: t|", "true", "tty: "),
        (QUEUE, "  |", "order: ", "replicas: "),
        (QUEUE, "  order: |", "\"off\"", "off"),
        ("apiVersion: apps/v1\n", "kind: De|", "Deployment", "Pod"),
    ];
    for (above, typed, wanted, unwanted) in cases {
        let text = format!("{}---\n{above}{typed}", config_map("a"));
        let before = text.split('|').next().unwrap();
        client.open("a.yaml", &text.replace('|', ""));
        let position = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
        let items = client.ask("completion", "a.yaml", position);
        let offers = |text: &str| items.as_array().unwrap().iter().any(|item| item["textEdit"]["newText"] == text);
        assert!(offers(wanted) && !offers(unwanted), "{typed}: {items}");
    }
}

#[test]
fn hover_explains_a_rule_or_a_field() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder, watching());
    client.open("a.yaml", &format!("{}  restartPolicy: Never\n", POD.replacen("web", "Web", 1)));
    let mut hover =
        |position| client.ask("hover", "a.yaml", position)["contents"]["value"].as_str().unwrap().to_owned();
    assert!(hover((3, 9)).starts_with("**metadata/name**"));
    assert_eq!(hover((5, 4)), "`spec.containers`: list of Container");
    assert!(hover((8, 4)).contains("string\n\nOne of `Always`"));
}

#[test]
fn it_survives_malformed_messages_and_half_typed_text() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder, watching());
    for (body, code) in
        [("{not json", -32700), ("[]", -32600), (r#"{"id": 7, "method": "textDocument/hover"}"#, -32602)]
    {
        client.send(body);
        client.wait_for(|message| message["error"]["code"] == code);
    }
    client.write(b"Content-Length: x\r\n\r\n\xff\xfeContent-Length: 2\r\n\r\n{\"cut\": 1}");
    client.notify("textDocument/didChange", json!({"textDocument": 3}));
    assert_eq!(client.request("unknown", Value::Null)["error"]["code"], -32601);

    let text = format!("{POD}    env: [{{name: é, value: \"😀\"}}]\r\n---\n- &a |\n x");
    for (end, _) in text.char_indices().skip(60) {
        client.open("a.yaml", &text[..end]);
        for method in ["completion", "hover", "codeAction"] {
            let (uri, position) =
                (client.uri("a.yaml"), json!({"line": text[..end].matches('\n').count(), "character": 999}));
            let params = json!({"textDocument": {"uri": uri}, "position": position, "range": {"start": position, "end": position}});
            assert_eq!(
                client.request(&format!("textDocument/{method}"), params)["error"],
                Value::Null,
                "{method} at {end}"
            );
        }
    }
    client.request("shutdown", Value::Null);
    assert_eq!(client.exit(), Some(0));
}

#[test]
fn neovim_sees_a_finding_applies_its_fix_and_completes_a_field() {
    if !have(&["nvim"]) {
        return;
    }
    let page = std::fs::read_to_string(project("docs/editors.md")).unwrap();
    let setup = page.split("```lua\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let setup = setup.replacen("\"ksplint\", \"lsp\"", &format!("{:?}, \"lsp\"", env!("CARGO_BIN_EXE_ksplint")), 1);
    let folder =
        Folder::with(&[(".git/HEAD", ""), ("setup.lua", &setup), ("pod.yaml", &format!("{POD}    args: [é, 1.10]\n"))]);
    let mut neovim = folder.command("nvim");
    neovim.args(["--headless", "--clean", "-n", "-l"]).arg(project("tests/it/lsp/neovim.lua"));
    assert_eq!(run(neovim.env("XDG_STATE_HOME", folder.path(".git/state")), "").success().stdout, "schema/type\n");
    let expected = format!("{POD}    args: [é, \"1.10\"]\n    imagePullPolicy: \n");
    assert_eq!(std::fs::read_to_string(folder.path("pod.yaml")).unwrap(), expected);
}
