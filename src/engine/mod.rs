//! Everything that mailkeep does, as blocking calls on an [`Archive`]. Both front ends are thin layers over it.

mod access;
mod audit;
mod backup;
pub mod demo;
mod doubts;
mod erasure;
mod gdpr;
mod health;
mod holds;
mod import;
mod mailboxes;
mod policies;
mod progress;
mod reading;
pub(crate) mod report;
mod review;
mod run;
mod search;
mod servers;
mod sources;
mod triage;
mod verify;
mod watching;
mod wildcard;

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use access::{AccessAnswer, MailboxAnswer, Relation};
pub use backup::Backup;
pub use erasure::{Deletion, Erasure, HeldItem};
pub use gdpr::{GdprDetail, JobStatus, Schedules};
pub use health::{Alert, Health, Thresholds, Trouble};
pub use holds::Holding;
pub use import::Import;
pub use progress::{Activity, Phase, Progress, Status, ticking};
pub use review::{Copies, Reviewer, Selection, TagCount, Target, TermCounts, TermReport, ThreadLine};
pub use run::{Reprocess, Reprocessed, Run};
pub use search::Coverage;
pub use servers::FromServer;
pub use triage::{VerdictChange, WaiverEffect};
pub use verify::{Findings, Verify};
pub use watching::{Anchor, JobSelection, JobWindow};

use crate::config::Config;
use crate::model::nearest;
use crate::store::blobs::BlobReader;
use crate::store::catalog::{Catalog, Mailbox};
use crate::store::index::IndexReader;

/// One thread's handle on an archive directory. Opening one creates nothing; the first write does.
pub struct Archive {
    directory: PathBuf,
    config: Config,
    is_read_only: bool,
    confinement: Option<review::Confinement>,
    catalog: OnceCell<Catalog>,
    /// Stands in for the catalog until there is one.
    blank: OnceCell<Catalog>,
    blobs: RefCell<BlobReader>,
    index: RefCell<Option<IndexReader>>,
}

impl Archive {
    pub fn open(directory: &Path, is_read_only: bool) -> Result<Archive> {
        ensure!(!directory.is_file(), "the archive {} is a file, but must be a directory", directory.display());
        let archive = Archive {
            directory: std::path::absolute(directory).context("the archive's path is empty")?,
            config: Config::load(directory)?,
            is_read_only: is_read_only || Catalog::exists(directory) && !crate::store::is_writable(directory),
            confinement: None,
            catalog: OnceCell::new(),
            blank: OnceCell::new(),
            blobs: RefCell::default(),
            index: RefCell::default(),
        };
        if archive.exists() {
            archive.catalog()?;
        }
        Ok(archive)
    }

    /// A handle with the same rights, for another thread.
    pub fn reopen(&self) -> Result<Archive> {
        Archive::open_as(&self.directory, self.is_read_only, self.reviewer())
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// For a handle that stays open. Settings that were saved with a mistake leave the last good ones in force.
    pub fn reload_config(&mut self) {
        if let Ok(config) = self.current_config() {
            self.config = config;
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether anything was ever written to it.
    pub fn exists(&self) -> bool {
        self.catalog.get().is_some() || Catalog::exists(&self.directory)
    }

    /// For work whose empty answer would mislead if the directory is mistyped.
    pub fn need_existing(&self) -> Result<()> {
        let place = self.directory.display();
        ensure!(self.exists(), "there is no archive in {place}; name yours with --archive, or `import` a mailbox");
        Ok(())
    }

    /// Runs reads that must all see the same moment. It also makes many small reads cheaper.
    pub fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.whole_catalog()?.snapshot(read)
    }

    /// For reading. Changes go through the archive's own methods. A named reviewer is refused.
    pub fn catalog(&self) -> Result<&Catalog> {
        self.refuse_reviewer()?;
        self.whole_catalog()
    }

    /// Only for what keeps to a named reviewer's scope by itself.
    fn whole_catalog(&self) -> Result<&Catalog> {
        if !self.exists() {
            return get_or_try(&self.blank, || Catalog::empty(&self.directory));
        }
        get_or_try(&self.catalog, || {
            let catalog = Catalog::open(&self.directory)?;
            if self.is_read_only {
                catalog.forbid_writes()?;
            }
            Ok(catalog)
        })
    }

    /// Every change starts here, which is what enforces `--read-only`.
    fn writable(&self) -> Result<&Catalog> {
        self.refuse_reviewer()?;
        self.writable_for_review()
    }

    /// Only for the changes that a named reviewer may make too.
    fn writable_for_review(&self) -> Result<&Catalog> {
        ensure!(!self.is_read_only, "the archive is read-only or open with --read-only, so nothing can be changed");
        get_or_try(&self.catalog, || Catalog::create(&self.directory))
    }

    pub fn mailboxes(&self) -> Result<Vec<Mailbox>> {
        self.catalog()?.mailboxes()
    }

    pub fn mailbox(&self, name: &str) -> Result<Mailbox> {
        let catalog = self.catalog()?;
        if let Some(mailbox) = catalog.mailbox_named(name)? {
            return Ok(mailbox);
        }
        let hint = match nearest(name, catalog.mailboxes()?.into_iter().map(|own| own.name)) {
            Some((nearest, 0.8..)) => format!("did you mean `{nearest}`?"),
            _ => "`mailbox list` shows those that it has".to_owned(),
        };
        anyhow::bail!("the archive in {} has no mailbox `{name}`; {hint}", self.directory.display())
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
