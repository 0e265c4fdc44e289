//! The variables that a policy's expressions are given.

use std::cell::OnceCell;

use super::matching::Attributes;
use super::view::View;
use crate::cel::{Stop, Value};
use crate::rules::kit::Context;

pub(super) type Globals<'a> = [(&'static str, Result<Value<'a>, Stop>); 6];

/// What every policy that wants one API version reads.
pub(super) struct Inputs {
    pub object: View,
    old: Option<View>,
    request: View,
    namespace: OnceCell<Option<View>>,
}

impl Inputs {
    pub fn new(cx: &Context, attributes: &Attributes, version: &str) -> Inputs {
        Inputs::with_object(cx, attributes, version, View::of_object(cx, attributes, attributes.object, version))
    }

    pub fn with_object(cx: &Context, attributes: &Attributes, version: &str, object: View) -> Inputs {
        let old = attributes.old.map(|old| View::of_object(cx, attributes, old, version));
        Inputs { object, old, request: View::of_request(cx, attributes, version), namespace: OnceCell::new() }
    }

    pub fn hide_secrets(&mut self) {
        self.old.iter_mut().chain([&mut self.object]).for_each(View::hide_secrets);
    }

    /// What the `matchConditions` see. The server does not give them the Namespace.
    pub fn for_conditions<'a>(&'a self, parameters: Option<&'a View>) -> Globals<'a> {
        self.globals(parameters, None)
    }

    /// What all other expressions see.
    pub fn for_validations<'a>(
        &'a self,
        cx: &Context,
        attributes: &Attributes,
        parameters: Option<&'a View>,
    ) -> Globals<'a> {
        let namespace = self.namespace.get_or_init(|| attributes.namespace.map(|name| View::of_namespace(cx, name)));
        self.globals(parameters, namespace.as_ref())
    }

    fn globals<'a>(&'a self, parameters: Option<&'a View>, namespace: Option<&'a View>) -> Globals<'a> {
        [
            ("object", View::value(Some(&self.object))),
            ("oldObject", View::value(self.old.as_ref())),
            ("params", View::value(parameters)),
            ("request", View::value(Some(&self.request))),
            ("namespaceObject", View::value(namespace)),
            ("authorizer", Err(Stop::Unknown("it asks `authorizer`, which only the cluster has"))),
        ]
    }
}
