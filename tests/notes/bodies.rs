//! Rich text and MIME bodies, as text, as a page and as a message.

use base64_simd::STANDARD;

use crate::fixture::{assert_has, imported, memo};
use crate::support::{Scratch, problems};
use crate::writer::coding::{block, short};
use crate::writer::{Packing, record};

const GIF: &[u8] = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;";

fn run(attributes: u8, color: u8, text: &str) -> Vec<u8> {
    record(0xFF85, &[&[1, attributes, color, 10], text.as_bytes()].concat())
}

/// The records are spread over two items.
fn with_records(records: &[Vec<u8>]) -> Scratch {
    let (first, second) = records.split_at(records.len() / 2);
    imported(&[memo(1, "rich").item("Body", 1, 0, first.concat()).item("Body", 1, 0, second.concat())])
}

#[test]
fn rich_text_keeps_its_formatting_links_and_tables() {
    let cell = |row, column| record(0x01A4, &block(16, &[(0, &[row, column])]));
    let link =
        |address: &str| record(0xFFAD, &[&[11, 0, 0, 0, 0, 0][..], &short(address.len()), address.as_bytes()].concat());
    let scratch = with_records(&[
        record(0xFF82, &block(66, &[(0, &[1]), (58, &[0, 4])])),
        record(0x0181, &[]),
        run(1, 2, "Bold"),
        run(0, 0, "er <script>"),
        record(0x0181, &[]),
        record(0x0183, &[1, 0]),
        link("https://example.org/"),
        run(0, 0, "site"),
        record(0x01AE, &[]),
        link("javascript:alert(1)"),
        run(0, 0, " trap"),
        record(0x01AE, &[]),
        record(0x0183, &[2, 0]),
        record(0x01A3, &[0; 12]),
        cell(0, 0),
        run(0, 0, "north"),
        cell(0, 1),
        run(0, 0, "east"),
        record(0x01D3, &[1, 0, 0xEE, 0xDD, 0xCC, 0]),
        cell(1, 0),
        run(0, 0, "south"),
        record(0x01A5, &[0; 4]),
        run(0, 0, "after"),
    ]);
    let record = scratch.only("bolder north east");
    assert_eq!(
        scratch.show(&record, "--text").text().trim_end(),
        "Bolder <script>\nsite trap\nnorth\teast\nsouth\nafter"
    );
    let page = scratch.show(&record, "--html").text();
    assert_has(
        &page,
        &["color:red", "<b>Bold</b>", "&lt;script&gt;", "<ul><li><a href=\"https://example.org/\"", "#eeddcc"],
    );
    assert_has(&page, &["north</div></td><td", "east</div></td></tr><tr>"]);
    assert!(!page.contains("javascript"), "{page}");
}

#[test]
fn images_and_notes_bitmaps_are_shown() {
    // Nine pixels wide: a pattern and a literal, then a repeat.
    let runs = [0x40, 1, 0, 0x01, 1, 0xC9, 1];
    let scratch = with_records(&[
        record(0x007D, &[0; 22]),
        record(0x007C, &[&[6, 0, 6, 0], &GIF[..6]].concat()),
        record(0x007C, &[&[8, 0, 8, 0], &GIF[6..]].concat()),
        record(0x0095, &block(32, &[(16, &[9, 0, 2, 0, 8, 0])])),
        record(0x0096, &[&block(12, &[(8, &[2, 0, 7, 0])]), &runs[..]].concat()),
        record(0x0097, &[0, 0, 0, 10, 20, 30]),
        record(0x0098, &block(24, &[(0, &[0, 1, 0, 1, 0, 1, 0, 1])])),
    ]);
    let page = scratch.show(&scratch.only("rich"), "--html").text();
    assert_has(&page, &[&format!("data:image/gif;base64,{}", STANDARD.encode_to_string(GIF))]);
    let encoded = page.split("data:image/bmp;base64,").nth(1).unwrap().split('"').next().unwrap();
    let bmp = STANDARD.decode_to_vec(encoded).unwrap();
    assert_eq!(bmp[58..62], [30, 20, 10, 0]);
    assert_eq!(bmp[1078..], [[1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0], [0, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0]].concat());
}

#[test]
fn damaged_rich_text_keeps_what_comes_before() {
    let scratch = with_records(&[run(0, 0, "legible"), vec![0x85, 0xFF, 0xFF, 0x7F, 1, 2]]);
    assert_eq!(problems(&scratch.only("legible")), ["corrupt"]);
}

#[test]
fn a_long_body_outside_its_record_is_read_to_its_end() {
    let scratch = imported(&[memo(1, "long").rich_text(&("filler words\n".repeat(9000) + "finale"))]);
    assert_eq!(scratch.show(&scratch.only("finale"), "--text").text().matches("filler").count(), 9000);
}

#[test]
fn mime_parts_are_joined_with_their_files_and_export_as_one_message() {
    let boundary = "--cut\r\n";
    let note = memo(1, "joined")
        .mime_part("", "Content-Type: multipart/mixed; boundary=cut\n", b"", false)
        .mime_part(boundary, "Content-Type: text/html; charset=windows-1251\r\n\r\n", b"mime.htm", true)
        .mime_part(boundary, "Content-Type: text/plain\r\n\r\n", b"begin", false)
        .mime_part("", "", b"nings", false)
        .mime_part(
            boundary,
            "Content-Disposition: attachment; filename=a.bin\r\nContent-Transfer-Encoding: base64\r\n\r\n",
            b"ATT1",
            true,
        )
        .mime_part("\n--cut--\n", "", b"", false)
        .file("mime.htm", b"<p><b>\xEC\xE8\xF0</b></p>", Packing::Huffman)
        .file("ATT1", b"\x00\x01\r\n--cut\r\n\xFF\r\n", Packing::None)
        .file("loose.txt", b"unreferenced", Packing::None);
    let scratch = imported(&[note]);
    let record = scratch.only("мир beginnings");
    assert_eq!((&record["fields"]["Attachments"], problems(&record)), (&"a.bin; loose.txt".into(), vec![]));
    assert_has(&scratch.show(&record, "--html").text(), &["<b>мир</b>"]);

    scratch.import("exported.eml", scratch.show(&record, "--eml").stdout);
    assert_eq!(scratch.count("мир beginnings subject:joined"), 2);
    assert_eq!(scratch.count("unreferenced"), 2);
    let files: Vec<_> = scratch.search("name:a.bin").iter().map(|file| scratch.show(file, "--raw").stdout).collect();
    assert_eq!(files, [b"\x00\x01\r\n--cut\r\n\xFF\r\n"; 2]);
}

#[test]
fn a_rich_text_memo_exports_with_its_text_and_attachments() {
    let scratch = imported(&[memo(1, "Grüße").rich_text("naïve words").file("é.txt", b"enclosed", Packing::Huffman)]);
    scratch.import("exported.eml", scratch.show(&scratch.only("naive"), "--eml").stdout);
    let message = scratch.only("mailbox:exported naive");
    assert_eq!(
        (&message["fields"]["MailSubject"], &message["fields"]["SentOn"]),
        (&"Grüße".into(), &"2020-01-06T10:00:00Z".into())
    );
    assert_eq!(scratch.only("mailbox:exported enclosed")["name"], "é.txt");
}
