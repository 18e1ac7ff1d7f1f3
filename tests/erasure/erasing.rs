//! What `erase` takes, and what it leaves.

use std::fs;

use serde_json::json;

use crate::support::traces::Remains;
use crate::support::{Scratch, mbox, message, message_with, noise};
use crate::{MARK, assert_gone, assert_kept, erase, erased, three, three_messages};

#[test]
fn a_preview_lists_the_items_and_erases_nothing() {
    let scratch = three_messages();
    let text = scratch.ok(&["erase", MARK, "--reason", "request 14"]).text();
    assert!(text.contains("about zebrafish") && text.contains("1 item") && !text.contains("first"), "{text}");
    assert_eq!(scratch.count("*"), 3);
    assert_kept(&scratch, MARK);
}

#[test]
fn erasure_leaves_no_trace_and_the_neighbours_whole() {
    let scratch = three_messages();
    let doomed = scratch.only(MARK);
    scratch.show(&doomed, "--raw");
    assert_eq!(erased(&scratch, MARK), 1);
    assert_eq!(scratch.count(MARK), 0);
    assert_gone(&scratch, MARK);
    scratch.run(&["show", doomed["id"].as_str().unwrap()]).exits(1);
    assert_eq!(scratch.show(&scratch.only("walrus"), "--raw").text(), three()[0]);
    assert_eq!(scratch.show(&scratch.only("heron"), "--text").text().trim(), "A heron.");
}

#[test]
fn the_report_still_adds_up() {
    let scratch = three_messages();
    let before = scratch.mailbox("ada");
    erased(&scratch, MARK);
    assert_eq!(scratch.mailbox("ada"), before);
    let report = scratch.report("ada");
    assert_eq!((&report["counts"]["done"], &report["erased"]), (&json!(3), &json!(1)));
    assert!(scratch.ok(&["report", "ada"]).text().contains("1 item archived and then erased"));
}

#[test]
fn a_match_in_an_attachment_takes_the_family_but_not_what_another_item_needs() {
    let (scratch, shared) = (Scratch::new(), "A common lease. ".repeat(400));
    let own = "The zebrafish file. ".repeat(400);
    let doomed = message_with("narwhal", &[("lease.txt", shared.as_bytes()), ("own.txt", own.as_bytes())]);
    let other = message_with("other", &[("lease.txt", shared.as_bytes())]);
    scratch.import("ada.mbox", mbox(&[&doomed, &other]));
    assert_eq!(erase(&scratch, MARK).exits(0).json_lines()[0]["records"], 3);
    assert_gone(&scratch, MARK);
    assert_gone(&scratch, "narwhal");
    assert_eq!(scratch.show(&scratch.only("subject:other"), "--raw").text(), other);
    erased(&scratch, "subject:other");
    assert_gone(&scratch, "common lease");
}

#[test]
fn another_mailboxs_copy_stays_until_it_is_erased_too() {
    let scratch = three_messages();
    scratch.import("bruno.mbox", mbox(&three()));
    assert_eq!(erased(&scratch, "zebrafish mailbox:ada"), 1);
    assert_eq!(scratch.show(&scratch.only(MARK), "--raw").text(), three()[1]);
    assert_eq!(erased(&scratch, MARK), 1);
    assert_gone(&scratch, MARK);
}

#[test]
fn a_senders_name_goes_from_the_envelope_and_the_sort_keys() {
    let scratch = Scratch::new();
    let letter =
        "From zebrafish@example.org Mon Jan  6 10:00:00 2020\nFrom: zebrafish <zebrafish@example.org>\n\nHello.\n\n";
    scratch.import("ada.mbox", letter.to_owned() + &mbox(&[message("other", "Hello.")]));
    assert_eq!(erased(&scratch, "from:zebrafish@example.org"), 1);
    assert_gone(&scratch, MARK);
}

