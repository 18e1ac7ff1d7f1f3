//! The names and numbers by which mail calls its charsets.

use encoding_rs::{Encoding, UTF_8};

use super::legacy::{self, Shifted};

pub(super) enum Charset {
    /// Nothing, or a label that says that the charset is not known.
    Undeclared,
    Unknown,
    Ascii,
    Web(&'static Encoding),
    Utf7,
    Shifted(&'static Shifted),
    /// A DOS code page, by its upper 128 characters.
    Dos(&'static str),
}

/// Labels that the web's list lacks, or gives to a neighbouring code page; in lower case, without punctuation.
const CODE_PAGES: &[(u16, &[&str])] = &[
    (20127, &["usascii", "ascii", "us", "ansix341968", "iso646us", "646"]),
    (28591, &["iso88591", "latin1", "88591"]),
    (28599, &["iso88599", "latin5"]),
    (28605, &["latin9"]),
    (65001, &["utf8", "utf8mb4"]),
    (65000, &["utf7", "unicode11utf7", "csunicode11utf7", "xunicode20utf7"]),
    (932, &["windows31j", "ms932", "xsjis", "sjiswin"]),
    (936, &["euccn", "xeuccn", "cngb", "gb2312", "gb2312charset"]),
    (949, &["uhc", "ksc5601", "ksc56011992"]),
    (950, &["big5eten", "chinesebig5"]),
    (10000, &["macroman", "xmacroman"]),
    (50220, &["iso2022jp1", "iso2022jp2", "iso2022jp3", "iso2022jpms", "jis"]),
    (50225, &["iso2022kr", "csiso2022kr"]),
    (51932, &["eucjpms", "eucjpwin"]),
    (52936, &["hz", "hzgb2312"]),
];
const NUMBER_PREFIXES: &[&str] = &["", "cp", "windows", "win", "ibm", "ms", "xcp", "xwindows", "ansi", "dos"];
const NO_CHARSET: &[&str] = &["", "0", "unknown", "unknown8bit", "xunknown", "default", "defaultcharset", "none"];

impl Charset {
    pub(super) fn named(name: &str) -> Charset {
        if name.eq_ignore_ascii_case("utf-8") {
            return Charset::Web(UTF_8);
        }
        let bare = bare(name);
        match listed_code_page(&bare) {
            Some(20127) => Charset::Ascii,
            Some(65000) => Charset::Utf7,
            Some(50225) => Charset::Shifted(&legacy::ISO_2022_KR),
            Some(52936) => Charset::Shifted(&legacy::HZ),
            Some(437) => Charset::Dos(legacy::CP437),
            Some(850 | 858) => Charset::Dos(legacy::CP850),
            Some(852) => Charset::Dos(legacy::CP852),
            _ if NO_CHARSET.contains(&bare.as_str()) => Charset::Undeclared,
            number => encoding_of(name, &bare, number).map_or(Charset::Unknown, Charset::Web),
        }
    }
}

/// The encoding with this name or Windows code page number: `latin1`, `cp1251`, `932`.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let bare = bare(name);
    encoding_of(name, &bare, listed_code_page(&bare))
}

/// The Windows code page of the charset with this name.
pub fn code_page(name: &str) -> Option<u16> {
    if name.eq_ignore_ascii_case("utf-8") {
        return Some(65001);
    }
    listed_code_page(&bare(name)).or_else(|| codepage::from_encoding(encoding_named(name)?))
}

fn bare(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn listed_code_page(bare: &str) -> Option<u16> {
    let by_name = CODE_PAGES.iter().find(|(_, names)| names.contains(&bare)).map(|(number, _)| *number);
    by_name.or_else(|| NUMBER_PREFIXES.iter().find_map(|prefix| bare.strip_prefix(prefix)?.parse().ok()))
}

fn encoding_of(name: &str, bare: &str, number: Option<u16>) -> Option<&'static Encoding> {
    let labelled = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let nearest = |number| match number {
        20127 | 28591 => 1252,
        28599 => 1254,
        50220..=50222 => 50220,
        20932 => 51932,
        _ => number,
    };
    labelled(name.trim_matches(['"', '\'']))
        .or_else(|| codepage::to_encoding_no_replacement(nearest(number?)))
        .or_else(|| labelled(&name.replace('_', "-")))
        .or_else(|| labelled(bare))
        .filter(|&encoding| encoding != encoding_rs::X_USER_DEFINED)
}

/// The charset in an XML declaration. If that could be read as ASCII, it is not UTF-16, whatever it says.
pub fn in_xml_declaration(bytes: &[u8]) -> Option<&str> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    let label = str::from_utf8(declaration).ok()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    encoding_named(label)?.is_ascii_compatible().then_some(label)
}
