//! The Applications that an ApplicationSet stands for.

use std::sync::Arc;

use serde_json::Value as Json;

use super::generators::{Generators, Parameters};
use super::go_template;
use super::rules::{BAD_SOURCE, NOT_FOLLOWED};
use crate::builders::build::{Built, Remark};
use crate::builders::gitops::request::SyncRequest;
use crate::builders::gitops::site::Site;
use crate::document::{Document, Node, quoted};
use crate::finding::Finding;

/// The Applications that can be told, and a remark for each generator whose cannot.
pub(super) fn expand(set: &SyncRequest, site: &Site) -> (Vec<SyncRequest>, Vec<Remark>) {
    let (spec, repository) = (set.object.document.root().get("spec"), &site.repository);
    let (mut applications, mut remarks) = (Vec::new(), Vec::new());
    let is_strict = spec.get("goTemplateOptions").items().any(|option| option.str() == "missingkey=error");
    for generator in spec.get("generators").items() {
        let (root, is_go) = (repository.root_of(&set.object), spec.get("goTemplate").bool());
        let mut generators = Generators { site, root, is_go, files: Vec::new() };
        let not_followed = |what: &str, at: Node| {
            let finding = Finding::whole(
                &NOT_FOLLOWED,
                format!("an ApplicationSet with {what} is not followed"),
                "its folders are judged as they lie",
            );
            repository.remark(finding, &set.object, at)
        };
        let Some(all) = generators.run(generator).filter(|_| !spec.get("templatePatch").is_set()) else {
            remarks
                .push(not_followed("a `templatePatch`, or a generator that looks outside the repository,", generator));
            continue;
        };
        let mut problem = None;
        for parameters in all {
            match fill(spec.get("template"), &parameters, is_go) {
                Ok(mut application) => {
                    application.set(application.root_id(), "apiVersion", set.object.document.api_version());
                    application.set(application.root_id(), "kind", "Application");
                    let object = Built { document: Arc::new(application), ..set.object.clone() };
                    let settings = set.settings.iter().chain(&generators.files).cloned().collect();
                    applications.push(SyncRequest { object, settings, is_entry: set.is_entry });
                }
                Err(unfilled) => problem = problem.or(Some(unfilled)),
            }
        }
        remarks.extend(problem.map(|(node, missing)| match missing.filter(|_| is_strict) {
            Some(name) => {
                let message = format!("a generator of this ApplicationSet gives no parameter {}", quoted(name));
                repository.remark(
                    Finding::whole(&BAD_SOURCE, message, "correct the name, or add it to every element"),
                    &set.object,
                    node,
                )
            }
            None => not_followed("a template that does more than fill in its parameters", node),
        }));
    }
    (applications, remarks)
}

/// A string of the template that cannot be filled in, with the parameter that is missing if that is why.
type Unfilled<'a> = (Node<'a>, Option<&'a str>);

fn fill<'a>(template: Node<'a>, parameters: &Parameters, is_go: bool) -> Result<Document, Unfilled<'a>> {
    fn strings<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
        found.extend(Some(node).filter(|node| node.str().contains("{{")));
        node.children().for_each(|child| strings(child, found));
    }
    let (mut application, mut templated) = (Document::new(template), Vec::new());
    // The rest, such as annotations, has no bearing on what is deployed.
    for part in ["metadata.name", "spec.source", "spec.sources", "spec.destination.namespace"] {
        strings(template.dig(part), &mut templated);
    }
    let depth = template.path().segments().len();
    for node in templated {
        let text = fill_string(node.str(), parameters, is_go).map_err(|missing| (node, missing))?;
        let Some(copy) = application.root().nearest(&node.path().segments()[depth..].to_vec().into()).0.id() else {
            continue;
        };
        application.replace(copy, &*text);
        application.set_origin(copy, node.origin());
    }
    Ok(application)
}

fn fill_string<'a>(text: &'a str, parameters: &Parameters, is_go: bool) -> Result<String, Option<&'a str>> {
    let mut parts = text.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (action, rest) = part.split_once("}}").ok_or(None)?;
        let value = if is_go {
            go_template::evaluate(action, parameters)?
        } else {
            parameters.get(action.trim()).ok_or(None)?.clone()
        };
        match &value {
            Json::String(text) if !text.contains("{{") => filled += text,
            Json::Number(_) | Json::Bool(_) => filled += &value.to_string(),
            _ => return Err(None),
        }
        filled += rest;
    }
    Ok(filled)
}
