//! An item as an Internet message (MS-OXCMAIL). The same item always gives the same bytes.

use std::collections::HashSet;

use jiff::tz::TimeZone;

use super::Item;
use super::mime_header::{addresses, bracketed, field, with_file_name, words};
use crate::formats::outlook::mapi::{Attachment, Object, keys};
use crate::formats::{Body, html};
use crate::model::{Digest, Field, FieldGroup, Fields, Role, Wrapping, document_date};

const OCTETS: &str = "application/octet-stream";

impl Item<'_> {
    pub fn to_mime(&self) -> Vec<u8> {
        let fields = self.fields();
        let mut out = self.mime_header(&fields);
        match self.smime_entity() {
            Some(entity) => out.extend_from_slice(&entity),
            None => out.extend(self.mime_content(&fields)),
        }
        out
    }

    /// The transport headers, but for those about the content; and whatever they lack, from the properties.
    fn mime_header(&self, fields: &Fields) -> Vec<u8> {
        let (mut out, mut present) = (Vec::new(), HashSet::new());
        let mut is_kept = false;
        for line in self.transport_headers().unwrap_or_default().lines() {
            if !line.starts_with([' ', '\t']) {
                let name = line.split_once(':').map_or("", |(name, _)| name).to_ascii_lowercase();
                let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
                // A subject can be edited after delivery.
                is_kept = is_name && !name.starts_with("content-") && !["mime-version", "subject"].contains(&&*name);
                present.extend(is_kept.then_some(name));
            }
            if is_kept && !line.trim().is_empty() {
                out.extend(line.bytes().filter(|byte| !b"\r\0".contains(byte)).chain(*b"\r\n"));
            }
        }
        for (name, words) in self.header_fields(fields) {
            if !present.contains(&name.to_ascii_lowercase()) {
                field(&mut out, name, words);
            }
        }
        out
    }

    fn header_fields(&self, fields: &Fields) -> Vec<(&'static str, Vec<String>)> {
        let text = |field| fields.text(field).map(words).unwrap_or_default();
        let ids = |field| fields.text(field).into_iter().flat_map(|ids| ids.split("; ")).map(bracketed).collect();
        let date = fields.time(Field::SentOn).or_else(|| Some(document_date(self.kind(), fields)?.0));
        let thread = self.properties.bytes(&keys::CONVERSATION_INDEX);
        vec![
            ("From", addresses(fields.parties_in(Role::From))),
            ("To", addresses(fields.parties_in(Role::To))),
            ("Cc", addresses(fields.parties_in(Role::Cc))),
            ("Bcc", addresses(fields.parties_in(Role::Bcc))),
            ("Reply-To", addresses(&self.reply_to())),
            ("Subject", text(Field::MailSubject)),
            ("Date", Vec::from_iter(date.map(|date| date.format("%a, %d %b %Y %H:%M:%S +0000", &TimeZone::UTC)))),
            ("Message-ID", ids(Field::MessageID)),
            ("In-Reply-To", ids(Field::InReplyTo)),
            ("References", ids(Field::References)),
            ("Thread-Topic", text(Field::ConversationTopic)),
            ("Thread-Index", Vec::from_iter(thread.map(|index| base64_simd::STANDARD.encode_to_string(index)))),
            ("Importance", text(Field::Priority)),
            ("Sensitivity", text(Field::Sensitivity)),
            ("Keywords", text(Field::Category)),
            ("X-Message-Class", text(Field::MessageType)),
            ("MIME-Version", words("1.0")),
        ]
    }

    fn mime_content(&self, fields: &Fields) -> Vec<u8> {
        let Body { html, text, pictures } = self.body();
        let text = if text.is_empty() { self.body_text() } else { text };
        let details = self.details(fields);
        let mut forms = vec![text_leaf("plain", &(details.clone() + &text))];
        let mut shown: HashSet<_> = pictures.iter().map(|picture| picture.content_id.clone()).collect();
        if let Some(html) = html {
            let html = if details.is_empty() { html } else { with_preface(&html, &html::from_text(&details)) };
            let mut related = vec![text_leaf("html", &html)];
            let named: Vec<_> = self.message.attachments.iter().map(|file| (self.content_id(file), file)).collect();
            for picture in &pictures {
                let file = named.iter().find(|(id, _)| id.as_ref() == Some(&picture.content_id)).map(|(_, file)| *file);
                let mut header = Vec::new();
                field(&mut header, "Content-ID", [bracketed(&picture.content_id)]);
                let name = file.and_then(|file| self.name_of(file));
                field(&mut header, "Content-Disposition", with_file_name("inline", name.as_deref()));
                related.push(leaf(&file.map_or(OCTETS.to_owned(), media_type), &picture.bytes, &header));
            }
            forms.push(multipart("related", related));
        }
        let attached =
            self.message.attachments.iter().filter(|file| {
                self.link_of(file).is_none() && !self.content_id(file).is_some_and(|id| shown.remove(&id))
            });
        let body = multipart("alternative", forms);
        multipart("mixed", [body].into_iter().chain(attached.map(|file| self.mime_attachment(file))).collect())
    }

    /// What MIME has no place for, as lines before the body: an appointment's times, a contact's numbers, links.
    fn details(&self, fields: &Fields) -> String {
        let is_detail = |field: Field| {
            matches!(field.group(), FieldGroup::Calendar | FieldGroup::Contact | FieldGroup::Task)
                || matches!(field, Field::StartDate | Field::Company | Field::Manager)
        };
        let values = fields.stored().iter().filter(|(field, _)| is_detail(*field));
        let links = self.message.attachments.iter().filter_map(|attachment| self.link_of(attachment));
        let lines = values.map(|(field, value)| format!("{}: {value}\n", field.name()));
        let details: String = lines.chain(links.map(|link| format!("Linked file: {link}\n"))).collect();
        if details.is_empty() { details } else { details + "\n" }
    }

    fn mime_attachment(&self, attachment: &Attachment) -> Vec<u8> {
        let mut header = Vec::new();
        field(&mut header, "Content-Disposition", with_file_name("attachment", self.name_of(attachment).as_deref()));
        field(&mut header, "Content-ID", self.content_id(attachment).as_deref().map(bracketed));
        match &attachment.object {
            Some(Object::Message(message)) => {
                let mut item = Item::new(message, self.context);
                if super::declared_encoding(&message.properties).is_none() {
                    item.encoding = self.encoding.or(item.encoding);
                }
                [header, b"Content-Type: message/rfc822\r\n\r\n".to_vec(), item.to_mime()].concat()
            }
            Some(Object::Storage(bytes)) => leaf(OCTETS, bytes, &header),
            None => leaf(&media_type(attachment), attachment.content().unwrap_or_default(), &header),
        }
    }
}

/// The declared type, if it is one that may be written in base64.
fn media_type(attachment: &Attachment) -> String {
    let is_token =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c));
    let declared = attachment.properties.ascii(&keys::ATTACH_MIME_TAG).unwrap_or_default().to_ascii_lowercase();
    match declared.split_once('/') {
        Some((major, minor)) if is_token(major) && is_token(minor) && !matches!(major, "multipart" | "message") => {
            declared
        }
        _ => OCTETS.to_owned(),
    }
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

fn leaf(media_type: &str, content: &[u8], header: &[u8]) -> Vec<u8> {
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
fn multipart(subtype: &str, mut parts: Vec<Vec<u8>>) -> Vec<u8> {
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
