//! The sweep: it takes every trace of deleted records out of the archive's files.

use std::{fs, thread};

use anyhow::{Context, Result, anyhow};

use super::{Run, Session};
use crate::engine::{Archive, Phase};
use crate::store::Claims;
use crate::store::blobs::compact;
use crate::store::index::purge;

impl Session {
    /// Closes the session, and sweeps if that is due. If some bytes have to stay for now, returns why;
    /// the sweep then stays due, and damage in one pack keeps no run from its work.
    pub fn sweep(self, archive: &Archive, run: &Run) -> Result<Option<String>> {
        let (Session { packs, index, turn: _turn, .. }, catalog) = (self, archive.writable()?);
        // Counted first, so that a deletion made meanwhile stays due.
        let owed = catalog.sweeps_owed()?;
        index.finish(catalog)?;
        if owed == 0 {
            return Ok(None);
        }
        run.progress.enter(Phase::Sweeping);
        let (directory, workers) = (archive.directory(), run.workers(archive));
        let rewritten = thread::scope(|scope| {
            let purged = scope.spawn(|| purge(directory, workers).context("cannot rewrite the index"));
            let compacted = compact(catalog, &packs);
            compacted.and(purged.join().unwrap_or_else(|_| Err(anyhow!("rewriting the index failed"))))
        });
        remove_abandoned_scratch(archive)?;
        archive.chain_spool()?;
        Ok(match (rewritten, catalog.empty_log()?) {
            (Err(error), _) => Some(format!("{error:#}")),
            (Ok(()), false) => Some("a long read by another program keeps the catalog's log in use".to_owned()),
            (Ok(()), true) => catalog.write(|write| write.clear_sweeps(owed)).map(|()| None)?,
        })
    }
}

/// A run that was killed may have left a copy of a store, or of a container's member.
fn remove_abandoned_scratch(archive: &Archive) -> Result<()> {
    for entry in fs::read_dir(archive.directory().join("tmp")).into_iter().flatten() {
        let path = entry?.path();
        if let Some(mailbox) = path.file_name().and_then(|name| name.to_str()?.parse().ok())
            && let Some(_claim) = Claims::open(archive.directory())?.take_if_free(mailbox)?
            && path.exists()
        {
            fs::remove_dir_all(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}
