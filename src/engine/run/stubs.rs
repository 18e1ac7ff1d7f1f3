//! Retrieving the originals of a mailbox's stubs: from this archive, or through the configured command.

use std::io::{Seek, Write as _};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::archiver::Queue;
use super::reprocess::Stored;
use super::worker::{Extracted, Fetcher};
use super::{Engine, Run};
use crate::config::Stubs;
use crate::engine::{Archive, Phase};
use crate::extract::stub_problem;
use crate::formats::{self, Context, Format};
use crate::model::{Cause, Digest, Failure, Field, Fields, Kind, ProblemCode};
use crate::query::Query;
use crate::source::{Fetched, command};
use crate::store::blobs::BlobReader;
use crate::store::catalog::{Catalog, Gap, Mailbox, StoredRecord, Write};
use crate::store::index::Order;

/// How many items with a stub's Message-ID are looked at.
const MOST_CANDIDATES: usize = 1000;

/// A stub, and its original if the archive has that.
type Task = (StoredRecord, Option<StoredRecord>);

impl Engine<'_> {
    /// Returns a gap for each original that cannot be had; `None` if the run was stopped or the mailbox changed.
    pub(super) fn retrieve_originals(&mut self, mailbox: &Mailbox, scratch: &Path) -> Result<Option<Vec<Gap>>> {
        let stubs = self.catalog.open_stubs(mailbox.id)?;
        if stubs.is_empty() {
            return Ok(Some(Vec::new()));
        }
        self.session.as_mut().map(|session| session.commit_index(self.catalog)).transpose()?;
        self.begin(Phase::Archiving, Some(mailbox));
        self.run.progress.update(|activity| activity.items_left = stubs.len() as u64);
        let (archive, config) = (self.archive.reopen()?, &self.archive.config);
        let mut queue = Originals { archive, stubs: stubs.into_iter(), gaps: Vec::new() };
        let retriever = Retriever { stubs: &config.stubs, largest: config.limits.item_bytes, scratch, run: self.run };
        Ok(self.work(mailbox, &mut queue, None, &retriever)?.then_some(queue.gaps))
    }
}

struct Originals {
    /// A handle of its own, since the writer's is in a transaction.
    archive: Archive,
    stubs: std::vec::IntoIter<u64>,
    gaps: Vec<Gap>,
}

impl Originals {
    /// A whole item that is the same message, from the stub's own mailbox if that has one.
    fn find(&self, stub: &StoredRecord) -> Result<Option<StoredRecord>> {
        let Some(id) = stub.record.fields.text(Field::MessageID) else { return Ok(None) };
        let mut query = vec![Query::IsItem, Query::Identifier(Field::MessageID, id.to_owned())];
        let unfit =
            [Query::Problem(ProblemCode::Stub), Query::Problem(ProblemCode::Partial), Query::Has(Field::StubOf)];
        query.push(Query::Not(Box::new(Query::Or(unfit.into()))));
        let numbers = self.archive.search(&Query::And(query))?.numbers(Order::default(), 0..MOST_CANDIDATES)?;
        let same = self.archive.records(&numbers)?.into_iter().filter(|own| {
            own.record.digest != stub.record.digest && could_be_the_same(&own.record.fields, &stub.record.fields)
        });
        Ok(same.min_by_key(|own| (own.mailbox != stub.mailbox, !own.record.problems.is_empty(), own.record.id.item)))
    }
}

/// Message-IDs are reused and forged, so whatever else both tell must agree too.
fn could_be_the_same(one: &Fields, other: &Fields) -> bool {
    let text = |fields: &Fields, field| fields.get(field).map(|value| value.to_string().trim().to_lowercase());
    let agrees = |field| text(one, field).zip(text(other, field)).is_none_or(|(one, other)| one == other);
    let sent = one.time(Field::SentOn).zip(other.time(Field::SentOn));
    [Field::MessageID, Field::FromSMTP, Field::MailSubject].into_iter().all(agrees)
        && sent.is_none_or(|(one, other)| one.unix().abs_diff(other.unix()) <= 60)
}

impl Queue for Originals {
    type Task = Task;
    type News = ();

    fn hear(&mut self, _: &Write, _: Option<()>) -> Result<()> {
        Ok(())
    }

    fn next(&mut self, catalog: &Catalog) -> Result<Option<(Task, u64)>> {
        let Some(stub) = self.stubs.find_map(|number| catalog.record_numbered(number).transpose()).transpose()? else {
            return Ok(None);
        };
        let original = self.find(&stub)?;
        // What a command will give is not known. This size hands each such stub to a worker of its own.
        let size = original.as_ref().map_or(1 << 20, |own| own.record.size);
        Ok(Some(((stub, original), size)))
    }

