//! Talking to a cluster as kubectl does.
