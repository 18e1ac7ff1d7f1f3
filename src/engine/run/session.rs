//! The engine's turn, and what only its holder may write to: the packs and the index.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Run;
use super::seen_blobs::SeenBlobs;
use crate::engine::{Archive, Phase};
use crate::store::Turn;
use crate::store::blobs::PackWriter;
use crate::store::catalog::Catalog;
use crate::store::index::{self, IndexWriter};

pub const ENGINE_LOCK: &str = "engine";
/// Handing over costs a commit of the index, so two runs do not swap more often than this.
const SHORTEST_TURN: Duration = Duration::from_secs(2);

pub struct Session {
    pub(super) packs: PackWriter,
    pub(super) index: IndexWriter,
    /// Made when there is something to store.
    pub(super) seen: Option<SeenBlobs>,
    /// Last, so that it is let go only when the others are closed.
    pub(super) turn: EngineTurn,
}

pub(super) struct EngineTurn {
    turn: Turn,
    since: Instant,
}

impl EngineTurn {
    pub fn should_yield(&self) -> bool {
        self.since.elapsed() >= SHORTEST_TURN && self.turn.is_wanted()
    }
}

impl Session {
    /// Waits for the turn; `None` if the run was stopped first.
    pub fn open(archive: &Archive, run: &Run) -> Result<Option<Session>> {
        let phase = run.progress.enter(Phase::Waiting);
        let Some(turn) = Turn::take(&archive.directory, ENGINE_LOCK, &run.stop)? else { return Ok(None) };
        run.progress.enter(Phase::Indexing);
        let session = Session::with_turn(archive, turn, run)?;
        run.progress.enter(phase);
        Ok(session)
    }

    /// As `open`, with an index that is built from nothing.
    pub fn open_anew(archive: &Archive, run: &Run) -> Result<Option<Session>> {
        let Some(turn) = Turn::take(&archive.directory, ENGINE_LOCK, &run.stop)? else { return Ok(None) };
        run.progress.enter(Phase::Indexing);
        index::discard(&archive.directory)?;
        Session::with_turn(archive, turn, run)
    }

    pub fn open_if_free(archive: &Archive) -> Result<Option<Session>> {
        let turn = Turn::take_if_free(&archive.directory, ENGINE_LOCK)?;
        turn.map_or(Ok(None), |turn| Session::with_turn(archive, turn, &Run::default()))
    }

    /// The index takes records only in order, so it catches up before anything is added.
    fn with_turn(archive: &Archive, turn: Turn, run: &Run) -> Result<Option<Session>> {
        let catalog = archive.writable()?;
        let mut index = IndexWriter::open(catalog, run.workers(archive))?;
        if !index.catch_up(catalog, || run.advance(0).is_ok())? {
            return index.finish(catalog).map(|()| None);
        }
        let turn = EngineTurn { turn, since: Instant::now() };
        Ok(Some(Session { packs: PackWriter::open(catalog)?, index, seen: None, turn }))
    }

    pub fn should_yield(&self) -> bool {
        self.turn.should_yield()
    }

    pub fn packs(&self) -> &PackWriter {
        &self.packs
    }

    pub fn commit_index(&mut self, catalog: &Catalog) -> Result<()> {
        self.index.commit(catalog)
    }

    pub fn close(self, catalog: &Catalog) -> Result<()> {
        self.index.finish(catalog)
    }
}
