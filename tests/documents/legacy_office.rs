use serde_json::json;

use crate::Imported;
use crate::build::legacy::{self, compound, counted, packaged, property_set};
use crate::build::package::{self, member};
use crate::build::{longs, shorts, utf16};

pub const WORD_TEXT: &str = "We pay ninety\there\neighty https://example.org\nСноска";
pub const EXCEL_TEXT: &str = "Secret\nDraft\nabвгде\t12.5\n2020-01-06\nremark\nleftover";
pub const POWERPOINT_TEXT: &str = "Opening\ncafé\nClosing\nobjection\nwhispered\nConfidential";

#[test]
fn a_word_document_keeps_deleted_text_apart_from_its_replacement() {
    assert_eq!(Imported::new(compound(&legacy::reviewed_word(None))).read_whole_as("doc").text(), WORD_TEXT);
}

#[test]
fn a_workbook_gives_hidden_sheets_comments_and_dates() {
    assert_eq!(Imported::new(compound(&legacy::excel(None))).read_whole_as("xlt").text(), EXCEL_TEXT);
}

#[test]
fn a_presentation_gives_its_slides_in_order_with_notes_comments_and_objects() {
    let object = compound(&legacy::word("heron\r", "", "", None));
    let presentation = Imported::new(compound(&legacy::powerpoint(&object, None))).read_whole_as("ppt");
    assert_eq!(presentation.text(), POWERPOINT_TEXT);
    assert_eq!(presentation.child_with("heron"), "object1.doc");
}

#[test]
fn drawings_and_projects_give_their_text() {
    assert_eq!(Imported::new(compound(&legacy::visio("tom"))).read_whole_as("vsd").text(), "tomtom");
    assert_eq!(
        Imported::new(compound(&legacy::project())).read_whole_as("mpp").text(),
        "Pour concrete\nweather permitting"
    );
}

#[test]
fn a_project_whose_text_is_out_of_reach_says_so_and_keeps_its_properties() {
    let summary = property_set("\x05SummaryInformation", &[(2, 30, counted(b"Bridge\0"))]);
    let project = Imported::new(compound(&[member("   1/TBkndTask/FixFix   0", "?"), summary]));
    assert_eq!((&project.record["type"], project.problems()), (&json!("mpp"), vec!["no-text"]));
    project.has_fields(json!({"Title": "Bridge"}));
}

#[test]
fn property_sets_are_read_in_their_own_code_pages() {
    let ticks = |seconds: u64| (seconds * 10_000_000).to_le_bytes().to_vec();
    let summary = [
        (2, 30, counted(b"\xCC\xE8\xF0\0")),
        (1, 2, shorts(&[1251, 0])),
        (10, 64, ticks(120)),
        (11, 64, ticks(0)),
        (12, 64, ticks(11_644_473_600 + 1_578_304_800)),
        (14, 3, longs(&[9])),
    ];
    let details = [
        (1, 2, shorts(&[1200, 0])),
        (15, 30, counted(&utf16("株式会社\0"))),
        (19, 11, longs(&[0xFFFF])),
        (23, 3, longs(&[11 << 16])),
    ];
    let sets = vec![
        property_set("\x05SummaryInformation", &summary),
        property_set("\x05DocumentSummaryInformation", &details),
    ];
    Imported::new(compound(&[legacy::reviewed_word(None), sets].concat())).has_fields(json!({
        "Title": "Мир", "TotalEditTime": 120, "DateLastPrinted": null, "DateCreated": "2020-01-06T10:00:00Z", "PageCount": 9,
        "Company": "株式会社", "SharedDocument": true, "Version": "11.0000",
    }));
}

#[test]
fn objects_are_children_and_have_the_same_bytes_every_time() {
    let workbook = legacy::excel(None).remove(0).1;
    let objects = vec![
        member("ObjectPool/_1/Workbook", workbook),
        member("ObjectPool/_2/\x01Ole10Native", packaged("minutes.txt", b"heron")),
        member("ObjectPool/_3/Package", package::docx("walrus")),
        member("ObjectPool/_4/\x03OCXNAME", "CheckBox1"),
    ];
    let bytes = compound(&[legacy::reviewed_word(None), objects].concat());
    let document = Imported::new(&bytes).read_whole_as("doc");
    assert_eq!(
        ["leftover", "heron", "walrus"].map(|word| document.child_with(word)),
        ["object1.xls", "minutes.txt", "object3.docx"]
    );
    assert_eq!(document.scratch.count("*"), 4);
    assert_eq!(document.scratch.only("leftover")["sha256"], Imported::new(&bytes).scratch.only("leftover")["sha256"]);
}

#[test]
fn a_file_without_its_directory_still_gives_its_words() {
    let mut bytes = compound(&legacy::word("The heron stands in the river\r", "", "Цапля стоит в реке\r", None));
    bytes[512..1536].fill(0xFF);
    let document = Imported::new(bytes);
    assert_eq!((document.problems(), document.scratch.count("heron цапля")), (vec!["corrupt"], 1));
}

#[test]
fn a_workbook_that_is_cut_short_gives_what_is_left() {
    let mut streams = legacy::excel(None);
    let length = streams[0].1.len();
    streams[0].1.truncate(length - 40);
    let workbook = Imported::new(compound(&streams));
    assert_eq!((workbook.problems(), workbook.scratch.count("abвгде")), (vec!["corrupt"], 1));
}

#[test]
fn a_compound_file_of_another_program_is_unsupported() {
    assert_eq!(Imported::new(compound(&[member("Private", [1, 2, 3])])).problems(), ["unsupported"]);
}
