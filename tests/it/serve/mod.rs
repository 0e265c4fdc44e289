//! The admission webhook and the kubectl proxy.

mod api_server;
mod certificates;
mod command;
mod deploy;
mod library;
mod limits;
mod load;
pub mod mock;
pub mod proxy;
mod starved;
pub mod wire;

use std::net::SocketAddr;

use ksp::serve::{Certificate, Registry, Webhook};
use serde_json::{Value, json};

use self::wire::{Authority, Connection};

/// A webhook for a free port on loopback, with a certificate from `authority`.
fn webhook(authority: &Authority, registry: &Registry) -> Webhook {
    let (chain, key) = authority.issue();
    quiet(Webhook::new(Certificate::from_pem(chain, key).unwrap(), registry.clone()))
}

fn quiet(webhook: Webhook) -> Webhook {
    webhook.address(([127, 0, 0, 1], 0).into()).log_to(std::io::sink())
}

fn pod() -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}})
}

/// `object` after a merge patch.
pub fn with(object: &Value, patch: Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, &patch);
    object
}

#[track_caller]
fn says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Posts a review on a new connection, and returns the decision.
#[track_caller]
fn decide(authority: &Authority, address: SocketAddr, review: &Value) -> Value {
    let reply = Connection::open(address, &authority.client()).unwrap().post("/validate", review.to_string()).unwrap();
    assert_eq!(reply.status(), 200, "{}", reply.text());
    let response = reply.json()["response"].clone();
    assert_eq!(response["uid"], review["request"]["uid"]);
    response
}

/// Runs scenarios that share an API server side by side, and names each one that fails.
macro_rules! scenarios {
    ($shared:expr, [$($scenario:path),+ $(,)?]) => {
        std::thread::scope(|scope| {
            $(std::thread::Builder::new().name(stringify!($scenario).into()).spawn_scoped(scope, || $scenario($shared)).unwrap();)+
        })
    };
}
use scenarios;
