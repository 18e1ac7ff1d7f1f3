//! Member names in the encodings that came before UTF-8, which containers do not declare.

use encoding_rs::Encoding;

use crate::formats::charset;

const SAMPLE: usize = 16 << 10;

pub struct Names {
    charset: &'static str,
}

impl Names {
    /// Settles on one encoding for all of a container's names, since one name is little to guess from.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a [u8]>, codepage: Option<&'static Encoding>) -> Names {
        let mut sample = Vec::new();
        for name in names.into_iter().filter(|name| str::from_utf8(name).is_err()) {
            if sample.len() < SAMPLE {
                sample.extend(name.iter().chain(b" "));
            }
        }
        Names { charset: codepage.map_or_else(|| guess(&sample), Encoding::name) }
    }

    pub fn decode(&self, name: &[u8]) -> String {
        match str::from_utf8(name) {
            Ok(name) => name.to_owned(),
            Err(_) => charset::decode(name, Some(self.charset), None).text.into_owned(),
        }
    }

    /// For formats from DOS, where a backslash separates directories.
    pub fn decode_dos(&self, name: &[u8]) -> String {
        self.decode(name).replace('\\', "/")
    }
}

/// Detectors know the web's encodings but not western DOS, so the shape of the words decides first:
/// Latin scripts have a few high bytes among ASCII letters, and the others have little else.
fn guess(sample: &[u8]) -> &'static str {
    let words = sample.split(|byte| b"/. -".contains(byte)).filter(|word| !word.is_ascii());
    let length: usize = words.map(|word| word.iter().filter(|byte| !byte.is_ascii_digit()).count()).sum();
    let high = || sample.iter().filter(|byte| !byte.is_ascii());
    if high().count() >= 4 && high().count() * 100 >= length * 45 {
        return charset::decode(sample, None, None).encoding.name();
    }
    // DOS has its letters below 0xA6, apart from ß; Windows has them from 0xC0.
    let in_dos = high().filter(|byte| matches!(byte, 0x80..=0xA5 | 0xE1)).count();
    if in_dos * 2 >= high().count() { "850" } else { "windows-1252" }
}
