//! Containers that hold mailboxes.

use crate::fixtures::*;
use crate::support::{Scratch, mbox, message};

fn two_messages() -> String {
    mbox(&[message("One", "heron"), message("Two", "egret")])
}

#[track_caller]
fn assert_complete(scratch: &Scratch, name: &str, items: usize) {
    let mailbox = scratch.mailbox(name);
    let found = (&mailbox["runState"], &mailbox["counts"]["source"], &mailbox["counts"]["done"]);
    assert_eq!(found, (&"finalDoneComplete".into(), &items.into(), &items.into()), "{name}");
}

#[test]
fn an_export_folder_as_users_hand_it_over_gives_its_messages_and_no_error() {
    let scratch = Scratch::new();
    scratch.write("export/Trash", "");
    scratch.write("export/Work.mbox/mbox", two_messages());
    scratch.write("export/Work.mbox/table_of_contents", b"\0\x0D\xBB\xA0\0\0\0\x02\0\0\0\0");
    let side_file = b"\0\x05\x16\x07\0\x02\0\0Mac OS X        \0\0";
    let three = message("Three", "stork");
    scratch.write("export/more.zip", zip(&[("a.eml", three.as_bytes()), ("__MACOSX/._a.eml", side_file)]));
    scratch.write("export/notes.doc", mbox(&[message("Four", "crane")]));
    scratch.ok(&["import", "export"]);

    assert_complete(&scratch, "export", 4);
    assert_eq!((scratch.count("*"), scratch.count("kind:email"), scratch.errors().len()), (4, 4, 0));
    assert_eq!(scratch.only("heron")["folder"], "Work");
    let report = scratch.report("export");
    let ignored = report["ignored"].to_string();
    assert!(ignored.contains("table_of_contents") && ignored.contains("more.zip/__MACOSX/._a.eml"), "{report}");
    assert!(report["folders"].to_string().contains("Trash"), "{report}");
}

#[test]
fn mailboxes_in_any_container_give_items_with_folders() {
    let (work, seen) = (two_messages(), message("Three", "stork"));
    let files: Files = &[
        ("Takeout/Mail/Work.mbox", work.as_bytes()),
        ("Takeout/Old/cur/1578304800.host:2,S", seen.as_bytes()),
        ("Takeout/index.html", b"<html><body>crane</body></html>"),
    ];
    let scratch = Scratch::new();
    let containers = every_format(files);
    for (extension, bytes) in &containers {
        scratch.write(&format!("takeout.{extension}"), bytes);
        scratch.ok(&["import", &format!("takeout.{extension}"), "--mailbox", extension]);
        assert_complete(&scratch, extension, 4);
    }
    for (word, folder) in [("heron", "Takeout/Mail/Work"), ("stork", "Takeout/Old"), ("crane", "Takeout")] {
        let found = scratch.search(word);
        assert_eq!(found.len(), containers.len());
        assert!(found.iter().all(|record| record["folder"] == folder && record["parentId"].is_null()), "{found:#?}");
    }
}

#[test]
fn a_second_import_adds_nothing_and_leaves_nothing_unpacked() {
    let scratch = Scratch::new();
    scratch.import("mail.tgz", gzip(&tar(&[("Work.mbox", two_messages().as_bytes())])));
    let before = scratch.search("*");
    scratch.ok(&["import", "mail.tgz"]);
    assert_eq!((before.len(), &before), (2, &scratch.search("*")));
    let mut directories = vec![scratch.archive()];
    while let Some(directory) = directories.pop() {
        assert!(!directory.join("Work.mbox").exists());
        directories
            .extend(directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()));
    }
}

#[test]
fn a_compressed_mbox_is_read_like_the_mbox() {
    let scratch = Scratch::new();
    scratch.write("Work.mbox.gz", gzip(two_messages().as_bytes()));
    scratch.ok(&["import", "Work.mbox.gz", "--mailbox", "ada"]);
    assert_complete(&scratch, "ada", 2);
    assert_eq!(scratch.only("heron")["folder"], "");
}

