//! Containers, RTF and the isolation of their readers.
#![allow(clippy::unwrap_used)]

mod fixtures;
mod importing;
#[cfg(target_os = "linux")]
mod isolation;
mod limits;
mod mutation;
mod quine;
mod reading;
mod rtf;
mod sources;
#[path = "../support/mod.rs"]
mod support;
