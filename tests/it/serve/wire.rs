//! Certificates, a bare HTTPS client, and `ksp serve webhook` as a process. The benchmark uses these too.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};

/// Only there so that a broken test ends.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

fn new_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()
}

pub struct Authority(pub CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Authority {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "test authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Authority(CertifiedIssuer::self_signed(params, new_key()).unwrap())
    }

    /// A new certificate for 127.0.0.1 and for the Service in `deploy/`, and its key.
    pub fn issue(&self) -> (String, String) {
        let key = new_key();
        let certificate = CertificateParams::new(["127.0.0.1", "ksp-webhook.ksp-system.svc"].map(String::from))
            .unwrap()
            .signed_by(&key, &self.0)
            .unwrap();
        (certificate.pem(), key.serialize_pem())
    }

    /// Puts a new pair into `folder` the way that a kubelet updates a mounted Secret.
    pub fn mount(&self, folder: &Path) {
        let (chain, key) = self.issue();
        mount(folder, &[("tls.crt", &chain), ("tls.key", &key)]);
    }

    pub fn client(&self) -> Arc<ClientConfig> {
        trusting(self.0.der().clone())
    }
}

#[allow(deprecated, reason = "it is the provider that ksp is built with")]
pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn trusting(root: rustls::pki_types::CertificateDer<'static>) -> Arc<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add(root).unwrap();
    let tls = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().unwrap();
    Arc::new(tls.with_root_certificates(roots).with_no_client_auth())
}

/// The files are links through `..data`, which is swapped in one step for a link to a new folder.
pub fn mount(folder: &Path, files: &[(&str, &str)]) {
    use std::os::unix::fs::symlink;
    let version = format!("..{}", fastrand::u64(..));
    std::fs::create_dir_all(folder.join(&version)).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.join(&version).join(name), text).unwrap());
    let old = std::fs::read_link(folder.join("..data"));
    symlink(&version, folder.join("..data_tmp")).unwrap();
    std::fs::rename(folder.join("..data_tmp"), folder.join("..data")).unwrap();
    match old {
        Ok(old) => std::fs::remove_dir_all(folder.join(old)).unwrap(),
        Err(_) => files.iter().for_each(|(name, _)| symlink(format!("..data/{name}"), folder.join(name)).unwrap()),
    }
}

/// An AdmissionReview, as the API server would send it for these objects.
pub fn review(operation: &str, object: &Value, old_object: &Value) -> Value {
    let described = if object.is_null() { old_object } else { object };
    let api_version = described["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = json!({"group": group, "version": version, "kind": described["kind"]});
    let resource = described["kind"].as_str().unwrap().to_lowercase() + "s";
    let resource = json!({"group": group, "version": version, "resource": resource});
    json!({"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1", "request": {
        "uid": "0b6c1f0e-5d0a-4a53-9a0c-3f1d2b7c8e90", "operation": operation,
        "kind": kind, "resource": resource, "requestKind": kind, "requestResource": resource,
        "name": described["metadata"]["name"], "namespace": described["metadata"]["namespace"],
        "userInfo": {"username": "admin", "uid": "1", "groups": ["system:masters", "system:authenticated"]},
        "object": object, "oldObject": old_object, "dryRun": false,
        "options": {"kind": "CreateOptions", "apiVersion": "meta.k8s.io/v1", "fieldValidation": "Strict"},
    }})
}

/// A request or a response. A body that has no Content-Length is left in the stream.
#[derive(Debug, Default)]
pub struct Message {
    pub head: String,
    pub body: Vec<u8>,
}

impl Message {
    pub fn read(stream: &mut impl BufRead) -> io::Result<Message> {
        let mut message = Message::default();
        while !message.head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut message.head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = message.headers("content-length").next().map_or(0, |length| length.parse().unwrap());
        message.body = vec![0; length];
        stream.read_exact(&mut message.body).map(|()| message)
    }

    pub fn status(&self) -> u16 {
        self.head[9..12].parse().unwrap()
    }

    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> {
        let headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error}: {}{}", self.head, self.text()))
    }
}

/// A request's bytes. Each of `headers` ends in CRLF.
pub fn request(method: &str, path: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub struct Connection(pub BufReader<StreamOwned<ClientConnection, TcpStream>>);

impl Connection {
    pub fn open(address: SocketAddr, tls: &Arc<ClientConfig>) -> io::Result<Connection> {
        let mut socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut session = ClientConnection::new(tls.clone(), address.ip().into()).unwrap();
        session.complete_io(&mut socket)?;
        Ok(Connection(BufReader::new(StreamOwned::new(session, socket))))
    }

    pub fn certificate(&self) -> Vec<u8> {
        self.0.get_ref().conn.peer_certificates().unwrap()[0].to_vec()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<&mut Connection> {
        self.0.get_mut().write_all(bytes.as_ref())?;
        self.0.get_mut().flush().map(|()| self)
    }

    pub fn receive(&mut self) -> io::Result<Message> {
        Message::read(&mut self.0)
    }

    pub fn get(&mut self, path: &str) -> io::Result<Message> {
        self.send(request("GET", path, "", b""))?.receive()
    }

    pub fn post(&mut self, path: &str, body: impl AsRef<[u8]>) -> io::Result<Message> {
        self.send(request("POST", path, "Content-Type: application/json\r\n", body.as_ref()))?.receive()
    }

    /// Waits until the server closes the connection, and says whether it did.
    pub fn is_closed(&mut self) -> bool {
        !matches!(self.0.read_to_end(&mut Vec::new()), Err(error) if error.kind() == io::ErrorKind::WouldBlock)
    }
}

/// A process that is killed when the test ends.
pub struct Process(pub Child);

impl Process {
    pub fn terminate(&mut self) -> ExitStatus {
        let id = self.0.id().to_string();
        assert!(Command::new("sh").args(["-c", "kill -TERM $0", &id]).status().unwrap().success());
        self.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// `ksp serve webhook` on a free port of loopback, with its certificate in `certs` and its log in `log`.
pub struct Daemon {
    pub process: Process,
    pub address: SocketAddr,
    pub authority: Authority,
    log: PathBuf,
}

impl Daemon {
    pub fn start(folder: &Path, arguments: &[&str]) -> Daemon {
        let (authority, log) = (Authority::new(), folder.join("log"));
        authority.mount(&folder.join("certs"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksp"));
        command.args(["serve", "webhook", "--bind=127.0.0.1", "--port=0", "--cert-dir=certs"]).args(arguments);
        let mut process =
            Process(command.current_dir(folder).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap());
        let address = eventually("the webhook listens", || {
            let text = std::fs::read_to_string(&log).unwrap();
            assert!(process.0.try_wait().unwrap().is_none(), "the webhook has exited: {text}");
            serde_json::from_str::<Value>(text.lines().next()?).ok()?["address"].as_str()?.parse().ok()
        });
        Daemon { process, address, authority, log }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// The value of a sample, such as `reloads_total{result="ok"}`.
    pub fn metric(&self, name: &str) -> u64 {
        let text = Connection::open(self.address, &self.authority.client()).unwrap().get("/metrics").unwrap().text();
        let sample = text.lines().find_map(|line| line.strip_prefix("ksp_webhook_")?.strip_prefix(name));
        sample.map_or(0, |value| value.trim().parse().unwrap())
    }
}
