//! Legal holds.

use std::fs;

use serde_json::json;

use crate::support::{Scratch, mbox, message, message_with};
use crate::{MARK, assert_gone, assert_kept, erase, erased, three_messages};

#[test]
fn erase_skips_held_items_lists_them_and_is_not_remembered() {
    let scratch = three_messages();
    let id = scratch.only(MARK)["id"].clone();
    scratch.ok(&["hold", "add", "case", MARK]);
    let outcome = erase(&scratch, "walrus").exits(3).json_lines().remove(0);
    assert_eq!((&outcome["items"], &outcome["held"]), (&json!(1), &json!([{ "id": id, "holds": ["case"] }])));
    let text = scratch.run(&["erase", MARK, "--reason", "again", "--yes"]).exits(3).text();
    assert!(text.contains("held by case") && text.contains(id.as_str().unwrap()), "{text}");
    assert_kept(&scratch, MARK);

    scratch.ok(&["hold", "release", "case"]);
    scratch.ok(&["run"]);
    scratch.ok(&["import", "ada.mbox"]);
    assert_eq!(scratch.count(MARK), 1);
    assert_eq!(erased(&scratch, MARK), 1);
    assert_gone(&scratch, MARK);
}

#[test]
fn a_hold_covers_whole_families_and_what_arrives_later() {
    let scratch = Scratch::new();
    scratch.ok(&["hold", "add", "case", MARK]);
    scratch.import("ada.mbox", mbox(&[message_with("narwhal", &[("a.txt", MARK.as_bytes())]), message("free", "Hi.")]));
    assert_eq!(scratch.ok(&["hold", "list", "--json"]).json_lines()[0]["items"], 1);
    erase(&scratch, "*").exits(3);
    assert_eq!(scratch.only("is:item")["fields"]["MailSubject"], "narwhal");
}

#[test]
fn an_item_is_free_only_when_every_hold_on_it_is_released() {
    let scratch = three_messages();
    scratch.ok(&["hold", "add", "one", MARK]);
    scratch.ok(&["hold", "add", "two", "walrus"]);
    scratch.ok(&["hold", "release", "one"]);
    assert_eq!(erase(&scratch, MARK).exits(3).json_lines()[0]["held"][0]["holds"], json!(["two"]));
}

#[test]
fn what_was_held_stays_held_when_it_stops_matching() {
    type Change = fn(&Scratch);
    let changes: [(&str, Change); 3] = [
        ("folder:Case", |scratch| {
            fs::rename(scratch.path("ada/Case"), scratch.path("ada/Other")).unwrap();
            scratch.ok(&["import", "ada"]);
        }),
        ("mailbox:ada", |scratch| drop(scratch.ok(&["mailbox", "rename", "ada", "lee"]))),
        ("привет", |scratch| drop(scratch.ok(&["reprocess", "--mailbox", "ada", "--codepage", "koi8-r"]))),
    ];
    for (query, change) in changes {
        let scratch = Scratch::new();
        scratch.ok(&["hold", "add", "case", query]);
        scratch.write("ada/Case/1.eml", [message("old", MARK).as_bytes(), b"\xEF\xF0\xE8\xE2\xE5\xF2\n"].concat());
        scratch.ok(&["import", "ada", "--codepage", "windows-1251"]);
        assert_eq!(scratch.count(query), 1, "{query}");
        change(&scratch);
        assert_eq!(scratch.count(query), 0, "{query}");
        erase(&scratch, MARK).exits(3);
    }
}

#[test]
fn a_lost_index_frees_nothing() {
    let scratch = Scratch::new();
    scratch.ok(&["hold", "add", "case", MARK]);
    scratch.import("ada.mbox", mbox(&[message("held", MARK)]));
    fs::remove_dir_all(scratch.archive().join("index")).unwrap();
    scratch.run(&["mailbox", "remove", "ada", "--yes"]).exits(1);
    assert_kept(&scratch, MARK);
}

#[test]
fn a_mailbox_with_a_held_item_is_not_removed() {
    let scratch = three_messages();
    scratch.ok(&["hold", "add", "case", MARK]);
    assert!(scratch.run(&["mailbox", "remove", "ada", "--yes"]).exits(1).stderr.contains("`case`"));
    assert_eq!(scratch.count("*"), 3);
    scratch.ok(&["hold", "release", "case"]);
    scratch.ok(&["mailbox", "remove", "ada", "--yes"]);
    assert_gone(&scratch, MARK);
}

#[test]
fn held_items_that_left_their_source_are_marked() {
    let scratch = three_messages();
    scratch.ok(&["hold", "add", "case", "walrus"]);
    scratch.import("ada.mbox", mbox(&crate::three()[..1]));
    let items = scratch.ok(&["hold", "items", "case", "--json"]).json_lines();
    assert_eq!(items.iter().map(|item| &item["source"]).collect::<Vec<_>>(), ["present", "gone"]);
}

#[test]
fn mistakes_are_refused() {
    let scratch = three_messages();
    scratch.ok(&["hold", "add", "case", MARK]);
    assert!(scratch.run(&["hold", "add", "case", "heron"]).exits(1).stderr.contains("already"));
    assert!(scratch.run(&["hold", "release", "csae"]).exits(1).stderr.contains("no hold `csae`"));
    scratch.run(&["hold", "add", "empty", "?"]).exits(2);
    scratch.run(&["hold", "add", "dated", "after:someday"]).exits(2);
    scratch.run(&["hold", "release", "case", "--read-only"]).exits(1);
    let holds = scratch.ok(&["hold", "list", "--json"]).json_lines();
    assert_eq!((holds.len(), &holds[0]["query"]), (1, &json!(MARK)));
}
