//! The last resort for a file whose structure is lost or unknown: the runs of bytes that look like words.

use encoding_rs::WINDOWS_1252;

use super::write_paragraphs;
use crate::formats::charset::from_utf16;
use crate::formats::document::output::Output;

const SHORTEST: usize = 12;

pub fn write_strings(bytes: &[u8], out: &mut Output) {
    let is_ascii = |byte: u8| matches!(byte, b' '..=b'~' | b'\r' | b'\t');
    for run in bytes.split(|&byte| !is_ascii(byte) && !matches!(byte, 0x91..=0x97 | 0xC0..=0xFC)) {
        if run.len() >= SHORTEST {
            write_if_prose(&WINDOWS_1252.decode_without_bom_handling(run).0, out);
        }
    }
    // UTF-16, at either alignment. Beyond the alphabets of Europe and the Middle East, any two bytes are a letter.
    for shifted in [bytes, bytes.get(1..).unwrap_or_default()] {
        let is_letter = |[low, high]: [u8; 2]| {
            matches!(high, 1..=6 | 0x20) && low != 0 || high == 0 && (is_ascii(low) || low >= 0xA0)
        };
        for run in shifted.as_chunks().0.split(|unit| !is_letter(*unit)).filter(|run| run.len() >= SHORTEST) {
            write_if_prose(&from_utf16(run.as_flattened()), out);
        }
    }
}

fn write_if_prose(text: &str, out: &mut Output) {
    let count = |is_counted: fn(&char) -> bool| text.chars().filter(is_counted).count();
    if text.contains(' ') && 2 * count(|letter| letter.is_alphabetic()) > count(|_| true) {
        write_paragraphs(text, out);
    }
}
