//! Replaying the verdicts that `scripts/record` took from a real API server.

use rayon::prelude::*;
use serde_json::Value;

use super::{Folder, project, run};

/// Asserts that `ksplint` gives each case of `tests/cases/SUITE.jsonl` its recorded verdict.
pub fn replay(suite: &str) {
    let text = std::fs::read_to_string(project(&format!("tests/cases/{suite}.jsonl"))).unwrap();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    let wrong: Vec<String> = cases.par_iter().filter_map(disagreement).collect();
    assert!(wrong.is_empty(), "{} of {} cases differ:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

fn disagreement(case: &Value) -> Option<String> {
    let folder = Folder::with(&[("manifest.yaml", case["manifest"].as_str().unwrap())]);
    let mut command = folder.command("ksplint");
    command.args(["check", "manifest.yaml", "--format=short", "--jobs=1", "--kubernetes-version"]);
    command.arg(case["version"].as_str().unwrap_or("1.34"));
    for state in case["state"].as_array().into_iter().flatten() {
        command.arg("--state").arg(project("tests/cases").join(state.as_str().unwrap()));
    }
    if let Some(previous) = case["previous"].as_str() {
        folder.write("previous.yaml", previous);
        command.args(["--state", "previous.yaml"]);
    }
    let output = run(&mut command, "");
    let expected = i32::from(case["verdict"] == "deny");
    let agrees = output.status == expected && !output.stdout.contains("internal/");
    (!agrees).then(|| {
        format!(
            "{}: the server says {} {}\n{}{}",
            case["id"], case["verdict"], case["message"], output.stdout, output.stderr
        )
    })
}
