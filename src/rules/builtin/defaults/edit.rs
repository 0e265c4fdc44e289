//! A cursor that fills in a document.

use crate::document::{Document, New, Node, NodeId};
use crate::rules::kit::Context;
use crate::rules::kit::expect::Filled;

/// A map that is being defaulted.
pub(crate) struct Edit<'a, 'c> {
    pub cx: &'a mut Context<'c>,
    pub document: &'a mut Document,
    pub id: NodeId,
    /// Whether findings are about this document. They are never about the old object.
    pub reports: bool,
}

impl<'a, 'c> Edit<'a, 'c> {
    /// Starts at the top of the object that is being judged.
    pub fn new(cx: &'a mut Context<'c>, document: &'a mut Document) -> Self {
        Edit { id: document.root_id(), cx, document, reports: true }
    }

    /// Starts at the top of an object that no finding is to be about.
    pub fn quiet(cx: &'a mut Context<'c>, document: &'a mut Document) -> Self {
        Edit { reports: false, ..Edit::new(cx, document) }
    }

    pub fn node(&self) -> Node<'_> {
        self.document.node(self.id)
    }

    pub fn get(&self, key: &'static str) -> Node<'_> {
        self.node().get(key)
    }

    fn at(&mut self, id: NodeId) -> Edit<'_, 'c> {
        Edit { cx: self.cx, document: self.document, id, reports: self.reports }
    }

    /// Goes into a struct that the server always has, written or not.
    pub fn enter(&mut self, key: &str) -> Edit<'_, 'c> {
        let id = self.document.set_default(self.id, key, New::MAP);
        self.at(id)
    }

    /// Goes into a struct if it is there.
    pub fn within(&mut self, key: &'static str, edit: impl FnOnce(&mut Edit)) {
        if let Some(id) = self.get(key).id() {
            edit(&mut self.at(id));
        }
    }

    /// Goes into each item of a list.
    pub fn each(&mut self, key: &'static str, mut edit: impl FnMut(&mut Edit)) {
        let Some(list) = self.get(key).id() else { return };
        for index in 0..self.document.node(list).len() {
            if let Some(item) = self.document.node(list).item(index).and_then(Node::id) {
                edit(&mut self.at(item));
            }
        }
    }

    /// Defaults a field in which a zero value counts as written.
    pub fn if_absent<'v>(&mut self, key: &str, value: impl Into<New<'v>>) -> &mut Self {
        self.document.set_default(self.id, key, value);
        self
    }

    /// Defaults a field in which a zero value counts as absent.
    pub fn if_empty<'v>(&mut self, key: &'static str, value: impl Into<New<'v>>) -> &mut Self {
        if !self.get(key).is_filled() {
            self.set(key, value);
        }
        self
    }

    pub fn set<'v>(&mut self, key: &str, value: impl Into<New<'v>>) -> &mut Self {
        self.document.set(self.id, key, value);
        self
    }

    pub fn remove(&mut self, key: &str) {
        self.document.remove(self.id, key);
    }

    pub fn retain(&mut self, key: &'static str, keep: impl FnMut(Node) -> bool) {
        if let Some(list) = self.get(key).id() {
            self.document.retain(list, keep);
        }
    }

    /// Adds an item to the list under `key`, and goes into it.
    pub fn push<'v>(&mut self, key: &str, value: impl Into<New<'v>>) -> Edit<'_, 'c> {
        let list = self.document.set_default(self.id, key, New::LIST);
        let item = self.document.push(list, value);
        self.at(item)
    }

    /// Copies a node of this document to `key`, if there is such a node.
    pub fn copy(&mut self, key: &str, original: Option<NodeId>) {
        if let Some(original) = original {
            self.set(key, New::CopyOwn(original));
        }
    }

    /// Gives the map under `to` each entry that it lacks of the map under `from`.
    pub fn fill_from(&mut self, to: &'static str, from: &'static str) {
        let lacks = |(key, _): &(&str, Node)| self.get(to).find(key).is_none();
        let lacking = self.get(from).entries().filter(lacks).map(|(key, value)| (key.to_owned(), value.id()));
        for (key, original) in lacking.collect::<Vec<_>>() {
            self.enter(to).copy(&key, original);
        }
    }
}
