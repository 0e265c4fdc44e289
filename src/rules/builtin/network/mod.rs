//! The kinds that route traffic.

pub(super) mod allocation;
mod cluster_ip;
pub(super) mod endpoints;
pub(super) mod ingress;
pub(super) mod policy;
pub(crate) mod service;

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [allocation::RULES, cluster_ip::RULES, endpoints::RULES, ingress::RULES, policy::RULES, service::RULES].concat()
}
