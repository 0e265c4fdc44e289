//! What the targets in `fuzz/` run. Each takes any bytes, and panics only if a property is broken.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use crate::go::Quantity;
use crate::go::regexp::{self, Alphabet, Dialect};
use crate::sealed::key_file::KeyFile;
use crate::sealed::message::Message;
use crate::secrets::stored::{Plan, Stored};
use crate::{Cluster, Document, Request, yaml};

/// The fuzzer's panic hook aborts at once, also on the YAML library's one known panic, which the reader catches.
pub fn init() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_none_or(|place| !place.file().contains("libyaml-safer")) {
            abort(panic);
        }
    }));
}

/// The fast path agrees with the full parser, and what is read can be written and read again.
pub fn yaml(data: &[u8]) {
    let text = Arc::new(yaml::decode(data).text);
    yaml::agreement::assert_on(&text);
    for document in yaml::documents(&text).filter(|document| document.root().is_set()) {
        let again = Document::parse(&yaml::emit(document.root())).expect("emitted YAML is readable");
        assert!(again[0].root().same(document.root()));
    }
}

/// The input is a tree of files, each after a line `# file: PATH`. Its builds end, and their places are real.
pub fn kustomize(data: &[u8]) {
    crate::builders::kustomize::soundness::assert_on(&String::from_utf8_lossy(data));
}

/// An edit in place is refused, or gives a file with exactly the planned values.
pub fn editor(data: &[u8]) {
    rewrite("secret.yaml", data);
}

/// The same, for a `.env` file.
pub fn dotenv(data: &[u8]) {
    rewrite("secret.env", data);
}

fn rewrite(name: &str, data: &[u8]) {
    let Ok(stored) = Stored::read(Path::new(name), data, &Default::default()) else { return };
    let plan = |secret: &crate::secrets::stored::Secret| {
        let keys = secret.entries.iter().map(|entry| entry.key.clone()).chain(["added".to_owned()]);
        Some(Plan { texts: keys.map(|key| (key, "bmV3".to_owned())).collect(), section: Some("data"), marker: "gpg" })
    };
    let plans: Vec<_> = stored.secrets.iter().map(plan).collect();
    let Ok(after) = stored.rewrite(&plans) else { return };
    assert_eq!(after.secrets.len(), plans.len());
    for (secret, plan) in after.secrets.iter().zip(plans.iter().flatten()) {
        let texts: BTreeMap<_, _> =
            secret.entries.iter().map(|entry| (entry.key.clone(), entry.text.clone())).collect();
        assert_eq!(texts, plan.texts);
    }
}

/// A sign only flips a quantity, and a plain number agrees with floating point.
pub fn quantity(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let Some(amount) = Quantity::parse(&text) else { return };
    if !text.starts_with(['+', '-']) {
        assert_eq!(Quantity::parse(&format!("-{text}")), Some(Quantity(-amount.0)));
    }
    // Like the server's, our exponent wraps at 32 bits.
    let has_small_exponent = text.split_once(['e', 'E']).is_none_or(|(_, exponent)| exponent.parse::<i32>().is_ok());
    if let Some(number) = text.parse::<f64>().ok().filter(|number| has_small_exponent && number.abs() < 1e28) {
        assert!((amount.0 as f64 - number * 1e9).abs() <= 1.001 + number.abs() * 1e-3, "{text}");
    }
}

/// Both cron dialects, a CronJob's and Fission's, give a verdict on any schedule.
pub fn cron(data: &[u8]) {
    let schedule = String::from_utf8_lossy(data);
    let job =
        json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, "spec": {"schedule": schedule}});
    let function = json!({"type": "name", "name": "a"});
    let trigger = json!({"apiVersion": "fission.io/v1", "kind": "TimeTrigger", "metadata": {"name": "a"}, "spec": {"cron": schedule, "functionref": function}});
    let cluster = Cluster::default();
    assert!(crate::admit(&Request::create(&Document::from_json(&job)), &cluster).is_denied());
    assert!(!crate::admit(&Request::create(&Document::from_json(&trigger)), &cluster).is_denied());
}

/// What the translator accepts is a pattern of the `regex` crate.
pub fn regex(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (ascii, unicode) = (Alphabet::Ascii, Alphabet::Unicode);
    for (dialect, alphabet) in [(Dialect::Perl, ascii), (Dialect::Perl, unicode), (Dialect::Posix, ascii)] {
        if let Ok(translated) = regexp::translate(&text, dialect, alphabet) {
            let parsed = regex_syntax::ParserBuilder::new().nest_limit(u32::MAX).build().parse(&translated.text);
            assert!(parsed.is_ok(), "{text:?} became {:?}", translated.text);
        }
    }
}

/// A message's packets read as the same message.
pub fn packets(data: &[u8]) {
    let _ = KeyFile::read(data);
    if let Ok(message) = Message::read(data) {
        assert!(message.data_start <= message.bytes.len());
        assert_eq!(
            Message::read(&message.bytes).expect("the bare packets are readable").recipients,
            message.recipients
        );
    }
}

/// The proxy forwards a write only with all its values injected, and touches nothing else.
pub fn patch(data: &[u8]) {
    crate::serve::proxy::fuzz(data);
}

/// Any objects get a verdict, as new and as an update, in a cluster that holds them all.
pub fn admit(data: &[u8]) {
    let objects: Vec<Document> = yaml::documents(&Arc::new(yaml::decode(data).text)).take(4).collect();
    let cluster = Cluster::new(crate::Version::default(), objects.clone());
    for (object, old) in objects.iter().zip(objects.iter().cycle().skip(1)) {
        crate::admit(&Request::create(object), &cluster);
        crate::admit(&Request::update(object, old), &cluster);
    }
}
