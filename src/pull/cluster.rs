//! `ksplint pull --cluster`: what a cluster holds that bears on a verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::journal::{Journal, Summary};
use super::kubectl::Kubectl;
use super::releases::api_age;
use super::store;
use crate::cluster::{CRD, GroupKind, ObjectKey, bears_on_verdicts};
use crate::document::{Document, split_api_version};
use crate::pulled::{CLUSTERS_FOLDER, CRDS_FOLDER, FACTS_FILE, FORMAT, OBJECTS_FILE, SlimCrd, StoredFacts, crd_path};
use crate::report::count;
use crate::schema::builtin;
use crate::version::Version;
use crate::yaml;

const EVERYWHERE: &str = "--all-namespaces";
/// The kinds for which a check can say that an object does not exist.
const COMPLETE: [&str; 3] = ["Namespace", "PriorityClass", "RuntimeClass"];

type Served = BTreeMap<String, BTreeSet<String>>;

/// Stores the cluster under `name`, or else under the name of its context.
pub(crate) fn pull_cluster(
    kubectl: &Kubectl,
    name: Option<&str>,
    store: &Path,
    journal: &Journal,
) -> Result<Summary, String> {
    let name = folder_name(&name.map_or_else(|| kubectl.context_name(), |name| Ok(name.to_owned()))?)?;
    let folder = store.join(CLUSTERS_FOLDER).join(&name);
    let version = kubectl.raw_json("/version").map_err(|why| format!("cannot reach the cluster: {why}"))?;
    let release = version["gitVersion"].as_str().ok_or("the cluster names no release")?.to_owned();
    let mut facts = StoredFacts { format: FORMAT, release, ..StoredFacts::default() };
    let mut lines = Vec::new();

    let list_crds = |_: &()| kubectl.list("apiextensions.k8s.io/v1", CRD, &[]);
    let crds = journal.each(&[()], |()| CRD.into(), list_crds).remove(0);
    facts.served = served(kubectl, crds.as_deref().unwrap_or_default(), journal)?;
    match kubectl.raw("/metrics") {
        Ok(metrics) => facts.gates = metrics.lines().filter_map(feature_gate).collect(),
        Err(why) => lines.push(format!("The feature gates cannot be read, so their defaults apply: {why}")),
    }
    let mut objects = list_state(kubectl, &mut facts, journal);
    add_parameters(kubectl, &facts.served, &mut objects, journal, &mut lines);

    let mut changes = Default::default();
    match &crds {
        Some(crds) => {
            changes = store::without_crds(&folder.join(CRDS_FOLDER))?;
            for crd in crds.iter().filter_map(|crd| SlimCrd::of(&Document::from_json(crd))) {
                let text = yaml::emit(crd.document(None).root());
                changes.written.insert(crd_path(&folder.join(CRDS_FOLDER), &crd.kind, 1), text.into());
            }
        }
        None => drop(facts.unread.insert(CRD.into())),
    }
    let documents = documents(objects, &folder.join(OBJECTS_FILE), &facts.unread);
    changes.written.insert(folder.join(OBJECTS_FILE), documents.join("---\n").into());
    changes.written.insert(folder.join(FACTS_FILE), store::json_file(&facts)?);

    match facts.release.parse::<Version>() {
        Ok(version) if version <= Version::NEWEST => {}
        Ok(_) => lines.push(format!("It is judged as {}, the newest release that ksp knows", Version::NEWEST)),
        Err(_) => lines.push(format!("It is judged as {}, the oldest release that ksp knows", Version::OLDEST)),
    }
    let (crds, others) = (count(crds.map_or(0, |crds| crds.len()), "CRD"), count(documents.len(), "other object"));
    let written = store::write(changes, store)?;
    lines.push(format!("The cluster {name}, Kubernetes {}: {crds} and {others}; {written}", facts.release));
    Ok(journal.summary(lines))
}

