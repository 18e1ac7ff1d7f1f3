//! Directory trees as people hand them over.

use std::fs;
use std::os::unix::fs::symlink;

use super::support::{SEPARATOR, Scratch, mbox, message};
use super::{complete, counts, files, incomplete, maildir, subjects, values, verdict};

#[test]
fn an_export_folder_is_read_by_content() {
    let scratch = Scratch::new();
    scratch.write("export/Trash", "");
    scratch.write("export/Work.mbox/mbox", mbox(&[message("one", "Hello."), message("two", "Hello.")]));
    scratch.write("export/Work.mbox/table_of_contents", b"\x00\x0d\xbb\xa0\x00\x00\x00\x02");
    scratch.write("export/a.eml", message("loose", "Hello."));
    scratch.write("export/._a.eml", b"\x00\x05\x16\x07\x00\x02\x00\x00");
    scratch.write("export/notes.doc", mbox(&[message("notes", "Hello.")]));
    let before = files(&scratch.path("export"));
    scratch.ok(&["import", "export"]);

    assert_eq!(counts(&scratch.mailbox("export")), [4, 0, 0, 4, 0]);
    assert_eq!(values(&scratch, "*", "/folder"), ["", "Work", "Work", "notes.doc"]);
    let report = scratch.report("export");
    assert!(report["folders"].as_array().unwrap().iter().any(|own| own["folder"] == "Trash" && own["source"] == 0));
    let ignored = report["ignored"].as_array().unwrap();
    assert!(ignored.len() == 2 && ignored.iter().all(|own| own["reason"] != ""), "{ignored:?}");
    assert_eq!(files(&scratch.path("export")), before);
}

#[test]
fn a_maildir_keeps_its_folders_and_flags() {
    let scratch = Scratch::new();
    scratch.write("ada/new/1700000000.a.host", message("fresh", "Hello."));
    scratch.write("ada/cur/1700000001.b.host:2,FRS", message("answered", "Hello."));
    scratch.write("ada/.Entw&APw-rfe.2024/cur/1700000002.c.host:2,DS", message("draft", "Hello."));
    scratch.write("ada/dovecot-uidlist", "3 V1 N4\n");
    scratch.ok(&["import", "ada"]);

    assert_eq!(subjects(&scratch, "UnRead:true"), ["fresh"]);
    assert_eq!(subjects(&scratch, "Flagged:true Answered:true"), ["answered"]);
    assert_eq!(values(&scratch, "Sent:false", "/folder"), ["Entwürfe/2024"]);
    assert_eq!(counts(&scratch.mailbox("ada")), [3, 0, 0, 3, 0]);
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_job_and_not_the_end() {
    let scratch = Scratch::new();
    scratch.write("ada/a.eml", message("one", "Hello."));
    scratch.write("ada/z.eml", message("two", "Hello."));
    symlink("nowhere", scratch.path("ada/m.eml")).unwrap();
    scratch.run(&["import", "ada"]).exits(3);

    assert_eq!((counts(&scratch.mailbox("ada")), verdict(&scratch, "ada")), ([3, 0, 0, 2, 1], incomplete()));
    let [error] = &scratch.errors()[..] else { panic!("one ERROR is expected") };
    assert_eq!((&error["cause"], &error["attempts"]), (&"missing".into(), &1.into()));
    assert!(error["place"].as_str().unwrap().ends_with("ada/m.eml") && error["nextStep"] != "", "{error}");
}

#[test]
fn a_partly_downloaded_message_is_stored_and_is_a_gap() {
    let scratch = Scratch::new();
    let text = message("partly", "Hello.");
    scratch.write(
        "ada/7.partial.emlx",
        format!("{}\n{text}<?xml version=\"1.0\"?>\n<plist><dict/></plist>\n", text.len()),
    );
    scratch.run(&["import", "ada"]).exits(3);

    assert_eq!(scratch.show(&scratch.only("partly"), "--raw").stdout, text.as_bytes());
    let mailbox = scratch.mailbox("ada");
    assert_eq!(
        (counts(&mailbox), &mailbox["gaps"], verdict(&scratch, "ada")),
        ([1, 0, 0, 1, 0], &1.into(), incomplete())
    );
    assert_eq!(scratch.errors()[0]["cause"], "partial");
}

#[test]
fn nothing_archived_is_never_safe_to_delete() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("empty")).unwrap();
    scratch.write("sides/.DS_Store", b"\x00\x00\x00\x01Bud1");
    scratch.write("blank.mbox", "");
    scratch.run(&["import", "empty", "sides", "blank.mbox"]);
    assert_eq!(["empty", "sides", "blank"].map(|name| verdict(&scratch, name).1), [false; 3]);
}

#[test]
fn an_import_does_not_feed_on_its_own_archive() {
    let scratch = Scratch::new();
    maildir(&scratch, "Inbox", &["one"]);
    symlink(".", scratch.path("loop")).unwrap();
    for _ in 0..2 {
        scratch.ok(&["import", ".", "--mailbox", "all"]);
        assert_eq!((scratch.count("*"), verdict(&scratch, "all")), (1, complete()));
    }
    assert!(scratch.run(&["import", "archive"]).exits(1).stderr.contains("the archive itself"));
}

#[test]
fn an_item_past_the_size_limit_is_an_error_that_a_higher_limit_cures() {
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", "[limits]\nitem_bytes = 1000\n");
    scratch.write("ada.mbox", mbox(&[message("small", "Hello."), message("large", &"word ".repeat(400))]));
    scratch.run(&["import", "ada.mbox"]).exits(3);
    assert_eq!(scratch.errors()[0]["cause"], "too-large");

    fs::remove_file(scratch.path("archive/config.toml")).unwrap();
    scratch.ok(&["jobs", "retry", "--cause", "too-large"]);
    assert_eq!((subjects(&scratch, "*").len(), verdict(&scratch, "ada")), (2, complete()));
}

#[test]
#[ignore = "writes 600 MiB, and needs GNU time"]
fn a_large_mbox_is_streamed() {
    use std::io::Write;

    let scratch = Scratch::new();
    let mut file = std::io::BufWriter::new(fs::File::create(scratch.path("large.mbox")).unwrap());
    let filler = "The quick brown fox jumps over the lazy dog, again and again and again.\n".repeat(870);
    for number in 0..10_100 {
        writeln!(file, "{SEPARATOR}{}", message(&format!("number{number}"), &filler)).unwrap();
    }
    assert!(file.into_inner().unwrap().metadata().unwrap().len() > 600 << 20);

    let mut timed = std::process::Command::new("time");
    timed.args([
        "-f",
        "%M",
        env!("CARGO_BIN_EXE_mailkeep"),
        "--archive",
        "archive",
        "import",
        "--workers",
        "2",
        "large.mbox",
    ]);
    let output = timed.current_dir(scratch.path("")).output().unwrap();
    let peak_kilobytes: u64 = String::from_utf8(output.stderr).unwrap().lines().last().unwrap().parse().unwrap();
    assert!(peak_kilobytes < 256_000, "{peak_kilobytes}");
    assert_eq!((counts(&scratch.mailbox("large")), scratch.count("number10099")), ([10_100, 0, 0, 10_100, 0], 1));
}
