//! Live mailboxes, through the binary. Graph and EWS are fakes; the ignored tests need Dovecot, openssl and Python.
#![allow(clippy::unwrap_used)]

mod dovecot;
mod ews;
mod exchange;
mod graph;
mod imap;
mod outside;
#[path = "../support/servers/mod.rs"]
mod servers;
mod settings;
mod stubs;
mod suite;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

use crate::support::Scratch;

const ADA: &str = "ada@example.org";
const BRUNO: &str = "bruno@example.org";

/// A message as it is on the wire.
fn mail(subject: &str) -> String {
    support::message(subject, &format!("The text of {subject}.")).replace('\n', "\r\n")
}

/// An archive whose server `post` has these keys.
fn archive_for(settings: &str) -> Scratch {
    let scratch = Scratch::new();
    configure(&scratch, settings);
    scratch
}

fn configure(scratch: &Scratch, settings: &str) {
    let retries = if settings.contains("kind = \"files\"") { "" } else { "retries = 2\n" };
    scratch.write("archive/config.toml", format!("[servers.post]\n{retries}{settings}"));
}

/// Archives Ada's mailbox, and checks that its verdict goes with the exit code.
#[track_caller]
fn import(scratch: &Scratch, code: i32) -> Value {
    let outcome = scratch.run(&["import", "--server", "post", ADA]);
    assert_eq!(outcome.code, code, "{}\n{:#?}", outcome.stderr, errors(scratch));
    let mailbox = scratch.mailbox(ADA);
    assert_eq!(mailbox["safeToDelete"], code == 0);
    mailbox
}

/// Each ERROR job as `cause: place: message`.
fn errors(scratch: &Scratch) -> Vec<String> {
    let line = |job: &Value| ["cause", "place", "message"].map(|key| job[key].as_str().unwrap()).join(": ");
    scratch.errors().iter().map(line).collect()
}

/// Checks that the ERROR jobs are these: for each, its cause and some of its words.
#[track_caller]
fn assert_errors(scratch: &Scratch, expected: &[(&str, &str)]) {
    let found = errors(scratch);
    let has = |(cause, words): &(&str, &str)| found.iter().any(|own| own.starts_with(cause) && own.contains(words));
    assert!(found.len() == expected.len() && expected.iter().all(has), "{found:#?}");
}

#[track_caller]
fn folder_of(scratch: &Scratch, subject: &str) -> Value {
    scratch.only(&format!("subject:{subject}"))["folder"].take()
}

/// Checks that no file of the archive holds this text.
#[track_caller]
fn assert_nowhere(scratch: &Scratch, text: &str) {
    let mut waiting = vec![scratch.archive()];
    while let Some(path) = waiting.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                assert!(memchr::memmem::find(&std::fs::read(&path).unwrap(), text.as_bytes()).is_none(), "{path:?}")
            }
        }
    }
}