/// A context's name may be an ARN, of which only the end tells clusters apart.
fn folder_name(name: &str) -> Result<String, String> {
    let name = if name.starts_with("arn:") { name.rsplit('/').next().unwrap_or_default() } else { name };
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.@".contains(c), "-");
    match plain.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        true => Ok(plain),
        false => Err(format!("{name:?} cannot be the name of a folder; give another with --name")),
    }
}

/// The kinds of each API version. Those of CRDs are known without asking.
fn served(kubectl: &Kubectl, crds: &[Value], journal: &Journal) -> Result<Served, String> {
    let mut served = Served::new();
    for spec in crds.iter().map(|crd| &crd["spec"]) {
        for version in items(&spec["versions"]).filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            served.entry(api_version).or_default().insert(text(&spec["names"]["kind"]).into());
        }
    }
    let is_builtin = |api: &str| builtin::kinds().iter().any(|kind| kind.group == split_api_version(api).0);
    let groups = kubectl.raw_json("/apis")?;
    let versions = items(&groups["groups"]).flat_map(|group| items(&group["versions"]));
    let all = versions.map(|version| text(&version["groupVersion"])).chain(["v1"]);
    let unknown: Vec<&str> = all.filter(|api| is_builtin(api) || !served.contains_key(*api)).collect();
    let ask = |api: &&str| kubectl.raw_json(&format!("/{}/{api}", if *api == "v1" { "api" } else { "apis" }));
    for (api, answer) in unknown.iter().zip(journal.each(&unknown, |api| format!("the kinds of {api}"), ask)) {
        match answer {
            Some(answer) => {
                let resources = items(&answer["resources"]).filter(|it| !text(&it["name"]).contains('/'));
                served.insert((*api).into(), resources.map(|resource| text(&resource["kind"]).into()).collect());
            }
            // Its kinds would count as not served.
            None if is_builtin(api) => return Err(format!("the cluster does not say which kinds {api} has")),
            None => {}
        }
    }
    Ok(served)
}

/// Reads `kubernetes_feature_enabled{name="X",stage="BETA"} 1`.
fn feature_gate(line: &str) -> Option<(String, bool)> {
    let name = line.strip_prefix("kubernetes_feature_enabled{")?.split_once("name=\"")?.1.split('"').next()?;
    Some((name.into(), line.ends_with(" 1")))
}

/// Namespaces, policies, limits and classes, each in the newest version that is served.
fn list_state(kubectl: &Kubectl, facts: &mut StoredFacts, journal: &Journal) -> Vec<Value> {
    let mut kinds: Vec<(&str, &str)> = Vec::new();
    for (api, served) in &facts.served {
        let of_state = served.iter().filter(|kind| *kind != CRD && bears_on_verdicts(split_api_version(api).0, kind));
        kinds.extend(of_state.map(|kind| (kind.as_str(), api.as_str())));
    }
    kinds.sort_by_key(|&(kind, api)| (kind, std::cmp::Reverse(api_age(split_api_version(api).1))));
    kinds.dedup_by_key(|(kind, _)| *kind);
    let lists =
        journal.each(&kinds, |(kind, _)| (*kind).into(), |(kind, api)| kubectl.list(api, kind, &[EVERYWHERE.into()]));
    let mut objects = Vec::new();
    for (&(kind, _), list) in kinds.iter().zip(lists) {
        match list {
            Some(list) => {
                facts.complete.extend(COMPLETE.contains(&kind).then(|| kind.into()));
                objects.extend(list);
            }
            None => drop(facts.unread.insert(kind.into())),
        }
    }
    // It changes all the time, as a quota's usage does.
    objects.iter_mut().filter_map(Value::as_object_mut).for_each(|object| drop(object.remove("status")));
    objects
}

