//! `winmail.dat`, loose and inside MIME.

use mailkeep::formats::{Context, Format};
use mailkeep::model::{Field, ProblemCode};

use crate::fixture::{read, utf16};
use crate::support::{Scratch, message_with};

/// Attributes by level, id and data.
fn stream(attributes: &[(u8, u32, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0x78, 0x9F, 0x3E, 0x22, 1, 0];
    for (level, id, data) in attributes {
        let sum = data.iter().fold(0u16, |sum, &byte| sum.wrapping_add(byte.into()));
        bytes.extend(
            [&[*level][..], &id.to_le_bytes(), &(data.len() as u32).to_le_bytes(), data, &sum.to_le_bytes()].concat(),
        );
    }
    bytes
}

/// Properties of variable length, by tag.
fn properties(values: &[(u32, &[u8])]) -> Vec<u8> {
    let mut bytes = (values.len() as u32).to_le_bytes().to_vec();
    for (tag, value) in values {
        bytes.extend([*tag, 1, value.len() as u32].map(u32::to_le_bytes).as_flattened());
        bytes.extend(*value);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

pub fn winmail() -> Vec<u8> {
    let inner = [&[7; 16][..], &stream(&[(1, 0x1_8004, b"Forwarded ibis\0")])].concat();
    stream(&[
        (1, 0x6_9007, &[0xE3, 4, 0, 0, 0, 0, 0, 0]),
        (1, 0x1_8004, b"\xD1\xF7\xB8\xF2\0"),
        (1, 0x6_9003, &properties(&[(0x1013_0102, b"<p>The <b>marmot</b> figures.</p>")])),
        (2, 0x6_9002, &[0; 14]),
        (2, 0x1_8010, b"SHEET~1.XLS\0"),
        (2, 0x6_800F, b"cells and sums"),
        (2, 0x6_9005, &properties(&[(0x3707_001F, &utf16("sheet.xls\0"))])),
        (2, 0x6_9002, &[0; 14]),
        (2, 0x6_9005, &properties(&[(0x3701_000D, &inner)])),
    ])
}

#[test]
fn the_files_and_the_body_in_a_winmail_dat_come_out() {
    let scratch = Scratch::new();
    scratch.import("mail.eml", message_with("wrapped", &[("winmail.dat", &winmail())]));
    let sheet = scratch.only("name:sheet.xls");
    assert!(sheet["id"].as_str().unwrap().starts_with(scratch.only("subject:wrapped")["id"].as_str().unwrap()));
    assert_eq!(scratch.show(&sheet, "--raw").text(), "cells and sums");
    assert_eq!(scratch.count("marmot"), 1);
    assert_eq!(scratch.only("subject:ibis")["kind"], "email");
}

#[test]
fn a_loose_winmail_dat_is_an_item_in_its_own_code_page() {
    let scratch = Scratch::new();
    scratch.import("winmail.dat", winmail());
    let record = scratch.only("marmot");
    assert_eq!([&record["kind"], &record["fields"]["MailSubject"]], ["email", "Счёт"]);
}

#[test]
fn a_stream_that_is_cut_short_gives_what_came_before_and_says_so() {
    let bytes = winmail();
    let cut = memchr::memmem::find(&bytes, b"and sums").unwrap();
    let (reading, parts) = read(Format::Tnef, &bytes[..cut], &Context::default());
    assert_eq!(reading.fields.text(Field::MailSubject), Some("Счёт"));
    assert_eq!((&*parts[0].bytes, parts[0].problems[0].code), (&b"cells "[..], ProblemCode::Corrupt));
}
