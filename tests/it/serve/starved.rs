//! The webhook when nobody reads its log, and when it may open few files.

use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};

use super::wire::{Authority, Connection, Process, review};
use super::{decide, pod, with};
use crate::support::Folder;

/// A webhook with 64 descriptors, of whose log only the first line is ever read.
fn start(folder: &Folder, authority: &Authority) -> (Process, SocketAddr) {
    authority.mount(&folder.path("certs"));
    let script = r#"ulimit -n 64; exec "$0" serve webhook --bind=127.0.0.1 --port=0 --cert-dir=certs"#;
    let mut command = folder.command("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_ksp")]).stderr(Stdio::piped());
    let (mut process, mut line) = (Process(command.spawn().unwrap()), String::new());
    BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    (process, serde_json::from_str::<Value>(&line).unwrap()["address"].as_str().unwrap().parse().unwrap())
}

#[test]
fn it_answers_and_stops_when_nobody_reads_its_log() {
    let (folder, authority) = (Folder::with(&[]), Authority::new());
    let (mut process, address) = start(&folder, &authority);
    let mut connection = Connection::open(address, &authority.client()).unwrap();
    // Together, these lines are several times what a pipe holds.
    let long = review("DELETE", &Value::Null, &with(&pod(), json!({"metadata": {"name": "a".repeat(4000)}})));
    for _ in 0..100 {
        assert_eq!(connection.post("/validate", long.to_string()).unwrap().status(), 200);
    }
    assert!(process.terminate().success());
}

#[test]
fn idle_clients_do_not_use_up_its_descriptors() {
    let (folder, authority) = (Folder::with(&[]), Authority::new());
    let (mut process, address) = start(&folder, &authority);
    let tls = authority.client();
    let _after_handshake: Vec<_> = (0..70).map(|_| Connection::open(address, &tls).unwrap()).collect();
    let _silent: Vec<_> = (0..300).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert_eq!(decide(&authority, address, &review("DELETE", &Value::Null, &pod()))["allowed"], true);
    assert!(process.terminate().success());
}
