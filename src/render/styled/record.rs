//! A record's heading, and the list of all its fields.

use jiff::tz::TimeZone;

use super::{Line, look};
use crate::model::{Kind, Record, Value, thousands};
use crate::render::heading;

/// A list of a thousand recipients must not push the body out of sight.
const MOST_ROWS: usize = 3;
/// Nor must a document's thirty properties. They are among its fields.
const OF_A_FILE: [&str; 6] = ["Name", "Type", "Size", "Modified", "Title", "Author"];

/// The labelled rows above the body, and what keeps the record from being shown whole.
pub fn preview_heading(record: &Record, more: Vec<(&'static str, Line)>, zone: &TimeZone, width: usize) -> Vec<Line> {
    let styled = |(label, value): (&'static str, String)| match label {
        "Subject" if value.is_empty() => (label, Line::faint("(no subject)")),
        "Subject" | "Full Name" | "Name" => (label, Line::new(value, look::STRONG)),
        _ => (label, Line::plain(value)),
    };
    let is_shown = |(label, _): &(&str, String)| record.kind != Kind::File || OF_A_FILE.contains(label);
    let rows: Vec<_> =
        heading(record, zone).into_iter().filter(is_shown).map(styled).chain(more).chain(problems(record)).collect();
    labelled(&rows, width, MOST_ROWS)
}

pub fn fields(record: &Record, zone: &TimeZone, width: usize) -> Vec<Line> {
    let own = [
        ("Id", record.id.to_string()),
        ("Kind", record.kind.to_string()),
        ("Type", record.file_type.clone()),
        ("Name", record.name.clone().unwrap_or_default()),
        ("Size", format!("{} bytes", thousands(record.size))),
        ("SHA-256", record.digest.to_string()),
        ("Mailbox", record.mailbox.clone()),
    ];
    let folders = record.folders.iter().map(|path| ("Folder", path.label()));
    let values = record.fields.all().map(|(field, value)| match value {
        Value::Time(time) => (field.name(), time.in_zone(zone)),
        value => (field.name(), value.to_string()),
    });
    let rows = own.into_iter().chain(folders).chain(values).filter(|(_, value)| !value.is_empty());
    let rows: Vec<_> = rows.map(|(label, value)| (label, Line::plain(value))).chain(problems(record)).collect();
    labelled(&rows, width, usize::MAX)
}

/// Values in a column of their own, so that none can pass for a label. Each gets at most `most` rows.
pub fn labelled(rows: &[(&str, Line)], width: usize, most: usize) -> Vec<Line> {
    let indent = rows.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
    let lay_out = |(label, value): &(&str, Line)| {
        let mut lines = value.beside(&Line::new(label, look::ACCENT).padded(indent), width);
        if lines.len() > most {
            lines.truncate(most);
            let last = lines.pop().unwrap_or_default();
            lines.push(last.and(" …", look::FAINT).cut(width));
        }
        lines
    };
    rows.iter().flat_map(lay_out).collect()
}

fn problems(record: &Record) -> impl Iterator<Item = (&'static str, Line)> {
    record.problems.iter().map(|own| ("Problem", Line::new(format!("{}: {}", own.code, own.message), look::WARNING)))
}