/// Adds the objects that bindings name as parameters. A binding is left out if they are Secrets or cannot be read,
/// since it would otherwise refuse objects for want of them.
fn add_parameters(
    kubectl: &Kubectl,
    served: &Served,
    objects: &mut Vec<Value>,
    journal: &Journal,
    lines: &mut Vec<String>,
) {
    let mut wanted = Vec::new();
    for binding in
        objects.iter().filter(|it| text(&it["kind"]).ends_with("Binding") && it["spec"]["paramRef"].is_object())
    {
        let is_its_policy = |policy: &&Value| {
            text(&binding["kind"]).strip_suffix("Binding") == policy["kind"].as_str()
                && policy["metadata"]["name"] == binding["spec"]["policyName"]
        };
        let kind = objects.iter().find(is_its_policy).map(|policy| &policy["spec"]["paramKind"]);
        let kind = kind.map(|kind| (text(&kind["apiVersion"]).to_owned(), text(&kind["kind"]).to_owned()));
        let is_served = |(api, kind): &(String, String)| served.get(api).is_some_and(|kinds| kinds.contains(kind));
        wanted.extend(kind.filter(is_served).map(|(api, kind)| (binding.clone(), api, kind)));
    }
    let name = |binding: &Value| format!("the parameters of the binding {}", text(&binding["metadata"]["name"]));
    for (binding, ..) in wanted.extract_if(.., |(_, api, kind)| api == "v1" && kind == "Secret") {
        lines.push(format!("Left out: {} are Secrets, which are never read", name(&binding)));
        objects.retain(|object| *object != binding);
    }
    let list = |(binding, api, kind): &(Value, String, String)| {
        kubectl.list(api, kind, &filters(&binding["spec"]["paramRef"]))
    };
    for ((binding, ..), parameters) in wanted.iter().zip(journal.each(&wanted, |(binding, ..)| name(binding), list)) {
        match parameters {
            Some(parameters) => objects.extend(parameters),
            None => objects.retain(|object| object != binding),
        }
    }
}

/// kubectl's flags for just the objects that a `paramRef` can mean.
fn filters(reference: &Value) -> Vec<String> {
    let labels = reference["selector"]["matchLabels"].as_object().into_iter().flatten();
    let expressions = items(&reference["selector"]["matchExpressions"]).map(|expression| {
        let (key, values) = (text(&expression["key"]), items(&expression["values"]).map(text).collect::<Vec<_>>());
        match text(&expression["operator"]) {
            "Exists" => key.to_owned(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
        }
    });
    let terms: Vec<String> = labels.map(|(key, value)| format!("{key}={}", text(value))).chain(expressions).collect();
    let which = match text(&reference["name"]) {
        "" => format!("--selector={}", terms.join(",")),
        name => format!("--field-selector=metadata.name={name}"),
    };
    match text(&reference["namespace"]) {
        "" => vec![which, EVERYWHERE.into()],
        namespace => vec![which, format!("--namespace={namespace}")],
    }
}

/// The objects as sorted YAML, with those of the `unread` kinds that the file at `earlier` has.
fn documents(objects: Vec<Value>, earlier: &Path, unread: &BTreeSet<String>) -> Vec<String> {
    let earlier = crate::files::Source::read(earlier, earlier).map(|source| source.text).unwrap_or_default();
    let kept = yaml::documents(&earlier).filter(|object| unread.contains(object.kind()));
    let all =
        objects.into_iter().map(stable).chain(kept).filter(|it| GroupKind::of(it) != GroupKind::new("", "Secret"));
    all.map(|object| (ObjectKey::of(&object), yaml::emit(object.root())))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}

/// The object without what the server and kubectl note on it.
fn stable(mut object: Value) -> Document {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
        metadata.retain(|key, value| match key.as_str() {
            "labels" | "annotations" => value.as_object().is_some_and(|map| !map.is_empty()),
            key => ["name", "namespace"].contains(&key),
        });
    }
    object.sort_all_objects();
    Document::from_json(&object)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
