//! The audit log: what it records, its chain, and what erasure takes out of it.

use std::fs;

use mailkeep::engine::Archive;
use serde_json::{Value, json};

use crate::support::{Scratch, message};
use crate::{MARK, assert_gone, audit, catalog, erased, three_messages};

fn queries(scratch: &Scratch) -> Vec<Value> {
    audit(scratch, "search").iter().map(|entry| entry["details"]["query"].clone()).collect()
}

#[test]
fn operations_are_logged_in_order_with_their_user() {
    let scratch = Scratch::new();
    scratch.write("ada/cur/1:2,", message("first", MARK));
    scratch.write("ada/cur/2:2,", "");
    scratch.write("all.policy", "exclude Private");
    scratch.run(&["import", "ada", "--policy", "all.policy"]).exits(3);
    scratch.ok(&["jobs", "waive", "--mailbox", "ada", "--reason", "never written"]);
    let record = scratch.only("first");
    let viewed =
        scratch.command(&["show", record["id"].as_str().unwrap(), "--read-only"]).env("SUDO_USER", "dpo").output();
    assert!(viewed.unwrap().status.success());
    scratch.ok(&["hold", "add", "case", "heron"]);
    scratch.ok(&["hold", "release", "case"]);
    erased(&scratch, "heron");
    let entries = scratch.ok(&["audit", "--json"]).json_lines();
    let actions: Vec<_> = entries.iter().map(|entry| &entry["action"]).collect();
    assert_eq!(actions, ["policy", "import", "run", "waive", "search", "view", "hold", "release", "erase"]);
    assert_eq!(entries[3]["details"]["reason"], "never written");
    assert_eq!((&entries[5]["user"], &entries[5]["details"]["record"]), (&json!("dpo"), &record["id"]));
    assert_eq!(scratch.ok(&["audit", "--json", "--user", "dpo"]).json_lines(), entries[5..6]);
    assert_eq!(scratch.ok(&["audit", "--json", "--last", "2"]).json_lines(), entries[7..]);
    assert_eq!(scratch.ok(&["audit", "--check", "--json"]).json_lines()[0]["head"], entries[8]["hash"]);
}

#[test]
fn erasure_blanks_the_queries_that_tell_of_it_and_the_chain_holds() {
    let scratch = three_messages();
    for query in [MARK, "walrus", "zebra*", "zebrafish heron", "heron -zebrafish", "heron", "walrus heron"] {
        scratch.count(query);
    }
    scratch.ok(&["erase", "subject:zebrafish", "--reason", "request 14"]);
    erased(&scratch, "subject:zebrafish");
    assert_gone(&scratch, "zebra");
    assert_eq!(Value::from(queries(&scratch)), json!([null, null, null, null, null, "heron", "walrus heron", null]));
    assert_eq!(audit(&scratch, "erase")[0]["details"]["reason"], "request 14");
    scratch.ok(&["audit", "--check"]);
}

#[test]
fn checking_that_an_erasure_worked_does_not_write_the_word_back() {
    let scratch = three_messages();
    scratch.count("unicorn");
    erased(&scratch, MARK);
    scratch.count(MARK);
    scratch.ok(&["access", MARK]);
    scratch.ok(&["erase", MARK]);
    assert_gone(&scratch, MARK);
    assert_eq!(queries(&scratch), [json!("unicorn"), Value::Null, Value::Null]);
}

#[test]
fn tampering_is_found() {
    for (change, fault) in [
        ("UPDATE audit SET user = 'mallory' WHERE number = 2", "entry 2 was changed"),
        ("UPDATE audit SET at = at - 1 WHERE number = 1", "entry 1 was changed"),
        ("UPDATE audit SET action = 'view' WHERE number = 3", "entry 3 was changed"),
        ("UPDATE audit SET details = replace(details, 'heron', 'egret')", "entry 3 was changed"),
        ("UPDATE audit SET details = 'no JSON' WHERE number = 3", "entry 3 was changed"),
        ("UPDATE audit SET details = NULL, salt = NULL WHERE number = 3", "entry 3 was blanked by no erasure"),
        ("DELETE FROM audit WHERE number = 2", "entry 2 is missing"),
        ("DELETE FROM audit WHERE number > 1", "entries 2 to 3 are missing"),
    ] {
        let scratch = three_messages();
        scratch.count("heron");
        scratch.ok(&["audit", "--check"]);
        catalog(&scratch).execute_batch(change).unwrap();
        for _ in ["as it is", "after another entry"] {
            assert!(scratch.run(&["audit", "--check"]).exits(3).stderr.contains(fault), "{change}");
            scratch.count("walrus");
        }
        scratch.ok(&["audit"]);
    }
}

#[test]
fn a_reader_does_not_wait_for_a_writer() {
    let scratch = three_messages();
    let archive = Archive::open(&scratch.archive(), false).unwrap();
    let write = archive.catalog().unwrap().begin().unwrap();
    scratch.count("heron");
    let waiting = scratch.ok(&["audit", "--json", "--last", "1", "--read-only"]).json_lines();
    assert_eq!((&waiting[0]["number"], &waiting[0]["details"]["query"]), (&Value::Null, &json!("heron")));
    drop(write);
    scratch.ok(&["run"]);
    assert_eq!(scratch.ok(&["audit", "--json", "--last", "1", "--read-only"]).json_lines()[0]["number"], 3);
}

#[test]
fn a_spool_file_that_outlives_its_chaining_is_not_chained_again() {
    let scratch = three_messages();
    scratch.count(MARK);
    let file = fs::read_dir(scratch.archive().join("spool")).unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&file).unwrap();
    scratch.ok(&["run"]);
    fs::write(&file, bytes).unwrap();
    erased(&scratch, MARK);
    assert_gone(&scratch, MARK);
    assert_eq!(audit(&scratch, "search").len(), 1);
}

#[test]
fn a_query_stays_text_in_the_log() {
    let scratch = three_messages();
    scratch.count("heron \u{1b}[2J\n\u{202e}");
    let text = scratch.ok(&["audit", "--action", "search"]).text();
    assert!(text.lines().count() == 1 && !text.contains(['\u{1b}', '\u{202e}']), "{text:?}");
}
