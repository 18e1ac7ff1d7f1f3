//! Erased items do not come back; removed mailboxes may.

use std::fs;

use crate::support::{Scratch, mbox, message};
use crate::{MARK, assert_gone, erased, three, three_messages};

#[test]
fn neither_an_unchanged_nor_a_rewritten_source_brings_an_item_back() {
    let scratch = three_messages();
    erased(&scratch, MARK);
    let [first, doomed, third] = three();
    for (messages, done) in [(vec![&first, &doomed, &third], 3), (vec![&doomed, &third, &doomed, &first], 4)] {
        scratch.import("ada.mbox", mbox(&messages));
        assert_eq!(scratch.count("*"), 2);
        assert_gone(&scratch, MARK);
        let mailbox = scratch.mailbox("ada");
        assert_eq!([&mailbox["counts"]["source"], &mailbox["counts"]["done"]], [done, done]);
        assert_eq!(mailbox["runState"], "finalDoneComplete");
    }
}

#[test]
fn a_moved_file_stays_erased_and_an_unmoved_one_is_not_read_again() {
    let scratch = Scratch::new();
    let file = scratch.write("ada/cur/1:2,", message("doomed", MARK));
    scratch.write("ada/.Old/cur/2:2,", message("other", "Hello."));
    scratch.ok(&["import", "ada"]);
    erased(&scratch, MARK);
    let jobs = || scratch.ok(&["jobs", "list", "--json"]).json_lines();
    let before = jobs();
    scratch.ok(&["mailbox", "recheck", "ada"]);
    assert_eq!(jobs(), before);
    fs::rename(file, scratch.path("ada/.Old/cur/1:2,S")).unwrap();
    scratch.ok(&["mailbox", "recheck", "ada"]);
    assert_gone(&scratch, MARK);
    assert_eq!(scratch.report("ada")["erased"], 1);
}

#[test]
fn of_two_identical_copies_the_one_that_was_not_erased_stays() {
    let (scratch, copy) = (Scratch::new(), mbox(&[message("twice", MARK)]));
    scratch.write("ada/Inbox.mbox", &copy);
    scratch.write("ada/Old.mbox", &copy);
    scratch.ok(&["import", "ada"]);
    assert_eq!(erased(&scratch, "folder:Inbox"), 1);
    scratch.write("ada/Old.mbox", mbox(&[message("new", "Hello.")]) + &copy);
    scratch.ok(&["import", "ada"]);
    assert_eq!(scratch.only(MARK)["folder"], "Old");
}

#[test]
fn an_item_that_two_sources_had_still_counts_once() {
    let scratch = three_messages();
    scratch.write("copy.mbox", mbox(&three()));
    scratch.ok(&["import", "copy.mbox", "--mailbox", "ada"]);
    erased(&scratch, MARK);
    scratch.ok(&["mailbox", "recheck", "ada"]);
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 3);
}

#[test]
fn removing_a_mailbox_bars_nothing_and_lifts_no_bar() {
    let scratch = three_messages();
    erased(&scratch, MARK);
    scratch.ok(&["mailbox", "remove", "ada", "--yes"]);
    assert_gone(&scratch, "walrus");
    scratch.ok(&["import", "ada.mbox"]);
    assert_eq!(scratch.count("*"), 2);
    assert_gone(&scratch, MARK);
}

#[test]
fn another_mailbox_loses_nothing_to_an_earlier_erasure() {
    let scratch = three_messages();
    erased(&scratch, MARK);
    scratch.import("bruno.mbox", mbox(&three()));
    assert_eq!(scratch.show(&scratch.only(MARK), "--raw").text(), three()[1]);
}
