//! The rules of Fission's admission webhook, which sees five kinds and only the new object.
//!
//! Follows `ValidateCreate` in Fission's `pkg/webhook`.

use super::parts::archives;
use super::scaffolds::{ENVIRONMENT, POOLED, QUEUE, WATCH};
use super::{decoding, fields, pods};
use crate::document::{Node, decode_base64, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::syntax::Pattern;
use crate::schema::Schema;

const LARGEST_LITERAL: usize = 256 * 1024;
const KEDA_QUEUES: [&str; 8] =
    ["kafka", "aws-sqs-queue", "aws-kinesis-stream", "gcp-pubsub", "stan", "rabbitmq", "redis", "nats-jetstream"];

rules! {
    /// A Fission object can refer only to objects in its own namespace, and watch only that one. For an Environment or
    /// a Package, an empty namespace means the own one. For a Secret or a ConfigMap it is refused.
    CROSS_NAMESPACE = Error "fission/cross-namespace" in POOLED,
    bad: "secrets:\n- {namespace: billing, name: api-key}",
    good: "secrets:\n- {namespace: shop, name: api-key}";

    /// A Fission object names no namespace, so it is not known whether its references stay inside it. Give it one, or
    /// pass `-n`.
    UNKNOWN_NAMESPACE = Unchecked "unchecked/fission-namespace" in Scaffold::FILE,
    bad: "apiVersion: fission.io/v1\nkind: Package\nmetadata: {name: hello}\nspec:\n  environment: {namespace: shop, name: node}",
    good: "apiVersion: fission.io/v1\nkind: Package\nmetadata: {name: hello, namespace: shop}\nspec:\n  environment: {namespace: shop, name: node}";

    /// A container of an Environment's `runtime.podspec` that has the runtime's image and no `command` must be named
    /// like the Environment. Otherwise the pod would run the runtime twice.
    RUNTIME_CONTAINER = Error "fission/runtime-container" in ENVIRONMENT,
    bad: "runtime:\n  image: node\n  podspec:\n    containers:\n    - {name: main, image: node}",
    good: "runtime:\n  image: node\n  podspec:\n    containers:\n    - {name: hello, image: node}";

    /// A KubernetesWatchTrigger's `labelselector` takes labels' keys and values. A valid one is a warning: up to
    /// v1.27 at least, a bug makes Fission's webhook refuse every selector, and its watcher ignores them.
    SELECTOR = Error "fission/label-selector" in WATCH,
    bad: "type: pod\nlabelselector: {app: web shop}",
    good: "type: pod";

    /// A MessageQueueTrigger's `messageQueueType` is `kafka`, or with `mqtkind: keda` one of KEDA's queues. The CLI
    /// writes `keda` by default, and the API has no default.
    QUEUE_TYPE = Error "fission/queue-type" in QUEUE,
    bad: "topic: orders\nmessageQueueType: rabbitmq",
    good: "topic: orders\nmessageQueueType: rabbitmq\nmqtkind: keda";

    /// Without `mqtkind: keda`, a topic is 2 to 249 letters, digits, `-`, `.` and `_`, with a letter or digit at both
    /// ends.
    TOPIC = Error "fission/topic" in QUEUE,
    bad: "messageQueueType: kafka\ntopic: shop/orders",
    good: "messageQueueType: kafka\ntopic: shop.orders";

    /// The annotation `fission.io/concurrency-enforcement` knows only the value `strict`.
    CONCURRENCY = Warning "fission/concurrency-enforcement" in Scaffold::FILE,
    bad: "apiVersion: fission.io/v1\nkind: Function\nmetadata:\n  name: hello\n  annotations: {fission.io/concurrency-enforcement: 'on'}\nspec: {environment: {namespace: ''}, package: {}, InvokeStrategy: {}}",
    good: "apiVersion: fission.io/v1\nkind: Function\nmetadata:\n  name: hello\n  annotations: {fission.io/concurrency-enforcement: strict}\nspec: {environment: {namespace: ''}, package: {}, InvokeStrategy: {}}";
}

const KAFKA_TOPIC: Pattern = Pattern {
    accepts: |topic| (2..=249).contains(&topic.len()) && Format::LabelValue.fits(topic),
    fault: "Fission does not take as a Kafka topic",
    advice: "use 2 to 249 letters, digits, `-`, `.` and `_`, with a letter or digit at both ends",
};

pub(super) fn check(cx: &mut Context, schema: &Schema, object: Node) {
    let spec = object.get("spec");
    match cx.request.kind {
        "Function" => function(cx, object, spec),
        "Environment" => environment(cx, spec),
        "Package" => package(cx, spec),
        "KubernetesWatchTrigger" => watch(cx, spec),
        "MessageQueueTrigger" => queue(cx, spec),
        _ => return,
    }
    decoding::readable(cx, schema.property("spec"), spec);
}

/// Checks namespaces that must all be the object's own.
fn same_namespace<'a>(cx: &mut Context, references: impl IntoIterator<Item = Node<'a>>) {
    let (own, mut first) = (cx.request.namespace, None::<Node>);
    for reference in references.into_iter().filter(|reference| reference.as_str().is_some()) {
        let message = match (own, first) {
            _ if reference.str().is_empty() => {
                "Fission does not take an empty namespace here for the object's own".into()
            }
            (Some(own), _) if reference.str() != own => {
                format!("this refers to the namespace {}, from an object in {}", reference.shown(), quoted(own))
            }
            (None, Some(first)) if reference.str() != first.str() => {
                format!(
                    "this refers to {} and another field to {}, and only one can be the own namespace",
                    reference.shown(),
                    first.shown()
                )
            }
            _ => {
                first.get_or_insert(reference);
                continue;
            }
        };
        let help = own.map_or("name the object's own namespace".into(), |own| format!("write {}", quoted(own)));
        let finding = cx
            .report(&CROSS_NAMESPACE, reference, message)
            .help(help + ": Fission allows no reference across namespaces");
        if let (None, Some(first)) = (own, first) {
            finding.related(first, "the other namespace");
        }
    }
    if let Some(first) = first.filter(|_| own.is_none()) {
        cx.report(&UNKNOWN_NAMESPACE, first, format!("Fission admits this only in the namespace {}", first.shown()))
            .help("set `metadata.namespace`, or pass `-n`");
    }
}

