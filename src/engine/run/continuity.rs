//! A path can be used again, such as a mount point, and another person's mail there must not join the old mailbox.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use anyhow::{Result, bail};

use super::check::Scratch;
use super::pass::Opened;
use super::{Engine, Run, guarded};
use crate::engine::Archive;
use crate::engine::sources::Opener;
use crate::formats::{self, Context, Format};
use crate::model::{Cause, Digest, Failure, Place, describe_place};
use crate::source::files::stamp;
use crate::source::{Found, Source};
use crate::store::Claims;
use crate::store::catalog::{Catalog, Location, Mailbox, SourceRow};

/// Colleagues have some mail in common, so one in this many items must be known.
const KNOWN_SHARE: u64 = 10;
/// No other source has this many items at the same places, with the same versions.
const ENOUGH_UNCHANGED: u64 = 16;

impl Archive {
    /// Fails if the mailbox's source at this location holds other mail than before.
    pub(in crate::engine) fn refuse_other_mail(&self, mailbox: &Mailbox, location: &Location, run: &Run) -> Result<()> {
        let catalog = self.catalog()?;
        let sources = catalog.sources(mailbox.id)?;
        let Some(row) = sources.iter().find(|row| row.location == *location && is_in_doubt(row)) else { return Ok(()) };
        if has_unchanged_files(catalog, mailbox, row)? {
            return Ok(());
        }
        // A run that is at work on the mailbox has its scratch directory, and looks at the source itself.
        let Some(_claim) = Claims::open(&self.directory)?.take_if_free(mailbox.id)? else { return Ok(()) };
        let scratch = Scratch::new(self, mailbox.id);
        let open = self.opener(location, &self.source_options(Some(mailbox), &scratch.0, run)?, run)?;
        // A source that cannot be opened gets its gap from the run.
        let Ok(source) = guarded(open) else { return Ok(()) };
        match other_mail(catalog, mailbox, row, &*source, run)? {
            Some(failure) => bail!("nothing was imported from {location}: {failure}"),
            None => Ok(()),
        }
    }
}

impl Engine<'_> {
    /// Makes each source that holds other mail than before one that cannot be opened, which is a gap.
    /// One that the run has recognised may go on changing under it.
    pub(super) fn shut_out_other_mail(
        &self,
        mailbox: &Mailbox,
        rows: &[SourceRow],
        openers: &mut [Opener],
        opened: &mut [Opened],
        recognised: &mut HashSet<i64>,
    ) -> Result<()> {
        for ((row, opener), opened) in rows.iter().zip(openers).zip(opened) {
            let Some(source) = opened.as_deref().ok().filter(|_| !recognised.contains(&row.id)) else { continue };
            match other_mail(self.catalog, mailbox, row, source, self.run)? {
                Some(failure) => (*opened, *opener) = (Err(failure.clone()), Box::new(move || Err(failure.clone()))),
                None => drop(recognised.insert(row.id)),
            }
        }
        Ok(())
    }
}

/// Opening a large directory is a fifth of an unchanged run. Where it is most likely the same, the run alone looks.
fn has_unchanged_files(catalog: &Catalog, mailbox: &Mailbox, row: &SourceRow) -> Result<bool> {
    let Location::Path(root) = &row.location else { return Ok(false) };
    let folders = catalog.folders(Some(mailbox.id))?;
    let fullest =
        folders.iter().filter(|own| own.source == row.id && own.counts.done > 0).max_by_key(|own| own.counts.done);
    let Some(folder) = fullest else { return Ok(false) };
    Ok(catalog.jobs_from(folder.id, "", ENOUGH_UNCHANGED as usize)?.iter().all(|job| {
        let path = root.join(describe_place("", &folder.key, &job.place.key));
        path.metadata().is_ok_and(|file| stamp(&file) == job.place.version)
    }))
}

/// A server's mailbox is known by its owner's name, and a store inside an item by its content.
fn is_in_doubt(row: &SourceRow) -> bool {
    row.is_walked && !row.is_vouched && matches!(row.location, Location::Path(_))
}

/// Why the source cannot be taken for the one that fed the mailbox. It reads only until it has seen enough.
fn other_mail(
    catalog: &Catalog,
    mailbox: &Mailbox,
    row: &SourceRow,
    source: &dyn Source,
    run: &Run,
) -> Result<Option<Failure>> {
    let before = if is_in_doubt(row) { catalog.places_before(row.id)? } else { 0 };
    if before == 0 {
        return Ok(None);
    }
    let rows = catalog.folders(Some(mailbox.id))?.into_iter().filter(|own| own.source == row.id && !own.is_label);
    let ids: HashMap<_, _> = rows.map(|own| (own.key, own.id)).collect();
    let (mut read, mut known, mut unchanged) = (0, 0, 0);
    for (index, folder) in source.folders().iter().enumerate() {
        let mut is_convinced_by = |place: &Place| -> Result<bool> {
            let job = ids.get(&folder.key).map_or(Ok(None), |id| catalog.job_at(*id, &place.key))?;
            if job.is_some_and(|job| job.place.version == place.version && job.place.size == place.size) {
                (read, known, unchanged) = (read + 1, known + 1, unchanged + 1);
            } else if let Ok(fetched) = guarded(|| source.fetch(index, place)) {
                (read, known) = (read + 1, known + u64::from(is_known(catalog, mailbox, &fetched.item.bytes)?));
            }
            Ok(run.advance(0).is_err() || unchanged >= ENOUGH_UNCHANGED || known * KNOWN_SHARE >= before)
        };
        let mut is_convinced = Ok(false);
        // What cannot be listed or fetched tells nothing here, and is reported by the walk.
        let _ = guarded(|| {
            source.list(index, &mut |found| {
                if let (Found::Item { place, .. } | Found::Orphan(place), Ok(false)) = (found, &is_convinced) {
                    is_convinced = is_convinced_by(&place);
                }
                if matches!(is_convinced, Ok(false)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        if run.is_stopped() || is_convinced? {
            return Ok(None);
        }
    }
    // A single file that was edited has nothing else to be known by.
    if known * KNOWN_SHARE >= read || (before, read) == (1, 1) {
        return Ok(None);
    }
    let (name, path) = (&mailbox.name, row.location.to_string());
    let [own, path] = [name, &path].map(|text| shlex::try_quote(text).unwrap_or_default());
    let message = format!(
        "it holds other mail than when it fed `{name}`, which has {known} of its {read} items; \
         `mailkeep import {path} --mailbox NAME` gives it a mailbox of its own, and `--mailbox {own}` adds it to that one"
    );
    Ok(Some(Failure::new(Cause::OtherMail, message)))
}

fn is_known(catalog: &Catalog, mailbox: &Mailbox, bytes: &[u8]) -> Result<bool> {
    let read = || formats::read(Format::Dxl, bytes, &Context::default(), &mut |_| ControlFlow::Break(())).fields;
    let fields = guarded(|| Ok((Format::detect(bytes) == Format::Dxl).then(read))).unwrap_or_default();
    catalog.has_had(mailbox, Digest::of(bytes), fields.as_ref())
}
