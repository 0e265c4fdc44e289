//! Whether the cluster serves an object's `apiVersion` and `kind`.

use super::decode::closest;
#[cfg(feature = "ksp")]
use crate::cluster::Cluster;
use crate::document::{Node, quoted};
use crate::finding::{Edit, Finding, Scaffold, rules};
use crate::rules::kit::Context;
use crate::schema::builtin::{self, Kind, Releases};
use crate::schema::fission;
use crate::version::Version;

rules! {
    /// Kubernetes no longer serves this `apiVersion`. The finding names its replacement, whose fields may differ.
    REMOVED = Error "api/removed" at Discover in Scaffold::FILE,
    bad: "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata:\n  name: web",
    good: "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata:\n  name: web";

    /// The `apiVersion` still works in the release that is checked against, and is gone in a later one.
    DEPRECATED = Warning "api/deprecated" at Discover in Scaffold::FILE,
    bad: "# file: .ksp.yaml\nkubernetes-version: \"1.31\"\n# file: level.yaml\napiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: PriorityLevelConfiguration\nmetadata:\n  name: batch\nspec: {type: Limited, limited: {limitResponse: {type: Reject}}}",
    good: "apiVersion: flowcontrol.apiserver.k8s.io/v1\nkind: PriorityLevelConfiguration\nmetadata:\n  name: batch\nspec: {type: Limited, limited: {limitResponse: {type: Reject}}}";

    /// An alpha or beta API is off unless the cluster's administrator has switched it on. If yours has, turn this rule
    /// off: the object's fields are checked either way. Where it is known which APIs the cluster serves, an object of any
    /// other is an error.
    DISABLED = Warning "api/disabled" at Discover in Scaffold::FILE,
    bad: "# file: .ksp.yaml\nkubernetes-version: \"1.34\"\n# file: class.yaml\napiVersion: resource.k8s.io/v1beta1\nkind: DeviceClass\nmetadata:\n  name: gpu\nspec: {}",
    good: "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata:\n  name: gpu\nspec: {}";

    /// The API group is one of Kubernetes's own, and has no such kind or version. Both are case-sensitive.
    UNKNOWN_KIND = Error "api/unknown-kind" at Discover in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: Configmap\nmetadata:\n  name: settings",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";

    /// No CRD defines this kind, and one of its group defines a kind of nearly that name. It is an error if the two
    /// differ only in case, since no cluster can have both.
    MISSPELLED = Warning "api/misspelled-kind" at Discover in Scaffold::FILE,
    bad: "apiVersion: fission.io/v1\nkind: Enviroment\nmetadata:\n  name: node\nspec: {version: 3, runtime: {image: node}}",
    good: "apiVersion: fission.io/v1\nkind: Environment\nmetadata:\n  name: node\nspec: {version: 3, runtime: {image: node}}";

    /// No CRD for this kind is among the checked files, under `--state`, or in the repository, so its objects are not
    /// judged. `ksplint pull` gets it. `--unknown-kinds deny` makes each such object an error, and `allow` only counts
    /// them.
    NO_SCHEMA = Unchecked "unchecked/unknown-kind" at Discover in Scaffold::FILE,
    bad: "apiVersion: example.com/v1\nkind: Queue\nmetadata:\n  name: orders",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: orders";
}

