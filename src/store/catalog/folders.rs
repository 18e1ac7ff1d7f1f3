//! A mailbox's sources, their folders, and the running totals of each folder.

use std::ffi::OsString;
use std::fmt;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::types::FromSqlError;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Catalog, Write};
use crate::model::{Counts, FolderPath, JobState, RecordId, WellKnown};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    Path(PathBuf),
    /// A store that was found inside an item.
    Record(RecordId),
    /// A mailbox on a configured server, whose name holds no colon.
    Server {
        server: String,
        mailbox: String,
    },
}

impl Location {
    pub(super) fn columns(&self) -> (&'static str, Vec<u8>) {
        match self {
            Location::Path(path) => ("files", path.clone().into_os_string().into_vec()),
            Location::Record(id) => ("record", id.to_string().into_bytes()),
            Location::Server { .. } => ("server", self.to_string().into_bytes()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Path(path) => path.display().fmt(out),
            Location::Record(id) => write!(out, "record {id}"),
            Location::Server { server, mailbox } => write!(out, "{server}:{mailbox}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceRow {
    pub id: i64,
    pub location: Location,
    /// Whether a walk has begun before, so that it may have jobs already.
    pub is_walked: bool,
    /// The user has said that what it holds now belongs to the mailbox.
    pub is_vouched: bool,
    pub notes: SourceNotes,
}

/// What a walk found besides items.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceNotes {
    /// Places and reasons.
    pub ignored: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FolderRow {
    pub id: i64,
    pub mailbox: i64,
    pub source: i64,
    pub is_label: bool,
    pub key: String,
    pub path: FolderPath,
    pub role: Option<WellKnown>,
    /// Whether the source still has it.
    pub is_present: bool,
    pub counts: Counts,
    /// The archived items that appear in it, also those that have left the source.
    pub filed: u64,
}

impl Catalog {
    pub fn sources(&self, mailbox: i64) -> Result<Vec<SourceRow>> {
        let query =
            "SELECT id, kind, location, is_walked, is_vouched, notes FROM sources WHERE mailbox = ? ORDER BY id";
        self.all(query, [mailbox], |row| {
            let (id, kind, bytes, is_walked, is_vouched, Json(notes)): (_, String, Vec<u8>, _, _, _) =
                row.try_into()?;
            let location = match kind.as_str() {
                "files" => Location::Path(OsString::from_vec(bytes).into()),
                "server" if let Some((server, mailbox)) = String::from_utf8_lossy(&bytes).split_once(':') => {
                    Location::Server { server: server.to_owned(), mailbox: mailbox.to_owned() }
                }
                _ => Location::Record(String::from_utf8_lossy(&bytes).parse().or(Err(FromSqlError::InvalidType))?),
            };
            Ok(SourceRow { id, location, is_walked, is_vouched, notes })
        })
    }

    /// The final archives that are fed from this location.
    pub fn mailboxes_from(&self, location: &Location) -> Result<Vec<i64>> {
        let query = "
            SELECT mailbox FROM sources s JOIN mailboxes m ON m.id = s.mailbox
            WHERE location = ? AND lifecycle = 'archive' ORDER BY s.id";
        self.all(query, [location.columns().1], |row| row.get(0))
    }

    /// The folders of one mailbox, or of all.
    pub fn folders(&self, mailbox: Option<i64>) -> Result<Vec<FolderRow>> {
        let query = "
            SELECT f.id, s.mailbox, f.source, is_label, key, path, role, is_present, filed,
                   coalesce(source_count, excluded + todo + done + error), excluded, todo, done, error
            FROM sources s JOIN folders f ON f.source = s.id WHERE s.mailbox BETWEEN ? AND ? ORDER BY f.id";
        self.all(query, [mailbox.unwrap_or(0), mailbox.unwrap_or(i64::MAX)], |row| {
            let (
                id,
                mailbox,
                source,
                is_label,
                key,
                Json(path),
                role,
                is_present,
                filed,
                listed,
                excluded,
                todo,
                done,
                error,
            ) = row.try_into()?;
            let counts = Counts { source: listed, excluded, todo, done, error };
            Ok(FolderRow { id, mailbox, source, is_label, key, path, role, is_present, counts, filed })
        })
    }
}

/// Changes to the folders' totals, applied once at the commit.
#[derive(Default)]
pub(super) struct Tally(FxHashMap<i64, Change>);

#[derive(Default)]
struct Change {
    jobs: [i64; 4],
    bytes: [i64; 4],
    filed: i64,
}

impl Write<'_> {
    pub fn add_source(&self, mailbox: i64, location: &Location) -> Result<()> {
        let (kind, location) = location.columns();
        let statement = "INSERT OR IGNORE INTO sources (mailbox, kind, location) VALUES (?, ?, ?)";
        self.run(statement, (mailbox, kind, location)).map(drop)
    }

    pub fn move_source(&self, source: i64, location: &Location) -> Result<()> {
        let (kind, location) = location.columns();
        self.run("UPDATE sources SET kind = ?, location = ? WHERE id = ?", (kind, location, source)).map(drop)
    }

    /// Starts a walk: no folder is present, or counted, until the walk finds it.
    pub fn begin_walk(&self, source: i64) -> Result<()> {
        self.run("UPDATE sources SET is_walked = 1 WHERE id = ?", [source])?;
        self.run("UPDATE folders SET is_present = is_label, source_count = NULL WHERE source = ?", [source]).map(drop)
    }

    /// Ends a walk, for its verdict.
    pub fn set_notes(&self, source: i64, notes: &SourceNotes) -> Result<()> {
        self.run("UPDATE sources SET is_vouched = 0, notes = ? WHERE id = ?", (Json(notes), source)).map(drop)
    }

    pub fn put_folder(&self, source: i64, key: &str, path: &FolderPath, role: Option<WellKnown>) -> Result<i64> {
        let statement = "
            INSERT INTO folders (source, is_label, key, path, role) VALUES (?1, 0, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET path = ?3, role = ?4, is_present = 1 RETURNING id";
        self.value(statement, (source, key, Json(path), role))
    }

    pub(super) fn label(&self, source: i64, path: &FolderPath) -> Result<i64> {
        let params = (source, Json(path));
        let query = "SELECT id FROM folders WHERE source = ? AND is_label = 1 AND key = ?";
        match self.one(query, (source, &params.1), |row| row.get(0))? {
            Some(id) => Ok(id),
            None => self.insert("INSERT INTO folders (source, is_label, key, path) VALUES (?1, 1, ?2, ?2)", params),
        }
    }

    pub fn set_source_count(&self, folder: i64, count: u64) -> Result<()> {
        self.run("UPDATE folders SET source_count = ? WHERE id = ?", (count, folder)).map(drop)
    }

    /// Replaces the running totals with a fresh count of the jobs.
    pub fn recount(&self, mailbox: i64) -> Result<()> {
        self.apply_tally()?;
        let statement = "
            UPDATE folders SET (excluded, todo, done, error, orphans, todo_bytes, done_bytes) = (
                SELECT count(*) FILTER (WHERE state = 'EXCLUDED' AND NOT is_orphan),
                       count(*) FILTER (WHERE state = 'TODO' AND NOT is_orphan),
                       count(*) FILTER (WHERE state = 'DONE' AND NOT is_orphan),
                       count(*) FILTER (WHERE state = 'ERROR' AND NOT is_orphan),
                       count(*) FILTER (WHERE state = 'DONE' AND is_orphan),
                       coalesce(sum(size) FILTER (WHERE state = 'TODO'), 0),
                       coalesce(sum(size) FILTER (WHERE state = 'DONE'), 0)
                FROM jobs WHERE folder = folders.id AND NOT is_gone
            ) WHERE source IN (SELECT id FROM sources WHERE mailbox = ?)";
        self.run(statement, [mailbox])?;
        let statement = "
            UPDATE mailboxes SET repeats = (
                SELECT count(coalesce(item, -erased)) - count(DISTINCT coalesce(item, -erased))
                FROM sources s JOIN folders f ON f.source = s.id JOIN jobs j ON j.folder = f.id
                WHERE s.mailbox = ?1 AND NOT is_gone AND NOT is_orphan
            ) WHERE id = ?1 AND (
                (SELECT count(*) FROM sources WHERE mailbox = ?1) > 1
                OR EXISTS (SELECT 1 FROM items WHERE mailbox = ?1 AND identity IS NOT NULL)
            )";
        self.run(statement, [mailbox]).map(drop)
    }

    /// Notes that a job of this size entered (`+1`) or left (`-1`) a state.
    pub(super) fn tally_job(&self, folder: i64, state: JobState, size: u64, sign: i64) {
        let mut tally = self.tally.borrow_mut();
        let change = tally.0.entry(folder).or_default();
        change.jobs[state as usize] += sign;
        change.bytes[state as usize] += sign * size as i64;
    }

    pub(super) fn tally_filing(&self, folder: i64, sign: i64) {
        self.tally.borrow_mut().0.entry(folder).or_default().filed += sign;
    }

    pub(super) fn apply_tally(&self) -> Result<()> {
        let statement = "
            UPDATE folders SET excluded = excluded + ?, todo = todo + ?, done = done + ?, error = error + ?,
                todo_bytes = todo_bytes + ?, done_bytes = done_bytes + ?, filed = filed + ? WHERE id = ?";
        for (folder, Change { jobs: [excluded, todo, done, error], bytes, filed }) in self.tally.take().0 {
            let [_, todo_bytes, done_bytes, _] = bytes;
            self.run(statement, [excluded, todo, done, error, todo_bytes, done_bytes, filed, folder])?;
        }
        Ok(())
    }
}
