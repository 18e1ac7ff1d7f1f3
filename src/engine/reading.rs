//! Getting records back: their fields, bytes, text and renderings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context as _, Result, anyhow, bail};

use super::Archive;
use crate::formats::{self, Body, Context, Format, notes, outlook};
use crate::model::{Kind, RecordId};
use crate::render;
use crate::store::catalog::StoredRecord;

impl Archive {
    pub fn record(&self, id: &RecordId) -> Result<StoredRecord> {
        self.catalog()?.record(id)?.with_context(|| format!("there is no record {id}; `search` prints their ids"))
    }

    /// The records behind a search's numbers, in that order, without any that were removed since.
    pub fn records(&self, numbers: &[u64]) -> Result<Vec<StoredRecord>> {
        let catalog = self.catalog()?;
        catalog.snapshot(|| numbers.iter().filter_map(|number| catalog.record_numbered(*number).transpose()).collect())
    }

    /// A record's item and everything in that, each parent before its children.
    pub fn family(&self, stored: &StoredRecord) -> Result<Vec<StoredRecord>> {
        self.catalog()?.records(stored.family.clone(), stored.family.clone().count())
    }

    /// The original bytes, checked against their hash.
    pub fn original(&self, stored: &StoredRecord) -> Result<Vec<u8>> {
        self.blobs.borrow_mut().original(self.catalog()?, stored)
    }

    /// The text that was extracted and indexed.
    pub fn text(&self, stored: &StoredRecord) -> Result<String> {
        self.blobs.borrow_mut().text(self.catalog()?, stored)
    }

    /// The body with its formatting, or else the extracted text.
    pub fn body(&self, stored: &StoredRecord) -> Result<Body> {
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
            Ok(Format::Msg | Format::Tnef) => outlook::to_mime,
            Ok(Format::Dxl) if stored.record.kind != Kind::File => notes::to_mime,
            _ => bail!("record {id} is a {} file and no message; `--raw` gives its bytes", stored.record.file_type),
        };
        let converted = self.read(stored, convert)?.with_context(|| format!("cannot convert {id}"))?;
        converted.map_err(|problem| anyhow!("cannot convert {id}: {}", problem.message))
    }

    /// Reads a record's bytes under its mailbox's settings; `None` if the reader panics.
    fn read<T>(&self, stored: &StoredRecord, read: impl FnOnce(&[u8], &Context) -> T) -> Result<Option<T>> {
        let bytes = self.original(stored)?;
        let settings = self.settings(self.catalog()?.mailbox(stored.mailbox)?.as_ref(), &[])?;
        let context = Context {
            name: stored.record.name.as_deref(),
            codepage: settings.codepage,
            forced_codepage: settings.forced_codepage,
            bytes_left: settings.limits.expansion_bytes,
            members_left: settings.limits.members,
            ..Context::default()
        };
        Ok(catch_unwind(AssertUnwindSafe(|| read(&bytes, &context))).ok())
    }
}
