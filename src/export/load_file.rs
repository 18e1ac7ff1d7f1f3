//! `csv`, `dat` and `xml`: a row for each record, with its own bytes as a file beside it.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::cells::{csv_row, dat_losses, dat_row, xml_text};
use super::columns::{Column, Dates, Own, Source};
use super::directory::{Batch, Content};
use super::names::{bucket, extension};
use super::{ExportFormat, Family, Layout, Request, UsageError, profile};
use crate::model::{Kind, Record, Value};
use crate::render::heading;
use crate::store::catalog::StoredRecord;

const SCHEMA: &str = include_str!("../../assets/export.xsd");
const LONGEST_PREFIX: usize = 40;
const DIGITS: usize = 8;

pub struct LoadFile {
    format: ExportFormat,
    name: String,
    columns: Vec<Column>,
    dates: Dates,
    zone: TimeZone,
    prefix: String,
    first_number: u64,
    delimiter: char,
    has_byte_order_mark: bool,
    has_natives: bool,
    has_text: bool,
    /// Review platforms run on Windows.
    has_backslashes: bool,
}

/// One record, with what the export knows about it.
struct Row<'a> {
    family: &'a Family<'a>,
    stored: &'a StoredRecord,
    /// Its own position in the family, and its parent's.
    at: usize,
    parent: Option<usize>,
    /// The item and its duplicates.
    holders: &'a [&'a Record],
    native: String,
    text: String,
}

impl LoadFile {
    pub fn new(request: &Request, zone: &TimeZone) -> Result<LoadFile, UsageError> {
        let columns = profile::columns(request)?;
        let wants_text =
            request.format == ExportFormat::Dat || columns.iter().any(|own| own.source == Source::Own(Own::TextPath));
        Ok(LoadFile {
            format: request.format,
            name: format!("export.{}", request.format),
            columns,
            dates: Dates::new(profile::date_format(request), zone)?,
            zone: zone.clone(),
            prefix: prefix(request.prefix.as_deref().unwrap_or("MK"))?,
            first_number: request.first_number.unwrap_or(1),
            delimiter: delimiter(request.delimiter.as_deref().unwrap_or(","))?,
            has_byte_order_mark: request.has_byte_order_mark(),
            has_natives: !request.is_metadata_only,
            has_text: !request.is_metadata_only && wants_text,
            has_backslashes: request.format == ExportFormat::Dat || request.profile.is_some(),
        })
    }

    fn control_number(&self, family: &Family, at: usize) -> String {
        format!("{}{:0DIGITS$}", self.prefix, self.first_number + family.records_before + at as u64)
    }

    fn path(&self, path: &str) -> String {
        if self.has_backslashes { path.replace('/', "\\") } else { path.to_owned() }
    }

    /// The header of a message is part of its text for whoever searches that.
    fn text_of(&self, family: &Family, stored: &StoredRecord) -> Result<Content> {
        let lines = if stored.record.kind == Kind::File { Vec::new() } else { heading(&stored.record, &self.zone) };
        let mut text = if self.has_byte_order_mark { "\u{FEFF}" } else { "" }.to_owned();
        for (label, value) in lines.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(text, "{label}: {}", value.replace(['\r', '\n'], " "))?;
        }
        text.extend((!lines.is_empty()).then_some('\n'));
        Ok(Content::new(text + &family.archive.text(stored)?))
    }

    fn value(&self, source: Source, row: &Row) -> Result<String> {
        let fields = &row.stored.record.fields;
        Ok(match source {
            Source::Own(own) => self.own_value(own, row)?,
            Source::Clock(field) => fields.time(field).map(|time| self.dates.clock(time)).unwrap_or_default(),
            Source::Field(field) => match fields.get(field) {
                None => String::new(),
                Some(Value::Text(text)) => text,
                Some(Value::Time(time)) => self.dates.date(time),
                Some(Value::Number(number)) => number.to_string(),
                Some(Value::Flag(flag)) => yes_or_no(flag),
            },
        })
    }

    fn own_value(&self, own: Own, row: &Row) -> Result<String> {
        let (family, record) = (row.family, &row.stored.record);
        let list = |entries: BTreeSet<String>| Vec::from_iter(entries).join("; ");
        Ok(match own {
            Own::ControlNumber => self.control_number(family, row.at),
            Own::ParentControlNumber => row.parent.map(|at| self.control_number(family, at)).unwrap_or_default(),
            Own::BegAttach => self.control_number(family, 0),
            Own::EndAttach => self.control_number(family, family.records.len() - 1),
            Own::Id => record.id.to_string(),
            Own::ParentId => record.id.parent().map(|id| id.to_string()).unwrap_or_default(),
            Own::Kind => record.kind.to_string(),
            Own::Type => record.file_type.clone(),
            Own::Custodian => record.mailbox.clone(),
            Own::AllCustodians => list(row.holders.iter().map(|own| own.mailbox.clone()).collect()),
            Own::Folder => self.path(&record.folder()),
            Own::AllFolders => self.path(&list(row.holders.iter().flat_map(|own| own.places()).collect())),
            Own::Name => record.name.clone().unwrap_or_default(),
            Own::Size => record.size.to_string(),
            Own::Sha256 => record.digest.to_string(),
            Own::Problems => list(record.problems.iter().map(|problem| problem.code.to_string()).collect()),
            Own::NativePath => self.path(&row.native),
            Own::TextPath => self.path(&row.text),
            Own::IsMatch => yes_or_no(family.selection.matches.contains(row.stored.number as usize)),
            Own::Tags => family.archive.tags_of(row.stored)?.join("; "),
            Own::Notes => {
                let notes = family.archive.notes_of(row.stored)?;
                notes.iter().map(|note| format!("{}: {}", note.author, note.text)).collect::<Vec<_>>().join("\n")
            }
        })
    }

    fn write_row(&self, row: &Row, label: &str, out: &mut Batch) -> Result<()> {
        let cells = self.columns.iter().map(|column| self.value(column.source, row)).collect::<Result<Vec<_>>>()?;
        let filled = self.columns.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty());
        let line = match self.format {
            ExportFormat::Csv => csv_row(&cells, self.delimiter),
            ExportFormat::Dat => {
                for (column, cell) in filled {
                    dat_losses(cell).for_each(|change| out.remark(label, format!("in {}, {change}", column.heading)));
                }
                dat_row(&cells)
            }
            _ => {
                let id = &row.stored.record.id;
                let mut xml = format!("  <record id=\"{id}\"");
                xml.extend(id.parent().map(|parent| format!(" parentId=\"{parent}\"")));
                xml.extend((!row.native.is_empty()).then(|| format!(" file=\"{}\"", row.native)));
                xml.push_str(">\n");
                for (column, cell) in filled {
                    writeln!(xml, "    <field name=\"{}\">{}</field>", xml_text(&column.heading), xml_text(cell))?;
                }
                xml + "  </record>\n"
            }
        };
        out.shared(&self.name).extend_from_slice(line.as_bytes());
        Ok(())
    }
}

