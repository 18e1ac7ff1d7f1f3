//! DXL that Notes exported.

use serde_json::json;

use crate::fixture::{assert_fields, assert_has, incomplete};
use crate::support::{Scratch, problems};

pub fn document(unid: u8, items: &str) -> String {
    format!(
        "<document form='Memo'><noteinfo unid='{unid:032X}' sequence='1'/>\n\
         <item name='PostedDate'><datetime dst='true'>20200106T153000,25+0530</datetime></item>\n{items}</document>"
    )
}

pub fn export(documents: usize, content: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE database SYSTEM 'domino.dtd'>\n<database xmlns='http://www.lotus.com/dxl'>\n\
         <databaseinfo numberofdocuments='{documents}'/>\n{content}\n</database>\n"
    )
}

fn subject(text: &str) -> String {
    format!("<item name='Subject'><text>{text}</text></item>")
}

pub const RICH: &str = "<item name='Body'><richtext>\n <pardef id='1' align='center'/>\n\
    <par def='1'><run><font style='bold' color='red'/>Wo</run>rd\n<break/><urllink href='https://example.org/'>site</urllink></par>\
    <table><tablecolumn/><tablerow><tablecell><par>left</par></tablecell><tablecell><par>right</par></tablecell></tablerow></table>\
    <par><code><formula>@Secret</formula></code><picture><gif>\nR0lGODlhAQABAAAAADs=\n</gif></picture></par></richtext></item>\
    <item name='$FILE'><object><file name='a.txt' compression='none'><filedata>\r\nZW5jbG9z\r\nZWQ=\r\n</filedata></file></object></item>";

#[test]
fn each_document_of_an_export_is_an_item_and_its_own_bytes() {
    let first = document(1, &(subject("first &amp; &#x4E2D;<![CDATA[</document>]]>") + RICH));
    let others = "<!-- <document> --><form name='Memo'><noteinfo unid='7'/></form><note class='icon'><noteinfo unid='8'/></note>\
        <note class='document'><item name='Subject'><rawitemdata type='500'>Y2FmggA=</rawitemdata></item></note>\
        <document><item name='$Name'><text>$profile_008calendar_</text></item></document>";
    let scratch = Scratch::new();
    scratch.import("ada.xml", export(2, &(first.clone() + others)));
    let record = scratch.only("first");
    assert_eq!(scratch.show(&record, "--raw").text(), first);
    assert_fields(
        &record,
        json!({"MailSubject": "first & 中</document>", "SentOn": "2020-01-06T10:00:00Z", "FolderFileName": "Sent"}),
    );
    assert_eq!(scratch.show(&record, "--text").text().trim_end(), "Word\nsite\nleft\tright");
    assert_has(
        &scratch.show(&record, "--html").text(),
        &["text-align:center", "<b>Wo</b>", "href=\"https://example.org/\"", "image/gif"],
    );
    assert_eq!(scratch.only("enclosed")["name"], "a.txt");
    assert_eq!(scratch.only("kind:note")["fields"]["MailSubject"], "café");
    assert_has(&scratch.ok(&["report", "ada"]).text(), &["2 design notes", "1 profile document"]);
}

#[test]
fn exports_and_single_documents_are_read_in_any_encoding() {
    for text in [
        export(1, &document(1, &subject("Grüße"))),
        "<?xml version='1.0'?>".to_owned() + &document(1, &subject("Grüße")),
    ] {
        let marked = format!("\u{FEFF}{text}");
        let declared = text.replace("'1.0'", "'1.0' encoding='ISO-8859-1'");
        for bytes in [
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            declared.chars().map(|letter| letter as u8).collect(),
            text.replace('\n', "\r\n").into_bytes(),
        ] {
            let scratch = Scratch::new();
            scratch.import("ada.dxl", bytes);
            assert_eq!(scratch.only("kind:email")["fields"]["MailSubject"], "Grüße");
        }
    }
}

#[test]
fn no_dtd_or_entity_is_loaded() {
    let scratch = Scratch::new();
    let secret = scratch.write("secret.txt", "classified");
    let dtd = scratch.write("own.dtd", "<!ENTITY outer 'classified'>");
    let (secret, dtd) = (secret.display(), dtd.display());
    let doctype = format!(
        "<!DOCTYPE document SYSTEM '{dtd}' [<!ENTITY file SYSTEM '{secret}'><!ENTITY inner '<b>classified</b>'>\n] >"
    );
    scratch.import("ada.xml", doctype + &document(1, &subject("&file; &inner; &outer;")));
    assert_eq!(scratch.only("*")["fields"]["MailSubject"], "&file; &inner; &outer;");
    assert_eq!(scratch.count("classified"), 0);
}

#[test]
fn an_export_that_lacks_something_is_incomplete_and_keeps_the_rest() {
    let (first, second) = (document(1, &subject("first")), document(2, &subject("second")));
    let whole = export(2, &(first.clone() + &second));
    let without_data = "<item name='$FILE'><object><file name='a.txt'/></object></item></document>";
    for (text, expected, found) in [
        (whole[..whole.len() - 15].to_owned(), "truncated", 2),
        (whole.replacen("</item>", "</itme>", 2), "XML is damaged", 1),
        (whole.replacen("</document>", "", 1), "XML is damaged", 2),
        (whole.replacen("</document>", without_data, 1), "the attachment `a.txt`", 2),
        (export(2, &first), "count-mismatch: the database had 2 documents, and this export of it has 1", 1),
        (first.replace("</document>", ""), "cut short", 1),
    ] {
        let (scratch, errors) = incomplete("ada.xml", &text);
        assert_has(&errors, &[expected]);
        assert_eq!(scratch.count("first OR second"), found, "{text}");
    }
}

#[test]
fn deep_nesting_costs_no_text() {
    let nested = format!("{}<par>bottom</par>{}", "<par>".repeat(100_000), "</par>".repeat(100_000));
    let scratch = Scratch::new();
    scratch.import("ada.xml", document(1, &format!("<item name='Body'><richtext>{nested}</richtext></item>")));
    assert!(problems(&scratch.only("bottom")).is_empty());
}

#[test]
fn other_xml_with_the_same_root_is_an_ordinary_file() {
    let scratch = Scratch::new();
    scratch.write("mail/a.xml", "<?xml version='1.0'?><document><item name='x'>one</item></document>");
    scratch.write("mail/b.xml", "<?xml version='1.0'?><database><table>two</table></database>");
    scratch.ok(&["import", "mail"]);
    assert_eq!(scratch.count("type:xml"), 2);
}
