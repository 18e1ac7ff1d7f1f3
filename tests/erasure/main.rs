//! Erasure, legal holds, the audit log and access requests, through the binary.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../outlook/fixture.rs"]
mod outlook;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../workstation/window.rs"]
mod window;
#[allow(dead_code)]
#[path = "../../examples/make-pst/writer/mod.rs"]
mod writer;

mod access;
mod audit;
mod erasing;
mod holds;
mod returning;
mod screens;
mod stores;
mod thoroughness;

use serde_json::Value;
use support::{Outcome, Scratch, mbox, message, traces};

/// The marker word of what gets erased.
const MARK: &str = "zebrafish";

/// The mailbox `ada`, with the marker in one of its three messages.
fn three_messages() -> Scratch {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&three()));
    scratch
}

fn three() -> [String; 3] {
    [message("first", "A walrus."), message("about zebrafish", "A zebrafish, a walrus."), message("third", "A heron.")]
}

fn erase(scratch: &Scratch, query: &str) -> Outcome {
    scratch.run(&["erase", "--reason", "request 14", "--yes", "--json", "--", query])
}

#[track_caller]
fn erased(scratch: &Scratch, query: &str) -> u64 {
    erase(scratch, query).exits(0).json_lines()[0]["items"].as_u64().unwrap()
}

#[track_caller]
fn audit(scratch: &Scratch, action: &str) -> Vec<Value> {
    scratch.ok(&["audit", "--json", "--action", action]).json_lines()
}

#[track_caller]
fn assert_gone(scratch: &Scratch, word: &str) {
    traces::assert_gone(&scratch.archive(), word);
}

#[track_caller]
fn assert_kept(scratch: &Scratch, word: &str) {
    traces::assert_kept(&scratch.archive(), word);
}

fn catalog(scratch: &Scratch) -> rusqlite::Connection {
    rusqlite::Connection::open(scratch.archive().join("catalog.sqlite")).unwrap()
}
