//! Office Open XML and OpenDocument.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub type Member = (String, Vec<u8>);

pub fn member(name: &str, content: impl AsRef<[u8]>) -> Member {
    (name.to_owned(), content.as_ref().to_vec())
}

pub fn zip(members: &[Member], method: CompressionMethod) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let method = if name == "mimetype" { CompressionMethod::Stored } else { method };
        writer.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn deflated(members: &[Member]) -> Vec<u8> {
    zip(members, CompressionMethod::Deflated)
}

/// Links of a kind to a target, with the ids `r0`, `r1` and so on.
pub fn links(name: &str, links: &[(&str, &str)]) -> Member {
    let link = |(number, (kind, target)): (usize, &(&str, &str))| {
        let mode = if *kind == "hyperlink" { "External" } else { "Internal" };
        format!(
            r#"<Relationship Id="r{number}" Type="http://example.org/{kind}" Target="{target}" TargetMode="{mode}"/>"#
        )
    };
    member(name, format!("<Relationships>{}</Relationships>", links.iter().enumerate().map(link).collect::<String>()))
}

/// The members of a package whose main part has this content type.
pub fn office(content_type: &str, main: Member, others: &[Member]) -> Vec<Member> {
    let types = format!(
        r#"<Types><Override PartName="/{}" ContentType="application/vnd.{content_type}.main+xml"/></Types>"#,
        main.0
    );
    [&[member("[Content_Types].xml", types), links("_rels/.rels", &[("officeDocument", &main.0)]), main], others]
        .concat()
}

pub fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

pub fn word(body: &str, others: &[Member]) -> Vec<Member> {
    let main = member("word/document.xml", format!("<w:document><w:body>{body}</w:body></w:document>"));
    office("openxmlformats-officedocument.wordprocessingml.document", main, others)
}

pub fn docx(text: &str) -> Vec<u8> {
    deflated(&word(&paragraph(text), &[]))
}

pub fn reviewed_document() -> Vec<Member> {
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("boxed"));
    let body = format!(
        r#"<w:p><w:r><w:t>We p</w:t></w:r><w:r><w:t xml:space="preserve">ay </w:t></w:r>
        <w:del><w:r><w:delText>eighty</w:delText></w:r></w:del><w:ins><w:r><w:t>ninety</w:t><w:tab/></w:r></w:ins>
        <w:r><w:instrText>PAGE</w:instrText><w:fldChar/><w:t>R&amp;D &#x416;</w:t></w:r></w:p>
        <w:p><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback></mc:AlternateContent></w:p>"#
    );
    let part = |name: &str, text| member(&format!("word/{name}.xml"), format!("<w:x>{}</w:x>", paragraph(text)));
    let others = [
        links("word/_rels/document.xml.rels", &[("header", "header1.xml"), ("hyperlink", "https://example.org/offer")]),
        part("footnotes", "noted"),
        part("header1", "headed"),
        member(
            "word/comments.xml",
            format!(r#"<w:x><w:comment w:author="Lee">{}</w:comment></w:x>"#, paragraph("doubtful")),
        ),
    ];
    word(&body, &others)
}

pub fn workbook() -> Vec<Member> {
    let sheets = r#"<workbook><sheets><sheet name="Open" r:id="r1"/><sheet name="Secret" state="veryHidden" r:id="r0"/></sheets></workbook>"#;
    let cells = r#"<worksheet><sheetData><row><c t="s"><v>0</v></c><c><f>A1+1</f><v>0.30000000000000004</v></c><c s="1"><v>43836</v></c>
        <c s="2"><v>1234</v></c></row><row><c t="inlineStr"><is><t>in_x000D_line</t></is></c></row></sheetData>
        <headerFooter><oddFooter>&amp;L&amp;"Arial,Bold"&amp;12Draft</oddFooter></headerFooter></worksheet>"#;
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let others = [
        links(
            "xl/_rels/workbook.xml.rels",
            &[("worksheet", "worksheets/sheet1.xml"), ("worksheet", "/xl/worksheets/sheet2.xml")],
        ),
        member("xl/worksheets/sheet1.xml", r#"<worksheet><row><c t="s"><v>1</v></c></row></worksheet>"#),
        member("xl/worksheets/sheet2.xml", cells),
        member("xl/styles.xml", styles),
        member(
            "xl/comments1.xml",
            "<comments><comment><text><r><t>che</t></r><r><t>cked</t></r></text></comment></comments>",
        ),
        member(
            "xl/sharedStrings.xml",
            "<sst><si><r><t>To</t></r><r><t>tal</t></r></si><si><t>bribes</t></si><si><t>leftover</t></si></sst>",
        ),
    ];
    office("ms-excel.sheet.macroEnabled", member("xl/workbook.xml", sheets), &others)
}

pub fn slide_show() -> Vec<Member> {
    let shape = |kind: &str, text: &str| format!("<p:sp>{kind}<a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp>");
    let slides = r#"<p:presentation><p:sldId id="1" r:id="r1"/><p:sldId id="2" r:id="r0"/></p:presentation>"#;
    let layout = shape(r#"<p:ph type="title"/>"#, "Click to edit") + &shape("", "Confidential");
    let others = [
        links("ppt/_rels/presentation.xml.rels", &[("slide", "slides/slide1.xml"), ("slide", "slides/slide2.xml")]),
        member("ppt/slides/slide1.xml", format!(r#"<p:sld show="0">{}</p:sld>"#, shape("", "hidden"))),
        member("ppt/slides/slide2.xml", format!("<p:sld>{}</p:sld>", shape(r#"<p:ph type="title"/>"#, "Opening"))),
        links("ppt/slides/_rels/slide2.xml.rels", &[("notesSlide", "../notesSlides/notesSlide1.xml")]),
        member("ppt/notesSlides/notesSlide1.xml", format!("<p:notes>{}</p:notes>", shape("", "whispered"))),
        member("ppt/slideLayouts/slideLayout1.xml", format!("<p:sldLayout>{layout}</p:sldLayout>")),
        member("ppt/comments/comment1.xml", "<p:cmLst><p:cm><p:text>objection</p:text></p:cm></p:cmLst>"),
    ];
    office("openxmlformats-officedocument.presentationml.slideshow", member("ppt/presentation.xml", slides), &others)
}

pub fn open_document() -> Vec<Member> {
    let content = "<office:text><text:p>Mid<office:annotation><text:p>remark</text:p></office:annotation>way<text:s/>there</text:p>\
        <table:table><table:table-row><table:table-cell><text:p>left</text:p></table:table-cell>\
        <table:table-cell><text:p>right</text:p></table:table-cell></table:table-row></table:table></office:text>";
    let meta = r#"<office:meta><dc:title>Plan</dc:title><meta:initial-creator>Ada</meta:initial-creator><dc:creator>Bruno</dc:creator>
        <meta:keyword>one</meta:keyword><meta:keyword>two</meta:keyword><meta:editing-duration>P1DT2M</meta:editing-duration>
        <dc:date>2020-01-06T10:00:00.5</dc:date><meta:document-statistic meta:page-count="3"/></office:meta>"#;
    vec![
        member("mimetype", "application/vnd.oasis.opendocument.text"),
        member("content.xml", content),
        member("styles.xml", "<style:footer><text:p>footed</text:p></style:footer>"),
        member("meta.xml", meta),
    ]
}
