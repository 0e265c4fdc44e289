//! The API server's own rules for built-in kinds.
//!
//! [`kinds`] says which module checks which kind. [`address`], [`gates`], [`placement`], [`resources`] and
//! [`selector`] hold what several kinds share.

mod address;
mod api_service;
mod autoscaling;
mod certificate;
mod config;
mod cron;
pub(crate) mod defaults;
mod devices;
mod event;
mod flow_control;
pub(super) mod gates;
mod job;
mod kinds;
mod lease;
mod limit_range;
mod namespace;
pub(super) mod network;
mod node;
mod object_meta;
mod placement;
pub(crate) mod pod;
pub(crate) mod pod_security;
pub(super) mod priority;
mod quota;
mod rbac;
pub(crate) mod resources;
mod runtime;
pub(super) mod scaffolds;
pub(super) mod selector;
pub(super) mod storage;
pub(crate) mod update;
pub(super) mod webhook;
mod workload;

pub(crate) use address::AMBIGUOUS;
pub(crate) use kinds::validate;

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [
        address::RULES,
        api_service::RULES,
        autoscaling::RULES,
        certificate::RULES,
        config::RULES,
        cron::RULES,
        defaults::RULES,
        devices::RULES,
        event::RULES,
        flow_control::RULES,
        &job::catalog(),
        kinds::RULES,
        lease::RULES,
        limit_range::RULES,
        &network::catalog(),
        node::RULES,
        object_meta::RULES,
        placement::RULES,
        &pod::catalog(),
        pod_security::RULES,
        priority::RULES,
        quota::RULES,
        rbac::RULES,
        resources::RULES,
        runtime::RULES,
        selector::RULES,
        &storage::catalog(),
        update::RULES,
        webhook::RULES,
        &workload::catalog(),
    ]
    .concat()
}