fn function(cx: &mut Context, object: Node, spec: Node) {
    let optional = [spec.dig("environment.namespace"), spec.dig("package.packageref.namespace")];
    let mounted =
        ["secrets", "configmaps"].into_iter().flat_map(|key| spec.get(key).items()).map(|each| each.get("namespace"));
    same_namespace(cx, optional.into_iter().filter(Node::is_filled).chain(mounted));
    pods::check_pod(cx, spec.get("podspec"));
    cx.choice_if_set(
        &CONCURRENCY,
        object.dig("metadata.annotations").get("fission.io/concurrency-enforcement"),
        &["strict"],
    );
}

fn environment(cx: &mut Context, spec: Node) {
    for part in [spec.get("runtime"), spec.get("builder")] {
        pods::check_pod(cx, part.get("podspec"));
        pods::check_container(cx, part.get("container"));
    }
    let (image, own_name) = (spec.dig("runtime.image"), spec.document().name());
    for container in spec.dig("runtime.podspec.containers").items() {
        let name = container.get("name");
        if container.get("image").str() == image.str() && !container.get("command").is_set() && name.str() != own_name {
            cx.report(
                &RUNTIME_CONTAINER,
                name,
                "a container with the runtime's image must be named like its Environment",
            )
            .related(image, "the runtime's image")
            .help(format!("name it {}, or give it a `command`", quoted(own_name)));
        }
    }
}

fn package(cx: &mut Context, spec: Node) {
    same_namespace(cx, Some(spec.dig("environment.namespace")).filter(Node::is_filled));
    for literal in archives(spec).map(|archive| archive.get("literal")) {
        // Decoding only shrinks a text, so a short one need not be decoded.
        let long = Some(literal.str()).filter(|text| text.len() > LARGEST_LITERAL);
        let size = long.and_then(decode_base64).map_or(0, |bytes| bytes.len());
        if size > LARGEST_LITERAL {
            cx.report(
                &fields::ARCHIVE,
                literal,
                format!("this literal holds {size} bytes, where {LARGEST_LITERAL} are allowed"),
            )
            .on_key()
            .help("upload the archive, and give its `url`");
        }
    }
}

fn watch(cx: &mut Context, spec: Node) {
    same_namespace(cx, Some(spec.get("namespace")).filter(Node::is_filled));
    let (selector, start) = (spec.get("labelselector"), cx.findings.len());
    for (_, value) in selector.entries() {
        cx.key(&SELECTOR, value, Format::Qualified);
        cx.text(&SELECTOR, value, Format::LabelValue);
    }
    if !selector.is_empty() && cx.findings.len() == start {
        cx.report(
            &SELECTOR,
            selector,
            "Fission's own webhook refuses every `labelselector`, even a valid one like this",
        )
        .on_key()
        .warning()
        .help("remove it: the watcher ignores it in any case");
    }
}

fn queue(cx: &mut Context, spec: Node) {
    let queue = spec.get("messageQueueType");
    if spec.get("mqtkind").str() == "keda" {
        cx.choice(&QUEUE_TYPE, queue, &KEDA_QUEUES);
    } else if queue.str() != "kafka" && KEDA_QUEUES.contains(&queue.str()) {
        cx.report(&QUEUE_TYPE, queue, format!("the queue type {} works only through KEDA", queue.shown()))
            .related(spec.get("mqtkind"), "this is not `keda`")
            .help("set `mqtkind: keda`");
    } else if cx.choice(&QUEUE_TYPE, queue, &["kafka"]) {
        cx.text_if_set(&TOPIC, spec.get("topic"), KAFKA_TOPIC);
        cx.text_if_filled(&TOPIC, spec.get("respTopic"), KAFKA_TOPIC);
    }
    pods::check_connector(cx, spec.get("podspec"));
}
