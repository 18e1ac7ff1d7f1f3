//! Tags, notes and saved searches.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::exported::files_below;
use crate::support::{Scratch, mbox, message, message_with};
use crate::{id, titles};

fn office() -> Scratch {
    let scratch = Scratch::new();
    let offer = message_with("Offer", &[("terms.txt", b"a heron")]);
    scratch.import("ada.mbox", mbox(&[offer, message("Lease", "A walrus."), message("Lunch", "A walrus.")]));
    scratch
}

#[test]
fn a_tag_goes_on_matches_ids_or_families_and_is_found_in_any_case() {
    let scratch = office();
    assert_eq!(scratch.ok(&["tag", "add", "Très chaud", "walrus"]).text(), "Added the tag Très chaud to 2 records\n");
    scratch.ok(&["tag", "add", "one", id(&scratch.only("heron"))]);
    scratch.ok(&["tag", "add", "whole", "heron", "--families"]);
    assert_eq!(titles(&scratch, "tag:\"TRÈS CHAUD\""), ["Lease", "Lunch"]);
    assert_eq!(titles(&scratch, "tag:wh* -tag:one"), ["Offer"]);
    assert_eq!((scratch.count("tag:*"), scratch.count("-has:tag"), scratch.count("tag:who")), (4, 0, 0));
    assert_eq!(scratch.only("heron")["tags"], json!(["one", "whole"]));
    scratch.ok(&["tag", "remove", "ONE", "*"]);
    let listed = scratch.ok(&["tag", "list", "--json"]).json_lines();
    assert_eq!(listed, [json!({"tag": "Très chaud", "records": 2}), json!({"tag": "whole", "records": 2})]);
    scratch.run(&["tag", "add", "a*", "walrus"]).exits(1);
    assert!(scratch.run(&["tag", "add", "x", "walrus", "--read-only"]).exits(1).stderr.contains("--read-only"));
}

#[test]
fn undo_takes_back_only_what_each_step_changed() {
    let scratch = office();
    for (verb, query) in [("add", "Lease"), ("add", "walrus"), ("add", "Lunch"), ("remove", "Lease OR Offer")] {
        scratch.ok(&["tag", verb, "hot", query]);
    }
    scratch.run(&["--reviewer", "rita", "tag", "undo"]).exits(1);
    for left in [&["Lease", "Lunch"][..], &["Lease"], &[]] {
        scratch.ok(&["tag", "undo"]);
        assert_eq!(titles(&scratch, "tag:hot"), left);
    }
    assert!(scratch.run(&["tag", "undo"]).exits(1).stderr.contains("no change"));
}

#[test]
fn notes_are_shown_as_text_and_can_be_removed() {
    let scratch = office();
    let lease = scratch.only("Lease");
    scratch.ok(&["--reviewer", "rita", "note", "add", id(&lease), "Ask \u{1b}[2J", "Ada"]);
    assert_eq!(titles(&scratch, "has:note"), ["Lease"]);
    assert!(scratch.ok(&["show", id(&lease)]).text().contains("Ask ^[[2J Ada (rita, "));
    assert!(scratch.run(&["--reviewer", "sam", "note", "remove", id(&lease), "1"]).exits(1).stderr.contains("by rita"));
    scratch.run(&["note", "remove", id(&scratch.only("Lunch")), "1"]).exits(1);
    scratch.ok(&["note", "remove", id(&lease), "1"]);
    assert_eq!(scratch.count("has:note"), 0);
}

#[test]
fn tags_notes_and_undo_survive_reprocessing() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(
        "plan.txt",
        zip::write::SimpleFileOptions::default().with_aes_encryption(zip::AesMode::Aes256, "sesame"),
    )
    .unwrap();
    zip.write_all(b"a walrus").unwrap();
    let scratch = Scratch::new();
    scratch.import(
        "a.eml",
        message_with("Locked", &[("a.zip", &zip.finish().unwrap().into_inner()), ("b.txt", b"a heron")]),
    );
    scratch.ok(&["tag", "add", "hot", "heron OR subject:Locked"]);
    scratch.ok(&["note", "add", id(&scratch.only("heron")), "Mine"]);
    scratch.write("passwords", "sesame");
    scratch.ok(&["reprocess", "--all", "--password-file", "passwords"]);
    assert_eq!(scratch.count("walrus"), 1);
    assert_eq!(
        (titles(&scratch, "tag:hot"), titles(&scratch, "has:note")),
        (vec!["Locked".to_owned(), "b.txt".to_owned()], vec!["b.txt".to_owned()])
    );
    scratch.ok(&["tag", "undo"]);
    assert_eq!(scratch.count("tag:hot"), 0);
}

#[test]
fn notes_and_tags_leave_the_disk_with_their_record() {
    let scratch = office();
    scratch.ok(&["tag", "add", "hot", "Lease"]);
    scratch.ok(&["note", "add", id(&scratch.only("Lease")), "zebrafinch"]);
    let is_on_disk =
        || files_below(&scratch.archive()).values().any(|bytes| memchr::memmem::find(bytes, b"zebrafinch").is_some());
    assert!(is_on_disk());
    scratch.ok(&["mailbox", "remove", "ada", "--yes"]);
    assert!(!is_on_disk());
    scratch.ok(&["import", "ada.mbox"]);
    assert_eq!(scratch.count("tag:hot OR has:note"), 0);
}

#[test]
fn erasure_takes_notes_and_telling_searches_and_spares_what_a_tag_once_held() {
    let scratch = office();
    scratch.ok(&["hold", "add", "case", "tag:hot"]);
    scratch.ok(&["tag", "add", "hot", "Lease"]);
    scratch.ok(&["--reviewer", "rita", "--scope", "Lease", "tag", "remove", "hot", "*"]);
    scratch.ok(&["note", "add", id(&scratch.only("Lunch")), "zebrafinch"]);
    scratch.ok(&["saved", "add", "telling", "lunch dedupe:all"]);
    scratch.ok(&["saved", "add", "harmless", "walrus"]);
    scratch.run(&["erase", "walrus", "--reason", "Asked", "--yes"]).exits(3);
    assert_eq!(
        (titles(&scratch, "walrus"), scratch.ok(&["saved", "list", "--json"]).json_lines().len()),
        (vec!["Lease".to_owned()], 1)
    );
    ["zebrafinch", "lunch"].into_iter().for_each(|word| crate::support::traces::assert_gone(&scratch.archive(), word));
}

#[test]
fn a_saved_search_can_be_run_and_narrowed() {
    let scratch = office();
    scratch.ok(&["saved", "add", "Animals", "walrus OR heron"]);
    let count = |words: &[&str]| scratch.ok(&[&["search", "--count", "--saved", "animals"], words].concat()).text();
    assert_eq!([count(&[]), count(&["Lunch"])], ["3\n", "1\n"]);
    scratch.run(&["saved", "add", "broken", "after:soon"]).exits(2);
    assert_eq!(
        scratch.ok(&["saved", "list", "--json"]).json_lines(),
        [json!({"name": "Animals", "query": "walrus OR heron"})]
    );
    assert_eq!(scratch.ok(&["--reviewer", "rita", "saved", "list"]).text(), "");
    scratch.ok(&["saved", "remove", "animals"]);
    assert!(scratch.run(&["search", "--saved", "animals"]).exits(1).stderr.contains("no saved search"));
}
