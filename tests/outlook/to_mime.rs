//! Any Outlook item as an Internet message.

use mailkeep::engine::demo::samples;
use mailkeep::formats::outlook::mapi::{Attachment, Message, keys};
use mailkeep::formats::outlook::{to_mime, write_msg};
use mailkeep::formats::{Context, Format, mime};
use mailkeep::model::Field;

use crate::fixture::{attaching, mail, noise, read};

fn converted(message: &Message) -> Vec<u8> {
    to_mime(&write_msg(message), &Context::default()).unwrap()
}

#[test]
fn mail_keeps_its_people_bodies_pictures_and_attachments() {
    let name = "Übersicht über die Kosten für das nächste Geschäftsjahr; \"final\".bin";
    let mut picture = Attachment::file("logo.png", noise(1, 300));
    picture.properties.set(keys::ATTACH_CONTENT_ID, "logo@example.org");
    let mut message = mail("Grüße aus 東京, and a subject that is long enough to be folded twice over", "Plain words.");
    message.add_recipient(2, "Müller, Jörg", "joerg@example.org");
    message.properties.set(keys::HTML, b"<p>Plain words.</p><img src=\"cid:logo@example.org\">".to_vec());
    message.attachments =
        vec![picture, Attachment::file(name, noise(2, 5000)), Attachment::message(mail("inner", "Deep."))];
    let (bytes, context) = (converted(&message), Context::default());
    assert!(bytes.is_ascii() && bytes.split(|&byte| byte == b'\n').all(|line| line.len() <= 100));

    let ((before, _), (after, parts)) =
        (read(Format::Msg, &write_msg(&message), &context), read(Format::Mime, &bytes, &context));
    for field in
        [Field::MailSubject, Field::MailFrom, Field::MailTo, Field::MailCC, Field::SentOn, Field::AttachmentCount]
    {
        assert_eq!(after.fields.get(field), before.fields.get(field), "{field:?}");
    }
    assert_eq!((after.text.trim(), after.problems), ("Plain words.", Vec::new()));
    assert_eq!((parts[1].name.as_deref(), &*parts[1].bytes), (Some(name), &noise(2, 5000)[..]));
    assert_eq!(read(Format::Mime, &parts[2].bytes, &context).0.text.trim(), "Deep.");
    assert_eq!(mime::body(&bytes, &context).pictures[0].bytes, noise(1, 300));
}

#[test]
fn transport_headers_are_kept_but_for_those_about_the_content() {
    let mut message = mail("routed", "Hello.");
    let headers =
        "Received: from a\r\n\tby b\r\nContent-Type: application/ms-tnef;\r\n name=x\r\nTo: list@example.org\r\n\r\n";
    message.properties.set(keys::TRANSPORT_HEADERS, headers);
    let text = String::from_utf8(converted(&message)).unwrap();
    assert!(text.starts_with("Received: from a\r\n\tby b\r\nTo: list@example.org\r\nFrom: "), "{text}");
    assert!(!text.contains("tnef") && !text.contains("bruno@"), "{text}");
}

#[test]
fn text_from_an_item_cannot_add_a_header_and_no_address_is_invented() {
    let evil = "x\r\nBcc: eve@example.org";
    let mut message = attaching(mail(evil, "Hello."), Attachment::file(evil, &b"data"[..]));
    message.set_sender("Lee Park", "/O=ACME/CN=LPARK");
    message.add_recipient(1, evil, "kim@example.org");
    message.properties.set(keys::INTERNET_MESSAGE_ID, evil);
    let text = String::from_utf8(converted(&message)).unwrap();
    assert!(!text.contains("\nBcc") && text.starts_with("From: \"Lee Park\" <\"/O=ACME/CN=LPARK\">\r\n"), "{text}");
}

#[test]
fn what_mime_has_no_place_for_stands_before_the_body() {
    let context = Context::default();
    let texts =
        samples().into_iter().map(|(_, msg)| read(Format::Mime, &to_mime(&msg, &context).unwrap(), &context).0.text);
    let all: String = texts.collect();
    for words in
        ["five years", "Location: Pier 7", "Mobile: +1 202 555 0178", "Status: In progress", "Members: Ada", "Dock 2"]
    {
        assert!(all.contains(words), "{words}");
    }
}

#[test]
fn any_body_comes_back_unchanged_from_short_lines_of_ascii() {
    let body = format!("a=b, =41 and a space at the end \n\n{}\n\tlast\n", "Grüße aus 東京 ".repeat(30));
    let bytes = converted(&mail("text", &body));
    assert!(bytes.is_ascii() && bytes.split(|&byte| byte == b'\n').all(|line| line.len() <= 77));
    assert_eq!(read(Format::Mime, &bytes, &Context::default()).0.text.replace("\r\n", "\n"), body);
}
