//! Named reviewers, who may read, tag, note and export within a scope, and do nothing else.
//!
//! The rule is to refuse: `Archive::catalog` and `Archive::writable` fail for a reviewer, and so does everything that
//! is built on them. What is allowed goes through `whole_catalog`, and gets its records from `search` or `in_scope`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fixedbitset::FixedBitSet;

use crate::engine::Archive;
use crate::engine::mailboxes::valid_name;

use crate::query::Query;
use crate::store::catalog::{Action, FolderRow, StoredRecord, Write, user_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reviewer {
    pub name: String,
    /// A query; without one, the whole archive.
    pub scope: Option<String>,
    /// Set when the reviewer must not choose paths: their exports get a name, and go into this directory.
    pub exports: Option<PathBuf>,
}

pub struct Confinement {
    reviewer: Reviewer,
    scope: Query,
    /// The items in scope, and the state of the catalog and the index for which that holds.
    items: RefCell<Option<(Revision, FixedBitSet)>>,
}

type MailboxSize = (i64, String, u64);
type Revision = ((i64, u64), Option<u64>);

impl Archive {
    /// With a reviewer, a handle that has their rights and no others.
    pub fn open_as(directory: &Path, is_read_only: bool, reviewer: Option<&Reviewer>) -> Result<Archive> {
        let mut archive = Archive::open(directory, is_read_only)?;
        let Some(mut reviewer) = reviewer.cloned() else { return Ok(archive) };
        reviewer.name = valid_name(&reviewer.name).context("--reviewer")?.to_owned();
        let scope = reviewer.scope.as_deref().map_or(Ok(Query::EVERYTHING), |text| archive.parse_query(text));
        let scope = scope.context("--scope")?.by_family();
        archive.confinement = Some(Confinement { reviewer, scope, items: RefCell::default() });
        Ok(archive)
    }

    pub fn reviewer(&self) -> Option<&Reviewer> {
        self.confinement.as_ref().map(|confinement| &confinement.reviewer)
    }

    /// The name under which changes are recorded: a reviewer's, or else the login.
    pub fn user(&self) -> String {
        self.reviewer().map_or_else(user_name, |reviewer| reviewer.name.clone())
    }

    /// Fails for a named reviewer.
    pub fn refuse_reviewer(&self) -> Result<()> {
        let Some(Reviewer { name, .. }) = self.reviewer() else { return Ok(()) };
        bail!("the reviewer {name} may search, read, tag, note and export, and nothing else")
    }

    /// The directory that an export to `wanted` goes into.
    pub fn export_directory(&self, wanted: &Path) -> Result<PathBuf> {
        let Some(exports) = self.reviewer().and_then(|reviewer| reviewer.exports.as_ref()) else {
            return Ok(wanted.to_owned());
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_. ".contains(letter);
        let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain);
        ensure!(wanted.to_str().is_some_and(is_name), "a reviewer's export takes a name such as batch-1, and no path");
        Ok(exports.join(wanted))
    }

    /// The mailboxes by id, name and number of items, and the folders with theirs, as far as the scope reaches.
    pub fn folders_in_scope(&self) -> Result<(Vec<MailboxSize>, Vec<FolderRow>)> {
        let (catalog, items) = (self.whole_catalog()?, self.search(&Query::EVERYTHING)?.item_set()?);
        let (by_mailbox, by_folder) = catalog.count_items(&items)?;
        let mailboxes =
            catalog.mailbox_names()?.into_iter().filter_map(|(id, name)| Some((id, name, *by_mailbox.get(&id)?)));
        let narrow = |folder: FolderRow| {
            Some(FolderRow { filed: *by_folder.get(&folder.id)?, counts: Default::default(), ..folder })
        };
        Ok((mailboxes.collect(), catalog.folders(None)?.into_iter().filter_map(narrow).collect()))
    }

    /// A change to tags or notes, which `change` describes for the audit log. A hold may be asking for either.
    pub(super) fn change_review<T>(
        &self,
        action: Action,
        change: impl FnOnce(&Write) -> Result<(T, serde_json::Value)>,
    ) -> Result<T> {
        self.writable_for_review()?.write(|write| {
            self.pin_holds(write)?;
            let (value, details) = change(write)?;
            write.log_as(self.user(), action, details).map(|()| value)
        })
    }

    /// The query, cut down to what this handle may see.
    pub(in crate::engine) fn confined(&self, query: &Query) -> Query {
        Query::And(self.confinement.iter().map(|own| own.scope.clone()).chain([query.clone()]).collect())
    }

    /// Those of these records that this handle may see.
    pub(in crate::engine) fn in_scope(&self, mut records: Vec<StoredRecord>) -> Result<Vec<StoredRecord>> {
        let Some(confinement) = self.confinement.as_ref().filter(|own| own.reviewer.scope.is_some()) else {
            return Ok(records);
        };
        let now = (self.whole_catalog()?.revision()?, self.with_index(|index| Ok(index.revision()))?);
        let mut cache = confinement.items.borrow_mut();
        let items = match cache.take().filter(|(then, _)| *then == now) {
            Some((_, items)) => items,
            None => self.search(&Query::EVERYTHING)?.item_set()?,
        };
        records.retain(|stored| items.contains(*stored.family.start() as usize));
        *cache = Some((now, items));
        Ok(records)
    }
}
