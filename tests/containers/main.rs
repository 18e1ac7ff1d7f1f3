//! Containers, RTF and the isolation of their readers.
#![allow(clippy::unwrap_used)]

mod fixtures;
mod mutation;
mod reading;
mod rtf;
#[path = "../support/mod.rs"]
mod support;
