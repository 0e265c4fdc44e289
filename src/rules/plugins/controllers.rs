//! The objects that controllers make of an admitted one: the ReplicaSet of a Deployment, its Pods, and their claims.
//!
//! Follows `GetPodFromTemplate` in `pkg/controller`, and the controllers in the folders below it.

use serde_json::{Value as Json, json};

use super::held::in_namespace;
use super::references;
use crate::document::{Document, FieldPath, Node, Segment};
use crate::finding::{Finding, Stage, rules};
use crate::go::names::{Format, LONGEST_LABEL, LONGEST_SUBDOMAIN};
use crate::merge::{Shape, trace};
use crate::rules::builtin::pod::{self, REQUIRED};
use crate::rules::builtin::scaffolds::DEPLOYMENT_POD;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::each;
use crate::rules::policy;

rules! {
    /// The cluster admits a workload, and refuses what its controller makes of it. That is its Pods, a Deployment's
    /// ReplicaSet, a CronJob's Job, or a claim from a template. They are judged like any new object: under policies,
    /// LimitRanges and quotas, and with the names and labels that the controller adds. The cluster tells of it only in
    /// an event.
    NEVER_STARTS = Warning "workload/never-starts" at Admit in DEPLOYMENT_POD,
    bad: "priority: 1000",
    good: "priorityClassName: high";
}

const POD: (&str, &str) = ("v1", "Pod");
const CLAIM: (&str, &str) = ("v1", "PersistentVolumeClaim");

/// Stands for the hash of a template, most of which are this long.
const HASH: &str = "6d4cf56db6";
/// Stands for the minute at which a CronJob's Job starts.
const MINUTE: &str = "29000000";
const UID: &str = "00000000-0000-0000-0000-000000000000";
/// The server cuts a `generateName` to this length, and adds five characters.
const LONGEST_PREFIX: usize = LONGEST_LABEL - 5;
/// Of one workload. Each is compared with all findings before it.
const MOST_TOLD: usize = 100;

/// What a controller sends to the server.
pub(crate) struct Made<'a> {
    pub document: Document,
    /// How many like it there are at one time.
    pub copies: i64,
    /// The part of the owner that it is made from, which has a `metadata` and a `spec`.
    template: Node<'a>,
}

/// Whether more could be wrong with what is made of `owner` than with its template. This is quick, and mostly false.
pub(crate) fn may_be_refused(cx: &Context, owner: Node) -> bool {
    let (kind, name) = (cx.request.kind, owner.document().name());
    let Some(template) = pod::holder(kind, owner).filter(|_| kind != "PodTemplate") else { return false };
    let spec = template.get("spec");
    let is_governed = || {
        ["LimitRange", "ResourceQuota"].into_iter().any(|kind| !in_namespace(cx, kind).is_empty())
            || policy::any_names(cx, &["pods", "replicasets", "jobs", "persistentvolumeclaims"])
    };
    if kind == "Pod" {
        return each(spec.get("volumes"), "ephemeral").any(Node::is_set) && is_governed();
    }
    let has_odd_name = match kind {
        "StatefulSet" => {
            name.len() + 1 + HASH.len() > LONGEST_LABEL
                || !cx.since(33) && !Format::Label.accepts(owner.dig("spec.serviceName").as_str().unwrap_or("a"))
        }
        "CronJob" => owner.dig("spec.jobTemplate.spec.completionMode").str() == "Indexed",
        _ => name.len() + 1 + HASH.len() > LONGEST_SUBDOMAIN,
    };
    // A Pod is held to more in these than a template is.
    let has_odd_field = ["priority", "preemptionPolicy", "overhead", "schedulingGates", "resources"]
        .iter()
        .any(|key| spec.get(key).is_set())
        || spec.get("hostNetwork").bool() && spec.get("containers").len() > 1
        || pod::containers(spec).map(|container| container.get("image").str()).any(|image| image.trim() != image);
    has_odd_name || has_odd_field || references::may_refuse(cx, spec) || is_governed()
}

