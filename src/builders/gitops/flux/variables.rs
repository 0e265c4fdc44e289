//! The variables of one Flux Kustomization.

use std::collections::HashMap;

use super::envsubst::Lookup;
use super::rules::SUBSTITUTION;
use crate::builders::build::{Built, Remark};
use crate::builders::gitops::site::Site;
use crate::document::{Node, quoted};
use crate::files::Place;
use crate::finding::Finding;
use crate::rules::common::placeholder;

pub(super) struct Variable {
    /// Nothing for a Secret's, which no message may show, and for one that is itself left to fill in.
    value: Option<String>,
    pub place: Option<Place>,
}

#[derive(Default)]
pub(super) struct Variables {
    known: HashMap<String, Variable>,
    /// Some come from where we cannot look, so any name may be defined.
    is_open: bool,
    /// Flux fills in defaults even if there are no variables.
    is_forced: bool,
    /// Why Flux refuses them.
    pub fault: Option<Remark>,
}

impl Variables {
    /// `is_literal` says that no `${...}` in the Kustomization itself is filled in later.
    pub fn of(sync: &Built, is_literal: bool, site: &Site) -> Variables {
        let post_build = sync.document.root().dig("spec.postBuild");
        let is_forced = post_build.get("substituteStrategy").str() == "Always";
        let is_open = !is_literal || site.repository.injects_variables();
        let mut variables = Variables { is_open, is_forced, ..Variables::default() };
        for reference in post_build.get("substituteFrom").items() {
            let (kind, name) = (reference.get("kind").str(), reference.get("name").str());
            let found = site.find(kind, sync.document.namespace(), name);
            // What is missing, or may be patched on its way, can also override what came before it.
            if found.as_ref().is_none_or(|found| {
                !found.is_exact || found.built.document.root().get("data").is_empty() && kind == "ConfigMap"
            }) {
                variables.is_open = true;
            }
            let Some(found) = found else {
                variables.known.values_mut().for_each(|variable| variable.value = None);
                continue;
            };
            let root = found.built.document.root();
            for value in root.get("data").children().chain(root.get("stringData").children()) {
                let is_known =
                    kind == "ConfigMap" && !placeholder::is_in(value.str()) && !value.str().starts_with("ENC[");
                variables.define(value, is_known, site);
            }
        }
        for value in post_build.get("substitute").children() {
            variables.define(value, is_literal || !placeholder::is_in(value.str()), site);
        }
        variables
    }

    fn define(&mut self, value: Node, is_known: bool, site: &Site) {
        let (name, place) = (value.key(), site.repository.place_of(value, true));
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if (!is_word || name.starts_with(|c: char| c.is_ascii_digit())) && !placeholder::is_in(name) && value.is_set() {
            let message = format!("Flux takes no variable called {}, and so fills in none", quoted(name));
            let finding =
                Finding::whole(&SUBSTITUTION, message, "use letters, digits and `_`, and start with no digit");
            self.fault = self.fault.take().or(place.clone().map(|place| Remark::new(finding, place)));
        }
        // A value that is no string is a finding on the object that holds it.
        let text = value.as_str().filter(|_| is_known).map(|text| text.replace('\n', ""));
        let text = text.or((!value.is_set()).then(String::new));
        self.known.insert(name.to_owned(), Variable { value: text, place });
    }

    /// Flux leaves the objects alone if there are no variables.
    pub fn apply(&self) -> bool {
        self.is_open || self.is_forced || !self.known.is_empty()
    }

    pub fn lookup(&self, name: &str) -> Lookup<'_> {
        match self.known.get(name) {
            Some(variable) => variable.value.as_deref().map_or(Lookup::Unknown, Lookup::Value),
            None if self.is_open => Lookup::Unknown,
            None => Lookup::Undefined,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.known.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.known.keys().map(String::as_str)
    }
}
