//! Just enough of CMS (RFC 5652) to take signed content out of its wrapper. Signatures are not verified.

use crate::formats::ber::Ber;

const SEQUENCE: u8 = 0x30;
const OBJECT_IDENTIFIER: u8 = 0x06;
const FIRST_FIELD: u8 = 0xA0;

const SIGNED_DATA: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";
const ENVELOPED_DATA: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x01\x07\x03";
const AUTH_ENVELOPED_DATA: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x01\x09\x10\x01\x17";

pub enum Cms {
    Signed {
        content: Vec<u8>,
        is_whole: bool,
    },
    /// A signature for content that lies elsewhere, or certificates alone.
    Detached,
    Encrypted,
}

pub fn open(bytes: &[u8]) -> Option<Cms> {
    let mut ber = Ber(bytes);
    ber.enter(SEQUENCE)?;
    let length = ber.enter(OBJECT_IDENTIFIER)??;
    match ber.take(length) {
        ENVELOPED_DATA | AUTH_ENVELOPED_DATA => return Some(Cms::Encrypted),
        SIGNED_DATA => {}
        _ => return None,
    }
    ber.enter(FIRST_FIELD)?;
    ber.enter(SEQUENCE)?;
    // The version and the digest algorithms, then the content's type.
    ber.element(&mut |_| {})?;
    ber.element(&mut |_| {})?;
    if let Some(length) = ber.enter(SEQUENCE)? {
        ber = Ber(ber.take(length));
    }
    ber.element(&mut |_| {})?;
    if ber.0.first() != Some(&FIRST_FIELD) {
        return Some(Cms::Detached);
    }
    let mut content = Vec::new();
    let is_whole = ber.element(&mut |piece| content.extend_from_slice(piece)).is_some();
    Some(Cms::Signed { content, is_whole })
}
