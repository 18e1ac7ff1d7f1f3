use std::ops::ControlFlow;

use mailkeep::formats::{Context, Format, mime};
use mailkeep::model::{Digest, Field, Inclusion, ProblemCode};

use crate::parsed::{GIF, Parsed, encoded_part, multipart, parse, with_crlf};
use crate::support::{message, message_with};

#[test]
fn file_names_are_read_in_every_form() {
    let cases = [
        ("filename=\n \"a b.txt\"", "a b.txt"),
        ("filename=a b.txt; size=1", "a b.txt"),
        ("size=1 FILENAME=\"a;\\\"b\\\".txt\"", "a;\"b\".txt"),
        ("filename=\"C:\\tmp\\a.txt\"", "C:\\tmp\\a.txt"),
        ("filename=\"=?utf-8?Q?caf=C3=A9?=\n =?utf-8?Q?.txt?=\"", "café.txt"),
        ("filename=cafe.txt; filename*=iso-8859-1'fr'caf%E9.txt", "café.txt"),
        ("filename*1*=%A9; filename*0*=utf-8''caf%C3;\n filename*2=\" 100%.txt\"", "café 100%.txt"),
    ];
    for (parameters, name) in cases {
        assert_eq!(
            parse(format!("Content-Disposition: attachment; {parameters}\n\nx")).names(),
            [name],
            "{parameters}"
        );
    }
    assert_eq!(parse("Content-Type: application/pdf; name=\n a.pdf\n\nx").names(), ["a.pdf"]);
}

#[test]
fn an_attachments_place_in_its_message_can_be_proven() {
    let content: Vec<u8> = (0..=255).cycle().take(1000).collect();
    let attached = format!("Content-Type: message/rfc822\n\n{}", message("Inner", "text"));
    let outer = multipart("mixed", &[&encoded_part("application/octet-stream", &content), &attached]);
    for outer in [with_crlf(&outer), outer.into_bytes()] {
        let children = Parsed::exactly(&outer).children;
        assert_eq!((children.len(), &*children[0].bytes), (2, &*content));
        for child in children {
            let digest = Digest::of(&child.bytes);
            assert!(Inclusion::prove(&child.placement.unwrap(), &outer, &child.bytes, digest).is_some());
        }
    }
}

#[test]
fn attached_messages_are_children_and_listed_by_subject() {
    let parsed = parse(multipart("digest", &[&format!("\n{}", message("Inner", "secret"))]));
    assert_eq!(parsed.children[0].fallback_format, Some(Format::Mime));
    assert_eq!([parsed.field(Field::Attachments), parsed.words()], ["Inner", ""]);
}

#[test]
fn a_file_that_is_labelled_as_text_is_still_an_attachment() {
    let parsed = parse(encoded_part("text/plain", b"%PDF-1.4 ..."));
    assert_eq!((parsed.children.len(), &*parsed.words()), (1, ""));
}

#[test]
fn a_piece_of_a_split_message_says_that_it_was_not_read() {
    let parsed = parse("Content-Type: message/partial; id=1; number=2\n\nQUJD\n");
    assert_eq!((parsed.children.len(), parsed.problems()), (1, vec![ProblemCode::Unsupported]));
}

#[test]
fn uuencoded_files_are_attachments() {
    let file = "begin 644 cat.txt\n#0V%T\n`\nend\n";
    let in_text = parse(format!("Subject: old\n\nbefore\n{file}begin 100 days from now\nafter\n"));
    assert_eq!((in_text.names(), &*in_text.children[0].bytes), (vec!["cat.txt"], &b"Cat"[..]));
    assert_eq!(in_text.words(), "before begin 100 days from now after");
    let as_part = parse(format!("Content-Type: image/gif\nContent-Transfer-Encoding: x-uuencode\n\n{file}"));
    assert_eq!(&*as_part.children[0].bytes, b"Cat");
}

#[test]
fn after_a_limit_no_more_children_come_but_all_are_listed() {
    let mut offered = 0;
    let message = message_with("Three", &[("a", GIF), ("b", GIF), ("empty", b"")]);
    let reading = mime::read(message.as_bytes(), &Context::default(), &mut |_| {
        offered += 1;
        ControlFlow::Break(())
    });
    assert_eq!((offered, reading.fields.text(Field::Attachments)), (1, Some("a; b; empty")));
}

#[test]
fn parts_that_are_nested_without_end_stop_at_a_limit() {
    let level =
        |number| format!("Content-Type: multipart/mixed; boundary=b{number}\n\n--b{number}\n\ntop\n--b{number}\n");
    let parsed = parse((0..2000).map(level).collect::<String>());
    assert!(parsed.problems().contains(&ProblemCode::Limit) && parsed.words().starts_with("top"));
}

fn emlx(message: &str, flags: u32) -> String {
    let properties = format!("<dict>\n<key>flags</key>\n<integer>{flags}</integer></dict>");
    format!("{:<10}\n{message}<?xml version=\"1.0\"?>\n<plist>{properties}</plist>\n", message.len())
}

#[test]
fn an_emlx_file_gives_its_message_and_its_flags() {
    let (message, read_and_flagged) = (message("Apple", "pear"), 17);
    let file = emlx(&message, read_and_flagged);
    let split = mime::split_emlx(file.as_bytes()).unwrap();
    assert_eq!((&file[split.message], split.is_partial), (&*message, false));
    let reading = mime::read_emlx(file.as_bytes(), &Context::default(), &mut |_| ControlFlow::Continue(()));
    assert_eq!(reading.text, "pear\n");
    assert_eq!(
        [Field::UnRead, Field::Flagged].map(|flag| reading.fields.get(flag)),
        [false, true].map(|on| Some(on.into()))
    );
}

#[test]
fn an_emlx_file_is_shown_with_its_formatting() {
    let file = emlx("Content-Type: text/html\n\n<b>pear</b>\n", 0);
    let body = mailkeep::formats::body(Format::Emlx, file.as_bytes(), &Context::default());
    assert!(body.and_then(|body| body.html).unwrap().contains("<b>pear</b>"));
}

#[test]
fn an_emlx_file_that_lacks_bytes_or_parts_is_partial() {
    let whole = emlx(&message("Apple", "pear"), 0);
    assert!(mime::split_emlx(&whole.as_bytes()[..80]).unwrap().is_partial);
    let left_out =
        multipart("mixed", &["\ntext", "Content-Type: image/gif; name=a.gif\nX-Apple-Content-Length: 900\n"]);
    assert!(mime::split_emlx(emlx(&left_out, 0).as_bytes()).unwrap().is_partial);
    let parsed = parse(left_out);
    assert_eq!((parsed.problems(), parsed.names()), (vec![ProblemCode::Partial], vec!["a.gif"]));
}
