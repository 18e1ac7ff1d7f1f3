//! Writes header fields. No text from an item can end a line, and so start a field of its own.

use crate::model::{Party, Role};

const LINE: usize = 76;

/// Writes a field from words that are safe as they stand, folding between them.
pub fn field(out: &mut Vec<u8>, name: &str, words: impl IntoIterator<Item = String>) {
    let mut words = words.into_iter().peekable();
    if words.peek().is_none() {
        return;
    }
    out.extend(name.bytes().chain(*b":"));
    let mut column = name.len() + 1;
    for (index, word) in words.enumerate() {
        if index > 0 && !word.is_empty() && column + word.len() >= LINE {
            out.extend(b"\r\n");
            column = 0;
        }
        out.push(b' ');
        out.extend(word.bytes().filter(|byte| !byte.is_ascii_control()));
        column += 1 + word.len();
    }
    out.extend(b"\r\n");
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("=?")
}

/// Free text, as it stands or as encoded words (RFC 2047).
pub fn words(text: &str) -> Vec<String> {
    if is_plain(text) && text.split(' ').all(|word| word.len() < LINE) {
        return text.split(' ').map(str::to_owned).collect();
    }
    encoded_words(text)
}

fn encoded_words(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.floor_char_boundary(39));
        words.push(format!("=?utf-8?B?{}?=", base64_simd::STANDARD.encode_to_string(piece)));
        text = rest;
    }
    words
}

fn quoted(text: &str) -> Option<String> {
    (is_plain(text) && text.len() < LINE).then(|| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// Someone without an Internet address is written as an empty group, which keeps the name and invents nothing.
/// Mail programs show no sender for that, so a sender's own directory name stands in the address's place.
pub fn addresses<'p>(parties: impl IntoIterator<Item = &'p Party>) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for party in parties {
        if let Some(last) = words.last_mut() {
            last.push(',');
        }
        let name = if party.smtp.is_empty() { party.display_name() } else { &party.name };
        if !name.is_empty() && name != party.smtp {
            words.extend(quoted(name).map_or_else(|| encoded_words(name), |name| vec![name]));
        }
        let alias = || {
            quoted(party.stored_address())
                .filter(|own| own.len() > 2)
                .or_else(|| quoted(name))
                .unwrap_or_else(|| "\"unknown\"".to_owned())
        };
        words.push(match party.role {
            _ if !party.smtp.is_empty() => bracketed(&party.smtp),
            Role::From => bracketed(&alias()),
            _ => ":;".to_owned(),
        });
    }
    words
}

pub fn bracketed(id: &str) -> String {
    format!("<{}>", id.replace(['<', '>'], ""))
}

/// A value with a file name as its parameter, in pieces (RFC 2231) where quotes will not do.
pub fn with_file_name(value: &str, name: Option<&str>) -> Vec<String> {
    let mut words = vec![value.to_owned()];
    if let Some(name) = name.and_then(quoted) {
        words.push(format!("filename={name}"));
    } else if let Some(name) = name {
        let letters: Vec<char> = name.chars().collect();
        words.extend(letters.chunks(6).enumerate().map(|(index, piece)| {
            let escaped: String = String::from_iter(piece).bytes().map(|byte| format!("%{byte:02X}")).collect();
            format!("filename*{index}*={}{escaped}", if index == 0 { "utf-8''" } else { "" })
        }));
    }
    words.iter_mut().rev().skip(1).for_each(|word| word.push(';'));
    words
}
