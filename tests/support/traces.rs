//! Looking for a word in everything that an archive directory holds, without the product's help.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

/// All bytes of an archive: each raw file, each pack's blocks unpacked, and each segment's dictionaries.
pub struct Remains(Vec<(String, Vec<u8>)>);

impl Remains {
    pub fn of(archive: &Path) -> Remains {
        let mut all = Vec::new();
        for path in files(archive) {
            let (name, bytes) = (path.strip_prefix(archive).unwrap().display().to_string(), fs::read(&path).unwrap());
            if name.ends_with(".pack") {
                all.push((format!("blocks of {name}"), unpacked(&bytes)));
            }
            all.push((name, bytes));
        }
        all.push(("terms".to_owned(), terms(&archive.join("index"))));
        Remains(all)
    }

    /// The places where the word is, in UTF-8 or UTF-16.
    pub fn with(&self, word: &str) -> BTreeSet<&str> {
        let forms = [word.into(), word.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()];
        let holding = self.0.iter().filter(|(_, bytes)| forms.iter().any(|form| memmem::find(bytes, form).is_some()));
        holding.map(|(name, _)| name.as_str()).collect()
    }

    /// The numbers of this many digits that follow the word anywhere.
    pub fn numbers_after(&self, word: &str, digits: usize) -> BTreeSet<usize> {
        let number = |bytes: &[u8], at: usize| str::from_utf8(bytes.get(at..at + digits)?).ok()?.parse().ok();
        let found = |bytes| memmem::find_iter(bytes, word).filter_map(move |at| number(bytes, at + word.len()));
        self.0.iter().flat_map(|(_, bytes)| found(bytes)).collect()
    }
}

#[track_caller]
pub fn assert_gone(archive: &Path, word: &str) {
    assert_eq!(Remains::of(archive).with(word), BTreeSet::new(), "`{word}` is still there");
}

#[track_caller]
pub fn assert_kept(archive: &Path, word: &str) {
    let remains = Remains::of(archive);
    let places = remains.with(word);
    let is_packed = places.iter().any(|place| place.starts_with("blocks"));
    assert!(is_packed && places.contains("terms"), "`{word}` is only in {places:?}");
}

fn files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// A killed writer may have left the last block cut short.
fn unpacked(mut pack: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((header, rest)) = pack.split_at_checked(20)
        && let Some((payload, rest)) = rest.split_at_checked(usize::from_le_bytes(header[4..12].try_into().unwrap()))
    {
        match &header[..4] {
            b"MKBZ" => bytes.extend(zstd::decode_all(payload).unwrap()),
            b"MKB0" => bytes.extend(payload),
            other => panic!("a block starts with {other:?}"),
        }
        pack = rest;
    }
    bytes
}

/// Also those of deleted records. A segment that the index no longer lists must have no files left.
fn terms(directory: &Path) -> Vec<u8> {
    let (index, mut terms) = (mailkeep::store::index::open_files(directory.parent().unwrap()).unwrap(), Vec::new());
    let segments = index.searchable_segments().unwrap();
    let dictionaries = files(directory).into_iter().filter(|path| path.extension().is_some_and(|own| own == "term"));
    assert_eq!(dictionaries.count(), segments.len(), "the index has files of segments that it does not list");
    for segment in segments {
        let reader = tantivy::SegmentReader::open(&segment).unwrap();
        for (field, entry) in index.schema().fields() {
            if entry.is_indexed() {
                let words = reader.inverted_index(field).unwrap();
                let mut stream = words.terms().stream().unwrap();
                while stream.advance() {
                    terms.extend([stream.key(), b"\n"].concat());
                }
            }
            if let Some(column) = reader.fast_fields().str(entry.name()).ok().flatten() {
                let mut stream = column.dictionary().stream().unwrap();
                while stream.advance() {
                    terms.extend([stream.key(), b"\n"].concat());
                }
            }
        }
    }
    terms
}
