//! `backup`.

use std::fs;

use crate::support::traces::{assert_gone, assert_kept};
use crate::support::{Scratch, message};
use crate::{contents, damage_pack, imported};

fn back_up(scratch: &Scratch) -> u64 {
    let backup = scratch.ok(&["backup", "backup", "--json"]).json_lines().remove(0);
    assert!(backup["hasIndex"] == true && contents(&scratch.path("backup")) == contents(&scratch.archive()));
    scratch.ok(&["verify", "--archive", "backup"]);
    backup["copiedBytes"].as_u64().unwrap()
}

#[test]
fn a_backup_is_an_archive_and_later_ones_copy_what_is_new_and_drop_what_was_erased() {
    let scratch = imported();
    scratch.write("archive/config.toml", "[archive]\ntimezone = \"UTC\"\n");
    assert!(back_up(&scratch) > 70_000 && scratch.path("backup/config.toml").exists());
    assert_eq!(back_up(&scratch), 0);
    scratch.import("carla.eml", message("later", "A puffin."));
    assert!((1..20_000).contains(&back_up(&scratch)));

    scratch.ok(&["search", "quokka", "--archive", "backup"]);
    assert_kept(&scratch.path("backup"), "quokka");
    scratch.ok(&["erase", "quokka", "--reason", "asked", "--yes"]);
    back_up(&scratch);
    assert_gone(&scratch.path("backup"), "quokka");
}

#[test]
fn nothing_but_an_earlier_backup_of_the_same_archive_is_overwritten() {
    let scratch = imported();
    let refusal = |args: &[&str]| scratch.run(args).exits(1).stderr;
    assert!(refusal(&["backup", "bruno"]).contains("not empty"));
    assert!(refusal(&["backup", "archive/inner"]).contains("inside the archive"));
    scratch.ok(&["import", "bruno", "--archive", "other"]);
    assert!(refusal(&["backup", "other"]).contains("is no backup"));
    back_up(&scratch);
    assert!(refusal(&["backup", "backup", "--archive", "other"]).contains("another archive"));
    scratch.ok(&["import", "ada.mbox", "--mailbox", "new", "--archive", "backup"]);
    assert!(refusal(&["backup", "backup"]).contains("mail of its own"));
}

#[test]
fn damage_never_replaces_a_good_copy() {
    let scratch = imported();
    back_up(&scratch);
    let good = contents(&scratch.path("backup"));
    damage_pack(&scratch);
    // The sweep moves the damaged block to a new pack, which the backup would take in place of its own.
    scratch.ok(&["erase", "quokka", "--reason", "asked", "--yes"]);
    assert!(scratch.run(&["backup", "backup"]).exits(1).stderr.contains("verify --from"));
    assert!(contents(&scratch.path("backup")) == good);
    scratch.run(&["backup", "first"]).exits(3);
    scratch.ok(&["verify", "--from", "backup"]);
    back_up(&scratch);
}

#[test]
fn the_next_backup_mends_one_that_was_found_damaged() {
    let scratch = imported();
    back_up(&scratch);
    let pack = scratch.path("backup/packs/00000001.pack");
    fs::write(&pack, vec![0; fs::read(&pack).unwrap().len()]).unwrap();
    scratch.run(&["verify", "--archive", "backup"]).exits(3);
    back_up(&scratch);
}
