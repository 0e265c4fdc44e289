//! NetworkPolicies.
//!
//! Follows `ValidateNetworkPolicy` in `pkg/apis/networking/validation`.

use crate::document::Node;
use crate::finding::rules;
use crate::rules::builtin::scaffolds::NETWORK_POLICY;
use crate::rules::builtin::{address, selector};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, PORTS, PROTOCOLS};

rules! {
    /// A NetworkPolicy's types are `Ingress`, `Egress` or both.
    TYPE = Error "network-policy/type" in NETWORK_POLICY,
    bad: "policyTypes: [ingress]",
    good: "policyTypes: [Ingress]";

    /// A peer is either selectors or an `ipBlock`. A block is a CIDR range, and its exceptions are smaller ranges
    /// inside it.
    PEER = Error "network-policy/peer" in NETWORK_POLICY,
    bad: "ingress:\n- from:\n  - ipBlock: {cidr: 192.0.2.10}",
    good: "ingress:\n- from:\n  - ipBlock: {cidr: 192.0.2.10/32}";

    /// A policy's port is a number or a name. Only a number can start a range, which ends at or after it.
    PORT = Error "network-policy/port" in NETWORK_POLICY,
    bad: "ingress:\n- ports: [{port: 9000, endPort: 8000}]",
    good: "ingress:\n- ports: [{port: 8000, endPort: 9000}]";
}

const TYPES: &[&str] = &["Ingress", "Egress"];

pub(crate) fn check(cx: &mut Context, spec: Node) {
    selector::check(cx, spec.get("podSelector"));
    cx.at_most(&TYPE, spec.get("policyTypes"), TYPES.len());
    for kind in spec.get("policyTypes").items() {
        cx.choice(&TYPE, kind, TYPES);
    }
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.get(direction).items() {
            rule.get("ports").items().for_each(|entry| port(cx, entry));
            rule.get(peers).items().for_each(|entry| peer(cx, entry));
        }
    }
}

fn port(cx: &mut Context, entry: Node) {
    let (port, end) = (entry.get("port"), entry.get("endPort"));
    cx.choice(&PORT, entry.get("protocol"), PROTOCOLS);
    if port.is_set() {
        cx.port(&PORT, port);
    }
    match port.as_int() {
        Some(start) => cx.number_if_set(&PORT, end, start.clamp(*PORTS.start(), *PORTS.end())..=*PORTS.end()),
        None if end.is_set() => {
            _ = cx.conflict(&PORT, end, port).help("give `port` the number that the range starts at")
        }
        None => {}
    }
}

fn peer(cx: &mut Context, peer: Node) {
    let selectors = ["podSelector", "namespaceSelector"].into_iter().filter_map(|key| peer.find(key));
    for selector in selectors.clone() {
        selector::check(cx, selector);
    }
    if peer.is_empty() {
        cx.one_of(&PEER, peer, &["podSelector", "namespaceSelector", "ipBlock"]);
    }
    let Some(block) = peer.find("ipBlock") else { return };
    cx.exclusive(&PEER, selectors.take(1).chain([block]));
    let whole = block.get("cidr");
    let Some(outer) = address::cidr(cx, &PEER, whole, whole.str()) else { return };
    for exception in block.get("except").items() {
        if address::cidr(cx, &PEER, exception, exception.str()).is_some_and(|inner| !outer.surrounds(inner)) {
            let message = format!("{} is not a smaller range inside {}", exception.shown(), whole.shown());
            cx.report(&PEER, exception, message)
                .related(whole, "the block")
                .help("remove the exception, or widen the block");
        }
    }
}
