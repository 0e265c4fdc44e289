//! The webhook library: the envelope, validators and generations.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use ksp::serve::{Decision, Generation, Registry, ValidationError, Validator};
use ksp::{Document, Request};
use serde_json::{Value, json};

use super::wire::{Authority, Connection, review};
use super::{decide, pod, webhook};

type Decided = Result<Decision, ValidationError>;

fn says(reason: &'static str) -> impl Validator {
    move |_: &Request| Ok(Decision::deny(reason))
}

fn reason(registry: &Registry) -> String {
    registry.validate(&Request::create(&Document::from_json(&pod()))).unwrap().reason().unwrap().to_owned()
}

#[test]
fn every_decision_is_a_200_with_the_uid_and_no_object() {
    let (authority, registry) = (Authority::new(), Registry::default());
    let by_name = |request: &Request| -> Decided {
        match request.name {
            "good" => Ok(Decision::allow().warn("first\nline\tonly")),
            "bad" => Ok(Decision::deny("no \"good\"").warn("also")),
            "broken" => Err("the vault is down".into()),
            _ => panic!("with a secret in it"),
        }
    };
    registry.register("v1.Pod", by_name).unwrap();
    let server = webhook(&authority, &registry).start().unwrap();
    let mut connection = Connection::open(server.address(), &authority.client()).unwrap();
    let failure =
        |code, reason, message| json!({"status": "Failure", "code": code, "message": message, "reason": reason});
    for (name, status, warnings) in [
        ("panics", failure(500, "InternalError", "validation error: the validator panicked"), None),
        ("broken", failure(500, "InternalError", "validation error: the vault is down"), None),
        ("bad", failure(403, "Forbidden", "no \"good\""), Some("also")),
        ("good", json!({}), Some("first line only")),
    ] {
        let mut asked = review("CREATE", &pod(), &Value::Null);
        asked["request"]["name"] = name.into();
        let reply = connection.post("/validate?timeout=10s", asked.to_string()).unwrap();
        let mut response = json!({"uid": asked["request"]["uid"], "allowed": name == "good", "status": status});
        warnings.into_iter().for_each(|warning| response["warnings"] = json!([warning]));
        assert_eq!((reply.status(), reply.headers("content-type").next()), (200, Some("application/json")));
        assert_eq!(
            reply.json(),
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
        );
    }
}

