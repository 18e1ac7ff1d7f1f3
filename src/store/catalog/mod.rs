//! The catalog, the archive's system of record. All SQL lives below here.

mod audit;
mod blobs;
mod columns;
mod continuity;
mod copying;
mod damage;
mod deletion;
mod errors;
mod families;
mod folders;
mod gdpr;
mod holds;
mod jobs;
mod listing;
mod mailboxes;
mod manifests;
mod mirrors;
mod notes;
mod packed;
mod packs;
mod policies;
mod records;
mod reports;
mod revisions;
mod saved_searches;
mod sealing;
mod soundness;
mod stubs;
mod tags;
mod unsearched;
mod watching;
mod wiping;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fixedbitset::FixedBitSet;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row};

pub use audit::{Action, AuditEntry, AuditFilter, ChainCheck, user_name};
pub use copying::Chore;
pub use damage::{Damage, DamagedRecord, Lost};
pub use deletion::{ERASED, InnerStore, erased_key};
pub use errors::{Gap, JobDetail, JobFilter, Waiver};
pub use folders::{FolderRow, Location, SourceNotes, SourceRow};
pub use gdpr::KnownJob;
pub use holds::LegalHold;
pub use jobs::{Job, Judgement};
pub use listing::ListedItem;
pub use mailboxes::Mailbox;
pub use mirrors::{Departed, Mirror};
pub use notes::Note;
pub use packed::PackedFamily;
pub use policies::NamedPolicy;
pub use records::StoredRecord;
pub use saved_searches::SavedSearch;
pub use soundness::is_catalog_damage;
pub use tags::TagChange;
pub use unsearched::Unsearched;

use self::blobs::Uses;
use self::folders::Tally;
use self::soundness::LostCatalog;
use super::blobs::has_packs;
use super::{Turn, create_private_directory, is_writable, open_private_file, sync_directory};
use crate::model::{Digest, Time};

/// The archive's format version is the number of these that have been applied.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql")];
const FILE: &str = "catalog.sqlite";
/// "MKEP", so that another program's database is never taken for a catalog.
const APPLICATION_ID: i32 = 0x4D4B_4550;
/// How long the log gets before it is copied to the database: usually, and at most.
const LOG_PAGES: (u32, u32) = (8000, 128_000);

/// One connection. Readers never wait for a writer.
pub struct Catalog {
    sql: Connection,
    archive: PathBuf,
}

impl Catalog {
    /// Packs without a catalog are a damaged archive, and must never be taken for room for a new one.
    pub fn exists(archive: &Path) -> bool {
        archive.join(FILE).exists() || has_packs(archive)
    }

    /// The catalog of an archive that nothing was written to yet.
    pub fn empty(archive: &Path) -> Result<Catalog> {
        let sql = Connection::open_in_memory()?;
        sql.execute_batch(&MIGRATIONS.concat())?;
        sql.pragma_update(None, "query_only", true)?;
        Ok(Catalog { sql, archive: archive.to_owned() })
    }

    /// Opens the catalog, creating the archive if need be.
    pub fn create(archive: &Path) -> Result<Catalog> {
        // Closing a descriptor of the database would drop the locks of this process's other connections.
        if !Catalog::exists(archive) {
            let create = || {
                super::refuse_foreign_parts(archive)?;
                create_private_directory(archive)?;
                let _turn = Turn::take(archive, "catalog", &AtomicBool::new(false))?;
                if !Catalog::exists(archive) {
                    open_private_file(&archive.join(FILE))?;
                }
                sync_directory(archive)?;
                sync_directory(&archive.join(".."))
            };
            create().with_context(|| format!("cannot create an archive in {}", archive.display()))?;
        }
        Catalog::open(archive)
    }

    pub fn open(archive: &Path) -> Result<Catalog> {
        Catalog::connect(archive, FILE).with_context(|| format!("cannot open the archive in {}", archive.display()))
    }

