//! The sources of storage that a pod's volume and a PersistentVolume share.
//!
//! Follows `validateVolumeSource` and `ValidatePersistentVolumeSpec` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::syntax::{ABSOLUTE_PATH, CSI_DRIVER, NO_BACKSTEPS, Pattern, RELATIVE_PATH, is_digits};

rules! {
    /// A volume has one source, with the fields that its kind of source needs.
    SOURCE = Error "volume/source" in Scaffold::POD_SPEC,
    bad: "volumes:\n- name: keys\n  secret: {optional: true}",
    good: "volumes:\n- name: keys\n  secret: {secretName: keys, optional: true}";

    /// A volume uses a driver that Kubernetes has removed or turned off. The object is admitted, and its pods
    /// cannot mount the volume.
    REMOVED = Warning "volume/removed-driver" in Scaffold::POD_SPEC,
    bad: "volumes:\n- name: data\n  glusterfs: {endpoints: gluster, path: data}",
    good: "volumes:\n- name: data\n  persistentVolumeClaim: {claimName: data}";
}

/// The numbers of partitions and of logical units.
const ONE_BYTE: RangeInclusive<i64> = 0..=255;
const LONGEST_TENANT: usize = 64;
/// For the name of an iSCSI volume and its portal together.
const LONGEST_INTERFACE: usize = 63;

const HOST_PATH_TYPES: &[&str] =
    &["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"];

const ISCSI_NAME: Pattern = Pattern {
    accepts: is_iscsi_name,
    fault: "is not an iSCSI name",
    advice: "write a name such as `iqn.2001-04.com.example:storage`, or one in the `eui.` or `naa.` format",
};

const DATASET: Pattern = Pattern { accepts: |name| !name.contains('/'), fault: "has a `/`", advice: "remove the `/`" };

const HOSTS_AND_PORTS: Pattern = Pattern {
    accepts: |list| {
        list.split(',').all(|pair| {
            pair.rsplit_once(':')
                .is_some_and(|(host, _)| !host.contains(':') || host.starts_with('[') && host.ends_with(']'))
        })
    },
    fault: "is not a list of hosts with their ports",
    advice: "write `host:port`, or several of them with commas between",
};

/// Returns the first of `sources` in the server's `order`, and reports the others.
pub(crate) fn only_one<'a>(
    cx: &mut Context,
    mut sources: impl Iterator<Item = Node<'a>>,
    order: &[&str],
) -> Option<Node<'a>> {
    let first = sources.next()?;
    let Some(second) = sources.next() else { return Some(first) };
    let mut all: Vec<Node> = [first, second].into_iter().chain(sources).collect();
    all.sort_by_key(|source| order.iter().position(|key| *key == source.key()));
    cx.exclusive(&SOURCE, all)
}

/// Checks the source of the volume called `name`. A `persistent` one stands in no namespace, so it has to name that
/// of its Secrets.
pub(crate) fn check(cx: &mut Context, source: Node, name: Node, persistent: bool) {
    for key in required_fields(source.key()) {
        cx.required(&SOURCE, source.get(key));
    }
    match source.key() {
        "hostPath" | "local" => {
            cx.text(&SOURCE, source.get("path"), NO_BACKSTEPS);
            if source.get("type").is_filled() {
                cx.choice(&SOURCE, source.get("type"), HOST_PATH_TYPES);
            }
        }
        "nfs" => _ = cx.text(&SOURCE, source.get("path"), ABSOLUTE_PATH),
        "csi" => csi(cx, source, persistent),
        "gitRepo" => cx.text_if_filled(&SOURCE, source.get("directory"), RELATIVE_PATH),
        "gcePersistentDisk" | "awsElasticBlockStore" => _ = cx.number(&SOURCE, source.get("partition"), ONE_BYTE),
        "iscsi" => iscsi(cx, source, name, persistent),
        "fc" => fibre_channel(cx, source),
        "glusterfs" => cx.text_if_set(&SOURCE, source.get("endpointsNamespace"), Format::Label),
        "flocker" => flocker(cx, source),
        "quobyte" => {
            cx.text(&SOURCE, source.get("registry"), HOSTS_AND_PORTS);
            cx.at_most_bytes(&SOURCE, source.get("tenant"), LONGEST_TENANT);
        }
        "flexVolume" => flex_options(cx, source.get("options")),
        "azureFile" if source.get("secretNamespace").is_set() => {
            _ = cx.required(&SOURCE, source.get("secretNamespace"))
        }
        "azureDisk" => azure_disk(cx, source),
        "cinder" => secret_reference(cx, source.get("secretRef"), persistent),
        "storageos" => {
            cx.text(&SOURCE, source.get("volumeName"), Format::Label);
            cx.text_if_filled(&SOURCE, source.get("volumeNamespace"), Format::Label);
            secret_reference(cx, source.get("secretRef"), persistent);
        }
        _ => {}
    }
    if let Some(minor) = removed_in(source.key()).filter(|minor| cx.since(*minor)) {
        let help =
            if source.key() == "gitRepo" { "clone in an init container" } else { "use the storage's CSI driver" };
        cx.report(&REMOVED, source, format!("`{}` volumes do not work since Kubernetes 1.{minor}", source.key()))
            .on_key()
            .help(help);
    }
}

