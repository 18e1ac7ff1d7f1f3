//! GDPR jobs, through the binary.
#![allow(clippy::unwrap_used)]

mod disk;
mod every_server;
mod failures;
mod job;
mod notifications;
mod remote;
mod schedules;
mod scope;
#[path = "../support/servers/mod.rs"]
mod servers;
mod settings;
mod sharing;
#[path = "../support/mod.rs"]
mod support;