    fn connect(archive: &Path, file: &str) -> Result<Catalog> {
        let path = std::path::absolute(archive.join(file))?;
        ensure!(path.try_exists()?, LostCatalog("its catalog is missing"));
        // SQLite makes a log even to read, unless it is told that the file cannot change.
        let is_immutable = !is_writable(archive) && !archive.join(format!("{file}-wal")).exists();
        let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
        let uri = format!("file:{escaped}?immutable={is_immutable}");
        let sql = Connection::open_with_flags_and_vfs(uri, flags, wiping::name())?;
        sealing::reserve_room(&sql);
        sql.busy_timeout(Duration::from_secs(60))?;
        sql.set_prepared_statement_cache_capacity(64);
        // Else a statement with a LIMIT or a partial index is compiled anew whenever it gets its values.
        sql.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        sql.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = OFF;
             PRAGMA cache_size = -8000;",
        )?;
        sql.pragma_update(None, "wal_autocheckpoint", LOG_PAGES.0)?;
        sql.pragma_update(None, "max_page_count", wiping::MOST_PAGES)?;
        let catalog = Catalog { sql, archive: archive.to_owned() };
        if catalog.format()? < MIGRATIONS.len() {
            let _turn = Turn::take(archive, "catalog", &AtomicBool::new(false))?;
            ensure!(catalog.format()? > 0 || !has_packs(archive), LostCatalog("its catalog is empty"));
            catalog.sql.pragma_update(None, "journal_mode", "WAL")?;
            for (migration, version) in MIGRATIONS.iter().zip(1..).skip(catalog.format()?) {
                catalog.sql.execute_batch(&format!(
                    "BEGIN; {migration} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}; COMMIT;"
                ))?;
            }
        }
        Ok(catalog)
    }

    fn format(&self) -> Result<usize> {
        let usual = (self.value("PRAGMA application_id", [])?, self.value("PRAGMA user_version", [])?);
        if usual == (APPLICATION_ID, MIGRATIONS.len()) {
            return Ok(MIGRATIONS.len());
        }
        // In one statement, since another process may be creating it.
        let query = "SELECT * FROM pragma_user_version, pragma_application_id, (SELECT count(*) FROM sqlite_schema)";
        let (version, application, tables): (usize, i32, u32) = self.sql.query_row(query, [], |row| row.try_into())?;
        // The damage may be in the very numbers that are judged next.
        let is_usual = application == APPLICATION_ID && version == MIGRATIONS.len();
        ensure!(is_usual || !sealing::was_broken(1), LostCatalog("its catalog's first page is damaged"));
        ensure!(application == APPLICATION_ID || tables == 0, "{FILE} belongs to another program");
        if version > MIGRATIONS.len() {
            bail!(
                "it has format {version}, and this mailkeep reads up to format {}; use a newer mailkeep",
                MIGRATIONS.len()
            );
        }
        Ok(version)
    }

    /// For one of many connections that only look things up.
    pub fn use_small_cache(&self) -> Result<()> {
        Ok(self.sql.pragma_update(None, "cache_size", -2000)?)
    }

    /// For a command that reads a few records once. Reusing a page of memory is quicker than getting a new one.
    pub fn use_tiny_cache(&self) -> Result<()> {
        Ok(self.sql.pragma_update(None, "cache_size", 24)?)
    }

    /// For the archiver, each of whose items goes to a random page of the index of ids.
    pub fn use_large_cache(&self) -> Result<()> {
        Ok(self.sql.pragma_update(None, "cache_size", -20_000)?)
    }

    /// For the archiver. Each of its commits changes most pages of the indexes of hashes and ids, and a longer log
    /// lets them be copied to the database once for several commits.
    pub fn fit_log_to_size(&self) -> Result<()> {
        let pages: u32 = self.value("PRAGMA page_count", [])?;
        Ok(self.sql.pragma_update(None, "wal_autocheckpoint", (pages / 2).clamp(LOG_PAGES.0, LOG_PAGES.1))?)
    }

    /// Makes SQLite itself refuse every change through this connection.
    pub fn forbid_writes(&self) -> Result<()> {
        Ok(self.sql.pragma_update(None, "query_only", true)?)
    }

    pub fn archive(&self) -> &Path {
        &self.archive
    }

    /// Runs reads that must all see the same moment. It also makes many small reads cheaper.
    pub fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.sql.is_autocommit().then(|| self.sql.unchecked_transaction()).transpose()?;
        read()
    }

    /// Waits for the other writers, and starts a transaction.
    pub fn begin(&self) -> Result<Write<'_>> {
        let turn = Turn::take(&self.archive, "catalog", &AtomicBool::new(false))?.context("no turn to write")?;
        self.sql.execute_batch("BEGIN IMMEDIATE")?;
        let last_record = self.last_record()?.into();
        Ok(Write {
            catalog: self,
            turn,
            tally: RefCell::default(),
            uses: RefCell::default(),
            spool_files: OnceCell::new(),
            last_record,
            next_ordinal: RefCell::default(),
        })
    }

    pub fn write<T>(&self, change: impl FnOnce(&Write) -> Result<T>) -> Result<T> {
        let write = self.begin()?;
        let value = change(&write)?;
        write.commit()?;
        Ok(value)
    }

    /// As `write`, for what promises nothing: a power cut may take it back, until any later commit is synced.
    pub fn write_unsynced<T>(&self, change: impl FnOnce(&Write) -> Result<T>) -> Result<T> {
        self.sql.execute_batch("PRAGMA synchronous = NORMAL")?;
        let outcome = self.write(change);
        self.sql.execute_batch("PRAGMA synchronous = FULL")?;
        outcome
    }

    /// Moves the log into the database and empties it, so that deleted rows are in neither.
    /// `false` if a reader kept that from happening.
    pub fn empty_log(&self) -> Result<bool> {
        let is_busy: bool = self.sql.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        // Cached pages still have their free space as it was, and would bring it back into the log.
        self.sql.execute_batch("PRAGMA shrink_memory")?;
        Ok(!is_busy)
    }

    /// The number of the newest record that was ever committed.
    pub fn last_record(&self) -> Result<u64> {
        self.value("SELECT value FROM counters WHERE name = 'last_record'", [])
    }

    /// When an engine last finished a job.
    pub fn last_progress(&self) -> Result<Option<Time>> {
        self.value("SELECT nullif(value, 0) FROM counters WHERE name = 'last_progress'", [])
    }

    fn value<T: rusqlite::types::FromSql>(&self, query: &str, params: impl Params) -> Result<T> {
        Ok(self.sql.prepare_cached(query)?.query_row(params, |row| row.get(0))?)
    }

    fn one<T>(
        &self,
        query: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.sql.prepare_cached(query)?.query_row(params, map).optional()?)
    }

    fn all<T>(&self, query: &str, params: impl Params, map: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(query)?.query_map(params, map)?.collect::<Result<_, _>>()?)
    }

    /// A column of record or item numbers.
    fn number_set(&self, query: &str, params: impl Params) -> Result<FixedBitSet> {
        let mut numbers = FixedBitSet::with_capacity(self.last_record()? as usize + 1);
        self.each(query, params, |row| {
            numbers.grow_and_insert(row.get(0)?);
            Ok(())
        })?;
        Ok(numbers)
    }

    /// Streams rows, for results that need not fit in memory.
    fn each(&self, query: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.sql.prepare_cached(query)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }
}

