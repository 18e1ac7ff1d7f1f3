//! Appointments as iCalendar (RFC 5545) and contacts as vCard 3.0 (RFC 2426), from their fields.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::Family;
use super::directory::{Batch, Content};
use crate::formats::outlook::Series;
use crate::model::{Field, Party, Record, Role, Time, Value};

const LINE_BYTES: usize = 75;

/// Content lines. Mail's text goes in only through `text` and `parameter`, so it can start no line of its own.
#[derive(Default)]
struct Card(String);

impl Card {
    fn line(&mut self, mut line: &str) {
        let mut room = LINE_BYTES;
        while line.len() > room {
            let (piece, rest) = line.split_at(line.floor_char_boundary(room));
            self.0.extend([piece, "\r\n "]);
            (line, room) = (rest, LINE_BYTES - 1);
        }
        self.0.extend([line, "\r\n"]);
    }

    fn lines(&mut self, lines: &[impl AsRef<str>]) {
        lines.iter().for_each(|line| self.line(line.as_ref()));
    }

    fn text(&mut self, name: &str, text: Option<&str>) {
        if let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) {
            self.line(&format!("{name}:{}", escape(text)));
        }
    }

    fn person(&mut self, name: &str, party: &Party) {
        let address =
            if party.smtp.is_empty() { "invalid:nomail".to_owned() } else { format!("mailto:{}", party.smtp) };
        self.line(&format!("{name};CN={}:{}", parameter(party.display_name()), address.replace(char::is_control, "")));
    }

    fn categories(&mut self, record: &Record) {
        let categories: Vec<_> = list(record, Field::Category).map(escape).collect();
        if !categories.is_empty() {
            self.line(&format!("CATEGORIES:{}", categories.join(",")));
        }
    }
}

pub fn calendar(family: &Family, out: &mut Batch) -> Result<Content> {
    let item = &family.records[0];
    let (record, fields) = (&item.record, &item.record.fields);
    let series = family.archive.series(item)?;
    let mut description = family.archive.text(item)?;
    if let Some(words) = fields.text(Field::Recurrence).filter(|_| series.is_none()) {
        out.remark(&record.id, "only its first occurrence is an event; its description says how it repeats");
        description = format!("Repeats: {words}\n\n{description}");
    }
    let series = series.unwrap_or_else(|| Series { times: times(record), ..Default::default() });
    let stamp = [Field::LastModifiedDate, Field::DocDate].into_iter().find_map(|field| fields.time(field));
    let event = |card: &mut Card, times: &[String], subject: Option<&str>, location: Option<&str>| {
        card.lines(&["BEGIN:VEVENT", &format!("UID:{}@mailkeep", record.id)]);
        card.line(&format!("DTSTAMP:{}", stamp.map_or("19700101T000000Z".to_owned(), utc)));
        card.lines(times);
        card.text("SUMMARY", subject.or(fields.text(Field::MailSubject)));
        card.text("LOCATION", location.or(fields.text(Field::Location)));
        card.text("DESCRIPTION", Some(&description));
        card.categories(record);
        card.text(
            "CLASS",
            fields.text(Field::Sensitivity).map(|own| if own == "Confidential" { "CONFIDENTIAL" } else { "PRIVATE" }),
        );
        fields.parties_in(Role::From).take(1).for_each(|party| card.person("ORGANIZER", party));
        for (role, name) in [
            (Role::To, "ATTENDEE"),
            (Role::Cc, "ATTENDEE;ROLE=OPT-PARTICIPANT"),
            (Role::Bcc, "ATTENDEE;ROLE=NON-PARTICIPANT"),
        ] {
            fields.parties_in(role).for_each(|party| card.person(name, party));
        }
    };
    let mut card = Card::default();
    card.lines(&["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//mailkeep//export//EN"]);
    card.lines(&series.zone);
    event(&mut card, &series.times, None, None);
    attach(&mut card, family, |_| "ATTACH;ENCODING=BASE64;VALUE=BINARY")?;
    card.line("END:VEVENT");
    for changed in &series.changed {
        event(&mut card, &changed.times, changed.subject.as_deref(), changed.location.as_deref());
        card.line("END:VEVENT");
    }
    card.line("END:VCALENDAR");
    Ok(Content::new(card.0))
}

fn times(record: &Record) -> Vec<String> {
    let fields = &record.fields;
    let is_all_day = fields.get(Field::AllDay) == Some(Value::Flag(true));
    let start = fields.time(Field::StartDate).or(fields.time(Field::DocDate));
    let line = |(name, time): (&str, Option<Time>)| match is_all_day {
        true => Some(format!("{name};VALUE=DATE:{}", time?.nearest_day()?.format("%Y%m%d", &TimeZone::UTC))),
        false => Some(format!("{name}:{}", utc(time?))),
    };
    [("DTSTART", start), ("DTEND", fields.time(Field::EndDate).filter(|end| Some(*end) > start))]
        .into_iter()
        .filter_map(line)
        .collect()
}

