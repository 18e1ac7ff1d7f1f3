//! What the user asks of an export.

use std::path::PathBuf;

use jiff::tz::TimeZone;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::engine::Archive;
use crate::query::Query;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ExportFormat {
    Eml,
    Mbox,
    Html,
    Csv,
    Dat,
    Xml,
}

impl ExportFormat {
    pub fn help(self) -> &'static str {
        match self {
            ExportFormat::Eml => "A file for each item, in its folder",
            ExportFormat::Mbox => "A file for each folder",
            ExportFormat::Html => "Pages with attachments, and an index",
            ExportFormat::Csv => "A table, with each record's file",
            ExportFormat::Dat => "A Concordance load file, with natives and text",
            ExportFormat::Xml => "Records and fields, with each record's file",
        }
    }

    pub fn is_load_file(self) -> bool {
        matches!(self, ExportFormat::Csv | ExportFormat::Dat | ExportFormat::Xml)
    }
}

/// The program that a load file is meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Profile {
    Relativity,
    Nuix,
}

/// A request that cannot be met as it stands.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// Whatever is `None` has its format's or its profile's default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub query: String,
    /// In place of `query`, which then is only for the audit log.
    pub parsed: Option<Query>,
    pub format: ExportFormat,
    pub directory: PathBuf,

    pub timezone: Option<String>,
    pub profile: Option<Profile>,
    /// `Field` or `Field=Heading`, with commas between them.
    pub fields: Option<String>,
    pub date_format: Option<String>,
    pub prefix: Option<String>,
    pub first_number: Option<u64>,
    pub delimiter: Option<String>,
    pub byte_order_mark: Option<bool>,
    /// The load file alone, without natives and text.
    pub is_metadata_only: bool,
}

impl Request {
    pub fn new(query: impl Into<String>, format: ExportFormat, directory: impl Into<PathBuf>) -> Request {
        Request {
            query: query.into(),
            parsed: None,
            format,
            directory: directory.into(),

            timezone: None,
            profile: None,
            fields: None,
            date_format: None,
            prefix: None,
            first_number: None,
            delimiter: None,
            byte_order_mark: None,
            is_metadata_only: false,
        }
    }

    /// A choice that the format would ignore is a mistake, and better found before the other side finds it.
    pub(super) fn check(&self) -> Result<(), UsageError> {
        use ExportFormat::{Csv, Dat, Xml};
        let choices: [(_, _, &[_]); _] = [
            ("a profile", self.profile.is_some(), &[Csv, Dat]),
            ("a list of fields", self.fields.is_some(), &[Csv, Dat, Xml]),
            ("a date format", self.date_format.is_some(), &[Csv, Dat, Xml]),
            ("a control number", self.prefix.is_some() || self.first_number.is_some(), &[Csv, Dat, Xml]),
            ("leaving out the files", self.is_metadata_only, &[Csv, Dat, Xml]),
            ("a delimiter", self.delimiter.is_some(), &[Csv]),
            ("a byte-order mark", self.byte_order_mark.is_some(), &[Csv, Dat]),
        ];
        let misfit = choices.into_iter().find(|(_, is_chosen, formats)| *is_chosen && !formats.contains(&self.format));
        misfit.map_or(Ok(()), |(choice, _, formats)| {
            let formats: Vec<&str> = formats.iter().map(Into::into).collect();
            Err(UsageError(format!("{choice} is for {}, and not for {}", formats.join(", "), self.format)))
        })
    }

    pub(super) fn zone(&self, archive: &Archive) -> Result<TimeZone, UsageError> {
        let Some(name) = &self.timezone else { return Ok(archive.config().timezone.clone()) };
        TimeZone::get(name)
            .map_err(|_| UsageError(format!("`{name}` is no time zone; use a name such as UTC or Europe/Berlin")))
    }
}
