//! A document as an Internet message. One that arrived as MIME gets its own parts back.

use super::attachments::Attachments;
use super::{Content, Document, entity};
use crate::formats::mime::compose;
use crate::formats::{Picture, charset};

impl Document<'_> {
    pub fn to_mime(&self) -> Vec<u8> {
        let fields = self.fields();
        let transport = charset::decode(&self.header, None, self.context.codepage).text;
        let mut attachments = Attachments::of(self.note, &[]);
        let entities = self.contents().into_iter().filter_map(|content| match content {
            Content::Mime(pieces) => Some(entity::assemble(&pieces, &mut attachments)),
            Content::Rich(_) => None,
        });
        let mut parts: Vec<_> = entities.filter(|entity| !entity.is_empty()).collect();
        let body = self.shown(false);
        let details = compose::details(&fields, []);
        if parts.is_empty() || body.html.is_some() || !body.text.is_empty() || !details.is_empty() {
            let describe =
                |picture: &Picture| (None, Picture::media_type(&picture.bytes).unwrap_or(compose::OCTETS).to_owned());
            parts.insert(0, compose::body(&details, &body, describe));
        }
        parts.extend(attachments.into_loose().map(|file| {
            compose::leaf(compose::OCTETS, &file.bytes, &compose::attachment_header(file.name.as_deref(), None))
        }));
        [compose::header(&transport, &fields, self.kind, &self.reply_to()), compose::multipart("mixed", parts)].concat()
    }
}