/// What the controller of `owner`, which is valid and has its defaults, makes of it.
pub(crate) fn made_of<'a>(cx: &Context, owner: Node<'a>) -> Vec<Made<'a>> {
    let (name, spec) = (final_name(owner), owner.get("spec"));
    let (template, replicas) = (spec.get("template"), spec.get("replicas").int().max(1));
    let made = |kind, template, copies, edit: &dyn Fn(&mut Json)| Made::new(cx, owner, kind, template, copies, edit);
    let prefix = json!(format!("{name}-"));
    match owner.document().kind() {
        "Deployment" => {
            // From 1.34 the controller cuts the name to make room for the hash.
            let room = if cx.since(34) { LONGEST_SUBDOMAIN - 1 - HASH.len() } else { name.len() };
            vec![made(("apps/v1", "ReplicaSet"), owner, 1, &|set| {
                replica_set(set, &name[..name.floor_char_boundary(room)])
            })]
        }
        "CronJob" => vec![made(("batch/v1", "Job"), spec.get("jobTemplate"), 1, &|job| {
            job["metadata"]["name"] = json!(format!("{name}-{MINUTE}"))
        })],
        "ReplicaSet" | "ReplicationController" => {
            vec![made(POD, template, replicas, &|pod| pod["metadata"]["generateName"] = prefix.clone())]
        }
        "DaemonSet" => vec![made(POD, template, 1, &|pod| daemon_pod(pod, &name))],
        "Job" => vec![made(POD, template, 1, &|pod| job_pod(pod, &name, spec))],
        "StatefulSet" => {
            let pod_name = format!("{name}-{}", spec.dig("ordinals.start").int() + replicas - 1);
            let claims = spec.get("volumeClaimTemplates").items().map(|claim| {
                made(CLAIM, claim, replicas, &|made| {
                    made["metadata"]["name"] = json!(format!("{}-{pod_name}", claim.dig("metadata.name").str()));
                    for (key, value) in spec.dig("selector.matchLabels").entries() {
                        made["metadata"]["labels"][key] = value.to_json();
                    }
                })
            });
            claims.chain([made(POD, template, replicas, &|pod| stateful_pod(pod, &name, &pod_name, spec))]).collect()
        }
        "Pod" => (spec.get("volumes").items())
            .filter_map(|volume| {
                Some((volume.get("name").str(), volume.dig("ephemeral.volumeClaimTemplate").if_set()?))
            })
            .map(|(volume, claim)| {
                made(CLAIM, claim, 1, &|made| made["metadata"]["name"] = json!(format!("{name}-{volume}")))
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn final_name(object: Node) -> String {
    metadata::final_name(object.get("metadata")).1.into_owned()
}

fn replica_set(set: &mut Json, name: &str) {
    set["metadata"]["name"] = json!(format!("{name}-{HASH}"));
    set["metadata"]["annotations"]["deployment.kubernetes.io/revision"] = json!("1");
    set["metadata"]["annotations"]["deployment.kubernetes.io/desired-replicas"] =
        json!(set["spec"]["replicas"].to_string());
    let spec = &mut set["spec"];
    if let Some(fields) = spec.as_object_mut() {
        fields.retain(|key, _| matches!(key.as_str(), "replicas" | "minReadySeconds" | "selector" | "template"));
    }
    spec["selector"]["matchLabels"]["pod-template-hash"] = json!(HASH);
    spec["template"]["metadata"]["labels"]["pod-template-hash"] = json!(HASH);
    set["metadata"]["labels"] = spec["template"]["metadata"]["labels"].clone();
}

fn stateful_pod(pod: &mut Json, name: &str, pod_name: &str, set: Node) {
    let metadata = &mut pod["metadata"];
    (metadata["name"], metadata["generateName"]) = (json!(pod_name), json!(format!("{name}-")));
    metadata["labels"]["controller-revision-hash"] = json!(format!("{name}-{HASH}"));
    metadata["labels"]["statefulset.kubernetes.io/pod-name"] = json!(pod_name);
    metadata["labels"]["apps.kubernetes.io/pod-index"] = json!(pod_name.rsplit('-').next());
    let spec = &mut pod["spec"];
    (spec["hostname"], spec["subdomain"]) = (json!(pod_name), json!(set.get("serviceName").str()));
    let claims: Vec<&str> =
        set.get("volumeClaimTemplates").items().map(|claim| claim.dig("metadata.name").str()).collect();
    let of_claim =
        |claim| json!({"name": claim, "persistentVolumeClaim": {"claimName": format!("{claim}-{pod_name}")}});
    let others = set.dig("template.spec.volumes").items().filter(|volume| !claims.contains(&volume.get("name").str()));
    spec["volumes"] = claims.iter().map(of_claim).chain(others.map(Node::to_json)).collect();
}

fn daemon_pod(pod: &mut Json, name: &str) {
    let metadata = &mut pod["metadata"];
    metadata["generateName"] = json!(format!("{name}-"));
    metadata["labels"]["controller-revision-hash"] = json!(HASH);
    metadata["labels"]["pod-template-generation"] = json!("1");
    let spec = &mut pod["spec"];
    let on_node = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["node"]}]});
    spec["affinity"]["nodeAffinity"][REQUIRED] = json!({"nodeSelectorTerms": [on_node]});
    let mut taints =
        vec!["not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"];
    taints.extend((spec["hostNetwork"] == true).then_some("network-unavailable"));
    for taint in taints {
        let effect = if matches!(taint, "not-ready" | "unreachable") { "NoExecute" } else { "NoSchedule" };
        push(
            &mut spec["tolerations"],
            json!({"key": format!("node.kubernetes.io/{taint}"), "operator": "Exists", "effect": effect}),
        );
    }
}

