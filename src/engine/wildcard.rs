//! Paths with a `*`, for a front end that has no shell to expand them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Archive;
use super::import::name_after;

impl Archive {
    /// The readable sources that a path means, each with the name that its mailbox would get.
    /// A `*` in the last name stands for any letters.
    pub fn sources_at(&self, pattern: &Path) -> Result<Vec<(PathBuf, String)>> {
        let name = pattern.file_name().and_then(|name| name.to_str()).filter(|_| !pattern.exists());
        let mut paths = vec![pattern.to_owned()];
        if let Some((start, end)) = name.and_then(|name| name.split_once('*')) {
            let directory = std::path::absolute(pattern)?.with_file_name("");
            let entries = fs::read_dir(&directory).with_context(|| format!("cannot read {}", directory.display()))?;
            let fits = |path: &PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let rest = name.strip_prefix(start).filter(|_| name.starts_with('.') == start.starts_with('.'));
                rest.is_some_and(|rest| rest.ends_with(end)) && *path != self.directory
            };
            paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
            paths.retain(fits);
            paths.sort();
            ensure!(!paths.is_empty(), "nothing matches {}", pattern.display());
        }
        paths.into_iter().map(|path| self.location_of(&path).and(name_after(&path)).map(|name| (path, name))).collect()
    }
}
