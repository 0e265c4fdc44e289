//! Services.

use super::address;
use super::expect::{Expect, Filled, PORTS, PROTOCOLS, each};
use super::gates::Gate;
use super::pod::network::DOMAIN;
use super::scaffolds::SERVICE;
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::rules::{Context, metadata};
use crate::schema::names::Format;

rules! {
    /// A Service needs a port, unless it is headless or an external name. A port's number is between 1 and 65535, its
    /// target is a number or a port's name, and no two ports have the same number and protocol.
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

    /// A Service's addresses are IP addresses, and its source ranges are CIDR ranges. A cluster IP can be `None`, and
    /// there is at most one of each IP family.
    ADDRESS = Error "service/address" in SERVICE,
    bad: "clusterIP: none\nports: [{port: 80}]",
    good: "clusterIP: None\nports: [{port: 80}]";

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
}

pub(super) fn name_format(cx: &Context) -> Format {
    if Gate::RelaxedServiceNames.is_on(cx) { Format::Label } else { Format::LetterLabel }
}

pub(super) fn has_node_ports(spec: Node) -> bool {
    matches!(spec.get("type").str(), "NodePort" | "LoadBalancer")
}

/// Whether traffic can come from outside the cluster.
pub(super) fn is_external(spec: Node) -> bool {
    has_node_ports(spec) || spec.get("type").str() == "ClusterIP" && !spec.get("externalIPs").is_empty()
}

pub(super) fn has_health_check(spec: Node) -> bool {
    spec.get("type").str() == "LoadBalancer" && spec.get("externalTrafficPolicy").str() == "Local"
}

pub(super) fn check(cx: &mut Context, object: Node) {
    let (spec, annotations) = (object.get("spec"), object.get("metadata").get("annotations"));
    let kind = spec.get("type");
    let is_headless = spec.get("clusterIP").str() == "None";
    ports(cx, spec.get("ports"));
    metadata::labels(cx, spec.get("selector"));
    traffic(cx, spec, annotations);
    for ip in spec.get("externalIPs").items() {
        address::reachable_ip(cx, &ADDRESS, ip);
    }
    if !cx.choice(&TYPE, kind, &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]) {
        return;
    }
    let ignored: &[&str] = if kind.str() == "ExternalName" {
        cx.text(&TYPE, spec.get("externalName"), DOMAIN);
        let addresses = ["clusterIP", "clusterIPs", "ipFamilies"].map(|key| spec.get(key));
        for field in addresses.into_iter().filter(Node::is_filled).chain(spec.find("ipFamilyPolicy")) {
            cx.conflict(&TYPE, field, kind);
        }
        &["externalIPs"]
    } else {
        cluster_ips(cx, spec);
        if !is_headless {
            cx.required(&PORT, spec.get("ports"));
        } else if has_node_ports(spec) {
            cx.report(&TYPE, spec.get("clusterIP"), format!("a Service of type {} cannot be headless", kind.shown()))
                .related(kind, "this needs a cluster IP")
                .help("remove `clusterIP: None`, and delete the Service first if it exists");
        }
        if is_headless { &["externalName", "externalIPs", "loadBalancerIP"] } else { &["externalName"] }
    };
    for field in ignored.iter().map(|key| spec.get(key)).filter(Node::is_filled) {
        cx.report(&IGNORED, field, format!("`{}` has no effect on this kind of Service", field.key()))
            .on_key()
            .help("remove it, or change the Service's `type`");
    }
    node_ports(cx, spec);
    load_balancer(cx, spec, annotations.get("service.beta.kubernetes.io/load-balancer-source-ranges"));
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
    }
    for port in each(spec.get("ports"), "nodePort").filter(Node::is_filled) {
        if kind.str() == "ClusterIP" {
            cx.conflict(&TYPE, port, kind).help("remove `nodePort`, or write `type: NodePort`");
        } else if has_node_ports(spec) {
            usual_node_port(cx, port);
        }
    }
}

fn usual_node_port(cx: &mut Context, port: Node) {
    if !(30000..=32767).contains(&port.int()) {
        cx.report(
            &NODE_PORT,
            port,
            format!("the node port {} is outside the default range of 30000 to 32767", port.int()),
        )
        .help("choose a port in the range, or remove the field to be given one");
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
    cx.number_if_set(&TRAFFIC, spec.dig("sessionAffinityConfig.clientIP.timeoutSeconds"), 1..=86400);
    cx.choice_if_set(&TRAFFIC, spec.get("internalTrafficPolicy"), &["Cluster", "Local"]);
    let distributions = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    let known = if Gate::SameZoneTraffic.is_on(cx) { &distributions[..] } else { &distributions[..1] };
    cx.choice_if_set(&TRAFFIC, spec.get("trafficDistribution"), known);
    if let Some(mode) = annotations.find("service.kubernetes.io/topology-mode")
        && let Some(hints) = annotations.find("service.kubernetes.io/topology-aware-hints")
        && !mode.same(hints)
    {
        cx.report(&TRAFFIC, mode, "the two annotations for topology-aware routing disagree")
            .related(hints, "the deprecated one")
            .help("remove `service.kubernetes.io/topology-aware-hints`");
    }
}

fn cluster_ips(cx: &mut Context, spec: Node) {
    let [primary, all, families, policy] =
        ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].map(|key| spec.get(key));
    cx.choice_if_set(&ADDRESS, policy, &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    for family in families.items() {
        cx.choice(&ADDRESS, family, &["IPv4", "IPv6"]);
    }
    cx.unique_text(&ADDRESS, "the IP family", families.items());
    match all.item(0) {
        Some(_) if !primary.is_filled() => _ = cx.needs(&ADDRESS, primary, all),
        Some(first) if !first.same(primary) => {
            cx.report(&ADDRESS, first, "the first of `clusterIPs` must be the `clusterIP`")
                .related(primary, "the cluster IP")
                .help("make the two the same, or remove `clusterIPs`");
        }
        _ => {}
    }
    let is_headless = primary.str() == "None";
    cx.at_most(&ADDRESS, all, if is_headless { 1 } else { 2 });
    let mut earlier = None;
    let ips = [primary].into_iter().filter(|primary| primary.is_filled() && !is_headless).chain(all.items().skip(1));
    for (index, ip) in ips.enumerate() {
        if index == 0 && ip.str().eq_ignore_ascii_case("none") {
            cx.choice(&ADDRESS, ip, &["None"]);
        } else if let Some(address) = address::ip(cx, &ADDRESS, ip) {
            let family = if address.is_ipv4() { "IPv4" } else { "IPv6" };
            let named = families.item(index).filter(|named| named.str() != family);
            if named.is_some() || earlier.replace(family) == Some(family) {
                cx.report(
                    &ADDRESS,
                    ip,
                    format!("{} is an {family} address, and this place is for the other family", ip.shown()),
                )
                .help("list at most one address of each family, in the order of `ipFamilies`");
            }
        }
    }
    // A headless Service without a selector is dual-stack unless it says otherwise.
    let is_single =
        policy.as_str().map_or(!(is_headless && spec.get("selector").is_empty()), |policy| policy == "SingleStack");
    if let Some(pair) = [all, families].into_iter().find(|list| list.len() == 2 && is_single) {
        cx.report(&ADDRESS, policy, "a Service with two IP families needs a dual-stack `ipFamilyPolicy`")
            .related(pair, "two families")
            .help("write `ipFamilyPolicy: PreferDualStack` or `RequireDualStack`");
    }
}
