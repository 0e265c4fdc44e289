//! Endpoints and EndpointSlices.
//!
//! Follows `ValidateEndpoints` in `pkg/apis/core/validation`, and `ValidateEndpointSlice` in
//! `pkg/apis/discovery/validation`.

use std::net::IpAddr;

use super::service;
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::address;
use crate::rules::builtin::scaffolds::ENDPOINT_SLICE;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, PORTS, each};
use crate::rules::kit::syntax::{Pattern, is_made_of_labels, without_final_dot};

rules! {
    /// An endpoint needs an address that other nodes can reach, of the type that its slice declares. Its host, node
    /// and zones have valid names.
    ADDRESS = Error "endpoints/address" in ENDPOINT_SLICE,
    bad: "addressType: IPv4\nendpoints:\n- addresses: [db.example.com]",
    good: "addressType: IPv4\nendpoints:\n- addresses: [192.0.2.10]";

    /// The ports of endpoints have a known protocol, and names that are DNS labels and tell them apart.
    PORT = Error "endpoints/port" in ENDPOINT_SLICE,
    bad: "addressType: IPv4\nports: [{port: 80}, {port: 443}]",
    good: "addressType: IPv4\nports: [{name: http, port: 80}, {name: https, port: 443}]";

    /// Slices of type `FQDN` are deprecated, and no traffic is sent to them. Use a slice of IP addresses, or a Service
    /// of type `ExternalName`.
    DEPRECATED = Warning "endpoints/fqdn" in ENDPOINT_SLICE,
    bad: "addressType: FQDN\nendpoints:\n- addresses: [db.example.com]",
    good: "addressType: IPv4\nendpoints:\n- addresses: [192.0.2.10]";
}

/// The limits of a slice, and of each endpoint in it.
const MOST_ENDPOINTS: usize = 1000;
const MOST_PORTS: usize = 20_000;
const MOST_ADDRESSES: usize = 100;
const MOST_HINTS: usize = 8;

const FULL_NAME: Pattern = Pattern {
    accepts: |name| {
        let name = without_final_dot(name);
        name.contains('.') && is_made_of_labels(name)
    },
    fault: "is not a fully qualified domain name",
    advice: "write a name such as `db.example.com`",
};

pub(crate) fn endpoints(cx: &mut Context, object: Node) {
    for subset in object.get("subsets").items() {
        let (ready, not_ready, ports) = (subset.get("addresses"), subset.get("notReadyAddresses"), subset.get("ports"));
        if !not_ready.is_filled() {
            cx.required(&ADDRESS, ready);
        }
        for endpoint in ready.items().chain(not_ready.items()) {
            address::reachable_ip(cx, &ADDRESS, endpoint.get("ip"));
            cx.text_if_filled(&ADDRESS, endpoint.get("hostname"), Format::Label);
            cx.text_if_set(&ADDRESS, endpoint.get("nodeName"), Format::Subdomain);
        }
        for port in ports.items() {
            service::named_port(cx, &PORT, &PORT, port, ports.len() > 1);
            cx.number(&PORT, port.get("port"), PORTS);
        }
    }
}

pub(crate) fn slice(cx: &mut Context, object: Node) {
    let (kind, endpoints, ports) = (object.get("addressType"), object.get("endpoints"), object.get("ports"));
    cx.choice(&ADDRESS, kind, &["IPv4", "IPv6", "FQDN"]);
    if kind.str() == "FQDN" {
        cx.report(&DEPRECATED, kind, "slices of type `FQDN` are deprecated, and no traffic is sent to them")
            .help("use a Service of type `ExternalName`");
    }
    cx.at_most(&ADDRESS, endpoints, MOST_ENDPOINTS);
    for endpoint in endpoints.items() {
        let addresses = endpoint.get("addresses");
        cx.required(&ADDRESS, addresses);
        cx.at_most(&ADDRESS, addresses, MOST_ADDRESSES);
        addresses.items().for_each(|address| slice_address(cx, address, kind));
        cx.text_if_set(&ADDRESS, endpoint.get("hostname"), Format::Label);
        cx.text_if_set(&ADDRESS, endpoint.get("nodeName"), Format::Subdomain);
        hints(cx, endpoint.dig("hints.forZones"), Format::LabelValue);
        if cx.since(34) {
            hints(cx, endpoint.dig("hints.forNodes"), Format::Subdomain);
        }
    }
    cx.at_most(&PORT, ports, MOST_PORTS);
    for port in ports.items() {
        service::named_port(cx, &PORT, &PORT, port, false);
    }
    cx.unique(&PORT, "the port name", each(ports, "name").map(|name| (name.str(), name)));
}

fn slice_address(cx: &mut Context, node: Node, kind: Node) {
    if kind.str() == "FQDN" {
        cx.text(&ADDRESS, node, FULL_NAME);
    } else if let "IPv4" | "IPv6" = kind.str()
        && address::reachable_ip(cx, &ADDRESS, node).is_some_and(|ip| ip.is_ipv4() != (kind.str() == "IPv4"))
    {
        cx.report(&ADDRESS, node, format!("{} is not an {} address", node.shown(), kind.str()))
            .related(kind, "the slice's type")
            .help("put it into a slice of its own family");
    } else if let Ok(IpAddr::V6(ip)) = node.str().parse()
        && cx.since(34)
        && ip.to_string() != node.str()
    {
        cx.report(&ADDRESS, node, format!("{} is not in its canonical form", node.shown()))
            .help(format!("write `{ip}`"));
    }
}

fn hints(cx: &mut Context, hints: Node, format: Format) {
    cx.at_most(&ADDRESS, hints, MOST_HINTS);
    for name in each(hints, "name") {
        cx.text(&ADDRESS, name, format);
    }
    cx.unique(&ADDRESS, "the hint", each(hints, "name").map(|name| (name.str(), name)));
}
