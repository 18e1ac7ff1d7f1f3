//! A store inside something else is an attachment, and a mailbox of its own.

use mailkeep::formats::outlook::mapi::Attachment;

use crate::fixture::{PLAIN, attaching, inbox, mail};
use crate::support::{Scratch, message_with};

#[test]
fn each_store_within_a_message_becomes_a_mailbox_that_names_its_record() {
    let inner = inbox(PLAIN, &[mail("oldest", "A deep okapi.")]);
    let outer = inbox(PLAIN, &[attaching(mail("older", "A backup."), Attachment::file("inner.pst", inner.clone()))]);
    let scratch = Scratch::new();
    scratch.import("ada.eml", message_with("newest", &[("outer.pst", &outer)]));
    let (attachment, item) = (scratch.only("name:inner.pst"), scratch.only("okapi"));
    assert!(scratch.show(&attachment, "--raw").stdout == inner);
    assert!(item["parentId"].is_null() && item["mailbox"] != attachment["mailbox"], "{item}");
    let report = scratch.report(item["mailbox"].as_str().unwrap());
    assert!(report.to_string().contains(attachment["id"].as_str().unwrap()), "{report}");

    let records = scratch.count("*");
    scratch.ok(&["import", "ada.eml"]);
    assert_eq!((records, scratch.count("*")), (5, 5));
}

#[test]
fn a_damaged_store_within_a_message_is_an_incomplete_mailbox() {
    let store = inbox(PLAIN, &[mail("lost", "Hello.")]);
    let scratch = Scratch::new();
    scratch.write("ada.eml", message_with("backup", &[("cut.pst", &store[..4000])]));
    scratch.run(&["import", "ada.eml"]).exits(3);
    assert_eq!(scratch.mailbox("ada")["runState"], "finalDoneComplete");
    assert_eq!(scratch.mailbox("ada+cut.pst")["runState"], "finalDoneIncomplete");
}
