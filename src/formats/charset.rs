//! Mail's charsets: the one place where its bytes become text.

use std::borrow::Cow;

use encoding_rs::Encoding;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// The bytes were not valid in the declared charset, so `encoding` is a guess.
    pub fell_back: bool,
}

/// The encoding with this name or Windows code page number: `latin1`, `cp1251`, `932`.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let number = || codepage::to_encoding(name.to_ascii_lowercase().trim_start_matches("cp").parse().ok()?);
    Encoding::for_label_no_replacement(name.as_bytes()).or_else(number)
}

/// Decodes by the `declared` charset's name or number; `undeclared` is the user's choice for text without one.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&str>, undeclared: Option<&'static Encoding>) -> Decoded<'a> {
    let encoding = declared.and_then(encoding_named).or(undeclared).unwrap_or(encoding_rs::UTF_8);
    let (text, encoding, fell_back) = encoding.decode(bytes);
    Decoded { text, encoding, fell_back }
}
