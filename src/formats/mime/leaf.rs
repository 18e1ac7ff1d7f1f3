//! A part that has no parts: a piece of the body, or an attachment.

use std::borrow::Cow;

use super::bytes::{is_blank, is_like, lines, starts_like};
use super::head::{Head, Name};
use super::parameters::Parameterized;
use super::text::{self, Purpose};
use super::transfer::Transfer;
use super::uuencode;
use super::walk::{Position, Walk};
use crate::formats::binary::range_within;
use crate::formats::{Body, Format, Part, Picture, container, html};
use crate::model::{Placement, Problem, ProblemCode};

const MESSAGES: &[&str] = &["message/rfc822", "message/global", "message/news"];
const REPORTS: &[&str] = &[
    "message/delivery-status",
    "message/global-delivery-status",
    "message/disposition-notification",
    "message/feedback-report",
    "message/external-body",
    "text/rfc822-headers",
    "application/pgp",
];
/// PDF, the compound files of Office, TNEF, PNG and JPEG.
const DOCUMENT_MARKS: &[&[u8]] = &[b"%PDF-", b"\xD0\xCF\x11\xE0", b"\x78\x9F\x3E\x22", b"\x89PNG", b"\xFF\xD8\xFF"];

impl Walk<'_, '_> {
    pub fn leaf(&mut self, head: &Head, media: Parameterized, position: Position) -> Body {
        let disposition = Parameterized::new(head.get(Name::Disposition));
        let transfer = Transfer::named(head.get(Name::TransferEncoding));
        let content = transfer.decode(head.body);
        let mut part = Part {
            name: disposition.text("filename", &mut self.decoder).or_else(|| media.text("name", &mut self.decoder)),
            charset: media.charset(),
            bytes: content.bytes,
            ..Part::default()
        };
        if content.is_damaged {
            part.problems.push(Problem::new(ProblemCode::Corrupt, "its transfer encoding is damaged"));
        }
        if head.get(Name::AppleLength).is_some_and(|length| length != b"0") && is_blank(&part.bytes) {
            self.note(ProblemCode::Partial, "Apple Mail left some of its parts out of this file");
            part.bytes = Cow::default();
            part.problems.push(Problem::new(ProblemCode::Partial, "Apple Mail left it out of the message's file"));
        }
        if media.is("message/partial") {
            self.note(
                ProblemCode::Unsupported,
                "it is one piece of a message that was split, and pieces are not joined",
            );
        }
        let is_message = MESSAGES.iter().any(|own| media.is(own)) || position.is_in_digest && media.value.is_empty();
        let is_inline = !disposition.is("attachment") && (part.name.is_none() || position.is_alternative);
        let mut body = if is_inline && !is_message && is_body_text(media) && !is_document(&part.bytes) {
            self.body_text(part, media)
        } else {
            part.fallback_format = if is_message { Some(Format::Mime) } else { declared_format(media) };
            part.modified = disposition.get("modification-date").and_then(|date| super::date::parse(&date));
            part.placement = range_within(self.whole, head.body).and_then(|range| match transfer {
                Transfer::Identity => Some(Placement::Verbatim(range)),
                Transfer::Base64 => Some(Placement::Base64(range)),
                _ => None,
            });
            self.note_meeting(media);
            match self.unwrap(&part, media, position) {
                Some(body) => body,
                None if self.purpose == Purpose::Display => self.picture(part, head, disposition.is("inline")),
                None => self.attach(part),
            }
        };
        text::append(&mut body, self.loose(&content.stray));
        self.has_body |= !text::is_empty(&body);
        body
    }

    fn body_text(&mut self, part: Part, media: Parameterized) -> Body {
        if part.problems.iter().any(|problem| problem.code == ProblemCode::Corrupt) {
            self.note(ProblemCode::Corrupt, "the transfer encoding of its body is damaged");
        }
        let is_html = media.is("text/html");
        let charset = part.charset.as_deref().or_else(|| is_html.then(|| html::declared_charset(&part.bytes))?);
        if let Some(charset) = charset {
            self.decoder.note_body_charset(charset);
        }
        if is_html {
            return self.purpose.html(&self.decoder.decode(&part.bytes, charset));
        }
        if text::holds_pgp_message(&part.bytes) {
            self.note(ProblemCode::Encrypted, "its text holds a message that is encrypted with OpenPGP");
        }
        if media.starts_like("message/") {
            self.note_delivery(&part.bytes);
        }
        let bytes = self.without_uuencoded_files(&part.bytes);
        let decoded = self.decoder.decode(&bytes, charset);
        match media {
            _ if is_enriched(media) => self.purpose.html(&text::enriched_to_html(&decoded)),
            _ if media.has("delsp", "yes") && media.has("format", "flowed") => text::plain(text::unflow(&decoded)),
            _ => text::plain(decoded),
        }
    }

