//! One item for each UNID, in its newest revision.

use serde_json::{Value, json};

use crate::fixture::{assert_has, build, database, memo};
use crate::support::Scratch;
use crate::writer::{Note, Packing};

fn revision(unid: u128, sequence: u32, subject: &str) -> Note {
    Note { sequence, ..memo(unid, subject) }
}

/// Each has one document of its own, one that is equal in both, and the newer revision of one.
fn replicas() -> Scratch {
    let scratch = Scratch::new();
    let laptop = [revision(1, 1, "same"), revision(2, 10, "fresh"), revision(3, 1, "stale"), revision(4, 1, "laptop")];
    scratch.write("both/laptop.nsf", database(&laptop));
    scratch.write(
        "both/server.nsf",
        build(|writer| {
            let notes =
                [revision(5, 1, "server"), revision(3, 2, "recent"), revision(2, 9, "stale"), revision(1, 1, "same")];
            let ids = notes.map(|note| writer.add(&note).unwrap());
            writer.add(&Note::folder(9, "($Inbox)", &ids)).unwrap();
        }),
    );
    scratch
}

fn items(scratch: &Scratch) -> Vec<Value> {
    let mut items: Vec<_> =
        scratch.search("*").iter().map(|own| json!([own["fields"]["MailSubject"], own["id"], own["sha256"]])).collect();
    items.sort_by_key(Value::to_string);
    items
}

#[test]
fn replicas_in_one_mailbox_give_the_same_newest_items_in_any_order() {
    let (laptop, server) = ("both/laptop.nsf", "both/server.nsf");
    let ways: [&[&[&str]]; 4] = [&[&[laptop], &[server]], &[&[server], &[laptop]], &[&[laptop, server]], &[&["both"]]];
    let outcomes = ways.map(|imports| {
        let scratch = replicas();
        for paths in imports {
            scratch.ok(&[&["import", "--mailbox", "ada"], *paths].concat());
        }
        scratch.ok(&["mailbox", "recheck", "ada"]);
        assert_eq!((scratch.count("stale"), scratch.count("fresh")), (0, 1));
        assert_eq!(scratch.only("same")["folders"].as_array().unwrap().len(), 2);
        assert_eq!(scratch.mailbox("ada")["safeToDelete"], true);
        assert_eq!(scratch.mailbox("ada")["counts"]["done"], 5);
        items(&scratch)
    });
    assert_eq!(
        outcomes[0].iter().map(|item| &item[0]).collect::<Vec<_>>(),
        ["fresh", "laptop", "recent", "same", "server"]
    );
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:#?}");
}

#[test]
fn separate_mailboxes_keep_their_own_revisions() {
    let scratch = replicas();
    scratch.ok(&["import", "both/laptop.nsf", "both/server.nsf"]);
    assert_eq!((scratch.count("*"), scratch.count("stale")), (8, 2));
}

#[test]
fn an_older_copy_in_the_same_file_is_counted_and_gives_its_folder() {
    let scratch = Scratch::new();
    scratch.import(
        "ada.nsf",
        build(|writer| {
            let ids = [revision(1, 1, "stale"), revision(1, 2, "fresh")].map(|note| writer.add(&note).unwrap());
            writer.add(&Note::folder(9, "Kept", &ids[..1])).unwrap();
        }),
    );
    assert_eq!(scratch.only("*"), scratch.only("fresh folder:Kept"));
    assert_has(&scratch.ok(&["report", "ada"]).text(), &["1 older revision"]);
}

#[test]
fn a_whole_copy_of_the_same_revision_closes_the_gap() {
    let scratch = Scratch::new();
    scratch.write("daos.nsf", database(&[memo(1, "offer").stored_file("a.txt", 5, Packing::None, None)]));
    scratch.write("whole.nsf", database(&[memo(1, "offer").file("a.txt", b"terms", Packing::None)]));
    scratch.run(&["import", "daos.nsf", "--mailbox", "ada"]).exits(3);
    scratch.ok(&["import", "whole.nsf", "--mailbox", "ada"]);
    assert_eq!((scratch.count("offer"), scratch.count("terms"), scratch.count("problem:*")), (1, 1, 0));
}

