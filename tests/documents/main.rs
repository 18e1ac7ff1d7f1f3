//! Documents: their formats, text, properties, embedded files and passwords.
#![allow(clippy::unwrap_used)]

mod build;
mod cards;
mod corpus;
mod detection;
mod families;
mod legacy_office;
mod mutation;
mod packages;
mod passwords;
mod pdf;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Scratch;

/// A file that was imported by itself, under a name that says nothing about it.
struct Imported {
    scratch: Scratch,
    record: Value,
}

impl Imported {
    fn new(bytes: impl AsRef<[u8]>) -> Imported {
        Imported::with_passwords(bytes, &[])
    }

    fn with_passwords(bytes: impl AsRef<[u8]>, passwords: &[&str]) -> Imported {
        let scratch = Scratch::new();
        scratch.write("file.dat", bytes);
        scratch.write("passwords", passwords.join("\n"));
        let options: &[&str] = if passwords.is_empty() { &[] } else { &["--password-file", "passwords"] };
        scratch.ok(&[&["import", "file.dat"], options].concat());
        let record = scratch.search("*").into_iter().find(|record| record["parentId"].is_null()).unwrap();
        Imported { scratch, record }
    }

    fn text(&self) -> String {
        self.scratch.show(&self.record, "--text").text().trim_end().to_owned()
    }

    fn problems(&self) -> Vec<&str> {
        support::problems(&self.record)
    }

    /// Checks the format, and that everything was read.
    #[track_caller]
    fn read_whole_as(self, format: &str) -> Imported {
        assert_eq!((self.record["type"].as_str().unwrap(), self.problems()), (format, vec![]), "{}", self.record);
        self
    }

    #[track_caller]
    fn has_fields(&self, wanted: Value) {
        has_fields(&self.record, wanted);
    }

    /// The name of the child in which a search finds `word`, and which alone has it.
    #[track_caller]
    fn child_with(&self, word: &str) -> String {
        let child = self.scratch.only(word);
        assert_eq!(child["parentId"], self.record["id"]);
        child["name"].as_str().unwrap().to_owned()
    }
}

#[track_caller]
fn has_fields(record: &Value, wanted: Value) {
    for (name, value) in wanted.as_object().unwrap() {
        assert_eq!(&record["fields"][name], value, "{name} in {record}");
    }
}
