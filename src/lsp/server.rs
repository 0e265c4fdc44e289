//! The server's state, and what it does with each message.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use serde_json::{Value, json};

use super::actions::{Actions, FIX_ALL, QUICK_FIX};
use super::documents::{Documents, OpenDocument};
use super::positions::Encoding;
use super::project::{self, Project, Resolve};
use super::transport::{self, Event, Refusal};
use super::{completion, diagnostics, hover, uri, watch};
use crate::check::{Findings, Selection};
use crate::config::FILE_NAME;
use crate::files::real_path;

const BUG: &str = "this could not be done, because of a bug in ksp; please report it";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a> {
    resolve: Resolve<'a>,
    events: Sender<Event>,
    phase: Phase,
    encoding: Encoding,
    editor_folders: Vec<PathBuf>,
    /// The client reports changes on the disk when it is asked to.
    client_watches: bool,
    documents: Documents,
    /// By their roots.
    projects: BTreeMap<PathBuf, Project>,
    /// The open files whose findings may be out of date, the last edited first.
    stale: VecDeque<PathBuf>,
}

/// Serves until the client leaves. Returns whether it has asked for a shutdown first.
pub(crate) fn serve(resolve: Resolve) -> bool {
    let (events, inbox) = mpsc::channel();
    let from_client = events.clone();
    std::thread::spawn(move || transport::read_events(std::io::stdin().lock(), &from_client));
    let (encoding, editor_folders, client_watches, documents, projects, stale) = Default::default();
    let phase = Phase::Starting;
    let mut server =
        Server { resolve, events, phase, encoding, editor_folders, client_watches, documents, projects, stale };
    loop {
        let event = match (inbox.try_recv(), server.stale.front().cloned()) {
            (Ok(event), _) => event,
            (Err(_), Some(path)) => {
                server.refresh(&path);
                continue;
            }
            (Err(_), None) => inbox.recv().unwrap_or(Event::End),
        };
        match event {
            Event::Message(message) if message["method"] == "exit" => break,
            Event::Message(message) => server.handle(&message),
            Event::Malformed(why) => transport::respond(&Value::Null, Err(Refusal::new(Refusal::PARSE_ERROR, why))),
            Event::Changed(paths) => paths.iter().for_each(|path| server.follow_disk(path)),
            Event::End => break,
        }
    }
    server.phase == Phase::ShutDown
}

