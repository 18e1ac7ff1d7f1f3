//! The archive directory.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use mailkeep::engine::{Archive, Import, Run};
use mailkeep::query::Query;
use mailkeep::store::index::Order;

use super::support::{Scratch, mbox, message, message_with};
use super::{files, noise};

#[test]
fn originals_survive_any_mix_of_imports_and_removals() {
    for seed in 0..3 {
        let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(seed));
        let archive = Archive::open(&scratch.archive(), false).unwrap();
        let mut mailboxes: Vec<(String, Vec<Vec<u8>>)> = Vec::new();
        for step in 0..8 {
            if step % 3 == 2 {
                let (name, _) = mailboxes.swap_remove(random.usize(..mailboxes.len()));
                archive.remove(&name, &Run::default()).unwrap();
            } else {
                let name = format!("box{step}");
                let originals: Vec<_> = (0..random.usize(1..6)).map(|_| shared_content(&mut random)).collect();
                originals
                    .iter()
                    .zip(0..)
                    .for_each(|(bytes, number)| drop(scratch.write(&format!("{name}/{number}"), bytes)));
                archive
                    .import(&Import { paths: vec![scratch.path(&name)], ..Import::default() }, &Run::default())
                    .unwrap();
                mailboxes.push((name, originals));
            }
            let numbers = archive.search(&Query::EVERYTHING).unwrap().numbers(Order::default(), 0..usize::MAX).unwrap();
            let mut stored = Vec::new();
            for own in archive.records(&numbers).unwrap() {
                let bytes = archive.original(&own).unwrap();
                stored.extend(own.record.id.path.is_empty().then_some((own.record.mailbox, bytes)));
            }
            let mut expected: Vec<_> =
                mailboxes.iter().flat_map(|(name, all)| all.iter().map(|own| (name.clone(), own.clone()))).collect();
            stored.sort();
            expected.sort();
            assert!(stored == expected, "seed {seed}, step {step}");
        }
    }
}

/// A file, or a message around it, from so few that mailboxes come to share them at every depth.
fn shared_content(random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = noise(random.u64(..2), [10, 3000, 70_000][random.usize(..3)]);
    for _ in 0..random.usize(..3) {
        let text = message_with("wrapper", &[("inner", &bytes)]);
        bytes = if random.bool() { text } else { text.replace('\n', "\r\n") }.into_bytes();
    }
    bytes
}

#[test]
fn a_newer_format_is_refused() {
    let scratch = Scratch::new();
    scratch.import("a.eml", message("one", "Hello."));
    rusqlite::Connection::open(scratch.archive().join("catalog.sqlite"))
        .unwrap()
        // A newer mailkeep would seal the page; this takes the old seal off.
        .execute_batch("PRAGMA user_version = 99; VACUUM")
        .unwrap();
    let error = scratch.run(&["mailbox", "list"]).exits(1).stderr;
    assert!(error.contains("format 99") && error.contains("newer mailkeep"), "{error}");
}

#[test]
fn damaged_bytes_are_never_handed_out() {
    let scratch = Scratch::new();
    scratch.import("a.bin", noise(4, 100_000));
    let pack = scratch.archive().join("packs/00000001.pack");
    let mut bytes = fs::read(&pack).unwrap();
    bytes[50_000] ^= 1;
    fs::write(pack, bytes).unwrap();
    let shown = scratch.run(&["show", scratch.only("*")["id"].as_str().unwrap(), "--raw"]);
    assert!(shown.code != 0 && shown.stdout.is_empty() && shown.stderr.contains("damaged"), "{}", shown.stderr);
}

#[test]
fn a_lost_index_is_rebuilt() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message("one", "A walrus."), message("two", "A heron.")]));
    fs::remove_dir_all(scratch.archive().join("index")).unwrap();
    assert!(scratch.run(&["--read-only", "search", "walrus"]).exits(1).stderr.contains("index"));
    assert_eq!(scratch.only("walrus")["fields"]["MailSubject"], "one");
}

#[test]
fn the_archive_is_private_and_can_be_moved() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message("one", "A walrus.")]));
    for path in files(&scratch.archive()).keys().flat_map(|path| [path.as_path(), path.parent().unwrap()]) {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
    fs::rename(scratch.archive(), scratch.path("moved")).unwrap();
    assert_eq!(scratch.ok(&["search", "walrus", "--count", "--archive", "moved"]).text(), "1\n");
}
