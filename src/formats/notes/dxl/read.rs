//! A `document` element as a note.

use super::Element;
use crate::formats::mime::transfer::Transfer;
use crate::formats::notes::file::{Compression, Data, File};
use crate::formats::notes::note::{Item, Note, Revision, Unid};
use crate::formats::notes::time::TimeDate;
use crate::formats::notes::value::Value;

pub fn note<'a>(document: &'a Element<'a>) -> Note<'a> {
    let info = document.child("noteinfo");
    let time = |name| time_in(info?, name);
    let mut note = Note {
        unid: info.and_then(|info| Unid::parse(&info.attribute("unid")?)),
        revision: Revision {
            sequence: info.and_then(|info| info.attribute("sequence")?.parse().ok()).unwrap_or(0),
            edited: time("revised").or_else(|| time("modified")),
        },
        created: time("created"),
        parent: document.attribute("parent").and_then(|parent| Unid::parse(&parent)),
        items: document.elements().filter_map(item).collect(),
    };
    if let Some(form) = document.attribute("form").filter(|_| note.values("Form").next().is_none()) {
        note.items.push(Item { name: "Form".into(), flags: 0, value: Value::Attribute(form) });
    }
    note
}

fn time_in(parent: &Element, name: &str) -> Option<TimeDate> {
    TimeDate::parse(&parent.child(name)?.child("datetime")?.text())
}

fn item<'a>(element: &'a Element<'a>) -> Option<Item<'a>> {
    let (name, value) = match element.name() {
        "item" => (element.attribute("name")?, value(element.elements().next()?)),
        "updatedby" => ("$UpdatedBy".into(), Value::Markup(element)),
        _ => return None,
    };
    Some(Item { name, flags: 0, value })
}

fn value<'a>(element: &'a Element<'a>) -> Value<'a> {
    match element.name() {
        "rawitemdata" | "itemdata" => {
            let kind = element.attribute("type").and_then(|kind| u16::from_str_radix(&kind, 16).ok());
            Value::Stored(kind.unwrap_or(0), binary(element).into())
        }
        "object" if let Some(file) = element.child("file") => Value::File(Box::new(self::file(file))),
        _ => Value::Markup(element),
    }
}

pub fn binary(element: &Element) -> Vec<u8> {
    Transfer::Base64.decode(element.text().trim_start().as_bytes()).bytes.into_owned()
}

fn file<'a>(element: &'a Element<'a>) -> File<'a> {
    let compression = element.attribute("compression");
    File {
        name: element.attribute("name").unwrap_or_default().into_owned(),
        compression: compression.map_or(Compression::None, |name| name.parse().unwrap_or(Compression::Unknown)),
        size: element.attribute("size").and_then(|size| size.parse().ok()),
        created: time_in(element, "created"),
        modified: time_in(element, "modified"),
        data: element.child("filedata").map_or(Data::Absent, |data| Data::Base64(data.text())),
        ..File::default()
    }
}
