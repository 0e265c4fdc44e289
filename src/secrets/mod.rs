//! Secrets that are kept encrypted in git.
