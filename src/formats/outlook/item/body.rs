//! An item's body, from plain text, HTML or compressed RTF.

use super::{Item, code_page};
use crate::formats::outlook::mapi::{Type, keys};
use crate::formats::{Body, Picture, charset, html, mime, rtf};

/// Outlook derives the plain body from the formatted one. Converters may leave a notice or a preview in its place.
const LONGEST_PREVIEW: usize = 512;

impl Item<'_> {
    /// The text to index.
    pub(super) fn body_text(&self) -> String {
        let plain = self.plain();
        let formatted = || {
            let from_html = self.html().map(|html| html::to_text(&html)).filter(|text| !text.trim().is_empty());
            from_html.or_else(|| Some(rtf::to_text(&self.rtf()?, self.context))).unwrap_or_default()
        };
        let text = if plain.len() > LONGEST_PREVIEW { plain } else { fuller(plain, formatted()) };
        match self.report() {
            report if report.is_empty() || text.contains(report.trim_end()) => text,
            report => report + &text,
        }
    }

    /// Outlook composes a report's body when it shows it, from what the report says about each recipient.
    fn report(&self) -> String {
        let of_recipients = self.message.recipients.iter().filter(|_| self.message.is_a("Report")).flat_map(|row| {
            let name = self.text_in(row, &keys::DISPLAY_NAME).map(|name| name + ": ").unwrap_or_default();
            let texts = [keys::REPORT_TEXT, keys::SUPPLEMENTARY_INFO].map(|key| self.text_in(row, &key));
            texts.into_iter().flatten().map(move |text| format!("{name}{text}"))
        });
        self.text(&keys::REPORT_TEXT).into_iter().chain(of_recipients).map(|line| line + "\n").collect()
    }

    pub fn body(&self) -> Body {
        if let Some(entity) = self.smime_entity() {
            return mime::body(&entity, self.context);
        }
        let mut body = match self.html() {
            Some(html) => Body { html: Some(html), ..Body::default() },
            None => self.rtf().map(|rtf| rtf::body(&rtf, self.context)).unwrap_or_default(),
        };
        if body.html.is_none() || self.text(&keys::BODY).is_some() {
            body.text = self.body_text();
        }
        for attachment in &self.message.attachments {
            if let Some(content_id) = self.content_id(attachment)
                && let Some(bytes) = attachment.content()
                && body.html.as_ref().is_some_and(|html| html.contains(&format!("cid:{content_id}")))
            {
                body.pictures.push(Picture { content_id, bytes: bytes.to_vec() });
            }
        }
        body
    }

    fn plain(&self) -> String {
        let Some(text) = self.strings(self.properties, &keys::BODY).next() else { return String::new() };
        if text.trim().is_empty() {
            return String::new();
        }
        let mut unix = String::with_capacity(text.len());
        let mut start = 0;
        for at in memchr::memchr_iter(b'\r', text.as_bytes()).filter(|at| text[at + 1..].starts_with('\n')) {
            unix.push_str(&text[start..at]);
            start = at + 1;
        }
        unix + &text[start..]
    }

    fn html(&self) -> Option<String> {
        let value = self.properties.get(&keys::HTML)?;
        let bytes = value.as_bytes().filter(|bytes| !Type::STRING8.unterminated(bytes).trim_ascii().is_empty())?;
        if value.kind != Type::BINARY {
            return Some(self.decode(value.kind, bytes));
        }
        // An override is meant for the old code pages, and must not spoil UTF-8 beside them.
        let forced = self.context.forced_codepage.filter(|_| simdutf8::basic::from_utf8(bytes).is_err());
        let declared = || {
            code_page::numbered(self.properties, &keys::INTERNET_CODEPAGE)
                .or_else(|| charset::encoding_named(html::declared_charset(bytes)?))
        };
        Some(self.decode_in(forced.or_else(declared), Type::STRING8.unterminated(bytes)))
    }

    fn rtf(&self) -> Option<Vec<u8>> {
        let compressed = self.properties.bytes(&keys::RTF_COMPRESSED).filter(|bytes| !bytes.is_empty())?;
        let (rtf, problem) = rtf::decompress(compressed);
        if let Some(problem) = problem {
            self.note(problem.code, problem.message);
        }
        Some(rtf)
    }
}

/// Whichever text has all the words, or else both.
fn fuller(plain: String, formatted: String) -> String {
    let covers =
        |text: &str, other: &str| other.split(|letter: char| !letter.is_alphanumeric()).all(|word| text.contains(word));
    if covers(&plain, &formatted) {
        plain
    } else if covers(&formatted, &plain) {
        formatted
    } else {
        format!("{plain}\n{formatted}")
    }
}
