//! The fields of an appointment, a task or a journal entry.

use jiff::{Span, SpanRelativeTo, Unit};

use super::lines::{Component, Property};
use super::recurrence::Rule;
use super::zones::Zones;
use crate::formats::Reading;
use crate::model::{Field, Fields, Kind, Party, Problem, ProblemCode, Role, Time};

pub const IN_FIELDS: &[&str] = &[
    "SUMMARY",
    "LOCATION",
    "DTSTART",
    "DTEND",
    "DUE",
    "DURATION",
    "COMPLETED",
    "CREATED",
    "LAST-MODIFIED",
    "RRULE",
    "ORGANIZER",
    "ATTENDEE",
    "CATEGORIES",
    "CLASS",
    "PRIORITY",
    "STATUS",
    "PERCENT-COMPLETE",
];

/// Where two properties give one field, the later is the better.
const TIMES: &[(&str, Field)] = &[
    ("DTSTART", Field::StartDate),
    ("DTEND", Field::EndDate),
    ("DUE", Field::DueDate),
    ("COMPLETED", Field::DateCompleted),
    ("CREATED", Field::CreationDate),
    ("DTSTAMP", Field::LastModifiedDate),
    ("LAST-MODIFIED", Field::LastModifiedDate),
];

/// A property, some of its values, and the label that they stand for.
const LABELS: &[(&str, &str, Field, &str)] = &[
    ("PRIORITY", "1 2 3 4", Field::Priority, "High"),
    ("PRIORITY", "5", Field::Priority, "Normal"),
    ("PRIORITY", "6 7 8 9", Field::Priority, "Low"),
    ("CLASS", "PRIVATE", Field::Sensitivity, "Private"),
    ("CLASS", "CONFIDENTIAL", Field::Sensitivity, "Confidential"),
    ("STATUS", "NEEDS-ACTION", Field::Status, "Not started"),
    ("STATUS", "IN-PROCESS", Field::Status, "In progress"),
    ("STATUS", "COMPLETED", Field::Status, "Completed"),
    ("STATUS", "CANCELLED", Field::Status, "Cancelled"),
    ("STATUS", "TENTATIVE", Field::Status, "Tentative"),
];

pub fn read(entry: &Component, zones: &Zones) -> Reading {
    let (kind, class) = match entry.name.as_str() {
        "VTODO" => (Kind::Task, "IPM.Task"),
        "VJOURNAL" => (Kind::Journal, "IPM.Activity"),
        _ => (Kind::Calendar, "IPM.Appointment"),
    };
    let mut reading = Reading { kind, ..Reading::default() };
    set_times(entry, zones, &mut reading);
    let fields = &mut reading.fields;
    fields.set(Field::MessageType, class);
    fields.set_some(Field::MailSubject, entry.text("SUMMARY"));
    fields.set_some(Field::Location, entry.text("LOCATION"));
    fields.set_some(Field::Recurrence, entry.text("RRULE").map(|rule| Rule(rule).in_words()));
    fields.set_list(Field::Category, entry.all("CATEGORIES").flat_map(|list| list.split(Some(','))));
    fields.set_some(Field::PercentComplete, entry.text("PERCENT-COMPLETE").and_then(|text| text.parse::<i64>().ok()));
    set_labels(entry, fields);

    let organizer = entry.get("ORGANIZER").map(|organizer| party(Role::From, organizer));
    let attendees: Vec<_> = entry.all("ATTENDEE").map(|attendee| party(Role::To, attendee)).collect();
    fields.set_list(
        if kind == Kind::Task { Field::Owner } else { Field::Organizer },
        organizer.iter().map(Party::to_string),
    );
    fields.set_list(Field::Attendees, attendees.iter().map(Party::to_string));
    fields.parties.extend(organizer.into_iter().chain(attendees));
    reading
}

fn set_times(entry: &Component, zones: &Zones, reading: &mut Reading) {
    for &(name, field) in TIMES {
        let Some(moment) = entry.get(name).and_then(|property| zones.moment(property)) else { continue };
        reading.fields.set(field, moment.time);
        if field == Field::StartDate && reading.kind == Kind::Calendar {
            reading.fields.set(Field::AllDay, moment.is_date);
        }
        if let Some(zone) = moment.unknown_zone.filter(|_| reading.problems.is_empty()) {
            let reason = format!("it does not define its time zone {zone}, so its times are taken as UTC");
            reading.problems.push(Problem::new(ProblemCode::Malformed, reason));
        }
    }
    let after_duration = || {
        let span: Span = entry.text("DURATION")?.parse().ok()?;
        let seconds = span.total((Unit::Second, SpanRelativeTo::days_are_24_hours())).ok()?;
        Time::from_unix(reading.fields.time(Field::StartDate)?.unix().checked_add(seconds as i64)?)
    };
    let end = after_duration();
    reading.fields.set_some(if reading.kind == Kind::Task { Field::DueDate } else { Field::EndDate }, end);
}

fn set_labels(entry: &Component, fields: &mut Fields) {
    for &(name, values, field, label) in LABELS {
        if entry.text(name).is_some_and(|own| values.split(' ').any(|value| value.eq_ignore_ascii_case(&own))) {
            fields.set(field, label);
        }
    }
}

fn party(role: Role, property: &Property) -> Party {
    let value = property.text();
    let address = property.parameter("EMAIL").unwrap_or_else(|| without_scheme(&value, "mailto:").to_owned());
    Party::new(role, property.parameter("CN").unwrap_or_default(), address)
}

pub fn without_scheme<'a>(address: &'a str, scheme: &str) -> &'a str {
    address
        .split_at_checked(scheme.len())
        .filter(|(own, _)| own.eq_ignore_ascii_case(scheme))
        .map_or(address, |(_, rest)| rest)
}
