//! The index in a backup. A segment's files never change, so only new ones are copied.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::seal_meta;
use super::soundness::{LACKS_TEXT, discard, fault, segment_files};
use super::{META, index_path, open};
use crate::store::catalog::Catalog;
use crate::store::{create_private_directory, replace_file};

const MANAGED: &str = ".managed.json";

/// One commit of the index. Its files are open, so a writer cannot take them away.
#[derive(Default)]
pub struct IndexSnapshot {
    meta: Option<Vec<u8>>,
    files: Vec<(PathBuf, File)>,
}

impl IndexSnapshot {
    /// Empty if the index is unusable, or changes all the time.
    pub fn take(catalog: &Catalog) -> IndexSnapshot {
        let directory = index_path(catalog.archive());
        let attempt = |_| {
            let (_, meta, _) = open(catalog).filter(|_| !directory.join(LACKS_TEXT).exists())?;
            let opened = |name: PathBuf| File::open(directory.join(&name)).ok().map(|file| (name, file));
            let files = segment_files(catalog.archive(), &meta).into_iter().map(opened).collect::<Option<_>>()?;
            Some(IndexSnapshot { meta: serde_json::to_vec(&meta).ok(), files })
        };
        (0..3).find_map(attempt).unwrap_or_default()
    }

    /// Adds its files to those that the backup has. Returns how many bytes were new.
    pub fn copy_files(&self, backup: &Path) -> Result<u64> {
        let (directory, mut copied) = (index_path(backup), 0);
        create_private_directory(&directory)?;
        for (name, file) in self.files.iter().filter(|(name, _)| !directory.join(name).exists()) {
            copied += replace_file(&directory.join(name), file)?;
        }
        Ok(copied)
    }

    /// Makes it the index of a backup that has its new catalog. `false` if it does not fit that, and was left out.
    pub fn complete(self, backup: &Catalog) -> Result<bool> {
        let directory = index_path(backup.archive());
        let names: Vec<_> = self.files.into_iter().map(|(name, _)| name).collect();
        remove_all_but(&directory, &names)?;
        if let Some(meta) = self.meta {
            replace_file(&directory.join(MANAGED), &serde_json::to_vec(&names)?[..])?;
            replace_file(&directory.join(META), &seal_meta(&meta)[..])?;
        }
        let is_sound = fault(backup).is_none();
        if !is_sound {
            discard(backup.archive())?;
            remove_all_but(&directory, &[])?;
        }
        Ok(is_sound)
    }
}

fn remove_all_but(directory: &Path, names: &[PathBuf]) -> Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if !names.contains(&entry.file_name().into()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
