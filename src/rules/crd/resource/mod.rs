//! Judging a custom resource by its CRD, in the order of the API server: defaults, pruning, the schema, CEL.

mod embedded;
mod history;
mod keywords;
mod nulls;
mod pruning;
mod validations;
mod values;

pub(in crate::rules) use embedded::check_embedded;
pub(in crate::rules) use history::counterpart;
pub(in crate::rules) use pruning::unknown_fields;
pub(in crate::rules) use validations::Validations;
pub(in crate::rules) use values::{DUPLICATE, check as check_values};

use crate::cel::{Meter, Stop};
use crate::cluster::Definition;
use crate::document::{Document, Node, Segment, split_api_version};
use crate::finding::{Finding, Rule, Scaffold, Severity, rules};
use crate::go::names::Format;
use crate::rules::Context;
use crate::rules::builtin::update;
use crate::rules::common::{decode, metadata};
use crate::rules::kit::expect::{Expect, either};
use crate::schema::Schema;

/// A CRD in the state, and an object of it.
macro_rules! queue {
    ($($last:literal),+) => { concat!(
        "# file: state/crd.yaml\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: queues.example.com\n",
        "spec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Queue, plural: queues}\n  versions:\n",
        $($last),+
    ) };
}

const QUEUE: Scaffold = Scaffold {
    place: "an object whose CRD serves `v1` and a deprecated `v1beta1`",
    template: queue!(
        "  - {name: v1beta1, served: true, deprecated: true, schema: {openAPIV3Schema: {type: object}}}\n",
        "  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n",
        "# file: queue.yaml\n$\nkind: Queue\nmetadata:\n  name: orders\n"
    ),
};

const QUEUE_SPEC: Scaffold = Scaffold {
    place: "the `spec` of a custom resource",
    template: queue!(
        "  - name: v1\n    served: true\n    storage: true\n    subresources:\n",
        "      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}\n",
        "    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          spec:\n",
        "            type: object\n            required: [size]\n            not: {required: [mode, topic]}\n",
        "            x-kubernetes-validations:\n            - rule: '!has(self.replicas) || self.replicas <= self.size'\n",
        "            properties:\n              size: {type: integer, minimum: 1}\n              replicas: {type: integer}\n",
        "              mode: {type: string, enum: [durable, volatile]}\n",
        "              topic: {type: string, maxLength: 8, pattern: '^[a-z]+$'}\n",
        "              expires: {type: string, format: date}\n",
        "              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}\n",
        "              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}\n",
        "# file: queue.yaml\napiVersion: example.com/v1\nkind: Queue\nmetadata:\n  name: orders\nspec:\n  $\n"
    ),
};

rules! {
    /// The kind's CRD does not serve this version.
    VERSION = Error "custom/version" at Discover in QUEUE,
    bad: "apiVersion: example.com/v2",
    good: "apiVersion: example.com/v1";

    /// The kind's CRD marks this version as deprecated.
    DEPRECATED = Warning "custom/deprecated" at Discover in QUEUE,
    bad: "apiVersion: example.com/v1beta1",
    good: "apiVersion: example.com/v1";

    /// The field that a CRD's `scale` subresource reads must be a 32-bit integer that is not negative.
    SCALE = Error "custom/scale" at Schema in QUEUE_SPEC,
    bad: "size: 3\nreplicas: -1",
    good: "size: 3\nreplicas: 0";
}

pub(in crate::rules) fn catalog() -> Vec<&'static Rule> {
    [RULES, nulls::RULES, keywords::RULES, values::RULES, embedded::RULES, validations::RULES].concat()
}

/// One served version of a kind.
pub(in crate::rules) struct Served<'a> {
    pub schema: &'a Schema,
    pub is_namespaced: bool,
    /// With a status subresource, a submitted `status` is dropped.
    pub has_status: bool,
}

pub(in crate::rules) fn judge_by_definition(
    cx: &mut Context,
    crd: &Definition,
    object: &mut Document,
    mut old: Option<&mut Document>,
) {
    let Some((version, schema)) = crd.served(cx.request.version) else {
        return report_version(cx, object.root(), &crd.served_versions().collect::<Vec<_>>());
    };
    if version.get("deprecated").bool() {
        let at = object.root().get("apiVersion");
        let advice = version.get("deprecationWarning").as_str().unwrap_or("move to a newer version");
        cx.report(&DEPRECATED, at, format!("{} in {} is deprecated", crd.kind(), at.shown())).help(advice);
    }
    if let Some(old) = &mut old {
        convert(crd, old, object.api_version());
    }
    let has_status = version.dig("subresources.status").is_set();
    judge(cx, &Served { schema, is_namespaced: crd.is_namespaced(), has_status }, object, old);
    let scale = version.dig("subresources.scale");
    for path in [scale.get("specReplicasPath"), scale.get("statusReplicasPath")] {
        if let Some(path) = path.str().strip_prefix('.') {
            check_replicas(cx, object.root().dig(path));
        }
    }
}

