//! The audit log as readers use it. A writer logs in its own transaction, with `Write::log`.

use anyhow::Result;
use serde_json::{Value, json};

use super::Archive;
use crate::model::RecordId;
use crate::store::catalog::{Action, ChainCheck};

impl Archive {
    /// Logs what a reader did, without waiting. `--read-only` does not hide a reader, but read-only storage does.
    pub fn log(&self, action: Action, details: Value) -> Result<()> {
        use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        let is_refused = |own: &std::io::Error| matches!(own.kind(), PermissionDenied | ReadOnlyFilesystem);
        if !self.exists() {
            return Ok(());
        }
        match self.whole_catalog()?.spool(self.user(), action, details) {
            Err(error) if error.downcast_ref().is_some_and(is_refused) && !self.can_be_written() => Ok(()),
            outcome => outcome,
        }
    }

    /// Logs a submitted query, which found `found` records, where erasure can blank it.
    pub fn log_query(&self, action: Action, query: &str, found: u64, mut details: Value) -> Result<()> {
        // Whoever checks that an erasure worked would otherwise write the erased words back into the archive.
        let is_withheld = found == 0 && self.whole_catalog()?.has_erased()?;
        details[if is_withheld { "withheld" } else { "query" }] = if is_withheld { true.into() } else { query.into() };
        details["found"] = found.into();
        self.log(action, details)
    }

    pub fn log_view(&self, id: &RecordId, form: &str) -> Result<()> {
        self.log(Action::View, json!({ "record": id.to_string(), "form": form }))
    }

    /// Chains what readers have spooled, unless the archive is only to be read.
    pub fn chain_spool(&self) -> Result<()> {
        if self.is_read_only || !self.catalog()?.has_spooled() || !self.can_be_written() {
            return Ok(());
        }
        self.writable()?.write(|write| write.chain_spool())
    }

    pub fn check_audit(&self) -> Result<ChainCheck> {
        self.catalog()?.check_audit()
    }

    fn can_be_written(&self) -> bool {
        crate::store::is_writable(&self.directory)
    }
}
