use serde_json::json;

use crate::Imported;
use crate::build::pdf::{self, Page, stream};
use crate::build::zlib;
use crate::support::{Scratch, mbox, message, message_with, problems};

fn text_of(page: Page) -> String {
    Imported::new(page.build()).read_whole_as("pdf").text()
}

#[test]
fn words_are_told_apart_by_where_they_lie() {
    let lines = [
        ("[(ker) -40 (ned) -300 (apart)] TJ", "kerned apart"),
        ("(two) Tj 18 0 Td (parts) Tj 40 0 Td (cell) Tj", "twoparts cell"),
        ("(bold) Tj 0.3 0 Td (bold) Tj", "bold"),
        ("2 Tc (SPREAD OUT) Tj", "SPREAD OUT"),
        ("(a) Tj 3 Tc (sa) Tj -3 Tc () Tj 0 Tc [300 (t)] TJ", "as at"),
        ("-6 Tw (fa vour) Tj", "favour"),
        ("[(r\\264) 600 (esum\\351 \\(new\\))] TJ", "résumé (new)"),
        ("(note) Tj /F 6 Tf 24 4 Td (1) Tj", "note 1"),
        ("/Span<</ActualText(office)>> BDC (o#ce) Tj EMC", "office"),
    ];
    let draw = |(number, (operators, _)): (usize, &(&str, &str))| {
        format!("q BT /F 10 Tf 0 {} Td {operators} ET Q\n", 700 - 20 * number)
    };
    let content: String = lines.iter().enumerate().map(draw).collect();
    assert_eq!(text_of(Page::drawing(&content)), lines.map(|(_, text)| text).join("\n"));
}

#[test]
fn a_word_that_is_broken_across_lines_is_found_whole_and_in_its_parts() {
    let page =
        Imported::new(Page::drawing("BT /F 10 Tf 12 TL (an exam-) Tj (ple of well-) ' (known words) ' ET").build());
    assert_eq!((page.scratch.count("\"an example of\""), page.scratch.count("\"well known\"")), (1, 1));
}

#[test]
fn fonts_map_their_codes_to_letters() {
    let map = "1 begincodespacerange <0000> <FFFF> endcodespacerange\n\
               4 beginbfchar\n<0001> <05DF>\n<0002> <05DB>\n<0003> <FB01>\n<0004> <2ED8>\nendbfchar";
    let composite =
        |keys: &str| format!("<</Type/Font/Subtype/Type0/BaseFont/X{keys}/DescendantFonts[9 0 R]>>").into_bytes();
    let page = Page {
        fonts: "/Mapped 6 0 R/Japanese 7 0 R",
        objects: vec![
            composite("/Encoding/Identity-H/ToUnicode 8 0 R"),
            composite("/Encoding/90ms-RKSJ-H"),
            stream("", map),
            "<</Type/Font/Subtype/CIDFontType2/BaseFont/X/DW 500>>".into(),
        ],
        ..Page::drawing("BT 12 TL /Mapped 10 Tf <00010002> Tj <00030004> ' /Japanese 10 Tf <93FA41967B> ' ET")
    };
    assert_eq!(text_of(page), "כן\nfi青\n日A本");
}

#[test]
fn a_font_that_names_no_letters_is_reported() {
    let font = "<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]>>";
    let page =
        Page { fonts: "/G 6 0 R", objects: vec![font.into()], ..Page::drawing("BT /G 10 Tf <000100020003> Tj ET") };
    assert_eq!(Imported::new(page.build()).problems(), ["no-text"]);
}

#[test]
fn text_in_forms_and_after_inline_pictures_is_read() {
    let page = Page {
        resources: "/XObject<</Stamp#201 6 0 R>>",
        objects: vec![stream("/Subtype/Form/Matrix[1 0 0 1 0 50]", "BT /F 10 Tf (stamped) Tj ET")],
        ..Page::drawing("BI /W 1 /H 1 ID (EI\x01( EI /Stamp#201 Do BT /F 10 Tf (after) Tj ET")
    };
    assert_eq!(text_of(page), "stamped\nafter");
}

