//! What large and slow requests can do to the webhook, and how it stops.

use std::sync::mpsc;
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use ksp::Request;
use ksp::serve::{Decision, Registry};
use serde_json::{Value, json};

use super::wire::{Authority, Connection, PATIENCE, eventually, request, review};
use super::{decide, load, pod, webhook};

const LARGEST: usize = 16 << 20;

fn allowing() -> Registry {
    let registry = Registry::default();
    registry.register("v1.Pod", |_: &Request| Ok(Decision::allow())).unwrap();
    registry
}

/// A review of exactly this many bytes.
fn padded(length: usize) -> Vec<u8> {
    let mut body = review("CREATE", &pod(), &Value::Null).to_string().into_bytes();
    body.extend(vec![b' '; length - body.len()]);
    body
}

fn chunked(body: &[u8]) -> Vec<u8> {
    let mut bytes = b"POST /validate HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in body.chunks(1 << 20).chain([[].as_slice()]) {
        bytes.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    bytes
}

fn head(length: usize) -> String {
    format!("POST /validate HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n")
}

#[test]
fn more_than_16_mib_is_a_413() {
    let authority = Authority::new();
    let server = webhook(&authority, &allowing()).read_timeout(PATIENCE).start().unwrap();
    let status = |bytes: &[u8]| {
        Connection::open(server.address(), &authority.client())
            .unwrap()
            .send(bytes)
            .unwrap()
            .receive()
            .unwrap()
            .status()
    };
    assert_eq!(status(&request("POST", "/validate", "", &padded(LARGEST))), 200);
    assert_eq!(status(&chunked(&padded(100_000))), 200);
    assert_eq!(status(&request("POST", "/validate", "", &padded(LARGEST + 1))), 413);
    assert_eq!(status(&chunked(&padded(LARGEST + 1))), 413);
    assert_eq!(status(head(1 << 50).as_bytes()), 413);
    // Few bytes, but fifty for each once they are read.
    let dense = format!("[{}0]", "0,".repeat(1 << 20));
    assert_eq!(status(&request("POST", "/validate", "", dense.as_bytes())), 413);
}

#[test]
fn large_bodies_wait_for_room_and_small_ones_do_not() {
    let authority = Authority::new();
    let server = webhook(&authority, &allowing()).read_timeout(PATIENCE).start().unwrap();
    let announce = || {
        let mut connection = Connection::open(server.address(), &authority.client()).unwrap();
        connection.send(head(LARGEST)).unwrap();
        connection
    };
    // The server asks for a body once it has room for it.
    let mut stalled: Vec<_> = (0..3).map(|_| announce()).collect();
    stalled.iter_mut().for_each(|connection| assert_eq!(connection.receive().unwrap().status(), 100));
    let mut waiting = announce();
    assert_eq!(decide(&authority, server.address(), &review("CREATE", &pod(), &Value::Null))["allowed"], true);
    waiting.0.get_ref().sock.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
    assert!(waiting.receive().is_err());

    stalled.pop();
    waiting.0.get_ref().sock.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(waiting.receive().unwrap().status(), 100);
}

#[test]
fn a_slow_client_is_cut_off_and_an_idle_one_is_not() {
    let (authority, limit) = (Authority::new(), Duration::from_secs(2));
    let registry = Registry::default();
    registry.register("v1.Pod", |_: &Request| Ok(Decision::deny("x".repeat(8 << 20)))).unwrap();
    let server = webhook(&authority, &registry).read_timeout(limit).write_timeout(limit).start().unwrap();
    let [mut idle, mut silent, mut in_head, mut in_body, mut never_reads] =
        [(); 5].map(|()| Connection::open(server.address(), &authority.client()).unwrap());
    let mut no_handshake = std::net::TcpStream::connect(server.address()).unwrap();
    idle.get("/healthz").unwrap();
    in_body.send(&request("POST", "/validate", "", &padded(2000))[..1000]).unwrap();
    in_head.send("GET /healthz HTTP/1.1\r\n").unwrap();
    never_reads.send(request("POST", "/validate", "", &padded(2000))).unwrap();

    // The limit is for the whole head, however busy the client keeps the line.
    eventually("the dripping client is cut off", || in_head.send("a").err());
    assert_eq!(in_body.receive().unwrap().status(), 408);
    assert!(in_body.is_closed() && silent.is_closed());
    assert_eq!(std::io::Read::read(&mut no_handshake, &mut [0]).unwrap(), 0);
    eventually("the client that does not read is cut off", || never_reads.send("\r\n").err());
    assert_eq!(idle.get("/healthz").unwrap().status(), 200);
}

#[test]
fn stopping_lets_a_call_in_flight_finish() {
    let (authority, registry, gate) = (Authority::new(), Registry::default(), Arc::new(Barrier::new(2)));
    let inside = gate.clone();
    let waits = move |_: &Request| {
        inside.wait();
        inside.wait();
        Ok(Decision::allow())
    };
    registry.register("v1.Pod", waits).unwrap();
    let server = webhook(&authority, &registry).start().unwrap();
    let (address, tls) = (server.address(), authority.client());
    let [mut idle, mut busy] = [(); 2].map(|()| Connection::open(address, &tls).unwrap());
    busy.send(request("POST", "/validate", "", &padded(2000))).unwrap();
    gate.wait();

    let stopping = std::thread::spawn(|| server.shutdown());
    assert!(idle.is_closed());
    assert!(Connection::open(address, &tls).is_err() && !stopping.is_finished());
    gate.wait();
    let reply = busy.receive().unwrap();
    assert_eq!(
        (&reply.json()["response"]["allowed"], reply.headers("connection").next()),
        (&json!(true), Some("close"))
    );
    stopping.join().unwrap();
}

#[test]
fn stopping_does_not_wait_for_ever() {
    let (authority, registry, gate) = (Authority::new(), Registry::default(), Arc::new(Barrier::new(2)));
    let ((_until_the_test_ends, never), inside) = (mpsc::channel::<()>(), gate.clone());
    let never = Mutex::new(never);
    let hangs = move |_: &Request| {
        inside.wait();
        Ok(never.lock().unwrap().recv().map(|()| Decision::allow())?)
    };
    registry.register("v1.Pod", hangs).unwrap();
    let server = webhook(&authority, &registry).shutdown_timeout(Duration::from_millis(100)).start().unwrap();
    let mut busy = Connection::open(server.address(), &authority.client()).unwrap();
    busy.send(request("POST", "/validate", "", &padded(2000))).unwrap();
    gate.wait();
    server.shutdown();
    assert!(busy.receive().is_err());
}

#[test]
fn no_request_is_lost_to_swaps_or_to_sigterm() {
    let (tally, _) = load::run(Duration::ZERO, |_| {});
    assert_eq!(tally.lost, 0);
    assert!(tally.certificates.len() > 1 && tally.latencies.len() > load::CONNECTIONS);
}