fn job_pod(pod: &mut Json, name: &str, job: Node) {
    const INDEX: &str = "batch.kubernetes.io/job-completion-index";
    pod["metadata"]["generateName"] = json!(format!("{name}-"));
    if job.get("managedBy").as_str().is_none() {
        push(&mut pod["metadata"]["finalizers"], json!("batch.kubernetes.io/job-tracking"));
    }
    if job.get("completionMode").str() != "Indexed" {
        return;
    }
    let index = (job.get("completions").int() - 1).max(0).to_string();
    let stem = &name[..name.floor_char_boundary(LONGEST_PREFIX - index.len() - 2)];
    pod["metadata"]["generateName"] = json!(format!("{stem}-{index}-"));
    pod["metadata"]["annotations"][INDEX] = json!(index);
    pod["metadata"]["labels"][INDEX] = json!(index);
    pod["spec"]["hostname"] = json!(format!("{name}-{index}"));
    let source = json!({"fieldRef": {"fieldPath": format!("metadata.labels['{INDEX}']")}});
    for list in ["initContainers", "containers"] {
        for container in pod["spec"].get_mut(list).and_then(Json::as_array_mut).into_iter().flatten() {
            if !container["env"].as_array().is_some_and(|env| env.iter().any(|it| it["name"] == "JOB_COMPLETION_INDEX"))
            {
                push(&mut container["env"], json!({"name": "JOB_COMPLETION_INDEX", "valueFrom": source}));
            }
        }
    }
}

fn push(list: &mut Json, item: Json) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}

impl<'a> Made<'a> {
    fn new(
        cx: &Context,
        owner: Node,
        (api_version, kind): (&str, &str),
        template: Node<'a>,
        copies: i64,
        edit: &dyn Fn(&mut Json),
    ) -> Made<'a> {
        let of_template = |key| template.get("metadata").get(key).to_json();
        let reference = json!({
            "apiVersion": owner.get("apiVersion"), "kind": owner.get("kind"), "name": final_name(owner), "uid": UID,
            "controller": true, "blockOwnerDeletion": true,
        });
        let mut made = json!({
            "apiVersion": api_version, "kind": kind,
            "metadata": {
                "namespace": cx.request.object.and_then(Document::namespace),
                "labels": of_template("labels"), "annotations": of_template("annotations"),
                "ownerReferences": [reference],
            },
            "spec": template.get("spec"),
        });
        if kind == "Pod" {
            made["metadata"]["finalizers"] = of_template("finalizers");
        }
        edit(&mut made);
        Made { document: Document::from_json(&made), copies, template }
    }

    /// Turns an error on this object into one on its owner.
    pub fn blame_owner(&self, finding: &mut Finding, shape: Shape) {
        let root = self.document.root();
        let in_owner = |path: &FieldPath| {
            let traced = trace(path, root, self.template, shape);
            let inner = traced
                .path
                .segments()
                .iter()
                .filter(|_| path.segments().first().and_then(Segment::key) != Some("kind"));
            FieldPath::from(self.template.path().segments().iter().chain(inner).cloned().collect::<Vec<_>>())
        };
        let (value, is_there) = root.nearest(&finding.path);
        let is_added = is_there && trace(&finding.path, root, self.template, shape).is_changed;
        if finding.rule.stage == Stage::Validate && is_added && finding.elsewhere.is_empty() && value.as_str().is_some()
        {
            finding.message = format!("in the {}'s `{}`, {}", self.document.kind(), finding.path, finding.message);
            let source = if value.key() == "subdomain" { "spec.serviceName" } else { "metadata.name" };
            finding.path = self.template.document().root().dig(source).path();
            finding.help(format!("the controller makes that of `{source}`, so choose a shorter or plainer one"));
            finding.related.clear();
        } else {
            finding.path = in_owner(&finding.path);
            finding.related.iter_mut().for_each(|(path, _)| *path = in_owner(path));
        }
    }
}

/// Reports the errors of what is made of a workload, but for those that its template has drawn already.
pub(crate) fn report(cx: &mut Context, refusals: Vec<Finding>) {
    let outcome = match cx.request.kind {
        "Pod" => "this Pod will never start".to_owned(),
        kind => format!("the pods of this {kind} will never all start"),
    };
    for mut finding in refusals.into_iter().take(MOST_TOLD) {
        // One name may make several others too long.
        let is_told = |own: &Finding| {
            own.path == finding.path
                && (own.rule() == finding.rule() || own.rule() == NEVER_STARTS.id && own.help == finding.help)
        };
        if cx.findings.iter().any(is_told) {
            continue;
        }
        finding.message = format!("{outcome}: {}", finding.message);
        finding.rule = &NEVER_STARTS;
        if finding.path.is_root() {
            finding.path = FieldPath::default().join("kind");
        }
        cx.findings.push_mut(finding).warning();
    }
}
