//! No secret leaks, changes or goes missing with status 0. Each file holds one promise.

mod ciphertext;
mod deployed;
mod loss;
mod plaintext;
mod readers;
mod whole_render;

use super::Teammate;

const MARKED_GENERATOR: &str =
    "secretGenerator:\n- name: mail\n  envs: [mail.env]\n  options: {annotations: {ksp/inject: gpg}}\n";

/// Returns why `ksp render` refuses, having made sure that it prints nothing.
#[track_caller]
fn refusal_to_render(who: &Teammate, path: &str) -> String {
    let output = who.run(&format!("ksp render {path}"));
    assert!(output.status != 0 && output.stdout.is_empty(), "{output:?}");
    output.stderr
}

fn findings(who: &Teammate, arguments: &str) -> Vec<String> {
    who.run(&format!("ksplint check --format json {arguments}")).findings()
}
