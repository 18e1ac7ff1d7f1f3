//! The DXL export of a database, of any size. Each document's original is its own range of the file.

use std::io::{BufRead, BufReader};
use std::ops::Range;

use super::tags::Tags;
use super::with_note;
use crate::formats::Part;
use crate::formats::notes::note::Note;
use crate::formats::notes::store::{Address, Census, Entry, Input, Store, corrupt, dxl_part};
use crate::model::{Cause, Failure, Limits};

pub struct Export<'a> {
    input: Input<'a>,
    census: Census,
}

impl<'a> Export<'a> {
    /// The input is in UTF-8.
    pub fn open(input: Input<'a>, limits: &Limits) -> Result<Export<'a>, Failure> {
        let mut export = Export { input, census: Census::default() };
        let outline = match &export.input {
            Input::File { file, .. } => Outline::of(BufReader::with_capacity(256 << 10, file)),
            Input::Memory(bytes) => Outline::of(*bytes),
        }?;
        for Range { start, end } in outline.documents {
            let address = Address::Bytes(start, end);
            let entry = |note: &Note| {
                let is_profile = note.text("$Name").is_some_and(|name| name.starts_with("$profile_"));
                (!is_profile).then(|| Entry::new(address, end - start, note))
            };
            let read =
                export.document(address, limits).ok().and_then(|part| with_note(&part.bytes, |note, _| entry(note)));
            match read.unwrap_or_else(|| entry(&Note::default())) {
                Some(entry) => export.census.entries.push(entry),
                None => export.census.profiles += 1,
            }
        }
        let census = &mut export.census;
        census.design_notes = outline.design_notes;
        census.faults.extend(outline.fault.map(|fault| corrupt(format!("{fault}; export the database again"))));
        let found = census.entries.len() as u64 + census.profiles;
        if let Some(stated) = outline.stated_documents.filter(|&stated| stated > found) {
            let message =
                format!("the database had {stated} documents, and this export of it has {found}; export them all");
            census.faults.push(Failure::new(Cause::CountMismatch, message));
        }
        Ok(export)
    }
}

impl Store for Export<'_> {
    fn census(&self) -> &Census {
        &self.census
    }

    fn document(&self, address: Address, limits: &Limits) -> Result<Part<'static>, Failure> {
        let Address::Bytes(start, end) = address else { return Err(Address::missing(address)) };
        limits.admit(end.saturating_sub(start))?;
        Ok(dxl_part(self.input.read(start, end.saturating_sub(start))?.into_owned()))
    }
}

#[derive(Default)]
struct Outline {
    documents: Vec<Range<u64>>,
    design_notes: u64,
    stated_documents: Option<u64>,
    fault: Option<String>,
}

impl Outline {
    fn of(bytes: impl BufRead) -> Result<Outline, Failure> {
        let (mut tags, mut outline) = (Tags::new(bytes), Outline::default());
        let (mut open, mut last_end, mut is_closed) = (None, 0, false);
        while let Some(tag) = tags.next()? {
            last_end = tag.range.end;
            if tag.starts_document() {
                // One that never ended runs up to the next.
                outline.documents.extend(open.replace(tag.range.start).map(|start| start..tag.range.start));
                is_closed = false;
            }
            match tag.name() {
                b"document" | b"note" if open.is_some() && (tag.is_end() || tag.is_empty()) => {
                    outline.documents.extend(open.take().map(|start| start..tag.range.end));
                }
                b"document" if tag.is_end() => {
                    outline.fault = Some(format!("the document that ends at byte {last_end} has no start"));
                }
                b"database" => is_closed = tag.is_end() || tag.is_empty(),
                b"databaseinfo" if let Some(count) = tag.attribute("numberofdocuments") => {
                    outline.stated_documents = count.parse().ok();
                }
                b"noteinfo" if open.is_none() && !tag.is_end() => outline.design_notes += 1,
                _ => {}
            }
        }
        outline.documents.extend(open.map(|start| start..last_end));
        if !is_closed {
            outline.fault = Some("the export is truncated: it has no `</database>`".to_owned());
        }
        Ok(outline)
    }
}
