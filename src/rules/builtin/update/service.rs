//! Updates of a Service, whose addresses and ports the server allocates.
//!
//! Follows `ValidateServiceUpdate` in `pkg/apis/core/validation`, and `dropTypeDependentFields` in
//! `pkg/registry/core/service`.

use std::collections::HashSet;

use super::changes::{UNCERTAIN, immutable, is_stored, refuse};
use super::compare::Pair;
use crate::document::{New, Node};
use crate::rules::builtin::defaults::Edit;
use crate::rules::builtin::network::service::{has_health_check, has_node_ports, is_external};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Filled, each};

/// Whether a Service with this spec has a use for some fields.
type Needs = fn(Node) -> bool;

fn has_cluster_ip(spec: Node) -> bool {
    spec.get("type").str() != "ExternalName"
}

fn is_load_balancer(spec: Node) -> bool {
    spec.get("type").str() == "LoadBalancer"
}

/// The fields that keep their old value when they are left out, as long as the Service needs them.
const ALLOCATED: [(Needs, &[&str]); 2] =
    [(has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilyPolicy"]), (has_health_check, &["healthCheckNodePort"])];

/// The fields that are cleared when the Service no longer needs them.
const BY_TYPE: [(Needs, &[&str]); 4] = [
    (has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy"]),
    (has_health_check, &["healthCheckNodePort"]),
    (is_load_balancer, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
    (is_external, &["externalTrafficPolicy"]),
];

pub(super) fn prepare(spec: &mut Edit, old: Node) {
    keep_allocated(spec, old);
    clear_unneeded(spec, old);
}

fn is_unchanged(spec: &Edit, old: Node, key: &'static str) -> bool {
    spec.get(key).same(old.get(key))
}

fn keep_allocated(spec: &mut Edit, old: Node) {
    for (needs, keys) in ALLOCATED {
        for &key in keys {
            if needs(old) && needs(spec.node()) && old.get(key).is_filled() && !spec.get(key).is_filled() {
                spec.set(key, old.get(key));
            }
        }
    }
    if !is_unchanged(spec, old, "clusterIP") && is_unchanged(spec, old, "clusterIPs") {
        spec.remove("clusterIPs");
    }
    if spec.get("ipFamilyPolicy").str() == "SingleStack" && !is_unchanged(spec, old, "ipFamilyPolicy") {
        for key in ["clusterIPs", "ipFamilies"] {
            if let Some(first) = old.get(key).item(0).filter(|_| is_unchanged(spec, old, key)) {
                spec.set(key, New::LIST).push(key, first);
            }
        }
    }
}

/// Clears what the old type needed and the new one does not, unless it was changed too.
fn clear_unneeded(spec: &mut Edit, old: Node) {
    // An old manifest does not show the values that the server chose, so those count as unchanged.
    let was_chosen = |key: &str| key.starts_with("ipFamil") && !is_stored(old.document()) && old.find(key).is_none();
    for (needs, keys) in BY_TYPE {
        for &key in keys {
            if needs(old) && !needs(spec.node()) && (is_unchanged(spec, old, key) || was_chosen(key)) {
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
        let (name, value) = (field.name, field.new.shown());
        let message = format!("`{name}` cannot change, so this is refused unless the Service was given {value}");
        cx.report(&UNCERTAIN, field.new, message).help("compare it with the output of `kubectl get service -o yaml`");
    }
}
