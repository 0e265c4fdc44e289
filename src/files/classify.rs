//! Telling Kubernetes objects from the other YAML and JSON that a repository holds.

use rayon::prelude::*;

use crate::document::{Document, Node, split_api_version};
use crate::schema::builtin;

/// The API groups, and their subgroups, of files that configure a tool and are never sent to a cluster.
const TOOL_GROUPS: &[&str] = &[
    "audit.k8s.io",
    "backstage.io",
    "builtin",
    "client.authentication.k8s.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "config.x-k8s.io",
    "chainsaw.kyverno.io",
    "cli.kyverno.io",
    "ctlptl.dev",
    "eksctl.io",
    "fn.kpt.dev",
    "k0sctl.k0sproject.io",
    "k3d.io",
    "kapp.k14s.io",
    "kbld.k14s.io",
    "imgpkg.carvel.dev",
    "vendir.k14s.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "krew.googlecontainertools.github.com",
    "kubeadm.k8s.io",
    "kuttl.dev",
    "mirror.openshift.io",
    "scorecard.operatorframework.io",
    "plugin.fluxcd.io",
    "skaffold",
    "tanka.dev",
    "viaduct.ai",
    "deploy.cloud.google.com",
    "blueprints.cloud.google.com",
];
/// The same, where only some kinds of a group are a tool's.
const TOOL_KINDS: &[(&str, &[&str])] = &[
    ("", &["Config", "EncryptionConfig", "EncryptionConfiguration", "Policy", "Status"]),
    // The OpenShift installer's.
    ("", &["AgentConfig", "ApplianceConfig", "ImageBasedConfig", "ImageBasedInstallationConfig"]),
    ("admission.k8s.io", &["AdmissionReview"]),
    ("apiserver.k8s.io", &["AdmissionConfiguration", "EgressSelectorConfiguration"]),
    ("kpt.dev", &["Kptfile"]),
    ("clusterctl.cluster.x-k8s.io", &["Metadata"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Object,
    /// A `List`, or a typed one such as `ConfigMapList`.
    List,
    ToolConfig,
    /// A document of a `fission spec` folder that only its command line reads.
    Local,
    /// Not an object, but surely meant as one. It makes its file a manifest.
    Broken,
    /// An error in a manifest, and nothing of ours elsewhere.
    Other,
}

pub(crate) fn classify(root: Node) -> Class {
    let (api_version, kind) = (root.get("apiVersion").str(), root.get("kind").str());
    if root.is_list() {
        return if root.items().any(|item| classify(item) == Class::Object) { Class::Broken } else { Class::Other };
    }
    if api_version.is_empty() || kind.is_empty() {
        return if is_meant_as_object(root) { Class::Broken } else { Class::Other };
    }
    let (group, version) = split_api_version(api_version);
    let is_of_a_tool = || {
        is_tool_group(api_version)
            || is_foreign(root)
            || TOOL_KINDS.iter().any(|(tool, kinds)| *tool == group && kinds.contains(&kind))
    };
    if builtin::kind(group, version, kind).is_none() && is_of_a_tool()
        || root.get("metadata").get("annotations").get("config.kubernetes.io/local-config").str() == "true"
    {
        Class::ToolConfig
    } else if kind == "List" && group.is_empty() || kind.ends_with("List") && root.get("items").exists() {
        Class::List
    } else {
        Class::Object
    }
}

/// Whether a document that lacks `apiVersion` or `kind` has enough of the rest.
fn is_meant_as_object(root: Node) -> bool {
    let text = |name: &str| {
        root.entries().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value.str())
    };
    let (api_version, kind) = (text("apiVersion"), text("kind"));
    let is_ours = is_builtin(kind) || api_version == "v1" || api_version.contains('/');
    let has_spec = root.get("spec").is_map();
    let has_body = root.get("metadata").is_map() || root.get("items").is_list() || has_spec && !kind.is_empty();
    // A custom resource without its `apiVersion` shows only by its form.
    let has_form = kind.starts_with(char::is_uppercase) && root.dig("metadata.name").is_set() && has_spec;
    // The OpenShift installer's `install-config.yaml` has `apiVersion: v1` and `metadata`.
    let is_install_config = kind.is_empty() && root.get("baseDomain").exists();
    (is_ours && has_body || has_form) && !is_tool_group(api_version) && !is_install_config
}

fn is_builtin(kind: &str) -> bool {
    !builtin::versions_of(kind).is_empty() || kind.ends_with("List")
}

/// Whether a tool that we do not know has borrowed the two keys. Neither a CRD nor Kubernetes has such a group, the
/// kind is none of ours, and if there is no group at all then there is no `metadata` either.
fn is_foreign(root: Node) -> bool {
    let group = split_api_version(root.get("apiVersion").str()).0;
    let mut known = builtin::kinds().iter().map(|known| known.kind);
    let kind = root.get("kind").str();
    !is_builtin(kind)
        && !group.contains('.')
        && !known.any(|known| known.eq_ignore_ascii_case(kind))
        && match group {
            "" => !root.get("metadata").is_map(),
            _ => !["apps", "autoscaling", "batch", "extensions", "policy"].contains(&group),
        }
}

fn is_tool_group(api_version: &str) -> bool {
    let group = api_version.split('/').next().unwrap_or_default();
    TOOL_GROUPS.iter().any(|tool| group.strip_suffix(tool).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

/// The items of a list as objects of their own. Those of a typed list may leave out both `apiVersion` and `kind`.
pub(crate) fn items(list: &Document) -> impl IndexedParallelIterator<Item = Document> {
    let kind = list.kind().strip_suffix("List").unwrap_or_default();
    let items = list.root().get("items").items();
    // Through an alias, another item may share a Secret's value.
    let shares_a_secret =
        (kind == "Secret" || items.clone().any(|item| item.get("kind").str() == "Secret")) && has_alias(list.root());
    items.collect::<Vec<_>>().into_par_iter().with_min_len(32).map(move |item| {
        let mut object = item.to_document();
        if !kind.is_empty() && object.kind().is_empty() && object.api_version().is_empty() {
            object.set(object.root_id(), "apiVersion", list.api_version());
            object.set(object.root_id(), "kind", kind);
        }
        if shares_a_secret {
            object.taint();
        }
        object
    })
}

fn has_alias(node: Node) -> bool {
    node.is_aliased() || node.children().any(has_alias)
}

/// The objects among `documents`, with lists unpacked.
pub(crate) fn objects(documents: impl IntoIterator<Item = Document>) -> Vec<Document> {
    let mut objects = Vec::new();
    for document in documents {
        match classify(document.root()) {
            Class::Object => objects.push(document),
            Class::List => objects.par_extend(items(&document).filter(|item| classify(item.root()) == Class::Object)),
            _ => {}
        }
    }
    objects
}

/// Whether a text that does not parse was meant as a manifest: it has both keys, as far left as anything in it.
pub(crate) fn looks_like_manifest(text: &str) -> bool {
    // JSON has no comments, and kubectl refuses a file that starts with one.
    let text = without_leading_comments(text);
    if text.trim_start().strip_prefix('{').is_some_and(|rest| !rest.starts_with(['{', '%', '#'])) {
        return ["apiVersion", "kind"].iter().all(|key| is_in_outer_braces(text, key));
    }
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '{', '%']));
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let margin = lines.clone().next().map_or(0, indentation);
    let value_of = |key: &str| {
        let mut outermost = lines
            .clone()
            .filter(|line| indentation(line) <= margin)
            .map(|line| line.trim_start().trim_start_matches(['"', '\'']));
        outermost.find_map(|line| line.strip_prefix(key)?.trim_start_matches(['"', '\'', ' ']).strip_prefix(':'))
    };
    // One of the two may be the very line that is indented wrongly.
    let count = ["apiVersion", "kind", "metadata"].into_iter().filter_map(value_of).count();
    count >= 2 && !value_of("apiVersion").is_some_and(|value| is_tool_group(value.trim().trim_matches(['"', '\''])))
}

/// Whether a text that YAML takes for one long string is a JSON manifest with a comment before it.
pub(crate) fn is_json_after_a_comment(text: &str) -> bool {
    text.trim_start().starts_with('/') && looks_like_manifest(text)
}

fn without_leading_comments(mut text: &str) -> &str {
    loop {
        let rest = text.trim_start();
        let end = if rest.starts_with("/*") { "*/" } else { "\n" };
        match rest.split_once(end) {
            Some((_, after)) if ["//", "/*", "#"].iter().any(|start| rest.starts_with(start)) => text = after,
            _ => return text,
        }
    }
}

/// Other formats, such as Azure's templates, have the same keys deeper down.
fn is_in_outer_braces(text: &str, key: &str) -> bool {
    let (mut depth, mut from) = (0, 0);
    text.match_indices(key).any(|(at, _)| {
        let between = &text[std::mem::replace(&mut from, at)..at];
        depth += between.matches('{').count() as isize - between.matches('}').count() as isize;
        depth <= 1
    })
}

/// Whether sops has encrypted the document.
pub(crate) fn is_sops(document: &Document) -> bool {
    let sops = document.root().get("sops");
    sops.get("mac").is_set() || sops.get("version").is_set()
}
