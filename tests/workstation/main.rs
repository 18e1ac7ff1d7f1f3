//! The workstation, driven by keys: in this process on a buffer, and as the real binary on a pseudo-terminal.
#![allow(clippy::unwrap_used)]

mod admin;
mod fixtures;
mod gdpr;
mod hostile;
mod on_call;
mod pty;
mod reviewer;
mod screens;
mod servers;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod window;
