use crate::Imported;
use crate::build::cipher::{Rc4, agile};
use crate::build::legacy::{self, compound};
use crate::build::package::{self, deflated, member};
use crate::build::pdf;
use crate::legacy_office::{EXCEL_TEXT, POWERPOINT_TEXT, WORD_TEXT};

const SECRET: &str = "BT /F 10 Tf (secret) Tj ET";

#[track_caller]
fn opens_only_with(password: &str, bytes: &[u8], format: &str, text: &str) {
    let locked = Imported::with_passwords(bytes, &["wrong"]);
    assert_eq!((locked.problems(), locked.text()), (vec!["encrypted"], String::new()));
    assert_eq!(Imported::with_passwords(bytes, &["wrong", password]).read_whole_as(format).text(), text);
}

#[test]
fn passwords_open_the_binary_formats() {
    for cipher in [Rc4::Office97("sésame"), Rc4::CryptoApi("sésame")] {
        opens_only_with("sésame", &compound(&legacy::reviewed_word(Some(&cipher))), "doc", WORD_TEXT);
        opens_only_with("sésame", &compound(&legacy::excel(Some(&cipher))), "xlt", EXCEL_TEXT);
    }
    let presentation = legacy::powerpoint(b"object", Some(&Rc4::CryptoApi("sésame")));
    opens_only_with("sésame", &compound(&presentation), "ppt", POWERPOINT_TEXT);
}

#[test]
fn a_password_opens_a_package() {
    let text = (0..3000).map(|number| format!("{number:x}")).collect::<Vec<_>>().join(" ");
    opens_only_with("sésame", &compound(&agile(&package::docx(&text), "sésame")), "docx", &text);
}

#[test]
fn passwords_open_pdfs() {
    opens_only_with("sesame", &pdf::with_rc4(SECRET, "sesame"), "pdf", "secret");
    opens_only_with("sésame", &pdf::with_aes(SECRET, "sésame"), "pdf", "secret");
}

#[test]
fn files_that_are_only_protected_against_changes_need_no_password() {
    assert_eq!(Imported::new(pdf::with_rc4(SECRET, "")).read_whole_as("pdf").text(), "secret");
    let workbook = compound(&legacy::excel(Some(&Rc4::Office97("VelvetSweatshop"))));
    assert_eq!(Imported::new(workbook).read_whole_as("xlt").text(), EXCEL_TEXT);
}

#[test]
fn an_encrypted_open_document_is_marked() {
    let manifest =
        member("META-INF/manifest.xml", "<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>");
    assert_eq!(Imported::new(deflated(&[package::open_document(), vec![manifest]].concat())).problems(), ["encrypted"]);
}
