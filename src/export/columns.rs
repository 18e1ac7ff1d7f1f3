//! The columns of a load file: every field, and what only an export knows.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use strum::{EnumMessage, VariantArray};

use super::UsageError;
use crate::model::{Field, FieldType, Time, nearest};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, VariantArray, EnumMessage)]
#[strum(ascii_case_insensitive)]
pub enum Own {
    /// The record's number in this export, with its prefix
    ControlNumber,
    /// The control number of the record that holds it
    ParentControlNumber,
    /// The first control number of its family
    BegAttach,
    /// The last control number of its family
    EndAttach,
    /// Its id in the archive
    Id,
    /// The id of the record that holds it
    ParentId,
    /// email, calendar, contact, task, journal, note or file
    Kind,
    /// Its format by content, such as pdf
    Type,
    /// Its mailbox
    #[strum(to_string = "Custodian", serialize = "Mailbox")]
    Custodian,
    /// Its mailbox, and those of the duplicates that were left out
    AllCustodians,
    /// Its main folder
    Folder,
    /// All its folders and those of the duplicates, each after its mailbox
    AllFolders,
    /// Its file name, or its path inside a container
    Name,
    /// Its size in bytes
    Size,
    /// The SHA-256 of its bytes
    #[strum(serialize = "SHA256")]
    Sha256,
    /// Its problem codes
    Problems,
    /// The path of its own bytes in the export
    NativePath,
    /// The path of its extracted text in the export
    TextPath,
    /// Whether it matches the query itself, and is not only of the family; only on request
    IsMatch,
    /// Its review tags; only on request
    Tags,
    /// Its review notes; only on request
    Notes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Own(Own),
    Field(Field),
    /// The time of day of a date, for those who want it in a column of its own.
    Clock(Field),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub source: Source,
    pub heading: String,
}

/// Each name that a list of fields may hold, with its meaning.
pub fn column_help() -> impl Iterator<Item = (&'static str, &'static str)> {
    let own = Own::VARIANTS.iter().map(|own| (own.into(), own.get_documentation().unwrap_or_default()));
    own.chain(Field::ALL.iter().map(|field| (field.name(), field.help())))
}

impl Source {
    pub fn name(self) -> String {
        match self {
            Source::Own(own) => <&str>::from(own).to_owned(),
            Source::Field(field) => field.name().to_owned(),
            Source::Clock(field) => format!("{}.Time", field.name()),
        }
    }

    fn named(name: &str) -> Result<Source, UsageError> {
        let clock = || {
            let field = Field::named(name.to_lowercase().strip_suffix(".time")?)?;
            (field.field_type() == FieldType::Time).then_some(Source::Clock(field))
        };
        name.parse().ok().map(Source::Own).or(Field::named(name).map(Source::Field)).or_else(clock).ok_or_else(|| {
            let (nearest, _) = nearest(name, column_help().map(|(own, _)| own)).unwrap_or_default();
            UsageError(format!("there is no field `{name}`; did you mean `{nearest}`? `mailkeep fields` lists them"))
        })
    }
}

/// Reads `Field` and `Field=Heading`, separated by commas or line breaks. `heading` names those that have none.
pub fn parse(list: &str, heading: impl Fn(Source) -> String) -> Result<Vec<Column>, UsageError> {
    let mut columns: Vec<Column> = Vec::new();
    for entry in list.split([',', '\r', '\n']).map(str::trim).filter(|entry| !entry.is_empty()) {
        let (name, own) = entry.split_once('=').unwrap_or((entry, ""));
        let source = Source::named(name.trim())?;
        let heading = if own.trim().is_empty() { heading(source) } else { own.trim().to_owned() };
        if columns.iter().any(|column| column.heading.eq_ignore_ascii_case(&heading)) {
            return Err(UsageError(format!("two columns are called `{heading}`; rename one with Field=Heading")));
        }
        columns.push(Column { source, heading });
    }
    if columns.is_empty() { Err(UsageError("the list of fields is empty".to_owned())) } else { Ok(columns) }
}

/// How times are written.
pub struct Dates {
    pattern: String,
    zone: TimeZone,
}

impl Dates {
    /// Takes `strftime` codes, or a picture such as `MM/DD/YYYY HH:mm:ss`. Without either, RFC 3339.
    pub fn new(wanted: Option<&str>, zone: &TimeZone) -> Result<Dates, UsageError> {
        const PICTURES: [(&str, &str); 9] = [
            ("HH:MM", "%H:%i"),
            ("mm", "%i"),
            ("HH", "%H"),
            ("YYYY", "%Y"),
            ("MM", "%m"),
            ("DD", "%d"),
            ("SS", "%S"),
            ("ss", "%S"),
            ("%i", "%M"),
        ];
        let pattern = match wanted {
            None if *zone == TimeZone::UTC => "%Y-%m-%dT%H:%M:%SZ".to_owned(),
            None => "%Y-%m-%dT%H:%M:%S%:z".to_owned(),
            Some(codes) if codes.contains('%') => codes.to_owned(),
            Some(picture) => {
                PICTURES.iter().fold(picture.to_owned(), |text, (letters, code)| text.replace(letters, code))
            }
        };
        // Letters that are left over were meant as a picture, and would stand in every date.
        let is_literal = |word: &str| word.len() > 1 && word.starts_with(['y', 'Y', 'd', 'D', 'h', 'M', 'm']);
        let has_leftovers =
            wanted.is_some_and(|own| !own.contains('%')) && pattern.split(['/', '-', '.', ' ', ':']).any(is_literal);
        let sample = Timestamp::UNIX_EPOCH.to_zoned_datetime(zone.clone());
        if !pattern.contains('%') || has_leftovers || jiff::fmt::strtime::format(&pattern, &sample).is_err() {
            let wanted = wanted.unwrap_or_default();
            return Err(UsageError(format!(
                "`{wanted}` is no date format; use one such as MM/DD/YYYY or %d.%m.%Y %H:%M"
            )));
        }
        Ok(Dates { pattern, zone: zone.clone() })
    }

    pub fn date(&self, time: Time) -> String {
        time.format(&self.pattern, &self.zone)
    }

    pub fn clock(&self, time: Time) -> String {
        time.format("%H:%M:%S", &self.zone)
    }
}
