//! What the tests share: a scratch folder to run the binaries in, recorded cases, and a real API server.

mod cases;
#[cfg(feature = "ksp")]
mod cluster;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use cases::replay;
#[cfg(feature = "ksp")]
pub use cluster::Cluster;

/// Whether all the programs are on PATH. If not, says that the test did not run; in CI, fails it.
pub fn have(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = |program: &&&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    let Some(missing) = programs.iter().find(|program| !found(program)) else { return true };
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    assert!(std::env::var_os("CI").is_none(), "{test} needs {missing} on PATH");
    // Written past the test harness's capture, which would hide it.
    std::io::stderr().write_all(format!("NOT RUN: {test} needs {missing} on PATH\n").as_bytes()).unwrap();
    false
}

/// A path in the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder that commands run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// A command in this folder. `ksp` and `ksplint` are the binaries under test.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(match program {
            "ksplint" => env!("CARGO_BIN_EXE_ksplint"),
            #[cfg(feature = "ksp")]
            "ksp" => env!("CARGO_BIN_EXE_ksp"),
            other => other,
        });
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.env("KUBECONFIG", self.path("no-kubeconfig"));
        command.env("KSP_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    /// Runs a command line, split at spaces.
    pub fn run(&self, line: &str) -> Output {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        let mut words = line.split_whitespace();
        run(self.command(words.next().unwrap()).args(words), stdin)
    }

    /// Makes the folder a git repository if it is none, and commits all that it holds.
    pub fn commit(&self) {
        for line in [
            "git init -q -b main",
            "git add -A",
            "git -c user.name=test -c user.email=test@example.test commit -qm test",
        ] {
            self.run(line).success();
        }
    }
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
    // A command may exit without reading its input.
    std::thread::spawn(move || pipe.write_all(&stdin));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        bytes: output.stdout,
    }
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Standard output as it was.
    pub bytes: Vec<u8>,
}

impl Output {
    #[track_caller]
    pub fn success(self) -> Output {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Output {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// The findings of a JSON report, each as `file:line severity rule`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let line = |f: &serde_json::Value| {
            format!("{}:{} {} {}", text(&f["file"]), f["line"], text(&f["severity"]), text(&f["rule"]))
        };
        self.json()["findings"].as_array().unwrap().iter().map(line).collect()
    }
}

/// A ConfigMap. With an upper-case letter in its name, it has one error, on line 4.
pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

/// A valid Deployment of 16 lines, whose pods have the label `app: LABEL` and a port named `http`.
pub fn deployment(name: &str, label: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n  selector:\n    matchLabels: {{app: {label}}}\n  \
         template:\n    metadata:\n      labels: {{app: {label}}}\n    spec:\n      containers:\n      - name: web\n        \
         image: nginx:1.27\n        ports:\n        - {{name: http, containerPort: 8080}}\n"
    )
}

impl Folder {
    /// Runs `ksplint check` with a JSON report.
    pub fn check(&self, arguments: &str) -> Output {
        self.run(&format!("ksplint check --format json {arguments}"))
    }
}

impl Output {
    /// A count of a JSON report's summary.
    #[track_caller]
    pub fn count(&self, name: &str) -> u64 {
        self.json()["summary"][name].as_u64().unwrap()
    }
}
