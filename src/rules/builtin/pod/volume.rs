//! A pod's volumes, and the sources that only a pod can have.
//!
//! Follows `ValidateVolumes` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use super::container::PULL_POLICIES;
use super::env;
use super::parts::{Pod, old_spec};
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::builtin::storage::source::{self, SOURCE};
use crate::rules::builtin::storage::{TOKEN_SECONDS, claim};
use crate::rules::builtin::{resources, selector};
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each, subject};
use crate::rules::kit::syntax::{Pattern, SIGNER, UNPADDED, VOLUME_FILE};

rules! {
    /// A volume needs a name that is one DNS label, and that no other volume of the pod has.
    NAME = Error "pod/volume-name" in Scaffold::POD_SPEC,
    bad: "volumes:\n- {name: nginx.conf, configMap: {name: nginx}}",
    good: "volumes:\n- {name: nginx-conf, configMap: {name: nginx}}";

    /// A file's mode is at most `0777`. Without a leading zero the number is decimal, and 644 is out of range.
    MODE = Error "volume/file-mode" in Scaffold::POD_SPEC,
    bad: "volumes:\n- name: keys\n  secret: {secretName: keys, defaultMode: 644}",
    good: "volumes:\n- name: keys\n  secret: {secretName: keys, defaultMode: 0644}";

    /// A file that is projected into a volume needs a source, and a relative path that stays inside the volume. In a
    /// `projected` volume no two files have the same path.
    FILE = Error "volume/file" in Scaffold::POD_SPEC,
    bad: "volumes:\n- name: conf\n  configMap:\n    name: nginx\n    items: [{key: main, path: /etc/nginx.conf}]",
    good: "volumes:\n- name: conf\n  configMap:\n    name: nginx\n    items: [{key: main, path: nginx.conf}]";
}

/// In the order in which the server looks at them.
const SOURCES: &[&str] = &[
    "emptyDir",
    "hostPath",
    "gitRepo",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "secret",
    "nfs",
    "iscsi",
    "glusterfs",
    "flocker",
    "persistentVolumeClaim",
    "rbd",
    "cinder",
    "cephfs",
    "quobyte",
    "downwardAPI",
    "fc",
    "flexVolume",
    "configMap",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "storageos",
    "projected",
    "scaleIO",
    "csi",
    "ephemeral",
    "image",
];

/// From an hour to 91 days.
const CERTIFICATE_SECONDS: RangeInclusive<i64> = 60 * 60..=91 * 24 * 60 * 60;

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    let volumes = pod.spec.get("volumes");
    // A claim template takes the place of a volume with its name.
    let kept = volumes.items().filter(|volume| pod.claims.get(&volume.get("name").str()).is_none());
    for volume in kept.clone() {
        cx.text(&NAME, volume.get("name"), Format::Label);
        if let Some(source) = source::only_one(cx, volume.children().filter(|field| field.is_map()), SOURCES) {
            check_source(cx, pod, volume.get("name"), source);
        }
    }
    if volumes.len() > 1 {
        cx.unique_text(&NAME, "the volume name", kept.map(|volume| volume.get("name")));
    }
}

fn check_source(cx: &mut Context, pod: &Pod, name: Node, source: Node) {
    match source.key() {
        "emptyDir" => resources::not_negative(cx, &SOURCE, source.get("sizeLimit")),
        "secret" | "configMap" => {
            cx.required(&SOURCE, source.get(if source.key() == "secret" { "secretName" } else { "name" }));
            files(cx, source);
        }
        "downwardAPI" => files(cx, source),
        "projected" => projected(cx, source),
        "persistentVolumeClaim" => claim_name(cx, pod, source.get("claimName")),
        "ephemeral" => ephemeral(cx, pod, name, source.get("volumeClaimTemplate")),
        "image" => {
            if pod.is_real {
                cx.text(&SOURCE, source.get("reference"), UNPADDED);
            } else if cx.since(37) && !source.get("reference").is_filled() && !had_image_without_reference(cx) {
                cx.required(&SOURCE, source.get("reference"));
            }
            cx.choice(&SOURCE, source.get("pullPolicy"), PULL_POLICIES);
        }
        _ => source::check(cx, source, name, false),
    }
}

fn had_image_without_reference(cx: &Context) -> bool {
    let mut images = old_spec(cx).into_iter().flat_map(|spec| each(spec.get("volumes"), "image"));
    images.any(|image| image.is_set() && !image.get("reference").is_filled())
}

fn mode(cx: &mut Context, mode: Node) {
    let number = mode.int();
    if !(0..=0o777).contains(&number) {
        let help = match i64::from_str_radix(&number.to_string(), 8) {
            Ok(meant @ 0..=0o777) => format!("write `0{number}`, which is octal, or `{meant}`"),
            _ => "write an octal number up to `0777`".to_owned(),
        };
        cx.report(&MODE, mode, format!("the mode {number} is not between 0 and 511, which is `0777`")).help(help);
    }
}

