//! What `verify` finds, and how that is healed.

use std::fs;

use serde_json::Value;

use crate::support::traces::assert_gone;
use crate::support::{Scratch, mbox, message, message_with};
use crate::{IMPORT, attachment, contents, damage_pack, imported};

#[track_caller]
fn verify(scratch: &Scratch, options: &[&str], code: i32) -> Value {
    scratch.run(&[&["verify", "--json"], options].concat()).exits(code).json_lines().remove(0)
}

fn damaged_mailboxes(findings: &Value) -> Vec<&str> {
    findings["damaged"].as_array().unwrap().iter().map(|own| own["mailbox"].as_str().unwrap()).collect()
}

fn is_safe(scratch: &Scratch, name: &str) -> bool {
    let is_safe = scratch.mailbox(name)["safeToDelete"] == true;
    assert_eq!(scratch.report(name)["safeToDelete"], is_safe, "the report disagrees");
    is_safe
}

#[test]
fn damage_names_each_record_and_withdraws_the_verdict_of_its_mailbox_alone() {
    let scratch = imported();
    scratch.import("carla.eml", message_with("other", &[("a.txt", b"Nothing shared.")]));
    assert_eq!(verify(&scratch, &[], 0)["sound"], true);
    damage_pack(&scratch);
    assert_eq!(verify(&scratch, &["--quick"], 0)["blobs"], 0);
    verify(&scratch, &["--read-only"], 3);
    assert!(is_safe(&scratch, "ada"));

    let findings = verify(&scratch, &["--sample", "100%"], 3);
    assert_eq!(damaged_mailboxes(&findings), ["ada", "ada", "bruno", "bruno"]);
    assert_eq!(findings["damaged"][0]["id"], scratch.only("subject:plans")["id"]);
    assert_eq!(["ada", "bruno", "carla"].map(|name| is_safe(&scratch, name)), [false, false, true]);
    assert!(scratch.run(&["verify", "--quick"]).exits(3).text().contains("mailkeep mailbox recheck 'ada'"));
    assert!(scratch.run(&["status"]).exits(3).text().contains("2 damaged items"));
}

#[test]
fn importing_the_source_again_heals() {
    for is_pack_lost in [false, true] {
        let scratch = imported();
        let before = contents(&scratch.archive());
        if is_pack_lost {
            fs::remove_file(scratch.archive().join("packs/00000001.pack")).unwrap();
            assert_eq!(damaged_mailboxes(&verify(&scratch, &["--quick"], 3)).len(), scratch.count("*"));
        } else {
            damage_pack(&scratch);
            verify(&scratch, &[], 3);
        }
        scratch.ok(IMPORT);
        assert!(is_safe(&scratch, "ada") && contents(&scratch.archive()) == before);
        assert_eq!(verify(&scratch, &[], 0)["leftovers"], serde_json::json!([]));
    }
}

#[test]
fn a_gdpr_jobs_next_run_heals() {
    let scratch = crate::sources();
    crate::mirror(&scratch);
    let before = contents(&scratch.archive());
    damage_pack(&scratch);
    assert!(scratch.run(&["verify"]).exits(3).text().contains("gdpr run"));
    scratch.ok(crate::GDPR);
    verify(&scratch, &[], 0);
    assert!(contents(&scratch.archive()) == before);
}

#[test]
fn a_source_that_no_longer_has_the_item_heals_nothing() {
    let scratch = imported();
    damage_pack(&scratch);
    verify(&scratch, &[], 3);
    fs::remove_file(scratch.path("bruno/cur/4:2,S")).unwrap();
    scratch.run(&["import", "bruno"]).exits(3);
    assert!(!is_safe(&scratch, "bruno"));
}

#[test]
fn a_new_mailbox_never_relies_on_bytes_that_are_known_to_be_damaged() {
    let scratch = imported();
    damage_pack(&scratch);
    verify(&scratch, &[], 3);
    scratch.import("carla.eml", message_with("again", &[("copy.bin", &attachment())]));
    assert!(scratch.show(&scratch.only("name:copy.bin"), "--raw").stdout == attachment());
    verify(&scratch, &[], 0);
    assert!(is_safe(&scratch, "ada"));
}

