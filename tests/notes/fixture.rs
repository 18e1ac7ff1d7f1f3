//! Small databases, and what the binary makes of them.

use std::io::Cursor;

use serde_json::Value;

use crate::support::Scratch;
use crate::writer::{Note, Writer};

/// 2020-01-06T10:00:00Z
pub const POSTED: i64 = 1_578_304_800;

pub type Draft = Writer<Cursor<Vec<u8>>>;

/// A memo that was received.
pub fn memo(unid: u128, subject: &str) -> Note {
    let note = Note::document(unid, "Memo").text("From", "CN=Ada/O=Example").text("Subject", subject);
    note.time("PostedDate", POSTED).time("DeliveredDate", POSTED + 60)
}

pub fn build(fill: impl FnOnce(&mut Draft)) -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new())).unwrap();
    fill(&mut writer);
    writer.finish().unwrap().into_inner()
}

/// Returns their ids.
pub fn add_all(writer: &mut Draft, notes: &[Note]) -> Vec<u32> {
    notes.iter().map(|note| writer.add(note).unwrap()).collect()
}

pub fn database(notes: &[Note]) -> Vec<u8> {
    build(|writer| drop(add_all(writer, notes)))
}

pub fn imported(notes: &[Note]) -> Scratch {
    let scratch = Scratch::new();
    scratch.import("ada.nsf", database(notes));
    scratch
}

/// Imports a file that must end incomplete. Returns its ERROR jobs, each as `cause: message`.
#[track_caller]
pub fn incomplete(name: &str, bytes: impl AsRef<[u8]>) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    scratch.run(&["import", name, "--mailbox", "ada"]).exits(3);
    let mailbox = scratch.mailbox("ada");
    assert_eq!((&mailbox["runState"], &mailbox["safeToDelete"]), (&"finalDoneIncomplete".into(), &false.into()));
    let line = |job: &Value| format!("{}: {}\n", job["cause"].as_str().unwrap(), job["message"].as_str().unwrap());
    let errors = scratch.errors().iter().map(line).collect();
    (scratch, errors)
}

#[track_caller]
pub fn assert_fields(record: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&record["fields"][name], value, "{name} of {record:#}");
    }
}

#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    pieces.iter().for_each(|piece| assert!(text.contains(piece), "no `{piece}` in:\n{text}"));
}

pub fn position(bytes: &[u8], piece: &[u8]) -> usize {
    memchr::memmem::find(bytes, piece).unwrap()
}
