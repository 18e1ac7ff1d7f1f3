//! An item's attachments as children.

use std::borrow::Cow;

use super::{Item, declared_encoding};
use crate::formats::binary::range_within;
use crate::formats::outlook::mapi::{Attachment, Message, Object, keys};
use crate::formats::outlook::msg;
use crate::formats::{Format, Part, Parts};
use crate::model::{Field, Fields, Placement, Problem, ProblemCode};

impl Item<'_> {
    pub(super) fn read_attachments(&self, file: &[u8], fields: &mut Fields, parts: &mut Parts) {
        let attachments = &self.message.attachments;
        fields.set(Field::AttachmentCount, attachments.len() as i64);
        fields.set_list(Field::Attachments, attachments.iter().filter_map(|attachment| self.name_of(attachment)));
        for attachment in attachments {
            if parts(self.part(attachment, file)).is_break() {
                break;
            }
        }
    }

    pub(super) fn name_of(&self, attachment: &Attachment) -> Option<String> {
        let keys = [keys::ATTACH_LONG_FILENAME, keys::ATTACH_FILENAME, keys::DISPLAY_NAME];
        keys.iter().find_map(|key| self.text_in(&attachment.properties, key))
    }

    pub(super) fn content_id(&self, attachment: &Attachment) -> Option<String> {
        Some(self.text_in(&attachment.properties, &keys::ATTACH_CONTENT_ID)?.trim_matches(['<', '>']).to_owned())
    }

    /// Where the file lies, for an attachment that is only a link.
    pub(super) fn link_of(&self, attachment: &Attachment) -> Option<String> {
        let keys = [keys::ATTACH_LONG_PATHNAME, keys::ATTACH_PATHNAME];
        let is_link = matches!(attachment.properties.integer(&keys::ATTACH_METHOD), Some(2..=4 | 7));
        keys.iter().filter(|_| is_link).find_map(|key| self.text_in(&attachment.properties, key))
    }

    fn part<'a>(&self, attachment: &'a Attachment, file: &[u8]) -> Part<'a> {
        let properties = &attachment.properties;
        let mut problems = attachment.problems.0.clone();
        let bytes = match (&attachment.object, attachment.content()) {
            (Some(Object::Message(message)), _) => {
                problems.extend_from_slice(&message.problems.0);
                Cow::Owned(self.standalone(message))
            }
            (Some(Object::Storage(bytes)), _) => Cow::Borrowed(&**bytes),
            (None, Some(bytes)) if !bytes.is_empty() => Cow::Borrowed(bytes),
            (None, bytes) => {
                if let Some(link) = self.link_of(attachment) {
                    problems.push(Problem::new(ProblemCode::NoText, format!("it is only a link to {link}")));
                } else if bytes.is_none() {
                    problems.push(Problem::new(ProblemCode::Corrupt, "the item does not hold its content"));
                }
                Cow::default()
            }
        };
        let is_html = properties.ascii(&keys::ATTACH_MIME_TAG).is_some_and(|tag| tag.eq_ignore_ascii_case("text/html"));
        Part {
            placement: range_within(file, &bytes).map(Placement::Verbatim),
            bytes,
            name: self.name_of(attachment),
            modified: properties.time(&keys::LAST_MODIFICATION_TIME),
            fallback_format: is_html.then_some(Format::Html),
            charset: properties.ascii(&keys::ATTACH_CHARSET),
            problems,
        }
    }

    /// An embedded message as a file of its own. If it names no code page, it is in its parent's.
    fn standalone(&self, message: &Message) -> Vec<u8> {
        let inherited = declared_encoding(self.properties).filter(|_| declared_encoding(&message.properties).is_none());
        let Some(number) = inherited.and_then(codepage::from_encoding) else { return msg::write(message) };
        let mut message = message.clone();
        message.properties.set(keys::MESSAGE_CODEPAGE, i32::from(number));
        msg::write(&message)
    }
}