#[test]
fn a_damaged_newer_revision_does_not_replace_a_whole_one() {
    for order in [["old.nsf", "new.nsf"], ["new.nsf", "old.nsf"]] {
        let scratch = Scratch::new();
        scratch.write("old.nsf", database(&[revision(1, 1, "offer").file("a.txt", b"terms", Packing::None)]));
        scratch.write("new.nsf", database(&[revision(1, 2, "offer").stored_file("a.txt", 5, Packing::None, None)]));
        scratch.run(&["import", order[0], "--mailbox", "ada"]);
        scratch.run(&["import", order[1], "--mailbox", "ada"]).exits(3);
        assert_eq!((scratch.count("offer"), scratch.count("terms")), (2, 1));
    }
}

#[test]
fn a_recheck_adds_an_edit_and_keeps_what_was_edited_or_deleted() {
    let scratch = Scratch::new();
    scratch.import("ada.nsf", database(&[revision(1, 1, "stale"), revision(2, 1, "deleted")]));
    let id = scratch.only("stale")["id"].take();
    scratch.write(
        "ada.nsf",
        database(&[revision(3, 1, "added"), revision(1, 2, "fresh").rich_text(&"long ".repeat(999))]),
    );
    scratch.ok(&["mailbox", "recheck", "ada"]);
    assert_eq!((scratch.count("*"), scratch.count("added OR deleted"), &scratch.only("stale")["id"]), (4, 2, &id));

    // Neither another walk nor a replica takes the first revision away, or adds the second again.
    let before = items(&scratch);
    scratch.write("ada.nsf", database(&[revision(1, 2, "fresh").rich_text(&"long ".repeat(999))]));
    std::fs::copy(scratch.path("ada.nsf"), scratch.path("replica.nsf")).unwrap();
    scratch.ok(&["import", "ada.nsf", "replica.nsf", "--mailbox", "ada"]);
    assert_eq!(items(&scratch), before);
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 1);
}

#[test]
fn a_revision_that_gives_way_to_a_replica_is_logged_and_stays_in_its_certificate() {
    let scratch = replicas();
    scratch.ok(&["import", "both/laptop.nsf", "--mailbox", "ada"]);
    let stale = scratch.only("stale");
    scratch.ok(&["import", "both/server.nsf", "--mailbox", "ada"]);
    let entries = scratch.ok(&["audit", "--action", "supersede", "--json"]).json_lines();
    let details = json!({"mailbox": "ada", "record": stale["id"], "revision": "1", "replacedBy": "2"});
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| &entry["details"])), [&details]);
    for (number, is_listed) in [("1", true), ("2", false)] {
        scratch.ok(&["report", "ada", "--number", number, "--certificate", number]);
        let manifest = std::fs::read_to_string(scratch.path(number).join("manifest-1.sha256")).unwrap();
        assert_eq!(manifest.contains(stale["sha256"].as_str().unwrap()), is_listed);
    }
}

#[test]
fn a_revision_on_hold_is_kept_beside_the_newer() {
    let scratch = replicas();
    scratch.ok(&["import", "both/laptop.nsf", "--mailbox", "ada"]);
    scratch.ok(&["hold", "add", "case", "stale"]);
    scratch.ok(&["import", "both/server.nsf", "--mailbox", "ada"]);
    assert_eq!((scratch.count("stale"), scratch.count("recent")), (1, 1));
}

#[test]
fn an_erased_document_does_not_return_from_a_replica() {
    let scratch = replicas();
    scratch.ok(&["import", "both/laptop.nsf", "--mailbox", "ada"]);
    scratch.ok(&["erase", "stale", "--reason", "request", "--yes"]);
    scratch.ok(&["import", "both/server.nsf", "--mailbox", "ada"]);
    assert_eq!((scratch.count("stale OR recent"), scratch.count("*")), (0, 4));
}
