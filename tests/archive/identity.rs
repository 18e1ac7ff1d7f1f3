//! What makes two things the same item, and what does not.

use std::fs;

use super::support::{Scratch, mbox, message, message_with};
use super::{complete, counts, maildir, noise, pack_bytes, subjects, values, verdict};

/// A run that is long for its archive stops asking the catalog about each blob.
#[test]
fn a_long_run_stores_nothing_that_an_earlier_one_has() {
    let scratch = Scratch::new();
    let messages: Vec<_> = (0..5000).map(|number| message(&format!("number {number}"), "A walrus.")).collect();
    scratch.import("ana.mbox", mbox(&messages));
    let stored = pack_bytes(&scratch);
    scratch.import("ben.mbox", mbox(&messages));
    assert_eq!((pack_bytes(&scratch), scratch.count("walrus")), (stored, 10_000));
}

#[test]
fn one_message_in_two_mailboxes_is_stored_once_and_counted_in_each() {
    let scratch = Scratch::new();
    let shared = format!("Message-ID: <all-1@example.org>\n{}", message_with("all", &[("a.bin", &noise(1, 200_000))]));
    scratch.import("ana.mbox", mbox(&[&shared]));
    let stored = pack_bytes(&scratch);
    assert!((200_000..210_000).contains(&stored), "the attachment is stored decoded and once: {stored}");
    scratch.import("ben.mbox", mbox(&[&shared]));

    assert_eq!(pack_bytes(&scratch), stored);
    assert_eq!(values(&scratch, "subject:all", "/mailbox"), ["ana", "ben"]);
    assert_eq!([counts(&scratch.mailbox("ana")), counts(&scratch.mailbox("ben"))], [[1, 0, 0, 1, 0]; 2]);

    scratch.ok(&["mailbox", "remove", "ana", "--yes"]);
    assert_eq!(scratch.show(&scratch.only("subject:all"), "--raw").stdout, shared.as_bytes());
}

#[test]
fn a_message_id_is_no_identity() {
    let scratch = Scratch::new();
    let parcel =
        |number| format!("Message-ID: <fixed@shop.example>\n{}", message("parcel", &format!("parcel {number}")));
    let anonymous =
        "From: a@example.org\nTo: b@example.org, c@example.org\nDate: Mon, 6 Jan 2020 10:00:00 +0200\n\nhi\n";
    scratch.import("shop.mbox", mbox(&[parcel(1), parcel(2), anonymous.to_owned()]));
    let ids = values(&scratch, "*", "/id");
    assert_eq!(ids.len(), 3);

    scratch.write("archive/config.toml", "[archive]\ntimezone = \"Asia/Tokyo\"\n");
    scratch.ok(&["import", "shop.mbox"]);
    assert_eq!(values(&scratch, "*", "/id"), ids);
}

#[test]
fn identical_copies_are_each_kept() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&vec![message("twin", "Same."); 3]));
    assert_eq!((scratch.count("twin"), counts(&scratch.mailbox("ada"))), (3, [3, 0, 0, 3, 0]));
    scratch.import("ada.mbox", mbox(&vec![message("twin", "Same."); 4]));
    assert_eq!((scratch.count("twin"), counts(&scratch.mailbox("ada"))), (4, [4, 0, 0, 4, 0]));
}

#[test]
fn a_renamed_or_moved_maildir_file_adds_no_item() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada/Inbox", &["one", "two"]);
    maildir(&scratch, "ada/Work", &["three"]);
    scratch.ok(&["import", "ada"]);
    let ids = values(&scratch, "*", "/id");

    fs::rename(scratch.path("ada/Inbox/cur/one:2,S"), scratch.path("ada/Inbox/cur/one:2,RS")).unwrap();
    fs::rename(scratch.path("ada/Work/cur/three:2,S"), scratch.path("ada/Inbox/cur/three:2,S")).unwrap();
    scratch.ok(&["import", "ada"]);
    assert_eq!(values(&scratch, "*", "/id"), ids);
    assert_eq!(subjects(&scratch, "folder:Inbox"), ["one", "three", "two"]);
    assert_eq!(counts(&scratch.mailbox("ada")), [3, 0, 0, 3, 0]);
}

#[test]
fn a_compacted_mbox_adds_nothing_and_what_left_it_stays() {
    let scratch = Scratch::new();
    let all = ["one", "two", "three"].map(|subject| message(subject, "Hello."));
    scratch.import("ada.mbox", mbox(&all));
    scratch.import("ada.mbox", mbox(&all[1..]));

    assert_eq!(subjects(&scratch, "*"), ["one", "three", "two"]);
    assert_eq!((counts(&scratch.mailbox("ada")), verdict(&scratch, "ada")), ([2, 0, 0, 2, 0], complete()));
    assert_eq!(scratch.report("ada")["itemsGone"], 1);
}

#[test]
fn two_peoples_maildirs_never_merge_unasked() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada/Maildir", &["one"]);
    maildir(&scratch, "ben/Maildir", &["two"]);
    let refused = scratch.run(&["import", "ada/Maildir", "ben/Maildir"]).exits(1);
    assert!(refused.stderr.contains("--mailbox") && refused.stderr.contains("ada/Maildir"), "{}", refused.stderr);
    assert_eq!(scratch.ok(&["mailbox", "list", "--json"]).text(), "");

    scratch.ok(&["import", "ada/Maildir"]);
    scratch.run(&["import", "ben/Maildir"]).exits(1);
    assert_eq!(subjects(&scratch, "*"), ["one"]);
    scratch.ok(&["import", "ben/Maildir", "--mailbox", "Maildir"]);
    assert_eq!(subjects(&scratch, "mailbox:Maildir"), ["one", "two"]);
}

#[test]
fn an_item_that_two_sources_of_a_mailbox_hold_counts_once() {
    let scratch = Scratch::new();
    scratch.write("old.mbox", mbox(&[message("both", "Hello."), message("old", "Hello.")]));
    scratch.write("new.mbox", mbox(&[message("both", "Hello."), message("new", "Hello.")]));
    scratch.ok(&["import", "old.mbox", "new.mbox", "--mailbox", "ada"]);
    assert_eq!(subjects(&scratch, "*"), ["both", "new", "old"]);
    assert_eq!((counts(&scratch.mailbox("ada")), verdict(&scratch, "ada")), ([3, 0, 0, 3, 0], complete()));
}