#[test]
fn comments_form_values_bookmarks_attachments_and_properties_are_read() {
    let document = Imported::new(pdf::annotated().build()).read_whole_as("pdf");
    assert_eq!(document.text(), "Body\ndoubtful\nLee\nЖ\noffstage\nChapter");
    assert_eq!(document.child_with("heron"), "notes.txt");
    document.has_fields(json!({
        "Title": "Café", "ApplicationName": "Writer", "PageCount": 1,
        "DateCreated": "2020-01-06T10:00:00Z", "DateLastSaved": "2021-01-01T00:00:00Z",
    }));
}

#[test]
fn xmp_fills_in_what_the_info_dictionary_lacks() {
    let xmp = r#"<rdf:Description xmp:CreateDate="2020-01-06T10:00:00Z"><dc:title><rdf:Alt><rdf:li>Plan</rdf:li>
        <rdf:li>Projet</rdf:li></rdf:Alt></dc:title></rdf:Description>"#;
    let page = Page { catalog: "/Metadata 6 0 R", objects: vec![stream("", xmp)], ..Page::saying("text") };
    Imported::new(page.build()).has_fields(json!({"Title": "Plan", "DateCreated": "2020-01-06T10:00:00Z"}));
}

#[test]
fn a_scan_is_marked_even_with_a_page_number_but_not_with_a_layer_of_text() {
    let scan = |text: &str| Page {
        resources: "/XObject<</Scan 6 0 R>>",
        objects: vec![stream("/Subtype/Image/Width 1/Height 1", "x")],
        ..Page::drawing(&format!("q 600 0 0 800 0 0 cm /Scan Do Q BT /F 10 Tf 3 Tr ({text}) Tj ET"))
    };
    assert_eq!(Imported::new(scan("").build()).problems(), ["no-text"]);
    assert_eq!(Imported::new(scan("ACME-0001").build()).problems(), ["no-text"]);
    Imported::new(scan("The words that a program has recognised on this page").build()).read_whole_as("pdf");
}

#[test]
fn a_damaged_file_gives_what_is_left() {
    let lines: String = (0..3000).map(|number| format!("(line{number}) '\n")).collect();
    let packed = zlib(format!("BT /F 10 Tf 12 TL {lines} ET").as_bytes());
    let with_content = |packed| Page { content: stream("/Filter/FlateDecode", packed), ..Page::default() }.build();
    let whole = with_content(&packed[..]);
    for bytes in [
        with_content(&packed[..packed.len() / 2]),
        whole[..whole.len() - 150].to_vec(),
        whole[..whole.len() / 2].to_vec(),
    ] {
        let document = Imported::new(bytes);
        assert_eq!((document.problems(), document.scratch.count("line100")), (vec!["corrupt"], 1));
    }
}

#[test]
fn a_page_tree_or_a_form_that_contains_itself_costs_only_that_file() {
    let tree = pdf::file(&["<</Type/Catalog/Pages 2 0 R>>".into(), "<</Type/Pages/Kids[2 0 R]/Count 1>>".into()], "");
    let form = Page {
        resources: "/XObject<</Loop 6 0 R>>",
        objects: vec![stream("/Subtype/Form", "BT /F 10 Tf (once) Tj ET /Loop Do /Loop Do")],
        ..Page::drawing("/Loop Do")
    };
    let loops = message_with("Second", &[("tree.pdf", &tree), ("form.pdf", &form.build())]);
    let scratch = Scratch::new();
    scratch.import("mail.mbox", mbox(&[message("First", "one"), loops, message("Third", "three")]));
    assert_eq!(scratch.count("kind:email"), 3);
    assert_eq!(problems(&scratch.only("name:tree.pdf")), ["corrupt"]);
    assert_eq!(problems(&scratch.only("once")), ["corrupt"]);
}
