//! The Pod Security Standards, as the labels of a Namespace ask for them.
//!
//! Follows `ValidatePod` and `ValidatePodController` in `pod-security-admission/admission`.

mod baseline;
mod restricted;
mod review;

use std::collections::HashSet;

use review::{Outcome, Review};

use super::pod::{self, containers};
use super::scaffolds::NAMESPACE;
use crate::cluster::StateObject;
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;
use crate::rules::kit::syntax::{Pattern, is_digits};

/// An example of a Pod in a Namespace that enforces a level.
macro_rules! enforcing {
    ($level:literal, $spec:literal) => {
        concat!(
            "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  labels:\n    \
             pod-security.kubernetes.io/enforce: ",
            $level,
            "\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n",
            $spec
        )
    };
}

rules! {
    /// A pod breaks the `baseline` Pod Security Standard, in a Namespace whose labels ask for `baseline` or
    /// `restricted`. A Pod is refused. A workload is admitted and its pods never start, which is a warning. So is a
    /// level that the Namespace only warns about.
    BASELINE = Error "pod-security/baseline" at Admit in Scaffold::FILE,
    bad: enforcing!("baseline", "  hostNetwork: true\n  containers: [{name: web, image: nginx}]"),
    good: enforcing!("baseline", "  containers: [{name: web, image: nginx}]");

    /// A pod breaks the `restricted` Pod Security Standard, in a Namespace whose labels ask for it. Every container
    /// has to run as a user other than root, with a seccomp profile, without capabilities, and unable to gain
    /// privileges. A Pod is refused. A workload is admitted and its pods never start, which is a warning.
    RESTRICTED = Error "pod-security/restricted" at Admit in Scaffold::FILE,
    bad: enforcing!("restricted", "  containers: [{name: web, image: nginx}]"),
    good: enforcing!(
        "restricted",
        "  containers:\n  - name: web\n    image: nginx\n    securityContext:\n      runAsNonRoot: true\n      \
         allowPrivilegeEscalation: false\n      capabilities: {drop: [ALL]}\n      \
         seccompProfile: {type: RuntimeDefault}"
    );

    /// A Namespace's Pod Security level is `privileged`, `baseline` or `restricted`. Its version is `latest`, or a
    /// release such as `v1.34`.
    LABEL = Error "pod-security/label" in NAMESPACE,
    bad: "labels:\n  pod-security.kubernetes.io/enforce: strict",
    good: "labels:\n  pod-security.kubernetes.io/enforce: restricted";
}

/// The labels that give the level and the version of one mode.
struct Mode {
    level: &'static str,
    version: &'static str,
}

const ENFORCE: Mode =
    Mode { level: "pod-security.kubernetes.io/enforce", version: "pod-security.kubernetes.io/enforce-version" };
const WARN: Mode =
    Mode { level: "pod-security.kubernetes.io/warn", version: "pod-security.kubernetes.io/warn-version" };
const AUDIT: Mode =
    Mode { level: "pod-security.kubernetes.io/audit", version: "pod-security.kubernetes.io/audit-version" };

const VERSION: Pattern = Pattern {
    accepts: |version| version == "latest" || minor(version).is_some(),
    fault: "is not a version of the standards",
    advice: "write `latest`, or a release such as `v1.34`",
};

/// The 34 of `v1.34`.
fn minor(version: &str) -> Option<u64> {
    let digits = version.strip_prefix("v1.")?;
    let is_plain = is_digits(digits) && (digits == "0" || !digits.starts_with('0'));
    digits.parse().ok().filter(|_| is_plain)
}

pub(super) fn check_labels(cx: &mut Context, labels: Node) {
    for Mode { level, version } in [ENFORCE, WARN, AUDIT] {
        cx.choice_if_set(&LABEL, labels.get(level), &["privileged", "baseline", "restricted"]);
        cx.text_if_set(&LABEL, labels.get(version), VERSION);
    }
}

/// With `pods_are_mutated`, a template does not show what will be enforced on its pods.
pub(crate) fn check(cx: &mut Context, object: Node, old: Option<Node>, pods_are_mutated: impl Fn(&Context) -> bool) {
    let Some(holder) = pod::holder(cx.request.kind, object) else { return };
    let name = cx.request.namespace.unwrap_or("default");
    let Some(namespace) = labelled_namespace(cx, name) else { return };
    let is_pod = cx.request.kind == "Pod";
    // A Pod that runs is judged again only when one of its images changes.
    if is_pod && old.is_some_and(|old| images(old).eq(images(object))) {
        return;
    }
    let labels = namespace.document.root().dig("metadata.labels");
    let newest = u64::from(cx.cluster.version().minor());
    let enforced = if is_pod { Outcome::Refused } else { Outcome::NeverStarts };
    let mut reported = HashSet::new();
    for (mode, outcome) in [(ENFORCE, enforced), (WARN, Outcome::Warned)] {
        let level = labels.get(mode.level).str();
        if !matches!(level, "baseline" | "restricted") || outcome == Outcome::NeverStarts && pods_are_mutated(cx) {
            continue;
        }
        let version = minor(labels.get(mode.version).str()).map_or(newest, |minor| minor.min(newest));
        let (spec, reported) = (holder.get("spec"), &mut reported);
        let mut review = Review { cx, spec, version, rule: &BASELINE, namespace: name, outcome, reported };
        baseline::check(&mut review, holder.dig("metadata.annotations"));
        if level == "restricted" {
            review.rule = &RESTRICTED;
            restricted::check(&mut review);
        }
    }
}

/// The Namespace, if it asks for a level. Only then is it worth asking which cluster it is meant for.
fn labelled_namespace<'a>(cx: &Context<'a>, name: &str) -> Option<&'a StateObject> {
    let namespaces = cx.cluster.objects("", "Namespace", cx.request.origin);
    let labels = namespaces.get("", name)?.document.root().dig("metadata.labels");
    let has_level = [ENFORCE, WARN].iter().any(|mode| labels.get(mode.level).is_set());
    has_level.then(|| namespaces.get_in_force("", name)).flatten()
}

fn images(pod: Node<'_>) -> impl Iterator<Item = &str> {
    containers(pod.get("spec")).map(|container| container.get("image").str())
}