#[test]
fn a_malformed_envelope_is_a_400_that_quotes_nothing() {
    let authority = Authority::new();
    let server = webhook(&authority, &Registry::default()).start().unwrap();
    let good = review("CREATE", &pod(), &Value::Null);
    let changed = |pointer: &str, value: Value| {
        let mut review = good.clone();
        *review.pointer_mut(pointer).unwrap() = value;
        review.to_string()
    };
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let mut connection = Connection::open(server.address(), &authority.client()).unwrap();
    for body in [
        String::new(),
        "hunter2".into(),
        "{}".into(),
        good.to_string()[..200].into(),
        format!("{good} {good}"),
        changed("/apiVersion", json!("admission.k8s.io/v1beta1")),
        changed("/kind", json!("hunter2")),
        changed("/request", Value::Null),
        changed("/request/uid", json!("")),
        changed("/request/operation", json!("hunter2")),
        changed("/request/userInfo", json!("hunter2")),
        changed("/request/object", json!("hunter2")),
        changed("/request/object", Value::Null),
        changed("/request/object", json!("deep")).replace(r#""deep""#, &deep),
    ] {
        let reply = connection.post("/validate", &body).unwrap();
        assert_eq!(reply.status(), 400, "{body:.300}");
        assert!(
            reply.text().starts_with("not an AdmissionReview") && !reply.text().contains("hunter2"),
            "{}",
            reply.text()
        );
    }
}

#[test]
fn the_routes_and_the_metrics() {
    let authority = Authority::new();
    let server = webhook(&authority, &Registry::default()).path("/admit").start().unwrap();
    let mut connection = Connection::open(server.address(), &authority.client()).unwrap();
    let mut asked = review("CREATE", &pod(), &Value::Null);
    assert_eq!(connection.get("/healthz").unwrap().text(), "ok");
    assert_eq!(connection.get("/admit").unwrap().status(), 405);
    assert_eq!(connection.post("/healthz", "").unwrap().status(), 405);
    assert_eq!(connection.post("/validate", "").unwrap().status(), 404);
    assert_eq!(connection.post("/admit", "").unwrap().status(), 400);
    let reply = connection.post("/admit", asked.to_string()).unwrap().json();
    assert_eq!(reply["response"]["status"]["message"], "no validator is registered for v1.Pod");
    asked["request"]["kind"]["kind"] = "Pod\"} 9\nforged{a=\"".into();
    connection.post("/admit", asked.to_string()).unwrap();

    let metrics = connection.get("/metrics").unwrap().text();
    for sample in [
        r#"ksp_webhook_reviews_total{kind="v1.Pod",operation="CREATE",result="denied"} 1"#,
        r#"ksp_webhook_reviews_total{kind="other",operation="CREATE",result="denied"} 1"#,
        r#"ksp_webhook_review_duration_seconds_bucket{le="+Inf"} 2"#,
        r#"ksp_webhook_rejected_requests_total{code="400"} 1"#,
    ] {
        assert!(metrics.lines().any(|line| line == sample), "{sample} is not in:\n{metrics}");
    }
    for path in ["validate", "/healthz", "/a?b", ""] {
        assert!(webhook(&authority, &Registry::default()).path(path).start().is_err(), "{path}");
    }
}

#[test]
fn a_kind_is_keyed_by_group_version_and_name() {
    let registry = Registry::default();
    for kind in ["Pod", "v1/Pod", "apps/v1", "apps/v1/Deployment", "/v1.Pod", "v1.", "apps.v1.Deployment", ""] {
        assert!(registry.register(kind, says("")).is_err(), "{kind}");
    }
    for kind in ["v2.Pod", "apps/v1.Pod", "fission.io/v1.Function"] {
        registry.register(kind, says("another")).unwrap();
    }
    assert_eq!(reason(&registry), "no validator is registered for v1.Pod");
    let mut generation = Generation::new();
    generation.fallback(says("fallback"));
    registry.replace(generation);
    assert_eq!(reason(&registry), "fallback");
    registry.register("v1.Pod", says("its own")).unwrap();
    assert_eq!(reason(&registry), "its own");
}

#[test]
fn no_registration_is_lost_among_threads() {
    let registry = Registry::default();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let register = move |registry: Registry| {
                (0..50).for_each(|n| registry.register(&format!("v1.K{}", thread * 50 + n), says("known")).unwrap())
            };
            let registry = registry.clone();
            scope.spawn(move || register(registry));
        }
    });
    for n in 0..400 {
        let object = Document::from_json(&json!({"apiVersion": "v1", "kind": format!("K{n}")}));
        assert_eq!(registry.validate(&Request::create(&object)).unwrap().reason(), Some("known"));
    }
}

#[test]
fn a_generation_retires_once_after_its_last_request() {
    let (gate, retired) = (Arc::new(Barrier::new(2)), Arc::new(AtomicUsize::new(0)));
    let (inside, counter) = (gate.clone(), retired.clone());
    let waits = move |_: &Request| {
        inside.wait();
        inside.wait();
        Ok(Decision::deny("old"))
    };
    let mut old = Generation::new();
    old.register("v1.Pod", waits).unwrap().on_retire(|| panic!("a bad callback"));
    old.on_retire(move || _ = counter.fetch_add(1, SeqCst));
    let (authority, registry) = (Authority::new(), Registry::new(old));
    let server = webhook(&authority, &registry).start().unwrap();
    let ask =
        || decide(&authority, server.address(), &review("CREATE", &pod(), &Value::Null))["status"]["message"].take();

    std::thread::scope(|scope| {
        let in_flight = scope.spawn(ask);
        gate.wait();
        registry.register("v1.Service", says("still the old generation")).unwrap();
        let mut new = Generation::new();
        new.register("v1.Pod", says("new")).unwrap();
        registry.replace(new);
        let (meanwhile, retired_early) = (ask(), retired.load(SeqCst));
        gate.wait();
        assert_eq!((meanwhile, retired_early), (json!("new"), 0));
        assert_eq!(in_flight.join().unwrap(), "old");
    });
    registry.replace(Generation::new());
    assert_eq!(retired.load(SeqCst), 1);
}