fn files(cx: &mut Context, source: Node) {
    mode(cx, source.get("defaultMode"));
    for file in source.get("items").items() {
        cx.text(&FILE, file.get("path"), VOLUME_FILE);
        mode(cx, file.get("mode"));
        if source.key() != "downwardAPI" {
            cx.required(&FILE, file.get("key"));
        } else if let Some(reference) = cx.one_of(&FILE, file, &["fieldRef", "resourceFieldRef"]) {
            env::own_field(cx, reference, true);
        }
    }
}

fn projected(cx: &mut Context, volume: Node) {
    mode(cx, volume.get("defaultMode"));
    let mut paths = Vec::new();
    for entry in volume.get("sources").items() {
        let Some(source) = cx.exclusive(&SOURCE, entry.children()) else { continue };
        match source.key() {
            "serviceAccountToken" => {
                cx.number(&SOURCE, source.get("expirationSeconds"), TOKEN_SECONDS);
                cx.text(&FILE, source.get("path"), VOLUME_FILE);
            }
            "clusterTrustBundle" => {
                trust_bundle(cx, source);
                paths.push(source.get("path"));
            }
            "podCertificate" => paths.extend(certificate(cx, source)),
            kind => {
                if kind != "downwardAPI" {
                    cx.required(&SOURCE, source.get("name"));
                }
                files(cx, source);
                paths.extend(each(source.get("items"), "path"));
            }
        }
    }
    cx.unique_text(&FILE, "the path", paths.into_iter());
}

fn trust_bundle(cx: &mut Context, source: Node) {
    cx.text(&FILE, source.get("path"), VOLUME_FILE);
    let labels = source.get("labelSelector");
    match cx.one_of(&SOURCE, source, &["name", "signerName"]) {
        Some(name) if name.key() == "name" && labels.is_set() => _ = cx.conflict(&SOURCE, labels, name),
        Some(name) if name.key() == "name" => _ = cx.required(&SOURCE, name),
        Some(signer) => {
            cx.text(&SOURCE, signer, SIGNER);
            selector::check(cx, labels);
        }
        None => {}
    }
}

const KEY_WITH_DOMAIN: Pattern = Pattern {
    accepts: |key| key.contains('/') && Format::Qualified.accepts(&key.to_lowercase()),
    fault: "is not a name after a domain",
    advice: "write a key such as `example.com/purpose`",
};

/// Returns the paths that the certificate is written to.
fn certificate<'a>(cx: &mut Context, source: Node<'a>) -> Vec<Node<'a>> {
    cx.text(&SOURCE, source.get("signerName"), SIGNER);
    let key_types = ["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
    cx.choice(&SOURCE, source.get("keyType"), &key_types);
    cx.number_if_set(&SOURCE, source.get("maxExpirationSeconds"), CERTIFICATE_SECONDS);
    source.get("userAnnotations").children().for_each(|annotation| _ = cx.key(&SOURCE, annotation, KEY_WITH_DOMAIN));
    let keys = ["credentialBundlePath", "keyPath", "certificateChainPath"];
    let paths: Vec<Node> = keys.into_iter().map(|key| source.get(key)).filter(Node::is_filled).collect();
    if paths.is_empty() {
        cx.required(&FILE, source.get(keys[0]));
    }
    for path in &paths {
        cx.text(&FILE, *path, VOLUME_FILE);
    }
    paths
}

/// The claim of an ephemeral volume is named after the Pod and the volume, and belongs to that volume alone.
fn claim_name(cx: &mut Context, pod: &Pod, name: Node) {
    if cx.required(&SOURCE, name)
        && pod.is_real
        && let Some(rest) = name.str().strip_prefix(pod.metadata.get("name").str())
        && let Some(owner) = rest.strip_prefix('-').and_then(|rest| pod.volumes.get(&rest)?.parent())
        && owner.get("ephemeral").is_set()
    {
        cx.report(&SOURCE, name, format!("the claim {} is made for another volume of this Pod", name.shown()))
            .related(owner, "this volume makes it")
            .help("mount that volume instead");
    }
}

fn ephemeral(cx: &mut Context, pod: &Pod, name: Node, template: Node) {
    if !cx.required(&SOURCE, template) {
        return;
    }
    for (key, field) in template.get("metadata").entries() {
        match key {
            "labels" => metadata::labels(cx, field),
            "annotations" => metadata::annotations(cx, field),
            _ if field.is_filled() || field.is_list() || key == "deletionGracePeriodSeconds" => {
                cx.forbid(&SOURCE, field, "in a claim template")
                    .help(format!("remove {}: only labels and annotations are allowed", subject(field)));
            }
            _ => {}
        }
    }
    claim::check_spec(cx, template.get("spec"));
    let pod_name = pod.metadata.get("name");
    if pod.is_real && pod_name.str().len() + "-".len() + name.str().len() > LONGEST_SUBDOMAIN {
        let claim = quoted(&format!("{}-{}", pod_name.str(), name.str()));
        cx.report(&NAME, name, format!("this volume's claim would be named {claim}, which is over 253 characters"))
            .related(pod_name, "the Pod's name comes first")
            .help("shorten one of the two names");
    }
}
