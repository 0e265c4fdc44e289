//! Judging a custom resource by its CRD, in the order of the API server: defaults, pruning, the schema, CEL.
//!
//! Follows `customResourceStrategy.Validate` in `apiextensions-apiserver/pkg/registry/customresource`.

mod embedded;
mod keywords;
pub(crate) mod nulls;
mod pruning;
mod ratcheting;
mod scaffolds;
mod validations;
mod values;

pub(crate) use embedded::check_embedded;
pub(crate) use pruning::unknown_fields;
pub(crate) use ratcheting::{counterpart, ratchet};
use scaffolds::{QUEUE, QUEUE_SPEC};
pub(crate) use validations::Validations;
pub(crate) use values::{DUPLICATE, check as check_values};

use crate::cel::Stop;
use crate::cluster::Definition;
use crate::document::{Document, FieldPath, Node, Segment, quoted, split_api_version};
use crate::finding::{Finding, Rule, Stage, rules};
use crate::go::names::Format;
use crate::rules::builtin::update;
use crate::rules::common::{decode, metadata};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, either};
use crate::rules::kit::expression::unevaluated;
use crate::schema::Schema;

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

pub(crate) fn catalog() -> Vec<&'static Rule> {
    [RULES, nulls::RULES, keywords::RULES, values::RULES, embedded::RULES, validations::RULES].concat()
}

/// One served version of a kind.
pub(crate) struct Served<'a> {
    pub schema: &'a Schema,
    pub is_namespaced: bool,
    /// With a status subresource, a submitted `status` is dropped.
    pub has_status: bool,
    /// The CRD and its entry of `spec.versions`. Fission's kinds are known without one.
    pub crd: Option<(&'a Definition, Node<'a>)>,
}

/// The version of the request, unless the CRD does not serve it.
pub(crate) fn served_by<'a>(cx: &mut Context, crd: &'a Definition, object: Node) -> Option<Served<'a>> {
    let Some((version, schema)) = crd.served(cx.request.version) else {
        report_version(cx, object, &crd.served_versions().collect::<Vec<_>>());
        return None;
    };
    if version.get("deprecated").bool() {
        let at = object.get("apiVersion");
        let advice = version.get("deprecationWarning").as_str().unwrap_or("move to a newer version");
        cx.report(&DEPRECATED, at, format!("{} in {} is deprecated", crd.kind(), at.shown())).help(advice);
    }
    let has_status = version.dig("subresources.status").is_set();
    Some(Served { schema, is_namespaced: crd.is_namespaced(), has_status, crd: Some((crd, version)) })
}

/// Gives each finding that `crd` is behind the place in it: the schema of the field, or else the list of versions.
pub(crate) fn name_definition(cx: &mut Context, crd: &Definition) {
    let schema = crd.served(cx.request.version).map(|(version, _)| version.dig("schema.openAPIV3Schema"));
    for finding in &mut cx.findings {
        let is_of_metadata = finding.path.segments().first().and_then(Segment::key) == Some("metadata");
        if matches!(finding.rule.stage, Stage::Discover | Stage::Decode | Stage::Schema) && !is_of_metadata {
            let place = schema.map_or(crd.spec().get("versions"), |schema| schema_at(schema, &finding.path));
            finding.elsewhere(crd.object.field(place, format!("the CRD {}", quoted(crd.object.name()))));
        }
    }
}

/// The schema of the field at `path`, or of the nearest one around it that has a schema.
fn schema_at<'a>(mut schema: Node<'a>, path: &FieldPath) -> Node<'a> {
    for segment in path.segments() {
        let below = match segment.key() {
            Some(key) => schema.get("properties").find(key).or(schema.find("additionalProperties")),
            None => schema.find("items"),
        };
        let Some(below) = below else { break };
        schema = below;
    }
    schema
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
pub(crate) fn has_conversion_webhook(crd: &Definition) -> bool {
    crd.spec().dig("conversion.strategy").str() == "Webhook"
}

fn check_replicas(cx: &mut Context, replicas: Node) {
    if replicas.as_int().is_some() {
        cx.number(&SCALE, replicas, 0..=i32::MAX.into());
    } else if replicas.is_set() && cx.unreadable.is_empty() {
        decode::wrong_type(cx, replicas, "an integer");
    }
}

pub(crate) fn report_version(cx: &mut Context, object: Node, served: &[&str]) {
    let at = object.get("apiVersion");
    let help = if served.is_empty() { "its CRD serves no version".into() } else { format!("use {}", either(served)) };
    cx.report(&VERSION, at, format!("{} is not served in {}", cx.request.kind, at.shown())).help(help);
}

/// Brings the old object into the form in which the server holds it.
pub(crate) fn decode_old(cx: &Context, served: &Served, old: &mut Document, api_version: &str) {
    if let Some((crd, _)) = served.crd {
        convert(crd, old, api_version);
    }
    // Only an object that was read from a cluster can have a status of its own.
    if served.has_status && !update::is_stored(old) {
        old.remove(old.root_id(), "status");
    }
    served.schema.fill(old);
    pruning::prune(&mut cx.scratch(), served.schema, old);
}

/// Fills in defaults and removes unknown fields. Returns whether the object can be judged.
pub(crate) fn decode(cx: &mut Context, schema: &Schema, object: &mut Document) -> bool {
    let is_filled = schema.fill(object);
    if is_filled {
        pruning::prune(cx, schema, object);
    } else {
        unevaluated(cx, object.root(), "this object", &Stop::Unknown("its defaults are too large"));
    }
    is_filled
}

/// Validates a decoded object, and leaves it as the server would store it.
pub(crate) fn validate(cx: &mut Context, served: &Served, object: &mut Document, old: Option<&Document>) {
    let schema = served.schema;
    metadata::check(cx, object.root().get("metadata"), Format::Subdomain, served.is_namespaced);
    generate_name(object);
    if let Some(old) = old {
        update::check_metadata(cx, object.root(), old.root());
    }
    // Rules are written for one version, and only the cluster can convert what is still in another.
    let is_unconverted = old.is_some_and(|old| old.api_version() != object.api_version());
    let old = old.filter(|_| !is_unconverted).map(Document::root);
    if served.has_status {
        match old.and_then(|old| old.find("status")) {
            Some(status) => _ = object.set(object.root_id(), "status", status),
            None => object.remove(object.root_id(), "status"),
        }
    }

    let (meter, root, before) = (cx.meter(), object.root(), cx.findings.len());
    check_embedded(cx, schema, root);
    if check_values(cx, schema, root, old, &meter) {
        Validations { meter: &meter, is_unconverted }.check(cx, schema, root, old);
    }
    let is_about_status =
        |finding: &mut Finding| finding.path.segments().first().and_then(Segment::key) == Some("status");
    if served.has_status {
        cx.findings.extract_if(before.., is_about_status).for_each(drop);
    }
    if let Some(scale) = served.crd.and_then(|(_, version)| version.dig("subresources.scale").if_set()) {
        let paths = [scale.get("specReplicasPath"), scale.get("statusReplicasPath")];
        for path in paths.into_iter().filter_map(|path| path.str().strip_prefix('.')) {
            check_replicas(cx, root.dig(path));
        }
    }
}

/// The server draws the name before it validates, so rules and policies see one.
pub(crate) fn generate_name(object: &mut Document) {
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
