//! Headers of the form `value; name=value`, with the continuations and charsets of RFC 2231.

use std::borrow::Cow;

use super::bytes::{is_like, parse, starts_like};
use super::transfer;
use super::words::Decoder;

#[derive(Clone, Copy, Default)]
pub struct Parameterized<'a> {
    pub value: &'a [u8],
    parameters: &'a [u8],
}

impl<'a> Parameterized<'a> {
    pub fn new(header: Option<&'a [u8]>) -> Parameterized<'a> {
        let header = header.map_or(&[][..], |header| header.strip_prefix(b"\"").unwrap_or(header));
        let length = header.iter().take_while(|byte| byte.is_ascii_graphic() && !b";(=\",".contains(byte)).count();
        // `Content-Disposition: filename=a.txt` has no value.
        let (value, parameters) = header.split_at(if header.get(length) == Some(&b'=') { 0 } else { length });
        Parameterized { value, parameters }
    }

    pub fn is(&self, value: &str) -> bool {
        is_like(self.value, value)
    }

    pub fn starts_like(&self, prefix: &str) -> bool {
        starts_like(self.value, prefix)
    }

    /// A parameter that is not meant for people, such as a boundary.
    pub fn get(&self, name: &str) -> Option<Cow<'a, [u8]>> {
        self.plain(name).or_else(|| Some(self.extended(name)?.1.into())).filter(|value| !value.is_empty())
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|own| is_like(&own, value))
    }

    pub fn charset(&self) -> Option<String> {
        let value = self.get("charset")?;
        let name = value.split(|&byte| byte == b'(' || byte == b',').next()?;
        Some(String::from_utf8_lossy(name.trim_ascii()).into_owned())
    }

    /// A parameter for people, such as a file name.
    pub fn text(&self, name: &str, decoder: &mut Decoder) -> Option<String> {
        let text = match self.extended(name) {
            Some((Some(charset), bytes)) => decoder.decode(&bytes, Some(&charset)).into_owned(),
            Some((None, bytes)) => decoder.header(&bytes),
            None => decoder.header(&self.plain(name)?),
        };
        (!text.is_empty()).then_some(text)
    }

    fn plain(&self, name: &str) -> Option<Cow<'a, [u8]>> {
        self.pairs().find(|(own, _)| is_like(own, name)).map(|(_, value)| value)
    }

    /// The charset and bytes of `name*`, or of `name*0`, `name*1*` and so on.
    fn extended(&self, name: &str) -> Option<(Option<String>, Vec<u8>)> {
        memchr::memchr(b'*', self.parameters)?;
        let sections = self.pairs().filter(|(own, _)| starts_like(own, name)).filter_map(|(own, value)| {
            let number = own[name.len()..].strip_prefix(b"*")?;
            let number = if number.is_empty() { 0u32 } else { parse(number.strip_suffix(b"*").unwrap_or(number))? };
            Some((number, own.ends_with(b"*"), value))
        });
        let mut sections: Vec<_> = sections.collect();
        sections.sort_by_key(|(number, ..)| *number);
        sections.dedup_by_key(|(number, ..)| *number);
        let (mut charset, mut bytes) = (None, Vec::new());
        for (index, (_, is_escaped, value)) in sections.iter().enumerate() {
            let mut fields = value.splitn(3, |&byte| byte == b'\'');
            match (is_escaped, fields.next(), fields.nth(1)) {
                (false, ..) => bytes.extend_from_slice(value),
                (true, Some(label), Some(escaped)) if index == 0 => {
                    charset = Some(String::from_utf8_lossy(label).into_owned());
                    transfer::append_unescaped(escaped, b'%', &mut bytes);
                }
                (true, ..) => transfer::append_unescaped(value, b'%', &mut bytes),
            }
        }
        (!bytes.is_empty()).then_some((charset, bytes))
    }

    fn pairs(&self) -> impl Iterator<Item = (&'a [u8], Cow<'a, [u8]>)> {
        let mut rest = self.parameters;
        std::iter::from_fn(move || {
            let (before, after) = rest.split_at(memchr::memchr(b'=', rest)?);
            let name = before.trim_ascii_end().rsplit(|&byte| !is_name_byte(byte)).next()?;
            let after = after[1..].trim_ascii_start();
            let (value, after) = after.strip_prefix(b"\"").map_or_else(|| split_unquoted(after), split_quoted);
            rest = after;
            Some((name, unescape(value)))
        })
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_*".contains(&byte)
}

/// Splits after the closing quotation mark, or at the end if there is none.
fn split_quoted(rest: &[u8]) -> (&[u8], &[u8]) {
    closing_quote(rest).map_or((rest, &[]), |at| (&rest[..at], &rest[at + 1..]))
}

/// The position of the first quotation mark that no backslash escapes.
pub fn closing_quote(rest: &[u8]) -> Option<usize> {
    let is_escaped = |at: usize| rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', rest).find(|&at| !is_escaped(at))
}

/// Programs leave spaces in unquoted names, and leave out the semicolon before the next parameter.
fn split_unquoted(rest: &[u8]) -> (&[u8], &[u8]) {
    let starts_parameter = |after: &[u8]| {
        let length = after.iter().take_while(|&&byte| is_name_byte(byte)).count();
        length > 0 && after.get(length) == Some(&b'=')
    };
    let ends_value =
        |&at: &usize| rest[at] == b';' || rest[at].is_ascii_whitespace() && starts_parameter(&rest[at + 1..]);
    let (value, after) = rest.split_at((0..rest.len()).find(ends_value).unwrap_or(rest.len()));
    (value.trim_ascii_end(), after)
}

/// Removes folds and quoting. Any other backslash is part of a Windows path.
pub fn unescape(value: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(b'\\', b'\n', value).is_none() {
        return value.into();
    }
    let mut plain = Vec::with_capacity(value.len());
    let mut bytes = value.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => plain.push(bytes.next_if(|next| b"\\\"()".contains(next)).unwrap_or(byte)),
            b'\n' => plain.extend(bytes.next_if_eq(&b'\t').map(|_| b' ')),
            b'\r' => {}
            _ => plain.push(byte),
        }
    }
    plain.into()
}
