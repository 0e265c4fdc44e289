//! CustomResourceDefinitions, and the resources that they define.

pub(crate) mod definition;
pub(crate) mod resource;
