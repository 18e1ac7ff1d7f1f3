//! Other people's programs read our exports, and the public files make the round trip.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mailkeep::formats::outlook::write_msg;
use mailkeep::model::Digest;
use serde_json::{Value, json};

use crate::cards::weekly_meeting;
use crate::exported::{column, export};
use crate::load_files::hostile;
use crate::support::{Scratch, shared};

#[track_caller]
fn output_of(directory: &Path, program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).current_dir(directory).env("HOME", directory).output().unwrap();
    assert!(output.status.success(), "{program} {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn python(directory: &Path, reader: &str, path: &str) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/review/readers.py");
    serde_json::from_str(&output_of(directory, "python3", &[script, reader, path])).unwrap()
}

/// An archive with a mailbox for each public file of these kinds.
fn corpus(kinds: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let entries = kinds.iter().flat_map(|kind| fs::read_dir(shared().join("corpus").join(kind)).unwrap());
    let paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    let args: Vec<_> = ["import"].into_iter().chain(paths.iter().map(|path| path.to_str().unwrap())).collect();
    assert!([0, 3].contains(&scratch.run(&args).code));
    scratch
}

fn squeezed(text: &Value) -> String {
    text.as_str().unwrap_or_default().split_whitespace().collect()
}

#[test]
#[ignore = "needs ../shared, python3 and libxml2-utils"]
fn python_xmllint_and_sha256sum_accept_the_load_files() {
    for scratch in [hostile(), corpus(&["pst", "nsf", "eml", "zip", "docx"])] {
        let csv = export(&scratch, "*", "csv", &[]);
        assert_eq!((python(&csv.path, "table", "export.csv"), csv.csv().len()), (json!(csv.csv()), scratch.count("*")));
        let xml = export(&scratch, "*", "xml", &[]);
        let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/export.xsd");
        output_of(&xml.path, "xmllint", &["--noout", "--schema", schema, "export.xml"]);
        let counted = output_of(&xml.path, "xmllint", &["--xpath", "count(//record[@file])", "export.xml"]);
        assert_eq!(counted.trim(), scratch.count("*").to_string());
        for format in ["eml", "html", "dat"] {
            output_of(
                &export(&scratch, "*", format, &[]).path,
                "sha256sum",
                &["--check", "--strict", "manifest.sha256"],
            );
        }
    }
}

#[test]
#[ignore = "needs libreoffice-calc"]
fn libreoffice_takes_the_hostile_cells_for_text() {
    let scratch = hostile();
    let out = export(&scratch, "*", "csv", &["--fields", "MailSubject", "--no-files"]);
    assert_eq!(column(&out.csv(), "MailSubject").len(), 9);
    // The same cells without their guard show that this check can fail.
    fs::write(out.path.join("bare.csv"), out.text("export.csv").replace("\"'", "\"")).unwrap();
    output_of(&out.path, "soffice", &["--headless", "--convert-to", "fods", "export.csv", "bare.csv"]);
    let sheet = |name| fs::read_to_string(out.path.join(name)).unwrap();
    assert!(sheet("bare.fods").contains("table:formula") && !sheet("export.fods").contains("table:formula"));
    assert_eq!(sheet("export.fods").matches("office:value-type=\"string\"").count(), 10);
}

#[test]
#[ignore = "needs ../shared, python3 and maildir-utils"]
fn python_and_mu_find_the_mail_of_the_public_stores() {
    let scratch = corpus(&["pst"]);
    let items = scratch.search("is:item -kind:calendar -kind:contact");
    let mut subjects: Vec<_> = items.iter().map(|item| squeezed(&item["fields"]["MailSubject"])).collect();
    subjects.sort();
    assert!(subjects.len() > 100);
    for format in ["eml", "mbox"] {
        let found = python(&export(&scratch, "*", format, &[]).path, "subjects", ".");
        let mut found: Vec<_> = found.as_array().unwrap().iter().map(squeezed).collect();
        found.sort();
        assert_eq!(found, subjects, "{format}");
    }
    // mu looks only into a Maildir's `cur`.
    for (name, bytes) in export(&scratch, "*", "eml", &[]).files.iter().filter(|(name, _)| name.ends_with(".eml")) {
        scratch.write(&format!("Maildir/cur/{}", &name[name.len() - 16..name.len() - 4]), bytes);
    }
    let home = scratch.path("");
    let mu = |args: &[&str]| output_of(&home, "mu", args);
    mu(&["init", "--maildir", scratch.path("Maildir").to_str().unwrap()]);
    mu(&["index"]);
    let found: Vec<Value> = serde_json::from_str(&mu(&["find", "--format=json", ""])).unwrap();
    for item in &items {
        let own = found.iter().find(|own| own[":path"].as_str().unwrap().ends_with(crate::id(item))).unwrap();
        assert_eq!(squeezed(&own[":subject"]), squeezed(&item["fields"]["MailSubject"]));
        let (sender, fields) = (&own[":from"][0], &item["fields"]);
        if let Some(address) = fields["FromSMTP"].as_str() {
            assert_eq!(sender[":email"].as_str().unwrap().to_lowercase(), address.to_lowercase(), "{item}");
        } else if fields["FromDisplay"].is_string() {
            assert_eq!(squeezed(&sender[":name"]), squeezed(&fields["FromDisplay"]), "{item}");
        }
    }
}

#[test]
#[ignore = "needs python3 with recurring-ical-events"]
fn a_calendar_library_unfolds_a_series_as_outlook_would() {
    let scratch = Scratch::new();
    scratch.import("weekly.msg", write_msg(&weekly_meeting()));
    let out = export(&scratch, "*", "eml", &[]);
    let starts = python(&out.path, "occurrences", out.files.keys().next().unwrap());
    assert_eq!(starts, json!(["03-03 09:00", "03-18 13:00", "03-24 09:00", "03-31 08:00", "04-07 08:00"]));
}

#[test]
#[ignore = "needs ../shared"]
fn the_public_mail_has_the_same_hashes_after_a_round_trip() {
    let scratch = corpus(&["eml", "mbox", "maildir"]);
    let hashes = |own: &Scratch, is_mbox: bool| {
        let archive = mailkeep::engine::Archive::open(&own.archive(), true).unwrap();
        let mut counts = BTreeMap::new();
        for item in own.search("is:item (type:eml OR name:eml)") {
            let mut bytes = archive.original(&archive.record(&crate::id(&item).parse().unwrap()).unwrap()).unwrap();
            bytes.extend((is_mbox && !bytes.ends_with(b"\n")).then_some(b'\n'));
            *counts.entry(Digest::of(&bytes)).or_insert(0) += 1;
        }
        counts
    };
    for format in ["eml", "mbox"] {
        let (out, again) = (export(&scratch, "is:item type:eml", format, &[]), Scratch::new());
        again.run(&["import", out.path.to_str().unwrap()]);
        let (before, after) = (hashes(&scratch, format == "mbox"), hashes(&again, format == "mbox"));
        let lost: Vec<_> = before.iter().filter(|(digest, count)| after.get(digest) != Some(count)).collect();
        assert!(before.len() > 100 && lost.is_empty() && before.len() == after.len(), "{format}: {lost:?}");
    }
}
