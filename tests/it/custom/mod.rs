//! Custom resources, CEL, admission policies and Fission.
