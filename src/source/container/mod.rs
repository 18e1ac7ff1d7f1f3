//! A container that holds mail stores, as a source: it is streamed into the scratch directory, and read from there.

mod paths;
mod survey;
mod unpack;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Fetched, Folder, Found, Listing, Options, Place, Source, files};
use crate::extract::isolation;
use crate::formats::container::{Member, Visit};
use crate::formats::{Context, Format};
use crate::model::{Cause, Digest, Failure, Problem, ProblemCode};

/// `None` for a container without a mail store, which is then one loose file.
pub fn open(path: &Path, format: Format, options: &Options) -> Result<Option<Box<dyn Source>>, Failure> {
    let all_unpacked = options.scratch.join("containers");
    // A container inside one of these is an item, where the limits of a family stop a bomb of many levels.
    if path.starts_with(&all_unpacked) {
        return Ok(None);
    }
    let container = Container::open(path, format, options)?;
    let Some(Unpacked { root, notes }) = container.unpacked(&all_unpacked)? else { return Ok(None) };
    Ok(Some(Box::new(Mounted { files: files::open(&root, options)?, notes })))
}

struct Container<'a> {
    file: File,
    metadata: fs::Metadata,
    name: String,
    format: Format,
    options: &'a Options,
}

#[derive(Serialize, Deserialize)]
struct Unpacked {
    /// The directory, or the one file that a compressed stream held.
    root: PathBuf,
    notes: Vec<Note>,
}

/// What the container held, or may have held, that is not among the unpacked files.
#[derive(Serialize, Deserialize)]
enum Note {
    Lost { name: String, problem: Problem },
    Link { name: String },
}

impl<'a> Container<'a> {
    fn open(path: &Path, format: Format, options: &'a Options) -> io::Result<Container<'a>> {
        let file = File::open(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Container { metadata: file.metadata()?, file, name, format, options })
    }

    /// The second opening of a pass finds the first one's work, unless the file has changed.
    fn unpacked(&self, all_unpacked: &Path) -> io::Result<Option<Unpacked>> {
        let own = &self.metadata;
        let state = [own.dev(), own.ino(), own.len(), own.ctime() as u64, own.ctime_nsec() as u64];
        let directory = all_unpacked.join(Digest::of(state.map(u64::to_le_bytes).as_flattened()).prefix().to_string());
        let outcome_file = directory.with_extension("outcome");
        if outcome_file.exists() {
            return postcard::from_bytes(&fs::read(outcome_file)?).map_err(io::Error::other);
        }
        fs::create_dir_all(all_unpacked)?;
        let outcome = survey::is_mailbox(self)?.then(|| unpack::into(&directory, self)).transpose()?;
        fs::write(outcome_file, postcard::to_stdvec(&outcome).map_err(io::Error::other)?)?;
        Ok(outcome)
    }

    /// Returns why there may have been more members.
    fn visit(&self, visit: &mut Visit) -> io::Result<Option<Problem>> {
        let Options { settings, stop, .. } = self.options;
        let (name, passwords) = (Some(&*self.name), &settings.passwords[..]);
        let context = Context { name, codepage: settings.codepage, passwords, ..Context::default() };
        isolation::unpack(self.format, &self.file, &context, &settings.limits, stop, visit)
    }

    /// No honest container spends fewer bytes than this on a member, so more members are a bomb of empty files.
    fn most_members(&self) -> u64 {
        const SMALLEST_MEMBER: u64 = 32;
        self.options.settings.limits.members.saturating_add(self.metadata.len() / SMALLEST_MEMBER)
    }

    /// Whether `member` is all that a gzip, bzip2 or xz file holds, and not one of a tar archive inside it.
    fn is_only(&self, member: &Member) -> bool {
        matches!(self.format, Format::Gzip | Format::Bzip2 | Format::Xz) && member.size.is_none()
    }
}

fn is_store(format: Format) -> bool {
    matches!(format, Format::Mbox | Format::Pst | Format::Nsf)
}

struct Mounted {
    files: Box<dyn Source>,
    notes: Vec<Note>,
}

impl Source for Mounted {
    fn folders(&self) -> &[Folder] {
        self.files.folders()
    }

    fn list(&self, folder: usize, found: &mut Listing) -> Result<(), Failure> {
        if folder == 0 && self.notes.iter().map(Note::as_found).try_for_each(&mut *found).is_break() {
            return Ok(());
        }
        self.files.list(folder, found)
    }

    fn count(&self, folder: usize) -> Result<u64, Failure> {
        self.files.count(folder)
    }

    fn fetch(&self, folder: usize, place: &Place) -> Result<Fetched, Failure> {
        self.files.fetch(folder, place)
    }
}

impl Note {
    fn as_found(&self) -> Found {
        match self {
            Note::Link { name } => Found::Ignored { place: name.clone(), reason: "a symbolic link".to_owned() },
            Note::Lost { name, problem } => {
                let cause = match problem.code {
                    ProblemCode::Encrypted => Cause::Encrypted,
                    ProblemCode::Unsupported => Cause::Unsupported,
                    ProblemCode::Limit => Cause::TooLarge,
                    _ => Cause::Corrupt,
                };
                Found::Gap { place: name.clone(), failure: Failure::new(cause, &problem.message) }
            }
        }
    }
}