#[test]
fn members_of_one_name_and_hard_links_are_all_items() {
    let (one, two) = (message("One", "heron"), message("Two", "egret"));
    let mut bytes = tar(&[("a/cur/1:2,S", one.as_bytes()), ("a/cur/1:2,S", two.as_bytes())]);
    let mut link = tar_header("b/cur/1:2,S", 0, tar::EntryType::Link);
    link.set_link_name("a/cur/1:2,S").unwrap();
    link.set_cksum();
    // After the end of the first archive, as `cat` leaves it.
    bytes.extend([&link.as_bytes()[..], &[0; 1024]].concat());
    let scratch = Scratch::new();
    scratch.import("mail.tar", bytes);
    assert_eq!((scratch.count("folder:a"), scratch.count("folder:b heron")), (2, 1));
}

#[test]
fn a_truncated_container_gives_its_whole_messages_and_a_gap() {
    let long = String::from_utf8(prose(200_000, 1)).unwrap();
    let mail = mbox(&[message("One", "heron"), message("Two", &long), message("Three", "stork")]);
    let files: Files = &[("Work.mbox", mail.as_bytes())];
    for bytes in [zip(files), streamed_zip(files), tar(files), gzip(&tar(files)), gzip(mail.as_bytes())] {
        let scratch = Scratch::new();
        scratch.write("cut", &bytes[..bytes.len() / 2]);
        scratch.run(&["import", "cut"]).exits(3);
        assert_eq!((scratch.count("heron"), scratch.count("stork")), (1, 0));
        assert_eq!(scratch.mailbox("cut")["runState"], "finalDoneIncomplete");
        assert!(scratch.errors().iter().all(|job| job["cause"] == "corrupt"));
    }
}

#[test]
fn a_locked_mailbox_is_a_gap_until_its_password_is_given() {
    let options = zip_options().with_aes_encryption(zip::AesMode::Aes128, "right");
    let scratch = Scratch::new();
    scratch.write("locked", zip_with(&[("Work.mbox", two_messages().as_bytes())], options));
    scratch.run(&["import", "locked"]).exits(3);
    assert_eq!(scratch.errors()[0]["cause"], "encrypted");
    scratch.write("passwords", "right\n");
    scratch.ok(&["import", "locked", "--password-file", "passwords"]);
    assert_complete(&scratch, "locked", 2);
}

#[test]
fn a_bomb_beside_a_mailbox_is_a_gap_and_costs_no_message() {
    let (mail, (zeros, crc)) = (two_messages(), deflated_zeros(2000));
    let work = (&b"Work.mbox"[..], &deflate(mail.as_bytes())[..], mail.len() as u32, crc32fast::hash(mail.as_bytes()));
    let scratch = Scratch::new();
    scratch.write("mixed", raw_zip(&[(b"zeros", &zeros, 2000 << 20, crc), work]));
    scratch.run(&["import", "mixed"]).exits(3);
    assert_eq!((scratch.count("kind:email"), &scratch.errors()[0]["cause"]), (2, &"too-large".into()));
}

#[test]
fn a_container_inside_a_mailboxs_container_is_an_item_with_children() {
    let inner = zip(&[("Old.mbox", mbox(&[message("Three", "stork")]).as_bytes())]);
    let scratch = Scratch::new();
    scratch.import("mail", zip(&[("Work.mbox", two_messages().as_bytes()), ("inner.zip", &inner)]));
    assert_complete(&scratch, "mail", 3);
    assert!(scratch.only("stork")["parentId"].is_string());
}

#[test]
fn a_member_that_changes_but_keeps_its_size_and_time_is_fetched_again() {
    let scratch = Scratch::new();
    for word in ["heron", "egret"] {
        scratch.import("mail", tar(&[("cur/1:2,S", message("One", word).as_bytes())]));
        assert_eq!(scratch.count(word), 1);
    }
}