fn required_fields(source: &str) -> &'static [&'static str] {
    match source {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "gitRepo" => &["repository"],
        "glusterfs" => &["endpoints", "path"],
        "iscsi" => &["targetPortal"],
        "nfs" => &["server"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

fn removed_in(source: &str) -> Option<u8> {
    match source {
        "photonPersistentDisk" => Some(16),
        "scaleIO" => Some(22),
        "flocker" | "storageos" | "quobyte" => Some(25),
        "glusterfs" => Some(26),
        "cephfs" | "rbd" => Some(31),
        "gitRepo" => Some(33),
        _ => None,
    }
}

fn secret_reference(cx: &mut Context, reference: Node, with_namespace: bool) {
    if reference.is_set() {
        cx.required(&SOURCE, reference.get("name"));
        if with_namespace {
            cx.required(&SOURCE, reference.get("namespace"));
        }
    }
}

fn csi(cx: &mut Context, source: Node, persistent: bool) {
    cx.text(&SOURCE, source.get("driver"), CSI_DRIVER);
    if persistent {
        cx.required(&SOURCE, source.get("volumeHandle"));
    }
    // The server does not look at `nodeStageSecretRef`.
    let keys =
        ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"];
    for reference in keys.into_iter().filter_map(|key| source.find(key)) {
        cx.text(&SOURCE, reference.get("name"), Format::Subdomain);
        if persistent {
            cx.text(&SOURCE, reference.get("namespace"), Format::Label);
        }
    }
}

fn iscsi(cx: &mut Context, source: Node, name: Node, persistent: bool) {
    cx.text(&SOURCE, source.get("iqn"), ISCSI_NAME);
    cx.number(&SOURCE, source.get("lun"), ONE_BYTE);
    let (secret, initiator, portal) =
        (source.get("secretRef"), source.get("initiatorName"), source.get("targetPortal"));
    let chap = [source.get("chapAuthDiscovery"), source.get("chapAuthSession")].into_iter().find(|flag| flag.bool());
    if let Some(chap) = chap.filter(|_| !secret.is_set()) {
        cx.needs(&SOURCE, secret, chap);
    }
    if persistent {
        secret_reference(cx, secret, false);
    }
    cx.text_if_set(&SOURCE, initiator, ISCSI_NAME);
    if initiator.is_set() && name.str().len() + portal.str().len() > LONGEST_INTERFACE {
        let message = "with an `initiatorName`, the volume's name and `targetPortal` have 63 characters together";
        cx.report(&SOURCE, portal, message).related(name, "the volume's name").help("shorten the volume's name");
    }
}

fn is_iscsi_name(name: &str) -> bool {
    /// How many places are tried, which keeps the work in proportion to the text.
    const MOST_STARTS: usize = 8;
    let has_id = |length| {
        name.get("eui.".len()..).is_some_and(|id| id.len() == length && id.bytes().all(|b| b.is_ascii_alphanumeric()))
    };
    match name.get(.."iqn".len()) {
        // The server looks for the name anywhere in the text.
        Some("iqn") => {
            name.match_indices("iqn.").take(MOST_STARTS).any(|(at, start)| is_dated(&name[at + start.len()..]))
        }
        Some("eui") => has_id(16),
        Some("naa") => has_id(32),
        _ => false,
    }
}

/// Whether the text is like `2001-04.com.example:storage`.
fn is_dated(text: &str) -> bool {
    let Some((authority, target)) = text.split_once(':') else { return false };
    let Some((date, domain)) = authority.split_once('.') else { return false };
    let Some((year, month)) = date.split_once('-') else { return false };
    (year.len(), month.len()) == (4, 2)
        && is_digits(year)
        && is_digits(month)
        && !domain.is_empty()
        && domain.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
        && !target.is_empty()
        && !target.bytes().any(|byte| byte.is_ascii_whitespace() || b",;*&$|".contains(&byte))
}

fn fibre_channel(cx: &mut Context, source: Node) {
    let (targets, lun) = (source.get("targetWWNs"), source.get("lun"));
    cx.one_filled(&SOURCE, [targets, source.get("wwids")], "add `targetWWNs` and `lun`, or `wwids`");
    if targets.is_filled() && !lun.is_set() {
        cx.needs(&SOURCE, lun, targets);
    } else if targets.is_filled() {
        cx.number(&SOURCE, lun, ONE_BYTE);
    }
}

fn flocker(cx: &mut Context, source: Node) {
    let name = source.get("datasetName");
    cx.one_filled(&SOURCE, [name, source.get("datasetUUID")], "add `datasetName` or `datasetUUID`");
    cx.text(&SOURCE, name, DATASET);
}

fn flex_options(cx: &mut Context, options: Node) {
    for (key, value) in options.entries() {
        let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            let message = format!("the option {} is in a domain that Kubernetes keeps for itself", quoted(key));
            cx.report(&SOURCE, value, message).on_key().help("use a key outside `kubernetes.io` and `k8s.io`");
        }
    }
}

fn azure_disk(cx: &mut Context, source: Node) {
    let (kind, uri) = (source.get("kind"), source.get("diskURI"));
    cx.choice(&SOURCE, source.get("cachingMode"), &["None", "ReadOnly", "ReadWrite"]);
    cx.choice(&SOURCE, kind, &["Shared", "Dedicated", "Managed"]);
    let start = if kind.str() == "Managed" { "/subscriptions/" } else { "https://" };
    if cx.required(&SOURCE, uri) && !uri.str().starts_with(start) {
        cx.report(&SOURCE, uri, format!("the `diskURI` of a {} disk starts with `{start}`", kind.shown()))
            .related(kind, "the kind of disk")
            .help("write `kind: Managed` for a resource id, and another kind for the URL of a blob");
    }
}
