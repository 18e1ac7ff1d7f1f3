//! CSV, DAT and XML.

use std::io::{Cursor, Write};

use mailkeep::formats::outlook::mapi::{Attachment, keys};
use mailkeep::model::Digest;

use crate::exported::{column, export, rows};
use crate::outlook::{PLAIN, attaching, inbox, mail};
use crate::support::{Scratch, mbox, message, message_with};
use crate::{encoded_word, id};

fn office() -> Scratch {
    let scratch = Scratch::new();
    let offer = message_with("Offer", &[("terms.txt", b"a heron"), ("price.csv", b"a,b\n1,2\n")]);
    scratch.write("ada/Inbox/Projects.mbox", mbox(&[message("Hello", "First."), offer, message("Bye", "Last.")]));
    scratch.ok(&["import", "ada"]);
    scratch
}

fn docx(text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let types = r#"<Types><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"#;
    let links = r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#;
    let document = format!(
        r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#
    );
    for (name, xml) in [("[Content_Types].xml", types), ("_rels/.rels", links), ("word/document.xml", &document)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_hit_in_an_attachment_brings_its_whole_family_with_natives_and_text() {
    let scratch = office();
    let out = export(&scratch, "heron", "dat", &["--prefix", "ACME-", "--first-number", "41"]);
    assert!(out.text("export.dat").starts_with("\u{FEFF}þControlNumberþ\u{14}þ"));
    let rows = out.dat();
    assert_eq!(column(&rows, "ControlNumber"), ["ACME-00000041", "ACME-00000042", "ACME-00000043"]);
    assert_eq!(column(&rows, "ParentControlNumber"), ["", "ACME-00000041", "ACME-00000041"]);
    assert_eq!(
        (column(&rows, "BegAttach"), column(&rows, "EndAttach")),
        (vec!["ACME-00000041"; 3], vec!["ACME-00000043"; 3])
    );
    assert_eq!(
        [&rows[0]["Custodian"], &rows[0]["Folder"], &rows[0]["SentOn"]],
        ["ada", "Inbox\\Projects", "01/06/2020 10:00:00"]
    );
    assert_eq!(rows[1]["NativePath"], "natives\\0001\\ACME-00000042.txt");
    for row in &rows {
        assert_eq!(Digest::of(out.text(&row["NativePath"]).as_bytes()).to_string(), row["SHA256"]);
    }
    assert!(
        out.text(&rows[0]["TextPath"]).contains("Subject: Offer\n")
            && out.text(&rows[0]["TextPath"]).contains("Attached.")
    );
    assert_eq!(out.text(&rows[1]["TextPath"]).trim_end(), "\u{FEFF}a heron");
    assert_eq!((out.files.len(), out.exceptions.len()), (7, 0));
}

#[test]
fn a_document_in_a_message_in_a_message_is_exported_as_one_family() {
    for has_method in [true, false] {
        let plan = docx("heron");
        let mut inner =
            Attachment::message(attaching(mail("B", "The plan."), Attachment::file("plan.docx", plan.clone())));
        if !has_method {
            inner.properties.remove(&keys::ATTACH_METHOD);
        }
        let scratch = Scratch::new();
        scratch
            .import("ada.pst", inbox(PLAIN, &[mail("Other", "Not this."), attaching(mail("A", "See below."), inner)]));
        assert_eq!(scratch.only("heron")["name"], "plan.docx");
        let out = export(&scratch, "heron", "csv", &["--fields", "Id,ParentId,MailSubject,IsMatch,NativePath"]);
        let rows = out.csv();
        assert_eq!((column(&rows, "MailSubject"), column(&rows, "IsMatch")), (vec!["A", "B", ""], vec!["N", "N", "Y"]));
        assert_eq!(column(&rows, "ParentId"), ["", &rows[0]["Id"], &rows[1]["Id"]]);
        assert_eq!(out.files[&rows[2]["NativePath"]], plan);

        let again = Scratch::new();
        again.import("a.eml", export(&scratch, "heron", "eml", &[]).only(".eml"));
        assert_eq!((again.count("*"), id(&again.only("heron")).matches('.').count()), (3, 2));
    }
}

#[test]
fn fields_names_zone_date_format_and_delimiter_are_the_users() {
    let scratch = office();
    scratch.write("bruno/cur/1:2,S", message("Seen", "Read."));
    let fields = " mailsubject = Betreff, SentOn=Tag ,SentOn.Time,UnRead,";
    let options = [
        "--fields",
        fields,
        "--timezone",
        "Asia/Tokyo",
        "--date-format",
        "DD.MM.YYYY",
        "--delimiter",
        ";",
        "--no-files",
    ];
    scratch.ok(&["import", "bruno"]);
    let out = export(&scratch, "mailbox:bruno", "csv", &options);
    assert_eq!(
        out.text("export.csv"),
        "\"Betreff\";\"Tag\";\"SentOn.Time\";\"UnRead\"\r\n\"Seen\";\"06.01.2020\";\"19:00:00\";\"N\"\r\n"
    );
    assert_eq!(out.files.len(), 1);
    let date = |options: &[&str]| export(&scratch, "Hello", "csv", options).csv()[0]["DocDate"].clone();
    assert_eq!(date(&[]), "2020-01-06T10:00:00Z");
    assert_eq!(date(&["--timezone", "Europe/Berlin"]), "2020-01-06T11:00:00+01:00");
    assert_eq!(date(&["--date-format", "MM/DD/YYYY HH:MM:SS"]), "01/06/2020 10:00:00");
    let tabs = export(&scratch, "Hello", "csv", &["--delimiter", "tab", "--bom"]);
    assert_eq!(rows(tabs.text("export.csv").strip_prefix('\u{FEFF}').unwrap(), '\t', '"')[0]["MailSubject"], "Hello");
}

#[test]
fn profiles_follow_their_platforms() {
    let scratch = office();
    let nuix = export(&scratch, "Offer", "dat", &["--profile", "nuix"]);
    assert!(nuix.text("export.dat").starts_with("þDOCIDþ\u{14}þPARENT_DOCIDþ"));
    let row = &nuix.dat()[1];
    assert!(row.keys().all(|heading| *heading == heading.to_uppercase()));
    assert_eq!([nuix.text(&row["ITEMPATH"]), nuix.text(&row["TEXTPATH"]).trim_end()], ["a heron"; 2]);
    let relativity = export(&scratch, "Offer", "dat", &["--profile", "relativity"]);
    assert!(relativity.text("export.dat").starts_with("\u{FEFF}þControl Numberþ"));
    assert_eq!(column(&relativity.dat(), "Group Identifier"), ["MK00000001"; 3]);
}

#[test]
fn xml_links_each_record_to_its_parent_and_its_file() {
    let scratch = office();
    let (item, child) = (scratch.only("subject:Offer"), scratch.only("heron"));
    let out = export(&scratch, "heron", "xml", &["--fields", "MailSubject,Name=File"]);
    let record = format!(
        "<record id=\"{}\" parentId=\"{}\" file=\"natives/0001/MK00000002.txt\">\n    <field name=\"File\">terms.txt</field>\n  </record>",
        id(&child),
        id(&item)
    );
    assert!(out.text("export.xml").contains(&record), "{}", out.text("export.xml"));
    assert_eq!(out.text("export.xsd"), include_str!("../../assets/export.xsd"));
}

#[test]
fn the_other_side_gets_no_tags_or_notes_unless_they_are_asked_for() {
    let scratch = office();
    scratch.ok(&["tag", "add", "damning", "Hello"]);
    scratch.ok(&["note", "add", id(&scratch.only("Hello")), "damning indeed"]);
    for format in ["csv", "dat", "xml", "html", "eml"] {
        let files = export(&scratch, "Hello", format, &[]).files;
        assert!(files.values().all(|bytes| memchr::memmem::find(bytes, b"damning").is_none()), "{format}");
    }
    let row = &export(&scratch, "Hello", "csv", &["--fields", "Tags,Notes"]).csv()[0];
    assert!(row["Tags"] == "damning" && row["Notes"].ends_with(": damning indeed"));
}

pub const HOSTILE: [&str; 7] = [
    "=cmd|' /C calc'!A0",
    "+1+1",
    "-2+3",
    "@SUM(1)",
    "a,b;\"c\" <d> & ]]>",
    "þorn\u{14}Acme®",
    "bell\u{7}nul\0end\u{FFFF}",
];

pub fn hostile() -> Scratch {
    let scratch = Scratch::new();
    let mut messages: Vec<_> = HOSTILE.iter().map(|subject| mail(subject, "Text.")).collect();
    messages.push(mail("one\r\ntwo\nthree\rfour", "Text."));
    scratch.import("ada.pst", inbox(PLAIN, &messages));
    scratch.import("bruno.mbox", mbox(&[message(&encoded_word("=1+1"), "Text.")]));
    scratch
}

#[test]
fn mail_stays_text() {
    let scratch = hostile();
    let csv = export(&scratch, "*", "csv", &[]).csv();
    let subjects = column(&csv, "MailSubject");
    assert_eq!(subjects[..5], ["'=cmd|' /C calc'!A0", "'+1+1", "'-2+3", "'@SUM(1)", HOSTILE[4]]);
    assert_eq!(subjects[6..], ["bell\u{FFFD}nul\u{FFFD}end\u{FFFD}", "one\r\ntwo\nthree\rfour", "'=1+1"]);

    let out = export(&scratch, "*", "dat", &["--fields", "Id,MailSubject"]);
    assert_eq!(out.text("export.dat").lines().map(|line| line.matches('\u{14}').count()).collect::<Vec<_>>(), [1; 10]);
    let dat = out.dat();
    assert_eq!([&dat[5]["MailSubject"], &dat[7]["MailSubject"]], ["þorn\u{FFFD}Acme(R)", "one®two®three®four"]);
    assert!(out.exceptions.len() == 2 && out.exceptions.iter().all(|line| line.starts_with(&dat[5]["Id"])));

    let xml = export(&scratch, "*", "xml", &[]);
    assert!(xml.text("export.xml").contains(">a,b;&quot;c&quot; &lt;d&gt; &amp; ]]&gt;<"));
    assert!(!xml.text("export.xml").contains(|letter: char| letter.is_control() && letter != '\n'));
}

#[test]
fn a_wrong_choice_is_refused_before_anything_is_written() {
    let scratch = office();
    for (format, option, value, hint) in [
        ("csv", "--fields", "MailSubjekt", "did you mean `MailSubject`"),
        ("csv", "--fields", "Name=A,Size=a", "two columns"),
        ("csv", "--fields", " , ", "empty"),
        ("csv", "--delimiter", "\"", "one character"),
        ("csv", "--date-format", "%!", "no date format"),
        ("csv", "--date-format", "dd/mm/yyyy", "no date format"),
        ("dat", "--prefix", "../x", "letters and digits"),
        ("dat", "--delimiter", ";", "is for csv"),
        ("mbox", "--fields", "Name", "not for mbox"),
        ("html", "--timezone", "Mars/Olympus", "no time zone"),
    ] {
        let refusal = scratch.run(&["export", "*", "--format", format, "--out", "out", option, value]).exits(2);
        assert!(refusal.stderr.contains(hint), "{}", refusal.stderr);
        assert!(!scratch.path("out").exists());
    }
}
