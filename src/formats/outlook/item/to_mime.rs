//! An item as an Internet message (MS-OXCMAIL). The same item always gives the same bytes.

use std::collections::HashSet;

use super::Item;
use crate::formats::Picture;
use crate::formats::mime::compose::{self, OCTETS, leaf};
use crate::formats::outlook::mapi::{Attachment, Object, keys};
use crate::model::Fields;

impl Item<'_> {
    pub fn to_mime(&self) -> Vec<u8> {
        let fields = self.fields();
        let mut out =
            compose::header(&self.transport_headers().unwrap_or_default(), &fields, self.kind(), &self.reply_to());
        match self.smime_entity() {
            Some(entity) => out.extend_from_slice(&entity),
            None => out.extend(self.mime_content(&fields)),
        }
        out
    }

    fn mime_content(&self, fields: &Fields) -> Vec<u8> {
        let mut body = self.body();
        if body.text.is_empty() {
            body.text = self.body_text();
        }
        let links = self.message.attachments.iter().filter_map(|attachment| self.link_of(attachment));
        let named: Vec<_> = self.message.attachments.iter().map(|file| (self.content_id(file), file)).collect();
        let describe = |picture: &Picture| {
            let file = named.iter().find(|(id, _)| id.as_ref() == Some(&picture.content_id)).map(|(_, file)| *file);
            (file.and_then(|file| self.name_of(file)), file.map_or(OCTETS.to_owned(), media_type))
        };
        let mut shown: HashSet<_> = body.pictures.iter().map(|picture| picture.content_id.clone()).collect();
        let attached =
            self.message.attachments.iter().filter(|file| {
                self.link_of(file).is_none() && !self.content_id(file).is_some_and(|id| shown.remove(&id))
            });
        let body = compose::body(&compose::details(fields, links), &body, describe);
        compose::multipart("mixed", [body].into_iter().chain(attached.map(|file| self.mime_attachment(file))).collect())
    }

    fn mime_attachment(&self, attachment: &Attachment) -> Vec<u8> {
        let header =
            compose::attachment_header(self.name_of(attachment).as_deref(), self.content_id(attachment).as_deref());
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
