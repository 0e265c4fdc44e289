use super::property::{cipher, fuzz, rewrite};
use super::*;
use crate::sealed::marker::{LAST_APPLIED, values};

const GPG: &str = "gpg";

fn plain(text: &str) -> String {
    encode_base64(text.as_bytes())
}

fn marked(marker: impl Into<Json>, mut secret: Json) -> Json {
    secret["metadata"]["annotations"][INJECT] = marker.into();
    secret
}

fn live(marker: &str) -> Json {
    marked(marker, json!({"data": {"old": plain("old"), "theirs": plain("theirs")}}))
}

/// What is sent, which is null if the body goes as it is.
#[track_caller]
fn sent(form: Form, body: Json, live: Option<&Json>) -> Json {
    let rewritten = rewrite(form, body.to_string().as_bytes(), live).unwrap();
    rewritten.body.map(|body| serde_json::from_slice(&body).unwrap()).unwrap_or_default()
}

#[track_caller]
fn refused(form: Form, body: Json, live: Option<&Json>) -> String {
    let refusal = rewrite(form, body.to_string().as_bytes(), live).err().expect("it is refused");
    assert_eq!(refusal.code, 400);
    refusal.message
}

#[test]
fn an_object_gets_all_its_values_as_data() {
    let secret =
        json!({"data": {"a": cipher(), "nested": cipher()}, "stringData": {"a": cipher(), "binary": cipher()}});
    let wanted = json!({"data": {"a": plain("a"), "nested": cipher(), "binary": "/wA="}});
    assert_eq!(sent(Form::Json, marked(GPG, secret), None), marked(DONE, wanted));
}

#[test]
fn a_merge_patch_keeps_nulls_directives_and_the_rest() {
    let patch = |marker, a: &str| {
        let rest =
            json!({"resourceVersion": "7", "annotations": {LAST_APPLIED: "{}"}, "$setElementOrder/finalizers": []});
        marked(marker, json!({"metadata": rest, "data": {"$patch": "replace", "old": null, "a": a}}))
    };
    assert_eq!(sent(Form::MergePatch, patch(GPG, cipher()), Some(&live(DONE))), patch(DONE, &plain("a")));
}

#[test]
fn a_patch_that_removes_data_and_brings_string_data_does_both() {
    let patch = marked(GPG, json!({"data": null, "stringData": {"old": cipher()}}));
    let wanted = marked(DONE, json!({"data": {"old": plain("o"), "theirs": null}}));
    assert_eq!(sent(Form::MergePatch, patch, Some(&live(DONE))), wanted);
}

#[test]
fn a_silent_patch_follows_the_stored_annotation() {
    let (encrypted, open) = (json!({"data": {"a": cipher()}}), json!({"data": {"b": plain("as typed")}}));
    for marker in [GPG, DONE] {
        assert_eq!(sent(Form::MergePatch, encrypted.clone(), Some(&live(marker))), json!({"data": {"a": plain("a")}}));
    }
    assert!(refused(Form::MergePatch, encrypted.clone(), Some(&live(""))).contains("`a` is encrypted"));
    assert!(refused(Form::MergePatch, encrypted, None).contains("`a` is encrypted"));
    assert_eq!(sent(Form::MergePatch, open.clone(), Some(&live(DONE))), Json::Null);
    assert_eq!(refused(Form::MergePatch, open, Some(&live(GPG))), "the value of `b` is plain");

    let mixed = json!({"data": {"a": cipher()}, "stringData": {"b": "as typed"}});
    let wanted = json!({"data": {"a": plain("a"), "b": plain("as typed")}});
    assert_eq!(sent(Form::MergePatch, mixed, Some(&live(DONE))), wanted);
}

#[test]
fn ciphertext_that_is_not_meant_to_be_decrypted_is_refused() {
    let values = json!({"data": {"a": cipher()}});
    let mut by_manifest = values.clone();
    by_manifest["metadata"]["annotations"][LAST_APPLIED] = marked(DONE, values.clone()).to_string().into();
    for patch in [marked(Json::Null, values.clone()), marked(DONE, values.clone()), by_manifest] {
        refused(Form::MergePatch, patch, Some(&live(DONE)));
    }
    refused(Form::Json, values.clone(), None);
    refused(Form::Json, json!({"stringData": {"a": plain(cipher())}}), None);
    assert!(refused(Form::Json, marked("pgp", json!({})), None).contains("unknown injector"));
    // What is stored already is not stored by this write.
    assert_eq!(sent(Form::Json, marked(DONE, values.clone()), Some(&marked(DONE, values))), Json::Null);
}

#[test]
fn ciphertext_inside_a_value_is_refused() {
    let url = format!("postgres://app:{}@db/app", cipher());
    assert!(refused(Form::Json, json!({"stringData": {"url": url}}), None).contains("stringData.url holds ciphertext"));
    let step = json!([{"op": "add", "path": "/data/url", "value": plain(&url)}]);
    for stored in [None, Some(&live(DONE))] {
        assert!(refused(Form::JsonPatch, step.clone(), stored).contains("data.url holds ciphertext"));
    }
}

