//! Reading and writing YAML as kubectl does.
