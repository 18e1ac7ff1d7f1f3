//! The table of documents, large files, and files that cannot be read.

use mailkeep::formats::notes::{Database, Input, Store};
use mailkeep::model::Limits;

use crate::fixture::{add_all, assert_has, build, database, incomplete, memo, position};
use crate::support::{Scratch, problems};
use crate::writer::Note;

#[test]
fn design_notes_profiles_and_stubs_are_counted_but_are_no_items() {
    let scratch = Scratch::new();
    scratch.import(
        "ada.nsf",
        build(|writer| {
            let stub = Note { unid: 2, class: 1, status: 3, ..Note::default() };
            let others = [
                Note { class: 4, ..memo(3, "form") },
                Note { status: 0x240, ..memo(4, "profile") },
                Note::folder(5, "A", &[]),
            ];
            writer.add(&memo(1, "document")).unwrap();
            // Some databases still list a deleted document.
            let stub = writer.add(&stub).unwrap();
            writer.documents.push(stub);
            add_all(writer, &others);
        }),
    );
    assert_eq!(scratch.only("*")["fields"]["MailSubject"], "document");
    assert_has(&scratch.ok(&["report", "ada"]).text(), &["2 design notes", "1 profile document", "1 deletion stub"]);
}

#[test]
fn a_listed_document_that_is_not_there_is_an_error() {
    let (scratch, errors) = incomplete(
        "ada.nsf",
        build(|writer| {
            writer.add(&memo(1, "kept")).unwrap();
            writer.documents.push(0x1002);
        }),
    );
    assert_has(&errors, &["corrupt: the database lists the document, but its record is lost"]);
    let counts = &scratch.mailbox("ada")["counts"];
    assert_eq!([&counts["source"], &counts["done"], &counts["error"]], [2, 1, 1]);
}

#[test]
fn a_document_that_the_table_does_not_list_is_an_orphan() {
    let scratch = Scratch::new();
    scratch.import(
        "ada.nsf",
        build(|writer| {
            add_all(writer, &[memo(1, "listed"), memo(2, "forgotten")]);
            writer.documents.pop();
        }),
    );
    assert_eq!(problems(&scratch.only("forgotten")), ["orphan"]);
}

#[test]
fn a_file_with_several_descriptor_pages_is_read_whole() {
    let padding = vec![b'x'; 4200];
    let notes: Vec<_> =
        (1..=1200).map(|unid| memo(unid, &format!("number{unid}")).item("Pad", 0x0E, 4, padding.clone())).collect();
    let bytes = database(&notes);
    let store = Database::open(Input::Memory(&bytes)).unwrap();
    assert_eq!((store.census().entries.len(), &store.census().faults), (1200, &vec![]));
    for (entry, number) in store.census().entries.iter().zip(1..) {
        let document = store.document(entry.address, &Limits::default()).unwrap();
        assert!(document.problems.is_empty() && !entry.is_orphan);
        position(&document.bytes, format!(">number{number}<").as_bytes());
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_what_to_do() {
    let sound = database(&[memo(1, "kept")]);
    let changed = |at: usize, byte: u8| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    for (bytes, expected) in [
        (changed(646, 0x86), ["encrypted: ", "locally encrypted", "DXL"]),
        (changed(6, 20), ["unsupported: ", "ODS 20", "DXL"]),
        (changed(0, 0), ["corrupt: ", "start is lost", "copy it again"]),
        (Vec::new(), ["corrupt: ", "start is lost", "copy it again"]),
        (sound[..700].to_vec(), ["corrupt: ", "truncated", "copy it again"]),
        (sound[..5000].to_vec(), ["corrupt: ", "truncated", "copy it again"]),
    ] {
        assert_has(&incomplete("ada.nsf", bytes).1, &expected);
    }
}

#[test]
fn a_truncated_file_gives_what_it_still_holds() {
    let sound = database(&[memo(1, "kept")]);
    let (scratch, errors) = incomplete("ada.nsf", &sound[..sound.len() - 5000]);
    assert_has(&errors, &["truncated"]);
    assert_eq!(scratch.count("kept"), 1);
}

#[test]
fn a_lost_body_leaves_the_header_and_a_gap() {
    let mut bytes = database(&[memo(1, "kept").rich_text(&"word ".repeat(1000)), memo(2, "other")]);
    bytes[1024] = 0;
    let (scratch, errors) = incomplete("ada.nsf", bytes);
    assert_has(&errors, &["partial: ", "its body is not where it should be"]);
    assert_eq!((problems(&scratch.only("kept")), scratch.count("other")), (vec!["partial"], 1));
}

#[test]
fn nintendo_music_is_an_ordinary_file() {
    let scratch = Scratch::new();
    scratch.import("tune.nsf", [&b"NESM\x1A\x01\x01\x01"[..], &[0; 64], &[0xA9, 1, 2, 3].repeat(64)].concat());
    assert_eq!(scratch.only("name:tune.nsf")["kind"], "file");
}
