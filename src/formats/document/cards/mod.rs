//! iCalendar and vCard. A file with one entry is that item; one with several has them as children.

mod calendar;
mod contact;
mod lines;
mod recurrence;
mod zones;

use std::borrow::Cow;

use crate::formats::charset::decode_wide;
use crate::formats::{Body, Context, Format, Part, Parts, Picture, Reading, html};
use crate::model::{Problem, ProblemCode};
use lines::{Component, Property, Source};
use zones::Zones;

/// Properties that are of use to programs only.
const MACHINERY: &[&str] = &[
    "VERSION",
    "PRODID",
    "UID",
    "DTSTAMP",
    "SEQUENCE",
    "TRANSP",
    "RECURRENCE-ID",
    "EXDATE",
    "RDATE",
    "EXRULE",
    "KEY",
    "SOUND",
    "TZ",
    "GEO",
    "PHOTO",
    "LOGO",
    "ATTACH",
    "SORT-STRING",
    "PROFILE",
    "CLIENTPIDMAP",
    "X-ALT-DESC",
    "X-ABUID",
    "X-MICROSOFT-",
    "X-MS-OL",
    "X-MS-CARDPICTURE",
    "X-MOZ-",
    "X-APPLE-",
    "X-EVOLUTION-",
    "X-LOTUS-",
    "X-LIC-",
];

pub fn read(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let (bytes, context) = narrowed(bytes, context);
    let source = Source::new(&bytes, &context);
    let file = source.parse();
    let mut reading = match &file.entries[..] {
        [entry] => {
            hand_over_files(entry, parts);
            read_entry(entry, &file.zones)
        }
        [] => Reading { text: source.text(), ..Reading::default() },
        entries => {
            let _ = entries.iter().try_for_each(|entry| parts(as_file(entry, &file.zones, &source)));
            Reading { text: file.title.unwrap_or_default(), ..Reading::default() }
        }
    };
    if file.is_cut_short {
        reading.problems.push(Problem::new(ProblemCode::Corrupt, "it is cut short"));
    }
    reading
}

pub fn body(bytes: &[u8], context: &Context) -> Body {
    let (bytes, context) = narrowed(bytes, context);
    let source = Source::new(&bytes, &context);
    let file = source.parse();
    let [entry] = &file.entries[..] else {
        let titles: Vec<_> = file.entries.iter().filter_map(title).collect();
        return Body { text: titles.join("\n"), ..Body::default() };
    };
    let text = read_entry(entry, &file.zones).text;
    match entry.get("PHOTO").and_then(Property::content) {
        Some(bytes) => {
            let markup = format!("<p><img src=\"cid:photo\" alt=\"\" height=\"120\"></p>{}", html::from_text(&text));
            Body { html: Some(markup), text, pictures: vec![Picture { content_id: "photo".into(), bytes }] }
        }
        None => Body { html: entry.text("X-ALT-DESC"), text, pictures: Vec::new() },
    }
}

/// Lines are split as bytes, so UTF-16 becomes UTF-8 first.
fn narrowed<'a>(bytes: &'a [u8], context: &Context<'a>) -> (Cow<'a, [u8]>, Context<'a>) {
    match decode_wide(bytes) {
        Some(text) => (text.into_bytes().into(), Context { charset: Some("utf-8"), ..*context }),
        None => (bytes.into(), *context),
    }
}

fn read_entry(entry: &Component, zones: &Zones) -> Reading {
    let (mut reading, in_fields) = match entry.name.as_str() {
        "VCARD" => (contact::read(entry), contact::IN_FIELDS),
        _ => (calendar::read(entry, zones), calendar::IN_FIELDS),
    };
    // Whatever has no field is text, so that nothing in an entry escapes a search.
    let is_text = |property: &&Property| {
        let name = property.name.as_str();
        let is_machinery = MACHINERY.iter().any(|own| *own == name || own.starts_with("X-") && name.starts_with(own));
        !in_fields.contains(&name) && !is_machinery && !property.is_binary()
    };
    let links = entry.all("ATTACH").filter(|attachment| attachment.content().is_none());
    let mut lines: Vec<_> = entry.properties.iter().filter(is_text).chain(links).map(Property::text).collect();
    if entry.text("DESCRIPTION").is_none() {
        lines.extend(entry.text("X-ALT-DESC").map(|markup| html::to_text(&markup)));
    }
    let reminders = entry.children.iter().filter_map(|alarm| alarm.text("DESCRIPTION"));
    lines.extend(reminders.filter(|text| !text.to_ascii_lowercase().ends_with("reminder")));
    reading.text.extend(lines.iter().filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    reading
}

fn hand_over_files(entry: &Component, parts: &mut Parts) {
    let _ = entry.all("ATTACH").filter_map(|attachment| Some((attachment, attachment.content()?))).try_for_each(
        |(attachment, bytes)| {
            let name = ["FILENAME", "X-FILENAME", "X-APPLE-FILENAME", "X-LABEL"]
                .iter()
                .find_map(|key| attachment.parameter(key));
            parts(Part { bytes: bytes.into(), name, ..Part::default() })
        },
    );
}

fn title(entry: &Component) -> Option<String> {
    entry.text("SUMMARY").or_else(|| entry.text("FN"))
}

/// One entry as a file of its own, with the time zones that it uses.
fn as_file(entry: &Component, zones: &Zones, source: &Source) -> Part<'static> {
    let (format, bytes) = if entry.name == "VCARD" {
        (Format::VCard, entry.raw.to_vec())
    } else {
        let mut used: Vec<_> = entry.properties.iter().filter_map(|property| property.parameter("TZID")).collect();
        used.sort();
        used.dedup();
        let head: &[u8] = b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n";
        let definitions = used.iter().filter_map(|name| zones.definition(name));
        let pieces: Vec<_> = [head].into_iter().chain(definitions).chain([entry.raw, b"END:VCALENDAR\r\n"]).collect();
        (Format::ICalendar, pieces.concat())
    };
    let stem = title(entry).unwrap_or_else(|| "entry".into());
    let stem: String =
        stem.chars().take(80).map(|letter| if letter.is_control() || letter == '/' { ' ' } else { letter }).collect();
    let charset = Some(source.charset().to_owned());
    Part { bytes: bytes.into(), name: Some(format!("{stem}.{format}")), charset, ..Part::default() }
}
