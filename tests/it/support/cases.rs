//! Replaying the verdicts that `scripts/record` took from a real API server.

use std::collections::HashMap;
use std::path::Path;

use ksp::{Cluster, Document, Request, Severity, admit};
use rayon::prelude::*;
use serde::Deserialize;

use super::{Folder, project, run};

/// One line of a case file. `docs/builtin-kinds.md` explains the keys.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    id: String,
    manifest: String,
    previous: Option<String>,
    state: Vec<String>,
    version: Option<String>,
    server_side: bool,
    verdict: String,
    message: String,
    fields: Vec<String>,
    at: Option<String>,
    starts: Option<bool>,
}

#[derive(Debug, Deserialize)]
struct Found {
    severity: String,
    rule: String,
    field: Option<String>,
    message: String,
}

/// Words of a refusal that show which step made it, and how the ids of our rules for that step start.
const STEPS: [(&str, &[&str]); 8] = [
    ("exceeded quota", &["quota/exceeded"]),
    ("failed quota", &["quota/unspecified"]),
    ("usage per", &["quota/out-of-range"]),
    ("' denied request", &["policy/denied"]),
    ("violates PodSecurity", &["pod-security/"]),
    ("compilation failed", &["cel/compile"]),
    ("strict decoding error", &["schema/"]),
    ("into Go struct field", &["schema/", "yaml/", "fission/unreadable", "policy/denied"]),
];

/// Asserts that each case of `tests/cases/SUITE.jsonl` gets its recorded verdict, and a refusal for the recorded reason.
pub fn replay(suite: &str) {
    let text = std::fs::read_to_string(project(&format!("tests/cases/{suite}.jsonl"))).unwrap();
    let cases: Vec<Case> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    let mut clusters = HashMap::new();
    for case in &cases {
        clusters.entry((case.version(), &case.state)).or_insert_with(|| case.cluster());
    }
    let differs = |case: &Case| {
        let cluster = &clusters[&(case.version(), &case.state)];
        // How kubectl reads a file is the command line's job.
        let in_process = if suite == "yaml" { None } else { case.judge_in_process(cluster) };
        let found = in_process.unwrap_or_else(|| case.judge_by_command());
        let fault = case.disagreement(&found)?;
        let found: Vec<_> = found.iter().map(|it| (&it.severity, &it.rule, &it.field, &it.message)).collect();
        Some(format!("{}: {fault}\n  server: {:?} {}\n  ours: {found:?}", case.id, case.fields, case.message))
    };
    let wrong: Vec<String> = cases.par_iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "{} of {} cases differ:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

impl Case {
    fn version(&self) -> &str {
        self.version.as_deref().unwrap_or("1.34")
    }

    fn cluster(&self) -> Cluster {
        let objects = self.state.iter().flat_map(|path| objects_under(&project("tests/cases").join(path)));
        Cluster::new(self.version().parse().unwrap(), objects)
    }

    /// Gives nothing unless the manifest is a single object.
    fn judge_in_process(&self, cluster: &Cluster) -> Option<Vec<Found>> {
        let object = single(&self.manifest)?;
        let previous = self.previous.as_deref().map(|text| single(text).unwrap());
        let request = previous.as_ref().map_or(Request::create(&object), |old| Request::update(&object, old));
        let verdict = admit(&if self.server_side { request.server_side() } else { request }, cluster);
        let found = verdict.findings().iter().map(|finding| Found {
            severity: finding.severity().name().into(),
            rule: finding.rule().into(),
            field: Some(finding.field().to_string()),
            message: finding.message().into(),
        });
        Some(found.collect())
    }

    fn judge_by_command(&self) -> Vec<Found> {
        assert!(!self.server_side, "{}: a server-side case is one object", self.id);
        let folder = Folder::with(&[("manifest.yaml", &self.manifest)]);
        let mut command = folder.command("ksplint");
        command.args(["check", "manifest.yaml", "--format=json", "--jobs=1", "--kubernetes-version", self.version()]);
        for state in &self.state {
            command.arg("--state").arg(project("tests/cases").join(state));
        }
        if let Some(previous) = &self.previous {
            folder.write("previous.yaml", previous);
            command.args(["--state", "previous.yaml"]);
        }
        let output = run(&mut command, "");
        assert!(output.status < 2, "{}: {}", self.id, output.stderr);
        serde_json::from_value(output.json()["findings"].take()).unwrap()
    }

    fn disagreement(&self, found: &[Found]) -> Option<&'static str> {
        let errors: Vec<&Found> = found.iter().filter(|it| it.severity == Severity::Error.name()).collect();
        match self.verdict.as_str() {
            "admit" if self.starts == Some(found.iter().any(|it| it.rule == "workload/never-starts")) => {
                Some("another outcome for its pods")
            }
            "admit" => (!errors.is_empty()).then_some("a false error"),
            // Another cluster may have the API on.
            "deny" if found.iter().any(|it| it.rule == "api/disabled") && self.message.contains("no matches for") => {
                None
            }
            "deny" if errors.is_empty() => Some("a missed refusal"),
            "deny" if !errors.iter().any(|error| self.is_in_place(error)) => Some("an error in another place"),
            "deny" => (!errors.iter().any(|error| self.is_of_step(error))).then_some("an error of another step"),
            _ => Some("it has no verdict yet"),
        }
    }

    fn is_in_place(&self, error: &Found) -> bool {
        let ours = error.field.as_deref().unwrap_or_default();
        match &self.at {
            Some(at) => at == ours,
            None => self.fields.is_empty() || self.fields.iter().any(|theirs| is_near(ours, theirs)),
        }
    }

    fn is_of_step(&self, error: &Found) -> bool {
        let step = STEPS.iter().find(|(words, _)| self.message.contains(words));
        step.is_none_or(|(_, rules)| rules.iter().any(|start| error.rule.starts_with(start)))
    }
}

