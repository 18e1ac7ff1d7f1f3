//! Getting records back: their fields, bytes, text and renderings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context as _, Result, anyhow, bail};

use super::Archive;
use crate::extract::JOURNAL_REPORT;
use crate::formats::{self, Body, Context, Format, mime, notes, outlook};
use crate::model::{Field, Kind, RecordId};
use crate::render;
use crate::store::catalog::{ListedItem, StoredRecord};

impl Archive {
    pub fn record(&self, id: &RecordId) -> Result<StoredRecord> {
        let found = self.in_scope(Vec::from_iter(self.whole_catalog()?.record(id)?))?.pop();
        found.with_context(|| format!("there is no record {id}; `search` prints their ids"))
    }

    /// The records behind a search's numbers, in that order, without any that were removed since.
    pub fn records(&self, numbers: &[u64]) -> Result<Vec<StoredRecord>> {
        let catalog = self.whole_catalog()?;
        let found = numbers.iter().filter_map(|number| catalog.record_numbered(*number).transpose());
        self.in_scope(catalog.snapshot(|| found.collect())?)
    }

    /// For a handle that will read no more than a screenful of records.
    pub fn expect_few_records(&self) -> Result<()> {
        self.whole_catalog()?.use_tiny_cache()
    }

    /// An item of a selection, alone or with everything in it; nothing if it was removed since.
    pub fn listed_records(&self, item: &ListedItem, with_children: bool) -> Result<Vec<StoredRecord>> {
        if !with_children || item.records == 1 {
            return self.records(&[item.number]);
        }
        self.in_scope(self.whole_catalog()?.records(item.family(), item.records as usize)?)
    }

    /// A record's item and everything in that, each parent before its children.
    pub fn family(&self, stored: &StoredRecord) -> Result<Vec<StoredRecord>> {
        self.whole_catalog()?.records(stored.family.clone(), stored.family.clone().count())
    }

    /// The original bytes, checked against their hash.
    pub fn original(&self, stored: &StoredRecord) -> Result<Vec<u8>> {
        self.blobs.borrow_mut().original(self.whole_catalog()?, stored)
    }

    /// The text that was extracted and indexed.
    pub fn text(&self, stored: &StoredRecord) -> Result<String> {
        self.blobs.borrow_mut().text(self.whole_catalog()?, stored)
    }

    /// The body with its formatting, or else the extracted text.
    pub fn body(&self, stored: &StoredRecord) -> Result<Body> {
        if stored.record.fields.text(Field::MessageType) == Some(JOURNAL_REPORT)
            && let Some(message) = self.records(&[stored.number + 1])?.pop()
            && message.record.id.parent().as_ref() == Some(&stored.record.id)
        {
            return self.body(&message);
        }
        let formatted = match stored.record.file_type.parse::<Format>() {
            Ok(format) if stored.record.kind != Kind::File || matches!(format, Format::Html | Format::Rtf) => {
                self.read(stored, |bytes, context| formats::body(format, bytes, context))?
            }
            _ => None,
        };
        formatted.flatten().map_or_else(|| Ok(Body { text: self.text(stored)?, ..Body::default() }), Ok)
    }

    /// One self-contained page.
    pub fn html(&self, stored: &StoredRecord) -> Result<String> {
        Ok(render::page(&stored.record, &self.body(stored)?, &self.config.timezone))
    }

    /// An item as an Internet message: mail as it is, and an Outlook or Notes item converted.
    pub fn eml(&self, stored: &StoredRecord) -> Result<Vec<u8>> {
        let id = &stored.record.id;
        let convert = match stored.record.file_type.parse() {
            Ok(Format::Mime) => return self.original(stored),
            Ok(Format::Emlx) => {
                let file = self.original(stored)?;
                return Ok(mime::split_emlx(&file).map_or(&file[..], |emlx| &file[emlx.message]).to_vec());
            }
            Ok(Format::Msg | Format::Tnef) => outlook::to_mime,
            Ok(Format::Dxl) if stored.record.kind != Kind::File => notes::to_mime,
            _ => bail!("record {id} is a {} file and no message; `--raw` gives its bytes", stored.record.file_type),
        };
        let converted = self.read(stored, convert)?.with_context(|| format!("cannot convert {id}"))?;
        converted.map_err(|problem| anyhow!("cannot convert {id}: {}", problem.message))
    }

    /// How an Outlook appointment repeats, if iCalendar can say it.
    pub fn series(&self, stored: &StoredRecord) -> Result<Option<outlook::Series>> {
        let repeats = stored.record.fields.text(Field::Recurrence).is_some();
        Ok(if repeats { self.read(stored, outlook::series)?.flatten() } else { None })
    }

    /// Reads a record's bytes under its mailbox's settings; `None` if the reader panics.
    fn read<T>(&self, stored: &StoredRecord, read: impl FnOnce(&[u8], &Context) -> T) -> Result<Option<T>> {
        let bytes = self.original(stored)?;
        let settings = self.settings(self.whole_catalog()?.mailbox(stored.mailbox)?.as_ref(), &[])?;
        let is_declared =
            matches!(stored.record.file_type.parse(), Ok(Format::Html | Format::ICalendar | Format::VCard));
        let charset = stored.record.fields.number(Field::CodePage).filter(|_| is_declared).map(|page| page.to_string());
        let context = Context {
            name: stored.record.name.as_deref(),
            charset: charset.as_deref(),
            codepage: settings.codepage,
            forced_codepage: settings.forced_codepage,
            bytes_left: settings.limits.expansion_bytes,
            members_left: settings.limits.members,
            ..Context::default()
        };
        Ok(catch_unwind(AssertUnwindSafe(|| read(&bytes, &context))).ok())
    }
}
