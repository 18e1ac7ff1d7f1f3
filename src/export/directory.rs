//! The export's directory: its files, its manifest and its list of exceptions.
//!
//! Until everything is written, it holds a warning, and the files that grow (the manifest, the load file, each mbox)
//! end in `.partial`. So nothing that is cut short has the name of something whole.

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest as _, Sha256};

use super::Exported;
use crate::model::{Digest, ScreenText};
use crate::store::create_private_directory;

pub const EXCEPTIONS: &str = "exceptions.txt";
const MANIFEST: &str = "manifest.sha256";
const WARNING: &str = "INCOMPLETE.txt";
/// No mailbox may take these names.
pub const OWN_FILES: [&str; 3] = [EXCEPTIONS, MANIFEST, WARNING];
pub const PARTIAL: &str = ".partial";

/// What one worker made of its share. Whole files are on disk already; pieces of shared files wait here.
pub struct Batch<'a> {
    root: &'a Path,
    pieces: BTreeMap<String, Vec<u8>>,
    manifest: String,
    totals: Exported,
}

impl<'a> Batch<'a> {
    pub fn filled(root: &'a Path, fill: impl FnOnce(&mut Batch) -> Result<()>) -> Result<Batch<'a>> {
        let mut batch = Batch { root, pieces: BTreeMap::new(), manifest: String::new(), totals: Exported::default() };
        fill(&mut batch).map(|()| batch)
    }

    /// The end of a file that many families share.
    pub fn shared(&mut self, path: &str) -> &mut Vec<u8> {
        self.pieces.entry(path.to_owned()).or_default()
    }

    /// Writes a record's file, or else lists the record as a failure. Returns whether the file is there.
    pub fn file(&mut self, id: impl Display, path: &str, content: Result<Content>) -> Result<bool> {
        let written = content.map(|content| {
            let mut file = open(&self.root.join(path), OpenOptions::new().write(true).create_new(true))?;
            let written = file.write_all(&content.bytes).map(|()| content);
            written.inspect_err(|_| drop(fs::remove_file(self.root.join(path))))
        });
        match written {
            Ok(Ok(Content { bytes, digest })) => {
                writeln!(self.manifest, "{digest}  {path}")?;
                self.totals.bytes += bytes.len() as u64;
                return Ok(true);
            }
            Ok(Err(error)) if is_about_one_file(&error) => self.failure(id, format!("cannot write {path}: {error}")),
            Ok(Err(error)) => return Err(error).with_context(|| cannot_write(&self.root.join(path))),
            Err(error) => self.failure(id, format!("{error:#}")),
        }
        Ok(false)
    }

    /// Something is missing from the export.
    pub fn failure(&mut self, id: impl Display, reason: impl AsRef<str>) {
        self.totals.failures += 1;
        self.exception(id, "failure", reason.as_ref());
    }

    /// Something is in the export, but whoever loads it should know how.
    pub fn remark(&mut self, id: impl Display, reason: impl AsRef<str>) {
        self.totals.remarks += 1;
        self.exception(id, "remark", reason.as_ref());
    }

    fn exception(&mut self, id: impl Display, level: &str, reason: &str) {
        self.shared(EXCEPTIONS).extend(format!("{id}\t{level}\t{}\n", ScreenText::line(reason)).bytes());
    }
}

/// A file's bytes. Those from the archive were checked against their hash, which need not be computed again.
pub struct Content {
    pub bytes: Vec<u8>,
    pub digest: Digest,
}

impl Content {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Content {
        let bytes = bytes.into();
        Content { digest: Digest::of(&bytes), bytes }
    }
}

pub struct Directory {
    manifest: File,
    /// The shared files, each with the hash of what it holds so far.
    growing: BTreeMap<String, Sha256>,
    totals: Exported,
}

impl Directory {
    /// Refuses a place where an export would mix with other files.
    pub fn check(path: &Path, archive: &Path) -> Result<()> {
        let shown = path.display();
        match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
            Ok(is_empty) => ensure!(is_empty, "{shown} is not empty; an export needs a new or empty directory"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => bail!("cannot export into {shown}: {error}"),
        }
        let absolute = std::path::absolute(path).context("the export's path is empty")?;
        let existing = absolute.ancestors().find_map(|place| place.canonicalize().ok()).unwrap_or_default();
        ensure!(!existing.starts_with(archive.canonicalize()?), "{shown} is inside the archive; export somewhere else");
        Ok(())
    }

    pub fn create(path: &Path) -> Result<Directory> {
        let create = || {
            let mut warning = open(&path.join(WARNING), OpenOptions::new().write(true).create_new(true))?;
            warning.write_all(
                b"This export is still running, or was interrupted. It is whole only once this file is gone.\n",
            )?;
            // Somebody else's drop box keeps its mode; the files in it are private all the same.
            let _ = fs::set_permissions(path, fs::Permissions::from_mode(0o700));
            open(&partial(path, MANIFEST), OpenOptions::new().write(true).create_new(true))
        };
        let manifest = create().with_context(|| format!("cannot export into {}", path.display()))?;
        let totals = Exported { directory: path.to_owned(), ..Exported::default() };
        let mut directory = Directory { manifest, growing: BTreeMap::new(), totals };
        directory.append(EXCEPTIONS.to_owned(), b"Record\tLevel\tReason\n")?;
        Ok(directory)
    }

    pub fn path(&self) -> &Path {
        &self.totals.directory
    }

    pub fn take(&mut self, batch: Batch) -> Result<()> {
        self.totals.bytes += batch.totals.bytes;
        self.totals.failures += batch.totals.failures;
        self.totals.remarks += batch.totals.remarks;
        self.list(&batch.manifest)?;
        batch
            .pieces
            .into_iter()
            .filter(|(_, piece)| !piece.is_empty())
            .try_for_each(|(path, piece)| self.append(path, &piece))
    }

    pub fn finish(mut self) -> Result<Exported> {
        let growing = std::mem::take(&mut self.growing);
        for (path, hash) in &growing {
            self.list(&format!("{}  {path}\n", hex::encode(hash.clone().finalize())))?;
        }
        let root = self.path();
        for path in growing.keys().map(String::as_str).chain([MANIFEST]) {
            fs::rename(partial(root, path), root.join(path)).with_context(|| cannot_write(&root.join(path)))?;
        }
        fs::remove_file(root.join(WARNING)).with_context(|| cannot_write(root))?;
        Ok(self.totals)
    }

    fn list(&mut self, lines: &str) -> Result<()> {
        self.manifest.write_all(lines.as_bytes()).with_context(|| cannot_write(&self.totals.directory.join(MANIFEST)))
    }

    fn append(&mut self, path: String, piece: &[u8]) -> Result<()> {
        let file = partial(self.path(), &path);
        let opened = open(&file, OpenOptions::new().append(true).create_new(!self.growing.contains_key(&path)));
        opened.and_then(|mut opened| opened.write_all(piece)).with_context(|| cannot_write(&file))?;
        self.growing.entry(path).or_default().update(piece);
        self.totals.bytes += piece.len() as u64;
        Ok(())
    }
}

/// Opens a file for its owner alone, making the directories above it when they are missing.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match (options.mode(0o600).open(path), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_directory(parent)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

fn partial(root: &Path, path: &str) -> PathBuf {
    root.join(format!("{path}{PARTIAL}"))
}

/// A full or failing disk would turn every record into an exception, and so ends the export.
fn is_about_one_file(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(error.kind(), FileTooLarge | InvalidFilename | InvalidInput | AlreadyExists)
}

fn cannot_write(path: &Path) -> String {
    format!("the export is incomplete: cannot write {}", path.display())
}