    fn without_uuencoded_files<'b>(&mut self, mut rest: &'b [u8]) -> Cow<'b, [u8]> {
        let mut kept = Vec::new();
        while let Some(file) = uuencode::first_in(rest) {
            kept.extend_from_slice(&rest[..file.range.start]);
            rest = &rest[file.range.end..];
            let name = Some(self.decoder.header(file.name));
            let problem = (!file.is_whole).then(|| Problem::new(ProblemCode::Corrupt, "its uuencoding is cut short"));
            let part = Part { bytes: file.bytes.into(), name, problems: Vec::from_iter(problem), ..Part::default() };
            if self.tnef(&part).is_none() {
                self.attach(part);
            }
        }
        if kept.is_empty() { rest.into() } else { [&kept, rest].concat().into() }
    }

    /// An attachment adds nothing to the body.
    pub fn attach(&mut self, part: Part) -> Body {
        if part.name.is_some() || !is_blank(&part.bytes) || !part.problems.is_empty() {
            let is_message = part.fallback_format == Some(Format::Mime);
            let subject = || is_message.then(|| Head::of_message(&part.bytes).get(Name::Subject))?;
            let label = part.name.clone().or_else(|| Some(self.decoder.header(subject()?)));
            self.emit(part, label);
        }
        Body::default()
    }

    /// A picture for the HTML to refer to. One that nothing can refer to is shown where it stands, if it asks to be.
    fn picture(&mut self, part: Part, head: &Head, is_inline: bool) -> Body {
        let mut body = Body::default();
        let names = [Name::ContentId, Name::Location].into_iter().filter_map(|name| head.get(name));
        let mut ids: Vec<_> = names.map(|id| self.decoder.header(id).replace(['<', '>'], "")).collect();
        let is_picture = Parameterized::new(head.get(Name::ContentType)).starts_like("image/");
        if ids.is_empty() && is_inline && is_picture {
            self.attachment_count += 1;
            ids.push(format!("inline.{}", self.attachment_count));
            body.html = Some(format!("<div><img src=\"cid:{}\"></div>", ids[0]));
        }
        ids.extend(part.name.filter(|_| is_picture));
        body.pictures.extend(ids.into_iter().map(|content_id| Picture { content_id, bytes: part.bytes.to_vec() }));
        body
    }

    fn note_meeting(&mut self, media: Parameterized) {
        if !media.is("text/calendar") {
            return;
        }
        if media.has("method", "request") {
            self.note_class("IPM.Schedule.Meeting.Request");
        } else if media.has("method", "cancel") {
            self.note_class("IPM.Schedule.Meeting.Canceled");
        }
    }

    fn note_delivery(&mut self, status: &[u8]) {
        let Some(line) = lines(status).find(|line| starts_like(line, "action:")) else { return };
        self.note_class(match line["action:".len()..].trim_ascii() {
            action if starts_like(action, "fail") => "REPORT.IPM.Note.NDR",
            action if is_like(action, "delayed") => "REPORT.IPM.Note.Delayed.DR",
            _ => "REPORT.IPM.Note.DR",
        });
    }
}

/// A media type that is missing or makes no sense means plain text.
fn is_body_text(media: Parameterized) -> bool {
    media.starts_like("text/plain")
        || media.is("text/html")
        || is_enriched(media)
        || !media.value.contains(&b'/')
        || REPORTS.iter().any(|own| media.is(own))
}

fn is_enriched(media: Parameterized) -> bool {
    media.is("text/enriched") || media.is("text/richtext")
}

fn is_document(bytes: &[u8]) -> bool {
    DOCUMENT_MARKS.iter().any(|mark| bytes.starts_with(mark)) || container::detect(bytes).is_some()
}

fn declared_format(media: Parameterized) -> Option<Format> {
    match media {
        _ if media.is("text/calendar") => Some(Format::ICalendar),
        _ if media.starts_like("text/") && media.value.to_ascii_lowercase().ends_with(b"html") => Some(Format::Html),
        _ => None,
    }
}
