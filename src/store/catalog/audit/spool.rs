//! Readers' entries, one file each, so that logging takes no lock and waits for no disk.

use std::fs;
use std::io::{ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Action, AuditEntry};
use crate::store::catalog::{Catalog, Write};
use crate::store::{create_private_directory, open_private_file};

const DIRECTORY: &str = "spool";
/// A file that is no whole entry after this long was cut short by a crash.
const LONGEST_WRITE: Duration = Duration::from_secs(60);

impl Catalog {
    pub fn spool(&self, user: String, action: Action, details: Value) -> Result<()> {
        let (entry, directory) = (AuditEntry::new(user, action, details)?, self.archive.join(DIRECTORY));
        let name = format!("{:020}-{:.16}.json", jiff::Timestamp::now().as_nanosecond(), entry.digest);
        let write = || {
            create_private_directory(&directory)?;
            open_private_file(&directory.join(name))?.write_all(&serde_json::to_vec(&entry)?)
        };
        write().with_context(|| format!("cannot write the audit log's entry to {}", directory.display()))
    }

    pub fn has_spooled(&self) -> bool {
        fs::read_dir(self.archive.join(DIRECTORY)).is_ok_and(|mut files| files.next().is_some())
    }

    /// The spool's files, oldest first, each with its entry if it is whole.
    pub(super) fn spooled(&self) -> Result<Vec<(PathBuf, Option<AuditEntry>)>> {
        let directory = self.archive.join(DIRECTORY);
        let files = match fs::read_dir(&directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.with_context(|| format!("cannot read {}", directory.display()))?,
        };
        let mut paths = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort_unstable();
        let read = |path: &Path| serde_json::from_slice(&fs::read(path).ok()?).ok();
        Ok(paths.into_iter().map(|path| (read(&path), path)).map(|(entry, path)| (path, entry)).collect())
    }
}

impl Write<'_> {
    /// Chains what readers have spooled, once in a transaction. The files go after its commit.
    pub fn chain_spool(&self) -> Result<()> {
        if self.spool_files.get().is_some() {
            return Ok(());
        }
        let mut done = Vec::new();
        for (path, entry) in self.spooled()? {
            let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
            match entry {
                Some(entry) if !self.is_chained(&entry)? => self.chain(&entry)?,
                None if age().is_none_or(|age| age < LONGEST_WRITE) => continue,
                _ => {}
            }
            done.push(path);
        }
        self.spool_files.get_or_init(|| done);
        Ok(())
    }

    /// A file that stays is not chained twice, and the next writer tries again.
    pub(in crate::store::catalog) fn remove_spool_files(&self) {
        self.spool_files.get().into_iter().flatten().for_each(|path| drop(fs::remove_file(path)));
    }
}
