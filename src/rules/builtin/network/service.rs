//! Services.
//!
//! Follows `ValidateServiceCreate` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use super::cluster_ip::{self, ADDRESS};
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::go::names::Format;
use crate::rules::builtin::address;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::scaffolds::SERVICE;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, PORTS, PROTOCOLS, each, repeats};
use crate::rules::kit::syntax::DOMAIN;

rules! {
    /// A Service needs a port, unless it is headless or an external name. A port's number is between 1 and 65535, its
    /// target is a number or a port's name, and no two ports have the same number and protocol. Ports that share a
    /// node port have the same number.
    PORT = Error "service/port" in SERVICE,
    bad: "ports:\n- port: 70000",
    good: "ports:\n- port: 7000";

    /// Where a Service has several ports, each needs a name of its own, which is one DNS label.
    PORT_NAME = Error "service/port-name" in SERVICE,
    bad: "ports:\n- port: 80\n- port: 443",
    good: "ports:\n- {name: http, port: 80}\n- {name: https, port: 443}";

    /// A Service's type is `ClusterIP`, `NodePort`, `LoadBalancer` or `ExternalName`, and some fields belong to only
    /// some of them.
    TYPE = Error "service/type" in SERVICE,
    bad: "ports:\n- {port: 80, nodePort: 30080}",
    good: "type: NodePort\nports:\n- {port: 80, nodePort: 30080}";

    /// A Service's traffic policies and session affinity take only the values that Kubernetes defines. An affinity
    /// lasts for at most a day.
    TRAFFIC = Error "service/traffic" in SERVICE,
    bad: "sessionAffinity: Cookie\nports: [{port: 80}]",
    good: "sessionAffinity: ClientIP\nports: [{port: 80}]";

    /// A node port lies outside 30000 to 32767. The cluster refuses it unless its range of node ports was changed. A
    /// dry run does not show this.
    NODE_PORT = Warning "service/node-port-range" in SERVICE,
    bad: "type: NodePort\nports:\n- {port: 80, nodePort: 8080}",
    good: "type: NodePort\nports:\n- {port: 80, nodePort: 30080}";

    /// A field of a Service is admitted, and has no effect on a Service of this type.
    IGNORED = Warning "service/ignored-field" in SERVICE,
    bad: "externalName: db.example.com\nports: [{port: 5432}]",
    good: "type: ExternalName\nexternalName: db.example.com";

    /// A setting of a Service is deprecated: the `trafficDistribution` `PreferClose` from Kubernetes 1.35, and
    /// `externalIPs` from 1.36.
    DEPRECATED = Warning "service/deprecated" in SERVICE,
    bad: "ports: [{port: 80}]\ntrafficDistribution: PreferClose",
    good: "ports: [{port: 80}]\ntrafficDistribution: PreferSameZone";
}

const USUAL_NODE_PORTS: RangeInclusive<i64> = 30_000..=32_767;
const AFFINITY_SECONDS: RangeInclusive<i64> = 1..=24 * 60 * 60;

pub(crate) fn name_format(cx: &Context) -> Format {
    if Gate::RelaxedServiceNames.is_on(cx) { Format::Label } else { Format::LetterLabel }
}

pub(crate) fn has_node_ports(spec: Node) -> bool {
    matches!(spec.get("type").str(), "NodePort" | "LoadBalancer")
}

/// Whether traffic can come from outside the cluster.
pub(crate) fn is_external(spec: Node) -> bool {
    has_node_ports(spec) || spec.get("type").str() == "ClusterIP" && !spec.get("externalIPs").is_empty()
}

pub(crate) fn has_health_check(spec: Node) -> bool {
    spec.get("type").str() == "LoadBalancer" && spec.get("externalTrafficPolicy").str() == "Local"
}

pub(crate) fn check(cx: &mut Context, object: Node) {
    let (spec, annotations) = (object.get("spec"), object.get("metadata").get("annotations"));
    let kind = spec.get("type");
    ports(cx, spec.get("ports"));
    metadata::labels(cx, spec.get("selector"));
    traffic(cx, spec, annotations);
    for ip in spec.get("externalIPs").items() {
        address::reachable_ip(cx, &ADDRESS, ip);
    }
    if !cx.choice(&TYPE, kind, &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]) {
        return;
    }
    if kind.str() == "ExternalName" {
        external_name(cx, spec);
    } else {
        in_cluster(cx, spec);
    }
    node_ports(cx, spec);
    load_balancer(cx, spec, annotations.get("service.beta.kubernetes.io/load-balancer-source-ranges"));
}

