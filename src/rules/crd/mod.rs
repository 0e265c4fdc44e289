//! CustomResourceDefinitions, and the resources that they define.

pub(super) mod definition;
pub(super) mod resource;
