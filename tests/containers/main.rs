//! Containers, RTF and the isolation of their readers.
#![allow(clippy::unwrap_used)]

mod mutation;
mod rtf;
