//! Mail stores that were attached to an item, and so became mailboxes.

use crate::outlook::{PLAIN, inbox, mail};
use crate::support::{Scratch, mbox, message, message_with};
use crate::{MARK, assert_gone, assert_kept, erase, erased};

/// The mailbox `ada`, in which each of these messages has the same store attached.
fn with_stores(subjects: &[&str]) -> Scratch {
    let (scratch, store) = (Scratch::new(), inbox(PLAIN, &[mail("inner", MARK), mail("second", "A heron.")]));
    let outer = subjects.iter().map(|subject| message_with(subject, &[("narwhal.pst", &store)]));
    scratch.import("ada.mbox", mbox(&outer.chain([message("plain", "Hello.")]).collect::<Vec<_>>()));
    assert_eq!(scratch.only(MARK)["mailbox"], "ada+narwhal.pst");
    scratch
}

#[test]
fn the_mailbox_goes_with_the_item() {
    let scratch = with_stores(&["outer"]);
    assert_eq!(erased(&scratch, "subject:outer"), 3);
    scratch.ok(&["import", "ada.mbox"]);
    assert_gone(&scratch, MARK);
    assert_gone(&scratch, "narwhal");
    assert_eq!(scratch.ok(&["mailbox", "list", "--json"]).json_lines().len(), 1);
}

#[test]
fn the_mailbox_goes_with_the_mailbox_around_it() {
    let scratch = with_stores(&["outer"]);
    scratch.ok(&["mailbox", "remove", "ada", "--yes"]);
    assert_gone(&scratch, MARK);
    assert_eq!(scratch.ok(&["mailbox", "list", "--json"]).json_lines().len(), 0);
}

#[test]
fn the_mailbox_stays_while_another_item_has_the_store() {
    let scratch = with_stores(&["outer", "forwarded"]);
    assert_eq!(erased(&scratch, "subject:outer"), 1);
    scratch.ok(&["mailbox", "recheck", "ada", "ada+narwhal.pst"]);
    assert_eq!(scratch.count(MARK), 1);
    assert_eq!(erased(&scratch, "subject:forwarded"), 3);
    assert_gone(&scratch, MARK);
}

#[test]
fn erasing_inside_a_store_says_that_the_store_still_has_it() {
    let scratch = with_stores(&["outer"]);
    let store = scratch.only("type:pst")["id"].clone();
    let outcome = erase(&scratch, MARK).exits(3);
    assert_eq!(outcome.json_lines()[0]["stillInside"][0], store);
    let query = format!("family:{}", store.as_str().unwrap());
    assert!(outcome.stderr.contains(&query));
    assert_eq!(erased(&scratch, &query), 2);
    assert_gone(&scratch, "heron");
}

#[test]
fn a_hold_reaches_into_a_store_and_out_of_it() {
    for (held, doomed) in [(MARK, "subject:outer"), ("subject:outer", MARK)] {
        let scratch = with_stores(&["outer"]);
        scratch.ok(&["hold", "add", "case", held]);
        assert_eq!(erase(&scratch, doomed).exits(3).json_lines()[0]["items"], 0);
        assert_kept(&scratch, MARK);
    }
}