#[test]
fn a_files_name_goes_from_jobs_gaps_and_earlier_reports() {
    let scratch = Scratch::new();
    let partial = message("half", "A narwhal.");
    scratch.write("ada/other.eml", message("other", "Hello."));
    scratch.write("ada/zebrafish.partial.emlx", format!("{}\n{partial}", partial.len()));
    scratch.write("ada/Late/cur/zebrafish-late:2,", "");
    scratch.run(&["import", "ada"]).exits(3);
    scratch.write("ada/Late/cur/zebrafish-late:2,", message("late", "A narwhal."));
    scratch.run(&["import", "ada"]).exits(3);
    assert!(scratch.ok(&["report", "ada", "--number", "1"]).text().contains("zebrafish-late"));
    assert_eq!(erased(&scratch, "narwhal"), 2);
    assert_gone(&scratch, MARK);
    scratch.ok(&["import", "ada"]);
    assert_gone(&scratch, MARK);
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 3);
}

#[test]
fn an_earlier_reading_of_the_item_goes_too() {
    let scratch = Scratch::new();
    let letter = [message("old", "").trim_end().as_bytes(), b"\n\nzebrafish \xEF\xF0\xE8\xE2\xE5\xF2\n"].concat();
    scratch.write("ada/1.eml", letter);
    scratch.write("ada/2.eml", message("other", "Hello."));
    scratch.ok(&["import", "ada", "--codepage", "windows-1252"]);
    let again = scratch.ok(&["reprocess", "--mailbox", "ada", "--codepage", "windows-1251", "--json"]);
    assert_eq!(again.json_lines()[0]["changed"], 1);
    assert_eq!(erased(&scratch, "привет"), 1);
    assert_gone(&scratch, MARK);
}

#[test]
fn bad_requests_erase_nothing() {
    let scratch = three_messages();
    scratch.run(&["erase", MARK, "--yes"]).exits(2);
    assert!(scratch.run(&["erase", MARK, "--yes", "--reason", " "]).exits(1).stderr.contains("reason"));
    erase(&scratch, "after:someday").exits(2);
    let refused = scratch.run(&["erase", MARK, "--yes", "--reason", "x", "--read-only"]).exits(1);
    assert!(refused.stderr.contains("--read-only"));
    for nothing in ["", "?", "()", "mailbox:nobody"] {
        assert_eq!(erased(&scratch, nothing), 0, "{nothing}");
    }
    assert_eq!(scratch.count("*"), 3);
    let empty = Scratch::new();
    erase(&empty, MARK).exits(1);
    assert!(!empty.archive().exists());
}

#[test]
fn a_pack_that_cannot_be_rewritten_is_reported_and_the_next_run_finishes() {
    let scratch = three_messages();
    let (pack, aside) = (scratch.archive().join("packs/00000001.pack"), scratch.path("aside"));
    fs::rename(&pack, &aside).unwrap();
    assert!(erase(&scratch, MARK).exits(1).stderr.contains("00000001.pack"));
    scratch.import("bruno.mbox", mbox(&[message("new", "Hello.")]));
    fs::rename(&aside, &pack).unwrap();
    scratch.ok(&["run"]);
    assert_gone(&scratch, MARK);
    assert_eq!(scratch.show(&scratch.only("walrus"), "--raw").text(), three()[0]);
}

#[test]
fn what_a_killed_run_left_in_its_scratch_directory_goes() {
    let scratch = three_messages();
    scratch.write("archive/tmp/1/copy", MARK);
    erased(&scratch, MARK);
    assert_gone(&scratch, MARK);
}

#[test]
fn an_attachment_that_does_not_compress_leaves_the_block_that_it_shares() {
    let scratch = Scratch::new();
    let (doomed, kept) = ([noise(1, 9000), MARK.into(), noise(2, 9000)].concat(), noise(3, 20_000));
    let with = |subject, bytes| message_with(subject, &[("noise.bin", bytes)]);
    scratch.import("ada.mbox", mbox(&[with("doomed", &doomed), with("kept", &kept)]));
    assert!(Remains::of(&scratch.archive()).with(MARK).contains("packs/00000001.pack"));
    assert_eq!(erased(&scratch, "subject:doomed"), 1);
    assert_gone(&scratch, MARK);
    assert!(scratch.show(&scratch.only("name:noise"), "--raw").stdout == kept);
}
