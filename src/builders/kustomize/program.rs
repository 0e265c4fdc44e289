//! Running the user's kustomize, never with plugins and never where it would reach the network.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use foldhash::HashSet;

use super::accumulate::Run;
use super::accumulation::Accumulation;
use super::fault::{Fault, Outcome, doubt};
use super::kustomization;
use super::paths::{self, Mention};
use super::shape::{field, is_same_key};
use crate::builders::build::Role;
use crate::document::{Document, Node};
use crate::files::{FileKind, Files, KUSTOMIZATIONS, classify};
use crate::process::{self, PrivateFolder, ProcessError};
use crate::yaml;

/// Complaints that go on with names of objects and nothing of their content.
const NAMES_ONLY: [&str; 7] = [
    "may not add resource with an already registered id",
    "no matches for Id",
    "no resource matches strategic merge patch",
    "failed to find unique target for patch",
    "cycle detected",
    "unable to find one of",
    "security; file",
];

/// Where a kustomization's files may lie.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// In its own folder, as kustomize has it by default.
    Confined,
    /// Anywhere, as Flux has it.
    Free,
}

pub(super) enum Answer {
    Objects(Vec<Document>),
    /// kustomize's complaint, free of secrets.
    Failed(String),
    NoProgram,
    /// The program could not be run, or did not come to an end.
    Broken(String),
}

/// A build that provably names no URL and no plugin.
pub(super) struct Job<'a> {
    folder: &'a Path,
    /// The kustomization, if it is not the folder's own file.
    composed: Option<Node<'a>>,
    /// Every file that takes part.
    paths: Vec<PathBuf>,
}

impl<'a> Job<'a> {
    /// Looks through all that the build includes. The error says what stands in the way.
    pub fn of(run: &Run, folder: &'a Path, composed: Option<Node<'a>>) -> Outcome<Job<'a>> {
        let (mut job, mut seen) = (Job { folder, composed, paths: Vec::new() }, HashSet::default());
        let mut pending = match composed {
            Some(settings) => job.vet(run, folder, settings)?,
            None => vec![folder.to_owned()],
        };
        while let Some(folder) = pending.pop() {
            let Some(kustomization) = run.loader.kustomization(&folder).filter(|_| seen.insert(folder.clone())) else {
                continue;
            };
            job.paths.extend(KUSTOMIZATIONS.iter().map(|name| folder.join(name)));
            if let Some(document) = kustomization.document.as_ref().map_err(Clone::clone)? {
                pending.extend(job.vet(run, &folder, document.root())?);
            }
        }
        Ok(job)
    }

    /// Vets one kustomization, and gives the folders that it includes.
    fn vet(&mut self, run: &Run, folder: &Path, settings: Node) -> Outcome<Vec<PathBuf>> {
        let files = &run.loader.files;
        let mut mentions = paths::mentions(settings, paths::OF_KUSTOMIZATION);
        mentions.extend(paths::mentions(settings, paths::PLUGINS));
        refuse_downloads(&mentions)?;
        for (key, list) in settings.entries().filter(|(_, list)| !list.is_empty()) {
            if ["helmCharts", "helmChartInflationGenerator"].iter().any(|name| is_same_key(key, name)) {
                return doubt(list, "this needs Helm");
            }
            if paths::PLUGINS.iter().any(|(name, ..)| is_same_key(key, name)) {
                self.vet_plugins(run, folder, list)?;
            }
        }
        let mut folders = Vec::new();
        for path in kustomization::references(files, folder, settings).into_iter().map(|named| named.path) {
            match files.kind(&path) {
                Some(FileKind::Folder) => folders.extend(files.real_path(&path)),
                _ => self.paths.push(path),
            }
        }
        Ok(folders)
    }

    /// A folder of plugins may patch a URL together, so it is their built settings that count.
    fn vet_plugins(&mut self, run: &Run, folder: &Path, list: Node) -> Outcome {
        let mut scratch = Accumulation::default();
        let plugins = run.plugins_of(folder, list, &mut scratch)?;
        if let Some(fault) = scratch.status.doubt {
            return Err(fault.raises_doubt());
        }
        for plugin in plugins {
            if plugin.api_version() != "builtin" || plugin.kind().starts_with("Helm") {
                return doubt(plugin.root(), "this is a plugin, or needs Helm");
            }
            let mentions = paths::mentions(plugin.root(), paths::OF_PLUGIN);
            refuse_downloads(&mentions)?;
            self.paths.extend(mentions.iter().map(|mention| paths::resolve(folder, mention.text)));
        }
        if scratch.status.is_partial { doubt(list, "these plugins are not all at hand") } else { Ok(()) }
    }

    pub fn run(&self, files: &Files, reach: Reach) -> Answer {
        let ran = files.on_disk(self.paths.iter().map(PathBuf::as_path)).and_then(|checkout| match self.composed {
            None => Ok(run_in(&checkout.path_of(self.folder), reach)),
            Some(settings) => {
                let stage = PrivateFolder::new()?;
                let moved =
                    moved_to(stage.path(), settings, |text| checkout.path_of(&paths::resolve(self.folder, text)));
                std::fs::write(stage.path().join(KUSTOMIZATIONS[0]), moved.root().to_json().to_string())?;
                Ok(run_in(stage.path(), reach))
            }
        });
        match ran {
            Err(error) => Answer::Broken(format!("the files for kustomize could not be written: {error}")),
            Ok(Err(ProcessError::NotFound(_))) => Answer::NoProgram,
            Ok(Err(error)) => Answer::Broken(error.to_string()),
            Ok(Ok(Output { status, stdout, .. })) if status.success() => match yaml::read(stdout) {
                Ok(file) => {
                    Answer::Objects(classify::objects(file.documents.into_iter().map(|parsed| parsed.document)))
                }
                Err(error) => Answer::Failed(format!("kubectl could not read the result: {}", error.message)),
            },
            Ok(Ok(Output { stderr, .. })) => Answer::Failed(self.redact(&String::from_utf8_lossy(&stderr), files)),
        }
    }

    /// Whether the kustomization can be written to another folder. The paths inside a plugin's settings could not follow.
    pub fn check_movable(&self) -> Outcome {
        let lists = self
            .composed
            .into_iter()
            .flat_map(|settings| paths::PLUGINS.iter().map(move |(name, ..)| field(settings, name)));
        let mut plugins = lists.flat_map(Node::items);
        match plugins.find(|entry| {
            !paths::is_inline(entry.str()) || entry.str().contains("path") || entry.str().contains("Generator")
        }) {
            Some(entry) => doubt(entry, "this plugin's paths count from a folder that has another kustomization"),
            None => Ok(()),
        }
    }

    /// kustomize quotes what it cannot read. Where that could be a secret, only its harmless complaints are passed on.
    fn redact(&self, said: &str, files: &Files) -> String {
        const LONGEST: usize = 400;
        let said = said.lines().filter_map(complaint_in).collect::<Vec<_>>().join(" ");
        let is_secret = |text: &str| {
            let text = text.to_lowercase().replace('\u{17f}', "s");
            ["secretgenerator", "stringdata"].iter().any(|word| text.contains(word))
                || yaml::mentions_secret_kind(&text)
        };
        let has_secrets =
            self.paths.iter().filter_map(|path| files.read(path).ok()).any(|source| is_secret(&source.text))
                || self.composed.is_some_and(|settings| is_secret(&settings.to_json().to_string().replace("\\n", " ")));
        let gist = match NAMES_ONLY.iter().filter_map(|phrase| said.find(phrase)).min() {
            Some(start) => &said[start..],
            None if has_secrets => return "its message is left out, since it may quote a Secret".into(),
            None => said.trim_start_matches("Error: ").trim_start_matches("error: "),
        };
        // The root cause comes last, after a clause for each level of inclusion.
        let here = std::env::current_dir().unwrap_or_default().join("");
        let gist = gist.replace(&*here.to_string_lossy(), "");
        let start = gist.ceil_char_boundary(gist.len().saturating_sub(LONGEST));
        format!("{}{}", if start > 0 { "…" } else { "" }, gist[start..].trim())
    }
}

