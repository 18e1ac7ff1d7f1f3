//! Review and export, through the binary.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../outlook/fixture.rs"]
mod outlook;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../../examples/make-pst/writer/mod.rs"]
mod writer;

#[allow(dead_code)]
#[path = "../workstation/window.rs"]
mod window;

mod cards;
mod duplicates;
mod exported;
mod journal;
mod load_files;
mod mail;
mod outside;
mod pages;
mod reviewers;
mod safety;
mod tags;
mod terms;
mod threads;
mod workstation;

use serde_json::Value;

fn id(record: &Value) -> &str {
    record["id"].as_str().unwrap()
}

/// The sorted subjects, or else names, of a query's hits.
fn titles(scratch: &support::Scratch, query: &str) -> Vec<String> {
    let title =
        |record: &Value| record["fields"]["MailSubject"].as_str().or(record["name"].as_str()).unwrap().to_owned();
    let mut titles: Vec<_> = scratch.search(query).iter().map(title).collect();
    titles.sort();
    titles
}

/// A message with these headers before the usual ones.
fn headed(headers: &str, subject: &str, body: &str) -> String {
    format!("{headers}\n{}", support::message(subject, body))
}

fn encoded_word(text: &str) -> String {
    format!("=?utf-8?b?{}?=", base64_simd::STANDARD.encode_to_string(text))
}