/// Brings the old object into the version of the new one, unless that takes the CRD's conversion webhook.
fn convert(crd: &Definition, old: &mut Document, api_version: &str) {
    if old.api_version() == api_version || has_conversion_webhook(crd) {
        return;
    }
    if let Some((_, schema)) = crd.served(split_api_version(old.api_version()).1) {
        schema.fill(old);
    }
    old.set(old.root_id(), "apiVersion", api_version);
}

/// Without one, the versions of an object differ only in their `apiVersion`.
pub(in crate::rules) fn has_conversion_webhook(crd: &Definition) -> bool {
    crd.spec().dig("conversion.strategy").str() == "Webhook"
}

fn check_replicas(cx: &mut Context, replicas: Node) {
    if replicas.as_int().is_some() {
        cx.number(&SCALE, replicas, 0..=i32::MAX.into());
    } else if replicas.is_set() && cx.unreadable.is_empty() {
        decode::wrong_type(cx, replicas, "an integer");
    }
}

pub(in crate::rules) fn report_version(cx: &mut Context, object: Node, served: &[&str]) {
    let at = object.get("apiVersion");
    let help = if served.is_empty() { "its CRD serves no version".into() } else { format!("use {}", either(served)) };
    cx.report(&VERSION, at, format!("{} is not served in {}", cx.request.kind, at.shown())).help(help);
}

/// Leaves both objects as the server would hold them.
pub(in crate::rules) fn judge(
    cx: &mut Context,
    served: &Served,
    object: &mut Document,
    mut old: Option<&mut Document>,
) {
    let schema = served.schema;
    if let Some(spec) = schema.property("spec") {
        nulls::report(cx, spec, object.root().get("spec"));
    }
    if let Some(old) = &old {
        nulls::drop_as_applied(schema, object, old.root());
    }
    if !schema.fill(object) {
        crate::rules::kit::expression::unevaluated(
            cx,
            object.root(),
            "this object",
            &Stop::Unknown("its defaults are too large"),
        );
        return;
    }
    pruning::prune(cx, schema, object);
    metadata::check(cx, object.root().get("metadata"), Format::Subdomain, served.is_namespaced);
    generate_name(object);
    if let Some(old) = &mut old {
        update::check_metadata(cx, object.root(), old.root());
        // Only an object that was read from a cluster can have a status of its own.
        if served.has_status && !update::is_stored(old) {
            old.remove(old.root_id(), "status");
        }
        schema.fill(old);
        pruning::prune(&mut cx.scratch(), schema, old);
    }
    // Rules are written for one version, and only the cluster can convert what is still in another.
    let is_unconverted = old.as_deref().is_some_and(|old| old.api_version() != object.api_version());
    let old = old.as_deref().filter(|_| !is_unconverted).map(Document::root);
    if served.has_status {
        match old.and_then(|old| old.find("status")) {
            Some(status) => _ = object.set(object.root_id(), "status", status),
            None => object.remove(object.root_id(), "status"),
        }
    }

    let (meter, root, before) = (Meter::default(), object.root(), cx.findings.len());
    check_embedded(cx, schema, root);
    if check_values(cx, schema, root, old, &meter) {
        Validations { meter: &meter, is_unconverted }.check(cx, schema, root, old);
    }
    let is_about_status =
        |finding: &mut Finding| finding.path.segments().first().and_then(Segment::key) == Some("status");
    if served.has_status {
        cx.findings.extract_if(before.., is_about_status).for_each(drop);
    }
}

/// The server draws the name before it validates, so rules and policies see one.
pub(in crate::rules) fn generate_name(object: &mut Document) {
    /// Stands for the random characters, for which the prefix is cut to make room in a label.
    const SUFFIX: &str = "bcdfg";
    const LONGEST_PREFIX: usize = 63 - SUFFIX.len();
    let metadata = object.root().get("metadata");
    let prefix = metadata.get("generateName").str();
    if let Some(metadata) = metadata.id().filter(|_| object.name().is_empty() && !prefix.is_empty()) {
        let name = format!("{}{SUFFIX}", &prefix[..prefix.floor_char_boundary(LONGEST_PREFIX)]);
        object.set(metadata, "name", name.as_str());
    }
}

/// Lowers the errors from `start` on to warnings: an update may keep a value that is no longer valid.
pub(in crate::rules) fn ratchet(cx: &mut Context, start: usize) {
    for finding in cx.findings[start..].iter_mut().filter(|finding| finding.severity == Severity::Error) {
        finding
            .warning()
            .help("the stored object has this too, so the cluster admits the update, but not a new object");
    }
}
