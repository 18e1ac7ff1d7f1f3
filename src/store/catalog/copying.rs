//! A copy of the catalog as of one moment, for a backup.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Catalog, FILE};
use crate::model::Time;
use crate::store::sync_directory;

const STAGED: &str = "catalog.next";

/// What monitoring wants to know the time of.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
pub enum Chore {
    #[strum(serialize = "last_verify")]
    Verify,
    #[strum(serialize = "last_backup")]
    Backup,
}

impl Catalog {
    /// Writes a copy, without any deleted row, beside the catalog in `backup`, and opens it. No writer is held up.
    pub fn stage_copy(archive: &Path, backup: &Path) -> Result<Catalog> {
        for ending in ["", "-journal", "-wal", "-shm"] {
            remove_if_there(&backup.join(format!("{STAGED}{ending}")))?;
        }
        let path = backup.join(STAGED);
        let original = Catalog::open(archive)?;
        // The copy gets new seals, under which damage would pass for sound.
        ensure!(original.page_faults()?.is_empty(), "the catalog is damaged; `mailkeep verify` says more");
        let copied = original.sql.execute("VACUUM INTO CAST(? AS TEXT)", [path.as_os_str().as_encoded_bytes()]);
        copied.with_context(|| format!("cannot write {}", path.display()))?;
        let copy = Catalog::connect(backup, STAGED)?;
        copy.sql.pragma_update(None, "journal_mode", "WAL")?;
        Ok(copy)
    }

    /// Makes a staged copy the catalog of its directory, in one step.
    pub fn replace_with_staged(self) -> Result<()> {
        let Catalog { sql, archive } = self;
        sql.close().map_err(|(_, error)| error)?;
        fs::File::open(archive.join(STAGED))?.sync_all()?;
        // Closing the last connection removes the log, which would otherwise be applied to the new file.
        if Catalog::exists(&archive) && Catalog::open(&archive).is_ok() {
            let is_in_use = archive.join(format!("{FILE}-wal")).exists();
            ensure!(!is_in_use, "the backup is open in another program; close that, and back up again");
        }
        ["-wal", "-shm"].iter().try_for_each(|ending| remove_if_there(&archive.join(format!("{FILE}{ending}"))))?;
        fs::rename(archive.join(STAGED), archive.join(FILE))?;
        Ok(sync_directory(&archive)?)
    }

    /// The number and hash of the audit log's last entry. Only this archive and its descendants have that entry.
    pub fn lineage(&self) -> Result<Option<(u64, String)>> {
        self.one("SELECT number, hash FROM audit ORDER BY number DESC LIMIT 1", [], |row| row.try_into())
    }

    pub fn descends_from(&self, (number, hash): &(u64, String)) -> Result<bool> {
        self.value("SELECT count(*) FROM audit WHERE number = ? AND hash = ?", (number, hash))
    }

    pub fn last_done(&self, chore: Chore) -> Result<Option<Time>> {
        self.one("SELECT value FROM counters WHERE name = ?", [<&str>::from(chore)], |row| row.get(0))
    }
}

impl super::Write<'_> {
    pub fn note_done(&self, chore: Chore) -> Result<()> {
        self.run("INSERT OR REPLACE INTO counters VALUES (?, ?)", (<&str>::from(chore), Time::now())).map(drop)
    }
}

fn remove_if_there(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", path.display())),
    }
}
