//! Reviews of a Fission Function on 64 connections, while certificates and state change, until SIGTERM.
//! A test runs this briefly to see that nothing is lost, and the benchmark runs it for its figures.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::wire::{Connection, Daemon, eventually, mount, request, review};

pub const CONNECTIONS: usize = 64;
const RELOADS: &str = r#"reloads_total{result="ok"}"#;

/// What the clients saw.
#[derive(Default)]
pub struct Tally {
    pub latencies: Vec<Duration>,
    /// Requests that were sent on an open connection and got no right answer, and connections that failed too early.
    pub lost: usize,
    pub certificates: HashSet<Vec<u8>>,
}

/// A Function as the API server passes it on after `kubectl apply`.
pub fn function() -> Value {
    let manifest = json!({
        "apiVersion": "fission.io/v1", "kind": "Function",
        "metadata": {"name": "cart", "namespace": "shop", "labels": {"app": "cart"}},
        "spec": {
            "environment": {"name": "node", "namespace": "shop"},
            "package": {"functionName": "main", "packageref": {"name": "cart-pkg", "namespace": "shop"}},
            "secrets": [{"name": "db", "namespace": "shop"}],
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
            "InvokeStrategy": {
                "StrategyType": "execution",
                "ExecutionStrategy": {"ExecutorType": "newdeploy", "MinScale": 1, "MaxScale": 5, "TargetCPUPercent": 80},
            },
            "functionTimeout": 60, "concurrency": 500, "requestsPerPod": 1,
        },
    });
    fn owned(value: &Value) -> Value {
        let fields = value.as_object().into_iter().flatten().map(|(key, value)| (format!("f:{key}"), owned(value)));
        Value::Object(fields.collect())
    }
    let mut function = manifest.clone();
    let metadata = &mut function["metadata"];
    metadata["uid"] = "6d0e3c52-8f43-4b0b-9d55-1c2a7e9f4b10".into();
    metadata["creationTimestamp"] = "2026-01-01T00:00:00Z".into();
    metadata["annotations"] = json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
    metadata["managedFields"] = json!([{
        "manager": "kubectl-client-side-apply", "operation": "Update", "apiVersion": "fission.io/v1",
        "time": "2026-01-01T00:00:00Z", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": owned(&manifest["spec"])},
    }]);
    function
}

/// Keeps the load up for `at_least`, and for two changes of the state. `at_end` runs just before SIGTERM.
/// Returns the tally, and how many generations there have been.
pub fn run(at_least: Duration, at_end: impl FnOnce(&Daemon)) -> (Tally, u64) {
    let folder = tempfile::tempdir().unwrap();
    let change_state = |generation: u64| {
        let namespace = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: team-{generation}}}}}");
        mount(&folder.path().join("state"), &[("namespace.yaml", &namespace)]);
    };
    change_state(0);
    let daemon = Daemon::start(folder.path(), &["--state=state"]);
    let (address, tls, is_ending) = (daemon.address, daemon.authority.client(), AtomicBool::new(false));
    let body = review("CREATE", &function(), &Value::Null);
    let wanted = format!(r#""uid":{},"allowed":true"#, body["request"]["uid"]);
    let bytes =
        request("POST", "/validate?timeout=10s", "Content-Type: application/json\r\n", body.to_string().as_bytes());

    let client = || {
        let mut tally = Tally::default();
        while let Ok(mut connection) = Connection::open(address, &tls) {
            tally.certificates.insert(connection.certificate());
            // Only a new connection sees a new certificate.
            let opened = Instant::now();
            while opened.elapsed() < Duration::from_secs(1) {
                let sent = Instant::now();
                let reply = connection.send(&bytes).and_then(Connection::receive);
                let Some(reply) = reply.ok().filter(|reply| reply.status() == 200 && reply.text().contains(&wanted))
                else {
                    return Tally { lost: 1, ..tally };
                };
                tally.latencies.push(sent.elapsed());
                if reply.headers("connection").any(|value| value == "close") {
                    break;
                }
            }
        }
        Tally { lost: usize::from(!is_ending.load(Ordering::SeqCst)), ..tally }
    };
    std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(client)).collect();
        // Moved in, so that a panic here kills it and so ends the clients.
        let (started, mut generations, daemon) = (Instant::now(), 1, &mut { daemon });
        while generations < 3 || started.elapsed() < at_least {
            daemon.authority.mount(&folder.path().join("certs"));
            change_state(generations);
            eventually("the state is loaded", || (daemon.metric(RELOADS) >= generations).then_some(()));
            generations += 1;
        }
        at_end(daemon);
        is_ending.store(true, Ordering::SeqCst);
        assert!(daemon.process.terminate().success());

        let mut all = Tally::default();
        for tally in clients.into_iter().map(|client| client.join().unwrap()) {
            all.latencies.extend(tally.latencies);
            all.certificates.extend(tally.certificates);
            all.lost += tally.lost;
        }
        let logged = daemon.log().matches(r#""message":"review""#).count();
        assert_eq!(logged, all.latencies.len(), "every review that the server judged has reached its client");
        (all, generations)
    })
}