impl Layout for LoadFile {
    fn begin(&self, out: &mut Batch) -> Result<()> {
        let headings: Vec<_> = self.columns.iter().map(|column| &column.heading).collect();
        let start = match self.format {
            ExportFormat::Csv => csv_row(&headings, self.delimiter),
            ExportFormat::Dat => dat_row(&headings),
            _ => {
                out.shared("export.xsd").extend(SCHEMA.bytes());
                format!(
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                     <export xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" \
                     xsi:noNamespaceSchemaLocation=\"export.xsd\" timeZone=\"{}\">\n",
                    xml_text(self.zone.iana_name().unwrap_or("UTC"))
                )
            }
        };
        let mark = if self.has_byte_order_mark { "\u{FEFF}" } else { "" };
        out.shared(&self.name).extend(mark.bytes().chain(start.bytes()));
        Ok(())
    }

    fn write(&self, family: &Family, out: &mut Batch) -> Result<()> {
        let Some(item) = family.records.first() else { return Ok(()) };
        let copies = family.copies()?;
        let holders: Vec<_> = [item].into_iter().chain(&copies).map(|stored| &stored.record).collect();
        let mut positions = HashMap::new();
        for (at, stored) in family.records.iter().enumerate() {
            let (record, number) = (&stored.record, self.control_number(family, at));
            let label = format!("{} {number}", record.id);
            let mut file = |directory: &str, extension: &str, content: Result<Content>| {
                let path = format!("{directory}/{}/{number}.{extension}", bucket(family.records_before + at as u64));
                anyhow::Ok(if out.file(&label, &path, content)? { path } else { String::new() })
            };
            let native = self.has_natives.then(|| file("natives", extension(record), family.original(stored)));
            let text = self.has_text.then(|| file("text", "txt", self.text_of(family, stored)));
            let (native, text) = (native.transpose()?.unwrap_or_default(), text.transpose()?.unwrap_or_default());
            for problem in record.problems.iter().filter(|problem| problem.code.hides_text()) {
                out.remark(&label, format!("{}: {}", problem.code, problem.message));
            }
            let parent = record.id.parent().and_then(|parent| positions.get(&parent).copied());
            positions.insert(record.id.clone(), at);
            self.write_row(&Row { family, stored, at, parent, holders: &holders, native, text }, &label, out)?;
        }
        Ok(())
    }

    fn end(&self, out: &mut Batch) -> Result<()> {
        if self.format == ExportFormat::Xml {
            out.shared(&self.name).extend(b"</export>\n");
        }
        Ok(())
    }
}

fn yes_or_no(flag: bool) -> String {
    if flag { "Y" } else { "N" }.to_owned()
}

/// A control number is also a file's name.
fn prefix(prefix: &str) -> Result<String, UsageError> {
    let is_plain = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && prefix.len() <= LONGEST_PREFIX && !prefix.starts_with('-') {
        return Ok(prefix.to_owned());
    }
    Err(UsageError(format!(
        "the prefix `{prefix}` must be up to {LONGEST_PREFIX} letters and digits, with - or _ after the first"
    )))
}

fn delimiter(text: &str) -> Result<char, UsageError> {
    let letter = if ["tab", "\\t"].contains(&text.to_lowercase().as_str()) { Some('\t') } else { text.parse().ok() };
    letter.filter(|letter| !"\"\r\n".contains(*letter)).ok_or_else(|| {
        UsageError(format!(
            "the delimiter `{text}` must be `tab` or one character, but no quotation mark or line break"
        ))
    })
}