fn external_name(cx: &mut Context, spec: Node) {
    cx.text(&TYPE, spec.get("externalName"), DOMAIN);
    let addresses = ["clusterIP", "clusterIPs", "ipFamilies"].map(|key| spec.get(key));
    for field in addresses.into_iter().filter(Node::is_filled).chain(spec.find("ipFamilyPolicy")) {
        cx.conflict(&TYPE, field, spec.get("type"));
    }
    ignored(cx, spec.get("externalIPs"));
}

/// A Service of any type but `ExternalName`.
fn in_cluster(cx: &mut Context, spec: Node) {
    cluster_ip::check(cx, spec);
    ignored(cx, spec.get("externalName"));
    if !cluster_ip::is_headless(spec) {
        cx.required(&PORT, spec.get("ports"));
        if let Some(addresses) = spec.find("externalIPs").filter(|list| list.is_filled() && cx.since(36)) {
            cx.report(&DEPRECATED, addresses, "`externalIPs` is deprecated, and some clusters no longer route them")
                .on_key()
                .help("use a Service of type `LoadBalancer`, or a Gateway");
        }
        return;
    }
    if has_node_ports(spec) {
        let kind = spec.get("type");
        cx.report(&TYPE, spec.get("clusterIP"), format!("a Service of type {} cannot be headless", kind.shown()))
            .related(kind, "this needs a cluster IP")
            .help("remove `clusterIP: None`, and delete the Service first if it exists");
    }
    ignored(cx, spec.get("externalIPs"));
    ignored(cx, spec.get("loadBalancerIP"));
}

fn ignored(cx: &mut Context, field: Node) {
    if field.is_filled() {
        cx.report(&IGNORED, field, format!("`{}` has no effect on this kind of Service", field.key()))
            .on_key()
            .help("remove it, or change the Service's `type`");
    }
}

/// What the ports of a Service and of its endpoints have in common.
pub(super) fn named_port(
    cx: &mut Context,
    rule: &'static Rule,
    name_rule: &'static Rule,
    port: Node,
    needs_name: bool,
) {
    let name = port.get("name");
    if needs_name && !name.is_filled() {
        cx.report(name_rule, name, "where there are several ports, each needs a `name`")
            .help("add a name such as `http`");
    }
    cx.text_if_filled(name_rule, name, Format::Label);
    cx.choice(rule, port.get("protocol"), PROTOCOLS);
    cx.text_if_set(rule, port.get("appProtocol"), Format::Qualified);
}

fn ports(cx: &mut Context, ports: Node) {
    for port in ports.items() {
        named_port(cx, &PORT, &PORT_NAME, port, ports.len() > 1);
        let (number, target) = (port.get("port"), port.get("targetPort"));
        cx.number(&PORT, number, PORTS);
        if target.as_int() != Some(number.int()) {
            cx.port(&PORT, target);
        }
    }
    if ports.len() > 1 {
        cx.unique_text(&PORT_NAME, "the port name", each(ports, "name"));
        for (key, what) in [("port", "the port"), ("nodePort", "the node port")] {
            let keyed = ports.items().map(|port| ((port.get(key).int(), port.get("protocol").str()), port.get(key)));
            cx.unique(&PORT, what, keyed.filter(|((number, _), _)| *number != 0));
        }
    }
}

