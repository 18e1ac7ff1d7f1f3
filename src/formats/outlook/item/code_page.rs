//! Which code page an item's 8-bit strings are in.

use encoding_rs::*;

use crate::formats::outlook::mapi::{Key, Message, Properties, Type, keys};
use crate::formats::{Context, charset};

/// With fewer bytes outside ASCII than this, a guess from the text is not worth more than the locale.
const ENOUGH_EVIDENCE: usize = 16;
const LONGEST_SAMPLE: usize = 16 << 10;

pub fn choose(message: &Message, context: &Context) -> Option<&'static Encoding> {
    if context.forced_codepage.is_some() {
        return context.forced_codepage;
    }
    let properties = &message.properties;
    let declared = declared_encoding(properties);
    let sample = sample(message);
    if sample.is_empty() || numbered(properties, &keys::MESSAGE_CODEPAGE).is_some() {
        return declared;
    }
    let guess = || charset::decode(&sample, None, None).encoding;
    // The locale can be the sender's while the text is in the script of the message, so the text settles a conflict.
    let of_body = numbered(properties, &keys::INTERNET_CODEPAGE).and_then(windows_counterpart);
    if of_body.is_some()
        && of_body != declared
        && sample.iter().filter(|byte| !byte.is_ascii()).count() >= ENOUGH_EVIDENCE
        && of_body == windows_counterpart(guess())
    {
        return of_body;
    }
    declared.or(context.codepage).or_else(|| Some(guess()))
}

/// What an item says about its 8-bit strings, directly or through its locale or its body's charset.
pub fn declared_encoding(properties: &Properties) -> Option<&'static Encoding> {
    numbered(properties, &keys::MESSAGE_CODEPAGE)
        .or_else(|| of_locale(properties.integer(&keys::MESSAGE_LOCALE)? as u16))
        .or_else(|| numbered(properties, &keys::INTERNET_CODEPAGE).and_then(windows_counterpart))
}

/// The encoding whose number a property holds. US-ASCII and UTF-16 say nothing about 8-bit text.
pub fn numbered(properties: &Properties, key: &Key) -> Option<&'static Encoding> {
    let number = properties.integer(key).filter(|number| !matches!(number, 0 | 1200 | 1201 | 20127))?;
    charset::encoding_named(&number.to_string())
}

/// The 8-bit strings that are not plain ASCII.
fn sample(message: &Message) -> Vec<u8> {
    let values = message.property_sets().flat_map(Properties::iter).map(|(_, value)| value);
    let strings = values.filter(|value| value.kind.single() == Type::STRING8).flat_map(|value| value.entries());
    let mut sample = Vec::new();
    for string in strings.filter(|string| !string.is_ascii()) {
        let lines = Type::STRING8.unterminated(string).split(|&byte| byte == b'\n');
        for line in lines.filter(|line| !line.is_ascii()) {
            if sample.len() > LONGEST_SAMPLE {
                return sample;
            }
            sample.extend(line.iter().chain(b"\n"));
        }
    }
    sample
}

/// The code page in which Windows holds text that travels in this charset.
fn windows_counterpart(internet: &'static Encoding) -> Option<&'static Encoding> {
    Some(match internet.name() {
        "UTF-8" => return None,
        "ISO-2022-JP" | "EUC-JP" => SHIFT_JIS,
        "gb18030" => GBK,
        "ISO-8859-2" | "ISO-8859-16" => WINDOWS_1250,
        "ISO-8859-5" | "KOI8-R" | "KOI8-U" | "IBM866" => WINDOWS_1251,
        "ISO-8859-15" | "macintosh" => WINDOWS_1252,
        "ISO-8859-7" => WINDOWS_1253,
        "ISO-8859-3" => WINDOWS_1254,
        "ISO-8859-8" | "ISO-8859-8-I" => WINDOWS_1255,
        "ISO-8859-6" => WINDOWS_1256,
        "ISO-8859-4" | "ISO-8859-13" => WINDOWS_1257,
        _ => internet,
    })
}

/// The ANSI code page of a Windows locale. The low ten bits are the language.
fn of_locale(locale: u16) -> Option<&'static Encoding> {
    Some(match (locale & 0x3FF, locale) {
        (0x00 | 0x7F, _) => return None,
        (_, 0x0404 | 0x0C04 | 0x1404 | 0x7C04) => BIG5,
        (_, 0x0C1A | 0x1C1A | 0x201A | 0x281A | 0x301A | 0x082C | 0x0843) => WINDOWS_1251,
        (0x04, _) => GBK,
        (0x11, _) => SHIFT_JIS,
        (0x12, _) => EUC_KR,
        (0x1E, _) => WINDOWS_874,
        (0x05 | 0x0E | 0x15 | 0x18 | 0x1A | 0x1B | 0x1C | 0x24 | 0x42, _) => WINDOWS_1250,
        (0x02 | 0x19 | 0x22 | 0x23 | 0x28 | 0x2F | 0x3F | 0x40 | 0x44 | 0x50 | 0x6D | 0x85, _) => WINDOWS_1251,
        (0x08, _) => WINDOWS_1253,
        (0x1F | 0x2C | 0x43, _) => WINDOWS_1254,
        (0x0D, _) => WINDOWS_1255,
        (0x01 | 0x20 | 0x29 | 0x80 | 0x8C, _) => WINDOWS_1256,
        (0x25..=0x27, _) => WINDOWS_1257,
        (0x2A, _) => WINDOWS_1258,
        _ => WINDOWS_1252,
    })
}