impl Server<'_> {
    fn handle(&mut self, message: &Value) {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => {
                let outcome = self.guarded(|server| server.answer(method, params));
                transport::respond(id, outcome.unwrap_or_else(|| Err(Refusal::new(Refusal::INTERNAL_ERROR, BUG))));
            }
            // A notification that makes no sense has nobody to be refused to.
            (Some(method), None) if self.phase == Phase::Serving => {
                _ = self.guarded(|server| server.note(method, params))
            }
            (Some(_), None) => {}
            (None, _) if message.get("result").or(message.get("error")).is_some() => {}
            (None, _) => {
                transport::respond(
                    &message["id"],
                    Err(Refusal::new(Refusal::INVALID_REQUEST, "a message has no method")),
                );
            }
        }
    }

    /// After a panic, a workspace may be half changed.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        self.projects.values_mut().filter(|_| outcome.is_none()).for_each(Project::forget_workspace);
        outcome
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        match (self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
            (Phase::Starting, _) => Err(Refusal::new(Refusal::NOT_INITIALIZED, "`initialize` comes first")),
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err(Refusal::new(Refusal::INVALID_REQUEST, "it is too late for this"))
            }
            (_, "shutdown") => {
                while let Some(path) = self.stale.front().cloned() {
                    self.refresh(&path);
                }
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction" | "textDocument/completion" | "textDocument/hover") => {
                self.assist(method, params)
            }
            _ => Err(Refusal::new(Refusal::METHOD_NOT_FOUND, "this server has no such method")),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let capabilities = &params["capabilities"];
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.editor_folders =
            folders.chain([&params["rootUri"]]).filter_map(path_of).map(|it| real_path(&it)).collect();
        self.encoding = Encoding::chosen_from(&capabilities["general"]["positionEncodings"]);
        self.client_watches = capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        self.phase = Phase::Serving;
        const INCREMENTAL: u8 = 2;
        json!({
            "serverInfo": {"name": "ksplint", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
                "codeActionProvider": {"codeActionKinds": [QUICK_FIX, FIX_ALL]},
                "completionProvider": {},
                "hoverProvider": true,
            },
        })
    }

    /// Answers a request about a place in an open file.
    fn assist(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let invalid = || Refusal::new(Refusal::INVALID_PARAMS, "the request names no place in a file");
        let named = params["textDocument"]["uri"].as_str().ok_or_else(invalid)?;
        let Some(path) = uri::to_path(named).filter(|path| self.documents.contains_key(path)) else {
            return Ok(Value::Null);
        };
        if self.stale.contains(&path) {
            self.refresh(&path);
        }
        let (documents, encoding) = (&self.documents, self.encoding);
        let Some((root, project)) = project_of(&mut self.projects, &path) else { return Ok(Value::Null) };
        // Why there is no workspace is among the file's diagnostics.
        let Ok(workspace) = project.workspace(root, documents, self.resolve) else { return Ok(Value::Null) };
        let document = &documents[&path];
        let offset = || encoding.offset(&document.source, &params["position"]).ok_or_else(invalid);
        match method {
            "textDocument/hover" => Ok(hover::hover(document, offset()?, workspace.cluster())),
            "textDocument/completion" => {
                Ok(completion::complete(&document.source, offset()?, workspace.cluster(), encoding).into())
            }
            _ => {
                let range = encoding.offsets(&document.source, &params["range"]).ok_or_else(invalid)?;
                let actions =
                    Actions { document, documents, encoding }.list(workspace, range, &params["context"]["only"]);
                let actions = actions.inspect_err(|_| project.forget_workspace());
                actions.map(Value::from).map_err(|error| Refusal::new(Refusal::INTERNAL_ERROR, error.to_string()))
            }
        }
    }

    fn note(&mut self, method: &str, params: &Value) -> Option<()> {
        let (item, path) = (&params["textDocument"], path_of(&params["textDocument"]["uri"]));
        match method {
            "initialized" if self.client_watches => {
                let (method, options) =
                    ("workspace/didChangeWatchedFiles", json!({"watchers": [{"globPattern": "**/*"}]}));
                let registration = json!({"id": "files", "method": method, "registerOptions": options});
                transport::request("client/registerCapability", json!({"registrations": [registration]}));
            }
            "workspace/didChangeWatchedFiles" => {
                let paths = params["changes"].as_array()?.iter().filter_map(|change| path_of(&change["uri"]));
                paths.for_each(|path| self.follow_disk(&path));
            }
            "textDocument/didOpen" => {
                let path = path?;
                self.documents.insert(path.clone(), OpenDocument::new(&path, item)?);
                self.join_project(&path);
                self.edited(&path);
            }
            "textDocument/didChange" => {
                let document = self.documents.get_mut(path.as_ref()?)?;
                params["contentChanges"]
                    .as_array()?
                    .iter()
                    .for_each(|change| _ = document.change(change, self.encoding));
                document.version = item["version"].clone();
                self.edited(&path?);
            }
            "textDocument/didSave" => self.follow_disk(&path?),
            "textDocument/didClose" => self.close(&path?),
            _ => {}
        }
        Some(())
    }

    fn join_project(&mut self, path: &Path) {
        let root = project::root_for(path, &self.editor_folders);
        if !self.client_watches && !self.projects.contains_key(&root) && root.is_dir() {
            watch::poll(root.clone(), self.events.clone());
        }
        for (_, other) in self.projects.iter_mut().filter(|(other, _)| **other != root) {
            other.members.remove(path);
        }
        self.projects.entry(root).or_default().members.insert(path.to_owned());
    }

    fn edited(&mut self, path: &Path) {
        let Some((_, project)) = project_of(&mut self.projects, path) else { return };
        project.set_text(path, &self.documents[path].source.text);
        let others = project.members.iter().filter(|other| *other != path);
        self.stale.retain(|stale| !project.members.contains(stale));
        self.stale.push_front(path.to_owned());
        self.stale.extend(others.cloned());
    }

    fn close(&mut self, path: &Path) {
        let Some(closed) = self.documents.remove(path) else { return };
        self.projects.values_mut().for_each(|project| _ = project.members.remove(path));
        self.stale.retain(|stale| stale != path);
        self.follow_disk(path);
        transport::notify("textDocument/publishDiagnostics", json!({"uri": closed.uri, "diagnostics": []}));
        self.publish_closed(files_of(&closed).into_iter().filter(|file| file != path));
    }

    fn follow_disk(&mut self, path: &Path) {
        if path.iter().any(|step| step == ".git") {
            return;
        }
        if path.ends_with(FILE_NAME) {
            // It may have begun or ended a project.
            self.projects.values_mut().for_each(Project::forget_workspace);
            let open: Vec<PathBuf> = self.documents.keys().cloned().collect();
            open.iter().for_each(|path| self.join_project(path));
        }
        for project in self.projects.values_mut().filter_map(|project| project.follow_disk(path).then_some(project)) {
            self.stale.retain(|stale| !project.members.contains(stale));
            self.stale.extend(project.members.iter().cloned());
        }
    }

    /// Checks an open file, and publishes what it finds.
    fn refresh(&mut self, path: &Path) {
        self.stale.retain(|stale| stale != path);
        let outcome = self.guarded(|server| {
            let (root, project) = project_of(&mut server.projects, path).ok_or(BUG)?;
            let workspace = project.workspace(root, &server.documents, server.resolve)?;
            Ok(workspace.all_findings(&Selection::new([path.to_owned()], Vec::new())))
        });
        let failed = |failure: String| Findings { diagnostics: Vec::new(), failures: vec![failure] };
        let findings = outcome.unwrap_or(Err(BUG.to_owned())).unwrap_or_else(failed);
        let Some(document) = self.documents.get_mut(path) else { return };
        let mut touched = files_of(document);
        (document.diagnostics, document.failures) = (findings.diagnostics, findings.failures);
        touched.append(&mut files_of(document));
        diagnostics::publish(path, &self.documents, self.encoding);
        self.publish_closed(touched);
    }

    fn publish_closed(&self, files: impl IntoIterator<Item = PathBuf>) {
        let closed = files.into_iter().filter(|file| !self.documents.contains_key(file));
        closed.for_each(|file| diagnostics::publish(&file, &self.documents, self.encoding));
    }
}

fn project_of<'a>(projects: &'a mut BTreeMap<PathBuf, Project>, path: &Path) -> Option<(&'a PathBuf, &'a mut Project)> {
    projects.iter_mut().find(|(_, project)| project.members.contains(path))
}

fn path_of(uri: &Value) -> Option<PathBuf> {
    uri::to_path(uri.as_str()?)
}

/// The files that the findings of `document` lie in.
fn files_of(document: &OpenDocument) -> BTreeSet<PathBuf> {
    document.diagnostics.iter().map(|diagnostic| diagnostic.place.source.origin.clone()).collect()
}
