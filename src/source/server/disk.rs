//! A directory as a server: each entry in it is one mailbox.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::{Check, Connector};
use crate::model::{Cause, Failure, plural};
use crate::source::{Options, Source, files};

pub struct Disk(pub PathBuf);

impl Disk {
    /// A file goes by its name without the ending, unless another entry would get that name too.
    fn entries(&self) -> Result<BTreeMap<String, PathBuf>, Failure> {
        let paths = fs::read_dir(&self.0).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> = paths.map_err(|error| {
            let failure = Failure::from(error);
            Failure::new(failure.cause, format!("cannot read {}: {failure}", self.0.display()))
        })?;
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut by_stem = BTreeMap::<String, Vec<PathBuf>>::new();
        for path in paths.into_iter().filter(|path| !name(path).starts_with('.') && name(path) != "lost+found") {
            let stem = if path.is_dir() { name(&path) } else { name(&path.with_extension("")) };
            // What cannot be looked at may be either, and must not vanish from the list under the name that it had.
            if stem != name(&path) && !path.exists() {
                by_stem.entry(name(&path)).or_default().push(path.clone());
            }
            by_stem.entry(stem).or_default().push(path);
        }
        let named = by_stem.into_iter().flat_map(|(stem, paths)| {
            let is_unique = paths.len() == 1;
            paths.into_iter().map(move |path| (if is_unique { stem.clone() } else { name(&path) }, path))
        });
        Ok(named.collect())
    }
}

impl Connector for Disk {
    fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure> {
        let named = self.0.join(mailbox);
        // Listing the server for each of its mailboxes would cost their square.
        let listed = if named.is_dir() { None } else { self.entries()?.remove(mailbox) };
        let path = listed.or_else(|| named.exists().then_some(named));
        let missing = || Failure::new(Cause::Missing, format!("{} has no mailbox `{mailbox}`", self.0.display()));
        files::open(&path.ok_or_else(missing)?, options)
    }

    fn probe(&self) -> Vec<Check> {
        vec![Check::of("Read the directory", self.entries().map(|entries| plural(entries.len() as u64, "mailbox")))]
    }

    fn mailboxes(&self) -> Result<Option<Vec<String>>, Failure> {
        Ok(Some(self.entries()?.into_keys().collect()))
    }
}