fn node_ports(cx: &mut Context, spec: Node) {
    let (kind, policy, health) = (spec.get("type"), spec.get("externalTrafficPolicy"), spec.get("healthCheckNodePort"));
    if policy.is_filled() && !is_external(spec) {
        cx.conflict(&TYPE, policy, kind).help("remove it, or make the Service a `NodePort` or a `LoadBalancer`");
    } else if policy.is_filled() {
        cx.choice(&TRAFFIC, policy, &["Cluster", "Local"]);
    }
    if health.is_filled() && !has_health_check(spec) {
        cx.conflict(&TYPE, health, if kind.str() == "LoadBalancer" { policy } else { kind });
    } else if health.is_filled() && cx.number(&PORT, health, PORTS) {
        usual_node_port(cx, health);
        if let Some(taken) = each(spec.get("ports"), "nodePort").find(|port| port.same(health)) {
            cx.report(&PORT, health, format!("the node port {} is used twice", health.int()))
                .related(taken, "traffic comes in here")
                .help("give the health check a port of its own");
        }
    }
    for port in each(spec.get("ports"), "nodePort").filter(Node::is_filled) {
        if kind.str() == "ClusterIP" {
            cx.conflict(&TYPE, port, kind).help("remove `nodePort`, or write `type: NodePort`");
        } else if has_node_ports(spec) {
            usual_node_port(cx, port);
        }
    }
    if has_node_ports(spec) && !cx.is_update() {
        shared_node_ports(cx, spec.get("ports"));
    }
}

fn usual_node_port(cx: &mut Context, port: Node) {
    if !USUAL_NODE_PORTS.contains(&port.int()) {
        let (number, (first, last)) = (port.int(), USUAL_NODE_PORTS.into_inner());
        cx.report(
            &NODE_PORT,
            port,
            format!("the node port {number} is outside the default range of {first} to {last}"),
        )
        .help("choose a port in the range, or remove the field to be given one");
    }
}

/// A new Service is given each node port once, for the protocols of one port number.
fn shared_node_ports(cx: &mut Context, ports: Node) {
    let keyed = ports.items().map(|port| (port.get("nodePort").int(), port)).filter(|(number, _)| *number != 0);
    for (first, again) in repeats(keyed) {
        if ["port", "protocol"].into_iter().all(|key| !first.get(key).same(again.get(key))) {
            cx.report(
                &PORT,
                again.get("nodePort"),
                "two ports can share a node port only if they have the same `port`",
            )
            .related(first.get("nodePort"), "first used here")
            .help("give this one another node port");
        }
    }
}

fn load_balancer(cx: &mut Context, spec: Node, ranges_annotation: Node) {
    let (kind, class, ranges) = (spec.get("type"), spec.get("loadBalancerClass"), spec.get("loadBalancerSourceRanges"));
    let ranges = if ranges.is_filled() { ranges } else { ranges_annotation };
    if kind.str() != "LoadBalancer" {
        for field in [class, ranges, spec.get("allocateLoadBalancerNodePorts")].into_iter().filter(|it| it.is_set()) {
            cx.conflict(&TYPE, field, kind).help("remove it, or write `type: LoadBalancer`");
        }
        return;
    }
    cx.text_if_set(&TYPE, class, Format::Qualified);
    for range in ranges.items() {
        address::cidr(cx, &ADDRESS, range, range.str().trim());
    }
    for range in ranges.str().split(',').filter(|_| !ranges.str().trim().is_empty()) {
        address::cidr(cx, &ADDRESS, ranges, range.trim());
    }
}

fn traffic(cx: &mut Context, spec: Node, annotations: Node) {
    cx.choice(&TRAFFIC, spec.get("sessionAffinity"), &["None", "ClientIP"]);
    cx.number_if_set(&TRAFFIC, spec.dig("sessionAffinityConfig.clientIP.timeoutSeconds"), AFFINITY_SECONDS);
    cx.choice_if_set(&TRAFFIC, spec.get("internalTrafficPolicy"), &["Cluster", "Local"]);
    let distributions = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    let known = if Gate::SameZoneTraffic.is_on(cx) { &distributions[..] } else { &distributions[..1] };
    let distribution = spec.get("trafficDistribution");
    cx.choice_if_set(&TRAFFIC, distribution, known);
    if distribution.str() == "PreferClose" && cx.since(35) {
        cx.report(&DEPRECATED, distribution, "`PreferClose` is deprecated")
            .help("write `PreferSameZone`, which means the same");
    }
    if let Some(mode) = annotations.find("service.kubernetes.io/topology-mode")
        && let Some(hints) = annotations.find("service.kubernetes.io/topology-aware-hints")
        && !mode.same(hints)
    {
        cx.report(&TRAFFIC, mode, "the two annotations for topology-aware routing disagree")
            .related(hints, "the deprecated one")
            .help("remove `service.kubernetes.io/topology-aware-hints`");
    }
}
