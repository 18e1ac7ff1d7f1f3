//! Runs that are interrupted, paused, cancelled or shared, and mailboxes that are renamed or removed.

use std::process::{Child, Stdio};

use mailkeep::engine::{Archive, Import};

use super::support::{Scratch, mbox, message, message_with};
use super::{complete, counts, files, incomplete, maildir, noise, pack_bytes, values, verdict};

/// Adds a mailbox as an import does, and stops before any work.
fn queue(scratch: &Scratch, path: &str) {
    let import = Import { paths: vec![scratch.path(path)], ..Import::default() };
    Archive::open(&scratch.archive(), false).unwrap().add(&import).unwrap();
}

fn many(name: &str, count: usize) -> String {
    let attachment = noise(7, 2000);
    let one = |number| message_with(&format!("{name} number{number}"), &[("same.bin", &attachment)]);
    mbox(&(0..count).map(one).collect::<Vec<_>>())
}

fn start(scratch: &Scratch, args: &[&str]) -> Child {
    scratch.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn run_finishes_what_a_killed_import_left() {
    let [killed, calm] = [Scratch::new(), Scratch::new()];
    let mail = many("ada", 1500);
    calm.import("ada.mbox", &mail);
    killed.write("ada.mbox", &mail);
    let mut import = start(&killed, &["import", "ada.mbox"]);
    while !killed.archive().join("packs/00000001.pack").exists() {
        std::thread::yield_now();
    }
    import.kill().unwrap();
    assert_eq!(import.wait().unwrap().code(), None, "the import was still at work");
    assert_eq!(verdict(&killed, "ada"), ("finalProcessing".to_owned(), false));

    killed.ok(&["run"]);
    assert_eq!((counts(&killed.mailbox("ada")), verdict(&killed, "ada")), ([1500, 0, 0, 1500, 0], complete()));
    assert_eq!(killed.search("*"), calm.search("*"));
}

#[test]
fn any_number_of_workers_gives_the_same_records() {
    let records = ["1", "8"].map(|workers| {
        let scratch = Scratch::new();
        scratch.write("ada.mbox", many("ada", 500));
        scratch.ok(&["import", "ada.mbox", "--workers", workers]);
        (scratch.search("*"), scratch.report("ada")["sources"][0]["manifestSha256"].clone())
    });
    assert_eq!(records[0].0.len(), 1000);
    assert_eq!(records[0], records[1]);
}

#[test]
fn imports_at_once_share_the_archive() {
    let scratch = Scratch::new();
    let names = ["ada", "ben", "ada"];
    names.iter().for_each(|name| drop(scratch.write(name, many(name, 300))));
    let imports = names.map(|name| start(&scratch, &["import", name]));
    imports.into_iter().for_each(|mut import| assert!(import.wait().unwrap().success()));
    assert_eq!(["ada", "ben"].map(|name| counts(&scratch.mailbox(name))), [[300, 0, 0, 300, 0]; 2]);
    assert_eq!(scratch.count("is:item"), 600);
}

#[test]
fn a_paused_mailbox_waits_until_it_is_resumed() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada", &["one"]);
    queue(&scratch, "ada");
    scratch.ok(&["mailbox", "pause", "ada"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.count("*"), 0);
    scratch.ok(&["mailbox", "resume", "ada"]);
    assert_eq!((scratch.count("*"), verdict(&scratch, "ada")), (1, complete()));
}

#[test]
fn a_cancelled_run_is_incomplete_for_good_though_its_gap_be_waived() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada", &["one"]);
    queue(&scratch, "ada");
    scratch.ok(&["mailbox", "cancel", "ada"]);
    scratch.ok(&["run"]);
    scratch.ok(&["jobs", "waive", "--cause", "cancelled", "--reason", "not needed"]);
    assert_eq!((scratch.count("*"), verdict(&scratch, "ada")), (0, incomplete()));

    scratch.ok(&["mailbox", "recheck", "ada"]);
    assert_eq!((scratch.count("*"), verdict(&scratch, "ada")), (1, complete()));
    assert!(scratch.run(&["mailbox", "cancel", "ada"]).exits(1).stderr.contains("no run under way"));
}

#[test]
fn a_renamed_mailbox_keeps_its_ids_and_its_source() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message("one", "Hello.")]));
    scratch.import("ben.mbox", mbox(&[message("two", "Hello.")]));
    let ids = values(&scratch, "mailbox:ada", "/id");
    scratch.run(&["mailbox", "rename", "ada", "ben"]).exits(1);
    scratch.ok(&["mailbox", "rename", "ada", "Ada Okafor"]);
    scratch.ok(&["import", "ada.mbox"]);
    assert_eq!((values(&scratch, "mailbox:\"Ada Okafor\"", "/id"), scratch.count("*")), (ids, 2));
}

#[test]
fn removing_a_mailbox_takes_its_bytes_and_words_with_it() {
    let scratch = Scratch::new();
    scratch.import("ben.mbox", mbox(&[message("kept", "Hello.")]));
    let before = pack_bytes(&scratch);
    scratch.import("ada.mbox", mbox(&[message_with("xylophone", &[("a.bin", &noise(2, 100_000))])]));
    assert!(scratch.run(&["mailbox", "remove", "ada"]).exits(1).stderr.contains("--yes"));
    assert_eq!(scratch.count("xylophone"), 1);

    scratch.ok(&["mailbox", "remove", "ada", "--yes"]);
    assert_eq!((scratch.count("*"), pack_bytes(&scratch)), (1, before));
    for (path, bytes) in files(&scratch.archive()) {
        assert!(memchr::memmem::find(&bytes, b"xylophone").is_none(), "{}", path.display());
    }
}
