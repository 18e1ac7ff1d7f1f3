//! One Notes database, or the DXL export of one, as a source.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::files::stamp;
use super::{Fetched, Folder, Found, Listing, Options, Place, Source};
use crate::formats::Format;
use crate::formats::notes::dxl::{self, Export, Root};
use crate::formats::notes::{Address, Database, Filing, Input, Store};
use crate::model::{Cause, Failure, Limits, plural};

struct Notes {
    store: Box<dyn Store>,
    filing: Filing,
    /// Those of `filing`, and then the top folder, which holds no document.
    folders: Vec<Folder>,
    path: PathBuf,
    stamp: u64,
    limits: Limits,
}

/// `None` if the file that starts with `head` is neither. One document in DXL is a loose item.
pub fn open(path: &Path, head: &[u8], format: Format, options: &Options) -> Option<Result<Box<dyn Source>, Failure>> {
    // Keeping a database whose start is lost as a plain file would call the mailbox complete. Nintendo's music is none.
    let is_named = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("nsf"));
    let is_defaced = is_named && !head.starts_with(b"NESM") && !head.starts_with(b"NSFE");
    let database = |file| Ok(Box::new(Database::open(Input::of(file)?)?) as _);
    let export =
        |file| Ok(Box::new(Export::open(Input::of(in_utf8(file, &options.scratch)?)?, &options.settings.limits)?) as _);
    match format {
        Format::Nsf => Some(open_store(path, options, database)),
        _ if is_defaced && (format == Format::Unknown || head.len() < 8) => Some(open_store(path, options, database)),
        Format::Dxl if dxl::root(head) == Some(Root::Database) => Some(open_store(path, options, export)),
        _ => None,
    }
}

fn open_store(
    path: &Path,
    options: &Options,
    open: impl FnOnce(File) -> Result<Box<dyn Store>, Failure>,
) -> Result<Box<dyn Source>, Failure> {
    let file = File::open(path)?;
    let stamp = stamp(&file.metadata()?);
    let store = open(file)?;
    let filing = Filing::of(store.census(), &options.skip_views);
    let folders = filing.folders.iter().map(|folder| Folder {
        key: folder.path.0.join("\\"),
        path: folder.path.clone(),
        role: folder.role,
        stamp,
    });
    let folders = folders.chain([Folder { stamp, ..Folder::default() }]).collect();
    let notes = Notes { store, filing, folders, path: path.to_owned(), stamp, limits: options.settings.limits };
    notes.check_unchanged()?;
    Ok(Box::new(notes))
}

/// The file itself, or else a temporary copy: a document that is cut out of an export no longer says its encoding.
fn in_utf8(file: File, scratch: &Path) -> io::Result<File> {
    let mut reader = BufReader::new(file);
    let encoding = dxl::encoding(reader.fill_buf()?);
    let mut file = if encoding == UTF_8 {
        reader.into_inner()
    } else {
        let (mut decoder, mut copy) = (encoding.new_decoder(), BufWriter::new(tempfile::tempfile_in(scratch)?));
        let mut text = [0; 8192];
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let (_, read, written, _) = decoder.decode_to_utf8(bytes, &mut text, false);
            copy.write_all(&text[..written])?;
            reader.consume(read);
        }
        copy.into_inner()?
    };
    file.rewind()?;
    Ok(file)
}

impl Notes {
    fn check_unchanged(&self) -> Result<(), Failure> {
        if stamp(&fs::metadata(&self.path)?) == self.stamp {
            return Ok(());
        }
        Err(Failure::new(Cause::Changed, "the database changed while it was read"))
    }

    /// What concerns the whole database, and is reported with its top folder.
    fn findings(&self) -> impl Iterator<Item = Found> {
        let census = self.store.census();
        let gaps = census.faults.iter().zip(1..);
        let gaps = gaps.map(|(fault, number)| Found::Gap { place: format!("fault {number}"), failure: fault.clone() });
        let others = [
            (census.design_notes, "design note", "forms, views, folders, agents and the like"),
            (census.profiles, "profile document", "settings, which no view shows"),
            (census.deletion_stubs, "deletion stub", "all that is left of deleted notes"),
            (self.filing.superseded, "older revision", "the file has a newer document with the same UNID"),
        ];
        let ignored = others.into_iter().filter(|(count, ..)| *count > 0).map(|(count, what, why)| Found::Ignored {
            place: String::new(),
            reason: format!("{} ({why})", plural(count, what)),
        });
        let skipped = self
            .filing
            .skipped
            .iter()
            .map(|path| format!("the view or folder `{path}` was skipped, as the settings ask"));
        gaps.chain(ignored).chain(census.warnings.iter().cloned().chain(skipped).map(Found::Warning))
    }
}

impl Source for Notes {
    fn folders(&self) -> &[Folder] {
        &self.folders
    }

    fn list(&self, index: usize, found: &mut Listing) -> Result<(), Failure> {
        let Some(folder) = self.filing.folders.get(index) else {
            let _ = self.findings().try_for_each(found);
            return Ok(());
        };
        let _ = folder.documents.iter().try_for_each(|(entry, further)| {
            let entry = &self.store.census().entries[*entry];
            // Another database can take the file's place and use the same ids, so after any change all is read again.
            let place = Place { key: entry.address.to_string(), version: self.stamp, size: entry.size };
            let labels = (!further.is_empty()).then_some(&index).into_iter().chain(further);
            let labels = labels.map(|&folder| self.folders[folder].path.clone()).collect();
            found(if entry.is_orphan { Found::Orphan(place) } else { Found::Item { place, labels } })
        });
        Ok(())
    }

    /// How many of the folder's documents the database's own table of documents lists, found or not.
    fn count(&self, index: usize) -> Result<u64, Failure> {
        let documents = self.filing.folders.get(index).map_or(&[][..], |folder| &folder.documents);
        Ok(documents.iter().filter(|(entry, _)| !self.store.census().entries[*entry].is_orphan).count() as u64)
    }

    fn fetch(&self, _folder: usize, place: &Place) -> Result<Fetched, Failure> {
        let address = Address::parse(&place.key).ok_or_else(|| Address::missing(&place.key))?;
        let outcome = self.store.document(address, &self.limits);
        self.check_unchanged()?;
        Ok(Fetched { item: outcome?, ..Fetched::default() })
    }
}
