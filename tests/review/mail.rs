//! EML and mbox.

use std::collections::BTreeSet;

use mailkeep::formats::mbox::{Layout, Scanner, append_entry};

use crate::exported::export;
use crate::outlook::{PLAIN, inbox, mail};
use crate::support::{Scratch, mbox, message, message_with};
use crate::{headed, id};

fn hashes(scratch: &Scratch) -> BTreeSet<String> {
    scratch.search("is:item").iter().map(|record| format!("{} {}", record["folder"], record["sha256"])).collect()
}

#[test]
fn mail_comes_back_byte_for_byte_in_its_folders() {
    let scratch = Scratch::new();
    let quoting = "From here\n>From there\n>>From afar\n\nFrom a@example.org Mon Jan  6 10:00:00 2020\nSubject: no";
    scratch.write("ada/Inbox/1.eml", message("Quoting", quoting));
    scratch.write("ada/Inbox/2.eml", message("Windows", "From me\n\n").replace('\n', "\r\n"));
    scratch.write("ada/Inbox/3.eml", headed("Content-Length: 8", "Length", "From me"));
    scratch.write("ada/Inbox/4.eml", headed("Content-Length: 4", "Stale", "ab"));
    scratch.write("ada/Inbox/Café/5.eml", message_with("Files", &[("a.bin", &[0xFF; 3000])]));
    scratch.write("ada/Sent.mbox", mbox(&[message("Twice", "Same."), message("Twice", "Same.")]));
    scratch.ok(&["import", "ada"]);
    for format in ["eml", "mbox"] {
        let (out, again) = (export(&scratch, "*", format, &[]), Scratch::new());
        assert!(out.files.keys().all(|name| name.starts_with("ada/") && name.ends_with(format)));
        again.ok(&["import", out.path.join("ada").to_str().unwrap()]);
        assert_eq!((hashes(&again), again.count("is:item")), (hashes(&scratch), 7), "{format}");
    }
}

#[test]
fn any_body_survives_an_mbox() {
    const PIECES: [&str; 8] =
        ["From ", ">", "\n", "\r\n", "\r", "x", "a@example.org Mon Jan  6 10:00:00 2020", "Subject: y"];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..3000 {
        let (mut file, mut messages) = (Vec::new(), Vec::new());
        for _ in 0..2 {
            let body: String = (0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            let length = if random.bool() {
                format!("Content-Length: {}\n", body.len() + random.usize(..4))
            } else {
                String::new()
            };
            let message = format!("Subject: x\n{length}\n{body}");
            if append_entry(&mut file, "a b", None, message.as_bytes()) {
                messages.push(if message.ends_with('\n') { message } else { message + "\n" });
            } else {
                assert!(!length.is_empty() && !length.contains(&format!(" {}\n", body.len())), "{message:?}");
            }
        }
        let mut scanner = Scanner::new(&file[..]);
        let entries = std::iter::from_fn(|| scanner.next_entry().unwrap());
        let entries = entries.map(|entry| &file[entry.range.start as usize..entry.range.end as usize]);
        let read = entries.map(|entry| String::from_utf8(Layout::of(entry).original(entry).into_owned()).unwrap());
        let read: Vec<_> = read.map(|own| if own.ends_with('\n') { own } else { own + "\n" }).collect();
        assert_eq!(read, messages);
    }
}

#[test]
fn a_line_break_in_a_name_adds_no_header() {
    let mut forged = mail("Hi\r\nX-Subject: 1", "Text.");
    forged.set_sender("Eve\r\nX-Name: 1", "eve@example.org\r\nX-Address: 1");
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[forged]));
    for format in ["eml", "mbox"] {
        let out = export(&scratch, "*", format, &[]);
        let added = ["X-Subject", "X-Name", "X-Address"];
        assert!(
            !out.only(format).lines().any(|line| added.iter().any(|name| line.starts_with(name))),
            "{}",
            out.only(format)
        );
    }
}

#[test]
fn what_is_no_message_lies_beside_the_mail() {
    let scratch = Scratch::new();
    scratch.write("ada/Inbox/1.eml", message("Hello", "Text."));
    scratch.write("ada/Inbox/notes.txt", "Loose.");
    let apple = message("Apple", "Text.");
    scratch.write(
        "ada/Inbox/2.emlx",
        format!("{}\n{apple}<?xml version=\"1.0\"?>\n<plist version=\"1.0\"><dict></dict></plist>\n", apple.len()),
    );
    scratch.ok(&["import", "ada"]);
    let out = export(&scratch, "*", "mbox", &[]);
    assert_eq!(out.text(&format!("ada/Inbox/notes_{}.txt", id(&scratch.only("Loose")))), "Loose.");
    assert!(
        out.text("ada/Inbox.mbox").ends_with(&format!("2020\n{apple}\n"))
            || out.text("ada/Inbox.mbox").contains(&format!("2020\n{apple}\nFrom "))
    );
    assert_eq!(export(&scratch, "Apple", "eml", &[]).only(".eml"), apple);
}
