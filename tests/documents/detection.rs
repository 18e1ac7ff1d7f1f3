use mailkeep::formats::Format;
use serde_json::json;

use crate::Imported;
use crate::build::package::{self, deflated, member};
use crate::build::{pdf, utf16};
use crate::support::{Scratch, message_with, problems};

#[test]
fn content_decides_the_type_and_whatever_is_not_read_says_why() {
    let binary = |mark: &[u8]| [mark, &[1, 0, 2, 0, 3, 0, 0, 4].repeat(9)].concat();
    let files: [(Vec<u8>, &str, &[&str]); 12] = [
        (binary(b"\xFF\xD8\xFF\xE0"), "jpg", &["no-text"]),
        (binary(b"RIFF\0\0\0\0WAVE"), "wav", &["no-text"]),
        (binary(b"\0\0\0\x18ftypisom"), "mp4", &["no-text"]),
        (binary(b"MZ"), "exe", &["unsupported"]),
        (binary(b"NESM\x1A"), "unknown", &["unsupported"]),
        (b"MZ is short for Mozambique, and %PDF-1.4 starts a PDF.\n".to_vec(), "txt", &[]),
        (b"name;city\n\"Lee; Park\";Oslo\n".to_vec(), "csv", &[]),
        (b"Dear Ada, hello.\nYours, Bruno\n".to_vec(), "txt", &[]),
        (b"\n<!DOCTYPE HTML><p>Hello".to_vec(), "html", &[]),
        ([&b"\r\n\r\n"[..], &pdf::Page::saying("late").build()].concat(), "pdf", &[]),
        (package::docx("text"), "docx", &[]),
        (deflated(&[member("word/list.txt", "a zip with a folder called word")]), "zip", &[]),
    ];
    let names: Vec<_> = (0..files.len()).map(|number| format!("file{number}.xls")).collect();
    let attachments: Vec<_> = names.iter().zip(&files).map(|(name, file)| (&**name, &file.0[..])).collect();
    let scratch = Scratch::new();
    scratch.import("mail.eml", message_with("Files", &attachments));
    let records = scratch.search("*");
    for (name, (_, format, codes)) in names.iter().zip(&files) {
        let record = records.iter().find(|record| record["name"] == **name).unwrap();
        assert_eq!((record["type"].as_str().unwrap(), &problems(record)[..]), (*format, *codes), "{name}");
    }
    assert_eq!(scratch.count("type:jpg"), 1);
}

#[test]
fn an_empty_attachment_has_no_problem() {
    let scratch = Scratch::new();
    scratch.import("mail.eml", message_with("Files", &[("empty.pdf", b"")]));
    assert_eq!(scratch.only("name:empty.pdf")["problems"], json!([]));
}

#[test]
fn the_first_bytes_tell_a_document_from_a_container() {
    let noise: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..)).take(3 * Format::HEAD).collect();
    let document = deflated(&package::word("", &[member("word/media/image1.png", &noise)]));
    assert_eq!(Format::detect(&document[..Format::HEAD]), Format::Docx);
    let holder = package::zip(&[member("report.docx", document)], zip::CompressionMethod::Stored);
    assert_eq!(Format::detect(&holder[..Format::HEAD]), Format::Zip);
}

#[test]
fn text_is_read_in_any_encoding() {
    let text = "Договор подписан сегодня утром, and the rest of this line is in Latin letters.";
    let utf32: Vec<u8> = format!("\u{FEFF}{text}").chars().flat_map(|letter| u32::from(letter).to_be_bytes()).collect();
    for bytes in [utf16(&format!("\u{FEFF}{text}")), utf32, encoding_rs::WINDOWS_1251.encode(text).0.into_owned()] {
        assert_eq!(Imported::new(bytes).read_whole_as("txt").text(), text);
    }
}

#[test]
fn a_web_page_is_read_in_its_own_charset() {
    let page =
        "<html><head><meta charset=koi8-r><title>Мир</title><meta name=Author content=Ada></head><body><td>да<td>нет";
    let page = Imported::new(encoding_rs::KOI8_R.encode(page).0).read_whole_as("html");
    page.has_fields(json!({"Title": "Мир", "Author": "Ada"}));
    assert_eq!((page.scratch.count("да нет"), page.scratch.count("charset")), (1, 0));
}

#[test]
fn xml_is_searched_in_its_attributes_and_without_escapes() {
    let file =
        Imported::new(r#"<?xml version="1.0"?><payment to="Ren&#233;e">Z&#xFC;rich</payment>"#).read_whole_as("xml");
    assert_eq!(file.scratch.count("renée zürich"), 1);
}
