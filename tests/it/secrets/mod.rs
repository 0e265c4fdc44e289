//! Encrypting, rendering and diffing Secrets.
