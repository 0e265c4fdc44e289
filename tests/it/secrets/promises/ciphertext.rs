//! No ciphertext reaches a cluster.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{MARKED_GENERATOR, findings, refusal_to_render};
use crate::secrets::{Teammate, assert_says, marked, secret};
use crate::support::{config_map, have};

const SOPS: &str = "ENC[AES256_GCM,data:cGSSxUM6Q+6FX3ES1kZx,iv:DDgiCcrt6GQL9tonT2YfX8DRH/tFTCniG7gyNgVCoLc=,type:str]";

#[test]
fn what_nothing_will_decrypt_is_reported_and_not_rendered() {
    for ann in [Teammate::with_key(), Teammate::with_age_key()] {
        let stored = ann.write_encrypted("a.env", "A=hunter2\n")[2..].trim().to_owned();
        ann.write(".ksp.yaml", "rules: {secret/plaintext: 'off'}\n");
        for value in [&stored, SOPS] {
            let url = format!("postgres://app:{value}@db/app");
            for text in [
                secret("a", &[&format!("url: '{url}'")]),
                secret("a", &[&format!("url: {}", BASE64_STANDARD.encode(&url))]).replace("stringData", "data"),
                format!("{}data: {{a: '{value}'}}\n", config_map("a")),
                marked("a", "a", &stored).replace("gpg\n", &format!("gpg\n    note: '{value}'\n")),
                marked("a", "a", &BASE64_STANDARD.encode(value)).replace("gpg", "done"),
            ] {
                ann.write("a.yaml", &text);
                for arguments in ["a.yaml", "a.yaml --no-check"] {
                    assert_says(&refusal_to_render(&ann, arguments), &[if value == SOPS { "sops" } else { "decrypt" }]);
                }
                let is_reported = findings(&ann, "a.yaml").iter().any(|finding| finding.ends_with("secret/unmarked"));
                assert_eq!(is_reported, value != SOPS, "{text}");
            }
            ann.write("a.yaml", secret("a", &[&format!("url: '{url}'")]));
            ann.write(".ksp.yaml", "secrets:\n- {paths: [a.yaml], recipients: [nobody@example.test]}\n");
            assert_says(&ann.run("ksp encrypt a.yaml").exits(2).stderr, &["`url`", "pods would get"]);
            ann.write(".ksp.yaml", "rules: {secret/plaintext: 'off'}\n");
        }
    }
}

#[test]
fn a_generator_is_no_way_around_that() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "secrets:\n- {paths: ['prod/*.env'], recipients: [key.asc]}\n");
    ann.write(
        "prod/kustomization.yaml",
        format!("configMapGenerator:\n- {{name: app, envs: [app.env]}}\n{MARKED_GENERATOR}"),
    );
    ann.write("prod/app.env", "PORT=8080\n");
    ann.write("prod/mail.env", "PASS=x\n");
    ann.run("ksp encrypt").success();
    assert_eq!((ann.read("prod/app.env").as_str(), ann.values("prod")), ("PORT=8080\n", vec!["PASS=x".to_owned()]));
    assert_says(&ann.run("ksp encrypt prod/app.env").exits(2).stderr, &["ConfigMap `app`", "ciphertext"]);
    ann.write("prod/app.env", ann.read("prod/mail.env"));
    assert_says(&ann.run("ksplint check").exits(1).stdout, &["secret/unmarked"]);
    refusal_to_render(&ann, "prod");

    let wrapped_key =
        r"-----BEGIN AGE ENCRYPTED FILE-----\nYWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBvQm5JVVo2Y1l6OFZzQm9L\n";
    ann.write("flux/kustomization.yaml", "secretGenerator:\n- {name: mail, envs: [mail.env]}\n");
    ann.write(
        "flux/mail.env",
        format!("PASS={SOPS}\nsops_age__list_0__map_enc={wrapped_key}\nsops_mac={SOPS}\nsops_version=3.13.1\n"),
    );
    assert_says(&refusal_to_render(&ann, "flux"), &["sops"]);
    assert_eq!(findings(&ann, "flux"), [""; 0]);
}

#[test]
fn a_message_that_is_meant_for_the_cluster_gets_there() {
    let ann = Teammate::with_key();
    let message = ann.gpg_encrypt("--armor", "inner");
    ann.pipe("ksp set a.yaml backup", &message).success();
    assert_eq!(ann.values("a.yaml"), [format!("backup={message}")]);
    let allowed = "  annotations: {ksp/allow-ciphertext: 'true'}\n";
    ann.write("b.yaml", format!("{}{allowed}data: {{a: {message}}}\n", config_map("a")));
    assert_says(&ann.run("ksp render b.yaml").success().stdout, &[&message]);
    assert_eq!(findings(&ann, "."), [""; 0]);
}

#[test]
fn compressed_packets_without_a_plaintext_are_refused() {
    let ann = Teammate::with_key();
    let markers = [0xCA, 3, b'P', b'G', b'P'];
    for (content, cause) in [(markers.to_vec(), "not one plaintext"), (markers.repeat(1 << 20), "limit of 4 MiB")] {
        ann.write("a.yaml", marked("a", "a", &ann.gpg_encrypt("--no-literal --compress-algo zlib", content)));
        assert_says(&refusal_to_render(&ann, "a.yaml"), &[cause]);
    }
}
