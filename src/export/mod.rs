//! Exports: the families that a query selects, as files in a new directory.
//!
//! Workers turn runs of families into files and pieces of shared files; one thread joins the pieces in order.
//! So the result does not depend on the number of workers, and memory does not grow with the mail.

mod cards;
mod cells;
mod columns;
mod directory;
mod load_file;
mod mail;
mod names;
mod pages;
mod profile;
mod request;
mod workers;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

pub use columns::column_help;
pub use directory::EXCEPTIONS;
pub use request::{ExportFormat, Profile, Request, UsageError};

use self::directory::{Batch, Content, Directory};
use self::names::Folders;
use crate::engine::{Archive, Run, Selection, TermReport};
use crate::model::{byte_size, plural};

use crate::store::catalog::{Action, StoredRecord};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Exported {
    pub directory: PathBuf,
    pub items: u64,
    /// The items, and everything in them.
    pub records: u64,
    /// Items that were left out because another says the same.
    pub duplicates: u64,
    pub bytes: u64,
    /// Exceptions that mean that something is missing.
    pub failures: u64,
    /// Exceptions that only say how something was written.
    pub remarks: u64,
}

impl Exported {
    pub fn sentence(&self) -> String {
        let (items, records) = (plural(self.items, "item"), plural(self.records, "record"));
        let mut sentence =
            format!("Exported {items} ({records}, {}) to {}", byte_size(self.bytes), self.directory.display());
        if self.duplicates > 0 {
            sentence += &format!(", without {}", plural(self.duplicates, "duplicate"));
        }
        let counts = [(self.failures, "failure"), (self.remarks, "remark")].into_iter().filter(|(count, _)| *count > 0);
        let exceptions: Vec<_> = counts.map(|(count, noun)| plural(count, noun)).collect();
        if exceptions.is_empty() {
            sentence
        } else {
            format!("{sentence}; {EXCEPTIONS} lists {}", exceptions.join(" and "))
        }
    }
}

/// One family on its way out.
struct Family<'a> {
    archive: &'a Archive,
    selection: &'a Selection,
    /// Each parent before its children. Empty if the item has left the archive since the search.
    records: Vec<StoredRecord>,
    /// How many families come before it, and how many records.
    position: usize,
    records_before: u64,
}

impl Family<'_> {
    fn original(&self, stored: &StoredRecord) -> Result<Content> {
        Ok(Content { bytes: self.archive.original(stored)?, digest: stored.record.digest })
    }

    /// The items that were left out as its duplicates.
    fn copies(&self) -> Result<Vec<StoredRecord>> {
        let copies = self.selection.copies.get(&self.selection.items[self.position].number);
        copies.map_or(Ok(Vec::new()), |numbers| self.archive.records(numbers))
    }
}

/// What one format makes of the families.
trait Layout: Sync {
    /// Whether it wants more of a family than the item, whose bytes hold the rest.
    fn needs_children(&self) -> bool {
        true
    }
    fn begin(&self, _out: &mut Batch) -> Result<()> {
        Ok(())
    }

    /// An error ends the export; what is wrong with one record is an exception.
    fn write(&self, family: &Family, out: &mut Batch) -> Result<()>;

    fn end(&self, _out: &mut Batch) -> Result<()> {
        Ok(())
    }
}

/// A search-term report as CSV.
pub fn term_table(report: &TermReport) -> String {
    let rows = report.rows(|count| count.to_string());
    [cells::csv_row(&TermReport::COLUMNS, ',')]
        .into_iter()
        .chain(rows.iter().map(|row| cells::csv_row(row, ',')))
        .collect()
}

pub fn run(archive: &Archive, request: &Request, run: &Run) -> Result<Exported> {
    request.check()?;
    let query = request.parsed.clone().map_or_else(|| archive.parse_query(&request.query), Ok)?;
    let path = archive.export_directory(&request.directory)?;
    let zone = request.zone(archive)?;
    let load_file = request.format.is_load_file().then(|| load_file::LoadFile::new(request, &zone)).transpose()?;
    archive.need_existing()?;
    Directory::check(&path, archive.directory())?;
    archive.need_whole_index()?;

    let selection = archive.select(&query)?;
    let layout: Box<dyn Layout> = match (load_file, request.format) {
        (Some(load_file), _) => Box::new(load_file),
        (None, ExportFormat::Html) => Box::new(pages::Pages { zone, families: selection.items.len() }),
        (None, format) => {
            let folders = Folders::name(archive, &selection.items)?;
            Box::new(mail::Mail { folders, zone, is_mbox: format == ExportFormat::Mbox })
        }
    };
    let mut directory = Directory::create(&path)?;
    // Before the first byte, since an interrupted export has let mail out too.
    let records = selection.items.iter().map(|item| u64::from(item.records)).sum();
    let place = std::path::absolute(&path)?.display().to_string();
    let details = json!({ "format": request.format.to_string(), "directory": place, "items": selection.items.len() });
    archive.log_query(Action::Export, &request.query, records, details)?;
    workers::write_all(archive, &selection, &*layout, &mut directory, run)?;
    Ok(Exported {
        items: selection.items.len() as u64,
        records,
        duplicates: selection.copies.values().map(|copies| copies.len() as u64).sum(),
        ..directory.finish()?
    })
}
