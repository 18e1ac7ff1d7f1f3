//! The main job through the binary: importing, policies, verdicts, triage, searching and the store.
#![allow(clippy::unwrap_used)]

mod commands;
mod generated;
mod identity;
mod mailboxes;
mod policies;
mod reprocessing;
mod searching;
mod sources;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod words;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{Scratch, message, noise};

/// Source, excluded, TODO, DONE and ERROR.
fn counts(mailbox: &Value) -> [u64; 5] {
    ["source", "excluded", "todo", "done", "error"].map(|count| mailbox["counts"][count].as_u64().unwrap())
}

/// The `runState`, and whether the mailbox is safe to delete.
fn verdict(scratch: &Scratch, name: &str) -> (String, bool) {
    let mailbox = scratch.mailbox(name);
    (mailbox["runState"].as_str().unwrap().to_owned(), mailbox["safeToDelete"].as_bool().unwrap())
}

fn complete() -> (String, bool) {
    ("finalDoneComplete".to_owned(), true)
}

fn incomplete() -> (String, bool) {
    ("finalDoneIncomplete".to_owned(), false)
}

/// Writes one message into a Maildir folder for each subject, which is also its file's name.
fn maildir(scratch: &Scratch, folder: &str, subjects: &[&str]) {
    for subject in subjects {
        scratch.write(&format!("{folder}/cur/{subject}:2,S"), message(subject, "Hello."));
    }
}

/// The sorted values of one key of the matching records.
fn values(scratch: &Scratch, query: &str, pointer: &str) -> Vec<String> {
    let value = |record: &Value| record.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    let mut values: Vec<_> = scratch.search(query).iter().map(value).collect();
    values.sort();
    values
}

fn subjects(scratch: &Scratch, query: &str) -> Vec<String> {
    values(scratch, query, "/fields/MailSubject")
}

/// Every file below a directory, with its bytes.
fn files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(files(&path));
        } else {
            all.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    all
}

fn pack_bytes(scratch: &Scratch) -> usize {
    files(&scratch.archive().join("packs")).values().map(Vec::len).sum()
}