/// Whether our path is the server's, lies inside it, or is its parent. The server leaves some indexes out, writes some
/// keys in another case, and names a CRD's schema as an older API did.
fn is_near(ours: &str, theirs: &str) -> bool {
    let theirs = theirs.replace("spec.validation.openAPIV3Schema", "spec.versions.schema.openAPIV3Schema");
    let steps = |path: &str| -> Vec<String> {
        path.split(['.', '[', ']', '"']).filter(|step| !step.is_empty()).map(str::to_lowercase).collect()
    };
    let is_index = |step: &str| step.parse::<usize>().is_ok();
    let theirs = steps(&theirs);
    let mut matched = 0;
    for step in steps(ours) {
        match theirs.get(matched) {
            None => return true,
            Some(wanted) if *wanted == step => matched += 1,
            Some(wanted) if is_index(&step) && !is_index(wanted) => {}
            Some(_) => return false,
        }
    }
    matched > 0 && matched + 1 >= theirs.len()
}

fn single(text: &str) -> Option<Document> {
    let [object] = Document::parse(text).ok()?.try_into().ok()?;
    let is_object = !object.kind().is_empty() && !object.api_version().is_empty();
    (is_object && !object.root().get("items").exists()).then_some(object)
}

fn objects_under(path: &Path) -> Vec<Document> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| objects_under(&entry.unwrap().path())).collect(),
        Err(_) => Document::parse(&std::fs::read_to_string(path).unwrap()).unwrap(),
    }
}

#[test]
fn only_a_path_at_the_recorded_field_is_near_it() {
    assert!(is_near("spec.ports[1].port", "spec.ports[1].port"));
    assert!(is_near("spec.ports[1].port", "spec.ports.port") && is_near("spec.ports[1]", "spec.ports[1].port"));
    assert!(!is_near("spec.ports[0].port", "spec.ports[1].port") && !is_near("spec", "spec.ports[1].port"));
    assert!(!is_near("metadata.name", "spec") && !is_near("", "spec"));
}