#[test]
fn a_json_patch_keeps_its_steps() {
    let patch = |marker: &str, a: &str, b: &str, c: &str| {
        json!([
            {"op": "test", "path": "/data/old", "value": plain("old")},
            {"op": "replace", "path": "/metadata/annotations/ksp~1inject", "value": marker},
            {"op": "replace", "path": "/data", "value": {"a": a}},
            {"op": "add", "path": "/data/b", "value": b},
            {"op": "add", "path": "/stringData", "value": {"c": c}},
            {"op": "move", "from": "/data/b", "path": "/data/d"},
        ])
    };
    let wanted = patch(DONE, &plain("a"), &plain("b"), "c");
    assert_eq!(sent(Form::JsonPatch, patch(GPG, cipher(), cipher(), cipher()), Some(&live(DONE))), wanted);
    let binary = json!([{"op": "add", "path": "/stringData", "value": {"binary": cipher()}}]);
    assert!(refused(Form::JsonPatch, binary, Some(&live(DONE))).contains("under /data"));
}

#[test]
fn each_value_gets_its_own_plaintext() {
    let reused = json!([
        {"op": "add", "path": "/data/a", "value": cipher()},
        {"op": "move", "from": "/data/a", "path": "/data/b"},
        {"op": "add", "path": "/data/a", "value": plain(cipher())},
    ]);
    assert!(refused(Form::JsonPatch, reused, Some(&live(DONE))).contains("two encrypted values"));
    let emptied = json!({"data": {"a": cipher()}, "stringData": {"a": ""}});
    assert_eq!(sent(Form::MergePatch, emptied, Some(&live(DONE))), json!({"data": {"a": ""}}));
}

#[test]
fn a_json_patch_cannot_move_ciphertext_in_or_grow_without_end() {
    let by_the_back_door = json!([
        {"op": "add", "path": "/metadata/annotations/x", "value": cipher()},
        {"op": "move", "from": "/metadata/annotations/x", "path": "/data/a"},
    ]);
    assert!(refused(Form::JsonPatch, by_the_back_door, Some(&live(DONE))).contains("`a` is encrypted"));
    let doubling = (0..40).map(|n| json!({"op": "copy", "from": "/data", "path": format!("/data/{n}")})).collect();
    assert!(refused(Form::JsonPatch, doubling, Some(&live(DONE))).contains("cannot tell"));
}

#[test]
fn any_body_is_refused_or_stores_no_ciphertext() {
    fn arbitrary(random: &mut fastrand::Rng, depth: u8) -> Json {
        let keys = ["data", "stringData", "metadata", "annotations", INJECT, "a", "$patch", "op", "path", "value"];
        let words = [cipher(), cipher(), GPG, DONE, "YQ==", "add", "replace", "/data", "/data/a", "/metadata", ""];
        match random.u8(..if depth == 0 { 4 } else { 12 }) {
            0 => [Json::Null, json!(1), json!([])][random.usize(..3)].clone(),
            1..4 => words[random.usize(..words.len())].into(),
            _ => (0..4).map(|_| (keys[random.usize(..keys.len())], arbitrary(random, depth - 1))).collect(),
        }
    }
    let (mut random, mut decrypted) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..4000 {
        let (form, stored) = ([Form::Json, Form::MergePatch, Form::JsonPatch][random.usize(..3)], live(DONE));
        let mut body = arbitrary(&mut random, 3);
        if form == Form::JsonPatch {
            let path = ["", "/data", "/data/a", "/stringData", "/metadata"][random.usize(..5)];
            body = json!([{"op": "add", "path": path, "value": body}, arbitrary(&mut random, 1)]);
            body.as_array_mut().unwrap().truncate(random.usize(1..3));
        }
        let body = body.to_string().into_bytes();
        let Ok(rewritten) = rewrite(form, &body, Some(&stored)) else { continue };
        decrypted += usize::from(rewritten.body.is_some());
        let result = Write::read(form, &rewritten.body.unwrap_or(body)).unwrap().result(&stored).unwrap_or_default();
        let result = Document::from_json(&result);
        let mut stored = values(result.root()).filter(|(key, _)| !is_directive(key));
        assert!(stored.all(|(_, value)| value.str() != cipher()), "{}", result.root().to_json());
    }
    assert!(decrypted > 25, "only {decrypted} bodies were decrypted");
}

#[test]
fn protobuf_that_is_cut_anywhere_is_refused_or_read() {
    let whole = protobuf::write(b"k8s\0", &marked(GPG, json!({"data": {"a": cipher()}}))).unwrap();
    let rewritten = rewrite(Form::Protobuf, &whole, None).unwrap().body.unwrap();
    let wanted = marked(DONE, json!({"data": {"a": plain("a")}, "stringData": {}}));
    assert_eq!(protobuf::read(&rewritten), Some(wanted));
    fuzz(&[&[4], &whole[4..]].concat());
    assert!((5..whole.len()).all(|length| rewrite(Form::Protobuf, &whole[..length], None).is_err()));
}
