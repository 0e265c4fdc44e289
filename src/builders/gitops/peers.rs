//! Objects that are deployed together, by name.

use std::collections::HashMap;

use crate::builders::build::Built;

#[derive(Default)]
pub(super) struct Peers(HashMap<String, Vec<Built>>);

impl Peers {
    pub fn add(&mut self, object: &Built) {
        self.0.entry(object.document.name().to_owned()).or_default().push(object.clone());
    }

    pub fn named<'a>(&'a self, kind: &'a str, name: &str) -> impl Iterator<Item = &'a Built> + Clone + use<'a> {
        self.0.get(name).into_iter().flatten().filter(move |object| object.document.kind() == kind)
    }

    /// In no particular order.
    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Built> + Clone {
        self.0.values().flatten().filter(move |object| object.document.kind() == kind)
    }
}

impl<'a> FromIterator<&'a Built> for Peers {
    fn from_iter<I: IntoIterator<Item = &'a Built>>(objects: I) -> Peers {
        let mut peers = Peers::default();
        objects.into_iter().for_each(|object| peers.add(object));
        peers
    }
}
