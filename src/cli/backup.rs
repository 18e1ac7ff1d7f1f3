//! `backup`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::Output;
use super::running::RunOptions;
use crate::engine::Archive;
use crate::model::{byte_size, plural};

const HELP: &str = "\
The backup opens as an archive. The next one into the same directory copies only what is new, and drops what was erased.

Example: mailkeep backup /mnt/backup/mailkeep";

/// Copy the archive as of one moment, also while it is in use
#[derive(Args)]
#[command(after_help = HELP)]
pub struct BackupArgs {
    /// A new or empty directory, or an earlier backup of this archive
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl BackupArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let backup = RunOptions::default().run(|run| archive.backup(&self.directory, run))?;
        let (records, copied) = (plural(backup.records, "record"), byte_size(backup.copied_bytes));
        out.result(&backup, format!("Backed up {records} to {}; {copied} were new", backup.directory.display()))?;
        if !backup.has_index {
            out.note_after("the backup has no index; its first search builds one");
        }
        if backup.damaged_blobs > 0 {
            out.note_after("the archive has damage, and so has the backup; `mailkeep verify` names the records");
        }
        Ok(Outcome::troubled_if(backup.damaged_blobs > 0))
    }
}
