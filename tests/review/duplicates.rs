//! Hiding duplicates.

use mailkeep::formats::outlook::mapi::{Attachment, keys};
use serde_json::json;

use crate::exported::{column, export};
use crate::outlook::{PLAIN, attaching, inbox, mail};
use crate::support::{Scratch, mbox, message, message_with};
use crate::{headed, id};

const ID: &str = "Message-ID: <all-1@example.org>";

#[test]
fn one_message_in_two_mailboxes_is_one_row_that_names_both() {
    let scratch = Scratch::new();
    let all = mbox(&[headed(ID, "To all", "A walrus.")]);
    scratch.import("ben.mbox", &all);
    let packs = crate::exported::files_below(&scratch.path("archive/packs"));
    scratch.import("ana.mbox", &all);
    assert!(crate::exported::files_below(&scratch.path("archive/packs")) == packs);
    for name in ["ana", "ben"] {
        assert_eq!(
            scratch.mailbox(name)["counts"],
            json!({"source": 1, "excluded": 0, "todo": 0, "done": 1, "error": 0})
        );
    }
    assert_eq!(column(&export(&scratch, "walrus", "csv", &[]).csv(), "AllCustodians"), ["ana", "ben"]);
    let rows = export(&scratch, "walrus", "csv", &["--dedupe"]).csv();
    assert_eq!((column(&rows, "Custodian"), column(&rows, "AllCustodians")), (vec!["ana"], vec!["ana; ben"]));
    assert_eq!(scratch.only("walrus dedupe:all")["allCustodians"], json!(["ana", "ben"]));
    assert_eq!(scratch.count("walrus dedupe:mailbox"), 2);

    scratch.ok(&["mailbox", "remove", "ana", "--yes"]);
    let out = export(&scratch, "walrus", "mbox", &["--dedupe"]);
    assert!(out.text("ben.mbox").contains("A walrus.") && out.files.len() == 1);
}

#[test]
fn the_same_mail_from_a_pst_and_an_mbox_is_a_duplicate() {
    let scratch = Scratch::new();
    let mut outlook =
        attaching(mail("Offer", "Attached.\r\n\r\n"), Attachment::file("terms.txt", &b"a\r\nheron\r\n"[..]));
    outlook.properties.set(keys::INTERNET_MESSAGE_ID, "<all-1@example.org>");
    scratch.import("ana.pst", inbox(PLAIN, &[outlook]));
    let internet = format!(
        "Received: by x; 6 Jan 2020 10:01 +0000\n{ID}\n{}",
        message_with("Offer", &[("terms.txt", b"a\nheron\n")])
    );
    scratch.write("ben/Inbox.mbox", mbox(&[&internet]));
    scratch.write("ben/Kept.mbox", mbox(&[&internet.replace("bruno@", "BRUNO@")]));
    scratch.ok(&["import", "ben"]);
    assert_eq!(["heron", "heron dedupe:mailbox", "dedupe:all"].map(|query| scratch.count(query)), [3, 2, 2]);
    let survivor = scratch.only("dedupe:all heron OR nothing");
    assert_eq!(survivor["allFolders"], json!(["ana/Inbox", "ben/Inbox", "ben/Kept"]));
    assert!(scratch.ok(&["show", id(&survivor)]).text().contains("ben/Inbox; ben/Kept"));
    assert_eq!(scratch.count("mailbox:ben heron dedupe:all"), 1);
}

#[test]
fn across_formats_the_shown_body_decides_and_within_one_both_forms_do() {
    let scratch = Scratch::new();
    let both = |plain: &str| {
        let parts = format!("--b\n\n{plain}\n--b\nContent-Type: text/html\n\n<p>A <b>walrus</b>.</p>\n--b--");
        headed("Content-Type: multipart/alternative; boundary=b", "Offer", &parts)
    };
    let mut outlook = mail("Offer", "A walrus.");
    outlook.properties.set(keys::HTML, b"<html><body>A <b>walrus</b>.</body></html>".to_vec());
    scratch.import("ben.mbox", mbox(&[both("Please read the other part."), both("Meet me at the pier tonight.")]));
    assert_eq!(scratch.count("dedupe:all"), 2);
    scratch.import("cyd.pst", inbox(PLAIN, &[outlook]));
    assert_eq!((scratch.count("*"), scratch.count("dedupe:all")), (3, 2));
}

#[test]
fn whatever_differs_is_no_duplicate_even_under_one_message_id() {
    let with = |files: &[(&str, &[u8])]| format!("{ID}\n{}", message_with("Same", files));
    let nested = |text: &[u8]| with(&[("a.eml", message_with("Inner", &[("x.bin", text)]).as_bytes())]);
    let sealed = |text: &str| {
        headed(
            &format!("{ID}\nContent-Type: multipart/encrypted; boundary=b"),
            "Same",
            &format!("--b\nX: {text}\n\n--b--"),
        )
    };
    let messages = [
        headed(ID, "Same", "parcel 1"),
        headed(ID, "Same", "parcel 2"),
        headed(ID, "Same", "parcel 1").replace("6 Jan", "13 Jan"),
        headed(&format!("{ID}\nBcc: eve@example.org"), "Same", "parcel 1"),
        headed(ID, "Same", "parcel 1").replace("To:", "Cc:"),
        message("Same", "parcel 1"),
        with(&[("a.bin", b"\0\x01")]),
        with(&[("a.bin", b"\0\x02")]),
        with(&[("a.bin", b"\0\x01"), ("a.bin", b"\0\x01")]),
        nested(b"\0\x01"),
        nested(b"\0\x02"),
        sealed("1"),
        sealed("2"),
    ];
    let scratch = Scratch::new();
    scratch.import("ana.mbox", mbox(&messages));
    scratch.import("ben.mbox", mbox(&messages));
    assert_eq!(scratch.count("is:item dedupe:all"), messages.len());
    assert_eq!(scratch.count("dedupe:all"), scratch.count("mailbox:ana"));
    assert!(scratch.run(&["search", "dedupe:some"]).exits(2).stderr.contains("all, mailbox"));
}
