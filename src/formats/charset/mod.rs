//! Mail's charsets: the one place where its bytes become text.

mod legacy;
pub mod lmbcs;
mod names;
mod wide;

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use legacy::from_modified_utf7;
use names::Charset;
pub use names::{code_page, encoding_named, in_xml_declaration};
use wide::utf16_by_zeros;
pub use wide::{decode_wide, from_utf16, to_utf16, utf16_encoding, utf32_order};

/// Detection is slow, and this many bytes of the lines that are not ASCII settle it.
const DETECTION_SAMPLE: usize = 2048;
/// Text with this many bytes outside ASCII is not valid UTF-8 by chance.
const CERTAIN_UTF8: usize = 16;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// The encoding that was used, or its nearest relative where the web has no name for it.
    pub encoding: &'static Encoding,
    /// The bytes were not valid in the declared charset, so `encoding` is a guess.
    pub fell_back: bool,
}

impl<'a> Decoded<'a> {
    fn new(text: impl Into<Cow<'a, str>>, encoding: &'static Encoding) -> Decoded<'a> {
        Decoded { text: text.into(), encoding, fell_back: false }
    }

    fn lossy(bytes: &'a [u8], encoding: &'static Encoding) -> Decoded<'a> {
        Decoded::new(encoding.decode_without_bom_handling(bytes).0, encoding)
    }

    fn doubted(self, fell_back: bool) -> Decoded<'a> {
        Decoded { fell_back, ..self }
    }
}

/// Decodes by the `declared` charset's name or number; `undeclared` is the user's choice for text without one.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&str>, undeclared: Option<&'static Encoding>) -> Decoded<'a> {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        return decode_declared(&bytes[mark..], encoding, undeclared);
    }
    match declared.map_or(Charset::Undeclared, Charset::named) {
        Charset::Undeclared => decode_undeclared(bytes, undeclared),
        Charset::Ascii | Charset::Unknown => decode_undeclared(bytes, undeclared).doubted(!bytes.is_ascii()),
        Charset::Web(encoding) => decode_declared(bytes, encoding, undeclared),
        Charset::Dos(upper_half) => Decoded::new(legacy::dos(bytes, upper_half), WINDOWS_1252),
        Charset::Utf7 | Charset::Shifted(_) if !bytes.is_ascii() => decode_undeclared(bytes, undeclared).doubted(true),
        Charset::Utf7 => Decoded::new(legacy::utf7(bytes), UTF_8),
        Charset::Shifted(shifted) => {
            Decoded::new(Decoded::lossy(&shifted.unshift(bytes), shifted.encoding).text.into_owned(), shifted.encoding)
        }
    }
}

fn decode_declared<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
    undeclared: Option<&'static Encoding>,
) -> Decoded<'a> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        return decode_utf16(bytes, encoding);
    }
    if encoding == ISO_2022_JP {
        let is_eight_bit = !bytes.is_ascii();
        return if is_eight_bit { decode_undeclared(bytes, undeclared).doubted(true) } else { decode_jis(bytes) };
    }
    let as_utf8 = simdutf8::basic::from_utf8(bytes).ok();
    match as_utf8 {
        Some(text) if encoding == UTF_8 || text.is_ascii() => return Decoded::new(text, encoding),
        // Latin-1 is what programs declare when they do not know, and it never looks like UTF-8.
        Some(text) if encoding == WINDOWS_1252 || is_certainly_utf8(text) => {
            return Decoded::new(text, UTF_8).doubted(true);
        }
        None if encoding == UTF_8 => return decode_undeclared(bytes, undeclared).doubted(true),
        _ => {}
    }
    let (text, had_errors) = encoding.decode_without_bom_handling(bytes);
    if had_errors && (as_utf8.is_some() || !is_mostly_valid(&text)) {
        return decode_undeclared(bytes, undeclared).doubted(true);
    }
    Decoded::new(text, encoding).doubted(had_errors)
}

