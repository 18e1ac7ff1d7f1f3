//! Plain text, CSV, XML and HTML, in any encoding.

use std::borrow::Cow;

use crate::formats::charset::decode_wide;
use crate::formats::{Body, Context, Format, Reading, charset, html};
use crate::model::{Field, Fields, Problem, ProblemCode};

pub fn read(format: Format, bytes: &[u8], context: &Context) -> Reading {
    let (text, problem) = decode(format, bytes, context);
    let mut reading = Reading { problems: Vec::from_iter(problem), ..Reading::default() };
    if format == Format::Html {
        set_html_fields(&text, &mut reading.fields);
        reading.text = html::to_text(&text);
    } else {
        reading.format = (format == Format::Text && is_table(&text)).then_some(Format::Csv);
        reading.text = if format == Format::Xml { unescaped(&text) } else { text.into_owned() };
        reading.text.truncate(reading.text.trim_end_matches('\0').len());
    }
    reading
}

pub fn html_body(bytes: &[u8], context: &Context) -> Body {
    let markup = decode(Format::Html, bytes, context).0;
    Body { text: html::to_text(&markup), html: Some(markup.into_owned()), pictures: Vec::new() }
}

fn decode<'a>(format: Format, bytes: &'a [u8], context: &Context) -> (Cow<'a, str>, Option<Problem>) {
    if let Some(text) = decode_wide(bytes) {
        return (text.into(), None);
    }
    let own = match format {
        Format::Html => html::declared_charset(bytes).or_else(|| charset::in_xml_declaration(bytes)),
        Format::Xml => charset::in_xml_declaration(bytes),
        _ => None,
    };
    let declared = context.charset.or(own);
    let decoded = charset::decode(bytes, declared, context.codepage);
    let problem = declared.filter(|_| decoded.fell_back).map(|declared| {
        let reason = format!("it is not valid {declared}, and was read as {}", decoded.encoding.name());
        Problem::new(ProblemCode::Charset, reason)
    });
    (decoded.text, problem)
}

/// XML keeps its data in attributes as often as in elements, so all of it is text.
fn unescaped(markup: &str) -> String {
    markup.split_inclusive('>').map(|piece| quick_xml::escape::unescape(piece).unwrap_or(piece.into())).collect()
}

fn set_html_fields(markup: &str, fields: &mut Fields) {
    let head = &markup[..markup.floor_char_boundary(Format::HEAD)];
    for (at, tag) in head.match_indices('<').map_while(|(at, _)| Some((at, html::Tag::at_start_of(&head[at..])?))) {
        let field = match tag.name.to_ascii_lowercase().as_str() {
            "body" => return,
            "title" if !tag.is_end => {
                let title = head[at + tag.length..].split('<').next().unwrap_or_default();
                fields.set(Field::Title, html::to_text(title).trim());
                continue;
            }
            "meta" => match tag.attribute("name").unwrap_or_default().to_ascii_lowercase().as_str() {
                "author" => Field::Author,
                "keywords" => Field::Keywords,
                "description" => Field::Comments,
                "generator" => Field::ApplicationName,
                _ => continue,
            },
            _ => continue,
        };
        fields.set_some(field, tag.attribute("content"));
    }
}

/// Whether the first rows all have the same number of columns. Prose has a space after its commas.
fn is_table(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(Format::HEAD)];
    b",;\t".iter().any(|&delimiter| {
        let (mut rows, mut columns, mut is_quoted) = (Vec::new(), 1, false);
        for (at, byte) in head.bytes().enumerate() {
            is_quoted ^= byte == b'"';
            columns += usize::from(!is_quoted && byte == delimiter && head.as_bytes().get(at + 1) != Some(&b' '));
            if !is_quoted && (byte == b'\n' || at + 1 == text.len()) {
                if columns == 1 || rows.last().is_some_and(|before| *before != columns) {
                    return false;
                }
                rows.push(std::mem::replace(&mut columns, 1));
                if rows.len() == 5 {
                    break;
                }
            }
        }
        rows.len() >= 2
    })
}
