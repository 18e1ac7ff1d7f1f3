//! LMBCS, the charset of Notes.

use std::process::Command;

use mailkeep::formats::charset::lmbcs::decode;

use crate::support::Scratch;

#[test]
fn each_group_gives_its_script() {
    let cases: [(&[u8], &str); 14] = [
        (b"caf\x82\t\x01\x40", "café\tŒ"),
        (b"\x02\xA4", "Α"),
        (b"\x03\xE0", "א"),
        (b"\x04\xC7", "ا"),
        (b"\x05\xDF", "Я"),
        (b"\x06\x88\x06\x01", "łā"),
        (b"\x08\xF0", "ğ"),
        (b"\x0B\xA1", "ก"),
        (b"\x0F\x27\x0F\x85", "\u{7}\u{85}"),
        (b"\x10\x93\xFA\x10\x10\xB1", "日ｱ"),
        (b"\x11\xB0\xA1\x12\xA4\xA4\x13\xD6\xD0", "가中中"),
        (b"\x14\x20\xAC\x14\xF6\x4E", "€一"),
        (b"\x14\xD8\x3D\x14\xDE\x01\x14\xD8\x3D\x14\xF6\xDE", "😁😀"),
        (b"\x07a\x14\xD8\x3Db\x10", "\u{FFFD}a\u{FFFD}b\u{FFFD}"),
    ];
    for (bytes, text) in cases {
        assert_eq!(decode(bytes), text, "{bytes:02X?}");
    }
}

#[test]
#[ignore = "needs icu-devtools"]
fn every_character_that_icu_knows_is_the_same() {
    let mut groups = vec![(0x20..=0xFF).map(|byte| vec![byte]).collect::<Vec<_>>()];
    for group in [0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x08, 0x0B, 0x0F] {
        // Below 0x20, ICU lets a control code's offset wrap around.
        groups.push((if group == 0x0F { 0x20 } else { 0 }..=0xFF).map(|byte| vec![group, byte]).collect());
    }
    for group in 0x10..=0x13 {
        let pairs =
            (0x81..=0xFE).chain([group]).flat_map(|lead| (0x20..=0xFF).map(move |trail| vec![group, lead, trail]));
        // ICU takes one byte of Japanese where a pair starts with no lead byte.
        groups.push(
            pairs.filter(|bytes| group != 0x10 || !(0xA0..0xE0).contains(&bytes[1]) && bytes[1] < 0xFD).collect(),
        );
    }
    groups.push(
        (0..=0xFFFF_u16)
            .filter(|unit| !(0xD800..0xE000).contains(unit))
            .map(|unit| [&[0x14][..], &unit.to_be_bytes()].concat())
            .collect(),
    );

    let (scratch, mut differences) = (Scratch::new(), Vec::new());
    for mut sequences in groups {
        sequences.retain(|bytes| !matches!(bytes[..], [0x14, 0xF6, 0xD8..=0xDF]));
        let input = scratch.write("input", sequences.join(&b"<next>"[..]));
        let options = ["-f", "LMBCS-1", "-t", "utf-8", "--from-callback", "substitute", "--block-size", "1000000"];
        let output =
            String::from_utf8(Command::new("uconv").args(options).arg(input).output().unwrap().stdout).unwrap();
        let theirs: Vec<_> = output.split("<next>").collect();
        assert_eq!(theirs.len(), sequences.len());
        let known: Vec<_> = sequences.iter().zip(theirs).filter(|(_, theirs)| !theirs.contains('\u{FFFD}')).collect();
        assert!(known.len() >= 100, "{:02X?}", sequences[0]);
        differences.extend(known.iter().filter(|(bytes, theirs)| decode(bytes) != *theirs).map(|(bytes, theirs)| {
            format!("{bytes:02X?} {} {}", theirs.escape_unicode(), decode(bytes).escape_unicode())
        }));
    }
    assert!(differences.is_empty(), "{} differences: {}", differences.len(), differences.join("; "));
}
