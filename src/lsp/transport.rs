//! JSON-RPC messages with their `Content-Length` frames. A malformed one costs only itself.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use serde_json::{Value, json};

/// Room for the largest file that is read, with its escapes.
const MAX_BODY: u64 = 2 * crate::yaml::MAX_BYTES as u64;
const MAX_HEADER: u64 = 1 << 16;

pub(super) enum Event {
    Message(Value),
    /// Why a frame holds no message. It never quotes the frame.
    Malformed(&'static str),
    /// These files were made, changed or deleted on the disk.
    Changed(Vec<PathBuf>),
    /// The client has gone.
    End,
}

/// Why a request has no result.
pub(super) struct Refusal {
    pub code: i32,
    pub message: String,
}

impl Refusal {
    pub const PARSE_ERROR: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const METHOD_NOT_FOUND: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL_ERROR: i32 = -32603;
    pub const NOT_INITIALIZED: i32 = -32002;

    pub fn new(code: i32, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into() }
    }
}

pub(super) fn read_events(mut input: impl BufRead, events: &Sender<Event>) {
    while let Ok(Some(event)) = read_frame(&mut input) {
        if events.send(event).is_err() {
            return;
        }
    }
    let _ = events.send(Event::End);
}

fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Event>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        // After a frame with a wrong length, the next header follows the rest of its body on one line.
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => return read_body(input, length).map(Some),
            (None, None) if line.trim().is_empty() => {
                return Ok(Some(Event::Malformed("a message has no Content-Length")));
            }
            (None, _) => {}
        }
    }
}

fn read_body(input: &mut impl BufRead, length: u64) -> io::Result<Event> {
    if length > MAX_BODY {
        return Ok(Event::Malformed("a message is too large"));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(serde_json::from_slice(&body).map_or(Event::Malformed("a message is not JSON"), Event::Message))
}

pub(super) fn respond(id: &Value, outcome: Result<Value, Refusal>) {
    send(&match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Refusal { code, message }) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    });
}

pub(super) fn notify(method: &str, params: Value) {
    send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
}

/// The answer is not waited for.
pub(super) fn request(method: &str, params: Value) {
    send(&json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}));
}

fn send(message: &Value) {
    let (body, mut out) = (message.to_string(), io::stdout().lock());
    // A client that no longer reads has gone, which the end of its input will tell.
    let _ =
        out.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).and_then(|()| out.flush());
}
