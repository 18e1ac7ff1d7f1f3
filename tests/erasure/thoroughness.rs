//! Erasure among many items, again and again, and with processes killed on the way.

use std::collections::BTreeSet;
use std::process::{Child, Stdio};
use std::time::Duration;

use mailkeep::engine::Archive;

use crate::support::traces::Remains;
use crate::support::{Scratch, message};
use crate::{catalog, erased};

/// Each has its number after `mark`, in its file's name, its subject and its body.
fn write_messages(scratch: &Scratch, count: usize, random: &mut fastrand::Rng) {
    for number in 0..count {
        let subject = format!("mark{number:04} {}", "long ".repeat(random.usize(..60)));
        let body = format!("mark{number:04} round{}x", random.usize(..6));
        scratch.write(&format!("ada/{:04x} mark{number:04}.eml", random.u16(..)), message(&subject, &body));
    }
}

/// Exactly the archive's items have left traces, and each can be read.
#[track_caller]
fn assert_only_items_remain(scratch: &Scratch) {
    let traces = Remains::of(&scratch.archive()).numbers_after("mark", 4);
    let archive = Archive::open(&scratch.archive(), true).unwrap();
    let items = archive.search(&archive.parse_query("*").unwrap()).unwrap().items().unwrap();
    let mut kept = BTreeSet::new();
    for stored in archive.records(&items).unwrap() {
        archive.original(&stored).unwrap();
        kept.insert(archive.text(&stored).unwrap()[4..8].parse().unwrap());
    }
    assert_eq!(traces.symmetric_difference(&kept).collect::<Vec<_>>(), [&0; 0]);
    let check: String = catalog(scratch).query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(check, "ok");
}

fn start(scratch: &Scratch, args: &[&str]) -> Child {
    scratch.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Polls the catalog until the query gives a number above 0, or the process has ended.
fn wait_until(scratch: &Scratch, child: &mut Child, query: &str) {
    let holds = || catalog(scratch).query_row(query, [], |row| row.get::<_, i64>(0)).is_ok_and(|value| value > 0);
    while child.try_wait().unwrap().is_none() && !holds() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Deleting rows makes SQLite move others between pages, and the old copies must not outlive those.
#[test]
fn erasure_after_erasure_leaves_only_what_is_kept() {
    let scratch = Scratch::new();
    write_messages(&scratch, 2500, &mut fastrand::Rng::with_seed(1));
    scratch.ok(&["import", "ada"]);
    // An open connection keeps the catalog's log from going away with the last process.
    let bystander = Archive::open(&scratch.archive(), true).unwrap();
    for round in 0..5 {
        assert!(erased(&scratch, &format!("round{round}x")) > 300);
    }
    assert_eq!(bystander.mailbox("ada").unwrap().counts.done, 2500);
    assert_only_items_remain(&scratch);
}

#[test]
fn a_killed_erasure_is_finished_by_the_next_run() {
    let (scratch, mut random, mut unfinished) = (Scratch::new(), fastrand::Rng::with_seed(2), 0);
    write_messages(&scratch, 600, &mut random);
    scratch.ok(&["import", "ada"]);
    let owed = "SELECT value FROM counters WHERE name = 'sweep_owed'";
    for round in 0..5 {
        let query = format!("round{round}x");
        let mut erasure = start(&scratch, &["erase", &query, "--reason", "request", "--yes"]);
        wait_until(&scratch, &mut erasure, owed);
        std::thread::sleep(Duration::from_millis(round * round * 3));
        erasure.kill().unwrap();
        erasure.wait().unwrap();
        unfinished += catalog(&scratch).query_row(owed, [], |row| row.get::<_, i64>(0)).unwrap();
        assert_eq!(scratch.count(&query), 0);
        scratch.ok(&["run"]);
        assert_only_items_remain(&scratch);
    }
    assert!(unfinished > 0, "no erasure was killed before its end");
}

#[test]
fn blocks_that_an_interrupted_import_never_committed_go_too() {
    let scratch = Scratch::new();
    write_messages(&scratch, 1500, &mut fastrand::Rng::with_seed(3));
    scratch.ok(&["hold", "add", "nothing", "unicorn"]);
    let mut import = start(&scratch, &["import", "ada", "--workers", "4"]);
    let pack = scratch.archive().join("packs/00000001.pack");
    while import.try_wait().unwrap().is_none() && !pack.exists() {
        std::thread::sleep(Duration::from_millis(1));
    }
    let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&import), rustix::process::Signal::INT);
    import.wait().unwrap();
    scratch.ok(&["run"]);
    erased(&scratch, "-round0x");
    assert_only_items_remain(&scratch);
}

#[test]
fn an_erasure_during_an_import_waits_its_turn_and_the_import_ends_complete() {
    let scratch = Scratch::new();
    write_messages(&scratch, 1500, &mut fastrand::Rng::with_seed(4));
    scratch.ok(&["hold", "add", "case", "round1x"]);
    let mut import = start(&scratch, &["import", "ada"]);
    wait_until(&scratch, &mut import, "SELECT count(*) FROM items");
    let gone = erased(&scratch, "round0x");
    assert!(gone > 0 && import.wait().unwrap().success());
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 1500);
    assert_eq!(scratch.count("*") as u64, 1500 - gone);
    assert_only_items_remain(&scratch);
}