/// A line of standard error, unless it is a mere remark. Some builds of kubectl log with a time and a process id.
fn complaint_in(line: &str) -> Option<&str> {
    let is_logged = line.get(1..5).is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit()));
    match line.split_once("] ").filter(|_| is_logged) {
        Some((head, message)) => (!head.starts_with(['I', 'W'])).then_some(message),
        None => (!line.starts_with("# Warning")).then_some(line),
    }
}

fn refuse_downloads(mentions: &[Mention]) -> Outcome {
    match mentions
        .iter()
        .find(|mention| paths::is_url(mention.text) || mention.role != Role::Patch && paths::is_remote(mention.text))
    {
        Some(mention) => Err(Fault::new(mention.node, "this would be downloaded").raises_doubt()),
        None => Ok(()),
    }
}

/// The kustomization `settings` as it must be written in `stage`. `path_of` gives the absolute path for one of its own.
fn moved_to(stage: &Path, settings: Node, path_of: impl Fn(&str) -> PathBuf) -> Document {
    let mut moved = settings.document().clone();
    let up = "../".repeat(stage.components().count() - 1);
    for Mention { node, text, role } in paths::mentions(settings, paths::OF_KUSTOMIZATION) {
        if let Some(id) = node.id().filter(|_| role != Role::Patch || !paths::is_inline(text)) {
            let (key, path) = (&node.str()[..node.str().len() - text.len()], path_of(text));
            moved.replace(id, &*format!("{key}{up}{}", path.to_string_lossy().trim_start_matches('/')));
        }
    }
    moved
}

fn run_in(folder: &Path, reach: Reach) -> Result<Output, ProcessError> {
    let run = |program: &str, verb: &str| {
        let mut command = Command::new(program);
        command.arg(verb).arg(folder).args((reach == Reach::Free).then_some("--load-restrictor=LoadRestrictionsNone"));
        // Should a remote base have slipped past us, git refuses to fetch it. A kuberc could switch Helm on.
        process::run(command.env("GIT_ALLOW_PROTOCOL", "none").env("KUBERC", "off"), b"")
    };
    match run("kustomize", "build") {
        Err(ProcessError::NotFound(_)) => run("kubectl", "kustomize"),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_has_no_remarks_and_nothing_that_changes_from_run_to_run() {
        let said = "# Warning: 'vars' is deprecated\nI0102 03:04:05.6  77 log.go:245] unused\n\
                    E0102 03:04:05.7  77 run.go:72] no such file\nError: [a] b";
        assert!(said.lines().filter_map(complaint_in).eq(["no such file", "Error: [a] b"]));
    }
}
