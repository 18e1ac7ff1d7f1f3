//! Internet mail: charsets, HTML, MIME, mbox files, and how a message is shown.
#![allow(clippy::unwrap_used)]

mod bodies;
mod browser;
mod charsets;
mod headers;
mod html;
mod importing;
mod mbox;
mod parsed;
mod parts;
mod recognition;
mod rendering;
mod robustness;
#[path = "../support/mod.rs"]
mod support;
mod wrappers;
