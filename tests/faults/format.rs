//! The format on disk, as `docs/format.md` describes it.

use std::fs;
use std::process::Command;

use mailkeep::model::Digest;

use crate::imported;
use crate::support::{Scratch, message};

/// Written byte by byte, so that no change to mailkeep's own writers can change it: a message as a recipe
/// in a compressed block, around a part in a stored one.
fn format_1(scratch: &Scratch) -> String {
    let (head, part) = (message("first", "Attached:"), b"A walrus.");
    let whole = format!("{head}QSB3YWxy\r\ndXMu.");
    let length = |bytes: &[u8]| (bytes.len() as u64).to_le_bytes();
    let recipe = [&length(head.as_bytes()), head.as_bytes(), &[8, 0, 0, 0, 1], &length(b"."), b"."].concat();
    let frame = zstd::bulk::compress(&recipe, 1).unwrap();
    let first = [&b"MKB0"[..], &length(part), &length(part), part].concat();
    let second = [&b"MKBZ"[..], &length(&frame), &length(&recipe), &frame].concat();
    scratch.write("archive/packs/00000001.pack", [&first[..], &second].concat());

    let (first, second, recipe, size) = (first.len(), second.len(), recipe.len(), whole.len());
    let (whole_sha, part_sha) = (Digest::of(whole.as_bytes()), Digest::of(part));
    let rows = format!(
        "PRAGMA application_id = 0x4D4B4550; PRAGMA user_version = 1; PRAGMA journal_mode = WAL;
         INSERT INTO packs VALUES (1, {first} + {second});
         INSERT INTO blocks VALUES (1, 1, 0, {first}, 1), (2, 1, {first}, {second}, 1);
         INSERT INTO blobs VALUES (x'{part_sha}', 1, 0, 9, NULL, 2), (x'{whole_sha}', 2, 0, {recipe}, x'{part_sha}', 1);
         INSERT INTO mailboxes (name, seed, started_at) VALUES ('ada', 'ada', 0);
         INSERT INTO items (id, last, key, mailbox, ordinal) VALUES (1, 1, 33, 1, 0);
         INSERT INTO records (id, item, path, kind, type, sha256, size, text_sha256, text_is_wide, is_reusable, fields)
             VALUES (1, 1, '', 'email', 'eml', x'{whole_sha}', {size}, x'{part_sha}', 0, 0, x'02000000200000');
         UPDATE counters SET value = 1 WHERE name = 'last_record';"
    );
    let sql = rusqlite::Connection::open(scratch.archive().join("catalog.sqlite")).unwrap();
    sql.execute_batch(include_str!("../../src/store/catalog/format-1.sql")).unwrap();
    sql.execute_batch(&rows).unwrap();
    whole
}

#[test]
fn an_archive_of_format_1_opens() {
    let scratch = Scratch::new();
    let whole = format_1(&scratch);
    let record = scratch.only("walrus");
    assert_eq!((record["id"].as_str(), scratch.show(&record, "--raw").text()), (Some("000000000011"), whole));
    scratch.import("bruno.eml", message("second", "A heron."));
    scratch.ok(&["verify"]);
}

#[test]
#[ignore = "needs python3 and zstd"]
fn the_manuals_script_gets_the_mail_out() {
    let scratch = imported();
    let script = include_str!("../../docs/format.md").split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let status = Command::new("python3").args(["-c", script, "archive", "out"]).current_dir(scratch.path("")).status();
    assert!(status.unwrap().success());
    let items = scratch.search("kind:email");
    assert_eq!(items.len(), 17);
    for item in items {
        let bytes = fs::read(scratch.path(&format!("out/{}.eml", item["id"].as_str().unwrap()))).unwrap();
        assert_eq!(item["sha256"], Digest::of(&bytes).to_string());
    }
}
