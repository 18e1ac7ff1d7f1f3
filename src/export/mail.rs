//! `eml` and `mbox`: items in their folder tree, as a mail program takes them.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::directory::{Batch, Content};
use super::names::{Folders, extension, file_name};
use super::{Family, Layout, cards};
use crate::formats::{Format, mbox};
use crate::model::{Field, Kind, Record, Role};
use crate::store::catalog::StoredRecord;

pub struct Mail {
    pub folders: Folders,
    pub zone: TimeZone,
    pub is_mbox: bool,
}

impl Layout for Mail {
    fn needs_children(&self) -> bool {
        false
    }

    fn write(&self, family: &Family, out: &mut Batch) -> Result<()> {
        let Some(item) = family.records.first() else { return Ok(()) };
        let (archive, record) = (family.archive, &item.record);
        let folder = self.folders.of(&family.selection.items[family.position]);
        let format = record.file_type.parse().unwrap_or(Format::Unknown);
        let is_mime = matches!(format, Format::Mime | Format::Emlx);
        let (extension, content) = match record.kind {
            _ if record.kind == Kind::File || matches!(format, Format::ICalendar | Format::VCard) => {
                (extension(record), family.original(item))
            }
            Kind::Calendar if !is_mime => ("ics", cards::calendar(family, out)),
            Kind::Contact if !is_mime => ("vcf", cards::contact(family)),
            _ if self.is_mbox => match archive.eml(item) {
                Ok(message) if append(out, folder, item, &message) => return Ok(()),
                message => {
                    if message.is_ok() {
                        out.remark(
                            &record.id,
                            "it is an .eml file, since its headers are missing or would mislead an mbox reader",
                        );
                    }
                    ("eml", message.map(Content::new))
                }
            },
            _ if format == Format::Mime => ("eml", family.original(item)),
            _ => ("eml", archive.eml(item).map(Content::new)),
        };
        let path = format!("{folder}/{}", file_name(&self.words(record), &record.id, extension));
        out.file(&record.id, &path, content).map(drop)
    }
}

impl Mail {
    /// Mail's names start with its day, so that a folder sorts by date.
    fn words(&self, record: &Record) -> String {
        let title = record.title().unwrap_or(record.kind.into());
        match record.fields.time(Field::DocDate).filter(|_| !matches!(record.kind, Kind::File | Kind::Contact)) {
            Some(date) => format!("{} {title}", date.format("%Y-%m-%d", &self.zone)),
            None => title.to_owned(),
        }
    }
}

fn append(out: &mut Batch, folder: &str, item: &StoredRecord, message: &[u8]) -> bool {
    let fields = &item.record.fields;
    let sender = fields.parties_in(Role::From).next().map_or("", |party| &party.smtp);
    mbox::append_entry(out.shared(&format!("{folder}.mbox")), sender, fields.time(Field::DocDate), message)
}