/// A transaction. Dropping it without `commit` takes everything back.
pub struct Write<'a> {
    catalog: &'a Catalog,
    turn: Turn,
    tally: RefCell<Tally>,
    uses: RefCell<Uses>,
    /// Set once the spool is chained: the files that go after the commit.
    spool_files: OnceCell<Vec<PathBuf>>,
    last_record: Cell<u64>,
    /// By source and content: the ordinals below this are taken. It keeps many identical copies from costing their square.
    next_ordinal: RefCell<HashMap<(i64, Digest), u64>>,
}

impl Write<'_> {
    /// Whether another writer is waiting, so that a long transaction should end.
    pub fn is_wanted(&self) -> bool {
        self.turn.is_wanted()
    }

    pub fn note_progress(&self) -> Result<()> {
        self.run("UPDATE counters SET value = ? WHERE name = 'last_progress'", [Time::now()]).map(drop)
    }

    pub fn commit(self) -> Result<()> {
        self.apply_tally()?;
        self.apply_uses()?;
        self.run(
            "UPDATE counters SET value = ?1 WHERE name = 'last_record' AND value <> ?1",
            [self.last_record.get()],
        )?;
        self.sql.execute_batch("COMMIT").context("cannot write to the catalog")?;
        self.remove_spool_files();
        Ok(())
    }

    fn run(&self, statement: &str, params: impl Params) -> Result<usize> {
        self.sql.prepare_cached(statement)?.execute(params).context("cannot write to the catalog")
    }

    fn insert(&self, statement: &str, params: impl Params) -> Result<i64> {
        self.run(statement, params).map(|_| self.sql.last_insert_rowid())
    }
}

impl Deref for Write<'_> {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        self.catalog
    }
}

impl Drop for Write<'_> {
    fn drop(&mut self) {
        if !self.sql.is_autocommit() {
            let _ = self.sql.execute_batch("ROLLBACK");
        }
    }
}
