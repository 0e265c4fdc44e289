//! `ksp serve proxy`.

mod access;
mod ciphertext;
mod clients;
mod guards;
mod kubeconfig;
mod passing;
mod replace;
pub mod transport;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use super::scenarios;
use super::wire::{Connection, Message, Process, request, trusting};
use crate::secrets::Teammate;
use crate::support::{Cluster, Output, have, run};

pub const SECRETS: &str = "/api/v1/namespaces/default/secrets";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[test]
fn real_clients_and_a_real_server() {
    let Some(cluster) = have(&["helm", "gpg"]).then(Cluster::start).flatten() else { return };
    scenarios!(
        &cluster,
        [
            clients::client_side_apply,
            clients::server_side_apply,
            clients::from_client_side_to_server_side,
            clients::create_replace_patch_and_edit,
            clients::helm,
            clients::typed_and_immutable_secrets,
            clients::every_spelling_that_the_server_accepts,
            ciphertext::in_any_object_or_patch,
            ciphertext::in_a_helm_release,
            ciphertext::that_went_round_the_proxy,
            replace::a_refused_replacement_deletes_nothing,
            replace::a_good_replacement_is_a_new_object,
            guards::what_cannot_be_decrypted_is_refused,
            guards::errors_hold_no_plaintext,
            guards::validation,
            passing::watches_logs_and_exec,
            passing::port_forward,
            passing::impersonation,
        ]
    );
}

/// Someone with a key, and a running proxy whose kubeconfig is `proxied`.
pub struct Session {
    proxy: Process,
    pub me: Teammate,
}

impl Session {
    fn on(cluster: &Cluster, flags: &str) -> Session {
        Session::start(Teammate::with_key(), &format!("--kubeconfig {} {flags}", cluster.kubeconfig().display()))
    }

    pub fn start(me: Teammate, flags: &str) -> Session {
        Session::with_variables(me, flags, &[])
    }

    fn with_variables(me: Teammate, flags: &str, variables: &[(&str, &str)]) -> Session {
        let mut command = me.command(&format!("ksp serve proxy --port 0 --write-kubeconfig proxied --verbose {flags}"));
        command.envs(variables.iter().copied());
        command.stdout(Stdio::piped()).stderr(std::fs::File::create(me.folder.path("log")).unwrap());
        let (mut proxy, mut line) = (Process(command.spawn().unwrap()), String::new());
        BufReader::new(proxy.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("export KUBECONFIG=/") && line.ends_with("/proxied\n"), "{line}{}", me.read("log"));
        Session { proxy, me }
    }

    /// A command line, split at spaces, that goes through the proxy.
    fn command(&self, line: &str) -> Command {
        let mut command = self.me.command(line);
        command.env("KUBECONFIG", self.me.folder.path("proxied")).env("HOME", self.me.folder.path("home"));
        command
    }

    fn run(&self, line: &str) -> Output {
        run(&mut self.command(line), "")
    }

    /// Runs a kubectl command on a manifest.
    fn kubectl(&self, verb: &str, manifest: &Value) -> Output {
        run(&mut self.command(&format!("kubectl {verb} -f -")), manifest.to_string())
    }

    fn patch(&self, name: &str, of_type: &str, patch: Value) -> Output {
        self.run(&format!("kubectl patch secret {name} --type {of_type} -p {patch}"))
    }

    /// A connection to the proxy, the path of the cluster's URL and the user's token, for a context.
    fn connect(&self, context: usize) -> (Connection, String, String) {
        let config: Value = serde_json::from_str(&self.me.read("proxied")).unwrap();
        let entry = |kind: &str| {
            let mut entries = config[format!("{kind}s")].as_array().unwrap().iter();
            entries.find(|entry| entry["name"] == config["contexts"][context]["context"][kind]).unwrap()[kind].clone()
        };
        let (cluster, user) = (entry("cluster"), entry("user"));
        let (address, id) = cluster["server"].as_str().unwrap()["https://".len()..].split_once('/').unwrap();
        let pem = BASE64_STANDARD.decode(cluster["certificate-authority-data"].as_str().unwrap()).unwrap();
        let connection =
            Connection::open(address.parse().unwrap(), &trusting(CertificateDer::from_pem_slice(&pem).unwrap()));
        (connection.unwrap(), format!("/{id}"), user["token"].as_str().unwrap().to_owned())
    }

    fn send(&self, context: usize, method: &str, path: &str, headers: &str, body: &[u8]) -> Connection {
        let (mut connection, prefix, token) = self.connect(context);
        let headers = format!("Authorization: Bearer {token}\r\n{headers}");
        connection.send(request(method, &format!("{prefix}{path}"), &headers, body)).unwrap();
        connection
    }

    pub fn http(&self, method: &str, path: &str, headers: &str, body: impl AsRef<[u8]>) -> Message {
        let mut connection = self.send(0, method, path, headers, body.as_ref());
        let mut reply = connection.receive().unwrap();
        if reply.headers("transfer-encoding").next().is_some() {
            reply.body = std::iter::repeat_with(|| chunk(&mut connection))
                .take_while(|chunk| !chunk.is_empty())
                .flatten()
                .collect();
        }
        reply
    }

    pub fn encrypt(&self, plaintext: impl AsRef<[u8]>) -> String {
        self.me.gpg_encrypt("", plaintext)
    }

    /// A Secret that is marked `gpg`, with these values encrypted in `data`.
    fn sealed(&self, name: &str, values: &[(&str, &str)]) -> Value {
        let data: Value = values.iter().map(|(key, value)| (*key, self.encrypt(value))).collect();
        let metadata = json!({"name": name, "annotations": {"ksp/inject": "gpg"}});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
    }

    fn stored(&self, name: &str) -> Value {
        self.http("GET", &format!("{SECRETS}/{name}"), "", "").json()
    }

    /// A stored Secret's values, as `key=value key=value`. Bytes that are not ASCII are escaped.
    fn values(&self, name: &str) -> String {
        let stored = self.stored(name);
        let pair = |(key, value): (&String, &Value)| {
            format!("{key}={}", BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap().escape_ascii())
        };
        stored["data"].as_object().into_iter().flatten().map(pair).collect::<Vec<_>>().join(" ")
    }

    /// Asserts that `action` leaves a Secret exactly as it was, resourceVersion included.
    #[track_caller]
    fn leaves_alone<T>(&self, name: &str, action: impl FnOnce() -> T) -> T {
        let before = self.stored(name);
        let result = action();
        assert_eq!(self.stored(name), before);
        result
    }
}

/// The next chunk of a chunked body. The last is empty.
fn chunk(connection: &mut Connection) -> Vec<u8> {
    let mut line = String::new();
    connection.0.read_line(&mut line).unwrap();
    let mut chunk = vec![0; usize::from_str_radix(line.trim(), 16).unwrap() + 2];
    std::io::Read::read_exact(&mut connection.0, &mut chunk).unwrap();
    chunk[..chunk.len() - 2].to_vec()
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}
