//! Character references.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use mail_parser::decoders::html::add_html_token;

const LONGEST: usize = 34;

/// Appends what the reference at the start of `rest` stands for, and returns its length.
pub fn push_reference(rest: &str, out: &mut String) -> usize {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
    let end = 1 + rest.as_bytes()[1..].iter().take(LONGEST).take_while(is_name).count();
    let (is_closed, start) = (rest[end..].starts_with(';'), out.len());
    let written = &rest[..end + usize::from(is_closed)];
    let closed = if is_closed { Cow::Borrowed(written) } else { format!("{written};").into() };
    add_html_token(out, closed.as_bytes(), false);
    let letter = out[start..].parse::<char>();
    out.truncate(start);
    match letter {
        Ok('\u{A0}') => out.push(' '),
        // A soft hyphen is inside a word.
        Ok('\u{AD}' | '\0') => {}
        Ok(code @ '\u{80}'..='\u{9F}') => *out += &WINDOWS_1252.decode_without_bom_handling(&[code as u8]).0,
        // Of the names, only those of Latin-1 may go without their semicolon.
        Ok(letter) if is_closed || letter <= 'ÿ' || written.starts_with("&#") => out.push(letter),
        _ => out.push_str(written),
    }
    written.len()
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
