//! Putting a patch, or an applied manifest, onto an object.
