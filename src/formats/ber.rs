//! ASN.1's basic encoding (X.690), as S/MIME and certificates use it.

const OCTET_STRING: u8 = 0x04;
const END_OF_CONTENTS: u8 = 0x00;
const CONSTRUCTED: u8 = 0x20;

/// The bytes that are still to be read.
pub struct Ber<'a>(pub &'a [u8]);

impl<'a> Ber<'a> {
    /// Up to `length` bytes.
    pub fn take(&mut self, length: usize) -> &'a [u8] {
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

    pub fn enter(&mut self, wanted: u8) -> Option<Option<usize>> {
        self.header().filter(|(tag, _)| *tag == wanted).map(|(_, length)| length)
    }

    /// The content of the next element, if its length is stated and all of it is there.
    pub fn content(&mut self) -> Option<&'a [u8]> {
        let length = self.header()?.1?;
        self.0.split_off(..length)
    }

    /// Passes over one element, handing over the octet strings in it. `None` if it is cut short.
    pub fn element(&mut self, octets: &mut dyn FnMut(&[u8])) -> Option<()> {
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
