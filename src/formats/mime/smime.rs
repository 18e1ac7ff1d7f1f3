//! Just enough of CMS (RFC 5652) to take signed content out of its wrapper. Signatures are not verified.

const SEQUENCE: u8 = 0x30;
const OBJECT_IDENTIFIER: u8 = 0x06;
const OCTET_STRING: u8 = 0x04;
const FIRST_FIELD: u8 = 0xA0;
const END_OF_CONTENTS: u8 = 0x00;
const CONSTRUCTED: u8 = 0x20;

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

struct Ber<'a>(&'a [u8]);

impl<'a> Ber<'a> {
    /// Up to `length` bytes.
    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(length.min(self.0.len()));
        self.0 = rest;
        taken
    }

    /// A tag and its length, which is `None` when an end marker closes the element.
    fn header(&mut self) -> Option<(u8, Option<usize>)> {
        let &[tag, first] = self.take(2) else { return None };
        let length = match first {
            0..0x80 => Some(usize::from(first)),
            0x80 => None,
            _ => {
                let mut digits = self.take(usize::from(first & 0x7F)).iter();
                Some(digits.try_fold(0usize, |length, &digit| Some(length.checked_mul(256)? | usize::from(digit)))?)
            }
        };
        Some((tag, length))
    }

    fn enter(&mut self, wanted: u8) -> Option<Option<usize>> {
        self.header().filter(|(tag, _)| *tag == wanted).map(|(_, length)| length)
    }

    /// Passes over one element, handing over the octet strings in it. `None` if it is cut short.
    fn element(&mut self, octets: &mut dyn FnMut(&[u8])) -> Option<()> {
        let size = self.0.len();
        // How far the elements of definite length reach, and how many of the others are open.
        let (mut reach, mut open) = (0, 0usize);
        loop {
            match self.header()? {
                (END_OF_CONTENTS, _) => open = open.checked_sub(1)?,
                (_, None) => open += 1,
                (tag, Some(length)) => {
                    reach = reach.max((size - self.0.len()).checked_add(length)?);
                    if tag & CONSTRUCTED == 0 {
                        let value = self.take(length);
                        if tag == OCTET_STRING {
                            octets(value);
                        }
                    }
                }
            }
            if open == 0 && size - self.0.len() >= reach {
                return Some(());
            }
        }
    }
}