fn decode_undeclared<'a>(bytes: &'a [u8], chosen: Option<&'static Encoding>) -> Decoded<'a> {
    if let Some(encoding) = utf16_by_zeros(bytes) {
        return Decoded::lossy(bytes, encoding);
    }
    let chosen = chosen.filter(|&encoding| encoding != UTF_8 && encoding != ISO_2022_JP);
    match (simdutf8::basic::from_utf8(bytes), chosen) {
        (Ok(text), _) if legacy::has_jis_escape(bytes) && text.is_ascii() => decode_jis(bytes),
        (Ok(text), _) => Decoded::new(text, UTF_8),
        (Err(_), Some(encoding)) => Decoded::lossy(bytes, encoding),
        (Err(_), None) => patch_utf8(bytes).unwrap_or_else(|| Decoded::lossy(bytes, detect(bytes))),
    }
}

fn decode_utf16<'a>(bytes: &'a [u8], declared: &'static Encoding) -> Decoded<'a> {
    const TOO_LONG_FOR_CHANCE: usize = 64;
    if bytes.len() >= TOO_LONG_FOR_CHANCE
        && !bytes.contains(&0)
        && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        && text.contains(' ')
    {
        return Decoded::new(text, UTF_8).doubted(true);
    }
    Decoded::lossy(bytes, utf16_by_zeros(bytes).unwrap_or(declared))
}

fn decode_jis<'a>(bytes: &[u8]) -> Decoded<'a> {
    let joined = legacy::without_idle_escapes(bytes);
    let (text, had_errors) = ISO_2022_JP.decode_without_bom_handling(&joined);
    Decoded::new(text.into_owned(), ISO_2022_JP).doubted(had_errors)
}

fn is_certainly_utf8(text: &str) -> bool {
    text.bytes().filter(|byte| !byte.is_ascii()).nth(CERTAIN_UTF8).is_some()
}

/// A character that was cut in two is no reason to doubt the charset.
fn is_mostly_valid(text: &str) -> bool {
    let errors = text.matches(char::REPLACEMENT_CHARACTER).count();
    errors * 4 <= text.chars().filter(|letter| !letter.is_ascii()).count()
}

/// UTF-8 with a few stray bytes, as when a list adds a footer in Latin-1.
fn patch_utf8<'a>(bytes: &[u8]) -> Option<Decoded<'a>> {
    let sound: usize =
        bytes.utf8_chunks().map(|chunk| chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count()).sum();
    let stray = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    (sound >= stray * 2).then(|| {
        let pieces = bytes.utf8_chunks();
        let pieces =
            pieces.flat_map(|chunk| [chunk.valid().into(), Decoded::lossy(chunk.invalid(), WINDOWS_1252).text]);
        Decoded::new(pieces.collect::<String>(), UTF_8)
    })
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    const LEAD_IN: usize = 64;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut left = DETECTION_SAMPLE;
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        let line = &line[Encoding::ascii_valid_up_to(line).saturating_sub(LEAD_IN)..];
        let sample = &line[..line.len().min(left)];
        detector.feed(sample, false);
        left -= sample.len();
        if left == 0 {
            break;
        }
    }
    if left > 0 {
        // The detector scores the last word only once it has ended.
        detector.feed(b" ", true);
    }
    let guess = detector.guess(None, Utf8Detection::Deny);
    if guess.is_single_byte() && has_only_western_signs(bytes) { WINDOWS_1252 } else { guess }
}

/// English with a pound sign or a trade mark, which the detector takes for Polish or Czech letters.
fn has_only_western_signs(bytes: &[u8]) -> bool {
    bytes.iter().enumerate().all(|(at, byte)| match byte {
        0..=0x80 | 0x85 | 0x91..=0x97 | 0x99 | 0xA0 => true,
        0xA1..=0xB0 | 0xB7 => bytes.get(at + 1).is_none_or(|next| next.is_ascii() && !next.is_ascii_alphabetic()),
        _ => false,
    })
}
