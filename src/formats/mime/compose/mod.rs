//! Writes Internet messages, for items that are kept in another format. The same item always gives the same bytes.

mod header;
mod syntax;

pub use self::header::header;
use self::syntax::{bracketed, field, with_file_name};
use crate::formats::{Body, Picture, html};
use crate::model::{Digest, Field, FieldGroup, Fields, Wrapping};

pub const OCTETS: &str = "application/octet-stream";

/// What MIME has no place for, as lines before the body: an appointment's times, a contact's numbers, links.
pub fn details(fields: &Fields, links: impl IntoIterator<Item = String>) -> String {
    let is_detail = |field: Field| {
        matches!(field.group(), FieldGroup::Calendar | FieldGroup::Contact | FieldGroup::Task)
            || matches!(field, Field::StartDate | Field::Company | Field::Manager)
    };
    let values = fields.stored().iter().filter(|(field, _)| is_detail(*field));
    let lines = values.map(|(field, value)| format!("{}: {value}\n", field.name()));
    let details: String = lines.chain(links.into_iter().map(|link| format!("Linked file: {link}\n"))).collect();
    if details.is_empty() { details } else { details + "\n" }
}

/// The text, and the HTML with its pictures. `describe` gives a picture's file name and media type.
pub fn body(details: &str, body: &Body, describe: impl Fn(&Picture) -> (Option<String>, String)) -> Vec<u8> {
    let mut forms = vec![text_leaf("plain", &(details.to_owned() + &body.text))];
    if let Some(html) = &body.html {
        let html = if details.is_empty() { html } else { &with_preface(html, &html::from_text(details)) };
        let mut related = vec![text_leaf("html", html)];
        for picture in &body.pictures {
            let (name, media_type) = describe(picture);
            let mut header = Vec::new();
            field(&mut header, "Content-ID", [bracketed(&picture.content_id)]);
            field(&mut header, "Content-Disposition", with_file_name("inline", name.as_deref()));
            related.push(leaf(&media_type, &picture.bytes, &header));
        }
        forms.push(multipart("related", related));
    }
    multipart("alternative", forms)
}

pub fn attachment_header(name: Option<&str>, content_id: Option<&str>) -> Vec<u8> {
    let mut header = Vec::new();
    field(&mut header, "Content-Disposition", with_file_name("attachment", name));
    field(&mut header, "Content-ID", content_id.map(bracketed));
    header
}

fn with_preface(html: &str, preface: &str) -> String {
    let body = html.to_ascii_lowercase().find("<body");
    let (head, rest) = html.split_at(body.and_then(|at| Some(at + html[at..].find('>')? + 1)).unwrap_or(0));
    format!("{head}{preface}{rest}")
}

/// In quoted-printable, so that the text can be read and searched as it stands.
fn text_leaf(subtype: &str, text: &str) -> Vec<u8> {
    const WIDTH: usize = 72;
    let header =
        format!("Content-Type: text/{subtype}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n");
    let mut out = header.into_bytes();
    for line in text.lines() {
        let mut start = out.len();
        for (at, byte) in line.bytes().enumerate() {
            if out.len() - start > WIDTH {
                out.extend(b"=\r\n");
                start = out.len();
            }
            match byte {
                b' ' if at + 1 < line.len() => out.push(byte),
                b'!'..=b'~' if byte != b'=' => out.push(byte),
                _ => out.extend(format!("={byte:02X}").bytes()),
            }
        }
        out.extend(b"\r\n");
    }
    out
}

pub fn leaf(media_type: &str, content: &[u8], header: &[u8]) -> Vec<u8> {
    let mut out = format!("Content-Type: {media_type}\r\nContent-Transfer-Encoding: base64\r\n").into_bytes();
    out.extend(header.iter().chain(b"\r\n"));
    append_base64(&mut out, content);
    out
}

pub fn append_base64(out: &mut Vec<u8>, bytes: &[u8]) {
    Wrapping::Base64 { width: 76, crlf: true }.append(bytes, out);
    out.extend(b"\r\n");
}

/// One part needs no wrapper. The boundary is a hash of the parts, so that none of them can hold it.
pub fn multipart(subtype: &str, mut parts: Vec<Vec<u8>>) -> Vec<u8> {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let digests: Vec<u8> = parts.iter().flat_map(|part| Digest::of(part).0).collect();
    let boundary = format!("=_{}", hex::encode(&Digest::of(&digests).0[..16]));
    let mut out = format!("Content-Type: multipart/{subtype};\r\n boundary=\"{boundary}\"\r\n").into_bytes();
    for part in parts {
        out.extend(format!("\r\n--{boundary}\r\n").bytes());
        out.extend(part);
    }
    out.extend(format!("\r\n--{boundary}--\r\n").bytes());
    out
}
