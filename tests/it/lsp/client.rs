//! A client that talks to `ksplint lsp` as an editor does.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client<'a> {
    folder: &'a Folder,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    version: u64,
}

impl<'a> Client<'a> {
    pub fn start(folder: &'a Folder, capabilities: Value) -> Client<'a> {
        if !folder.path(".git/HEAD").exists() {
            folder.write(".git/HEAD", "");
        }
        let mut server =
            folder.command("ksplint").arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(
            move || while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {},
        );
        let mut client = Client { folder, server, input, messages, version: 0 };
        client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.path("").canonicalize().unwrap().join(name).display()).replace(' ', "%20")
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Passes over messages until one `is_wanted`.
    #[track_caller]
    pub fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.wait_for(|message| message["id"] == 1)
    }

    /// The result of a request about a position.
    pub fn ask(&mut self, method: &str, name: &str, (line, character): (usize, usize)) -> Value {
        let position = json!({"line": line, "character": character});
        let (document, range) = (json!({"uri": self.uri(name)}), json!({"start": position, "end": position}));
        let params =
            json!({"textDocument": document, "position": position, "range": range, "context": {"diagnostics": []}});
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    /// Returns the file's diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Value {
        self.version += 1;
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(name), "version": self.version, "text": text}}),
        );
        self.diagnostics_of_last_edit()
    }

    /// Returns the file's diagnostics.
    pub fn change(&mut self, name: &str, change: Value) -> Value {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self.diagnostics_of_last_edit()
    }

    fn diagnostics_of_last_edit(&self) -> Value {
        self.wait_for(|message| message["params"]["version"] == self.version)["params"]["diagnostics"].take()
    }

    /// Waits until the file has just the findings of these rules.
    #[track_caller]
    pub fn expect_rules(&self, name: &str, expected: &[&str]) {
        self.wait_for(|it| it["params"]["uri"] == self.uri(name) && rules(&it["params"]["diagnostics"]) == expected);
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

pub fn rules(diagnostics: &Value) -> Vec<&str> {
    diagnostics.as_array().unwrap().iter().map(|diagnostic| diagnostic["code"].as_str().unwrap_or("failure")).collect()
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).and_then(|_| output.read_line(&mut header)).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
