//! Reading stored items again.

use std::fs;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::support::{Scratch, mbox, message_with, problems};
use super::{files, values};

fn locked_mail() -> String {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("plan.txt", SimpleFileOptions::default().with_aes_encryption(zip::AesMode::Aes256, "open sesame"))
        .unwrap();
    zip.write_all(b"a walrus").unwrap();
    message_with("locked", &[("a.zip", &zip.finish().unwrap().into_inner())])
}

#[test]
fn a_password_that_turns_up_later_needs_no_source_and_is_not_stored() {
    let scratch = Scratch::new();
    scratch.write("ada/cur/1:2,FS", locked_mail());
    scratch.ok(&["import", "ada"]);
    let item = scratch.only("locked");
    assert!(scratch.count("problem:encrypted") > 0 && scratch.count("walrus") == 0);
    fs::remove_dir_all(scratch.path("ada")).unwrap();

    scratch.write("passwords", "wrong\r\nopen sesame\r\n");
    scratch.ok(&["reprocess", "--problem", "encrypted", "--password-file", "passwords"]);
    assert_eq!((scratch.count("problem:encrypted"), scratch.only("locked")), (0, item));
    assert_eq!(scratch.show(&scratch.only("walrus"), "--raw").stdout, b"a walrus");
    assert!(files(&scratch.archive()).values().all(|bytes| memchr::memmem::find(bytes, b"sesame").is_none()));

    assert!(scratch.ok(&["reprocess", "--all"]).stderr.contains("earlier password"));
    assert!(problems(&scratch.only("walrus")).is_empty());
}

#[test]
fn importing_again_with_a_password_opens_what_was_shut() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[locked_mail()]));
    scratch.write("passwords", "open sesame\n");
    scratch.ok(&["import", "ada.mbox", "--password-file", "passwords"]);
    assert_eq!((scratch.count("walrus"), scratch.count("is:item")), (1, 1));
}

#[test]
fn a_code_page_can_be_put_right_afterwards() {
    let scratch = Scratch::new();
    scratch.write("a.eml", b"From: a@example.org\nSubject: \xe4\xe0\nDate: 6 Jan 2020 10:00 +0000\n\nHello.\n");
    scratch.ok(&["import", "a.eml", "--codepage", "windows-1252"]);
    assert_eq!(values(&scratch, "*", "/fields/MailSubject"), ["äà"]);
    scratch.ok(&["reprocess", "--mailbox", "a", "--codepage", "1251"]);
    assert_eq!((scratch.count("да"), scratch.count("*")), (1, 1));
    assert!(scratch.run(&["import", "a.eml", "--codepage", "klingon"]).exits(1).stderr.contains("no code page"));
}