pub fn contact(family: &Family) -> Result<Content> {
    let item = &family.records[0];
    let (record, fields) = (&item.record, &item.record.fields);
    let name = fields.text(Field::FullName).or(record.title()).unwrap_or("(no name)");
    let (given, surname) =
        name.split_once(", ").map(|(surname, given)| (given, surname)).or(name.rsplit_once(' ')).unwrap_or((name, ""));
    let mut card = Card::default();
    card.lines(&["BEGIN:VCARD", "VERSION:3.0", &format!("UID:{}@mailkeep", record.id)]);
    card.text("FN", Some(name));
    card.line(&format!("N:{};{};;;", escape(surname), escape(given)));
    let organisation = [Field::Company, Field::Department].map(|field| escape(fields.text(field).unwrap_or_default()));
    if organisation.iter().any(|part| !part.is_empty()) {
        card.line(&format!("ORG:{}", organisation.join(";").trim_end_matches(';')));
    }
    card.text("TITLE", fields.text(Field::JobTitle));
    list(record, Field::EmailAddresses).for_each(|address| card.text("EMAIL;TYPE=INTERNET", Some(address)));
    for (types, number) in list(record, Field::Phones).map(labelled) {
        card.text(&format!("TEL{types}"), Some(number));
    }
    for (types, address) in list(record, Field::PostalAddresses).map(labelled) {
        card.line(&format!("ADR{types}:;;{};;;;", escape(address)));
    }
    list(record, Field::WebPage).for_each(|page| card.text("URL", Some(page)));
    let birthday = fields.time(Field::Birthday).and_then(Time::nearest_day);
    card.text("BDAY", birthday.map(|day| day.format("%Y-%m-%d", &TimeZone::UTC)).as_deref());
    card.categories(record);
    // Version 3.0, which every address book reads, has no place for these.
    let details =
        [Field::Manager, Field::Members].map(|field| Some(format!("{}: {}\n", field.name(), fields.text(field)?)));
    card.text("NOTE", Some(&(details.into_iter().flatten().collect::<String>() + &family.archive.text(item)?)));
    let is_portrait =
        |file: &Record| file.name.as_deref().is_some_and(|name| name.eq_ignore_ascii_case("ContactPicture.jpg"));
    attach(
        &mut card,
        family,
        |file| if is_portrait(file) { "PHOTO;ENCODING=b;TYPE=JPEG" } else { "X-ATTACH;ENCODING=b" },
    )?;
    card.line("END:VCARD");
    Ok(Content::new(card.0))
}

/// The item's attachments go into its card, so that the family stays whole.
fn attach(card: &mut Card, family: &Family, property: impl Fn(&Record) -> &'static str) -> Result<()> {
    for child in family.archive.family(&family.records[0])?.iter().filter(|own| own.record.id.depth() == 1) {
        let file = &child.record;
        let name =
            file.name.clone().unwrap_or_else(|| format!("{}.{}", file.title().unwrap_or("unnamed"), file.file_type));
        let content = base64_simd::STANDARD.encode_to_string(family.archive.original(child)?);
        card.line(&format!("{};X-FILENAME={}:{content}", property(file), parameter(&name)));
    }
    Ok(())
}

fn list(record: &Record, field: Field) -> impl Iterator<Item = &str> {
    record.fields.text(field).into_iter().flat_map(|list| list.split("; "))
}

/// `Business fax: 555` as its TYPE parameter and its value.
fn labelled(entry: &str) -> (String, &str) {
    const TYPES: [(&str, &str); 8] = [
        ("primary", "PREF"),
        ("business", "WORK"),
        ("company", "WORK"),
        ("home", "HOME"),
        ("mobile", "CELL"),
        ("fax", "FAX"),
        ("pager", "PAGER"),
        ("car", "CAR"),
    ];
    let (label, value) = entry.split_once(": ").unwrap_or(("", entry));
    let types = TYPES.iter().filter(|(word, _)| label.to_lowercase().contains(word));
    (types.map(|(_, name)| format!(";TYPE={name}")).collect(), value)
}

fn utc(time: Time) -> String {
    time.format("%Y%m%dT%H%M%SZ", &TimeZone::UTC)
}

fn escape(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace("\r\n", "\n");
    text.replace(['\r', '\n'], "\\n").replace(|letter: char| letter.is_control() && letter != '\t', " ")
}

fn parameter(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "'").replace(char::is_control, " "))
}
