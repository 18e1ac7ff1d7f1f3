//! A file of the index as pages that each end in a checksum. Every read checks them, so damage can neither give a
//! wrong hit nor be merged into a new segment.
//!
//! A search needs a few small pieces of each of many files, and reading those costs a fraction of mapping the files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tantivy::HasLen;
use tantivy::directory::{AntiCallToken, FileHandle, OwnedBytes, TerminatingWrite, WritePtr};

const PAGE: usize = 2048;
const SUM: usize = size_of::<u32>();
const CONTENT: usize = PAGE - SUM;
const WRITTEN_AT_ONCE: usize = 128 * PAGE;
/// The latest read is kept if it has no more pages than this, since the next one is often beside it.
const KEPT_PAGES: usize = 8;

pub fn damage() -> io::Error {
    let advice = "the index is damaged; the next search or `mailkeep verify` builds it anew, unless it is read-only";
    io::Error::new(io::ErrorKind::InvalidData, advice)
}

/// The page's number counts too, so that one in the wrong place shows.
fn checksum(number: usize, content: &[u8]) -> [u8; SUM] {
    let mut hasher = crc32fast::Hasher::new_with_initial(number as u32);
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}

pub struct PageWriter {
    file: WritePtr,
    /// Whole pages, and then the content of one that is not full.
    pending: Vec<u8>,
    pages: usize,
}

impl PageWriter {
    pub fn new(file: WritePtr) -> PageWriter {
        PageWriter { file, pending: Vec::new(), pages: 0 }
    }

    fn end_page(&mut self) {
        let sum = checksum(self.pages, &self.pending[self.pending.len() / PAGE * PAGE..]);
        self.pending.extend(sum);
        self.pages += 1;
    }
}

impl Write for PageWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == WRITTEN_AT_ONCE {
            self.file.write_all(&self.pending)?;
            self.pending.clear();
        }
        let length = bytes.len().min(CONTENT - self.pending.len() % PAGE);
        self.pending.extend_from_slice(&bytes[..length]);
        if self.pending.len() % PAGE == CONTENT {
            self.end_page();
        }
        Ok(length)
    }

    /// Nothing reads a file before it is terminated.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for PageWriter {
    fn terminate_ref(&mut self, token: AntiCallToken) -> io::Result<()> {
        if !self.pending.len().is_multiple_of(PAGE) {
            self.end_page();
        }
        self.file.write_all(&std::mem::take(&mut self.pending))?;
        self.file.terminate_ref(token)
    }
}

#[derive(Debug)]
pub struct PageReader {
    file: File,
    file_length: usize,
    /// The file that is made when damage is met.
    mark: PathBuf,
    /// Content that was read last, and where it starts.
    kept: Mutex<(usize, OwnedBytes)>,
}

impl PageReader {
    pub fn open(path: &Path, mark: PathBuf) -> io::Result<PageReader> {
        let file = File::open(path)?;
        Ok(PageReader {
            file_length: file.metadata()?.len() as usize,
            file,
            mark,
            kept: (0, OwnedBytes::empty()).into(),
        })
    }

    fn content_of(&self, pages: Range<usize>) -> io::Result<OwnedBytes> {
        let mut bytes = vec![0; self.file_length.min(pages.end * PAGE) - pages.start * PAGE];
        self.file.read_exact_at(&mut bytes, (pages.start * PAGE) as u64)?;
        let mut filled = 0;
        for (number, start) in pages.zip((0..).step_by(PAGE)) {
            let (content, _) = bytes[start..bytes.len().min(start + PAGE)]
                .split_last_chunk()
                .filter(|(content, sum)| **sum == checksum(number, content))
                .ok_or_else(|| self.damaged())?;
            let length = content.len();
            bytes.copy_within(start..start + length, filled);
            filled += length;
        }
        bytes.truncate(filled);
        Ok(OwnedBytes::new(bytes))
    }

    fn damaged(&self) -> io::Error {
        // The read fails whether or not the mark can be written.
        let _ = fs::write(&self.mark, "");
        damage()
    }
}

impl HasLen for PageReader {
    fn len(&self) -> usize {
        self.file_length.saturating_sub(self.file_length.div_ceil(PAGE) * SUM)
    }
}

impl FileHandle for PageReader {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.is_empty() {
            return Ok(OwnedBytes::empty());
        } else if range.end > self.len() {
            return Err(self.damaged());
        }
        let cut = |start: usize, content: &OwnedBytes| content.slice(range.start - start..range.end - start);
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.0 <= range.start && range.end <= kept.0 + kept.1.len() {
            return Ok(cut(kept.0, &kept.1));
        }
        let pages = range.start / CONTENT..range.end.div_ceil(CONTENT);
        let (start, content) = (pages.start * CONTENT, self.content_of(pages.clone())?);
        if pages.len() <= KEPT_PAGES {
            *kept = (start, content.clone());
        }
        Ok(cut(start, &content))
    }
}
