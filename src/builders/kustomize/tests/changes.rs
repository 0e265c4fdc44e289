//! Random changes to an object, and the places in it.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::samples::{self, IMAGES, NAMES, one_in, pick, scalar};

/// Each node of `value` with the steps to it.
pub(super) fn nodes(value: &Json) -> Vec<(Vec<String>, &Json)> {
    let children: Vec<(String, &Json)> = match value {
        Json::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Json::Object(entries) => entries.iter().map(|(key, value)| (key.replace('\'', ""), value)).collect(),
        _ => Vec::new(),
    };
    let below = |(step, child): (String, _)| {
        nodes(child).into_iter().map(move |(steps, node)| ([vec![step.clone()], steps].concat(), node))
    };
    std::iter::once((Vec::new(), value)).chain(children.into_iter().flat_map(below)).collect()
}

/// A strategic merge patch for `value`, which stands under `key`.
pub(super) fn changed(rng: &mut Rng, key: &str, value: &Json) -> Json {
    match value {
        _ if one_in(rng, 14) && !key.is_empty() => pick(rng, &["null", "null", ""]).into(),
        Json::Object(entries) => {
            let is_key = |inner: &str| {
                key.is_empty() && ["name", "port", "containerPort", "mountPath", "topologyKey"].contains(&inner)
            };
            let mut patch = json!({});
            for (inner, value) in entries {
                if is_key(inner) || ["protocol", "apiVersion", "kind"].contains(&inner.as_str()) && !one_in(rng, 4) {
                    patch[inner] = value.clone();
                } else if !one_in(rng, if value.is_string() { 2 } else { 4 })
                    && !["protocol", "whenUnsatisfiable"].contains(&inner.as_str())
                {
                    patch[inner] = changed(rng, inner, value);
                }
            }
            match rng.usize(..24) {
                0 | 1 => patch["$patch"] = pick(rng, &["delete", "delete", "replace", "merge"]).into(),
                2..6 => patch["b"] = samples::anything(rng, 1),
                _ => {}
            }
            patch
        }
        Json::Array(items) => {
            let mut patch = Vec::new();
            for item in items {
                if !one_in(rng, 3) {
                    patch.push(changed(rng, "", item));
                }
            }
            patch.extend(match key {
                "containers" if rng.bool() => Some(samples::container(rng)),
                "ports" if rng.bool() => Some(samples::port(
                    rng,
                    if items.iter().any(|item| item.get("port").is_some()) { "port" } else { "containerPort" },
                )),
                "env" | "volumes" | "secrets" | "schedulingGates" if rng.bool() => {
                    Some(json!({"name": pick(rng, NAMES), "value": scalar(rng)}))
                }
                _ => one_in(rng, 20).then(|| json!({"$patch": pick(rng, &["replace", "delete", "merge"])})),
            });
            rng.shuffle(&mut patch);
            patch.into()
        }
        _ if key.is_empty() || key.to_lowercase().ends_with("name") || key == "namespace" => pick(rng, NAMES).into(),
        _ if key == "image" => pick(rng, IMAGES).into(),
        _ => scalar(rng),
    }
}
