//! Changing a file in place by splicing spans.
