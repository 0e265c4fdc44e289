//! The parts of a pod, and the rules that several of them report.
//!
//! Follows `ValidatePodSpec` in `pkg/apis/core/validation`.

use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::kit::Context;
use crate::rules::kit::expect::each;
use crate::rules::kit::lookup::Lookup;

pub(crate) const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];
pub(crate) const HOST_NAMESPACES: [&str; 3] = ["hostNetwork", "hostPID", "hostIPC"];
pub(crate) const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
pub(crate) const HOOKS: [&str; 2] = ["postStart", "preStop"];
pub(crate) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(crate) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

rules! {
    /// A restart policy is `Always`, `OnFailure` or `Never`. A container can have one of its own from Kubernetes
    /// 1.35, and needs one to have `restartPolicyRules`. Before that, only an init container can, with `Always`.
    RESTART_POLICY = Error "pod/restart-policy" in Scaffold::POD_SPEC,
    bad: "restartPolicy: never",
    good: "restartPolicy: Never";

    /// A field that names another object must hold a name that such an object can have. Whether the object exists
    /// is not checked.
    REFERENCE = Error "pod/reference" in Scaffold::POD_SPEC,
    bad: "serviceAccountName: Web_Server",
    good: "serviceAccountName: web-server";
}

/// What the rules for one part of a pod need to know of the rest.
pub(super) struct Pod<'a> {
    pub metadata: Node<'a>,
    pub spec: Node<'a>,
    /// Whether this is a Pod, which is held to more than a template.
    pub is_real: bool,
    /// The `name` of each volume.
    pub volumes: Lookup<'a, &'a str>,
    /// The `name` of each claim template of a StatefulSet, which stands in for a volume of that name.
    pub claims: Lookup<'a, &'a str>,
}

impl<'a> Pod<'a> {
    /// `holder` is a Pod or a template.
    pub fn new(holder: Node<'a>, is_real: bool) -> Pod<'a> {
        let (metadata, spec) = (holder.get("metadata"), holder.get("spec"));
        let claim_templates = holder.parent().unwrap_or(holder).get("volumeClaimTemplates");
        let claims = Lookup::of(claim_templates.items().map(|claim| claim.get("metadata").get("name")));
        Pod { metadata, spec, is_real, volumes: Lookup::of(each(spec.get("volumes"), "name")), claims }
    }
}

/// The containers of all three lists.
pub(crate) fn containers<'a>(spec: Node<'a>) -> impl Iterator<Item = Node<'a>> + Clone {
    CONTAINER_LISTS.into_iter().flat_map(move |list| spec.get(list).items())
}

/// The pod's spec before an update. Several newer rules are off for all of a pod whose old spec breaks them anywhere.
pub(super) fn old_spec<'a>(cx: &Context<'a>) -> Option<Node<'a>> {
    Some(holder(cx.request.kind, cx.old()?)?.get("spec"))
}

/// The Pod itself, or the template of a kind that makes pods.
pub(crate) fn holder<'a>(kind: &str, object: Node<'a>) -> Option<Node<'a>> {
    match kind {
        "Pod" => Some(object),
        "PodTemplate" => object.find("template"),
        "CronJob" => object.dig("spec.jobTemplate.spec").find("template"),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            object.get("spec").find("template")
        }
        _ => None,
    }
}
