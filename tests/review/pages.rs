//! HTML.

use std::collections::BTreeSet;

use crate::exported::{Export, export};
use crate::support::{Scratch, mbox, message, message_with};

/// The files that can be reached from the index. Fails at a link that leads nowhere.
fn reachable(out: &Export) -> BTreeSet<String> {
    let (mut open, mut seen) = (vec!["index.html".to_owned()], BTreeSet::new());
    while let Some(path) = open.pop() {
        assert!(out.files.contains_key(&path), "{path} is linked, but missing");
        if seen.insert(path.clone()) && path.ends_with(".html") {
            let page = url::Url::parse(&format!("file:///{path}")).unwrap();
            for link in out.text(&path).split("<a href=\"").skip(1) {
                let target = page.join(link.split('"').next().unwrap()).unwrap();
                open.push(
                    percent_encoding::percent_decode_str(&target.path()[1..]).decode_utf8().unwrap().into_owned(),
                );
            }
        }
    }
    seen
}

#[test]
fn every_item_and_attachment_can_be_reached_from_the_index_and_nothing_runs() {
    let scratch = Scratch::new();
    let inner = message_with("Inner", &[("deep #1 100%.txt", b"a heron")]);
    let files: [(&str, &[u8]); 2] = [("forwarded.eml", inner.as_bytes()), ("page.html", b"<script>alert(1)</script>")];
    scratch
        .import("ada.mbox", mbox(&[message_with("<script>alert(2)</script>", &files), message("Plain", "A walrus.")]));
    let out = export(&scratch, "*", "html", &[]);
    assert_eq!(reachable(&out), out.files.keys().cloned().collect());
    assert_eq!((out.files.len(), out.only(".html.txt")), (6, "<script>alert(1)</script>"));
    let pages: String = out.files.keys().filter(|name| name.ends_with(".html")).map(|name| out.text(name)).collect();
    assert!(pages.contains("A walrus.") && pages.contains("&lt;script&gt;alert(2)") && !pages.contains("<script"));
    assert!(export(&scratch, "nothing", "html", &[]).only(".html").contains("0 items"));
}

#[test]
fn a_long_index_has_pages_and_any_number_of_workers_writes_the_same() {
    let scratch = Scratch::new();
    scratch.import(
        "ada.mbox",
        mbox(&(0..2100).map(|number| message(&format!("Number {number}"), "Text.")).collect::<Vec<_>>()),
    );
    let out = export(&scratch, "*", "html", &["--workers", "1"]);
    assert_eq!((reachable(&out).len(), out.text("index-2.html").matches("<tr><td>").count()), (2102, 100));

    let other = Scratch::new();
    other.ok(&["import", scratch.path("ada.mbox").to_str().unwrap(), "--workers", "5"]);
    for (format, options) in [("mbox", &[][..]), ("dat", &["--no-files"])] {
        let [one, other] = [(&scratch, "1"), (&other, "3")]
            .map(|(own, workers)| export(own, "*", format, &[options, &["--workers", workers]].concat()));
        assert!(one.files == other.files, "{format}");
    }
}

#[test]
fn an_attachment_is_shown_in_the_charset_that_its_parent_declares() {
    // Unlabelled, these bytes pass for Latin-1.
    let event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDESCRIPTION:price 5 @\nEND:VEVENT\nEND:VCALENDAR";
    let card = "BEGIN:VCARD\nFN:Ada\nNOTE:price 5 @\nEND:VCARD";
    for content in ["<html><body><p>price 5 @</p></body></html>", event, card, "price 5 @"] {
        let bytes: Vec<_> = content.bytes().map(|byte| if byte == b'@' { 0xA4 } else { byte }).collect();
        let mail = message_with("Offer", &[("file", &bytes)]);
        let scratch = Scratch::new();
        scratch.import("ada.eml", mail.replace("application/octet-stream", "text/plain; charset=iso-8859-15"));
        let page = scratch.show(&scratch.only("is:child"), "--html").text();
        assert!(page.contains("price 5 €"), "{page}");
    }
}
