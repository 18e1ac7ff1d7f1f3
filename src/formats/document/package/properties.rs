//! Document properties in XML: `core.xml` and `app.xml` of Office Open XML, and `meta.xml` of OpenDocument.

use jiff::{Span, SpanRelativeTo, Unit};

use super::Package;
use crate::formats::document::output::Output;
use crate::formats::document::xml::{self, Node};
use crate::model::Field::{self, *};
use crate::model::{FieldType, Fields, Time};

const OFFICE_XML: &[(&str, Field)] = &[
    ("title", Title),
    ("creator", Author),
    ("subject", Subject),
    ("description", Comments),
    ("keywords", Keywords),
    ("category", Category),
    ("lastModifiedBy", LastSavedBy),
    ("revision", RevisionNumber),
    ("created", DateCreated),
    ("modified", DateLastSaved),
    ("lastPrinted", DateLastPrinted),
    ("Company", Company),
    ("Manager", Manager),
    ("Application", ApplicationName),
    ("AppVersion", Version),
    ("Words", WordCount),
    ("Pages", PageCount),
    ("Paragraphs", ParagraphCount),
    ("Lines", LineCount),
    ("Characters", CharacterCount),
    ("CharactersWithSpaces", CharacterCountWithSpaces),
    ("PresentationFormat", PresentationFormat),
    ("Slides", SlideCount),
    ("Notes", NoteCount),
    ("HiddenSlides", HiddenSlideCount),
    ("MMClips", MultimediaClipCount),
    ("TotalTime", TotalEditTime),
    ("Template", Template),
    ("DocSecurity", DocumentSecurity),
    ("SharedDoc", SharedDocument),
];

const OPEN_DOCUMENT: &[(&str, Field)] = &[
    ("title", Title),
    ("initial-creator", Author),
    ("creator", LastSavedBy),
    ("subject", Subject),
    ("description", Comments),
    ("generator", ApplicationName),
    ("editing-cycles", RevisionNumber),
    ("editing-duration", TotalEditTime),
    ("creation-date", DateCreated),
    ("date", DateLastSaved),
    ("print-date", DateLastPrinted),
    ("page-count", PageCount),
    ("paragraph-count", ParagraphCount),
    ("word-count", WordCount),
    ("character-count", CharacterCountWithSpaces),
    ("non-whitespace-character-count", CharacterCount),
];

pub fn read(package: &mut Package, part: &str, out: &mut Output) {
    package.walk(part, out, xml::leaves(|name, value, out| set(OFFICE_XML, name, value, &mut out.fields)));
}

pub fn read_open_document(package: &mut Package, out: &mut Output) {
    let mut keywords = Vec::new();
    let mut visit_leaf = xml::leaves(|name, value, out| match name {
        "keyword" => keywords.push(value.to_owned()),
        _ => set(OPEN_DOCUMENT, name, value, &mut out.fields),
    });
    package.walk("meta.xml", out, move |node, out| match node {
        Node::Open("document-statistic", tag) => {
            tag.attributes().for_each(|(name, value)| set(OPEN_DOCUMENT, xml::local(name), &value, &mut out.fields));
        }
        Node::Open("template", tag) => out.fields.set_some(Template, tag.get("title").as_deref()),
        node => visit_leaf(node, out),
    });
    out.fields.set_list(Keywords, keywords);
}

fn set(names: &[(&str, Field)], name: &str, value: &str, fields: &mut Fields) {
    let Some(&(_, field)) = names.iter().find(|(own, _)| *own == name) else { return };
    match field.field_type() {
        _ if field == TotalEditTime => fields.set_some(field, seconds(value)),
        FieldType::Time => fields.set_some(field, parse_time(value)),
        FieldType::Number => fields.set_some(field, value.parse::<i64>().ok()),
        FieldType::Flag => fields.set(field, matches!(value, "true" | "1")),
        FieldType::Prose | FieldType::Label | FieldType::Id => {
            fields.set(field, &*super::runs::unescape_controls(value))
        }
    }
}

/// Office counts minutes; OpenDocument writes a duration such as `PT1H30M`.
fn seconds(value: &str) -> Option<i64> {
    match value.parse::<i64>() {
        Ok(minutes) => minutes.checked_mul(60),
        Err(_) => {
            Some(value.parse::<Span>().ok()?.total((Unit::Second, SpanRelativeTo::days_are_24_hours())).ok()? as i64)
        }
    }
}

/// Office writes the year 1601 for "never".
pub fn parse_time(value: &str) -> Option<Time> {
    Time::from_iso(value).filter(|_| value >= "1602")
}