#[test]
fn a_backup_heals_and_so_does_the_index_that_was_built_meanwhile() {
    let scratch = imported();
    let before = contents(&scratch.archive());
    scratch.ok(&["backup", "backup"]);
    fs::write(scratch.archive().join("packs/00000001.pack"), "cut").unwrap();
    fs::remove_dir_all(scratch.archive().join("index")).unwrap();
    verify(&scratch, &[], 3);
    assert_eq!(scratch.count("walrus"), 0);
    verify(&scratch, &["--from", "backup"], 0);
    assert!(contents(&scratch.archive()) == before);
}

#[test]
fn damaged_items_can_be_erased() {
    let scratch = imported();
    damage_pack(&scratch);
    verify(&scratch, &[], 3);
    scratch.ok(&["erase", "name:plan.bin", "--reason", "asked", "--yes"]);
    assert!(is_safe(&scratch, "ada"));
    verify(&scratch, &[], 0);
    assert_gone(&scratch.archive(), "forwarded");
}

#[test]
fn a_changed_letter_in_the_catalog_is_found_also_after_its_page_was_written_again() {
    let scratch = imported();
    let path = scratch.archive().join("catalog.sqlite");
    let mut bytes = fs::read(&path).unwrap();
    let at = memchr::memmem::find(&bytes, b"bird 3").unwrap();
    bytes[at] = b'c';
    fs::write(&path, bytes).unwrap();
    scratch.import("carla.eml", message_with("later", &[]));
    assert!(verify(&scratch, &["--quick"], 3)["catalog"][0].as_str().unwrap().contains("checksum"));
    assert!(!is_safe(&scratch, "carla"));
    assert!(scratch.run(&["backup", "backup"]).exits(1).stderr.contains("damaged"));
}

#[test]
fn values_longer_than_a_page_come_back_whole() {
    let scratch = Scratch::new();

    let subjects: Vec<_> = (0..40).map(|step| "walrus ".repeat(1000 + 37 * step) + "end").collect();
    scratch.import("ada.mbox", mbox(&subjects.iter().map(|own| message(own, "Hello.")).collect::<Vec<_>>()));
    let mut found: Vec<_> = scratch.search("*").iter().map(|own| own["fields"]["MailSubject"].clone()).collect();
    found.sort_by_key(|subject| subject.to_string().len());
    assert!(found == subjects);
    verify(&scratch, &[], 0);
}

#[test]
fn tables_that_disagree_are_found_though_every_page_is_sound() {
    let changes = [
        ("DELETE FROM blobs WHERE length = 70000", "records and blobs"),
        ("UPDATE blobs SET uses = uses - 1 WHERE length = 70000", "records and blobs"),
        ("DELETE FROM records WHERE path <> ''", "items and records"),
        ("DELETE FROM jobs WHERE id = 1", "no job"),
        ("UPDATE jobs SET item = 999 WHERE id = 1", "no item"),
        ("UPDATE packs SET length = 5", "outside its pack"),
        ("UPDATE audit SET user = 'nobody' WHERE number = 1", "entry 1 was changed"),
    ];
    let scratch = imported();
    let sound = crate::disk::Image::of(&scratch);
    for (change, fault) in changes {
        sound.restore(&scratch);
        let sql = rusqlite::Connection::open(scratch.archive().join("catalog.sqlite")).unwrap();
        sql.execute_batch(&format!("PRAGMA foreign_keys = OFF; {change}; VACUUM")).unwrap();
        drop(sql);
        let text = scratch.run(&["verify", "--quick"]).exits(3).text();
        assert!(text.contains(fault) && !text.contains("checksum"), "{change}: {text}");
    }
}

#[test]
fn packs_are_never_overwritten_because_their_catalog_is_lost() {
    let scratch = imported();
    let (catalog, pack) = (scratch.archive().join("catalog.sqlite"), scratch.archive().join("packs/00000001.pack"));
    let bytes = fs::read(&pack).unwrap();
    fs::write(&catalog, "").unwrap();
    for _ in ["empty", "missing"] {
        assert!(scratch.run(IMPORT).exits(1).stderr.contains("restore the catalog"));
        verify(&scratch, &[], 3);
        assert!(fs::read(&pack).unwrap() == bytes);
        let _ = fs::remove_file(&catalog);
    }
}
