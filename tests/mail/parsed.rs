//! Messages built for a test, and read through the library.

use std::ops::ControlFlow;

use jiff::tz::TimeZone;
use mailkeep::formats::{Context, Part, Reading, mime};
use mailkeep::model::{Digest, Field, Fields, Kind, ProblemCode, Record, RecordId};
use mailkeep::render;

/// One red pixel.
pub const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\xFF\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

pub struct Parsed {
    pub reading: Reading,
    pub children: Vec<Part<'static>>,
}

impl Parsed {
    pub fn exactly(message: &[u8]) -> Parsed {
        crate::support::keep_as_seed("eml", message);
        let mut children = Vec::new();
        let reading = mime::read(message, &Context::default(), &mut |child| {
            let Part { bytes, name, modified, fallback_format, charset, placement, problems } = child;
            let bytes = bytes.into_owned().into();
            children.push(Part { bytes, name, modified, fallback_format, charset, placement, problems });
            ControlFlow::Continue(())
        });
        Parsed { reading, children }
    }

    /// Empty where the field has no value.
    pub fn field(&self, field: Field) -> String {
        self.reading.fields.get(field).map(|value| value.to_string()).unwrap_or_default()
    }

    pub fn words(&self) -> String {
        self.reading.text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn problems(&self) -> Vec<ProblemCode> {
        self.reading.problems.iter().map(|problem| problem.code).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.children.iter().map(|child| child.name.as_deref().unwrap_or_default()).collect()
    }
}

/// Reads a message, which must give the same with CRLF as with LF.
#[track_caller]
pub fn parse(message: impl AsRef<[u8]>) -> Parsed {
    let (lf, crlf) = (Parsed::exactly(message.as_ref()), Parsed::exactly(&with_crlf(message)));
    assert_eq!((&lf.reading.fields, lf.words(), lf.problems()), (&crlf.reading.fields, crlf.words(), crlf.problems()));
    lf
}

pub fn with_crlf(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    bytes.as_ref().split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
}

pub fn base64(bytes: &[u8]) -> String {
    bytes.chunks(57).map(|line| base64_simd::STANDARD.encode_to_string(line) + "\n").collect()
}

/// An entity whose parts each have their headers, a blank line and a body.
pub fn multipart(subtype: &str, parts: &[&str]) -> String {
    let boundary = format!("={subtype}");
    let parts: String = parts.iter().map(|part| format!("--{boundary}\n{part}\n")).collect();
    format!("Content-Type: multipart/{subtype}; boundary=\"{boundary}\"\n\n{parts}--{boundary}--\n")
}

pub fn encoded_part(media_type: &str, bytes: &[u8]) -> String {
    format!("Content-Type: {media_type}\nContent-Transfer-Encoding: base64\n\n{}", base64(bytes))
}

pub fn record(kind: Kind, fields: Fields) -> Record {
    Record {
        id: RecordId { item: 1, path: String::new() },
        kind,
        file_type: "eml".to_owned(),
        mailbox: "ada".to_owned(),
        live: None,
        folders: Vec::new(),
        name: None,
        digest: Digest::of(b""),
        size: 0,
        fields,
        problems: Vec::new(),
    }
}

pub fn page(message: impl AsRef<[u8]>) -> String {
    let fields = Parsed::exactly(message.as_ref()).reading.fields;
    render::page(&record(Kind::Email, fields), &mime::body(message.as_ref(), &Context::default()), &TimeZone::UTC)
}

/// The page of an HTML message that carries `GIF` as `cid:dot@example.org`.
pub fn page_of_html(html: &str) -> String {
    let picture = "Content-ID: <dot@example.org>\n".to_owned() + &encoded_part("image/gif", GIF);
    let body = multipart("related", &[&format!("Content-Type: text/html; charset=utf-8\n\n{html}"), &picture]);
    page("From: Ada <ada@example.org>\nSubject: Offer\n".to_owned() + &body)
}
