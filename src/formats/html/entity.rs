//! Character references.

use html5gum::{Token, Tokenizer};

const LONGEST: usize = 34;

/// Appends what the reference at the start of `rest` stands for, and returns its length.
pub fn push_reference(rest: &str, out: &mut String) -> usize {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
    let name = &rest[1..1 + rest.as_bytes()[1..].iter().take(LONGEST).take_while(is_name).count()];
    let length = 1 + name.len() + usize::from(rest[1 + name.len()..].starts_with(';'));
    match common(name) {
        Some('\u{A0}') => out.push(' '),
        // A soft hyphen is inside a word.
        Some('\u{AD}') => {}
        Some(letter) => out.push(letter),
        None if name.len() < 2 => out.push_str(&rest[..length]),
        None => {
            for token in Tokenizer::new(&rest[..length]).flatten() {
                if let Token::String(text) = token {
                    out.push_str(&String::from_utf8_lossy(&text.value));
                }
            }
        }
    }
    length
}

/// Appends an attribute's value. Only a semicolon ends a reference there: `?a=1&copy=2` holds none.
pub fn push_attribute(mut value: &str, out: &mut String) {
    while let Some(at) = value.find('&') {
        out.push_str(&value[..at]);
        value = &value[at..];
        let after_name = value[1..].trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '#');
        if after_name.starts_with(';') {
            value = &value[push_reference(value, out)..];
        } else {
            out.push('&');
            value = &value[1..];
        }
    }
    out.push_str(value);
}

/// The references that need no tokenizer, which are nearly all.
fn common(name: &str) -> Option<char> {
    let code = match name {
        "nbsp" => 0xA0,
        "shy" => 0xAD,
        "amp" => return Some('&'),
        "lt" => return Some('<'),
        "gt" => return Some('>'),
        "quot" => return Some('"'),
        _ => match name.strip_prefix('#')? {
            digits if digits.starts_with(['x', 'X']) => u32::from_str_radix(&digits[1..], 16).ok()?,
            digits => digits.parse().ok()?,
        },
    };
    char::from_u32(code).filter(|letter| !letter.is_control())
}