    fn settle(&mut self, write: &Write, (stub, _): Task, outcome: Result<&Extracted, &Failure>) -> Result<Option<u64>> {
        match outcome {
            // It is known but damaged, which storing its bytes again heals, and which is no gap besides.
            _ if write.has_original(&stub)? => write.owe_sweep().map(|()| None),
            Ok(extracted) => write.put_original(&stub, &extracted.family).map(Some),
            Err(failure) => {
                let failure = Failure::new(Cause::Stub, format!("its original is not in this archive, and {failure}"));
                self.gaps.push(Gap { place: format!("the stub {}", stub.record.id), failure });
                Ok(None)
            }
        }
    }
}

struct Retriever<'a> {
    stubs: &'a Stubs,
    largest: u64,
    scratch: &'a Path,
    run: &'a Run,
}

impl Fetcher<Task> for Retriever<'_> {
    const TRUSTS_CATALOG: bool = true;

    fn describe(&self, (stub, _): &Task) -> String {
        format!("the original of {}", stub.record.id)
    }

    fn fetch(&self, (stub, original): &Task, catalog: &Catalog, blobs: &mut BlobReader) -> Result<Fetched, Failure> {
        let mut fetched = match original.as_ref().map(|own| Stored.fetch(own, catalog, blobs)) {
            Some(stored) if stored.is_ok() || self.stubs.command.is_empty() => stored?,
            _ => self.ask(stub, catalog, blobs).map_err(|error| Failure::new(Cause::Stub, format!("{error:#}")))?,
        };
        fetched.item.problems.retain(|problem| problem.code != ProblemCode::Orphan);
        let id = stub.record.id.to_string();
        let revision = Digest::of(&[id.as_bytes(), &Digest::of(&fetched.item.bytes).0].concat());
        fetched.fields.set(Field::RevisionID, hex::encode(&revision.0[..8]));
        fetched.fields.set(Field::StubOf, id);
        fetched.fields.set(Field::DocumentType, self.stubs.document_type.as_str());
        // They are this mailbox's, and not those of the one that had a copy.
        for field in [Field::UnRead, Field::Flagged, Field::Answered, Field::EntryID] {
            fetched.fields.remove(field);
            fetched.fields.set_some(field, stub.record.fields.get(field));
        }
        Ok(fetched)
    }
}

impl Retriever<'_> {
    /// The command gets the stub on its standard input, and prints the original.
    fn ask(&self, stub: &StoredRecord, catalog: &Catalog, blobs: &mut BlobReader) -> Result<Fetched> {
        let (program, arguments) = self.stubs.command.split_first().context("no `stubs.command` is set")?;
        let (record, stub_bytes) = (&stub.record, blobs.original(catalog, stub)?);
        let mut input = tempfile::tempfile_in(self.scratch)?;
        input.write_all(&stub_bytes).and_then(|()| input.rewind())?;
        let field = |field| record.fields.text(field).unwrap_or_default().replace(char::is_control, " ");
        let mut command = Command::new(program);
        command.args(arguments).stdin(input).env("MAILKEEP_MAILBOX", &record.mailbox);
        command.env("MAILKEEP_MESSAGE_ID", field(Field::MessageID)).env("MAILKEEP_CLASS", field(Field::MessageType));
        let (status, bytes) = command::run(&mut command, self.stubs.timeout, self.largest, &self.run.stop)
            .with_context(|| format!("`{program}` could not be run to its end"))?;
        ensure!(bytes.len() as u64 <= self.largest, "`{program}` gave more than `limits.item_bytes`");
        ensure!(status.success(), "`{program}` ended with {status}");

        let format = Format::detect(&bytes);
        ensure!(matches!(format, Format::Mime | Format::Msg), "`{program}` gave neither an EML nor an MSG file");
        let reading = formats::read(format, &bytes, &Context::default(), &mut |_| ControlFlow::Break(()));
        let is_stub = bytes == stub_bytes || stub_problem(self.stubs, format, &bytes, &reading.fields).is_some();
        ensure!(!is_stub, "`{program}` gave a stub again");
        let ids = reading.fields.text(Field::MessageID).zip(record.fields.text(Field::MessageID));
        ensure!(
            reading.kind != Kind::File && ids.is_none_or(|(one, other)| one == other),
            "`{program}` gave another message"
        );
        let mut fetched = Fetched::default();
        fetched.item.bytes = bytes.into();
        Ok(fetched)
    }
}
