//! Updates of a Service, whose addresses and ports the server allocates.

use std::collections::HashSet;

use super::super::defaults::Edit;
use super::super::expect::{Filled, each};
use super::super::service::{has_health_check, has_node_ports, is_external};
use super::{Pair, UNCERTAIN, immutable, refuse};
use crate::document::{New, Node};
use crate::rules::Context;

/// Whether a Service with this spec has a use for some fields.
type Needs = fn(Node) -> bool;

fn has_cluster_ip(spec: Node) -> bool {
    spec.get("type").str() != "ExternalName"
}

fn is_load_balancer(spec: Node) -> bool {
    spec.get("type").str() == "LoadBalancer"
}

const ALLOCATED: [(Needs, &[&str]); 2] =
    [(has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilyPolicy"]), (has_health_check, &["healthCheckNodePort"])];

const BY_TYPE: [(Needs, &[&str]); 4] = [
    (has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy"]),
    (has_health_check, &["healthCheckNodePort"]),
    (is_load_balancer, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
    (is_external, &["externalTrafficPolicy"]),
];

/// Keeps what was allocated, and clears what the old type needed and the new one does not, unless it was changed too.
pub(super) fn prepare(spec: &mut Edit, old: Node) {
    let unchanged = |key: &'static str, spec: &Edit| spec.get(key).same(old.get(key));
    for (needs, keys) in ALLOCATED {
        for &key in keys {
            if needs(old) && needs(spec.node()) && old.get(key).is_filled() && !spec.get(key).is_filled() {
                spec.set(key, old.get(key));
            }
        }
    }
    if !unchanged("clusterIP", spec) && unchanged("clusterIPs", spec) {
        spec.remove("clusterIPs");
    }
    if spec.get("ipFamilyPolicy").str() == "SingleStack" && !unchanged("ipFamilyPolicy", spec) {
        for key in ["clusterIPs", "ipFamilies"] {
            if let Some(first) = old.get(key).item(0).filter(|_| unchanged(key, spec)) {
                spec.set(key, New::LIST).push(key, first);
            }
        }
    }
    // An old manifest does not show the values that the server chose, so those count as unchanged.
    let was_chosen =
        |key: &str| key.starts_with("ipFamil") && !super::is_stored(old.document()) && old.find(key).is_none();
    for (needs, keys) in BY_TYPE {
        for &key in keys {
            if needs(old) && !needs(spec.node()) && (unchanged(key, spec) || was_chosen(key)) {
                spec.remove(key);
            }
        }
    }
    if has_node_ports(old) && !has_node_ports(spec.node()) {
        let known: HashSet<i64> = each(old.get("ports"), "nodePort").map(Node::int).chain([0]).collect();
        if each(spec.get("ports"), "nodePort").all(|port| known.contains(&port.int())) {
            spec.each("ports", |port| port.remove("nodePort"));
        }
    }
}

pub(super) fn check(cx: &mut Context, spec: Pair) {
    let both = |holds: Needs| holds(spec.new) && holds(spec.old);
    if both(has_cluster_ip) {
        allocated(cx, spec.get("clusterIP"));
        for list in [spec.get("ipFamilies"), spec.get("clusterIPs")] {
            if (list.old.len(), list.new.len()) == (2, 1) && spec.new.get("ipFamilyPolicy").str() != "SingleStack" {
                refuse(cx, list, "can lose its second family only with `ipFamilyPolicy: SingleStack`")
                    .help("set that policy");
            }
        }
        if !both(|spec| spec.get("clusterIP").str() == "None") {
            let later_ips = spec.get("clusterIPs").items().skip(1);
            spec.get("ipFamilies").items().chain(later_ips).for_each(|item| immutable(cx, item));
        }
    }
    if both(has_health_check) {
        allocated(cx, spec.get("healthCheckNodePort"));
    }
    if both(is_load_balancer) {
        immutable(cx, spec.get("loadBalancerClass"));
    }
}

/// A field that the server fills in if it is left out, and that never changes after that.
fn allocated(cx: &mut Context, field: Pair) {
    if field.old.is_filled() {
        immutable(cx, field);
    } else if field.new.str() == "None" {
        refuse(cx, field, "was allocated by the server, and cannot change");
    } else if field.new.is_filled() {
        let message = format!(
            "`{}` cannot change, so this is refused unless the Service was given {}",
            field.name,
            field.new.shown()
        );
        cx.report(&UNCERTAIN, field.new, message).help("compare it with the output of `kubectl get service -o yaml`");
    }
}
