//! Signed, encrypted and rights-protected items. An S/MIME item keeps all its content in one attachment (MS-OXOSMIME).

use std::borrow::Cow;

use super::Item;
use crate::formats::binary::range_within;
use crate::formats::outlook::mapi::keys;
use crate::formats::{Parts, mime};
use crate::model::{Field, Fields, Placement, ProblemCode};

const OPAQUE_HEADER: &[u8] = b"Content-Type: application/pkcs7-mime; name=smime.p7m\r\n\
    Content-Disposition: attachment; filename=smime.p7m\r\nContent-Transfer-Encoding: base64\r\n\r\n";
const RIGHTS_PROTECTED: [u8; 8] = [0x76, 0xE8, 0x04, 0x60, 0xC4, 0x11, 0xE3, 0x86];

impl Item<'_> {
    /// The MIME entity that an S/MIME item stands for.
    pub(super) fn smime_entity(&self) -> Option<Cow<'_, [u8]>> {
        const DER_SEQUENCE: u8 = 0x30;
        let [attachment] = &self.message.attachments[..] else { return None };
        let class = self.properties.ascii(&keys::MESSAGE_CLASS)?.to_ascii_uppercase();
        if !class.split('.').any(|word| matches!(word, "SMIME" | "SECURE")) || !attachment.problems.0.is_empty() {
            return None;
        }
        let bytes = attachment.properties.bytes(&keys::ATTACH_DATA)?;
        if bytes.first() == Some(&DER_SEQUENCE) {
            let mut entity = OPAQUE_HEADER.to_vec();
            mime::compose::append_base64(&mut entity, bytes);
            return Some(entity.into());
        }
        let head = bytes[..bytes.len().min(16 << 10)].to_ascii_lowercase();
        memchr::memmem::find(&head, b"content-type:").map(|_| bytes.into())
    }

    /// Hands on the entity's attachments, and returns its text.
    pub(super) fn read_smime(&self, entity: &[u8], file: &[u8], fields: &mut Fields, parts: &mut Parts) -> String {
        let start = range_within(file, entity).map(|range| range.start);
        let reading = mime::read(entity, self.context, &mut |mut part| {
            part.placement = part.placement.zip(start).map(|(mut placement, start)| {
                let (Placement::Verbatim(range) | Placement::Base64(range) | Placement::Deflated(range)) =
                    &mut placement;
                *range = range.start + start..range.end + start;
                placement
            });
            parts(part)
        });
        for field in [Field::Attachments, Field::AttachmentCount] {
            fields.set_some(field, reading.fields.get(field));
        }
        for problem in reading.problems {
            self.note(problem.code, problem.message);
        }
        if reading.text.trim().is_empty() { self.body_text() } else { reading.text }
    }

    pub(super) fn note_protection(&self, text: &str) {
        let mut contents = self.message.attachments.iter().filter_map(|file| file.properties.bytes(&keys::ATTACH_DATA));
        if contents.any(|bytes| bytes.starts_with(&RIGHTS_PROTECTED)) {
            self.note(ProblemCode::Encrypted, "it is protected by rights management");
        } else if text.trim_start().starts_with("-----BEGIN PGP MESSAGE-----") {
            self.note(ProblemCode::Encrypted, "its body is encrypted with PGP");
        }
    }
}
