use serde_json::json;
use zip::CompressionMethod;

use crate::Imported;
use crate::build::legacy::{compound, packaged};
use crate::build::package::{self, deflated, member, paragraph, word};
use crate::build::utf16;
use crate::support::{Scratch, message_with, problems};

#[test]
fn a_document_gives_tracked_changes_boxes_headers_notes_and_comments_once_each() {
    let document = Imported::new(deflated(&package::reviewed_document())).read_whole_as("docx");
    let text = "We pay ninety\tR&D Ж\neighty\nboxed\nhttps://example.org/offer\nheaded\nnoted\ndoubtful\nLee";
    assert_eq!(document.text(), text);
}

#[test]
fn a_workbook_gives_hidden_sheets_and_numbers_as_people_saw_them() {
    let workbook = Imported::new(deflated(&package::workbook())).read_whole_as("xlsm");
    let text = "Open\nTotal\t0.3\t2020-01-06\t01234\nin line\nDraft\nSecret\nbribes\nchecked\nleftover";
    assert_eq!(workbook.text(), text);
}

#[test]
fn a_presentation_gives_notes_and_hidden_slides_in_order_but_no_prompts() {
    let show = Imported::new(deflated(&package::slide_show())).read_whole_as("ppsx");
    assert_eq!(show.text(), "Opening\nwhispered\nhidden\nConfidential\nobjection");
}

#[test]
fn properties_become_fields() {
    let core = "<cp:coreProperties><dc:title>Q&amp;A</dc:title><dc:creator>Ada</dc:creator><cp:revision>7</cp:revision>\
        <dcterms:created>2020-01-06T11:00:00+01:00</dcterms:created><cp:lastPrinted>1601-01-01T00:00:00Z</cp:lastPrinted></cp:coreProperties>";
    let app = "\u{FEFF}<Properties><TotalTime>3</TotalTime><Pages>2</Pages><SharedDoc>false</SharedDoc><AppVersion>16.0000</AppVersion></Properties>";
    let members =
        word(&paragraph("text"), &[member("docProps/core.xml", core), member("docProps/app.xml", utf16(app))]);
    Imported::new(deflated(&members)).read_whole_as("docx").has_fields(json!({
        "Title": "Q&A", "Author": "Ada", "RevisionNumber": "7", "DateCreated": "2020-01-06T10:00:00Z", "DateLastPrinted": null,
        "TotalEditTime": 180, "PageCount": 2, "SharedDocument": false, "Version": "16.0000",
    }));
}

#[test]
fn embedded_and_smuggled_files_are_children_but_pictures_are_not() {
    let object = compound(&[member("\x01Ole10Native", packaged("minutes.txt", b"heron"))]);
    let files = [
        member("word/embeddings/oleObject1.bin", object),
        member("word/embeddings/inner.docx", package::docx("walrus")),
        member("word/media/image1.png", b"\x89PNG"),
        member("stash/accounts.xml", "<a>zebra</a>"),
    ];
    let document = Imported::new(deflated(&word(&paragraph("outer"), &files))).read_whole_as("docx");
    assert_eq!(
        ["heron", "walrus", "zebra"].map(|word| document.child_with(word)),
        ["minutes.txt", "inner.docx", "accounts.xml"]
    );
    assert_eq!(document.scratch.count("*"), 4);
}

#[test]
fn an_open_document_gives_its_text_and_properties() {
    let document = Imported::new(deflated(&package::open_document())).read_whole_as("odt");
    assert_eq!(document.text(), "Midway there\nremark\nleft\tright\nfooted");
    document.has_fields(json!({
        "Title": "Plan", "Author": "Ada", "LastSavedBy": "Bruno", "Keywords": "one; two", "TotalEditTime": 86_520,
        "DateLastSaved": "2020-01-06T10:00:00Z", "PageCount": 3,
    }));
}

#[test]
fn a_document_that_is_cut_short_gives_what_is_left() {
    let bytes = deflated(&word(&(0..5000).map(|number| paragraph(&format!("line{number}"))).collect::<String>(), &[]));
    let document = Imported::new(&bytes[..bytes.len() / 2]);
    assert_eq!(document.problems(), ["corrupt"]);
    assert_eq!((document.scratch.count("line1000"), document.scratch.count("line4999")), (1, 0));
}

#[test]
fn a_missing_sheet_is_reported_and_its_strings_are_kept() {
    let mut members = package::workbook();
    members.retain(|(name, _)| !name.ends_with("sheet1.xml"));
    let workbook = Imported::new(deflated(&members));
    assert_eq!((workbook.problems(), workbook.scratch.count("bribes")), (vec!["corrupt"], 1));
}

#[test]
fn a_document_of_nothing_but_a_picture_says_so() {
    assert_eq!(
        Imported::new(deflated(&word("<w:p/>", &[member("word/media/scan.png", b"\x89PNG")]))).problems(),
        ["no-text"]
    );
}

#[test]
fn a_part_of_many_megabytes_loses_no_word() {
    let filler = format!("<w:p w:x=\"{}\"/>", "x".repeat(1000));
    let body: String = (0..9000).map(|number| paragraph(&format!("é{number}")) + &filler).collect();
    let document = Imported::new(package::zip(&word(&body, &[]), CompressionMethod::Stored)).read_whole_as("docx");
    assert!(document.text().lines().eq((0..9000).map(|number| format!("é{number}"))));
}

#[test]
fn a_string_that_a_workbook_repeats_without_end_stops_at_the_limit() {
    let mut members = package::workbook();
    members.retain(|(name, _)| !name.ends_with("sheet1.xml") && !name.ends_with("Strings.xml"));
    members.push(member("xl/sharedStrings.xml", format!("<sst><si/><si><t>{}</t></si></sst>", "echo ".repeat(2000))));
    members.push(member("xl/worksheets/sheet1.xml", format!("<row>{}</row>", r#"<c t="s"><v>1</v></c>"#.repeat(2000))));
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", "[limits]\nexpansion_bytes = 200000\n");
    scratch.import("mail.eml", message_with("Sums", &[("sums.xlsm", &deflated(&members))]));
    assert_eq!(problems(&scratch.only("echo")), ["limit"]);
}