/// What was removed before the oldest release in the tables: the API versions, their kinds, and the release.
const LONG_GONE: &[(&str, &str, u8)] = &[
    (
        "extensions/v1beta1 apps/v1beta1 apps/v1beta2",
        "Deployment DaemonSet ReplicaSet StatefulSet ControllerRevision",
        16,
    ),
    ("extensions/v1beta1", "NetworkPolicy PodSecurityPolicy", 16),
    ("batch/v2alpha1", "CronJob", 21),
    ("extensions/v1beta1 networking.k8s.io/v1beta1", "Ingress IngressClass", 22),
    ("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", 22),
    ("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 22),
    ("apiregistration.k8s.io/v1beta1", "APIService", 22),
    ("authentication.k8s.io/v1beta1", "TokenReview", 22),
    ("authorization.k8s.io/v1beta1", "LocalSubjectAccessReview SelfSubjectAccessReview SubjectAccessReview", 22),
    ("certificates.k8s.io/v1beta1", "CertificateSigningRequest", 22),
    ("coordination.k8s.io/v1beta1", "Lease", 22),
    ("rbac.authorization.k8s.io/v1beta1", "Role RoleBinding ClusterRole ClusterRoleBinding", 22),
    ("scheduling.k8s.io/v1beta1", "PriorityClass", 22),
    ("storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", 22),
    ("batch/v1beta1", "CronJob", 25),
    ("discovery.k8s.io/v1beta1", "EndpointSlice", 25),
    ("events.k8s.io/v1beta1", "Event", 25),
    ("autoscaling/v2beta1", "HorizontalPodAutoscaler", 25),
    ("policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy", 25),
    ("node.k8s.io/v1beta1", "RuntimeClass", 25),
    ("autoscaling/v2beta2", "HorizontalPodAutoscaler", 26),
    ("flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", 26),
    ("storage.k8s.io/v1beta1", "CSIStorageCapacity", 27),
    ("flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", 29),
];

/// The kinds that OpenShift's client takes in the core group.
const OPENSHIFT_KINDS: [&str; 5] = ["BuildConfig", "DeploymentConfig", "ImageStream", "Route", "Template"];

/// Since 1.24, a new alpha or beta API starts switched off. One older beta lived on into the releases that we know.
pub(crate) fn is_on_by_default(kind: &Kind) -> bool {
    is_stable(kind) || kind.group == "flowcontrol.apiserver.k8s.io"
}

fn is_stable(kind: &Kind) -> bool {
    kind.version.bytes().skip("v".len()).all(|byte| byte.is_ascii_digit())
}

fn replacement(kind: &str, group: &str, version: Version) -> Option<String> {
    newest_api_version(kind, group, version).map(|api_version| format!("use `apiVersion: {api_version}`"))
}

/// The newest API version that serves `kind` in a cluster as it comes, if there is one.
pub(crate) fn newest_api_version(kind: &str, group: &str, version: Version) -> Option<String> {
    let served =
        builtin::versions_of(kind).iter().filter(|kind| kind.releases.contains(version) && is_on_by_default(kind));
    let best = served.max_by_key(|kind| (kind.group == group, is_stable(kind), kind.version))?;
    let slash = if best.group.is_empty() { "" } else { "/" };
    Some(format!("{}{slash}{}", best.group, best.version))
}

/// Whether a cluster could be taught this kind. A CRD's group has a dot and is not one of Kubernetes's own.
pub(crate) fn may_be_custom(group: &str, kind: &str) -> bool {
    if group.is_empty() {
        return OPENSHIFT_KINDS.contains(&kind);
    }
    let has_group = |kinds: &[Kind]| kinds.iter().any(|known| known.group == group);
    let is_builtin =
        || has_group(builtin::versions_of(kind)) || group.ends_with(".k8s.io") && has_group(builtin::kinds());
    group.contains('.') && !is_builtin()
}

/// The group, version and kind of every custom resource that has a schema, sorted.
#[cfg(feature = "ksp")]
pub(crate) fn custom_kinds(cluster: &Cluster) -> Vec<(String, String, String)> {
    let defined = cluster
        .all_definitions()
        .flat_map(|(group, crd)| crd.served_versions().map(move |served| (group, served, crd.kind())));
    let built_in = fission::KINDS.iter().map(|kind| (fission::GROUP, fission::VERSION, kind.name));
    let all: std::collections::BTreeSet<_> = defined.chain(built_in).collect();
    all.into_iter().map(|(group, version, kind)| (group.into(), version.into(), kind.into())).collect()
}

fn no_schema(object: Node) -> Finding {
    let (kind, api_version) = (object.get("kind"), object.get("apiVersion"));
    let message = format!("no schema is known for {} of {}", kind.shown(), api_version.shown());
    let mut finding = Finding::new(&NO_SCHEMA, kind.path(), message);
    finding.help("run `ksplint pull`, or put the CRD among the files or under `--state`");
    finding
}

/// Checks a kind that the cluster's release has.
pub(crate) fn check_served(cx: &mut Context, object: Node, kind: &Kind) {
    let at = object.get("apiVersion");
    let instead = |version| replacement(kind.kind, kind.group, version);
    let is_served = cx.cluster.facts().and_then(|facts| facts.serves(at.str(), kind.kind));
    if is_served == Some(false) {
        let help = instead(cx.cluster.version()).filter(|_| !is_on_by_default(kind));
        cx.report(&DISABLED, at, format!("the cluster does not serve {} in {}", kind.kind, at.shown()))
            .error()
            .help(help.unwrap_or("switch the API on, and pull the cluster's facts again".into()));
    } else if !is_on_by_default(kind) {
        if is_served == Some(true) {
            return;
        }
        let or = instead(cx.cluster.version()).map(|instead| instead + ", or ").unwrap_or_default();
        let message = format!("a cluster serves {} in {} only if that API is switched on", kind.kind, at.shown());
        cx.report(&DISABLED, at, message)
            .help(format!("{or}if yours does, set `rules: {{api/disabled: \"off\"}}` in .ksp.yaml"));
    } else if kind.releases.last < Version::NEWEST.minor() {
        let gone_in = kind.releases.last + 1;
        let message = format!("{} in {} is deprecated, and gone in Kubernetes 1.{gone_in}", kind.kind, at.shown());
        cx.report(&DEPRECATED, at, message).help(instead(Version::NEWEST).unwrap_or("plan to do without it".into()));
    }
}

/// Reports a kind that neither the cluster's release nor a CRD has.
pub(crate) fn report_unknown(cx: &mut Context, object: Node) {
    let (group, kind, version) = (cx.request.group, cx.request.kind, cx.cluster.version());
    let is_served = cx.cluster.facts().and_then(|facts| facts.serves(object.get("apiVersion").str(), kind));
    if cx.request.from_server || is_served == Some(true) {
        return cx.findings.push(no_schema(object));
    }
    if may_be_custom(group, kind) {
        report_misspelling(cx, object.get("kind"));
        return cx.findings.push(no_schema(object));
    }
    let api_version = object.get("apiVersion");
    let releases = builtin::kind(group, cx.request.version, kind).map(|kind| kind.releases);
    let gone_in = releases.map(|releases| releases.last + 1).filter(|&gone_in| gone_in <= version.minor());
    let instead = replacement(kind, group, version);

    if let Some(gone_in) = gone_in.or(long_gone_in(api_version.str(), kind)) {
        let otherwise = match kind {
            "PodSecurityPolicy" => "label the Namespace with `pod-security.kubernetes.io/enforce` instead",
            _ => "no stable API replaces it",
        };
        let message = format!("{kind} in {} was removed in Kubernetes 1.{gone_in}", api_version.shown());
        cx.report(&REMOVED, api_version, message).help(instead.unwrap_or(otherwise.into()));
    } else if let Some(Releases { first, .. }) = releases {
        let api = api_version.shown();
        let message = format!("{kind} in {api} came with Kubernetes 1.{first}, and this check is for {version}");
        cx.report(&UNKNOWN_KIND, api_version, message)
            .help(instead.unwrap_or("set `--kubernetes-version` to your cluster's".into()));
    } else {
        let at = if instead.is_some() { api_version } else { object.get("kind") };
        let message = format!("Kubernetes {version} has no {} in {}", quoted(kind), api_version.shown());
        let finding = cx.report(&UNKNOWN_KIND, at, message);
        match (instead, builtin_kind_meant(kind, version)) {
            (Some(instead), _) => finding.help(instead),
            (None, Some(meant)) => finding.help(format!("did you mean `{meant}`?")).unsafe_fix(Edit::Set(meant.into())),
            (None, None) => {
                finding.help("check `apiVersion` and `kind`; the group of a custom resource has a dot in it")
            }
        };
    }
}

fn report_misspelling(cx: &mut Context, kind: Node) {
    let (cluster, group) = (cx.cluster, cx.request.group);
    let built_in = fission::KINDS.iter().map(|kind| kind.name).filter(|_| group == fission::GROUP);
    let slips = cluster.kinds_in(group).chain(built_in).filter(|known| is_slip(kind.str(), known));
    let Some(meant) = closest(kind.str(), slips) else { return };
    let finding = cx.report(&MISSPELLED, kind, format!("no CRD of {} defines {}", quoted(group), kind.shown()));
    finding.help(format!("did you mean {}?", quoted(meant))).unsafe_fix(Edit::Set(meant.into()));
    if meant.eq_ignore_ascii_case(kind.str()) {
        finding.error();
    }
}

/// The kinds of one group are often much alike, and the CRDs of only some may be known. So a slip is one edit, and not
/// another letter in an abbreviation, as between `VMAgent` and `VLAgent`.
fn is_slip(written: &str, known: &str) -> bool {
    let is_other_capital = |(a, b): (char, char)| a != b && a.is_uppercase() && b.is_uppercase();
    let is_sibling = written.len() == known.len()
        && written.chars().zip(known.chars()).filter(|&it| is_other_capital(it)).count() == 1;
    written != known
        && written.len().abs_diff(known.len()) <= 1
        && !is_sibling
        && strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase()) <= 1
}

fn long_gone_in(api_version: &str, kind: &str) -> Option<u8> {
    let has = |words: &str, word: &str| words.split(' ').any(|each| each == word);
    LONG_GONE.iter().find(|(apis, kinds, _)| has(apis, api_version) && has(kinds, kind)).map(|(.., release)| *release)
}

fn builtin_kind_meant(kind: &str, version: Version) -> Option<&'static str> {
    let served = builtin::kinds().iter().filter(|kind| kind.releases.contains(version)).map(|kind| kind.kind);
    closest(kind, served).filter(|meant| *meant != kind)
}
