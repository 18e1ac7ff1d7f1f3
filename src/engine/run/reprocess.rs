//! Extracting stored items again, from the archive alone: with a password, another code page or a better reader.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::archiver::Queue;
use super::worker::{Extracted, Fetcher};
use super::{Engine, Run};
use crate::engine::sources::encoding;
use crate::engine::{Archive, Phase};
use crate::formats::{Format, Part};
use crate::model::{Cause, Draft, Failure, Field, Kind, ProblemCode};
use crate::source::Fetched;
use crate::store::blobs::BlobReader;
use crate::store::catalog::{Action, Catalog, Mailbox, StoredRecord, Write};

/// What a source says about an item, and its bytes may not.
const FROM_SOURCE: [Field; 8] = [
    Field::UnRead,
    Field::Flagged,
    Field::Answered,
    Field::Sent,
    Field::EntryID,
    Field::DocumentType,
    Field::RevisionID,
    Field::StubOf,
];
/// What a server says about a message, besides that.
const FROM_SERVER: [Field; 4] = [Field::MessageType, Field::Category, Field::CreationDate, Field::DeliveryTime];

#[derive(Debug, Clone, Default)]
pub struct Reprocess {
    /// Without one, every mailbox.
    pub mailbox: Option<String>,
    /// Only the families that have one of these; without any, all.
    pub problems: Vec<ProblemCode>,
    /// Becomes the mailbox's code page, also where an Outlook item declares another.
    pub codepage: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Reprocessed {
    pub items: u64,
    pub changed: u64,
    /// Left as they were, because a password that once opened something in them was not given again.
    pub locked: u64,
    /// Why items could not be read from the archive.
    pub failures: Vec<String>,
}

impl Archive {
    /// Record ids stay as they are. A store that comes to light is archived as a mailbox of its own.
    pub fn reprocess(&self, request: &Reprocess, run: &Run) -> Result<Reprocessed> {
        if let Some(codepage) = request.codepage.as_deref().map(encoding).transpose()? {
            let Some(name) = &request.mailbox else {
                anyhow::bail!("a code page is set for one mailbox; name it with --mailbox")
            };
            self.change(name, |write, mailbox| write.set_codepage(mailbox.id, codepage.name(), true))?;
        }
        let mailboxes =
            request.mailbox.as_deref().map_or_else(|| self.mailboxes(), |name| Ok(vec![self.mailbox(name)?]))?;
        let (mut total, mut stores) = (Reprocessed::default(), Vec::new());
        self.with_engine(run, |engine| {
            for mailbox in &mailboxes {
                engine.reprocess(mailbox, &request.problems, &mut total)?;
                stores.extend(engine.adopt_stores(mailbox.id)?);
            }
            Ok(())
        })?;
        self.run_mailboxes(stores, run)?;
        Ok(total)
    }
}

impl Engine<'_> {
    fn reprocess(&mut self, mailbox: &Mailbox, problems: &[ProblemCode], total: &mut Reprocessed) -> Result<()> {
        let Some(_claim) = self.wait_for(mailbox.id)? else { return Ok(()) };
        let Some(mailbox) = self.catalog.mailbox(mailbox.id)? else { return Ok(()) };
        let items = self.catalog.item_numbers(mailbox.id, problems)?;
        if !items.is_empty() {
            self.catalog.write(|write| {
                self.archive.pin_holds(write)?;
                write.log(Action::Run, serde_json::json!({ "mailbox": mailbox.name, "reprocessed": items.len() }))
            })?;
        }
        self.begin(Phase::Reprocessing, Some(&mailbox));
        self.run.progress.update(|activity| activity.items_left = items.len() as u64);
        let is_finished = self.work(&mailbox, &mut Again { items: items.into_iter(), total }, None, &Stored)?;
        ensure!(is_finished || self.run.is_stopped(), "`{}` was changed meanwhile; reprocess it again", mailbox.name);
        Ok(())
    }
}

struct Again<'a> {
    items: std::vec::IntoIter<u64>,
    total: &'a mut Reprocessed,
}

impl Queue for Again<'_> {
    type Task = StoredRecord;
    type News = ();

    fn hear(&mut self, _: &Write, _: Option<()>) -> Result<()> {
        Ok(())
    }

    fn next(&mut self, catalog: &Catalog) -> Result<Option<(StoredRecord, u64)>> {
        let item = self.items.find_map(|number| catalog.record_numbered(number).transpose()).transpose()?;
        Ok(item.map(|item| (item.record.size, item)).map(|(size, item)| (item, size)))
    }

    fn settle(
        &mut self,
        write: &Write,
        item: StoredRecord,
        outcome: Result<&Extracted, &Failure>,
    ) -> Result<Option<u64>> {
        self.total.items += 1;
        let packed = match outcome {
            Ok(extracted) => &extracted.family,
            Err(failure) => {
                self.total.failures.push(failure.message.clone());
                return Ok(None);
            }
        };
        let (old, new) = (write.drafts(item.number)?, &packed.drafts()?);
        if Draft::same_family(&old, new) {
            return Ok(None);
        }
        if loses_to_encryption(&old, new) {
            self.total.locked += 1;
            return Ok(None);
        }
        self.total.changed += 1;
        write.replace_family(item.number, packed).map(Some)
    }
}

/// Whether something that could be read before is now shut.
fn loses_to_encryption(old: &[Draft], new: &[Draft]) -> bool {
    let is_shut = |draft: &Draft| draft.problems.iter().any(|problem| problem.code == ProblemCode::Encrypted);
    let shut: std::collections::HashSet<_> =
        new.iter().filter(|draft| is_shut(draft)).map(|draft| &draft.path).collect();
    old.iter().any(|draft| !is_shut(draft) && shut.contains(&draft.path))
}

pub(super) struct Stored;

impl Fetcher<StoredRecord> for Stored {
    const TRUSTS_CATALOG: bool = false;

    fn describe(&self, item: &StoredRecord) -> String {
        format!("record {}", item.record.id)
    }

    fn fetch(&self, item: &StoredRecord, catalog: &Catalog, blobs: &mut BlobReader) -> Result<Fetched, Failure> {
        let bytes =
            blobs.original(catalog, item).map_err(|error| Failure::new(Cause::Corrupt, format!("{error:#}")))?;
        let record = &item.record;
        let mut fetched = Fetched::default();
        let from_server = FROM_SERVER.into_iter().filter(|_| record.file_type == <&str>::from(Format::Mime));
        FROM_SOURCE
            .into_iter()
            .chain(from_server)
            .for_each(|field| fetched.fields.set_some(field, record.fields.get(field)));
        // What went wrong in reading it from its store cannot be seen in its bytes.
        let is_from_store = record.fields.text(Field::EntryID).is_some();
        let lasts = |code| match code {
            ProblemCode::Partial | ProblemCode::Orphan => true,
            ProblemCode::Corrupt | ProblemCode::Malformed => is_from_store,
            _ => false,
        };
        fetched.item = Part {
            bytes: bytes.into(),
            name: record.name.clone(),
            modified: record.fields.time(Field::LastModifiedDate),
            fallback_format: record.file_type.parse::<Format>().ok().filter(|_| record.kind != Kind::File),
            problems: record.problems.iter().filter(|problem| lasts(problem.code)).cloned().collect(),
            ..Part::default()
        };
        Ok(fetched)
    }
}
