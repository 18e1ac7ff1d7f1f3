//! A PDF's properties: those of its Info dictionary, and failing that of its XMP packet.

use pdf_oxide::object::Object;

use super::file::File;
use crate::formats::document::output::Output;
use crate::formats::document::package::parse_time;
use crate::formats::document::xml::{self, Node};
use crate::model::Field::{self, *};
use crate::model::{FieldType, Time, Value};

/// Each field's key in the Info dictionary and its name in XMP. Word adds the last four to the dictionary.
const NAMES: &[(Field, &str, &str)] = &[
    (Title, "Title", "title"),
    (Author, "Author", "creator"),
    (Subject, "Subject", "description"),
    (Keywords, "Keywords", "Keywords"),
    (ApplicationName, "Creator", "CreatorTool"),
    (DateCreated, "CreationDate", "CreateDate"),
    (DateLastSaved, "ModDate", "ModifyDate"),
    (Company, "Company", "Company"),
    (Manager, "Manager", "Manager"),
    (Category, "Category", "Category"),
    (Comments, "Comments", "Comments"),
];

pub fn read(file: &File, catalog: &Object, out: &mut Output) {
    if let Some(info) = file.get(file.document.trailer(), "Info") {
        for &(field, key, _) in NAMES {
            fill(field, &file.text(info, key).unwrap_or_default(), parse_date, out);
        }
    }
    if let Some(packet) = file.find(catalog, "Metadata") {
        let (markup, _) = file.stream(packet, out);
        read_xmp(&markup, out);
    }
}

fn fill(field: Field, text: &str, parse: fn(&str) -> Option<Time>, out: &mut Output) {
    if out.fields.get(field).is_none() {
        let text = text.trim();
        out.fields.set_some(
            field,
            if field.field_type() == FieldType::Time { parse(text).map(Value::from) } else { Some(text.into()) },
        );
    }
}

fn read_xmp(markup: &[u8], out: &mut Output) {
    let field_named = |name: &str| NAMES.iter().find(|(.., own)| *own == name).map(|(field, ..)| *field);
    let (mut open, mut value) = (None, String::new());
    xml::walk(markup, out, |node, out| match node {
        Node::Open("Description", tag) => {
            for (field, value) in
                tag.attributes().filter_map(|(name, value)| Some((field_named(xml::local(name))?, value)))
            {
                fill(field, &value, parse_time, out);
            }
        }
        Node::Open(name, _) => {
            open = field_named(name).or(open);
            value.clear();
        }
        Node::Text(text) => value.push_str(text),
        // Of a list of languages or authors, this takes the first.
        Node::Close(_) => open.take().into_iter().for_each(|field| fill(field, &value, parse_time, out)),
    });
}

/// `D:20200106110000+01'00'`, of which everything after the year may be missing.
fn parse_date(text: &str) -> Option<Time> {
    let text = text.strip_prefix("D:").unwrap_or(text);
    let (digits, zone) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    let padded = format!("{digits}{}", "0101000000".get(digits.len().checked_sub(4)?..)?);
    let offset = if zone.starts_with(['+', '-']) { zone.replace('\'', "") } else { String::new() };
    let local = format!("{}T{}", &padded[..8], &padded[8..]);
    parse_time(&format!("{local}{offset}")).or_else(|| parse_time(&local))
}
