//! One mbox file as a source.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use super::{Fetched, Folder, Found, Listing, Options, Place, Source};
use crate::formats::mbox::{Layout, Scanner, VIEW, Window, feed_lines, has_mac_lines};
use crate::formats::{Format, Part};
use crate::model::{Cause, Digest, Failure};

/// Small enough to stay in the processor's cache between the search and the checksum.
const BUFFER: usize = 8 * VIEW;
const MOST_WARNINGS: usize = 10;

thread_local! {
    /// A mailbox may have thousands of files, so a thread keeps only the one open that it last fetched from.
    static LAST_FETCHED: RefCell<Option<(Arc<Path>, File)>> = RefCell::default();
}

pub fn open(path: &Path, options: &Options) -> Result<Box<dyn Source>, Failure> {
    let file = fs::metadata(path)?;
    let state = [file.len().to_le_bytes(), file.mtime().to_le_bytes(), file.mtime_nsec().to_le_bytes()];
    let folder = Folder { stamp: Digest::of(state.as_flattened()).prefix(), ..Folder::default() };
    Ok(Box::new(Mbox { path: path.into(), folders: [folder], largest: options.settings.limits.item_bytes }))
}

/// Where an mbox that was cut short stops being whole.
pub(super) fn start_of_last_entry(path: &Path) -> io::Result<u64> {
    let mut scanner = Scanner::new(FileWindow::open(path)?);
    let mut start = 0;
    while let Some(entry) = scanner.next_entry()? {
        start = entry.range.start;
    }
    Ok(start)
}

struct Mbox {
    path: Arc<Path>,
    folders: [Folder; 1],
    largest: u64,
}

impl Mbox {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        LAST_FETCHED.with_borrow_mut(|last| {
            // Another source of the same path may be a newer file.
            let own = last.take().filter(|(path, _)| Arc::ptr_eq(path, &self.path));
            let own = own.map_or_else(|| File::open(&self.path).map(|file| (self.path.clone(), file)), Ok)?;
            last.insert(own).1.read_exact_at(bytes, offset)
        })
    }
}

impl Source for Mbox {
    fn folders(&self) -> &[Folder] {
        &self.folders
    }

    fn list(&self, _folder: usize, found: &mut Listing) -> Result<(), Failure> {
        let mut scanner = Scanner::new(FileWindow::open(&self.path)?);
        let mut warnings = 0..MOST_WARNINGS;
        while let Some(entry) = scanner.next_entry().map_err(failure)? {
            let Range { start, end } = entry.range;
            let version = scanner.window.checksum(start..end).map_err(failure)?.into();
            let place = Place { key: format!("bytes {start}-{end}"), version, size: end - start };
            let warning = entry.doubtful.filter(|_| warnings.next().is_some()).map(|at| {
                let (name, key) = (self.path.file_name().unwrap_or_default().display(), &place.key);
                format!("{name}: the line at byte {at} looks like a separator, but was kept in the message at {key}")
            });
            let mut reports =
                [Found::Item { place, labels: entry.labels }].into_iter().chain(warning.map(Found::Warning));
            if reports.try_for_each(&mut *found).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn count(&self, _folder: usize) -> Result<u64, Failure> {
        let mut scanner = Scanner::new(FileWindow::open(&self.path)?);
        let (mut count, mut covered) = (0, 0);
        while let Some(entry) = scanner.next_entry().map_err(failure)? {
            count += 1;
            covered += entry.range.end - entry.range.start;
        }
        let size = fs::metadata(&self.path)?.len();
        if covered != size {
            return Err(Failure::new(
                Cause::Changed,
                format!("its messages cover {covered} bytes, but it now has {size}"),
            ));
        }
        Ok(count)
    }

    fn fetch(&self, _folder: usize, place: &Place) -> Result<Fetched, Failure> {
        let range = range_of(place).ok_or_else(|| Failure::new(Cause::Missing, "an mbox has no such place"))?;
        let size = range.end - range.start;
        if size > self.largest {
            return Err(Failure::new(
                Cause::TooLarge,
                format!("it has {size} bytes, and the limit is {}", self.largest),
            ));
        }
        let mut bytes = vec![0; size as usize];
        self.read_at(&mut bytes, range.start).map_err(failure)?;
        if !is_as_listed(&bytes, place) {
            return Err(Failure::new(Cause::Changed, "the mbox was rewritten after it was listed"));
        }
        let layout = Layout::of(&bytes);
        let envelope = bytes[..layout.message.start].to_vec();
        if let Cow::Owned(unquoted) = layout.original(&bytes) {
            bytes = unquoted;
        } else {
            bytes.truncate(layout.message.end);
            bytes.drain(..layout.message.start);
        }
        let item = Part { bytes: bytes.into(), fallback_format: Some(Format::Mime), ..Part::default() };
        Ok(Fetched { item, envelope, ..Fetched::default() })
    }
}

/// The listing saw a Mac's line ends as line feeds.
fn is_as_listed(entry: &[u8], place: &Place) -> bool {
    let is_listed = |bytes: &[u8]| u64::from(crc32fast::hash(bytes)) == place.version;
    is_listed(entry) || {
        let mut lines = entry.to_vec();
        feed_lines(&mut lines);
        is_listed(&lines)
    }
}

fn range_of(place: &Place) -> Option<Range<u64>> {
    let (start, end) = place.key.strip_prefix("bytes ")?.split_once('-')?;
    Some(start.parse().ok()?..end.parse().ok()?).filter(|range| !range.is_empty())
}

fn failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Failure::new(Cause::Changed, "the mbox became shorter while it was being read"),
        _ => error.into(),
    }
}

/// The file as long as it was when it was opened.
struct FileWindow {
    file: File,
    size: u64,
    buffer: Vec<u8>,
    /// Where the buffer's bytes lie in the file.
    start: u64,
    has_mac_lines: bool,
}

impl FileWindow {
    fn open(path: &Path) -> io::Result<FileWindow> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut window = FileWindow { file, size, buffer: Vec::new(), start: 0, has_mac_lines: false };
        window.has_mac_lines = has_mac_lines(window.view(0, VIEW)?);
        if window.has_mac_lines {
            feed_lines(&mut window.buffer);
        }
        Ok(window)
    }

    fn checksum(&mut self, Range { mut start, end }: Range<u64>) -> io::Result<u32> {
        let mut hasher = crc32fast::Hasher::new();
        while start < end {
            let view = self.view(start, 1)?;
            let length = (end - start).min(view.len() as u64);
            hasher.update(&view[..length as usize]);
            start += length;
        }
        Ok(hasher.finalize())
    }
}

impl Window for FileWindow {
    fn size(&self) -> u64 {
        self.size
    }

    fn view(&mut self, at: u64, wanted: usize) -> io::Result<&[u8]> {
        let end = (at + wanted as u64).min(self.size);
        if at < self.start || end.max(at) > self.start + self.buffer.len() as u64 {
            self.buffer.resize(self.size.saturating_sub(at).min(BUFFER as u64) as usize, 0);
            self.start = at;
            self.file.read_exact_at(&mut self.buffer, at)?;
            if self.has_mac_lines {
                feed_lines(&mut self.buffer);
            }
        }
        Ok(&self.buffer[(at - self.start) as usize..])
    }
}
