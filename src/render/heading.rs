//! The labelled lines above a record's body.

use jiff::tz::TimeZone;

use crate::model::Field::{self, *};
use crate::model::{DAY, FieldGroup, Kind, Record, Time, Value};

type Layout = &'static [(&'static str, Field)];

const MAIL: Layout = &[
    ("From", MailFrom),
    ("To", MailTo),
    ("CC", MailCC),
    ("BCC", MailBCC),
    ("Subject", MailSubject),
    ("Sent Date", SentOn),
    ("Attachments", Attachments),
];
/// What a mail adds when it is an invitation.
const MEETING: Layout = &[("Location", Location), ("Start", StartDate), ("End", EndDate), ("Recurrence", Recurrence)];
const CALENDAR: Layout = &[
    ("Subject", MailSubject),
    ("Location", Location),
    ("Start", StartDate),
    ("End", EndDate),
    ("Recurrence", Recurrence),
    ("Organizer", Organizer),
    ("Attendees", Attendees),
];
const CONTACT: Layout = &[
    ("Full Name", FullName),
    ("Job Title", JobTitle),
    ("Department", Department),
    ("Company", Company),
    ("E-mail", EmailAddresses),
    ("Phone", Phones),
    ("Address", PostalAddresses),
    ("Web Page", WebPage),
    ("Birthday", Birthday),
    ("Members", Members),
];
const TASK: Layout = &[
    ("Subject", MailSubject),
    ("Start Date", StartDate),
    ("Due Date", DueDate),
    ("Status", Status),
    ("Percent Complete", PercentComplete),
    ("Date Completed", DateCompleted),
    ("Recurrence", Recurrence),
    ("Owner", Owner),
];
const JOURNAL: Layout = &[("Subject", MailSubject), ("Start", StartDate), ("End", EndDate), ("Company", Company)];
const NOTE: Layout = &[("Subject", MailSubject), ("Created", CreationDate), ("Modified", LastModifiedDate)];
const EVERY_ITEM: Layout = &[("Importance", Priority), ("Sensitivity", Sensitivity), ("Categories", Category)];

/// The labelled lines above a record's body, in the layout of its kind. The values are mail's own text.
///
/// A mail always has its seven lines, so that an empty BCC is seen to be empty. Any other line has a value.
pub fn heading(record: &Record, zone: &TimeZone) -> Vec<(&'static str, String)> {
    let line = |&(label, field): &(&'static str, Field)| (label, value(record, field, zone).unwrap_or_default());
    let (mut lines, layout) = match record.kind {
        Kind::File => return file_heading(record, zone),
        Kind::Email => (MAIL.iter().map(line).collect(), MEETING),
        Kind::Calendar => (Vec::new(), CALENDAR),
        Kind::Contact => (Vec::new(), CONTACT),
        Kind::Task => (Vec::new(), TASK),
        Kind::Journal => (Vec::new(), JOURNAL),
        Kind::Note => (Vec::new(), NOTE),
    };
    let attachments = (record.kind != Kind::Email).then_some(&("Attachments", Attachments));
    lines.extend(layout.iter().chain(attachments).chain(EVERY_ITEM).map(line).filter(|(_, value)| !value.is_empty()));
    lines
}

fn file_heading(record: &Record, zone: &TimeZone) -> Vec<(&'static str, String)> {
    let own = [
        ("Name", record.name.clone()),
        ("Type", Some(record.file_type.clone())),
        ("Size", Some(format!("{} bytes", record.size))),
        ("Modified", value(record, LastModifiedDate, zone)),
    ];
    let properties = Field::ALL.iter().filter(|field| field.group() == FieldGroup::Document);
    let properties = properties.map(|&field| (field.name(), value(record, field, zone)));
    own.into_iter().chain(properties).filter_map(|(label, value)| Some((label, value?))).collect()
}

fn value(record: &Record, field: Field, zone: &TimeZone) -> Option<String> {
    let fields = &record.fields;
    let is_all_day = fields.get(AllDay) == Some(Value::Flag(true));
    match (field, fields.get(field)) {
        (Attachments, None) => {
            fields.number(AttachmentCount).filter(|&count| count > 0).map(|n| format!("{n} unnamed"))
        }
        (SentOn, None) => {
            Some(format!("{} (from {})", fields.time(DocDate)?.in_zone(zone), fields.text(DocDateSource)?))
        }
        (FullName, None) => fields.text(MailSubject).map(str::to_owned),
        (Organizer, None) => value(record, MailFrom, zone),
        (Attendees, None) => value(record, MailTo, zone),
        (Priority, Some(priority)) => Some(priority.to_string()).filter(|priority| priority != "Normal"),
        (PercentComplete, Some(percent)) => Some(format!("{percent}%")),
        (StartDate, Some(Value::Time(time))) if is_all_day => Some(day(time.unix())? + " (all day)"),
        // It ends at the midnight after its last day.
        (EndDate, Some(Value::Time(time))) if is_all_day => day(time.unix() - DAY),
        (Birthday, Some(Value::Time(time))) => day(time.unix()),
        (_, Some(Value::Time(time))) if record.kind == Kind::Task && time.unix() % DAY == 0 => day(time.unix()),
        (_, Some(Value::Time(time))) => Some(time.in_zone(zone)),
        (_, Some(Value::Flag(flag))) => Some(if flag { "Yes" } else { "No" }.to_owned()),
        (_, value) => value.map(|value| value.to_string()),
    }
}

fn day(midnight: i64) -> Option<String> {
    Some(Time::from_unix(midnight)?.nearest_day()?.day_in(&TimeZone::UTC))
}
