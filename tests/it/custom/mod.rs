//! Custom resources, CEL, admission policies and Fission.

mod fission;
mod limits;
mod mutation;
mod policies;
mod releases;
mod resources;

use crate::support::{Folder, Output, replay};

#[test]
fn custom_resources_get_the_recorded_verdicts() {
    replay("crd");
    replay("keywords");
}

#[test]
fn cel_evaluates_as_on_the_server() {
    replay("cel");
}

#[test]
fn cel_compiles_and_costs_as_on_the_server() {
    replay("cel-compile");
}

#[test]
fn crds_policies_and_bindings_get_the_recorded_verdicts() {
    replay("definitions");
}

#[test]
fn policies_give_the_recorded_verdicts() {
    replay("policy");
}

#[test]
fn fission_objects_get_the_recorded_verdicts() {
    replay("fission");
}

#[test]
fn an_operators_crd_and_a_platforms_policies_give_the_recorded_verdicts() {
    replay("operator");
}

#[test]
fn corner_cases_of_every_area_get_the_recorded_verdicts() {
    replay("review");
}

#[test]
fn corners_of_cel_and_of_schemas_get_the_recorded_verdicts() {
    replay("edges");
}

#[test]
fn tenants_with_limits_quotas_and_mutating_policies_get_the_recorded_verdicts() {
    replay("tenants");
}

/// The CRD of `Queue` in `example.com/v1`, with this schema for `spec`.
fn queue_crd(spec: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: queues.example.com}}\n\
         spec:\n  group: example.com\n  scope: Namespaced\n  names: {{kind: Queue, plural: queues}}\n  versions:\n  \
         - {{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}}}\n"
    )
}

fn queue(spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Queue\nmetadata: {{name: orders}}\nspec: {spec}\n")
}

/// Checks one manifest against one file of state.
fn check(manifest: &str, state: &str) -> Output {
    Folder::with(&[("new.yaml", manifest), ("state.yaml", state)])
        .run("ksplint check new.yaml --state state.yaml --format json")
}

/// The findings, each as `severity rule`.
fn rules(output: &Output) -> Vec<String> {
    output.findings().iter().map(|finding| finding.split_once(' ').unwrap().1.to_owned()).collect()
}
